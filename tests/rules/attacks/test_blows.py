"""Punches, kicks, clubs and hatchets."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options, plan_physical
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley, list_available_clubs, plan_volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.events import BlowStruck, Hazard
from rules.locations import HitTable, Location
from rules.mech import Blow, Club, Fate
from rules.revisions import FIRST, use_revision
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    add_criticals,
    capture_rejection,
    destroy_locations,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_mech,
    make_roll,
    replace_activity,
    run_action,
    strip_armor,
    to_hex,
)

HUNCHBACK, TARGET = make_mech("A", "0506"), make_mech("B", "0505", "S")
HATCHETMAN = make_mech("A", "0506", "N", "Hatchetman")


def plan_attack(blow, attacker=HUNCHBACK, target=TARGET, cells=None, **options):
    return plan_physical(
        make_battlefield(attacker, target, cells=cells), PhysicalAttack("A", blow, "B", **options)
    )


def resolve_attack(blow, dice, attacker=HUNCHBACK):
    return run_action(
        make_battlefield(attacker, TARGET),
        resolve_physicals,
        [PhysicalAttack("A", blow, "B")],
        dice=dice,
    )


def test_a_punch_uses_every_legal_arm_and_rolls_each_separately():
    battle = resolve_attack(Blow.PUNCH, [make_roll(4), make_roll(5), 3])
    swings = [(event.limb, event.check.passed) for event in list_events(battle, BlowStruck)]
    assert (swings, battle["B"].armor["CT"]) == ([("LA", False), ("RA", True)], 21)


@pytest.mark.parametrize(
    "attacker",
    [replace_activity(HUNCHBACK, fired_from=(Location.LA,)), destroy_locations(HUNCHBACK, "LA")],
)
def test_an_arm_that_fired_or_is_destroyed_does_not_punch(attacker):
    assert [planned_blow.limb for planned_blow in plan_attack(Blow.PUNCH, attacker)] == ["RA"]


def test_flipped_arms_cannot_punch():
    flipped = replace_activity(make_mech("A", "0506", "N", "Rifleman"), flipped=True)
    assert "flipped" in capture_rejection(plan_attack, Blow.PUNCH, flipped)


def test_halving_never_takes_damage_below_one():
    damaged_mech = add_criticals(make_mech("A", "0506", "N", "Locust"), "RA:upper_arm")
    assert plan_attack(Blow.PUNCH, damaged_mech, limb=Location.RA)[0].damage == 1


def test_a_kick_uses_the_better_leg_or_else_the_right():
    assert plan_attack(Blow.KICK)[0].limb == "RL"
    assert plan_attack(Blow.KICK, add_criticals(HUNCHBACK, "RL:foot"))[0].limb == "LL"


def test_a_kick_that_hits_shakes_the_target_and_one_that_misses_the_attacker():
    hit = resolve_attack(Blow.KICK, [make_roll(3), 1, PASS])
    assert (hit["B"].armor["RL"], list_piloting_rolls(hit)) == (10, [("B", Hazard.KICKED, 5)])
    assert list_piloting_rolls(resolve_attack(Blow.KICK, [FAIL, PASS])) == [
        ("A", Hazard.MISSED_KICK, 5)
    ]


def test_a_one_legged_mech_cannot_kick():
    assert "both legs" in capture_rejection(
        plan_attack, Blow.KICK, destroy_locations(HUNCHBACK, "LL")
    )


def test_in_water_a_wading_target_is_plus_one_and_submerged_limbs_do_half():
    def get_stats(blow, depth):
        planned_blow = plan_attack(blow, cells={"0505 0506": depth})[0]
        return planned_blow.target_number, planned_blow.damage

    assert [get_stats(Blow.KICK, "~1"), get_stats(Blow.PUNCH, "~1")] == [(4, 5), (6, 5)]
    assert get_stats(Blow.PUNCH, "~2") == (5, 3)


def test_a_blow_out_of_reach_names_those_that_are_not():
    message = capture_rejection(plan_attack, Blow.KICK, cells={"0505": ".1"})
    assert "stands 1 level higher, where only a punch or club or hatchet reaches" in message


@pytest.mark.parametrize("blow", [Blow.HATCHET, Blow.CLUB])
def test_only_a_kick_reaches_a_prone_target_on_the_same_level(blow):
    armed = replace(HATCHETMAN, club=Club.LIMB)
    assert "only a kick" in capture_rejection(plan_attack, blow, armed, replace(TARGET, prone=True))


def test_a_hatchet_uses_the_full_table_or_pays_four_for_another():
    (default_blow,) = plan_attack(Blow.HATCHET, HATCHETMAN)
    (punch_table_blow,) = plan_attack(Blow.HATCHET, HATCHETMAN, table=HitTable.PUNCH)
    assert (default_blow.table, default_blow.target_number, default_blow.damage) == (
        HitTable.FULL,
        4,
        9,
    )
    assert (punch_table_blow.table, punch_table_blow.target_number) == (HitTable.PUNCH, 8)
    uphill = {"cells": {"0505": ".1"}, "table": HitTable.PUNCH}
    assert "standing level" in capture_rejection(plan_attack, Blow.HATCHET, HATCHETMAN, **uphill)


@pytest.mark.parametrize("attacker", [HUNCHBACK, add_criticals(HATCHETMAN, "RA:hatchet")])
def test_a_hatchet_attack_needs_an_undamaged_hatchet(attacker):
    assert "needs a hatchet" in capture_rejection(plan_attack, Blow.HATCHET, attacker)


def test_a_limb_is_the_better_club_and_leaves_the_ground():
    battlefield = make_battlefield(HUNCHBACK, TARGET, cells={"0506": "w"}, limbs=(to_hex("0506"),))
    assert list_available_clubs(battlefield, HUNCHBACK) == [Club.LIMB, Club.TREE]
    after = run_action(battlefield, resolve_volleys, [Volley("A", find_club=Club.LIMB)]).battlefield
    assert (after["A"].club, after.limbs) == (Club.LIMB, ())
    assert list_available_clubs(after, after["A"]) == []


def test_finding_a_club_replaces_all_of_the_turns_attacks():
    battlefield = make_battlefield(HUNCHBACK, TARGET, cells={"0506": "w"})
    search = Volley("A", find_club=Club.TREE)
    assert "replaces all" in capture_rejection(
        plan_volley, battlefield, replace(search, shots=(Shot(0, "B"),))
    )
    after = run_action(battlefield, resolve_volleys, [search]).battlefield
    assert list(iter_physical_options(after, after["A"])) == []


@pytest.mark.parametrize(
    ("unit", "cell"), [(HUNCHBACK, "."), (add_criticals(HUNCHBACK, "LA:hand"), "w")]
)
def test_finding_a_club_needs_both_hands_and_something_to_find(unit, cell):
    battlefield = make_battlefield(unit, cells={"0506": cell})
    assert "cannot pick up" in capture_rejection(
        plan_volley, battlefield, Volley("A", find_club=Club.TREE)
    )


@pytest.mark.parametrize(
    ("club", "dice", "expected_club", "armor"),
    [
        (Club.TREE, [make_roll(4), CENTER], None, 16),
        (Club.TREE, [make_roll(3)], Club.TREE, 26),
        (Club.LIMB, [make_roll(4), CENTER], Club.LIMB, 16),
    ],
)
def test_a_tree_breaks_on_its_first_hit_and_a_limb_lasts(club, dice, expected_club, armor):
    battle = resolve_attack(Blow.CLUB, dice, replace(HUNCHBACK, club=club))
    assert (battle["A"].club, battle["B"].armor["CT"]) == (expected_club, armor)


def test_a_club_takes_both_arms():
    armed = replace(HUNCHBACK, club=Club.LIMB)
    (planned_blow,) = plan_attack(Blow.CLUB, add_criticals(armed, "LA:upper_arm", "RA:lower_arm"))
    assert (planned_blow.target_number, planned_blow.damage) == (8, 10)
    assert "fired" in capture_rejection(
        plan_attack, Blow.CLUB, replace_activity(armed, fired_from=(Location.LA,))
    )
    assert "needs a club" in capture_rejection(plan_attack, Blow.CLUB)


def test_the_initiative_loser_strikes_first_and_a_mech_destroyed_still_strikes():
    fragile = strip_armor(HUNCHBACK, "HD")
    orders = [
        PhysicalAttack("A", Blow.PUNCH, "B", Location.RA),
        PhysicalAttack("B", Blow.PUNCH, "A", Location.RA),
    ]
    battle = run_action(
        make_battlefield(fragile, TARGET), resolve_physicals, orders, 1, dice=[PASS, 6, PASS, 3]
    )
    assert [event.mech for event in list_events(battle, BlowStruck)] == ["B", "A"]
    assert (battle["A"].fate, battle["B"].armor["CT"]) == (Fate.HEAD, 21)


def test_an_arm_built_without_lower_arm_and_hand_punches_at_plus_three():
    rifleman = make_mech("A", "0506", "N", "Rifleman")
    assert [planned_blow.target_number for planned_blow in plan_attack(Blow.PUNCH, rifleman)] == [
        8,
        8,
    ]
    with use_revision(FIRST):
        assert [
            planned_blow.target_number for planned_blow in plan_attack(Blow.PUNCH, rifleman)
        ] == [7, 7]
