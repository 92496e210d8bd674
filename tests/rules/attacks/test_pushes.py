"""Pushes."""

import pytest

from rules.attacks.physical_plan import PhysicalAttack, plan_physical
from rules.attacks.physical_resolve import resolve_physicals
from rules.events import BlowStruck, Damaged, Hazard
from rules.mech import Blow
from tests.rules.helpers import (
    FAIL,
    PASS,
    capture_rejection,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_mech,
    make_roll,
    run_action,
)

PUSHER, TARGET = make_mech("A", "0506"), make_mech("B", "0505", "S")
PUSH, PUSH_BACK = PhysicalAttack("A", Blow.PUSH, "B"), PhysicalAttack("B", Blow.PUSH, "A")


def resolve_pushes(orders, dice, *others, cells=None):
    return run_action(
        make_battlefield(PUSHER, TARGET, *others, cells=cells), resolve_physicals, orders, dice=dice
    )


def get_positions(battle):
    return str(battle["A"].hex), str(battle["B"].hex)


def test_a_push_drives_the_target_back_unharmed_and_the_attacker_follows():
    battle = resolve_pushes([PUSH], [make_roll(4), PASS])
    assert (get_positions(battle), list_events(battle, Damaged)) == (("0505", "0504"), [])
    assert list_piloting_rolls(battle) == [("B", Hazard.PUSHED, 5)]


def test_a_missed_push_does_nothing():
    assert get_positions(resolve_pushes([PUSH], make_roll(3))) == ("0506", "0505")


def test_a_blocked_push_moves_nobody_but_the_roll_stands():
    battle = resolve_pushes([PUSH], [PASS, PASS], cells={"0504": ".3"})
    assert (get_positions(battle), len(list_piloting_rolls(battle))) == (("0506", "0505"), 1)


def test_two_successful_pushes_on_each_other_move_nobody():
    battle = resolve_pushes([PUSH, PUSH_BACK], [PASS] * 4)
    assert get_positions(battle) == ("0506", "0505")
    assert list_piloting_rolls(battle) == [("A", Hazard.PUSHED, 5), ("B", Hazard.PUSHED, 5)]


def test_when_only_the_return_push_hits_it_wins():
    assert get_positions(resolve_pushes([PUSH, PUSH_BACK], [FAIL, PASS, PASS])) == ("0507", "0506")


def test_a_push_comes_after_other_blows():
    battle = resolve_pushes(
        [PUSH, PhysicalAttack("B", Blow.KICK, "A")], [PASS, 1, PASS, PASS, PASS]
    )
    assert [event.blow for event in list_events(battle, BlowStruck)] == [Blow.KICK, Blow.PUSH]


def test_pushing_a_wading_target_is_plus_one():
    battlefield = make_battlefield(PUSHER, TARGET, cells={"0505 0506": "~1"})
    assert plan_physical(battlefield, PUSH)[0].target_number == 5


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        (PhysicalAttack("A2", Blow.PUSH, "B"), "already the target"),
        (PhysicalAttack("B2", Blow.PUSH, "A"), "of its own"),
    ],
)
def test_neither_party_to_a_push_can_be_pushed_by_a_third(order, reason):
    battlefield = make_battlefield(
        PUSHER, TARGET, make_mech("A2", "0504", "S"), make_mech("B2", "0507")
    )
    assert reason in capture_rejection(plan_physical, battlefield, order, [PUSH])


def test_the_target_of_a_push_can_push_only_its_pusher():
    battlefield = make_battlefield(PUSHER, make_mech("B", "0505", "N"), make_mech("A2", "0504"))
    assert "only push back" in capture_rejection(
        plan_physical, battlefield, PhysicalAttack("B", Blow.PUSH, "A2"), [PUSH]
    )
