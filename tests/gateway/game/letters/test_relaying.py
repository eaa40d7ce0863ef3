from io import BytesIO

import pytest

from gateway.game.debrief.chronicle import LettersRead, chronicle_of
from gateway.game.letters import held
from gateway.store.tables.cast import Character, Person, Standing
from gateway.store.tables.inbox import Fate
from tests.story import REAL_NAME, address, follow_up, letter, prose, real, reply, reply_all


def test_missing_controls_are_added_once_and_visibly(story):
    text = story.write("ada", "ben", cc=["control"])
    assert story.readers(text) == ["ben", "control", "north.control"]
    assert story.last("ben").addresses("Cc") == [address("control"), address("north.control")]


def test_the_controls_of_both_regions_are_added(story):
    story.introduce("ada", "dov")
    assert story.readers(story.write("ada", "dov")) == ["control", "dov", "north.control", "south.control"]


def test_a_letter_goes_out_under_the_characters_name(story):
    message = letter("ada", "ben", f"Hello.\n\nOn Monday, {REAL_NAME} <{real('ada')}> wrote:\n> Earlier.")
    message["X-Originating-IP"] = "192.0.2.7"
    story.send(message)
    mail = story.last("ben")
    assert mail["From"] == f"Ada Marsh <{address('ada')}>"
    for secret in (real("ada"), REAL_NAME, "192.0.2.7", message["Message-ID"].strip("<>")):
        assert secret not in mail
    assert not mail["Auto-Submitted"]


def test_html_and_attachments_arrive_intact(story):
    message = letter("ada", "ben", "See the tide table.")
    message.add_alternative("<p>See the <b>tide</b> table.</p>", subtype="html")
    message.add_attachment(b"High water at six.", maintype="text", subtype="plain", filename="tides.txt")
    assert story.send(message).fate is Fate.RELAYED
    mail = story.last("ben")
    assert "<b>tide</b>" in mail.html
    [attached] = mail.message.iter_attachments()
    assert (attached.get_filename(), attached.get_content().strip()) == ("tides.txt", "High water at six.")


def test_each_writer_sees_their_own_ids_and_nobody_elses(story):
    first = letter("ada", ["ben", "cleo"], prose(10))
    story.send(first)
    relayed = story.last("ben")
    story.send(reply_all("ben", relayed, prose(10)))
    assert story.last("ada")["In-Reply-To"] == first["Message-ID"]
    assert story.last("cleo")["In-Reply-To"] == relayed["Message-ID"]


def test_a_reply_with_no_ids_finds_its_thread_by_subject(story):
    story.write("ada", "ben", subject="The wreck")
    story.send(letter("ben", "ada", prose(10), "RE: The wreck"))
    assert story.last("ada")["In-Reply-To"]


def test_only_controls_copies_carry_the_tag(story):
    story.write("ada", "ben", subject="The wreck")
    assert story.last("ben")["Subject"] == "The wreck"
    assert not story.last("ben")["X-Tempest-Regions"]
    assert story.last("control")["Subject"] == "The wreck [Ada Marsh, Ben Thorne]"
    assert story.last("control")["X-Tempest-Characters"] == "ada, ben"


def test_ones_own_address_in_capitals_is_dropped(story):
    text = story.write("ada", "ben", cc=[address("ada").upper(), real("ada").upper()])
    assert story.readers(text) == ["ben", "control", "north.control"]
    assert not story.flags()


def test_a_real_address_in_cc_gets_nothing_and_control_is_told(story):
    text = story.write("ada", "ben", cc=[real("cleo")])
    assert story.readers(text) == ["ben", "control", "north.control"]
    assert real("cleo") not in story.last("ben")
    assert [(flag.policy, flag.held) for flag in story.flags()] == [("outside", False)]


def test_copies_of_one_letter_reach_each_reader_once(story):
    message = letter("ada", ["ben", "cleo"], text := prose(20))
    fates = [story.send(message, [handle]).fate for handle in ("ben", "cleo", "ben")]
    assert fates == [Fate.RELAYED, Fate.IGNORED, Fate.IGNORED]
    assert story.readers(text) == ["ben", "cleo", "control", "north.control"]


def test_a_reused_message_id_is_still_a_new_letter(story):
    first, second = letter("ada", "ben", prose(9)), letter("ada", "ben", text := prose(9))
    second.replace_header("Message-ID", first["Message-ID"])
    story.send(first)
    story.send(second)
    assert story.inbox("ben", text)


def test_a_bcc_in_a_later_copy_is_held_alone(story):
    message = letter("ada", "ben", text := prose(20))
    story.send(message, ["ben"])
    story.send(message, ["cleo"])
    story.send(message, ["cleo"])
    [flag] = story.flags()
    assert (flag.policy, flag.held) == ("bcc", True)
    assert not story.inbox("cleo")
    alerted = story.readers(text)
    story.do(held.release, flag.letter_id)
    assert story.readers(text) == sorted([*alerted, "cleo"]) and alerted.count("ben") == 1


@pytest.mark.parametrize("header, value", [("Auto-Submitted", "auto-replied"), ("X-Tempest-Loop", None)])
def test_automatic_and_looping_mail_is_neither_relayed_nor_answered(story, header, value):
    story.write("ada", "ben")
    mail = story.last("ben")
    away = reply_all("ben", mail, text := prose(9))
    away[header] = value or mail[header]
    assert story.send(away).fate is Fate.IGNORED
    assert not story.readers(text)
    assert len(story.inbox("ben")) == 1


def test_letters_over_the_hourly_limit_wait_in_order_and_others_pass(story_with):
    story = story_with(sender_hourly_limit="2")
    texts = [story.write("ada", "ben") for _ in range(4)]
    assert len(story.inbox("ben")) == 2
    assert story.inbox("cleo", story.write("ben", "cleo"))
    story.wait(minutes=61)
    assert [text in mail for text, mail in zip(texts, story.inbox("ben"), strict=True)] == [True] * 4


def test_a_control_on_the_digest_gets_only_what_is_addressed_to_them(story):
    with story.game.writing() as work:
        work.session.get(Person, work.cast.named("north.control").person_id).digest = True
    assert story.readers(story.write("ada", "ben")) == ["ben", "control"]
    assert story.readers(story.write("ada", "ferryman")) == ["control", "north.control"]


def test_a_letter_to_the_dead_tells_only_control(story):
    with story.game.writing() as work:
        work.session.get(Character, work.cast.named("ben").id).standing = Standing.DEAD
    assert story.readers(story.write("ada", "ben")) == ["control", "north.control"]
    assert not story.inbox("ada")
    assert [flag.policy for flag in story.flags()] == ["absent"]
    assert story.send(letter("ben", "ada", prose(9))).fate is Fate.FOR_CONTROL


class TestOnePlainMailbox:
    @pytest.fixture
    def story(self, story_with):
        story = story_with(mailbox_name="game", fixed_from="true")
        story.write("ada", "game+ben", subject="The wreck")
        return story

    def test_the_character_is_in_reply_to(self, story):
        mail = story.last("ben")
        assert mail["From"] == f"Ada Marsh <{address('game')}>"
        assert mail.addresses("Reply-To") == [address("game+ada")]

    @pytest.mark.parametrize("name, arrives", [("Ada Marsh", True), ("", True), ("Cleo Wren", False)])
    def test_a_reply_to_the_bare_address_is_routed_only_when_it_is_plain(self, story, name, arrives):
        message = reply("ben", story.last("ben"), text := prose(9))
        message.replace_header("To", f"{name} <{address('game')}>")
        story.send(message)
        assert bool(story.readers(text)) is arrives
        assert ("Who is this for?" in story.last("ben")["Subject"]) is not arrives

    @pytest.mark.parametrize("name, arrives", [("Our game", True), ("Dov Ferré", True), ("Cleo Wren", False)])
    def test_the_bare_address_beside_the_senders_own_adds_nobody(self, story, name, arrives):
        """Ben knows Cleo, and may have meant to add her. He has never heard of Dov."""
        story.send(reply("ben", story.last("ben"), text := prose(9), add=[f"{name} <{address('game')}>"]))
        assert story.readers(text) == (["ada", "control", "north.control"] if arrives else [])

    def test_the_writer_is_named_in_the_text_too_since_an_app_may_show_a_saved_name(self, story):
        rich = reply("ben", story.last("ben"), text := prose(9))
        rich.add_alternative(f"<html><body><p>{text}</p></body></html>", subtype="html")
        story.send(rich)
        mail = story.last("ada", text)
        assert mail.text.startswith(f"A letter from Ben Thorne\n\n{text}")
        assert mail.html.index("A letter from Ben Thorne") < mail.html.index(text)
        page = story.do(
            lambda work: next(chronicle_of(work, story.member("ada"), LettersRead(BytesIO())))
        ).content.decode()
        assert text in page and "A letter from" not in page
        story.send(reply_all("ada", mail, answer := prose(9)))
        assert story.inbox("ben", answer) and not story.flags()


def test_reply_all_does_not_flag_the_dead_again_and_again(story):
    story.write("ada", ["ben", "cleo"])
    with story.game.writing() as work:
        work.session.get_one(Character, work.cast.named("cleo").id).standing = Standing.DEAD
    story.send(reply_all("ben", story.last("ben"), prose(9)))
    assert not story.flags()


@pytest.mark.parametrize("words", ["reacted via", "a réagi depuis"])
def test_an_emoji_reaction_does_not_give_a_first_name_away(story, words):
    story.write("ada", "ben")
    message = reply("ben", story.last("ben"), f"👍\n\nSam {words} Gmail")
    message.add_alternative(
        f'<p>👍</p><p>Sam {words} <a href="https://x.example">Gmail</a></p>', subtype="html"
    )
    story.send(message)
    assert f"Ben Thorne {words} Gmail" in story.last("ada")
    assert "Sam " not in story.last("ada").text + story.last("ada").html


@pytest.mark.parametrize("filed_as", ["Robin Friend", '"Friend, Robin"', "Thorne"])
def test_a_name_from_the_writers_address_book_is_not_quoted_to_others(story, filed_as):
    own = letter("ada", "ben", prose(9), cc=["cleo"])
    own.replace_header("To", f"{filed_as} <{address('ben')}>")
    story.send(own)
    message = follow_up("ada", own, "One more thing.")
    link = f'<a href="mailto:{address("ben")}">{address("ben")}</a>'
    message.add_alternative(f"<p>One more thing.</p><b>To:</b> {filed_as} &lt;{link}&gt;", subtype="html")
    story.send(message)
    assert "Robin" not in story.last("cleo")
    assert "Ben Ben" not in story.last("cleo")
    assert "Ben Thorne" in story.last("cleo").text


def test_letters_that_differ_only_in_their_html_are_two_letters(story):
    for text in (prose(9), prose(9)):
        message = letter("ada", "ben", "Please view this in HTML.")
        message.replace_header("Message-ID", "<always@home.example>")
        message.add_alternative(f"<p>{text}</p>", subtype="html")
        story.send(message)
        assert story.inbox("ben", text)


def test_the_bare_address_under_a_name_that_outlook_has_quoted_finds_its_reader(story_with):
    story = story_with(fixed_from="true", mailbox_name="game")
    story.write("ada", "game+ben")
    message = reply("ben", story.last("ben"), text := prose(9))
    message.replace_header("To", f"\"'Ada Marsh'\" <{address('game')}>")
    story.send(message)
    assert story.inbox("ada", text)
