"""How two copies of one game, with separate databases, notice that they share a mailbox.

Both would relay every letter and roll their own dice. Neither writes to the mailbox, so each mails it a
check-in when it starts. A check-in that bears the game's seal and is not in our database is the other's. We
then check in too, and go on doing so until the other falls silent.
"""

import hmac
import re
import secrets
from contextlib import closing
from datetime import UTC, datetime, timedelta

from gateway.game.cast.members import NOTICES
from gateway.game.upkeep.status import OTHER_COPY_SPELL
from gateway.game.work import Game, Work
from gateway.mail.message import Content, Mail
from gateway.service.accounts import send_own_mail
from gateway.store import incidents
from gateway.store.inbox import link_states
from gateway.store.tables.inbox import Link
from gateway.store.tables.outbox import Event
from gateway.transport.account import Account
from gateway.transport.dkim import Signer
from gateway.transport.faults import ServerFault
from gateway.transport.smtp_out import Smarthost
from gateway.transport.smtp_replies import ReplyKind

# Well within OTHER_COPY_SPELL, so that one check-in can be late.
EVERY = timedelta(minutes=15)
# In the subject, which providers leave alone: the time, a random word, and the seal on both.
_CHECK_IN = re.compile(r"Tempest check-in (([0-9]{1,11})-[0-9a-f]{16})-([0-9a-f]{24})")
_EXPLANATION = (
    "The gateway sends itself this, to learn whether another copy of the game reads this mailbox.\n"
)


class CheckIns:
    def __init__(self, game: Game, account: Account, signer: Signer | None = None) -> None:
        self._game, self._account, self._signer = game, account, signer
        self._tried_at: datetime | None = None
        self._delivered = False

    def step(self) -> None:
        with self._game.reading() as work:
            if not self._is_due(work):
                return
        # Recorded first, or we might take it for another's.
        with self._game.writing(quietly=True) as work:
            token = f"{int(work.now.timestamp())}-{secrets.token_hex(8)}"
            incidents.add_check_in(work.session, token, work.now)
            content = Content(f"Tempest check-in {token}-{_seal(work, token)}", _EXPLANATION)
        self._tried_at, self._delivered = work.now, False
        to = self._game.addressing.address(NOTICES)
        try:
            with closing(Smarthost(self._account, self._game.settings.domain)) as smarthost:
                reply = send_own_mail(self._game, smarthost, self._signer, to, content)
        except ServerFault:
            return  # The sender will meet the same fault, and report it.
        self._delivered = reply.kind is not ReplyKind.LATER

    def _is_due(self, work: Work) -> bool:
        states = link_states(work.session)
        # The mailbox usually shares the smarthost's password, and a wrong one must not be tried yet again.
        if Link.MAILBOX not in states or states[Link.MAILBOX].trouble:
            return False
        if self._tried_at is None:
            return True
        other = incidents.ongoing(work.session, Event.OTHER_COPY, work.now, OTHER_COPY_SPELL)
        if abs(work.now - self._tried_at) >= EVERY:
            return other is not None or not self._delivered
        return other is not None and self._tried_at < other.first_at


def take_check_in(work: Work, head: Mail) -> bool:
    """Whether this message is a check-in, which is then dealt with."""
    found = _CHECK_IN.search(head.content.subject)
    if not found or not hmac.compare_digest(found[3], _seal(work, found[1])):
        return False
    restored = incidents.latest(work.session, Event.RESTORE)
    # Those from before a restore are this game's own, forgotten with the rest.
    forgotten = restored is not None and datetime.fromtimestamp(int(found[2]), UTC) < restored.last_at
    if not forgotten and not incidents.is_own_check_in(work.session, found[1]):
        incidents.note(work.session, Event.OTHER_COPY, work.now, OTHER_COPY_SPELL)
    return True


def _seal(work: Work, token: str) -> str:
    return hmac.new(work.cast.secret.encode(), f"check-in {token}".encode(), "sha256").hexdigest()[:24]
