"""Evaluate victory at the end of a turn, for every scenario."""

from rules.revisions import get_active_revision
from scenarios.engine.match_context import MatchContext
from scenarios.engine.stalemate import is_stalemate
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.interpreter import MissionInterpreter
from scenarios.missions.schema import DRAW, Goal
from scenarios.missions.victory import evaluate_leader, get_elimination_index, get_turn_limit_index
from scenarios.model.state import Result, Ruling
from scenarios.model.view import View


def evaluate_result(game: MatchContext) -> Result | None:
    """Return the match's result, or None if play continues.

    The scenario's conditions are tested in order, and then its `end_settings`.
    """
    evaluator = _get_evaluator(game)
    view, scenario = evaluator.view, game.config.scenario
    for index, condition in enumerate(scenario.victory):
        if (
            evaluator.evaluate_within_budget(condition.if_)
            if isinstance(condition, Goal)
            else condition.is_met(view)
        ):
            is_draw = scenario.is_mission and condition.winner == DRAW
            winner = None if is_draw else scenario.get_side_index(condition.winner)
            return _create_result(view, winner, index)
    settings = scenario.end_settings
    if settings.elimination:
        surviving_sides = [side for side in (0, 1) if _has_mechs(view, side)]
        if len(surviving_sides) < 2:
            winner = next(iter(surviving_sides), None)
            return _create_result(view, winner, get_elimination_index(scenario))
    if settings.turn_limit and view.state.turn >= settings.turn_limit:
        return _create_result(view, evaluate_leader(evaluator), get_turn_limit_index(scenario))
    if settings.stalemate and get_active_revision().stalemate_ends_match and is_stalemate(view):
        return Result(None, ruling=Ruling.STALEMATE)
    return None


def _get_evaluator(game: MatchContext) -> MissionEvaluator:
    """Return an evaluator that includes the mission's sealed picks, if there is a mission."""
    for rule in game.rules:
        if isinstance(rule, MissionInterpreter):
            return rule.runtime.get_condition_evaluator()
    return MissionEvaluator(game.get_view())


def _create_result(view: View, winning_side: int | None, condition_index: int) -> Result:
    if winning_side is None:
        return Result(None, condition_index, Ruling.LEVEL)
    return Result(view.state.team_by_side[winning_side], condition_index)


def _has_mechs(view: View, side: int) -> bool:
    mission, waves = view.state.mission, view.scenario.sides[side].reinforcements
    return any(mech.side == side for mech in view.battlefield.survivors) or any(
        wave.name in mission.due or (wave.turn and wave.name not in mission.arrived)
        for wave in waves
    )
