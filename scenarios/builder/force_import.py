"""Convert the units of a .mul file to a force, and report those that cannot be played."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rules.design import Design
from rules.errors import InvalidDataError
from rules.files.construction_data import read_construction_data
from rules.files.mul import ListedUnit, Unit, list_differences
from rules.files.validation import suggest_similar_names
from scenarios.builder.custom_designs import has_same_construction, mark_as_custom
from scenarios.builder.listings import DesignList
from scenarios.definition.sides import MAX_MECH_COUNT


@dataclass(frozen=True, slots=True)
class ImportedForce:
    units: tuple[Unit, ...]  # undamaged, under Batchall's design names
    problems: tuple[str, ...]  # one message per unit that is omitted or changed
    embedded_designs: tuple[tuple[Design, str], ...] = ()  # each with its construction data


def import_force(
    listed_units: Sequence[ListedUnit], design_list: DesignList, add_design_hint: str
) -> ImportedForce:
    """Resolve `listed_units` against `design_list`.

    `add_design_hint` tells the user how to add an unknown design. Raise `InvalidDataError` if there
    are more than `MAX_MECH_COUNT` units.
    """
    if len(listed_units) > MAX_MECH_COUNT:
        raise InvalidDataError(
            f"It has {len(listed_units)} units, and a force has at most {MAX_MECH_COUNT}."
        )
    units, problems, embedded_designs = [], [], {}
    for listed_unit in listed_units:
        name = listed_unit.unit.design
        try:
            design, construction_data = _resolve_design(listed_unit, design_list, add_design_hint)
        except InvalidDataError as error:
            problems.append(f"{name} {error}")
            continue
        units.append(replace(listed_unit.unit, design=design.name))
        if construction_data:
            embedded_designs[design.name] = design, construction_data
        if differences := list_differences(listed_unit, design):
            problems.append(
                f"{name} is damaged or changed: it has {', '.join(differences)}. Repair and "
                "reload it, since every 'Mech starts as it was built."
            )
    return ImportedForce(tuple(units), tuple(problems), tuple(embedded_designs.values()))


def _resolve_design(
    listed_unit: ListedUnit, design_list: DesignList, add_design_hint: str
) -> tuple[Design, str]:
    """Return the design of `listed_unit`, with its construction data if it is custom.

    Raise `InvalidDataError` with a message to append to the unit's name.
    """
    if listed_unit.other_kind:
        raise InvalidDataError(f"is not a biped 'Mech ({listed_unit.other_kind}). Take it out.")
    listing = design_list.find_listing(listed_unit.unit.design, listed_unit.model)
    stock_design = design_list.load(listing.name) if listing else None
    if listed_unit.construction_data is not None:
        try:
            design, construction_data = read_construction_data(listed_unit.construction_data)
            if stock_design and has_same_construction(design, stock_design):
                return stock_design, ""
            return mark_as_custom(design), construction_data
        except InvalidDataError as cause:
            raise InvalidDataError(
                f"has a custom design that is refused. {cause} Take it out."
            ) from None
    if stock_design is None:
        hint = suggest_similar_names(listed_unit.unit.design, design_list.listings)
        sentences = ("is not a known design.", hint, f"Take it out, or {add_design_hint}.")
        raise InvalidDataError(" ".join(filter(None, sentences)))
    return stock_design, ""
