"""The flag queue: each flagged letter with its evidence, Control's decision, and a reminder if it waits."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from gateway.errors import Refusal
from gateway.game import notice_types
from gateway.game.admin.archive import open_letter, reader_of, region_members
from gateway.game.cast.members import Member, staff
from gateway.game.letters import held
from gateway.game.letters.alerts import alert_game_control
from gateway.game.outbox import notices
from gateway.game.outbox.summaries import LetterSummary, entries
from gateway.game.work import Work
from gateway.store import admin as queries
from gateway.store.admin import Tray
from gateway.store.archive import Page
from gateway.store.letters import alerts_about, flags_on
from gateway.store.tables.cast import Role
from gateway.store.tables.letters import Flag, Letter, Status, Verdict
from policies.table import POLICIES

PAGE = 20
# The policies' own titles, and the two flags that no policy raises.
LABELS = {policy.name: policy.title for policy in POLICIES} | {
    "report": "Reported by a player",
    "voice": "Whose voice?",
}


class Decision(StrEnum):
    RELEASE = "release"
    RELEASE_ALWAYS = "release_always"
    TRIM = "trim"
    REJECT = "reject"
    DISMISS = "dismiss"


@dataclass(frozen=True)
class Case:
    entry: LetterSummary
    earlier: Sequence[queries.PastFlag]  # The sender's, newest first.

    @property
    def flags(self) -> list[Flag]:
        """Return the flags that are open, or all of them once none is."""
        return [flag for flag in self.entry.flags if flag.verdict is Verdict.OPEN] or self.entry.flags

    @property
    def can_be_shared(self) -> bool:
        return any(flag.held and flag.evidence.get("source_text_id") for flag in self.flags)


def label_of(policy: str) -> str:
    return LABELS.get(policy, policy.replace("_", " ").capitalize())


def count_flagged(work: Work, tray: Tray, region: str | None = None) -> int:
    return queries.count_in(work.session, reader_of(work), tray, region_members(work, region))


def flagged(
    work: Work, tray: Tray, region: str | None = None, past: int | None = None, size: int = PAGE
) -> Page[LetterSummary]:
    page = queries.letters_in(work.session, reader_of(work), tray, region_members(work, region), past, size)
    return Page(entries(work, page.items, in_full=True), page.next)


def cases(work: Work, tray: Tray, region: str | None = None, past: int | None = None) -> Page[Case]:
    page = flagged(work, tray, region, past)
    records = flags_of(work, [entry.sender for entry in page.items if entry.sender])

    def before(letter: Letter) -> list[queries.PastFlag]:
        return [one for one in records if one.sender_id == letter.sender_id and one.letter_id < letter.id]

    return Page([Case(entry, before(entry.letter)) for entry in page.items], page.next)


def flags_of(work: Work, senders: Sequence[Member]) -> list[queries.PastFlag]:
    return queries.flags_of_senders(work.session, reader_of(work), {sender.id for sender in senders})


def settle(
    work: Work, letter_id: int, decision: Decision, reason: str = "", *, newest_seen: int | None = None
) -> LetterSummary:
    """Settle a letter's flags, and return it. Another policy or a Tap Out may still keep it back.

    `newest_seen` is the newest flag that Control's page showed, so that none is settled unread.
    """
    letter = open_letter(work, letter_id)
    flags = flags_on(work.session, letter_id)
    waiting = [flag for flag in flags if flag.verdict is Verdict.OPEN]
    if newest_seen is not None and any(flag.id > newest_seen for flag in waiting):
        raise Refusal("That letter has a new flag since you opened the page. Read it, then decide.")
    if flags and not waiting and letter.status is not Status.PAUSED:
        control = work.cast.post_of(flags[-1].settled_by)
        how = f"{flags[-1].verdict} by {control.name}" if control else flags[-1].verdict
        raise Refusal(f"That letter is already settled ({how}), so nothing was changed.")
    if decision is Decision.DISMISS:
        if not waiting:
            raise Refusal("That flag has already been settled.")
        for flag in waiting:
            held.dismiss(work, flag.id, reason)
    else:
        act = {
            Decision.RELEASE: held.release,
            Decision.RELEASE_ALWAYS: held.release_always,
            Decision.TRIM: held.trim,
            Decision.REJECT: held.reject,
        }
        act[decision](work, letter_id, reason)
    return entries(work, [letter], in_full=True)[0]


PATIENCE = timedelta(hours=2)  # Most senders trim or withdraw by themselves sooner.
# Letters held within this much of an overdue one share its mail, so a bad afternoon is not a flood.
COMPANY = timedelta(minutes=90)
MOST_FLAGS = 200


def chase_waiting_flags(work: Work) -> None:
    """Pass each overdue letter up to Game Control. If it can go no higher, remind its Controls."""
    if not queries.unchased(work.session, work.now - PATIENCE, 1):
        return
    causes: dict[int, set[str]] = {}
    letters = {}
    for flag, letter in queries.unchased(work.session, work.now - PATIENCE + COMPANY, MOST_FLAGS):
        flag.chased_at = work.now
        causes.setdefault(letter.id, set()).add(label_of(flag.policy))
        letters[letter.id] = letter

    waiting: dict[int | None, list[dict[str, str]]] = {}
    for entry in entries(work, [one for one in letters.values() if not alert_game_control(work, one)]):
        line = {
            "sender": entry.sender_name,
            "to": entry.addressees,
            "subject": entry.subject,
            "cause": "; ".join(sorted(causes[entry.letter.id])),
        }
        alerted = alerts_about(work.session, entry.letter.id, notice_types.HELD_ALERT.wording)
        concerned = work.cast.controls_for(entry.characters)
        highest = {control.person_id for control in concerned if control.role is Role.GAME_CONTROL}
        for person_id in highest | set(alerted):
            waiting.setdefault(person_id, []).append(line)
    for person_id, lines in waiting.items():
        if control := staff(work.cast, person_id):
            notices.send(work, notice_types.STILL_WAITING, {"letters": lines}, [control.post])
