"""A screenshot of private text is held, whichever kind of text it shows."""

from collections.abc import Iterator

from policies.letter import Exposure, Letter
from policies.policy import Finding, Policy, beyond_quotation, report

NAME = "image"


def check(letter: Letter) -> Iterator[Finding]:
    if shown := screenshots(letter):
        yield report(NAME, shown, held=True)


def screenshots(letter: Letter) -> list[Exposure]:
    return beyond_quotation(one for one in letter.exposures if one.in_picture and one.provenance.given_as)


POLICY = Policy(
    NAME,
    check,
    title="Screenshot",
    explanation="A picture of 25 words or more of a briefing, handbook, result or someone else's letter.",
)
