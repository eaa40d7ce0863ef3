"""Someone else's letter, pasted: a quotation is free, a passage is flagged and a long one is held."""

from collections.abc import Iterator

from policies.disclosure.circulation import Origin
from policies.letter import Layer, Letter
from policies.policy import Finding, Policy, beyond_quotation, report, total_words

NAME = "paste"
MOST_WORDS_DELIVERED = 60


def check(letter: Letter) -> Iterator[Finding]:
    taken = beyond_quotation(
        one
        for one in letter.exposures
        if one.provenance.given_as is Origin.LETTER
        and one.layer not in (Layer.HISTORY, Layer.FORWARD)
        and not one.in_picture
    )
    if taken:
        yield report(NAME, taken, held=total_words(taken) > MOST_WORDS_DELIVERED)


POLICY = Policy(
    NAME,
    check,
    title="Pasted letter",
    explanation="Someone else's words, to a player who never had them. From 25 to 60 words are only flagged.",
)
