"""`batchall check`: validate design, force, map and scenario files."""

import json
from argparse import ArgumentParser, Namespace, _SubParsersAction
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from bot.library.commands import run_with_library
from render.forces import add_designs_to_list, compute_force_value
from rules.battle_value import compute_battle_value
from rules.board import Terrain
from rules.design import Design
from rules.equipment.items import ITEMS
from rules.equipment.levels import Level
from rules.errors import InvalidDataError
from rules.files.board import parse_board_file
from rules.files.design_toml import load_built_in_designs
from rules.files.designs import get_extension, get_max_design_bytes, is_design, read_design_file
from rules.files.mul import MAX_MUL_BYTES, read_mul
from rules.files.text import decode_text, sanitize_excerpt
from rules.files.zips import MAX_ZIP_BYTES, is_zip
from scenarios.builder.force_import import import_force
from scenarios.builder.listings import DesignList
from scenarios.files.design_uploads import CheckedDesign, check_design_upload
from scenarios.files.safe_names import sanitize_design_name
from scenarios.files.uploads import MAX_BYTES_BY_SUFFIX, KnownFiles, pack_map, parse_sheet_file
from scenarios.serialization.storage import load_design

MAX_REASON_LENGTH = 4000  # enough to name every unit of a force
_SUPPORTED_EXTENSIONS = ", ".join((".mtf", ".ssw", ".zip", ".mul", *MAX_BYTES_BY_SUFFIX))

FileSummary = dict[str, str | int]

_COUNTED_TERRAINS = {
    "light_woods": Terrain.LIGHT_WOODS,
    "heavy_woods": Terrain.HEAVY_WOODS,
    "water": Terrain.WATER,
    "rough": Terrain.ROUGH,
}


def add_commands(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    help_text = "say whether design, force, map and scenario files can be used"
    parser = subparsers.add_parser(
        "check", help=help_text, description=f"{help_text.capitalize()}. Exits 1 if any is refused."
    )
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help=f"ending in {_SUPPORTED_EXTENSIONS}"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object a file")
    parser.add_argument(
        "--rules",
        choices=[level.value for level in Level],
        default=Level.INTRODUCTORY.value,
        help="the rules level that designs are checked against (default: introductory)",
    )
    parser.set_defaults(run=_run_check)


def _run_check(args: Namespace) -> int:
    has_rejection, checker = False, _FileChecker(args.files, Level(args.rules))
    for filename in args.files:
        try:
            verdict, reason, summary = "accept", "", checker.summarize_file(filename)
        except InvalidDataError as error:
            verdict, reason, summary = "refuse", sanitize_excerpt(str(error), MAX_REASON_LENGTH), {}
            has_rejection = True
        if args.json:
            print(json.dumps({"file": filename, "verdict": verdict, "reason": reason, **summary}))
        else:
            _print_result(filename, reason, summary)
    return int(has_rejection)


def _print_result(filename: str, reason: str, summary: FileSummary) -> None:
    summary_text = ", ".join(
        str(value) if key == "name" else f"{key.replace('_', ' ')} {value}"
        for key, value in summary.items()
    )
    outcome = f"refused. {reason}" if reason else f"accepted. {summary_text}"
    print(f"{sanitize_excerpt(filename, 1000)}: {outcome}")


class _FileChecker:
    """Validates a set of files. A scenario may reference the others, as if uploaded."""

    def __init__(self, filenames: list[str], level: Level = Level.INTRODUCTORY) -> None:
        self._filenames, self._level = filenames, level

    def summarize_file(self, filename: str) -> FileSummary:
        data = _read_file_bytes(filename)
        if is_design(filename):
            return _summarize_design(read_design_file(filename, data, self._level))
        if is_zip(filename):
            return _summarize_zip(check_design_upload(filename, data, self._level))
        if get_extension(filename) == ".toml":
            library_files = run_with_library(
                lambda library: library.load_referenced_files(decode_text(data)), KnownFiles({}, {})
            )
            return {
                "name": self._known_files.merge_over(library_files)
                .load_scenario(data)
                .scenario.name
            }
        if get_extension(filename) == ".mul":
            return self._summarize_force(data)
        return (
            _summarize_board(data)
            if get_extension(filename) == ".board"
            else _summarize_sheet(data)
        )

    def _summarize_force(self, data: bytes) -> FileSummary:
        entries = read_mul(data)
        designs = {**self._known_files.designs, **load_built_in_designs(Level.STANDARD)}
        known_designs = add_designs_to_list(designs, DesignList())
        if not all(entry.unit.design in designs for entry in entries):
            known_designs = add_designs_to_list(
                designs, run_with_library(lambda library: library.get_designs(), DesignList())
            )
        force = import_force(
            entries, known_designs, "check its .mtf with it, or add that to the library"
        )
        if force.problems:
            raise InvalidDataError(" ".join(force.problems))
        known_designs = add_designs_to_list(
            {design.name: design for design, _ in force.embedded_designs}, known_designs
        )
        return {
            "units": len(force.units),
            "battle_value": compute_force_value(force.units, known_designs),
        }

    @cached_property
    def _known_files(self) -> KnownFiles:
        maps: dict[str, bytes] = {}
        designs: dict[str, Design] = {}
        for filename in self._filenames:
            with suppress(InvalidDataError):  # reported when that file itself is checked
                if is_design(filename) or is_zip(filename):
                    admitted_designs = (
                        verdict.design
                        for verdict in check_design_upload(
                            filename, _read_file_bytes(filename), self._level
                        )
                        if verdict.design
                    )
                    designs |= {
                        admitted.name: load_design(admitted.body) for admitted in admitted_designs
                    }
                elif get_extension(filename) in (".board", ".sheet"):
                    packed = pack_map(
                        Path(filename).name, _read_file_bytes(filename), None, Terrain.CLEAR
                    )
                    maps[packed.name] = packed.body
        return KnownFiles(maps, designs)


def _read_file_bytes(filename: str) -> bytes:
    path = Path(filename)
    try:
        if path.is_dir():
            raise InvalidDataError("This is a folder. Name the files in it.")
        if not path.is_file():
            raise InvalidDataError(
                "This is not a plain file." if path.exists() else "There is no such file."
            )
        max_bytes = (MAX_BYTES_BY_SUFFIX | {".zip": MAX_ZIP_BYTES, ".mul": MAX_MUL_BYTES}).get(
            get_extension(filename)
        )
        if not (max_bytes or is_design(filename)):
            raise InvalidDataError(
                f"Unknown kind of file: its name must end in {_SUPPORTED_EXTENSIONS}."
            )
        with path.open("rb") as file:
            # One byte over the limit is enough for the parser to reject the file.
            return file.read((max_bytes or get_max_design_bytes(filename)) + 1)
    except OSError as error:
        raise InvalidDataError(f"The file cannot be read: {error.strerror}.") from None


def _summarize_zip(verdicts: list[CheckedDesign]) -> FileSummary:
    rejected = [verdict for verdict in verdicts if not verdict.design]
    if len(rejected) == len(verdicts):
        raise InvalidDataError(
            f"No design in it can be used. {rejected[0].file}: {rejected[0].reason}"
        )
    return {"designs": len(verdicts) - len(rejected), "refused": len(rejected)}


def _summarize_design(design: Design) -> FileSummary:
    sanitize_design_name(design.name)  # validates the name, as an upload does
    return {
        "name": design.name,
        "tons": design.tons,
        "walk": design.walk,
        "jump": design.jump,
        "sinks": design.heat_sinks,
        "armor": sum(design.armor.values()),
        "weapons": len(design.weapons)
        + sum(ITEMS[name].is_listed_as_weapon for name in design.items),
        "battle_value": compute_battle_value(design),
    }


def _summarize_board(data: bytes) -> FileSummary:
    survey = parse_board_file(data)
    sheet = survey.to_sheet("")
    counts = {key: survey.count_hexes(terrain) for key, terrain in _COUNTED_TERRAINS.items()}
    return {"width": sheet.width, "height": sheet.height, **counts}


def _summarize_sheet(data: bytes) -> FileSummary:
    sheet = parse_sheet_file(data)
    terrains = [tile.terrain for row in sheet.rows for tile in row]
    counts = {key: terrains.count(terrain) for key, terrain in _COUNTED_TERRAINS.items()}
    return {
        "name": sanitize_excerpt(sheet.name),
        "width": sheet.width,
        "height": sheet.height,
        **counts,
    }
