"""Suggesting a few good and varied moves, using only the player's view."""

from collections.abc import Callable
from dataclasses import dataclass

from rules.battlefield import Battlefield
from rules.hexes import Hex
from rules.mech import Mech, Mode
from rules.moves.reach import is_legal
from rules.moves.steps import Move
from scenarios.model.view import View
from scenarios.opponent.moves import MoveScorer, ScoredMove
from scenarios.opponent.situation import Situation
from scenarios.opponent.style import DEFAULT_STYLE

MAX_ADVICE_COUNT = 6
TOP_FRACTION = 0.3  # a kind of move is omitted if its best is not in this fraction
MIN_SEPARATION = 2  # in hexes, between moves of no special kind


@dataclass(frozen=True, slots=True)
class Advice:
    """A suggested move and its advantages."""

    move: Move
    target: str | None = None  # the best target from there
    is_behind: bool = False
    spread_range: int | None = None  # in a race, to the furthest friendly 'Mech
    mp_to_objective: int | None = None  # remaining MP to the mission objective


def suggest_moves(view: View, battlefield: Battlefield, mech: Mech) -> tuple[Advice, ...]:
    """Return suggested moves for `mech`, best first.

    `battlefield` includes any moves that are planned to come before.
    """
    if mech.immobile:
        return ()
    situation = Situation(view, DEFAULT_STYLE, battlefield)
    scorer = MoveScorer(situation, battlefield, mech)
    ranked = scorer.rank_moves()
    top_moves = ranked[: max(MAX_ADVICE_COUNT, round(TOP_FRACTION * len(ranked)))]
    chosen: dict[Hex, ScoredMove] = {}

    def select_first(
        candidates: list[ScoredMove], predicate: Callable[[ScoredMove], object]
    ) -> bool:
        for candidate in candidates if len(chosen) < MAX_ADVICE_COUNT else ():
            is_new = candidate.option.hex not in chosen and predicate(candidate)
            if is_new and is_legal(battlefield, candidate.as_move(mech.tag)):
                chosen[candidate.option.hex] = candidate
                return True
        return False

    select_first(ranked, lambda _: True)
    select_first(
        top_moves, lambda candidate: _create_advice(situation, scorer, candidate).is_behind
    )
    select_first(top_moves, lambda candidate: candidate.ram)
    select_first(
        sorted(
            top_moves,
            key=lambda candidate: -scorer.estimator.estimate_damage_dealt(candidate.option),
        )[:1],
        lambda _: True,
    )
    select_first(
        sorted(
            top_moves,
            key=lambda candidate: scorer.estimator.estimate_damage_taken(candidate.option),
        )[:1],
        lambda _: True,
    )
    select_first(top_moves, lambda candidate: battlefield.board[candidate.option.hex].woods)
    select_first(
        top_moves,
        lambda candidate: candidate.option.mode is Mode.JUMP and candidate.option.hex != mech.hex,
    )
    while select_first(
        top_moves,
        lambda candidate: min(map(candidate.option.hex.get_range_to, chosen)) >= MIN_SEPARATION,
    ):
        pass
    while select_first(ranked, lambda _: True):
        pass
    best_first = sorted(chosen.values(), key=lambda candidate: -candidate.score)
    return tuple(_create_advice(situation, scorer, candidate) for candidate in best_first)


def _create_advice(situation: Situation, scorer: MoveScorer, scored_move: ScoredMove) -> Advice:
    mech, option = scorer.mech, scored_move.option
    reach = max(1, situation.get_firepower(mech).max_range)
    targets = [
        (
            is_behind and contact.is_position_final,
            contact.target_weight / (3 + distance),
            contact.mech.tag,
        )
        for contact, is_behind in scorer.estimator.list_visible_contacts(option)
        if contact.target_weight
        and (distance := option.hex.get_range_to(contact.mech.hex)) <= reach
        # exclude predicted positions
        if contact.mech.hex == scorer.battlefield[contact.mech.tag].hex
    ]
    is_behind, _, target = max(targets, default=(False, 0, None))
    friends = (
        other
        for other in scorer.battlefield.survivors
        if other.side == mech.side and other.tag != mech.tag
    )
    spread_range = max((option.hex.get_range_to(other.hex) for other in friends), default=None)
    has_objective = (
        not scorer.finish and mech.side == situation.side and situation.planner.get_objective(mech)
    )
    return Advice(
        scored_move.as_move(mech.tag),
        target,
        is_behind,
        spread_range if scorer.finish else None,
        scorer.costs[option.hex] if has_objective else None,
    )
