"""Pilot damage, consciousness and recovery."""

import pytest

from rules.damage import apply_damage
from rules.events import ConsciousnessRolled, Injury, PilotHurt
from rules.locations import Location
from rules.mech import Fate
from rules.pilots import apply_pilot_hits, resolve_end_phase, roll_consciousness
from tests.rules.helpers import (
    FAIL,
    PASS,
    add_criticals,
    list_events,
    make_battlefield,
    make_mech,
    make_roll,
    run_action,
)


def simulate_pilot_hits(initial_hits, hits, dice):
    def apply_hits_and_roll(battle):
        apply_pilot_hits(battle, "A", Injury.EXPLOSION, hits)
        roll_consciousness(battle)

    return run_action(
        make_battlefield(make_mech("A", "0506", pilot_hits=initial_hits)),
        apply_hits_and_roll,
        dice=dice,
    )


def test_a_head_hit_hurts_the_pilot_even_if_the_armor_holds():
    battle = run_action(make_battlefield(make_mech("A", "0506")), apply_damage, "A", Location.HD, 1)
    assert list_events(battle, PilotHurt) == [PilotHurt("A", Injury.HEAD_HIT, 1)]


def test_each_new_hit_takes_its_own_roll():
    battle = simulate_pilot_hits(0, 5, [PASS] * 5)
    assert [event.check.target for event in list_events(battle, ConsciousnessRolled)] == [
        3,
        5,
        7,
        10,
        11,
    ]
    assert not battle["A"].unconscious


def test_the_first_failure_knocks_the_pilot_out():
    assert simulate_pilot_hits(1, 2, make_roll(4))["A"].unconscious


def test_the_sixth_hit_kills():
    assert simulate_pilot_hits(4, 2, [])["A"].fate is Fate.PILOT


@pytest.mark.parametrize(("roll", "still_out"), [(4, True), (5, False)])
def test_a_pilot_rolls_to_wake_only_from_the_turn_after(roll, still_out):
    battle = run_action(simulate_pilot_hits(1, 1, FAIL).battlefield, resolve_end_phase)
    assert battle.events == []
    battle.clear_turn()
    assert (
        run_action(battle.battlefield, resolve_end_phase, dice=make_roll(roll))["A"].unconscious
        is still_out
    )


@pytest.mark.parametrize(("cell", "hits"), [("~1", 0), ("~2", 1)])
def test_a_submerged_cockpit_without_life_support_hurts_the_pilot(cell, hits):
    damaged_mech = add_criticals(make_mech("A", "0506"), "HD:life_support", "HD:life_support")
    battle = run_action(
        make_battlefield(damaged_mech, cells={"0506": cell}), resolve_end_phase, dice=[PASS] * hits
    )
    assert battle["A"].pilot_hits == hits
