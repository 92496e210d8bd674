"""Charges."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options, plan_physical
from rules.attacks.physical_resolve import plan_ram
from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.events import BlowStruck, Check, Hazard, PilotBraced, RamCancelled
from rules.mech import Blow, Fate, Mode
from rules.moves.plan import plan_move
from rules.moves.reach import find_charge
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.revisions import FIRST, use_revision
from tests.rules.helpers import (
    CENTER,
    FAIL,
    PASS,
    capture_rejection,
    list_events,
    list_piloting_rolls,
    make_battlefield,
    make_fall_dice,
    make_mech,
    make_roll,
    replace_activity,
    run_action,
    to_hex,
    to_steps,
)
from tests.rules.rams import get_positions, resolve_rams

CHARGER, TARGET = make_mech("A", "0509"), replace_activity(make_mech("B", "0505", "S"), moved=True)
CHARGE = Move("A", steps=to_steps("FFF"), ram="B")
# Three groups on the target, then one on the charger.
IMPACT = [PASS, [CENTER] * 3, CENTER]


def declare_charge(cells=None, move=CHARGE, target=TARGET):
    return run_action(
        make_battlefield(CHARGER, target, cells=cells), resolve_move, move
    ).battlefield


def test_a_charge_hurts_both_displaces_the_target_and_both_roll_at_plus_two():
    battle = resolve_rams(declare_charge(), [IMPACT, PASS, PASS])
    assert get_positions(battle) == ("0505", "0504")
    assert (battle["A"].armor["CT"], battle["B"].armor["CT"]) == (21, 11)
    assert list_piloting_rolls(battle) == [("A", Hazard.CHARGED, 7), ("B", Hazard.RAMMED, 7)]


def test_a_blocked_charge_moves_nobody_and_both_still_roll():
    battle = resolve_rams(declare_charge({"0504": ".3"}), [IMPACT, PASS, PASS])
    assert (get_positions(battle), len(list_piloting_rolls(battle))) == (("0506", "0505"), 2)


def test_a_mech_charged_off_a_cliff_braces_against_all_that_the_phase_did():
    battlefield = declare_charge({"0504": ".-2"})
    battlefield = battlefield.replace_mech(replace_activity(battlefield["A"], hexes_moved=4))
    impact = [PASS, [make_roll(6)] * 4, CENTER]
    battle = resolve_rams(battlefield, [impact, make_fall_dice(3), PASS])
    # Piloting 5, rammed +2, 20 damage +1, the second level +1.
    assert [event.check.target for event in list_events(battle, PilotBraced)] == [9]


@pytest.mark.parametrize(
    ("cells", "veer", "end"),
    [
        ({"0405": "~1"}, 0, "0605"),
        ({"0605": ".-2"}, 0, "0405"),
        ({}, -1, "0405"),
        ({"0405": ".3"}, -1, "0605"),
        ({"0405 0605": ".3"}, 0, "0506"),
    ],
)
def test_a_missed_charge_veers_to_the_safer_side_or_the_one_ordered(cells, veer, end):
    battle = resolve_rams(declare_charge(cells, replace(CHARGE, veer=veer)), FAIL)
    assert get_positions(battle) == (end, "0505")


@pytest.mark.parametrize(
    ("tag", "change"),
    [
        ("A", {"prone": True}),
        ("A", {"unconscious": True}),
        ("B", {"prone": True}),
        ("B", {"fate": Fate.ENGINE}),
    ],
)
def test_a_charge_is_cancelled_by_a_fall_a_knockout_or_a_kill(tag, change):
    battlefield = declare_charge()
    battle = resolve_rams(battlefield.replace_mech(replace(battlefield[tag], **change)))
    assert battle.events == [RamCancelled("A", Blow.CHARGE, "B")]


def test_if_the_target_was_displaced_the_charger_just_takes_its_hex():
    battle = resolve_rams(declare_charge().replace_mech(replace(TARGET, hex=to_hex("0604"))))
    assert (get_positions(battle), list_events(battle, BlowStruck)) == (("0505", "0604"), [])


def test_a_charge_whose_number_passes_twelve_misses():
    battlefield = declare_charge(
        {"0405 0605": ".3"}, target=replace_activity(TARGET, hexes_moved=25, mode=Mode.JUMP)
    )
    assert [event.check for event in list_events(resolve_rams(battlefield), BlowStruck)] == [
        Check(13, None)
    ]


def test_a_charge_may_go_one_level_up_but_not_two():
    uphill = declare_charge({"0505": ".1"})
    assert (uphill["A"].activity.mode, plan_ram(uphill, uphill["A"]).table) == ("run", "full")
    cliff = make_battlefield(CHARGER, TARGET, cells={"0505": ".2"})
    assert "more than one level" in capture_rejection(plan_move, cliff, CHARGE)


def test_a_charger_makes_no_other_attack():
    battlefield = declare_charge()
    assert "making a charge" in capture_rejection(
        plan_volley, battlefield, Volley("A", (Shot(0, "B"),))
    )
    assert list(iter_physical_options(battlefield, battlefield["A"])) == []


@pytest.mark.parametrize(
    ("battlefield", "move", "reason"),
    [
        (make_battlefield(CHARGER, make_mech("B", "0505")), CHARGE, "yet to move"),
        (make_battlefield(CHARGER, replace(TARGET, prone=True)), CHARGE, "is prone"),
        (make_battlefield(CHARGER, TARGET), replace(CHARGE, steps=to_steps("FF")), "next to"),
        (make_battlefield(CHARGER, TARGET), replace(CHARGE, steps=to_steps("BFFFF")), "backward"),
        (make_battlefield(CHARGER, TARGET, cells={"0505": "W1"}), CHARGE, "too few MP"),
        (make_battlefield(CHARGER, TARGET, cells={"0505": "~1"}), CHARGE, "cannot enter water"),
        (
            make_battlefield(make_mech("A", "0506", prone=True), TARGET),
            replace(CHARGE, steps=()),
            "must be standing",
        ),
    ],
)
def test_an_illegal_charge_is_refused_with_its_reason(battlefield, move, reason):
    assert reason in capture_rejection(plan_move, battlefield, move)


def test_a_prone_mech_may_stand_and_charge_if_it_stands():
    battlefield = make_battlefield(make_mech("A", "0508", prone=True), TARGET)
    move = replace(CHARGE, steps=to_steps("UFF"))
    assert plan_move(
        battlefield, find_charge(battlefield, battlefield["A"], TARGET)
    ).end.activity.ram
    assert (
        run_action(battlefield, resolve_move, move, dice=PASS)["A"].activity.ram.blow is Blow.CHARGE
    )

    fell = run_action(battlefield, resolve_move, move, dice=[FAIL, make_fall_dice()])
    assert fell["A"].activity.ram is None
    assert "can only go on" in capture_rejection(plan_move, fell.battlefield, move)
    with use_revision(FIRST):
        assert "must be standing" in capture_rejection(plan_move, battlefield, move)


def test_an_immobile_target_need_not_have_moved():
    assert (
        declare_charge(target=make_mech("B", "0505", shut_down=True))["A"].activity.ram.target
        == "B"
    )


def test_neither_party_to_a_charge_can_be_rammed_by_a_third():
    battlefield = declare_charge()
    battlefield = replace(
        battlefield,
        mechs=(*battlefield.mechs, make_mech("A2", "0504", "S"), make_mech("B2", "0507")),
    )
    assert "already the target" in capture_rejection(plan_move, battlefield, Move("A2", ram="B"))
    assert "making a charge" in capture_rejection(plan_move, battlefield, Move("B2", ram="A"))
    assert "already the target" in capture_rejection(
        plan_physical, battlefield, PhysicalAttack("A2", Blow.PUSH, "B")
    )
