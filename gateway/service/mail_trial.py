"""Trying new mail settings before they are saved. It can take minutes, so it runs beside the admin."""

import json
import shutil
import tempfile
import threading
from collections.abc import Callable, Generator, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from pathlib import Path
from urllib.parse import urlsplit

from gateway.config.settings import FILE_NAME, Settings, read_secrets
from gateway.errors import Refusal
from gateway.game.cast import stage
from gateway.game.setup.reconfiguring import change_settings, proposed
from gateway.game.work import Game
from gateway.service.accounts import sign_in, tls_for
from gateway.service.doctor.checks import check_folder, examine
from gateway.service.doctor.own_domain import make_key
from gateway.service.doctor.report import Check, Health
from gateway.service.workers import log_failure
from gateway.transport.sockets import system_resolver

ROUND_TRIP_SECONDS = 90.0
ADDRESS_SECONDS = 10
# The doctor's checks that new settings must pass. DNS records can only be published afterwards.
DECISIVE = ("Mailbox", "Sending", "Round trip", "Replies")
Values = Mapping[str, object]


class Trial:
    """Tries the changes that `values` returns, and saves them. With none, it checks the present settings.

    `outside` is an address to mail as well, since a new account may reach itself and nobody else.
    """

    def __init__(
        self, game: Game, actor: int | None, values: Callable[[], Values] | None, outside: str | None = None
    ) -> None:
        self._game, self._actor, self._values, self.outside = game, actor, values, outside
        # A page and a code, while a Microsoft account's owner has yet to sign in.
        self.sign_in: tuple[str, str] | None = None
        self.checks: list[Check] = []
        self.saved = False
        self.refusal = ""
        self.stopped = False
        self._thread = threading.Thread(target=self._run, name="mail trial", daemon=True)
        self._thread.start()

    @property
    def running(self) -> bool:
        return self._thread.is_alive() and not self.stopped

    @property
    def failed(self) -> list[Check]:
        return [check for check in self.checks if check.health is Health.FAILED]

    def wait(self, seconds: float) -> None:
        self._thread.join(seconds)

    def give_up(self) -> None:
        """Save nothing from this trial. A check that is under way cannot be cut short."""
        self.stopped = True

    def _run(self) -> None:
        try:
            if self._values is not None:
                self._try_and_save(self._values())
            if self.saved and self._game.settings.mailbox_name:
                self.checks += check_folder(self._game)
            else:
                self.checks = []
                for check in _examine(self._game, self.outside):
                    self.checks.append(check)
            if not self.stopped:
                faults = [f"{check.name}: {check.words}" for check in self.failed]
                stage.remember(self._game.home, mail_faults=faults or None)
        except Refusal as refusal:
            self.refusal = str(refusal)
        except Exception as error:
            log_failure("The mail settings could not be tried", error)
            self.refusal = "The checks broke off. The gateway's log says why."

    def _try_and_save(self, values: Values) -> None:
        game = self._game
        settings = proposed(game, values)
        # A folder of its own, so that the tokens of the old account and the new never meet.
        with tempfile.TemporaryDirectory(prefix="tempest-trial-") as scratch:
            candidate = _candidate(game, settings, Path(scratch))
            if settings.oauth_token_url and not settings.oauth_refresh_token:
                sign_in(candidate.home, candidate.settings, self._show_code)
                self.sign_in = None
            self._pass_checks(candidate)
            tokens = read_secrets(candidate.home)
        if self.stopped:
            raise Refusal("Stopped, and nothing was saved.")
        if not settings.mailbox_name and settings.domain != game.settings.domain:
            make_key(game.home)
        change_settings(game, self._actor, {**values, **tokens})
        stage.remember(game.home, mail_form=None, mail_faults=None)
        self.saved = True

    def _pass_checks(self, candidate: Game) -> None:
        with closing(_examine(candidate)) as checks:
            for check in checks:
                if check.name in DECISIVE:
                    self.checks.append(check)
                # With no mailbox, the test message can come back only once the new settings are in effect.
                if check.name == "Sending" and not candidate.settings.imap:
                    break
        if self.failed:
            raise Refusal("Mend what failed, and try again.")

    def _show_code(self, page: str, code: str) -> None:
        self.sign_in = page, code


def check_admin_address(settings: Settings, home: Path) -> None:
    """Refuse a wrong address, which would send every sign-in link astray with no way back in to mend it."""
    parts = urlsplit(settings.admin_base)
    host, cause = parts.hostname or "", "something else answers there"
    connection = HTTPConnection(host, parts.port, timeout=ADDRESS_SECONDS)
    if parts.scheme == "https":
        tls = tls_for(home, settings)
        connection = HTTPSConnection(host, parts.port, timeout=ADDRESS_SECONDS, context=tls)
    try:
        with closing(connection), suppress(json.JSONDecodeError, UnicodeError):
            connection.request("GET", "/healthz")
            if json.loads(connection.getresponse().read(1000)) == {"status": "ok"}:
                return
    except (OSError, HTTPException) as error:
        cause = getattr(error, "strerror", None) or "it did not answer"
    raise Refusal(f"{settings.admin_base} does not lead to the gateway: {cause}. Set the proxy up first.")


def _examine(game: Game, outside: str | None = None) -> Generator[Check, None, None]:
    yield from examine(game, system_resolver(game.settings.dns_server), ROUND_TRIP_SECONDS, outside)


def _candidate(game: Game, settings: Settings, scratch: Path) -> Game:
    shutil.copy(game.home / FILE_NAME, scratch)
    authority = settings.tls_ca_file and game.home.resolve() / settings.tls_ca_file
    return replace(game, home=scratch, settings=settings.model_copy(update={"tls_ca_file": authority}))
