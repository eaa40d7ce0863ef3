import pytest

from gateway.game.outbox.formatting import add_picture
from gateway.mail.pictures import fit_for_mail
from gateway.rulesets.tempest import discoveries, hex_map
from gateway.rulesets.tempest.resolution.corrections import send_correction
from rules.tempest.sheet import Does, Effect
from tests.browsing import Admin, words
from tests.pictures import picture
from tests.story import letter, prose
from tests.turning import Table

TOWER = fit_for_mail("tower.png", picture())


def describe(story, description, name="Gull Rock", label="A2"):
    story.do(hex_map.save_hex, hex_map.MapRow(label, name, description, notes="A trap."))


def status(story, handle):
    story.send(letter(handle, "orders", "STATUS"))
    return story.last(handle, "Where you stand")


def shows_a_picture(mail):
    attached = [part for part in mail.message.walk() if part.get_filename() == TOWER.filename]
    return len(attached) == 1 and f"cid:{attached[0]['Content-ID'].strip('<>')}" in mail.html


@pytest.fixture
def table(story):
    """Ada and Ben have revealed A2."""
    table = Table(story)
    story.do(add_picture, TOWER)
    describe(story, f"A **white** tower.\n\n![It leans]({TOWER.filename})")
    table.orders("ada", {}, explore="A2")
    table.orders("ben", explore="A2")
    table.resolve("ada", "E6", outcome=f"## Ashore\nYou <i>land*s*.\n\n![]({TOWER.filename})")
    table.release(anyway=True)
    return table


def test_a_result_and_its_correction_are_formatted_and_illustrated(story, table):
    result = table.result("ada")
    assert "Ashore\n------\n\nYou <i>lands." in result.text and "A white tower." in result.text
    assert "You &lt;i&gt;land<em>s</em>" in result.html and "<strong>white</strong>" in result.html
    assert shows_a_picture(result) and table.result("cleo").html.count("cid:") == 1  # Her map.
    story.do(send_correction, 1, table.id("cleo"), "So **sorry**.", (), [Effect(Does.REVEAL, "A2")], seen=0)
    correction = story.last("cleo", "a correction")
    assert "**" not in correction and "<strong>sorry</strong>" in correction.html
    assert shows_a_picture(correction)


def test_status_has_a_players_own_discoveries_and_no_others(story, table):
    describe(story, "A hidden vault.", label="A3")  # Their home port, which they have not explored.
    mail = status(story, "ada")
    assert "A2, Gull Rock\nA white tower." in mail.text and shows_a_picture(mail)
    assert "A trap" not in mail and "vault" not in mail
    assert "tower" not in status(story, "cleo")


def test_a_change_stays_unknown_until_a_player_is_told_once(story, table):
    describe(story, "Draft.")
    describe(story, ruin := prose(60), "The Ruin")
    assert "A white tower" in (mail := status(story, "ada")) and "The Ruin" not in mail

    admin = Admin(story.game, "control")
    form = admin.form("/map?hex=A2", "word")
    assert form.xpath(".//input[@name='player']/@value") == [str(table.id("ada")), str(table.id("ben"))]
    said = [
        words(admin.press(form, tell="yes", player=table.id("ada"), word="A *gull* brings word."))
        for _ in range(2)
    ]
    assert "on its way to Ada Marsh" in said[0] and "nobody was mailed" in said[1]
    assert story.readers(ruin) == story.readers("A gull brings word.") == ["ada"]
    assert ruin in status(story, "ada") and ruin not in status(story, "ben")
    story.send(letter("ada", "cleo", ruin))
    assert story.flags()


def test_nobody_is_told_words_that_control_has_not_seen(story, table):
    describe(story, "Burnt.")
    admin = Admin(story.game, "control")
    form = admin.form("/map?hex=A2", "word")
    describe(story, "A colleague's plan for next week.")
    assert admin.press(form, tell="yes").status_code == 422
    assert story.readers("next week") == []


def test_exploring_again_brings_a_player_up_to_date(story, table):
    describe(story, "Burnt.")
    table.orders("ben", explore="A2")
    table.release(anyway=True)
    assert [player.handle for player in story.do(discoveries.not_told, "A2")] == ["ada"]
