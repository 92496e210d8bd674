"""Line of sight, partial cover, firing arcs and attack directions."""

from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from rules.battlefield import Battlefield, SightBlock
from rules.hexes import Facing, Hex, compute_line_offsets
from rules.locations import Direction
from rules.mech import Mech

BLOCKING_WOODS = 3
WOODS_HEIGHT = 2


class Arc(StrEnum):
    FORWARD = "forward"
    LEFT = "left side"
    RIGHT = "right side"
    REAR = "rear"


def get_arc(origin: Hex, facing: Facing, target: Hex) -> Arc:
    right, ahead = origin.get_relative_position(facing, target)
    if ahead >= abs(right):
        return Arc.FORWARD
    if -ahead > abs(right):
        return Arc.REAR
    return Arc.RIGHT if right > 0 else Arc.LEFT


def get_attack_direction(target: Mech, origin: Hex) -> Direction:
    """Return the side of `target` that an attack from `origin` hits. A tie favours `target`."""
    right, ahead = target.hex.get_relative_position(target.facing, origin)
    if ahead >= 0:
        return Direction.FRONT
    if -ahead > 3 * abs(right):
        return Direction.REAR
    return Direction.RIGHT if right > 0 else Direction.LEFT


class Obstacle(StrEnum):
    GROUND = "higher ground"
    WOODS = "woods"
    SCREEN = "smoke"
    SURFACE = "the water's surface"
    SHORE = "dry land"


@dataclass(frozen=True, slots=True)
class LineOfSight:
    """A line of sight. If it runs along hexsides, this is the side that the target picks."""

    line: tuple[Hex, ...]
    divided: bool
    direction: Direction
    obstacle: Obstacle | None = None
    blocked_at: Hex | None = None
    light_woods: int = 0
    heavy_woods: int = 0
    partial_cover: bool = False
    attacker_cover: bool = False  # the attacker's own legs are behind a hill

    @property
    def visible(self) -> bool:
        return self.obstacle is None

    @property
    def modifier(self) -> int:
        return self.light_woods + 2 * self.heavy_woods + self.partial_cover


_DIRECTION_SAFETY = {Direction.FRONT: 2, Direction.LEFT: 1, Direction.RIGHT: 1, Direction.REAR: 0}


def compute_line_of_sight(
    battlefield: Battlefield, attacker: Mech, target: Mech, underwater: bool | None = None
) -> LineOfSight:
    """Return the line of sight from `attacker` to `target`.

    It is traced through water if `underwater`, which defaults to whether either is submerged.
    """
    if underwater is None:
        underwater = battlefield.is_submerged(attacker) or battlefield.is_submerged(target)
    start = attacker.hex
    lines = compute_line_offsets(start.get_offset_to(target.hex))
    sights = [
        _trace_line(
            battlefield, attacker, target, start.add_offsets(line), len(lines) > 1, underwater
        )
        for line in lines
    ]
    if len(sights) == 1:
        return sights[0]
    # `max` keeps the first of equals, which is the attacker's left.
    return max(
        sights,
        key=lambda sight: (
            not sight.visible,
            sight.modifier,
            sight.partial_cover,
            _DIRECTION_SAFETY[sight.direction],
        ),
    )


@lru_cache(8)
def _get_height_cache(sight_blocks_id: int) -> list[tuple[object, dict[Hex, int]]]:
    """Return the cache slot for an object id. A mission can have too many blocks to hash."""
    return []


def _get_block_heights(sight_blocks: tuple[SightBlock, ...]) -> dict[Hex, int]:
    if not (cache := _get_height_cache(id(sight_blocks))):
        heights = {
            block.hex: block.height for block in sorted(sight_blocks, key=lambda b: b.height)
        }
        cache.append((sight_blocks, heights))  # prevents reuse of the id while cached
    return cache[0][1]


def _trace_line(
    battlefield: Battlefield,
    attacker: Mech,
    target: Mech,
    line: tuple[Hex, ...],
    divided: bool,
    underwater: bool,
) -> LineOfSight:
    # A line along hexsides arrives through the last hex of the side picked.
    direction = get_attack_direction(target, line[-1] if divided else attacker.hex)
    if underwater and not (battlefield.get_depth(attacker) and battlefield.get_depth(target)):
        return LineOfSight(line, divided, direction, Obstacle.SURFACE)
    tiles = battlefield.board.tiles
    block_heights = _get_block_heights(battlefield.sight_blocks) if battlefield.sight_blocks else {}
    near_top, far_top = battlefield.get_top_level(attacker), battlefield.get_top_level(target)
    # The hex at each end of a line is adjacent to that end, and the next one may be.
    near = line[: 2 if len(line) > 1 and line[1].get_range_to(attacker.hex) == 1 else 1]
    far = line[-2 if len(line) > 1 and line[-2].get_range_to(target.hex) == 1 else -1 :]
    max_top = max(near_top, far_top)
    woods = [0, 0, 0]
    cover, attacker_cover = battlefield.is_wading(target), False
    # Open ground lower than this neither intervenes nor gives cover.
    min_relevant_level = min(near_top, far_top) - 1
    for hex in line:
        tile = tiles.get(hex)
        if tile is None or (
            tile.level < min_relevant_level
            and not (tile.woods or underwater or hex in block_heights)
        ):
            continue
        # The height from which something in this hex intervenes.
        limit = min(near_top if hex in near else max_top, far_top if hex in far else max_top)
        ground_level = tile.floor if underwater else tile.level
        obstacle = None
        if tile.woods and ground_level + WOODS_HEIGHT >= limit:
            woods[tile.woods] += 1
        if underwater and not tile.depth:
            obstacle = Obstacle.SHORE
        elif ground_level >= limit:
            obstacle = Obstacle.GROUND
        elif hex in block_heights and tile.level + block_heights[hex] >= limit:
            obstacle = Obstacle.SCREEN
        elif woods[1] + 2 * woods[2] >= BLOCKING_WOODS:
            obstacle = Obstacle.WOODS
        if obstacle:
            return LineOfSight(line, divided, direction, obstacle, hex)
        cover |= hex in far and _has_leg_cover(target, far_top, ground_level, near_top)
        attacker_cover |= hex in near and _has_leg_cover(attacker, near_top, ground_level, far_top)
    return LineOfSight(
        line, divided, direction, None, None, woods[1], woods[2], cover, attacker_cover
    )


def _has_leg_cover(mech: Mech, top: int, ground_level: int, other_top: int) -> bool:
    return ground_level == top - 1 and other_top <= top and not (mech.prone or mech.airborne)
