"""The mailbox and the smarthost as the settings describe them, and test mail that skips the outbox."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from ssl import SSLContext

from pydantic import SecretStr

from gateway.config.editing import save_secrets
from gateway.config.endpoints import Endpoint
from gateway.config.providers import MICROSOFT_SCOPE
from gateway.config.settings import Settings, read_secrets
from gateway.errors import Refusal
from gateway.game.cast.members import BARE, NOTICES
from gateway.game.outbox.bounces import return_path
from gateway.game.outbox.notices import automatic_headers
from gateway.game.outbox.threads import threaded
from gateway.game.work import Game
from gateway.mail.compose import Head, compose_body, compose_head
from gateway.mail.message import Content, Mail, Mailbox
from gateway.service.workers import log_failure
from gateway.transport.account import Account, Client, ServerFault, Tokens, sign_in_on_device
from gateway.transport.dkim import Signer
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import Reply
from gateway.transport.sockets import client_context


@dataclass(frozen=True)
class Accounts:
    mailbox: Account | None
    relay: Account | None


def accounts_for(home: Path, settings: Settings) -> Accounts:
    tls = cache(partial(tls_for, home, settings))
    if settings.tls_ca_file:
        tls()  # A faulty file is refused now, not at the first letter.
    client = _oauth_client(home, settings)
    tokens = None
    if client:
        first = _plain(settings.oauth_refresh_token)
        tokens = Tokens(client, first, partial(_kept_token, home), partial(_keep_token, home))

    def account(server: Endpoint, setting: str, password: SecretStr | None) -> Account:
        own = _plain(password) or server.password
        return Account(server, tls, setting, own, None if own else tokens)

    imap, relay = settings.imap, settings.relay
    # One account usually does both, and then its password is given once.
    shared = (
        settings.imap_password if imap and relay and imap.user == relay.user and not relay.password else None
    )
    return Accounts(
        account(imap, "imap_password", settings.imap_password) if imap else None,
        account(relay, "relay_password", settings.relay_password or shared) if relay else None,
    )


def _oauth_client(home: Path, settings: Settings) -> Client | None:
    if not (settings.oauth_token_url and settings.oauth_client_id):
        return None
    secret = _plain(settings.oauth_client_secret)
    return Client(settings.oauth_token_url, settings.oauth_client_id, secret, tls_for(home, settings))


def tls_for(home: Path, settings: Settings) -> SSLContext:
    return client_context(settings.tls_ca_file and home / settings.tls_ca_file)


def sign_in(home: Path, settings: Settings, show: Callable[[str, str], None]) -> None:
    """Earn and save a Microsoft account's refresh token. `show` is given a page and the code to enter."""
    client = _oauth_client(home, settings)
    if client is None:
        raise Refusal(
            "Signing in is for OAuth. Set `oauth_token_url` and `oauth_client_id`, or use a password."
        )
    if not client.token_url.endswith("/v2.0/token"):
        raise Refusal("Only Microsoft accounts can sign in here. Put `oauth_refresh_token` in secrets.toml.")
    device_url = client.token_url.removesuffix("token") + "devicecode"
    try:
        token = sign_in_on_device(client, device_url, MICROSOFT_SCOPE, show)
    except ServerFault as trouble:
        raise Refusal(str(trouble)) from None
    save_secrets(home, {"oauth_refresh_token": token})


def _kept_token(home: Path) -> str | None:
    try:
        token = read_secrets(home).get("oauth_refresh_token")
    except Refusal:
        return None  # It is being edited, and the one in memory may do.
    return token if isinstance(token, str) else None


def _keep_token(home: Path, token: str) -> None:
    try:
        save_secrets(home, {"oauth_refresh_token": token})
    except (OSError, Refusal) as error:
        log_failure("The new refresh token could not be saved", error)


def _plain(secret: SecretStr | None) -> str | None:
    return secret.get_secret_value() if secret else None


def own_address(game: Game) -> str:
    return game.addressing.address(BARE if game.settings.fixed_from else NOTICES)


def own_message_id(game: Game, subject: str) -> str:
    """Make a Message-ID from the subject, which in the gateway's test mail always holds a random word."""
    return f"<{sha256(subject.encode()).hexdigest()[:32]}@{game.settings.domain}>"


def send_own_mail(
    game: Game,
    smarthost: Smarthost,
    signer: Signer | None,
    to: str,
    content: Content,
    reply_to: str = "",
    answering: Mail | None = None,
) -> Reply:
    """Send mail that skips the outbox. It is marked automatic, so the game ignores it if it comes back."""
    message_id, now = own_message_id(game, content.subject), game.clock()
    draft = Head(
        Mailbox(game.settings.name, own_address(game)),
        (Mailbox("", to),),
        (),
        content.subject,
        now,
        message_id,
        reply_to=Mailbox("", reply_to) if reply_to else None,
        extra=tuple(automatic_headers(replying=answering is not None)),
    )
    earlier = (*answering.references, answering.message_id or "") if answering else ()
    head = compose_head(threaded(draft, earlier, None))
    body = compose_body(content)
    signature = signer.sign(head, body, now) if signer else b""
    return smarthost.send(return_path(game, message_id), [to], signature + head, body)[0]
