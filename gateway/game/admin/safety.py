"""Tap Outs as staff see them. Only the one who was alerted and the Safety Officer learn who, and why."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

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


@dataclass(frozen=True)
class Report:
    id: int
    player: Member
    thread: Thread | None
    alerted: Member | None
    at: datetime
    words: str
    pausing: bool
    left_thread: bool
    can_go_on: bool  # The thread is paused, and has enough others in it to go on without them.
    asked: bool  # Its player has been asked whether they may, and has not agreed.

    @property
    def settled(self) -> bool:
        """The player has reopened its thread, or it has gone on without them."""
        return self.thread is not None and not self.pausing


def my_tap_outs(work: Work) -> list[Report]:
    cast = work.cast
    return [
        Report(
            id=row.id,
            player=tap_outs.player_of(work, row),
            thread=thread,
            alerted=cast[row.alerted_id] if row.alerted_id else None,
            at=row.at,
            words=row.words,
            pausing=tap_outs.is_pausing(row),
            left_thread=row.left_thread and row.ended_at is None,
            asked=tap_outs.awaits_consent(work, row),
            can_go_on=bool(
                thread
                and tap_outs.is_pausing(row)
                and tap_outs.can_go_on_without(work, thread.id, cast[row.character_id])
            ),
        )
        for row, thread in queries.all_tap_outs(work.session)
        if _in_my_care(work, row)
    ]


@dataclass(frozen=True)
class OpenPlea:
    id: int
    player: Member
    thread: Thread | None
    at: datetime
    words: str


def my_pleas(work: Work) -> list[OpenPlea]:
    found = []
    for plea in queries.open_pleas(work.session):
        if _in_my_care(work, plea):
            thread_id = tap_outs.thread_of(work, plea)
            thread = work.session.get(Thread, thread_id) if thread_id else None
            found.append(OpenPlea(plea.id, tap_outs.player_of(work, plea), thread, plea.at, plea.words))
    return found


def plea_in_my_care(work: Work, plea_id: int) -> Plea:
    plea = work.session.get(Plea, plea_id)
    if plea is None or not _in_my_care(work, plea):
        raise Missing("There is no such plea.")
    return plea


def threads_paused_for_others(work: Work) -> list[Thread]:
    """Any Control needs to know that these are silent, though not on whose word."""
    paused = {
        thread.id: thread
        for row, thread in queries.all_tap_outs(work.session)
        if thread
        and thread.privacy is Privacy.GAME
        and tap_outs.is_pausing(row)
        and not _in_my_care(work, row)
    }
    return list(paused.values())


def is_paused(work: Work, thread_id: int) -> bool:
    return any(map(tap_outs.is_pausing, standing_in(work.session, thread_id)))


def record(work: Work, player_id: int, thread_id: int | None, words: str) -> None:
    """A Tap Out that was made elsewhere, such as in a chat or in person."""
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


def ask_to_go_on(work: Work, tap_out_id: int) -> None:
    tap_out = work.session.get(TapOut, tap_out_id)
    if tap_out is None or not _in_my_care(work, tap_out):
        raise Missing("There is no such Tap Out.")
    tap_outs.ask_to_go_on(work, tap_out)


def player_who_tapped_out(work: Work, tap_out_id: int) -> Member:
    tap_out = work.session.get(TapOut, tap_out_id)
    if tap_out is None or not _in_my_care(work, tap_out):
        raise Missing("There is no such Tap Out.")
    return tap_outs.player_of(work, tap_out)


def mail_to_answer(work: Work, me: Staff) -> list[LetterSummary]:
    """The Safety Officer's threads in which somebody else wrote last."""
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
    players = {member.person_id: member for member in members if member.is_player and member.person_id}
    return {players[person_id]: text for person_id, text in queries.opt_outs(work.session, players).items()}


def _in_my_care(work: Work, call: SafetyCall) -> bool:
    return tap_outs.is_in_care_of(work, call, work.actor)
