from tests.browsing import words
from tests.pictures import picture
from tests.story import letter, reply, reply_all
from tests.turning import Table


def ask_the_ferryman(story):
    return story.send(letter("ada", "ferryman", "What is the fare?", "Passage")).letter_id


def test_answering_as_an_npc_pays_the_debt_once(story, admin_as):
    letter_id = ask_the_ferryman(story)
    admin = admin_as("north.control")
    assert "The Ferryman owes Ada Marsh" in admin.read("/")

    form = admin.page(f"/letters/{letter_id}").get_element_by_id("reply")
    fields = dict(form.form_values()) | {"text": "Two coins."}
    assert "Sent as The Ferryman" in words(admin.post("/letters", data=fields))
    assert "not sent again" in words(admin.post("/letters", data=fields))
    (answer,) = story.inbox("ada", "Two coins.")
    assert (answer["Subject"], answer.text.strip()) == ("Re: Passage", "Two coins.")
    assert answer["From"].startswith("The Ferryman")
    assert "owes" not in admin.read("/")

    story.send(reply("ada", answer, "And for two?"))
    assert "The Ferryman owes Ada Marsh" in admin.read("/")


def test_an_npc_owes_a_reply_to_each_player_who_asked(story, admin_as):
    admin = admin_as("north.control")
    story.send(letter("north.control", ["ada", "ben"], "AS ferryman\nWho crosses tonight?", "Passage"))
    story.send(reply("ada", story.last("ada"), "What is the fare?"))
    story.send(reply("ben", story.last("ben"), "May I bring a goat?"))
    assert "Owes 2" in admin.read("/npcs")
    story.send(reply("north.control", story.last("north.control", "goat"), "No goats."))
    assert "owes Ada Marsh" in admin.read("/") and "owes Ben" not in admin.read("/")

    story.send(reply_all("ben", story.inbox("ben", "Who crosses")[0], "A small one, then?"))
    story.send(reply_all("north.control", story.last("north.control", "small one"), "Two coins, no goats."))
    assert "owes" not in admin.read("/")


def test_an_npcs_letter_takes_markdown_and_a_picture(story, admin_as):
    admin, ferryman = admin_as("north.control"), story.member("ferryman")
    name = admin.submit("/writing/pictures", files={"file": ("seal.png", picture())}).json()["name"]
    fields = {
        "to": story.member("ada").id,
        "subject": "Fares",
        "text": f"# Fares\n**Two** coins.\n\n![Seal]({name})",
    }
    said = [words(admin.submit("/letters", voice=ferryman.id, **fields)) for _ in range(2)]
    assert "It goes as The Ferryman" in said[0] and "not sent again" in said[1]
    story.catch_up()
    (mail,) = story.inbox("ada")
    assert mail.text.strip() == "Fares\n=====\n\nTwo coins.\n\n[Picture: Seal]"
    assert "<strong>Two</strong>" in mail.html and 'src="cid:' in mail.html and "AS ferryman" not in mail
    assert not story.flags()


def test_a_copied_npc_owes_nothing_and_a_debt_can_be_waived(story, admin_as):
    story.write("ben", "cleo", cc=["ferryman"])
    letter_id = ask_the_ferryman(story)
    admin = admin_as()
    assert "Owes 1" in admin.read("/npcs")
    admin.submit(f"/npcs/{story.member('ferryman').id}/waive", letter=letter_id)
    assert "Owes" not in admin.read("/npcs")


def test_nobody_writes_in_a_voice_that_is_not_theirs_until_it_is_handed_over(story, admin_as):
    ferryman, ada, ben = map(story.member, ("ferryman", "ada", "ben"))
    south = admin_as("south.control")
    fields = {"to": ada.id, "subject": "News", "text": "The tide has turned."}
    for voice in (ferryman, ben):
        assert "You do not voice" in words(south.submit("/letters", voice=voice.id, **fields))

    assert "Only a Control" in words(south.submit(f"/npcs/{ferryman.id}/voice", control=ada.person_id))
    admin_as().submit(f"/npcs/{ferryman.id}/voice", control=story.member("south.control").person_id)
    assert "You now voice The Ferryman" in story.last("south.control")
    south.submit("/letters", voice=ferryman.id, **fields)
    assert story.last("ada", "The tide has turned.")["From"].startswith("The Ferryman")


def test_notes_and_opinions_are_kept_and_never_overwritten_unawares(story, admin_as):
    admin, page = admin_as(), f"/npcs/{story.member('ferryman').id}"
    [form] = admin.page(page).xpath("//form[.//textarea[@name='notes']]")
    assert admin.post(form.action, data={**form.fields, "notes": "Afraid of gulls."}).url.path == page
    assert "else changed" in words(admin.post(form.action, data={**form.fields, "notes": "Loves gulls."}))
    admin.submit(f"{page}/opinions", player=story.member("ada").id, opinion=-1, note="Never pays.")
    shown = admin.read(page)
    assert "Afraid of gulls." in shown and "Ada Marsh Wary Never pays." in shown
    assert admin.get(f"/npcs/{story.member('ada').id}").status_code == 404


def test_a_typed_voice_line_must_agree_with_the_voice_chosen(story, admin_as):
    admin = admin_as("north.control")
    fields = {"voice": story.member("ferryman").id, "to": story.member("ada").id, "subject": "Fares"}
    for label in ("AS CONTROL", "AS THE ORACLE"):
        assert "Choose that voice" in words(admin.submit("/letters", text=f"{label}\nNo.", **fields))
    assert "is empty" in words(admin.submit("/letters", text="AS THE FERRYMAN", **fields))
    for _click in range(2):
        admin.submit("/letters", text="AS THE FERRYMAN\nAye.", **fields)
    assert [mail.text.strip() for mail in story.inbox("ada")] == ["Aye."]


def test_a_first_line_that_says_ooc_keeps_a_letter_private(story, admin_as):
    fields = {"voice": story.member("north.control").id, "to": story.member("ada").id, "subject": "Hello"}
    admin_as("north.control").submit("/letters", text="OOC: are you well?", **fields)
    assert story.readers("are you well?") == ["ada"]


def test_a_letter_past_a_limit_is_refused_in_words(story, admin_as):
    fields = {"voice": story.member("control").id, "to": story.member("ada").id}
    admin = admin_as()
    assert "over the limit" in words(admin.submit("/letters", subject="Long", text="a\n" * 100_002, **fields))
    assert "Keep the subject" in words(admin.submit("/letters", subject="a" * 301, text="Short.", **fields))


def test_a_renamed_npc_keeps_its_address_for_letters_and_orders(story, admin_as):
    admin, table = admin_as(), Table(story)
    admin.press(admin.form(f"/cast/{table.id('ferryman')}", "name"), name="Old Grey")
    assert "north.control" in story.readers(story.write("ada", "ferryman"))
    story.send(letter("ada", "orders", "ACTION 1: Row\nEffort: 1\nLearning from: ferryman\nAll day.\nEND"))
    assert table.entry("ada").action.teacher_id == table.id("ferryman")
    assert "Old Grey" in story.last("ada")
