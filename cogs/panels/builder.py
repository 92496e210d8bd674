"""Design search and pilot controls, shared by the deploy panel and saved forces."""

from collections import Counter
from collections.abc import Mapping, Sequence

from cogs.arguments.parsing import parse_number
from cogs.interactions.messages import ModalField, ModalSpec, Option, Select
from readmodels.escaping import sanitize_line
from render.forces import compute_force_value, format_level_suffix, format_listing_line
from render.text import format_count, format_tally
from rules.battle_value import WORST_SKILL
from rules.errors import ParseError
from rules.files.design_names import split_design_name
from rules.files.mul import MAX_PILOT_NAME_LENGTH, Unit
from scenarios.builder.custom_designs import add_custom_designs
from scenarios.builder.listings import DesignList, Listing, SavedForce
from scenarios.builder.search import WEIGHT_CLASSES, DesignFilter

_SKILL_CHOICES = tuple(map(str, range(WORST_SKILL + 1)))
SEARCH_MODAL = ModalSpec(
    "Find a 'Mech",
    (
        ModalField("Part of its name", "Marauder", required=False),
        ModalField(
            "Weight", "", required=False, choices=tuple(map(str.capitalize, WEIGHT_CLASSES))
        ),
        ModalField("The latest year, or from and to", "3025", required=False),
    ),
)
PILOT_MODAL = ModalSpec(
    "Pilot (a blank changes nothing)",
    (
        ModalField("Name, or - for none", "Kestrel", required=False),
        ModalField(
            "Gunnery: 4 is usual, and lower is better", "4", required=False, choices=_SKILL_CHOICES
        ),
        ModalField("Piloting: 5 is usual", "5", required=False, choices=_SKILL_CHOICES),
    ),
)
ANY_WEIGHT = "any"


def apply_pilot_input(unit: Unit, name: str, gunnery: str, piloting: str) -> Unit:
    name = sanitize_line(name)
    if len(name) > MAX_PILOT_NAME_LENGTH:
        raise ParseError(f"A pilot's name has at most {MAX_PILOT_NAME_LENGTH} characters.")
    skills = [
        parse_number(text, skill_name) if text.strip() else current_skill
        for text, skill_name, current_skill in (
            (gunnery, "Gunnery", unit.gunnery),
            (piloting, "Piloting", unit.piloting),
        )
    ]
    if not all(0 <= skill <= WORST_SKILL for skill in skills):
        raise ParseError(f"Gunnery and Piloting run from 0 to {WORST_SKILL}.")
    return Unit(unit.design, "" if name == "-" else name or unit.pilot, *skills)


def set_weight_filter(search: DesignFilter, value: str) -> DesignFilter:
    return DesignFilter(tons=None if value == ANY_WEIGHT else (int(value),) * 2, years=search.years)


def reset_search(search: DesignFilter) -> DesignFilter:
    """Return `search` with only its year filter.

    The next 'Mech seldom has the same name or weight, but an era applies to the whole force.
    """
    return DesignFilter(years=search.years)


def create_weight_select(listings: Sequence[Listing], search: DesignFilter) -> Select:
    counts = Counter(
        sorted(listing.tons for listing in reset_search(search).filter_listings(listings))
    )
    weights = [
        Option(
            f"{tons} tons", str(tons), format_count(count, "design"), (tons, tons) == search.tons
        )
        for tons, count in counts.items()
    ]
    options = [Option("Any weight", ANY_WEIGHT), *weights] if weights else []
    return Select("Show one weight", "weight", options)


def create_design_select(
    listings: Sequence[Listing], search: DesignFilter, notes: Mapping[str, str]
) -> Select:
    """Return a select of the `listings` that match `search`, or of all if none does.

    `notes` maps a design name to a suffix for its label.
    """
    options = [
        Option(
            listing.name + notes.get(listing.name, ""), listing.name, format_listing_line(listing)
        )
        for listing in search.filter_listings(listings) or listings
    ]
    return Select("Add a 'Mech", "add", options)


def create_force_option(force: SavedForce, known_designs: DesignList) -> Option:
    chassis = format_tally([split_design_name(unit.design)[0] for unit in force.units]) or "empty"
    value = compute_force_value(
        force.units, add_custom_designs(known_designs, force.custom_designs)
    )
    return Option(
        force.name, str(force.id), f"{value:,} BV{format_level_suffix(force.level)} · {chassis}"
    )
