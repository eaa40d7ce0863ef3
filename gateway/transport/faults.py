"""Faults of a whole connection. They say nothing about any one message, so mail waits and never bounces."""

import socket
import ssl
from enum import Enum, auto

from gateway.config.endpoints import Endpoint


class Cause(Enum):
    NETWORK = auto()
    BUSY = auto()  # The server has put off a login, which says nothing about the password.
    LOGIN = auto()
    QUOTA = auto()
    SETUP = auto()


# The first and the longest wait, in seconds. Providers lock an account that keeps failing to log in.
_WAITS = {
    Cause.NETWORK: (1, 30),
    Cause.BUSY: (15, 300),
    Cause.SETUP: (15, 300),
    Cause.LOGIN: (30, 900),
    Cause.QUOTA: (300, 1800),
}
# What to do when a hosting firm blocks a port on which mail is sent.
_OTHER_WAYS = {
    25: "Use port 587 (`smtp+starttls://` in `relay_url`).",
    465: "Use port 587 (`smtp+starttls://` in `relay_url`).",
    587: "Ask the firm to open it, or move to one that leaves it open.",
}


class ServerFault(Exception):
    """Its text is for Control: what is wrong, and how to mend it. It may quote a server, so never log it."""

    def __init__(self, cause: Cause, words: str) -> None:
        super().__init__(words)
        self.cause = cause

    def wait(self, failures: int) -> int:
        """Seconds to leave the server alone after so many failures in a row."""
        first, longest = _WAITS[self.cause]
        return min(first << min(failures - 1, 10), longest)


def network_fault(server: Endpoint, error: Exception) -> ServerFault:
    match error:
        case ssl.SSLCertVerificationError():
            return ServerFault(
                Cause.SETUP,
                f"The certificate of {server} cannot be trusted ({error.verify_message.rstrip('.')}). "
                "Check the host's name. If a private authority signed it, set `tls_ca_file`.",
            )
        case ssl.SSLError() if not isinstance(error, ssl.SSLEOFError):
            return ServerFault(
                Cause.SETUP,
                f"{server} did not agree on encryption ({error.reason}). Ports 465 and 993 take SSL/TLS "
                "(`smtps`, `imaps`), and 587 and 143 take STARTTLS.",
            )
        case socket.gaierror() | UnicodeError():
            words = (
                f"The host {server.host} was not found. Check its spelling, and this computer's connection."
            )
        case ConnectionRefusedError():
            words = f"Nothing answers at {server}. Check that the server is running, and the port."
        case _ if "timed out" in str(error):
            words = f"{server} has gone silent. If that lasts, a firewall may be blocking port {server.port}."
            if advice := _OTHER_WAYS.get(server.port):
                words += f" Many firms that rent out servers block it. {advice}"
        case _:
            words = f"The connection to {server} was lost. If that lasts, check this computer's connection."
    return ServerFault(Cause.NETWORK, words)
