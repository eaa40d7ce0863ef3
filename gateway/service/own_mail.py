"""Mail that is for no member of the cast, and so skips the outbox: the doctor's tests, and check-ins."""

from hashlib import sha256

from gateway.game.cast.members import BARE, NOTICES
from gateway.game.outbox.bounces import return_path
from gateway.game.outbox.notices import automatic_headers
from gateway.game.outbox.threads import threaded
from gateway.game.work import Game
from gateway.mail.compose import Head, compose_body, compose_head
from gateway.mail.message import Content, Mail, Mailbox
from gateway.transport.dkim import Signer
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import Reply


def own_address(game: Game) -> str:
    return game.addressing.address(BARE if game.settings.fixed_from else NOTICES)


def own_message_id(game: Game, subject: str) -> str:
    """Each of these subjects holds a random word, so the ID can be made from it."""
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
    """It is marked automatic, so the game ignores it if it comes back."""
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
