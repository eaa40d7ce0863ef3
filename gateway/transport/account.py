"""A server, the means to log in to it (a password or OAuth2), and the faults of a connection to it.

Such a fault says nothing about any one message, so mail waits and never bounces.
"""

import http.client
import json
import socket
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any
from urllib.parse import urlencode, urlsplit

from gateway.config.endpoints import Endpoint, is_loopback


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
        """Return the seconds to leave the server alone after so many failures in a row."""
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


TIMEOUT = 30
SIGN_IN_AGAIN = (
    "Sign in as the game's mailbox, in the mail settings or with `tempest doctor --sign-in`, or set a new "
    "`oauth_refresh_token`."
)


def web_opener(url: str, tls: ssl.SSLContext) -> urllib.request.OpenerDirector:
    """Return an opener for this URL. It uses the computer's proxy, except to reach the computer itself."""
    proxies = urllib.request.ProxyHandler({} if is_loopback(urlsplit(url).hostname or "") else None)
    return urllib.request.build_opener(proxies, urllib.request.HTTPSHandler(context=tls))


@dataclass(frozen=True)
class Client:
    """This installation, as it is registered with the provider."""

    token_url: str
    id: str
    secret: str | None = field(repr=False)
    tls: ssl.SSLContext

    def ask(self, url: str, **form: str) -> dict[str, Any]:
        """Post a form and return the server's answer, which may be one of its errors (RFC 6749 §5.2)."""
        form |= {"client_id": self.id} | ({"client_secret": self.secret} if self.secret else {})
        parts = urlsplit(url)
        server = Endpoint(parts.hostname or "", parts.port or 443)
        opener = web_opener(url, self.tls)
        try:
            try:
                response = opener.open(url, urlencode(form).encode(), TIMEOUT)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                answer = json.loads(response.read(1 << 20))
        except urllib.error.URLError as error:
            cause = error.reason if isinstance(error.reason, OSError) else error
            raise network_fault(server, cause) from None
        except (OSError, http.client.HTTPException) as error:
            raise network_fault(server, error) from None
        except ValueError:
            answer = None
        if response.status >= 500 or not isinstance(answer, dict):
            raise ServerFault(
                Cause.NETWORK, f"{server} gave no token. If that lasts, check `oauth_token_url`."
            )
        return answer


class Tokens:
    """Shared by the mailbox and the smarthost.

    `keep` is given each refresh token that replaces the last, and `kept` returns the newest: `serve` and
    `doctor` each have a Tokens, and either may spend the one they started with.
    """

    def __init__(
        self,
        client: Client,
        refresh_token: str | None,
        kept: Callable[[], str | None],
        keep: Callable[[str], None],
    ) -> None:
        self._client, self._refresh_token, self._kept, self._keep = client, refresh_token, kept, keep
        self._access, self._good_until = "", 0.0
        self._lock = threading.Lock()

    def access(self, *, fresh: bool = False) -> str:
        with self._lock:
            # The wall clock, since the monotonic one stops while a laptop sleeps.
            if fresh or time.time() >= self._good_until:
                self._refresh()
            return self._access

    def _refresh(self) -> None:
        tokens = dict.fromkeys(filter(None, (self._kept(), self._refresh_token)))
        if not tokens:
            raise ServerFault(Cause.LOGIN, f"The mail account is not signed in. {SIGN_IN_AGAIN}")
        for token in tokens:
            answer = self._client.ask(self._client.token_url, grant_type="refresh_token", refresh_token=token)
            if "access_token" in answer:
                break
        if "access_token" not in answer:
            why = answer.get("error", "no reason given")
            raise ServerFault(
                Cause.LOGIN, f"The provider no longer accepts the sign-in ({why}). {SIGN_IN_AGAIN}"
            )
        lifetime = str(answer.get("expires_in"))
        self._access = str(answer["access_token"])
        self._good_until = time.time() + (int(lifetime) if lifetime.isdecimal() else 600) - 60
        if (replacement := answer.get("refresh_token")) and replacement != token:
            self._refresh_token = replacement
            self._keep(replacement)


def sign_in_on_device(client: Client, device_url: str, scope: str, show: Callable[[str, str], None]) -> str:
    """Show a page and a code, wait until the account's owner has entered it, and return the refresh token."""
    answer = offer = client.ask(device_url, scope=scope)
    if "device_code" in offer:
        show(offer["verification_uri"], offer["user_code"])
        interval = int(offer.get("interval", 5))
        grant = "urn:ietf:params:oauth:grant-type:device_code"
        while True:
            time.sleep(interval)
            answer = client.ask(client.token_url, grant_type=grant, device_code=offer["device_code"])
            if answer.get("error") == "slow_down":
                interval += 5
            elif answer.get("error") != "authorization_pending":
                break
    if "refresh_token" not in answer:
        why = answer.get("error_description") or answer.get("error") or "it gave no refresh token"
        raise ServerFault(Cause.LOGIN, f"The provider refused the sign-in: {why}")
    return str(answer["refresh_token"])


@dataclass(frozen=True)
class Account:
    server: Endpoint
    # Made on first use, as loading the authorities takes a while.
    tls: Callable[[], ssl.SSLContext]
    password_setting: str
    password: str | None = field(default=None, repr=False)
    tokens: Tokens | None = None

    def secrets(self) -> Iterator[str]:
        """Yield what to try in turn. A token can be revoked before its time, so a fresh one follows it."""
        if self.tokens:
            yield self.tokens.access()
            yield self.tokens.access(fresh=True)
        elif self.password:
            yield self.password
        else:
            name = self.password_setting
            raise ServerFault(
                Cause.LOGIN,
                f"There is no password for {self.server}. Put `{name}` in secrets.toml or set "
                f"TEMPEST_{name.upper()}, then start the gateway again.",
            )

    def login_put_off(self, words: str) -> ServerFault:
        return ServerFault(
            Cause.BUSY,
            f"{self.server} takes no login for now ({self._without_password(words)}). It is tried again.",
        )

    def login_refused(self, words: str) -> ServerFault:
        words = self._without_password(words)
        advice = (
            "Check the address and the password in the mail settings. Most providers need an app password, "
            "not the account's own."
        )
        return ServerFault(
            Cause.LOGIN,
            f"{self.server} refused the login ({words}). {SIGN_IN_AGAIN if self.tokens else advice}",
        )

    def _without_password(self, words: str) -> str:
        return words.replace(self.password, "…") if self.password else words
