"""Queries on the sealed forces of a player and their teammates during deployment."""

from dataclasses import replace

from cogs.panels import force_placement
from cogs.panels.base import Draft
from rules.mech import Mech
from scenarios.model.orders import Deploy, Placement
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases import deployment, forces
from scenarios.suggestions.placement import suggest_placement
from scenarios.teams.shares import list_picking_seats


def list_sealed_placements(view: View) -> list[Placement]:
    return [
        placement
        for order in view.list_own_sealed(DecisionKind.DEPLOY, Deploy)
        for placement in order.placements
    ]


def create_sealed_draft(view: View) -> Draft | None:
    """Return the sealed force in `view` as a draft, or None if there is none."""
    if not view.list_own_sealed(DecisionKind.DEPLOY, Deploy):
        return None
    sealed = list_sealed_placements(view)
    if not deployment.is_placed_later(view):
        indexes = tuple(range(len(sealed)))
        return Draft(Deploy(tuple(sealed)), focus="0", pinned=indexes, turned=indexes)
    placements: list[Placement] = []  # sealing discards the hexes, and a draft needs legal ones
    for old in sealed:
        new = suggest_placement(view, placements, old.design)
        placements.append(replace(old, hex=new.hex, facing=new.facing))
    return Draft(Deploy(tuple(placements)), focus="0")


def is_changed_from_sealed(view: View, draft: Draft) -> bool:
    """Return whether `view` has a sealed force that differs from the force in `draft`."""

    def describe_force(placements: list[Placement]) -> list[object]:
        return [
            (mech.design.name, mech.pilot, mech.gunnery, mech.piloting)
            + (() if deployment.is_placed_later(view) else (mech.hex, mech.facing))
            for mech in forces.create_mechs(view, placements)
        ]

    return bool(view.list_own_sealed(DecisionKind.DEPLOY, Deploy)) and (
        describe_force(list_sealed_placements(view))
        != describe_force(list(force_placement.get_placements(draft)))
    )


def list_teammate_mechs(view: View, draft: Draft) -> list[Mech]:
    """Return the teammates' sealed 'Mechs, with the tags they get if `draft` is confirmed."""
    if not view.share or view.side is None:
        return []
    views = [
        view.get_teammate_view(seat)
        for seat in list_picking_seats(view.config, view.state, view.side)
    ]
    own_placements = list(force_placement.get_placements(draft))
    placements = [
        placement
        for seat_view in views
        for placement in (
            own_placements if seat_view is view else list_sealed_placements(seat_view)
        )
    ]
    mechs, start = forces.create_mechs(views[0], placements), view.share.tag_offset
    return [*mechs[:start], *mechs[start + len(own_placements) :]]


def has_provisional_tags(view: View) -> bool:
    """Return whether a teammate in an earlier seat, whose tags come first, has yet to pick."""
    earlier = (
        teammate_view
        for teammate_view in view.teammates
        if (teammate_view.seat or 0) < (view.seat or 0)
    )
    return any(
        teammate_view.share and not teammate_view.list_own_sealed(DecisionKind.DEPLOY, Deploy)
        for teammate_view in earlier
    )
