import re

import pytest

from gateway.game.handouts import sending
from gateway.game.outbox import formatting
from gateway.mail.pictures import fit_for_mail
from gateway.rulesets.tempest import news
from gateway.store.tables.cast import Role
from gateway.store.tables.inbox import Fate
from rules.tempest.sheet import Does, Effect
from tests.pictures import picture
from tests.story import forward, letter, prose, real, reply
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


def release(table, written=None, **options):
    """Release a turn with an outcome for Ada, and return that with the news for all and for the North."""
    outcome, common, northern = prose(45), written or prose(45), prose(45)
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome=outcome)
    table.do(lambda work: news.save(work, table.turn, {"": common, "North": northern}))
    table.release(**options)
    return outcome, common, northern


def test_results_news_and_the_next_turn_are_one_mail_in_that_order(story, table):
    before = len(story.inbox("ada"))
    parts = release(table)
    (mail,) = story.inbox("ada")[before:]
    for version in (mail.text, mail.html):
        places = [version.index(part[:30]) for part in ("1 success", *parts, "Turn 2 for Ada")]
        assert places == sorted(places)
    assert mail.html.count("<body") == 1 and "Red lines:" not in mail.text


def test_each_part_keeps_its_own_secrecy(story, table):
    outcome, common, northern = release(table)
    story.introduce("ada", "dov")
    story.send(letter("ada", "dov", common))
    story.send(letter("ada", "ben", northern))
    assert not story.flags()
    story.send(letter("ada", "ben", outcome))
    story.send(letter("ada", "dov", northern))
    story.send(forward("ada", table.result("ada"), "ben"))
    assert not story.inbox("ben", outcome) and not story.inbox("dov", northern)


def test_the_news_is_due_only_to_a_late_joiner(story, table):
    story.do(sending.welcome)
    _, common, northern = release(table)
    assert story.do(sending.due_to) == []
    story.enrol([("fay", "Fay Lark", Role.PLAYER, "South", {"home": "C1"})])
    story.do(sending.send_due)
    assert len(story.inbox("fay", common)) == len(story.inbox("dov", common)) == 1
    assert not story.inbox("fay", northern)


def test_a_reply_whose_quote_is_unmarked_enters_only_its_own_orders(story, table):
    release(table, "EXPLORE B3")
    mail = table.result("ada")
    story.send(reply("ada", mail, f"ACTION 1: Rest\nEffort: 1\nI rest.\nEND\n\n{mail.text}", quote=False))
    receipt = story.last("ada")
    assert "orders for turn 2 are entered" in receipt and "EXPLORE B3" not in receipt
    assert "You replied to mail of turn" not in receipt


def test_a_games_own_wordings_are_used(story, table):
    for name, text in (
        ("turns/result", "Fate spoke in {{ turn }}."),
        ("tempest/turn", "On to {{ desk.turn }}."),
    ):
        path = story.home / "wording" / f"{name}.txt"
        path.parent.mkdir(parents=True)
        path.write_text(f"Subject: Dispatch\n\n{text}")
    release(table)
    mail = story.last("ada")
    assert mail["Subject"].startswith("Dispatch")
    assert all(
        words in version for words in ("Fate spoke in 1.", "On to 2.") for version in (mail.text, mail.html)
    )


def test_the_last_release_has_results_and_news_and_no_next_turn(story, table):
    outcome, common, _ = release(table, last=True)
    mail = story.last("ada")
    assert outcome in mail and common in mail and "last turn" in mail and "Turn 2" not in mail


def test_very_long_news_goes_by_itself(story, table):
    _, common, northern = release(table, prose(2700))
    assert common not in table.result("ada") and northern in table.result("ada")
    assert len(story.inbox("ada", common)) == 1


def test_the_map_and_the_newss_pictures_are_shown_and_only_the_map_is_secret(story, table):
    table.do(formatting.add_picture, comet := fit_for_mail("comet.png", picture()))
    release(table, f"![A comet]({comet.filename})")
    mail = table.result("ada")
    shown = {part["Content-ID"].strip("<>"): part for part in mail.message.walk() if part["Content-ID"]}
    assert len(shown) == 2 and set(re.findall(r'src="cid:([^"]+)', mail.html)) == set(shown)
    for part in shown.values():
        message = letter("ada", "ben", "Look.")
        message.add_attachment(part.get_content(), "image", "png", filename="look.png")
        assert (story.send(message).fate is Fate.RELAYED) == (part.get_filename() == comet.filename)


def test_a_real_address_is_masked_in_every_part(story, table):
    table.give("ada", "Letter", note=f"From {real('ben')}")
    table.orders("ada", {})
    table.resolve("ada", "E6", outcome=f"Ask {real('ben')} for the bell.")
    table.release()
    mail = table.result("ada")
    assert all("for the bell" in version and real("ben") not in version for version in (mail.text, mail.html))


def test_a_game_can_reword_one_sentence_of_a_result_and_keeps_its_own_words(story_with):
    table = Table(story := story_with(words="injury = Wound, trait = Edge"))
    (path := story.home / "wording/turns/sentence_parts.txt").parent.mkdir(parents=True)
    path.write_text("{% macro gain_trait(effect, turn) %}{{ effect.name }}: a Trait.{% endmacro %}")
    table.orders("ada", {})
    table.resolve("ada", "E6", Effect(Does.GAIN_TRAIT, "Action Hero"), Effect(Does.INJURE, "Limp", turns=2))
    table.release()
    text = table.result("ada").text
    assert "* Action Hero: an Edge.\n* You have a new Wound, Limp, for turns 2 and 3.\n" in text
