"""Seeded random walks over the real bot.

BATCHALL_WALKS sets how many long walks `make test-slow` runs, or their range, such as 100-200.
"""

import os

import pytest

from tests.cogs.prompt_checks import use_described_pictures
from tests.cogs.walk.walker import RandomWalk

SHORT_STEP_COUNT, LONG_STEP_COUNT = 20, 60
LONG_SEEDS = range(*map(int, os.environ.get("BATCHALL_WALKS", "6").split("-")))


@pytest.fixture
def run_walk(server, error_log, stub_pictures, monkeypatch):
    use_described_pictures(monkeypatch)

    async def run_seeded_walk(seed, step_count):
        guests = [await server.add_member(name) for name in ("Carol", "Dave")]
        users = [server.alice, server.bob, server.organizer, *guests]
        walk = RandomWalk(server, users, seed, error_log)
        try:
            await walk.run_steps(step_count)
        finally:
            print("\n".join(walk.log))  # pytest shows it if the walk fails

    return run_seeded_walk


@pytest.mark.parametrize("seed", range(1000, 1003))
async def test_a_short_walk_breaks_no_invariant(run_walk, seed):
    await run_walk(seed, SHORT_STEP_COUNT)


@pytest.mark.slow
@pytest.mark.parametrize("seed", LONG_SEEDS)
async def test_a_long_walk_breaks_no_invariant(run_walk, seed):
    await run_walk(seed, LONG_STEP_COUNT)
