"""Each 'Mech's objective, derived from a mission's victory conditions and rewarding rules."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from heapq import nsmallest

from rules.hexes import Hex
from rules.mech import Mech
from scenarios.missions.budget import WorkLimitExceeded
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.regions import Hexes, Region, get_named_fixed_hexes
from scenarios.missions.schema import (
    HERE,
    Amount,
    Effect,
    Goal,
    MechSet,
    MissionRule,
    Requirement,
    Status,
    Trigger,
)
from scenarios.model.view import View

_HAZARD_TRIGGERS = (Trigger.ENTERS, Trigger.ENDS_MOVE, Trigger.TURN_END, Trigger.HEAT)
_EXIT_MARGIN_TURNS = 2  # spare turns when it stops scoring and heads for the exit
_MAX_MARKERS = 150  # per rule; about the number of hexes within a 'Mech's run
_WORK_LIMIT = 100_000  # above an order's limit, since the computer runs off the event loop


@dataclass(frozen=True, slots=True)
class Objective:
    hexes: Hexes
    is_exit: bool = False  # the 'Mech must leave the board from one of `hexes`
    holds_fire: bool = False
    is_urgent: bool = True  # takes priority over a good shot


def _iter_required_sets(
    requirement: Requirement | None, positive: bool = True
) -> Iterator[MechSet]:
    """Yield the sets that `requirement` needs to be larger, or smaller if not `positive`."""
    if requirement is None:
        return
    for comparison, other in requirement.comparisons:
        yield from _iter_measured_sets(
            requirement
            if (comparison in ("at_least", "more_than", "exactly")) == positive
            else other
        )
    yield from filter(None, [requirement.some if positive else requirement.none])
    for child in (*requirement.all, *requirement.any):
        yield from _iter_required_sets(child, positive)
    yield from _iter_required_sets(requirement.not_, not positive)


def _iter_measured_sets(amount: Amount) -> Iterator[MechSet]:
    yield from filter(None, (amount.count, amount.tons, amount.battle_value))


def _iter_nested_sets(selector: MechSet) -> Iterator[MechSet]:
    yield selector
    for child in selector.any:
        yield from _iter_nested_sets(child)


def _is_reward(effect: Effect, side: str) -> bool:
    return bool(effect.take) or (effect.score > 0 and effect.side in (None, side))


class ObjectivePlanner:
    """Derives objectives from one player's view, for both sides, so as to defend against the
    enemy's.
    """

    def __init__(self, view: View) -> None:
        self._view, self._evaluator = view, MissionEvaluator.from_player_view(view)
        self._budget = self._evaluator.context.budget
        self._cache: dict[str, Objective | None] = {}

    def get_objective(self, mech: Mech) -> Objective | None:
        if mech.tag not in self._cache:
            self._cache[mech.tag] = None
            with self._limit_work():
                self._cache[mech.tag] = self._choose_objective(mech)
        return self._cache[mech.tag]

    def _limit_work(self) -> AbstractContextManager[None]:
        """Start a work budget for one query. If it is exceeded, the partial result is used."""
        self._budget.limit = self._budget.spent + _WORK_LIMIT
        return suppress(WorkLimitExceeded)

    def _list_hexes(self, evaluator: MissionEvaluator, region: Region) -> Hexes:
        self._budget.charge(len(hexes := evaluator.get_hexes(region)))
        return hexes

    def _list_subject_hexes(self, rule: MissionRule, mech: Mech) -> Sequence[Hex | None]:
        """Return the marker hexes that `rule` fires for: one if all are equivalent, else the
        nearest.
        """
        if not rule.markers:
            return [None]
        hexes = self._evaluator.list_marker_hexes(rule.markers)
        references = self._evaluator.context.references.collect_references(rule.mechs, rule.if_)
        if HERE not in references and rule.once != "each":
            return hexes[:1]
        return sorted(nsmallest(_MAX_MARKERS, hexes, key=mech.hex.get_range_to))

    def _choose_objective(self, mech: Mech) -> Objective | None:
        view = self._view
        objectives = [objective for objective in self._iter_objectives(mech) if objective.hexes]
        exits = [objective for objective in objectives if objective.is_exit]
        on_board_objectives = [objective for objective in objectives if not objective.is_exit]

        def get_distance(objective: Objective) -> int:
            return min(map(mech.hex.get_range_to, objective.hexes))

        if exits and on_board_objectives and view.scenario.turns:
            turns = get_distance(exits[0]) / max(1, mech.design.walk)
            if view.state.turn + turns + _EXIT_MARGIN_TURNS >= view.scenario.turns:
                return exits[0]
        # Penalize objectives that a friendly 'Mech is nearer to, so that they spread out.
        others = [
            other
            for other in view.battlefield.survivors
            if other.side == mech.side and other.tag != mech.tag
        ]

        def get_objective_cost(objective: Objective) -> int:
            own_distance = get_distance(objective)
            return own_distance + 6 * sum(
                min(map(other.hex.get_range_to, objective.hexes)) < own_distance for other in others
            )

        return min(on_board_objectives or exits, key=get_objective_cost, default=None)

    def _iter_objectives(self, mech: Mech) -> Iterator[Objective]:
        scenario = self._view.scenario
        side = scenario.sides[mech.side].name
        for goal in scenario.victory:
            if isinstance(goal, Goal) and goal.winner == side:
                for selector in _iter_required_sets(goal.if_):
                    yield from self._iter_selector_objectives(mech, selector, self._evaluator)
        for index, rule in enumerate(scenario.rules):
            if any(_is_reward(effect, side) for effect in rule.then):
                yield from self._iter_rule_objectives(mech, index, rule)

    def _iter_rule_objectives(
        self, mech: Mech, index: int, rule: MissionRule
    ) -> Iterator[Objective]:
        mission = self._view.state.mission
        carried = [
            self._evaluator.get_marker_hex(marker) for marker in mission.markers if marker.carrier
        ]
        for subject_hex in self._list_subject_hexes(rule, mech):
            subject = (
                "" if rule.once == "in all" else str(subject_hex) if rule.markers else mech.tag
            )
            if (index, subject) in mission.fired:
                continue
            evaluator = self._evaluator.bind_subject(mech.tag, subject_hex)
            for selector in (*filter(None, [rule.mechs]), *_iter_required_sets(rule.if_)):
                for objective in self._iter_selector_objectives(
                    mech, selector, evaluator, Trigger.LEAVES in rule.when
                ):
                    if any(effect.take for effect in rule.then):
                        objective = replace(objective, hexes=objective.hexes.difference(carried))
                    yield objective

    def _iter_selector_objectives(
        self, mech: Mech, selector: MechSet, evaluator: MissionEvaluator, on_leaving: bool = False
    ) -> Iterator[Objective]:
        """Yield the objectives that would make `mech` match `selector`, if only its position
        differs.
        """
        for nested in _iter_nested_sets(selector):
            edges = [status for status in nested.is_ if status.startswith("left")]
            base_selector = nested.model_copy(
                update={"in_": None, "sees": None, "is_not": ()}
                | {"is_": tuple(status for status in nested.is_ if status not in edges)}
            )
            if not (
                (edges or nested.in_ or on_leaving)
                and evaluator.matches_selector(mech, base_selector)
            ):
                continue
            hexes = (
                self._list_hexes(evaluator, nested.in_)
                if nested.in_
                else Hexes(self._view.board.tiles)
            )
            if edges or on_leaving:
                edge = edges[0][5:] if edges else ""
                yield Objective(
                    hexes & get_named_fixed_hexes(f"{edge or 'any'} edge", self._view.board), True
                )
                continue
            if nested.sees and nested.sees.name == HERE and (subject_hex := evaluator.subject_hex):
                hexes = Hexes(
                    hex for hex in hexes if evaluator.can_see(replace(mech, hex=hex), subject_hex)
                )
            yield Objective(
                hexes,
                holds_fire=Status.FIRED in nested.is_not,
                is_urgent=not self._is_hold_objective(nested),
            )

    def _is_hold_objective(self, selector: MechSet) -> bool:
        """Return whether `selector` is tested at every turn's end, so that its region is worth
        holding.
        """
        return any(
            Trigger.TURN_END in rule.when
            and not rule.once
            and selector in _iter_required_sets(rule.if_)
            for rule in self._view.scenario.rules
        )

    @cached_property
    def _priority_target_sets(self) -> list[MechSet]:
        """The sets whose destruction wins for the viewer, with the destroyed status removed."""
        view = self._view
        name = view.scenario.sides[view.side or 0].name
        goals = [
            goal.if_
            for goal in view.scenario.victory
            if isinstance(goal, Goal) and goal.winner == name
        ]
        destroyed_sets = [
            selector.model_copy(update={"is_": ()})
            for requirement in goals
            for selector in _iter_required_sets(requirement)
            if {Status.DESTROYED, Status.GONE} & set(selector.is_)
        ]
        return destroyed_sets + [
            selector
            for requirement in goals
            for selector in _iter_required_sets(requirement, positive=False)
        ]

    def get_target_priority(self, enemy: Mech) -> float:
        """Return the priority of destroying `enemy`, where an ordinary 'Mech has 1."""
        is_carrier = any(marker.carrier == enemy.tag for marker in self._view.state.mission.markers)
        is_priority = False
        with self._limit_work():
            is_priority = any(
                self._evaluator.matches_selector(enemy, selector)
                for selector in self._priority_target_sets
            )
        return 4 if is_carrier else 3 if is_priority else 1

    def get_hazard_costs(self, mech: Mech) -> dict[Hex, float]:
        """Return the known cost to `mech` of each hazardous hex, in points of damage."""
        costs: dict[Hex, float] = {}
        for rule in self._view.scenario.rules:
            damage = sum(
                effect.damage + max(0, effect.heat) for effect in rule.then if not effect.to
            )
            if not (
                damage and rule.mechs and rule.mechs.in_ and set(rule.when) & set(_HAZARD_TRIGGERS)
            ):
                continue
            base_selector = rule.mechs.model_copy(update={"in_": None})
            with self._limit_work():
                for subject_hex in self._list_subject_hexes(rule, mech):
                    evaluator = self._evaluator.bind_subject(mech.tag, subject_hex)
                    if evaluator.matches_selector(mech, base_selector):
                        costs |= dict.fromkeys(self._list_hexes(evaluator, rule.mechs.in_), damage)
        return costs

    @cached_property
    def wins_by_surviving(self) -> bool:
        """Whether the viewer has a victory condition that depends on reaching some turn."""
        scenario = self._view.scenario
        name = scenario.sides[self._view.side or 0].name
        return any(
            isinstance(goal, Goal) and goal.winner == name and (goal.if_.turn or goal.if_.from_turn)
            for goal in scenario.victory
        )
