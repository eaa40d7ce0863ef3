"""Taking messages from the inbox to their fates.

A message's fate and its outbox rows commit together, so a crash repeats nothing and loses nothing.
Messages share a commit for speed. If one of them fails, each is tried alone, and the culprit is set aside.
"""

from collections.abc import Collection
from dataclasses import asdict

from gateway.game.admin.access import spend_links_in
from gateway.game.inbox.intake import Incoming, explain_failure, set_aside
from gateway.game.inbox.route import route
from gateway.game.letters import held
from gateway.game.letters.attachments import stored_part
from gateway.game.ruleset import Outcome
from gateway.game.work import Game, Work
from gateway.mail.attachments.extracted import Extracted
from gateway.mail.attachments.extraction import extract
from gateway.mail.message import Mail, OverLimit
from gateway.mail.parse import read_head, read_mail
from gateway.store import inbox, letters, messages, prepared
from gateway.store.database import outage
from gateway.store.tables.inbox import UNREAD, Fate, Inbound
from gateway.store.tables.letters import Letter, Thread


def process_waiting(game: Game) -> int:
    """Deal with one batch, and say how much that was."""
    with game.reading() as work:
        due = inbox.next_batch(work.session, Fate.NEW, work.now)
        raws = messages.raw_mail(work.session, due) if due else {}
        rechecks = letters.due_a_recheck(work.session)
    for letter_id in rechecks:
        recheck(game, letter_id)
    if raws:
        _process(game, raws)
    return len(raws) + len(rechecks)


def settle(work: Work, incoming: Incoming) -> Outcome:
    inbound = incoming.inbound
    inbound.not_before = inbound.behind_id = None
    if not incoming.mail.automatic:
        spend_links_in(work, incoming.mail.content.text)
    outcome = route(work, incoming)
    inbound.fate, inbound.reason = outcome.fate, outcome.reason
    if outcome.fate not in UNREAD:
        inbound.waits_for = None
    # The next message may be a copy of this one.
    prepared.flush(work.session, simple=(Inbound, Thread))
    return outcome


def _process(game: Game, raws: dict[int, bytes]) -> None:
    try:
        # Parsed first, so that other writers do not wait for it.
        parsed = {inbound_id: _parse(raw) for inbound_id, raw in raws.items()}
        with game.writing() as work:
            for inbound in inbox.with_fate(work.session, Fate.NEW, raws):
                settle(work, Incoming(inbound, raws[inbound.id], *parsed[inbound.id]))
    except Exception as error:
        if outage(error):
            raise
        for inbound_id, raw in sorted(raws.items()):
            if len(raws) == 1:
                set_aside(game, inbound_id, raw, error)
            else:
                _process(game, {inbound_id: raw})


def _parse(raw: bytes) -> tuple[Mail, str]:
    """Return the mail, or else its head and the limit that it breaks."""
    try:
        return read_mail(raw), ""
    except OverLimit as limit:
        return read_head(raw), str(limit)


def recheck(game: Game, letter_id: int) -> None:
    try:
        with game.writing() as work:
            letter = work.session.get_one(Letter, letter_id)
            if letter.recheck and letter.status in held.WAITING:
                work.prompted_by = letter.person_id
                held.reconsider(work, letter)
    except Exception as error:
        if outage(error):
            raise
        with game.writing() as work:
            letter = work.session.get_one(Letter, letter_id)
            letter.recheck = False
            work.session.get_one(Inbound, letter.inbound_id).reason = explain_failure(
                f"Letter {letter_id}", error
            )


def extract_from(game: Game, inbound_id: int) -> None:
    def recall(digests: Collection[str]) -> dict[str, Extracted]:
        with game.reading() as work:
            return {part["digest"]: stored_part(part) for part in inbox.earlier_parts(work.session, digests)}

    with game.reading() as work:
        raw = messages.raw_mail(work.session, [inbound_id])[inbound_id]
    try:
        parts = [asdict(part) for part in extract(read_mail(raw), recall)]
        with game.writing() as work:
            inbound = work.session.get_one(Inbound, inbound_id)
            if inbound.fate is Fate.EXTRACTING or inbound.files_unread:
                inbox.save_parts(work.session, inbound_id, parts)
            inbound.fate = Fate.NEW if inbound.fate is Fate.EXTRACTING else inbound.fate
            inbound.files_unread = False
    except Exception as error:
        set_aside(game, inbound_id, raw, error)
