"""Games recorded once through the referee. Their positions seed databases of any size."""

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from bot.matches.lobby import create_match_row
from bot.matches.referee import Referee
from bot.matches.repository import MatchRepository
from bot.member import Member
from bot.selfplay.game import GameSetup, play_game
from bot.timing.uptime import UptimeClock
from db.database import Database
from db.models import MatchOptions
from rules.board import Sheet
from rules.moves.plan import plan_move
from scenarios.definition.match_config import AttackOrder, MatchConfig
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Bid, DropOut, MoveMech, Order, PlanAhead, Ready
from scenarios.model.secret import compute_digest
from scenarios.model.view import View
from tests.fake_discord import GUILD_ID

BOARD_COUNT, MAX_TURN_COUNT = 20, 40
IDLE_GAME_ID = BOARD_COUNT + 1  # no 'Mech moves or fires, so all its turns are equivalent
_ROOT = Path(__file__).parents[2]

Row = dict[str, Any]


@dataclass(frozen=True)
class Position:
    """A game's state after order `number`, and the command that starts its next order."""

    game: int
    number: int
    turn: int
    seat: int
    command: str
    options: dict[str, str]
    match_row: Row
    player_rows: list[Row]

    @property
    def decision_kind(self) -> str:
        return str(self.player_rows[self.seat]["awaited"])


def _create_sheet_variant(sheet: Sheet, variant_index: int) -> Sheet:
    """Return a variant of `sheet`, unique to `variant_index`, with the same terrain counts."""
    shift, is_flipped = variant_index % sheet.height, variant_index >= sheet.height
    rows = sheet.rows[shift:] + sheet.rows[:shift]
    return replace(
        sheet, name=f"{sheet.name} {variant_index}", rows=rows[::-1] if is_flipped else rows
    )


def _create_config(board_index: int) -> MatchConfig:
    """Return the config for `board_index`. Scenarios alternate; every fifth uses book order."""
    config = load_built_in_scenarios()[("shiny-beast", "spread-out")[board_index % 2]]
    sheets = tuple(
        (letter, _create_sheet_variant(sheet, board_index // 2))
        for letter, sheet in config.board.sheets
    )
    attack_order = AttackOrder.BOOK if board_index % 5 == 4 else AttackOrder.SEALED
    return replace(config, board=replace(config.board, sheets=sheets), attack_order=attack_order)


def _iter_computer_orders(config: MatchConfig, seed: int) -> Iterator[tuple[int, Order]]:
    return (
        (step.seat, step.order) for step in play_game(GameSetup(config, uses_queues=False), seed)
    )


def _iter_default_orders(config: MatchConfig, seed: int) -> Iterator[tuple[int, Order]]:
    match = match_engine.create_match(config, f"dice {seed}")
    while not match.state.result:
        seat = match.get_view().pending_decisions[0].seat
        order = create_default_order(match.get_view(seat), "entropy")
        match = match_engine.apply_order(match, seat, order).match
        yield seat, order


def _get_command_for_order(view: View, order: Order) -> tuple[str, dict[str, str]]:
    """Return the slash command and options for `order`. Complex orders use the `/orders` panel."""
    match order:
        case Ready():
            return "ready", {}
        case Bid(amount=tons):
            return "bid", {"tons": str(tons)}
        case DropOut():
            return "dropout", {}
        case MoveMech(move=move) if not (move.ram or move.leaves_play):
            end, options = plan_move(view.battlefield, move).end, {"mech": move.mech}
            if end.hex != view.battlefield[move.mech].hex:
                options |= {"to": view.board.format_hex(end.hex), "facing": end.facing.name}
            return "move", options
    return "orders", {}


async def _record_game(
    referee: Referee,
    config: MatchConfig,
    game_id: int,
    orders: Iterable[tuple[int, Order]],
    max_turns: int,
) -> list[Position]:
    members = Member(1, "One"), Member(2, "Two")
    row = create_match_row(
        GUILD_ID, game_id, members, MatchOptions(config.scenario.name, config.attack_order)
    )
    row.id = game_id
    async with referee.open_transaction() as session:
        await referee.open_match(session, row, config)
    positions = []
    with closing(sqlite3.connect(referee.db.path)) as connection:
        connection.row_factory = sqlite3.Row
        for seat, order in orders:
            if not isinstance(order, PlanAhead):
                view = (
                    await referee.match_repository.load_player_view(game_id, members[seat].id)
                ).view
                (match,) = connection.execute("SELECT * FROM matches WHERE id = ?", [game_id])
                if match["turn"] > max_turns:
                    break
                players = connection.execute("SELECT * FROM players WHERE match_id = ?", [game_id])
                position_fields = game_id, match["latest"], match["turn"], seat
                rows = dict(match), [dict(player) for player in players]
                positions.append(
                    Position(*position_fields, *_get_command_for_order(view, order), *rows)
                )
            await referee.submit_order(game_id, seat + 1, order)
    return positions


async def play_games(
    path: Path, game_ids: Iterable[int], max_turns: int = MAX_TURN_COUNT
) -> list[Position]:
    """Record `game_ids` in a database at `path`, one board per id. Return all their positions."""
    db = Database(path)
    uptime = UptimeClock(db, time.time)
    await db.migrate_schema()
    await uptime.start()
    positions = []
    for game_id in game_ids:
        referee = Referee(MatchRepository(db, uptime), partial("dice {}".format, game_id))
        config = _create_config((game_id - 1) % BOARD_COUNT)
        orders = (_iter_default_orders if game_id == IDLE_GAME_ID else _iter_computer_orders)(
            config, game_id
        )
        positions += await _record_game(referee, config, game_id, orders, max_turns)
    await db.close()
    return positions


async def load_recorded_games() -> tuple[Path, list[Position]]:
    """Return the path of the recorded games' database, and their positions.

    Recording takes a minute, so the result is cached until this file or a migration changes.
    """
    sources = [Path(__file__), *sorted(_ROOT.glob("db/migrations/versions/*.py"))]
    directory = (
        _ROOT
        / "build"
        / f"games-{compute_digest(''.join(path.read_text() for path in sources))[:12]}"
    )
    games_path, index_path = directory / "games.db", directory / "positions.json"
    if not index_path.exists():
        for partial_file in directory.glob("*"):
            partial_file.unlink()
        positions = await play_games(games_path, range(1, IDLE_GAME_ID + 1))
        index_path.write_text(json.dumps([vars(position) for position in positions]))
    return games_path, [Position(**fields) for fields in json.loads(index_path.read_text())]
