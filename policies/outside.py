"""A real address in To or Cc has had the letter from the writer's own mail app. Holding it would not help."""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Policy, Setting, Topic

NAME = "outside"


def check(letter: Letter) -> Iterator[Finding]:
    whom = dict.fromkeys(
        f"the real address of {name}" if name else "an address outside the game" for name in letter.outsiders
    )
    if whom:
        summary = f"Its writer also sent it directly to {' and '.join(whom)}."
        yield Finding(NAME, held=False, evidence=Evidence(summary))


POLICY = Policy(
    NAME,
    check,
    title="Sent outside the game",
    explanation="A letter that its writer also addressed to a real address, past the gateway.",
    topic=Topic.DELIVERY,
    default=Setting.FLAG,
    can_hold=False,
    in_private_mail=True,
)
