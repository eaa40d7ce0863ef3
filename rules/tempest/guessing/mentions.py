"""What the words next to an item plainly say of it, before anything is weighed."""

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.signs import is_idle
from rules.tempest.guessing.things import ITEM

_AT_ONCE = 8  # Words.


def names_in(letter: Letter, span: range) -> list[str]:
    return [letter.words[place].items[0].name for place in letter.places(ITEM, span)]


def asked_for(letter: Letter) -> list[range]:
    """Return the lists of items that the writer asks for in so many words."""

    def is_asked_for(span: range) -> bool:
        is_listed = letter.precedes("list_before", span) and letter.follows("list_after", span)
        return is_listed or letter.precedes("ask_before", span) or letter.follows("ask_after", span)

    return [span for span in letter.find("items") if is_asked_for(span) and not is_set_aside(letter, span)]


def is_set_aside(letter: Letter, span: range) -> bool:
    """Say whether the items are plainly refused, lent or supposed."""
    is_refused = letter.precedes("refuse_before", span) or letter.follows("refuse_after", span)
    is_refused |= cues.has("taken_back", letter.after(span).partition(ITEM)[0])
    is_refused |= letter.has("retraction", range(span.stop, span.stop + _AT_ONCE))
    is_supposed = is_idle(letter, span) and not letter.has("unit", letter.clause(span))
    return is_refused or is_supposed or letter.precedes("hand_before", span)


def likely_dice(letter: Letter) -> list[range]:
    """Return the lists of items that nothing near them speaks against."""
    spans = (span for span in letter.find("items") if not is_idle(letter, span))
    return [span for span in spans if not letter.has("against", letter.clause(span))]
