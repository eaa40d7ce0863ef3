"""Rules about whom a letter goes to."""

from collections.abc import Iterator, Sequence

from policies.letter import Letter, Recipient
from policies.policy import Finding, Notice, Policy, Remedy, Setting, Topic, names


def _hold(policy: Policy, recipients: Sequence[Recipient], **details: object) -> Finding:
    notice = Notice(policy.name, {"addresses": [recipient.address for recipient in recipients]})
    remedy = Remedy(recipients=tuple(recipient.handle for recipient in recipients))
    return Finding(policy.name, True, {"readers": names(recipients), **details}, notice=notice, remedy=remedy)


def _contact(letter: Letter) -> Iterator[Finding]:
    """A character writes only to those they have met. The finding never says whether an address exists."""
    if unmet := [recipient for recipient in letter.recipients if not recipient.met]:
        yield _hold(CONTACT, unmet)


def _addresses_exist(letter: Letter) -> Iterator[Finding]:
    """Where anybody may be written to, a letter to nobody still cannot go, and its writer must hear of it."""
    if letter.unknown:
        yield _hold(CONTACT, letter.unknown, exist=False)


CONTACT = Policy(
    "contact",
    _contact,
    title="Not yet met",
    explanation="A letter to a character whom the sender has not met, or to an address that does not exist.",
    topic=Topic.CONTACTS,
    minimum=_addresses_exist,
)


def _bcc(letter: Letter) -> Iterator[Finding]:
    """Everyone who gets a player's letter is named on it."""
    blind = [recipient for recipient in letter.recipients if recipient.blind]
    if blind and not letter.by_control:
        yield _hold(BCC, blind)


BCC = Policy(
    "bcc",
    _bcc,
    title="Blind copy",
    explanation="A Bcc to another character.",
)


def _introduction(letter: Letter) -> Iterator[Finding]:
    """A letter from Control to several characters lets them all write to one another, so Control is asked."""
    if letter.strangers:
        values = {"names": letter.strangers}
        yield Finding(INTRODUCTION.name, True, values, notice=Notice(INTRODUCTION.name, values))


INTRODUCTION = Policy(
    "introduction",
    _introduction,
    title="Introduces strangers",
    explanation="A letter from Control or an NPC that shows characters to one another who have not met.",
    topic=Topic.CONTACTS,
    in_private_mail=True,
)


def _absent(letter: Letter) -> Iterator[Finding]:
    """Only Control hears of a letter to a character whom nobody plays, since a death may be a secret."""
    if letter.absent:
        yield Finding(ABSENT.name, False, {"names": letter.absent})


ABSENT = Policy(
    "absent",
    _absent,
    title="Nobody to answer",
    explanation="A letter to a character who has died or left, or whom nobody voices.",
    topic=Topic.DELIVERY,
    default=Setting.FLAG,
    can_hold=False,
    in_private_mail=True,
)


def _outside(letter: Letter) -> Iterator[Finding]:
    """A real address in To or Cc has had the letter from the writer's mail app, so a hold would not help."""
    if letter.outsiders:
        yield Finding(OUTSIDE.name, False, {"names": letter.outsiders})


OUTSIDE = Policy(
    "outside",
    _outside,
    title="Sent outside the game",
    explanation="A letter that its writer also addressed to a real address, past the gateway.",
    topic=Topic.DELIVERY,
    default=Setting.FLAG,
    can_hold=False,
    in_private_mail=True,
)
