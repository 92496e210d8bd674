"""MegaMek's .mtf design files: positional, keyed, or exported by Solaris Skunk Werks.

The slots say what a design carries. The weapon list and the rules level are often wrong, and are
not read.
"""

import re
from dataclasses import dataclass, field
from itertools import islice

from rules.design import Design, Part
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.assembly import SLOT_COUNTS, Blueprint, assemble_design
from rules.files.gear import Gear
from rules.files.gear_resolver import GearResolver
from rules.files.text import (
    MEGABYTE,
    list_content_lines,
    normalize_key,
    parse_integer,
    read_file_text,
    sanitize_excerpt,
)
from rules.locations import ARMOR_FACES, LOCATION_NAMES, Location

MAX_MTF_BYTES = 8 * MEGABYTE  # a design can embed an image
MAX_MTF_LINE_COUNT = 5_000

_BLOCKS = {normalize_key(name): location for location, name in LOCATION_NAMES.items()}
_REAR_FACES = {"CTR": "RTC", "LTR": "RTL", "RTR": "RTR"}
_ARMOR_KEYS = {face: f"{_REAR_FACES.get(face, face)} Armor" for face in ARMOR_FACES}
_NUMBER_KEYS = set(map(normalize_key, ("Mass", "Walk MP", "Jump MP", *_ARMOR_KEYS.values())))
_PROSE_KEYS = {"overview", "capabilities", "capability", "deployment", "history", "notes"}
_HEADER_KEYS = {"version", "generator", "uuid"}
_MAX_CAUSE_COUNT = 25  # more than any real design has
_MAX_VALUE_LENGTH = 40
_MAX_LINE_LENGTH = 200  # longer lines hold only prose or an image
_EMPTY = ("-empty-", "empty", "-")
_KEY = re.compile(r"[a-z][a-z_]{0,30}")
_COUNT_PREFIX = re.compile(r"([0-9]*)(.*)")


@dataclass
class _MtfFile:
    """A parsed .mtf file: its key-value pairs, slot blocks and unkeyed name lines."""

    values: dict[str, str] = field(default_factory=dict)
    prose_values: dict[str, str] = field(default_factory=dict)  # key-value pairs found within prose
    blocks: dict[Location, list[str]] = field(default_factory=dict)
    names: list[str] = field(default_factory=list)
    is_truncated: bool = False

    def get_text(self, key: str) -> str:
        return self.values.get(normalize_key(key), self.prose_values.get(normalize_key(key), ""))

    def get_integer(self, key: str) -> int:
        return parse_integer(self.get_text(key), f'"{key}:"')

    def split_count(self, key: str) -> tuple[str, str]:
        """Split the value of `key`, such as `10 Single`, into its leading digits and the rest."""
        regex_match = _COUNT_PREFIX.match(self.get_text(key))
        return (regex_match[1], regex_match[2]) if regex_match else ("", "")


def read_mtf(data: bytes, level: Level = Level.INTRODUCTORY) -> Design:
    """Return the design in the .mtf file `data`, or raise `InvalidDataError`."""
    lines = list_content_lines(read_file_text(data, MAX_MTF_BYTES, MAX_MTF_LINE_COUNT))
    file = _parse_lines([line[:_MAX_LINE_LENGTH] for _, line in lines])
    if not file.blocks and not file.get_text("Mass"):
        raise InvalidDataError('This is not an .mtf design: it has no "Mass:" line and no slots.')
    resolver = _create_resolver(file, level)
    if causes := resolver.unsupported + _list_unknown_gear(file, resolver):
        raise resolver.make_error(causes)
    chassis, model, *_ = *file.names, "", ""
    blueprint = Blueprint(
        chassis=file.get_text("Chassis") or chassis,
        model=file.get_text("Model") or ("" if file.get_text("Chassis") else model),
        tons=file.get_integer("Mass"),
        rating=parse_integer(file.split_count("Engine")[0], 'The rating in "Engine:"'),
        walk=file.get_integer("Walk MP"),
        jump=file.get_integer("Jump MP"),
        heat_sinks=parse_integer(file.split_count("Heat Sinks")[0], 'The number in "Heat Sinks:"'),
        armor={face: _parse_armor(file, key) for face, key in _ARMOR_KEYS.items()},
        layout={location: _parse_slots(file, location, resolver) for location in Location},
        year=file.get_text("Era"),
        systems=resolver.systems,
        clan_name=file.get_text("ClanName"),
    )
    if file.is_truncated:
        raise InvalidDataError("The file ends partway through its slots.")
    return assemble_design(blueprint)


def _parse_lines(lines: list[str]) -> _MtfFile:
    file = _MtfFile()
    block: Location | None = None
    in_prose = False
    for line in lines:
        key, value = _split_line(line)
        if key in _BLOCKS and not value:
            block = _open_block(file, _BLOCKS[key], in_prose)
        elif key:
            block = None
            # Prose continues over lines that can look like keys, until a new numeric key.
            is_new_number = key in _NUMBER_KEYS and value.isdigit() and key not in file.values
            in_prose = key in _PROSE_KEYS or (in_prose and not is_new_number)
            if not in_prose:
                file.values[key] = value
            elif _is_plausible_value(key, value):
                file.prose_values[key] = value
            if key == "version" and len(file.values) == 1:
                file.names.clear()
        elif block:
            file.blocks[block].append(line)
        elif file.values.keys() <= _HEADER_KEYS:
            file.names.append(line)
    file.is_truncated = block is not None and len(file.blocks[block]) < SLOT_COUNTS[block]
    return file


def _is_plausible_value(key: str, value: str) -> bool:
    """Return whether `key` and `value`, found within prose, may be data.

    `Cockpit: cramped`, for example, is only more prose.
    """
    if key in ("cockpit", "gyro"):
        return len(value) <= _MAX_VALUE_LENGTH and value.lower().endswith((key, "console"))
    return len(value) <= _MAX_VALUE_LENGTH and key not in ("chassis", "model", "clanname")


def _split_line(line: str) -> tuple[str, str]:
    """Return the key and value of `line`, or two empty strings. `Cargo:SIZE:2` has no key."""
    name, colon, value = line.partition(":")
    key = normalize_key(name)
    if colon and _KEY.fullmatch(key) and not normalize_key(value[:20]).startswith("size:"):
        return key, value.strip()
    return "", ""


def _open_block(file: _MtfFile, location: Location, in_prose: bool) -> Location | None:
    if location not in file.blocks:
        file.blocks[location] = []
        return location
    if in_prose:
        return None
    raise InvalidDataError(
        f"The {LOCATION_NAMES[location]} is listed twice. A file holds one design."
    )


def _create_resolver(file: _MtfFile, level: Level) -> GearResolver:
    kinds = [(system, file.split_count(system)[1]) for system in ("engine", "heat sinks")]
    kinds += [
        (key, file.get_text(key)) for key in ("structure", "myomer", "armor", "cockpit", "gyro")
    ]
    kinds += [("armor", file.get_text(key).rpartition(":")[0]) for key in _ARMOR_KEYS.values()]
    return GearResolver.from_systems(
        level, [file.get_text("Config")], file.get_text("TechBase"), kinds
    )


def _parse_armor(file: _MtfFile, key: str) -> int:
    """Return the armor points of `key`, which may follow an armor type and a colon."""
    return parse_integer(file.get_text(key).rpartition(":")[2], f'"{key}:"')


def _list_unknown_gear(file: _MtfFile, resolver: GearResolver) -> list[str]:
    slots = dict.fromkeys(
        line for location, lines in file.blocks.items() for line in lines[: SLOT_COUNTS[location]]
    )
    unknown = (
        line for line in slots if normalize_key(line) not in _EMPTY and not resolver.is_known(line)
    )
    return [sanitize_excerpt(line) for line in islice(unknown, _MAX_CAUSE_COUNT)]


def _parse_slots(file: _MtfFile, location: Location, resolver: GearResolver) -> list[Gear | None]:
    if location not in file.blocks:
        raise InvalidDataError(f'"{LOCATION_NAMES[location].title()}:" and its slots are missing.')
    count = SLOT_COUNTS[location]
    slots = [resolver.find_gear(line) for line in file.blocks[location][:count]]
    slots += [None] * (count - len(slots))
    is_standard_head = location is Location.HD and not resolver.systems.small_cockpit
    if is_standard_head and slots[3:5] == [Gear(Part.SENSORS), Gear(Part.LIFE_SUPPORT)]:
        # Some old files list the head's one free slot last, or not at all.
        slots.insert(3, slots.pop())
    return slots
