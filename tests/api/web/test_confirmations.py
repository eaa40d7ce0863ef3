"""A confirmation covers only what its page showed."""

from datetime import timedelta

import lxml.html

from gateway.game.casting import changes
from gateway.rulesets.tempest import schedule
from tests.browsing import words
from tests.story import letter, real
from tests.turning import Table


def test_an_import_is_refused_if_it_would_now_undo_a_colleagues_change(story, admin_as):
    admin, ada = admin_as(), story.member("ada")
    cast = f"name,address,role,region,email,pronouns\nAda Marsh,ada,player,North,{real('ada')},she/her\n"
    preview = admin.submit("/cast/import/preview", {"file": ("cast.csv", cast)}, _page="/cast/import")
    [form] = lxml.html.fromstring(preview.text).xpath("//form[@action='/cast/import']")
    story.do(changes.edit_character, ada, name="Ada Vane", region="North", secret=False, liaison_id=None)
    assert "would make other changes to Ada" in words(admin.press(form))
    assert (story.member("ada").name, story.member("ada").pronouns) == ("Ada Vane", "")


def test_the_debrief_is_refused_if_it_would_let_go_a_letter_that_was_not_shown(story, admin_as):
    admin = admin_as()
    form = admin.form("/debrief", "_covers")
    text = story.write("ada", "dov")
    assert "new since you opened the page: Held letters" in words(admin.press(form))
    assert not story.inbox("dov", text)
    admin.press(admin.form("/debrief", "_covers"))
    assert story.inbox("dov", text)


def test_roll_anyway_covers_only_the_reasons_that_it_showed(story, admin_as):
    table, admin = Table(story), admin_as()

    def extend(handle, days):
        story.do(schedule.extend, table.turn.deadline + timedelta(days=days), story.member(handle))

    for handle in ("ada", "ben"):
        table.orders(handle, {})
    story.send(letter("eve", "orders", "EXPLORE C2"), trusted=False)
    table.close()
    extend("ada", 1)
    desk = admin.form(f"/turns/1/actions/{table.id('ada')}/1", "anyway")
    everybody = admin.form("/turns/1", "anyway")
    extend("ada", 2)
    extend("ben", 2)
    for answer in (admin.press(desk, anyway="yes", then="roll"), admin.press(everybody)):
        assert "this is new since you opened the page" in words(answer)
    assert not table.entry("ada").rolled and not table.entry("ben").rolled
    admin.press(admin.form("/turns/1", "anyway"))
    assert table.entry("ada").rolled and table.entry("ben").rolled
