"""Format designs, pilots and forces, with their Battle Value."""

from collections.abc import Iterable, Mapping, Sequence

from readmodels.escaping import escape_markdown_line
from render.briefing import format_armament, format_design_stats
from render.text import format_count
from rules.battle_value import compute_battle_value
from rules.design import Design
from rules.equipment.levels import Level
from rules.files.design_names import get_chassis_and_model
from rules.files.mul import Unit
from rules.formatting import format_list
from rules.notation import normalize_name
from scenarios.builder.force_suggestions import compute_unit_value
from scenarios.builder.listings import CustomDesign, DesignList, Listing
from scenarios.builder.search import DesignFilter
from scenarios.files.sizing import ScenarioSize
from scenarios.serialization.storage import dump_design


def create_listing(design: Design) -> Listing:
    numeric_fields = design.tons, design.year, compute_battle_value(design)
    text_fields = (
        format_design_stats(design),
        format_armament(design),
        design.level,
        design.tech_base,
    )
    return Listing(
        design.name,
        normalize_name(design.name),
        *numeric_fields,
        *text_fields,
        *get_chassis_and_model(design),
    )


def make_custom_design(design: Design, construction_data: str = "") -> CustomDesign:
    return CustomDesign(create_listing(design), dump_design(design), construction_data)


def add_designs_to_list(designs: Mapping[str, Design], library: DesignList) -> DesignList:
    return library.add_overriding_designs(map(create_listing, designs.values()), designs)


def format_listing_line(listing: Listing) -> str:
    """Return the select option description for `listing`, most important values first."""
    year = f", {listing.year}" if listing.year else ""
    return f"{listing.battle_value:,} BV, {listing.figures}{year} · {listing.armament}"


def format_pilot(unit: Unit) -> str:
    """Return the pilot's name and skills for `unit`, in the usual Gunnery/Piloting order."""
    return f"{escape_markdown_line(unit.pilot)} {unit.gunnery}/{unit.piloting}".strip()


def format_unit_line(unit: Unit, listing: Listing | None) -> str:
    if listing is None:
        return f"{escape_markdown_line(unit.design)} · {format_pilot(unit)} · ⚠️ not known here"
    value = compute_unit_value(listing, unit)
    level = format_level_suffix(listing.level)
    return f"{listing.name} ({listing.tons} t) · {format_pilot(unit)} · {value:,} BV{level}"


def format_level_suffix(level: str) -> str:
    """Return a suffix naming `level`, or "" for Introductory, which every match allows."""
    return " · Standard rules" if level == Level.STANDARD else ""


def compute_force_value(units: Iterable[Unit], known_designs: DesignList) -> int:
    """Return the total Battle Value of the `units` whose design is in `known_designs`."""
    return sum(
        compute_unit_value(listing, unit)
        for unit in units
        if (listing := known_designs.find_listing(unit.design))
    )


def format_budget_line(used_value: int, allowed_value: int) -> str:
    balance_text = (
        f"{allowed_value - used_value:,} BV left"
        if used_value <= allowed_value
        else f"{used_value - allowed_value:,} BV over"
    )
    return f"{used_value:,} of {allowed_value:,} BV. **{balance_text}.**"


def format_search_lines(search: DesignFilter, result_count: int) -> list[str]:
    """Return a line describing `search` and its `result_count`, or [] if it has no filter."""
    criteria = [f"named “{escape_markdown_line(search.name)}”"] if search.name else []
    if search.tons:
        criteria.append(f"of {' to '.join(map(str, dict.fromkeys(search.tons)))} tons")
    if search.years:
        first_year, last_year = search.years
        criteria.append(
            f"from {first_year} to {last_year}" if first_year > 1 else f"up to {last_year}"
        )
    if not criteria:
        return []
    advice = "" if result_count else " that you can afford, so the list shows all"
    return [
        f"🔎 {format_count(result_count, 'design') if result_count else 'No design'} "
        f"{', '.join(criteria)}{advice}."
    ]


def format_size_line(size: ScenarioSize, map_names: Sequence[str]) -> str:
    """Return a description of the scenario settings that `size` overrides."""
    parts = [f"{size.battle_value:,} BV"] if size.battle_value else []
    parts += ["up to " + format_count(size.mechs, "'Mech")] if size.mechs else []
    parts += [format_count(size.turns, "turn")] if size.turns else []
    maps = [
        escape_markdown_line(name) + " (turned)" * (n in size.turned)
        for n, name in enumerate(map_names)
    ]
    parts += [f"on {format_list(maps)}"] if maps else []
    return ", ".join(parts)
