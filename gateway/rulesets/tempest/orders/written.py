"""What players wrote to the orders desk in a turn: every mail whole and in order, for Control to read."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from gateway.game.work import Work
from gateway.store import tempest_orders
from gateway.store.tables.tempest_orders import Handling

_UNENTERED = (Handling.DRAFT, Handling.LATE, Handling.PROSE)


@dataclass(frozen=True)
class WrittenMail:
    text: str
    received_at: datetime
    person_id: int | None  # After a recast, this is not the character's present player.
    guessed: bool  # The gateway guessed orders from it, as against reading the form.
    waits: bool  # Nothing in it has been entered yet.
    evidence: dict[str, str]  # The words that gave each die, by the die's name.

    def pieces(self, dice: Collection[str] | None = None) -> list[tuple[str, bool]]:
        """Return the whole text in runs, each with whether it gave one of these dice, or any die."""
        quoted = (words for die, words in self.evidence.items() if dice is None or die in dice)
        spans = sorted((at, at + len(words)) for words in quoted if (at := self.text.find(words)) >= 0)
        runs, done = [], 0
        for start, end in spans:
            if end > done:
                start = max(start, done)
                runs += [(self.text[done:start], False), (self.text[start:end], True)]
                done = end
        return [run for run in (*runs, (self.text[done:], False)) if run[0]]


def written_in(work: Work, turn: int, ids: Collection[int] | None = None) -> dict[int, list[WrittenMail]]:
    """Return each character's mails, oldest first. A character who wrote nothing has an empty list."""
    mails: dict[int, list[WrittenMail]] = defaultdict(list)
    for row, person_id in tempest_orders.written_mail(work.session, turn, ids):
        mails[row.character_id].append(
            WrittenMail(
                row.written, row.received_at, person_id, row.guessed, row.handling in _UNENTERED, row.evidence
            )
        )
    return mails
