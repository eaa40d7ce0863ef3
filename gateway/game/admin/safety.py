"""Tap Outs as staff see them. Only the one who was alerted and the Safety Officer learn who, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from gateway.errors import Refusal
from gateway.game.admin.archive import DOUBLE_CLICK, Missing, browse, open_letter, read_thread
from gateway.game.cast.members import Member, Staff
from gateway.game.outbox.summaries import LetterSummary
from gateway.game.safety import tap_outs
from gateway.game.work import Work
from gateway.store import safety as queries
from gateway.store.archive import Filter
from gateway.store.safety import standing_in
from gateway.store.tables.admin import WaivedReply
from gateway.store.tables.letters import Kind, Plea, Privacy, SafetyCall, TapOut, Thread

SAFETY_MAIL = Filter((Kind.LETTER,), privacy=Privacy.SAFETY)


Call = TypeVar("Call", TapOut, Plea)


@dataclass(frozen=True)
class Report:
    """A Tap Out, or a plea, which has only the first five fields."""

    id: int
    player: Member
    thread: Thread | None
    at: datetime
    words: str
    alerted: Member | None = None
    pausing: bool = False
    left_thread: bool = False
    can_go_on: bool = False  # The thread is paused, and has enough others in it to go on without them.
    asked: bool = False  # Its player has been asked whether they may, and has not agreed.

    @property
    def settled(self) -> bool:
        """The player has reopened its thread, or it has gone on without them."""
        return self.thread is not None and not self.pausing


def my_tap_outs(work: Work) -> list[Report]:
    rows = queries.all_tap_outs(work.session)
    return [_report(work, row, thread) for row, thread in rows if _is_mine(work, row)]


def _report(work: Work, row: TapOut, thread: Thread | None) -> Report:
    player, pausing = tap_outs.player_of(work, row), tap_outs.is_pausing(row)
    return Report(
        row.id,
        player,
        thread,
        row.at,
        row.words,
        alerted=work.cast.members.get(row.alerted_id or 0),
        pausing=pausing,
        left_thread=row.left_thread and row.ended_at is None,
        asked=tap_outs.awaits_consent(work, row),
        can_go_on=bool(thread and pausing and tap_outs.can_go_on_without(work, thread.id, player)),
    )


def my_pleas(work: Work) -> list[Report]:
    found = []
    for plea in queries.open_pleas(work.session):
        if _is_mine(work, plea):
            thread_id = tap_outs.thread_of(work, plea)
            thread = work.session.get(Thread, thread_id) if thread_id else None
            found.append(Report(plea.id, tap_outs.player_of(work, plea), thread, plea.at, plea.words))
    return found


def in_my_care(work: Work, table: type[Call], call_id: int) -> Call:
    """Return a Tap Out or a plea. One in somebody else's care is treated as if it did not exist."""
    call = work.session.get(table, call_id)
    if call is None or not _is_mine(work, call):
        raise Missing(f"There is no such {'plea' if table is Plea else 'Tap Out'}.")
    return call


def ask_to_go_on(work: Work, tap_out_id: int) -> None:
    tap_outs.ask_to_go_on(work, in_my_care(work, TapOut, tap_out_id))


def threads_paused_for_others(work: Work) -> list[Thread]:
    """Any Control needs to know that these threads are silent, though not on whose word."""
    rows = queries.all_tap_outs(work.session)
    paused = (thread for row, thread in rows if tap_outs.is_pausing(row) and not _is_mine(work, row))
    return [thread for thread in dict.fromkeys(paused) if thread and thread.privacy is Privacy.GAME]


def is_paused(work: Work, thread_id: int) -> bool:
    return any(map(tap_outs.is_pausing, standing_in(work.session, thread_id)))


def record(work: Work, player_id: int, thread_id: int | None, words: str) -> None:
    """Record a Tap Out that was made elsewhere, such as in a chat or in person."""
    player = work.cast.members.get(player_id)
    if player is None:
        raise Refusal("Choose the player who tapped out.")
    if thread_id is not None:
        read_thread(work, thread_id)
    # A double click records one. Refusing any repeat would tell another Control who had tapped out.
    for row, _ in queries.all_tap_outs(work.session):
        same = (row.character_id, row.thread_id, row.words) == (player_id, thread_id, words)
        if same and row.ended_at is None and work.now - row.at < DOUBLE_CLICK:
            return
    tap_outs.record_tap_out(work, player, thread_id, words)


def mail_to_answer(work: Work, me: Staff) -> list[LetterSummary]:
    """Return the last letter of each of the Safety Officer's threads in which somebody else wrote last."""
    if not me.is_safety_officer:
        return []
    latest = [listing.entry for listing in browse(work, SAFETY_MAIL).items]
    waived = queries.waived(work.session, [entry.letter.id for entry in latest])
    return [
        entry for entry in latest if entry.letter.person_id != me.person_id and entry.letter.id not in waived
    ]


def waive_reply(work: Work, me: Staff, letter_id: int) -> None:
    if open_letter(work, letter_id).privacy is not Privacy.SAFETY or not me.is_safety_officer:
        raise Missing("There is no such letter to the Safety Officer.")
    work.session.merge(WaivedReply(npc_id=me.private_post.id, letter_id=letter_id))
    work.audit(f"Decided that letter {letter_id} needs no reply.", safety=True)


def opt_outs_of(work: Work, members: Iterable[Member]) -> dict[Member, str]:
    return {one: text for one in members if one.is_player and (text := work.cast.opt_outs_of(one))}


def _is_mine(work: Work, call: SafetyCall) -> bool:
    return tap_outs.is_in_care_of(work, call, work.actor)
