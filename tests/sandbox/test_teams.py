"""Two against two, played by taps in Chromium at a phone's width."""

import os

import pytest

from benchmarks.taps import select_control
from bot.client import Batchall
from bot.sandbox.server import open_sandbox
from tests.sandbox.driver import open_page

pytestmark = pytest.mark.slow

PLAYERS = ("Alice", "Bob", "Carol", "Dave")
TURN_COUNT = 60 if os.environ.get("BATCHALL_THOROUGH") else 1


async def test_four_players_take_seats_and_play_a_turn(tmp_path):
    async with (
        open_sandbox(Batchall, port=0) as sandbox,
        open_page(sandbox.url, width=400, height=860) as page,
    ):
        await page.run_command("channel", "/challenge team_size:2")
        for name, team in (("Bob", 2), ("Carol", 1), ("Dave", 2)):
            await page.select_seat(name)
            await page.take_screenshot(tmp_path / "seats.png")
            await page.click_button("channel", f"Join team {team}")
        match_repository = sandbox.guild.env.bot.match_repository
        while (
            view := (await match_repository.load_player_view(1, None)).view
        ).pending_decisions and view.state.turn <= TURN_COUNT:
            decision = view.pending_decisions[0]
            await page.select_seat(PLAYERS[decision.seat])
            await page.run_command("thread", "/orders")
            while (
                decision
                in (await match_repository.load_player_view(1, None)).view.pending_decisions
            ):
                await page.take_screenshot(tmp_path / f"{decision.kind}-{decision.seat}.png")
                await page.click_button(
                    "thread", select_control(await page.list_buttons("thread"), [])[0]
                )
        await page.take_screenshot(tmp_path / "thread.png")
        if view.pending_decisions:
            await page.click_button("thread", "Team")
            await page.take_screenshot(tmp_path / "team.png")
            assert "(captain)" in await page.get_latest_text("thread")
        else:
            assert "Turning points" in await page.get_latest_text("thread")
        assert not await page.list_errors()
