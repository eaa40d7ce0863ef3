"""What happens because time has passed, and the indexing that waits until no mail is moving."""

from datetime import timedelta

from gateway.game.admin.access import forget_mailed_links
from gateway.game.admin.archive import prepare_search
from gateway.game.admin.flags import chase_waiting_flags
from gateway.game.commands.mailboxes import alert_about_stuck_mail
from gateway.game.inbox.waiting import end_curfew_if_over
from gateway.game.outbox.digests import send_digests
from gateway.game.outbox.failures import report_failures, report_private_delays, report_withheld
from gateway.game.work import Game
from gateway.store import fingerprints, letters

JOBS = (
    chase_waiting_flags,
    alert_about_stuck_mail,
    send_digests,
    report_failures,
    report_private_delays,
    forget_mailed_links,
)


def run_timers(game: Game) -> None:
    failures = []
    turns = game.ruleset.turns
    for job in (turns.tick, end_curfew_if_over, *JOBS) if turns else JOBS:
        try:
            with game.writing() as work:
                work.withheld = []
                job(work)
                report_withheld(work)
        except Exception as error:
            failures.append(error)
    if failures:
        raise failures[0]


LULL = timedelta(seconds=2)


def keep_house(game: Game) -> bool:
    """Do a little indexing if no mail is moving, and say whether there may be more to do now."""
    with game.reading() as work:
        newest = letters.last_written(work.session)
        # Either side of now, in case the clock has been put back.
        if newest and abs(work.now - newest) < LULL:
            return False
        unfiled = fingerprints.any_fresh(work.session)
    if not prepare_search(game):
        return True
    if unfiled:
        with game.writing(quietly=True) as work:
            fingerprints.file_away(work.session)
    return unfiled
