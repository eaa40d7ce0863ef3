"""Other people's quoted history, however short, is not for someone who was not there."""

from collections.abc import Iterator

from policies.letter import Layer, Letter
from policies.policy import Finding, Policy, report

NAME = "history"


def check(letter: Letter) -> Iterator[Finding]:
    shown = [one for one in letter.exposures if one.layer is Layer.HISTORY and one.provenance.given_as]
    if shown:
        yield report(NAME, shown, held=True, remark="They are in the quoted history.")


POLICY = Policy(
    NAME,
    check,
    title="History shown to a newcomer",
    explanation="Somebody is added to a conversation above other people's quoted letters.",
)
