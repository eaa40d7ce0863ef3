"""DNS records, as a resolver to pass in or a server to ask; and the signing of players' mail."""

import socketserver
from contextlib import contextmanager
from functools import cache

import dkim
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset
from cryptography.hazmat.primitives import serialization

from gateway.transport.dkim import Signer, new_key
from gateway.transport.sockets import DnsTrouble
from tests.peers import InBackground

USUAL_HEADERS = ("from", "to", "cc", "subject", "date")
# What each provider's signature covers, as read from its mail.
GMAIL = ("to", "cc", "subject", "message-id", "date", "from", "in-reply-to", "references", "mime-version")
OUTLOOK = ("from", "date", "subject", "message-id", "content-type", "mime-version")
ICLOUD = ("content-type", "from", "mime-version", "subject", "message-id", "date", "to")


@cache
def key_pem():
    return new_key()


@cache
def signer(domain):
    return Signer(
        serialization.load_pem_private_key(key_pem(), None, unsafe_skip_rsa_key_validation=True), domain
    )


def signed(message, domain="home.example", headers=USUAL_HEADERS, **options):
    """By dkimpy, over as few headers as OpenDKIM signs by default."""
    raw = message if isinstance(message, bytes) else message.as_bytes()
    present = [name.encode() for name in headers if f"\n{name}:".encode() in b"\n" + raw.lower()]
    selector = signer(domain).selector.encode()
    options = {"canonicalize": (b"relaxed", b"relaxed"), **options}
    return dkim.sign(raw, selector, domain.encode(), key_pem(), include_headers=present, **options) + raw


class Zone:
    def __init__(self, *signing_domains):
        self.records = {(signer(each).record_name, "TXT"): [signer(each).record] for each in signing_domains}
        self.down, self.asked = set(), []

    def __call__(self, name, kind):
        self.asked.append(name)
        if name.endswith(tuple(self.down)):
            raise DnsTrouble(f"DNS gave no answer about {name}")
        return self.records.get((name, kind), [])

    @contextmanager
    def served(self):
        """Yields the `dns_server` setting that reaches it."""
        with _Server(("127.0.0.1", 0), _Question) as server:
            server.zone = self
            yield f"127.0.0.1:{server.server_address[1]}"


class _Server(InBackground, socketserver.UDPServer):
    pass


class _Question(socketserver.BaseRequestHandler):
    def handle(self):
        data, port = self.request
        query = dns.message.from_wire(data)
        answer, question = dns.message.make_response(query), query.question[0]
        kind = dns.rdatatype.to_text(question.rdtype)
        try:
            records = self.server.zone(question.name.to_text(omit_final_dot=True), kind)
        except DnsTrouble:
            answer.set_rcode(dns.rcode.SERVFAIL)
        else:
            if records:
                texts = [_zone_text(kind, record) for record in records]
                answer.answer.append(dns.rrset.from_text(question.name, 0, "IN", kind, *texts))
            else:
                answer.set_rcode(dns.rcode.NXDOMAIN)
        port.sendto(answer.to_wire(), self.client_address)


def _zone_text(kind, record):
    if kind == "TXT":
        return " ".join(f'"{record[at : at + 255]}"' for at in range(0, len(record), 255))
    return f"10 {record}." if kind == "MX" else record
