"""A letter to a character whom nobody plays. Only Control is told, since a death may be a secret."""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Policy, Setting, Topic

NAME = "absent"


def check(letter: Letter) -> Iterator[Finding]:
    if letter.absent:
        summary = f"Nobody plays {', '.join(letter.absent)}, so it will get no answer."
        yield Finding(NAME, held=False, evidence=Evidence(summary))


POLICY = Policy(
    NAME,
    check,
    title="Nobody to answer",
    explanation="A letter to a character who has died or left, or whom nobody voices.",
    topic=Topic.DELIVERY,
    default=Setting.FLAG,
    can_hold=False,
    in_private_mail=True,
)
