"""MegaMek's and MekBay's .mul unit lists, which name designs and embed custom ones."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from rules.battle_value import WORST_SKILL
from rules.design import Design
from rules.equipment.systems import TechBase
from rules.errors import InvalidDataError
from rules.files.design_names import NamedDesign, get_chassis_and_model, split_design_name
from rules.files.gear import Gear
from rules.files.standard_gear import find_standard_gear
from rules.files.text import (
    MEGABYTE,
    normalize_key,
    parse_integer,
    read_file_text,
    sanitize_excerpt,
)
from rules.files.xml_tree import parse_xml

MAX_MUL_BYTES = 2 * MEGABYTE  # a pilot can have an embedded portrait
MAX_MUL_TAG_COUNT = 20_000
MAX_PILOT_NAME_LENGTH = 30
_MAX_NAME_LENGTH = 80
_DAMAGE_FLAGS = ("ishit", "isdestroyed", "ismissing")
_OWN_SECTIONS = ("unit", "survivors")  # of a <record>. The rest hold allies, enemies and wrecks
_EJECTED_PILOT_CHASSIS = ("pilot", "mechwarrior", "mekwarrior")
_SPECIAL_AMMO = "special ammo"


@dataclass(frozen=True, slots=True)
class Unit:
    """A design, by name, and its pilot."""

    design: str
    pilot: str = ""
    gunnery: int = 4
    piloting: int = 5


@dataclass(frozen=True, slots=True)
class ListedUnit:
    """A unit as listed in a file, which may be unplayable."""

    unit: Unit
    other_kind: str = ""  # the file's unit type if not a biped 'Mech, such as Tracked
    damage: tuple[str, ...] = ()  # each difference from the undamaged, fully loaded design
    model: str = ""  # the end of `unit.design`
    ammo_types: tuple[str, ...] = ()  # of each listed bin, as the file names them
    construction_data: str | None = None  # its embedded design, still encoded


def read_mul(data: bytes) -> list[ListedUnit]:
    """Return the player's own units in the .mul file `data`, or raise `InvalidDataError`."""
    root = parse_xml(read_file_text(data, MAX_MUL_BYTES), "A .mul force", MAX_MUL_TAG_COUNT)
    if root.tag not in ("unit", "record"):
        raise InvalidDataError(
            f"This is not a .mul force: it holds <{sanitize_excerpt(root.tag)}>, not <unit>."
        )
    sections = [root] if root.tag == "unit" else [tag for tag in root if tag.tag in _OWN_SECTIONS]
    entities = (entity for section in sections for entity in section.iter("entity"))
    units = [
        _parse_entity(number, entity)
        for number, entity in enumerate(entities, 1)
        if not _is_ejected_pilot(entity)
    ]
    if not units:
        raise InvalidDataError(
            "The force has no units: there is no <entity> in its <unit> or <survivors>."
        )
    return units


def _is_ejected_pilot(entity: Element) -> bool:
    chassis, kind = normalize_key(entity.get("chassis", "")), normalize_key(entity.get("type", ""))
    return chassis in _EJECTED_PILOT_CHASSIS and not kind.startswith("biped")


def _parse_entity(number: int, entity: Element) -> ListedUnit:
    name = sanitize_excerpt(
        f"{entity.get('chassis', '')} {entity.get('model', '')}", _MAX_NAME_LENGTH
    )
    if not name:
        raise InvalidDataError(f"Unit {number} has no chassis.")
    crew = [*entity.iter("pilot"), *entity.iter("crew"), *entity.iter("crewmember")]
    pilot = {key: value.strip() for member in reversed(crew) for key, value in member.items()}
    unit = Unit(
        name,
        sanitize_excerpt(pilot.get("name") or pilot.get("nick", ""), MAX_PILOT_NAME_LENGTH),
        _parse_skill(pilot.get("gunnery", "4"), f"The Gunnery of {name}"),
        _parse_skill(pilot.get("piloting", "5"), f"The Piloting of {name}"),
    )
    kind = sanitize_excerpt(entity.get("type", ""))
    other_kind = "" if kind.lower().startswith("biped") else kind
    bins = [
        (slot.get("type", "")[:_MAX_NAME_LENGTH], parse_integer(shots, "A bin's shots"))
        for slot in entity.iter("slot")
        if (shots := slot.get("shots", "N/A")).strip().upper() != "N/A"
    ]
    return ListedUnit(
        unit,
        other_kind,
        _list_damage(entity, bins, pilot.get("hits", "")),
        sanitize_excerpt(entity.get("model", ""), _MAX_NAME_LENGTH),
        tuple(ammo_type for ammo_type, _ in bins),
        entity.findtext(".//construction_data"),
    )


def _parse_skill(text: str, description: str) -> int:
    if not 0 <= (skill := parse_integer(text, description)) <= WORST_SKILL:
        raise InvalidDataError(f"{description} is {skill}, and skills run from 0 to {WORST_SKILL}.")
    return skill


def _list_damage(
    entity: Element, listed_bins: list[tuple[str, int]], pilot_hits: str
) -> tuple[str, ...]:
    """Return a description of each kind of damage that `entity` has.

    A file has <armor> only where some is lost, but lists even full bins.
    """
    parts = [*entity.iter("location"), *entity.iter("slot")]
    bins = [(_find_ammo(ammo_type, *TechBase), shots) for ammo_type, shots in listed_bins]
    damage_flags = {
        "lost armor or structure": entity.find(".//armor") is not None,
        "critical hits": entity.find(".//blownoff") is not None
        or any(
            part.get(flag, "").strip().lower() == "true" for part in parts for flag in _DAMAGE_FLAGS
        ),
        "spent ammo": any(gear and shots < gear.shots for gear, shots in bins),
        _SPECIAL_AMMO: any(gear is None for gear, _ in bins),
        "a wounded pilot": bool(pilot_hits.strip("0.")),
    }
    return tuple(description for description, is_present in damage_flags.items() if is_present)


def _find_ammo(ammo_type: str, *tech_bases: TechBase) -> Gear | None:
    return next(filter(None, (find_standard_gear(ammo_type, base) for base in tech_bases)), None)


def list_differences(listed_unit: ListedUnit, design: Design) -> tuple[str, ...]:
    """Return the damage of `listed_unit`, plus special ammo if its bins differ from `design`'s."""
    bins = (_find_ammo(ammo_type, design.tech_base) for ammo_type in listed_unit.ammo_types)
    loaded = Counter((gear.weapon, gear.kind) if gear else None for gear in bins)
    is_stock = loaded <= Counter((ammo.weapon, ammo.kind) for ammo in design.ammo)
    return (
        listed_unit.damage
        if is_stock
        else tuple(dict.fromkeys((*listed_unit.damage, _SPECIAL_AMMO)))
    )


def write_mul(
    units: Iterable[Unit],
    designs: Mapping[str, NamedDesign | None] = {},
    construction_data: Mapping[str, str] = {},
) -> bytes:
    """Serialize `units` as a .mul file.

    `designs` and `construction_data` are keyed by `Unit.design`. MekBay matches the chassis and the
    model separately.
    """
    root = Element("unit", version="0.49.19")
    for unit in units:
        design = designs.get(unit.design)
        chassis, model = get_chassis_and_model(design) if design else split_design_name(unit.design)
        entity = SubElement(root, "entity", chassis=chassis, model=model, type="Biped")
        skills = {"gunnery": str(unit.gunnery), "piloting": str(unit.piloting)}
        SubElement(entity, "pilot", skills, size="1", name=unit.pilot, nick="")
        if encoded := construction_data.get(unit.design):
            SubElement(entity, "construction_data", filename="design.mtf").text = encoded
    indent(root)
    data: bytes = tostring(root, "UTF-8", xml_declaration=True)
    return data + b"\n"
