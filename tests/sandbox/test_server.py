"""Startup and shutdown of the sandbox's server."""

import asyncio
import re
import signal
import socket
import sys
from os import environ
from pathlib import Path

import aiohttp
import pytest

from bot.sandbox.server import SandboxError, open_sandbox, serve_sandbox
from tests.sandbox.demo_bot import DemoBot

ROOT = Path(__file__).parents[2]


async def test_the_database_is_temporary_and_the_bot_is_released():
    async with open_sandbox(DemoBot) as sandbox:
        bot = sandbox.guild.env.bot
        assert sandbox.database.exists()
        assert not bot.released
    assert bot.released
    assert not sandbox.database.parent.exists()


async def test_a_bot_that_fails_to_start_leaves_nothing_behind():
    created_bots = []

    class FailingBot(DemoBot):
        async def setup_hook(self):
            created_bots.append(self)
            raise RuntimeError("no migrations")

    with pytest.raises(RuntimeError, match="no migrations"):
        await serve_sandbox(FailingBot, port=0, open_browser=False)
    assert created_bots[0].released
    assert not created_bots[0].database.parent.exists()


async def test_the_bot_has_only_the_permissions_of_the_invite_link():
    async with open_sandbox(DemoBot) as sandbox:
        channel = sandbox.guild.env.bot.get_channel(sandbox.guild.channel.id)
        assert channel.permissions_for(channel.guild.me).value == 309237763072


async def test_a_port_in_use_gets_one_clear_line():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        with pytest.raises(SandboxError) as raised:
            await serve_sandbox(DemoBot, port=port, open_browser=False)
    assert str(raised.value) == f"Port {port} is already in use. Choose another with --port."


async def test_a_port_out_of_range_gets_one_clear_line():
    with pytest.raises(SandboxError, match="There is no port 70000"):
        await serve_sandbox(DemoBot, port=70000, open_browser=False)


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGTERM])
async def test_it_prints_its_url_and_stops_cleanly(tmp_path, stop_signal):
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-m", "tests.sandbox.demo_bot"),
        cwd=ROOT,
        env={**environ, "TMPDIR": str(tmp_path)},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
    )
    try:
        async with asyncio.timeout(60):
            line = (await process.stdout.readline()).decode()
            url = re.search(r"http://127\.0\.0\.1:\d+/\S+", line)[0]
            async with aiohttp.ClientSession() as session, session.get(url) as response:
                assert "Batchall sandbox" in await response.text()
            assert len(list(tmp_path.iterdir())) == 1
            process.send_signal(stop_signal)
            _, errors = await process.communicate()
    finally:
        if process.returncode is None:
            process.kill()
    assert process.returncode == 0
    assert b"Traceback" not in errors
    assert list(tmp_path.iterdir()) == []
