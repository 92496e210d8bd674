"""Fallbacks for a plotted move that earlier moves have made illegal."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.hexes import Hex
from rules.mech import Mode
from rules.moves.reach import find_charge, find_destinations, is_legal
from rules.moves.steps import Move
from rules.revisions import get_active_revision


def retarget_ram(battlefield: Battlefield, move: Move) -> Move:
    """Return `move` re-aimed at its ram target's current hex, if it needs that and can reach it."""
    if not move.ram or is_legal(battlefield, move):
        return move
    if move.is_jump:
        return replace(move, via=None)
    with suppress(IllegalOrder):
        charge = find_charge(battlefield, battlefield[move.mech], battlefield[move.ram])
        return replace(move, mode=charge.mode, steps=charge.steps)
    return move


def truncate_to_legal(battlefield: Battlefield, move: Move, destination: Hex) -> Move:
    """Return the longest legal part of `move`, which was plotted to end in `destination`."""
    candidates = (
        _iter_fallback_jumps(battlefield, move, destination)
        if move.is_jump
        else _iter_prefix_moves(move)
    )
    return next(
        (candidate for candidate in candidates if is_legal(battlefield, candidate)), Move(move.mech)
    )


def _iter_prefix_moves(move: Move) -> Iterator[Move]:
    for count in range(len(move.steps), 0, -1):
        yield replace(move, steps=move.steps[:count], ram=None)


def _iter_fallback_jumps(battlefield: Battlefield, move: Move, destination: Hex) -> Iterator[Move]:
    mech = battlefield[move.mech]
    hexes = find_destinations(battlefield, mech).get(Mode.JUMP, ())
    avoids_water = get_active_revision().blocked_jump_avoids_water

    def get_sort_key(hex: Hex) -> tuple[int, int, int, Hex]:
        depth = battlefield.board[hex].depth if avoids_water else 0
        return hex.get_range_to(destination), depth, hex.get_range_to(mech.hex), hex

    for hex in sorted(hexes, key=get_sort_key):
        facing = hex.get_facing_to(battlefield[move.ram].hex) if move.ram else move.facing
        yield Move(move.mech, Mode.JUMP, landing=hex, facing=facing)
