"""Piloting rolls at the end of a phase, and falls."""

import pytest

from rules.damage import apply_damage
from rules.events import Check, Fell, Hazard, HitLocated, PilotBraced, PilotingRolled
from rules.locations import Location
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.pending_rolls import resolve_pending_rolls
from rules.piloting import resolve_fall
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    add_criticals,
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


def simulate_fall(dice, levels=0, cell=".", unit=None):
    battlefield = make_battlefield(unit or make_mech("A", "0506"), cells={"0506": cell})
    return run_action(battlefield, resolve_fall, "A", 5, levels, dice=dice)


@pytest.mark.parametrize(
    ("die", "facing", "face"),
    [
        (1, "N", "CT"),
        (2, "NE", "RT"),
        (3, "SE", "RT"),
        (4, "S", "CTR"),
        (5, "SW", "LT"),
        (6, "NW", "LT"),
    ],
)
def test_the_facing_die_turns_the_mech_and_picks_the_side_hit(die, facing, face):
    after = simulate_fall(make_fall_dice(facing_die=die))["A"]
    assert (after.prone, after.facing.name) == (True, facing)
    assert after.design.armor[face] - after.armor[face] == 5


@pytest.mark.parametrize(
    ("levels", "cell", "groups"),
    [(2, ".", [5, 5, 5]), (0, "~1", [2]), (2, "~2", [5, 2]), (3, "~1", [5, 2, 5])],
)
def test_fall_damage_grows_with_height_and_is_halved_by_water(levels, cell, groups):
    battle = simulate_fall(make_fall_dice(len(groups)), levels, cell)
    assert [hit.points for hit in list_events(battle, HitLocated)] == groups


def test_the_pilot_rolls_again_one_harder_for_each_level_after_the_first():
    battle = simulate_fall(make_fall_dice(4, brace=make_roll(6)), levels=3)
    assert list_events(battle, PilotBraced) == [PilotBraced("A", Check(7, 6))]
    assert battle["A"].pilot_hits == 1


def test_a_failed_water_roll_falls_the_drop_in_floor_in_the_hex_entered():
    battlefield = make_battlefield(make_mech("A", "0506"), cells={"0505": "~1"})
    battle = run_action(
        battlefield,
        resolve_move,
        Move("A", steps=to_steps("F")),
        dice=[make_roll(3), make_fall_dice()],
    )
    assert [(event.hex, event.levels, event.damage) for event in list_events(battle, Fell)] == [
        (to_hex("0505"), 1, 5)
    ]


def simulate_damage_phase(unit, hits, dice):
    def run_phase(battle):
        for location, points in hits:
            apply_damage(battle, "A", Location(location), points)
        resolve_pending_rolls(battle)

    return run_action(make_battlefield(unit), run_phase, dice=dice)


@pytest.mark.parametrize(("points", "rolls"), [(4, 0), (5, 1), (20, 1)])
def test_twenty_damage_in_a_phase_takes_one_roll(points, rolls):
    battle = simulate_damage_phase(
        make_mech("A", "0506"), [("CT", 15), ("LT", points)], [PASS] * rolls
    )
    assert list_piloting_rolls(battle) == [("A", Hazard.HEAVY_DAMAGE, 6)] * rolls


def test_each_trigger_rolls_with_the_modifiers_of_all():
    gyro_hit = [make_roll(8), 4]
    battle = simulate_damage_phase(make_mech("A", "0506"), [("CT", 27)], [gyro_hit, PASS, PASS])
    assert list_piloting_rolls(battle) == [("A", Hazard.GYRO_HIT, 9), ("A", Hazard.HEAVY_DAMAGE, 9)]


def test_the_rolls_stop_at_the_first_failure():
    battle = simulate_damage_phase(
        make_mech("A", "0506"), [("CT", 27)], [make_roll(8), 4, FAIL, 1, make_roll(6), PASS]
    )
    assert len(list_piloting_rolls(battle)) == len(list_events(battle, Fell)) == 1


def test_a_prone_mech_makes_no_roll():
    assert (
        list_piloting_rolls(
            simulate_damage_phase(make_mech("A", "0506", prone=True), [("CT", 25)], [])
        )
        == []
    )


@pytest.mark.parametrize("state", [{"shut_down": True}, {"unconscious": True}, {"piloting": 12}])
def test_a_hopeless_roll_fails_without_dice_and_hurts_the_pilot(state):
    stays_awake = [] if "unconscious" in state else PASS
    battle = simulate_damage_phase(
        make_mech("A", "0506", **state), [("LT", 20)], [1, CENTER, stays_awake]
    )
    assert [event.check.roll for event in list_events(battle, PilotingRolled)] == [None]
    assert (battle["A"].prone, battle["A"].pilot_hits) == (True, 1)


def test_losing_a_leg_is_an_automatic_fall():
    battle = simulate_damage_phase(
        strip_armor(make_mech("A", "0506"), "LL"), [("LL", 12)], make_fall_dice()
    )
    assert list_events(battle, PilotingRolled) == [
        PilotingRolled("A", Hazard.LEG_LOST, Check(10, None))
    ]
    assert list_events(battle, PilotBraced)[0].check.target == 10


def test_losing_the_gyro_is_an_automatic_fall():
    unit = add_criticals(strip_armor(make_mech("A", "0506"), "CT"), "CT:gyro")
    battle = simulate_damage_phase(unit, [("CT", 1)], [make_roll(8), 4, 1, make_roll(6), PASS])
    assert list_events(battle, PilotingRolled) == [
        PilotingRolled("A", Hazard.GYRO_LOST, Check(11, None))
    ]
    assert battle["A"].prone
    assert not battle["A"].destroyed


def test_consciousness_is_rolled_first_so_a_knockout_fails_the_piloting_roll():
    battle = simulate_damage_phase(
        make_mech("A", "0506"), [("HD", 5), ("LT", 15)], [FAIL, 1, CENTER]
    )
    assert (battle["A"].prone, battle["A"].pilot_hits) == (True, 2)


def test_a_knockout_alone_is_no_fall():
    after = simulate_damage_phase(make_mech("A", "0506"), [("HD", 5)], FAIL)["A"]
    assert after.unconscious
    assert not after.prone
