"""A server and the means to log in to it: a password, or OAuth2 with a refresh token."""

import http.client
import json
import ssl
import threading
import time
import urllib.error
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode, urlsplit

from gateway.config.endpoints import Endpoint, is_loopback
from gateway.transport.faults import Cause, ServerFault, network_fault

TIMEOUT = 30
SIGN_IN_AGAIN = (
    "Sign in as the game's mailbox, in the mail settings or with `tempest doctor --sign-in`, or set a new "
    "`oauth_refresh_token`."
)


@dataclass(frozen=True)
class Client:
    """This installation, as it is registered with the provider."""

    token_url: str
    id: str
    secret: str | None = field(repr=False)
    tls: ssl.SSLContext

    def ask(self, url: str, **form: str) -> dict[str, Any]:
        """The server's answer, which may be one of its errors (RFC 6749 §5.2)."""
        form |= {"client_id": self.id} | ({"client_secret": self.secret} if self.secret else {})
        parts = urlsplit(url)
        server = Endpoint(parts.hostname or "", parts.port or 443)
        proxies = urllib.request.ProxyHandler({} if is_loopback(server.host) else None)
        opener = urllib.request.build_opener(proxies, urllib.request.HTTPSHandler(context=self.tls))
        try:
            try:
                response = opener.open(url, urlencode(form).encode(), TIMEOUT)
            except urllib.error.HTTPError as refusal:
                response = refusal
            with response:
                answer = json.loads(response.read(1 << 20))
        except urllib.error.URLError as error:
            raise network_fault(
                server, error.reason if isinstance(error.reason, OSError) else error
            ) from None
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
        """What to try in turn. A token can be revoked before its time, so a second, fresh one follows."""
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
