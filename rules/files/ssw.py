"""Solaris Skunk Werks' .ssw design files, which are XML."""

from dataclasses import replace
from functools import partial
from xml.etree.ElementTree import Element

from rules.design import Design, Part, list_fixed_slots
from rules.equipment.levels import Level
from rules.equipment.systems import Systems
from rules.errors import InvalidDataError
from rules.files.assembly import SLOT_COUNTS, Blueprint, assemble_design, count_gear_slots
from rules.files.gear import Gear
from rules.files.gear_resolver import GearResolver
from rules.files.text import (
    MEGABYTE,
    normalize_key,
    parse_integer,
    read_file_text,
    sanitize_excerpt,
)
from rules.files.xml_tree import parse_xml
from rules.locations import ARMOR_FACES, LOCATION_NAMES, Location
from rules.weapons import ALL_WEAPONS

MAX_SSW_BYTES = MEGABYTE
MAX_SSW_TAG_COUNT = 5_000

_SYSTEMS = (
    ("engine", "engine"),
    ("heat sinks", "baseloadout/heatsinks/type"),
    ("structure", "structure/type"),
    ("myomer", "enhancement/type"),
    ("armor", "armor/type"),
    ("cockpit", "cockpit/type"),
    ("gyro", "gyro"),
    ("jump jets", "baseloadout/jumpjets/type"),
)
_STANDARD_FLAGS = {(".", "omnimech"): "OmniMech", ("baseloadout", "fcsa4"): "Artemis IV"}
_ADVANCED_FLAGS = {"fcsa5": "Artemis V", "fcsapollo": "Apollo fire control"}
# Gear that has its own tag, with no <location> child to detect it by.
_ADVANCED_TAGS = {
    "partialwing": "Partial wing",
    "jumpbooster": "Jump booster",
    "arm_aes": "Actuator enhancement",
    "leg_aes": "Actuator enhancement",
    "turret": "Turret",
    "boobytrap": "Booby trap",
}
_DEFAULT_GEAR = {"heatsinks": Gear(Part.HEAT_SINK), "jumpjets": Gear(Part.JUMP_JET)}
_ENGINE_STARTS = {Location.LT: "lsstart", Location.RT: "rsstart"}
_ARM_FLAGS = {Location.LA: ("lla", "lh"), Location.RA: ("rla", "rh")}


_Layout = dict[Location, list[Gear | None]]


def read_ssw(data: bytes, level: Level = Level.INTRODUCTORY) -> Design:
    """Return the design in the .ssw file `data`, or raise `InvalidDataError`.

    For an OmniMech, return the first playable configuration.
    """
    return read_configurations(data, level)[0]


def read_configurations(data: bytes, level: Level) -> list[Design]:
    """Return the playable configurations in `data`. If none is, raise the first one's error."""
    mech = parse_xml(read_file_text(data, MAX_SSW_BYTES), "An .ssw design", MAX_SSW_TAG_COUNT)
    if mech.tag != "mech":
        raise InvalidDataError(
            f"This is not an .ssw design: it holds <{sanitize_excerpt(mech.tag)}>, not <mech>."
        )
    designs, errors = [], []
    pods = mech.findall("loadout") if level is Level.STANDARD else []
    for loadouts in [[*mech.findall("baseloadout")[:1], pod] for pod in pods] or [
        mech.findall("baseloadout")[:1]
    ]:
        try:
            designs.append(_build_design(mech, loadouts, level))
        except InvalidDataError as error:
            errors.append(error)
    if not designs:
        raise errors[0]
    return designs


def _build_design(mech: Element, loadouts: list[Element], level: Level) -> Design:
    """Build a design from `loadouts`: the base one and, for an OmniMech, one configuration."""
    chassis = [mech.findtext(tag, "") for tag in ("motive_type", "mech_type")]
    kinds = [(system, mech.findtext(path, "")) for system, path in _SYSTEMS]
    resolver = GearResolver.from_systems(level, chassis, mech.findtext("techbase", ""), kinds)
    if (
        causes := resolver.unsupported
        + _list_flagged_gear(mech, loadouts, level)
        + _list_unknown_gear(loadouts, resolver)
    ):
        raise resolver.make_error(causes)
    tons = _get_integer(mech, "tons")
    rating = _get_integer(_require_child(mech, "engine"), "rating")
    base, armor = _require_child(mech, "baseloadout"), _require_child(mech, "armor")
    jets = [element for loadout in loadouts for element in loadout.findall("jumpjets")[:1]]
    sinks = [_require_child(base, "heatsinks"), *loadouts[-1].findall("heatsinks")]
    configuration = loadouts[-1].get("name", "") if loadouts[1:] else ""
    blueprint = Blueprint(
        chassis=mech.get("name", ""),
        model=f"{mech.get('model', '')} {configuration}".strip(),
        tons=tons,
        rating=rating,
        walk=rating // max(tons, 1),
        jump=_get_integer(jets[-1], "number") if jets else 0,
        heat_sinks=_get_integer(sinks[-1], "number"),
        armor={
            face: parse_integer(armor.findtext(face.lower(), ""), f"<{face.lower()}> in <armor>")
            for face in ARMOR_FACES
        },
        layout=_build_layout(mech, loadouts, tons, resolver),
        year=loadouts[-1].findtext("loadout_year") or mech.findtext("year", ""),
        systems=replace(resolver.systems, is_omni=_is_set(mech, "omnimech")),
    )
    return assemble_design(blueprint)


def _require_child(parent: Element, tag: str) -> Element:
    child = parent.find(tag)
    if child is None:
        raise InvalidDataError(f"<{tag}> is missing from <{parent.tag}>.")
    return child


def _get_integer(element: Element, attribute: str) -> int:
    return parse_integer(element.get(attribute, ""), f'"{attribute}" in <{element.tag}>')


def _is_set(element: Element | None, attribute: str) -> bool:
    return element is not None and normalize_key(element.get(attribute, "")) == "true"


def _list_flagged_gear(mech: Element, loadouts: list[Element], level: Level) -> list[str]:
    flags = _STANDARD_FLAGS.items() if level is Level.INTRODUCTORY else ()
    names = [name for (path, flag), name in flags if _is_set(mech.find(path), flag)]
    names += ["Command Console"] * _is_set(mech.find("cockpit/type"), "commandconsole")
    for flag, name in _ADVANCED_FLAGS.items():
        names += [name] * any(_is_set(loadout, flag) for loadout in loadouts)
    return names


def _list_unknown_gear(loadouts: list[Element], resolver: GearResolver) -> list[str]:
    names = []
    for item in (item for loadout in loadouts for item in loadout):
        if item.tag == "equipment":
            if not resolver.is_known(name := item.findtext("name", "")):
                names.append(sanitize_excerpt(name) or "Equipment with no name")
        elif item.tag in _ADVANCED_TAGS:
            names.append(_ADVANCED_TAGS[item.tag])
        elif item.tag not in ("heatsinks", "jumpjets") and item.find("location") is not None:
            names.append(sanitize_excerpt(item.get("name", item.tag)))
    return names


def _build_layout(
    mech: Element, loadouts: list[Element], tons: int, resolver: GearResolver
) -> _Layout:
    layout = _build_fixed_layout(mech, loadouts, resolver.systems)
    mounted = [
        (gear, item)
        for loadout in loadouts
        for item in loadout.iterfind("equipment")
        if (gear := resolver.find_gear(item.findtext("name", "")))
    ]
    size = partial(count_gear_slots, tons, [gear for gear, _ in mounted])
    # Each group lists the first slot of every item, and a configuration may repeat it.
    groups = [mech.find(tag) for tag in ("structure", "armor", "enhancement")]
    groups += [loadout.find(tag) for loadout in loadouts for tag in ("heatsinks", "jumpjets")]
    seen: set[tuple[str, str | None, str | None]] = set()
    for group in (group for group in groups if group is not None):
        gear = resolver.find_gear(group.findtext("type", "")) or _DEFAULT_GEAR.get(group.tag)
        previously_seen, positions = set(seen), group.findall("location")
        seen.update((group.tag, position.text, position.get("index")) for position in positions)
        for position in positions:
            if gear and (group.tag, position.text, position.get("index")) not in previously_seen:
                _fill_slots(layout, position, gear, size(gear))
    artemis = resolver.find_gear("Artemis IV") if _is_set(loadouts[-1], "fcsa4") else None
    for gear, item in mounted:
        pieces = item.findall("splitlocation")
        for position in pieces or [_require_child(item, "location")]:
            _fill_slots(
                layout, position, gear, _get_integer(position, "number") if pieces else size(gear)
            )
        if artemis and gear.part is Part.WEAPON and ALL_WEAPONS[gear.weapon].family.takes_artemis:
            _fill_slots(layout, _require_child(item, "location"), artemis, 1, offset=size(gear))
    return layout


def _build_fixed_layout(mech: Element, loadouts: list[Element], systems: Systems) -> _Layout:
    layout: _Layout = {
        location: [
            Gear(slot.part) if slot else None for slot in list_fixed_slots(location, 4, systems)
        ]
        for location in Location
    }
    actuators = [_require_child(loadouts[0], "actuators"), *loadouts[-1].findall("actuators")][-1]
    for arm, flags in _ARM_FLAGS.items():
        for index, flag in enumerate(flags, 2):
            if not _is_set(actuators, flag):
                layout[arm][index] = None
    for torso, start in _ENGINE_STARTS.items() if systems.side_engine_slots else ():
        first = parse_integer(
            _require_child(mech, "engine").get(start, "0").replace("-1", "0"), start
        )
        layout[torso] = [*[None] * min(first, SLOT_COUNTS[torso]), *layout[torso]][
            : SLOT_COUNTS[torso]
        ]
    return layout


def _fill_slots(layout: _Layout, position: Element, gear: Gear, size: int, offset: int = 0) -> None:
    name = f"{gear.weapon} ammo" if gear.part is Part.AMMO else gear.weapon or gear.part.value
    try:
        location = Location(normalize_key(position.text or "").upper())
    except ValueError:
        raise InvalidDataError(
            f'The {name} is in "{sanitize_excerpt(position.text or "")}": no such location.'
        ) from None
    slots, first = layout[location], _get_integer(position, "index") + offset
    if not 0 <= first < first + size <= len(slots) or any(slots[first : first + size]):
        raise InvalidDataError(
            f"The {name} does not fit at index {first} of the {LOCATION_NAMES[location]}."
        )
    slots[first : first + size] = [gear] * size
