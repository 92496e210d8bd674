import pytest

from tests.bot.harness import open_harness


@pytest.fixture
async def harness(tmp_path):
    async with open_harness(tmp_path / "batchall.db") as instance:
        yield instance
