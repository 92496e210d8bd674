"""Resizing a scenario and replacing its maps, as a challenge requests."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from pydantic import ValidationError

from rules.board import Sheet
from rules.errors import InvalidDataError
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import Scenario
from scenarios.definition.sides import Force, Side
from scenarios.files.error_messages import format_scenario_errors
from scenarios.files.library import build_board, create_validated_config
from scenarios.files.writer import create_sheet_placements, relocate_side
from scenarios.opponent.bids import BATTLE_VALUE_PER_TON

RANDOM_MAP = "lot"
MIN_BATTLE_VALUE, MAX_BATTLE_VALUE = 500, 50_000


@dataclass(frozen=True, slots=True)
class ScenarioSize:
    """Overrides for a scenario's size. None keeps the scenario's value."""

    battle_value: int | None = None
    mechs: int | None = None  # the maximum count
    turns: int | None = None
    maps: tuple[str, ...] = ()  # keys or `RANDOM_MAP`, west to east
    turned: tuple[int, ...] = ()  # indexes of the rotated maps


def resize_scenario(
    config: MatchConfig, size: ScenarioSize, sheets: Sequence[Sheet] = ()
) -> MatchConfig:
    """Return `config` with `size` applied. `sheets` are the loaded `size.maps`.

    Raise `InvalidDataError` if the result is not playable.
    """
    scenario = config.scenario
    if scenario.has_bid:
        raise InvalidDataError(
            f"{scenario.name} has a bid, which sets its size. Skirmish, and any mission without "
            "a bid, can be sized."
        )
    if (size.battle_value or size.mechs) and not _list_picked_forces(scenario):
        raise InvalidDataError(
            f"{scenario.name} gives both sides their 'Mechs, so there are none to pick."
        )
    if max(size.turned, default=-1) >= len(sheets):
        raise InvalidDataError("To turn a map, name it as `map` or `second_map`.")
    try:
        return _apply_size(config, size, sheets)
    except InvalidDataError:
        if (len(sheets), len(scenario.board)) != (1, 2):
            raise
    # The scenario's regions refer to two sheets, so use the one map twice.
    return _apply_size(config, replace(size, turned=(0, 1) * bool(size.turned)), [*sheets] * 2)


def _apply_size(config: MatchConfig, size: ScenarioSize, sheets: Sequence[Sheet]) -> MatchConfig:
    scenario, board, placements = config.scenario, config.board, config.scenario.board
    if sheets:
        placements = tuple(create_sheet_placements([sheet.name for sheet in sheets], size.turned))
        # By letter, since two maps may share a name.
        lettered = [
            placement.model_copy(update={"sheet": placement.letter}) for placement in placements
        ]
        loaders = {
            placement.letter: _create_sheet_loader(sheet)
            for placement, sheet in zip(placements, sheets, strict=True)
        }
        board = build_board(lettered, loaders)
    sides = (relocate_side(side, config.board, board) for side in scenario.sides)
    changes = {
        "board": placements,
        "sides": tuple(_resize_side(scenario, side, size) for side in sides),
        "turns": size.turns or scenario.turns,
        "typical_turns": min(scenario.typical_turns, size.turns or scenario.typical_turns),
        "library": scenario.library or bool(size.battle_value),
    }
    try:
        resized = Scenario.model_validate(dict(scenario) | changes)
    except ValidationError as error:
        raise InvalidDataError(format_scenario_errors(error)) from None
    return replace(
        create_validated_config(resized, board, config.designs), attack_order=config.attack_order
    )


def _create_sheet_loader(sheet: Sheet) -> Callable[[], Sheet]:
    return lambda: sheet


def _list_picked_forces(scenario: Scenario) -> list[Force]:
    return [side.force for side in scenario.sides if side.picks_mechs]


def _get_battle_value_limit(force: Force) -> int | None:
    return force.battle_value or (force.tons and force.tons * BATTLE_VALUE_PER_TON)


def _resize_side(scenario: Scenario, side: Side, size: ScenarioSize) -> Side:
    """Return `side` with `size` applied.

    The larger side gets `size.battle_value`, and every other force keeps its ratio to that side.
    """
    max_battle_value = max(
        (_get_battle_value_limit(force) or 0 for force in _list_picked_forces(scenario)), default=0
    )

    def scale_force(force: Force) -> Force:
        if not size.battle_value:
            return force
        ratio = (
            (_get_battle_value_limit(force) or max_battle_value) / max_battle_value
            if max_battle_value
            else 1
        )
        return force.model_copy(
            update={"tons": None, "battle_value": round(ratio * size.battle_value)}
        )

    force = scale_force(side.force) if side.picks_mechs else side.force
    if size.mechs:
        force = force.model_copy(
            update={"most": size.mechs, "fewest": min(force.fewest, size.mechs)}
        )
    waves = tuple(
        wave.model_copy(update={"force": scale_force(wave.force)})
        if _get_battle_value_limit(wave.force)
        else wave
        for wave in side.reinforcements
    )
    return side.model_copy(update={"force": force, "reinforcements": waves})
