import lxml.html
import pytest

from gateway.game.casting import changes
from gateway.store.tables.cast import Role, Standing
from tests.browsing import words
from tests.pictures import picture
from tests.story import prose, real


@pytest.fixture
def admin(admin_as):
    return admin_as("control")


def fields_of(page, action):
    form = page.xpath(f"//form[@action='{action}']")[0]
    return {name: form.xpath(f".//input[@name='{name}']/@value") for name in form.xpath(".//input/@name")}


def test_an_announcement_takes_markdown_and_a_picture_and_has_a_preview(story, admin):
    name = admin.submit("/writing/pictures", files={"file": ("spoiler.png", picture())}).json()["name"]
    text = f"A **storm** <b>comes\n\n![Clouds]({name})"
    preview = lxml.html.fromstring(admin.submit("/writing/preview", text=text).text)
    assert preview.xpath("//strong/text()") == ["storm"] and not preview.xpath("//b | //@style")
    assert admin.get(preview.xpath("//img/@src")[0]).headers["content-type"] == "image/png"
    admin.submit("/handouts", kind="announcement", to="*", text=text)
    mail = story.last("eve")
    assert mail.text == "A storm <b>comes\n\n[Picture: Clouds]\n"
    assert "<strong>storm</strong> &lt;b&gt;comes" in mail.html and "spoiler" not in mail
    assert [part.get_content_type() for part in mail.message.walk()][-1] == "image/png"


def test_a_picture_that_is_not_there_stops_the_mail_and_shows_in_the_preview(story, admin):
    assert "no picture “map.png”" in admin.submit("/writing/preview", text="![](map.png)").text
    assert admin.submit("/handouts", kind="announcement", to="*", text="![](map.png)").status_code == 422
    assert not story.inbox("ada")


def test_one_file_says_what_will_be_left_out_before_it_is_sent(story, admin):
    file = {"file": ("a.md", b"Go <!-- heir -->north.")}
    answer = admin.submit("/handouts", files=file, kind="briefing", to="ada", subject="Your road")
    assert "Left out: comments. This is the rest: Go north." in words(answer) and not story.inbox("ada")
    admin.submit("/handouts", **fields_of(lxml.html.fromstring(answer.text), "/handouts"))
    assert story.last("ada").text == "Go north.\n" and "Your road" in story.last("ada")


def test_nothing_is_on_its_way_to_a_region_with_no_players(story, admin):
    for handle in ("dov", "eve"):
        story.do(changes.retire, story.member(handle), Standing.DEPARTED)
    said = words(admin.submit("/handouts", kind="handbook", to="South", text=prose(9)))
    assert "South has no players, so nobody was mailed" in said and "on its way" not in said


def test_what_is_due_is_shown_and_one_button_sends_it_to_those_shown(story, admin):
    assert "Due to players" in admin.read("/")
    page = admin.page("/handouts?kind=welcome")
    assert real("ada") in page.text_content()
    story.enrol([("gil", "Gil Late", Role.PLAYER, "North", {"home": "A3"})])
    answers = [words(admin.submit("/handouts/due", **fields_of(page, "/handouts/due"))) for _ in range(2)]
    assert "on its way to 5 players" in answers[0] and "nobody was mailed" in answers[1]
    assert (len(story.inbox("ada")), len(story.inbox("gil"))) == (1, 0)


def previewed(admin, **files):
    chosen = [("files", (f"{name}.md", text.encode())) for name, text in files.items()]
    return lxml.html.fromstring(admin.submit("/handouts/files/preview", files=chosen).text)


def test_several_files_are_previewed_and_then_sent_once(story, admin):
    page = previewed(admin, ada=(secret := prose(20)), north=(lore := prose(20)), plot=(plot := prose(20)))
    assert "Will not be sent" in page.text_content() and not story.inbox("ada")
    answers = [words(admin.submit("/handouts/files", **fields_of(page, "/handouts/files"))) for _ in range(2)]
    assert "Sent: 2. Not sent: plot.md." in answers[0] and "Sent: 0." in answers[1]
    assert [story.readers(text) for text in (secret, lore, plot)] == [["ada"], ["ada", "ben", "cleo"], []]


def test_no_file_goes_to_somebody_whom_the_preview_did_not_name(story, admin):
    page = previewed(admin, ada=prose(20), gil=prose(20))
    story.enrol([("gil", "Gil Late", Role.PLAYER, "North", {"home": "A3"})])
    assert admin.submit("/handouts/files", **fields_of(page, "/handouts/files")).status_code == 422
    assert not story.inbox("gil") and not story.inbox("ada")
