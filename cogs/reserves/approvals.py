"""Approval requests for Reserve designs, as channel posts and as an organizer's list."""

from dataclasses import replace

from discord import AllowedMentions

from bot.client import Batchall
from bot.reserves.entries import APPROVAL_POST_KIND, ENTRY_MISSING_MESSAGE, format_copies
from bot.reserves.inventory import ReserveEntry, ReserveInventory
from cogs.delivery.registry import register_post_renderer
from cogs.interactions.access import (
    add_organizer_pings,
    is_organizer,
    require_guild_id,
    require_organizer,
)
from cogs.interactions.actions import get_submitted_values, register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    DANGER,
    MAX_DESCRIPTION_LENGTH,
    SUCCESS,
    Button,
    MessageSpec,
    Option,
    Select,
    build_custom_id,
)
from cogs.interactions.replies import send_reply
from cogs.matches.record_sheets import render_design
from cogs.reserves.lists import format_item
from db.models import OutboxRow, Tournament
from readmodels.escaping import sanitize_line
from render.text import truncate_lines
from rules.design import Design
from rules.errors import UserError

CHANNEL_ANSWER_ACTION, LIST_ANSWER_ACTION = "answer reserve", "answer waiting reserve"
_SUBTEXT_PREFIX = "\n-# "
_REJECT_HINT = "To say why not, use /reserves reject."


async def load_reserve_entry(
    context: InteractionContext, entry_id: int | str
) -> tuple[Tournament, ReserveInventory, ReserveEntry, Design]:
    """Load the entry `entry_id`. Raise `UserError` if it is missing or of another guild."""
    entry_details = await context.bot.reserves.entries.find_entry(int(entry_id))
    if entry_details is None:
        raise UserError(ENTRY_MISSING_MESSAGE)
    require_guild_id(context, entry_details[0].guild_id)
    return entry_details


def _render_approval_request(
    inventory: ReserveInventory,
    item: ReserveEntry,
    design: Design,
    action_name: str,
    suffix: str = "",
) -> MessageSpec:
    request_text = f"adds {format_copies(item.remaining_copies)} of a design that needs approval"
    if item.requested_copies:
        request_text = (
            f"asks, as an organizer, to be granted {format_copies(item.requested_copies)}"
        )
    buttons = [
        Button(label, build_custom_id(action_name, item.id, item.requested_copies, label), style)
        for label, style in (("Approve", SUCCESS), ("Reject", DANGER))
    ]
    spec = render_design(
        design, f"Reserves: <@{inventory.entrant.user_id}> {request_text}.", suffix
    )
    return replace(spec, rows=[buttons])


@register_post_renderer(APPROVAL_POST_KIND)
async def _render_approval_post(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    entry_details = await bot.reserves.entries.find_entry(post.details["holding"])
    if entry_details is None or not entry_details[2].is_pending:
        return None
    tournament, inventory, item, design = entry_details
    opponent_id = await bot.reserves.approvals.find_alternate_approver(
        tournament, inventory.entrant
    )
    approver_text = (
        f"Another organizer answers, or their opponent <@{opponent_id}>." if opponent_id else ""
    )
    suffix = f"-# {approver_text or 'An organizer answers.'} {_REJECT_HINT}"
    spec = _render_approval_request(inventory, item, design, CHANNEL_ANSWER_ACTION, suffix)
    spec = await add_organizer_pings(bot, tournament.guild_id, spec)
    return replace(
        spec, ping_user_ids=list(dict.fromkeys(filter(None, (*spec.ping_user_ids, opponent_id))))
    )


async def _answer_approval(
    context: InteractionContext, entry_id: str, requested_count: str, label: str
) -> tuple[Tournament, str]:
    tournament, inventory, _, _ = await load_reserve_entry(context, entry_id)
    approvals = context.bot.reserves.approvals
    if await approvals.find_alternate_approver(
        tournament, inventory.entrant
    ) != context.user_id or await is_organizer(context):
        await require_organizer(context, tournament.guild_id)
    is_approved = label == "Approve"
    result_text = await approvals.resolve_request(
        tournament, int(entry_id), int(requested_count), context.user_id, is_approved
    )
    return tournament, result_text


@register_action(CHANNEL_ANSWER_ACTION, in_place=True)
async def _handle_channel_answer(
    context: InteractionContext, entry_id: str, requested_count: str, label: str
) -> None:
    await _answer_approval(context, entry_id, requested_count, label)
    # The request and its record sheet remain, and the answer is a separate post.
    request = context.interaction.message.content if context.interaction.message else ""
    answered = (
        f"{request.partition(_SUBTEXT_PREFIX)[0]}{_SUBTEXT_PREFIX}Answered by <@{context.user_id}>."
    )
    edit, no_mentions = context.interaction.edit_original_response, AllowedMentions.none()
    await send_reply(
        context.interaction, lambda: edit(content=answered, view=None, allowed_mentions=no_mentions)
    )


@register_action(LIST_ANSWER_ACTION, in_place=True)
async def _handle_list_answer(
    context: InteractionContext, entry_id: str, requested_count: str, label: str
) -> None:
    tournament, result_text = await _answer_approval(context, entry_id, requested_count, label)
    await show_pending_approvals(context, tournament, f"✅ {result_text}")


@register_action("waiting reserve", in_place=True)
async def _handle_pending_select(context: InteractionContext) -> None:
    tournament, _, item, _ = await load_reserve_entry(
        context, get_submitted_values(context.interaction)[0]
    )
    await require_organizer(context, tournament.guild_id)
    await show_pending_approvals(context, tournament, selected_id=item.id)


async def show_pending_approvals(
    context: InteractionContext, tournament: Tournament, prefix: str = "", selected_id: int = 0
) -> None:
    """List the pending entries, with the record sheet of `selected_id`.

    The default is the oldest entry that is not the viewer's own.
    """
    pending = await context.bot.reserves.approvals.list_pending(tournament.id)
    if not pending:
        await context.send_text(f"{prefix}\nNothing waits for approval.".strip())
        return
    pending.sort(key=lambda pending: pending[0].entrant.user_id == context.user_id)
    selected_id = next((item.id for _, item in pending if item.id == selected_id), pending[0][1].id)
    _, inventory, item, design = await load_reserve_entry(context, selected_id)
    spec = _render_approval_request(
        inventory, item, design, LIST_ANSWER_ACTION, f"-# {_REJECT_HINT}"
    )
    lines = [f"<@{inventory.entrant.user_id}>: {format_item(item)}" for inventory, item in pending]
    options = [
        Option(
            item.name, str(item.id), sanitize_line(inventory.entrant.name), item.id == selected_id
        )
        for inventory, item in pending
    ]
    entry_select = Select(
        "Look at another", build_custom_id("waiting reserve"), options if pending[1:] else []
    )
    await context.show_message(
        replace(
            spec,
            content=f"{prefix}\n{spec.content}".strip(),
            title=f"Waiting for approval: {len(pending)}",
            body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH // 2, "…and {} more."),
            rows=[*spec.rows, entry_select],
        )
    )


@register_action("holding")
async def _handle_entry_select(context: InteractionContext) -> None:
    *_, design = await load_reserve_entry(context, get_submitted_values(context.interaction)[0])
    await context.show_message(render_design(design))
