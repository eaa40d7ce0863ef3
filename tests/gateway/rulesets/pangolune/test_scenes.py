import pytest

from gateway.game.casting import changes
from gateway.game.casting.importing import add_member
from gateway.game.letters import held
from gateway.game.letters.review import set_policy
from gateway.rulesets.pangolune import overview
from gateway.store.tables.cast import Standing
from gateway.store.tables.inbox import Fate
from policies.policy import Setting
from rules.pangolune.commands import read_commands
from tests.party import Party
from tests.story import forward, letter, prose, reply, reply_all

CHECK = "CHECK ada: rock climber, difficulty 5"
COMBAT = "COMBAT ada, the cook, ben"


def state(party):
    with party.game.reading() as work:
        return overview.open_checks(work), overview.recent_rolls(work), overview.running_combats(work)


def combat(party):
    return state(party)[2][0].combat


def test_a_check_is_announced_in_the_thread_and_its_odds_go_to_the_mc(party):
    party.say("mc", f"The wall is slick.\n\n{CHECK}")
    post = party.last("ben")
    assert post["Subject"] == "Re: The tower" and "it takes 6 or more" in post
    assert post["In-Reply-To"] == party.last("ben", "slick")["Message-ID"]
    assert party.readers("58%") == ["mc"]


def test_a_plain_reply_rolls_and_its_story_reaches_the_scene(party):
    party.say("mc", CHECK)
    party.load(8)
    party.answer("ada", "I spit on my hands.\nroll")
    assert party.readers("spit on my hands") == ["ben", "mc"]
    assert party.readers("Success: 8 beats 5") == ["ada", "ben", "mc"]


def test_a_fresh_mail_rolls_the_only_open_check(party):
    party.say("mc", CHECK)
    party.load(5)
    party.send(letter("ada", "orders", "ROLL"))
    assert party.last("ben", "Failure: 5 does not beat 5")["Subject"] == "Re: The tower"


def test_a_combined_roll_waits_for_everyone_and_adds_granted_bonuses(party):
    party.say("mc", "GRANT ada: +2 to chef\nCHECK ada: chef, with ben: wrestler, difficult, preparation 2")
    party.load(9, 3)
    party.say("ben", "ROLL")
    assert "Ada Marsh: reply with ROLL" in party.last("ada")
    party.say("ada", "ROLL")
    assert "Success: 3 + 9 + 2 bonus = 14 beats 13" in party.last("ben")


def test_the_mc_is_warned_of_a_hopeless_check_and_mends_it_by_reply(party):
    party.say("mc", "CHECK ada: chef, normal")
    assert party.readers("cannot pass") == ["mc"]
    party.answer("mc", "CHECK ada: chef, normal, preparation 6\n\nShe remembers the recipe.")
    assert [one.check.target for one in state(party)[0]] == [4]
    assert "is withdrawn" in party.last("ben", "it takes 5 or more")
    assert party.readers("remembers the recipe") == ["mc"]
    assert party.readers("cannot pass") == ["mc"]


def test_a_check_set_aside_stays_between_those_on_the_letter(party):
    party.send(reply("mc", party.last("mc", "I look up"), CHECK))
    party.load(8)
    party.answer("ada", "ROLL")
    assert party.readers("Success") == ["ada", "mc"]


def test_a_combat_sent_to_the_gateway_starts_a_scene(party):
    party.send(letter("mc", "orders", COMBAT))
    party.answer("ada", "ATTACK the cook")
    assert combat(party).mover.name == "The cook"


@pytest.mark.parametrize(
    ("before", "who", "line", "why"),
    [
        ([], "mc", "CHECK ada: juggler, easy", "Choose rock climber (d12) or chef (d6)"),
        ([], "mc", "Check ada: juggler, easy", "not a skill"),
        ([], "mc", "CHECK zed: chef, easy", "does not name one character"),
        ([], "mc", "CHECK cleo: chef, easy", "has not finished"),
        ([], "mc", f"{CHECK}\nCOMBAT ada", "List 2 to"),
        ([], "mc", "COMBAT ben, clleo", "looks like Cleo Wren"),
        ([("mc", COMBAT)], "mc", "COMBAT ada, the cook, thorne", "looks like Ben Thorne"),
        ([], "ada", "ROLL", "No check is open"),
        ([], "ada", "ATTACK the door", "no combat"),
        ([], "ada", "GRANT ada: +9", "Only the MC"),
        ([], "ada", CHECK, "Only the MC"),
        ([("mc", CHECK)], "ben", "ROLL", "No check is open"),
        ([("mc", CHECK)], "ada", "ROLL chef", "ask the MC"),
        ([("mc", CHECK), ("ada", "ROLL")], "ada", "ROLL", "The 4 stands"),
        ([("mc", COMBAT)], "ada", "READY", "what you are waiting for"),
    ],
)
def test_a_bad_command_is_answered_privately_and_changes_nothing(party, before, who, line, why):
    party.load(4)
    for speaker, text in before:
        party.say(speaker, text)
    standing, story = state(party), prose(8)
    assert party.say(who, f"{story}\n\n{line}").fate is Fate.ANSWERED
    assert why in party.last(who) and party.readers(story) == [who]
    assert state(party) == standing


def test_quoted_commands_and_story_do_nothing(party):
    party.say("mc", f"{COMBAT}\n{CHECK}")
    standing = state(party)
    story = "Attack is the last thing on my mind.\nReady or not, I hide.\nCheck this out: a trapdoor."
    assert party.send(reply_all("ada", party.last("ada", COMBAT), story)).fate is Fate.RELAYED
    party.send(reply_all("mc", party.last("mc", "trapdoor"), "Clear skies: for now.\nCost: five crowns"))
    assert party.inbox("ben", "five crowns") and state(party) == standing


def test_the_gateways_own_words_are_inert_even_unquoted(party):
    party.say("mc", f"{COMBAT}\n{CHECK}")
    party.send(letter("mc", "orders", "help"))
    assert "For the MC" in party.last("mc")
    for mail in party.inbox("mc") + party.inbox("ada"):
        if "orders@" in mail["From"]:
            assert read_commands(mail.text) == []


def test_combat_keeps_readied_actions_conditions_and_prices(party):
    party.say("mc", COMBAT)
    party.say("ada", "Ready: if he swings, I duck")
    party.say("mc", "ATTACK ada with a ladle\nTRIGGER ada\nCONDITION cook: off balance")
    assert "readied action goes off: “if he swings, I duck”" in party.last("ben")
    party.say("ben", "I tip the soup over the floor.")
    party.say("mc", "COST ben: 2")
    assert (combat(party).round, [one.tempo for one in combat(party).order]) == (2, [1, 1, 0])
    assert "The cook (MC): 1 tempo; off balance" in party.last("ada")
    party.say("mc", "CLEAR cook: off balance\nOUT ben\nOUT the cook")
    assert "The combat is over" in party.last("ben") and not state(party)[2]


def test_a_command_in_a_held_letter_acts_on_release(party):
    party.say("mc", CHECK)
    party.do(set_policy, "bcc", Setting.HOLD)
    party.send(reply_all("ada", party.last("ada"), "ROLL"), ["orders", "ben", "mc", "cleo"])
    assert state(party)[0]
    party.load(9)
    party.do(held.release, party.flags()[0].letter_id)
    assert party.readers("Success") == ["ada", "ben", "mc"]


def test_nothing_happens_in_a_scene_that_somebody_tapped_out_of(party):
    party.say("mc", CHECK)
    party.say("ben", "tap out")
    party.send(letter("ada", "orders", "ROLL"))
    assert "paused" in party.last("ada") and state(party)[0]


def test_a_combat_does_not_wait_for_a_player_who_has_left_the_scene(party):
    party.send(letter("mc", ["ada", "ben", "cleo"], COMBAT, "The tower, later"))
    party.say("ada", "tap out")
    party.go_on_without("ada")
    assert [one.name for one in combat(party).order] == ["The cook", "Ben Thorne"]


def test_there_are_no_secrets_or_locked_contacts(party):
    assert party.send(forward("ada", party.last("ada", "door is locked"), "cleo")).fate is Fate.RELAYED
    assert party.flags() == []


def test_house_rules_are_settings(party):
    party.close()
    house = Party(party.home, party.environ | {"TEMPEST_EXPLODING_DICE": "true", "TEMPEST_READY_COST": "0"})
    house.say("mc", f"{COMBAT}\nCHECK ada: chef, normal")
    house.load(6, 5)
    house.say("ada", "READY if he turns\nROLL")
    assert "Success: 6 + 5 = 11 beats 10" in house.last("ben")
    assert combat(house).mover.name == "Ada Marsh"
    house.close()


def test_a_redelivered_roll_is_thrown_once(party):
    party.say("mc", CHECK)
    party.load(8)
    roll = reply("ada", party.last("ada"), "ROLL")
    party.send(roll)
    party.say("mc", CHECK)
    party.send(roll)
    assert len(state(party)[0]) == len(state(party)[1]) == 1


def test_the_last_combatant_can_follow_an_and(party):
    party.say("mc", "COMBAT ada, the cook and ben")
    assert [one.name for one in combat(party).order] == ["Ada Marsh", "The cook", "Ben Thorne"]


def test_a_phones_full_stop_does_not_lose_a_move(party):
    assert party.say("ada", "Disengage.").fate is Fate.RELAYED
    party.say("mc", COMBAT)
    party.say("ada", "Disengage.\n\nSent from my iPhone")
    assert combat(party).order[0].disengaging


def test_shared_notices_do_not_speak_of_turns_or_contacts(party):
    party.send(letter("ada", "benn", "Are you there?"))
    assert "Nobody in play has the address benn@isles.example" in party.last("ada")
    party.say("ben", "tap out")
    assert "turn" not in party.last("ben", "You have been heard").text


@pytest.mark.parametrize(
    ("who", "text"),
    [("ada", "I roll!\n\nROLL"), ("ada", "ROLL\nROLL"), ("mc", "ROLL FOR ada\nROLL FOR ada")],
)
def test_a_letter_that_says_roll_twice_rolls_once_and_reports_no_other_die(party, who, text):
    party.say("mc", CHECK)
    party.load(12)
    party.say(who, text)
    assert party.readers("Success: 12 beats 5") == ["ada", "ben", "mc"]
    assert not party.readers("already rolled")


def test_a_player_who_rolls_for_another_throws_nobodys_die(party):
    party.say("mc", f"{CHECK}\nCHECK ben: wrestler, easy")
    party.say("ada", "ROLL FOR ben")
    assert party.readers("Only the MC can roll for") == ["ada"]
    assert len(state(party)[0]) == 2


def test_a_combatant_with_another_number_is_not_taken_for_a_typo(party):
    party.say("mc", "COMBAT ada, goblin 1, goblin 2, ben\nOUT goblin 2")
    party.say("mc", "OUT goblin 2")
    assert [one.name for one in combat(party).order] == ["Ada Marsh", "Goblin 1", "Ben Thorne"]


def test_a_renamed_combatant_keeps_their_conditions(party):
    party.say("mc", f"{COMBAT}\nCONDITION ben: dazed")
    party.do(
        changes.edit_character, party.member("ben"), name="Bo Reed", region="", secret=False, liaison_id=None
    )
    party.say("mc", "COMBAT ada, ben, the wren")
    assert "Bo Reed: 1 tempo; dazed" in party.last("ada", "The wren joins. The cook is out of the combat.")


def test_the_dead_give_up_the_move_and_come_back_as_no_monster(party):
    party.say("mc", "COMBAT ada, ben")
    party.do(changes.retire, party.member("ada"), Standing.DEAD)
    assert combat(party).mover.name == "Ben Thorne"
    party.say("mc", "COMBAT ben, ada")
    assert "They are dead" in party.last("mc")
    party.do(changes.retire, party.member("ben"), Standing.DEAD)
    assert not state(party)[2]


@pytest.mark.parametrize(
    ("bonus", "needed"),
    [("+2", "so 9 or more on the die"), ("-1", "so 12 or more on the die"), ("+10", "which any roll gives")],
)
def test_a_check_with_a_bonus_says_what_the_die_must_show(party, bonus, needed):
    party.say("mc", f"CHECK ada: rock climber, normal, {bonus}")
    assert f"it takes a total of 11 or more, {needed}." in party.last("ada")


def test_a_death_on_the_movers_turn_tells_the_scene_who_is_next(party):
    party.say("mc", "COMBAT ada, ben, the cook")
    assert "Ben Thorne is next" in party.do(changes.retire, party.member("ada"), Standing.DEAD)
    assert party.readers("Ada Marsh is out of the combat") == ["ada", "ben", "mc"]
    party.say("ben", "ATTACK")
    assert "Ben Thorne attacks" in party.last("ben")


def test_a_renamed_npc_still_answers_to_its_address(party):
    wolf = party.do(add_member, {"name": "The Wolf", "role": "npc", "address": "wolf"})
    party.say("mc", "COMBAT ada, wolf")
    party.do(changes.edit_character, wolf, name="Old Grey", region="", secret=False, liaison_id=None)
    party.say("mc", "CONDITION wolf: limping")
    assert "Old Grey is now: limping" in party.last("ada")


@pytest.mark.parametrize(
    ("before", "who", "line", "why"),
    [
        ([("mc", COMBAT)], "ben", "ATTACK the cook", "out of turn"),
        ([("mc", COMBAT)], "mc", "ATTACK ben", "To skip it"),
        ([("mc", COMBAT), ("ada", "ATTACK")], "ada", "DISENGAGE", "no tempo"),
        ([], "mc", "Difficulty 5, roll against rock climber.", "Who rolls?"),
        ([], "mc", "Difficulty 5, roll against juggler.", "ada: chef"),
        ([], "mc", "Ben, roll against chef, difficulty 5.", "ben: wrestler"),
    ],
)
def test_a_command_that_cannot_act_yet_does_not_bounce_its_story(party, before, who, line, why):
    for speaker, text in before:
        party.say(speaker, text)
    standing, story = state(party), prose(8)
    assert party.say(who, f"{story}\n\n{line}").fate is Fate.RELAYED
    assert party.readers(story) == sorted({"ada", "ben", "mc"} - {who})
    assert party.readers(why) == [who] and state(party) == standing


@pytest.mark.parametrize(
    "said",
    [
        "Difficulty 5, roll against chef.",
        "Right, difficulty 5. Roll your chef!",
        "That's difficulty 5,roll against chef.",
        "The pot boils over. (Difficulty 5, roll against chef.)",
        "ROLL against chef, difficulty easy",
        "Ada: roll against rock climber at difficulty 5.",
        "The guard says “Hungry?” and the whole kitchen turns round. Difficulty 5,\nroll against chef. Go!",
        "Difficulty 5, roll against chef.\n\nCHECK ada: chef, difficulty 5",
    ],
)
def test_the_mc_sets_a_check_in_a_sentence(party, said):
    party.load(6)
    party.say("mc", said)
    assert "Ada Marsh: reply with ROLL" in party.last("ben")
    party.say("ada", "ROLL")
    assert "Ada Marsh rolls" in party.last("ben")


@pytest.mark.parametrize(
    ("who", "said"),
    [
        ("ada", "Difficulty 5, roll against chef."),
        ("mc", "He sneers. “Easy. Difficulty 5, roll against chef. Ha!”"),
        ("mc", "With difficulty, the barrels roll against the chef."),
    ],
)
def test_other_talk_of_rolling_is_story(party, who, said):
    standing, mails = state(party), len(party.inbox(who))
    party.say(who, said)
    assert state(party) == standing and len(party.inbox(who)) == mails


def test_the_mc_says_who_rolls_by_answering_the_question(party):
    party.say("mc", "Difficulty 5, roll against rock climber.")
    party.answer("mc", "CHECK ben: rock climber, difficulty 5")
    assert "Ben Thorne: reply with ROLL" in party.last("ada")


def test_the_mc_is_told_every_fault_of_a_letter_at_once(party):
    faults = {
        "APPROVE ada": "Ada Marsh is approved already.",
        "REVOKE ada: wings": "“wings” does not name one trait. The sheet has none.",
        "KNIFE ada: 7": "Give its number, 1 to 2.",
        "CHECK ada: rock climber": "one of easy, normal, difficult, miraculous. Write it like this",
        "CHECK ada: rock climber, 5000": "Numbers go up to 99.",
        "CHECK ada: rock climber, easy, blind": "“blind” is not a bonus",
        "COMBAT ada, the cook, the cook": "The cook is listed twice.",
        "TEMPO ada: lots": "“lots” is not a number.",
        "TRIGGER ada": "Ada Marsh has nothing readied.",
        "CLEAR ada: wet": "Ada Marsh is not “wet”. Conditions: none.",
    }
    party.say("mc", COMBAT)
    party.say("mc", "\n\n".join(faults))
    assert [why for why in faults.values() if why not in party.last("mc")] == []


def test_a_check_that_cannot_be_passed_is_a_warning(party):
    party.say("mc", "CHECK ada: rock climber, difficulty 12")
    assert party.readers("cannot pass. The best total is 12, and it takes 13.") == ["mc"]
