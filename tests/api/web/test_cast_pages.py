import lxml.html
import pytest

from gateway.rulesets.tempest.schedule import open_turn
from tests.browsing import Admin, words
from tests.story import prose, real

FILE = b"Name;Role;Region;Email\r\nFinn <b>Orr</b>;player;North;finn@home.example\r\n"


@pytest.fixture
def admin(story):
    return Admin(story.game, "control")


def page_of(story, handle):
    return f"/cast/{story.member(handle).id}"


def test_an_import_is_previewed_and_then_made(admin):
    preview = admin.submit("/cast/import/preview", files={"file": ("cast.csv", FILE)})
    assert "1 added, 0 changed" in words(preview) and "Finn" not in admin.read("/cast")
    assert "finn@home.example" in words(preview)
    form = lxml.html.fromstring(preview.text).xpath("//form[@action='/cast/import']")[0]
    assert "Finn <b>Orr</b>" in words(admin.submit("/cast/import", **dict(form.form_values())))


def test_a_faulty_file_is_explained_on_the_import_page(admin):
    faulty = {"file": ("cast.csv", FILE.replace(b"player", b"hero"))}
    answer = admin.submit("/cast/import/preview", files=faulty, _page="/cast/import")
    assert answer.status_code == 422 and "Row 2 (Finn <b>Orr</b>): “hero” is not a role" in words(answer)


def test_a_late_joiner_is_added_and_welcomed(story, admin):
    assert "Real email address" in admin.read("/cast/new")
    fields = {"name": "Finn", "role": "player", "region": "north", "email": "finn@home.example", "home": "A3"}
    assert "Their welcome is on its way" in words(admin.submit("/cast/new", bring_in="yes", **fields))
    assert story.member("finn").region == "North" and len(story.inbox("finn")) == 1


def test_a_characters_page_shows_what_was_saved_and_their_flags(story, admin):
    ada = page_of(story, "ada")
    story.write("ada", "dov")
    admin.submit(ada, name="Ada Vane", region="North", liaison=story.member("safety").id)
    admin.submit(f"{ada}/person", email="ada@new.example", time_zone="Asia/Tokyo", opt_outs="Spiders")
    admin.submit(f"{ada}/notes", notes="Owes a favour")
    page = admin.page(ada)
    fields = {name: value for form in page.forms[:3] for name, value in form.form_values()}
    assert [fields[name] for name in ("name", "email", "time_zone", "opt_outs", "notes")] == [
        *("Ada Vane", "ada@new.example", "Asia/Tokyo", "Spiders", "Owes a favour")
    ]
    assert len(page.xpath("//main//a[starts-with(@href, '/letters/')]")) == 1
    for handle in ("ferryman", "safety"):
        assert story.member(handle).address in admin.read(page_of(story, handle))


def test_unlocking_a_square_of_the_grid_lets_the_held_letter_go(story, admin):
    text = story.write("ada", "dov")
    square = "//button[contains(@title, 'Ada Marsh → Dov Ferré')]"
    (button,) = admin.page("/contacts").xpath(square)
    admin.submit(f"/contacts/{story.member('ada').id}", **{button.get("name"): button.get("value")})
    story.catch_up()
    assert story.inbox("dov", text)
    assert admin.page("/contacts").xpath(square)[0].get("name") == "lock"


def test_a_briefing_sent_twice_goes_once_but_can_go_to_somebody_else(story, admin):
    file = {"file": ("secret.md", f"# Your secret\n\n{(text := prose(40))}".encode())}
    answers = [admin.submit("/handouts", files=file, kind="briefing", to=to) for to in ("ada", "ada", "ben")]
    assert [answer.status_code for answer in answers] == [200, 422, 200]
    assert story.readers(text) == ["ada", "ben"]
    assert story.last("ada")["Subject"] == "Your secret"


def test_an_announcement_needs_its_readers_chosen(story, admin):
    text = prose(20)
    assert admin.submit("/handouts", kind="announcement", to="", text=text).status_code == 422
    admin.submit("/handouts", kind="announcement", to="South", text=text)
    assert story.readers(text) == ["dov", "eve"]


def test_only_game_control_erases_somebody_who_has_left(story, admin):
    admin.submit(f"{page_of(story, 'ada')}/standing", standing="departed")
    erase = f"/people/{story.member('ada').person_id}/erase"
    assert Admin(story.game, "north.control").submit(erase).status_code == 403
    assert real("ada") in admin.read("/cast")
    assert real("ada") not in words(admin.submit(erase))
    assert "have been erased" in admin.read(page_of(story, "ada"))


def test_a_death_before_turn_six_needs_the_players_request(story, admin):
    standing = f"{page_of(story, 'ada')}/standing"
    assert "The player asked for this death" in admin.read(page_of(story, "ada"))
    assert "only if their player asks" in words(admin.submit(standing, standing="dead"))
    assert story.member("ada").active
    admin.submit(standing, standing="dead", requested="yes")
    admin.submit(f"{page_of(story, 'oracle')}/standing", standing="dead")
    assert not story.member("ada").active and not story.member("oracle").active


def test_from_turn_six_a_death_needs_no_request(story, admin):
    story.do(open_turn, 6)
    admin.submit(f"{page_of(story, 'ada')}/standing", standing="dead")
    assert not story.member("ada").active


@pytest.mark.parametrize("name", ["Ada Marsh", "Ione Reed"])
def test_an_email_with_no_at_sign_is_called_that(admin_as, name):
    cast = f"name,role,region,email\n{name},player,North,ione.home.example\n"
    said = words(admin_as().submit("/cast/import/preview", {"file": ("cast.csv", cast)}))
    assert "“ione.home.example” is not an email address" in said


@pytest.mark.parametrize("name", ["Ben", "Control", "Safety"])
def test_a_group_cannot_take_the_address_of_a_character_or_a_post(story, admin_as, name):
    admin = admin_as()
    assert (
        admin.press(admin.form(f"/cast/{story.member('eve').id}", "groups"), groups=name).status_code == 422
    )
    assert story.do(lambda work: work.cast.groups) == {}
