"""Run `batchall` as a child process connected to the fake Discord server."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from bot.settings import VARIABLE_NAMES

_SCRIPT = Path(__file__).with_name("batchall.py")
_OUTPUT_BUFFER_BYTES = 1 << 26  # large, so that a long log never blocks the bot


class BotProcess:
    def __init__(self, process: asyncio.subprocess.Process) -> None:
        self.process = process

    async def read_line(self) -> str:
        assert self.process.stdout
        return (await self.process.stdout.readline()).decode()

    async def wait_for_exit(
        self, stop_signal: signal.Signals | None = None
    ) -> tuple[int | None, str, str]:
        """Send `stop_signal`, if any, and wait for the process and its children to exit.

        Return the exit code, stdout and stderr.
        """
        if stop_signal == signal.SIGINT:
            os.killpg(self.process.pid, stop_signal)  # as a terminal does for Ctrl-C
        elif stop_signal:
            self.process.send_signal(stop_signal)
        output, errors = await self.process.communicate()
        return self.process.returncode, output.decode(), errors.decode()


@asynccontextmanager
async def spawn_process(
    address: str, directory: Path, arguments: Sequence[str], settings: Mapping[str, str]
) -> AsyncIterator[BotProcess]:
    inherited_environment = {
        name: value
        for name, value in os.environ.items()
        if name.upper() not in VARIABLE_NAMES and not name.upper().endswith("_PROXY")
    }
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", str(_SCRIPT), address, *arguments),
        cwd=directory,
        env={**inherited_environment, **settings},
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        limit=_OUTPUT_BUFFER_BYTES,
        start_new_session=True,
    )
    try:
        yield BotProcess(process)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        await process.wait()
