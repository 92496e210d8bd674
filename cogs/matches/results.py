"""The end of a match: its summary in the thread, its result in the channel, and the rematch."""

import asyncio
from functools import partial

from bot.client import Batchall
from bot.ladder import compute_ladder
from bot.records.export import export_record
from cogs.delivery.registry import register_post_renderer
from cogs.delivery.threads import require_text_channel
from cogs.delivery.tracked_posts import register_tracking
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    MAX_CONTENT_LENGTH,
    MAX_DESCRIPTION_LENGTH,
    MAX_FIELD_LENGTH,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.matches.posts import format_record_digests, load_post_events
from db.models import OutboxRow
from db.outbox import PostKind
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import PlayerView
from render.map_overlay import MapOverlay
from render.pictures import render_overview
from render.reporting.reports import format_report
from render.reporting.statistics import MatchStatistics
from render.reporting.summary import (
    collect_trails,
    format_closing_lines,
    format_fate_lines,
    format_final_result,
    format_proofs_file,
    format_seed_lines,
)
from render.text import truncate_lines
from rules.formatting import format_list

register_tracking(PostKind.RESULT, "match")


def _get_replay_key(player_view: PlayerView) -> tuple[int, str] | None:
    state = player_view.view.state
    was_played = state.turn and state.mechs and not (state.result and state.result.team_by_side)
    return (player_view.match_info.id, f"{state.seed_hash} {state.result}") if was_played else None


@register_post_renderer(PostKind.SUMMARY)
async def _render_summary(bot: Batchall, post: OutboxRow) -> MessageSpec:
    assert post.match_id is not None
    player_view = await bot.match_repository.load_player_view(post.match_id, None, post.number)
    (events, roll_buttons), match_info = await load_post_events(bot, post), player_view.match_info
    _, effective_events = await bot.match_repository.load_history(match_info.id)
    record = await export_record(bot.match_repository, match_info.id, post.number)
    # A match that has since been reopened has a different history.
    statistics = await asyncio.to_thread(
        MatchStatistics, player_view.view, effective_events if match_info.is_over else []
    )
    sections = {
        "Turning points": statistics.list_turning_points(),
        "The dice": list(statistics.iter_dice_lines()),
        "The match": format_closing_lines(player_view, effective_events),
    }
    buttons = (
        [Button("Fates and trails", build_custom_id("fates", match_info.id))]
        if player_view.view.state.mechs
        else []
    )
    buttons.append(
        Button("Hashes and proofs", build_custom_id("hashes", match_info.id, record.digest))
    )
    return MessageSpec(
        truncate_lines(
            [format_final_result(player_view), *format_report(player_view, events)],
            MAX_CONTENT_LENGTH,
        ),
        body=truncate_lines(list(statistics.iter_mech_lines()), MAX_DESCRIPTION_LENGTH * 2 // 3),
        fields=[
            (name, truncate_lines(lines, MAX_FIELD_LENGTH))
            for name, lines in sections.items()
            if lines
        ],
        replay=_get_replay_key(player_view) if match_info.is_over else None,
        files=record.files,
        rows=[[*buttons, *roll_buttons]],
        ping_user_ids=[seat.user_id for seat in match_info.seats if seat.user_id],
    )


@register_action("fates")
async def _handle_fates(context: InteractionContext, match_id: str) -> None:
    player_view = await context.load_player_view(match_id)
    _, effective_events = await context.bot.match_repository.load_history(player_view.match_info.id)
    picture = partial(
        render_overview, player_view.view, MapOverlay(trails=collect_trails(effective_events))
    )
    await context.show_message(
        MessageSpec(
            body=truncate_lines(
                format_fate_lines(player_view, effective_events), MAX_DESCRIPTION_LENGTH
            ),
            overview=picture,
        )
    )


@register_action("hashes")
async def _handle_hashes(context: InteractionContext, match_id: str, posted_digest: str) -> None:
    """Show the proofs. `posted_digest`, from the button, is the digest at the match's end."""
    player_view, record = (
        await context.load_player_view(match_id),
        await export_record(context.bot.match_repository, int(match_id)),
    )
    all_events, _ = await context.bot.match_repository.load_history(player_view.match_info.id)
    lines = [*format_seed_lines(all_events), *format_record_digests(record)]
    if record.digest != posted_digest:
        lines.append(
            f"-# It has changed since that summary, whose record's digest is `{posted_digest}`"
        )
    files = [(f"match-{match_id}-proofs.txt", format_proofs_file(player_view, all_events))]
    await context.show_message(MessageSpec("\n".join(lines), files=files))


@register_post_renderer(PostKind.RESULT)
async def _render_result(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    player_view = await bot.match_repository.load_player_view(post.details["match"], None)
    match_info = player_view.match_info
    if not match_info.is_over:  # it has been reopened meanwhile
        return None
    rating_changes = [
        f"{escape_markdown_line(entry.name)} {entry.rating} ({match.rating_change:+})"
        for entry in (
            await compute_ladder(bot.db, match_info.guild_id) if post.details["rated"] else ()
        )
        for match in entry.matches
        if match.id == match_info.id
    ]
    lines = [
        match_info.heading,
        "🛠️ **Corrected.** " * post.details["corrected"] + format_final_result(player_view),
    ]
    lines += [f"-# On the /ladder: {format_list(rating_changes)}."] if rating_changes else []
    rematch_buttons = (
        []
        if match_info.round and post.details["rated"]
        else [Button("Rematch", build_custom_id("rematch", match_info.id))]
    )
    replay = None if post.details["corrected"] else _get_replay_key(player_view)
    return MessageSpec("\n".join(lines), replay=replay, rows=[rematch_buttons])


@register_action("rematch")
async def _handle_rematch(context: InteractionContext, match_id: str) -> None:
    await context.bot.lobby.create_rematch(
        int(match_id), require_text_channel(context).id, context.member
    )
    await context.send_text("✅ Your challenge is posted. A thread opens when it is accepted.")


async def setup(bot: Batchall) -> None:
    """Do nothing: importing the module registers its handlers."""
