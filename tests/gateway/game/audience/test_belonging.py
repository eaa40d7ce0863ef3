"""Private mail belongs to a person, and never to a character."""

import pytest
from sqlalchemy import update

from gateway.errors import Refusal
from gateway.game.admin import safety
from gateway.game.casting import changes, erasure
from gateway.game.letters import held
from gateway.game.outbox import failures
from gateway.game.outbox.formatting import add_picture
from gateway.mail.pictures import fit_for_mail
from gateway.store.tables.cast import Role, Standing
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Status
from gateway.store.tables.outbox import Delivery, Progress
from tests.browsing import Admin
from tests.pictures import picture
from tests.story import REAL_NAME, address, forward, letter, prose, reply, reply_all

NEWCOMER = "newcomer@home.example"
PRIVATE = pytest.mark.parametrize(
    "staff, subject", [("safety", "A worry"), ("north.control", "OOC: a worry")]
)


def recast(story, handle="ada"):
    """Returns the person who had the part."""
    was = story.member(handle).person_id
    story.do(changes.recast, story.member(handle), NEWCOMER)
    return was


def mail_of(story, person_id, text):
    return [mail for mail in story.mail_to(person_id) if text in mail]


@PRIVATE
def test_a_reply_reaches_the_writer_after_a_recast_and_they_can_answer(story, staff, subject):
    worry = story.write("ada", staff, subject=subject)
    former = recast(story)
    story.send(reply(staff, story.last(staff, worry), answer := prose(9)))
    assert not story.inbox("ada", worry) and not story.inbox("ada", answer)
    [mail] = mail_of(story, former, answer)

    story.send(reply("ada", mail, thanks := prose(9)))
    assert story.readers(thanks) == [staff]
    assert "former player" in story.last(staff, thanks)["From"]
    story.send(reply(staff, story.last(staff, thanks), last := prose(9)))
    assert mail_of(story, former, last) and not story.inbox("ada", last)


@PRIVATE
def test_so_does_an_answer_from_the_admin(story, staff, subject):
    story.write("ada", staff, subject=subject)
    former = recast(story)
    admin = Admin(story.game, staff)
    page = f"/letters/{story.inbound(1).letter_id}"
    assert "Ada Marsh (former player)" in admin.get(page).text
    admin.press(admin.form(page, "text"), text=(answer := prose(9)))
    assert mail_of(story, former, answer) and not story.inbox("ada", answer)


@PRIVATE
def test_a_writer_hears_that_their_reader_left_the_post_before_it_was_sent(story, staff, subject):
    story.write("ben", staff, subject=subject)
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.SENT)))
    story.write("ben", "ada")
    worry = story.write("ada", staff, subject=subject)
    former = recast(story, staff)
    assert not story.readers(worry) and not mail_of(story, former, worry)
    assert story.readers("left the game") == ["ada"]
    assert story.last("ada")["Subject"] == f"Not delivered: {subject}"


def test_checking_in_reaches_the_one_who_tapped_out(story):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "TAP OUT"))
    former = recast(story)
    admin = Admin(story.game, "safety")
    admin.press(admin.form("/safety", "tap_out"), text=(note := prose(9)))
    assert mail_of(story, former, note) and not story.inbox("ada", note)


def test_a_check_in_with_a_picture_never_reaches_the_new_player(story):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "TAP OUT"))
    recast(story)
    story.do(add_picture, card := fit_for_mail("card.jpg", picture("JPEG")))
    admin = Admin(story.game, "safety")
    page = admin.press(admin.form("/safety", "tap_out"), text=f"{(note := prose(9))}\n\n![]({card.filename})")
    story.catch_up()
    assert not story.inbox("ada", note) and "cannot have a picture" in page.text


def test_the_new_player_cannot_reopen_the_old_ones_tap_out(story):
    story.write("ben", "ada")
    mail = story.last("ada")
    story.send(reply("ada", mail, "TAP OUT"))
    recast(story)
    story.send(reply(NEWCOMER, mail, "REOPEN"))
    assert story.do(safety.is_paused, 1)
    assert not story.inbox("ada", "tapped out")


def test_the_officers_reply_reaches_a_dropout(story):
    worry = story.write("ada", "safety")
    story.do(changes.retire, story.member("ada"), Standing.DEPARTED)
    story.send(reply("safety", story.last("safety", worry), answer := prose(9)))
    assert story.readers(answer) == ["ada"]


def test_a_former_player_can_write_to_the_officer_and_to_no_player(story):
    story.write("ada", "ben")
    recast(story)
    assert story.readers(story.write("ada", "safety")) == ["safety"]
    assert not story.readers(story.write("ada", "ben"))


def test_a_private_reply_to_a_control_who_has_been_replaced_is_stopped_aloud(story):
    word = story.write("north.control", "ada", subject="OOC: a word")
    recast(story, "north.control")
    assert story.send(reply("ada", story.last("ada", word), prose(9))).fate is Fate.ANSWERED
    assert not story.inbox("north.control", word)
    assert "Nobody has been sent it" in story.last("ada")


def test_the_reply_form_leaves_out_whoever_the_group_went_on_without(story):
    story.write("ada", ["ben", "cleo", "ferryman"])
    admin = Admin(story.game, "north.control")
    stale = admin.form("/threads/1", "text")
    story.send(reply_all("ben", story.last("ben"), "TAP OUT"))
    story.go_on_without("ben")

    answer = admin.press(stale, text=(text := prose(9)))
    assert "The thread has changed" in answer.text and not story.readers(text)
    admin.press(admin.form("/threads/1", "text"), text=text)
    assert story.readers(text) == ["ada", "cleo", "control"]


def test_the_officer_can_say_that_a_letter_needs_no_reply(story):
    story.write("ada", "safety", subject="Thank you")
    admin = Admin(story.game, "safety")
    assert "Thank you" in admin.get("/").text
    assert "Needs no reply" in admin.get("/threads/1").text
    admin.submit("/safety/mail/1/no-reply")
    assert "Safety mail to answer" not in admin.get("/").text


def test_a_reopened_tap_out_leaves_today(story):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "TAP OUT"))
    admin = Admin(story.game, "north.control")
    assert "tapped out" in admin.get("/").text
    story.send(reply("ada", story.last("ada"), "REOPEN"))
    assert "tapped out" not in admin.get("/").text


def leave(story, handle):
    story.do(changes.retire, story.member(handle), Standing.DEPARTED)


def anybody_has(story, text):
    return any(story.mail_to(person, text) for person in story.do(lambda work: work.cast.people))


LEAVING = pytest.mark.parametrize("go", [recast, leave])


@LEAVING
def test_a_tap_out_passes_to_the_officer_when_its_liaison_goes(story, go):
    story.write("ben", "ada")
    mail = story.last("ada")
    story.send(reply("ada", mail, f"TAP OUT\n{(why := prose(9))}"))
    acknowledgement = story.last("ada")
    go(story, "north.control")

    for answered in (mail, acknowledgement):
        story.send(reply("ada", answered, more := prose(9)))
        assert story.readers(more) == ["safety"]
    assert why in Admin(story.game, "safety").read("/safety")
    if go is recast:
        assert why not in Admin(story.game, "north.control").read("/safety")


@PRIVATE
def test_private_mail_to_a_post_that_is_empty_is_stopped_aloud(story, staff, subject):
    leave(story, staff)
    assert not anybody_has(story, worry := story.write("ada", staff, subject=subject))
    assert "Nobody has been sent it" in story.last("ada")
    assert "start a new message" not in story.last("ada")
    if staff == "safety":
        assert worry not in Admin(story.game).get("/inbox/1").text


def test_mail_for_an_officer_who_has_left_goes_to_the_next(story):
    story.enrol([("welfare", "Welfare Officer", Role.SAFETY, None, {})])
    leave(story, "safety")
    assert story.readers(story.write("ada", "safety")) == ["welfare"]


@LEAVING
def test_the_answer_to_a_report_reaches_the_one_who_made_it(story, go):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), f"REPORT\n{prose(9)}"))
    story.send(reply("north.control", story.last("north.control"), "What happened?"))
    story.send(reply("ada", story.last("ada"), why := prose(9)))
    reporter = story.member("ada").person_id
    go(story, "ada")
    story.send(reply("north.control", story.last("north.control", why), answer := prose(9)))
    assert mail_of(story, reporter, answer)
    assert go is leave or not story.inbox("ada", why)


@pytest.mark.parametrize("opening, add", [("AS ferryman\n", []), ("", ["ben"])])
def test_no_voice_or_further_reader_takes_a_private_answer_to_the_new_player(story, opening, add):
    worry = story.last("north.control", story.write("ada", "north.control", subject="OOC: a worry"))
    former, answer = recast(story), prose(9)
    story.send(reply("north.control", worry, opening + answer, add=add, quote=False))
    # A further reader would see the private subject, so that answer is stopped altogether.
    assert bool(mail_of(story, former, answer)) != bool(add) and not story.inbox("ada", answer)


@LEAVING
def test_private_mail_that_is_on_its_way_still_goes(story, go):
    player = story.member("ada").person_id
    private, in_game = story.write("safety", "ada"), story.write("ben", "ada")
    go(story, "ada")
    assert mail_of(story, player, private) and not mail_of(story, player, in_game)


def test_a_characters_export_has_nothing_private_of_its_former_player(story):
    story.write("ada", "ben", subject="The wreck")
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "REPORT\nA kestrel."))
    story.write("ada", "control", subject="OOC: an albatross")
    admin, export = Admin(story.game), f"/cast/{story.member('ada').id}/mail"
    assert "kestrel" in admin.get(export).text and "albatross" in admin.get(export).text
    recast(story)
    mbox = admin.get(export).text
    assert "The wreck" in mbox and "kestrel" not in mbox and "albatross" not in mbox


def test_a_letter_released_after_a_recast_still_hides_its_writer(story):
    inbound = story.send(letter("ada", "dov", f"{(text := prose(9))}\n\nYours, {REAL_NAME}"))
    recast(story)
    story.do(held.release, inbound.letter_id)
    assert "Trueborn" not in story.last("dov", text)


def test_a_letter_to_somebody_who_has_just_left_is_not_called_sent(story):
    story.write("ada", "ferryman")
    admin = Admin(story.game, "north.control")
    stale = admin.form("/threads/1", "text")
    leave(story, "ada")
    answer = admin.press(stale, text=(text := prose(9)))
    assert "has left the game" in answer.text and text in answer.text and not anybody_has(story, text)


def test_a_note_for_somebody_who_has_been_erased_is_handed_back(story):
    story.write("ben", "ada")
    story.send(reply("ada", story.last("ada"), "TAP OUT"))
    admin = Admin(story.game, "safety")
    stale = admin.form("/safety", "tap_out")
    erasure.erase(story.game, recast(story))
    answer = admin.press(stale, text=(note := prose(9)))
    assert "has left the game" in answer.text and note in answer.text and not anybody_has(story, note)


def test_the_alert_of_a_former_players_tap_out_does_not_give_the_new_players_address(story):
    story.write("ben", "ada")
    mail = story.last("ada")
    recast(story)
    story.send(reply("ada", mail, "TAP OUT"))
    assert address("ada") not in story.last("north.control", "has tapped out")


@pytest.mark.parametrize("holder, writer", [("ada", "ben"), ("safety", "ada")])
def test_mail_that_bounced_cannot_be_sent_again_to_somebody_who_was_replaced(story, holder, writer):
    story.write(writer, holder)
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.BOUNCED)))
    former = recast(story, holder)
    with pytest.raises(Refusal, match="no undelivered mail"):
        story.do(failures.send_again, former, actor="safety" if holder == "safety" else "control")


@LEAVING
def test_an_answer_to_an_unmarked_farewell_finds_its_writer(story, go):
    farewell, writer = story.write("ada", "north.control", subject="Leaving"), story.member("ada").person_id
    go(story, "ada")
    story.send(reply_all("north.control", story.last("north.control", farewell), answer := prose(9)))
    assert mail_of(story, writer, answer)
    assert go is leave or not story.inbox("ada", farewell)


def test_a_held_letter_from_staff_to_one_player_is_not_released_to_their_successor(story):
    story.write("ben", "cleo")
    waiting = story.send(forward("north.control", story.last("north.control"), "ada", note := prose(9)))
    recast(story)
    assert story.do(held.release, waiting.letter_id).status is Status.REJECTED
    assert not story.inbox("ada", note) and "no longer Ada Marsh" in story.last("north.control")


def test_an_answer_to_a_notice_about_private_mail_goes_to_whoever_had_that_mail(story):
    story.write("ada", "control", subject="OOC: about my liaison")
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.FAILED)))
    story.wait(minutes=1)
    story.send(reply("ada", story.last("ada", "about my liaison"), question := prose(9)))
    assert story.readers(question) == ["control"] and not story.inbox("north.control", "my liaison")


def test_a_private_matter_that_went_on_with_fewer_people_stays_with_them(story):
    story.write("ada", ["north.control", "south.control"], subject="OOC: a worry")
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.FAILED)))
    story.wait(minutes=1)
    story.send(reply("ada", story.last("ada", "a worry"), prose(9), add=["north.control"]))
    story.send(reply("ada", story.last("ada"), more := prose(11)))
    assert story.readers(more) == ["north.control"]


@pytest.mark.parametrize("to", ["north.control", "ferryman"])
def test_private_mail_that_a_control_forwards_to_themselves_stays_closed(story, to):
    story.send(letter("ada", "north.control", f"OOC: {prose(30)}", "My divorce on Friday"))
    story.send(forward("north.control", story.last("north.control"), to))
    other = Admin(story.game, "south.control")
    assert "divorce" not in other.read("/threads?show=all") + other.read("/inbox?show=all")


def test_a_successor_is_not_asked_to_drop_a_conversation_that_was_the_former_players(story):
    mail = story.last("ada", story.write("south.control", "ada", subject="About your absence"))
    former = recast(story)
    story.send(reply("ada", mail, "I'm tapping out."))
    assert mail_of(story, former, "About your absence")[-1]["Subject"] == "You have been heard"
    assert not story.inbox("ada", "About your absence")


def test_a_private_letter_to_ones_own_npc_is_not_called_relayed(story):
    story.send(letter("north.control", "ferryman", f"AS CONTROL\n{prose(9)}", "OOC: a reminder"))
    assert story.last("north.control")["Subject"] == "Who is this for? OOC: a reminder"


def test_an_answer_about_a_readdressed_reply_does_not_go_to_the_writer_who_was_taken_off(story):
    mail = story.last("ada", story.write("control", "ada", subject="OOC: a warning"))
    former = recast(story)
    complaint = reply("ada", mail, prose(9))
    complaint.replace_header("To", address("ben"))
    story.send(complaint)
    story.send(reply("ada", story.mail_to(former)[-1], more := prose(20)))
    assert story.readers(more) == ["safety"]


def test_an_answer_through_a_notice_does_not_reach_the_successor_of_the_control_it_copies(story):
    story.write("ada", "north.control", subject="OOC: a worry")
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.FAILED)))
    story.wait(minutes=1)
    notice = story.last("ada", "a worry")
    recast(story, "north.control")
    story.send(reply("ada", notice, more := prose(11), add=["north.control"]))
    assert not story.readers(more) and story.last("ada")["Subject"].startswith("Not sent")


def test_held_private_mail_to_an_npc_is_not_released_to_whoever_voices_them_next(story):
    story.send(letter("safety", ["ferryman", "nobody"], worry := prose(30), "In confidence"))
    assert not story.readers(worry)
    recast(story, "north.control")
    story.send(reply("safety", story.last("safety", "Not sent yet"), "TRIM"))
    assert not story.readers(worry) and "no longer" in story.last("safety", "Nobody has been sent it")
