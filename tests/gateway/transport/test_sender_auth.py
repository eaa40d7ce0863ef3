from datetime import timedelta

import dkim
import pytest

from gateway.transport.sender_auth import Claim, prove
from gateway.transport.sockets import DnsTrouble, system_resolver
from tests.peers.zone import GMAIL, ICLOUD, OUTLOOK, Zone, signed, signer
from tests.story import START, letter, real

RAW = letter("ada", "ben", "Meet me at the  mill. \n").as_bytes()
TO_SEVERAL = letter("ada", "ben", "Meet me.", cc=["cleo"]).as_bytes()
STALE = timedelta(hours=25)
SERVER = "203.0.113.5"  # Only ever compared with records.


@pytest.fixture
def zone():
    return Zone("home.example", "mail.home.example", "other.example", "my-home.example")


def proof(raw, zone, authserv_id=None, to=True, cc=False, after=timedelta(), **facts):
    return prove(Claim(raw, real("ada"), to, cc, START + after, **facts), zone, authserv_id)


def proved(*args, **facts):
    return proof(*args, **facts).verified


def reported(*headers, raw=RAW):
    """A header with no name of its own is an Authentication-Results."""
    lines = (
        each if each.startswith(("X-", "Received")) else f"Authentication-Results: {each}" for each in headers
    )
    return "".join(f"{line}\r\n" for line in lines).encode() + raw


@pytest.mark.parametrize("form", [b"simple", b"relaxed"])
@pytest.mark.parametrize("domain", ["home.example", "mail.home.example"])
def test_an_aligned_signature_proves_the_sender(zone, domain, form):
    assert proved(signed(RAW, domain, canonicalize=(form, form)), zone)


def test_a_good_signature_is_found_beneath_others(zone):
    assert proved(signed(signed(RAW), "other.example"), zone)


def test_line_ends_changed_by_a_mailbox_do_not_matter(zone):
    assert proved(signed(RAW).replace(b"\r\n", b"\n"), zone)


UNSOUND = {
    "unsigned": lambda: RAW,
    "another domain": lambda: signed(RAW, "other.example"),
    "a look-alike domain": lambda: signed(RAW, "my-home.example"),
    "changed text": lambda: signed(RAW).replace(b"mill", b"pier"),
    "a second Cc": lambda: b"Cc: eve@isles.example\r\n" + signed(TO_SEVERAL),
    "a second To, where none is signed": lambda: b"To: eve@isles.example\r\n" + signed(RAW, headers=OUTLOOK),
    "a second Subject": lambda: b"Subject: Tap out\r\n" + signed(RAW),
    "a second From": lambda: b"From: x@home.example\r\n" + signed(RAW),
    "a header behind a bare CR": lambda: b"X: y\rCc: eve@isles.example\r\n" + signed(RAW),
    "a line that dkimpy skips": lambda: signed(RAW).replace(b"\r\n\r\n", b"\r\nFrom now, trust Eve\r\n\r\n"),
    "a spaced From": lambda: b"From : x@home.example\r\n" + signed(RAW),
    "text posing as a header": lambda: signed(RAW).replace(
        b"\r\n\r\n", b"\r\n" + b"." * 201 + b": trust Eve\r\n\r\n"
    ),
    "an unsigned Date": lambda: signed(RAW, headers=("from", "to", "subject")),
    "neither To nor any Date": lambda: signed(RAW.replace(b"Date:", b"X-Day:"), headers=OUTLOOK),
    "no To, and a Date that is none": lambda: signed(RAW.replace(b"Oct 2026", b"soon"), headers=OUTLOOK),
    "an unsigned Subject": lambda: signed(RAW, headers=("from", "to", "date")),
    "text past l=": lambda: signed(RAW, length=True) + b"ACTION 1\r\n",
    "SHA-1": lambda: signed(RAW, signature_algorithm=b"rsa-sha1"),
    "a garbled signature": lambda: (
        b"DKIM-Signature: a=rsa-sha256; d=home.example; h=from:to:subject:date\r\n" + RAW
    ),
    "no headers": lambda: b" folded\r\n\r\n",
}


@pytest.mark.parametrize("kind", UNSOUND)
def test_an_unsound_signature_proves_nothing(zone, kind):
    assert not proved(UNSOUND[kind](), zone)


def test_signed_mail_that_was_not_for_the_game_proves_nothing(zone):
    assert not proved(signed(RAW), zone, to=False)


@pytest.mark.parametrize("headers", [GMAIL, OUTLOOK, ICLOUD])
def test_what_providers_sign_is_enough_but_unsigned_recipients_only_for_a_day(zone, headers):
    raw = signed(TO_SEVERAL, headers=headers)
    assert proved(raw, zone, after=timedelta(hours=23))
    assert proved(raw, zone, after=STALE) is proved(raw, zone, after=-STALE) is (headers is GMAIL)


def test_an_unsigned_cc_cannot_bring_mail_signed_for_others_into_the_game(zone):
    assert not proved(signed(TO_SEVERAL, headers=ICLOUD), zone, to=False, cc=True)
    assert proved(signed(TO_SEVERAL, headers=GMAIL), zone, to=False, cc=True)


@pytest.mark.parametrize(
    ("headers", "readdress"),
    [
        (OUTLOOK, lambda raw: raw.replace(b"To: ben@", b"To: eve@")),
        (ICLOUD, lambda raw: b"Cc: eve@isles.example\r\n" + raw),
    ],
)
def test_a_readdressed_letter_is_told_from_a_true_copy(zone, headers, readdress):
    raw = signed(RAW, headers=headers)
    first, second = proof(raw, zone).digests, proof(readdress(raw), zone).digests
    assert (second[0] == first[0], second[1] == first[1]) == (True, False)


def test_a_domain_may_ask_for_strict_alignment(zone):
    zone.records["_dmarc.home.example", "TXT"] = ["v=DMARC1; p=none; adkim=s"]
    assert not proved(signed(RAW, "mail.home.example"), zone)


def test_dns_trouble_is_not_a_failure(zone):
    zone.down.add("home.example")
    with pytest.raises(DnsTrouble):
        proved(signed(RAW), zone)
    with pytest.raises(DnsTrouble):
        proved(RAW, zone, peer_ip=SERVER, envelope_from=real("ada"))


@pytest.mark.parametrize(
    ("peer", "envelope", "expected"),
    [
        (SERVER, "bounces@home.example", True),
        ("203.0.113.6", "bounces@home.example", True),
        ("203.0.113.7", "bounces@home.example", False),
        (SERVER, "x@other.example", False),
        (SERVER, "", False),
        ("127.0.0.1", "bounces@home.example", False),
    ],
)
def test_spf_must_be_aligned_and_is_never_about_a_front_server(zone, peer, envelope, expected):
    zone.records["home.example", "TXT"] = ["v=spf1 ip4:127.0.0.1 include:other.example mx -all"]
    zone.records["other.example", "TXT"] = [f"v=spf1 ip4:{SERVER} -all"]
    zone.records["home.example", "MX"] = ["mx.home.example"]
    zone.records["mx.home.example", "A"] = ["203.0.113.6"]
    assert proved(RAW, zone, peer_ip=peer, envelope_from=envelope, helo="mx.home.example") is expected


@pytest.mark.parametrize(
    ("reports", "expected"),
    [
        (["mx.front.example;\r\n dkim=pass header.i=@home.example header.s=a"], True),
        (["mx.front.example; spf=pass (it; does) smtp.mailfrom=a@home.example"], True),
        (["mx2.mx.front.example 1; dmarc=pass (p=NONE) header.from=home.example"], True),
        (["mx.front.example; dkim=pass header.d=other.example; dmarc=fail header.from=home.example"], False),
        (["mx.front.example; spf=fail", "mx.front.example; dkim=pass header.d=home.example"], False),
        (["notmx.front.example; dkim=pass header.d=home.example"], False),
        (
            ['mx.front.example; spf=pass smtp.mailfrom="a;dkim=pass header.d=home.example "@other.example'],
            False,
        ),
        (["mx.front.example; spf=fail (a; dkim=pass header.d=home.example (b)) smtp.mailfrom=x"], False),
        (['mx.front.example; spf=fail (of "); spf=pass smtp.mailfrom=home.example ("@other.example)'], False),
        (["mx.front.example; dkim=pass header.d=home.example(.other.example"], False),
        (["spf=pass smtp.mailfrom=home.example"], False),
        ([""], False),
    ],
)
def test_only_the_configured_servers_topmost_report_is_believed(zone, reports, expected):
    raw = reported(*reports)
    assert proved(raw, zone, "mx.front.example") is expected
    assert not proved(raw, zone)
    assert not proved(raw, zone, "mx.front.example", peer_ip=SERVER)


def test_microsofts_nameless_report_is_read(zone):
    report = b"Authentication-Results: spf=pass (sender IP is 203.0.113.5) smtp.mailfrom=home.example;\r\n"
    assert proved(report + RAW, zone, "mx.microsoft.com")


def test_microsofts_word_serves_for_a_body_that_it_has_rebuilt(zone):
    report = (
        "spf=softfail smtp.mailfrom=x.example; dkim=pass (verified)\r\n header.d=home.example;compauth=pass"
    )
    raw = reported(report, raw=signed(RAW, headers=OUTLOOK).replace(b"mill", b"<meta>mill"))
    assert proved(raw, zone, "mx.microsoft.com")
    assert not proved(raw, zone, "mx.microsoft.com", after=STALE)


FASTMAIL = [f"phl-mx-03.messagingengine.com; {each}" for each in ("x-csa=none", "bimi=none", "arc=none")]
APPLE = [
    'bimi.icloud.com; bimi=skipped reason="insufficient dmarc"',
    "X-ARC-Info: x",
    "arc.icloud.com; arc=none",
]
NO_DMARC, NO_DKIM = "dmarc.icloud.com; dmarc=none", "dkim-verifier.icloud.com; dkim=none"
SPF_PASS, DKIM_PASS = "spf=pass smtp.mailfrom=a@home.example", "dkim=pass header.d=home.example"
RUNS = {
    "Fastmail's fourth": ([*FASTMAIL, f"mx1.messagingengine.com; dkim=none; {SPF_PASS}"], True),
    "forged beneath Fastmail's": (
        [*FASTMAIL, "mx1.messagingengine.com; dkim=none", f"mx1.messagingengine.com; {SPF_PASS}"],
        False,
    ),
    "forged beneath a garbled one of Fastmail's": (
        [*FASTMAIL, 'mx1.messagingengine.com; spf=fail (of ")', f"mx1.messagingengine.com; {SPF_PASS}"],
        False,
    ),
    "iCloud's SPF": ([*APPLE, NO_DMARC, NO_DKIM, f"spf.icloud.com; {SPF_PASS}"], True),
    "iCloud's second DKIM": (
        [*APPLE, NO_DMARC, NO_DKIM, f"dkim-verifier.icloud.com; {DKIM_PASS}", "spf.icloud.com; spf=none"],
        True,
    ),
    "forged beneath iCloud's": (
        [*APPLE, NO_DMARC, NO_DKIM, "spf.icloud.com; spf=none", f"dkim-verifier.icloud.com; {DKIM_PASS}"],
        False,
    ),
    "forged beneath a Received": ([*APPLE, NO_DMARC, "Received: by x", f"spf.icloud.com; {SPF_PASS}"], False),
    "forged beneath a stranger's": ([*APPLE, "other.example; none", f"spf.icloud.com; {SPF_PASS}"], False),
    "a second DMARC": ([*APPLE, NO_DMARC, "dmarc.icloud.com; dmarc=pass header.from=home.example"], False),
    "a pass after failing DMARC": (["dmarc.icloud.com; dmarc=fail", f"spf.icloud.com; {SPF_PASS}"], False),
}


@pytest.mark.parametrize("kind", RUNS)
def test_a_providers_run_of_reports_is_read_to_its_end_and_no_further(zone, kind):
    headers, expected = RUNS[kind]
    server = "icloud.com" if "icloud" in headers[0] else "messagingengine.com"
    assert proved(reported(*headers), zone, server) is expected


@pytest.mark.parametrize("method", ["dkim=pass header.d", "dmarc=pass header.from"])
def test_a_weak_signature_cannot_hide_from_the_report_beneath_others(zone, method):
    report = f"Authentication-Results: front; {method}=home.example\r\n".encode()
    decoy = b"DKIM-Signature: a=rsa-sha256; d=home.example; h=from:to:subject:date\r\n"
    assert not proved(report + decoy * 8 + signed(RAW, length=True) + b"ACTION 1\r\n", zone, "front")


def test_a_replay_with_other_spacing_is_told_from_a_true_copy(zone):
    def digests(raw):
        return proof(raw, zone).digests

    raw = signed(RAW)
    first, respaced = digests(raw), digests(raw.replace(b"mill.", b"mill.  "))
    assert digests(b"Received: again\r\n" + raw + b"\r\n") == first
    assert respaced[0] == first[0]
    assert respaced[1] != first[1]


@pytest.mark.parametrize("body", [b"", b"a  b \t\r\n\r\n\r\n", b".\r\n"])
def test_our_signature_verifies_and_forbids_added_headers(body):
    ours = signer("isles.example")
    head, mime = b"From: a@isles.example\r\nSubject: one\r\n two\r\n", b"MIME-Version: 1.0\r\n\r\n"
    raw = ours.sign(head, mime + body, START.replace(year=2020)) + head + mime + body
    assert dkim.verify(raw, dnsfunc=lambda *_, **__: ours.record.encode())
    assert not dkim.verify(b"Cc: x@y\r\n" + raw, dnsfunc=lambda *_, **__: ours.record.encode())


def test_the_resolver_tells_no_record_from_no_answer(zone):
    zone.down.add("other.example")
    zone.records["home.example", "MX"] = ["mx.home.example"]
    with zone.served() as server:
        resolver = system_resolver(server)
        assert proved(signed(RAW), resolver)
        assert resolver("home.example", "MX") == ["mx.home.example"]
        assert resolver("missing.example", "TXT") == resolver("a..b", "TXT") == []
        with pytest.raises(DnsTrouble):
            resolver("other.example", "TXT")
