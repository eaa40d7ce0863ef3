"""Private words that the gateway never gave the sender: passed on outside the game, or from a common source.

This never holds and the sender is never told: either would confirm that the words are somebody's secret.
Short pieces do not add up here, since among all the game's texts chance would supply them.
"""

from collections.abc import Iterator

from policies.disclosure.words import PASSAGE_WORDS, count_words
from policies.letter import Letter
from policies.policy import Finding, Policy, Setting, report

NAME = "leak"


def check(letter: Letter) -> Iterator[Finding]:
    never_given = (one for one in letter.exposures if one.provenance.given_as is None)
    taken = [one for one in never_given if count_words(one.words) >= PASSAGE_WORDS]
    if taken:
        remark = "The gateway never gave them to the sender, who has not been told of this flag."
        yield report(NAME, taken, held=False, remark=remark)


POLICY = Policy(
    NAME,
    check,
    title="Words from elsewhere",
    explanation="25 words or more of a private text that the sender was never given. Only Control is told.",
    default=Setting.FLAG,
    can_hold=False,
)
