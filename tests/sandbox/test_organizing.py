"""An organizer's first steps, taken in Chromium against the real bot."""

import pytest

from bot.client import Batchall
from bot.sandbox.server import open_sandbox
from tests.cogs.test_uploads import TOWN_MAP
from tests.sandbox.driver import open_page

pytestmark = pytest.mark.slow


async def test_a_tournament_is_begun_on_an_uploaded_map_in_the_browser(tmp_path):
    (town := tmp_path / TOWN_MAP[0]).write_bytes(TOWN_MAP[1])
    async with open_sandbox(Batchall, port=0) as sandbox, open_page(sandbox.url) as page:
        await page.select_seat("Organizer")
        assert "@Judges" in await page.fill_line("channel", "/tournament organizers role:")
        await page.run_command("channel", "/tournament organizers role:@Judges")
        assert "@Judges" in await page.get_latest_text("channel")

        await page.select_seat("Erin")
        await page.run_command("channel", "/scenario upload", files={"file": town})
        await page.take_screenshot(tmp_path / "asked.png")
        await page.click_button("channel", "Play it as rough")
        await page.take_screenshot(tmp_path / "map.png")
        await page.run_command("channel", "/scenario export scenario:duel")
        file = await page.download_file("channel", tmp_path)
        file.write_text(file.read_text("utf-8").replace("broken-ridge", "Town"), "utf-8")
        await page.run_command("channel", "/scenario upload name:Brawl", files={"file": file})
        assert "Added the scenario Brawl" in await page.get_latest_text("channel")
        await page.take_screenshot(tmp_path / "scenario.png")

        await page.run_command("channel", "/tournament create name:Cup")
        for name in ("Carol", "Dave", "Erin"):
            await page.select_seat(name)
            await page.run_command("channel", "/tournament join")
        await page.run_command(
            "channel", "/round announce label:Round 1 first_day:Jan 1 scenario:Brawl"
        )
        await page.click_button("channel", "Post now")
        await page.take_screenshot(tmp_path / "round.png")
        assert "Town (A)" in await page.get_text("thread")
        assert "bye" in await page.get_text("channel")
        assert await page.list_errors() == []
