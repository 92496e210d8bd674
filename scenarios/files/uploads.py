"""Converting uploaded maps and scenarios for storage. A worker process imports this."""

import json
import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import partial

from rules.board import Sheet
from rules.design import Design
from rules.errors import InvalidDataError
from rules.files.board import MAX_BOARD_BYTES, FallbackTerrain, check_size, parse_board_file
from rules.files.design_names import make_design_key
from rules.files.designs import get_extension
from rules.files.sheet import read_sheet
from rules.files.text import MEGABYTE, read_file_text
from rules.notation import normalize_name
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import MAX_NAME_LENGTH
from scenarios.files.library import (
    SheetLoaders,
    load_built_in_scenarios,
    load_built_in_sheets,
    read_scenario,
)
from scenarios.files.safe_names import sanitize_name
from scenarios.serialization.codec import dump_canonical_json, parse_data, to_data
from scenarios.serialization.storage import dump_config, get_cached_parts, load_config
from scenarios.serialization.upgrades import FORMAT_VERSION

MAX_BYTES_BY_SUFFIX = {".board": MAX_BOARD_BYTES, ".sheet": MEGABYTE, ".toml": MEGABYTE}


class UploadKind(StrEnum):
    MAP = "map"
    SCENARIO = "scenario"


@dataclass(frozen=True, slots=True)
class PackedUpload:
    kind: UploadKind
    name: str
    body: bytes
    unsupported_terrain: Mapping[str, int] = field(default_factory=dict)  # replaced by the fallback
    size: tuple[int, int] = (0, 0)  # a map's width and height


@dataclass(frozen=True, slots=True)
class KnownFiles:
    """A server's maps and designs that a scenario may use, by name."""

    maps: Mapping[str, bytes]
    designs: Mapping[str, Design]
    name_changes: Mapping[str, str] = field(default_factory=dict)  # as for `DesignNameIndex`

    @property
    def sheets(self) -> SheetLoaders:
        return {name: partial(unpack_sheet, body) for name, body in self.maps.items()}

    def merge_over(self, other: KnownFiles) -> KnownFiles:
        """Return the union with `other`. Entries of `self` override those of the same name."""

        def merge_mappings[T](
            preferred: Mapping[str, T], fallback: Mapping[str, T], make_key: Callable[[str], str]
        ) -> dict[str, T]:
            used_keys = set(map(make_key, preferred))
            remaining = {
                name: value for name, value in fallback.items() if make_key(name) not in used_keys
            }
            return {**remaining, **preferred}

        return KnownFiles(
            merge_mappings(self.maps, other.maps, normalize_name),
            merge_mappings(self.designs, other.designs, make_design_key),
            {**other.name_changes, **self.name_changes},
        )

    def load_scenario(self, data: bytes, name: str | None = None) -> MatchConfig:
        """Parse the scenario file `data`. `name` overrides its name."""
        text = read_file_text(data, MAX_BYTES_BY_SUFFIX[".toml"])
        return read_scenario(text, self.sheets, self.designs, name, self.name_changes)


class UnsupportedTerrainError(InvalidDataError):
    """A map is valid except for terrain that needs a fallback."""


def get_max_upload_bytes(file_name: str) -> int:
    if get_extension(file_name) not in MAX_BYTES_BY_SUFFIX:
        raise InvalidDataError(
            "Send a MegaMek map ending in .board, or a scenario ending in .toml, or a .sheet."
        )
    return MAX_BYTES_BY_SUFFIX[get_extension(file_name)]


def parse_sheet_file(data: bytes) -> Sheet:
    sheet = read_sheet(read_file_text(data, MAX_BYTES_BY_SUFFIX[".sheet"]))
    check_size(sheet.width, sheet.height)
    return sheet


def pack_map(
    file_name: str, data: bytes, name: str | None, fallback_terrain: FallbackTerrain | None
) -> PackedUpload:
    """Parse and serialize a map. If `name` is None, a .board is named after `file_name`."""
    unsupported_terrain: Mapping[str, int] = {}
    if get_extension(file_name) == ".sheet":
        sheet = parse_sheet_file(data)
    else:
        survey = parse_board_file(data)
        try:
            sheet, unsupported_terrain = (
                survey.to_sheet(file_name, fallback_terrain),
                survey.unsupported_counts,
            )
        except InvalidDataError as error:
            raise UnsupportedTerrainError(str(error)) from None
    name = sanitize_map_name(name or sheet.name)
    value = {"format": FORMAT_VERSION, "value": to_data(replace(sheet, name=name))}
    body = zlib.compress(dump_canonical_json(value).encode())
    return PackedUpload(
        UploadKind.MAP, name, body, unsupported_terrain, (sheet.width, sheet.height)
    )


def sanitize_map_name(text: str) -> str:
    """
    >>> sanitize_map_name("16x17_*Lake*_Area.BOARD"), sanitize_map_name("Old Forest")
    ('16x17 Lake Area', 'Old Forest (custom)')
    """
    name = sanitize_name(
        sanitize_name(re.sub(r"(?i)\.(board|sheet)\s*$", "", text))[:MAX_NAME_LENGTH]
    )
    if not normalize_name(name):
        raise InvalidDataError("A map's name needs a letter or a digit. Give it one with `name`.")
    return _disambiguate_name(load_built_in_sheets(), name)


def _disambiguate_name(built_in: Iterable[str], name: str) -> str:
    """Append "(custom)" to `name` if it is in `built_in`, so that built-in names keep their
    meaning.
    """
    reserved_names = {normalize_name(built_in_name): built_in_name for built_in_name in built_in}
    return (
        f"{name[: MAX_NAME_LENGTH - 9]} (custom)"
        if normalize_name(name) in reserved_names
        else name
    )


def unpack_sheet(body: bytes) -> Sheet:
    return parse_data(Sheet, json.loads(zlib.decompress(body))["value"])


def pack_scenario(data: bytes, name: str | None, known_files: KnownFiles) -> PackedUpload:
    return pack_config(known_files.load_scenario(data, name))


def pack_config(config: MatchConfig) -> PackedUpload:
    built_in = load_built_in_scenarios()
    names = [*built_in, *(config.scenario.name for config in built_in.values())]
    name = _disambiguate_name(names, config.scenario.name)
    root, documents = dump_config(
        replace(config, scenario=config.scenario.model_copy(update={"name": name}))
    )
    value = {"format": FORMAT_VERSION, "root": root, "documents": documents}
    return PackedUpload(
        UploadKind.SCENARIO, name, zlib.compress(dump_canonical_json(value).encode())
    )


def unpack_config(body: bytes) -> MatchConfig:
    value = json.loads(zlib.decompress(body))
    root = value["documents"][value["root"]]
    return load_config(root, value["documents"].__getitem__, get_cached_parts(root))
