"""The sheet reader, and sheets laid side by side."""

import pytest

from rules.board import Board, Terrain, Tile
from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from rules.hexes import Hex
from rules.notation import parse_hex
from scenarios.serialization.codec import parse_data, to_data


def test_a_sheet_is_read_past_comments_and_blank_lines():
    sheet = read_sheet("\ufeffOld Mill # a comment\r\n\r\n. r-1 w2\r\nW ~2 ~1@3\r\n")
    assert sheet.name == "Old Mill"
    assert sheet.rows == (
        (Tile(), Tile(Terrain.ROUGH, -1), Tile(Terrain.LIGHT_WOODS, 2)),
        (Tile(Terrain.HEAVY_WOODS), Tile(Terrain.WATER, 0, 2), Tile(Terrain.WATER, 3, 1)),
    )


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "needs a line with its name"),
        ("Name only", "at least one row"),
        (". w\n. .", "Line 1 is a row of hexes"),
        ("Name\n. .\n\n.", "Line 4 has 1 hexes; the first row has 2"),
        ("Name\n. x", "Line 2: 'x' is not a hex"),
        ("Name\n. ~", "'~' is not a hex"),
    ],
)
def test_a_bad_sheet_is_refused_with_its_line(text, reason):
    with pytest.raises(InvalidDataError, match=reason):
        read_sheet(text)


def make_sheet(width, height):
    return read_sheet("Plain\n" + (". " * width + "\n") * height)


PAIR = Board((("W", make_sheet(16, 17)), ("E", make_sheet(16, 17))))


def test_the_edge_is_the_outer_ring_and_not_the_seam():
    assert sum(map(PAIR.is_edge, PAIR.tiles)) == 94
    assert not PAIR.is_edge(Hex(16, 5))


def test_a_hex_is_named_by_its_sheet_and_a_bare_number_may_mean_either():
    assert PAIR.format_hex(Hex(31, 1)) == "E1501"
    assert (
        PAIR.list_matching_hexes("E", 15, 1) == PAIR.list_matching_hexes("", 31, 1) == [Hex(31, 1)]
    )
    assert PAIR.list_matching_hexes("", 15, 1) == [Hex(15, 1), Hex(31, 1)]
    assert PAIR.list_matching_hexes("W", 17, 1) == PAIR.list_matching_hexes("", 1, 18) == []


@pytest.mark.parametrize(
    ("west", "reason"), [(make_sheet(2, 3), "same number"), (make_sheet(3, 2), "even")]
)
def test_sheets_must_fit_together(west, reason):
    with pytest.raises(InvalidDataError, match=reason):
        Board((("W", west), ("E", make_sheet(2, 2))))


@pytest.mark.parametrize(
    ("board", "corner"),
    [
        (
            Board(tuple((letter, make_sheet(16, 17)) for letter in "ABCDEFGHIJKLMNOP"), (4, 8, 12)),
            "P1617",
        ),
        (Board((("A", make_sheet(99, 99)),)), "A9999"),
        (Board((("A", make_sheet(30, 150)),)), "B3051"),
        (Board((("B", make_sheet(100, 2)), ("A", make_sheet(101, 2)))), "D0302"),
        (Board((("A", make_sheet(1, 1)),)), "A0101"),
    ],
)
def test_every_hex_has_a_name_that_reads_back_on_a_board_of_any_shape(board, corner):
    assert board.format_hex(Hex(board.width, board.height)) == corner
    assert len(board.tiles) == board.width * board.height
    for hex in board.tiles:
        label = board.format_hex(hex)
        assert parse_hex(board, label) == hex
        assert int(label[1:3]) % 2 == hex.column % 2


def test_rows_of_sheets_must_be_equally_wide():
    with pytest.raises(InvalidDataError, match="same number of columns, not 2, 4"):
        Board((("N", make_sheet(2, 2)), ("S", make_sheet(4, 2))), (1,))


def test_a_board_that_was_stored_before_it_could_have_rows_is_one_row():
    assert parse_data(Board, {"sheets": to_data(PAIR)["sheets"]}) == PAIR
