"""A server, and the means to log in to it."""

import ssl
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from gateway.config.endpoints import Endpoint
from gateway.transport.faults import Cause, ServerFault
from gateway.transport.oauth import SIGN_IN_AGAIN, Tokens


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
