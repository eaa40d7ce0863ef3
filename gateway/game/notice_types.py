"""The kinds of mail that the gateway writes itself. `outbox.notices` sends them, and rulesets add more.

A notice takes as answers the words whose rows, in `commands.table`, name its topic.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import Any, Generic, TypeVar

from gateway.game.work import Work
from gateway.store.failures import Failure
from gateway.store.tables.inbox import Inbound
from gateway.store.tables.letters import Kind, Letter, Plea, TapOut
from gateway.store.tables.outbox import Urgency

Row = TypeVar("Row")
_DECLARED: list["Notice"] = []


@dataclass(frozen=True, eq=False)
class Topic(Generic[Row]):
    """What some notices are about. Their `Letter.about_id` is a row of this table."""

    table: type[Row]
    wordings: set[str] = field(default_factory=set)

    def covers(self, letter: Letter | None) -> bool:
        return letter is not None and letter.purpose in self.wordings

    def of(self, work: Work, letter: Letter | None) -> Row | None:
        """Return the row that a letter is about, if the letter is a notice on this topic."""
        notice = first_notice(work, letter)
        about_id = notice.about_id if notice and self.covers(notice) else None
        return work.session.get(self.table, about_id) if about_id else None


class Nature(Enum):
    """What sets a few notices apart from the rest."""

    WELCOME = auto()  # A player is owed one until it has reached them.
    STORY = auto()  # It goes in a chronicle, and passes to a character's next player.
    DEBRIEF = auto()
    NEWS_OF_FAILURE = auto()  # Its own failure is not reported, since that would go on for ever.
    NEVER_CHASED = auto()  # Nobody is told if it is delayed.
    # An alert that holds only advice, delivered story or news for players. It may be pasted into a letter.
    TELLS_NO_SECRET = auto()
    NAMES_A_PLAYER_AT_RISK = auto()  # An alert of which even one sentence may not.

    def wordings(self, work: Work) -> list[str]:
        assert work.game.ruleset, "A ruleset's notices are declared when it is first used."
        return [notice.wording for notice in _DECLARED if notice.nature is self]

    def covers(self, work: Work, mail: Letter | Failure) -> bool:
        return mail.purpose in self.wordings(work)


@dataclass(frozen=True)
class Notice:
    # The name of its template. It is stored as `Letter.purpose`, so it never changes.
    wording: str
    # Its audience: a NOTICE is for anybody, an ALERT for staff, and a RULING is the ruleset's to a player.
    kind: Kind = Kind.NOTICE
    about: Topic[Any] | None = None
    urgency: Urgency = Urgency.RULING
    nature: Nature | None = None

    def __post_init__(self) -> None:
        _DECLARED.append(self)
        if self.about:
            self.about.wordings.add(self.wording)

    def matches(self, mail: Letter | Failure | None) -> bool:
        return mail is not None and mail.purpose == self.wording


def first_notice(work: Work, letter: Letter | None) -> Letter | None:
    """Return the notice that a hint is about, or else the letter itself. People retry by answering hints."""
    if letter and letter.about_id and EARLIER_NOTICE.covers(letter):
        return work.session.get(Letter, letter.about_id)
    return letter


OWN_LETTER = Topic(Letter)  # The reader wrote it, and it waits or has waited.
HELD_LETTER = Topic(Letter)  # The reader is a Control who may settle it.
RELAYED_LETTER = Topic(Letter)
EARLIER_NOTICE = Topic(Letter)  # A reply counts as another reply to that notice.
UNPROVED_MAIL = Topic(Inbound)
STUCK_MAIL = Topic(Inbound)  # The reader is a Control, and its writer has not confirmed it.
ADDRESS_MOVE = Topic(Inbound)  # It asked for a new address, or came from one.
OWN_TAP_OUT = Topic(TapOut)
PLEA = Topic(Plea)

_harmless_alert = partial(Notice, kind=Kind.ALERT, nature=Nature.TELLS_NO_SECRET)
_safety_alert = partial(Notice, kind=Kind.ALERT, nature=Nature.NAMES_A_PLAYER_AT_RISK)

# To a writer, about their message.
HELD = Notice("notices/held", about=OWN_LETTER)
PAUSED = Notice("safety/paused", about=OWN_LETTER)
CANNOT_TRIM = Notice("notices/cannot_trim", about=OWN_LETTER)
NOT_APPLICABLE = Notice("notices/not_applicable", about=OWN_LETTER)
SENT = Notice("notices/sent", about=OWN_LETTER)
REJECTED = Notice("notices/rejected", about=OWN_LETTER)
ALREADY_SETTLED = Notice("notices/already_settled", about=OWN_LETTER)
WITHDRAWN = Notice("notices/withdrawn")
CONFIRM = Notice("notices/confirm", about=UNPROVED_MAIL)
CONFIRMED = Notice("notices/confirmed")
CHANGED = Notice("notices/changed", about=RELAYED_LETTER)
SIGNATURE_LEFT_OUT = Notice("notices/signature", about=RELAYED_LETTER)
GROUP_HIDDEN = Notice("notices/group_hidden", about=RELAYED_LETTER)
UNDELIVERED = Notice("notices/undelivered", about=RELAYED_LETTER, nature=Nature.NEWS_OF_FAILURE)
WHOM = Notice("notices/whom")
PERSON_GONE = Notice("notices/person_gone")
PRIVATE_WORDS = Notice("notices/private_words")
REACHED_NOBODY = Notice("notices/reached_nobody")
NOT_PLAYING = Notice("notices/not_playing")
NOT_RELAYED = Notice("notices/not_relayed")
OVER_LIMIT = Notice("notices/over_limit")
CURFEW = Notice("notices/curfew")
HINT = Notice("notices/hint", about=EARLIER_NOTICE)
STAFF_HINT = _harmless_alert(HINT.wording, about=EARLIER_NOTICE)

# To a player who asked.
CONTACTS = Notice("notices/contacts")
ADDRESS = Notice("notices/address")
HANDOUT_AGAIN = Notice("notices/handout_again")
ASK_OLD_MAILBOX = Notice("notices/move_from", about=ADDRESS_MOVE)
ASK_NEW_MAILBOX = Notice("notices/move_to", about=ADDRESS_MOVE)
MOVE_FAILED = Notice("notices/move_failed")
MOVED = Notice("notices/moved")

# About safety.
ACKNOWLEDGED = Notice("safety/acknowledged", about=OWN_TAP_OUT, urgency=Urgency.SAFETY)
MAY_THEY_GO_ON = Notice("safety/may_they_go_on", about=OWN_TAP_OUT)
LEFT_THREAD = Notice("safety/left", about=OWN_TAP_OUT)
KEPT_BACK = _safety_alert("safety/kept_back")
DROP_IT = Notice("safety/drop_it", urgency=Urgency.SAFETY)
REOPENED = Notice("safety/reopened")
REPORTED = Notice("notices/reported")
TAP_OUT_ALERT = _safety_alert("safety/alert", urgency=Urgency.SAFETY)
PLEA_ALERT = _safety_alert("safety/perhaps", about=PLEA, urgency=Urgency.SAFETY)
PLEA_SETTLED = _safety_alert("safety/plea_settled", about=PLEA)
UNPROVED_TAP_OUT = _safety_alert("safety/unproved", urgency=Urgency.SAFETY)
DELAYED = Notice("notices/delayed", Kind.ALERT, RELAYED_LETTER, Urgency.SAFETY, Nature.NEVER_CHASED)
WITHHELD = Notice("safety/withheld", Kind.ALERT, urgency=Urgency.SAFETY)
RECAST = Notice("safety/recast", Kind.ALERT, urgency=Urgency.SAFETY)
NEW_ADDRESS = Notice("notices/new_address", urgency=Urgency.SAFETY)

# To staff.
HELD_ALERT = Notice("desk/held", Kind.ALERT, HELD_LETTER)
SETTLED = Notice("desk/settled", Kind.ALERT, EARLIER_NOTICE)
STUCK_ALERT = Notice("desk/stuck", Kind.ALERT, STUCK_MAIL)
DONE = _harmless_alert("desk/done")
STILL_WAITING = Notice("desk/waiting", Kind.ALERT)
UNDELIVERED_ALERT = Notice("desk/undelivered", Kind.ALERT, RELAYED_LETTER, nature=Nature.NEWS_OF_FAILURE)
STAFF_WELCOME = _harmless_alert("staff/welcome")
STAFF_HELP = _harmless_alert("staff/help")
TODAY = Notice("desk/today", Kind.ALERT)
COPIES = _harmless_alert("desk/copies")
HANDED_OVER = _harmless_alert("desk/handed_over")
DIGEST = _harmless_alert("desk/digest", urgency=Urgency.LETTER)
FOLDED = _harmless_alert("desk/folded", urgency=Urgency.LETTER)
SIGN_IN = Notice("desk/sign_in", Kind.ALERT, urgency=Urgency.SAFETY, nature=Nature.NEVER_CHASED)
MAIL_STOPPED = Notice("desk/mail_stopped", Kind.ALERT, urgency=Urgency.SAFETY)
MAIL_MOVING = Notice("desk/mail_moving", Kind.ALERT, urgency=Urgency.SAFETY)
MAIL_MOVED = Notice("desk/mail_moved", Kind.ALERT, urgency=Urgency.SAFETY)
RESTORED = Notice("desk/restored", Kind.ALERT, urgency=Urgency.SAFETY)

# To everybody.
DEBRIEF = Notice("debrief/cast", urgency=Urgency.LETTER, nature=Nature.DEBRIEF)
CHRONICLE = Notice("debrief/your_chronicle", urgency=Urgency.LETTER, nature=Nature.DEBRIEF)

# Everyone in a paused thread is told but the one who tapped out, so the list of readers would give them away.
KNOWN_TO_READERS_ALONE = (DROP_IT.wording,)
NEVER_SHOWN_IN_THE_ADMIN = (SIGN_IN.wording,)
