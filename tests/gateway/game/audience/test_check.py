"""Private words reach nobody but the people who wrote or were sent them."""

import textwrap

import pytest
from sqlalchemy import update

from gateway.errors import Refusal
from gateway.game import timed_jobs
from gateway.game.audience import check
from gateway.game.casting import changes
from gateway.game.debrief import ending
from gateway.game.debrief.ending import debrief
from gateway.game.handouts import sending
from gateway.game.inbox.intake import Arrival, accept
from gateway.game.inbox.processing import process_waiting
from gateway.game.letters import held, relay, review
from gateway.game.notice_types import DIGEST, REJECTED
from gateway.game.outbox import formatting, notices
from gateway.mail.message import Attachment, Content
from gateway.mail.pictures import fit_for_mail
from gateway.rulesets.tempest import hex_map, news
from gateway.rulesets.tempest.resolution import scenes
from gateway.store.tables.cast import Person
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Letter, Privacy, Status
from gateway.store.tables.outbox import Delivery, Progress
from tests.counting import statements
from tests.gateway.mail.samples import pdf_file, word_file
from tests.ordering_by_mail import opened, order
from tests.pictures import picture
from tests.story import address, follow_up, forward, letter, prose, reply, reply_all
from tests.turning import Table

STOPPED = "has not been sent to anybody"


def complaint(story, words):
    story.send(letter("ada", "safety", words, "A worry"))
    return "safety"


def aside(story, words):
    story.send(letter("ada", "north.control", words, "OOC: a worry"))
    return "north.control"


def report(story, words):
    story.send(reply("ada", story.last("ada", story.write("ben", "ada")), f"REPORT\n\n{words}"))
    return "north.control"


def tap_out(story, words):
    story.send(reply("ada", story.last("ada", story.write("ben", "ada")), f"I am tapping out.\n\n{words}"))
    return "north.control"


def note(story, words):
    story.send(letter("south.control", "north.control", words, "Between us"))
    return "north.control"


def readdressed(sender, mail, to="ben", **options):
    message = reply(sender, mail, "Could we have a word?", **options)
    message.replace_header("To", address(to))
    return message


def copied(sender, mail):
    return reply(sender, mail, "Could we have a word?", add=["ben"])


def forwarded(sender, mail):
    message = forward(sender, mail, "ben")
    message.replace_header("Subject", "OOC: have a look")
    return message


def attached(sender, mail):
    message = letter(sender, "ben", "Have a look.", "OOC: have a look")
    message.add_attachment(mail.message)
    return message


def pasted(sender, words, to="ben"):
    return letter(sender, to, f"Somebody has said: {words} What do you say?", "A question")


@pytest.mark.parametrize("slip", [readdressed, copied, forwarded, attached])
@pytest.mark.parametrize("private", [complaint, aside, report, tap_out, note])
def test_a_slip_is_stopped_and_only_its_writer_is_told(story, private, slip):
    staff = private(story, words := "Ben scares me badly.")
    before = {handle: len(story.inbox(handle)) for handle in ("ada", "ben", "control", staff)}
    flags = story.flags()
    assert story.send(slip(staff, story.last(staff, words))).fate is Fate.ANSWERED
    assert {handle: len(story.inbox(handle)) for handle in before} == before | {staff: before[staff] + 1}
    assert story.flags() == flags
    debrief(story.game)
    assert not story.inbox("ben", words)


@pytest.mark.parametrize("private", [complaint, aside, report, tap_out])
def test_a_pasted_sentence_is_stopped_even_after_the_debrief(story, private):
    staff = private(story, f"{prose(18)} {(sentence := prose(13))} {prose(18)}")
    debrief(story.game)
    row = story.send(pasted(staff, sentence))
    assert not story.inbox("ben", sentence) and STOPPED in story.last(staff)
    assert row.privacy is not Privacy.GAME


def test_a_private_subject_alone_is_stopped(story):
    story.send(letter("ada", "safety", words := prose(9), "Ben frightens me"))
    story.send(readdressed("safety", story.last("safety", words), quote=False))
    assert not story.inbox("ben") and STOPPED in story.last("safety")


@pytest.mark.parametrize("slip", [copied, forwarded, attached])
def test_a_notice_about_private_mail_does_not_carry_its_subject_out(story, slip):
    story.send(letter("ada", "north.control", words := prose(9), "OOC: Ben frightens me"))
    story.send(reply("north.control", story.last("north.control", words), prose(9), quote=False))
    story.do(lambda work: work.session.execute(update(Delivery).values(progress=Progress.FAILED)))
    story.wait(minutes=1)
    story.send(slip("ada", notice := story.inbox("ada", "frightens")[-1]))
    assert notice.addresses("From") == [address("notices")] and not story.inbox("ben")
    assert "frightens" not in story.last("ada", STOPPED)


def test_a_quote_in_the_html_alone_is_stopped(story):
    complaint(story, words := prose(7))
    message = readdressed("safety", story.last("safety", words), quote=False)
    message.replace_header("Subject", "Hello")
    message.add_alternative(f"<p>Could we have a word?</p><blockquote>{words}</blockquote>", subtype="html")
    story.send(message)
    assert not story.inbox("ben")


def test_a_private_file_is_known_by_its_content(story):
    def carrying(message, name):
        message.add_attachment(b"\x00evidence\x01", "application", "octet-stream", filename=name)
        return message

    story.send(carrying(letter("ada", "safety", prose(9), "A worry"), "chat.bin"))
    story.send(carrying(letter("safety", "ben", prose(9), "Hello"), "renamed.bin"))
    assert not story.inbox("ben") and "renamed.bin" in story.last("safety", STOPPED)


def test_a_player_cannot_pass_on_what_staff_told_them_in_private(story):
    words = story.write("north.control", "ada", subject="OOC: about Ben")
    for to in ("ben", "nobody.at.all"):
        story.send(forward("ada", story.last("ada", words), to))
        assert STOPPED in story.last("ada")
    assert story.readers(words) == ["ada"]


@pytest.mark.parametrize("private", [complaint, aside])
def test_staff_may_pass_words_to_staff_and_they_stay_private_there(story, private):
    staff = private(story, words := prose(30))
    assert story.send(forward(staff, story.last(staff, words), "south.control")).privacy is not Privacy.GAME
    assert story.readers(words) == sorted([staff, "south.control"])
    story.send(pasted("south.control", words, "dov"))
    assert not story.inbox("dov", words) and STOPPED in story.last("south.control")


def test_a_player_may_show_a_controls_private_words_to_other_staff(story):
    words = story.write("north.control", "ada", subject="OOC: a warning")
    story.send(pasted("ada", words, "south.control"))
    assert story.readers(words) == ["ada", "south.control"]
    story.send(reply("ada", story.last("ada", story.write("ben", "ada")), f"REPORT\n\nI was told: {words}"))
    assert story.inbox("control", words)


def test_anybody_may_repeat_their_own_words_and_then_they_are_story(story):
    aside(story, poem := prose(30))
    story.send(letter("ada", "ben", poem, "A poem"))
    story.send(reply_all("north.control", story.inbox("north.control", poem)[-1], praise := prose(9)))
    assert story.inbox("ben", praise) and story.inbox("ada", praise)


def test_telling_control_as_well_does_not_open_a_complaint(story):
    story.send(letter("ada", "north.control", words := prose(30)))
    complaint(story, words)
    story.send(pasted("safety", words))
    assert not story.inbox("ben")


def test_story_that_a_private_letter_repeats_is_still_story(story):
    threat = story.write("ben", ["ada", "cleo"])
    complaint(story, f"He wrote this: {threat}")
    story.send(pasted("safety", threat))
    assert len(story.inbox("ben", threat)) == 1


def test_staff_may_quote_a_tap_out_to_the_player_who_made_it(story):
    tap_out(story, words := prose(20))
    story.send(letter("north.control", "ada", f"You said: {words}", "OOC: are you well?"))
    assert story.inbox("ada", words)


def test_a_colleagues_note_may_be_pasted_only_if_it_began_with_share(story):
    note(story, gossip := prose(40))
    story.send(pasted("north.control", gossip))
    assert not story.inbox("ben") and "SHARE" in story.last("north.control", STOPPED)
    for scene in (prose(40), prose(14)):
        note(story, f"SHARE\n\n{scene}")
        story.send(letter("north.control", "ben", scene))
        assert story.inbox("ben", scene)
    story.send(pasted("south.control", gossip, "dov"))
    assert story.inbox("dov", gossip)


def test_a_draft_that_its_author_sends_again_with_share_may_go(story):
    note(story, f"{(gossip := prose(40))}\n\n{(draft := prose(40))}")
    story.send(letter("control", "north.control", f"SHARE\n\n{gossip} {prose(40)}"))
    story.send(letter("north.control", "ben", f"AS Ferryman\n{draft}"))
    assert not story.inbox("ben") and "mail you the draft again" in story.last("north.control", STOPPED)
    note(story, f"SHARE\n\n{draft}")
    story.send(letter("north.control", "ben", f"AS Ferryman\n{draft}"))
    story.send(pasted("north.control", gossip))
    assert story.inbox("ben", draft) and not story.inbox("ben", gossip)


@pytest.mark.parametrize("at_once", [True, False])
def test_a_shared_draft_may_go_though_a_third_control_has_repeated_it(story, at_once):
    draft, remark = prose(40), prose(40)
    note(story, f"SHARE\n\n{draft}" if at_once else draft)
    story.send(letter("control", "north.control", f"{draft}\n\n{remark}"))
    if not at_once:
        note(story, f"SHARE\n\n{draft}\n\n{remark}")
    story.send(pasted("north.control", draft))
    story.send(pasted("north.control", remark))
    assert story.inbox("ben", draft) and not story.inbox("ben", remark)


@pytest.mark.parametrize(
    "phrase",
    [
        "I hope this finds you well, and I am so sorry for the slow reply this week.",
        "Please let me know if there is anything else that I can do to help.",
        "the Ferryman at the Harbour of Seven Bells",
    ],
)
def test_a_stock_phrase_stops_nothing(story, phrase):
    aside(story, f"{phrase} {prose(20)}")
    story.write("ben", "north.control", subject="OOC: a worry")
    story.send(letter("north.control", "ben", f"{phrase} {(news := prose(20))}", "Re: OOC: a worry"))
    assert story.inbox("ben", news)


@pytest.mark.parametrize("writer", ["ben", "south.control"])
def test_a_writer_cannot_probe_for_mail_that_they_never_had(story, writer):
    complaint(story, words := prose(20))
    story.send(pasted(writer, words, "cleo"))
    assert story.inbox("cleo", words)


def test_a_reason_or_a_handout_is_refused(story):
    aside(story, words := prose(20))
    waiting = story.send(letter("ben", "dov", prose(9))).letter_id
    for actor in ("north.control", None):
        with pytest.raises(Refusal, match="private mail"):
            story.do(held.reject, waiting, f"I am told: {words}", actor=actor)
    with pytest.raises(Refusal, match="private mail"):
        story.do(sending.announce, Content("News", words))
    assert story.readers(words) == ["north.control"]


def test_a_digest_cannot_enclose_safety_mail(story):
    complaint(story, words := prose(20))
    enclosed = [Attachment("letter-1.eml", "message/rfc822", story.last("safety", words).raw)]
    values = {"day": "Monday", "count": 0, "left_out": 0, "threads": []}
    with pytest.raises(Refusal, match="private mail"):
        story.do(notices.send, DIGEST, values, [story.member("control")], enclosed=enclosed)


def test_orders_that_a_friend_talked_over_in_private_are_entered(story):
    aside(story, plan := prose(30))
    story.send(letter("ben", "orders", f"ACTION 1: Raid\nEffort: 1\n{plan}\nEND"))
    assert story.inbox("ben")


def test_a_slip_that_an_earlier_release_held_can_never_be_released(story, monkeypatch):
    aside(story, words := prose(30))
    with monkeypatch.context() as earlier:
        earlier.setattr(relay, "find_slip", lambda *_: None)
        row = story.send(readdressed("north.control", story.last("north.control", words)))
    assert row.fate is Fate.HELD
    assert story.do(held.release, row.letter_id, actor="north.control").status is Status.REJECTED
    assert not story.inbox("ben") and STOPPED in story.last("north.control")


def test_the_outbox_refuses_a_letter_that_skipped_the_first_look(story, monkeypatch):
    complaint(story, words := prose(30))
    story.do(review.set_policy, "history", "off")
    monkeypatch.setattr(relay, "_checked", lambda _work, draft: draft)
    assert story.send(readdressed("safety", story.last("safety", words))).fate is Fate.FAILED
    assert not story.inbox("ben")


def test_a_former_players_farewell_is_not_forwarded_to_their_successor(story):
    farewell = story.write("ada", "north.control", subject="Leaving")
    story.do(changes.recast, story.member("ada"), "newcomer@home.example")
    debrief(story.game)
    story.send(forward("north.control", story.last("north.control", farewell), "ada"))
    assert not story.inbox("ada", farewell) and STOPPED in story.last("north.control")


def test_an_ordinary_letter_costs_one_query_and_reads_no_private_mail(story):
    complaint(story, prose(30))
    with statements(story.game) as queries, story.game.reading() as work:
        ben, cleo = work.cast.named("ben"), work.cast.named("cleo")
        queries.clear()
        outgoing = check.Outgoing(
            Content("Hello", prose(30)), [cleo.person_id], ben.person_id, is_letter=True
        )
        assert check.find_slip(work, outgoing) is None
        assert len(queries) == 1 and Letter.text.name not in queries[0]


def test_the_officers_word_to_a_player_carries_no_story_letter_that_they_never_had(story):
    text = story.write("dov", ["control", "safety"])
    story.send(forward("safety", story.last("safety", text), "ben"))
    assert not story.inbox("ben", text)
    assert "Not sent yet" in story.last("safety")["Subject"]


def test_a_private_subject_stays_private_in_a_forward_that_names_no_earlier_mail(story):
    story.send(letter("ada", "safety", prose(30), "Ben frightens me"))
    story.send(letter("safety", "ben", "Could we have a word?", "Fwd: Ben frightens me"))
    assert not story.inbox("ben")
    assert STOPPED in story.last("safety")


def test_a_held_letter_may_enclose_its_writers_own_safety_mail(story):
    own = letter("dov", "safety", prose(30), "A worry")
    own.add_attachment(prose(30), filename="notes.txt")
    story.send(own)
    enclosing = letter("dov", "eve", "This is what I told the Officer.", "Fwd: A worry")
    enclosing.add_attachment(own)
    assert story.send(enclosing).fate is Fate.HELD
    assert story.inbox("south.control", "Held, letter")


def test_a_word_to_one_control_after_a_tap_out_is_private(story):
    mail = story.last("ada", story.write("ben", "ada"))
    story.send(reply("ada", mail, "I'm tapping out."))
    message = reply("ada", mail, reason := prose(20))
    message.replace_header("To", address("control"))
    assert story.send(message).privacy is Privacy.OUT_OF_CHARACTER
    assert story.readers(reason) == ["control"]


def test_private_words_that_reach_nobody_are_closed_in_the_inbox(story):
    story.send(letter("north.control", "ada", words := prose(30), "OOC: a worry"))
    assert story.send(letter("ada", "ada", words, "To keep")).privacy is Privacy.OUT_OF_CHARACTER
    assert story.send(letter("ada", "ada", prose(30), "To keep")).privacy is Privacy.GAME


def test_a_former_control_is_told_that_their_letter_did_not_go(story):
    story.write("ada", "north.control")
    former = story.member("north.control")
    story.do(changes.recast, former, "successor@home.example")
    text = story.write("north.control", "ada")
    assert not story.inbox("ada", text)
    assert story.mail_to(former.person_id, "has not been sent")


def test_an_answer_to_the_receipt_for_a_report_is_as_private_as_the_report(story):
    report(story, prose(9))
    story.send(reply("ada", story.last("ada", "has been passed on"), more := prose(20)))
    story.send(pasted("north.control", more))
    assert story.inbox("north.control", more) and not story.inbox("ben", more)


def test_a_tap_out_in_reply_to_a_former_control_shows_their_successor_nothing_of_theirs(story):
    words = story.write("control", "ada", subject="OOC: between us")
    story.do(changes.recast, story.member("control"), "successor@home.example")
    story.send(reply("ada", story.last("ada", words), "I am tapping out."))
    assert not story.inbox("control", words) and story.inbox("north.control", "has tapped out")


def test_an_answer_about_private_mail_that_reached_nobody_goes_to_the_officer(story):
    story.send(letter("ada", "ada", prose(20), "OOC: North Control frightens me"))
    story.send(reply("ada", story.last("ada", "Who is this for?"), answer := prose(9)))
    assert story.readers(answer) == ["safety"]


def test_a_report_of_a_former_controls_private_letter_goes_to_the_officer(story):
    mail = story.last("dov", story.write("north.control", "dov", subject="OOC: a word"))
    story.do(changes.recast, story.member("north.control"), "successor@home.example")
    story.send(reply("dov", mail, f"REPORT\n\n{(why := prose(9))}"))
    assert story.readers(why) == ["safety"]


@pytest.mark.parametrize("private", [complaint, aside, report, tap_out])
def test_a_short_complaint_is_known_without_its_greeting(story, private):
    words = "Ben keeps asking where I live."
    staff = private(story, f"Hi,\n\n{words}\n\nThanks,\nAda")
    story.send(pasted(staff, words))
    assert not story.inbox("ben", words) and STOPPED in story.last(staff)


def test_one_short_sentence_tells_in_a_complaint_but_not_in_a_long_chat(story):
    complaint(story, f"{prose(18)} {(point := 'Ben is making me really uncomfortable.')} {prose(18)}")
    aside(story, f"{prose(18)} {(wish := 'Happy new year to you and your family.')} {prose(18)}")
    story.send(pasted("safety", point))
    story.send(pasted("north.control", wish))
    assert not story.inbox("ben", point) and story.inbox("ben", wish)


def test_a_thread_may_share_its_subject_and_a_footer_with_private_mail(story):
    footer = "Typed on a tiny keyboard aboard a moving train, so kindly forgive spelling mistakes"
    debrief(story.game)
    story.send(letter("ada", "north.control", f"OOC: is he real?\n\n{footer}", "The Ferryman"))
    asked = story.write("north.control", "cleo", subject="The Ferryman")
    story.send(reply("cleo", story.last("cleo", asked), f"{(answer := prose(9))}\n\n{footer}"))
    story.send(reply("north.control", story.last("north.control", answer), more := prose(9), add=["ben"]))
    assert story.inbox("ben", more)


def test_a_hold_or_late_orders_cannot_probe_for_a_complaint(story):
    table = Table(story)
    complaint(story, words := prose(20))
    complaint(story, plan := prose(20))
    assert story.send(letter("ben", "dov", words)).fate is Fate.HELD
    table.close()
    story.wait(days=30)
    assert (
        story.send(letter("ben", "orders", f"ACTION 1: Raid\nEffort: 1\n{plan}\nEND")).fate is not Fate.FAILED
    )
    assert story.inbox("north.control", plan)


def test_a_notice_that_a_player_asked_about_can_still_be_sent_to_others(story):
    for player in ("ada", "ben"):
        story.do(held.reject, story.send(letter(player, "dov", prose(9))).letter_id, actor="north.control")
        aside(story, f"What does this mean? {story.last(player, 'decided not to send').text}")


def test_a_digest_shows_an_open_letter_that_matches_a_complaint(story):
    story.do(lambda work: setattr(work.session.get_one(Person, work.actor), "digest", True), actor="control")
    story.wait(minutes=1)
    complaint(story, verse := prose(20))
    story.send(letter("cleo", "ben", verse))
    story.wait(days=1)
    assert "digest" in story.last("control", verse)["Subject"]


def test_a_timed_mail_with_private_words_is_withheld_and_its_job_goes_on(story, monkeypatch):
    def job(work):
        for text in (words, harmless):
            notices.send(work, REJECTED, Content("Timed", text), [work.cast.named("ben")])

    complaint(story, words := prose(20))
    harmless = prose(20)
    monkeypatch.setattr(timed_jobs, "JOBS", [job])
    story.wait(minutes=1)
    assert story.readers(words) == ["safety"] and story.readers(harmless) == ["ben"]
    assert story.readers("due to go to Ben Thorne has not been sent") == ["safety"]


def test_text_for_players_is_checked_when_it_is_saved_since_another_control_may_release_it(story):
    table = Table(story)
    for player in ("ada", "ben"):
        table.orders(player, {})
    aside(story, words := prose(20))
    scene = story.do(scenes.gather, 1, [(table.id("ben"), 1)])
    for save in (
        lambda: table.save("ben", outcome=words, actor="north.control"),
        lambda: story.do(scenes.write, 1, scene, text=words, actor="north.control"),
        lambda: story.do(news.save, table.turn, {"North": words}, actor="north.control"),
        lambda: story.do(hex_map.save_hex, hex_map.MapRow("A3", "Port", words), actor="north.control"),
    ):
        with pytest.raises(Refusal, match=r"Nothing was saved.*private mail"):
            save()
    table.save("ada", outcome=words, actor="north.control")


def test_a_refused_release_says_whose_result_to_change(story):
    table = Table(story)
    table.orders("ben", {})
    table.resolve("ben", "E6", outcome=(words := prose(20)))
    aside(story, words)
    with pytest.raises(Refusal, match="Ben Thorne’s result stops the release"):
        table.release()


def test_a_private_photo_cannot_be_added_to_a_text_for_players(story):
    message = letter("ada", "north.control", prose(9), "OOC: look")
    message.add_attachment(photo := picture("JPEG"), "image", "jpeg", filename="me.jpg")
    story.send(message)
    with pytest.raises(Refusal, match="private mail"):
        story.do(formatting.add_picture, fit_for_mail("me.jpg", photo), photo, actor="north.control")


def test_one_refused_chronicle_keeps_back_no_other(story, monkeypatch):
    def chronicle_of(work, player, read):
        yield Attachment("story.txt", "text/plain", (words if player.handle == "ben" else "Fine").encode())

    complaint(story, words := prose(20))
    monkeypatch.setattr(ending, "chronicle_of", chronicle_of)
    with pytest.raises(Refusal, match="but Ben Thorne, whose"):
        debrief(story.game)
    assert not story.inbox("ben") and story.inbox("eve", "story.txt")


@pytest.mark.parametrize("place", ["subject", "quote", "file"])
def test_a_complaint_is_private_outside_its_body_too(story, place):
    words = prose(14)
    body = f"He texted me this:\n\n> {words}" if place == "quote" else "Please help."
    message = letter("ada", "safety", body, words if place == "subject" else "A worry")
    if place == "file":
        message.add_attachment(words, filename="what happened.txt")
    story.send(message)
    story.send(pasted("safety", words))
    assert not story.inbox("ben") and STOPPED in story.last("safety")
    story.send(letter("ada", "cleo", words))
    assert story.inbox("cleo", words)


@pytest.mark.parametrize("threaded", [True, False])
def test_a_notice_does_not_carry_the_subject_of_a_staff_note_to_a_player(story, threaded):
    story.send(letter("north.control", "north.control", prose(9), "Ben is the traitor"))
    slip = forward("north.control", notice := story.last("north.control", "Who is this for?"), "ada")
    if threaded:
        slip["In-Reply-To"] = notice["Message-ID"]
    story.send(slip)
    assert not story.inbox("ada", "traitor")
    assert story.last("north.control")["Subject"] == "Your last message was not sent"


def test_forwarding_a_note_to_a_colleague_does_not_make_its_subject_ones_own(story):
    story.send(letter("south.control", "north.control", prose(9), "Ben is the traitor"))
    story.send(passed_on := forward("north.control", story.last("north.control"), "control"))
    slip = letter("north.control", ["control", "ada"], prose(9), f"Re: {passed_on['Subject']}")
    slip["In-Reply-To"] = passed_on["Message-ID"]
    story.send(slip)
    assert not story.inbox("ada", "traitor")
    assert story.last("north.control")["Subject"] == "Your last message was not sent"


def docx(words):
    return word_file(f"<w:p><w:r><w:t>{words}</w:t></w:r></w:p>")


def pdf(words):
    return pdf_file(*textwrap.wrap(words, 60))


@pytest.mark.parametrize("document", [docx, pdf])
@pytest.mark.parametrize("to, subject", [("safety", "A worry"), ("north.control", "OOC: a worry")])
def test_text_pasted_from_a_complaint_in_a_document_is_stopped(story, to, subject, document):
    message, words = letter("ada", to, "It is all in the file.", subject), prose(40)
    message.add_attachment(document(words), "application", "octet-stream", filename=f"a.{document.__name__}")
    story.send(message)
    story.send(pasted(to, words))
    assert not story.inbox("ben") and STOPPED in story.last(to)


def arrives(story, message):
    """Route a message, and read no attachment."""
    with story.game.writing() as work:
        accept(work, Arrival(message.as_bytes(), envelope_from="someone@home.example", trusted=True))
    while process_waiting(story.game):
        pass


def aside_in_a_file(story):
    message = letter("ada", "north.control", "It is all in the file.", "OOC: a worry")
    message.add_attachment(docx(words := prose(40)), "application", "octet-stream", filename="a.docx")
    arrives(story, message)
    assert story.inbox("north.control", "all in the file")
    return words


def test_staff_mail_waits_until_their_private_files_are_read_and_nobody_elses_does(story):
    words = aside_in_a_file(story)
    arrives(story, pasted("north.control", words))
    for writer in ("north.control", "south.control", "ada"):
        arrives(story, letter(writer, "ben", f"Good morning from {writer}."))
    assert len(story.inbox("ben")) == 2 and not story.inbox("ben", "from north.control")
    story.catch_up()
    assert story.inbox("ben", "from north.control") and not story.inbox("ben", words)
    assert STOPPED in story.last("north.control")


def test_a_handout_is_put_off_until_its_writers_private_files_are_read(story):
    words = aside_in_a_file(story)
    with pytest.raises(Refusal, match="still reading"):
        story.do(sending.brief, Content("", words), story.member("ben"), actor="north.control")


def held_alert(story):
    """Have Ada's letter to Ben held for her briefing. Return her own words, and Control's alert."""
    story.brief("ada", secret := prose(60))
    story.send(letter("ada", "ben", f"{(own := prose(20))}\n\n{secret}"))
    return own, story.last("north.control", "HELD.").text


def test_what_an_alert_reports_cannot_be_pasted_to_a_player_even_by_way_of_a_note(story):
    report = held_alert(story)[1].partition("The passage:")[0]
    story.send(pasted("north.control", report, "south.control"))
    for writer in ("north.control", "south.control"):
        story.send(pasted(writer, report))
        assert STOPPED in story.last(writer)
    assert not story.inbox("ben")


def test_the_held_letter_in_an_alert_may_be_pasted_to_its_own_readers_alone(story):
    own, _ = held_alert(story)
    for to in ("ada", "ben", "cleo"):
        story.send(pasted("north.control", f"REJECT - do not send it.\n\nThe letter:\n\n{own}", to))
    assert story.inbox("ada", own) and story.inbox("ben", own) and not story.inbox("cleo")


def test_an_alerts_wording_and_the_delivered_story_in_it_are_no_secret(story):
    own, alert = held_alert(story)
    wording = alert[alert.index("Reply with one word") : alert.index("The letter:")]
    story.do(held.release, story.flags()[0].letter_id)
    for words in (wording, own):
        story.send(pasted("north.control", words, "cleo"))
        assert story.inbox("cleo", words)


def test_a_paste_from_an_alert_is_stopped_again_when_a_second_try_quotes_it(story):
    own, _ = held_alert(story)
    story.send(first_try := pasted("north.control", own, "cleo"))
    story.send(follow_up("north.control", first_try, "Did you get this?"))
    assert STOPPED in story.last("north.control") and not story.inbox("cleo")


def test_an_alert_that_is_copied_from_the_top_reaches_no_player(story):
    held_alert(story)
    subject = story.last("north.control", "HELD.")["Subject"]
    story.send(letter("north.control", "ada", f"{subject}\n\nHELD."))
    assert STOPPED in story.last("north.control") and not story.inbox("ada", subject)


def test_a_private_letter_of_two_short_lines_cannot_be_quoted_to_another_player(story):
    for writer, text in (("ben", "A question."), ("ada", "Hello\n\nIt's Dov.")):
        story.send(letter(writer, "safety", text, "A question"))
    story.send(reply("safety", story.last("safety"), prose(9), add=["ben"]))
    assert STOPPED in story.last("safety") and not story.inbox("ben", "Dov")


def test_a_reply_may_quote_the_same_heading_as_a_held_letter(story):
    story.write("ada", "ben")
    first = story.last("ben")
    onward = follow_up("ben", first.message, prose(9))
    onward.replace_header("To", address("dov"))
    assert story.send(onward).fate is Fate.HELD
    answer = follow_up("north.control", first.message, prose(9))
    answer.replace_header("To", address("ada"))
    assert story.send(answer).fate is Fate.RELAYED


def test_status_cannot_be_pasted_to_a_player(story):
    held_alert(story)
    story.send(letter("north.control", "orders", "STATUS"))
    story.send(pasted("north.control", story.last("north.control").text, "cleo"))
    assert STOPPED in story.last("north.control") and not story.inbox("cleo")


def test_one_sentence_of_an_alert_does_not_say_who_tapped_out(story):
    staff = tap_out(story, prose(9))
    who, advice = story.last(staff, "has tapped out").text.split("\n")[0].split(". ", 1)
    story.send(pasted(staff, f"{who}.", "cleo"))
    assert STOPPED in story.last(staff) and not story.inbox("cleo")
    assert story.send(pasted(staff, f"{who}.", "south.control")).privacy is not Privacy.GAME
    assert story.send(pasted(staff, advice, "cleo")).fate is Fate.RELAYED
    # A Control who never had the alert learns nothing by guessing it.
    assert story.send(pasted("control", f"{who}.", "cleo")).fate is Fate.RELAYED


def test_late_orders_in_an_alert_may_be_pasted_to_their_own_player_alone(story):
    opened(story).wait(days=7)
    order(story, f"ACTION 1: Raid the customs house\nEffort: 2\n{(plan := prose(20))}\nEND")
    assert plan in story.last("north.control", "Late orders")
    assert story.send(pasted("north.control", plan, "ben")).fate is Fate.ANSWERED
    assert story.send(pasted("north.control", plan, "ada")).fate is Fate.RELAYED


def test_what_was_left_out_of_a_reason_may_still_be_sent_by_its_writer(story):
    held_alert(story)
    story.send(reply("north.control", story.last("north.control"), f"REJECT\n\nNo.\n\n{(more := prose(20))}"))
    assert more in story.last("north.control", "left out")
    assert story.send(pasted("north.control", more, "ada")).fate is Fate.RELAYED


def test_a_briefing_that_a_player_encloses_in_private_is_still_story(story):
    file = Attachment("lore.docx", "application/octet-stream", docx(words := prose(40)))
    story.do(sending.brief, Content("", prose(9), attachments=(file,)), story.member("ada"))
    message = letter("ada", "north.control", "What does this mean?", "OOC: a question")
    message.add_attachment(file.content, "application", "octet-stream", filename="lore.docx")
    story.send(message)
    assert story.send(pasted("north.control", words)).fate is not Fate.ANSWERED


def test_an_answer_to_any_notice_that_follows_a_report_is_more_of_the_report(story):
    report(story, prose(9))
    for _ in range(2):
        story.send(reply("ada", story.last("ada"), more := prose(20), quote=False))
    assert story.send(pasted("north.control", more)).fate is Fate.ANSWERED
    assert not story.inbox("ben", more)


def test_a_letter_is_checked_once(story, monkeypatch):
    checks = []
    monkeypatch.setattr(check._Check, "slips", lambda self: checks.append(self) or ())
    story.write("ada", "ben")
    assert len(checks) == 1


def test_a_short_line_from_a_colleagues_note_may_be_repeated(story):
    note(story, line := "Orders close Sunday at nine sharp.")
    story.send(letter("north.control", "ben", line))
    assert story.inbox("ben", line)


def test_a_private_word_to_a_player_is_closed_even_if_it_never_becomes_a_letter(story):
    story.write("ben", "dov")
    message = readdressed("north.control", story.last("north.control", "Held, letter"))
    message.replace_header("Subject", "OOC: about your letter")
    row = story.send(message)
    assert row.letter_id is None and row.privacy is Privacy.OUT_OF_CHARACTER


def test_staff_may_have_the_same_disclaimer_as_a_held_letter(story):
    disclaimer = (
        "This email and any files transmitted with it are confidential and intended solely for the use of "
        "the individual to whom they are addressed. The University accepts no liability for any virus."
    )
    assert story.send(letter("ada", "dov", f"{prose(20)}\n\n{disclaimer}")).fate is Fate.HELD
    assert story.send(letter("north.control", "cleo", f"{prose(9)}\n\n{disclaimer}")).fate is Fate.RELAYED


def test_a_reason_that_one_control_gave_is_no_secret_from_the_players_of_another(story):
    held_alert(story)
    story.send(reply("north.control", story.last("north.control"), f"REJECT\n\n{(reason := prose(20))}"))
    assert story.send(pasted("south.control", reason, "eve")).fate is Fate.RELAYED


def test_pause_does_not_wait_for_private_files(story):
    story.send(letter("cleo", "ben", "OOC: I'm not comfortable with this, can we stop?"))
    aside_in_a_file(story)
    arrives(story, reply("north.control", story.last("north.control", "all right?"), "PAUSE"))
    assert story.inbox("cleo", "is paused")


def test_a_reason_that_was_given_to_a_colleague_is_a_note_between_staff(story):
    story.send(letter("north.control", ["ada", "dov"], prose(9)))
    story.send(reply("control", story.last("control", "HELD."), f"REJECT\n\n{(reason := prose(20))}"))
    assert story.inbox("north.control", reason)
    assert story.send(pasted("north.control", reason, "ben")).fate is Fate.ANSWERED
