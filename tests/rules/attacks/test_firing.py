"""Resolving weapon attacks."""

import pytest

from rules.attacks.weapon_plan import Shot, Volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.design import Part
from rules.events import Check, Damaged, Hazard, HitLocated, Twisted, WeaponFired
from rules.hexes import Facing
from rules.locations import Location
from rules.mech import Fate, Mode
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    find_weapon,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_mech,
    make_roll,
    replace_activity,
    run_action,
)


def fire_weapon(chassis, name, dice, target=None, cells=None, **options):
    attacker = make_mech("A", "0508", "N", chassis)
    battlefield = make_battlefield(attacker, target or make_mech("B", "0505", "S"), cells=cells)
    volley = Volley("A", (Shot(find_weapon(attacker, name), "B", **options),))
    return run_action(battlefield, resolve_volleys, [volley], dice=dice)


def list_hits(battle):
    return [(hit.location, hit.points) for hit in list_events(battle, HitLocated) if not hit.wasted]


def test_a_miss_costs_its_heat_and_ammo():
    battle = fire_weapon("Hunchback", "AC/20", make_roll(3))
    assert (battle["A"].activity.heat, battle["A"].ammo, list_hits(battle)) == (7, (4, 5), [])
    assert battle["A"].activity.fired_from == (Location.RT,)


def test_a_hit_lands_as_one_group_and_twenty_points_take_a_piloting_roll():
    battle = fire_weapon("Hunchback", "AC/20", [make_roll(4), CENTER, PASS])
    assert list_hits(battle) == [("CT", 20)]
    assert list_piloting_rolls(battle) == [("B", Hazard.HEAVY_DAMAGE, 6)]


def test_a_shot_that_needs_more_than_twelve_is_fired_and_misses_without_a_roll():
    fast_target = replace_activity(make_mech("B", "0501"), mode=Mode.JUMP, hexes_moved=10)
    battle = fire_weapon("Hunchback", "AC/20", [], fast_target)
    assert [event.check for event in list_events(battle, WeaponFired)] == [Check(13, None)]
    assert battle["A"].ammo == (4, 5)


def test_long_range_missiles_land_in_fives():
    battle = fire_weapon(
        "Catapult", "LRM 15", [PASS, make_roll(9), make_roll(6), make_roll(7), make_roll(8)]
    )
    assert list_hits(battle) == [("RT", 5), ("CT", 5), ("LT", 2)]


def test_each_short_range_missile_rolls_its_own_location():
    battle = fire_weapon(
        "Commando", "SRM 4", [PASS, make_roll(7), make_roll(6), make_roll(7), make_roll(8)]
    )
    assert list_hits(battle) == [("RT", 2), ("CT", 2), ("LT", 2)]


def test_a_twist_does_not_change_the_hit_location():
    back_turned = replace_activity(make_mech("B", "0505", "N"), twist=1)
    assert (
        fire_weapon("Hunchback", "Medium Laser", [PASS, CENTER], back_turned)["B"].armor["CTR"] == 0
    )


def test_partial_cover_takes_the_leg_hits():
    battle = fire_weapon("Hunchback", "Medium Laser", [PASS, make_roll(5)], cells={"0505": "~1"})
    assert list_events(battle, HitLocated) == [HitLocated("B", Location.RL, 5, 5, wasted=True)]
    assert list_events(battle, Damaged) == []


def test_a_flamer_does_damage_unless_heat_is_declared():
    assert list_hits(fire_weapon("Firestarter", "Flamer", [PASS, CENTER])) == [("CT", 2)]
    heated = fire_weapon("Firestarter", "Flamer", PASS, as_heat=True)
    assert (heated["B"].activity.flamer_heat, list_hits(heated)) == (2, [])


@pytest.mark.parametrize(
    ("dice", "face"),
    [
        ([make_roll(6)], "CTR"),
        ([make_roll(8)], "CTR"),
        ([make_roll(5), make_roll(3)], "RA"),
        ([make_roll(9), make_roll(3)], "RA"),
    ],
)
def test_an_aimed_shot_holds_on_six_to_eight(dice, face):
    target = make_mech("B", "0505", "N", shut_down=True)
    after = fire_weapon("Hunchback", "Medium Laser", [FAIL, dice], target, aim=Location.CT)["B"]
    assert [
        location for location in after.armor if after.armor[location] != target.armor[location]
    ] == [face]


def resolve_exchange(a, b, dice):
    volleys = [
        Volley("A", (Shot(find_weapon(a, "AC/20"), "B"),)),
        Volley("B", (Shot(find_weapon(b, "Medium Laser", "RA"), "A"),)),
    ]
    return run_action(make_battlefield(a, b), resolve_volleys, volleys, dice=dice)


def test_a_mech_destroyed_in_the_phase_still_fires_in_it():
    battle = resolve_exchange(
        make_mech("A", "0508"),
        make_mech("B", "0505", "S"),
        [PASS, make_roll(12), make_roll(4), CENTER],
    )
    assert battle["B"].fate is Fate.HEAD
    assert (battle["A"].armor["CT"], battle["B"].activity.heat) == (21, 3)


def test_numbers_are_fixed_before_the_first_roll():
    shoulder_hit = [make_roll(3), make_roll(8), 1]
    dice = [PASS, shoulder_hit, make_roll(4), CENTER, PASS]
    battle = resolve_exchange(make_mech("A", "0508"), make_mech("B", "0505", "S"), dice)
    assert battle["B"].count_hits(Part.SHOULDER) == 1
    assert list_events(battle, WeaponFired)[1].check == Check(4, 4)


def test_a_shot_at_a_mech_just_destroyed_is_still_paid_for():
    attacker = make_mech("A", "0508")
    shots = tuple(Shot(find_weapon(attacker, name), "B") for name in ("AC/20", "Medium Laser"))
    battlefield = make_battlefield(attacker, make_mech("B", "0505", "S"))
    battle = run_action(
        battlefield, resolve_volleys, [Volley("A", shots)], dice=[PASS, make_roll(12), PASS]
    )
    assert (battle["A"].activity.heat, len(list_hits(battle))) == (10, 1)


def test_a_twist_lasts_until_the_turn_is_cleared():
    battle = run_action(
        make_battlefield(make_mech("A", "0508")), resolve_volleys, [Volley("A", twist=-1)]
    )
    assert (battle.events, battle["A"].torso_facing) == ([Twisted("A", -1, False)], Facing.NW)
    battle.clear_turn()
    assert battle["A"].torso_facing is Facing.N
