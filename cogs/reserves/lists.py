"""Render one player's Reserves, both players' before a match, and the settings."""

from dataclasses import replace

from bot.client import Batchall
from bot.reserves.approvals import NOTICE_POST_KIND, SETTINGS_POST_KIND
from bot.reserves.entries import format_copies
from bot.reserves.inventory import ConsumptionRule, ReserveEntry, ReserveInventory, ReserveRules
from cogs.delivery.registry import register_post_renderer
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    MessageSpec,
    Option,
    Select,
    build_custom_id,
)
from cogs.matches.record_sheets import load_visible_match
from db.models import OutboxRow
from db.outbox import PostKind
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import PlayerView
from render.briefing import format_armament, format_design_line
from render.text import format_count, truncate_lines
from rules.formatting import format_list
from scenarios.files.safe_names import strip_reserve_suffix

_USED_UP_TEXTS = {
    ConsumptionRule.NEVER: "Copies are never used up.",
    ConsumptionRule.FIELDED: "A copy that is fielded is used up.",
    ConsumptionRule.DESTROYED: "A copy that is destroyed is used up.",
}
NEXT_ROUND_NOTE = (
    "-# Reserves are frozen when a round is paired, so a change counts from the next one."
)


def format_settings(settings: ReserveRules) -> str:
    weight = f", of {settings.tons:,} tons in all" if settings.tons else ""
    approval = "an organizer's approval" if settings.approval else "no approval"
    level = f" {settings.rules_level}, in rounds that allow them." if settings.level else ""
    return (
        f"Each player may bring {format_copies(settings.copies)} of their own designs{weight}. "
        f"Designs need {approval}. {_USED_UP_TEXTS[ConsumptionRule(settings.used_up)]}{level}"
    )


def format_allowance(inventory: ReserveInventory) -> str:
    (copies, tons), settings = inventory.allowance_usage, inventory.settings
    weight = f", {tons:,} of {format_count(settings.tons, 'ton')}" if settings.tons else ""
    return f"Allowance taken: {copies} of {format_copies(settings.copies)}{weight}."


def format_item(item: ReserveEntry) -> str:
    notes = {
        f"{item.granted_copies} granted": item.granted_copies > 0,
        f"{-item.granted_copies} taken away": item.granted_copies < 0,
        f"{item.used_copies} used up": item.used_copies,
        f"⚠️ {item.excess_copies} over the allowance, so not for fielding": item.excess_copies,
        "⏳ awaits approval": item.remaining_copies and not item.approved,
        f"⏳ {item.requested_copies} more asked for": item.requested_copies,
    }
    applicable_notes = [note for note, applies in notes.items() if applies]
    return " · ".join(
        [f"**{item.remaining_copies}× {item.name}** ({item.tons} t)", *applicable_notes]
    )


def render_inventory(inventory: ReserveInventory, prefix: str = "") -> MessageSpec:
    lines = [format_item(item) for item in inventory.active_entries] or [
        "None. /reserves add takes an .mtf or .ssw."
    ]
    footer = (
        f"\n\n{format_allowance(inventory)}\n{format_settings(inventory.settings)}\n"
        f"{NEXT_ROUND_NOTE}"
    )
    heading = f"**Reserves of {escape_markdown_line(inventory.entrant.name)}**" + (
        " (withdrawn)" if inventory.entrant.withdrawn else ""
    )
    options = [Option(item.name, str(item.id)) for item in inventory.active_entries]
    return MessageSpec(
        prefix,
        body=truncate_lines([heading, *lines], MAX_DESCRIPTION_LENGTH - len(footer)) + footer,
        rows=[Select("See a record sheet", build_custom_id("holding"), options)],
    )


async def render_match_reserves(bot: Batchall, player_view: PlayerView) -> MessageSpec | None:
    """Render both players' Reserves, or return None if neither has any."""
    view, match_id = player_view.view, player_view.match_info.id
    counts_by_seat = [
        {name: count for name, count in reserve.items() if count}
        for reserve in view.config.reserves or ()
    ]
    if not any(counts_by_seat):
        return None
    sides = format_list(
        (side.display_name for side in view.scenario.sides if side.uses_reserves), "or"
    )
    rule = _USED_UP_TEXTS[await bot.reserves.load_consumption_rule(match_id)]
    lines, rows = [f"Whoever plays {sides} may field their own. {rule}"], []
    for seat, copy_counts in enumerate(counts_by_seat):
        designs = sorted(
            (view.designs[name] for name in copy_counts),
            key=lambda design: (design.tons, design.name),
        )
        lines.append(
            f"\n**{player_view.match_info.seats[seat].name}**"
            + (": none" if not copy_counts else "")
        )
        lines += [
            f"{copy_counts[design.name]}× **{design.name}** · {format_design_line(design)}"
            for design in designs
        ]
        options = [Option(design.name, design.name, format_armament(design)) for design in designs]
        label = f"Record sheets: {player_view.match_info.seats[seat].raw_name}"
        rows.append(Select(label, build_custom_id("chosen design", match_id, seat), options))
    spec = MessageSpec(
        title="Tournament Reserves", body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH), rows=rows
    )
    if any(
        name != strip_reserve_suffix(name) for copy_counts in counts_by_seat for name in copy_counts
    ):
        return replace(spec, footer="A mark such as (R1) tells apart designs that share a name.")
    return spec


@register_post_renderer(PostKind.RESERVES)
async def _render_reserves_post(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    assert post.match_id is not None
    return await render_match_reserves(
        bot, await bot.match_repository.load_player_view(post.match_id, None, post.number)
    )


@register_action("reserves")
async def _handle_match_reserves(context: InteractionContext, match_id: str) -> None:
    spec = await render_match_reserves(context.bot, await load_visible_match(context, match_id))
    await context.show_message(spec or MessageSpec("Neither player has Reserves in this match."))


@register_post_renderer(NOTICE_POST_KIND)
async def _render_notice(bot: Batchall, post: OutboxRow) -> MessageSpec:
    return MessageSpec(post.details["text"], ping_user_ids=post.details["ping"])


@register_post_renderer(SETTINGS_POST_KIND)
async def _render_settings_post(bot: Batchall, post: OutboxRow) -> MessageSpec:
    settings = format_settings(ReserveRules(**post.details["settings"]))
    return MessageSpec(
        f"<@{post.details['by']}> has set the rules for Reserves. {settings}\n{NEXT_ROUND_NOTE}"
    )
