import logging
import shutil
import smtplib
from contextlib import closing
from http.client import HTTPConnection

import pytest
from sqlalchemy import text

from gateway.errors import Refusal
from gateway.game.upkeep.status import status
from gateway.service.server import AddressHidingFormatter, Gateway
from gateway.store.tables.inbox import Fate
from tests.served import eventually, no_records, serving
from tests.story import Story, address, letter, prose, real


@pytest.fixture
def home(tmp_path_factory, first_home):
    return shutil.copytree(first_home, tmp_path_factory.mktemp("served") / "game")


@pytest.fixture(scope="module")
def first_home(tmp_path_factory):
    Story(home := tmp_path_factory.mktemp("first")).close()
    return home


def test_a_letter_goes_through_and_its_bounce_finds_the_reader(home):
    with serving(home) as served:
        served.send(letter("ada", "ben", "At dawn."))
        assert "Ada Marsh" in served.receive("ben", "At dawn.")["From"]
        served.settle()
        bounce = f"From: MAILER-DAEMON@home.example\r\nSubject: failure notice\r\n\r\n<{real('ben')}>\r\n"
        with served.connect() as client:
            client.sendmail("", [served.catcher.mail_for(real("ben"))[0].sender], bounce)
        eventually(lambda: served.status().undelivered.count == 1)


def test_a_stranger_hears_the_same_whoever_they_write_to(home):
    with serving(home) as served:
        answers = set()
        for handle in ("ben", "nobody"):
            with pytest.raises(smtplib.SMTPDataError) as refusal:
                served.send(letter("x@else.example", handle, "Hello."))
            answers.add(refusal.value.args)
        assert [code for code, _ in answers] == [550]
        with served.connect() as client:
            client.sendmail("x@else.example", ["Postmaster"], b"From: x@else.example\r\n\r\nHello.\r\n")
        eventually(lambda: served.status().for_control.count == 1)


def test_an_untrusted_peer_is_not_believed(home):
    with serving(home, environ={"TEMPEST_TRUSTED_PEERS": ""}) as served:
        served.send(letter("ada", "ben", "At dawn."))
        served.receive("ada", "CONFIRM")
        assert (served.story.inbound(1).fate, served.inbox("ben")) == (Fate.UNCONFIRMED, [])


def test_a_full_disk_is_a_451_and_passes(home):
    with serving(home) as served:
        # SQLite takes this to mean no more pages than it has.
        served.do(lambda work: work.session.scalar(text("PRAGMA max_page_count = 1")))
        message = letter("ada", "ben", f"At dawn. {prose(20_000)}")
        with pytest.raises(smtplib.SMTPDataError, match="451"):
            served.send(message)
        served.do(lambda work: work.session.scalar(text("PRAGMA max_page_count = 100000")))
        served.send(message)
        assert served.receive("ben", "At dawn.").addresses("From") == [address("ada")]


def test_a_second_gateway_is_refused_and_a_stopped_one_says_so(home):
    with serving(home) as served:
        assert served.status().running
        with pytest.raises(Refusal, match="already being served"), Gateway(served.game, resolver=no_records):
            pass
    with served.game.reading() as work:
        assert not status(work).running
    served.story.close()


def test_no_address_reaches_the_log():
    record = logging.makeLogRecord({"msg": "Key (email)=(%s) exists", "args": (real("ada"),)})
    assert AddressHidingFormatter().format(record) == "Key (email)=([address]) exists"


def test_the_admin_believes_a_nearby_https_proxy(home):
    async def app(scope, receive, send):
        await send({"type": "http.response.start", "status": 200})
        await send({"type": "http.response.body", "body": f"{scope['scheme']} {scope['client'][0]}".encode()})

    with (
        serving(home, app=lambda _: app) as served,
        closing(HTTPConnection("127.0.0.1", served.gateway.http_port)) as proxy,
    ):
        proxy.request("GET", "/", headers={"X-Forwarded-Proto": "https", "X-Forwarded-For": "203.0.113.5"})
        assert proxy.getresponse().read() == b"https 203.0.113.5"
