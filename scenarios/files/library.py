"""Reading scenario files, and the scenarios and sheets that come with Batchall."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from typing import Any

from pydantic import ValidationError

from rules.board import Board, Sheet
from rules.design import Design
from rules.equipment.levels import Level, RulesLevel
from rules.errors import InvalidDataError, UserError
from rules.files.board import check_size
from rules.files.design_toml import load_built_in_designs, load_standard_designs, read_design
from rules.files.sheet import read_sheet
from rules.files.text import sanitize_excerpt
from rules.notation import normalize_name, parse_hex
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import Scenario, SheetPlacement
from scenarios.definition.sides import Force, NearZone, PresetMech, RegionZone, Reinforcement, Side
from scenarios.files.error_messages import format_scenario_errors, format_suggestion
from scenarios.files.normalize import GEAR, normalize_line, parse_scenario_data
from scenarios.files.playable import check_playable
from scenarios.files.safe_names import MAX_DESIGN_NAME_LENGTH, sanitize_name
from scenarios.missions.checks import check_marker_count, iter_parts, iter_validation_errors
from scenarios.missions.regions import expand_region_names

MAX_CUSTOM_DESIGN_COUNT = 50

# Sheet loaders by name. A sheet is loaded only if the scenario uses it.
SheetLoaders = Mapping[str, Callable[[], Sheet]]


_DATA_DIRECTORY = files("scenarios").joinpath("data")


@cache
def load_built_in_sheets() -> dict[str, Sheet]:
    paths = sorted(_DATA_DIRECTORY.joinpath("sheets").iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".sheet"): read_sheet(path.read_text("utf-8")) for path in paths}


def read_built_in_text(key: str) -> str:
    return _DATA_DIRECTORY.joinpath(f"{key}.toml").read_text("utf-8")


@cache
def load_built_in_scenarios() -> dict[str, MatchConfig]:
    """Return the built-in scenarios by key, such as `spread-out`, with missions last."""
    names = sorted(path.name for path in _DATA_DIRECTORY.iterdir() if path.name.endswith(".toml"))
    keys = [name.removesuffix(".toml") for name in names]
    configs = {key: read_scenario(read_built_in_text(key)) for key in keys}
    return dict(sorted(configs.items(), key=lambda pair: pair[1].scenario.is_mission))


def read_scenario(
    text: str,
    sheets: SheetLoaders | None = None,
    designs: Mapping[str, Design] | None = None,
    name: str | None = None,
    name_changes: Mapping[str, str] = {},
) -> MatchConfig:
    """Parse and validate the scenario file `text`.

    It may use `sheets` and `designs` in addition to the built-in ones. `name` overrides its name.
    `name_changes` is as for `DesignNameIndex`. Raise `InvalidDataError` naming the invalid field.
    """
    known_designs = {
        **load_built_in_designs(Level.STANDARD),
        **(designs or {}),
        **load_standard_designs(),
    }
    data = parse_scenario_data(text, _add_built_in_sheets(sheets), known_designs, name_changes)
    if isinstance(name := name or data.get("name"), str):
        data["name"] = sanitize_name(normalize_line(name))
    try:
        scenario = Scenario.model_validate(data)
    except ValidationError as error:
        raise InvalidDataError(format_scenario_errors(error)) from None
    if not normalize_name(scenario.name):
        raise InvalidDataError("name: it needs a letter or a digit.")
    return create_validated_config(scenario, build_board(scenario.board, sheets), known_designs)


def create_validated_config(
    scenario: Scenario, board: Board, known_designs: Mapping[str, Design]
) -> MatchConfig:
    """Return the config for `scenario`.

    Raise `InvalidDataError` if it is not playable on `board` with `known_designs`.
    """
    custom_designs = _read_custom_designs(scenario)
    for message in iter_validation_errors(scenario, board):
        raise InvalidDataError(message)
    listed_designs = _collect_listed_designs(scenario, {**known_designs, **custom_designs})
    sides = tuple(
        _resolve_group_locations(f"sides.{index}", side, scenario, board)
        for index, side in enumerate(scenario.sides)
    )
    designs = load_built_in_designs(scenario.rules_level) | custom_designs | listed_designs
    config = MatchConfig(scenario.model_copy(update={"sides": sides}), board, designs)
    for name, design in (custom_designs | listed_designs).items():
        if reason := RulesLevel(scenario.rules_level).get_rejection_reason(design):
            raise InvalidDataError(
                f'rules_level: {name} cannot be played, since {reason}. Say "standard".'
            )
    check_marker_count(config)
    check_playable(config)
    return config


def apply_rules_level(config: MatchConfig, level: RulesLevel) -> MatchConfig:
    """Return `config` at `level`. Raise `InvalidDataError` if it is not playable at that level."""
    config = replace(
        config, level=level, designs=load_built_in_designs(level.level) | dict(config.designs)
    )
    for given_mech in (
        mech for _, group in config.scenario.deployment_groups for mech in group.mechs
    ):
        if reason := RulesLevel(level.level).get_rejection_reason(
            config.designs[given_mech.design]
        ):
            raise InvalidDataError(
                f"This scenario gives a side the {given_mech.design}, and {reason}."
            )
    check_playable(config)
    return config


def _add_built_in_sheets(sheets: SheetLoaders | None) -> SheetLoaders:
    built_in = load_built_in_sheets()
    return {**{key: partial(built_in.__getitem__, key) for key in built_in}, **(sheets or {})}


def build_board(placements: Sequence[SheetPlacement], uploaded: SheetLoaders | None) -> Board:
    sheets = _add_built_in_sheets(uploaded)
    for index, placement in enumerate(placements):
        if placement.sheet not in sheets:
            raise InvalidDataError(
                f"board.{index}.sheet: there is no map {sanitize_excerpt(placement.sheet)!r}. "
                f"{format_suggestion(placement.sheet, sheets)} Upload a map before its scenario."
            )
    placements = sorted(placements, key=lambda placement: placement.row)
    rows = [placement.row for placement in placements]
    if missing_rows := set(range(1, rows[-1])) - set(rows):
        raise InvalidDataError(f"board: no sheet has row = {min(missing_rows)}.")
    loaded_sheets = {name: sheets[name]() for name in {placement.sheet for placement in placements}}
    try:
        board = Board(
            tuple(
                (
                    placement.letter,
                    loaded_sheets[placement.sheet].rotate_half_turn()
                    if placement.turned
                    else loaded_sheets[placement.sheet],
                )
                for placement in placements
            ),
            tuple(rows.index(row) for row in range(2, rows[-1] + 1)),
        )
        check_size(board.width, board.height)
    except InvalidDataError as error:
        raise InvalidDataError(f"board: {error}") from None
    return board


def _read_custom_designs(scenario: Scenario) -> dict[str, Design]:
    """Parse the designs that `scenario` defines. One overrides a server design of the same name."""
    if len(scenario.designs) > MAX_CUSTOM_DESIGN_COUNT:
        raise InvalidDataError(f"designs: the limit is {MAX_CUSTOM_DESIGN_COUNT}.")
    custom_designs = {}
    for name, table in scenario.designs.items():
        if not normalize_name(name) or len(name) > MAX_DESIGN_NAME_LENGTH:
            raise InvalidDataError(
                f"designs.{sanitize_excerpt(name)}: a name needs a letter or a digit, and "
                "has at most "
                f"{MAX_DESIGN_NAME_LENGTH} characters."
            )
        if normalize_name(name) in map(normalize_name, load_standard_designs()):
            raise InvalidDataError(f"designs.{name}: a Standard Design has that name.")
        _check_gear(f"designs.{name}.gear", table.get("gear"))
        try:
            custom_designs[name] = read_design(name, table)
        except InvalidDataError as error:
            raise InvalidDataError(f"designs.{error}") from None
    return custom_designs


def _check_gear(field_path: str, gear: Any) -> None:
    for location, items in gear.items() if isinstance(gear, dict) else ():
        for item in items if isinstance(items, list) else ():
            if isinstance(item, str) and item not in GEAR:
                raise InvalidDataError(
                    f"{field_path}.{sanitize_excerpt(location)}: {sanitize_excerpt(item)!r} is "
                    "not Introductory equipment. "
                    f"{format_suggestion(item, GEAR)}"
                )


def _collect_listed_designs(
    scenario: Scenario, known_designs: Mapping[str, Design]
) -> dict[str, Design]:
    listed = {}
    for field_path, part in iter_parts(scenario.sides, "sides"):
        key, names = "designs", part.designs if isinstance(part, Force) else ()
        if isinstance(part, PresetMech):
            key, names = "design", (part.design,)
        for name in names:
            if name not in known_designs:
                raise InvalidDataError(
                    f"{field_path}.{key}: there is no design {sanitize_excerpt(name)!r}. "
                    f"{format_suggestion(name, known_designs)}"
                )
            listed[name] = known_designs[name]
    return listed


def _resolve_group_locations[Group: (Side, Reinforcement)](
    field_path: str, group: Group, scenario: Scenario, board: Board
) -> Group:
    """Return `group` with canonical hex labels, and with region names in its zone expanded."""

    def normalize_hex_label(field_name: str, name: str) -> str:
        try:
            return board.format_hex(parse_hex(board, name))
        except UserError as error:
            raise InvalidDataError(f"{field_path}.{field_name}.hex: {error}") from None

    zone = group.zone
    if isinstance(zone, NearZone):
        zone = zone.model_copy(update={"hex": normalize_hex_label("zone", zone.hex)})
    elif isinstance(zone, RegionZone):
        zone = zone.model_copy(update={"place": expand_region_names(zone.place, scenario.places)})
    given_mechs = tuple(
        mech.model_copy(
            update={"hex": mech.hex and normalize_hex_label(f"mechs.{index}", mech.hex)}
        )
        for index, mech in enumerate(group.mechs)
    )
    changes: dict[str, object] = {"zone": zone, "mechs": given_mechs}
    if isinstance(group, Side):
        changes["reinforcements"] = tuple(
            _resolve_group_locations(f"{field_path}.reinforcements.{index}", wave, scenario, board)
            for index, wave in enumerate(group.reinforcements)
        )
    return group.model_copy(update=changes)
