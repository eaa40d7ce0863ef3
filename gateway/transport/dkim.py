"""DKIM (RFC 6376): signing outgoing mail, and checking the signatures on incoming mail.

dkimpy does the sums of a check, and what it would wrongly let through is refused here.

Signed here with OpenSSL's RSA, because dkimpy's own takes ten times as long as the rest of a delivery.
"""

import base64
import hashlib
import logging
import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

import dkim
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import padding, rsa
from dkim.canonicalization import Relaxed

from gateway.errors import Refusal
from gateway.mail.message import MAX_HEADER_BYTES
from gateway.transport.sockets import DnsTrouble, Resolver

KEY_FILE = "dkim.pem"
_SIGNED = (
    b"from sender reply-to to cc subject date message-id in-reply-to references auto-submitted "
    b"mime-version content-type content-transfer-encoding"
).split()
_HEADER = re.compile(rb"^([!-9;-~]+):(.*\n(?:[ \t].*\n)*)", re.M)


def new_key() -> bytes:
    key = rsa.generate_private_key(65537, 2048)  # RFC 8301 §3.2
    form = serialization.PrivateFormat.PKCS8
    return key.private_bytes(serialization.Encoding.PEM, form, serialization.NoEncryption())


class Signer:
    def __init__(self, key: rsa.RSAPrivateKey, domain: str) -> None:
        self._key, self._domain = key, domain
        form = serialization.PublicFormat.SubjectPublicKeyInfo
        public = key.public_key().public_bytes(serialization.Encoding.DER, form)
        self.public_key = base64.b64encode(public).decode()
        # Named for its key, so that a new key never meets an old record in a cache.
        self.selector = f"tempest-{hashlib.sha256(public).hexdigest()[:6]}"
        self.record_name = f"{self.selector}._domainkey.{domain}"
        self.record = f"v=DKIM1; k=rsa; p={self.public_key}"

    def sign(self, head: bytes, body: bytes, now: datetime) -> bytes:
        """Return the header to put on top of `head + body`. The body starts with its MIME headers."""
        mime, _, content = (b"\r\n" + body).partition(b"\r\n\r\n")
        headers = _HEADER.findall(head + mime[2:] + b"\r\n")
        # Bottom first, and each name once more than it occurs, so that none can be added (§5.4.2, §8.15).
        signed = [header for name in _SIGNED for header in reversed(headers) if header[0].lower() == name]
        names = [name.lower() for name, _ in signed] + _SIGNED
        folded = b":\r\n  ".join(b":".join(names[at : at + 5]) for at in range(0, len(names), 5))
        body_hash = hashlib.sha256(Relaxed.canonicalize_body(single_spaced(content))).digest()
        tags = (
            f" v=1; a=rsa-sha256; c=relaxed/relaxed; d={self._domain};\r\n s={self.selector}; "
            f"t={int(now.timestamp())};\r\n h={folded.decode()};\r\n"
            f" bh={base64.b64encode(body_hash).decode()};\r\n b="
        ).encode()
        canonical = Relaxed.canonicalize_headers([*signed, (b"DKIM-Signature", tags)])
        data = b"".join(name + b":" + value for name, value in canonical).removesuffix(b"\r\n")  # §3.7
        signature = base64.b64encode(self._key.sign(data, padding.PKCS1v15(), hashes.SHA256()))
        lines = (signature[at : at + 72] for at in range(0, len(signature), 72))
        return b"DKIM-Signature:" + tags + b"\r\n  ".join(lines) + b"\r\n"


def single_spaced(body: bytes) -> bytes:
    """Take the relaxed form's first step (§3.4.4), as dkimpy takes quadratic time over a run of spaces."""
    return re.sub(rb"  +", b" ", body.replace(b"\t", b" "))


def load_signer(home: Path, domain: str) -> Signer | None:
    """Return the game's signer, or None if it has no key."""
    try:
        key = serialization.load_pem_private_key((home / KEY_FILE).read_bytes(), None)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise Refusal(f"{KEY_FILE} cannot be read: {error.strerror}.") from None
    except (ValueError, TypeError):
        key = None
    if not isinstance(key, rsa.RSAPrivateKey):
        raise Refusal(f"{KEY_FILE} is not an unencrypted RSA key. Move it away and run `tempest dkim`.")
    return Signer(key, domain)


MOST_SIGNATURES = 8
# Whoever could add or alter one of these could speak in the letter, or pass off an old one as new.
_MUST_BE_SIGNED = (b"from", b"subject", b"date")
# Microsoft signs neither of these, and iCloud only the first.
_RECIPIENTS = (b"to", b"cc")
_ALGORITHMS = ("rsa-sha256", "ed25519-sha256")  # RFC 8301 §3.1 forbids SHA-1.
# dkimpy logs headers, and its patterns are quadratic in a run of spaces.
_SILENT = logging.Logger("dkim", logging.CRITICAL + 1)
_LONG_GAP = re.compile(rb"\s{200}")
# dkimpy passes over some other lines, which our reader would take for a header's end or the letter's start.
_HEADER_LINE = re.compile(rb"(?:[!-9;-~]{1,200}:|[ \t])[^\r]*")


@dataclass(frozen=True)
class Signature:
    index: int
    tags: dict[str, str]

    @property
    def domain(self) -> str:
        return self.tags.get("d", "").lower()

    def times_signed(self, name: bytes) -> int:
        return self.tags.get("h", "").lower().split(":").count(name.decode())


def read_tags(text: str) -> dict[str, str]:
    """Read a list of `name=value` (RFC 6376 §3.2), without its white space."""
    pairs = (part.partition("=") for part in "".join(text.split()).split(";"))
    return {name: value for name, _, value in pairs}


class SignedMessage:
    """Raises ValueError if two programs might disagree on where the headers are."""

    def __init__(self, raw: bytes) -> None:
        if raw.count(b"\n") != raw.count(b"\r\n"):
            raw = raw.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        head, _, self.body = raw.partition(b"\r\n\r\n")
        head = head.removesuffix(b"\r\n")  # With no body there may be no blank line.
        if len(head) > MAX_HEADER_BYTES or _LONG_GAP.search(head):
            raise ValueError("overlong headers")
        if not all(map(_HEADER_LINE.fullmatch, head.split(b"\r\n"))):
            raise ValueError("malformed headers")
        try:
            self._dkim = dkim.DKIM(head + b"\r\n\r\n", logger=_SILENT)
        except (dkim.DKIMException, IndexError):
            raise ValueError("malformed headers") from None
        found = self.values(b"dkim-signature")[:MOST_SIGNATURES]
        self.signatures = [Signature(at, read_tags(tags.decode("latin-1"))) for at, tags in enumerate(found)]

    def values(self, name: bytes) -> list[bytes]:
        """Return the values of the headers with this name, top first."""
        return [value for key, value in self._dkim.headers if key.lower() == name]

    def headers(self) -> list[tuple[str, str]]:
        """Return the headers top first, with their names in lower case."""
        return [(name.decode().lower(), value.decode("latin-1")) for name, value in self._dkim.headers]

    def unsigned_recipients(self, signature: Signature) -> set[bytes]:
        """Return those of To and Cc that the message has, and that anybody with a copy could have changed."""
        return {name for name in _RECIPIENTS if self.values(name) and not signature.times_signed(name)}

    def has_weak_signature(self) -> bool:
        """Say whether any signature is weak. One past the limit is never read, so it counts as weak."""
        return len(self.values(b"dkim-signature")) > MOST_SIGNATURES or any(
            map(self.weakness, self.signatures)
        )

    def weakness(self, signature: Signature) -> str:
        """Say why it would prove too little even if it were valid."""
        if signature.tags.get("a") not in _ALGORITHMS:
            return "its DKIM signature uses a broken algorithm"
        for name in (*_MUST_BE_SIGNED, *_RECIPIENTS):
            # One To or Cc may go unsigned, but a second was added by somebody.
            allowed = signature.times_signed(name) or int(name in _RECIPIENTS)
            if len(self.values(name)) > allowed:
                return f"its DKIM signature does not cover {name.decode().title()}"
        if (length := signature.tags.get("l")) is not None:  # RFC 6376 §8.2
            form = dkim.canonicalization.Relaxed if _relaxed(signature) else dkim.canonicalization.Simple
            if length != str(len(form.canonicalize_body(self._body_for(signature)))):
                return "text was added to it after it was signed"
        return ""

    def failure(self, signature: Signature, resolver: Resolver) -> str:
        """Say why the signature is not valid, or return "" if it is."""
        troubles = []

        def key(name: bytes, timeout: float = 0) -> bytes | None:
            try:
                records = resolver(name.decode("latin-1").rstrip("."), "TXT")
            except DnsTrouble as trouble:
                troubles.append(trouble)  # dkimpy would report it as a bad signature.
                return None
            return next((record.encode() for record in records if "p" in read_tags(record)), None)

        self._dkim.body = self._body_for(signature)
        try:
            valid = self._dkim.verify(signature.index, dnsfunc=key)
        except (dkim.DKIMException, ValueError, LookupError):
            valid = False
        if troubles:
            raise troubles[0]
        return "" if valid else "its DKIM signature is not valid"

    def _body_for(self, signature: Signature) -> bytes:
        return single_spaced(self.body) if _relaxed(signature) else self.body


def _relaxed(signature: Signature) -> bool:
    return signature.tags.get("c", "").endswith("/relaxed")
