"""One side's current priorities, derived from the victory conditions."""

from dataclasses import replace
from functools import cached_property

from rules.battlefield import Battlefield
from rules.mech import Mech, Mode
from rules.moves.points import get_run_mp
from scenarios.definition.victory import RangeCondition
from scenarios.model.view import View
from scenarios.opponent.firepower import FirepowerModel, get_hit_points
from scenarios.opponent.objectives import ObjectivePlanner
from scenarios.opponent.race import Race, Runner, plan_race
from scenarios.opponent.style import Style
from scenarios.opponent.travel import get_travel_map

# Caution halves after this many turns, so that two cautious sides still reach a result.
CAUTION_HALF_LIFE_TURNS = 12
UNARMED_HALF_LIFE_TURNS = 40  # controlled enemy 'Mechs do the fighting meanwhile
HIDING_TURNS = 24  # by then enemies are too damaged to approach, so it must attack
TYPICAL_HIT_POINTS = 200
FOCUS_FIRE_EXPONENT = 0.5  # strength of the preference for nearly destroyed targets
ENGAGEMENT_RANGE = 8  # hexes


def find_race_condition(view: View) -> RangeCondition | None:
    """Return the condition by which a side wins by moving its own 'Mechs apart, or None."""
    conditions = (
        condition for condition in view.scenario.victory if isinstance(condition, RangeCondition)
    )
    return next((condition for condition in conditions if condition.winner == condition.of), None)


class Situation:
    """Analysis that is computed once per decision and shared by all of its 'Mechs."""

    def __init__(self, view: View, style: Style, battlefield: Battlefield | None = None) -> None:
        assert view.side is not None
        self.view, self.side, self.style = view, view.side, style
        self.battlefield = battlefield or view.battlefield
        self.travel_map = get_travel_map(view.board)
        self._unarmed = not any(
            mech.design.weapons for mech in self.battlefield.survivors if mech.side == self.side
        )
        half_life_turns = UNARMED_HALF_LIFE_TURNS if self._unarmed else CAUTION_HALF_LIFE_TURNS
        self.caution = 1 / (1 + (view.state.turn / half_life_turns) ** 2)
        self.must_finish = self._unarmed and view.state.turn > HIDING_TURNS and not style.blunt
        self._race_condition = find_race_condition(view)
        self.planner = ObjectivePlanner(view)
        self._firepower_cache: dict[str, FirepowerModel] = {}

    def get_firepower(self, mech: Mech) -> FirepowerModel:
        if mech.tag not in self._firepower_cache:
            self._firepower_cache[mech.tag] = FirepowerModel(mech)
        return self._firepower_cache[mech.tag]

    @cached_property
    def _runners(self) -> list[Runner]:
        if not self._race_condition:
            return []
        return [
            Runner.from_mech(self.battlefield[mech.tag])
            for mech in self._race_condition.list_counted_mechs(self.view)
        ]

    def _plan_race_for(self, runners: list[Runner]) -> Race | None:
        required_range = self._race_condition.at_least if self._race_condition else 0
        return plan_race(self.travel_map, runners, required_range) if len(runners) > 1 else None

    @cached_property
    def race(self) -> Race | None:
        """The best plan for whichever side wins by spreading out, or None."""
        return self._plan_race_for(self._runners)

    def is_racing(self, mech: Mech) -> bool:
        return bool(self.race and mech.tag in self.race.finishes and mech.side == mech.controller)

    @cached_property
    def target_weights(self) -> dict[str, float]:
        """The relative value of a point of damage to each enemy 'Mech, by tag."""
        enemies = [mech for mech in self.battlefield.survivors if mech.side != self.side]
        weights = {
            mech.tag: (TYPICAL_HIT_POINTS / get_hit_points(mech)) ** FOCUS_FIRE_EXPONENT
            * self._get_target_priority(mech)
            for mech in enemies
        }
        max_weight = max(weights.values(), default=1)
        return {tag: value / max_weight for tag, value in weights.items()}

    def _estimate_threat(self, enemy: Mech) -> float:
        """Estimate the threat of `enemy` to an unarmed side, from its firepower and speed."""
        speed = 0.3 + min(1, get_run_mp(enemy) / 6)
        return (
            (2 + self.get_firepower(enemy).typical_damage) * speed * (0.5 if enemy.immobile else 1)
        )

    def _get_target_priority(self, enemy: Mech) -> float:
        """Return how important `enemy` is to its side."""
        if not enemy.leg_count:
            return 0.3
        if not (self.race and self.is_racing(enemy)):
            return self.planner.get_target_priority(enemy) * (
                self._estimate_threat(enemy) if self._unarmed else 1
            )
        if self.view.state.turn > CAUTION_HALF_LIFE_TURNS and self.battlefield.is_submerged(enemy):
            return 0.05  # unreachable, so waiting for it would never end
        finish = self.race.finishes[enemy.tag]
        runner_count = sum(other == finish for other in self.race.finishes.values())
        race_without = self._plan_race_for(
            [runner for runner in self._runners if runner.tag != enemy.tag]
        )
        delay = min(3, race_without.turns - self.race.turns) if race_without else 3
        # Stopping every runner that heads for one finish ends the race.
        return (1 + max(0, delay)) / runner_count

    @cached_property
    def predicted_mechs(self) -> dict[str, Mech]:
        """Each 'Mech in its predicted state when weapon attacks begin, by tag."""
        return {mech.tag: self._predict_after_move(mech) for mech in self.battlefield.survivors}

    def _predict_after_move(self, mech: Mech) -> Mech:
        if mech.activity.moved or mech.immobile or mech.controller == self.side:
            return mech
        activity = replace(mech.activity, mode=Mode.WALK, hexes_moved=get_run_mp(mech) // 2, heat=1)
        return replace(self.predict_position(mech, 1), activity=activity)

    def predict_position(self, mech: Mech, turns: float) -> Mech:
        """Return `mech` after `turns` of movement toward its finish, objective or a
        distant enemy.
        """
        if self.race and self.is_racing(mech):
            finish = self.race.finishes[mech.tag]
            costs = self.travel_map.get_costs_to_line(finish.axis, finish.line)
        elif objective := self.planner.get_objective(mech):
            costs = self.travel_map.get_costs_to_any(objective.hexes)
        else:
            enemy_hexes = [
                other.hex for other in self.battlefield.survivors if other.side != mech.side
            ]
            goal = min(enemy_hexes, key=mech.hex.get_range_to, default=mech.hex)
            if not mech.design.weapons or mech.hex.get_range_to(goal) <= ENGAGEMENT_RANGE:
                return mech
            costs = self.travel_map.get_costs_to_hex(goal)
        hex = self.travel_map.follow_cheapest_path(
            costs, mech.hex, Runner.from_mech(mech).run * turns
        )
        return replace(mech, hex=hex, facing=self.travel_map.get_best_facing(costs, hex))
