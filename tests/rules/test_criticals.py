"""Critical hits, their transfer, and ammo explosions.

The die after a critical check picks among the slots still open, counted from the top.
"""

from dataclasses import replace

import pytest

from rules.damage import apply_damage, apply_hits, explode_bin
from rules.design import AmmoBin
from rules.events import AmmoExploded, CriticalHit, CriticalRolled, Hazard, LocationLost
from rules.locations import ARMOR_FACES, Direction, Location
from rules.mech import Fate
from tests.rules.helpers import (
    NO_CRITICAL,
    destroy_locations,
    find_weapon,
    list_events,
    make_battlefield,
    make_mech,
    make_roll,
    run_action,
    strip_armor,
    to_hex,
)

HUNCHBACK = make_mech("A", "0506")
BARE = strip_armor(HUNCHBACK, *ARMOR_FACES)
# Nothing at all is mounted in its side torsos.
LOCUST = strip_armor(make_mech("A", "0506", "N", "Locust"), *ARMOR_FACES)


def simulate_hit(unit, location, points, dice):
    return run_action(
        make_battlefield(unit), apply_damage, "A", Location(location), points, dice=dice
    )


def list_slots_hit(battle):
    return [(event.location, event.name) for event in list_events(battle, CriticalHit)]


@pytest.mark.parametrize(("roll", "count"), [(7, 0), (8, 1), (9, 1), (10, 2), (11, 2), (12, 3)])
def test_damage_to_structure_takes_a_check(roll, count):
    battle = simulate_hit(BARE, "RT", 1, [make_roll(roll), [1] * count])
    assert [event.slot for event in list_events(battle, CriticalHit)] == list(range(count))
    assert battle["A"].is_weapon_working(find_weapon(BARE, "AC/20")) is (count == 0)


def test_a_group_that_destroys_an_arm_without_ammo_checks_only_the_torso_beyond():
    battle = simulate_hit(BARE, "RA", 10, NO_CRITICAL)
    assert [event.location for event in list_events(battle, CriticalRolled)] == ["RT"]


def test_twelve_blows_a_limb_off_without_exploding_its_ammo():
    design = replace(BARE.design, ammo=(AmmoBin("AC/20", Location.LA, 5),))
    battle = simulate_hit(replace(BARE, design=design, ammo=(5,)), "LA", 1, make_roll(12))
    assert list_events(battle, LocationLost) == [LocationLost("A", Location.LA, blown_off=True)]
    assert (battle.battlefield.limbs, battle["A"].ammo) == ((to_hex("0506"),), (0,))
    assert list_events(battle, AmmoExploded) == []


def test_twelve_on_the_head_kills():
    battle = simulate_hit(BARE, "HD", 1, make_roll(12))
    assert (battle["A"].fate, battle["A"].pilot_hits, battle.battlefield.limbs) == (
        Fate.HEAD,
        6,
        (),
    )


def test_a_lost_side_torso_drops_its_arm_whose_points_are_not_damage():
    battle = simulate_hit(strip_armor(HUNCHBACK, "RT"), "RT", 12, [])
    assert not battle["A"].has_location(Location.RA)
    assert (battle.battlefield.limbs, battle.damage_taken["A"]) == ((to_hex("0506"),), 12)


def test_a_cockpit_hit_kills_the_pilot():
    assert simulate_hit(BARE, "HD", 1, [make_roll(8), 3])["A"].fate is Fate.PILOT


def test_the_third_engine_hit_destroys_the_mech():
    assert not simulate_hit(BARE, "CT", 1, [make_roll(10), 1, 1])["A"].destroyed
    assert simulate_hit(BARE, "CT", 1, [make_roll(12), 1, 1, 1])["A"].fate is Fate.ENGINE


def test_each_leg_actuator_hit_queues_a_piloting_roll():
    assert simulate_hit(BARE, "LL", 1, [make_roll(10), 1, 1]).hazards["A"] == [Hazard.LEG_HIT] * 2


def test_hits_pass_inward_from_a_location_with_nothing_to_hit():
    assert list_slots_hit(simulate_hit(LOCUST, "LT", 1, [make_roll(8), 4])) == [("CT", "gyro")]


def test_hits_are_lost_in_a_location_that_ran_out_this_phase_but_pass_inward_in_the_next():
    battlefield = make_battlefield(replace(BARE, ammo=(0, 0)))
    dice = [make_roll(12), 1, make_roll(8)]

    def apply_damage_twice(battle):
        apply_damage(battle, "A", Location.LT, 1)
        apply_damage(battle, "A", Location.LT, 1)

    battle = run_action(battlefield, apply_damage_twice, dice=dice)
    assert list_slots_hit(battle) == [("LT", "AC/20 ammo")] * 2
    battle.begin_phase()
    assert list_slots_hit(simulate_hit(battle["A"], "LT", 1, [make_roll(8), 1])) == [
        ("CT", "engine")
    ]


def apply_piercing_hit(unit, direction, points, dice):
    return run_action(
        make_battlefield(unit), apply_hits, "A", [points], direction, dice=[make_roll(2), dice]
    )


def test_a_location_roll_of_two_checks_through_armor():
    assert list_slots_hit(apply_piercing_hit(HUNCHBACK, Direction.FRONT, 1, [make_roll(8), 1])) == [
        ("CT", "engine")
    ]


def test_a_roll_of_two_that_reaches_structure_checks_twice():
    assert (
        len(
            list_events(
                apply_piercing_hit(BARE, Direction.RIGHT, 1, [NO_CRITICAL] * 2), CriticalRolled
            )
        )
        == 2
    )


def test_a_roll_of_two_on_a_missing_torso_checks_the_center():
    battle = apply_piercing_hit(
        destroy_locations(HUNCHBACK, "RT", "RA"), Direction.RIGHT, 1, NO_CRITICAL
    )
    assert [event.location for event in list_events(battle, CriticalRolled)] == ["CT"]


def test_a_roll_of_two_that_destroys_a_torso_checks_twice_for_its_ammo():
    battle = apply_piercing_hit(strip_armor(HUNCHBACK, "LT"), Direction.LEFT, 13, [NO_CRITICAL] * 2)
    assert [event.location for event in list_events(battle, CriticalRolled)] == ["LT", "LT"]


def test_an_empty_bin_takes_the_hit_and_does_not_explode():
    battle = simulate_hit(replace(BARE, ammo=(0, 5)), "LT", 1, [make_roll(8), 1])
    assert list_slots_hit(battle) == [("LT", "AC/20 ammo")]
    assert (list_events(battle, AmmoExploded), battle["A"].pilot_hits) == ([], 0)


def test_an_explosion_goes_from_structure_to_structure_and_hurts_the_pilot_twice():
    last_shot = replace(strip_armor(HUNCHBACK, "LT"), ammo=(1, 0))
    battle = simulate_hit(last_shot, "LT", 1, [make_roll(8), 1, NO_CRITICAL])
    after = battle["A"]
    assert list_events(battle, AmmoExploded) == [AmmoExploded("A", Location.LT, "AC/20", 20)]
    assert (after.armor["CT"], after.structure[Location.CT], after.pilot_hits) == (26, 7, 2)


def test_an_explosion_counts_every_missile_and_kills_the_pilot_with_the_center_torso():
    commando = make_mech("A", "0506", "N", "Commando")
    battle = run_action(make_battlefield(commando), explode_bin, "A", 0)
    assert list_events(battle, AmmoExploded)[0].damage == 180
    assert (battle["A"].fate, battle["A"].pilot_hits) == (Fate.CENTER_TORSO, 6)


def test_in_a_location_just_destroyed_only_ammo_hits_count():
    griffin = strip_armor(make_mech("A", "0506", "N", "Griffin", ammo=(1, 0)), "RT")
    launcher = simulate_hit(griffin, "RT", 13, [make_roll(8), 1])
    assert (list_slots_hit(launcher), launcher["A"].ammo) == ([], (0, 0))
    ammo = simulate_hit(griffin, "RT", 13, [make_roll(8), 3, NO_CRITICAL])
    assert ammo["A"].structure[Location.CT] == 8
