"""The flag queue, and the pages behind its rulings: the mail policies, and who has seen a passage."""

from typing import Any

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge
from api.web.guards import Before, Control, GameControl, Id
from api.web.sections import Group, Link, Section
from api.web.visit import Visit
from gateway.errors import Refusal
from gateway.game.admin import flags
from gateway.game.admin.archive import Missing, open_letter
from gateway.game.admin.flags import Decision
from gateway.game.cast.members import Staff
from gateway.game.disclosure.index import Sighting, mark_public, who_has_seen
from gateway.game.letters.review import PolicySetting, policy_settings, set_policy
from gateway.game.outbox.summaries import LetterSummary, entries
from gateway.game.work import Work
from gateway.store.admin import Tray
from gateway.store.tables.letters import Status
from rules.phrases import plural

DONE = {
    Decision.RELEASE: "Released",
    Decision.RELEASE_ALWAYS: "Made the passage shareable, and released",
    Decision.TRIM: "Trimmed",
    Decision.REJECT: "Rejected",
    Decision.DISMISS: "Dismissed the flags on",
}
STILL_WAITING = {
    Status.HELD: "is still held, for another reason",
    Status.PAUSED: "waits, as its thread is paused",
}
LONGEST_PASSAGE = 4000
MOST_SIGHTINGS = 50

router = APIRouter()


@router.get("/flags")
def queue(visit: Control, tray: Tray | None = None, past: Before = None) -> Response:
    region = visit.region
    with visit.reading() as work:
        counts = {each: flags.count_flagged(work, each, region) for each in (Tray.HELD, Tray.DELIVERED)}
        tray = tray or (Tray.DELIVERED if counts[Tray.DELIVERED] and not counts[Tray.HELD] else Tray.HELD)
        page = flags.cases(work, tray, region, past)
        everywhere = flags.count_flagged(work, tray) if region and tray in counts else 0
    values: dict[str, Any] = {
        "tray": tray,
        "region": region,
        "counts": counts,
        "newest_flag": max((flag.id for case in page.items for flag in case.flags), default=0),
        "elsewhere": max(0, everywhere - counts.get(tray, 0)),
    }
    return visit.page("mail/flags.html", page=page, label_of=flags.label_of, **values)


@router.post("/flags")
def settle(visit: Control) -> Response:
    """Each letter has its own transaction, so one that cannot be settled does not undo the rest."""
    decision, letter_ids = visit.form.choice("decision", Decision), visit.form.numbers("letter")
    if not letter_ids:
        raise Refusal("Tick at least one letter first.")
    reason, seen = visit.form.text("reason"), visit.form.optional_number("_newest_flag")
    settled, refusals = [], {}
    for letter_id in dict.fromkeys(letter_ids):
        try:
            with visit.writing() as work:
                settled.append(flags.settle(work, letter_id, decision, reason, newest_seen=seen))
        except Refusal as refusal:
            refusals[letter_id] = str(refusal)
    if len(letter_ids) == 1 and refusals:
        raise Refusal(refusals[letter_ids[0]])
    if refusals:
        lines = [f"{_named(visit, letter_id)}: {reason}" for letter_id, reason in refusals.items()]
        raise Refusal("\n".join([f"Settled {len(settled)} of {len(letter_ids)}. As for the rest:", *lines]))
    snag = any(entry.letter.status in STILL_WAITING for entry in settled)
    return visit.done(_news(decision, settled), visit.here or "/flags", snag=snag)


def _named(visit: Visit, letter_id: int) -> str:
    with visit.reading() as work:
        try:
            [entry] = entries(work, [open_letter(work, letter_id)])
        except Missing:
            return f"Letter {letter_id}"
    return f"{entry.sender_name}’s “{entry.subject}”"


def _news(decision: Decision, settled: list[LetterSummary]) -> str:
    what = f"{settled[0].sender_name}’s letter" if len(settled) == 1 else plural(len(settled), "letter")
    kept = [entry for entry in settled if entry.letter.status in STILL_WAITING]
    but = "".join(f" “{entry.subject}” {STILL_WAITING[entry.letter.status]}." for entry in kept)
    if decision is not Decision.DISMISS:
        but += "".join(
            f" Nobody plays {one.unplayed}, so no copy went to them." for one in settled if one.unplayed
        )
    sent = " and sent" if decision is Decision.TRIM and not kept else ""
    return f"{DONE[decision]}{sent} {what}.{but}"


@router.get("/policies")
def policies(visit: Control) -> Response:
    with visit.reading() as work:
        settings = policy_settings(work)
    return visit.page("mail/policies.html", settings=settings, record=_policies_record(settings))


@router.post("/policies")
def save_policies(visit: GameControl) -> Response:
    with visit.writing() as work:
        record = _policies_record(policy_settings(work))
        if unknown := visit.form.typed().keys() - record.fields.keys():
            raise Refusal(f"There is no mail rule called “{min(unknown)}”.")
        edit = merge(visit, work, record)
        for name in edit.edited:
            set_policy(work, name, edit[name])
    return edit.done("The mail rules are saved. They apply to letters from now on.", "/policies")


def _policies_record(settings: list[PolicySetting]) -> Record:
    return Record(
        "policies", **{each.policy.name: Field(each.setting.value, each.policy.title) for each in settings}
    )


@router.get("/seen")
def seen(visit: Control, passage: str = "") -> Response:
    sightings: list[Sighting] = []
    advice, passage = "", passage.strip()[:LONGEST_PASSAGE]
    if passage:
        try:
            with visit.reading() as work:
                sightings = who_has_seen(work, passage)
        except Refusal as refusal:
            advice = str(refusal)
    return visit.page(
        "mail/seen.html",
        passage=passage,
        advice=advice,
        sightings=sightings[:MOST_SIGHTINGS],
        everyone={member for each in sightings for member in (each.author, *each.readers) if member},
        longest=LONGEST_PASSAGE,
    )


@router.post("/texts/{text_id}/public")
def make_public(visit: Control, text_id: Id) -> Response:
    with visit.writing() as work:
        mark_public(work, text_id)
    return visit.done("That text is now public, so anyone may quote it.")


def _count_held(work: Work, me: Staff) -> int:
    return flags.count_flagged(work, Tray.HELD, me.usual_region)


section = Section(
    router,
    links=[
        Link("Flags", "/flags", Group.DESK, 10, count=_count_held),
        Link("Mail rules", "/policies", Group.OFFICE, 10),
    ],
)
