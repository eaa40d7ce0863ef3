"""Everyone who gets a player's letter is named on it."""

from collections.abc import Iterator

from policies.letter import Letter
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, names

NAME = "bcc"


def check(letter: Letter) -> Iterator[Finding]:
    blind = [recipient for recipient in letter.recipients if recipient.blind]
    if blind and not letter.by_control:
        yield Finding(
            NAME,
            held=True,
            evidence=Evidence(f"A blind copy to {names(blind)}."),
            notice=Notice(NAME, {"addresses": [recipient.address for recipient in blind]}),
            remedy=Remedy(recipients=tuple(recipient.handle for recipient in blind)),
        )


POLICY = Policy(
    NAME,
    check,
    title="Blind copy",
    explanation="A Bcc to another character.",
)
