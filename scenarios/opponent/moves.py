"""Choosing a move by damage dealt and taken, progress, heat and risk of falling."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from math import prod
from typing import NamedTuple

from rules.attacks.to_hit import get_target_movement_modifier
from rules.battlefield import Battlefield
from rules.heat_scale import get_walk_penalty
from rules.hexes import Facing, Hex, project_on_axis
from rules.mech import Mech, Mode
from rules.moves.reach import find_routes, is_legal, list_available_modes
from rules.moves.steps import Move, Step
from scenarios.opponent.exchange import DamageEstimator
from scenarios.opponent.firepower import (
    estimate_fall_cost,
    get_hit_points,
    get_net_cooling,
    get_success_chance,
)
from scenarios.opponent.move_weights import ENEMY_MECH_WEIGHTS, get_move_weights
from scenarios.opponent.options import MoveOption, iter_move_options
from scenarios.opponent.race import Runner
from scenarios.opponent.rams import iter_rams
from scenarios.opponent.situation import TYPICAL_HIT_POINTS, Situation

# Line of sight is expensive, so only this many of the best hexes get a combat score.
MAX_CANDIDATE_HEX_COUNT = 30
MIN_APPROACH_MP = 3  # MP
HIDING_PROGRESS_WEIGHT, PRONE_AT_GOAL_COST = 6, 1
ARRIVAL_BONUS_TURNS, WINNING_BONUS_TURNS = 0.5, 5  # value of reaching the finish
OWN_MECH_DELAY_HEXES = 8  # own 'Mechs move after controlled ones up to this much nearer the enemy
FRAGILITY_EXPONENT = 0.5  # scales damage taken for small or damaged 'Mechs
# The value per MP of progress toward a mission objective, and the bonus for arriving.
URGENT_PROGRESS_WEIGHT, NORMAL_PROGRESS_WEIGHT, ARRIVAL_MP = 5, 2.5, 3


def _find_hiding_hex(situation: Situation, mech: Mech) -> Hex | None:
    """Return deep water that a non-shooting `mech` can reach before any enemy, or None."""
    if mech.side != situation.side or (mech.design.weapons and not situation.style.blunt):
        return None
    if situation.must_finish:
        return None
    enemy_hexes = [
        other.hex for other in situation.battlefield.survivors if other.side != mech.side
    ]
    deep_water_hexes = [
        hex
        for hex, tile in situation.battlefield.board.tiles.items()
        if tile.depth > 1
        and all(
            mech.hex.get_range_to(hex) < enemy_hex.get_range_to(hex) for enemy_hex in enemy_hexes
        )
    ]
    return min(deep_water_hexes, key=mech.hex.get_range_to, default=None)


def _can_partner_finish(situation: Situation, battlefield: Battlefield, mech: Mech) -> bool:
    """Return whether a partner of `mech` is at the opposite finish, or can reach it this turn."""
    assert situation.race
    finishes = situation.race.finishes
    for other in filter(situation.is_racing, battlefield.survivors):
        if (finish := finishes[other.tag]) != finishes[mech.tag]:
            mp = situation.travel_map.get_costs_to_line(finish.axis, finish.line)[other.hex]
            if Runner.from_mech(other).estimate_turns(finish, other.hex, mp) <= (
                0 if other.activity.moved else 1
            ):
                return True
    return False


class ScoredMove(NamedTuple):
    score: float
    option: MoveOption
    ram: Move | None = None

    def as_move(self, tag: str) -> Move:
        return self.ram or self.option.as_move(tag)


class MoveScorer:
    def __init__(self, situation: Situation, battlefield: Battlefield, mech: Mech) -> None:
        self.battlefield, self.mech, self.travel_map = battlefield, mech, situation.travel_map
        self.weights, self.estimator = (
            get_move_weights(situation, mech),
            DamageEstimator(situation, battlefield, mech),
        )
        self.target_hex = next(
            (contact.mech.hex for contact in self.estimator.contacts if contact.target_weight), None
        )
        self.costs: Mapping[Hex, int] = self.travel_map.get_costs_to_hex(
            self.target_hex or mech.hex
        )
        self.get_remaining_cost: Callable[[MoveOption], float] = self._get_mp_to_target
        self.finish, self.is_exiting = None, False
        self.hazards = situation.planner.get_hazard_costs(mech)
        if situation.race and situation.is_racing(mech):
            self.finish, self.runner = situation.race.finishes[mech.tag], Runner.from_mech(mech)
            self.costs = self.travel_map.get_costs_to_line(self.finish.axis, self.finish.line)
            self.get_remaining_cost = self._get_turns_to_finish
            self.arrival_bonus = (
                WINNING_BONUS_TURNS
                if _can_partner_finish(situation, battlefield, mech)
                else ARRIVAL_BONUS_TURNS
            )
        elif (
            objective := situation.planner.get_objective(mech)
            if mech.side == situation.side
            else None
        ):
            self.costs, self.get_remaining_cost = (
                self.travel_map.get_costs_to_any(objective.hexes),
                self._get_mp_to_objective,
            )
            self.weights = replace(
                self.weights,
                progress=URGENT_PROGRESS_WEIGHT if objective.is_urgent else NORMAL_PROGRESS_WEIGHT,
            )
            self.is_exiting = objective.is_exit
        elif hiding_hex := _find_hiding_hex(situation, mech):
            self.costs, self.get_remaining_cost = (
                self.travel_map.get_costs_to_hex(hiding_hex),
                self._get_mp_to_hiding_hex,
            )
            self.weights = replace(self.weights, progress=HIDING_PROGRESS_WEIGHT)
        self.spare_heat = get_net_cooling(mech) - mech.heat
        self.fall_cost = estimate_fall_cost(mech)
        self.fragility = (TYPICAL_HIT_POINTS / get_hit_points(mech)) ** FRAGILITY_EXPONENT

    def _get_mp_to_target(self, option: MoveOption) -> float:
        mp = self.travel_map.get_cost_with_facing(self.costs, option.hex, option.facing)
        return max(MIN_APPROACH_MP, mp)

    def _get_mp_to_objective(self, option: MoveOption) -> float:
        mp = self.travel_map.get_cost_with_facing(self.costs, option.hex, option.facing)
        return mp + ARRIVAL_MP * bool(mp and not self.is_exiting)

    def _get_mp_to_hiding_hex(self, option: MoveOption) -> float:
        return self.costs[option.hex]

    def _get_turns_to_finish(self, option: MoveOption) -> float:
        assert self.finish
        mp = self.travel_map.get_cost_with_facing(self.costs, option.hex, option.facing)
        turns = self.runner.estimate_turns(self.finish, option.hex, mp)
        # Stopping short of the line costs a turn, and each hex past it saves the partner one hex.
        return (
            turns
            + self.arrival_bonus * bool(mp)
            - project_on_axis(self.finish.axis, option.hex) / 25
        )

    def may_stay_prone(self, option: MoveOption) -> bool:
        """Return whether `option` is at the hiding hex or finish, where the 'Mech need not stand
        up.
        """
        has_fixed_goal = self.get_remaining_cost in (
            self._get_mp_to_hiding_hex,
            self._get_turns_to_finish,
        )
        return has_fixed_goal and not self.costs[option.hex]

    def list_facings(self, hex: Hex) -> Iterable[Facing]:
        onward = self.travel_map.get_best_facing(self.costs, hex)
        return dict.fromkeys(
            (hex.get_facing_to(self.target_hex), onward) if self.target_hex else (onward,)
        )

    def score_movement(self, option: MoveOption) -> float:
        weights, tons = self.weights, self.mech.design.tons
        prone_cost = option.prone * (
            PRONE_AT_GOAL_COST if self.may_stay_prone(option) else tons / 10 + 8
        )
        fall_cost = (1 - option.success_chance) * self.fall_cost + prone_cost
        lost_mp = (
            get_walk_penalty(option.heat - self.spare_heat) if option.heat > self.spare_heat else 0
        )
        cost = (
            weights.progress * self.get_remaining_cost(option)
            + weights.fall_risk * fall_cost
            + weights.mp_loss * lost_mp
        )
        return -cost - option.heat / 20 - self.hazards.get(option.hex, 0)

    def score_combat(self, option: MoveOption) -> float:
        weights, estimator = self.weights, self.estimator
        dealt = (
            weights.damage_dealt
            and weights.damage_dealt
            * estimator.estimate_damage_dealt(option)
            * option.success_chance
        )
        taken = (
            weights.damage_taken
            and weights.damage_taken * self.fragility * estimator.estimate_damage_taken(option)
        )
        return dealt - taken

    def rank_moves(self) -> list[ScoredMove]:
        """Return the scored candidate moves, best first."""
        board = self.battlefield.board
        prescored = [
            (self.score_movement(option), option)
            for option in iter_move_options(self.battlefield, self.mech, self.list_facings)
        ]
        by_estimate = sorted(
            prescored,
            key=lambda scored: -scored[0] - scored[1].evasion - board[scored[1].hex].woods,
        )
        candidate_hexes = list(dict.fromkeys(option.hex for _, option in by_estimate))[
            :MAX_CANDIDATE_HEX_COUNT
        ]
        hexes = {self.mech.hex, *candidate_hexes}
        scored_moves = [
            ScoredMove(score + self.score_combat(option), option)
            for score, option in prescored
            if option.hex in hexes
        ]
        return sorted(
            [*scored_moves, *self._iter_ram_moves()], key=lambda scored_move: -scored_move.score
        )

    def _iter_ram_moves(self) -> Iterator[ScoredMove]:
        for contact in self.estimator.contacts:
            if not (
                contact.target_weight and contact.is_position_final and self.weights.damage_dealt
            ):
                continue
            for plan, dealt, suffered in iter_rams(
                self.battlefield, self.mech, self.battlefield[contact.mech.tag]
            ):
                end = plan.end
                success_chance = prod(get_success_chance(target) for _, target in plan.rolls)
                option = MoveOption(
                    end.hex,
                    end.facing,
                    plan.mode,
                    get_target_movement_modifier(end)[1],
                    end.activity.heat,
                    success_chance,
                )
                taken = (
                    self.weights.damage_taken
                    * self.fragility
                    * self.estimator.estimate_damage_taken(option)
                )
                gain = self.weights.damage_dealt * contact.target_weight * dealt * success_chance
                gain += (
                    suffered if self.weights is ENEMY_MECH_WEIGHTS else -suffered * self.fragility
                )
                yield ScoredMove(self.score_movement(option) + gain - taken, option, plan.move)


def choose_move(situation: Situation, battlefield: Battlefield, mech: Mech) -> Move:
    """Return the best legal move for `mech`.

    `battlefield` is that of `situation`, after any moves that are planned to come first.
    """
    if mech.immobile:
        return Move(mech.tag)
    scorer = MoveScorer(situation, battlefield, mech)
    if scorer.is_exiting and (move := _find_exit_move(battlefield, mech, scorer.costs)):
        return move
    moves = (scored_move.as_move(mech.tag) for scored_move in scorer.rank_moves())
    return next((move for move in moves if is_legal(battlefield, move)), Move(mech.tag))


def _find_exit_move(battlefield: Battlefield, mech: Mech, costs: Mapping[Hex, int]) -> Move | None:
    """Return a move that leaves the board from a hex whose cost in `costs` is 0, or None."""
    for mode in (mode for mode in list_available_modes(mech) if mode is not Mode.JUMP):
        for (hex, facing), route in find_routes(battlefield, mech, mode).items():
            if not costs[hex] and hex.get_neighbour(facing) not in battlefield.board:
                move = route.as_move(mech.tag, mode)
                if is_legal(battlefield, move := replace(move, steps=(*move.steps, Step.EXIT))):
                    return move
    return None


def sort_by_move_order(situation: Situation, mechs: Iterable[Mech]) -> list[Mech]:
    """Sort `mechs` so that those that gain least from seeing enemy moves come first."""
    enemy_hexes = [
        mech.hex for mech in situation.battlefield.survivors if mech.controller != situation.side
    ]

    def get_sort_key(mech: Mech) -> tuple[bool, int]:
        nearest = min(map(mech.hex.get_range_to, enemy_hexes), default=0)
        return not mech.immobile, -nearest + OWN_MECH_DELAY_HEXES * (mech.side == situation.side)

    return sorted(mechs, key=get_sort_key)
