"""Running NPCs: the replies that they owe, who voices them, and what they privately think."""

from collections.abc import Sequence
from enum import IntEnum

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin.archive import Missing, open_letter
from gateway.game.cast.members import Member, Staff, staff
from gateway.game.outbox import notices
from gateway.game.outbox.summaries import LetterSummary, entries
from gateway.game.work import Work
from gateway.store.admin import letters_by_thread, unanswered
from gateway.store.tables.admin import Opinion, WaivedReply
from gateway.store.tables.cast import Character, Role


class Regard(IntEnum):
    DEVOTED = 2
    FRIENDLY = 1
    NEUTRAL = 0
    WARY = -1
    HOSTILE = -2


def npc_with_id(work: Work, npc_id: int) -> Member:
    npc = work.cast.members.get(npc_id)
    if npc is None or npc.role is not Role.NPC:
        raise Missing("There is no such NPC.")
    return npc


def replies_owed(work: Work, npcs: Sequence[Member]) -> list[tuple[Member, int]]:
    """Return each NPC who owes a reply with the ID of the letter, the longest wait first."""
    owing = unanswered(work.session, [npc.id for npc in npcs if npc.active])
    return [(work.cast[npc_id], letter_id) for npc_id, letter_id in owing]


def with_letters(work: Work, debts: Sequence[tuple[Member, int]]) -> list[tuple[Member, LetterSummary]]:
    letters = letters_by_thread(work.session, [letter_id for _, letter_id in debts])
    by_id = {entry.letter.id: entry for entry in entries(work, letters)}
    return [(npc, by_id[letter_id]) for npc, letter_id in debts]


def waive_reply(work: Work, npc: Member, letter_id: int) -> None:
    open_letter(work, letter_id)
    work.session.merge(WaivedReply(npc_id=npc.id, letter_id=letter_id))
    work.audit(f"Decided that a letter to {npc.name} needs no reply.")


def hand_over(work: Work, npc: Member, person_id: int) -> Staff:
    control = staff(work.cast, person_id)
    if control is None or not control.is_control:
        raise Refusal("Only a Control can voice an NPC.")
    if npc.person_id == person_id:
        raise Refusal(f"{control.name} already voices {npc.name}.")
    work.session.get_one(Character, npc.id).person_id = person_id
    work.audit(f"Handed {npc.name} over to {control.name}.")
    if person_id != work.actor:
        values = {"npc": npc, "owed": len(replies_owed(work, [npc]))}
        notices.send(work, notice_types.HANDED_OVER, values, [control.post])
    return control


def keep_notes(work: Work, npc: Member, notes: str) -> None:
    work.session.get_one(Character, npc.id).notes = notes
    work.audit(f"Changed the notes on {npc.name}.")


def set_opinion(work: Work, npc: Member, player_id: int, regard: int, note: str) -> None:
    player = work.cast.members.get(player_id)
    if player is None or not player.is_player:
        raise Refusal("Choose the player that this opinion is about.")
    if regard not in list(Regard):
        raise Refusal("Choose an opinion from Hostile to Devoted.")
    work.session.merge(Opinion(npc_id=npc.id, player_id=player_id, regard=regard, note=note))
    work.audit(f"Changed what {npc.name} thinks of {player.name}.")


def npcs_in_view(work: Work, me: Staff, region: str | None) -> list[Member]:
    """Return a region's NPCs, and this Control's own wherever they are."""
    everyone = work.cast.with_role(Role.NPC)
    return [npc for npc in everyone if region in (None, npc.region) or npc.person_id == me.person_id]
