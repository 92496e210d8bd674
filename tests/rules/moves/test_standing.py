"""Dropping prone, standing up, and continuing a move after a fall."""

import pytest

from rules.events import Hazard, StoodUp
from rules.hexes import Facing
from rules.mech import Mode
from rules.moves.plan import plan_move
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from tests.rules.helpers import (
    FAIL,
    PASS,
    add_criticals,
    capture_rejection,
    destroy_locations,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    run_action,
    strip_armor,
    to_hex,
    to_steps,
)

UP = to_steps("U")


def make_prone_mech(**state):
    return make_mech("A", "0508", prone=True, **state)


def test_dropping_prone_costs_one_mp_and_no_roll():
    after = run_action(
        make_battlefield(make_mech("A", "0506", "SE")), resolve_move, Move("A", steps=to_steps("D"))
    )["A"]
    assert (after.prone, after.facing) == (True, Facing.SE)
    assert (after.activity.mp_spent, after.activity.heat) == (1, 1)


def test_a_prone_mech_can_turn_but_not_step():
    assert (
        plan_move(make_battlefield(make_prone_mech()), Move("A", steps=to_steps("LL"))).end.facing
        is Facing.SW
    )
    assert "try to stand" in capture_rejection(
        plan_move, make_battlefield(make_prone_mech()), Move("A", steps=to_steps("F"))
    )


def test_standing_gives_a_free_facing_and_adds_one_heat():
    move = Move("A", steps=to_steps("UFF"), facing=Facing.S)
    battle = run_action(make_battlefield(make_prone_mech()), resolve_move, move, dice=make_roll(5))
    assert list_events(battle, StoodUp) == [StoodUp("A", Facing.S)]
    after = battle["A"]
    assert (after.hex, after.activity.mp_spent, after.activity.heat) == (to_hex("0510"), 4, 2)


def test_standing_keeps_the_facing_by_default():
    battlefield = make_battlefield(make_mech("A", "0508", "SW", prone=True))
    assert (
        run_action(battlefield, resolve_move, Move("A", steps=UP), dice=PASS)["A"].facing
        is Facing.SW
    )


def test_a_failed_stand_is_a_fall_from_the_old_facing_and_the_player_is_asked():
    move = Move("A", steps=UP, facing=Facing.S)
    after = run_action(
        make_battlefield(make_prone_mech()),
        resolve_move,
        move,
        dice=[make_roll(4), make_fall_dice(facing_die=2)],
    )["A"]
    assert (after.prone, after.facing, after.activity.moved) == (True, Facing.NE, False)


def test_a_failed_stand_cannot_turn_a_run_into_a_walk():
    fallen = run_action(
        make_battlefield(make_prone_mech()),
        resolve_move,
        Move("A", Mode.RUN, UP),
        dice=[FAIL, make_fall_dice()],
    ).battlefield
    assert "fell during a run" in capture_rejection(plan_move, fallen, Move("A", Mode.WALK, UP))
    turn = run_action(fallen, resolve_move, Move("A"))["A"].activity
    assert (turn.mode, turn.heat, turn.moved) == (Mode.RUN, 3, True)


def test_a_failed_stand_gives_back_no_mp():
    fallen = run_action(
        make_battlefield(make_prone_mech()),
        resolve_move,
        Move("A", Mode.WALK, UP),
        dice=[FAIL, make_fall_dice()],
    ).battlefield
    assert "takes 5 MP" in capture_rejection(plan_move, fallen, Move("A", steps=to_steps("UF")))
    assert "fell during a walk" in capture_rejection(
        plan_move, fallen, Move("A", Mode.RUN, to_steps("UF"))
    )
    assert plan_move(fallen, Move("A", steps=UP)).end.activity.mp_spent == 4


def test_an_unattended_mech_retries_while_its_mp_last():
    move = Move("A", Mode.RUN, UP, unattended=True)
    turn = run_action(
        make_battlefield(make_prone_mech()), resolve_move, move, dice=[FAIL, make_fall_dice()] * 3
    )["A"].activity
    assert (turn.mp_spent, turn.heat, turn.moved) == (6, 5, True)


@pytest.mark.parametrize("state", [{"piloting": 10}, {"pilot_hits": 3}])
def test_an_unattended_mech_stays_down_at_long_odds_or_badly_hurt(state):
    move = Move("A", Mode.RUN, UP, unattended=True)
    after = run_action(
        make_battlefield(make_prone_mech(**state)),
        resolve_move,
        move,
        dice=[FAIL, make_fall_dice()],
    )["A"]
    assert (after.prone, after.activity.mp_spent, after.activity.moved) == (True, 2, True)


def test_after_standing_late_it_follows_the_path_as_far_as_its_mp_allow():
    move = Move("A", Mode.RUN, to_steps("UFFFF"), unattended=True)
    battle = run_action(
        make_battlefield(make_prone_mech()),
        resolve_move,
        move,
        dice=[FAIL, make_fall_dice(facing_die=4), PASS],
    )
    assert (battle["A"].hex, battle["A"].facing) == (to_hex("0506"), Facing.N)


def test_a_shortened_path_stops_in_the_last_empty_hex():
    battlefield = make_battlefield(make_prone_mech(), make_mech("A2", "0506"))
    move = Move("A", Mode.RUN, to_steps("UFFFF"), unattended=True)
    assert run_action(battlefield, resolve_move, move, dice=[FAIL, make_fall_dice(), PASS])[
        "A"
    ].hex == to_hex("0507")


def test_a_fall_on_the_way_does_not_reset_the_hexes_moved():
    battlefield = make_battlefield(
        make_mech("A", "0508", "N", "Locust"), cells={"0506": "~1", "0505": ".-1"}
    )
    move = Move("A", Mode.WALK, to_steps("FFF"), unattended=True)
    after = run_action(battlefield, resolve_move, move, dice=[FAIL, make_fall_dice(), PASS])["A"]
    assert (after.hex, after.prone, after.activity.hexes_moved) == (to_hex("0505"), False, 3)


def test_damage_from_a_fall_shrinks_the_mp_that_are_left():
    battlefield = make_battlefield(strip_armor(make_prone_mech(), "RL"))
    foot_hit = [1, make_roll(5), make_roll(8), 4, PASS]
    fallen = run_action(
        battlefield, resolve_move, Move("A", Mode.WALK, UP), dice=[FAIL, foot_hit]
    ).battlefield
    assert "has 3 at a walk" in capture_rejection(plan_move, fallen, Move("A", steps=UP))


def test_a_one_legged_stand_counts_as_running():
    battle = run_action(
        make_battlefield(destroy_locations(make_prone_mech(), "LL")),
        resolve_move,
        Move("A", steps=UP),
        dice=make_roll(10),
    )
    assert list_piloting_rolls(battle) == [("A", Hazard.STANDING, 10)]
    after = battle["A"]
    assert (after.prone, after.activity.mode, after.activity.heat) == (False, Mode.RUN, 3)


def test_a_one_legged_mech_gets_one_try_which_is_its_entire_move():
    battlefield = make_battlefield(destroy_locations(make_prone_mech(), "LL"))
    assert run_action(
        battlefield, resolve_move, Move("A", steps=UP), dice=[FAIL, make_fall_dice()]
    )["A"].activity.moved
    assert "whole move" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("UF"))
    )
    assert "whole move" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("LU"))
    )


def test_a_standing_one_legged_mech_walks_one_mp_and_cannot_run():
    battlefield = make_battlefield(destroy_locations(make_mech("A", "0508"), "LL"))
    assert plan_move(battlefield, Move("A", steps=to_steps("F"))).mode is Mode.WALK
    assert "cannot run" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("FF"))
    )


@pytest.mark.parametrize(
    ("cripple", "reason"),
    [
        (destroy_locations(make_prone_mech(), "LL", "LA", "RA"), "one leg and no arms"),
        (destroy_locations(make_prone_mech(), "LL", "RL"), "no walking MP"),
        (destroy_locations(make_prone_mech(heat=5), "LL"), "no walking MP"),
        (add_criticals(make_prone_mech(), "CT:gyro", "CT:gyro"), "gyro is destroyed"),
    ],
)
def test_some_mechs_cannot_even_try_to_stand(cripple, reason):
    assert reason in capture_rejection(plan_move, make_battlefield(cripple), Move("A", steps=UP))


def test_a_legless_mech_cannot_turn():
    battlefield = make_battlefield(destroy_locations(make_prone_mech(), "LL", "RL"))
    assert "has 0 at a walk" in capture_rejection(
        plan_move, battlefield, Move("A", steps=to_steps("L"))
    )


def test_with_its_gyro_destroyed_a_mech_turns_one_hexside():
    battlefield = make_battlefield(add_criticals(make_prone_mech(), "CT:gyro", "CT:gyro"))
    assert plan_move(battlefield, Move("A", steps=to_steps("R"))).end.facing is Facing.NE
    assert "has 1" in capture_rejection(plan_move, battlefield, Move("A", steps=to_steps("RR")))
