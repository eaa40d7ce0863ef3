"""What Control has to remember besides mail: a character's past, and private notes. No player sees it.

A ruleset hands over its part as Moments, and the timeline and the search are both made of those. A game has
about a thousand, so the search reads them all and keeps no index.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from gateway.game.admin.archive import Piece, reader_of, snippet
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.mail.markdown import render
from gateway.store import admin, handouts
from gateway.store.archive import Filter
from gateway.store.search import Term, line_of_words, read_query
from gateway.store.tables.letters import Kind

BRIEFING = "Briefing"


@dataclass(frozen=True)
class Passage:
    label: str
    text: str
    markdown: bool = False

    @property
    def plain(self) -> str:
        return render(self.text) if self.markdown else self.text


@dataclass(frozen=True)
class Moment:
    kind: str  # In a word or two: "Briefing", "Action 2".
    title: str
    page: str  # Its address in the admin.
    passages: Sequence[Passage]
    about: Sequence[Member] = ()
    turn: int | None = None
    at: datetime | None = None
    summary: str = ""  # Such as how the dice fell.
    unreleased: bool = False

    @cached_property
    def line(self) -> str:
        return line_of_words("\n".join([self.title, *(passage.text for passage in self.passages)]))


@dataclass(frozen=True)
class Found:
    """A match. Its snippet is made only if it is shown, as a common word matches nearly everything."""

    moment: Moment
    terms: Sequence[Term]

    @cached_property
    def passage(self) -> Passage:
        """Return the passage that has most of the terms."""
        lines = {one: line_of_words(one.text) for one in self.moment.passages or [Passage("", "")]}
        return max(lines, key=lambda one: sum(term.is_in(lines[one]) for term in self.terms))

    @property
    def snippet(self) -> list[Piece]:
        return snippet(self.passage.plain, self.terms)


# A ruleset's moments: one character's, or with None the whole game's.
Source = Callable[[Work, Member | None], Iterable[Moment]]


def timeline(work: Work, member: Member, sources: Iterable[Source]) -> list[Moment]:
    """Return a character's history, oldest first."""
    briefings = [
        Moment(
            BRIEFING,
            one.subject,
            f"/letters/{one.id}",
            [Passage("", one.text)],
            [member],
            one.turn,
            one.written_at,
        )
        for one in handouts.sent_to(work.session, Kind.BRIEFING, member.id, None)
    ]
    moments = [*briefings, *(moment for source in sources for moment in source(work, member))]
    return sorted(moments, key=lambda moment: (moment.turn or 0, moment.at or work.now))


def search(work: Work, query: str, only: Filter, sources: Iterable[Source]) -> list[Found]:
    """Search the standing notes, and then the turns from the latest back. Only Controls get results."""
    terms = read_query(query)
    if not terms or not reader_of(work).is_control:
        return []
    member = work.cast.members.get(only.character_id or 0)
    moments = [*_notes(work), *(moment for source in sources for moment in source(work, member))]
    moments.sort(key=lambda moment: (moment.turn is not None, -(moment.turn or 0)))
    allowed = (each for each in moments if _passes(each, only))
    return [Found(each, terms) for each in allowed if all(term.is_in(each.line) for term in terms)]


def _notes(work: Work) -> Iterable[Moment]:
    cast = work.cast
    for character_id, text in admin.notes_on_characters(work.session).items():
        member = cast[character_id]
        yield Moment("Notes", member.name, f"/cast/{member.id}", [Passage("", text)], [member])
    for opinion in admin.opinions_with_notes(work.session):
        npc, player = cast[opinion.npc_id], cast[opinion.player_id]
        title = f"What {npc.name} thinks of {player.name}"
        yield Moment("Opinion", title, f"/npcs/{npc.id}", [Passage("", opinion.note)], [npc, player])


def _passes(moment: Moment, only: Filter) -> bool:
    about = {member.id for member in moment.about}
    in_region = only.among is None or not about.isdisjoint(only.among)
    return only.turn in (None, moment.turn) and only.character_id in (None, *about) and in_region
