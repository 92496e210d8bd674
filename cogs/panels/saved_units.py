"""Select the units of a saved force that a match allows, and explain the exclusions."""

from dataclasses import replace

from readmodels.escaping import escape_markdown_line
from render.forces import add_designs_to_list
from rules.equipment.levels import Level
from rules.files.design_toml import load_built_in_designs
from rules.files.mul import Unit
from rules.formatting import format_list
from scenarios.builder.custom_designs import (
    add_custom_designs,
    has_same_construction,
    is_custom_name,
)
from scenarios.builder.listings import DesignList, Listing, SavedForce
from scenarios.model.view import View
from scenarios.phases import forces


def _allows_custom_designs(view: View) -> bool:
    """Return whether the match allows custom designs from a saved force.

    A tournament allows them only as Reserves, which its organizers control.
    """
    return forces.can_use_library(view) and view.config.reserves is None


def offer_custom_designs(view: View, saved: SavedForce) -> View:
    """Return `view` with the custom designs of `saved` in its library, if they are allowed."""
    if not _allows_custom_designs(view):
        return view
    library = add_custom_designs(view.sources.library, saved.custom_designs)
    return replace(view, sources=replace(view.sources, library=library))


def select_fieldable_units(
    view: View, saved: SavedForce, fieldable: DesignList
) -> tuple[list[Unit], list[str]]:
    """Return the units of `saved` in `fieldable`, and a note for each exclusion reason."""
    # Names are resolved among all designs, or an excluded one could match a similar name.
    known_designs = add_designs_to_list(
        {**load_built_in_designs(Level.STANDARD), **view.designs}, view.sources.library
    )
    known_designs = add_custom_designs(known_designs, saved.custom_designs)
    units: list[Unit] = []
    names_by_reason: dict[str, list[str]] = {}
    for unit in saved.units:
        listing = known_designs.find_listing(_find_name_on_roster(view, unit.design, known_designs))
        if listing and listing.name in fieldable.listings:
            units.append(replace(unit, design=listing.name))
        else:
            reason = _explain_exclusion(view, listing)
            names_by_reason.setdefault(reason, []).append(escape_markdown_line(unit.design))
    notes = [
        f"Left out, since {reason}: {format_list(names)}."
        for reason, names in names_by_reason.items()
    ]
    return units, notes


def _find_name_on_roster(view: View, name: str, known_designs: DesignList) -> str:
    """Return the roster's name for the design `name`, or `name` if it has no other.

    A custom design may be on the roster under another name, as a Reserve or an added design.
    """
    if not (is_custom_name(name) and name in known_designs.listings):
        return name
    custom = known_designs.load(name)
    names = (
        design.name for design in forces.list_roster(view) if has_same_construction(design, custom)
    )
    return next(names, name)


def _explain_exclusion(view: View, listing: Listing | None) -> str:
    if listing is None:
        return "it is not among this match's designs"
    if reason := forces.get_design_rejection_reason(view, listing):
        return reason
    if (max_tons := forces.get_deploying_side(view).force.heaviest) and listing.tons > max_tons:
        return f"it is over {max_tons} tons"
    if is_custom_name(listing.name) and not _allows_custom_designs(view):
        return "this match takes no custom design"
    return "this side may not field it"
