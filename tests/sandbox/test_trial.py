"""The Trial of Possession against the computer, played by taps in Chromium at a phone's width."""

import os

import pytest

from benchmarks.taps import select_control
from bot.client import Batchall
from bot.sandbox.server import open_sandbox
from tests.sandbox.driver import open_page

pytestmark = pytest.mark.slow

TURN_COUNT = 12 if os.environ.get("BATCHALL_THOROUGH") else 1


async def test_a_clan_force_is_bid_for_picked_and_played(tmp_path):
    async with (
        open_sandbox(Batchall, port=0) as sandbox,
        open_page(sandbox.url, width=400, height=1500) as page,
    ):
        await page.run_command("channel", "/practice scenario:trial-of-possession")
        await page.run_command("thread", "/floor tons:6000 opening:7000")
        await page.click_button("thread", "Confirm")
        await page.click_button("thread", "Ready")
        match_repository = sandbox.guild.env.bot.match_repository
        while (
            view := (await match_repository.load_player_view(1, None)).view
        ).pending_decisions and view.state.turn <= TURN_COUNT:
            await page.run_command("thread", "/orders")
            decision = view.pending_decisions[0]
            while (
                decision
                in (await match_repository.load_player_view(1, None)).view.pending_decisions
            ):
                await page.take_screenshot(tmp_path / f"{view.state.turn}-{decision.kind}.png")
                await page.click_button(
                    "thread", select_control(await page.list_buttons("thread"), [])[0]
                )
        assert view.state.team_by_side[view.scenario.bid_side] == 0
        await page.take_screenshot(tmp_path / "end.png")
        await page.run_command("thread", "/sheet name:C1")
        await page.take_screenshot(tmp_path / "sheet.png")
        assert not await page.list_errors()
