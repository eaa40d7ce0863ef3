"""A character writes only to those they have met. The finding never says whether an address exists."""

from collections.abc import Iterator, Sequence

from policies.letter import Letter, Recipient
from policies.policy import Evidence, Finding, Notice, Policy, Remedy, Topic, names

NAME = "contact"


def check(letter: Letter) -> Iterator[Finding]:
    if unmet := [recipient for recipient in letter.recipients if not recipient.met]:
        yield _hold(unmet, f"Addressed to {names(unmet)}, not among the sender's contacts.")


def check_addresses_exist(letter: Letter) -> Iterator[Finding]:
    """Where anybody may be written to, a letter to nobody still cannot go, and its writer must hear of it."""
    if letter.unknown:
        yield _hold(letter.unknown, f"Its writer can reach nobody at {names(letter.unknown)}.")


def _hold(recipients: Sequence[Recipient], summary: str) -> Finding:
    return Finding(
        NAME,
        held=True,
        evidence=Evidence(summary),
        notice=Notice(NAME, {"addresses": [recipient.address for recipient in recipients]}),
        remedy=Remedy(recipients=tuple(recipient.handle for recipient in recipients)),
    )


POLICY = Policy(
    NAME,
    check,
    title="Not yet met",
    explanation="A letter to a character whom the sender has not met, or to an address that does not exist.",
    topic=Topic.CONTACTS,
    minimum=check_addresses_exist,
)
