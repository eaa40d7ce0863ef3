"""Checks that need no network."""

import os
from collections.abc import Iterator

from cryptography import x509

from gateway.config.endpoints import is_loopback, parse_place
from gateway.config.settings import FILE_NAME, SECRETS_FILE
from gateway.errors import Refusal
from gateway.files.text import read_typed
from gateway.game.outbox.quota import forecast
from gateway.game.upkeep.backups import backup_folder, check_backup_folder
from gateway.game.work import Game
from gateway.mail.attachments.extraction import ocr_available
from gateway.service.doctor.report import Check, Health
from gateway.transport.dkim import KEY_FILE
from gateway.transport.sockets import Certificate

RENEW_DAYS = 14


def check_folder(game: Game) -> Iterator[Check]:
    faults = [*_secrets(game), *_exposure(game), *_cast(game), *_house(game), *_backups(game)]
    yield from faults or [Check("Settings", Health.OK, "They agree with each other and with the cast.")]
    if not any(_house(game)):
        yield from _daily_limit(game)
    for fault in game.wording.faults():
        yield Check("Wording", Health.WARNING, fault)
    if game.settings.smtp_listen and not game.settings.imap_url:
        yield from _certificate(game)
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
    settings, written = game.settings, read_typed(game.home / FILE_NAME)
    secrets = [value.get_secret_value() for _, value in settings if hasattr(value, "get_secret_value")]
    secrets += [server.password for server in (settings.imap, settings.relay) if server and server.password]
    if any(f'"{secret}"' in written or f":{secret}@" in written for secret in secrets):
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
    if settings.lmtp_listen and not is_loopback(parse_place(settings.lmtp_listen).host):
        words = "LMTP is open to the network. Let only your own mail server reach that port."
        yield Check("Settings", Health.WARNING, words)
    if not is_loopback(parse_place(settings.http_listen).host) and not settings.admin_base.startswith(
        "https://"
    ):
        words = "The admin is on the network unencrypted. Put an HTTPS proxy before it, and set `admin_url`."
        yield Check("Settings", Health.WARNING, words)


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


def _certificate(game: Game) -> Iterator[Check]:
    name, settings = "Certificate", game.settings
    if not settings.tls_certificate:
        if not is_loopback(parse_place(settings.smtp_listen or "").host):
            yield Check(
                name, Health.WARNING, "Mail will arrive unencrypted. Set `tls_certificate` and `tls_key`."
            )
        return
    chain = game.home / settings.tls_certificate
    try:
        Certificate(chain, settings.tls_key and game.home / settings.tls_key)
    except Refusal as refusal:
        yield Check(name, Health.FAILED, str(refusal))
        return
    ends = x509.load_pem_x509_certificates(chain.read_bytes())[0].not_valid_after_utc
    days = (ends - game.clock()).days
    if days >= RENEW_DAYS:
        yield Check(name, Health.OK, f"Good until {ends:%d %B %Y}.")
    else:
        yield Check(
            name, Health.FAILED if days < 0 else Health.WARNING, f"Its last day is {ends:%d %B %Y}. Renew it."
        )
