import pytest

from rules.board import Terrain, Tile
from rules.errors import InvalidDataError
from rules.files.board import parse_board_file, read_board
from tests.rules.files.samples import BOARD, replace_once

CLEAR, ROUGH, LIGHT, HEAVY, WATER = Terrain


def test_hexes_are_placed_by_line_order_whatever_their_labels():
    assert read_board(replace_once(BOARD, "0201", "302"), "Glade").rows == (
        (Tile(), Tile(LIGHT, 1), Tile(HEAVY, -2)),
        (Tile(WATER, 1, 2), Tile(WATER, 0, 0), Tile(ROUGH, 3)),
    )


def test_a_survey_counts_depth_0_and_rough_under_woods():
    survey = parse_board_file(BOARD.encode())
    assert [survey.count_hexes(terrain) for terrain in (LIGHT, HEAVY, WATER, ROUGH)] == [1, 1, 2, 2]


@pytest.mark.parametrize("fallback_terrain", [CLEAR, ROUGH])
@pytest.mark.parametrize(
    ("terrain", "expected_name", "expected_tile"),
    [
        ("swamp:1:9", "swamp", None),
        ("rubble:6", "rubble:6", None),
        ("woods:3;foliage_elev:3", "woods:3", None),
        ("rough:2", "rough:2", None),
        ("woods:1;foliage_elev:1", "foliage_elev:1", None),
        ("water:0;swamp:1", "swamp", None),
        ("woods:1;mud:1", "mud", Tile(LIGHT)),
        ("water:1;ice:1", "ice", Tile(WATER, 0, 1)),
    ],
)
def test_other_terrain_is_rejected_unless_it_has_a_fallback(
    terrain, expected_name, expected_tile, fallback_terrain
):
    data = replace_once(BOARD, '""', f'"{terrain}"')
    with pytest.raises(
        InvalidDataError, match=rf"^{expected_name} \(1 hex\): not in the Introductory rules"
    ):
        read_board(data, "Glade")
    assert read_board(data, "Glade", fallback_terrain).rows[0][0] == (
        expected_tile or Tile(fallback_terrain)
    )


def test_real_boards_of_max_size_are_within_the_limits():
    sheet = read_board(b"size 160 170\n" + b'hex 0 0 "" ""\n' * 160 * 170, "Plain")
    assert (sheet.width, sheet.height) == (160, 170)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("size 3 2", "", 'no "size" line'),
        ("size 3 2", "size 0 0", "no hexes"),
        ("size 3 2", "size 301 1", "too large"),
        ("size 3 2", "size 201 200", "too large"),
        ("size 3 2", "size 2 2", "needs 4 hex lines, not 6"),
        ("hex 0202", "0202", "not 5. Line 7 looks damaged"),
        ("0202 0", "0202 low", "level on line 7"),
        ("0202 0", "0202 1000", "limit on a level"),
        ("water:2", "water", 'Line 6: "water" is not a terrain'),
        ("water:2", "fluff:1;" * 31, "30 terrains"),
        ('"water:2" ""', "", "Line 6 is not a hex"),
    ],
)
def test_an_error_names_its_cause(old, new, reason):
    with pytest.raises(InvalidDataError, match=reason):
        read_board(replace_once(BOARD, old, new), "Glade")
