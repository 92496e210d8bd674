"""Run by `.ci/wheel`, in an environment that has only the wheel."""

import asyncio
import sys
from pathlib import Path

import aiohttp

import bot
from bot.client import Batchall
from bot.sandbox.server import open_sandbox


async def main() -> None:
    async with open_sandbox(Batchall, port=0) as sandbox, aiohttp.ClientSession() as web:
        async with web.get(sandbox.url) as page:
            assert "<script" in await page.text()
        guild = sandbox.guild
        player = guild.seats[0].member
        await player.slash(guild.channel, "practice", scenario="spread-out")
        briefing, *_, computer_ready = guild.channel.threads[0].history(viewer=player)
        assert briefing.attachments[0].size > 100_000
        assert "is ready" in computer_ready.content


if __name__ == "__main__":
    assert Path(bot.__file__).is_relative_to(sys.prefix), bot.__file__
    asyncio.run(main())
    print("The installed wheel works.")
