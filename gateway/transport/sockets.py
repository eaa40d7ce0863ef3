"""The network beneath the mail: ports to listen on, TLS and DNS.

As a client the gateway always verifies the certificate and the name. DNS is a function that is passed in,
and for which "no such record" and "no answer" are different things.
"""

import errno
import logging
import socket
import ssl
from collections.abc import Callable
from functools import cache
from ipaddress import ip_network
from pathlib import Path
from typing import TYPE_CHECKING

from gateway.config.endpoints import parse_place
from gateway.errors import Refusal

if TYPE_CHECKING:
    import dns.resolver

log = logging.getLogger(__name__)

BACKLOG = 1024
# Where a proxy or a front mail server stands: this machine, or a private network (RFC 1918, 4193).
NEARBY = tuple(
    map(ip_network, ("127.0.0.0/8", "10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "::1", "fc00::/7"))
)


def listen_on(place: str, setting: str) -> socket.socket:
    where = parse_place(place)
    family = socket.AF_INET6 if ":" in where.host else socket.AF_INET
    both = where.host == "::" and socket.has_dualstack_ipv6()
    try:
        port = socket.create_server(
            (where.host, where.port), family=family, backlog=BACKLOG, dualstack_ipv6=both
        )
    except (OSError, TypeError) as error:
        causes = {errno.EADDRINUSE: "the port is in use", errno.EACCES: "ports below 1024 need privileges"}
        cause = causes.get(getattr(error, "errno", 0), "this computer has no such address")
        raise Refusal(f"Cannot listen on {place}: {cause}. Change the setting `{setting}`.") from None
    # Inherited by each connection. Without it a reply of several lines waits 40 ms for an acknowledgement.
    port.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return port


def client_context(ca_file: Path | None = None) -> ssl.SSLContext:
    context = ssl.create_default_context()
    if ca_file:
        try:
            context.load_verify_locations(ca_file)
        except OSError as error:
            raise Refusal(f"Bad setting `tls_ca_file`: {ca_file} cannot be used ({_why(error)}).") from None
    elif not context.get_ca_certs():
        # Python from python.org knows no authorities on macOS.
        import certifi

        context.load_verify_locations(certifi.where())
    return context


class Certificate:
    """The listener's certificate, read again whenever it is renewed."""

    def __init__(self, chain: Path, key: Path | None) -> None:
        self._chain, self._key = chain, key or chain
        try:
            self._load()
        except OSError as error:
            raise Refusal(f"`tls_certificate` and `tls_key` cannot be used: {_why(error)}.") from None

    def context(self) -> ssl.SSLContext:
        try:
            if self._changed_at() != self._loaded_at:
                self._load()
        except OSError as error:
            log.warning("The renewed certificate cannot be used yet: %s.", _why(error))
        return self._context

    def _changed_at(self) -> tuple[float, float]:
        return self._chain.stat().st_mtime, self._key.stat().st_mtime

    def _load(self) -> None:
        self._loaded_at = self._changed_at()
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        # With no password given, OpenSSL would ask for one at the terminal.
        context.load_cert_chain(self._chain, self._key, password="")
        self._context = context


def _why(error: OSError) -> str:
    if isinstance(error, ssl.SSLError):
        return "expected PEM, with an unencrypted key that matches its certificate"
    return f"{error.strerror}: {error.filename}" if error.filename else str(error.strerror)


DNS_SECONDS = 5
# A name and a type (TXT, A, AAAA, MX, PTR) to the records as text; an MX is its host alone.
Resolver = Callable[[str, str], list[str]]


class DnsTrouble(Exception):
    """No answer came. That proves nothing either way."""


def system_resolver(server: str | None = None) -> Resolver:
    """Ask `server`, or else this computer's own. dnspython is slow to import, so it is loaded late."""

    @cache
    def connected() -> "dns.resolver.Resolver":
        import dns.resolver

        resolver = dns.resolver.Resolver(configure=server is None)
        if server:
            place = parse_place(server, 53)
            resolver.port = place.port
            resolver.nameservers = [place.host]
        resolver.use_edns(0, payload=1232)
        resolver.lifetime, resolver.cache = DNS_SECONDS, dns.resolver.LRUCache(1000)
        return resolver

    def look_up(name: str, kind: str) -> list[str]:
        import dns.exception
        import dns.name
        import dns.resolver

        try:
            absolute = dns.name.from_text(name)
        except (dns.exception.DNSException, UnicodeError):
            return []
        try:
            records = list(connected().resolve(absolute, kind))
        except (dns.resolver.NXDOMAIN, dns.resolver.NoAnswer):
            return []
        except (dns.exception.DNSException, OSError):
            raise DnsTrouble(f"DNS gave no answer about {name}") from None
        if kind == "TXT":
            return [b"".join(record.strings).decode(errors="replace") for record in records]
        return [record.to_text().split()[-1].rstrip(".") for record in records]

    return look_up
