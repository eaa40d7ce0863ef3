"""The readiness route and the pings both tell an outside monitor whether mail is moving."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from fastapi.testclient import TestClient

from api.web.app import create_app
from gateway.errors import Refusal
from gateway.service.supervisor import Pings
from gateway.service.workers import ConnectionMonitor
from gateway.store.tables.inbox import Link
from tests.posting import rcpt


class Monitor(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.paths, self.code = [], 200
        self.url = f"http://127.0.0.1:{self.server_port}/secret-word"


class Answer(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.paths.append(self.path)
        self.send_response_only(self.server.code)
        self.end_headers()


@pytest.fixture
def monitor():
    with Monitor() as monitor:
        threading.Thread(target=monitor.serve_forever, args=(0.01,), daemon=True).start()
        yield monitor
        monitor.shutdown()


def run(post, **later):
    post.flush(**later)
    ConnectionMonitor(post.story.game, Link.GATEWAY).worked()


def test_readiness_fails_while_mail_is_stuck_and_health_does_not(post_with):
    post = post_with()
    client = TestClient(create_app(post.story.game))
    assert client.get("/readyz").status_code == 503
    run(post)
    assert client.get("/readyz").json() == {"status": "ok"}

    post.host.replies[rcpt("ben")] = "451 4.7.1 Greylisted"
    post.notice("ben")
    run(post)
    assert client.get("/readyz").status_code == 200
    run(post, minutes=15)
    answer = client.get("/readyz")
    assert (answer.status_code, answer.json()) == (503, {"status": "stuck"})
    assert client.get("/healthz").status_code == 200
    post.host.replies.clear()
    run(post, minutes=5)
    assert client.get("/readyz").status_code == 200


def test_pings_come_each_minute_and_stop_while_mail_is_stuck(post_with, monitor):
    post = post_with(ping_url=monitor.url)
    pings = Pings(post.story.game)

    def count_after(**later):
        run(post, **later)
        pings.step()
        return len(monitor.paths)

    assert [count_after(seconds=seconds) for seconds in (0, 30, 30)] == [1, 1, 2]
    post.host.replies[rcpt("ben")] = "550 5.4.5 Daily user sending limit exceeded"
    post.notice("ben")
    assert count_after(minutes=1) == 2
    post.host.replies.clear()
    assert count_after(hours=2) == 3
    assert set(monitor.paths) == {"/secret-word"}


def test_a_failing_monitor_is_logged_once_without_its_address(post_with, monitor, caplog):
    post, monitor.code = post_with(ping_url=monitor.url), 404
    pings = Pings(post.story.game)
    for _ in range(2):
        run(post, minutes=1)
        pings.step()
    assert len(monitor.paths) == 2
    assert caplog.text.count("answered 404") == 1 and "secret-word" not in caplog.text


@pytest.mark.parametrize(
    "url", ["monitor.example/ping", "ftp://monitor.example", "https://monitor.example/a b"]
)
def test_a_bad_address_is_refused_when_the_game_is_opened(story_with, url):
    with pytest.raises(Refusal, match="TEMPEST_PING_URL"):
        story_with(ping_url=url)
