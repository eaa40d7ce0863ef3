"""One letter from Control to several characters lets them all write to one another, so Control is asked."""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Notice, Policy, Topic

NAME = "introduction"


def check(letter: Letter) -> Iterator[Finding]:
    if letter.strangers:
        summary = f"It would introduce characters who have not all met: {', '.join(letter.strangers)}."
        yield Finding(
            NAME, held=True, evidence=Evidence(summary), notice=Notice(NAME, {"names": letter.strangers})
        )


POLICY = Policy(
    NAME,
    check,
    title="Introduces strangers",
    explanation="A letter from Control or an NPC that shows characters to one another who have not met.",
    topic=Topic.CONTACTS,
    in_private_mail=True,
)
