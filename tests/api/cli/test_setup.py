import socket
from contextlib import nullcontext

import pytest

from api.cli import serve
from gateway.game.handouts import sending


@pytest.mark.parametrize("in_play", [False, True])
def test_a_restart_leaves_no_sign_in_link_in_a_log_once_play_has_begun(story, run, monkeypatch, in_play):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        story.environ["TEMPEST_HTTP_LISTEN"] = f"127.0.0.1:{probe.getsockname()[1]}"
    # The command starts no mail threads, and returns instead of waiting for a signal.
    monkeypatch.setattr(serve, "running", nullcontext)
    monkeypatch.setattr(serve, "become_a_service", lambda: None)
    monkeypatch.setattr(serve, "wait_for", lambda _stop: None)
    if in_play:
        story.do(sending.welcome)
    assert ("/login/" in run("setup")) is not in_play
