"""Dropouts who become NPCs, items that are out of use, and the names on a player's map."""

import pytest

from gateway.errors import Refusal
from gateway.game.casting.cast_file import read_cast_file
from gateway.game.casting.changes import make_npc, retire
from gateway.game.casting.importing import import_cast
from gateway.game.debrief.mail_export import mbox_of
from gateway.rulesets.tempest.hex_map import import_map
from gateway.rulesets.tempest.resolution.corrections import send_correction
from gateway.store.tables.cast import Role, Standing
from gateway.store.tables.tempest_turns import ChangeRow
from gateway.store.tempest_turns import load_rows
from rules.tempest.orders import Handover
from rules.tempest.sheet import Does, Effect
from tests.browsing import Admin, words
from tests.story import letter, prose, real, reply
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


def becomes_an_npc(story, handle):
    story.deliver()
    story.do(retire, story.member(handle), Standing.DEPARTED)
    admin = Admin(story.game, "north.control")
    assert "voiced by North Control" in words(admin.submit(f"/cast/{story.member(handle).id}/npc"))
    return admin


def test_a_dropout_plays_on_as_an_npc_with_their_contacts_and_history(story, table):
    with pytest.raises(Refusal, match="dropped out"):
        story.do(make_npc, story.member("ada"))
    story.introduce("ada", "dov")
    table.orders("ada", {"title": "Steal the bell"})
    table.resolve("ada", "E6")
    table.release()
    table.orders("ada", {"title": "Never played"})
    person = story.member("ada").person_id
    admin = becomes_an_npc(story, "ada")

    text = story.write("dov", "ada")
    assert not story.mail_to(person, text) and not story.flags()
    story.send(reply("north.control", story.last("north.control", text), answer := prose(20)))
    assert story.last("dov", answer)["From"].startswith("Ada Marsh")
    assert "Steal the bell" in admin.read(f"/cast/{table.id('ada')}")
    table.release()

    row = f"name,role,region,address,email\nAda Marsh,player,North,ada,{real('ada')}\n".encode()
    report = story.do(import_cast, read_cast_file(story.game.ruleset, "cast.csv", row))
    assert "Ada Marsh is now an NPC" in report.warnings[0] and story.member("ada").role is Role.NPC


def test_nothing_of_the_person_passes_to_the_npcs_voice(story, table):
    person = story.member("ada").person_id
    story.send(letter("ada", "safety", worry := prose(30)))
    story.send(letter("ada", "south.control", aside := f"OOC: {prose(30)}"))
    chat, held = story.write("ada", "control"), story.write("ada", "dov")
    told = story.write("ada", "ben")
    admin = becomes_an_npc(story, "ada")

    answers = [prose(20) for _ in range(4)]
    story.send(reply("safety", story.last("safety", worry), answers[0]))
    story.send(reply("south.control", story.last("south.control", aside), answers[1]))
    story.send(reply("control", story.last("control", chat), answers[2]))
    assert all(story.mail_to(person, answer) for answer in answers[:3])
    story.send(letter(real("ada"), "safety", answers[3]))
    assert story.inbox("safety", answers[3])
    pages = "".join(admin.read(path) for path in (f"/cast/{table.id('ada')}", "/npcs", "/threads?show=all"))
    for private in (worry, aside, answers[0], answers[1], answers[3]):
        assert not story.inbox("north.control", private) and private[:40] not in pages
    kept = story.do(lambda work: b"".join(mbox_of(work, work.cast.named("ada")))).decode()
    assert told[:40] in kept and not any(text[:40] in kept for text in (worry, aside, chat, held))
    assert real("ada") not in admin.read(f"/cast/{table.id('ada')}")


def test_a_gift_to_a_dropout_stays_with_its_giver_who_is_told(story, table):
    table.orders("ben", handovers=(Handover(table.items("ben")["Sabre"], table.id("ada"), gift=True),))
    story.do(retire, story.member("ada"), Standing.DEPARTED)
    table.release()
    assert "Your gift of Sabre could not reach Ada Marsh" in table.result("ben") and "Sabre" in table.items(
        "ben"
    )


def break_the_sabre(table, turns):
    table.orders("ben", {})
    table.roll("ben", "E1")
    admin = Admin(table.story.game, "north.control")
    form = admin.form(f"/turns/1/actions/{table.id('ben')}/1", "outcome")
    effect = {"effect_does": "disable", "effect_item": table.items("ben")["Sabre"].id, "effect_turns": turns}
    return words(admin.press(form, then="done", outcome="It snaps.", **effect))


def test_an_item_is_out_of_use_for_its_turns_and_then_comes_back(story, table):
    assert "out of use for 1 to 99 turns" in break_the_sabre(table, "")
    break_the_sabre(table, "1")
    table.release()
    assert "Sabre is out of use for turn 2." in table.result("ben")
    story.send(letter("ben", "orders", "ACTION 1: Duel\nEffort: 1\nUsing: Sabre, Fencer\nI lunge.\nEND"))
    assert "Sabre is out of use until the end of turn 2, so it is left out" in story.last("ben")
    story.send(letter("ben", "orders", "LEND Sabre TO Ada"))
    assert "so it stays with you" in story.last("ben")
    table.orders("ben", {"using": ["Sabre", "Fencer"]})
    assert [slot.name for slot in table.entry("ben").pool] == ["Effort", "Fencer"]
    table.roll("ben", "E4 T4", anyway=True)
    table.release(anyway=True)
    assert "Sabre can be used again." in table.result("ben") and not table.items("ben")["Sabre"].out_until


def test_a_correction_puts_an_item_back_in_use_but_leaves_a_later_disuse(table):
    break_the_sabre(table, "1")
    table.release()
    table.orders("ben", {})
    table.resolve("ben", "E1", Effect(Does.DISABLE, target_id=table.items("ben")["Sabre"].id, turns=2))
    table.release()
    for turn, until in ((1, 4), (2, None)):
        [change] = table.do(lambda work, turn=turn: load_rows(work.session, ChangeRow, turn, None))
        table.do(send_correction, turn, table.id("ben"), "It held.", [change.id], seen=0)
        assert table.items("ben")["Sabre"].out_until == until


def test_a_map_names_only_the_places_that_its_player_has_read_of(story, table):
    def picture(handle):
        story.send(letter(handle, "orders", "STATUS"))
        [part] = (part for part in story.last(handle).message.walk() if part.get_filename() == "map.png")
        return part.get_content()

    for handle, label in (("ada", "B2"), ("ben", "B2"), ("cleo", "B3")):
        table.orders(handle, explore=label)
    story.do(import_map, "map.csv", b"hex,name,description\nB2,Gull Rock,Birds.\n")
    table.release(anyway=True)
    named, elsewhere = picture("ada"), picture("cleo")
    story.do(import_map, "map.csv", b"hex,name\nB2,Burnt Rock\n")
    assert (picture("ada"), picture("cleo")) == (named, elsewhere)
    table.orders("ben", explore="B2")
    table.release(anyway=True)
    assert picture("ben") != named
