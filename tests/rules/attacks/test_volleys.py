"""Declaring weapon attacks: what is legal, its numbers, and the defaults."""

from dataclasses import replace

import pytest

from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.locations import ARMS, LEGS, Location
from tests.rules.helpers import (
    capture_rejection,
    destroy_locations,
    find_weapon,
    make_battlefield,
    make_mech,
)

HUNCHBACK, RIFLEMAN = make_mech("A", "0506"), make_mech("A", "0506", "N", "Rifleman")
LEFT_LASER, RIGHT_LASER = (find_weapon(HUNCHBACK, "Medium Laser", arm) for arm in ARMS)
CANNON, SMALL_LASER = find_weapon(HUNCHBACK, "AC/20"), find_weapon(HUNCHBACK, "Small Laser")


def make_volley(*weapons, **options):
    return Volley("A", tuple(Shot(index, "B") for index in weapons), **options)


def list_target_numbers(battlefield, order):
    return [planned.solution.target_number for planned in plan_volley(battlefield, order).shots]


@pytest.mark.parametrize(("label", "number"), [("0505", 2), ("0504", 5)])
def test_a_prone_target_is_plus_one_unless_adjacent(label, number):
    assert list_target_numbers(
        make_battlefield(HUNCHBACK, make_mech("B", label, prone=True)), make_volley(CANNON)
    ) == [number]


@pytest.mark.parametrize("level", [".", ".3"])
def test_a_target_in_depth_1_is_plus_one_from_any_height(level):
    battlefield = make_battlefield(
        HUNCHBACK, make_mech("B", "0503"), cells={"0503": "~1", "0506": level}
    )
    assert list_target_numbers(battlefield, make_volley(CANNON)) == [5]


@pytest.mark.parametrize(("label", "twist"), [("0504", 0), ("0707", 1), ("0307", -1)])
def test_the_torso_twists_only_when_a_shot_needs_it(label, twist):
    plan = plan_volley(make_battlefield(HUNCHBACK, make_mech("B", label)), make_volley(CANNON))
    assert plan.attacker.activity.twist == twist


def test_a_twist_comes_before_a_flip_and_right_before_left():
    battlefield = make_battlefield(RIFLEMAN, make_mech("B", "0509"))
    turn = plan_volley(
        battlefield, make_volley(find_weapon(RIFLEMAN, "AC/5", "RA"))
    ).attacker.activity
    assert (turn.twist, turn.flipped) == (1, False)
    centurion = make_mech("A", "0506", "N", "Centurion")
    aft = find_weapon(centurion, "Medium Laser", rear=True)
    assert (
        plan_volley(
            make_battlefield(centurion, make_mech("B", "0307")), make_volley(aft)
        ).attacker.activity.twist
        == 1
    )


def test_the_arms_flip_when_both_must_fire_behind():
    both = make_volley(*(find_weapon(RIFLEMAN, "AC/5", arm) for arm in ARMS))
    assert plan_volley(
        make_battlefield(RIFLEMAN, make_mech("B", "0509")), both
    ).attacker.activity.flipped


def test_flipped_arms_cover_the_rear_alone_and_leave_the_torso_facing_forward():
    battlefield = make_battlefield(RIFLEMAN, make_mech("B", "0503"))
    assert "only rear" in capture_rejection(
        plan_volley, battlefield, make_volley(find_weapon(RIFLEMAN, "AC/5"), flip=True)
    )
    assert list_target_numbers(
        battlefield, make_volley(find_weapon(RIFLEMAN, "Medium Laser"), flip=True)
    ) == [4]


def test_a_flip_needs_short_arms_and_no_twist():
    assert "lower arm or hand" in capture_rejection(
        plan_volley, make_battlefield(HUNCHBACK), make_volley(flip=True)
    )
    assert "not both" in capture_rejection(
        plan_volley, make_battlefield(RIFLEMAN), make_volley(flip=True, twist=1)
    )


def test_an_order_not_to_twist_is_obeyed():
    battlefield = make_battlefield(HUNCHBACK, make_mech("B", "0707"))
    assert "right side arc" in capture_rejection(
        plan_volley, battlefield, make_volley(CANNON, twist=0)
    )


def test_an_error_omits_an_arc_problem_that_a_twist_would_fix():
    battlefield = make_battlefield(HUNCHBACK, make_mech("B", "0908"))
    message = capture_rejection(plan_volley, battlefield, make_volley(CANNON, SMALL_LASER))
    assert "Small Laser" in message
    assert "range 4 is beyond its maximum of 3" in message


def test_a_rear_weapon_fires_only_to_the_rear():
    atlas = make_mech("A", "0506", "N", "Atlas")
    aft = make_volley(find_weapon(atlas, "Medium Laser", rear=True))
    assert list_target_numbers(make_battlefield(atlas, make_mech("B", "0508")), aft) == [4]
    assert "No twist" in capture_rejection(
        plan_volley, make_battlefield(atlas, make_mech("B", "0504")), aft
    )


def test_the_primary_target_is_the_first_declared_in_the_forward_arc():
    battlefield = make_battlefield(
        HUNCHBACK, make_mech("B", "0707"), make_mech("C", "0504"), make_mech("D", "0404")
    )
    shots = (Shot(RIGHT_LASER, "B"), Shot(CANNON, "C"), Shot(LEFT_LASER, "D"))
    assert list_target_numbers(battlefield, Volley("A", shots)) == [6, 4, 5]


def test_with_no_target_ahead_the_first_declared_is_primary():
    battlefield = make_battlefield(HUNCHBACK, make_mech("B", "0707"), make_mech("C", "0307"))
    assert list_target_numbers(
        battlefield, Volley("A", (Shot(LEFT_LASER, "C"), Shot(RIGHT_LASER, "B")))
    ) == [4, 6]


def test_a_prone_mech_fires_from_either_arm_but_not_both():
    battlefield = make_battlefield(replace(HUNCHBACK, prone=True), make_mech("B", "0504"))
    assert list_target_numbers(battlefield, make_volley(LEFT_LASER, CANNON)) == [6, 6]
    assert list_target_numbers(battlefield, make_volley(RIGHT_LASER)) == [6]
    assert "one arm only" in capture_rejection(
        plan_volley, battlefield, make_volley(LEFT_LASER, RIGHT_LASER)
    )


def test_a_prone_mech_cannot_twist_and_needs_both_arms():
    prone, target = replace(HUNCHBACK, prone=True), make_mech("B", "0504")
    assert "cannot twist" in capture_rejection(
        plan_volley, make_battlefield(prone, target), make_volley(CANNON, twist=1)
    )
    assert "both arms" in capture_rejection(
        plan_volley, make_battlefield(destroy_locations(prone, "LA"), target), make_volley(CANNON)
    )


def test_a_legless_mech_may_still_shoot():
    legless = destroy_locations(replace(HUNCHBACK, prone=True), "LL", "RL")
    assert list_target_numbers(
        make_battlefield(legless, make_mech("B", "0504")), make_volley(CANNON)
    ) == [6]


@pytest.mark.parametrize(
    ("attacker", "order", "reason"),
    [
        (HUNCHBACK, make_volley(CANNON, CANNON), "once a turn"),
        (HUNCHBACK, make_volley(9), "has 4 weapons"),
        (HUNCHBACK, Volley("A", (Shot(CANNON, "A2"),)), "It may attack: B"),
        (HUNCHBACK, Volley("A", (Shot(CANNON, "Z"),)), "On the board: A, A2, B"),
        (HUNCHBACK, Volley("A", (Shot(CANNON, "B", as_heat=True),)), "Only a flamer"),
        (HUNCHBACK, Volley("A", (Shot(0, "A"),)), "cannot attack itself"),
        (destroy_locations(HUNCHBACK, "LA"), make_volley(LEFT_LASER), "destroyed"),
        (replace(HUNCHBACK, crits=((Location.RT, 9),)), make_volley(CANNON), "destroyed"),
        (replace(HUNCHBACK, ammo=(0, 0)), make_volley(CANNON), "AC/20 ammo"),
        (replace(HUNCHBACK, shut_down=True), make_volley(CANNON), "out of action"),
    ],
)
def test_an_illegal_volley_is_refused_with_its_reason(attacker, order, reason):
    assert reason in capture_rejection(
        plan_volley,
        make_battlefield(attacker, make_mech("A2", "0505"), make_mech("B", "0504")),
        order,
    )


@pytest.mark.parametrize(
    ("ammo", "ammo_from", "drawn"), [((8, 8), None, 0), ((8, 3), None, 1), ((8, 3), Location.LT, 0)]
)
def test_a_shot_draws_on_the_emptiest_bin_unless_one_is_named(ammo, ammo_from, drawn):
    catapult = make_mech("A", "0510", "N", "Catapult", ammo=ammo)
    order = Volley("A", (Shot(find_weapon(catapult, "LRM 15"), "B", ammo_from=ammo_from),))
    assert (
        plan_volley(make_battlefield(catapult, make_mech("B", "0502")), order).shots[0].bin == drawn
    )


def test_two_launchers_cannot_share_the_last_shot():
    catapult = make_mech("A", "0510", "N", "Catapult", ammo=(1, 0))
    both = make_volley(*(find_weapon(catapult, "LRM 15", arm) for arm in ARMS))
    assert "too little" in capture_rejection(
        plan_volley, make_battlefield(catapult, make_mech("B", "0502")), both
    )


def make_aimed_volley(location, index=CANNON):
    return Volley("A", (Shot(index, "B", aim=Location(location)),))


def test_aiming_at_the_head_trades_minus_four_for_plus_three():
    battlefield = make_battlefield(HUNCHBACK, make_mech("B", "0504", shut_down=True))
    assert list_target_numbers(battlefield, make_aimed_volley("CT")) + list_target_numbers(
        battlefield, make_aimed_volley("HD")
    ) == [0, 7]


def test_aiming_needs_an_immobile_target_no_missiles_and_no_cover():
    assert "shut-down" in capture_rejection(
        plan_volley, make_battlefield(HUNCHBACK, make_mech("B", "0504")), make_aimed_volley("CT")
    )
    target, griffin = make_mech("B", "0504", shut_down=True), make_mech("A", "0506", "N", "Griffin")
    missiles = make_aimed_volley("CT", find_weapon(griffin, "LRM 10"))
    assert "missiles" in capture_rejection(plan_volley, make_battlefield(griffin, target), missiles)
    wading = make_battlefield(HUNCHBACK, target, cells={"0504": "~1"})
    assert "left leg is behind cover" in capture_rejection(
        plan_volley, wading, make_aimed_volley("LL")
    )


def make_lake_battlefield(target_label, **cells):
    deep = {f"05{row:02}": "~2" for row in range(1, 13)}
    return make_battlefield(HUNCHBACK, make_mech("B", target_label), cells=deep | cells)


def test_under_water_only_energy_weapons_fire_and_at_shorter_ranges():
    assert list_target_numbers(make_lake_battlefield("0503"), make_volley(LEFT_LASER)) == [6]
    assert "maximum of 2 under water" in capture_rejection(
        plan_volley, make_lake_battlefield("0503"), make_volley(SMALL_LASER)
    )
    assert "only lasers and PPCs" in capture_rejection(
        plan_volley, make_lake_battlefield("0503"), make_volley(CANNON)
    )


def test_a_wading_mechs_dry_weapons_cannot_reach_a_submerged_one():
    assert "surface" in capture_rejection(
        plan_volley, make_lake_battlefield("0504", **{"0506": "~1"}), make_volley(LEFT_LASER)
    )


def test_from_under_water_only_a_wading_mechs_legs_can_be_hit():
    shot = (
        plan_volley(make_lake_battlefield("0504", **{"0504": "~1"}), make_volley(LEFT_LASER))
        .shots[0]
        .solution
    )
    assert (shot.target_number, set(Location) - set(shot.shielded)) == (5, set(LEGS))
