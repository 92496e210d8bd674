"""Render answered prompts, and posts whose events have been undone."""

from itertools import groupby

from bot.client import Batchall
from cogs.delivery.registry import register_post_renderer
from cogs.delivery.sent_posts import SentPost
from cogs.interactions.messages import MAX_CONTENT_LENGTH, MAX_DESCRIPTION_LENGTH, MessageSpec
from cogs.matches.posts import OVERFLOW_TEMPLATE, create_rolls_buttons, render_report
from db.models import OutboxRow
from db.outbox import PostKind
from readmodels.match_info import PlayerView
from render.match_text import format_turn_and_phase
from render.reporting.reports import format_report
from render.text import truncate_lines
from render.undo import format_strikethrough, format_undone
from rules.events import Event
from scenarios.model.events import PhaseBegan, Rewound


async def _load_player_view(bot: Batchall, match_id: int, number: int, step: int) -> PlayerView:
    return await bot.repairs.load_view_at_step(
        await bot.match_repository.load_player_view(match_id, None, number), step
    )


async def render_past_post(bot: Batchall, match_id: int, entry: SentPost) -> MessageSpec:
    """Return `entry` without its request for orders, and with its undone events struck out."""
    if entry.kind == PostKind.UNDONE:
        return MessageSpec(
            "-# ↩️ An organizer rewound the match here, and then took the rewind back."
        )
    player_view = await _load_player_view(bot, match_id, entry.number, entry.step)
    retained_counts, flagged_events = dict(entry.undone), list[tuple[bool, Event]]()
    for step in range(entry.since, entry.step + 1):
        events = list(enumerate(await bot.match_repository.load_step_events(match_id, step)))
        start = entry.span[0] if step == entry.since else 0
        end = entry.span[1] if step == entry.step else None
        retained_count = retained_counts.get(step, len(events))
        flagged_events += [(index >= retained_count, event) for index, event in events[start:end]]
    lines, roll_buttons = list[str](), []
    for is_undone, events_of_run in _split_runs(flagged_events):
        run_lines = format_report(player_view, events_of_run, omitted_types=Rewound)
        if run_lines and run_lines[0] in lines:  # the heading of a partly undone phase
            del run_lines[0]
        lines += format_strikethrough(run_lines) if is_undone else run_lines
        if not is_undone:
            roll_buttons = create_rolls_buttons(
                match_id, entry.since, entry.step, entry.span, events_of_run
            )
    state = player_view.view.state
    lines = lines or [f"-# {format_turn_and_phase(state.turn, state.phase)}"]
    if entry.kind == PostKind.REPORT:
        return render_report(lines, roll_buttons)
    if len(content := "\n".join(lines)) <= MAX_CONTENT_LENGTH:
        return MessageSpec(content, rows=[roll_buttons])
    return MessageSpec(
        body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH, OVERFLOW_TEMPLATE), rows=[roll_buttons]
    )


def _split_runs(flagged_events: list[tuple[bool, Event]]) -> list[tuple[bool, list[Event]]]:
    """Group events by their flag. Each group starts with the `PhaseBegan` that applies to it."""
    runs: list[tuple[bool, list[Event]]] = []
    phase: list[PhaseBegan] = []
    for flag, group in groupby(flagged_events, key=lambda pair: pair[0]):
        events = [*phase, *(event for _, event in group)]
        phase = [event for event in events if isinstance(event, PhaseBegan)][-1:]
        runs.append((flag, events))
    return runs


@register_post_renderer(PostKind.UNDONE)
async def _render_undone(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    assert post.match_id is not None
    assert post.number is not None
    events = await bot.match_repository.load_undone_events(post.match_id, post.number + 1)
    if not events:  # an organizer has cancelled the rewind
        return None
    # Use the position before the undo: the later one may lack 'Mechs that the events name.
    player_view = await bot.match_repository.load_player_view(post.match_id, None, post.number)
    lines = format_undone(player_view, post.details["seat"], events)
    return MessageSpec(truncate_lines(lines, MAX_CONTENT_LENGTH))
