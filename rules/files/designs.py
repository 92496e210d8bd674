"""Selecting the reader for a design file by its extension."""

from collections.abc import Callable
from pathlib import PurePosixPath

from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.mtf import MAX_MTF_BYTES, read_mtf
from rules.files.ssw import MAX_SSW_BYTES, read_configurations, read_ssw

_FORMATS = {".mtf": (read_mtf, MAX_MTF_BYTES), ".ssw": (read_ssw, MAX_SSW_BYTES)}


def get_extension(name: str) -> str:
    """Return the lowercase extension of the file `name`.

    >>> get_extension("3039u/Atlas AS7-D.MTF ")
    '.mtf'
    """
    return PurePosixPath(name.strip()).suffix.lower()


def is_design(name: str) -> bool:
    return get_extension(name) in _FORMATS


def _get_format(name: str) -> tuple[Callable[[bytes, Level], Design], int]:
    if not is_design(name):
        raise InvalidDataError(
            f"This is not a design: its name must end in {' or '.join(_FORMATS)}."
        )
    return _FORMATS[get_extension(name)]


def get_max_design_bytes(name: str) -> int:
    """Return the size limit for a design file called `name`, or raise `InvalidDataError`."""
    return _get_format(name)[1]


def read_design_file(name: str, data: bytes, level: Level = Level.INTRODUCTORY) -> Design:
    """Return the design in the .mtf or .ssw file `data`, or raise `InvalidDataError`."""
    return _get_format(name)[0](data, level)


def read_all_designs(name: str, data: bytes, level: Level) -> list[Design]:
    """Return every design in `data`. An OmniMech's .ssw file has one per configuration."""
    if get_extension(name) == ".ssw":
        return read_configurations(data, level)
    return [read_design_file(name, data, level)]
