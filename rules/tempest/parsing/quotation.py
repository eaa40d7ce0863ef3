"""Orders inside a quotation.

Every letter from the orders desk opens and closes with fixed words. They mark it out in a reply even when
the mail app has left no sign of quoting, so that a form, an example or an old receipt is never entered.
"""

import re
from dataclasses import dataclass

from rules.tempest.grammar import read_orders
from rules.tempest.orders import Standpoint
from rules.tempest.parsing.instructions import Instruction, Reading, TypedAction, Verb
from rules.tempest.turn_rules import TurnRules

OPENING = "From the orders desk"
CLOSING = "Replies to this email reach the orders desk."
FORM_OPENING = "Copy this form into your reply and fill it in."
FORM_CLOSING = "Leave blank what you do not need."

_MARKS = re.compile(r"^(?:[ \t]{0,3}>)+ ?", re.MULTILINE)
_HEADER = re.compile(r"[*\w -]{2,20}:.*@.*|[*\w -]{2,20}:\**\s.*|.*@.*:|[-_ ]{5,}.*")


def blank_form(rules: TurnRules) -> str:
    labels = [rules.word_for("effort")] if rules.effort else []
    labels += ["Using"] if rules.extra_dice else []
    fields = "".join(f"{label}:\n" for label in (*labels, "Red lines", "Plan"))
    blocks = [f"{rules.heading(number)}:\n{fields}END" for number in rules.numbers]
    return "\n\n".join([*blocks, "EXPLORE"] if rules.has_map else blocks)


def _phrase(words: str) -> re.Pattern[str]:
    """Make a pattern that finds these words, whatever wrapping, bold marks and capitals they were given."""
    return re.compile(r"[\s*_>]{1,12}".join(map(re.escape, words.split())), re.IGNORECASE)


_CLOSING, _FORM_OPENING, _FORM_CLOSING = map(_phrase, (CLOSING, FORM_OPENING, FORM_CLOSING))
_OPENING = re.compile(rf"{_phrase(OPENING).pattern}[\s*_]{{0,4}}·", re.IGNORECASE)


@dataclass(frozen=True)
class Parted:
    own: str  # All that is outside the desk's letters.
    form: str  # The form, as it stands in them.
    below: str  # What follows the last of them.


def part(text: str) -> Parted:
    own, forms, at = [], [], 0
    while opening := _OPENING.search(text, at):
        closing = _CLOSING.search(text, opening.end())
        end = closing.end() if closing else len(text)
        own.append(_without_attribution(text[at : opening.start()]))
        if form := _FORM_OPENING.search(text, opening.end(), end):
            stop = _FORM_CLOSING.search(text, form.end(), end)
            forms.append(text[form.end() : stop.start() if stop else end])
        at = end
    below = text[at:].lstrip("*_") if at else ""
    return Parted("\n\n".join([*own, below]) if at else text, "\n\n".join(forms), below)


def quoted_orders(whole: str, new: Reading, view: Standpoint) -> list[Instruction]:
    """Return the orders that are in a message, but that its new text does not give.

    A filled-in form always counts. Other quoted orders count only if the new text has none, since a player
    who follows up their own message quotes the orders that they are changing.
    """
    parted = part(_MARKS.sub("", whole))
    found = read_orders(parted.form, view).instructions
    if not found and not new.is_orders:
        found = read_orders(parted.own, view).instructions
    if is_broken_up(new):
        return found
    given = set(map(_subject, new.instructions))
    return [instruction for instruction in found if _subject(instruction) not in given]


def has_filled_form(whole: str, view: Standpoint) -> bool:
    return bool(read_orders(part(_MARKS.sub("", whole)).form, view).instructions)


def with_new_orders(quoted: list[Instruction], new: Reading) -> list[Instruction]:
    """Join a broken-up form's orders to those typed outside it. None is entered until all are confirmed."""
    in_form = {each.number for each in quoted if isinstance(each, TypedAction)}
    # An Action that is in both is a scrap of the form's.
    outside = [
        each
        for each in new.instructions
        if _is_whole(each) and not (isinstance(each, TypedAction) and each.number in in_form)
    ]
    given = set(map(_subject, outside))
    return [*(each for each in quoted if _subject(each) not in given), *outside]


def is_broken_up(new: Reading) -> bool:
    """Typing inside a quote breaks it up, and scraps of the form then come out as new text."""
    return bool(new.faults) or not all(map(_is_whole, new.instructions))


def _is_whole(instruction: Instruction) -> bool:
    return not isinstance(instruction, TypedAction) or instruction.is_filled_in


def _subject(instruction: Instruction) -> object:
    if isinstance(instruction, TypedAction):
        return instruction.number
    return instruction.verb if instruction.verb is Verb.EXPLORE else (instruction.verb, instruction.rest)


def _without_attribution(text: str) -> str:
    """Return the text without the header lines that a mail app puts above what it quotes."""
    kept = text.rstrip("*_ \t\r\n").split("\n")
    for place in range(max(len(kept) - 8, 0), len(kept)):
        rest = [line.strip()[:300] for line in kept[place:] if line.strip()]
        if rest and "@" in rest[0] and all(map(_HEADER.fullmatch, rest)):
            return "\n".join(kept[:place])
    return "\n".join(kept)
