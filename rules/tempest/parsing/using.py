"""Reading a `Using:` line. Whole names match before commas and `and` split anything."""

import re
from dataclasses import dataclass
from enum import IntEnum

from rules.tempest.names import MAX_NAME, called, exactly, nearly, plain
from rules.tempest.orders import Die, Standpoint
from rules.tempest.sheet import Item

MAX_PIECES = 16
MAX_LENGTH = 600
_PIECES_IN_A_NAME = 6

# Brackets are matched only to be stepped over.
_SEPARATOR = re.compile(r"\([^()]*\)|([,;&+/]|(?<!\S)and(?!\S))", re.IGNORECASE)
_LENDER = re.compile(
    r"(.+) \(?(?:borrowed from|lent by|on loan from|(?<!borrowed )(?<!loan )from) (.+)", re.IGNORECASE
)
_REASON = re.compile(r" ?[:–—] | - | (?=(?:to|for|because|as|so|trait|asset|arcane)\b)", re.IGNORECASE)
_OWNER = re.compile(r"(.{1,80}?)['’]s (.+)")
_LABELS_ONLY = re.compile(r"(?:trait|asset|arcane|die|one[ -]use|lendable|not lent yet|[ ,])*", re.IGNORECASE)


class Fit(IntEnum):
    """How well some words name a die. The value is also their cost, when a line splits in several ways."""

    EXACT = 2
    TYPO = 3
    PENDING = 5
    NONE = 20


@dataclass(frozen=True)
class Mention:
    typed: str
    fit: Fit
    die: Die | None = None
    remark: str = ""  # From `Sea Legs (the deck is wet)`.


def read_using(value: str, view: Standpoint) -> list[Mention]:
    spans = _pieces(value[:MAX_LENGTH])
    if len(value) > MAX_LENGTH or len(spans) > MAX_PIECES:
        return [Mention(value, Fit.NONE)]
    # The cheapest reading of each number of leading pieces.
    best: list[list[Mention]] = [[]]
    for last in range(len(spans)):
        readings = []
        for first in range(last, max(last - _PIECES_IN_A_NAME, -1), -1):
            typed = value[spans[first][0] : spans[last][1]].strip().rstrip(".")
            if first < last and (";" in typed or len(typed) > 2 * MAX_NAME):
                break
            mention = _mention(typed, last - first + 1, view)
            swallows = mention.fit is Fit.PENDING and any(each.die for each in best[last][len(best[first]) :])
            if first == last or (mention.die and not swallows):
                readings.append([*best[first], mention])
        best.append(min(readings, key=lambda reading: sum(mention.fit for mention in reading)))
    return best[-1]


def reread(mention: Mention, view: Standpoint) -> Mention:
    """Read `Sea Legs to keep my feet` or `Ben's Sabre`. Off a `Using:` line, they would be only prose."""
    typed = mention.typed
    for reason in list(_REASON.finditer(typed))[:4]:
        found, remark = _named(typed[: reason.start()], 1, view), typed[reason.end() :]
        if found.die:
            return Mention(typed, Fit.TYPO, found.die, "" if _LABELS_ONLY.fullmatch(remark) else remark)
    if (owned := _OWNER.fullmatch(typed)) and len(lenders := view.people_called(owned[1])) == 1:
        return _borrowed(typed, owned[2], lenders[0].id, view)
    return mention


def items_like(typed: str, items: list[Item]) -> list[Item]:
    """Return the items to ask about, when the words name none for certain."""
    words = plain(typed)
    return called(typed, items) or [
        item for item in items if words in plain(item.name) or f" {plain(item.name)} " in f" {words} "
    ]


def unknown_in(value: str, view: Standpoint) -> int:
    return sum(mention.die is None for mention in read_using(value, view))


def names_dice(value: str, view: Standpoint) -> bool:
    """Say whether these words are dice and nothing else."""
    mentions = read_using(value, view)
    return bool(mentions) and all(mention.die for mention in mentions)


def _pieces(value: str) -> list[tuple[int, int]]:
    edges = [0]
    for found in _SEPARATOR.finditer(value):
        if found[1]:
            edges += found.span()
    edges.append(len(value))
    spans = zip(edges[::2], edges[1::2], strict=True)
    return [(start, end) for start, end in spans if value[start:end].strip(" .")]


def _mention(typed: str, pieces: int, view: Standpoint) -> Mention:
    found = _named(typed, pieces, view)
    name, bracket, remark = typed.removesuffix(")").rpartition(" (")
    if found.fit is not Fit.EXACT and bracket and typed.endswith(")"):
        bare = _named(name, pieces, view)
        if bare.die and not (found.die and remark.lower().startswith(("from ", "lent by ", "borrowed "))):
            return Mention(name, bare.fit, bare.die, "" if _LABELS_ONLY.fullmatch(remark) else remark)
    return found


def _named(typed: str, pieces: int, view: Standpoint) -> Mention:
    if same := exactly(typed, view.items):
        return Mention(typed, Fit.EXACT, view.die_of(same[0]))
    if (loan := _LENDER.fullmatch(typed)) and len(lenders := view.people_called(loan[2])) == 1:
        return _borrowed(typed, loan[1].strip(), lenders[0].id, view)
    # A name without commas is never a near miss for several pieces, or it would swallow a short one.
    close = [item for item in nearly(typed, view.items) if len(_pieces(item.name)) >= pieces]
    if len(close) == 1:
        return Mention(typed, Fit.TYPO, view.die_of(close[0]))
    return Mention(typed, Fit.NONE)


def _borrowed(typed: str, name: str, lender_id: int, view: Standpoint) -> Mention:
    offered = [loan.item for loan in view.borrowed if loan.lender_id == lender_id]
    lent = [item for item in called(name, offered) if len(_pieces(item.name)) >= len(_pieces(name))]
    if len(lent) == 1:
        fit = Fit.EXACT if exactly(name, lent) else Fit.TYPO
        return Mention(typed, fit, Die(lent[0].name, lent[0], lender_id))
    if len(name) > MAX_NAME:
        return Mention(typed, Fit.NONE)
    return Mention(typed, Fit.PENDING, Die(name, None, lender_id))
