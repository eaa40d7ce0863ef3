import lxml.html
import pytest

from gateway.rulesets.tempest.hex_map import atlas
from gateway.rulesets.tempest.sheets import sheet_of
from gateway.store.tempest_turns import turns_of_discoveries
from tests.browsing import Admin, words
from tests.ordering_by_mail import RAID, opened, order, orders_of
from tests.turning import Table


@pytest.fixture
def admin(story):
    return Admin(story.game, "north.control")


def test_control_edits_a_sheet(story, admin):
    ben = story.member("ben")
    page = f"/sheets/{ben.id}"
    admin.submit(f"{page}/items", name="<b>Pearl</b>", kind="asset", one_use="yes")
    admin.submit(f"{page}/injuries", injury="Limp", turns="")
    admin.submit(f"{page}/home", home="B4")
    sheet = story.do(sheet_of, ben)
    assert (sheet.home, sheet.items[-1].lendable, sheet.injuries_in(9)[0].name) == ("B4", True, "Limp")
    assert "<b>Pearl</b>" in admin.read(page) and "Limp" in admin.read("/sheets")
    assert "already has" in words(admin.submit(f"{page}/items", name="sabre", kind="trait"))
    admin.submit(f"{page}/injuries/{sheet.injuries[0].id}/remove")
    assert not story.do(sheet_of, ben).injuries


def test_removing_an_item_takes_its_die_from_an_action(story, admin):
    order(opened(story), RAID)
    item = orders_of(story).actions[0].dice[0].item
    admin.submit(f"/sheets/{story.member('ada').id}/items/{item.id}/remove")
    assert "no longer on your sheet" in order(story, "STATUS")


def test_control_describes_a_hex_and_reveals_it_to_one_player(story, admin):
    ada, oracle = story.member("ada"), story.member("oracle")
    admin.submit("/map/hex", hex="E1", name="Far Light", description="Cold.", npc=str(oracle.id))
    assert story.do(atlas)["E1"].npc_ids == (oracle.id,)
    assert "Far Light" in admin.read("/map") and "Far Light" not in admin.read(f"/map?player={ada.id}")
    admin.submit(f"/map/players/{ada.id}", hex="E1", revealed="yes")
    assert "Far Light" in admin.read(f"/map?player={ada.id}")
    admin.submit(f"/map/players/{ada.id}", hex="E1", visited="yes")
    sheet = story.do(sheet_of, ada)
    assert (sheet.revealed, sheet.visited) == (set(), {"E1"})


def test_a_map_import_does_only_what_its_preview_showed(story, admin):
    def preview():
        page = admin.submit("/map/import/preview", {"file": ("map.csv", b"hex;name\nA1;Reef\n")})
        assert "A1 Name Reef" in words(page)
        return lxml.html.fromstring(page.text).xpath("//form[@action='/map/import']")[0]

    stale = preview()
    admin.submit("/map/hex", hex="A1", name="The Teeth")
    assert "A1 has been edited" in words(admin.press(stale))
    assert story.do(atlas)["A1"].name == "The Teeth"
    admin.press(preview())
    assert story.do(atlas)["A1"].name == "Reef"


def test_tell_them_mails_the_text_that_is_on_the_page(story, admin):
    admin.submit(f"/map/players/{story.member('ada').id}", hex="E1", revealed="yes")
    admin.submit("/map/hex", hex="E1", description="A lighthouse.")
    admin.press(admin.form("/map?hex=E1", "tell"), tell="yes", description="A ruin.")
    assert "A ruin." in story.last("ada") and story.do(atlas)["E1"].description == "A ruin."


def test_orders_are_not_offered_after_the_last_turn(story, admin):
    table, ada = Table(story), story.member("ada").id
    pages = (f"/sheets/{ada}", f"/turns/1/actions/{ada}/0")
    assert all(f"/orders/{ada}" in admin.get(page).text for page in pages)
    table.release(last=True)
    assert not any(f"/orders/{ada}" in admin.get(page).text for page in pages)


def test_an_import_keeps_the_description_that_it_replaces(admin):
    admin.submit("/map/hex", hex="A1", description="Black sand, and a bell.")
    admin.submit("/map/import", files={"file": ("map.csv", b"hex;description\nA1;Sand\n")})
    [earlier] = admin.page("/map?hex=A1").find_class("earlier")
    assert "Black sand, and a bell." in earlier.text_content()


def test_marking_a_hex_as_visited_keeps_the_turn_in_which_it_was_revealed(story, admin):
    table, ada = Table(story), story.member("ada")
    table.orders("ada", explore="B2")
    table.release(anyway=True)
    admin.submit(f"/map/players/{ada.id}", hex="B2", revealed="yes", visited="yes")
    assert table.sheet("ada").visited == {"B2"}
    assert story.do(lambda work: turns_of_discoveries(work.session, ada.id)) == {"B2": 1}
