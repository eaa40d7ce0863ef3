"""The resolution desk: one Action beside all that Control needs to resolve it, and the table of rewards."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response

from api.web.edits import Field, Record, merge, require_shown
from api.web.guards import Control, Id
from api.web.sections import Group, Link, Section
from api.web.tempest.desk import (
    choices_for,
    desk_page,
    draft_from,
    draft_record,
    entry_at,
    rules_in,
    shown_draft,
    turn_at,
    turn_view_at,
    typed_keys,
    typed_values,
)
from api.web.visit import Visit
from gateway.game.admin import history
from gateway.game.admin.archive import browse
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import rules_of
from gateway.rulesets.tempest.overview import entry_page
from gateway.rulesets.tempest.resolution import contests, outcomes, rolling, scenes
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.contests import RelatedActions
from gateway.rulesets.tempest.resolution.record import effect_words, records_in
from gateway.rulesets.tempest.resolution.results import unrolled_items
from gateway.rulesets.tempest.resolution.turn import TurnView, current_view
from gateway.store.archive import Filter
from gateway.store.tables.cast import Character
from gateway.store.tables.letters import Kind
from rules.phrases import plural
from rules.tempest.dice import percent

RELATED_THREADS = 6

router = APIRouter(prefix="/turns/{turn}/actions/{character_id}/{number}")


@router.get("")
def action(visit: Control, turn: Id, character_id: Id, number: Id) -> Response:
    with visit.reading() as work:
        survey = RelatedActions(work, turn_at(work, turn))
        turn_view = survey.turn_view_around(character_id)
        cancelled = turn_view.cancelled.get((character_id, number))
        if cancelled or (visit.refused and number and not turn_view.orders[character_id].action(number)):
            effects = [effect_words(turn_view, each) for each in cancelled.effects] if cancelled else []
            return visit.page("tempest/cancelled.html", turn=turn_view.turn, draft=cancelled, effects=effects)
        entry = entry_at(turn_view, character_id, number)
        record = draft_record(turn_view, entry)
        played = {each.number: each for each in records_in(turn_view) if each.entry.member is entry.member}
        return desk_page(
            visit,
            "tempest/action.html",
            turn_view,
            entry=entry,
            record=record,
            draft=shown_draft(visit, record, entry),
            played=played[number],
            written=[mail for each in played.values() for mail in each.written],
            besides=played[None],
            survey=survey,
            earlier=_earlier(visit, work, entry.member, turn),
            choices=choices_for(turn_view, entry.member),
            percent=percent,
            **_beside(survey, turn_view, entry),
        )


def _beside(related: RelatedActions, turn_view: TurnView, entry: DeskEntry) -> dict[str, Any]:
    """Return what stands beside an Action on its page. No player sees any of it."""
    work, member, turn = turn_view.work, entry.member, turn_view.turn
    partners = contests.partners_of(turn_view, entry) if entry.action else []
    rivals = [each for each in turn_view.contests.get(entry.contest or 0, ()) if each is not entry]
    winner, contest = contests.contest_result(turn_view, entry)
    likenesses = related.likenesses.of(entry.action.id) if entry.action else {}
    alike = [(turn_view.by_action[other], reasons) for other, reasons in likenesses.items()]
    can_roll = entry.to_roll and turn.closed_at
    return {
        "opt_outs": work.cast.opt_outs_of(member),
        "character_notes": work.session.get_one(Character, member.id).notes,
        "cautions": [] if turn.released_at else outcomes.cautions_for(turn_view, entry),
        "roll_warnings": rolling.warnings_before_rolling(turn_view, member) if can_roll else [],
        "unrolled": unrolled_items(entry),
        "reward": outcomes.rewards(work).get(entry.reward_row, "") if entry.rolled else "",
        "partners": partners,
        "combined_successes": sum(each.successes for each in (entry, *partners)),
        "rivals": rivals,
        "winner": winner,
        "contest": contest,
        "alike": [(other, why) for other, why in alike if other not in (*rivals, *partners)],
        "their_mail": browse(work, Filter([Kind.LETTER], member.id, turn=turn.number)).items[
            :RELATED_THREADS
        ],
    }


def _earlier(visit: Visit, work: Work, member: Member, turn: int) -> list[history.Moment]:
    """Return all the player's briefings, and their history before this turn, latest turn first."""
    moments = history.timeline(work, member, visit.site.histories)
    wanted = [each for each in moments if each.kind == history.BRIEFING or (each.turn or 0) < turn]
    return sorted(wanted, key=lambda each: -(each.turn or 0))


@router.post("")
def save(visit: Control, turn: Id, character_id: Id, number: Id) -> Response:
    """Every button of the page saves first, so that none of them loses what was typed."""
    form, then = visit.form, visit.form.text("then")
    with visit.writing() as work:
        where = (work, turn, character_id, number)
        reopened = _save_draft(visit, *where)
        if then in ("roll", "claim"):
            outcomes.claim(*where, take_over=form.checked("take_over"))
        if then == "roll":
            if form.checked("anyway"):
                turn_view = current_view(work, turn, only=[character_id])
                require_shown(form, rolling.warnings_before_rolling(turn_view, work.cast[character_id]))
            reopened += rolling.roll_action(*where, form.text("dice"), anyway=form.checked("anyway"))
        elif then == "give_up":
            outcomes.give_up_claim(*where)
        elif then == "gather":
            scene_id = scenes.gather(work, turn, [(character_id, number), *typed_keys(form, "with")])
            return visit.done(to=f"/turns/{turn}/scenes/{scene_id}")
        here = f"/turns/{turn}/actions/{character_id}/{form.optional_number('go_to') or number}"
        if reopened or then != "done":
            news = f"{'Rolled' if then == 'roll' else 'Saved'}. {contests.news_of_reopening(reopened)}"
            return visit.done(news.strip(), here, snag=bool(reopened))
        turn_view = turn_view_at(work, turn)
        entry = turn_view.entry(character_id, number)
        return visit.done(f"{entry.label} is done.", claim_next(turn_view, entry))


def _save_draft(visit: Visit, work: Work, turn: int, character_id: int, number: int) -> list[DeskEntry]:
    form, then = visit.form, visit.form.text("then")
    turn_view = current_view(work, turn, only=[character_id])
    record = draft_record(turn_view, turn_view.entry(character_id, number))
    # A roll is for good, and Done leaves the page, so neither may pass over a colleague's change.
    edit = merge(visit, work, record, typed=typed_values(form), unseen_refuses=True)
    done = then == "done" or (then != "draft" and form.checked("was_done"))
    draft = replace(draft_from(edit.values), done=done)
    return outcomes.save_draft(
        work, turn, character_id, number, draft, form.text("stamp"), take_over=form.checked("take_over")
    )


def claim_next(turn_view: TurnView, after: DeskEntry | None, region: str | None = None) -> str:
    """Return the page to go on to, and claim its Action or scene so that no colleague is sent there too."""
    turn, following = turn_view.turn.number, next_for(turn_view, after, region)
    if following is None:
        post = turn_view.cast.post_of(turn_view.work.actor)
        if after and post and post.region not in (None, after.member.region):
            return f"/turns/{turn}?{urlencode({'region': after.member.region or ''})}"
        return f"/turns/{turn}"
    fellows = [each for each in turn_view.entries if each.scene and each.scene is following.scene]
    for entry in (each for each in fellows or [following] if not each.claimed_by):
        outcomes.claim(turn_view.work, turn, *entry.key)
    return entry_page(turn, following)


def next_for(turn_view: TurnView, after: DeskEntry | None, region: str | None = None) -> DeskEntry | None:
    """Find the next unfinished entry that no other Control has claimed: one's own first, then in order.

    A Regional Control goes on in the region of `after`, whether or not it is their own.
    """
    entries, actor = turn_view.entries, turn_view.work.actor
    place = next((n + 1 for n, entry in enumerate(entries) if entry is after), 0)
    if after and (post := turn_view.cast.post_of(actor)) and post.region:
        region = after.member.region
    waiting = [
        entry
        for entry in entries[place:] + entries[:place]
        if entry.stage is not Stage.DONE and entry.claimed_by in (None, actor)
        if region in (None, entry.member.region) or (entry.claimed_by and not after)
    ]
    same_player = [entry for entry in waiting if after and entry.member is after.member]
    claimed = [entry for entry in waiting if entry.claimed_by]
    return next(iter(same_player or claimed or waiting), None)


rewards = APIRouter()


@rewards.get("/rewards")
def rewards_page(visit: Control) -> Response:
    with visit.reading() as work:
        return visit.page("tempest/rewards.html", record=_rewards_record(work))


@rewards.post("/rewards")
def save_rewards(visit: Control) -> Response:
    with visit.writing() as work:
        rows = {f"reward_{count}": count for count in outcomes.reward_rows(work)}
        edit = merge(visit, work, _rewards_record(work))
        outcomes.set_rewards(work, {rows[name]: edit[name] for name in edit.edited})
    return edit.done("The rewards table is saved.", "/rewards")


def _rewards_record(work: Work) -> Record:
    by_successes = rules_of(work).counts_successes
    rows = {
        f"reward_{count}": Field(
            text, plural(count, "success", "successes") if by_successes else f"Highest {count}"
        )
        for count, text in outcomes.rewards(work).items()
    }
    return Record("rewards", **rows)


section = Section(router)
rewards_section = Section(
    rewards,
    links=[Link("Rewards", "/rewards", Group.GAME, 60)],
    exists=lambda game: bool(rules_in(game).dice),
)
