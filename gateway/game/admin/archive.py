"""Letters and threads, gathered for the member of staff who is reading (`work.actor`).

A letter that they may not read is treated exactly as one that does not exist.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from gateway.errors import Refusal
from gateway.game.audience.belonging import reader_at_the_admin
from gateway.game.cast.members import Member
from gateway.game.outbox.summaries import LetterSummary, entries
from gateway.game.work import Game, Work
from gateway.store import archive as queries
from gateway.store import search
from gateway.store.archive import Filter, Page, Reader, last_letters
from gateway.store.search import WORD, Term, read_query, words_of
from gateway.store.tables.letters import Letter

BATCH = 40  # Letters at a time: a search waits meanwhile, and so does the relay.
LEAD_IN = 70
SNIPPET = 240
SCANNED = 20_000


class Piece(NamedTuple):
    text: str
    matched: bool


def prepare_search(game: Game) -> bool:
    """Index what has just arrived, and say whether that was everything."""
    with game.reading() as work:
        if not search.is_behind(work.session):
            return True
    with game.writing() as work:
        search.catch_up(work.session, BATCH)
        return not search.is_behind(work.session)


def snippet(text: str, terms: Sequence[Term]) -> list[Piece]:
    """Return a line of the text round its first match."""
    text = " ".join(text[:SCANNED].split())
    start = _start_of_snippet(text, terms) if terms else 0
    line = "…" * (start > 0) + text[start : start + SNIPPET] + "…" * (len(text) > start + SNIPPET)
    pieces, done = [], 0
    for word in WORD.finditer(line) if terms else ():
        if _is_wanted(word[0], terms):
            pieces += [Piece(line[done : word.start()], False), Piece(word[0], True)]
            done = word.end()
    return [*pieces, Piece(line[done:], False)]


def _start_of_snippet(text: str, terms: Sequence[Term]) -> int:
    """Return a place a little before the first match, at the start of a word if there is one."""
    first = next((word.start() for word in WORD.finditer(text) if _is_wanted(word[0], terms)), 0)
    if first <= LEAD_IN:
        return 0
    space = text.find(" ", first - LEAD_IN, first)
    return space + 1 if space >= 0 else first - LEAD_IN


def _is_wanted(word: str, terms: Sequence[Term]) -> bool:
    folded = word.lower() if word.isascii() else "".join(words_of(word))
    return any(folded in term.words or (term.stem and folded.startswith(term.words[-1])) for term in terms)


PAGE = 30


class Missing(Refusal):
    """There is no such thing, or none that this reader may know of."""


@dataclass(frozen=True)
class Listing:
    """A line in the list of threads, or of search results."""

    entry: LetterSummary
    snippet: list[Piece]
    thread_length: int


def reader_of(work: Work) -> Reader:
    reader = reader_at_the_admin(work)
    if reader is None:
        raise Missing("Only staff can read the game's mail.")
    return reader


def region_members(work: Work, region: str | None) -> list[int] | None:
    if region is None:
        return None
    return [m.id for m in work.cast.members.values() if m.region == region and not m.is_staff]


def browse(work: Work, only: Filter, query: str = "", before: int | None = None) -> Page[Listing]:
    """Return the letters that match a search, or else each thread's latest, newest first."""
    reader, terms = reader_of(work), read_query(query)
    if terms:
        page = queries.letters_matching(work.session, reader, terms, only, before, PAGE)
    elif query.strip():
        page = Page([], None)
    else:
        page = queries.latest_of_threads(work.session, reader, only, before, PAGE)
    lengths = queries.thread_lengths(work.session, reader, {letter.thread_id for letter in page.items})
    listings = [
        Listing(
            entry,
            snippet(entry.letter.text if terms else entry.opening, terms),
            lengths[entry.letter.thread_id],
        )
        for entry in entries(work, page.items)
    ]
    return Page(listings, page.next)


def read_thread(work: Work, thread_id: int, before: int | None = None) -> Page[LetterSummary]:
    """Return a thread's latest letters, oldest first. The page's `next` leads to earlier ones."""
    page = queries.letters_of_thread(work.session, reader_of(work), thread_id, before, PAGE)
    if not page.items:
        raise Missing("There is no such thread.")
    return Page(entries(work, page.items[::-1], in_full=True), page.next)


def open_letter(work: Work, letter_id: int) -> Letter:
    letter = queries.readable_letter(work.session, reader_of(work), letter_id)
    if letter is None:
        raise Missing("There is no such letter.")
    return letter


def page_holding(work: Work, letter: Letter) -> int | None:
    """Return the `before` of the page of its thread that shows this letter."""
    latest = queries.letters_of_thread(work.session, reader_of(work), letter.thread_id, None, PAGE)
    return None if letter in latest.items else letter.id + 1


SILENCE = timedelta(days=4)


def silent_players(work: Work, region: str | None) -> list[tuple[Member, datetime]]:
    """Return the silent players, longest first, with when each last wrote or else was welcomed."""
    players = {player.id: player for player in work.cast.players if region in (None, player.region)}
    heard = sorted(last_letters(work.session, players).items(), key=lambda pair: pair[1])
    return [(players[player_id], at) for player_id, at in heard if work.now - at >= SILENCE]


DOUBLE_CLICK = timedelta(minutes=2)
