"""Jumps and landings."""

from rules.attacks.to_hit import get_target_movement_modifier
from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.events import Fell, Hazard
from rules.hexes import Facing
from rules.moves.plan import plan_move
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from tests.rules.helpers import (
    FAIL,
    add_criticals,
    capture_rejection,
    destroy_locations,
    find_weapon,
    list_events,
    make_battlefield,
    make_fall_dice,
    make_mech,
    run_action,
    to_hex,
)


def make_hawk(**state):
    return make_mech("A", "0510", "NE", "Phoenix Hawk", **state)


def make_jump(label):
    return Move("A", landing=to_hex(label))


def test_a_jump_clears_enemies_and_keeps_its_facing_by_default():
    after = run_action(
        make_battlefield(make_hawk(), make_mech("B", "0509")), resolve_move, make_jump("0505")
    )["A"]
    assert (after.hex, after.facing, after.activity.heat) == (to_hex("0505"), Facing.NE, 5)


def test_a_jump_must_land_in_an_empty_hex():
    assert "is there" in capture_rejection(
        plan_move, make_battlefield(make_hawk(), make_mech("A2", "0508")), make_jump("0508")
    )


def test_jumping_in_place_costs_one_mp_and_counts_as_a_jump():
    end = plan_move(
        make_battlefield(make_hawk()), Move("A", landing=to_hex("0510"), facing=Facing.N)
    ).end
    assert (end.facing, end.activity.mp_spent, end.activity.heat) == (Facing.N, 1, 3)
    assert get_target_movement_modifier(end) == ("target jumped", 1)


def test_a_jumper_that_fell_keeps_its_movement_modifier():
    battlefield = make_battlefield(
        add_criticals(make_hawk(), "LL:foot"), make_mech("B", "0502", "S")
    )
    after = run_action(
        battlefield, resolve_move, make_jump("0505"), dice=[FAIL, make_fall_dice()]
    ).battlefield
    assert after["A"].prone
    assert after["A"].activity.moved
    shot = compute_firing_solution(
        after, after["B"], find_weapon(after["B"], "Medium Laser"), after["A"]
    )
    assert ("target jumped", 3) in shot.modifiers


def test_a_prone_mech_cannot_jump():
    assert "start the turn standing" in capture_rejection(
        plan_move, make_battlefield(make_hawk(prone=True)), make_jump("0508")
    )


def test_a_standing_one_legged_mech_may_jump_and_rolls_to_land():
    plan = plan_move(make_battlefield(destroy_locations(make_hawk(), "LL")), make_jump("0504"))
    assert plan.rolls == ((Hazard.LANDED_DAMAGED, 10),)


def test_lost_jets_shorten_a_jump_but_heat_does_not():
    hurt = destroy_locations(add_criticals(make_hawk(heat=25), "RT:jump_jet"), "LT", "LA")
    assert "can jump 2" in capture_rejection(plan_move, make_battlefield(hurt), make_jump("0507"))


def test_a_failed_landing_in_water_falls_the_depth():
    battlefield = make_battlefield(make_hawk(), cells={"0508": "~2"})
    battle = run_action(
        battlefield, resolve_move, make_jump("0508"), dice=[FAIL, make_fall_dice(2)]
    )
    assert [(event.levels, event.damage) for event in list_events(battle, Fell)] == [(2, 7)]
