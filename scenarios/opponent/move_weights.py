"""Weights for scoring a 'Mech's moves, by its role in the match."""

from dataclasses import dataclass, replace

from rules.mech import Mech
from scenarios.opponent.situation import Situation


@dataclass(frozen=True, slots=True)
class MoveWeights:
    """The weight of each term in a move's score, in points of damage dealt."""

    damage_dealt: float
    damage_taken: float
    progress: float  # per MP toward the target, or per turn toward a runner's finish
    fall_risk: float = 1
    mp_loss: float = 3  # per MP lost to heat


FIGHTER_WEIGHTS = MoveWeights(damage_dealt=1, damage_taken=0.3, progress=0.7)
PURSUER_WEIGHTS = MoveWeights(damage_dealt=1, damage_taken=0.1, progress=0.7)  # no time for caution
DEFENDER_WEIGHTS = MoveWeights(damage_dealt=1, damage_taken=0.8, progress=0.1)
RUNNER_WEIGHTS = MoveWeights(
    damage_dealt=0.2, damage_taken=0.7, progress=18, fall_risk=1, mp_loss=4
)
SPRINTER_WEIGHTS = MoveWeights(damage_dealt=0, damage_taken=0, progress=30, fall_risk=2, mp_loss=6)
# An unarmed 'Mech can only kick, and takes fire during the whole approach.
UNARMED_WEIGHTS = MoveWeights(damage_dealt=0.4, damage_taken=0.8, progress=0.1)
HIDING_WEIGHTS = MoveWeights(damage_dealt=0, damage_taken=1, progress=-0.1)
# Falls and heat of an enemy 'Mech harm its owner, so their weights are negative.
ENEMY_MECH_WEIGHTS = MoveWeights(
    damage_dealt=1, damage_taken=0, progress=0.9, fall_risk=-0.3, mp_loss=-4
)


def get_move_weights(situation: Situation, mech: Mech) -> MoveWeights:
    if mech.side != situation.side:
        return ENEMY_MECH_WEIGHTS
    if situation.is_racing(mech):
        return SPRINTER_WEIGHTS if situation.style.blunt else RUNNER_WEIGHTS
    if situation.style.blunt:
        return HIDING_WEIGHTS
    if situation.race and mech.design.weapons:
        return PURSUER_WEIGHTS
    if (
        situation.planner.wins_by_surviving
        and mech.design.weapons
        and not _must_intercept(situation)
    ):
        return DEFENDER_WEIGHTS
    weights, caution = (
        FIGHTER_WEIGHTS if mech.design.weapons else UNARMED_WEIGHTS,
        situation.caution,
    )
    return replace(
        weights,
        damage_taken=weights.damage_taken * caution,
        progress=weights.progress + 1 - caution,
    )


def _must_intercept(situation: Situation) -> bool:
    enemies = (mech for mech in situation.battlefield.survivors if mech.side != situation.side)
    return any(map(situation.planner.get_objective, enemies))
