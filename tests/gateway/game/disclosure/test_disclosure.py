"""Pasted words, through the whole relay."""

import textwrap

import pytest
from sqlalchemy import func, select, update

from gateway.errors import Refusal
from gateway.game.disclosure.index import Origin, mark_public, register, who_has_seen
from gateway.game.handouts import sending
from gateway.game.wording import BUILT_IN
from gateway.mail.message import Content
from gateway.store.fingerprints import file_away
from gateway.store.tables.cast import Role
from gateway.store.tables.disclosure import FiledFingerprint, FreshFingerprints, GivenText, TextSharing
from gateway.store.tables.letters import Flag
from gateway.store.tables.outbox import Delivery, Progress
from tests.story import letter, prose, reply, reply_all


def flags(story):
    with story.game.reading() as work:
        return work.session.scalars(select(Flag).order_by(Flag.id)).all()


def raised(story):
    return [(flag.policy, flag.held) for flag in flags(story)]


def rows(story, table):
    with story.game.reading() as work:
        return work.session.scalar(select(func.count()).select_from(table))


def indexed(story):
    story.do(lambda work: file_away(work.session))
    return rows(story, FiledFingerprint)


def words(text, start, end):
    return " ".join(text.split()[start:end])


def test_the_evidence_is_the_passage_and_its_source(story):
    secret = story.write("ada", "ben", 120, subject="Plans")
    passage = words(secret, 30, 70)
    story.send(letter("ben", "cleo", f"{prose(10)} {textwrap.fill(passage.upper(), 30)} {prose(10)}"))
    (flag,) = flags(story)
    assert flag.evidence["summary"] == "Shows Cleo Wren 40 words from Ada Marsh's letter “Plans”."
    assert flag.evidence["excerpt"]["passage"].split() == passage.upper().split()
    assert flag.evidence["source"]["passage"] == passage


@pytest.mark.parametrize(
    "hiding_place", ["subject", "html", "plain", "signature", "attachment", "broken quote"]
)
def test_a_briefing_is_found_wherever_it_is_put_and_trim_removes_it(story, hiding_place):
    story.brief("ada", f"{prose(50)} {(secret := prose(27))} {prose(50)}")
    opening, lines = prose(12), textwrap.wrap(secret.replace(".", ""), 45)
    below = {
        "plain": secret,
        "signature": "-- \n" + "\n".join(lines),
        "broken quote": "\n".join(f"> {line}" if n % 2 else line for n, line in enumerate(lines)),
    }
    message = letter(
        "ada",
        "ben",
        f"{opening}\n\n{below.get(hiding_place, '')}",
        secret if hiding_place == "subject" else "Hi",
    )
    if hiding_place in ("html", "plain"):
        marked = "".join(f"<b>{word[:2]}</b>{word[2:]} " for word in secret.split())
        message.add_alternative(f"<p>{opening}</p>{marked if hiding_place == 'html' else ''}", subtype="html")
    if hiding_place == "attachment":
        message.add_attachment(secret, filename="notes.txt")
    story.send(message)
    assert raised(story) == [("briefing", True)]
    assert not story.inbox("ben")

    story.send(reply("ada", story.last("ada"), "TRIM"))
    # The opening may have one of the secret's words by chance.
    telltale = next(word for word in secret.split()[13:17] if word not in opening.lower())
    assert telltale not in story.last("ben", opening).everything.lower()


def test_a_paste_in_a_language_without_spaces_is_held(story):
    secret = "".join(chr(0x4E00 + number * 37 % 3000) for number in range(60))
    story.brief("ada", secret)
    story.send(letter("ada", "ben", "。\n".join(textwrap.wrap(secret, 7))))
    assert raised(story) == [("briefing", True)]


def test_a_letter_in_two_versions_is_counted_once(story):
    passage = words(story.write("ada", "ben", 90), 10, 50)
    message = letter("ben", "cleo", f"{prose(9)} {passage}")
    message.add_alternative(f"<p>{prose(9)} {passage}</p>", subtype="html")
    story.send(message)
    assert raised(story) == [("paste", False)]


def test_a_delivery_widens_only_the_passage_delivered(story):
    secret = story.write("ada", "ben", 120)
    for start in (0, 0, 60):
        story.send(letter("ben", "cleo", f"{prose(9)} {words(secret, start, start + 40)}"))
    assert raised(story) == [("paste", False)] * 2


def test_words_stay_their_authors_when_quoted_back(story):
    story.introduce("ada", "dov")
    own = story.write("ada", "ben", 90)
    story.send(reply_all("ben", story.last("ben"), f"You say: {own}"))
    story.send(letter("ada", "dov", own))
    assert raised(story) == []


def test_words_the_sender_never_had_are_shown_to_control_alone(story):
    story.brief("ada", secret := prose(90))
    story.send(letter("ben", "cleo", secret))
    assert raised(story) == [("leak", False)]
    assert story.inbox("cleo", secret)
    assert not story.inbox("ben")


def test_a_guess_cannot_be_tested_by_having_it_quoted_back(story):
    story.introduce("ben", "dov")
    story.introduce("cleo", "eve")
    story.brief("ada", secret := prose(40))
    story.send(letter("ben", "cleo", secret))
    story.send(reply_all("cleo", story.last("cleo"), prose(9)))
    story.send(letter("ben", "dov", secret))
    story.send(letter("cleo", "eve", secret))
    assert raised(story) == [("leak", False), ("leak", False), ("paste", False)]


def test_a_hold_does_not_reveal_that_two_briefings_agree(story):
    shared = prose(40)
    for handle in ("ada", "ben"):
        story.brief(handle, f"{prose(30)} {shared}")
    story.send(letter("ben", "ada", shared))
    (flag,) = flags(story)
    assert (flag.held, flag.evidence["source_name"]) == (True, "Ben Thorne's briefing")


def test_a_handbook_belongs_to_late_joiners_too(story):
    story.do(sending.give_handbook, Content("", lore := prose(80)), "North")
    story.enrol([("gil", "Gil Late", Role.PLAYER, "North", {"home": "A3"})])
    story.introduce("gil", "dov")
    story.send(letter("ada", "gil", lore))
    assert raised(story) == []
    story.send(letter("gil", "dov", lore))
    assert raised(story) == [("briefing", True)]


def test_public_words_are_free_even_if_a_letter_had_them_first(story):
    verse = story.write("ada", "ben", 80)
    story.do(sending.publish, Content("Songs", f"{prose(30)} {verse}"))
    story.send(letter("ben", "cleo", verse))
    story.send(letter("dov", "eve", verse))
    assert raised(story) == []


def test_control_can_mark_a_flagged_text_public(story):
    story.brief("ada", verse := prose(40))
    story.send(letter("ada", "ben", verse))
    story.do(mark_public, flags(story)[0].evidence["source_text_id"])
    story.send(letter("ada", "cleo", verse))
    assert story.inbox("cleo", verse)
    with pytest.raises(Refusal, match="no such text"):
        story.do(mark_public, 999)


def test_greetings_and_signatures_do_not_add_up(story):
    greeting, farewell = prose(15), prose(15)
    signature = "\n".join(prose(6).replace(".", "") for _ in range(6))
    for sender, to in [("ada", "ben"), ("ben", "cleo"), ("dov", "eve")] * 3:
        story.send(letter(sender, to, f"{greeting}\n\n{prose(30)}\n\n{farewell}\n-- \n{signature}"))
    assert raised(story) == []


def test_the_gateways_own_wording_is_nobodys_secret(story):
    wording = (BUILT_IN / "held" / "forward.txt").read_text() + (
        BUILT_IN / "held" / "history.txt"
    ).read_text()
    story.do(register, f"{prose(30)} {wording}", Origin.RESULT, "Results", audience=[story.member("ada")])
    story.send(letter("ada", "ben", wording))
    assert raised(story) == []


def test_a_long_thread_is_indexed_once(story):
    story.write("ada", ["ben", "cleo"], 45)
    for sender in ["ben", "cleo", "ada"] * 4:
        story.send(reply_all(sender, story.last(sender), prose(45)))
    assert raised(story) == []
    assert rows(story, TextSharing) == 0
    assert indexed(story) < 13 * 45 / 3


@pytest.mark.parametrize("texts_filed", [0, 1, 2])
def test_a_paste_is_found_however_many_fingerprints_are_filed(story, texts_filed):
    story.write("ben", "cleo", 80)
    story.brief("ada", secret := prose(80))
    for _ in range(texts_filed):
        story.do(lambda work: file_away(work.session, 1))
    assert rows(story, FreshFingerprints) == 2 - texts_filed
    story.send(letter("ada", "ben", secret))
    assert raised(story) == [("briefing", True)]


def test_fingerprints_are_filed_only_in_a_lull(story):
    story.write("ada", "ben", 80)
    story.wait(seconds=1)
    assert rows(story, FreshFingerprints) and not rows(story, FiledFingerprint)
    story.wait(seconds=1)
    assert rows(story, FiledFingerprint) and not rows(story, FreshFingerprints)


def test_a_repetitive_text_adds_few_fingerprints_and_is_still_found(story):
    story.brief("ada", chant := "row the boat " * 3_000)
    assert indexed(story) < 10
    story.send(letter("ada", "ben", textwrap.fill(chant * 2)))
    assert raised(story) == [("briefing", True)]


def test_safety_mail_is_never_fingerprinted(story):
    story.write("ada", "safety", 80)
    assert rows(story, GivenText) == rows(story, FreshFingerprints) == 0


def test_control_can_ask_who_has_seen_a_passage(story):
    secret = story.write("ada", "ben", 80)
    story.send(letter("ben", "cleo", words(secret, 0, 30)))
    seen = story.do(who_has_seen, words(secret, 10, 50))
    assert [(one.author.handle, [r.handle for r in one.readers], one.words) for one in seen] == [
        ("ada", ["ben"], 40),
        ("ben", ["cleo"], 20),
    ]
    assert story.do(who_has_seen, prose(20)) == []
    with pytest.raises(Refusal, match="at least 12 words"):
        story.do(who_has_seen, "the duke")


def test_a_phrase_that_the_reader_knows_does_not_break_up_a_passage(story):
    motto = prose(13)
    story.do(sending.give_handbook, Content("", f"{prose(40)} {motto} {prose(40)}"), "North")
    story.brief("ada", secret := f"{prose(10)} {motto} {prose(10)}")
    story.send(letter("ada", "ben", secret))
    assert raised(story) == [("briefing", True)]


def test_a_patchwork_of_phrases_from_different_letters_is_no_passage(story):
    phrases = [words(story.write("ada", "ben", 50), 10, 24) for _ in range(3)]
    story.send(letter("ben", "cleo", " ".join(phrases)))
    assert raised(story) == []


def test_short_letters_pasted_whole_run_together(story):
    story.send(letter("ben", "cleo", "\n\n".join([story.write("ada", "ben", 22) for _ in range(3)])))
    assert raised(story) == [("paste", True)]


def test_a_stock_greeting_does_not_lengthen_the_phrase_after_it(story):
    greeting, phrase = prose(18), prose(14)
    for _ in range(4):
        story.send(letter("dov", "eve", f"{greeting}\n\n{prose(30)}"))
    for sender, to in [("ada", "ben"), ("ben", "cleo")]:
        story.send(letter(sender, to, f"{greeting}\n\n{phrase} {prose(30)}"))
    assert raised(story) == []


def test_a_player_whose_copy_bounced_has_not_seen_it(story):
    secret = story.write("ada", ["ben", "cleo"], 40)
    bens = update(Delivery).where(Delivery.person_id == story.member("ben").person_id)
    story.do(lambda work: work.session.execute(bens.values(progress=Progress.BOUNCED)))
    (seen,) = story.do(who_has_seen, secret)
    assert (seen.readers, seen.missed) == ([story.member("cleo")], [story.member("ben")])
