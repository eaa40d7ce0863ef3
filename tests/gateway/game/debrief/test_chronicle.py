import io
import random
import tracemalloc
from contextlib import closing

import lxml.html
import pytest
from PIL import Image

from gateway.game.admin import npcs
from gateway.game.casting import changes
from gateway.game.debrief import chronicle, ending
from gateway.game.handouts import sending
from gateway.game.outbox import formatting as texts
from gateway.game.outbox.copies import masked
from gateway.mail.message import Content
from gateway.mail.pictures import fit_for_mail
from gateway.store import archive
from gateway.store.tables.cast import Address
from gateway.store.tables.letters import Kind
from rules.tempest.sheet import Does, Effect
from tests.party import Party
from tests.pictures import picture
from tests.postgres import own_database
from tests.story import REAL_NAME, Story, letter, prose, real, reply, reply_all
from tests.turning import Table


def file_of(story, handle):
    """The chronicle as it would be mailed now."""
    read = chronicle.LettersRead(io.BytesIO())
    files = story.do(lambda work: tuple(chronicle.chronicle_of(work, story.member(handle), read)))
    [whole] = story.do(masked, Content("", "", attachments=files)).attachments
    return whole


def mailed_to(story, handle):
    return [
        file for mail in story.inbox(handle, "Your chronicle") for file in mail.message.iter_attachments()
    ]


def page_of(story, handle):
    return lxml.html.fromstring(file_of(story, handle).content)


def words_in(element):
    return " ".join(element.text_content().split())


def illustrated(story, text):
    story.do(texts.add_picture, drawn := fit_for_mail("tower.png", picture()))
    return f"{text}\n\n![The tower]({drawn.filename})"


def test_it_tells_the_story_turn_by_turn(story):
    briefing = story.do(texts.rendered, illustrated(story, "You are **the heir**."))
    story.do(sending.brief, briefing.as_mail(""), story.member("ada"))
    table = Table(story)
    asked = story.write("ada", "ben", subject="The bell")
    story.send(reply_all("ben", story.last("ben", asked), "Take <b>it</b>."))
    table.describe("B3", "A drowned belfry.")
    table.orders("ada", {"description": "I climb at dusk.", "using": ["Quick Fingers"]}, explore="B3")
    outcome = illustrated(story, "The bell is *yours*.")
    table.resolve("ada", "E6 T2", Effect(Does.GAIN_ASSET, "Silver Bell"), outcome=outcome)
    table.release(anyway=True)

    page = page_of(story, "ada")
    assert page.get_element_by_id("turn-0").xpath(".//strong/text()") == ["the heir"]
    turn = words_in(page.get_element_by_id("turn-1"))
    told = ["Ada Marsh to Ben Thorne", "Take <b>it</b>.", "I climb at dusk.", "6 Effort", "2 Quick Fingers"]
    told += ["One success", "The bell is yours.", "Silver Bell", "Your map after turn 1"]
    assert [words for words in told if words not in turn] == []
    assert turn.count(asked) == 1
    assert "A drowned belfry." in words_in(page.get_element_by_id("end"))
    assert [source[:15] for source in page.xpath("//@src")] == ["data:image/png;"] * 4
    assert all(link.startswith("#") for link in page.xpath("//@href"))


def test_a_letter_is_parsed_once_for_all_its_readers(story, monkeypatch):
    asked = story.write("ada", ["ben", "cleo"])
    story.send(reply_all("ben", story.last("ben", asked), "Take it."))
    alone = {handle: words_in(page_of(story, handle)) for handle in ("ada", "ben", "cleo")}
    parsed, parse = [], chronicle.read_mail
    monkeypatch.setattr(chronicle, "read_mail", lambda raw: parsed.append(raw) or parse(raw))
    ending.debrief(story.game)
    assert len(parsed) == 2
    for handle, words in alone.items():
        [file] = mailed_to(story, handle)
        assert words_in(lxml.html.fromstring(file.get_content())) == words


def test_what_is_closed_stays_closed(story):
    table, closed = Table(story), {}

    def plant(name):
        return closed.setdefault(name, prose(12))

    story.send(letter("ada", "safety", plant("safety mail")))
    story.send(reply("safety", story.last("safety"), plant("the Officer's answer")))
    story.send(letter("ada", "north.control", plant("out of character"), "OOC: a question"))
    story.send(reply("north.control", story.last("north.control"), plant("its answer")))
    rude = story.write("ben", "ada", subject="Rude")
    story.send(reply("ada", story.last("ada", rude), f"REPORT\n\n{plant('a report')}"))
    story.send(reply("ada", story.last("ada"), plant("an answer to its notice")))
    story.send(reply("control", story.last("control", closed["a report"]), plant("Control's answer")))
    story.send(letter("cleo", "ada", plant("what she tapped out of"), "Grim"))
    story.send(reply("ada", story.last("ada"), f"Tap out. {plant('a Tap Out')}"))
    story.send(letter("ada", "eve", plant("a held letter")))
    story.send(letter("ben", "cleo", plant("other people's mail")))
    story.brief("ben", plant("another's briefing"))
    story.do(npcs.keep_notes, story.member("ada"), plant("notes on her"))
    story.do(changes.edit_person, story.member("ada"), time_zone="", opt_outs=plant("opt-outs"))
    table.describe("B3", "A belfry.", notes=plant("notes on a hex"))
    table.describe("D4", plant("an unexplored hex"))
    table.orders("ada", {"description": f"Ask {real('ben')} or {real('ada')}."}, explore="B3")
    table.resolve("ada", "E6", notes=plant("notes on an Action"))
    table.release(anyway=True)
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome=plant("an unreleased outcome"))

    page = words_in(page_of(story, "ada"))
    assert rude in page and "So it went." in page and "Never resolved." in page
    assert [name for name, text in closed.items() if text in page] == []
    assert "home.example" not in page and REAL_NAME not in page
    others = words_in(page_of(story, "cleo")).lower()
    assert "tap out" not in others and "paused" not in others


def test_a_letter_keeps_its_lines_and_picture_but_not_its_markup(story):
    first = "The bell rang under the water last night, and I heard it from the"
    story.send(letter("ben", "ada", f"Ada,\n\n{first}\nquay."))
    rich = letter("ben", "ada", "Come.")
    rich.add_alternative('<p onclick="run()">Come.</p><img src="https://far.example/seen.png">', "html")
    rich.add_attachment(picture(), "image", "png", filename="seal.png")
    story.send(rich)
    page = file_of(story, "ada").content.decode()
    assert f"Ada,\n\n{first}\nquay." in page and "Come." in page and page.count("data:image/png") == 2
    assert "onclick" not in page and "far.example" not in page


@pytest.mark.parametrize(
    "opening", ["(OOC: sorry for the delay!)", "It was out of character for the Duke.", "Please stop, I beg."]
)
def test_no_wording_keeps_a_letter_between_characters_out(story, opening):
    story.send(letter("ada", "ben", f"{opening}\n\n{(text := prose(9))}", "OOC: dinner"))
    assert all(text in words_in(page_of(story, handle)) for handle in ("ada", "ben"))


def test_a_writers_own_quotations_stay_whole_and_the_history_is_told_once(story):
    asked = story.write("ben", "ada")
    verse = [prose(9) for _ in range(8)]
    marked = "".join(f"> {line}\n" for line in verse)
    story.send(reply("ada", story.last("ada"), f"As the song goes:\n\n{marked}\nSo I say."))
    story.send(reply("ben", story.last("ben"), f"I answer:\n\n> {(last := prose(9))}", quote=False))
    page = file_of(story, "ada").content.decode()
    assert "\n".join(verse) in page and last in page and page.count(asked) == 1


def test_every_photo_is_kept_by_shrinking_them(story, monkeypatch):
    for seed in range(5):
        photo = Image.frombytes("RGB", (700, 500), random.Random(seed).randbytes(700 * 500 * 3))
        photo.save(data := io.BytesIO(), "JPEG")
        message = letter("ben", "ada", prose(9))
        message.add_attachment(data.getvalue(), "image", "jpeg", filename="view.jpg")
        story.send(message)
    monkeypatch.setattr(chronicle, "MOST_BYTES", 400_000)
    page = file_of(story, "ada").content
    assert page.count(b"data:image/jpeg") == 5 and len(page) <= 400_000


def test_a_successor_gets_the_story_and_nothing_of_the_former_player(story):
    told = [story.write("ada", "ben"), story.write("ben", "ada")]
    farewell = story.write("ada", "north.control", subject="Leaving")
    story.send(reply("north.control", story.last("north.control", farewell), answer := prose(9)))
    assert farewell in words_in(page_of(story, "ada"))
    story.deliver()
    story.do(changes.recast, story.member("ada"), "newcomer@home.example")
    page = words_in(page_of(story, "ada"))
    assert all(text in page for text in told) and farewell not in page and answer not in page


def test_a_blind_reader_is_shown_to_nobody_else(story):
    story.write("control", "everyone")
    page = words_in(page_of(story, "ada"))
    assert "Game Control to Ada Marsh" in page and "Dov" not in page


def test_pictures_shrink_to_fit_in_a_mail(story, monkeypatch):
    text = prose(30)
    with_picture = story.do(texts.rendered, illustrated(story, text)).as_mail("Seal")
    story.do(sending.brief, with_picture, story.member("ada"))
    whole = file_of(story, "ada").content
    monkeypatch.setattr(chronicle, "MOST_BYTES", len(whole) - 100)
    lighter = file_of(story, "ada").content
    assert len(lighter) <= len(whole) - 100
    assert whole.count(b"data:image") == lighter.count(b"data:image") == 2


def test_a_long_story_comes_in_volumes_with_each_turns_deeds_after_its_letters(story, monkeypatch):
    monkeypatch.setattr(chronicle, "FULL_VOLUME", 3000)
    table, parts = Table(story), []
    for turn in (1, 2):
        parts += [story.write("ada", "ben", 300) for _ in range(3)]
        table.orders("ada", {"description": f"I climb tower {turn}."})
        table.resolve("ada", "E6", outcome=f"Tower {turn} is mine.")
        table.release(anyway=True)
        parts.append(f"Tower {turn} is mine.")
    ending.debrief(story.game)
    files = mailed_to(story, "ada")
    assert [file.get_filename() for file in files] == [
        f"chronicle-ada-{n + 1}.html" for n in range(len(files))
    ]
    assert story.last("ada")["Subject"].endswith(f"volume {len(files)} of {len(files)}")
    volumes = [words_in(lxml.html.fromstring(file.get_content())) for file in files]
    whole = " ".join(volumes)
    assert [whole.count(part) for part in parts] == [1] * len(parts)
    assert sorted(parts, key=whole.index) == parts
    assert "Here ends" in volumes[-1] and whole.count("Here ends") == 1


def test_a_debriefs_memory_does_not_grow_with_the_game(tmp_path, monkeypatch):
    monkeypatch.setattr(chronicle, "FULL_VOLUME", 100_000)
    monkeypatch.setattr(archive, "LETTERS_AT_ONCE", 2)

    def peak(letters):
        with closing(Story(tmp_path / str(letters))) as story:
            for _ in range(letters):
                story.write("ada", "control", 5000)
            tracemalloc.start()
            try:
                ending.debrief(story.game)
                return tracemalloc.get_traced_memory()[1]
            finally:
                tracemalloc.stop()

    peak(0)  # The first pays for templates and queries.
    assert peak(24) < 2 * peak(6)


def test_it_is_mailed_escaped_and_without_an_address_that_was_learnt_later(story):
    story.send(
        letter("ada", "ben", f"<b>Salt & pepper</b> for Ferré. Write to later@home.example. {prose(30)}")
    )
    story.send(reply("ben", story.last("ben"), prose(30)))
    story.do(
        lambda work: work.session.add(
            Address(person_id=work.cast.named("eve").person_id, email="later@home.example")
        )
    )
    ending.debrief(story.game)
    [whole] = [file.get_content() for file in mailed_to(story, "ada")]
    assert "&lt;b&gt;Salt &amp; pepper" in whole and "later@" not in whole


def test_a_game_of_pangolune_has_its_scenes_and_the_sheet(tmp_path):
    with closing(Party(tmp_path / "game", own_database())) as party:
        party.gather()
        party.say("mc", "GRANT ada: Lucky")
        party.send(letter("mc", "everyone", "Dawn comes.", "Dawn"))
        assert len(party.last("cleo", "Dawn comes.").addresses("To")) == 3
        page = words_in(page_of(party, "ada"))
    told = ["The door is locked.", "I look up.", "Ada Marsh gains Lucky", "Knife: I owe the bishop a horse"]
    assert [words for words in told if words not in page] == []
    assert "Turn" not in page and "dentist" not in page


def test_a_handouts_other_readers_are_not_named(story):
    for handle in ("ada", "dov"):
        story.do(changes.describe, story.member(handle), pronouns="", about="", in_groups="Dreamers")
    dreamers = story.do(sending.audience_named, Kind.ANNOUNCEMENT, "Dreamers")
    story.do(sending.hand_out, dreamers, Content("A dream", dream := prose(9)))
    told = words_in(page_of(story, "ada"))
    assert dream in told
    assert "Dov" not in told
