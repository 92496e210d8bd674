"""Reading uploaded designs. A worker process imports this, so keep its imports small."""

from dataclasses import dataclass, replace

from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.designs import read_design_file
from rules.files.text import sanitize_excerpt
from rules.files.zips import MAX_PATH_LENGTH, is_zip, read_zip
from scenarios.files.safe_names import sanitize_design_name
from scenarios.serialization.storage import dump_design


@dataclass(frozen=True, slots=True)
class AcceptedDesign:
    """A serialized design, with a sanitized name."""

    name: str
    tons: int
    body: str
    level: Level = Level.INTRODUCTORY


@dataclass(frozen=True, slots=True)
class CheckedDesign:
    file: str
    design: AcceptedDesign | None = None
    reason: str = ""  # the error message, if rejected


def check_design_file(
    file_name: str, data: bytes, level: Level = Level.INTRODUCTORY
) -> AcceptedDesign:
    """Return the design in `data`. Raise `InvalidDataError` with the cause if it is invalid."""
    return _accept_design(read_design_file(file_name, data, level))


def _accept_design(design: Design) -> AcceptedDesign:
    design = replace(design, name=sanitize_design_name(design.name))
    return AcceptedDesign(design.name, design.tons, dump_design(design), design.level)


def check_design_upload(
    file_name: str, data: bytes, level: Level = Level.INTRODUCTORY
) -> list[CheckedDesign]:
    """Return a result for one design file, or for each file in a zip.

    Raise `InvalidDataError` only if the zip itself is invalid.
    """
    if is_zip(file_name):
        return [_create_checked_design(path, result) for path, result in read_zip(data, level)]
    label = sanitize_excerpt(file_name, MAX_PATH_LENGTH)
    try:
        return [CheckedDesign(label, check_design_file(file_name, data, level))]
    except InvalidDataError as error:
        return [_create_checked_design(label, error)]


def _create_checked_design(path: str, result: Design | InvalidDataError) -> CheckedDesign:
    if isinstance(result, InvalidDataError):
        return CheckedDesign(path, reason=str(result))
    try:
        return CheckedDesign(path, _accept_design(result))
    except InvalidDataError as error:
        return _create_checked_design(path, error)
