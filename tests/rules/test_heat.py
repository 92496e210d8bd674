"""The Heat Phase."""

from dataclasses import replace

import pytest

from rules.events import AmmoExploded, Check, Hazard, HeatRisk, HeatRolled, HeatSettled
from rules.heat import (
    compute_dissipation,
    compute_heat_build_up,
    compute_heat_forecast,
    resolve_heat_phase,
)
from rules.moves.points import get_walk_mp
from tests.rules.helpers import (
    FAIL,
    PASS,
    add_criticals,
    destroy_locations,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    replace_activity,
    run_action,
)

SINKS = 13
HUNCHBACK = make_mech("A", "0506")


def run_heat_phase(heat, unit=HUNCHBACK, dice=(), **state):
    hot = replace(unit, heat=heat + unit.design.heat_sinks, **state)
    return run_action(make_battlefield(hot), resolve_heat_phase, dice=dice)


def list_heat_rolls(battle):
    return [(event.risk, event.check) for event in list_events(battle, HeatRolled)]


def test_heat_carries_over_and_never_goes_below_zero():
    warm = replace_activity(replace(HUNCHBACK, heat=4), heat=12)
    assert run_action(make_battlefield(warm), resolve_heat_phase).events == [
        HeatSettled("A", 4, 12, SINKS, 3)
    ]
    assert run_action(make_battlefield(HUNCHBACK), resolve_heat_phase)["A"].heat == 0


def test_engine_hits_add_five_each_unless_shut_down():
    damaged_mech = add_criticals(HUNCHBACK, "CT:engine", "CT:engine")
    assert (
        compute_heat_build_up(damaged_mech),
        compute_heat_build_up(replace(damaged_mech, shut_down=True)),
    ) == (10, 0)


def test_flamer_heat_is_capped_at_fifteen_and_scenario_heat_is_not():
    heated_mech = replace_activity(HUNCHBACK, flamer_heat=20, imposed_heat=15)
    assert compute_heat_forecast(make_battlefield(heated_mech), heated_mech).gained == 30


@pytest.mark.parametrize(
    ("unit", "cell", "shed"),
    [
        (destroy_locations(add_criticals(HUNCHBACK, "CT:heat_sink"), "LL"), ".", 10),
        (HUNCHBACK, "~1", 17),
        (add_criticals(HUNCHBACK, "LL:heat_sink"), "~1", 15),
        (HUNCHBACK, "~2", 19),
        (replace(HUNCHBACK, prone=True), "~1", 19),
    ],
)
def test_working_sinks_shed_heat_and_submerged_ones_up_to_six_more(unit, cell, shed):
    assert compute_dissipation(make_battlefield(unit, cells={"0506": cell}), unit) == shed


def test_a_hot_mech_rolls_against_shutdown_and_then_explosion():
    battle = run_heat_phase(23, dice=[make_roll(8), make_roll(6)])
    assert list_heat_rolls(battle) == [
        (HeatRisk.SHUTDOWN, Check(8, 8)),
        (HeatRisk.EXPLOSION, Check(6, 6)),
    ]
    assert not battle["A"].shut_down


def test_shutting_down_takes_a_piloting_roll_at_plus_three():
    battle = run_heat_phase(14, dice=[make_roll(3), make_roll(8)])
    assert list_piloting_rolls(battle) == [("A", Hazard.SHUTDOWN, 8)]
    assert battle["A"].shut_down
    assert not battle["A"].prone


def test_a_pilot_may_still_brace_in_the_fall_of_shutting_down():
    after = run_heat_phase(14, dice=[FAIL, FAIL, make_fall_dice(brace=make_roll(8))])["A"]
    assert (after.shut_down, after.prone, after.pilot_hits) == (True, True, 0)


def test_at_thirty_shutdown_is_certain_and_heat_may_go_higher():
    after = run_heat_phase(35, ammo=(0, 0), prone=True)["A"]
    assert (after.shut_down, after.heat) == (True, 35)


@pytest.mark.parametrize(
    ("heat", "dice", "down"), [(13, [], False), (14, make_roll(4), False), (14, make_roll(3), True)]
)
def test_a_restart_is_free_below_fourteen_and_never_takes_a_piloting_roll(heat, dice, down):
    assert run_heat_phase(heat, dice=dice, shut_down=True)["A"].shut_down is down


def test_an_unconscious_pilot_cannot_avoid_a_shutdown():
    battle = run_heat_phase(14, unconscious=True, pilot_hits=1, prone=True)
    assert list_heat_rolls(battle) == [(HeatRisk.SHUTDOWN, Check(4, None))]
    assert battle["A"].shut_down


@pytest.mark.parametrize(
    ("ammo", "tie_break", "exploded"),
    [
        ((0, 0, 15, 0, 3), [], ("AC/20", 60)),
        ((4, 0, 0, 0, 3), [], ("LRM 20", 80)),
        ((3, 0, 0, 0, 3), [2], ("AC/20", 60)),
    ],
)
def test_the_deadliest_shot_explodes_then_the_fullest_bin_then_by_chance(ammo, tie_break, exploded):
    atlas = make_mech("A", "0506", "N", "Atlas", shut_down=True, ammo=ammo)
    battle = run_heat_phase(19, atlas, [FAIL, make_roll(3), tie_break])
    assert [(event.weapon, event.damage) for event in list_events(battle, AmmoExploded)] == [
        exploded
    ]


@pytest.mark.parametrize(("heat", "hits"), [(14, 0), (15, 1), (25, 1), (26, 2)])
def test_without_life_support_heat_hurts_the_pilot(heat, hits):
    damaged_mech = add_criticals(HUNCHBACK, "HD:life_support")
    assert (
        run_heat_phase(heat, damaged_mech, [PASS] * (1 + hits), ammo=(0, 0))["A"].pilot_hits == hits
    )


def test_heat_thirty_costs_five_mp_like_twenty_five():
    assert get_walk_mp(make_mech("A", "0506", "N", "Locust", heat=30)) == 3
