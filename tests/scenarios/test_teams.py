"""Seats 0 and 2 play against 1 and 3."""

from dataclasses import replace

import pytest

from bot.selfplay.game import GameSetup, create_report, play_game
from scenarios.definition.scenario import MoveOrder
from scenarios.engine.default_orders import create_default_order
from scenarios.model.orders import Concede, Deploy, Leave, PlotMoves, SetFloor
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind
from scenarios.phases.forces import get_tons_limit
from scenarios.teams.seating import assign_alternating_teams
from tests.scenarios.match_driver import (
    create_config,
    create_deploy_order,
    create_move_order,
    start_bidding,
    start_deployment,
)
from tests.scenarios.phases.test_plots import create_queued_moves


def create_team_config(key, player_count=4, movement=MoveOrder.SEALED):
    return replace(
        create_config(key), teams=assign_alternating_teams(player_count), movement=movement
    )


@pytest.fixture
def deployment_driver():
    """Seats 0 and 2 are the Attackers, with 200 tons."""
    return start_deployment(create_team_config("shiny-beast")).play_until(DecisionKind.DEPLOY, 0)


@pytest.fixture
def movement_driver():
    return start_bidding(create_team_config("skirmish")).play_until(DecisionKind.MOVE)


def get_decision_tags(driver, seat):
    return driver.match.get_view(seat).decision.mechs


def test_only_captains_are_asked_to_ready_and_bid():
    driver = start_bidding(create_team_config("spread-out"))
    assert driver.pending_decisions == [(0, DecisionKind.BID)]
    assert "captain" in driver.get_rejection_reason(SetFloor(Floor(100)), 2)
    assert "captain" in driver.get_rejection_reason(Concede(), 2)


def test_each_player_picks_with_a_share_and_the_surplus_goes_to_the_other(deployment_driver):
    assert deployment_driver.pending_decisions == [
        (0, DecisionKind.DEPLOY),
        (2, DecisionKind.DEPLOY),
    ]
    view = deployment_driver.match.get_view
    assert get_tons_limit(view(2)) == 100
    assert "over the 100 that you" in deployment_driver.get_rejection_reason(
        create_deploy_order(view(2), *["Hunchback HBK-4G"] * 3), 2
    )
    deployment_driver.submit_order(first := create_deploy_order(view(2), "Hunchback HBK-4G"), 2)
    assert get_tons_limit(deployment_driver.match.get_view(0)) == 150
    assert len(deployment_driver.state.mechs) == 1
    assert "is taken" in deployment_driver.get_rejection_reason(Deploy(first.placements), 0)
    deployment_driver.submit_order(
        create_deploy_order(deployment_driver.match.get_view(0), "Atlas AS7-D", "Hunchback HBK-4G"),
        0,
    )
    assert dict(deployment_driver.state.owners) == {"B1": 1, "A1": 0, "A2": 0, "A3": 2}


def test_no_share_shrinks_when_a_teammate_confirms_a_full_share():
    driver = start_deployment(create_team_config("shiny-beast", player_count=6)).play_until(
        DecisionKind.DEPLOY, 0
    )
    driver.submit_order(create_deploy_order(driver.match.get_view(0), "Locust LCT-1V"), 0)
    assert [get_tons_limit(driver.match.get_view(seat)) for seat in (2, 4)] == [200 - 20 - 66, 66]
    driver.submit_order(create_deploy_order(driver.match.get_view(4), "Hunchback HBK-4G"), 4)
    assert get_tons_limit(driver.match.get_view(2)) == 200 - 20 - 50


def test_a_possessed_mech_goes_to_the_teammate_who_has_none(deployment_driver):
    deployment_driver.play_until(DecisionKind.MOVE)
    assert get_decision_tags(deployment_driver, 1) == ("B1",)
    assert get_decision_tags(deployment_driver, 3) == (deployment_driver.state.possession.tag,)


def test_a_force_that_must_stand_together_is_dealt_out():
    driver = start_deployment(create_team_config("spread-out")).play_until(DecisionKind.DEPLOY)
    assert driver.pending_decisions == [(1, DecisionKind.DEPLOY)]
    driver.submit_order(create_default_order(driver.view, ""))
    assert [seat for _, seat in driver.state.owners][:2] == [1, 3]


def test_teammates_see_a_plot_and_nobody_else_does(movement_driver):
    movement_driver.submit_order(
        PlotMoves(
            create_queued_moves(
                movement_driver, create_move_order(get_decision_tags(movement_driver, 2)[0], "R")
            )
        ),
        2,
    )
    seen = [bool(movement_driver.match.get_view(seat).secrets) for seat in (0, 1, 2, 3, None)]
    assert seen == [True, False, True, False, False]
    assert not movement_driver.match.get_view(0).list_own_sealed(DecisionKind.MOVE, PlotMoves)


def test_a_teammate_s_mech_takes_no_orders(movement_driver):
    order = PlotMoves(
        create_queued_moves(
            movement_driver, create_move_order(get_decision_tags(movement_driver, 2)[0])
        )
    )
    assert "your teammate's" in movement_driver.get_rejection_reason(order, 0)


def test_a_captain_who_leaves_hands_over_mechs_and_captaincy(movement_driver):
    both = {*get_decision_tags(movement_driver, 0), *get_decision_tags(movement_driver, 2)}
    for seat in (1, 2, 3):
        movement_driver.submit_order(PlotMoves(), seat)
    assert "teammates" in movement_driver.get_rejection_reason(Leave(1), 0)
    movement_driver.submit_order(Leave(2), 0)
    assert movement_driver.pending_decisions == [(2, DecisionKind.MOVE)]
    assert set(get_decision_tags(movement_driver, 2)) == both
    assert movement_driver.match.get_view(0).seat is None
    assert "no teammate" in movement_driver.get_rejection_reason(Leave(0), 2)
    movement_driver.submit_order(Concede(), 2)
    assert movement_driver.state.result.winner == 1


def test_in_book_order_either_teammate_takes_the_side_s_turn():
    driver = start_bidding(create_team_config("skirmish", movement=MoveOrder.BOOK)).play_until(
        DecisionKind.MOVE
    )
    first, second = (seat for seat, _ in driver.pending_decisions)
    assert first % 2 == second % 2
    driver.submit_order(create_move_order(get_decision_tags(driver, second)[0]), second)
    assert all(seat % 2 != first % 2 for seat, _ in driver.pending_decisions)


@pytest.mark.slow
@pytest.mark.parametrize("players", [2, 4, 8])
def test_a_turn_of_a_sealed_skirmish_waits_twice_at_most(players):
    played = create_report(
        1, list(play_game(GameSetup(create_team_config("skirmish", players), uses_queues=False), 1))
    )
    assert played.ended
    assert played.max_waits_per_turn == 2
    assert players > 2 or played.hand_offs_in_play <= 2.2 * played.turns
