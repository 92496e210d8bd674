"""The leading side in any scenario, and progress toward victory."""

from collections.abc import Iterator
from contextlib import suppress

from rules.mech import Fate, Mech
from scenarios.definition.scenario import Scenario
from scenarios.missions.budget import WorkLimitExceeded
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.schema import DRAW, Goal, Requirement
from scenarios.model.view import View

CRIPPLED_FACTOR = 0.5
DRAW_MARGIN = 0.05  # as a fraction of a force


def get_elimination_index(scenario: Scenario) -> int:
    """Return `Result.condition` for a side with no 'Mech left: the index after the file's own."""
    return len(scenario.victory)


def get_turn_limit_index(scenario: Scenario) -> int:
    return len(scenario.victory) + 1


def evaluate_leader(evaluator: MissionEvaluator) -> int | None:
    """Return the leading side by the file's `ahead`, or else by score. Return None for a tie."""
    scenario, (first, second) = evaluator.view.scenario, evaluator.view.state.mission.scores
    for goal in scenario.ahead:
        if evaluator.evaluate_within_budget(goal.if_):
            return None if goal.winner == DRAW else scenario.get_side_index(goal.winner)
    return None if first == second else int(second > first)


def find_scenario_leader(view: View) -> int | None:
    """Return the leading side by public information only, or None for a tie."""
    return evaluate_leader(MissionEvaluator(view))


def compute_force_fraction(view: View, side: int) -> float:
    """Return the fraction of the tons of `side` that remains, weighted by armor and structure."""
    mechs = [mech for mech in view.state.mechs if mech.side == side]
    remaining_tons = sum(mech.design.tons * _compute_mech_fraction(view, mech) for mech in mechs)
    return remaining_tons / sum(mech.design.tons for mech in mechs) if mechs else 1


def _compute_mech_fraction(view: View, mech: Mech) -> float:
    if mech.fate and not (mech.fate is Fate.LEFT_MAP and view.scenario.is_mission):
        return 0
    return mech.remaining_fraction * (CRIPPLED_FACTOR if mech.is_crippled else 1)


def find_stronger_side(view: View) -> int | None:
    lead = compute_force_fraction(view, 1) - compute_force_fraction(view, 0)
    return None if abs(lead) < DRAW_MARGIN else int(lead > 0)


def has_scoring(scenario: Scenario) -> bool:
    return any(effect.score for rule in scenario.rules for effect in rule.then)


def format_progress(view: View) -> list[str]:
    """Return short texts of each side's progress toward victory, from public information only."""
    scenario, state = view.scenario, view.state
    if state.deployed < len(scenario.sides):
        return []
    lines = view.progress
    if has_scoring(scenario):
        lines += [
            f"{side.name} {score}"
            for side, score in zip(scenario.sides, state.mission.scores, strict=True)
        ]
    evaluator = MissionEvaluator(view)
    for goal in scenario.victory:
        if isinstance(goal, Goal) and goal.winner != DRAW:
            with suppress(WorkLimitExceeded):
                lines += [f"{goal.winner} {tally}" for tally in _iter_tallies(evaluator, goal.if_)]
    return [*lines, f"{scenario.turns} turns"] if scenario.turns else lines


def _iter_tallies(evaluator: MissionEvaluator, requirement: Requirement) -> Iterator[str]:
    if (
        requirement.at_least
        and requirement.has_measure
        and not (requirement.score or requirement.name)
    ):
        current, required = (
            evaluator.evaluate_amount(requirement),
            evaluator.evaluate_amount(requirement.at_least),
        )
        if current is not None and required is not None:
            yield f"{current:g} of {required:g}{' t' if requirement.tons else ''}"
    for child in (*requirement.all, *requirement.any):
        yield from _iter_tallies(evaluator, child)
