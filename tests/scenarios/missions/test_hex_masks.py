"""Region bit masks agree with the geometry of `rules.hexes`."""

import pytest

from rules.board import Board
from rules.files.sheet import read_sheet
from scenarios.files.library import load_built_in_scenarios
from scenarios.missions.regions import Region, get_edge_distance, get_fixed_hexes


@pytest.mark.parametrize(("width", "height"), [(1, 1), (1, 5), (6, 1), (5, 4), (6, 5)])
def test_around_is_every_hex_within_that_range(width, height):
    board = Board((("A", read_sheet("\n".join(["Flat", *[". " * width] * height]))),))
    for centre in board.tiles:
        for within in range(4):
            region = Region(around=Region(name=board.format_hex(centre)), within=within)
            expected = {hex for hex in board.tiles if centre.get_range_to(hex) <= within}
            assert get_fixed_hexes(region, board) == expected


def test_edges_sheets_and_terrain_select_their_hexes():
    board = load_built_in_scenarios()["wildfire"].board
    for edge in ("north", "south", "east", "west", "any"):
        for depth in (1, 3, 100):
            expected = {hex for hex in board.tiles if get_edge_distance(board, hex, edge) <= depth}
            assert get_fixed_hexes(Region(edge=edge, depth=depth), board) == expected
    region = Region(terrain="woods", outside=Region(sheet="w"))
    expected = {hex for hex in board.tiles if board[hex].woods and board.format_hex(hex)[0] == "E"}
    assert get_fixed_hexes(region, board) == expected != set()
