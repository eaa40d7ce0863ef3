"""The flags that wait for Control. This is apart from the relay, so that `tempest flags` need not load it."""

from dataclasses import dataclass
from datetime import datetime

from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.store import letters
from gateway.store.tables.letters import Privacy


@dataclass(frozen=True)
class OpenFlag:
    id: int
    letter_id: int
    policy: str
    sender: Member | None
    held: bool
    subject: str
    summary: str
    raised_at: datetime


def open_flags(work: Work) -> list[OpenFlag]:
    """Return the open flags on game mail. Flags on private mail are shown only to its own parties."""
    return [
        OpenFlag(
            id=flag.id,
            letter_id=letter.id,
            policy=flag.policy,
            sender=work.cast[letter.sender_id] if letter.sender_id else None,
            held=flag.held,
            subject=letter.subject,
            summary=flag.evidence["summary"],
            raised_at=flag.raised_at,
        )
        for flag, letter in letters.open_flags(work.session)
        if letter.privacy is Privacy.GAME
    ]
