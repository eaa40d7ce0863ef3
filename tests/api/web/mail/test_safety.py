import pytest

from gateway.game.casting import changes, erasure
from gateway.store.tables.cast import Standing
from tests.browsing import words
from tests.story import letter, reply, reply_all

LISTS = ["/?region=", "/threads?show=all", "/threads?q=kestrel&show=all", "/inbox?show=all", "/audit"]
LISTS += ["/safety", "/safety/mail", "/safety/mail?officer=yes", "/mail", "/flags", "/api/threads?show=all"]


def everything_shown(admin, inbound):
    paths = [
        f"/inbox/{inbound.id}",
        f"/letters/{inbound.letter_id}/formatted",
        f"/letters/{inbound.letter_id}",
    ]
    token = admin.bearer()
    return " ".join(admin.get(path, headers=token).text for path in [*LISTS, *paths, "/api/threads/1"])


@pytest.mark.parametrize(
    ("to", "subject", "other"),
    [("safety", "Albatross", "north.control"), ("north.control", "OOC: Albatross", "safety")],
)
def test_private_mail_is_closed_to_everyone_else(story, admin_as, to, subject, other):
    inbound = story.send(letter("ada", to, "A kestrel worries me.", subject))
    away = reply(to, story.last(to), "I am away.")
    away["Auto-Submitted"] = "auto-replied"
    story.send(away)

    assert "worries me" in everything_shown(admin_as(to), inbound)
    for who in ("control", other):
        shown = everything_shown(admin_as(who), inbound)
        assert "Albatross" not in shown and "worries me" not in shown


def test_the_officer_answers_privately_and_reads_no_game_mail(story, admin_as):
    game_mail = story.send(letter("ada", "ben", "A plot."))
    private = story.send(letter("ada", "safety", "I am uneasy."))
    officer = admin_as("safety")
    assert officer.get(f"/letters/{game_mail.letter_id}").status_code == 404
    assert "Safety mail to answer" in officer.read("/")

    form = officer.page(f"/letters/{private.letter_id}").get_element_by_id("reply")
    officer.post("/letters", data=dict(form.form_values()) | {"text": "Tell me more."})
    assert story.readers("Tell me more.") == ["ada"]
    assert "Safety mail to answer" not in officer.read("/")


def test_only_the_liaison_and_the_officer_learn_who_tapped_out(story, admin_as):
    story.write("ada", ["ben", "cleo"], subject="The duel")
    inbound = story.send(reply_all("ben", story.last("ben"), "Tap out. The kestrel was too much."))
    for who in ("north.control", "safety"):
        shown = admin_as(who).read("/safety")
        assert "Ben Thorne tapped out" in shown and "too much" in shown

    other = admin_as("control")
    assert "The duel" in other.read("/safety")
    shown = everything_shown(other, inbound)
    assert "too much" not in shown and "Thorne tapped" not in shown
    assert "No letters yet" in other.read("/threads?show=notices")
    assert other.submit("/safety/tap-outs/1/reopen").status_code == 404


def test_a_tap_out_made_elsewhere_pauses_a_group_which_can_go_on_without_the_player(story, admin_as):
    opening = story.last("cleo", story.write("ada", ["ben", "cleo"]))
    liaison, ben = admin_as("north.control"), story.member("ben")
    (thread,) = liaison.page(f"/safety?player={ben.id}").xpath("//select[@name='thread']/option[2]/@value")
    liaison.submit("/safety/tap-outs", player=ben.id, thread=thread, words="Said in chat.")
    liaison.submit("/safety/tap-outs", player=ben.id, thread=thread, words="Said in chat.")
    assert liaison.read("/safety").count("Ben Thorne tapped out") == 1

    story.send(reply_all("cleo", opening, "Let us go on."))
    assert story.readers("Let us go on.") == []
    liaison.submit("/safety/tap-outs/1/reopen")
    assert "have been asked" in liaison.read("/safety") and story.readers("Let us go on.") == []
    story.send(reply_all("ben", story.last("ben"), "LEAVE THREAD"))
    assert story.inbox("ada", "Let us go on.") and not story.inbox("ben", "Let us go on.")


def tapped_out_thread(story):
    opening = story.send(letter("ada", ["ben", "cleo"], "Swords at dawn."))
    story.send(reply_all("ben", story.last("ben"), "Tap out."))
    return opening.letter_id


def test_recording_a_tap_out_does_not_tell_another_control_who_made_the_first(story, admin_as):
    other = admin_as("control")
    thread = other.get(f"/letters/{tapped_out_thread(story)}").url.path.rpartition("/")[2]
    ben, cleo = (
        words(other.submit("/safety/tap-outs", player=story.member(handle).id, thread=thread))
        for handle in ("ben", "cleo")
    )
    assert ben == cleo


def test_a_tap_out_holds_for_letters_written_in_the_admin(story, admin_as):
    liaison, (ada, ben) = admin_as("north.control"), (story.member(each).id for each in ("ada", "ben"))
    reply_form = {"voice": story.member("north.control").id, "answering": tapped_out_thread(story)}
    assert "Not sent yet" in words(liaison.submit("/letters", to=[ada, ben], text="Play on.", **reply_form))
    assert story.readers("Play on.") == []

    story.go_on_without("ben")
    assert story.inbox("ada", "Play on.") and not story.inbox("ben", "Play on.")
    assert "The thread has changed" in words(
        liaison.submit("/letters", to=ben, text="Come back.", **reply_form)
    )


@pytest.mark.parametrize("who", ["north.control", "safety"])
def test_checking_in_from_the_safety_page_is_private(story, admin_as, who):
    tapped_out_thread(story)
    admin = admin_as(who)
    (form,) = admin.page("/safety").xpath("//form[@action='/letters']")
    admin.post("/letters", data=dict(form.form_values()) | {"text": "How are you?"})
    assert story.readers("How are you?") == ["ben"]
    assert "Wrote a letter" not in admin_as("control").read("/audit")


def test_no_button_is_offered_that_could_only_be_refused(story, admin_as):
    opening = story.write("ben", "ada")
    story.send(reply("ada", story.last("ada", opening), "Tap out."))
    complaint, ada = story.send(letter("ada", "safety", "I am uneasy.")), story.member("ada")
    officer = admin_as("safety")
    assert "Paused" in (page := officer.read("/safety")) and "go on without them" not in page
    assert "Your letter" in officer.read(f"/letters/{complaint.letter_id}")
    story.do(changes.retire, ada, Standing.DEPARTED)
    erasure.erase(story.game, ada.person_id, None)
    assert "Check in with" not in officer.read("/safety")
    assert "Your letter" not in officer.read(f"/letters/{complaint.letter_id}")
