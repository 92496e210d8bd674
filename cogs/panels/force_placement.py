"""Edit a drafted force's placements. Player-chosen hexes are kept, or a note is added."""

from collections.abc import Sequence
from dataclasses import replace

from cogs.panels.base import Draft
from cogs.panels.builder import reset_search
from rules.formatting import format_list
from rules.hexes import Facing, Hex
from scenarios.definition.sides import capitalize_first, is_tight_group
from scenarios.model.orders import Deploy, Placement
from scenarios.model.view import View
from scenarios.phases import deployment, forces
from scenarios.suggestions.forces import suggest_force
from scenarios.suggestions.placement import gather_force, suggest_facing, suggest_placement


def get_placements(draft: Draft) -> tuple[Placement, ...]:
    assert isinstance(draft.order, Deploy)
    return draft.order.placements


def place_focused_mech(view: View, draft: Draft, hex: Hex | None, facing: Facing | None) -> Draft:
    """Move the focused 'Mech to `hex`, turn it to `facing`, or both.

    A moved 'Mech whose facing the player has not chosen turns toward the enemy.
    """
    index, placements = int(draft.focus), list(get_placements(draft))
    if hex is not None:
        new_facing = (
            placements[index].facing if index in draft.turned else suggest_facing(view, hex)
        )
        placements[index] = replace(placements[index], hex=hex, facing=new_facing)
        draft = replace(draft, pinned=tuple(sorted({*draft.pinned, index})))
    if facing is not None:
        placements[index] = replace(placements[index], facing=facing)
        draft = replace(draft, turned=tuple(sorted({*draft.turned, index})))
    draft = apply_placements(view, draft, placements, index)
    # A teammate may occupy several of the chosen hexes, and the player fixes those one at a time.
    taken_hexes = view.share.occupied_hexes if view.share else frozenset()
    hexes = enumerate(placement.hex for placement in get_placements(draft))
    deployment.check_hexes(
        view, [hex for other_index, hex in hexes if other_index == index or hex not in taken_hexes]
    )
    return draft


def resolve_hex_conflicts(view: View, draft: Draft) -> Draft:
    """Move each 'Mech in `draft` whose hex a teammate has taken, unless it is pinned."""
    if not view.share or deployment.is_placed_later(view):
        return draft
    placements = list(get_placements(draft))
    for index, old in enumerate(placements):
        if old.hex in view.share.occupied_hexes and index not in draft.pinned:
            new = suggest_placement(
                view, [*placements[:index], *placements[index + 1 :]], old.design
            )
            facing = old.facing if index in draft.turned else new.facing
            placements[index] = replace(old, hex=new.hex, facing=facing)
    return replace(draft, order=Deploy(tuple(placements)))


def remove_focused_mech(view: View, draft: Draft) -> Draft:
    removed_index, placements = int(draft.focus), list(get_placements(draft))
    del placements[removed_index]

    def shift_indexes(indexes: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(
            index - 1 if index > removed_index else index
            for index in indexes
            if index != removed_index
        )

    pinned, turned = shift_indexes(draft.pinned), shift_indexes(draft.turned)
    return apply_placements(
        view, replace(draft, pinned=pinned, turned=turned, focus="0"), placements
    )


def fill_force(view: View, draft: Draft) -> Draft:
    """Return `draft` with suggested 'Mechs added for the remaining budget."""
    placements = get_placements(draft)
    added_placements = suggest_force(view, picked=placements)[len(placements) :]
    if not added_placements:
        return replace(draft, notes=("There is nothing that I can add. Remove a 'Mech first.",))
    draft = replace(draft, focus=str(len(placements)), search=reset_search(draft.search), pages={})
    return apply_placements(view, draft, [*placements, *added_placements])


def apply_placements(
    view: View, draft: Draft, placements: Sequence[Placement], anchor_index: int | None = None
) -> Draft:
    """Return `draft` with `placements`.

    If the side must deploy together, regroup them around the placement at `anchor_index`.
    """
    side, hexes = forces.get_deploying_side(view), [placement.hex for placement in placements]
    if not side.together or (len(set(hexes)) == len(hexes) and is_tight_group(hexes)):
        return replace(draft, order=Deploy(tuple(placements)))
    if anchor_index is None:
        anchor_index = next(iter(draft.pinned), 0)
    regrouped = gather_force(view, placements, anchor_index, draft.pinned)
    moved_indexes = [index for index, hex in enumerate(hexes) if regrouped[index].hex != hex]
    mechs, label = forces.create_mechs(view, regrouped), view.board.format_hex
    moves = [
        f"{mechs[index]} from {label(hexes[index])} to {label(regrouped[index].hex)}"
        for index in moved_indexes
        if index < len(get_placements(draft))  # a new 'Mech has no previously displayed hex
    ]
    note = (
        f"{capitalize_first(side.format_with_verb('stand'))} together, so I moved "
        f"{format_list(moves)}."
    )
    pinned = tuple(index for index in draft.pinned if index not in moved_indexes)
    return replace(draft, order=Deploy(regrouped), pinned=pinned, notes=(note,) if moves else ())
