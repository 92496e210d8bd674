"""MegaMek's published designs, read in place."""

from functools import cache
from zipfile import ZipFile

from rules.equipment.levels import Level
from rules.files.mtf import read_mtf
from tests.external_files import get_standard_directory
from tests.reference.cases import parse_cases


def load_cases(name):
    return parse_cases((get_standard_directory() / f"{name}.jsonl").read_bytes())


@cache
def load_unit_files():
    with ZipFile(get_standard_directory() / "unit_files.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist() if name.endswith(".mtf")}


@cache
def load_design(path):
    return read_mtf(load_unit_files()[path], Level.STANDARD)


def list_playable_paths():
    return [line["file"] for line in load_cases("designs") if "expect" in line]
