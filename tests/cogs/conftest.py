import shutil
from random import Random

import pytest

from bot.background import pickling
from bot.background.render_queue import RenderQueue
from bot.records.replay_renderer import ReplayRenderer
from db import schema
from render.map_overlay import Picture
from tests.cogs.fault_injection import slow_retries  # noqa: F401
from tests.cogs.match_setup import create_fixed_scenarios
from tests.cogs.server import open_server


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    """A database that is migrated once per session.

    Migration would be half of each test's setup.
    """
    path = tmp_path_factory.mktemp("empty") / "batchall.db"
    schema.prepare_database(path)
    return path


@pytest.fixture
async def server(tmp_path, empty_database):
    shutil.copy(empty_database, tmp_path)
    async with open_server(tmp_path / "batchall.db") as simulated_server:
        yield simulated_server


@pytest.fixture
def fixed_scenarios(monkeypatch):
    """Replace the built-in scenarios with those of `create_fixed_scenarios`."""
    monkeypatch.setattr("bot.content.catalogue.load_built_in_scenarios", create_fixed_scenarios)


@pytest.fixture(autouse=True)
def seeded_suggestions(monkeypatch):
    """Seed `secrets.token_bytes`, so that random suggestions are the same in every run."""
    rng = Random(0)
    monkeypatch.setattr("secrets.token_bytes", lambda size: rng.randbytes(size or 32))


@pytest.fixture(autouse=True)
def stub_pictures(request, monkeypatch):
    """Replace pictures with empty files, unless the test is marked `pictures`."""

    async def draw_stubs(_, drawings, can_wait=False):
        pickling.serialize_job(drawings)  # must pickle, as for the render process
        return [drawing and _create_stub_picture(drawing) for drawing in drawings]

    async def draw_stub_replay(_, match_id):
        return Picture("replay.gif", b"", "replay")

    if not request.node.get_closest_marker("pictures"):
        monkeypatch.setattr(RenderQueue, "draw_pictures", draw_stubs)
        monkeypatch.setattr(ReplayRenderer, "_render_replay", draw_stub_replay)


def _create_stub_picture(drawing):
    name = getattr(drawing, "func", drawing).__name__
    return Picture(
        {"render_overview": "map.jpg", "render_close_up": "close-up.jpg"}.get(
            name, "record-sheet.png"
        ),
        b"",
        name,
    )
