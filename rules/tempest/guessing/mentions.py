"""What the words next to an item plainly say of it, before anything is weighed."""

from collections.abc import Iterator
from itertools import takewhile

from rules.tempest.guessing import cues
from rules.tempest.guessing.letter import Letter
from rules.tempest.guessing.signs import is_idle, meant
from rules.tempest.guessing.things import ITEM

_AT_ONCE, _LONGEST_NAME = 8, 4  # Words.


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


def is_only_spoken_of(letter: Letter, span: range) -> bool:
    """Say whether the items are liked, hated or described, or in a brief letter stand only in its story."""
    clause = letter.clause(span)
    is_in_the_story = letter.is_brief and letter.topic(clause) and not letter.has("in_use", clause)
    is_remarked_on = letter.precedes("opinion_before", span) or letter.follows("described_after", span)
    return bool(is_in_the_story or is_remarked_on)


def unknown_dice(letter: Letter) -> Iterator[range]:
    """Yield the names that are asked for as dice are, but are not among the player's items.

    `Using the back door` is story. It takes `my`, an owner or capitals to make a name of the words.
    """
    for lead in meant(letter, "before_any_die"):
        words = letter.rest(lead)[:_LONGEST_NAME]
        name = words[: len(list(takewhile(lambda place: _may_be_in_a_name(letter, place), words)))]
        if not name or not letter.follows("after_any_die", name):
            continue
        is_owned = letter.precedes("owned_before", name)
        is_in_a_list = letter.precedes("listed_before", name) or letter.follows("listed_after", name)
        is_marked = letter.quote(name).istitle() or (is_owned and letter.is_brief)
        # `With my daughter` is company, unless one of the player's own dice is listed with her.
        if is_marked and (is_in_a_list or not letter.opens("with", lead)):
            yield range(name.start - letter.precedes("owner", name), name.stop)


def _may_be_in_a_name(letter: Letter, place: int) -> bool:
    word = range(place, place + 1)
    return bool(letter.topic(word) and not letter.has("contact", word)) or letter.say(word) == "of "
