from gateway.game.cast.contacts import lock
from gateway.game.casting import changes
from gateway.store.tables.cast import Standing
from tests.browsing import words
from tests.story import letter, prose, reply


def paste_briefing(story, opening="Here is what I know."):
    story.brief("ada", secret := prose(40))
    story.send(letter("ada", "ben", f"{opening}\n\n{secret}"))
    return secret, story.flags()[-1].letter_id


def test_a_paste_is_highlighted_beside_its_source_and_can_be_trimmed(story, admin_as):
    secret, letter_id = paste_briefing(story)
    admin = admin_as("north.control")
    marks = [" ".join(mark.text.split()) for mark in admin.page("/flags").xpath("//figure//mark")]
    assert len(marks) == 2 and all(secret[20:120] in mark for mark in marks)

    search = f"/threads?show=letters&q=“{secret[:40].rpartition(' ')[0]}”"
    assert "A word" in admin.read(search)
    assert "Trimmed and sent" in words(admin.submit("/flags", letter=letter_id, decision="trim"))
    assert "Nothing found" in admin.read(search)
    assert secret not in story.last("ben", "Here is what I know.")


def test_a_rejection_tells_the_sender_why_and_goes_on_their_record(story, admin_as):
    admin = admin_as()
    story.write("ada", "dov")
    admin.submit("/flags", letter=story.flags()[0].letter_id, decision="reject", reason="Meet him first.")
    assert not story.inbox("dov") and "Meet him first." in story.last("ada")
    story.write("ada", "eve")
    assert "1 earlier flag on this sender" in admin.read("/flags")
    assert "by Game Control" in admin.read("/flags?tray=settled")
    assert "Rejected letter" in admin.read("/audit")


def test_a_bulk_release_settles_what_it_can_and_sends_nothing_twice(story, admin_as):
    texts = [story.write("ada", "dov"), story.write("ben", "eve")]
    ids = [flag.letter_id for flag in story.flags()]
    admin = admin_as()
    admin.submit("/flags", letter=ids[0], decision="release")
    assert "Settled 1 of 2" in words(admin.submit("/flags", letter=ids, decision="release"))
    assert [len(story.inbox("dov", texts[0])), len(story.inbox("eve", texts[1]))] == [1, 1]


def test_a_flag_that_held_nothing_is_dismissed(story, admin_as):
    borrowed = story.write("ada", "ben", words=40)
    story.send(letter("ben", "cleo", f"I heard something.\n\n{borrowed}"))
    admin = admin_as()
    assert "Delivered · 1" in admin.read("/flags")
    admin.submit("/flags", letter=story.flags()[0].letter_id, decision="dismiss")
    assert story.flags() == []


def test_a_text_marked_public_raises_no_more_flags(story, admin_as):
    secret, _ = paste_briefing(story)
    admin = admin_as()
    admin.submit(admin.page("/flags").xpath("//form[contains(@action, '/public')]/@action")[0])
    story.send(letter("ada", "cleo", secret))
    assert story.inbox("cleo", secret)


def test_today_starts_in_my_region(story, admin_as):
    story.write("dov", "nobody", subject="Southern business")
    north = admin_as("north.control")
    assert "Southern business" not in north.read("/")
    assert "1 more letter outside North" in north.read("/flags")
    assert "Southern business" in north.read("/?region=")
    assert "Southern business" in admin_as("south.control").read("/")


def test_today_names_players_who_have_gone_quiet(story, admin_as):
    story.write("ada", "ben")
    story.write("cleo", "ben")
    story.wait(days=5)
    story.write("cleo", "ben")
    quiet = admin_as().read("/quiet")
    assert "Ada Marsh" in quiet and "Cleo Wren" not in quiet


def test_the_api_lists_and_settles_flags(story, admin_as):
    text = story.write("ada", "dov")
    admin = admin_as()
    token = admin.bearer()
    (held,) = admin.get("/api/flags", headers=token).json()["letters"]
    assert (held["sender"], held["status"], held["flags"][0]["policy"]) == ("ada", "held", "contact")

    path = f"/api/letters/{held['id']}/settle"
    assert "decision" in admin.post(path, json={"decision": "burn"}, headers=token).json()["detail"]
    sent = admin.post(path, json={"decision": "release"}, headers=token).json()
    assert {"to": ["dov"], "progress": "queued", "finished_at": None} in sent["deliveries"]
    assert "dov" in story.readers(text)
    assert "/api/letters/{letter_id}/settle" in admin.read("/docs")


def test_only_game_control_changes_the_mail_rules(story, admin_as):
    assert admin_as("north.control").submit("/policies", contact="off").status_code == 403
    admin = admin_as()
    assert admin.submit("/policies", contact="maybe").status_code == 422
    assert "Usually hold" in words(admin.submit("/policies", contact="flag"))
    assert "dov" in story.readers(story.write("ada", "dov"))


def test_the_second_of_two_controls_is_told_who_settled_it(story, admin_as):
    text = story.write("ada", "dov")
    letter_id = story.flags()[0].letter_id
    admin_as("north.control").submit("/flags", letter=letter_id, decision="reject")
    assert "rejected by North Control" in words(
        admin_as().submit("/flags", letter=letter_id, decision="release")
    )
    assert not story.inbox("dov", text)


def test_a_second_click_does_not_release_a_flag_that_nobody_has_read(story, admin_as):
    story.introduce("ada", "dov")
    story.brief("ada", secret := prose(40))
    story.send(letter("ada", "dov", secret))
    admin = admin_as()
    (form,) = admin.page("/flags").xpath("//article//form[@action='/flags']")
    fields = dict(form.form_values()) | {"decision": "release"}
    story.do(lock, story.member("ada"), story.member("dov"))
    first = admin.post("/flags", data=fields)
    assert "still held" in words(first) and "notice warn news" in first.text
    assert "has a new flag" in words(admin.post("/flags", data=fields))
    assert not story.inbox("dov", secret)


def test_today_shows_a_subject_as_it_was_typed(story, admin_as):
    story.write("ada", "dov", subject=(subject := "<b>The `true` heir</b> {{ 7 * 7 }}"))
    assert subject in admin_as().read("/")


def test_releasing_a_letter_to_a_dropout_says_that_they_got_no_copy(story, admin_as):
    story.write("ada", "dov")
    story.do(changes.retire, story.member("dov"), Standing.DEPARTED)
    admin = admin_as()
    told = words(admin.submit("/flags", letter=story.flags()[0].letter_id, decision="release"))
    assert "Nobody plays Dov Ferré" in told
    stale = admin.submit(f"/contacts/{story.member('ben').id}", contact=story.member("dov").id)
    assert "no longer in the game" in words(stale)


def test_a_bulk_refusal_names_each_letter(story, admin_as):
    story.write("ada", "dov", subject="Tides")
    story.write("ben", "eve")
    ids, admin = [flag.letter_id for flag in story.flags()], admin_as()
    admin.submit("/flags", letter=ids[0], decision="release")
    assert "Ada Marsh’s “Tides”: That letter is" in words(
        admin.submit("/flags", letter=ids, decision="reject")
    )


def test_a_trimmed_letter_that_waits_on_a_tap_out_is_not_called_sent(story, admin_as):
    story.brief("ada", secret := prose(40))
    opening = story.write("ben", "ada")
    story.send(reply("ada", story.last("ada", opening), f"Here is what I know.\n\n{secret}"))
    story.send(reply("ben", story.last("ada", opening), "Tap out."))
    said = words(admin_as().submit("/flags", letter=story.flags()[0].letter_id, decision="trim"))
    assert "Trimmed Ada Marsh’s letter" in said and "thread is paused" in said


def test_release_always_is_offered_for_a_passage_and_frees_it(story, admin_as):
    admin = admin_as()
    story.write("ada", "dov")
    assert "Release always" not in admin.read("/flags")
    secret, _ = paste_briefing(story)
    assert "Release always" in admin.read("/flags")
    admin.submit("/flags", letter=story.flags()[-1].letter_id, decision="release_always")
    story.send(letter("ben", "cleo", secret))
    assert story.inbox("cleo", secret)
    assert "Shareable" in admin.read(f"/seen?passage={secret}")


def test_a_handout_that_is_ticked_as_shareable_raises_no_flag(story, admin_as):
    admin_as().submit("/handouts", kind="briefing", to="ada", text=(will := prose(60)), shareable="on")
    story.send(letter("ada", "ben", will))
    assert story.inbox("ben", will) and not story.flags()
