"""The mail that has not gone, as each member of staff may see it. `failures` reports it and sends it again.

`tempest status` needs only this half, and starts sooner without the code that writes mail.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta

from gateway.game.audience.belonging import is_private, staff_for, writer_of
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.store import failures
from gateway.store.failures import Failure
from gateway.store.tables.outbox import Event, Incident

OVERDUE_AFTER = timedelta(minutes=15)
# Copies that the provider took and did not send wait this long. Then safety mail and alarms go first, and
# the rest follow only if those draw no new notice.
LIMIT_PAUSE = timedelta(hours=1)
LIMIT_SPELL = LIMIT_PAUSE + timedelta(minutes=15)


def visible(work: Work, copies: list[Failure]) -> list[Failure]:
    """Return the failures that the actor may know of. The command line is shown no private ones."""
    if work.actor is None:
        return [copy for copy in copies if not is_private(copy)]
    return [copy for copy in copies if any(post.person_id == work.actor for post in staff_for(work, copy))]


def provider_pause(work: Work) -> Incident | None:
    """Return the reason, if the provider's notices have paused all but safety mail."""
    events = (Event.BLOCKED, Event.LIMIT_NOTICE)
    return failures.ongoing_incident(work.session, events, work.now, LIMIT_SPELL)


@dataclass(frozen=True)
class Unreached:
    person_id: int
    member: Member | None
    copies: int
    since: datetime
    error: str  # The server's latest words. They may name a real address.
    private: bool  # Whether any of it is.


def unreached(work: Work) -> list[Unreached]:
    """Return each person whose mail failed or bounced, the latest first."""
    by_person: dict[int, list[Failure]] = {}
    for failure in reversed(visible(work, failures.failed(work.session))):
        by_person.setdefault(failure.person_id, []).append(failure)
    return [
        Unreached(
            person_id,
            writer_of(work, person_id),
            len(lost),
            since=min(each.queued_at for each in lost),
            error=lost[0].error,
            private=any(map(is_private, lost)),
        )
        for person_id, lost in by_person.items()
    ]
