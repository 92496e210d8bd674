"""Jump range and jump paths."""

from dataclasses import replace

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.hexes import Facing, Hex
from rules.mech import Ban, Mech, Mode
from rules.memoization import memoize_by_identity
from rules.moves.points import get_jump_mp, get_movement_heat
from rules.moves.steps import check_hex_empty, get_entry_rejection


@memoize_by_identity
def compute_jump_paths(battlefield: Battlefield, mech: Mech) -> dict[Hex, list[Hex]]:
    """Map each hex in `mech`'s jump range to its predecessors on the shortest paths."""
    mp = get_jump_mp(battlefield, mech)
    ceiling = battlefield.get_floor_level(mech) + mp
    tiles = battlefield.board.tiles
    reached: dict[Hex, list[Hex]] = {mech.hex: []} if mp else {}
    ring = list(reached)
    for distance in range(1, mp + 1):
        next_ring: dict[Hex, list[Hex]] = {}
        for origin in ring:
            for hex in origin.list_neighbours():
                if (
                    hex in tiles
                    and tiles[hex].level <= ceiling
                    and mech.hex.get_range_to(hex) == distance
                ):
                    next_ring.setdefault(hex, []).append(origin)
        reached |= next_ring
        ring = list(next_ring)
    return reached


def compute_landing_costs(battlefield: Battlefield, mech: Mech) -> dict[Hex, int]:
    """Return the MP cost of each hex, other than its own, that `mech` can land in."""
    if mech.immobile:
        return {}
    return {
        hex: mech.hex.get_range_to(hex)
        for hex in compute_jump_paths(battlefield, mech)
        if not battlefield.get_occupant(hex) and not get_entry_rejection(battlefield, mech, hex)
    }


def check_jump(battlefield: Battlefield, mech: Mech, destination: Hex) -> list[Hex]:
    """Return the hexes from which `mech` can jump into `destination`, or raise `IllegalOrder`."""
    mp = get_jump_mp(battlefield, mech)
    if not mp:
        raise IllegalOrder(f"{mech} cannot jump: {_get_jump_rejection(battlefield, mech)}.")
    if destination not in battlefield.board:
        raise IllegalOrder(f"{mech} cannot jump off the map.")
    label, distance = battlefield.board.format_hex(destination), mech.hex.get_range_to(destination)
    if distance > mp:
        raise IllegalOrder(f"{label} is {distance} hexes away, and {mech} can jump {mp}.")
    paths = compute_jump_paths(battlefield, mech)
    if destination not in paths:
        raise IllegalOrder(
            f"{mech} cannot jump to {label}: no shortest path stays at or below level "
            f"{battlefield.get_floor_level(mech) + mp}."
        )
    return paths[destination]


def _get_jump_rejection(battlefield: Battlefield, mech: Mech) -> str:
    if not mech.design.jump:
        return "it has no jump jets"
    if {Ban.MOVING, Ban.JUMPING} & set(mech.modifiers.bans):
        return "the scenario bars it for now"
    if mech.prone:
        return "it must start the turn standing"
    return "its jets are under water" if battlefield.get_depth(mech) else "its jets are destroyed"


def apply_jump(mech: Mech, hex_count: int, destination: Hex, facing: Facing) -> Mech:
    activity = replace(
        mech.activity,
        mode=Mode.JUMP,
        mp_spent=max(1, hex_count),
        hexes_moved=hex_count,
        heat=mech.activity.heat
        + get_movement_heat(Mode.JUMP, hex_count, mech.design.has_improved_jets),
    )
    return replace(
        mech, hex=destination, facing=facing, activity=activity, trail=(mech.hex, destination)
    )


def plan_landing(
    battlefield: Battlefield, mech: Mech, destination: Hex, facing: Facing | None
) -> Mech:
    """Return `mech` after landing in `destination` with `facing`, or raise `IllegalOrder`."""
    check_jump(battlefield, mech, destination)
    landed = apply_jump(
        mech,
        mech.hex.get_range_to(destination),
        destination,
        mech.facing if facing is None else facing,
    )
    check_hex_empty(battlefield, landed, "land")
    if reason := get_entry_rejection(battlefield, mech, destination):
        raise IllegalOrder(
            f"{mech} cannot land in {battlefield.board.format_hex(destination)}: {reason}."
        )
    return landed
