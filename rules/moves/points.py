"""Movement points, and the cost and legality of a step."""

from rules.battlefield import Battlefield
from rules.board import Terrain, Tile
from rules.design import BELOW_HIP, Part, compute_run_mp
from rules.events import Hazard
from rules.heat_scale import get_walk_penalty
from rules.hexes import Facing
from rules.locations import ARMS, LEGS, TORSOS
from rules.mech import Ban, Mech, Mode
from rules.piloting import list_water_hazards

MAX_LEVEL_CHANGE = 2
STAND_MP = 2
TSM_MP = 2
_TERRAIN_COSTS = {Terrain.ROUGH: 1, Terrain.LIGHT_WOODS: 1, Terrain.HEAVY_WOODS: 2}


def get_walk_mp(mech: Mech) -> int:
    if mech.leg_count < 2:
        mp = mech.leg_count
    else:
        intact_hip_legs = [leg for leg in LEGS if not mech.count_hits(Part.HIP, leg)]
        mp = (0, (mech.design.walk + 1) // 2, mech.design.walk)[len(intact_hip_legs)]
        mp -= sum(mech.count_hits(part, leg) for leg in intact_hip_legs for part in BELOW_HIP)
    if not mp or Ban.MOVING in mech.modifiers.bans:
        return 0
    bonus = mech.modifiers.walk if mech.leg_count == 2 else min(0, mech.modifiers.walk)
    if mech.is_strengthened and mech.leg_count == 2:
        bonus += TSM_MP
    return max(0, mp + bonus - get_walk_penalty(mech.heat))


def get_run_mp(mech: Mech) -> int:
    """Return `mech`'s running MP, or its walking MP if it cannot run."""
    can_run = mech.leg_count == 2 and Ban.RUNNING not in mech.modifiers.bans
    if not can_run:
        return get_walk_mp(mech)
    return 2 * get_walk_mp(mech) if mech.activity.masc else compute_run_mp(get_walk_mp(mech))


def get_jump_mp(battlefield: Battlefield, mech: Mech) -> int:
    if (
        mech.prone
        or battlefield.is_submerged(mech)
        or {Ban.MOVING, Ban.JUMPING} & set(mech.modifiers.bans)
    ):
        return 0
    return mech.count_jets(*(TORSOS if battlefield.is_wading(mech) else ()))


def get_available_mp(battlefield: Battlefield, mech: Mech, mode: Mode) -> int:
    """Return `mech`'s total MP for the turn in `mode`."""
    if mode is Mode.JUMP:
        return get_jump_mp(battlefield, mech)
    if mode is Mode.STAND:
        return 0
    mp = get_walk_mp(mech) if mode is Mode.WALK else get_run_mp(mech)
    return min(1, mp) if mech.gyro_destroyed else mp


def get_movement_heat(mode: Mode, hex_count: int = 0, improved_jets: bool = False) -> int:
    hex_count = (hex_count + 1) // 2 if improved_jets else hex_count
    return {Mode.STAND: 0, Mode.WALK: 1, Mode.RUN: 2, Mode.JUMP: max(3, hex_count)}[mode]


def is_along_road(origin: Tile, destination: Tile, direction: Facing | None) -> bool:
    """Return whether a step in `direction` follows a road. None, here and below, follows none."""
    return (
        direction is not None
        and origin.has_exit(direction)
        and destination.has_exit(direction.rotate_by(3))
    )


def get_step_cost(origin: Tile, destination: Tile, direction: Facing | None = None) -> int:
    level_change = abs(destination.floor - origin.floor)
    if destination.road and is_along_road(origin, destination, direction):
        return 1 + level_change
    water = (0, 1, 3)[min(2, destination.depth)]
    return 1 + _TERRAIN_COSTS.get(destination.terrain, 0) + water + level_change


def get_step_hazard(
    origin: Tile, destination: Tile, direction: Facing | None = None
) -> Hazard | None:
    """Return the hazard of the step from `origin` to `destination`, or None."""
    if not (destination.depth or destination.rubble) or is_along_road(
        origin, destination, direction
    ):
        return None
    return next(iter(list_water_hazards(destination.depth)), Hazard.RUBBLE)


def get_step_rejection(
    origin: Tile, destination: Tile, running: bool, backward: bool, direction: Facing | None = None
) -> str | None:
    """Return the reason that terrain forbids the step from `origin` to `destination`, or None."""
    level_change = abs(destination.floor - origin.floor)
    if level_change > MAX_LEVEL_CHANGE:
        return f"it is a change of {level_change} levels, and {MAX_LEVEL_CHANGE} is the most"
    if backward and running:
        return "a running 'Mech cannot step backward"
    if backward and level_change:
        return "a backward step cannot change level"
    if running and destination.depth and not is_along_road(origin, destination, direction):
        return "a running 'Mech cannot enter water"
    return None


def get_stand_rejection(mech: Mech) -> str | None:
    """Return the reason that the prone `mech` cannot try to stand, or None."""
    if mech.gyro_destroyed:
        return "its gyro is destroyed"
    if not get_walk_mp(mech):
        return "it has no walking MP"
    if mech.leg_count == 1 and not any(map(mech.has_location, ARMS)):
        return "it has one leg and no arms"
    if mech.leg_count == 1 and mech.activity.mp_spent:
        return "on one leg, standing takes its whole move"
    return None
