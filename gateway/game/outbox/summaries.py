"""A letter with its sender and readers, as lists and digests show it. Callers check who may read it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.store import archive as queries
from gateway.store.archive import Copy
from gateway.store.letters import flags_on
from gateway.store.tables.letters import Flag, Kind, Letter, Privacy, Seat, Status

_QUOTED_LINE = re.compile(r"^>", re.MULTILINE)


@dataclass
class LetterSummary:
    """A letter and who is on it."""

    letter: Letter
    sender: Member | None
    seats: list[tuple[Member, Seat]] = field(default_factory=list)
    # For each person, whom they were on this letter at the time.
    served_by: dict[int | None, list[Member]] = field(default_factory=dict)
    flags: list[Flag] = field(default_factory=list)
    copies: list[Copy] = field(default_factory=list)

    @property
    def subject(self) -> str:
        return self.letter.subject or "(no subject)"

    @property
    def sender_name(self) -> str:
        if self.sender:
            return self.sender.name
        return "The gateway" if self.letter.kind in (Kind.NOTICE, Kind.ALERT) else "Control"

    @property
    def unplayed(self) -> str:
        """The names of those on a sent letter who got no copy, as nobody plays them."""
        if self.letter.status is not Status.SENT or self.letter.privacy is not Privacy.GAME:
            return ""
        return ", ".join(member.name for member, _ in self.seats if not member.active)

    @property
    def characters(self) -> list[Member]:
        return [member for member, _ in self.seats] + ([self.sender] if self.sender else [])

    def seated(self, *seats: Seat) -> list[Member]:
        return [member for member, seat in self.seats if seat in seats]

    @property
    def addressees(self) -> str:
        """Its readers in a few words, without the Controls who are only copied."""
        readers = self.seated(Seat.TO) + [m for m in self.seated(Seat.CC, Seat.BCC) if not m.is_staff]
        names = [member.name for member in readers] + [f"{handle}@" for handle in self.letter.unknown]
        return in_brief(names or [member.name for member, _ in self.seats]) or "nobody"

    @property
    def opening(self) -> str:
        """The start of the text, short of any plainly quoted history."""
        start = self.letter.text[:1000]
        above = _QUOTED_LINE.split(start, maxsplit=1)[0].rstrip()
        if len(above) < len(start.rstrip()) and above.endswith(":"):
            above = above.rpartition("\n\n")[0]
        return above.strip() or start


def in_brief(names: Sequence[str]) -> str:
    return ", ".join(names) if len(names) <= 4 else f"{', '.join(names[:3])} and {len(names) - 3} more"


def entries(work: Work, letters: Sequence[Letter], *, in_full: bool = False) -> list[LetterSummary]:
    """Summarise these letters. With `in_full`, include their flags and deliveries."""
    cast = work.cast
    found = {
        each.id: LetterSummary(each, cast[each.sender_id] if each.sender_id else None) for each in letters
    }
    for party in queries.parties_on(work.session, list(found)):
        if party.seat is not Seat.FROM:
            found[party.letter_id].seats.append((cast[party.character_id], party.seat))
            found[party.letter_id].served_by.setdefault(party.person_id, []).append(cast[party.character_id])
    if in_full:
        for flag in flags_on(work.session, *found):
            found[flag.letter_id].flags.append(flag)
        for copy in queries.copies_of(work.session, list(found)):
            found[copy.letter_id].copies.append(copy)
    return list(found.values())
