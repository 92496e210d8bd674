"""Select a drafted force's 'Mechs from the match's designs, the library or a saved force."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from math import inf
from secrets import token_hex

from cogs.panels import force_placement
from cogs.panels.base import Draft
from cogs.panels.builder import reset_search
from cogs.panels.saved_units import offer_custom_designs, select_fieldable_units
from render.forces import add_designs_to_list, create_listing
from rules.battle_value import apply_skill_multiplier
from rules.dice import SeededDice
from rules.files.mul import Unit
from scenarios.builder.force_suggestions import suggest_mech_count, suggest_units
from scenarios.builder.listings import DesignList, Listing, SavedForce
from scenarios.model.orders import Deploy, Placement
from scenarios.model.secret import compute_digest
from scenarios.model.view import View
from scenarios.phases import forces
from scenarios.suggestions.placement import place_preset_mechs, suggest_placement

REPLACE_QUESTION = "Replace this force, and its pilots, with a suggested one?"


def get_library(view: View) -> DesignList:
    return view.sources.library if forces.can_use_library(view) else DesignList()


def list_fieldable_designs(view: View) -> DesignList:
    """Return every design that the side may pick, ignoring the remaining budget."""
    max_tons, host_library = (
        forces.get_deploying_side(view).force.heaviest or inf,
        get_library(view),
    )
    force = forces.get_deploying_side(view).force
    # A name that the match already uses refers to its design, which may be another player's.
    usable = {
        name: listing
        for name, listing in host_library.listings.items()
        if listing.tons <= max_tons
        and not view.config.get_design_rejection_reason(listing, force)
        and (name not in view.designs or name in view.config.added_design_names)
    }
    roster = {design.name: design for design in forces.list_roster(view)}
    return add_designs_to_list(roster, replace(host_library, listings=usable))


def list_affordable_designs(view: View, placements: Sequence[Placement]) -> list[Listing]:
    """Return the designs that can be added to `placements`: Reserves first, then by weight."""
    reserve_copies, side = forces.get_reserve_counts(view), forces.get_deploying_side(view)
    listings = list(map(create_listing, forces.list_affordable_designs(view, placements)))
    if (
        get_library(view).listings
        and len(forces.get_picked_placements(view, placements)) < side.force.most
    ):
        allowed_tons, allowed_value = (
            forces.get_tons_limit(view),
            forces.get_battle_value_limit(view),
        )
        remaining_tons = (
            inf if allowed_tons is None else allowed_tons - forces.sum_tons(view, placements)
        )
        remaining_value = (
            inf
            if allowed_value is None
            else allowed_value - forces.sum_battle_value(view, placements)
        )
        excluded_names = {design.name for design in forces.list_roster(view)}
        excluded_names |= (
            set() if side.force.repeats else {placement.design for placement in placements}
        )
        listings += [
            listing
            for listing in list_fieldable_designs(view).listings.values()
            if listing.name not in excluded_names
            and listing.tons <= remaining_tons
            and apply_skill_multiplier(listing.battle_value, side.gunnery, side.piloting)
            <= remaining_value
        ]
    return sorted(
        listings,
        key=lambda listing: (listing.name not in reserve_copies, listing.tons, listing.name),
    )


def format_reserve_notes(view: View, placements: Sequence[Placement]) -> dict[str, str]:
    pick_counts = Counter(placement.design for placement in placements)
    reserve_copies = forces.get_reserve_counts(view).items()
    return {
        name: f" · Reserves, {copies - pick_counts[name]} left" for name, copies in reserve_copies
    }


def create_placement(view: View, placements: Sequence[Placement], name: str) -> Placement:
    """Return a placement of design `name` in a legal hex, embedding a library design."""
    is_from_library = name not in view.designs and name in get_library(view).listings
    library_design = get_library(view).load(name) if is_from_library else None
    return replace(suggest_placement(view, placements, name), brought=library_design)


def create_unit(view: View, placement: Placement) -> Unit:
    return Unit(
        placement.design,
        placement.pilot,
        *forces.get_pilot_skills(forces.get_deploying_side(view), placement),
    )


def assign_pilot(placement: Placement, unit: Unit) -> Placement:
    return replace(placement, pilot=unit.pilot, gunnery=unit.gunnery, piloting=unit.piloting)


def _append_units(
    view: View, placements: Sequence[Placement], units: Sequence[Unit]
) -> list[Placement]:
    placements = list(placements)
    for unit in units:
        placements.append(assign_pilot(create_placement(view, placements, unit.design), unit))
    return placements


def apply_saved_force(view: View, draft: Draft, saved: SavedForce) -> Draft:
    """Return a draft in which the units of `saved` replace the picks in `draft`.

    The result may exceed a limit, which the player then corrects.
    """
    view, side = offer_custom_designs(view, saved), forces.get_deploying_side(view)
    units, notes = select_fieldable_units(view, saved, list_fieldable_designs(view))
    if forces.get_battle_value_limit(view) is None:
        fixed_skill_units = [
            Unit(unit.design, unit.pilot, side.gunnery, side.piloting) for unit in units
        ]
        if fixed_skill_units != units:
            notes.append(f"This scenario sets every pilot at {side.gunnery}/{side.piloting}.")
        units = fixed_skill_units
    empty_draft = Draft(Deploy(), focus="0", search=reset_search(draft.search))
    new_draft = force_placement.apply_placements(
        view, empty_draft, _append_units(view, place_preset_mechs(view), units)
    )
    return replace(new_draft, notes=(*notes, *new_draft.notes))


def _hash_force(draft: Draft) -> str:
    placements = force_placement.get_placements(draft)
    return compute_digest(repr([replace(placement, brought=None) for placement in placements]))


def suggest_force(view: View, draft: Draft, is_confirmed: bool = False) -> Draft:
    """Fill `draft` with suggested 'Mechs, or replace a full Battle Value force.

    Replacing anything but an unedited suggestion requires `is_confirmed`. Without it, return
    `draft` with `REPLACE_QUESTION` as its note.
    """
    side, allowed_value = forces.get_deploying_side(view), forces.get_battle_value_limit(view)
    is_unconstrained = (
        side.force.repeats and side.force.fewest == 1 and not forces.get_reserve_counts(view)
    )
    if allowed_value is None or forces.get_tons_limit(view) or not is_unconstrained:
        return force_placement.fill_force(view, draft)
    placements = force_placement.get_placements(draft)
    if not list_affordable_designs(view, placements):
        if not is_confirmed and _hash_force(draft) != draft.suggestion_hash:
            return replace(draft, notes=(REPLACE_QUESTION,))
        placements, draft = placements[: len(side.mechs)], replace(draft, pinned=(), turned=())
    listings, pick_count = (
        list_affordable_designs(view, placements),
        len(forces.get_picked_placements(view, placements)),
    )
    remaining_value = allowed_value - forces.sum_battle_value(view, placements)
    units = suggest_units(
        draft.search.filter_listings(listings) or listings,
        remaining_value,
        min(suggest_mech_count(remaining_value, pick_count), side.force.most - pick_count),
        SeededDice(token_hex(), ()),
        Unit("", gunnery=side.gunnery, piloting=side.piloting),
    )
    if not units:
        return force_placement.fill_force(view, draft)
    draft = replace(draft, focus=str(len(placements)), search=reset_search(draft.search), pages={})
    draft = force_placement.apply_placements(view, draft, _append_units(view, placements, units))
    return replace(draft, suggestion_hash="" if pick_count else _hash_force(draft))
