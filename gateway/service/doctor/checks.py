"""All the checks, in the order in which their faults are best mended."""

import re
from collections.abc import Iterator
from contextlib import ExitStack, closing

from gateway.config.endpoints import Endpoint, Security, is_loopback
from gateway.errors import Refusal
from gateway.game.upkeep.status import status
from gateway.game.work import Game
from gateway.service.accounts import accounts_for
from gateway.service.doctor.folder import check_folder
from gateway.service.doctor.own_domain import check_records
from gateway.service.doctor.report import Check, Health
from gateway.service.doctor.round_trip import Tester, check_proof
from gateway.transport.dkim import load_signer
from gateway.transport.faults import ServerFault
from gateway.transport.imap import Mailbox
from gateway.transport.resolver import Resolver
from gateway.transport.smtp_out import Smarthost
from gateway.transport.sockets import listen_on

TIMEOUT = 20
_PLAIN_ADDRESS = re.compile(r"[\w.+'=-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){1,8}", re.ASCII)


def examine(game: Game, resolver: Resolver, seconds: float, to: str | None = None) -> Iterator[Check]:
    """`seconds` is how long a test message may take to come back. `to` is an outside address to try too."""
    if to is not None:
        _check_outside(game, to)
    settings = game.settings
    yield from check_folder(game)
    yield _ports(game)
    accounts, signer = accounts_for(game.home, settings), load_signer(game.home, settings.domain)
    with ExitStack() as opened:
        logins, imap, smtp = [], None, None
        if accounts.mailbox:
            imap = opened.enter_context(closing(Mailbox(accounts.mailbox, TIMEOUT)))
            logins.append(_mailbox(imap, accounts.mailbox.server))
        if accounts.relay:
            smtp = opened.enter_context(closing(Smarthost(accounts.relay, settings.domain, TIMEOUT)))
            logins.append(_smarthost(smtp, accounts.relay.server))
        else:
            logins.append(
                Check("Sending", Health.FAILED, "Set `relay_url` to the server that sends the game's mail.")
            )
        yield from logins
        # With plus addresses the domain, and so its records, are the provider's.
        if not settings.mailbox_name:
            yield from check_records(settings.domain, signer, resolver)
        if smtp and all(login.health is not Health.FAILED for login in logins):
            yield from _test_mail(Tester(game, smtp, imap, signer, seconds), resolver, to)


def _check_outside(game: Game, to: str) -> None:
    if not _PLAIN_ADDRESS.fullmatch(to):
        raise Refusal(f"“{to}” is not a plain address, such as you@example.org.")
    if game.addressing.handle(to) is not None:
        raise Refusal(f"{to} is the game's own. Give an address of yours at another provider.")


def _test_mail(tester: Tester, resolver: Resolver, to: str | None) -> Iterator[Check]:
    check, returned = tester.round_trip()
    yield check
    if returned:
        yield tester.replies(returned)
    answer = None
    if to:
        check, answer = tester.to_outside(to)
        yield check
    if raw := answer or returned:
        yield check_proof(tester.game, resolver, raw, from_outside=answer is not None)


def _ports(game: Game) -> Check:
    with game.reading() as work:
        if status(work).running:
            return Check("Ports", Health.OK, "The gateway is running.")
    try:
        for setting in ("smtp_listen", "lmtp_listen", "http_listen"):
            if place := getattr(game.settings, setting):
                listen_on(place, setting).close()
    except Refusal as refusal:
        return Check("Ports", Health.FAILED, str(refusal))
    return Check("Ports", Health.OK, "They are free for `tempest serve`.")


def _mailbox(imap: Mailbox, server: Endpoint) -> Check:
    try:
        folders = imap.folders()
        imap.open(folders[-1])
    except ServerFault as trouble:
        return Check("Mailbox", Health.FAILED, str(trouble))
    return Check("Mailbox", Health.OK, f"{_reached(server)} Folders to read: {', '.join(reversed(folders))}.")


def _smarthost(smtp: Smarthost, server: Endpoint) -> Check:
    try:
        smtp.connect()
    except ServerFault as trouble:
        return Check("Sending", Health.FAILED, str(trouble))
    if server.security is Security.NONE and not is_loopback(server.host):
        return Check(
            "Sending", Health.WARNING, f"Mail goes to {server} unencrypted. Use smtp+starttls:// or smtps://."
        )
    return Check("Sending", Health.OK, _reached(server))


def _reached(server: Endpoint) -> str:
    how = "" if server.security is Security.NONE else ", with its certificate verified"
    return f"{'Logged in to' if server.user else 'Reached'} {server}{how}."
