"""Picking the designs for a force."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from math import comb

from rules.battle_value import compute_battle_value
from rules.design import Design
from rules.dice import Dice
from rules.hexes import Facing, Hex
from rules.mech import Mech
from scenarios.definition import rosters
from scenarios.definition.victory import UnitCountCondition
from scenarios.model.view import View
from scenarios.opponent.bids import BATTLE_VALUE_PER_TON, DEFAULT_FORCE_TONS
from scenarios.opponent.firepower import FirepowerModel, get_hit_points
from scenarios.opponent.objectives import ObjectivePlanner
from scenarios.opponent.situation import find_race_condition
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import (
    can_pick_mechs,
    get_battle_value_limit,
    get_deploying_side,
    get_tons_limit,
)

# Many 'Mechs make long games. Exceed the preferred size only if they are not all light, and the
# large size only to use up the tonnage.
PREFERRED_FORCE_SIZE, LARGE_FORCE_SIZE, MEDIUM_TONS = 6, 8, 40
PURSUER_TONS = 30  # a heavier one is too slow to catch a runner
MAX_COMBINATION_COUNT = 2000
DUPLICATE_FACTOR = 0.9  # a mixed force is effective at more ranges
JITTER_PERCENT = 15  # maximum random variation of a design's score between games


class _ForceSelector:
    def __init__(self, view: View, dice: Dice) -> None:
        assert view.side is not None
        side, scenario = get_deploying_side(view), view.scenario
        self.limits, max_battle_value = side.force, get_battle_value_limit(view)
        roster = rosters.list_roster(view.config, view.side, force=side.force)
        self.cost = {
            design.name: compute_battle_value(design, side.gunnery, side.piloting)
            if max_battle_value
            else design.tons
            for design in roster
        }
        self.cost_per_ton = BATTLE_VALUE_PER_TON if max_battle_value else 1
        self.roster = sorted(roster, key=lambda design: self.cost[design.name])
        self.lightest = rosters.get_minimum_force(view.config, view.side, force=side.force)
        self.budget = (
            max_battle_value
            or get_tons_limit(view)
            or max(DEFAULT_FORCE_TONS, self.get_total_cost(self.lightest))
        )
        self.max_mech_count = min(
            side.force.most, len(get_deployment_hexes(view)) - len(side.mechs)
        )
        race = find_race_condition(view)
        self.is_racing = bool(race and race.of == side.name)
        self.is_pursuing = bool(race and race.of != side.name)
        self.faces_enemy_control = any(
            rule.could_move_enemies() and rule.side != side.name for rule in scenario.special
        )
        # Speed matters more than firepower in a race, or when the enemy can control its 'Mechs.
        self.needs_speed = self.is_racing or self.faces_enemy_control
        counts = (
            condition
            for condition in scenario.victory
            if isinstance(condition, UnitCountCondition) and condition.of == side.name
        )
        self.required_survivors = max((condition.fewer_than for condition in counts), default=1)
        self.firepower: dict[str, float] = {}
        self.durability: dict[str, float] = {}
        # under enemy control, each turn of approach costs friendly fire
        speed_exponent = 1 if self.faces_enemy_control else 0.4
        planner = ObjectivePlanner(view)
        for design in self.roster:
            mech = Mech.from_design("", design, 0, Hex(1, 1), Facing.N, gunnery=side.gunnery)
            objective = planner.get_objective(replace(mech, side=view.side))
            speed = max(design.run, 1.5 * design.jump) / 6
            jitter = 1 + dice.roll_die(JITTER_PERCENT) / 100
            self.firepower[design.name] = (
                (FirepowerModel(mech).typical_damage + design.tons / 20)
                * jitter
                * speed**speed_exponent
            )
            self.durability[design.name] = (
                get_hit_points(mech)
                * jitter
                * speed ** (1.5 if self.needs_speed else bool(objective or race))
            )

    def get_total_cost(self, force: Sequence[Design]) -> int:
        return sum(self.cost[design.name] for design in force)

    def score_force(self, force: Sequence[Design]) -> float:
        """Return firepower times durability of `force`, adjusted for the scenario."""
        size = len(force)
        firepower = sum(self.firepower[design.name] for design in force) * (
            1 - 0.9 * self.faces_enemy_control / size
        )
        spare_fraction = max(0.01, size - self.required_survivors + 1) / size
        # In a race, each extra 'Mech must be pursued, however light it is.
        durability = sum(self.durability[design.name] for design in force) * spare_fraction ** (
            4 if self.is_racing else 1
        )
        return self._combine_scores(firepower, durability)

    def _combine_scores(self, firepower: float, durability: float) -> float:
        return float(firepower ** (0.3 if self.needs_speed else 1) * durability)

    def iter_forces(self) -> Iterator[Sequence[Design]]:
        limits = self.limits
        tons_per_mech = PURSUER_TONS if self.is_pursuing else MEDIUM_TONS
        preferred_size = max(
            PREFERRED_FORCE_SIZE,
            min(LARGE_FORCE_SIZE, self.budget // self.cost_per_ton // tons_per_mech),
        )
        if self.faces_enemy_control:  # smaller 'Mechs do less damage under enemy control
            preferred_size = LARGE_FORCE_SIZE
        max_size = min(
            self.max_mech_count,
            max(
                preferred_size, limits.fewest, self.budget // self.get_total_cost(self.roster[-1:])
            ),
        )
        for size in range(limits.fewest, max_size + 1):
            # the enemy would control the strongest, so use identical designs
            if self.faces_enemy_control and limits.repeats:
                yield from ([design] * size for design in self.roster)
            elif limits.repeats or comb(len(self.roster), size) > MAX_COMBINATION_COUNT:
                yield self._build_balanced_force(size)
            else:
                yield from combinations(self.roster, size)

    def _build_balanced_force(self, size: int) -> list[Design]:
        force: list[Design] = []

        def score_design(design: Design) -> float:
            score = self._combine_scores(self.firepower[design.name], self.durability[design.name])
            return score * DUPLICATE_FACTOR ** force.count(design)

        for remaining_count in range(size, 0, -1):
            available = [
                design for design in self.roster if self.limits.repeats or design not in force
            ]
            remaining_budget, min_cost = (
                self.budget - self.get_total_cost(force),
                self.get_total_cost(self.roster[:1]),
            )
            max_cost = min(
                remaining_budget - (remaining_count - 1) * min_cost,
                remaining_budget / remaining_count + 5 * self.cost_per_ton * (remaining_count > 1),
            )
            force.append(
                max(
                    (design for design in available if self.cost[design.name] <= max_cost),
                    key=score_design,
                    default=available[0],
                )
            )
        return force


def pick_force(view: View, dice: Dice) -> Sequence[Design]:
    if not can_pick_mechs(view):
        return []
    selector = _ForceSelector(view, dice)
    legal = (
        force
        for force in selector.iter_forces()
        if selector.get_total_cost(force) <= selector.budget
    )
    return max(legal, key=selector.score_force, default=selector.lightest)
