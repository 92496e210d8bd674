"""Seed a database with live matches, each a copy of a recorded game and its history."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from random import Random

from benchmarks.hosted.games import IDLE_GAME_ID, Position, Row
from bot.matches.seat_assignment import COMPUTER_NAME
from db.database import Database
from tests.fake_discord import User

DATABASE_FILENAME = "batchall.db"
_CLEARED_CLOCK_COLUMNS = dict.fromkeys(("since", "deadline", "expires_at", "remind_at"))


@dataclass(frozen=True)
class SeededMatch:
    """A match in the seeded database, starting at `position`."""

    id: int
    position: Position
    is_practice: bool = False

    @property
    def thread_id(self) -> int:
        return 10_000 + self.id

    def get_user(self, seat: int) -> User:
        number = 2 * self.id + seat
        return User(100_000 + number, f"Player {number}")


def sample_matches(positions: Sequence[Position], count: int) -> list[SeededMatch]:
    """Return `count` matches that cycle through the boards, each at a random position.

    Decision kinds are therefore as frequent as in real play. The result for a smaller `count` is a
    prefix of that for a larger one.
    """
    random = Random(3025)
    positions_by_game = [
        list(game_positions)
        for game_id, game_positions in groupby(positions, lambda position: position.game)
        if game_id != IDLE_GAME_ID
    ]
    return [
        SeededMatch(index + 1, random.choice(positions_by_game[index % len(positions_by_game)]))
        for index in range(count)
    ]


def create_practice_matches(
    positions: Sequence[Position], game_ids: Sequence[int], first_id: int
) -> list[SeededMatch]:
    """Return a practice match for each of `game_ids`, at the human player's first move."""
    move_positions = [
        position for position in positions if position.seat == 0 and position.command == "move"
    ]
    start_positions = [
        next(position for position in move_positions if position.game == game_id)
        for game_id in game_ids
    ]
    return [
        SeededMatch(match_id, start, True)
        for match_id, start in enumerate(start_positions, first_id)
    ]


async def seed_database(
    directory: Path, games_path: Path, seeded_matches: Sequence[SeededMatch]
) -> None:
    db = Database(directory / DATABASE_FILENAME)
    await db.migrate_schema()
    await db.close()
    with closing(sqlite3.connect(db.path)) as connection:
        connection.execute("ATTACH ? AS games", [str(games_path)])
        with connection:
            for table_name in ("documents", "memos"):
                connection.execute(
                    f"INSERT OR REPLACE INTO {table_name} SELECT * FROM games.{table_name}"
                )
            for seeded_match in seeded_matches:
                _insert_match(connection, seeded_match)
                _copy_history(connection, seeded_match)


def _insert_match(connection: sqlite3.Connection, seeded_match: SeededMatch) -> None:
    _insert_row(
        connection,
        "matches",
        seeded_match.position.match_row
        | {"id": seeded_match.id, "thread_id": seeded_match.thread_id},
    )
    for row in seeded_match.position.player_rows:
        user = seeded_match.get_user(row["seat"])
        row = row | {"match_id": seeded_match.id, "user_id": user.id, "name": user.name}
        if seeded_match.is_practice:
            row |= _CLEARED_CLOCK_COLUMNS | (
                {"user_id": None, "name": COMPUTER_NAME} if row["seat"] else {}
            )
        _insert_row(connection, "players", row)
    # Record an earlier post, so that the outbox dispatcher does not give the thread low priority.
    destination_row = {
        "address": seeded_match.thread_id,
        "last_message_id": 1,
        "holds_clock": False,
        "told": "{}",
    }
    _insert_row(connection, "mailboxes", destination_row)


def _insert_row(connection: sqlite3.Connection, table_name: str, row: Row) -> None:
    placeholders = ", ".join("?" * len(row))
    connection.execute(
        f"INSERT INTO {table_name} ({', '.join(row)}) VALUES ({placeholders})", list(row.values())
    )


def _copy_history(connection: sqlite3.Connection, seeded_match: SeededMatch) -> None:
    for table_name in ("orders", "snapshots"):
        columns = [column[1] for column in connection.execute(f"PRAGMA table_info({table_name})")]
        values = ", ".join("?" if column == "match_id" else f'"{column}"' for column in columns)
        connection.execute(
            f"INSERT INTO {table_name} SELECT {values} FROM games.{table_name} "
            "WHERE match_id = ? AND number <= ?",
            (seeded_match.id, seeded_match.position.game, seeded_match.position.number),
        )
