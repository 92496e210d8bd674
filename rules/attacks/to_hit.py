"""The to-hit modifiers that weapon and physical attacks share."""

from dataclasses import dataclass

from rules.battlefield import Battlefield
from rules.dice import compute_roll_chance
from rules.mech import Mech, Mode

Modifier = tuple[str, int]

ATTACKER_MOVEMENT = {Mode.STAND: 0, Mode.WALK: 1, Mode.RUN: 2, Mode.JUMP: 3}
_MODE_LABELS = {Mode.STAND: "stood", Mode.WALK: "walked", Mode.RUN: "ran", Mode.JUMP: "jumped"}
_MOVEMENT_THRESHOLDS = (3, 5, 7, 10, 18, 25)
IMMOBILE_LABEL = "target immobile"


def compute_movement_modifier(hex_count: int, jumped: bool = False) -> int:
    """Return the to-hit modifier against a target that moved `hex_count` hexes.

    >>> compute_movement_modifier(4), compute_movement_modifier(5, jumped=True)
    (1, 3)
    """
    return sum(hex_count >= threshold for threshold in _MOVEMENT_THRESHOLDS) + jumped


@dataclass(frozen=True)
class ToHit:
    """A target number, as the modifiers that sum to it."""

    modifiers: tuple[Modifier, ...]

    @property
    def target_number(self) -> int:
        return sum(value for _, value in self.modifiers)

    @property
    def chance(self) -> float:
        return compute_roll_chance(self.target_number)


def collect_modifiers(base: Modifier, *modifiers: Modifier) -> tuple[Modifier, ...]:
    """Return `base`, followed by the non-zero `modifiers`."""
    return (base, *(modifier for modifier in modifiers if modifier[1]))


def get_target_movement_modifier(target: Mech) -> Modifier:
    jumped = target.activity.mode is Mode.JUMP
    name = "target jumped" if jumped else "target moved"
    return name, compute_movement_modifier(target.activity.hexes_moved, jumped)


def get_target_woods_modifier(battlefield: Battlefield, target: Mech) -> Modifier:
    return "target in woods", 0 if target.airborne else battlefield.board[target.hex].woods


def list_common_modifiers(attacker: Mech, target: Mech) -> list[Modifier]:
    mode = attacker.activity.mode
    adjacent = attacker.hex.get_range_to(target.hex) <= 1
    return [
        (_MODE_LABELS[mode], ATTACKER_MOVEMENT[mode]),
        get_target_movement_modifier(target),
        ("target prone", (-2 if adjacent else 1) * target.prone),
        (IMMOBILE_LABEL, -4 * target.immobile),
        ("scenario", attacker.modifiers.to_hit + target.modifiers.to_be_hit),
    ]
