import os
import smtplib
import socket
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gateway.errors import Refusal
from gateway.transport.smtp_in import ACCEPTED, Listener, ListenerConfig
from gateway.transport.sockets import Certificate, listen_on
from tests.peers.authority import Authority

TO = "ada@isles.example"


@contextmanager
def listening(spool_folder=None, **options):
    taken = []

    def take(incoming):
        taken.append((incoming, incoming.read()))
        reply = Future()
        reply.set_result(ACCEPTED)
        return reply

    config = ListenerConfig(
        "isles.example", lambda to: to.endswith("@isles.example"), take, 300_000, 3, spool_folder
    )
    with Listener(listen_on("127.0.0.1:0", "smtp_listen"), config, **options) as listener:
        yield listener.port, taken


def connect(port, kind=smtplib.SMTP):
    return kind("127.0.0.1", port, "client.example", timeout=10)


def send_exactly(client, data):
    client.ehlo_or_helo_if_needed()
    client.mail("a@home.example")
    client.rcpt(TO)
    client.docmd("DATA")
    client.send(data + b".\r\n")
    return client.getreply()[0]


def test_every_message_is_kept_byte_for_byte():
    lines = st.lists(
        st.sampled_from([b".", b"..", b"\r", b"\n", b"\n.\n", b"word.", b"\xff", b"x" * 32767]), max_size=3
    )
    with listening() as (port, taken), connect(port) as client:

        @settings(derandomize=True, max_examples=60, deadline=None, database=None)
        @given(st.lists(lines.map(b"".join).filter(lambda line: b"\r\n" not in line), max_size=3))
        def check(message):
            stuffed = b"".join(b"." * line.startswith(b".") + line + b"\r\n" for line in message)
            assert send_exactly(client, stuffed) == 250
            assert taken[-1][1] == b"".join(line + b"\r\n" for line in message)

        check()


def test_a_dot_between_bare_line_feeds_does_not_end_the_message():
    with listening() as (port, taken), connect(port) as client:
        assert send_exactly(client, b"one\n.\r\nMAIL FROM:<b@home.example>\r\n") == 250
    assert [raw for _, raw in taken] == [b"one\n.\r\nMAIL FROM:<b@home.example>\r\n"]


def test_it_relays_for_nobody_and_caps_recipients():
    with listening() as (port, _), connect(port) as client:
        client.ehlo()
        client.mail("a@home.example")
        assert client.rcpt("b@elsewhere.example")[0] == 550
        assert [client.rcpt(f"n{n}@isles.example")[0] for n in range(4)] == [250, 250, 250, 452]


@pytest.mark.parametrize(
    "path",
    [
        "<A.b+c@home.example>",
        "<a@home.example>  SIZE=9",
        "a@home.example",
        '<"a b"@home.example>',
        "<é@home.example>",
    ],
)
def test_plain_and_odd_senders_are_read_alike(path):
    with listening() as (port, taken), connect(port) as client:
        client.ehlo()
        client.send(f"MAIL FROM:{path} SMTPUTF8\r\n".encode())
        assert client.getreply()[0] == 250
        client.rcpt(TO)
        client.data(b"Hello")
    assert taken[0][0].sender == path.partition(">")[0].lstrip("<")


def test_an_oversized_message_is_refused_and_the_connection_lives_on():
    with listening() as (port, taken), connect(port) as client:
        assert send_exactly(client, b"x" * 400_000 + b"\r\n") == 552
        assert send_exactly(client, b"small\r\n") == 250
    assert [raw for _, raw in taken] == [b"small\r\n"]


def test_a_message_that_cannot_be_spooled_is_put_off(tmp_path):
    with listening(str(tmp_path / "gone")) as (port, taken), connect(port) as client:
        assert send_exactly(client, b"x" * 200_000 + b"\r\n") == 451
    assert not taken


def test_lmtp_answers_once_for_each_recipient_and_names_no_peer():
    with listening(lmtp=True) as (port, taken), connect(port, smtplib.LMTP) as client:
        client.sendmail("", [TO, "ben@isles.example"], b"hello\r\n")
        assert client.getreply()[0] == 250
    assert (taken[0][0].peer_ip, taken[0][0].sender) == (None, "")


def test_idle_connections_give_way_to_real_mail():
    with listening(max_connections=5) as (port, taken), ExitStack() as crowd:
        idlers = [crowd.enter_context(socket.create_connection(("127.0.0.1", port), 10)) for _ in range(30)]
        with connect(port) as client:
            assert send_exactly(client, b"real\r\n") == 250
        assert b"421" in b"".join(iter(lambda: idlers[0].recv(999), b""))
    assert len(taken) == 1


def test_starttls_uses_a_renewed_certificate_and_offers_no_login(tmp_path):
    certificate = Certificate(Authority(tmp_path).certificate, None)
    renewed = Authority(tmp_path)
    os.utime(renewed.certificate, (1, 1))
    with listening(certificate=certificate) as (port, taken), connect(port) as client:
        client.starttls(context=renewed.client())
        assert send_exactly(client, b"private\r\n") == 250
        assert not client.has_extn("auth")
    assert taken[0][0].peer_ip == "127.0.0.1"


def test_a_busy_port_is_one_clear_line():
    with listening() as (port, _), pytest.raises(Refusal, match=r"in use.*smtp_listen"):
        listen_on(f"127.0.0.1:{port}", "smtp_listen")
