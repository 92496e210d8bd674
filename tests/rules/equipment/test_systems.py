from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, plan_physical
from rules.battle import BattleContext
from rules.damage import apply_damage, apply_random_critical, explode_bin, roll_critical
from rules.design import Part
from rules.equipment.electronics import update_stealth
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.events import AmmoExploded, Contained, Hazard
from rules.heat import compute_heat_forecast
from rules.locations import Location
from rules.mech import Blow, Fate, Mode, Switch
from rules.moves.masc import get_masc_target
from rules.moves.plan import plan_move
from rules.moves.points import get_walk_mp
from rules.moves.reach import find_move
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.piloting import get_piloting_target, list_running_hazards
from tests.rules.equipment.factories import get_slot_die, make_fitted_mech, replace_gear
from tests.rules.equipment.test_firing import STEALTH, list_events
from tests.rules.helpers import (
    FAIL,
    NO_CRITICAL,
    PASS,
    ScriptedDice,
    add_criticals,
    capture_rejection,
    destroy_locations,
    make_battlefield,
    make_roll,
    replace_activity,
    run_action,
    to_hex,
    to_steps,
)

CT, LT, RT = Location.CT, Location.LT, Location.RT
MASC = {"RT": ["IS MASC"]}


def test_a_heavy_duty_gyro_s_first_two_hits():
    unit = make_fitted_mech("A", "0505", gyro="heavy-duty")
    first = run_action(
        make_battlefield(unit),
        apply_random_critical,
        "A",
        CT,
        dice=get_slot_die(unit, CT, Part.GYRO),
    )
    assert not first.hazards["A"]
    assert not list_running_hazards(first["A"])
    second = run_action(
        first.battlefield, apply_random_critical, "A", CT, dice=get_slot_die(unit, CT, Part.GYRO)
    )
    assert second.hazards["A"] == [Hazard.GYRO_HIT]
    assert not second["A"].gyro_destroyed
    assert (get_piloting_target(first["A"]), get_piloting_target(second["A"])) == (6, 8)


def test_case_vents_an_explosion_but_an_xl_engine_is_still_lost():
    for engine, fate in (("standard", None), ("XL", Fate.ENGINE)):
        unit = make_fitted_mech("A", "0505", engine=engine, RT=["AC/20 ammo", "IS CASE"])
        battle = run_action(make_battlefield(unit), explode_bin, "A", 0)
        assert list_events(battle, Contained) == [Contained("A", RT, 79)]
        assert battle["A"].fate is fate
        assert battle["A"].structure[CT] == 31


def test_a_gauss_rifle_explodes_once_in_the_hit_location():
    gun = ["IS Heavy Gauss Rifle"]
    unit = make_fitted_mech("A", "0505", RT=[*gun, "IS CASE"], LT=["IS Heavy Gauss Rifle ammo"])
    first = run_action(make_battlefield(unit), apply_random_critical, "A", RT, dice=1)
    assert list_events(first, AmmoExploded) == [AmmoExploded("A", RT, gun[0], 25, is_weapon=True)]
    again = run_action(
        make_battlefield(replace(unit, crits=((RT, 0),))), apply_random_critical, "A", RT, dice=1
    )
    assert not list_events(again, AmmoExploded)


@pytest.mark.parametrize(("level", "explosions"), [(Level.INTRODUCTORY, 2), (Level.STANDARD, 1)])
def test_a_lost_location_s_check_ends_at_its_first_explosion_under_standard_rules(
    level, explosions
):
    unit = make_fitted_mech("A", "0505", RT=["Machine Gun ammo"] * 2)
    unit = destroy_locations(replace(unit, ammo=(1, 1)), "RT")
    faces = (make_roll(10), 1, NO_CRITICAL), [(1, NO_CRITICAL)] * (explosions - 1)
    battle = BattleContext(make_battlefield(unit), ScriptedDice(faces), level)
    roll_critical(battle, "A", RT)
    assert len(list_events(battle, AmmoExploded)) == explosions


def test_a_clan_xl_engine_outlives_a_side_torso_and_runs_hot():
    unit = make_fitted_mech("A", "0505", tech_base="Clan", engine="XL")
    after = run_action(make_battlefield(unit), apply_damage, "A", LT, 41)["A"]
    assert not after.destroyed
    assert compute_heat_forecast(make_battlefield(after), after).gained == 10


def test_myomer_doubles_before_halving_and_needs_both_legs():
    unit = make_fitted_mech(
        "A", "0505", state={"heat": 9}, triple_strength=True, tons=65, LT=["Heat Sink"] * 3
    )
    hurt = add_criticals(unit, "RA:upper_arm")
    battlefield, punch = (
        make_battlefield(hurt, make_fitted_mech("B", "0504")),
        PhysicalAttack("A", Blow.PUNCH, "B", Location.RA),
    )
    assert plan_physical(battlefield, punch)[0].damage == 7
    assert [
        get_walk_mp(variant)
        for variant in (unit, add_criticals(unit, "LL:hip"), destroy_locations(unit, "LL"))
    ] == [
        4,
        3,
        0,
    ]


def test_masc_s_number_climbs_with_use_and_falls_with_rest():
    unit, numbers = make_fitted_mech("A", "0505", **MASC), []
    for used in (True, True, True, True, False, False, True, False):
        numbers.append(
            get_masc_target(unit := replace_activity(unit, masc_rolled=used).advance_turn())
        )
    assert numbers == [5, 7, 11, 13, 7, 5, 7, 3]


def test_masc_is_used_only_if_needed_and_a_hard_roll_needs_an_order():
    unit, dash = make_fitted_mech("A", "0512", **MASC), Move("A", steps=to_steps("FFFFFF"))
    assert plan_move(make_battlefield(unit), Move("A", steps=to_steps("FFFFF"))).masc_target is None
    assert (
        plan_move(
            make_battlefield(unit), find_move(make_battlefield(unit), unit, to_hex("0506"))
        ).masc_target
        == 3
    )
    worn = make_battlefield(replace_gear(unit, masc_step=2))
    assert "7+" in capture_rejection(plan_move, worn, dash)
    assert plan_move(worn, replace(dash, masc=True)).masc_target == 7
    after = run_action(make_battlefield(unit), resolve_move, dash, dice=PASS)["A"]
    assert after.hex == to_hex("0506")
    assert get_masc_target(after.advance_turn()) == 5


def test_after_masc_fails_a_player_is_asked_and_a_queue_goes_on():
    battlefield, dash = (
        make_battlefield(make_fitted_mech("A", "0512", walk=4, **MASC)),
        Move("A", steps=to_steps("F" * 8)),
    )
    dice = FAIL, 4, 4, PASS, PASS  # both feet, and their piloting rolls
    asked = run_action(battlefield, resolve_move, dash, dice=dice)["A"]
    assert (asked.hex, asked.activity.mode, asked.activity.moved) == (
        to_hex("0512"),
        Mode.RUN,
        False,
    )
    alone = run_action(battlefield, resolve_move, replace(dash, unattended=True), dice=dice)["A"]
    assert (alone.hex, alone.activity.moved) == (to_hex("0509"), True)


def test_stealth_armor_sets_itself_until_it_is_ordered():
    def is_on(unit, enemy):
        return run_action(make_battlefield(unit, make_fitted_mech("B", enemy)), update_stealth)[
            "A"
        ].gear.stealth

    unit = make_fitted_mech("A", "0512", **STEALTH)
    assert is_on(unit, "0505")
    assert not is_on(unit, "0506")
    assert not is_on(replace(unit, heat=5), "0505")
    ordered = run_action(make_battlefield(unit), resolve_move, Move("A", stealth=Switch.ON))["A"]
    assert is_on(ordered, "0511")
    down = replace_gear(replace(unit, shut_down=True), stealth=True)
    assert compute_heat_forecast(make_battlefield(down), down).gained == 0


@pytest.mark.parametrize(
    ("table", "flaw"),
    [
        ({"RT": ["Clan ER PPC"]}, "mixed technology"),
        ({"tech_base": "Clan", "engine": "light"}, "light engine is not Clan"),
        ({"RA": ["IS CASE"]}, "only in a torso"),
        ({"triple_strength": True, **MASC}, "MASC does not work"),
        ({"armor_type": "stealth"}, "needs an ECM"),
        ({"RT": ["IS Double Heat Sink"]}, "cannot be mixed"),
        ({"RT": ["Improved Jump Jet", "Jump Jet"]}, "cannot be mixed"),
        ({"RT": ["Improved Jump Jet"] * 6}, "no more than Run"),
        ({"RT": ["LRM 5", "LRM 5", "IS Artemis IV", "LRM 5 ammo"]}, "one unit beside each"),
        ({"omni": True, "RA": ["PPC"]}, "no lower arm or hand"),
        ({"RT": ["IS Sword"]}, "needs an arm"),
        ({"tons": 20, "armor": [0] * 11, "walk": 13, "RT": ["IS ER PPC"]}, "weigh"),
    ],
)
def test_a_design_that_breaks_a_rule_of_construction_is_refused(table, flaw):
    with pytest.raises(InvalidDataError, match=flaw):
        make_fitted_mech("A", "0505", **table)
