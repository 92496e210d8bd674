"""Death from above."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, plan_physical
from rules.attacks.physical_resolve import plan_ram
from rules.attacks.weapon_plan import Shot, Volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.events import BlowStruck, Damaged, Fell, Hazard, HitLocated
from rules.hexes import Facing
from rules.locations import Direction
from rules.mech import Blow, Fate, Mode
from rules.moves.plan import plan_move
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    capture_rejection,
    find_weapon,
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
from tests.rules.rams import get_positions, resolve_rams

HAWK = make_mech("A", "0509", "N", "Phoenix Hawk")
TARGET = replace_activity(make_mech("B", "0505", "S"), moved=True)
DFA_MOVE = Move("A", Mode.JUMP, ram="B")
# 14 points on the target's torsos, then 9 on the attacker's legs.
IMPACT = [PASS, 2, 3, 4, 1, 4]
# Two levels down, on its back: both arms and a leg.
CRASH = [make_roll(3), make_roll(10), make_roll(5), PASS]


def declare_dfa(cells=None, target=TARGET, move=DFA_MOVE, hawk=HAWK):
    return run_action(make_battlefield(hawk, target, cells=cells), resolve_move, move).battlefield


def test_the_attacker_hangs_over_the_last_hex_and_occupies_none():
    battlefield = declare_dfa({"0505": ".2", "0506": "W"})
    hawk = battlefield["A"]
    assert (hawk.hex, battlefield.get_floor_level(hawk), battlefield.get_occupant(hawk.hex)) == (
        to_hex("0506"),
        3,
        None,
    )
    shot = compute_firing_solution(battlefield, TARGET, find_weapon(TARGET, "AC/20"), hawk)
    assert shot.modifiers == (("gunnery", 4), ("target jumped", 2))
    assert "mid-air" in capture_rejection(
        plan_physical, battlefield, PhysicalAttack("B", Blow.PUNCH, "A")
    )


def test_the_last_hex_is_the_lowest_label_unless_one_is_named():
    aslant = replace(TARGET, hex=to_hex("0606"))
    assert declare_dfa(target=aslant)["A"].hex == to_hex("0507")
    assert declare_dfa(target=aslant, move=replace(DFA_MOVE, via=to_hex("0607")))[
        "A"
    ].hex == to_hex("0607")
    behind = replace(DFA_MOVE, via=to_hex("0605"))
    assert "from: 0507, 0607" in capture_rejection(
        plan_move, make_battlefield(HAWK, aslant), behind
    )


def test_it_needs_a_legal_jump_to_the_targets_own_hex():
    assert "hexes away" in capture_rejection(
        plan_move, make_battlefield(HAWK, replace(TARGET, hex=to_hex("0502"))), DFA_MOVE
    )


@pytest.mark.parametrize("cell", ["W", ".4", ".-3", "~1"])
def test_it_reaches_any_level_and_ignores_terrain(cell):
    battlefield = declare_dfa({"0505": cell})
    assert plan_ram(battlefield, battlefield["A"]).target_number == 8


def test_a_prone_target_is_hit_from_the_rear_and_a_submerged_one_for_half():
    battlefield = declare_dfa({"0505": "~1"}, replace(TARGET, prone=True))
    swing = plan_ram(battlefield, battlefield["A"])
    assert (swing.table, swing.direction, swing.damage) == ("full", "rear", 7)


def test_a_hit_drives_the_target_out_and_both_roll():
    battle = resolve_rams(declare_dfa(), [IMPACT, PASS, PASS])
    hits = [(event.mech, event.location, event.points) for event in list_events(battle, HitLocated)]
    assert hits == [("B", "LT", 5), ("B", "CT", 5), ("B", "RT", 4), ("A", "RL", 5), ("A", "LL", 4)]
    assert get_positions(battle) == ("0505", "0504")
    assert list_piloting_rolls(battle) == [("A", Hazard.DFA, 9), ("B", Hazard.RAMMED, 7)]


def test_a_leg_hit_in_the_impact_is_not_also_a_damaged_landing():
    foot_hit = [PASS, 2, 3, 4, 1, make_roll(8), 4, 4]
    battle = resolve_rams(declare_dfa(hawk=strip_armor(HAWK, "RL")), [foot_hit, [PASS] * 3])
    assert list_piloting_rolls(battle)[:2] == [("A", Hazard.LEG_HIT, 10), ("A", Hazard.DFA, 10)]


def test_on_a_miss_the_target_steps_to_safety_and_the_attacker_falls_on_its_back():
    battle = resolve_rams(declare_dfa({"0504 0604": "~1"}), [FAIL, CRASH])
    assert list_events(battle, Fell) == [
        Fell("A", to_hex("0505"), 2, None, Facing.S, Direction.REAR, 15)
    ]
    assert (get_positions(battle), list_piloting_rolls(battle)) == (("0505", "0404"), [])


def test_in_a_pit_a_hit_destroys_the_target_and_a_miss_the_attacker():
    pit = declare_dfa({"0505": ".-3"})
    assert resolve_rams(pit, [IMPACT, PASS])["B"].fate is Fate.CRUSHED
    assert resolve_rams(pit, FAIL)["A"].fate is Fate.CRUSHED


def test_a_roll_failed_in_the_air_is_a_miss_and_the_fall_waits():
    volley = Volley("B", (Shot(find_weapon(TARGET, "AC/20"), "A"),))
    shot_down = run_action(declare_dfa(), resolve_volleys, [volley], dice=[PASS, CENTER, FAIL])
    assert list_events(shot_down, Fell) == []
    battle = resolve_rams(shot_down.battlefield, CRASH)
    assert (list_events(battle, BlowStruck)[0].check.roll, battle["A"].prone) == (None, True)


def test_a_pilot_knocked_out_in_the_air_misses():
    battlefield = declare_dfa()
    out = battlefield.replace_mech(replace(battlefield["A"], unconscious=True, pilot_hits=1))
    after = resolve_rams(out, CRASH[:3])["A"]
    assert (after.prone, after.pilot_hits) == (True, 2)


def test_with_its_target_gone_the_attacker_lands_unhurt_and_rolls():
    battle = resolve_rams(declare_dfa().replace_mech(replace(TARGET, fate=Fate.ENGINE)), PASS)
    assert (battle["A"].hex, list_events(battle, Damaged)) == (to_hex("0505"), [])
    assert list_piloting_rolls(battle) == [("A", Hazard.DFA, 9)]


def test_it_is_refused_from_the_targets_own_hex():
    jumper = make_mech("A", "0505", chassis="Griffin")
    battlefield = make_battlefield(
        jumper, replace_activity(replace(jumper, tag="B", side=1, controller=1), moved=True)
    )
    assert "in one hex" in capture_rejection(plan_move, battlefield, Move("A", Mode.JUMP, ram="B"))
