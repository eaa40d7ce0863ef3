"""Briefings and results are not for pasting, and a handbook stays in its region."""

from collections.abc import Iterator

from policies.disclosure.circulation import Origin
from policies.letter import Letter
from policies.policy import Finding, Policy, beyond_quotation, report

NAME = "briefing"
SECRET = (Origin.BRIEFING, Origin.RESULT, Origin.HANDBOOK)


def check(letter: Letter) -> Iterator[Finding]:
    taken = beyond_quotation(
        one for one in letter.exposures if one.provenance.given_as in SECRET and not one.in_picture
    )
    if taken:
        yield report(NAME, taken, held=True)


POLICY = Policy(
    NAME,
    check,
    title="Pasted briefing",
    explanation="25 words or more of the sender's briefing or results, or of a handbook to a foreigner.",
)
