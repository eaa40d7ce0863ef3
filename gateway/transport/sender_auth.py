"""Whether a message was sent by the address in its From: an aligned DKIM or SPF pass (RFC 7489 §3.1).

A domain's policy is beside the point: most are `p=none`, under which "not rejected" admits forgeries.
"""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, partial
from ipaddress import ip_address

import spf
from publicsuffixlist import PublicSuffixList

from gateway.mail.auth_results import believed_results
from gateway.mail.headers import read_date
from gateway.transport.dkim import SignedMessage, read_tags
from gateway.transport.sockets import NEARBY, DnsTrouble, Resolver

MOST_VOID_LOOKUPS = 2  # RFC 7208 §4.6.4
# For how long a signature that leaves out To or Cc is believed. Until then, a copy could be readdressed.
FRESH_FOR = timedelta(hours=24)


class _Query(spf.query):  # type: ignore[misc]
    def __init__(self, ip: str, sender: str, helo: str, resolver: Resolver) -> None:
        super().__init__(i=ip, s=sender, h=helo)
        self._resolver, self._void = resolver, 0

    def dns(self, name: str, qtype: str, cnames: object = None, ignore_void: bool = False) -> list[object]:
        """Return records in the shapes that pyspf expects. DnsTrouble passes through it."""
        records = self._resolver(name.rstrip(".").lower(), qtype) if qtype != "SPF" else []
        if not records and not ignore_void:
            self._void += 1
            if self._void > MOST_VOID_LOOKUPS:
                raise spf.PermError("Too many look-ups found nothing")
        if qtype == "TXT":
            return [[record.encode()] for record in records]
        return [(0, record) if qtype == "MX" else record for record in records]


def spf_passes(ip: str, sender: str, helo: str, resolver: Resolver) -> bool:
    result: str = _Query(ip, sender, helo, resolver).check()[0]
    return result == "pass"


Aligned = Callable[[str, str], bool]
_suffixes = cache(PublicSuffixList)
_SPACING = b" \t\r\n"
_USUALLY_SIGNED = b"from to cc subject date".split()
_OFTEN_UNSIGNED = b"message-id in-reply-to references content-type content-transfer-encoding".split()


@dataclass(frozen=True)
class Claim:
    raw: bytes
    sender: str  # The one address in From.
    game_in_to: bool  # Whether that header holds a game address.
    game_in_cc: bool
    received_at: datetime
    envelope_from: str = ""
    peer_ip: str | None = None
    helo: str | None = None


@dataclass(frozen=True)
class Proof:
    verified: bool
    words: str
    # For a proof that anyone with a copy could replay: digests of what is signed, and of what may not be.
    digests: tuple[str, str] | None = None


def prove(claim: Claim, resolver: Resolver, authserv_id: str | None = None) -> Proof:
    """Try each proof of the sender. Raise DnsTrouble if nothing proves it and DNS might yet."""
    try:
        message = SignedMessage(claim.raw)
    except ValueError:
        return Proof(False, "its headers are malformed")
    if len(message.values(b"from")) != 1:
        return Proof(False, "it does not have exactly one From")
    aligned = partial(_aligned, resolver, claim.sender.rpartition("@")[2])
    # A nearby peer is our own front server. Its address says nothing of the writer, but it may vouch.
    direct = claim.peer_ip is not None and not any(ip_address(claim.peer_ip) in net for net in NEARBY)
    checks = [partial(_by_signature, claim, message, aligned, resolver)]
    if direct and not authserv_id:
        checks.append(partial(_by_spf, claim, aligned, resolver))
    elif authserv_id and not direct:
        checks.insert(0, partial(_by_report, claim, message, aligned, authserv_id))

    failures, trouble = [], None
    for check in checks:
        try:
            proof = check()
        except DnsTrouble as error:
            trouble = error
            continue
        if proof.verified:
            return proof
        failures.append(proof.words)
    if trouble:
        raise trouble
    return Proof(False, "; ".join(failures))


def _by_signature(claim: Claim, message: SignedMessage, aligned: Aligned, resolver: Resolver) -> Proof:
    fault, trouble = "it has no DKIM signature of the sender's domain", None
    for signature in message.signatures:
        try:
            if not aligned(signature.domain, "adkim"):
                continue
            unsigned = message.unsigned_recipients(signature)
            fault = (
                message.weakness(signature)
                or _misdirection(claim, message, unsigned)
                or message.failure(signature, resolver)
            )
        except DnsTrouble as error:
            trouble = error
            continue
        if not fault:
            return Proof(True, f"the DKIM signature of {signature.domain}", _digests(message, unsigned))
    if trouble:
        raise trouble
    return Proof(False, fault)


def _misdirection(claim: Claim, message: SignedMessage, unsigned: set[bytes]) -> str:
    """Say why this may be mail that the player once sent to somebody else, passed off as a letter."""
    # Where To is signed and Cc is not, a game address in Cc alone could be anybody's addition.
    cc_counts = b"cc" not in unsigned or b"to" in unsigned
    if not (claim.game_in_to or (claim.game_in_cc and cc_counts)):
        return "it is signed, but not as addressed to the game"
    if unsigned and not _is_fresh(message, claim.received_at):
        return "its DKIM signature leaves out its recipients, and its Date is not of the last day"
    return ""


def _is_fresh(message: SignedMessage, received_at: datetime) -> bool:
    dates = message.values(b"date")
    written = read_date(dates[0].decode("latin-1")) if dates else None
    return written is not None and abs(received_at - written) <= FRESH_FOR


def _by_spf(claim: Claim, aligned: Aligned, resolver: Resolver) -> Proof:
    domain = claim.envelope_from.rpartition("@")[2].lower()
    if not aligned(domain, "aspf"):
        return Proof(False, "its return address is in another domain")
    if spf_passes(claim.peer_ip or "", claim.envelope_from, claim.helo or "", resolver):
        return Proof(True, f"the SPF record of {domain}")
    return Proof(False, f"the SPF record of {domain} does not name the server that sent it")


def _by_report(claim: Claim, message: SignedMessage, aligned: Aligned, authserv_id: str) -> Proof:
    results = believed_results(message.headers(), authserv_id)
    if results is None:
        return Proof(False, f"{authserv_id} did not report on it")
    if any((result.method, result.verdict) == ("dmarc", "fail") for result in results):
        return Proof(False, f"{authserv_id} says that it failed DMARC")
    passed = {result.method for result in results if result.verdict == "pass" and aligned(result.domain, "")}
    # The server does not say which signature passed, nor what it left uncovered, so all must be sound.
    unsigned = {name for each in message.signatures for name in message.unsigned_recipients(each)}
    intact = not message.has_weak_signature() and not _misdirection(claim, message, unsigned)
    if "spf" in passed or (passed and intact):
        words = f"the word of {authserv_id} ({', '.join(sorted(passed))})"
        return Proof(True, words, _digests(message, unsigned))
    return Proof(False, f"{authserv_id} did not prove the sender")


def _aligned(resolver: Resolver, own: str, other: str, strictness_tag: str) -> bool:
    """Say whether it is the same domain, or the same organisation's where DMARC is not strict."""
    if other == own:
        return True
    organisation = _suffixes().privatesuffix(own)
    if not other or organisation is None or _suffixes().privatesuffix(other) != organisation:
        return False
    for domain in (own, organisation) if strictness_tag else ():
        for record in resolver(f"_dmarc.{domain}", "TXT"):
            if record.startswith("v=DMARC1"):
                return read_tags(record).get(strictness_tag, "r").lower() != "s"
    return True


def _digests(message: SignedMessage, unsigned_recipients: set[bytes]) -> tuple[str, str]:
    """Digest what is signed, and what a replay could alter to look new, such as Message-ID and spacing."""

    def field(name: bytes) -> bytes:
        return b",".join(message.values(name)).translate(None, _SPACING)

    def digest(fields: list[bytes], body: bytes) -> str:
        return hashlib.sha256(b"\0".join([*fields, body])).hexdigest()[:32]

    signed = [b"" if name in unsigned_recipients else field(name) for name in _USUALLY_SIGNED]
    unsigned = [field(name) for name in (*_OFTEN_UNSIGNED, *sorted(unsigned_recipients))]
    return (
        digest(signed, message.body.translate(None, _SPACING)),
        digest(unsigned, message.body.rstrip(b"\r\n")),
    )
