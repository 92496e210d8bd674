"""Taps, posts and pictures per turn for a player who accepts every suggestion."""

import asyncio
from collections.abc import Sequence
from typing import Any

from benchmarks.hosted.environment import open_player_pool, run_bot
from benchmarks.hosted.games import load_recorded_games
from benchmarks.hosted.players import PlayerPool
from tests.fake_discord import CHANNEL_ID, Message, User

PLAYER = User(7, "Player")
SCENARIOS, TURN_COUNT = ("shiny-beast", "spread-out", "skirmish"), 8
# The first of these labels that a message has is clicked.
_BUTTON_PRIORITY = (
    *("Yes, I am sure", "Ready", "Drop out", "Confirm", "Plan all for me", "A"),
    *("Suggest a force", "Pick for me", "Bid…", "Pick and deploy", "Place", "Choose"),
    *("Possess", "Move", "Declare", "Next decision"),
)
_PLACE_ALL_LABEL = "Place all now"
_NEXT_PANEL_DELAY_SECONDS = 0.5  # for a receipt to be replaced by the next panel


def select_control(buttons: Sequence[str], selects: Sequence[dict[str, Any]]) -> list[str]:
    """Return a label from `buttons`, or a placeholder and option labels from `selects`.

    Return an empty list if no input is required.
    """
    if _PLACE_ALL_LABEL in buttons:
        return [_PLACE_ALL_LABEL]
    for preferred_label in _BUTTON_PRIORITY:
        for label in buttons:
            if label == preferred_label or (
                len(preferred_label) > 1 and label.startswith(preferred_label)
            ):
                return [label]
    for select in selects:
        if not any(option.get("default") for option in select["options"]):
            labels = [option["label"] for option in select["options"]]
            start = len(labels) * 2 // 3 if select["placeholder"] == "Your bid" else 0
            return [select["placeholder"], *labels[start:][: select["min_values"]]]
    return []


def measure() -> dict[str, float]:
    return asyncio.run(_collect_metrics())


async def _collect_metrics() -> dict[str, float]:
    """Return each per-turn mean of a practice match, taking the worst of `SCENARIOS`."""
    games_path, _ = await load_recorded_games()
    async with open_player_pool(games_path, []) as pool, run_bot(pool):
        pool.discord.limits.enforced = False
        runs = [
            await _measure_practice_match(pool, match_id, scenario_key)
            for match_id, scenario_key in enumerate(SCENARIOS, 1)
        ]
    worst = (round(max(values), 1) for values in zip(*runs, strict=True))
    return dict(zip(("posts_per_turn", "pictures_per_turn", "taps_per_turn"), worst, strict=True))


async def _measure_practice_match(
    pool: PlayerPool, match_id: int, scenario_key: str
) -> list[float]:
    await (
        await pool.discord.interactions.send_command(
            PLAYER, CHANNEL_ID, "practice", scenario=scenario_key
        )
    ).wait_for_reply()
    ((thread_id,),) = pool.query_database("SELECT thread_id FROM matches WHERE id = ?", match_id)
    posts, tap_count = pool.discord.state.ensure_channel(thread_id).messages, 0
    counts: dict[int, tuple[int, int, int]] = {}  # totals at the start of each turn
    message = None
    while True:
        await _wait_until_idle(pool, match_id)
        ((turn, phase),) = pool.query_database(
            "SELECT turn, phase FROM matches WHERE id = ?", match_id
        )
        if phase == "over":
            break
        counts.setdefault(turn, (len(posts), sum(post.picture_count for post in posts), tap_count))
        if turn > TURN_COUNT:
            break
        if not (message and _choose_message_tap(message)):
            message = next(post for post in reversed(posts) if "▶️" in post.content)
        message, tap_count = await _tap_message(pool, message), tap_count + 1
    last_turn = max(counts)
    return [
        (end_count - start_count) / (last_turn - 1)
        for start_count, end_count in zip(counts[1], counts[last_turn], strict=True)
    ]


async def _wait_until_idle(pool: PlayerPool, match_id: int) -> None:
    computer_awaited_sql = (
        "SELECT 1 FROM players WHERE match_id = ? AND user_id IS NULL AND awaited NOT NULL"
    )
    while pool.query_database(computer_awaited_sql, match_id) or pool.has_pending_posts():  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    await asyncio.sleep(_NEXT_PANEL_DELAY_SECONDS)


def _choose_message_tap(message: Message) -> list[str]:
    enabled_controls = [control for control in message.controls if not control.get("disabled")]
    buttons = [control["label"] for control in enabled_controls if "label" in control]
    return select_control(
        buttons, [control for control in enabled_controls if "options" in control]
    )


async def _tap_message(pool: PlayerPool, message: Message) -> Message | None:
    label, *option_labels = _choose_message_tap(message)
    control = next(
        candidate
        for candidate in message.controls
        if label in (candidate.get("label"), candidate.get("placeholder"))
    )
    values = [
        option["value"] for option in control.get("options", ()) if option["label"] in option_labels
    ]
    return await (
        await pool.discord.interactions.use_control(PLAYER, message, control, *values)
    ).wait_for_reply()
