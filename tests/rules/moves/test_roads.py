"""Roads, bridges, pavement and rubble."""

import pytest

from rules.battlefield import Battlefield
from rules.board import Board
from rules.errors import InvalidDataError
from rules.events import Fell, Hazard
from rules.files.board import read_board
from rules.hexes import FACINGS, Hex
from rules.mech import Mode
from rules.moves.plan import plan_move
from rules.moves.reach import find_destinations, find_move
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from scenarios.opponent.options import iter_move_options
from scenarios.opponent.travel import TravelMap
from tests.external_files import FILES_DIRECTORY
from tests.rules.helpers import (
    FAIL,
    capture_rejection,
    list_events,
    make_fall_dice,
    make_mech,
    run_action,
    to_hex,
    to_steps,
)

NORTH_SOUTH = "road:1:9"


def make_sheet(cells, width=6, height=8):
    """Build a sheet. `cells` maps a label to .board terrain text, or to (level, terrain text)."""
    lines = [f"size {width} {height}"]
    for row in range(1, height + 1):
        for column in range(1, width + 1):
            cell = cells.get(str(Hex(column, row)), "")
            level, terrain = cell if isinstance(cell, tuple) else (0, cell)
            lines.append(f'hex 0000 {level} "{terrain}" ""')
    return read_board("\n".join(lines).encode(), "Test")


def make_road_battlefield(cells, chassis="Hunchback"):
    return Battlefield(
        Board((("", make_sheet(cells)),)), (make_mech("A1", "0306", chassis=chassis),)
    )


def plan_steps(cells, letters="F", mode=None):
    return plan_move(make_road_battlefield(cells), Move("A1", mode, to_steps(letters)))


@pytest.mark.parametrize(
    ("here", "there", "mp", "hazards"),
    [
        (NORTH_SOUTH, f"{NORTH_SOUTH};woods:2", 1, []),
        (NORTH_SOUTH, (1, f"{NORTH_SOUTH};rough:1"), 2, []),
        (NORTH_SOUTH, f"{NORTH_SOUTH};rubble:3", 1, []),
        ("road:1", "road:2;woods:1", 1, []),
        ("pavement:1", f"{NORTH_SOUTH};woods:2", 1, []),
        ("pavement:1", "road:1;woods:2", 1, []),
        (NORTH_SOUTH, "water:2;bridge:1:9;bridge_elev:1;bridge_cf:40", 2, []),
        ("", "water:2;bridge:1:18;bridge_elev:0;bridge_cf:40", 1, []),
        ("", "pavement:1", 1, []),
        ("", f"{NORTH_SOUTH};woods:2", 3, []),
        ("road:1:18", f"{NORTH_SOUTH};woods:2", 3, []),
        (NORTH_SOUTH, "road:1:1;woods:2", 3, []),
        ("", "rubble:1", 2, [Hazard.RUBBLE]),
        ("", "rubble:5;woods:2", 3, [Hazard.RUBBLE]),
    ],
)
def test_step_costs_and_hazards_follow_the_rules(here, there, mp, hazards):
    plan = plan_steps({"0306": here, "0305": there})
    assert plan.end.activity.mp_spent == mp
    assert list(plan.rolls) == [(hazard, 5) for hazard in hazards]


def test_a_run_may_enter_water_only_along_a_road():
    ford = {"0305": f"{NORTH_SOUTH};water:1"}
    assert "cannot enter water" in capture_rejection(plan_steps, ford, mode=Mode.RUN)
    plan = plan_steps({**ford, "0306": NORTH_SOUTH}, mode=Mode.RUN)
    assert (plan.end.activity.mp_spent, plan.rolls) == (2, ())


def test_backing_along_a_road_is_cheap_too():
    assert plan_steps({"0306": "road:1", "0307": "road:1;woods:2"}, "B").end.activity.mp_spent == 1


def test_a_failed_roll_in_rubble_is_a_fall_in_that_hex_from_no_height():
    battlefield = make_road_battlefield({"0306": (2, ""), "0305": "rubble:1"})
    battle = run_action(
        battlefield,
        resolve_move,
        Move("A1", Mode.RUN, to_steps("FF")),
        dice=(FAIL, make_fall_dice()),
    )
    (fell,) = list_events(battle, Fell)
    assert (battle["A1"].hex, battle["A1"].prone, fell.levels) == (to_hex("0305"), True, 0)


def test_a_jump_into_rubble_needs_no_roll():
    battlefield = make_road_battlefield({"0304": "rubble:1"}, "Wasp")
    assert plan_move(battlefield, Move("A1", Mode.JUMP, landing=to_hex("0304"))).rolls == ()


def test_paths_and_the_computer_follow_a_road_through_woods():
    woods = {str(Hex(column, row)): "woods:2" for column in range(1, 7) for row in range(1, 9)}
    battlefield = make_road_battlefield(
        woods | {f"030{row}": "road:1;woods:2" for row in range(1, 9)}
    )
    assert to_hex("0302") in find_destinations(battlefield, battlefield["A1"])[Mode.WALK]
    assert find_move(battlefield, battlefield["A1"], to_hex("0301")).steps == to_steps("FFFFF")
    assert TravelMap(battlefield.board).get_costs_to_hex(to_hex("0301"))[to_hex("0306")] == 5


def test_the_computer_counts_the_risk_of_running_through_rubble():
    battlefield = make_road_battlefield({"0305": "rubble:1"})
    runs = iter_move_options(battlefield, battlefield["A1"], lambda _: ())
    footing = {o.route.steps: o.success_chance for o in runs if o.mode is Mode.RUN}
    assert footing[to_steps("F")] == pytest.approx(30 / 36)
    assert footing[to_steps("LF")] == 1


def test_roads_without_exits_join_across_a_seam():
    west, east = make_sheet({"0604": "road:1"}), make_sheet({"0104": "road:1"})
    board = Board((("W", west), ("E", east)))
    assert board[Hex(6, 4)].has_exit(Hex(6, 4).get_facing_to(Hex(7, 4)))


def test_a_turned_sheet_keeps_every_neighbour_and_exit():
    cells = {"0201": "road:1:6", "0302": (1, "woods:1"), "0508": "bridge:1:33;bridge_elev:2"}
    original, rotated = (
        Board((("", sheet),)) for sheet in (make_sheet(cells), make_sheet(cells).rotate_half_turn())
    )
    for start, tile in original.tiles.items():
        moved = Hex(7 - start.column, 9 - start.row)
        for facing in FACINGS:
            assert tile.has_exit(facing) == rotated[moved].has_exit(facing.rotate_by(3))
            if start.get_neighbour(facing) in original:
                near, turned = (
                    original[start.get_neighbour(facing)],
                    rotated[moved.get_neighbour(facing.rotate_by(3))],
                )
                assert (near.name, near.level) == (turned.name, turned.level)
    with pytest.raises(InvalidDataError, match="even number of columns"):
        make_sheet({}, width=5).rotate_half_turn()


@pytest.mark.skipif(not FILES_DIRECTORY.is_dir(), reason="needs the boxed sets' maps")
def test_the_boxed_maps_need_no_fallback_and_grassland_2_can_be_crossed_dry():
    paths = sorted((FILES_DIRECTORY / "boards" / "boxed").glob("*.board"))
    sheets = {path.stem: read_board(path.read_bytes(), path.stem) for path in paths}
    assert len(sheets) == 11
    assert not any(sheet.stand_ins for sheet in sheets.values())
    for name, mp in (("16x17 Grassland 2", 8), ("16x17 Grassland 2 (Low Bridges)", 6)):
        battlefield = Battlefield(
            Board((("", sheets[name]),)), (make_mech("A1", "0410", "NE", "Locust"),)
        )
        plan = plan_move(battlefield, find_move(battlefield, battlefield["A1"], to_hex("1007")))
        assert (plan.move.steps, plan.end.activity.mp_spent, plan.rolls) == (
            to_steps("FFFFFF"),
            mp,
            (),
        )
