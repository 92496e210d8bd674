"""Simulated players who submit orders through slash commands and buttons."""

import asyncio
import sqlite3
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.hosted.seed_database import DATABASE_FILENAME, SeededMatch
from tests.fake_discord import FakeDiscord, Interaction, Message, User

_BUTTON_PRIORITY = ("Yes, I am sure", "Drop out", "Confirm", "Ready", "Suggest a force")
_CONFIRM_LABELS = _BUTTON_PRIORITY[:-1]
_MAX_CLICK_COUNT = 8
_UNCONFIRMED_COMMANDS = ("ready", "bid")


class OrderFailedError(Exception):
    """The bot rejected an order, or did not acknowledge one of its interactions in time."""


@dataclass
class PlayerPool:
    """The simulated players of one bot process."""

    discord: FakeDiscord
    directory: Path
    get_think_seconds: Callable[[], float] = float  # a player's delay before each action
    # Confirmation clicks that have no reply yet.
    pending_confirmations: set[Interaction] = field(default_factory=set)
    order_count: int = 0  # completed orders
    # By match id: a callback that the player awaits just before submitting an order.
    submit_gates: dict[int, Callable[[], Awaitable[None]]] = field(default_factory=dict)

    def query_database(self, sql: str, *values: object) -> list[Any]:
        """Return the rows of `sql`.

        The connection is read-only, so it cannot run crash recovery.
        """
        uri = f"{(self.directory / DATABASE_FILENAME).as_uri()}?mode=ro"
        with closing(sqlite3.connect(uri, uri=True)) as connection:
            return connection.execute(sql, values).fetchall()

    def list_awaited_seats(self, seeded_match: SeededMatch) -> list[int]:
        """Return the seats of the human players who have a pending decision in `seeded_match`."""
        sql = "SELECT seat FROM players WHERE match_id = ? AND user_id AND awaited IS NOT NULL"
        return [seat for (seat,) in self.query_database(sql, seeded_match.id)]

    def has_pending_posts(self) -> bool:
        return bool(self.query_database("SELECT 1 FROM posts LIMIT 1"))

    async def wait_for_empty_outbox(self) -> None:
        while self.has_pending_posts():  # noqa: ASYNC110
            await asyncio.sleep(0.02)

    async def submit_next_order(self, seeded_match: SeededMatch) -> Interaction:
        """Submit the next recorded order of `seeded_match`, or the panel's suggestion for it."""
        position = seeded_match.position
        if position.command == "move":
            user, prefix = seeded_match.get_user(position.seat), position.options["mech"][0]
            autocomplete = await self.discord.interactions.request_autocomplete(
                user, seeded_match.thread_id, "move", "mech", mech=prefix
            )
            await autocomplete.wait_for_reply()
        return await self.submit_order(
            seeded_match, position.seat, position.command, **position.options
        )

    async def submit_order(
        self, seeded_match: SeededMatch, seat: int, command: str = "orders", **options: str
    ) -> Interaction:
        """Run `command` as `seat` and use the controls of each reply until the order is accepted.

        Return the last interaction. Raise `OrderFailedError` on a rejection or timeout, or after
        `_MAX_CLICK_COUNT` steps.
        """
        user = seeded_match.get_user(seat)
        if command in _UNCONFIRMED_COMMANDS:
            await self.wait_for_gate(seeded_match)
        interaction = await self.discord.interactions.send_command(
            user, seeded_match.thread_id, command, **options
        )
        for _ in range(_MAX_CLICK_COUNT):
            message = await interaction.wait_for_reply()
            self.pending_confirmations.discard(interaction)
            if message is None or message.content.startswith("⛔"):
                raise OrderFailedError(
                    f"/{command} {options}: {message.content if message else 'late'}"
                )
            if message.content.startswith("✅"):
                self.order_count += 1
                return interaction
            await asyncio.sleep(self.get_think_seconds())
            if any(map(message.find_button, _CONFIRM_LABELS)):
                await self.wait_for_gate(seeded_match)
            interaction = await self._use_next_control(user, message)
        raise OrderFailedError(f"/{command} {options} led nowhere.")

    async def wait_for_gate(self, seeded_match: SeededMatch) -> None:
        if gate := self.submit_gates.pop(seeded_match.id, None):
            await gate()

    async def _use_next_control(self, user: User, message: Message) -> Interaction:
        """Click the highest-priority button of `message`, or else fill in its first
        unset select.
        """
        for label in _BUTTON_PRIORITY:
            if message.find_button(label):
                interaction = await self.discord.interactions.click_button(user, message, label)
                self.pending_confirmations |= {interaction} if label in _CONFIRM_LABELS else set()
                return interaction
        selects = (control for control in message.controls if "options" in control)
        select = next(
            select
            for select in selects
            if not any(option["default"] for option in select["options"])
        )
        values = [option["value"] for option in select["options"][: select["min_values"]]]
        return await self.discord.interactions.use_control(user, message, select, *values)

    async def play_to_end(self, seeded_match: SeededMatch) -> None:
        """Answer every decision in `seeded_match` until the match is over."""
        while not self.query_database(
            "SELECT 1 FROM matches WHERE id = ? AND phase = 'over'", seeded_match.id
        ):
            await asyncio.sleep(self.get_think_seconds())
            if seats := self.list_awaited_seats(seeded_match):
                await self.submit_order(seeded_match, seats[0])
