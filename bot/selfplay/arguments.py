"""Validate command-line arguments before any game is played."""

from argparse import Namespace
from dataclasses import replace
from pathlib import Path

from rules.errors import InvalidDataError
from rules.files.text import MEGABYTE, read_file_text
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import MoveOrder
from scenarios.engine.match_engine import create_match
from scenarios.files.library import load_built_in_scenarios, read_scenario
from scenarios.model.view import View
from scenarios.phases.bidding import get_bid_unit, get_max_opening_bid, get_min_bid
from scenarios.teams.seating import MAX_TEAM_SIZE, assign_alternating_teams

MAX_JOB_COUNT = 61  # the maximum process pool size on Windows


def load_config(name: str) -> MatchConfig:
    """Return the config for `name`, a built-in scenario key or the path of a scenario file.

    Raise `InvalidDataError` if the file is unreadable or invalid.
    """
    built_in = load_built_in_scenarios()
    if name in built_in:
        return built_in[name]
    try:
        with Path(name).open("rb") as file:
            data = file.read(MEGABYTE + 1)
    except OSError as error:
        keys = ", ".join(built_in)
        raise InvalidDataError(
            f"{name}: {error.strerror}. Give {keys} or a scenario file."
        ) from None
    try:
        return read_scenario(read_file_text(data, MEGABYTE))
    except InvalidDataError as error:
        raise InvalidDataError(f"{name}: {' '.join(str(error).split())}") from None


def apply_player_options(config: MatchConfig, args: Namespace) -> MatchConfig:
    player_count, movement = getattr(args, "players", 2), getattr(args, "movement", None)
    if not 2 <= player_count <= 2 * MAX_TEAM_SIZE:
        raise InvalidDataError(
            f"--players must be from 2 to {2 * MAX_TEAM_SIZE}, not {player_count}."
        )
    return replace(
        config,
        teams=assign_alternating_teams(player_count),
        movement=movement and MoveOrder(movement),
    )


def create_opening_view(config: MatchConfig) -> View:
    return create_match(config, "").get_view()


def check_bid(config: MatchConfig, amount: int) -> None:
    view = create_opening_view(config)
    if not config.scenario.has_bid:
        raise InvalidDataError(f"{config.scenario.name} has no bid.")
    min_bid, max_bid = get_min_bid(view), get_max_opening_bid(view)
    if not min_bid <= amount <= max_bid:
        raise InvalidDataError(
            f"A bid is from {min_bid} to {max_bid:,} {get_bid_unit(view)}, not {amount}."
        )


def check_counts(args: Namespace) -> None:
    if args.games < 1:
        raise InvalidDataError(f"--games must be 1 or more, not {args.games}.")
    if not 1 <= args.jobs <= MAX_JOB_COUNT:
        raise InvalidDataError(f"--jobs must be from 1 to {MAX_JOB_COUNT}, not {args.jobs}.")


def parse_side(config: MatchConfig, name: str) -> int:
    names = [side.name for side in config.scenario.sides]
    for index, side_name in enumerate(names):
        if side_name.casefold() == name.casefold():
            return index
    raise InvalidDataError(f"There is no side {name!r}. The sides are {' and '.join(names)}.")
