"""Releasing a turn: what is unfinished, every effect, and the mail, all in the caller's one transaction.

Each player gets one mail, with their results, the news, and then the next turn. Each part is rendered from
its own wording, so that a game's overrides apply, and has its own entry in the record of who has been given
what, so that sharing a mail changes no part's secrecy.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from html import escape

from markupsafe import Markup

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.outbox import notices
from gateway.game.outbox.copies import masked
from gateway.game.outbox.formatting import MOST_PICTURE_BYTES
from gateway.game.upkeep.backups import want_backup
from gateway.game.work import Work
from gateway.mail.message import Attachment, Content
from gateway.mail.parse import read_mail
from gateway.rulesets.tempest import news
from gateway.rulesets.tempest.hex_map import map_picture
from gateway.rulesets.tempest.house import house_of
from gateway.rulesets.tempest.news import Announced
from gateway.rulesets.tempest.notice_types import FROM_THE_DESK, RELEASE, RESULT
from gateway.rulesets.tempest.orders.by_control import unread_mail
from gateway.rulesets.tempest.orders.replies import MARKS, desk_values
from gateway.rulesets.tempest.resolution.actions import DeskEntry, Stage
from gateway.rulesets.tempest.resolution.contests import Placing, placings
from gateway.rulesets.tempest.resolution.effects import apply_changes
from gateway.rulesets.tempest.resolution.outcomes import faults_in_effects
from gateway.rulesets.tempest.resolution.results import Results, Told
from gateway.rulesets.tempest.resolution.rolling import reasons_to_wait
from gateway.rulesets.tempest.resolution.turn import TurnView
from gateway.rulesets.tempest.schedule import note_mailed, open_turn
from gateway.rulesets.tempest.turns import Situation, require_closed_turn, usual_deadline
from gateway.store import handouts, letters, messages
from gateway.store.cast import rehearsal
from gateway.store.inbox import end_curfew
from gateway.store.tables.letters import Letter
from gateway.store.tables.tempest_turns import Turn
from gateway.store.tempest_sheets import return_to_use
from gateway.store.tempest_turns import drop_memories
from rules.phrases import at_most
from rules.tempest.sheet import Does

# Longer news goes by itself, since Gmail would clip the next turn off the end of the mail.
LONGEST_ENCLOSED_NEWS = 20_000
_BODY = re.compile(r"<body([^>]*)>(.*)</body>", re.DOTALL | re.IGNORECASE)
_STYLE = re.compile(r"<style.*?</style>", re.DOTALL | re.IGNORECASE)

MOST_LISTED = 12
_CONTESTED = {
    Placing.WON: ", which won its contest,",
    Placing.LOST: ", which lost its contest,",
    Placing.NO_WINNER: ", whose contest has no winner,",
    Placing.WAITING: ", whose contest is undecided,",
}


@dataclass(frozen=True)
class Unfinished:
    text: str
    # Otherwise it is a warning, and Control may release anyway.
    blocks: bool = False
    member: Member | None = None
    number: int | None = None
    page: str = ""  # Under the turn's own, where it is about none of those.


def release_turn(
    work: Work,
    number: int | None = None,
    *,
    last: bool = False,
    anyway: bool = False,
    next_deadline: datetime | None = None,
) -> Turn:
    """Release the turn. Database writers take turns, so a second click finds it released, and is refused."""
    turn = require_closed_turn(work, number)
    results = Results(TurnView(work, turn))
    if obstacles := [each.text for each in unfinished(results) if each.blocks or not anyway]:
        lines = at_most(obstacles, MOST_LISTED)
        raise Refusal("\n".join([f"Turn {turn.number} is not released, as it is unfinished:", *lines]))
    want_backup(work)
    work.audit(f"Released turn {turn.number}{' as the last' if last else ''}.")
    end_curfew(work.session)
    _carry_out(results, results.turn_view.players, last, next_deadline)
    results.register_what_was_witnessed()
    return turn


def preview_release(results: Results, player: Member) -> Content:
    """Return a player's whole mail, from a release to them alone that is rolled back.

    While something blocks the release, the next turn is not known, and it is the result alone.
    """
    work = results.turn_view.work
    is_ready = results.turn_view.turn.closed_at and not any(each.blocks for each in unfinished(results))
    if not (is_ready and player.person_id and player in results.turn_view.players):
        return results.preview(player)
    with rehearsal(work.session):
        _carry_out(results, [player], False, usual_deadline(work) or work.now + timedelta(weeks=1))
        mailed = letters.newest_notice(work.session, player.person_id, [RELEASE.wording, RESULT.wording])
        [body] = messages.bodies(work.session, [mailed or 0]).values()
    return read_mail(body).content


def _carry_out(
    results: Results, readers: Sequence[Member], last: bool, next_deadline: datetime | None
) -> None:
    work, turn = results.turn_view.work, results.turn_view.turn
    return_to_use(work.session, turn.number)
    apply_changes(work, turn.number, results.changes)
    told = [results.tell(reader, last=last) for reader in readers]
    for each in told:
        drop_memories(work.session, each.member.id, [one.label for part in each.parts for one in part.places])
    announced = news.announce(work, turn)
    turn.released_at, turn.last = work.now, last
    if not last:
        open_turn(work, turn.number + 1, next_deadline)
    ids = {reader.id for reader in readers}
    upcoming = [] if last else note_mailed(work, [one for one in work.cast.players if one.id in ids])
    _mail_release(work, turn.number, told, announced, upcoming)


def unfinished(results: Results) -> list[Unfinished]:
    """List what blocks the release, and then what Control should know before going ahead."""
    turn_view = results.turn_view
    found = [Unfinished(warning) for warning in unread_mail(turn_view.work, turn_view.turn)]
    found += [Unfinished(text, page="news") for text in news.warnings(turn_view.work, turn_view.turn)]
    waits, placed = reasons_to_wait(turn_view), placings(turn_view)
    for member in turn_view.players:
        entries = turn_view.of(member)
        effects = [effect for entry in entries for effect in entry.draft.effects]
        first = next((entry.number for entry in entries if entry.draft.effects), None)
        for fault in faults_in_effects(turn_view, member, effects) if effects else ():
            found.append(Unfinished(f"{member.name}: {fault}", True, member, first))
        found += [
            Unfinished(f"{member.name}: {reason}", member=member) for reason in waits.get(member.id, ())
        ]
        found += [
            Unfinished(f"{member.name}’s result: {fault}", page=f"results/{member.id}")
            for fault in results.faults_in_pictures(member)
        ]
        for entry in entries:
            placing = placed.get(entry.action.id) if entry.action else None
            subject = f"{entry.label}{_CONTESTED[placing] if placing else ''}"
            found += [
                Unfinished(f"{subject} {text}", entry.to_roll, member, entry.number)
                for text in _lacks(turn_view, entry)
            ]
    found += [
        Unfinished(
            f"The encounter at {each.hex} is not confirmed, so some there will not meet.",
            page=f"scenes#{each.hex}",
        )
        for each in results.encounters
        if not each.confirmed
    ]
    for scene in results.scenes:
        faults = [f"names {member.name}, who goes unseen, in its shared text." for member in scene.betrayed]
        faults += [] if scene.done else ["is not done, and all who are seen in it would meet."]
        found += [
            Unfinished(f"The scene “{scene.title}” {text}", page=f"scenes/{scene.row.id}") for text in faults
        ]
    return sorted(found, key=lambda each: not each.blocks)


def _lacks(turn_view: TurnView, entry: DeskEntry) -> Iterator[str]:
    if entry.to_roll:
        yield "is not rolled."
    elif entry.strands_effort:
        yield "sends its Effort to an Action that is cancelled."
    elif entry.amended:
        yield "was changed by the player after its outcome was drafted."
    elif entry.stage is Stage.DRAFTED:
        yield "is still a draft, and would go as it stands."
    elif entry.stage is Stage.TO_WRITE and entry.complication:
        yield "has no outcome, though its result announces a complication."
    elif entry.stage is Stage.TO_WRITE and entry.action:
        yield "has no outcome."
    elif entry.stage is Stage.TO_WRITE and entry.undescribed:
        yield f"has no outcome, and {entry.explore} has no description."
    # A correction or an edit of the sheet may have changed the map since the order was checked.
    sheet, hexes = turn_view.sheets[entry.member.id], house_of(turn_view.work).hexes
    if entry.reveals and not sheet.can_reach(entry.reveals, hexes):
        yield f"reveals {entry.reveals}, which is no longer in range."
    if entry.injury_is_lowest and any(effect.does is Does.INJURE for effect in entry.draft.effects):
        yield "gives an Injury for the complication of an Injury."


def _mail_release(
    work: Work, turn: int, results: Sequence[Told], news: Sequence[Announced], upcoming: Sequence[Situation]
) -> None:
    """Mail each player their part. `upcoming` leaves out the dead, and is empty after the last turn."""
    situations = {situation.player.id: situation for situation in upcoming}
    for told in results:
        player = told.member
        own_news = _enclose(work, player, news, told.pictures)
        situation = situations.get(player.id)
        try:
            if situation or own_news:
                letter = _send_together(work, turn, told, own_news, situation)
            else:
                letter = notices.send(work, RESULT, told.values, [player], attachments=told.pictures)
        except Refusal as refusal:
            raise Refusal(f"{player.name}’s result stops the release. {refusal}") from None
        if told.secret:
            title = f"{player.name}’s results for turn {turn}"
            register(work, told.secret, Origin.RESULT, title, audience=[player], letter=letter)


def _send_together(
    work: Work, turn: int, told: Told, news: Sequence[Announced], situation: Situation | None
) -> Letter:
    values: dict[str, object] = desk_values(work, situation) if situation else {"marks": MARKS}
    to, own, next_turn = [told.member], list(told.pictures), None
    if situation:
        next_turn = notices.unmasked(work, FROM_THE_DESK["turn"].wording, values | {"in_release": True}, to)
        view = situation.view
        own += [map_picture(view.sheet, view.hexes, situation.places)] if view.hexes else []
    result = notices.unmasked(work, RESULT.wording, told.values, to)
    values |= {"turn": turn, "result": result, "news": news, "next_turn": next_turn}
    values |= {"playing_on": situation is not None, "as_section": _as_section}
    # The news's pictures are enclosed, so that they are not recorded as this player's secret.
    shared = tuple(dict.fromkeys(one for each in news for one in each.prose.pictures if one not in own))
    enclosed = masked(work, Content("", "", attachments=shared)).attachments if shared else ()
    return notices.send(work, RELEASE, values, to, attachments=own, enclosed=enclosed)


def _enclose(
    work: Work, player: Member, news: Sequence[Announced], pictures: Sequence[Attachment]
) -> list[Announced]:
    """Take back the player's queued copy of each piece of news that fits in their mail, and return those."""
    enclosed: list[Announced] = []
    for each in news:
        together = [one.prose for one in (*enclosed, each)]
        files = {*pictures, *(picture for prose in together for picture in prose.pictures)}
        is_short = sum(map(len, together)) <= LONGEST_ENCLOSED_NEWS
        is_light = sum(len(file.content) for file in files) <= MOST_PICTURE_BYTES
        is_theirs = player.active and each.region in (None, player.region)
        if is_theirs and is_short and is_light:
            handouts.mark_enclosed(work.session, each.letter_id, player.person_id, work.now)
            enclosed.append(each)
    return enclosed


def _as_section(mail: Content) -> Markup:
    """Return the HTML of a whole mail in a form that can stand inside another."""
    if mail.html is None:
        return Markup(f'<div style="padding:16px;white-space:pre-wrap">{escape(mail.text)}</div>')
    body = _BODY.search(mail.html)
    if body is None:
        return Markup(mail.html)
    styles = "".join(_STYLE.findall(mail.html, 0, body.start()))
    return Markup(f"{styles}<div{body[1]}>{body[2]}</div>")
