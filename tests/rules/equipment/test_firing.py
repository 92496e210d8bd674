"""Standard weapons: behaviour that the reference cases omit, and defaults that they override."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, plan_physical
from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.events import Heated, Intercepted, Jammed, MissilesStruck, PodAttached
from rules.locations import Location
from rules.mech import Blow, Mode, Pod, Switch
from tests.rules.equipment.factories import make_fitted_mech, make_volley, replace_gear
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    capture_rejection,
    make_battlefield,
    make_roll,
    replace_activity,
    run_action,
)

AMS = ["IS Anti-Missile System", "IS Anti-Missile System ammo"]
ROTARY = ["IS Rotary AC/5", "IS Rotary AC/5 ammo"]
LBX = ["IS LB 10-X AC", "IS LB 10-X AC ammo", "IS LB 10-X AC cluster ammo"]
ATM = ["Clan ATM 6", *(f"Clan ATM 6{kind} ammo" for kind in ("", " ER", " HE"))]
ARTEMIS = ["LRM 10", "IS Artemis IV", "LRM 10 ammo", "LRM 10 Artemis ammo", "LRM 10 Narc ammo"]
STEALTH = {"armor_type": "stealth", "RT": ["IS Guardian ECM"]}


def make_opponents(distance, target=None, gunnery=4, **gear):
    attacker = make_fitted_mech("A", "0512", state={"gunnery": gunnery}, **gear)
    return attacker, make_fitted_mech("B", f"05{12 - distance:02}", "S", **target or {})


def plan_first_shot(mechs, **shot_options):
    return plan_volley(make_battlefield(*mechs), make_volley(0, **shot_options)).shots[0].solution


def list_events(battle, kind):
    return [event for event in battle.events if isinstance(event, kind)]


@pytest.mark.parametrize(
    ("gunnery", "rotary", "ultra"), [(7, 5, 2), (8, 3, 2), (9, 3, 2), (10, 1, 1)]
)
def test_the_rate_of_fire_follows_the_target_number(gunnery, rotary, ultra):
    assert plan_first_shot(make_opponents(4, gunnery=gunnery, RT=ROTARY)).rounds == rotary
    gun = ["IS Ultra AC/5", "IS Ultra AC/5 ammo"]
    assert plan_first_shot(make_opponents(4, gunnery=gunnery, RT=gun)).rounds == ultra


def test_guns_share_a_short_bin_and_an_order_for_more_is_refused():
    attacker, target = make_opponents(4, RT=ROTARY, LT=ROTARY[:1])
    battlefield = make_battlefield(replace(attacker, ammo=(7,)), target)
    assert [
        planned.solution.rounds for planned in plan_volley(battlefield, make_volley(0, 1)).shots
    ] == [5, 2]
    assert "too little" in capture_rejection(plan_volley, battlefield, make_volley(0, 1, rounds=4))
    assert "1 to 6" in capture_rejection(plan_volley, battlefield, make_volley(0, rounds=7))


def test_a_gun_that_cannot_hit_still_jams_and_spends_every_round():
    battlefield = make_battlefield(*make_opponents(4, gunnery=13, RT=ROTARY))
    battle = run_action(battlefield, resolve_volleys, [make_volley(0, rounds=6)], dice=make_roll(4))
    assert list_events(battle, Jammed)
    assert battle["A"].gear.jammed == (0,)
    assert (battle["A"].ammo, battle["A"].activity.heat) == ((14,), 6)
    assert plan_first_shot(battlefield.mechs, rounds=6).jam_chance == pytest.approx(6 / 36)


def test_unjamming_is_the_default_only_when_left_alone_and_bars_a_kick():
    attacker, target = make_opponents(4, RT=ROTARY)
    attacker = replace_gear(attacker, jammed=(0,))
    assert plan_volley(make_battlefield(attacker, target), Volley("A")).unjams
    assert not plan_volley(
        make_battlefield(replace_activity(attacker, mode=Mode.RUN), target), Volley("A")
    ).unjams
    close = make_battlefield(attacker, make_opponents(1)[1])
    assert not plan_volley(close, Volley("A")).unjams
    battle = run_action(close, resolve_volleys, [Volley("A", unjam=True)], dice=make_roll(7))
    assert battle["A"].gear.jammed == ()
    assert "unjamming" in capture_rejection(
        plan_physical, battle.battlefield, PhysicalAttack("A", Blow.KICK, "B")
    )


def test_the_default_ammo_suits_the_shot():
    def get_ammo_kind(mechs):
        return plan_first_shot(mechs).weapon.ammo.name

    assert [get_ammo_kind(make_opponents(3, gunnery=skill, RT=LBX)) for skill in (7, 8)] == [
        "",
        "cluster",
    ]
    assert [
        get_ammo_kind(make_opponents(distance, tech_base="Clan", RT=ATM)) for distance in (3, 10)
    ] == ["HE", ""]
    attacker, target = make_opponents(7, RT=ARTEMIS)
    jammer = make_opponents(7, {"RT": ["IS Guardian ECM"]})[1]
    assert (get_ammo_kind((attacker, target)), get_ammo_kind((attacker, jammer))) == ("Artemis", "")
    attacker, target = make_opponents(7, RT=[name for name in ARTEMIS if "Artemis" not in name])
    assert get_ammo_kind((attacker, replace_gear(target, pods=(Pod(Location.LA, 0),)))) == "Narc"


def test_a_streak_that_misses_costs_nothing_but_has_fired():
    battlefield = make_battlefield(
        *make_opponents(2, RA=["IS Streak SRM 2", "IS Streak SRM 2 ammo"])
    )
    after = run_action(battlefield, resolve_volleys, [make_volley(0)], dice=FAIL)["A"]
    assert (after.ammo, after.activity.heat, after.activity.fired_from) == ((50,), 0, ("RA",))


def test_two_anti_missile_systems_engage_two_attacks_and_the_preview_knows():
    launchers = {"RT": ["SRM 2", "SRM 2", "SRM 2", "SRM 2 ammo"]}
    attacker, target = make_opponents(2, {"RT": [AMS[0], *AMS]}, gunnery=7, **launchers)
    dice = PASS, PASS, PASS, [(make_roll(2), CENTER)] * 3
    battle = run_action(
        make_battlefield(attacker, target), resolve_volleys, [make_volley(0, 1, 2)], dice=dice
    )
    assert [event.mount for event in list_events(battle, Intercepted)] == [0, 1]
    assert [bool(event.modifiers) for event in list_events(battle, MissilesStruck)] == [
        True,
        True,
        False,
    ]
    assert (battle["B"].ammo, battle["B"].activity.heat) == ((10,), 2)
    shots = plan_volley(make_battlefield(attacker, target), make_volley(0, 1, 2)).shots
    assert [planned.intercept_chance for planned in shots] == pytest.approx(
        [1, 1, 1 - (21 / 36) ** 2]
    )
    off = make_battlefield(attacker, replace_gear(target, ams_order=Switch.OFF))
    assert not plan_volley(off, make_volley(0)).shots[0].intercept_chance


@pytest.mark.parametrize(
    "gun", [["IS Narc", "IS Narc ammo"], ["IS Plasma Rifle", "IS Plasma Rifle ammo"]]
)
def test_cover_stops_a_pod_and_plasma_s_heat(gun):
    battlefield = make_battlefield(*make_opponents(3, RT=gun), cells={"0510": ".1"})
    battle = run_action(battlefield, resolve_volleys, [make_volley(0)], dice=(PASS, make_roll(5)))
    assert not battle["B"].gear.pods
    assert not list_events(battle, Heated)
    assert all(event.location is None for event in list_events(battle, PodAttached))


def test_ecm_on_either_side_of_a_hexside_stops_artemis():
    attacker, target = (
        make_fitted_mech("A", "0110", "NE", RT=ARTEMIS),
        make_fitted_mech("B", "0310"),
    )
    for label, is_lost in (("0203", True), ("0216", True), ("0202", False)):
        jammer = make_fitted_mech("C", label, RT=["IS Guardian ECM"])
        firing_solution = plan_first_shot((attacker, target, jammer), ammo="Artemis")
        assert firing_solution.cluster == (
            (("Artemis lost to ECM", 0),) if is_lost else (("Artemis", 2),)
        )


def test_a_target_in_stealth_armor_becomes_the_primary_if_it_can():
    attacker, visible_target = make_opponents(3, RA=["Medium Laser"], RT=["Medium Laser"])
    both = Volley("A", (Shot(0, "B"), Shot(1, "C")), twist=0)
    ahead, beside = (
        replace_gear(make_fitted_mech("C", hex, **STEALTH), stealth=True)
        for hex in ("0609", "0812")
    )
    first, second = plan_volley(make_battlefield(attacker, visible_target, ahead), both).shots
    assert ("secondary target", 1) in first.solution.modifiers
    assert "secondary target" not in dict(second.solution.modifiers)
    assert "primary" in capture_rejection(
        plan_volley, make_battlefield(attacker, visible_target, beside), both
    )
