"""Checks that a thread's live prompt agrees with its match, from what a player can see."""

import re
from hashlib import sha256

from bot.background import pickling
from bot.background.render_queue import RenderQueue
from render.map_overlay import Picture
from scenarios.missions.victory import format_progress
from scenarios.model.view import View
from tests.cogs.server import list_components

DECISION_ACTIONS = ("open", "ready", "bid", "drop", "dm")


def hash_value(value):
    return sha256(repr(value).encode()).hexdigest()[:8]


def hash_positions(view):
    mechs = [(mech.tag, mech.hex, mech.facing, mech.prone, mech.fate) for mech in view.state.mechs]
    return hash_value((mechs, view.state.mission.markers, view.state.sight_blocks))


def describe_map(view):
    """Return a hash of the positions in `view`, then one of the rest that a map shows."""
    condition = [(sorted(mech.armor.items()), mech.heat) for mech in view.state.mechs]
    details = view.state.turn, view.state.phase, format_progress(view), condition
    return f"{hash_positions(view)} {hash_value(details)}"


def use_described_pictures(monkeypatch):
    """Replace each map with an empty file whose alt text is `describe_map` of its view."""

    def create_picture(drawing):
        view, *_ = getattr(drawing, "args", None) or [None]
        return Picture("map.jpg", b"", describe_map(view) if isinstance(view, View) else "other")

    async def draw_described_pictures(_, drawings, can_wait=False):
        pickling.serialize_job(drawings)  # must pickle, as for the render process
        return [drawing and create_picture(drawing) for drawing in drawings]

    monkeypatch.setattr(RenderQueue, "draw_pictures", draw_described_pictures)


def list_map_descriptions(post):
    return [file.description for file in post.message.attachments if file.filename == "map.jpg"]


def list_decision_ids(post):
    routes = (component["custom_id"].split("|") for component in list_components(post.message))
    return {int(route[3]) for route in routes if route[1] in DECISION_ACTIONS} - {0}


async def check_live_prompt(server, thread=None):
    """Assert that `thread` has one accurate live prompt, for exactly the awaited users."""
    thread = thread or server.thread
    repository = server.bot.match_repository
    player_view = await repository.load_player_view(
        await repository.find_match_id_by_thread(thread.id), None
    )
    view, match_info = player_view.view, player_view.match_info
    posts = server.spectator.list_posts(thread)
    prompts = [post for post in posts if "▶️" in post or list_decision_ids(post)]
    if view.state.result:
        assert prompts == [], "a finished match still prompts"
        return
    assert len(prompts) == 1, f"expected one live prompt: {prompts}"
    (prompt,) = prompts
    assert list_decision_ids(prompt) == {view.pending_decisions[0].id}, prompt
    assert ("⏸️" in prompt) == match_info.paused, prompt
    lines = [line for line in prompt.text.splitlines() if line.startswith("▶️")]
    assert len(lines) == len(view.pending_decisions), prompt
    for line, decision in zip(lines, view.pending_decisions, strict=True):
        check_waiting_line(line, match_info, decision.seat, server.bot.uptime_clock.wall_clock())
    if descriptions := list_map_descriptions(prompt):
        assert descriptions == [describe_map(view)], f"the map is out of date: {prompt}"
    elif view.state.mechs:
        *_, latest = (text for post in posts for text in list_map_descriptions(post))
        assert latest.split()[0] == hash_positions(view), f"the last map is out of date: {prompt}"


def check_waiting_line(line, match_info, seat_index, now):
    seat = match_info.seats[seat_index]
    expected_seats = [index for index in (seat_index, seat.proxy_seat) if index is not None]
    for index in expected_seats:
        assert match_info.seats[index].mention in line, line
    assert ("for them" in line) == (seat.proxy_seat is not None), line
    shown_deadlines = [int(seconds) for seconds in re.findall(r"<t:(\d+):R>", line)]
    assert len(shown_deadlines) == (seat.deadline is not None), line
    if shown_deadlines and max(shown_deadlines[0], seat.deadline) > now:
        assert abs(shown_deadlines[0] - seat.deadline) <= 61, f"due at {seat.deadline}: {line}"
