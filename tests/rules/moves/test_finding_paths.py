"""Finding the move to a destination hex."""

import pytest

from rules.hexes import Facing
from rules.mech import Mode
from rules.moves.reach import find_charge, find_move
from rules.moves.steps import Move
from tests.rules.helpers import (
    add_criticals,
    capture_rejection,
    destroy_locations,
    make_battlefield,
    make_mech,
    replace_activity,
    to_hex,
    to_steps,
)


def test_a_hex_is_reached_by_walking_then_running_then_jumping():
    hawk = make_mech("A", "0510", "N", "Phoenix Hawk")
    battlefield = make_battlefield(hawk, cells={"0810": ".4"})
    modes = [find_move(battlefield, hawk, to_hex(to)).mode for to in ("0504", "0502", "0810")]
    assert modes == [Mode.WALK, Mode.RUN, Mode.JUMP]


def test_an_unreachable_hex_is_refused_with_the_nearest_that_are_not():
    slow = make_mech("A", "0510")
    message = capture_rejection(find_move, make_battlefield(slow), slow, to_hex("0501"))
    assert "walk 4, run 6" in message
    assert "The nearest it can get: 0504" in message


def test_an_unreachable_facing_is_refused_with_those_that_are_not():
    slow = make_mech("A", "0510")
    assert "only N, NE, NW" in capture_rejection(
        find_move, make_battlefield(slow), slow, to_hex("0505"), Facing.S
    )


@pytest.mark.parametrize(
    "slow",
    [
        destroy_locations(make_mech("A", "0506", prone=True), "LL"),
        make_mech("A", "0506", prone=True, heat=15),
    ],
)
def test_a_prone_mech_sent_to_its_own_hex_stands_up_even_if_that_takes_a_run(slow):
    move = find_move(make_battlefield(slow), slow, slow.hex)
    assert (move.mode, move.steps) == (Mode.RUN, to_steps("U"))


def test_a_mech_that_cannot_stand_turns_in_place_only_if_asked():
    down = add_criticals(make_mech("A", "0506", "NE", prone=True), "CT:gyro", "CT:gyro")
    assert find_move(make_battlefield(down), down, down.hex).steps == ()
    assert find_move(make_battlefield(down), down, down.hex, Facing.N).steps == to_steps("L")


def test_a_charge_is_found_with_the_mp_to_enter_the_targets_hex():
    charger, target = make_mech("A", "0510"), replace_activity(make_mech("B", "0505"), moved=True)
    move = find_charge(make_battlefield(charger, target), charger, target)
    assert move == Move("A", Mode.RUN, to_steps("FFFF"), ram="B")


def test_a_charge_by_a_shut_down_mech_is_rejected_with_its_reason():
    charger, target = (
        make_mech("A", "0508", shut_down=True),
        replace_activity(make_mech("B", "0505"), moved=True),
    )
    assert "shut down" in capture_rejection(
        find_charge, make_battlefield(charger, target), charger, target
    )
