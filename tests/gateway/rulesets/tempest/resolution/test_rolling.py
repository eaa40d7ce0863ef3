from datetime import timedelta

import pytest

from gateway.errors import Refusal
from gateway.rulesets.tempest import schedule
from gateway.rulesets.tempest.orders import by_control
from gateway.rulesets.tempest.resolution import contests
from gateway.rulesets.tempest.resolution.actions import Ruling
from gateway.rulesets.tempest.resolution.rolling import roll_turn
from gateway.rulesets.tempest.turns import Timing, timing
from rules.tempest.orders import Die, Handover
from tests.story import Story, letter
from tests.turning import Table


@pytest.fixture
def table(story):
    return Table(story)


def letters(entry):
    return "".join(slot.type.letter for slot in entry.pool)


def test_a_turn_closes_by_itself_though_the_gateway_was_down_at_the_deadline(table):
    later = Story(table.story.home, environ=table.story.environ)
    later.now = table.turn.deadline + timedelta(minutes=9)
    later.wait()
    assert not table.turn.closed_at
    later.wait(days=1)
    later.close()
    assert table.turn.closed_at


def test_on_time_runs_to_the_end_of_the_grace_and_until_the_dice_are_rolled(table):
    def arriving(handle, **after):
        return table.do(timing, table.turn, table.id(handle), table.turn.deadline + timedelta(**after))

    table.orders("ada", {})
    table.do(schedule.extend, table.turn.deadline + timedelta(hours=5), table.story.member("ben"))
    table.close()
    assert [arriving("ada", minutes=10), arriving("ada", minutes=11)] == [Timing.ON_TIME, Timing.LATE]
    assert [arriving("ben", hours=5), arriving("ben", hours=6)] == [Timing.ON_TIME, Timing.LATE]
    table.roll("ada")
    assert arriving("ada", minutes=-5) is Timing.ROLLED


def test_an_extension_is_mailed_and_holds_back_that_players_dice(table):
    table.orders("ada", {})
    table.orders("ben", {})
    table.do(schedule.extend, table.turn.deadline + timedelta(days=1), table.story.member("ben"))
    assert table.story.readers("now due by Saturday 10 October, 20:00 EDT") == ["ben"]
    table.story.wait(days=5)
    rolled = table.do(roll_turn)
    assert (rolled.count, [member.handle for member, _ in rolled.waiting]) == (1, ["ben"])
    table.story.wait(days=1)
    assert table.do(roll_turn).count == 1


def test_extending_for_everyone_reopens_the_turn_but_never_shortens_it(table):
    table.close()
    table.do(schedule.extend, table.turn.deadline + timedelta(hours=1))
    assert not table.turn.closed_at
    with pytest.raises(Refusal, match="never brought forward"):
        table.do(schedule.extend, table.turn.deadline - timedelta(hours=1))


def test_an_open_turn_is_not_rolled(table):
    with pytest.raises(Refusal, match="still open"):
        table.do(roll_turn)


def test_a_roll_is_stored_once(table):
    table.orders("ada", {"effort": 3, "using": ["Quick Fingers", "Veil of Fog"]})
    table.close()
    assert table.do(roll_turn).count == 1
    first = table.entry("ada").dice
    assert table.do(roll_turn).count == 0
    table.roll("ada")
    with pytest.raises(Refusal, match="already rolled"):
        table.roll("ada", "E6 E6 E6 T6 A6")
    assert table.entry("ada").dice == first
    assert letters(table.entry("ada")) == "EEETA"


def test_typed_dice_must_be_the_pool(table):
    table.orders("ada", {"using": ["Quick Fingers"]})
    with pytest.raises(Refusal, match="rolls E T, but those dice are E E"):
        table.roll("ada", "E4 E4")
    table.roll("ada", "t2 e5")
    assert [(slot.name, slot.face) for slot in table.entry("ada").pool] == [
        ("Effort", 5),
        ("Quick Fingers", 2),
    ]


def test_a_rejected_die_is_dropped_before_rolling_and_never_after(table):
    table.orders("ada", {"using": ["Quick Fingers", "Veil of Fog"]})
    table.save("ada", ruling=Ruling(dropped=frozenset({table.items("ada")["Veil of Fog"].id})))
    table.roll("ada")
    assert letters(table.entry("ada")) == "ET"
    with pytest.raises(Refusal, match="rulings on them stand"):
        table.save("ada", ruling=Ruling())


def test_each_injury_needs_a_yes_or_no_on_each_action(table):
    ankle = table.injure("ada", "Sprained Ankle")
    table.orders("ada", {}, {})
    table.close()
    table.save("ada", ruling=Ruling(injuries={ankle: True}))
    rolled = table.do(roll_turn, anyway=True)
    assert rolled.count == 0
    assert "Action 2: Say whether the Injury “Sprained Ankle” applies" in rolled.waiting[0][1]
    table.save("ada", 2, ruling=Ruling(injuries={ankle: False}))
    table.do(roll_turn)
    assert [letters(table.entry("ada", number)) for number in (1, 2)] == ["EI", "E"]


def test_learning_without_assent_is_rejected_and_its_effort_moved(table):
    table.orders("ada", {"effort": 2, "teacher_id": table.id("ben")}, {})
    with pytest.raises(Refusal, match="teacher’s assent"):
        table.roll("ada", number=2)
    table.save("ada", ruling=Ruling(rejected=True, effort_to=2))
    table.roll("ada", number=2)
    assert [letters(table.entry("ada", number)) for number in (1, 2)] == ["", "EEE"]
    with pytest.raises(Refusal, match="only before any"):
        table.save("ada", ruling=Ruling(assent=True))


def test_a_teacher_assents_in_their_own_orders(table):
    table.orders("ada", {"teacher_id": table.id("ben")})
    table.orders("ben", pupil_ids=(table.id("ada"),))
    assert table.entry("ada").questions == []


def test_an_item_serves_one_action_even_if_its_loan_is_withdrawn_after_the_roll(table):
    table.orders("ben", handovers=(Handover(table.items("ben")["Sabre"], table.id("ada")),))
    table.orders("ada", {"dice": (Die("Sabre", None, table.id("ben")),)})
    table.roll("ada")
    table.orders("ben", {"using": ["Sabre"]})
    assert (letters(table.entry("ada")), letters(table.entry("ben"))) == ("ET", "E")


def test_an_amendment_after_a_ruling_needs_another_look(table):
    table.orders("ada", {})
    table.save("ada", notes="Seems fine.")
    table.orders("ada", {"title": "Something else"})
    with pytest.raises(Refusal, match="orders changed"):
        table.roll("ada")
    table.save("ada")
    table.roll("ada")
    assert table.entry("ada").rolled


def test_rolling_warns_while_mail_that_came_in_time_is_unread(table):
    table.orders("ada", {})
    table.story.send(letter("ben", "orders", "ACTION 1: Row\nEffort: 3"), trusted=False)
    table.close()
    with pytest.raises(Refusal, match="nothing was rolled"):
        table.do(roll_turn)
    assert table.do(roll_turn, anyway=True).count == 1


def test_rolling_warns_while_the_mailbox_is_unread(story_with):
    table = Table(story_with(imap_url="imap://game:secret@127.0.0.1:1"))
    table.close()
    with pytest.raises(Refusal, match="mailbox"):
        table.do(roll_turn)


def looking_at(table, handle, look):
    """Return what `look` makes of the turn and of this character's first Action."""
    with table.story.game.reading() as work:
        turn_view = contests.TurnView(work, table.turn)
        return look(turn_view, turn_view.entry(table.id(handle), 1))


def look_alikes(turn_view, entry):
    found = contests.RelatedActions(turn_view.work, turn_view.turn).likenesses.of(entry.action.id)
    return {turn_view.by_action[other].member.handle: reasons for other, reasons in found.items()}


def test_linking_after_rolling_rerolls_nothing_and_a_roll_off_is_kept(table):
    for handle in ("ada", "dov", "eve"):
        table.orders(handle, {})
        table.roll(handle, "E4")
    ada, dov, eve = (table.entry(handle).action.id for handle in ("ada", "dov", "eve"))
    table.do(contests.link_contest, 1, [ada, dov])
    verdict = looking_at(table, "ada", contests.contest_result)[1]
    assert "wins the roll-off" in verdict
    table.do(contests.leave_contest, 1, ada)
    table.do(contests.link_contest, 1, [ada, dov])
    assert looking_at(table, "ada", contests.contest_result)[1] == verdict
    table.do(contests.link_contest, 1, [eve, dov])
    assert len(looking_at(table, "ada", lambda turn_view, entry: turn_view.contests[entry.contest])) == 3
    assert [table.entry(handle).successes for handle in ("ada", "dov", "eve")] == [1, 1, 1]


def test_a_forced_failure_leaves_the_dice_and_cannot_win(table):
    for handle, dice in (("ada", "E6"), ("dov", "E4"), ("eve", "E4")):
        table.orders(handle, {})
        table.roll(handle, dice)
    table.do(contests.link_contest, 1, [table.entry(handle).action.id for handle in ("ada", "dov", "eve")])
    table.save("ada", forced_failure=True)
    assert (table.entry("ada").score.successes, table.entry("ada").successes) == (1, 0)
    assert looking_at(table, "ada", contests.contest_result)[0].member.handle in ("dov", "eve")


def test_partners_roll_apart_and_control_sees_the_sum(table):
    table.orders("ada", {"effort": 2, "partner_ids": (table.id("ben"),)})
    table.orders("ben", {"title": "Nap"}, {"partner_ids": (table.id("ada"),)})
    table.roll("ada", "E3 E6")
    table.roll("ben", "E5", 2)
    [partner] = looking_at(table, "ada", contests.partners_of)
    assert (partner.number, table.entry("ada").successes + partner.successes) == (2, 3)
    assert looking_at(table, "ben", contests.partners_of) == []


def test_the_same_hex_or_target_is_suggested(table):
    table.orders("ada", {"title": "Steal the bell", "visit": "B2", "description": "Past the Oracle’s door."})
    table.orders("dov", {"title": "Guard the bells", "description": "I ask the Oracle first."})
    table.orders("eve", {"title": "Chart it", "explore": "B2"})
    table.orders("ben", {"title": "Go to the market"})
    assert looking_at(table, "ada", look_alikes) == {
        "dov": ("both name The Oracle", "“bell” in both titles"),
        "eve": ("both go to B2",),
    }


def test_effort_moved_to_an_action_that_is_then_cancelled_is_ruled_on_again(table):
    table.orders("ada", {}, {}, {})
    table.save("ada", 1, ruling=Ruling(rejected=True, effort_to=3))
    table.orders("ada", {}, {})
    with pytest.raises(Refusal, match="choose again"):
        table.roll("ada", number=2)
    table.save("ada", 1, ruling=Ruling(rejected=True, effort_to=2))
    table.roll("ada", "E3 E4", number=2)
    assert table.entry("ada", 2).successes == 2


def test_a_borrowers_dice_wait_while_the_lenders_orders_do(table):
    table.orders("ada", {"dice": (Die("Sabre", None, table.id("ben")),)})
    table.story.wait(days=5)
    table.story.send(letter("ben", "orders", "LEND Sabre TO Ada"))
    ((member, why),) = table.do(roll_turn).waiting
    assert member.handle == "ada" and "Ben Thorne" in why

    table.do(by_control.accept_waiting, table.do(by_control.waiting_orders)[0].id)
    table.do(roll_turn)
    assert table.entry("ada").rolled and letters(table.entry("ada")) == "ET"
