"""Sight: hexside ties, water cover, under water, and smoke."""

from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack, plan_physical
from rules.battlefield import SightBlock
from rules.locations import Direction
from rules.mech import Blow, Mode
from rules.moves.reach import find_routes
from rules.sight import Obstacle, compute_line_of_sight
from tests.rules.helpers import make_battlefield, make_mech, to_hex


def compute_sight(start, end, cells=None, facing="N", sight_blocks=(), prone=False):
    attacker, target = make_mech("A", start), make_mech("B", end, facing, prone=prone)
    return compute_line_of_sight(
        make_battlefield(attacker, target, cells=cells, sight_blocks=sight_blocks), attacker, target
    )


def test_a_hex_touched_only_at_a_corner_is_on_the_line():
    assert set(compute_sight("0101", "0205").line) == set(
        map(to_hex, ["0102", "0103", "0203", "0204", "0202", "0104"])
    )


@pytest.mark.parametrize(("wall", "trees"), [("0201", "0202"), ("0202", "0201")])
def test_on_a_hexside_the_target_takes_the_side_that_blocks(wall, trees):
    assert compute_sight("0102", "0502", {wall: ".2", trees: "W"}).blocked_at == to_hex(wall)


def test_on_a_hexside_the_target_takes_the_higher_modifier_for_the_entire_line():
    sight = compute_sight("0102", "0502", {"0201": "w", "0402": "W"})
    assert (sight.light_woods, sight.heavy_woods) == (0, 1)


def test_between_equal_modifiers_the_target_takes_partial_cover():
    sight = compute_sight("0102", "0502", {"0201": "w", "0402": ".1"})
    assert (sight.partial_cover, sight.light_woods) == (True, 0)


@pytest.mark.parametrize(
    ("facing", "direction"),
    [("N", "front"), ("S", "front"), ("NE", "left"), ("SE", "right")],
)
def test_a_free_tie_in_direction_goes_front_over_side_over_rear(facing, direction):
    assert compute_sight("0102", "0502", facing=facing).direction == direction


def test_a_tie_in_direction_follows_the_side_that_sight_took():
    assert compute_sight("0102", "0502", {"0402": "w"}).direction is Direction.LEFT


def test_with_nothing_to_choose_the_line_runs_on_the_attackers_left():
    assert compute_sight("0102", "0502", facing="NW").line[0] == to_hex("0201")


def test_mechs_never_block_sight():
    battlefield = make_battlefield(
        make_mech("A", "0508"), make_mech("B", "0504"), make_mech("C", "0506")
    )
    assert compute_line_of_sight(battlefield, battlefield["A"], battlefield["B"]).visible


def test_depth_1_cover_holds_against_a_higher_attacker_but_a_hills_does_not():
    assert compute_sight("0508", "0504", {"0508": ".3", "0504": "~1"}).partial_cover
    assert not compute_sight("0508", "0504", {"0508": ".3", "0505": ".1"}).partial_cover


def test_water_and_a_bank_give_cover_only_once():
    assert compute_sight("0508", "0504", {"0508": ".-1", "0504": "~1"}).modifier == 1


def test_under_water_every_hex_must_be_water_and_floors_are_the_ground():
    deep = {"0508 0507 0506 0505 0504": "~3"}
    assert compute_sight("0508", "0504", deep).visible
    assert compute_sight("0508", "0504", deep | {"0506": ".-3"}).obstacle is Obstacle.SHORE
    assert compute_sight("0508", "0504", deep | {"0506": "~1"}).obstacle is Obstacle.GROUND


def make_smoke(*labels):
    return tuple(SightBlock(to_hex(label), 3) for label in labels)


def test_smoke_on_the_line_blocks_it():
    sight = compute_sight("0508", "0502", sight_blocks=make_smoke("0505"))
    assert (sight.obstacle, sight.blocked_at) == (Obstacle.SCREEN, to_hex("0505"))


def test_smoke_never_blocks_a_line_into_or_out_of_its_own_hex():
    sight = compute_sight("0508", "0502", sight_blocks=make_smoke("0508", "0502"))
    assert (sight.visible, sight.modifier) == (True, 0)


@pytest.mark.parametrize(
    ("cells", "visible"),
    [({"0508": ".1"}, False), ({"0508": ".2"}, True), ({"0508": ".2", "0505": ".1"}, False)],
)
def test_smoke_rises_three_levels_above_its_hex(cells, visible):
    assert compute_sight("0508", "0502", cells, sight_blocks=make_smoke("0505")).visible is visible


def test_smoke_next_to_the_lower_mech_hides_it_from_any_height():
    assert not compute_sight(
        "0508", "0502", {"0508": ".6"}, sight_blocks=make_smoke("0503")
    ).visible


def test_smoke_up_to_the_waist_gives_no_cover():
    sight = compute_sight("0508", "0502", {"0508 0502": ".2"}, sight_blocks=make_smoke("0503"))
    assert (sight.visible, sight.modifier) == (True, 0)


def test_smoke_on_one_side_of_a_hexside_blocks():
    assert not compute_sight("0102", "0502", sight_blocks=make_smoke("0402")).visible


def test_smoke_hinders_neither_moves_nor_blows():
    clear = make_battlefield(make_mech("A", "0506"), make_mech("B", "0505"))
    smoky = replace(clear, sight_blocks=make_smoke("0505", "0506", "0507"))
    assert find_routes(smoky, smoky["A"], Mode.WALK) == find_routes(clear, clear["A"], Mode.WALK)
    kick = PhysicalAttack("A", Blow.KICK, "B")
    assert plan_physical(smoky, kick) == plan_physical(clear, kick)
