"""Where a server is: the mail URLs and `host:port` pairs of the settings. Errors never repeat a password."""

from dataclasses import dataclass, field
from enum import Enum, auto
from ipaddress import ip_address
from urllib.parse import unquote


class Security(Enum):
    NONE = auto()
    STARTTLS = auto()
    TLS = auto()


# Scheme to its security and its usual port (RFC 8314 §3).
Schemes = dict[str, tuple[Security, int]]
SMTP_SCHEMES: Schemes = {
    "smtp": (Security.NONE, 25),
    "smtp+starttls": (Security.STARTTLS, 587),
    "smtps": (Security.TLS, 465),
}
IMAP_SCHEMES: Schemes = {
    "imap": (Security.NONE, 143),
    "imap+starttls": (Security.STARTTLS, 143),
    "imaps": (Security.TLS, 993),
}


@dataclass(frozen=True)
class Endpoint:
    host: str
    port: int
    security: Security = Security.NONE
    user: str | None = None
    password: str | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_place(text: str, usual_port: int | None = None) -> Endpoint:
    """Read `host:port`, or `[::1]:port`."""
    text = text.strip()
    if usual_port and (":" not in text or text.endswith("]")):
        text = f"{text}:{usual_port}"
    host, _, port = text.rpartition(":")
    host = host.removeprefix("[").removesuffix("]")
    if not host or any(mark in host for mark in " /@") or not port.isdecimal() or int(port) > 65535:
        raise ValueError("write a host and a port, such as 127.0.0.1:2525")
    return Endpoint(host, int(port))


def parse_url(text: str, schemes: Schemes) -> Endpoint:
    """Read a mail URL. Its user may be a whole address, with its `@` as it stands or as `%40`."""
    scheme, _, rest = text.strip().partition("://")
    if scheme.lower() not in schemes:
        raise ValueError("it must start with " + " or ".join(f"{name}://" for name in schemes))
    security, usual_port = schemes[scheme.lower()]
    login, _, where = rest.rstrip("/").rpartition("@")
    user, _, password = login.partition(":")
    place = parse_place(where, usual_port)
    if user and security is Security.NONE and not is_loopback(place.host):
        raise ValueError(f"a login would cross the network unencrypted, so use {scheme.lower()}s://")
    return Endpoint(place.host, place.port, security, unquote(user) or None, unquote(password) or None)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"
