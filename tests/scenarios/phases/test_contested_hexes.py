"""Sealed movement: who gets a hex that two plots end in. The Watchers have lost the Initiative."""

from itertools import permutations

import pytest

from rules.events import Moved, PilotingRolled, RamDeclared
from rules.revisions import SECOND, use_revision
from scenarios.model.orders import PlotMoves
from scenarios.model.state import DecisionKind
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_jump_order,
    create_move_order,
    create_unit,
    start_bidding,
)
from tests.scenarios.phases.test_plots import (
    create_head_on_match,
    create_queued_moves,
    create_sealed_match,
    submit_plot,
)
from tests.scenarios.test_teams import create_team_config


def create_three_against_two():
    watchers = create_unit("W1", "0509"), create_unit("W2", "0915"), create_unit("W3", "1115")
    return create_sealed_match(
        *watchers, create_unit("H1", "0504", "S"), create_unit("H2", "2004", "S")
    )


@pytest.mark.parametrize("tags", [("W1",), *permutations(("W1", "W2", "W3"))])
def test_the_initiative_loser_gets_the_hex_at_any_index_in_its_plot(tags):
    driver = create_three_against_two()
    submit_plot(driver, HUNTERS, create_move_order("H1", "FFF"), create_move_order("H2", "F"))
    submit_plot(driver, WATCHERS, *(create_move_order(tag, "FF") for tag in tags))
    assert (driver["W1"].hex, driver["H1"].hex) == (to_hex("0507"), to_hex("0506"))
    assert sorted(event.mech for event in driver.list_events(Moved) if event.path[1:]) == sorted(
        ["H1", "H2", *tags]
    )


def test_the_second_edition_gives_the_hex_to_the_earlier_move():
    with use_revision(SECOND):
        driver = create_three_against_two()
        submit_plot(driver, HUNTERS, create_move_order("H1", "FFF"), create_move_order("H2", "F"))
        submit_plot(driver, WATCHERS, create_move_order("W1", "FF"))
    assert driver["H1"].hex == to_hex("0507")


def test_the_winner_gets_the_hex_if_the_loser_s_move_is_blocked():
    hunters = create_unit("H1", "0504", "S"), create_unit("H2", "0707", "SW")
    driver = create_sealed_match(create_unit("W1", "0510"), create_unit("W2", "0915"), *hunters)
    submit_plot(driver, HUNTERS, create_move_order("H2", "FF"), create_move_order("H1", "FFF"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FFF"))
    assert [driver[tag].hex for tag in ("H2", "W1", "H1")] == [
        to_hex("0508"),
        to_hex("0509"),
        to_hex("0507"),
    ]


def test_a_ram_is_not_played_early_to_contest_a_hex():
    driver = create_head_on_match()
    submit_plot(driver, HUNTERS, create_move_order("H1", "F"), create_move_order("H2", "F"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FFFF", ram="H1"))
    assert [event.target for event in driver.list_events(RamDeclared)] == ["H1"]


def test_a_blocked_jump_prefers_a_dry_hex_at_the_same_range():
    driver = create_head_on_match("Jenner", cells={"0506": "~1"})
    submit_plot(driver, HUNTERS, create_jump_order("H1", "0507"))
    submit_plot(driver, WATCHERS, create_move_order("W1", "FF"))
    assert driver["H1"].hex.get_range_to(to_hex("0507")) == 1
    assert driver["H1"].hex != to_hex("0506")
    assert not driver.list_events(PilotingRolled)


def test_a_changed_plot_keeps_its_index_among_the_teammates_plots():
    driver = start_bidding(create_team_config("skirmish")).play_until(DecisionKind.MOVE)
    tags = {seat: driver.match.get_view(seat).decision.mechs[0] for seat in (0, 2)}
    for seat, steps in ((2, "L"), (0, "L"), (2, "R")):
        driver.submit_order(
            PlotMoves(create_queued_moves(driver, create_move_order(tags[seat], steps))), seat
        )
    for seat in (1, 3):
        driver.submit_order(PlotMoves(), seat)
    played = [event.mech for event in driver.list_events(Moved) if event.mech in tags.values()]
    assert played == [tags[2], tags[0]]
