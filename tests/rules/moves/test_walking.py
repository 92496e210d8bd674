"""Walking and running: modes, stacking, water, and leaving the map."""

from dataclasses import replace

import pytest

from rules.events import Destroyed, Hazard, Moved
from rules.hexes import Facing
from rules.mech import Fate, Mode
from rules.moves.jumping import compute_landing_costs
from rules.moves.plan import plan_move
from rules.moves.points import get_walk_mp
from rules.moves.reach import find_routes
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.piloting import get_piloting_target
from tests.rules.helpers import (
    add_criticals,
    capture_rejection,
    list_piloting_rolls,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    run_action,
    to_hex,
    to_steps,
)


def test_a_move_with_no_mode_walks_if_it_can_and_otherwise_runs():
    battlefield = make_battlefield(make_mech("A", "0510"))
    assert plan_move(battlefield, Move("A", steps=to_steps("FFFF"))).mode is Mode.WALK
    assert plan_move(battlefield, Move("A", steps=to_steps("FFFFF"))).mode is Mode.RUN


def test_a_move_too_long_even_to_run_names_both_allowances():
    message = capture_rejection(
        plan_move, make_battlefield(make_mech("A", "0510")), Move("A", steps=to_steps("F" * 7))
    )
    assert "7 MP" in message
    assert "4 at a walk" in message
    assert "6 at a run" in message


def test_a_walk_is_recorded_with_its_path_and_heat():
    battle = run_action(
        make_battlefield(make_mech("A", "0506")), resolve_move, Move("A", steps=to_steps("FRF"))
    )
    path = (to_hex("0506"), to_hex("0505"), to_hex("0604"))
    assert battle.events == [Moved("A", Mode.WALK, path, Facing.NE, 3)]
    turn = battle["A"].activity
    assert (turn.moved, turn.heat, turn.hexes_moved, battle["A"].trail) == (True, 1, 2, path)


def test_a_skipped_order_stands_still_and_makes_no_heat():
    turn = run_action(make_battlefield(make_mech("A", "0506")), resolve_move, Move("A"))[
        "A"
    ].activity
    assert (turn.mode, turn.heat, turn.moved) == (Mode.STAND, 0, True)


def test_standing_still_allows_no_turn():
    move = Move("A", Mode.STAND, to_steps("L"))
    assert "must walk" in capture_rejection(
        plan_move, make_battlefield(make_mech("A", "0506")), move
    )


@pytest.mark.parametrize("state", [{"shut_down": True}, {"unconscious": True}])
def test_an_immobile_mech_has_nowhere_to_go(state):
    stuck = make_mech("A", "0506", "N", "Phoenix Hawk", **state)
    battlefield = make_battlefield(stuck)
    assert "only stand still" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("L"))
    )
    assert (
        find_routes(battlefield, stuck, Mode.WALK)
        == compute_landing_costs(battlefield, stuck)
        == {}
    )


def test_a_wreck_takes_no_orders():
    wreck = make_mech("A", "0506", fate=Fate.ENGINE)
    assert "destroyed" in capture_rejection(
        plan_move, make_battlefield(wreck), Move("A", steps=to_steps("F"))
    )


def test_a_mech_passes_through_a_friend_but_cannot_stop_or_lie_down_there():
    battlefield = make_battlefield(make_mech("A", "0506"), make_mech("A2", "0505"))
    assert plan_move(battlefield, Move("A", steps=to_steps("FF"))).end.hex == to_hex("0504")
    assert "A2 Hunchback is there" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("F"))
    )
    assert "cannot drop prone" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("FDUF"))
    )


def test_even_a_prone_shut_down_enemy_bars_its_hex():
    battlefield = make_battlefield(
        make_mech("A", "0506"), make_mech("B", "0505", prone=True, shut_down=True)
    )
    assert "in the way" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("FF"))
    )


def test_a_wreck_is_no_obstacle():
    battlefield = make_battlefield(make_mech("A", "0506"), make_mech("B", "0505", fate=Fate.HEAD))
    assert plan_move(battlefield, Move("A", steps=to_steps("F"))).end.hex == to_hex("0505")


def test_every_water_hex_entered_takes_a_roll():
    battlefield = make_battlefield(make_mech("A", "0506", "N", "Locust"), cells={"0505 0504": "~1"})
    battle = run_action(
        battlefield,
        resolve_move,
        Move("A", steps=to_steps("FF")),
        dice=[make_roll(4), make_roll(4)],
    )
    assert list_piloting_rolls(battle) == [("A", Hazard.DEPTH_1, 4)] * 2
    assert battle["A"].hex == to_hex("0504")


def test_depth_zero_water_is_clear_ground():
    battlefield = make_battlefield(make_mech("A", "0506"), cells={"0505": "~0"})
    plan = plan_move(battlefield, Move("A", Mode.RUN, to_steps("F")))
    assert (plan.end.activity.mp_spent, plan.rolls) == (1, ())


def test_a_failed_roll_for_running_damaged_ends_the_move():
    battlefield = make_battlefield(add_criticals(make_mech("A", "0506"), "CT:gyro"))
    battle = run_action(
        battlefield,
        resolve_move,
        Move("A", Mode.RUN, to_steps("FF")),
        dice=[make_roll(7), make_fall_dice()],
    )
    assert list_piloting_rolls(battle) == [("A", Hazard.RAN_DAMAGED, 8)]
    assert battle["A"].prone
    assert battle["A"].activity.moved


def test_a_damaged_runner_that_ends_prone_makes_no_roll():
    battlefield = make_battlefield(add_criticals(make_mech("A", "0506"), "CT:gyro"))
    assert (
        list_piloting_rolls(
            run_action(battlefield, resolve_move, Move("A", Mode.RUN, to_steps("FD")))
        )
        == []
    )


@pytest.mark.parametrize(
    ("hits", "walk", "target"),
    [
        (["LL:hip", "LL:foot", "LL:upper_leg"], 3, 7),
        (["LL:foot", "LL:hip"], 3, 7),
        (["LL:hip", "RL:foot"], 2, 8),
        (["LL:hip", "RL:hip"], 0, 9),
    ],
)
def test_a_hip_hit_replaces_the_other_hits_in_its_own_leg(hits, walk, target):
    hurt = add_criticals(make_mech("A", "0506", "N", "Griffin"), *hits)
    assert (get_walk_mp(hurt), get_piloting_target(hurt)) == (walk, target)


def test_leaving_the_map_is_an_explicit_order_and_destroys_the_mech():
    battlefield = make_battlefield(make_mech("A", "0502"))
    assert "step X" in capture_rejection(plan_move, battlefield, Move("A", steps=to_steps("FF")))
    assert (
        run_action(battlefield, resolve_move, Move("A", steps=to_steps("FX")))["A"].fate
        is Fate.LEFT_MAP
    )


def test_leaving_the_map_costs_one_mp_from_an_edge_hex_as_the_last_step():
    battlefield = make_battlefield(make_mech("A", "0505"))
    assert "edge hex" in capture_rejection(plan_move, battlefield, Move("A", steps=to_steps("X")))
    assert "5 MP" in capture_rejection(
        plan_move, battlefield, Move("A", Mode.WALK, to_steps("FFFFX"))
    )
    assert "last step" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("FFFFXL"))
    )


def test_a_pilot_may_eject_from_a_prone_shut_down_mech():
    battlefield = make_battlefield(make_mech("A", "0506", prone=True, shut_down=True))
    assert run_action(battlefield, resolve_move, Move("A", eject=True)).events == [
        Destroyed("A", Fate.EJECTED)
    ]


def test_ejecting_needs_a_conscious_pilot_above_water_and_the_entire_move():
    eject = Move("A", eject=True)
    assert "unconscious" in capture_rejection(
        plan_move, make_battlefield(make_mech("A", "0506", unconscious=True)), eject
    )
    sunk = make_battlefield(make_mech("A", "0506", prone=True), cells={"0506": "~1"})
    assert "under water" in capture_rejection(plan_move, sunk, eject)
    late = replace(eject, steps=to_steps("F"))
    assert "whole move" in capture_rejection(
        plan_move, make_battlefield(make_mech("A", "0506")), late
    )
