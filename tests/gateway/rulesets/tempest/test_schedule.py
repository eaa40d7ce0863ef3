from datetime import UTC, datetime
from io import BytesIO

import pytest
from PIL import Image, ImageColor
from sqlalchemy import event

from gateway.game.handouts import sending
from gateway.rulesets.tempest import sheets
from gateway.rulesets.tempest.hex_map import COLOURS, import_map, map_picture
from gateway.rulesets.tempest.turns import situations
from gateway.store.tables.cast import Person
from gateway.store.tables.tempest_sheets import Knowledge
from rules.tempest.grammar import read_orders
from rules.tempest.hexes import HexMap
from rules.tempest.orders import Standpoint
from rules.tempest.sheet import Sheet, Sight
from tests.ordering_by_mail import RAID, opened, order, turn_email


def test_the_turn_email_holds_all_that_a_player_knows_and_no_more(story):
    ada = story.member("ada")
    story.do(import_map, "map.csv", b"hex,name,notes\nB4,Gull Rock,Smugglers\nC3,Drowned Bell,\n")
    story.do(sheets.set_knowledge, ada, "B4", [Knowledge.REVEALED])
    story.do(sheets.add_injury, ada, "Burnt Hand", 2)
    mail = turn_email(opened(story))
    for words in ("Friday 9 October, 20:00 EDT", "Veil of Fog", "Burnt Hand", "B4 (Gull Rock)", "C5, D3, D4"):
        assert words in mail.text and words in mail.html
    assert 'href="mailto:ben@isles.example"' in mail.html
    assert not [
        secret for secret in ("Dov", "Oracle", "Sabre", "Drowned Bell", "Smugglers") if secret in mail
    ]
    (picture,) = (part for part in mail.message.walk() if part.get_content_type() == "image/png")
    assert f"cid:{picture['Content-ID'].strip('<>')}" in mail.html
    assert not read_orders(mail.text, Standpoint()).is_orders


@pytest.mark.parametrize(
    ("day", "deadline", "note"),
    [
        (19, "Saturday 24 October, 01:00 BST", None),
        (26, "Saturday 31 October, 00:00 GMT", "an hour earlier than last week"),
    ],
)
def test_the_deadline_is_in_the_players_own_zone(story, day, deadline, note):
    person_id = story.member("ada").person_id
    story.do(lambda work: setattr(work.session.get_one(Person, person_id), "time_zone", "Europe/London"))
    story.now = datetime(2026, 10, day, tzinfo=UTC)
    mail = turn_email(opened(story))
    assert deadline in mail and (note in mail if note else "clocks" not in mail)
    assert "clocks" not in turn_email(story, "ben")


def test_the_picture_paints_each_hex_as_the_player_sees_it():
    png = map_picture(Sheet(home="A3"), HexMap(), {}).content
    painted = {colour: count for count, colour in Image.open(BytesIO(png)).convert("RGB").getcolors()}
    area = {sight: painted.get(ImageColor.getrgb(fill), 0) for sight, (fill, _) in COLOURS.items()}
    assert [round(area[sight] / area[Sight.HOME]) for sight in Sight] == [1, 0, 8, 10]


def test_the_welcome_says_who_reads_mail_and_a_late_joiner_gets_the_turn(story):
    story.do(sending.welcome, [story.member("ada")])
    (welcome,) = story.inbox("ada")
    assert (
        "Its recipients, and Control" in welcome
        and "Steady Helm" in welcome
        and "ben@isles.example" in welcome
    )
    opened(story).do(sending.welcome, [story.member("ben")])
    assert [mail["Subject"] for mail in story.inbox("ben")[-2:]] == [
        "Welcome to Tempest, Ben Thorne",
        "Tempest: Turn 1",
    ]


def test_only_those_with_something_left_are_reminded_and_only_once(story):
    order(opened(story), RAID.replace("Effort: 2", "Effort: 3"))
    order(story, "ACTION 1: Drill\nEffort: 3", "ben")
    story.wait(days=3, hours=11)
    assert not story.readers("are due soon")
    story.wait(hours=2)
    story.wait(hours=2)
    assert story.readers("are due soon") == ["ben", "cleo", "dov", "eve"]
    assert "You still have your free exploration to spend" in story.last("ben")


def test_no_reminder_follows_the_deadline(story):
    opened(story).wait(days=5)
    assert not story.readers("are due soon")


def test_everybodys_situation_takes_as_many_queries_as_one(story):
    queries = []
    event.listen(opened(story).game.database.engine, "before_cursor_execute", lambda *_: queries.append(1))
    story.do(lambda work: situations(work, work.cast.players[:1]))
    for_one = len(queries)
    story.do(lambda work: situations(work, work.cast.players))
    assert len(queries) == 2 * for_one
