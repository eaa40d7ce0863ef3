import os

import pytest
from PIL import Image

from gateway.errors import Refusal
from gateway.game.handouts.sending import Audience, hand_out
from gateway.game.letters import held
from gateway.mail.message import Attachment, Content
from gateway.store.tables.inbox import Fate
from gateway.store.tables.letters import Kind
from tests.gateway.mail.samples import paragraph, saved, word_file
from tests.story import REAL_NAME, letter, prose, real, reply


def attach(message, name, data):
    message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def file_in(mail):
    return next(mail.message.iter_attachments()).get_content()


def test_a_file_with_its_writers_address_waits_for_them_to_mend_it(story):
    story.send(
        attach(letter("ada", "ben", text := prose(9)), "treaty.docx", word_file(paragraph(real("ada"))))
    )
    notice = story.last("ada", "Your own real address or name is inside an attachment (treaty.docx)")
    assert not story.inbox("ben")
    story.send(reply("ada", notice, "TRIM"))
    assert not list(story.last("ben", text).message.iter_attachments())


def test_somebody_elses_address_in_a_file_is_for_control_and_confirms_nothing(story):
    document = word_file(paragraph(f"Ask {real('dov')}."))
    inbound = story.send(attach(letter("ada", "ben", prose(9)), "treaty.docx", document))
    (flag,) = story.flags()
    assert flag.held and "the real address of Dov Ferré" in flag.summary
    notice = story.last("ada", "that Control needs to look at first")
    assert "address" not in notice.text and "Dov" not in notice

    story.do(held.release, inbound.letter_id, actor="control")
    carried_back = attach(reply("ben", story.last("ben"), prose(9)), "treaty.docx", document)
    assert story.send(carried_back).fate is Fate.RELAYED


def test_an_old_word_file_that_names_its_author_waits(story):
    old = b"\xd0\xcf\x11\xe0" + REAL_NAME.encode("utf-16-le")
    assert story.send(attach(letter("ada", "ben", prose(9)), "treaty.doc", old)).fate is Fate.HELD


def test_an_address_outside_the_cast_holds_no_file(story):
    story.send(attach(letter("ada", "ben", prose(9)), "a.docx", word_file(paragraph("king@court.example"))))
    assert story.inbox("ben") and not story.flags()


def photo():
    tags = Image.Exif()
    tags[0x013B] = REAL_NAME
    return saved(Image.new("L", (900, 400)), "JPEG", exif=tags)


def test_the_safety_officer_gets_a_photo_as_it_was_sent(story):
    story.send(attach(letter("ada", "safety", prose(9)), "proof.jpg", photo()))
    assert file_in(story.last("safety")) == photo()


@pytest.mark.skipif(os.name == "nt", reason="The stand-in for Tesseract is a shell script.")
def test_a_photo_that_replies_carry_is_stripped_read_and_flagged_once(story, tmp_path, monkeypatch):
    calls, program = tmp_path / "calls", tmp_path / "tesseract"
    program.write_text(f'#!/bin/sh\n[ "$1" = --list-langs ] || echo >>{calls}\n')
    program.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    story.send(attach(letter("ada", "ben", prose(9)), "view.jpg", photo()))
    for writer in ("ben", "ada"):
        mail = story.last(writer)
        story.send(attach(reply(writer, mail, prose(9)), "view.jpg", file_in(mail)))
    assert REAL_NAME.encode() not in file_in(story.inbox("ben")[0]) and len(story.inbox("ben")) == 2
    assert calls.read_text() == "\n" and [flag.policy for flag in story.flags()] == ["picture"]


def test_a_briefing_file_may_hold_only_its_own_players_address(story):
    content = Content("", f"Played by {real('ada')}", None, (Attachment("a.docx", "application/zip", b"?"),))
    story.do(hand_out, Audience(Kind.BRIEFING, player=story.member("ada")), content)
    with pytest.raises(Refusal, match="docx holds the real address of Ada Marsh"):
        story.do(hand_out, Audience(Kind.BRIEFING, player=story.member("ben")), content)
