"""Smoke and a mission's sight-blocking markers apply together."""

from dataclasses import replace

import pytest

from render.pictures.pieces import get_smoke_drifts
from rules.battlefield import SightBlock
from rules.sight import compute_line_of_sight
from scenarios.files.library import read_built_in_text, read_scenario
from scenarios.model.orders import ChooseFaults, Fault, PlaceSmoke
from scenarios.model.state import DecisionKind
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import create_config, create_unit, start_deployment

MARKER_TOML = """
[markers.dust]
height = 5
at = "W0907"

[[rules]]
when = "turn end"
markers = "dust"
then = { move = "south", hexes = 1 }
"""


@pytest.fixture
def driver():
    """Return a driver on turn 1, with a cloud in 0507 and a marker in 0907."""
    scenario = read_scenario(read_built_in_text("spread-out") + MARKER_TOML).scenario
    driver = start_deployment(replace(create_config("spread-out"), scenario=scenario))
    driver.play_until(DecisionKind.SMOKE)
    driver.submit_order(PlaceSmoke(tuple(map(to_hex, ("0505", "0117", "0217")))))
    driver.play_until(DecisionKind.FAULTS)
    driver.submit_order(ChooseFaults((Fault("W1", 90), Fault("W2", 90))))
    return driver


@pytest.mark.parametrize(("column", "expected"), [("05", False), ("09", False), ("07", True)])
def test_clouds_and_markers_both_block_sight(driver, column, expected):
    viewer, target = create_unit("W1", f"{column}10"), create_unit("H1", f"{column}04")
    battlefield = driver.match.get_view().battlefield
    assert compute_line_of_sight(battlefield, viewer, target).visible is expected


def test_clouds_and_markers_move_independently(driver):
    assert driver.end_turn().state.sight_blocks == (
        SightBlock(to_hex("0509"), 3),
        SightBlock(to_hex("0908"), 5),
    )


def test_only_clouds_are_drawn_as_drifting_smoke(driver):
    assert get_smoke_drifts(driver.match.get_view()) == {to_hex("0507"): to_hex("0509")}
