"""A round's posts: its announcement, its pairings, each pair's thread, and its end."""

import logging
from collections.abc import Sequence

import discord

from bot.client import Batchall
from bot.member import Member
from bot.timing.time_zones import format_zone_name
from bot.tournament.notices import NoticeKind, PairingBlocker
from bot.tournament.own_match import end_after_withdrawal
from bot.tournament.pairing_blockers import find_blocker
from bot.tournament.snapshot import PairingSystem, TournamentSnapshot
from cogs.arguments.match_options import OPTIONS_LINE_COLUMNS, format_options_line
from cogs.delivery.registry import register_after_send_hook, register_post_renderer
from cogs.delivery.threads import create_message_thread, format_thread_name
from cogs.delivery.tracked_posts import register_refresher, register_tracking
from cogs.interactions.access import add_organizer_pings
from cogs.interactions.error_codes import TOO_MANY_EDITS, UNKNOWN_MESSAGE
from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    PRIMARY,
    SUCCESS,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.interactions.rendering import render_message
from cogs.matches.posts import render_briefing
from cogs.tournament.dashboard import format_proposals
from cogs.tournament.schedule_text import format_blocked_round, get_round_dates
from db.models import OutboxRow, Pairing, Round, RoundStage
from db.outbox import PostKind
from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from render.notes import quote_lines
from render.text import format_count, format_relative_time, truncate_lines, truncate_text
from rules.formatting import format_list

log = logging.getLogger(__name__)

# These lines record how the pairings were made, so a refresh preserves them.
_MANUAL_PAIRING_PREFIX, _PROVISIONAL_PREFIX = (
    "-# Set by an organizer",
    "-# Made without the results",
)

for _kind in (NoticeKind.HELD, NoticeKind.PAIRINGS, NoticeKind.REVIEW):
    register_tracking(_kind, "round")


async def render_announcement(bot: Batchall, round_: Round) -> MessageSpec:
    if round_.stage == RoundStage.CANCELLED:
        return MessageSpec(f"~~{get_round_dates(round_)}~~ This round was called off.")
    config = await bot.lobby.build_config(round_.guild_id, round_.options)
    scenario = f"The scenario is **{escape_markdown_line(config.scenario.name)}**."
    if round_.tournament_id:
        name = (await bot.tournament_service.load_snapshot(round_.tournament_id)).tournament.name
        scenario = f"**{escape_markdown_line(name)}**. {scenario}"
    else:
        scenario += " Use /challenge to play it."
    lines = [
        f"## 📣 {get_round_dates(round_)}",
        scenario,
        *([truncate_text(quote_lines(round_.note), 1400)] if round_.note else []),
        f"-# It ends {format_relative_time(round_.ends_at)}, at midnight "
        f"({escape_markdown_line(format_zone_name(round_.time_zone))}). "
        + format_options_line(round_.options),
    ]
    return render_briefing("\n".join(lines), config)


async def _load_round(bot: Batchall, post: OutboxRow) -> Round:
    return await bot.round_service.load_round(post.details["round"])


async def _load_snapshot(bot: Batchall, round_: Round) -> TournamentSnapshot:
    assert round_.tournament_id
    return await bot.tournament_service.load_snapshot(round_.tournament_id)


@register_post_renderer(PostKind.ROUND)
async def _render_announcement_post(bot: Batchall, post: OutboxRow) -> MessageSpec:
    return await render_announcement(bot, await _load_round(bot, post))


@register_after_send_hook(PostKind.ROUND)
async def _save_announcement_id(bot: Batchall, post: OutboxRow, message_id: int) -> None:
    await bot.round_service.record_announcement(post.details["round"], message_id)


@register_post_renderer(NoticeKind.CORRECTION)
async def _render_correction(bot: Batchall, post: OutboxRow) -> MessageSpec:
    round_, changed_fields = await _load_round(bot, post), set(post.details["changed"])
    organizer_mention = format_mention(post.details["by"])
    if round_.stage == RoundStage.CANCELLED:
        return MessageSpec(f"📣 {organizer_mention} has called off **{get_round_dates(round_)}**.")
    lines = [f"📣 A correction by {organizer_mention} to **{get_round_dates(round_)}**."]
    if "label" in changed_fields:
        lines.append("That is its new label.")
    if changed_fields & {"first_day", "last_day"}:
        lines.append(f"Those are its new days, so it ends {format_relative_time(round_.ends_at)}.")
    if "scenario" in changed_fields:
        title = await bot.lobby.get_title(round_.guild_id, round_.options)
        lines.append(f"The scenario is **{escape_markdown_line(title)}**.")
    if changed_fields & OPTIONS_LINE_COLUMNS:
        lines.append(format_options_line(round_.options))
    if "note" in changed_fields:
        lines.append(quote_lines(round_.note) or "The note is withdrawn.")
    return MessageSpec("\n".join(lines))


@register_after_send_hook(NoticeKind.CORRECTION)
async def _edit_announcement(bot: Batchall, post: OutboxRow, _: int) -> None:
    round_ = await _load_round(bot, post)
    if round_.message_id is None:
        return
    rendered = await render_message(bot.render_queue, await render_announcement(bot, round_))
    message = bot.get_partial_messageable(post.destination_id).get_partial_message(
        round_.message_id
    )
    try:
        await message.edit(**rendered.to_edit_kwargs())
    except discord.HTTPException as error:
        if error.code not in (UNKNOWN_MESSAGE, TOO_MANY_EDITS):
            raise
        log.info(
            "Round %d's announcement cannot be edited, so only the correction says so.", round_.id
        )


@register_post_renderer(NoticeKind.HELD)
async def _render_pairing_blocked(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    round_, blocker = await _load_round(bot, post), PairingBlocker(post.details["why"])
    if round_.stage != RoundStage.ANNOUNCED:
        return None
    snapshot, now = await _load_snapshot(bot, round_), bot.uptime_clock.wall_clock()
    # A timer may fire slightly early, and the blocker may have cleared while this post was pending.
    if blocker not in (
        find_blocker(snapshot, round_, now),
        find_blocker(snapshot, round_, now + 1),
    ):
        return None
    text = f"⏳ {format_blocked_round(snapshot, round_, blocker)}"
    if blocker is PairingBlocker.EARLIER_ROUND:
        return MessageSpec(text)
    buttons = []
    if blocker is PairingBlocker.RESULTS:
        buttons = [
            Button("Dashboard", build_custom_id("dashboard", round_.tournament_id)),
            Button("Pair on provisional results…", build_custom_id("provisional", round_.id)),
        ]
    elif blocker in (PairingBlocker.FIRST_DAY, PairingBlocker.SIGN_UP, PairingBlocker.LAST_ENTRIES):
        buttons = [
            Button("Sign up", build_custom_id("join", round_.tournament_id), SUCCESS),
            Button("Pair now…", build_custom_id("provisional", round_.id)),
        ]
    spec = MessageSpec(text, rows=[buttons])
    if blocker is PairingBlocker.FIRST_DAY:
        return spec  # no organizer action is needed
    return await add_organizer_pings(bot, round_.guild_id, spec)


def _format_player(name: str, user_id: int | None) -> str:
    """Format `name` with its mention, since Discord may show a mention as an unknown user."""
    return (
        f"{escape_markdown_line(name)} ({format_mention(user_id)})"
        if user_id
        else escape_markdown_line(name)
    )


def format_pairing(snapshot: TournamentSnapshot, pairing: Pairing) -> str:
    first, *second = (
        escape_markdown_line(snapshot.entrants[player].name) for player in pairing.players
    )
    return f"{first} v {second[0]}" if second else f"{first} has a bye"


@register_post_renderer(NoticeKind.PAIRINGS)
async def _render_pairings_post(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    round_ = await _load_round(bot, post)
    if round_.stage == RoundStage.CANCELLED:
        return None
    snapshot, notes = await _load_snapshot(bot, round_), []
    pairings = snapshot.list_pairings(round_)
    manual_lines = [
        format_pairing(snapshot, pairing)
        for pairing in pairings
        if pairing.id in post.details["by_hand"]
    ]
    # disclosed, since an organizer may be playing
    if manual_lines and snapshot.tournament.system != PairingSystem.BY_HAND:
        manual_text = (
            "all of them" if len(manual_lines) == len(pairings) else "; ".join(manual_lines)
        )
        notes.append(truncate_text(f"{_MANUAL_PAIRING_PREFIX}: {manual_text}.", 700))
    if provisional_count := post.details["provisional"]:
        notes.append(
            f"{_PROVISIONAL_PREFIX} of {format_count(provisional_count, 'earlier match')}, where "
            "play goes on."
        )
    return await _render_pairings(bot, snapshot, round_, notes)


@register_refresher(NoticeKind.PAIRINGS)
async def _refresh_pairings(bot: Batchall, round_id: int, content: str) -> MessageSpec:
    round_ = await bot.round_service.load_round(round_id)
    notes = [
        line
        for line in content.splitlines()
        if line.startswith((_MANUAL_PAIRING_PREFIX, _PROVISIONAL_PREFIX))
    ]
    return await _render_pairings(bot, await _load_snapshot(bot, round_), round_, notes)


async def _render_pairings(
    bot: Batchall, snapshot: TournamentSnapshot, round_: Round, notes: list[str]
) -> MessageSpec:
    pairings = snapshot.list_pairings(round_)
    byes = [snapshot.entrants[pairing.first_id] for pairing in pairings if not pairing.second_id][
        :20
    ]
    lines = [
        f"**Pairings for {escape_markdown_line(round_.label)}.** Each pair's thread opens below."
    ]
    if byes:
        names = format_list(_format_player(entrant.name, entrant.user_id) for entrant in byes)
        lines.append(f"A bye, which scores 1: {names}.")
    if pending_approvals := await bot.reserves.approvals.list_pending(snapshot.tournament.id):
        lines.append(
            f"-# Reserves left out of this round, as not yet approved: {len(pending_approvals)}."
        )
    if unpaired_names := [
        escape_markdown_line(snapshot.entrants[player].name)
        for player in snapshot.list_unpaired_ids(round_)
    ]:
        lines.append(
            truncate_text(f"Not playing in this round: {format_list(unpaired_names)}.", 400)
        )
    lines += notes
    pairing_lines = [format_pairing(snapshot, pairing) for pairing in pairings if pairing.second_id]
    body = truncate_lines(pairing_lines, MAX_DESCRIPTION_LENGTH, "…and {} more, below.")
    return MessageSpec(
        "\n".join(lines), body=body, ping_user_ids=[entrant.user_id for entrant in byes]
    )


@register_post_renderer(NoticeKind.TABLE)
async def _render_pair_post(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    pending_match = await bot.match_opener.find_pending_pairing(post.details["pairing"])
    if pending_match is None:
        return None
    return _render_pair(pending_match.round.label, pending_match.players)


@register_refresher(NoticeKind.TABLE)
async def _refresh_pair_post(bot: Batchall, match_id: int, _: str) -> MessageSpec:
    match_info = (await bot.match_repository.load_player_view(match_id, None)).match_info
    assert match_info.round
    players = [Member(seat.user_id, seat.raw_name) for seat in match_info.seats]
    return _render_pair(match_info.round.label, players)


def _render_pair(label: str, players: Sequence[Member]) -> MessageSpec:
    # The players are pinged in the thread, which also adds them to it.
    names = " v ".join(_format_player(player.name, player.id) for player in players)
    return MessageSpec(f"⚔️ {escape_markdown_line(label)}: {names}")


@register_after_send_hook(NoticeKind.TABLE)
async def _open_pair_thread(bot: Batchall, post: OutboxRow, message_id: int) -> None:
    pending_match = await bot.match_opener.find_pending_pairing(post.details["pairing"])
    if pending_match is None:
        return
    channel = bot.get_partial_messageable(
        post.destination_id, guild_id=pending_match.round.guild_id
    )
    name = format_thread_name(
        pending_match.round.label, *(member.name for member in pending_match.players)
    )
    try:
        thread_id = await create_message_thread(channel.get_partial_message(message_id), name)
    except discord.HTTPException as error:
        if error.code != UNKNOWN_MESSAGE:
            raise
        await bot.match_opener.enqueue_pairing_post(pending_match, post.destination_id)
    else:
        await bot.match_opener.open_match(pending_match, thread_id)


@register_after_send_hook(NoticeKind.NEW_END)
async def _wake_round_scheduler(bot: Batchall, _: OutboxRow, __: int) -> None:
    bot.round_scheduler.worker.wake()


@register_after_send_hook(NoticeKind.WITHDRAWN)
async def _end_withdrawn_match(bot: Batchall, post: OutboxRow, _: int) -> None:
    details = post.details
    await end_after_withdrawal(bot.referee, details["match"], details["stayer"], details["by"])


@register_post_renderer(NoticeKind.REVIEW)
async def _render_round_review(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    round_ = await _load_round(bot, post)
    assert round_.tournament_id
    snapshot, unfinished_matches = await bot.round_service.load_unfinished_matches(
        round_.tournament_id
    )
    round_match_ids = {pairing.match_id for pairing in snapshot.list_pairings(round_)}
    overdue = [
        match
        for match in unfinished_matches
        if match.is_overdue and match.match_info.id in round_match_ids
    ]
    if not overdue:
        return None
    spec = MessageSpec(
        f"⏰ Time has run out on {format_count(len(overdue), 'match')} of "
        f"{escape_markdown_line(round_.label)}. Play "
        "goes on until an organizer decides.",
        body=format_proposals(overdue),
        rows=[
            [
                Button(
                    "Extend or decide", build_custom_id("dashboard", round_.tournament_id), PRIMARY
                )
            ]
        ],
    )
    return await add_organizer_pings(bot, round_.guild_id, spec)
