from gateway.game.casting import changes
from tests.browsing import words


def test_control_makes_a_group_announces_to_it_and_opens_it(story, admin_as):
    admin = admin_as("north.control")
    for handle in ("ada", "dov"):
        form = admin.form(f"/cast/{story.member(handle).id}", "groups")
        admin.press(form, groups="Salt Council", about="<i>Sly</i>")
    assert story.member("dov").about == "<i>Sly</i>"
    admin.press(admin.form("/handouts", "to"), to="Salt Council", text="Meet at dusk.")
    assert story.readers("Meet at dusk.") == ["ada", "dov"]
    assert "Salt Council is open" in words(admin.press(admin.form("/cast", "group")))
    assert "dov" in story.readers(story.write("ada", "salt.council"))


def test_the_debrief_button_says_what_will_happen_and_does_it_once(story, admin_as):
    admin = admin_as()
    assert "It cannot be undone" in admin.read("/debrief")
    assert story.inbox("ada") == []
    assert "Chronicles: 5" in words(admin.submit("/debrief"))
    assert "nobody is left to mail" in words(admin.submit("/debrief"))
    assert len(story.inbox("ada")) == 2  # The cast, and her chronicle.
    assert "Not yet met" not in admin.read("/policies")


def test_an_npc_writes_to_a_secret_group_from_the_admin(story, admin_as):
    for handle in ("ada", "dov"):
        story.do(changes.describe, story.member(handle), pronouns="", about="", in_groups="Dreamers")
    admin = admin_as("north.control")
    form = admin.form(f"/npcs/{story.member('ferryman').id}", "subject")
    offered = {option.text: option.get("value") for option in form.xpath(".//option")}
    assert {"Everyone", "North", "Dreamers"} <= set(offered)
    assert "Sent as" in words(admin.press(form, to=offered["Dreamers"], subject="Bells", text="*Wake.*"))
    dream = story.last("dov", "Wake.")
    assert "The Ferryman" in dream["From"] and "Ada" not in dream and "reamers" not in dream
    assert story.inbox("ada", "Wake.") and not story.inbox("ben")
    assert admin.press(form, to="@nobody", subject="Bells", text="Sleep.").status_code == 422


def test_staff_are_welcomed_from_the_admin_and_so_is_whoever_then_takes_a_post(story, admin_as):
    admin, welcome = admin_as(), "Welcome to the staff"
    recast = f"/cast/{story.member('south.control').id}/recast"
    admin.submit(recast, email="first@home.example")
    assert story.readers(welcome) == []
    admin.press(admin.page("/handouts?kind=welcome").xpath("//form[@action='/handouts/staff']")[0])
    assert len(story.readers(welcome)) == 4 and "the staff" not in admin.read("/handouts?kind=welcome")
    assert "welcome is on its way" in words(admin.submit(recast, email="second@home.example"))
    assert "The Oracle" in story.last("south.control", welcome)
    admin.submit("/cast/new", name="East Control", role="control", region="East", email="east@home.example")
    assert story.inbox("east.control", welcome)
