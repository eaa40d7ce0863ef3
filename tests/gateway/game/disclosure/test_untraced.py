"""Secrets that could leave by a side door, and footers that are no secrets."""

import pytest

from gateway.game.disclosure.index import Origin, record, trace
from policies.disclosure.circulation import Text
from policies.letter import Layer, Part
from tests.gateway.game.disclosure.test_disclosure import raised
from tests.gateway.mail.quoting.test_boilerplate import DISCLAIMERS
from tests.story import follow_up, letter, prose, reply, reply_all

HELD = [("history", True)]


def readdressed(own, to, sender="control"):
    message = follow_up(sender, own, prose(12))
    message.replace_header("To", f"{to}@isles.example")
    return message


def answer_to_lost_mail(to, opening, said):
    message = letter("ben", to, f"{prose(12)}\n\n{opening}\n\n{said}", "Re: Lost")
    message["In-Reply-To"] = "<forgotten@isles.example>"
    return message


def attribution(who):
    return f"On Mon, 5 Oct 2026 at 12:00, {who} wrote:"


@pytest.mark.parametrize("subject", ["The vault", "OOC: a word"])
@pytest.mark.parametrize("length", [4, 70])
def test_what_control_wrote_to_one_player_is_held_from_another(story, subject, length):
    story.send(first := letter("control", "ben", secret := prose(length), subject))
    story.send(readdressed(first, "ada"))
    assert not story.inbox("ada")
    story.send(reply("control", story.last("control", "TRIM"), "TRIM"))
    assert story.inbox("ada") and not story.inbox("ada", secret)


def test_control_may_follow_up_and_may_write_the_same_words_to_another(story):
    story.send(first := letter("control", "ben", words := prose(70)))
    story.send(follow_up("control", first, prose(9)))
    story.send(letter("control", "ada", words))
    story.send(readdressed(first, "ada"))
    assert raised(story) == []


def test_the_heading_of_a_reused_letter_shows_no_stranger(story):
    story.send(first := letter("control", "eve", words := prose(70)))
    story.send(letter("control", "ada", words))
    story.send(readdressed(first, "ada"))
    assert raised(story) == [*HELD, ("introduction", True)]


@pytest.mark.parametrize("who", ["Ada Marsh <ada@isles.example>", "Ada Marsh", "nobody@isles.example"])
def test_history_with_no_record_is_held_from_a_reader_whom_it_does_not_name(story, who):
    story.send(answer_to_lost_mail("cleo", attribution(who), prose(5)))
    assert raised(story) == HELD


def test_history_with_no_record_goes_to_those_whom_it_names(story):
    block = "From: ada@isles.example\nSent: 5 October 2026 12:00\nTo: Ben Thorne\n{}Subject: On Cleo Wren"
    older = f"{prose(30)}\n\n{attribution('Dov Ferré <dov@isles.example>')}\n{prose(30)}"
    story.send(answer_to_lost_mail("ada", attribution("Ada Marsh <ada@isles.example>"), older))
    story.send(answer_to_lost_mail(["ada", "cleo"], block.format("Cc: Cleo Wren\n"), prose(30)))
    assert raised(story) == []
    story.send(answer_to_lost_mail(["ada", "cleo"], block.format(""), prose(30)))
    assert raised(story) == HELD


@pytest.mark.parametrize(
    "who", ["Ben Thorne <ben@isles.example>", "Mum <mum@home.example>", "Eve Quill", "Zed Null"]
)
def test_ones_own_words_and_outside_mail_pass_and_an_unmet_name_counts_as_nobodys(story, who):
    story.send(answer_to_lost_mail("cleo", attribution(who), prose(30)))
    assert raised(story) == []


def test_a_forged_quote_cannot_test_what_its_reader_has(story):
    story.brief("cleo", secret := prose(20))
    story.send(answer_to_lost_mail("cleo", attribution("ada@isles.example"), secret))
    assert raised(story) == HELD


def test_a_lost_letter_is_found_above_a_parent_that_is_known(story):
    story.send(first := letter("ben", "ada", prose(20)))
    message = answer_to_lost_mail(["ada", "cleo"], attribution("ada@isles.example"), prose(30))
    message["References"] = first["Message-ID"]
    story.send(message)
    assert raised(story) == HELD


def test_a_reply_to_a_rewritten_message_id_needs_no_names(story):
    story.write("ada", ["ben", "cleo"], 3)
    message = reply_all("ben", story.last("ben"), prose(9))
    message.replace_header("In-Reply-To", "<rewritten@provider.example>")
    story.send(message)
    assert raised(story) == []


def test_colleagues_share_a_disclaimer_but_no_paste_hides_in_it(story):
    story.send(letter("ben", "ada", f"{prose(20)}\n\n{(secret := prose(70))}\n\n{DISCLAIMERS[0]}"))
    story.send(letter("ada", "cleo", f"{prose(20)}\n\n{DISCLAIMERS[0]}"))
    assert raised(story) == []
    story.send(letter("ada", "cleo", f"{prose(20)}\n\n{DISCLAIMERS[0]} {secret.replace('.', '')}"))
    assert raised(story) == [("paste", True)]


def test_a_disclaimer_that_an_earlier_release_indexed_is_no_paste(story):
    def index(work):
        ben, ada = work.cast.named("ben"), work.cast.named("ada")
        traced = trace(work, [Part.of([(Layer.NEW, f"{prose(20)}\n\n{DISCLAIMERS[0]}")])])
        record(work, traced, Text(0, Origin.LETTER, "Old", ben.id, frozenset([ada.id])), [ben, ada], None)

    story.do(index)
    story.send(letter("ada", "cleo", f"{prose(20)}\n\n{DISCLAIMERS[0]}"))
    assert raised(story) == []
