"""Discovery and parsing of designs and maps in a MegaMek installation, directory or zip."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bot.library.archives import MAX_FILE_BYTES, READ_ERRORS, ArchiveWalker, SourceFile
from render.forces import create_listing
from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.board import FallbackTerrain
from rules.files.design_names import (
    NAME_CHANGES_FILENAME,
    get_built_in_keys,
    make_design_key,
    read_name_changes,
)
from rules.files.designs import get_extension, read_all_designs
from rules.notation import normalize_name
from scenarios.files.safe_names import sanitize_design_name
from scenarios.files.uploads import pack_map
from scenarios.serialization.storage import dump_design

STANDARD_SHEET_SIZE = (16, 17)
_RELEVANT_EXTENSIONS = (".mtf", ".ssw", ".board", ".blk")
_UNSUPPORTED_RULES_PATTERN = re.compile(
    r": not in the (?:Introductory rules|Standard rules that Batchall plays)"
)

Row = dict[str, Any]


@dataclass
class LibraryContents:
    designs: dict[str, Row] = field(default_factory=dict)  # by key
    maps: dict[str, Row] = field(default_factory=dict)
    name_changes: dict[str, str] = field(default_factory=dict)  # by the old name's key
    rejections: list[tuple[str, str]] = field(default_factory=list)  # (path, reason)

    @property
    def rejection_counts(self) -> list[tuple[str, int]]:
        """The generalized rejection reasons with their counts, most frequent first."""
        return Counter(_normalize_reason(reason) for _, reason in self.rejections).most_common()


def find_files(path: Path, exit_stack: ExitStack) -> list[SourceFile]:
    """Return the relevant files under `path`. `exit_stack` closes the opened zips.

    Official files sort first, because the first file with a given name takes precedence.
    """
    if not path.exists():
        raise InvalidDataError(f"There is nothing at {path}.")
    paths = filter(Path.is_file, path.rglob("*")) if path.is_dir() else [path]
    root_directory = path if path.is_dir() else path.parent
    disk_files = (
        SourceFile(
            file_path.relative_to(root_directory).as_posix(), partial(_open_binary, file_path)
        )
        for file_path in paths
    )
    files = sorted(
        ArchiveWalker(_is_relevant, exit_stack).walk_files(disk_files),
        key=lambda file: ("unofficial" in file.path.lower(), file.path),
    )
    if not files:
        raise InvalidDataError(
            f"{path} holds no .mtf, .ssw or .board file. Name a folder, or a .zip."
        )
    return files


def _open_binary(path: Path) -> IO[bytes]:
    return path.open("rb")


def _get_filename(path: str) -> str:
    return PurePosixPath(path.replace("\\", "/")).name


def _is_name_changes(path: str) -> bool:
    return _get_filename(path).lower() == NAME_CHANGES_FILENAME


def _is_relevant(path: str) -> bool:
    return get_extension(path) in _RELEVANT_EXTENSIONS or _is_name_changes(path)


def read_files(
    files: Iterable[SourceFile], fallback_terrain: FallbackTerrain | None
) -> LibraryContents:
    contents = LibraryContents()
    for file in files:
        try:
            _add_file(contents, file, fallback_terrain)
        except InvalidDataError as error:
            contents.rejections.append((file.path, str(error)))
    return contents


def _add_file(
    contents: LibraryContents, file: SourceFile, fallback_terrain: FallbackTerrain | None
) -> None:
    if file.rejection_reason:
        raise InvalidDataError(file.rejection_reason)
    if _is_name_changes(file.path):
        contents.name_changes = read_name_changes(_read_file_bytes(file)) | contents.name_changes
        return
    is_map = get_extension(file.path) == ".board"
    rows = contents.maps if is_map else contents.designs
    for row in [_read_map_row(file, fallback_terrain)] if is_map else _read_design_rows(file):
        if not is_map and row["key"] in get_built_in_keys():
            contents.rejections.append((file.path, "It is built in already."))
        elif rows.setdefault(row["key"], row) is not row:
            contents.rejections.append((file.path, "An earlier file has the same name."))


def _read_file_bytes(file: SourceFile) -> bytes:
    try:
        with file.open() as source:
            return source.read(MAX_FILE_BYTES + 1)  # enough for any parser to reject it
    except READ_ERRORS:
        raise InvalidDataError(
            "It cannot be read: it is damaged, locked or has a password."
        ) from None


def _read_design_rows(file: SourceFile) -> list[Row]:
    if get_extension(file.path) == ".blk":
        raise InvalidDataError("It is a vehicle, or something else that is not a 'Mech.")
    return list(
        map(_create_design_row, read_all_designs(file.path, _read_file_bytes(file), Level.STANDARD))
    )


def _create_design_row(design: Design) -> Row:
    design = replace(design, name=sanitize_design_name(design.name))
    body = zlib.compress(dump_design(design).encode())
    return asdict(create_listing(design)) | {"key": make_design_key(design.name), "body": body}


def _read_map_row(file: SourceFile, fallback_terrain: FallbackTerrain | None) -> Row:
    packed = pack_map(_get_filename(file.path), _read_file_bytes(file), None, fallback_terrain)
    is_standard = packed.size == STANDARD_SHEET_SIZE and not packed.unsupported_terrain
    return {
        "key": normalize_name(packed.name),
        "name": packed.name,
        "is_standard": is_standard,
        "body": packed.body,
    }


def _normalize_reason(reason: str) -> str:
    """Return `reason` without its file-specific details.

    >>> _normalize_reason("building (86 hexes), swamp (2 hexes): not in the Introductory rules.")
    'building: not in the Introductory rules'
    """
    if regex_match := _UNSUPPORTED_RULES_PATTERN.search(reason):
        first_item = reason[: regex_match.start()].split(", ")[0]
        return re.sub(r" \(\d+ hex(es)?\)$", "", first_item) + regex_match[0]
    return re.sub(r"\d+", "N", reason.partition(": ")[0]).rstrip(".")
