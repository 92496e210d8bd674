"""Restrictions on a possessed 'Mech."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options, plan_physical
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley, get_max_weapon_heat, plan_volley
from rules.displacement import resolve_domino
from rules.hexes import Facing
from rules.mech import Blow, Limits, Mode
from rules.moves.plan import plan_move
from rules.moves.reach import find_destinations, is_legal
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from tests.rules.helpers import (
    PASS,
    add_criticals,
    capture_rejection,
    find_weapon,
    make_battlefield,
    make_mech,
    replace_activity,
    run_action,
    to_hex,
    to_steps,
)

POSSESSED = Limits("A possessed 'Mech", True, True, True, True)


def make_possessed_mech(label, facing="N", chassis="Phoenix Hawk"):
    return make_mech("A", label, facing, chassis, controller=1, limits=POSSESSED)


def test_it_is_on_its_captors_side_for_moving_through_hexes():
    through = Move("A", steps=to_steps("FF"))
    assert plan_move(
        make_battlefield(make_possessed_mech("0506"), make_mech("B", "0505")), through
    ).end.hex == to_hex("0504")
    assert "in the way" in capture_rejection(
        plan_move, make_battlefield(make_possessed_mech("0506"), make_mech("A2", "0505")), through
    )


def test_both_sides_may_attack_it_and_it_may_attack_both():
    battlefield = make_battlefield(
        make_possessed_mech("0506"), make_mech("A2", "0505"), make_mech("B", "0507")
    )
    targets = {
        mech.tag: [other.tag for other in battlefield.list_targets(mech)]
        for mech in battlefield.mechs
    }
    assert targets == {"A": ["A2", "B"], "A2": ["A", "B"], "B": ["A", "A2"]}
    assert "itself" in capture_rejection(plan_volley, battlefield, Volley("A", (Shot(0, "A"),)))
    assert "itself" in capture_rejection(
        plan_physical, battlefield, PhysicalAttack("A", Blow.KICK, "A")
    )


@pytest.mark.parametrize(
    ("label", "move", "reason"),
    [
        ("0506", Move("A", steps=to_steps("F"), ram="A2"), "may not charge"),
        ("0506", Move("A", Mode.JUMP, ram="A2"), "death from above"),
        ("0506", Move("A", eject=True), "may not eject"),
        ("0501", Move("A", steps=to_steps("X")), "may not move off the board"),
        ("0502", Move("A", steps=to_steps("F")), "a possessed 'Mech may not enter an edge hex"),
        ("0511", Move("A", steps=to_steps("BF")), "edge hex"),
        ("0503", Move("A", Mode.RUN, to_steps("FFRRRF")), "edge hex"),
        ("0512", Move("A", steps=to_steps("FB")), "edge hex"),
        ("0105", Move("A", steps=to_steps("F")), "edge hex"),
        ("0503", Move("A", landing=to_hex("0501")), "edge hex"),
        ("0501", Move("A", landing=to_hex("0501")), "edge hex"),
    ],
)
def test_a_forbidden_move_is_refused_and_is_otherwise_legal(label, move, reason):
    battlefield = make_battlefield(
        make_possessed_mech(label), replace_activity(make_mech("A2", "0504"), moved=True)
    )
    assert reason in capture_rejection(plan_move, battlefield, move)
    assert is_legal(battlefield.replace_mech(replace(battlefield["A"], limits=Limits())), move)


def test_it_may_stay_turn_in_or_leave_an_edge_hex():
    battlefield = make_battlefield(make_possessed_mech("0512"))
    assert all(is_legal(battlefield, Move("A", steps=to_steps(path))) for path in ("", "LL", "F"))


def test_no_edge_hex_is_offered_even_by_the_minimum_move():
    slow = replace(make_possessed_mech("0202"), heat=25)
    battlefield = make_battlefield(slow, cells={"0201": "W"})
    offered = find_destinations(battlefield, slow)
    assert all(offered.values())
    assert not any(battlefield.board.is_edge(hex) for hexes in offered.values() for hex in hexes)


def test_it_may_not_push_its_way_into_an_edge_hex():
    battlefield = make_battlefield(make_possessed_mech("0502"), make_mech("A2", "0501"))
    assert "edge hex" in capture_rejection(
        plan_physical, battlefield, PhysicalAttack("A", Blow.PUSH, "A2")
    )
    assert [
        physical.blow for physical, _ in iter_physical_options(battlefield, battlefield["A"])
    ] == [
        Blow.KICK,
        Blow.PUNCH,
    ]


def test_it_can_be_displaced_into_an_edge_hex():
    battlefield = make_battlefield(make_possessed_mech("0502"), make_mech("A2", "0503"))
    battle = run_action(
        battlefield, resolve_physicals, [PhysicalAttack("A2", Blow.PUSH, "A")], dice=[PASS, PASS]
    )
    assert battle["A"].hex == to_hex("0501")


def test_it_does_not_dodge_into_an_edge_hex():
    cornered = replace_activity(make_possessed_mech("0502"), will_dodge=True, mode=Mode.RUN)
    battle = run_action(make_battlefield(cornered), resolve_domino, "A", Facing.SE)
    assert battle["A"].hex == to_hex("0602")


def make_volley(unit, *names):
    return Volley("A", tuple(Shot(find_weapon(unit, name), "A2") for name in names))


HAWK, VICTIM = make_possessed_mech("0506"), make_mech("A2", "0504")


def test_weapons_may_bring_the_build_up_to_the_number_of_heat_sinks_and_no_further():
    ran, jumped = replace_activity(HAWK, heat=2), replace_activity(HAWK, heat=3)
    assert plan_volley(make_battlefield(ran, VICTIM), make_volley(HAWK, "Large Laser")).heat == 8
    message = capture_rejection(
        plan_volley, make_battlefield(jumped, VICTIM), make_volley(HAWK, "Large Laser")
    )
    assert "10 heat sinks" in message
    assert "may make 7, not 8" in message


def test_engine_hits_count_toward_the_cap_and_old_heat_does_not():
    assert get_max_weapon_heat(add_criticals(replace(HAWK, heat=12), "CT:engine")) == 5


def test_neither_lost_sinks_nor_water_move_the_cap():
    hurt = add_criticals(make_possessed_mech("0506", "N", "Hunchback"), "CT:heat_sink")
    battlefield = make_battlefield(replace_activity(hurt, heat=3), VICTIM, cells={"0506": "~1"})
    assert plan_volley(battlefield, make_volley(hurt, "AC/20", "Medium Laser")).heat == 10
    too_much = make_volley(hurt, "AC/20", "Medium Laser", "Small Laser")
    assert "may make 10, not 11" in capture_rejection(plan_volley, battlefield, too_much)


def test_movement_is_never_capped_and_a_weapon_without_heat_may_always_fire():
    battlefield = make_battlefield(add_criticals(HAWK, "CT:engine", "CT:engine"), VICTIM)
    landed = run_action(battlefield, resolve_move, Move("A", landing=to_hex("0505"))).battlefield
    assert len(plan_volley(landed, make_volley(HAWK, "Machine Gun")).shots) == 1
