"""Displacement, dominoes and falls from above."""

import pytest

from rules.battle import BattleContext
from rules.displacement import choose_safest_facing, displace_mech, displace_or_destroy
from rules.events import Check, Fell, FellOnto, Hazard
from rules.hexes import Facing
from rules.locations import Direction
from rules.mech import Fate, Mode
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.pending_rolls import resolve_pending_rolls
from tests.rules.helpers import (
    FAIL,
    PASS,
    ScriptedDice,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    replace_activity,
    run_action,
    to_hex,
    to_steps,
)


def displace_north(*others, cells=None, dice=(), label="0506"):
    """Displace 'Mech B north from `label`, and make the pending rolls."""
    battlefield = make_battlefield(make_mech("B", label, "SE"), *others, cells=cells)

    def displace_and_roll(battle):
        displace_mech(battle, "B", Facing.N)
        resolve_pending_rolls(battle)

    return run_action(battlefield, displace_and_roll, dice=dice)


def get_positions(battle):
    return {unit.tag: str(unit.hex) for unit in battle.battlefield.survivors}


@pytest.mark.parametrize("cell", [".2", ".-1"])
def test_a_mech_is_displaced_up_two_levels_or_down_one_and_keeps_its_facing(cell):
    after = displace_north(cells={"0505": cell})["B"]
    assert (after.hex, after.facing, after.prone) == (to_hex("0505"), Facing.SE, False)


def test_three_levels_up_is_blocked():
    assert displace_north(cells={"0505": ".3"}).events == []


def test_two_levels_down_is_a_fall_with_no_roll():
    battle = displace_north(cells={"0505": ".-2"}, dice=make_fall_dice(3))
    assert [(event.hex, event.levels, event.damage) for event in list_events(battle, Fell)] == [
        (to_hex("0505"), 2, 15)
    ]
    assert list_piloting_rolls(battle) == []


def test_displacement_into_water_takes_the_water_roll():
    assert list_piloting_rolls(displace_north(cells={"0505": "~1"}, dice=PASS)) == [
        ("B", Hazard.DEPTH_1, 4)
    ]


def test_displacement_off_the_map_destroys():
    assert displace_north(label="0501")["B"].fate is Fate.LEFT_MAP


def test_dominoes_chain_and_nobody_dodges_by_default():
    battle = displace_north(
        make_mech("C", "0505", "NE"), make_mech("D", "0504", "NE"), dice=[PASS, PASS]
    )
    assert get_positions(battle) == {"B": "0505", "C": "0504", "D": "0503"}
    assert list_piloting_rolls(battle) == [("C", Hazard.DOMINO, 5), ("D", Hazard.DOMINO, 5)]


def test_a_cliff_at_the_end_of_a_chain_blocks_all_of_it():
    assert get_positions(displace_north(make_mech("C", "0505"), cells={"0504": ".3"})) == {
        "B": "0506",
        "C": "0505",
    }


def test_a_wreck_is_not_displaced_and_blocks_nothing():
    battle = displace_north(make_mech("C", "0505", fate=Fate.HEAD), cells={"0504": ".3"})
    assert battle["B"].hex == battle["C"].hex == to_hex("0505")


def make_dodging_mech(facing="NE", **activity):
    return replace_activity(make_mech("C", "0505", facing), will_dodge=True, **activity)


def test_a_move_can_order_a_dodge():
    assert run_action(
        make_battlefield(make_mech("A", "0505")), resolve_move, Move("A", will_dodge=True)
    )["A"].activity.will_dodge


@pytest.mark.parametrize("cell", [".", ".-2"])
def test_a_successful_dodge_is_a_step_aside(cell):
    battle = displace_north(make_dodging_mech(), cells={"0604": cell}, dice=make_roll(5))
    assert get_positions(battle) == {"B": "0505", "C": "0604"}
    assert list_piloting_rolls(battle) == [("C", Hazard.DODGE, 5)]


def test_a_failed_dodge_is_displaced_and_falls():
    after = displace_north(make_dodging_mech(), dice=[make_roll(4), make_fall_dice()])["C"]
    assert (after.hex, after.prone) == (to_hex("0504"), True)


@pytest.mark.parametrize(
    "unable",
    [
        make_dodging_mech("N"),
        make_dodging_mech("S"),
        make_dodging_mech(mode=Mode.JUMP),
        make_dodging_mech(mode=Mode.WALK, mp_spent=4),
    ],
)
def test_there_is_no_dodging_head_on_after_a_jump_or_without_mp(unable):
    assert list_piloting_rolls(displace_north(unable, dice=PASS)) == [("C", Hazard.DOMINO, 5)]


def simulate_fall_in_friendly_hex(cells, dice):
    battlefield = make_battlefield(
        make_mech("A", "0506", "N", "Locust"), make_mech("A2", "0505"), cells={"0505": "~1"} | cells
    )
    return run_action(
        battlefield,
        resolve_move,
        Move("A", steps=to_steps("FRF")),
        dice=[FAIL, make_fall_dice(), dice],
    )


def test_a_fall_in_a_friends_hex_dominoes_the_friend_onward():
    battle = simulate_fall_in_friendly_hex({}, PASS)
    assert get_positions(battle) == {"A": "0505", "A2": "0504"}
    assert list_piloting_rolls(battle)[-1] == ("A2", Hazard.DOMINO, 5)


def test_if_the_friend_is_against_a_cliff_the_faller_goes_back():
    assert get_positions(simulate_fall_in_friendly_hex({"0504": ".2"}, [])) == {
        "A": "0506",
        "A2": "0505",
    }


LEDGE = {"0506": ".2"}


def test_a_fall_from_above_that_hits_drives_the_occupant_out():
    on_the_arm = [1, [make_roll(3)] * 3, PASS]
    battle = displace_north(
        make_mech("C", "0505"), cells=LEDGE, dice=[make_roll(7), 3, 2, on_the_arm, PASS]
    )
    assert get_positions(battle) == {"B": "0505", "C": "0504"}
    assert (battle["C"].armor["CT"], battle["C"].armor["LT"]) == (21, 15)
    assert [(event.direction, event.damage) for event in list_events(battle, Fell)] == [
        (Direction.REAR, 15)
    ]
    assert list_piloting_rolls(battle) == [("C", Hazard.RAMMED, 7)]


def test_a_fall_from_above_that_misses_lands_beyond_and_hurts_nobody_else():
    runner = replace_activity(make_mech("C", "0505"), hexes_moved=3)
    battle = displace_north(
        runner, cells=LEDGE | {"0505": "w"}, dice=[make_roll(8), make_fall_dice(3)]
    )
    assert list_events(battle, FellOnto) == [FellOnto("B", "C", Check(9, 8))]
    assert get_positions(battle) == {"B": "0504", "C": "0505"}
    assert battle["C"] == runner


def test_a_mech_with_no_open_hex_is_destroyed():
    pit = make_battlefield(make_mech("B", "0506"), cells={"0506": ".-3"})
    assert run_action(pit, displace_or_destroy, "B", Facing.N)["B"].fate is Fate.CRUSHED


@pytest.mark.parametrize(
    ("cells", "dice", "expected"),
    [
        ({"0605": "~1"}, [], "0405"),
        ({"0405": "~1"}, [], "0605"),
        ({}, [1], "0605"),
        ({}, [2], "0405"),
        ({"0405 0605 0406": ".3"}, [], "0606"),
        ({"0405 0605 0406 0606": ".3"}, [], "0507"),
    ],
)
def test_the_nearest_open_hex_is_the_safer_of_a_pair_or_else_by_chance(cells, dice, expected):
    battlefield = make_battlefield(make_mech("B", "0506"), cells={"0505": ".3"} | cells)
    assert run_action(battlefield, displace_or_destroy, "B", Facing.N, dice=dice)[
        "B"
    ].hex == to_hex(expected)


def test_safest_prefers_the_map_then_no_fall_then_empty_then_dry():
    cells = {"0205": ".-2", "0106": "~1"}
    with ScriptedDice() as dice:
        battle = BattleContext(make_battlefield(make_mech("C", "0204"), cells=cells), dice)
        facings, ranked = [Facing.NW, Facing.SE, Facing.NE, Facing.S, Facing.N], []
        while facings:
            ranked.append(choose_safest_facing(battle, to_hex("0105"), Facing.NW, facings))
            facings.remove(ranked[-1])
    assert ranked == [Facing.N, Facing.S, Facing.NE, Facing.SE, Facing.NW]
