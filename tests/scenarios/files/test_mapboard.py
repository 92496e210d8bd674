import pytest

from rules.errors import AmbiguousInputError, ParseError
from rules.hexes import Facing
from rules.mech import Fate
from rules.moves.reach import find_move
from rules.notation import parse_facing, parse_hex, parse_steps, resolve_hex, split_facing
from scenarios.engine.match_engine import apply_order
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import MoveMech, PlaceSmoke
from scenarios.model.state import DecisionKind
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    HUNTERS,
    create_config,
    create_distant_mechs,
    create_move_order,
    create_spread_match,
    create_unit,
    start_deployment,
)

BOARD = create_config("spread-out").board


@pytest.mark.parametrize("key", ["shiny-beast", "spread-out"])
def test_the_board_is_two_sheets_side_by_side_with_every_hex_playable(key):
    board = load_built_in_scenarios()[key].board
    sizes = [(letter, sheet.width, sheet.height) for letter, sheet in board.sheets]
    assert sizes == [("W", 16, 17), ("E", 16, 17)]
    assert len(board.tiles) == 32 * 17


def test_south_is_the_next_row():
    driver = create_spread_match(create_unit("W1", "0508", "S"), *create_distant_mechs()[1:])
    driver.submit_order(create_move_order("W1", "F"))
    assert driver["W1"].hex == to_hex("0509")


def test_the_edge_is_94_hexes_and_the_seam_is_not_part_of_it():
    assert sum(map(BOARD.is_edge, BOARD.tiles)) == 94
    assert [row for row in range(1, 18) if BOARD.is_edge(to_hex(f"16{row:02}"))] == [1, 17]
    assert [row for row in range(1, 18) if BOARD.is_edge(to_hex(f"17{row:02}"))] == [1, 17]


def test_a_mech_walks_over_the_seam_but_cannot_leave_by_it():
    driver = create_spread_match(create_unit("W1", "1608", "SE"), *create_distant_mechs()[1:])
    assert "only from an edge hex" in driver.get_rejection_reason(create_move_order("W1", "X"))
    driver.submit_order(create_move_order("W1", "F"))
    assert BOARD.format_hex(driver["W1"].hex) == "E0109"


@pytest.mark.parametrize(
    ("order", "fate"),
    [
        (create_move_order("W1", "X"), Fate.LEFT_MAP),
        (create_move_order("W1", eject=True), Fate.EJECTED),
    ],
)
def test_leaving_the_board_or_ejecting_counts_as_destroyed(order, fate):
    driver = create_spread_match(create_unit("W1", "0108"), *create_distant_mechs()[1:])
    driver.submit_order(order)
    assert driver["W1"].fate is fate
    assert driver.end_turn().state.result.winner == HUNTERS


@pytest.mark.parametrize(
    "text",
    [
        *("E1501", "e1501", "E 15 01", "E15 1", "e-15-01", "3101", "east 1501", " “E1501” "),
        *("‘3101’", "Ｅ１５０１", "E١٥٠١", "E१५०१", "E150¹"),
    ],
)
def test_a_hex_is_read_however_it_is_typed(text):
    assert parse_hex(BOARD, text) == to_hex("3101")


def test_every_hex_is_read_back_from_its_name():
    assert BOARD.format_hex(to_hex("0117")) == "W0117"
    assert all(parse_hex(BOARD, BOARD.format_hex(hex)) == hex for hex in BOARD.tiles)


@pytest.mark.parametrize(
    "text", ["", "E", "E150", "E15011", "15 01 01", "E15٣01", "E1501x", "9" * 100_000], ids=len
)
def test_an_invalid_hex_is_rejected_with_an_example(text):
    with pytest.raises(ParseError, match="like E1501"):
        parse_hex(BOARD, text)


@pytest.mark.parametrize("text", ["W1701", "E0118", "3301", "0000", "X0101", "\u04151501"])
def test_a_hex_off_the_board_is_refused_with_its_bounds(text):
    with pytest.raises(ParseError, match="W0101 to W1617 and E0101 to E1617"):
        parse_hex(BOARD, text)


def move_to_hex(driver, text):
    def try_move(hex):
        order = MoveMech(find_move(driver.view.battlefield, driver["W1"], hex))
        return (
            apply_order(driver.match, driver.view.seat, order)
            .match.get_view()
            .battlefield["W1"]
            .hex
        )

    return resolve_hex(BOARD, text, try_move)


@pytest.mark.parametrize(("start", "end"), [("0508", "0506"), ("2108", "2106")])
def test_a_bare_number_is_taken_on_the_one_sheet_where_it_is_legal(start, end):
    assert move_to_hex(
        create_spread_match(create_unit("W1", start), *create_distant_mechs()[1:]), "0506"
    ) == to_hex(end)


def test_a_bare_number_that_is_legal_on_both_sheets_asks_which():
    driver = start_deployment(create_config("spread-out")).play_until(DecisionKind.SMOKE)

    def try_smoke(hex):
        return apply_order(
            driver.match, driver.view.seat, PlaceSmoke((to_hex("0101"), to_hex("0102"), hex))
        )

    with pytest.raises(AmbiguousInputError, match=r"^Which sheet do you mean: W0506 or E0506\?$"):
        resolve_hex(BOARD, "0506", try_smoke)


def test_a_bare_number_that_is_legal_on_neither_sheet_gives_both_reasons():
    with pytest.raises(AmbiguousInputError, match=r"cannot reach W1401.*cannot reach E1401"):
        move_to_hex(create_spread_match(*create_distant_mechs()), "1401")


@pytest.mark.parametrize("text", ["nw", "NW", "north-west", "North West", "“northwest”", "ＮＷ"])
def test_a_facing_is_read_however_it_is_typed(text):
    assert parse_facing(text) is Facing.NW
    assert split_facing(f"E 15 01, facing {text}") == ("E 15 01", Facing.NW)


@pytest.mark.parametrize("text", ["", "west", "e", "5", "n" * 100_000], ids=len)
def test_an_invalid_facing_is_rejected_with_the_six_valid_ones(text):
    with pytest.raises(ParseError, match="N, NE, SE, S, SW or NW"):
        parse_facing(text)


def test_a_hex_needs_no_facing_after_it():
    assert split_facing("“E1501”") == ("“E1501”", None)


@pytest.mark.parametrize("text", ["F3 R1 F2", "fffrff", "“f3, r, f2”", "F٣ R F２"])
def test_steps_are_read_however_they_are_typed(text):
    assert "".join(parse_steps(text)) == "FFFRFF"


@pytest.mark.parametrize(
    "text", ["", "3F", "F0", "F100", "forward", "F ф", "F99" * 30_000], ids=len
)
def test_invalid_steps_are_rejected(text):
    with pytest.raises(ParseError, match=r"[Ss]teps"):
        parse_steps(text)
