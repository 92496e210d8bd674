"""The effects of an organizer's repairs on a match."""

from collections import Counter
from random import Random

import pytest

from rules.locations import Location as L
from rules.mech import Fate
from scenarios.definition.match_config import AttackOrder
from scenarios.engine.repairs import apply_repair
from scenarios.model.events import Adjusted, DiceRolled, SecretOpened
from scenarios.model.orders import (
    ReplacePlayer,
    Reposition,
    Rewind,
    SetAmmo,
    SetDamage,
    SetHeat,
    SetResult,
)
from scenarios.model.state import DecisionKind, Result, Ruling
from tests.rules.helpers import capture_rejection, to_hex
from tests.scenarios.fuzz_orders import create_fuzz_config
from tests.scenarios.fuzz_repairs import RepairFuzzer
from tests.scenarios.match_driver import (
    create_adjacent_mechs,
    create_fire_order,
    create_spread_match,
)

ENGINE, GYRO, COCKPIT = [(L.CT, number) for number in range(3)], [(L.CT, 3), (L.CT, 4)], (L.HD, 2)


def apply_repairs(driver, *orders, **options):
    for order in orders:
        outcome = apply_repair(driver.match, order, **options)
        assert not any(isinstance(event, DiceRolled) for event in outcome.events)
        driver.match, driver.events = outcome.match, driver.events + list(outcome.events)


def test_a_lost_torso_takes_its_arm_and_ammo_and_all_can_be_put_back():
    driver = create_spread_match(*create_adjacent_mechs())
    undamaged = driver["W1"]
    apply_repairs(driver, SetDamage("W1", L.LT, structure=0))
    damaged = driver["W1"]
    assert [damaged.armor[face] for face in ("LT", "LTR", "LA")] == [0, 0, 0]
    assert not damaged.has_location(L.LA)
    assert not any(damaged.ammo)
    assert not damaged.destroyed
    assert "Restore that first" in capture_rejection(
        apply_repairs, driver, SetDamage("W1", L.LA, structure=1)
    )
    assert "no structure" in capture_rejection(
        apply_repairs, driver, SetDamage("W1", L.LT, armor=1)
    )
    assert "destroyed" in capture_rejection(apply_repairs, driver, SetAmmo("W1", 0, 1))
    apply_repairs(
        driver,
        SetDamage(
            "W1", L.LT, undamaged.armor["LT"], undamaged.armor["LTR"], undamaged.structure[L.LT]
        ),
        SetDamage("W1", L.LA, undamaged.armor["LA"], None, undamaged.structure[L.LA]),
        *(SetAmmo("W1", index, shots) for index, shots in enumerate(undamaged.ammo)),
    )
    assert driver["W1"] == undamaged


@pytest.mark.parametrize(
    ("damage", "fate", "undo"),
    [
        ([{"location": L.HD, "structure": 0}], Fate.HEAD, {"location": L.HD, "structure": 1}),
        (
            [{"location": L.CT, "structure": 0}],
            Fate.CENTER_TORSO,
            {"location": L.CT, "structure": 1},
        ),
        ([{"hit": slot} for slot in ENGINE], Fate.ENGINE, {"mend": ENGINE[0]}),
        ([{"hit": COCKPIT}], Fate.PILOT, {"mend": COCKPIT}),
        ([{"pilot_hits": 6}], Fate.PILOT, {"pilot_hits": 5}),
    ],
)
def test_a_mech_is_destroyed_and_comes_back_to_a_free_hex(damage, fate, undo):
    driver = create_spread_match(*create_adjacent_mechs())
    hex = driver["W1"].hex
    apply_repairs(driver, *(SetDamage("W1", **changes) for changes in damage))
    assert driver["W1"].fate is fate
    assert "W1" not in driver.view.decision.mechs
    apply_repairs(driver, Reposition("H1", hex))
    assert "H1 Hunchback is in" in capture_rejection(apply_repairs, driver, SetDamage("W1", **undo))
    apply_repairs(driver, Reposition("W1", to_hex("0101")), SetDamage("W1", **undo))
    assert driver["W1"] in driver.view.battlefield.survivors


def test_a_mech_without_a_gyro_lies_down_unhurt_and_cannot_be_stood_up():
    driver = create_spread_match(*create_adjacent_mechs())
    armor = driver["W1"].armor
    apply_repairs(driver, *(SetDamage("W1", hit=slot) for slot in GYRO))
    assert driver["W1"].prone
    assert driver["W1"].armor == armor
    assert "cannot stand" in capture_rejection(apply_repairs, driver, Reposition("W1", prone=False))


@pytest.mark.parametrize("book", [False, True])
def test_an_adjustment_has_the_attacks_declared_again(book):
    driver = create_spread_match(*create_adjacent_mechs(), book=book).play_until(DecisionKind.FIRE)
    seat, asked = driver.view.seat, driver.pending_decisions
    driver.submit_order(create_fire_order("W1", "H1", 0, then=()))
    apply_repairs(driver, SetHeat("H1", 3))
    assert driver.pending_decisions == asked
    assert driver.list_events(Adjusted) == [Adjusted("H1", True)]
    assert not (
        driver.state.volleys
        or driver.list_events(SecretOpened)
        or driver.get_plans(seat).physicals_turn
    )
    assert "cancels what you had planned" in driver.get_plans(seat).notice
    assert not driver.get_plans(1 - seat).notice


def test_no_rewind_gives_a_substitute_the_secrets_of_whoever_left():
    driver = create_spread_match(*create_adjacent_mechs())
    earlier, secrets = driver.match, driver.match.private_state.secrets
    seat = secrets[0].seat
    apply_repairs(driver, ReplacePlayer(seat))
    apply_repairs(driver, Rewind(0), earlier=earlier)
    assert driver.pending_decisions == [(seat, DecisionKind.FAULTS)]
    assert not driver.view.secrets
    assert not driver.list_events(SecretOpened)
    apply_repairs(driver, SetResult(Result(None, ruling=Ruling.VOID)))
    assert {event.secret for event in driver.list_events(SecretOpened)} == set(secrets)


def test_no_player_can_give_a_repair_as_an_order():
    driver = create_spread_match(*create_adjacent_mechs())
    assert "Only an organizer" in driver.get_rejection_reason(
        SetResult(Result(0, ruling=Ruling.DECIDED)), 0
    )


def run_repair_fuzzer(seed, turns):
    key, order = ("spread-out", "shiny-beast")[seed % 2], list(AttackOrder)[seed // 2 % 2]
    fuzzer = RepairFuzzer(
        create_fuzz_config(key, order, True, Random(seed)), seed, check_probability=0.05
    )
    fuzzer.play_match(turns)
    return fuzzer.counts


def test_random_repairs_never_leave_a_match_stuck_or_a_hash_unopened():
    tally = sum((run_repair_fuzzer(seed, turns=3) for seed in range(6)), Counter())
    assert all(
        tally[kind] for kind in ("Reposition", "SetDamage", "SetHeat", "ReplacePlayer", "Rewind")
    )
