"""The resolution desk: one Action beside all that Control needs to resolve it, and the table of rewards."""

from dataclasses import replace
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
from gateway.game.cast.members import Member
from gateway.game.work import Work
from gateway.rulesets.tempest.house import rules_of
from gateway.rulesets.tempest.overview import entry_page
from gateway.rulesets.tempest.resolution import contests, outcomes, rolling, scenes
from gateway.rulesets.tempest.resolution.action_context import RelatedActions, action_context_of, next_for
from gateway.rulesets.tempest.resolution.actions import DeskEntry
from gateway.rulesets.tempest.resolution.record import effect_words, records_in
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.turns import require_turn
from rules.phrases import plural
from rules.tempest.dice import percent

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
            action_context=action_context_of(survey, turn_view, entry),
            choices=choices_for(turn_view, entry.member),
            percent=percent,
        )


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
                turn_view = TurnView(work, require_turn(work, turn), only=[character_id])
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
    turn_view = TurnView(work, require_turn(work, turn), only=[character_id])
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
        post = turn_view.cast.post_of(turn_view.work.actor or 0)
        if after and post and post.region not in (None, after.member.region):
            return f"/turns/{turn}?{urlencode({'region': after.member.region or ''})}"
        return f"/turns/{turn}"
    fellows = [each for each in turn_view.entries if each.scene and each.scene is following.scene]
    for entry in (each for each in fellows or [following] if not each.claimed_by):
        outcomes.claim(turn_view.work, turn, *entry.key)
    return entry_page(turn, following)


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
