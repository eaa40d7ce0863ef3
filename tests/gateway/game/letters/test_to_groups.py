from contextlib import closing

import pytest

from gateway.errors import Refusal
from gateway.game.cast import groups
from gateway.game.casting import changes
from gateway.game.handouts import sending
from gateway.game.handouts.sending import due_to
from gateway.game.letters import held
from gateway.mail.message import Content
from gateway.store.tables.cast import Standing
from gateway.store.tables.letters import Kind
from tests.story import Story, address, follow_up, forward, letter, prose, reply, reply_all

PLAYERS = {"ada", "ben", "cleo", "dov", "eve"}


def join(story, groups, *handles):
    for handle in handles:
        story.do(changes.describe, story.member(handle), pronouns="", about="", in_groups=groups)


@pytest.fixture
def story(story):
    join(story, "Dreamers", "ada", "dov", "ferryman")
    return story


def players(story, text):
    return [handle for handle in story.readers(text) if handle in PLAYERS]


def assert_nothing_shows(story):
    for handle, hidden in (("ada", ("dov", "south")), ("dov", ("ada@", "ada m", "ferryman"))):
        seen = " ".join(mail.everything for mail in story.inbox(handle)).lower()
        assert [word for word in ("dreamers", *hidden) if word in seen] == []


def test_each_member_of_a_secret_group_seems_to_be_the_only_reader(story):
    story.do(sending.welcome)
    dream = story.write("control", "dreamers")
    assert players(story, dream) == ["ada", "dov"]
    assert story.last("ada", dream).addresses("To", "Cc") == ["ada@isles.example"]
    assert story.last("south.control", dream).addresses("To") == ["dreamers@isles.example"]
    story.send(reply_all("ada", story.last("ada", dream), answer := prose(20)))
    story.send(reply_all("control", story.last("control", answer), comfort := prose(20)))
    assert (story.inbox("dov", answer), players(story, comfort)) == ([], ["ada"])
    for handle in ("ada", "dov"):
        story.send(letter(handle, "orders", "STATUS"))
    assert_nothing_shows(story)
    assert story.flags() == []


def test_a_follow_up_does_not_quote_the_groups_name(story):
    first = letter("control", "dreamers", prose(20))
    first.replace_header("To", "Dreamers <dreamers@isles.example>")
    story.send(first)
    story.send(follow_up("control", first, more := prose(20)))
    assert players(story, more) == ["ada", "dov"]
    assert "would have given a secret group away" in story.last("control")
    assert_nothing_shows(story)


def test_one_members_answer_is_not_quoted_to_the_rest(story):
    story.send(reply("ada", story.last("ada", story.write("control", "dreamers")), "Who is there?"))
    story.send(reply("control", story.last("control", "Who is there?"), more := prose(20), add=["dreamers"]))
    # Control left Ada in To, and is asked before Dov sees her.
    story.send(reply("control", story.last("control", "have not all met"), "CONFIRM"))
    assert story.inbox("dov", "Who is there?") == []
    assert story.last("dov", more).text.strip() == more


def test_a_typed_address_is_taken_out_unless_the_player_typed_it_first(story):
    story.send(letter("control", "ben", "Never write to dreamers@isles.example again."))
    assert "Never write to [address removed] again." in story.last("ben")
    story.send(letter("cleo", "control", "Is dreamers@isles.example anybody?"))
    story.send(reply("control", story.last("control", "anybody?"), "Who can say."))
    assert "Is dreamers@isles.example anybody?" in story.last("cleo")


@pytest.mark.parametrize("writer", ["ada", "ben"])
def test_to_a_player_it_is_an_address_that_does_not_exist(story, writer):
    notices = set()
    for handle in ("dreamers", "north", "everyone", "nobody"):
        assert players(story, story.write(writer, handle)) == []
        notices.add(story.last(writer).text.replace(f"{handle}@", "@"))
    assert len(notices) == 1


def test_a_tap_out_shows_no_member_that_there_are_others(story):
    dream = story.write("north.control", "dreamers", subject="Sleep")
    story.send(reply("ada", story.last("ada", dream), "Tap out."))
    assert story.inbox("dov", "paused") == []


def test_answers_to_a_circular_are_separate_conversations(story):
    story.send(letter("north.control", "everyone", f"AS ferryman\n\n{(call := prose(20))}"))
    for handle in ("ada", "dov"):
        story.send(reply(handle, story.last(handle, call), f"{handle} is coming."))
        story.send(reply("north.control", story.last("north.control", "is coming"), prose(9)))
    story.send(reply("ada", story.last("ada"), "Tap out."))
    story.send(reply("dov", story.last("dov"), more := prose(9)))
    assert story.inbox("north.control", more) and story.inbox("dov", "paused") == []


def test_staff_reach_a_region_or_everyone_and_introduce_nobody(story):
    story.do(changes.retire, story.member("cleo"), Standing.DEPARTED)
    assert players(story, story.write("north.control", "south")) == ["dov", "eve"]
    assert players(story, story.write("control", "everyone")) == ["ada", "ben", "dov", "eve"]
    assert story.flags() == []
    assert players(story, story.write("ada", "eve")) == []


def test_a_blind_copy_to_a_group_may_arrive_after_its_letter(story):
    message = letter("control", "ben", text := prose(20))
    for envelope in (["ben"], ["dreamers"], ["dreamers"]):
        story.send(message, envelope)
    assert players(story, text) == ["ada", "ben", "dov"]
    assert story.flags() == []


def test_a_held_letter_to_a_group_is_still_blind_when_released(story):
    text = story.write("control", ["dreamers", "nobody"])
    story.do(held.trim, story.flags()[0].letter_id)
    assert players(story, text) == ["ada", "dov"]
    assert story.last("dov").addresses("To") == ["dov@isles.example"]
    assert_nothing_shows(story)


def test_an_announcement_shows_the_members_of_an_open_group_only(story):
    def announce(text):
        story.do(
            lambda work: sending.hand_out(
                work, sending.audience_named(work, Kind.ANNOUNCEMENT, "Dreamers"), Content("News", text)
            )
        )
        return story.last("ada", text)["To"]

    assert "dov@" not in announce("Sleep on.")
    story.do(groups.set_open, "dreamers", True)
    assert "dov@" in announce("Wake up.")


@pytest.mark.parametrize("name", ["north", "Ben", "Everyone", "orders", "夢"])
def test_a_group_cannot_take_an_address_that_means_something_else(story, name):
    with pytest.raises(Refusal, match="address"):
        join(story, name, "eve")


def test_an_open_groups_members_are_contacts_and_may_write_to_it(story):
    early = story.write("ada", "dreamers")
    story.do(groups.set_open, "dreamers", True)
    assert players(story, early) == ["dov"]
    story.send(reply_all("dov", story.last("dov", early), answer := prose(20)))
    assert players(story, answer) == ["ada"]
    assert players(story, story.write("ben", "dreamers")) == []
    story.send(letter("dov", "orders", "STATUS"))
    assert "To reach all of Dreamers: dreamers@isles.example" in story.last("dov")


def test_a_group_that_empties_starts_secret_again(story):
    story.do(groups.set_open, "dreamers", True)
    join(story, "", "ada", "dov", "ferryman")
    join(story, "Dreamers", "ben", "eve")
    assert players(story, story.write("ben", "eve")) == []


def test_an_announcement_to_a_group_is_its_secret_and_is_due_to_nobody_else(story):
    to = story.do(sending.audience_named, Kind.ANNOUNCEMENT, "dreamers")
    story.do(sending.hand_out, to, Content("", text := prose(60)))
    assert players(story, text) == ["ada", "dov"]
    assert [due.handouts for due in story.do(due_to)] == [[]] * 5
    story.send(letter("ada", "ben", text))
    assert story.inbox("ben") == [] and len(story.flags()) == 1
    assert_nothing_shows(story)


@pytest.mark.parametrize("rules", ["letters", "pangolune"])
def test_other_games_tell_a_player_of_open_groups_and_describe_their_contacts(tmp_path, rules):
    with closing(Story(tmp_path, rules=rules)) as story:
        for handle in ("ada", "ben"):
            story.do(changes.describe, story.member(handle), pronouns="xe", about="", in_groups="Crew; Cult")
        story.do(groups.set_open, "crew", True)
        story.do(sending.welcome)
        assert "Ben Thorne (xe)" in story.last("ada") and "crew@" in story.last("ada")
        story.send(letter("ada", "orders", "STATUS"))
        assert "To reach all of Crew: crew@isles.example" in story.last("ada")
        assert not story.inbox("ada", "Cult") and not story.inbox("cleo", "Crew")


@pytest.mark.parametrize("blind", ["south", "dreamers", "dov"])
def test_a_blind_reader_is_shown_no_stranger_until_control_confirms(story, blind):
    message = letter("control", ["ben"] if blind == "dov" else ["ben", blind], text := prose(12))
    story.send(message, ["ben", blind])
    assert not story.inbox("dov", "ben@")
    story.send(reply("control", story.last("control", "have not all met"), "CONFIRM"))
    story.send(reply_all("dov", story.last("dov", text), answer := prose(9)))
    assert story.inbox("ben", answer)


def test_a_blind_reader_who_has_met_those_named_holds_nothing(story):
    story.send(letter("control", ["ben", "north"], text := prose(12)))
    assert story.inbox("cleo", text) and not story.flags()


def test_an_npc_in_a_secret_group_is_not_on_its_letters(story):
    """Its Control's next word in the thread would be in its voice, which shows that it is a member."""
    text = story.write("control", "dreamers")
    message = reply("north.control", story.last("north.control", text), answer := prose(9), quote=False)
    message.replace_header("To", "ada@isles.example")
    story.send(message)
    assert story.last("ada", answer).addresses("From") == ["north.control@isles.example"]


def test_a_secret_address_is_taken_out_of_the_html_too(story):
    message = letter("control", "ben", "Never write to them again.")
    message.add_alternative(
        '<p>Never write to <a href="mailto:dreamers@isles.example">them</a> again.</p>', subtype="html"
    )
    story.send(message)
    assert "dreamers" not in story.last("ben", "Never write").html


def test_an_attached_mail_that_holds_a_secret_address_is_left_out(story):
    message = letter("control", "ben", "You might like this.", "OOC: a dream")
    message.add_attachment(letter("control", "dreamers", prose(9)))
    message.add_attachment("Nothing secret.", filename="notes.txt")
    story.send(message)
    assert "dreamers" not in story.last("ben", "Nothing secret.")
    assert story.inbox("control", "would have given a secret group away")


def test_an_old_subject_shows_no_stranger_until_control_confirms(story):
    story.send(letter("control", "cleo", text := prose(9), "Re: Your briefing, Dov Ferré"))
    assert not story.inbox("cleo")
    story.send(reply("control", story.last("control", "Not sent yet"), "CONFIRM"))
    assert story.inbox("cleo", text)
    story.send(letter("control", "eve", text := prose(9), "Re: Your briefing, Dov Ferré"))
    assert story.inbox("eve", text)


def test_the_heading_of_an_unsent_letter_shows_no_stranger_until_control_confirms(story):
    story.write("cleo", "control", subject="OOC: a worry")
    first = reply("control", story.last("control", "a worry"), prose(9))
    first.replace_header("To", f"{address('cleo')}, {address('dov')}")
    story.send(first)
    assert not story.inbox("cleo") and not story.inbox("dov")
    second = follow_up("control", first, text := prose(9))
    second.replace_header("To", address("cleo"))
    story.send(second)
    assert not story.inbox("cleo")
    story.send(reply("control", story.last("control", "Not sent yet"), "CONFIRM"))
    assert story.inbox("cleo", text)


def test_an_answer_to_a_subject_that_names_a_stranger_is_not_held(story):
    asked = story.write("cleo", "control", subject="Who is Dov Ferré?")
    story.send(reply("control", story.last("control", asked), text := prose(9)))
    assert story.inbox("cleo", text)


def test_a_forward_that_names_a_member_loses_its_files_with_its_words(story):
    message = forward("control", story.last("control", story.write("cleo", "ada")), "dreamers")
    message.add_attachment(notes := prose(30), filename="notes.txt")
    story.send(message)
    story.send(reply("control", story.last("control", "Not sent yet"), "TRIM"))
    assert players(story, "Look at this.") == ["ada", "dov"]
    assert not players(story, notes)


def test_a_held_letter_hides_a_secret_address_after_its_control_has_left(story):
    story.do(changes.describe, story.member("eve"), pronouns="", about="", in_groups="coven")
    text = f"AS Ferryman\n{(words := prose(9))} Tell coven@isles.example too."
    story.send(letter("north.control", ["ada", "dov"], text))
    story.do(changes.recast, story.member("north.control"), "successor@home.example")
    while holds := [flag for flag in story.flags() if flag.held]:
        story.do(held.release, holds[0].letter_id)
    assert "coven" not in story.last("ada", words)


def test_one_players_guess_at_a_secret_address_does_not_open_it_to_another(story):
    story.send(letter("ben", "north.control", "Is there a dreamers@isles.example?"))
    message = reply("north.control", story.last("north.control"), "Try dreamers@isles.example.", quote=False)
    message.replace_header("To", "cleo@isles.example")
    story.send(message)
    assert "dreamers" not in story.last("cleo", "Try")
