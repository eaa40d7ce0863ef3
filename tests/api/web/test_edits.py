"""Two Controls on one form, and typing that meets a refusal or an ended sign-in."""

import lxml.html
import pytest

from gateway.game.admin import access
from gateway.game.casting import changes, erasure
from gateway.store.admin import latest_versions, person_key
from tests.browsing import words
from tests.story import letter

# A page, and two fields of one of its forms, each with a new value.
FORMS = [
    ("/map?hex=B2", ("description", "Black reefs."), ("notes", "A trap.")),
    ("/cast/{ada}", ("opt_outs", "No spiders."), ("email", "moved@home.example")),
    ("/cast/{ada}", ("name", "Ada Stone"), ("region", "South")),
    ("/sheets/{ada}", ("note", "Twice a day."), ("name", "Quicker Fingers")),
    ("/policies", ("bcc", "off"), ("forward", "off")),
    ("/rewards", ("reward_1", "A boon."), ("reward_2", "A treasure.")),
]


def form_in(response, field):
    return lxml.html.fromstring(response.text).xpath(f"//form[.//*[@name='{field}']]")[0]


@pytest.mark.parametrize(("path", "first", "second"), FORMS)
def test_a_stale_form_saves_only_what_was_changed_in_it(story, admin_as, path, first, second):
    admin, path = admin_as(), path.format(ada=story.member("ada").id)
    stale = admin.form(path, first[0])
    admin.press(stale, **dict([first]))
    assert "Meanwhile somebody else changed" in words(admin.press(stale, **dict([second])))
    saved = admin.form(path, first[0]).fields
    assert (saved[first[0]], saved[second[0]]) == (first[1], second[1])


def test_two_changes_to_one_field_are_compared_and_the_loser_is_kept(admin_as):
    north, south = admin_as("north.control"), admin_as("south.control")
    stale = south.form("/map?hex=B2", "notes")
    north.press(north.form("/map?hex=B2", "notes"), description="Black reefs.", name="The Teeth")

    refused = south.press(stale, description="White sand.")
    again = form_in(refused, "notes")
    shown = again.get_element_by_id("meanwhile").text_content()
    assert refused.status_code == 422 and "White sand." in words(refused)
    assert all(each in shown for each in ("North Control", "Black reefs.", "The Teeth"))

    saved = form_in(south.press(again, description="White sand."), "notes")
    assert (saved.fields["name"], saved.fields["description"]) == ("The Teeth", "White sand.")
    assert "Black reefs." in saved.find_class("earlier")[0].text_content()


def test_saving_an_untouched_form_does_not_claim_a_change(admin_as):
    admin = admin_as()
    assert "You changed nothing" in words(admin.press(admin.form("/me", "time_zone")))


def test_a_person_s_form_and_versions_do_not_outlast_them(story, admin_as):
    admin, ada = admin_as(), story.member("ada")
    for opt_outs in ("No spiders.", "No heights."):
        admin.press(stale := admin.form(f"/cast/{ada.id}", "opt_outs"), opt_outs=opt_outs)
    story.do(changes.recast, ada, "heir@home.example")
    assert admin.press(stale, email="old@home.example").status_code == 422
    assert "No spiders." not in admin.read(f"/cast/{ada.id}")

    def kept(work):
        return latest_versions(work.session, person_key(ada.person_id), ["opt_outs"], 9)

    assert story.do(kept)
    erasure.erase(story.game, ada.person_id)
    assert not story.do(kept)


def test_a_neutral_opinion_is_stored_and_adding_never_replaces_one(story, admin_as):
    admin, page = admin_as(), f"/npcs/{story.member('ferryman').id}"
    new, ada = admin.form(page, "player"), story.member("ada").id
    assert "Ada Marsh Neutral" in words(admin.press(new, player=ada))
    assert "already has an opinion" in words(admin.press(new, player=ada, opinion=2))


def test_a_letter_typed_after_the_sign_in_ended_comes_back(story, admin_as):
    admin = admin_as("north.control")
    story.send(letter("ada", "ferryman", "What is the fare?"))
    reply = admin.form(admin.page("/npcs").xpath("//a[.='Answer']/@href")[0], "answering")
    story.do(access.sign_out_everywhere, story.member("north.control").person_id)

    ended = admin.press(reply, text="Two coins, and no questions.")
    assert ended.status_code == 401 and "Two coins" in words(ended)
    admin.sign_in()
    back = admin.press(form_in(ended, "text"))
    assert "Two coins" in words(back) and "What is the fare?" in words(back)
    assert not story.inbox("ada", "Two coins")


def test_another_site_s_form_is_not_handed_back(admin_as):
    sent = admin_as(None).post(
        "/letters", data={"text": "Planted."}, headers={"sec-fetch-site": "cross-site"}
    )
    assert sent.status_code == 403 and "Planted." not in sent.text
