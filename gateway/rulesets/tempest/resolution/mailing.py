"""A release is one mail to each player: their results, the news, and then the next turn.

Each part is rendered from its own wording, so that a game's overrides apply, and has its own entry in the
record of who has been given what, so that sharing a mail changes no part's secrecy.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from html import escape

from markupsafe import Markup

from gateway.errors import Refusal
from gateway.game.cast.members import Member
from gateway.game.disclosure.index import Origin, register
from gateway.game.outbox import notices
from gateway.game.outbox.formatting import MOST_PICTURE_BYTES
from gateway.game.work import Work
from gateway.mail.message import Attachment, Content
from gateway.rulesets.tempest.hex_map import map_picture
from gateway.rulesets.tempest.news import Announced
from gateway.rulesets.tempest.notice_types import FROM_THE_DESK, RELEASE, RESULT
from gateway.rulesets.tempest.orders.replies import MARKS, desk_values
from gateway.rulesets.tempest.resolution.results import Told
from gateway.rulesets.tempest.turns import Situation
from gateway.store import handouts
from gateway.store.tables.letters import Letter

# Longer news goes by itself, since Gmail would clip the next turn off the end of the mail.
LONGEST_ENCLOSED_NEWS = 20_000
_BODY = re.compile(r"<body([^>]*)>(.*)</body>", re.DOTALL | re.IGNORECASE)
_STYLE = re.compile(r"<style.*?</style>", re.DOTALL | re.IGNORECASE)


def mail_release(
    work: Work, turn: int, results: Sequence[Told], news: Sequence[Announced], upcoming: Sequence[Situation]
) -> None:
    """`upcoming` leaves out the dead, and is empty after the last turn."""
    situations = {situation.player.id: situation for situation in upcoming}
    for told in results:
        player = told.member
        own_news = _enclose(work, player, news, told.content.attachments)
        situation = situations.get(player.id)
        try:
            if situation or own_news:
                letter = _send_together(work, turn, told, own_news, situation)
            else:
                letter = notices.send(work, RESULT, told.content, [player])
        except Refusal as refusal:
            raise Refusal(f"{player.name}’s result stops the release. {refusal}") from None
        if told.secret:
            title = f"{player.name}’s results for turn {turn}"
            register(work, told.secret, Origin.RESULT, title, audience=[player], letter=letter)


def _send_together(
    work: Work, turn: int, told: Told, news: Sequence[Announced], situation: Situation | None
) -> Letter:
    values: dict[str, object] = desk_values(work, situation) if situation else {"marks": MARKS}
    to, own, next_turn = [told.member], list(told.content.attachments), None
    if situation:
        view = situation.view
        chart = [map_picture(view.sheet, view.hexes, situation.places)] if view.hexes else []
        next_turn = notices.render(
            work, FROM_THE_DESK["turn"].wording, values | {"in_release": True}, to, chart
        )
        own += next_turn.attachments
    values |= {"turn": turn, "result": told.content, "news": news, "next_turn": next_turn}
    values |= {"playing_on": situation is not None, "as_section": _as_section}
    pictures = {one.filename: one for one in (*own, *(one for each in news for one in each.prose.pictures))}
    whole = notices.render(work, RELEASE.wording, values, to, list(pictures.values()))
    # The news's pictures are enclosed, so that they are not recorded as this player's secret.
    secret = {one.filename for one in own}
    content = replace(whole, attachments=tuple(one for one in whole.attachments if one.filename in secret))
    shared = [one for one in whole.attachments if one.filename not in secret]
    return notices.send(work, RELEASE, content, to, enclosed=shared)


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
