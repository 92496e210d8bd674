"""Suggested hexes and facings for deployment."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from rules.errors import IllegalOrder
from rules.hexes import Facing, Hex
from scenarios.definition.sides import (
    AnywhereZone,
    is_tight_group,
    iter_tight_groups,
)
from scenarios.model.orders import MechPosition, Placement
from scenarios.model.view import View
from scenarios.phases.deployment import get_deployment_hexes, get_fixed_placement
from scenarios.phases.forces import (
    get_deploying_side,
    get_deploying_side_index,
)


def _get_board_centre(view: View) -> Hex:
    return Hex((view.board.width + 1) // 2, (view.board.height + 1) // 2)


def suggest_facing(view: View, hex: Hex) -> Facing:
    """Return the facing from `hex` to the nearest enemy, or else to the board's centre."""
    enemies = [mech.hex for mech in view.battlefield.survivors if mech.side != view.side]
    return hex.get_facing_to(min(enemies, key=hex.get_range_to, default=_get_board_centre(view)))


def suggest_placement(view: View, placements: Sequence[Placement], design: str) -> Placement:
    """Return a legal placement for `design`: dry, near `placements` and toward the enemy.

    Raise `IllegalOrder` if the deployment zone is full.
    """
    if (
        fixed_placement := None
        if view.state.waiting
        else get_fixed_placement(view, len(placements))
    ):
        return fixed_placement
    occupied_hexes = [placement.hex for placement in placements]
    free_hexes = sorted(get_deployment_hexes(view) - set(occupied_hexes))
    if not free_hexes:
        raise IllegalOrder("There is no room left in the deployment zone.")
    side = get_deploying_side(view)
    enemies = [
        mech for mech in view.battlefield.survivors if mech.side != get_deploying_side_index(view)
    ]
    goal_hexes = [mech.hex for mech in enemies] or [_get_board_centre(view)]
    if occupied_hexes and (side.together or isinstance(side.zone, AnywhereZone)):
        goal_hexes = occupied_hexes

    def get_hex_cost(hex: Hex) -> tuple[bool, bool, int]:
        breaks_group = side.together and not is_tight_group([*occupied_hexes, hex])
        return breaks_group, view.board[hex].depth > 0, sum(map(hex.get_range_to, goal_hexes))

    hex = min(free_hexes, key=get_hex_cost)
    return Placement(design, hex, suggest_facing(view, hex))


def place_preset_mechs(view: View) -> list[Placement]:
    """Return placements for the side's preset 'Mechs."""
    placements: list[Placement] = []
    for mech in get_deploying_side(view).mechs:
        placements.append(suggest_placement(view, placements, mech.design))
    return placements


def suggest_positions(view: View) -> tuple[MechPosition, ...]:
    """Return a position for each of the viewer's 'Mechs that is waiting to be placed."""
    placements: list[Placement] = []
    waiting = [mech for mech in view.state.waiting if view.can_command(mech)]
    for mech in waiting:
        placements.append(suggest_placement(view, placements, mech.design.name))
    return tuple(
        MechPosition(mech.tag, placement.hex, placement.facing)
        for mech, placement in zip(waiting, placements, strict=True)
    )


def gather_force(
    view: View,
    placements: Sequence[Placement],
    anchor_index: int,
    pinned_indexes: Collection[int] = (),
) -> tuple[Placement, ...]:
    """Return `placements` grouped around the one at `anchor_index`.

    Those at `pinned_indexes` are moved only as a last resort.
    """
    centre, size = placements[anchor_index].hex, len(placements)
    index_by_hex = {placement.hex: index for index, placement in enumerate(placements)} | {
        centre: anchor_index
    }

    def score_group(group: list[Hex]) -> tuple[int, int, int]:
        unmoved = [index_by_hex[hex] for hex in group if hex in index_by_hex]
        dry_count = sum(not view.board[hex].depth for hex in group)
        return sum(index in pinned_indexes for index in unmoved), len(unmoved), dry_count

    nearby_hexes = sorted(
        hex for hex in get_deployment_hexes(view) if centre.get_range_to(hex) < size
    )
    groups = (group for group in iter_tight_groups(nearby_hexes, size) if centre in group)
    if best := max(groups, key=score_group, default=None):
        unmoved = {index_by_hex[hex]: hex for hex in best if hex in index_by_hex}
        vacant = (hex for hex in best if hex not in index_by_hex)
        return tuple(
            replace(placement, hex=unmoved.get(index) or next(vacant))
            for index, placement in enumerate(placements)
        )
    regrouped = {anchor_index: placements[anchor_index]}
    for index, placement in enumerate(placements):
        if index not in regrouped:
            regrouped[index] = replace(
                placement,
                hex=suggest_placement(view, list(regrouped.values()), placement.design).hex,
            )
    return tuple(regrouped[index] for index in sorted(regrouped))
