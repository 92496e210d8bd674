"""Notify players and organizers when posts cannot be delivered."""

import logging
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

import discord

from bot.access.permissions import list_missing_bot_permissions
from bot.client import Batchall
from bot.matches.thread_recovery import ThreadRecovery
from cogs.delivery.registry import register_after_send_hook, register_post_renderer
from cogs.interactions import error_codes
from cogs.interactions.access import get_organizers_to_ping
from cogs.interactions.buttons import create_decision_button
from cogs.interactions.messages import (
    MAX_CONTENT_LENGTH,
    SUCCESS,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.interactions.replies import NETWORK_ERRORS
from db import outbox
from db.models import MatchRow
from db.models.outbox import DestinationRow, OutboxRow
from db.outbox import PostKind, enqueue_post
from db.sessions import AsyncSession
from db.writer import DeferredWrite
from readmodels.erased_players import ALIAS_IDS, format_mention
from render.delivery_failures import (
    DeliveryFailure,
    format_delivery_failure,
    format_player_departure,
    format_reopened_lines,
)
from render.text import truncate_lines

log = logging.getLogger(__name__)

_FAILURE_BY_ERROR_CODE = {
    error_codes.UNKNOWN_CHANNEL: DeliveryFailure.DELETED,
    error_codes.THREAD_LOCKED: DeliveryFailure.LOCKED,
    # otherwise a post would have unarchived it
    error_codes.THREAD_ARCHIVED: DeliveryFailure.LOCKED,
    error_codes.TOO_MANY_THREADS: DeliveryFailure.CROWDED,
}
_DM_FALLBACK_TEXTS: dict[str, str] = {
    PostKind.PRIVATE_PROMPT: "I cannot DM you, so use the button above. Only you will "
    "see its panel.",
    PostKind.REMINDER: "⏰ This match is waiting for you. /orders opens your decision.",
}


def classify_error(error: Exception) -> DeliveryFailure:
    if not isinstance(error, discord.HTTPException):
        return DeliveryFailure.UNANSWERED
    default = DeliveryFailure.FORBIDDEN if error.status == 403 else DeliveryFailure.UNANSWERED
    return _FAILURE_BY_ERROR_CODE.get(error.code, default)


async def report_delivery_failure(
    bot: Batchall, destination_id: int, delivery_failure: DeliveryFailure
) -> None:
    await ThreadRecovery(bot.referee).handle_delivery_failure(
        destination_id, delivery_failure, partial(_enqueue_failure_notice, bot, delivery_failure)
    )


async def _enqueue_failure_notice(
    bot: Batchall,
    delivery_failure: DeliveryFailure,
    session: AsyncSession,
    destination: DestinationRow,
    row: MatchRow | None,
) -> None:
    log.warning(
        "Channel %d is %s. Its organizers and players are being notified.",
        destination.destination_id,
        delivery_failure,
    )
    channel = bot.get_channel(destination.destination_id)
    guild_id = row.guild_id if row else destination.guild_id
    if isinstance(channel, discord.TextChannel | discord.Thread):
        guild_id = channel.guild.id
    if guild_id is None:
        return
    parent_id = channel.parent_id if isinstance(channel, discord.Thread) else destination.parent_id
    home_channel_id = parent_id or (row.round.channel_id if row and row.round else None)
    # Players can recover from a deletion themselves, and a cause that many threads share needs only
    # one ping.
    should_ping_organizers = not (row and delivery_failure is DeliveryFailure.DELETED)
    if home_channel_id and delivery_failure in (DeliveryFailure.FORBIDDEN, DeliveryFailure.CROWDED):
        should_ping_organizers = not await outbox.has_thread_with_failure(
            session, home_channel_id, delivery_failure
        )
    contacts = await get_organizers_to_ping(bot, guild_id) if should_ping_organizers else None
    user_ids = [
        *(player.user_id for player in (row.players if row else ())),
        *(contacts.user_ids if contacts else ()),
    ]
    details: dict[str, Any] = {
        "place": destination.destination_id,
        "trouble": delivery_failure,
        "users": _filter_user_ids(user_ids),
        "roles": contacts.role_ids if contacts else (),
    }
    await outbox.update_destination(
        session, destination.destination_id, guild_id=guild_id, parent_id=home_channel_id
    )
    if not row and delivery_failure is DeliveryFailure.CROWDED:
        # the channel still accepts posts; only new threads fail
        home_channel_id = destination.destination_id
    match_id = row.id if row else None
    if home_channel_id and (
        await outbox.load_destination(session, home_channel_id)
    ).delivery_failure in (None, DeliveryFailure.CROWDED):
        enqueue_post(session, PostKind.TROUBLE, home_channel_id, match_id, **details)
    else:
        await _enqueue_direct_notices(match_id, details, session)


async def _enqueue_direct_notices(
    match_id: int | None, details: dict[str, Any], session: AsyncSession
) -> None:
    direct_details: dict[str, Any] = details | {"users": (), "roles": ()}
    for user_id in details["users"]:
        enqueue_post(session, PostKind.TROUBLE, user_id, match_id, direct=True, **direct_details)


def _filter_user_ids(user_ids: Iterable[int | None]) -> list[int]:
    """Return `user_ids` without duplicates, the computer, or aliases of removed users."""
    return [user_id for user_id in dict.fromkeys(user_ids) if user_id and user_id not in ALIAS_IDS]


def _format_mentions(user_ids: Iterable[int], role_ids: Iterable[int]) -> str:
    return " ".join([*map(format_mention, user_ids), *(f"<@&{role_id}>" for role_id in role_ids)])


@register_post_renderer(PostKind.TROUBLE)
async def _render_failure_notice(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    recovery, channel_id = ThreadRecovery(bot.referee), post.details["place"]
    destination, delivery_failure = (
        await recovery.load_destination(channel_id),
        DeliveryFailure(post.details["trouble"]),
    )
    if destination.delivery_failure != delivery_failure:
        return None
    match_info = await recovery.find_match_info(post.match_id) if post.match_id else None
    channel, missing_permissions = bot.get_channel(destination.parent_id or channel_id), []
    if isinstance(channel, discord.TextChannel) and channel.guild.me:
        missing_permissions = list_missing_bot_permissions(
            channel.permissions_for(channel.guild.me)
        )
    buttons = (
        [Button("Try again", build_custom_id("retry", channel_id))]
        if delivery_failure is not DeliveryFailure.DELETED
        else []
    )
    if match_info and delivery_failure in (DeliveryFailure.DELETED, DeliveryFailure.LOCKED):
        buttons = [Button("Open a new thread", build_custom_id("reopen", match_info.id), SUCCESS)]
    if (
        match_info
        and not match_info.is_over
        and (not post.direct or match_info.find_seat(post.destination_id) is not None)
    ):
        buttons.append(create_decision_button(match_info))
    user_ids, role_ids = post.details["users"], post.details["roles"]
    text = format_delivery_failure(delivery_failure, channel_id, match_info, missing_permissions)
    text += f"\n{_format_mentions(user_ids, role_ids)}"
    return MessageSpec(text.strip(), rows=[buttons], ping_user_ids=user_ids, ping_role_ids=role_ids)


@register_post_renderer(PostKind.SEALS)
async def _render_commitments(bot: Batchall, post: OutboxRow) -> MessageSpec:
    assert post.match_id is not None
    player_view = await bot.match_repository.load_player_view(post.match_id, None, post.number)
    user_ids = _filter_user_ids(seat.user_id for seat in player_view.match_info.seats)
    lines = [
        _format_mentions(user_ids, ()),
        *format_reopened_lines(player_view.match_info, player_view.view.state.seals),
    ]
    return MessageSpec(truncate_lines(lines, MAX_CONTENT_LENGTH), ping_user_ids=user_ids)


@register_post_renderer(PostKind.DEPARTURE)
async def _render_departure(bot: Batchall, post: OutboxRow) -> MessageSpec:
    assert post.match_id is not None
    match_info, seat = (
        (await bot.match_repository.load_player_view(post.match_id, None)).match_info,
        post.details["seat"],
    )
    contacts = await get_organizers_to_ping(bot, match_info.guild_id)
    user_ids = _filter_user_ids(
        [*match_info.list_user_ids(match_info.list_approver_seats(seat)), *contacts.user_ids]
    )
    text = (
        f"{format_player_departure(match_info, seat)}\n"
        f"{_format_mentions(user_ids, contacts.role_ids)}"
    )
    return MessageSpec(text, ping_user_ids=user_ids, ping_role_ids=contacts.role_ids)


async def list_follow_up_writes(
    bot: Batchall, post: OutboxRow, is_unreachable: bool
) -> list[DeferredWrite]:
    """Return the writes that accompany the deletion of `post` from the outbox.

    They enqueue a fallback if `is_unreachable`, and a check on the player after a reminder.
    """
    if is_unreachable and not post.direct:
        if post.kind == PostKind.TROUBLE:
            return [partial(_enqueue_direct_notices, post.match_id, post.details)]
        await report_delivery_failure(bot, post.destination_id, DeliveryFailure.DELETED)
    if post.kind not in _DM_FALLBACK_TEXTS or outbox.POSTED_IN_THREAD_KEY in post.details:
        return []
    if is_unreachable or post.kind == PostKind.REMINDER:
        return [await _create_thread_fallback_write(bot, post, is_unreachable)]
    return []


def has_thread_fallback(post: OutboxRow) -> bool:
    """Return whether a note in the match's thread can replace the DM `post`.

    Other DMs contain secrets, or concern a thread that cannot be posted to.
    """
    return post.kind in _DM_FALLBACK_TEXTS


async def list_dm_fallback_writes(bot: Batchall, queue: list[OutboxRow]) -> list[DeferredWrite]:
    """Return the writes that repeat the urgent DMs of `queue` in their matches' threads.

    The DMs stay pending, except for reminders after the first.
    """
    writes: list[DeferredWrite] = []
    reminders = [post for post in queue if post.kind == PostKind.REMINDER]
    for post in queue:
        if has_thread_fallback(post) and outbox.POSTED_IN_THREAD_KEY not in post.details:
            writes.append(await _create_thread_fallback_write(bot, post, is_unreachable=True))
            if post in reminders[1:]:
                writes.append(partial(outbox.delete_post, post=post))
            else:
                details = post.details | {outbox.POSTED_IN_THREAD_KEY: True}
                writes.append(partial(outbox.update_post, post=post, details=details))
    return writes


async def _create_thread_fallback_write(
    bot: Batchall, post: OutboxRow, is_unreachable: bool
) -> DeferredWrite:
    match_infos = await bot.match_repository.list_match_infos(post.destination_id, None)

    async def enqueue_thread_posts(session: AsyncSession) -> None:
        for match_info in match_infos:
            if match_info.id == post.match_id or (
                not post.match_id and match_info.has_deadline(post.destination_id)
            ):
                post_target, seat = (
                    (match_info.thread_id, match_info.id),
                    match_info.find_seat(post.destination_id),
                )
                if is_unreachable and seat is not None:  # the user may have left their team since
                    enqueue_post(
                        session,
                        PostKind.NOTE,
                        *post_target,
                        text=_DM_FALLBACK_TEXTS[post.kind],
                        ping=[seat],
                    )
                if post.kind == PostKind.REMINDER:
                    enqueue_post(session, PostKind.CHECK, *post_target, seat=seat)

    return enqueue_thread_posts


@register_after_send_hook(PostKind.CHECK)
async def _check_member_and_prompt(bot: Batchall, post: OutboxRow, _: int) -> None:
    """Check that the player is still a guild member, and that the prompt still exists.

    The bot receives no events for deleted messages or departing members, so it polls.
    """
    assert post.match_id is not None
    recovery, seat = ThreadRecovery(bot.referee), post.details["seat"]
    match_info, destination = (
        await recovery.find_match_info(post.match_id),
        await recovery.load_destination(post.destination_id),
    )
    if (
        match_info is None
        or match_info.is_over
        or not (user_ids := _filter_user_ids([match_info.seats[seat].user_id]))
    ):
        return
    # A failed lookup must not block the thread's posts.
    with suppress(discord.HTTPException, discord.RateLimited, *NETWORK_ERRORS):
        try:
            await bot.http.get_member(match_info.guild_id, user_ids[0])
        except discord.NotFound as error:
            if error.code == error_codes.UNKNOWN_MEMBER:
                await recovery.record_membership(match_info.id, seat, is_member=False)
        else:
            await recovery.record_membership(match_info.id, seat, is_member=True)
    with suppress(discord.HTTPException, discord.RateLimited, *NETWORK_ERRORS):
        try:
            if destination.prompt_id:
                await bot.http.get_message(post.destination_id, destination.prompt_id)
        except discord.NotFound as error:
            if error.code == error_codes.UNKNOWN_MESSAGE:
                await recovery.resend_prompt(match_info.id)
            elif error.code == error_codes.UNKNOWN_CHANNEL:
                await report_delivery_failure(bot, post.destination_id, DeliveryFailure.DELETED)
