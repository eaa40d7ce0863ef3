"""A game of letters alone: the mail rules, contacts, NPCs, handouts and safety, with no turns or dice.

It is the smallest ruleset, and the manual's worked example.
"""

from pydantic import BaseModel, ConfigDict

from gateway.game.cast.contacts import contacts_of
from gateway.game.cast.members import Member
from gateway.game.commands.table import Word, a_player, help_for
from gateway.game.notice_types import Nature, Notice
from gateway.game.outbox.notices import render, send
from gateway.game.ruleset import Outcome, Ruleset, Submission
from gateway.game.work import Work
from gateway.mail.message import Content
from gateway.mail.typed import Said
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind

WELCOME = Notice("letters/welcome", Kind.RULING, nature=Nature.WELCOME)
CONTACTS = Notice("letters/contacts", Kind.RULING)
HELP = Notice("letters/help", Kind.RULING)


def _answer(work: Work, message: Submission, said: Said, _: None) -> Outcome | None:
    if not message.writer.active:
        return None
    notice = HELP if said.phrase == "HELP" else CONTACTS
    values = _values(work, message.writer) | help_for(work, message.writer)
    send(work, notice, values, [message.writer], answering=message)
    return Outcome(Fate.ANSWERED)


class House(BaseModel):
    """It has no settings of its own, and so refuses any."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Letters(Ruleset[Work]):
    title = "Letters"
    house_model = House
    contact_locks = True
    mail_words = (
        Word(("STATUS",), a_player, "letters/help_status", _answer),
        Word(("HELP",), a_player, "letters/help_help", _answer),
    )

    def welcome(self, work: Work, player: Member) -> None:
        send(work, WELCOME, _values(work, player), [player])

    def guide(self, work: Work) -> Content:
        return render(work, "letters/guide", {}, [])


def _values(work: Work, player: Member) -> dict[str, object]:
    return {
        "contacts": contacts_of(work, player),
        "liaison": work.cast.liaison_of(player),
        "officer": next(iter(work.cast.with_role(Role.SAFETY)), None),
    }
