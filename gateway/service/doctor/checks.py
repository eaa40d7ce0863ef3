"""The doctor's checks of the game's folder, ports and logins. `examine` runs them with all the others."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from cryptography import x509

from gateway.config.endpoints import Endpoint, Security, is_loopback, parse_place
from gateway.config.settings import FILE_NAME, SECRET_SETTINGS, SECRETS_FILE
from gateway.errors import Refusal
from gateway.files.text import read_toml
from gateway.game.outbox.quota import forecast
from gateway.game.upkeep.backups import backup_folder, check_backup_folder
from gateway.game.upkeep.status import status
from gateway.game.work import Game
from gateway.mail.attachments.child import ocr_available
from gateway.service.accounts import accounts_for
from gateway.service.doctor.own_domain import check_records
from gateway.service.doctor.report import Caution, Check, Health, attempt
from gateway.service.doctor.round_trip import Tester
from gateway.transport.dkim import KEY_FILE, load_signer
from gateway.transport.imap import Mailbox
from gateway.transport.smtp_out import Smarthost
from gateway.transport.sockets import Certificate, Resolver, listen_on

RENEW_DAYS = 14
TIMEOUT = 20
_PLAIN_ADDRESS = re.compile(r"[\w.+'=-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,8}", re.ASCII)
_PASSWORD_IN_URL = re.compile(r"://[^:]*:.+@")


def check_folder(game: Game) -> Iterator[Check]:
    """Run the checks that need no network."""
    settings = game.settings
    faults = [*_secrets(game), *_exposure(game), *_cast(game), *_house(game), *_backups(game)]
    yield from faults or [Check("Settings", Health.OK, "They agree with each other and with the cast.")]
    if not any(_house(game)):
        yield from _daily_limit(game)
    for fault in game.wording.faults():
        yield Check("Wording", Health.WARNING, fault)
    if settings.smtp_listen and not settings.imap_url:
        if settings.tls_certificate:
            yield attempt("Certificate", _certificate, game, game.home / settings.tls_certificate)
        elif _is_on_the_network(settings.smtp_listen):
            words = "Mail will arrive unencrypted. Set `tls_certificate` and `tls_key`."
            yield Check("Certificate", Health.WARNING, words)
    if not ocr_available():
        yield Check(
            "Images", Health.WARNING, "Install Tesseract, or screenshots will be flagged without being read."
        )


def _house(game: Game) -> Iterator[Check]:
    try:
        _ = game.ruleset
    except Refusal as refusal:
        yield Check("Settings", Health.FAILED, str(refusal))


def _backups(game: Game) -> Iterator[Check]:
    try:
        check_backup_folder(game)
    except Refusal as refusal:
        yield Check("Backups", Health.WARNING, str(refusal))
    else:
        if (folder := backup_folder(game)).is_dir() and not os.access(folder, os.W_OK):
            yield Check("Backups", Health.WARNING, f"This user may not write in {folder}.")


def _secrets(game: Game) -> Iterator[Check]:
    for path in (game.home / SECRETS_FILE, game.home / KEY_FILE):
        if os.name == "posix" and path.exists() and path.stat().st_mode & 0o077:
            yield Check("Settings", Health.FAILED, f"Other users can read {path.name}. Run: chmod 600 {path}")
    written = read_toml(game.home / FILE_NAME) or {}
    urls = (str(written.get(name)) for name in ("imap_url", "relay_url"))
    if any(map(written.get, SECRET_SETTINGS)) or any(map(_PASSWORD_IN_URL.search, urls)):
        yield Check("Settings", Health.WARNING, f"{FILE_NAME} holds a password. Move it to {SECRETS_FILE}.")


def _exposure(game: Game) -> Iterator[Check]:
    settings = game.settings
    if settings.trusted_peers:
        words = "Mail from `trusted_peers` can pass for anybody's. Remove it before a real game."
        yield Check("Settings", Health.FAILED, words)
    if not (settings.smtp_listen or settings.lmtp_listen or settings.imap_url):
        yield Check(
            "Settings", Health.FAILED, "No mail can come in. Set `imap_url`, `smtp_listen` or `lmtp_listen`."
        )
    if settings.lmtp_listen and _is_on_the_network(settings.lmtp_listen):
        words = "LMTP is open to the network. Let only your own mail server reach that port."
        yield Check("Settings", Health.WARNING, words)
    if _is_on_the_network(settings.http_listen) and not settings.admin_base.startswith("https://"):
        words = "The admin is on the network unencrypted. Put an HTTPS proxy before it, and set `admin_url`."
        yield Check("Settings", Health.WARNING, words)


def _is_on_the_network(place: str) -> bool:
    return not is_loopback(parse_place(place).host)


def _cast(game: Game) -> Iterator[Check]:
    with game.reading() as work:
        cast = work.cast
    for member in cast.members.values():
        emails = cast.people[member.person_id].emails if member.person_id and member.active else ()
        if any(game.addressing.handle(email) is not None for email in emails):
            words = f"The real address of {member.name} is the game's own, so mail would loop. Change it."
            yield Check("Cast", Health.FAILED, words)


def _daily_limit(game: Game) -> Iterator[Check]:
    with game.reading() as work:
        if game.settings.relay_daily_limit and work.cast.players:
            day = forecast(work)
            yield Check("Daily limit", Health.OK if day.fits else Health.WARNING, str(day))


def _certificate(game: Game, chain: Path) -> str:
    Certificate(chain, game.settings.tls_key and game.home / game.settings.tls_key)
    ends = x509.load_pem_x509_certificates(chain.read_bytes())[0].not_valid_after_utc
    days = (ends - game.clock()).days
    if days < RENEW_DAYS:
        raise (Refusal if days < 0 else Caution)(f"Its last day is {ends:%d %B %Y}. Renew it.")
    return f"Good until {ends:%d %B %Y}."


def examine(game: Game, resolver: Resolver, seconds: float, to: str | None = None) -> Iterator[Check]:
    """Run every check, in the order in which their faults are best mended.

    `seconds` is how long a test message may take to come back. `to` is an outside address to try too.
    """
    if to is not None:
        _check_outside(game, to)
    settings = game.settings
    yield from check_folder(game)
    yield attempt("Ports", _ports, game)
    accounts, signer = accounts_for(game.home, settings), load_signer(game.home, settings.domain)
    with ExitStack() as opened:
        logins, imap, smtp = [], None, None
        if accounts.mailbox:
            imap = opened.enter_context(closing(Mailbox(accounts.mailbox, TIMEOUT)))
            logins.append(attempt("Mailbox", _mailbox, imap, accounts.mailbox.server))
        if accounts.relay:
            smtp = opened.enter_context(closing(Smarthost(accounts.relay, settings.domain, TIMEOUT)))
            logins.append(attempt("Sending", _smarthost, smtp, accounts.relay.server))
        else:
            words = "Set `relay_url` to the server that sends the game's mail."
            logins.append(Check("Sending", Health.FAILED, words))
        yield from logins
        # With plus addresses the domain, and so its records, are the provider's.
        if not settings.mailbox_name:
            yield from check_records(settings.domain, signer, resolver)
        if smtp and all(login.health is not Health.FAILED for login in logins):
            yield from Tester(game, smtp, imap, signer, seconds).checks(resolver, to)


def _check_outside(game: Game, to: str) -> None:
    if not _PLAIN_ADDRESS.fullmatch(to):
        raise Refusal(f"“{to}” is not a plain address, such as you@example.org.")
    if game.addressing.handle(to) is not None:
        raise Refusal(f"{to} is the game's own. Give an address of yours at another provider.")


def _ports(game: Game) -> str:
    with game.reading() as work:
        if status(work).running:
            return "The gateway is running."
    for setting in ("smtp_listen", "lmtp_listen", "http_listen"):
        if place := getattr(game.settings, setting):
            listen_on(place, setting).close()
    return "They are free for `tempest serve`."


def _mailbox(imap: Mailbox, server: Endpoint) -> str:
    folders = imap.folders()
    imap.open(folders[-1])
    return f"{_reached(server)} Folders to read: {', '.join(reversed(folders))}."


def _smarthost(smtp: Smarthost, server: Endpoint) -> str:
    smtp.connect()
    if server.security is Security.NONE and not is_loopback(server.host):
        raise Caution(f"Mail goes to {server} unencrypted. Use smtp+starttls:// or smtps://.")
    return _reached(server)


def _reached(server: Endpoint) -> str:
    how = "" if server.security is Security.NONE else ", with its certificate verified"
    return f"{'Logged in to' if server.user else 'Reached'} {server}{how}."
