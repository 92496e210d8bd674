"""/reserves, for players and for organizers."""

import asyncio

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.reserves.entries import format_copies
from bot.reserves.inventory import ConsumptionRule, ReserveEntry, load_rules
from cogs.arguments.attachments import download_attachment, reject_invalid_file
from cogs.arguments.autocomplete import filter_choices
from cogs.arguments.level import LEVEL_CHOICES, LEVEL_DESCRIPTIONS, Year, serialize_rules_level
from cogs.arguments.parsing import resolve_design_name
from cogs.arguments.shared import create_enum_choices
from cogs.interactions.access import is_organizer, require_organizer, require_tournament
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.matches.record_sheets import render_design
from cogs.reserves.approvals import load_reserve_entry, show_pending_approvals
from cogs.reserves.lists import NEXT_ROUND_NOTE, format_allowance, format_settings, render_inventory
from db.models import Tournament
from rules.errors import InvalidDataError, UserError
from rules.files.designs import get_max_design_bytes
from scenarios.definition.sides import MAX_MECH_COUNT
from scenarios.files.design_uploads import AcceptedDesign, check_design_file
from scenarios.serialization.storage import load_design

Copies = Range[int, 1, MAX_MECH_COUNT]
Reason = Range[str, 1, 300]
_FILE_HELP = "A MegaMek .mtf or Solaris Skunk Werks .ssw file"
_OWN_DESIGN_HELP, _PLAYER_DESIGN_HELP = "One in your Reserves", "One in their Reserves"
_REASON_HELP = "Posted with it in the tournament's channel"


async def _read_design_upload(
    context: InteractionContext, tournament: Tournament, file: discord.Attachment
) -> AcceptedDesign:
    async with context.bot.db.read() as session:
        level = (await load_rules(session, tournament.id)).rules_level
    with reject_invalid_file(file):
        data = await download_attachment(file, get_max_design_bytes(file.filename))
        design = await asyncio.to_thread(check_design_file, file.filename, data, level.level)
        if reason := level.get_rejection_reason(load_design(design.body)):
            raise InvalidDataError(f"This tournament's Reserves are of {level}, and {reason}.")
        return design


async def _resolve_reserve_item(
    context: InteractionContext, tournament: Tournament, user_id: int, text: str
) -> ReserveEntry:
    inventory = await context.bot.reserves.entries.load_inventory(tournament, user_id)
    if not inventory.active_entries:
        raise UserError(f"<@{user_id}> has no designs in their Reserves.")
    items = {item.name: item for item in inventory.active_entries}
    return items[resolve_design_name(text, items)]


async def _complete_reserve_designs(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
    context, player = InteractionContext(interaction, in_place=False), interaction.namespace.player
    try:
        tournament = await require_tournament(context)
        inventory = await context.bot.reserves.entries.load_inventory(
            tournament, (player or interaction.user).id
        )
    except UserError:
        return []  # the command will report the error
    return filter_choices(
        [
            (f"{item.name} · {format_copies(item.remaining_copies)}", item.name)
            for item in inventory.active_entries
        ],
        typed_text,
    )


async def _show_own_reserves(
    context: InteractionContext, tournament: Tournament, prefix: str
) -> None:
    inventory = await context.bot.reserves.entries.load_inventory(tournament, context.user_id)
    await context.show_message(render_inventory(inventory, f"✅ {prefix}"))


class ReserveCommands(commands.Cog):
    reserves = app_commands.Group(
        name="reserves", description="Your own designs for a tournament", guild_only=True
    )

    @reserves.command()
    @app_commands.describe(
        file=_FILE_HELP, copies="How many of it you may field at once. By default, 1"
    )
    async def add(
        self, interaction: Interaction, file: discord.Attachment, copies: Copies = 1
    ) -> None:
        """Add a design of your own to your Tournament Reserves."""
        async with handle_interaction(interaction) as context:
            tournament, reserve_entries = (
                await require_tournament(context),
                context.bot.reserves.entries,
            )
            # rejects a non-entrant before any download
            await reserve_entries.load_inventory(tournament, context.user_id)
            design, approver_text = (
                await _read_design_upload(context, tournament, file),
                "an organizer",
            )
            if await is_organizer(context):
                # records the organizer, so that their opponent may approve
                await require_organizer(context)
                approver_text = "another organizer, or your current opponent,"
            entry_id = await reserve_entries.add_entry(tournament, context.user_id, design, copies)
            _, inventory, item, stored_design = await load_reserve_entry(context, entry_id)
            prefix = f"✅ Added {format_copies(copies)} to your Reserves."
            prefix += (
                f" You can field it once {approver_text} has approved it."
                if not item.approved
                else ""
            )
            await context.show_message(
                render_design(
                    stored_design, prefix, f"{format_allowance(inventory)}\n{NEXT_ROUND_NOTE}"
                )
            )

    @reserves.command(name="list")
    @app_commands.describe(player="By default, you")
    async def list_(self, interaction: Interaction, player: discord.User | None = None) -> None:
        """A player's Reserves, with their record sheets."""
        async with handle_interaction(interaction) as context:
            tournament = await require_tournament(context, include_finished=True)
            user_id = (player or interaction.user).id
            await context.show_message(
                render_inventory(
                    await context.bot.reserves.entries.load_inventory(tournament, user_id)
                )
            )

    @reserves.command()
    @app_commands.describe(
        design=_OWN_DESIGN_HELP, copies="How many to have, not counting any used up"
    )
    @app_commands.autocomplete(design=_complete_reserve_designs)
    async def copies(self, interaction: Interaction, design: str, copies: Copies) -> None:
        """Change how many copies of a design you hold."""
        async with handle_interaction(interaction) as context:
            tournament = await require_tournament(context)
            item = await _resolve_reserve_item(context, tournament, context.user_id, design)
            await context.bot.reserves.entries.set_copies(
                tournament, context.user_id, item.id, copies
            )
            await _show_own_reserves(
                context, tournament, f"You hold {format_copies(copies)} of {item.name}."
            )

    @reserves.command()
    @app_commands.describe(design=_OWN_DESIGN_HELP)
    @app_commands.autocomplete(design=_complete_reserve_designs)
    async def remove(self, interaction: Interaction, design: str) -> None:
        """Take a design out of your Reserves, with any copies that you were granted."""
        async with handle_interaction(interaction) as context:
            tournament = await require_tournament(context)
            item = await _resolve_reserve_item(context, tournament, context.user_id, design)
            await context.bot.reserves.entries.remove_entry(tournament, context.user_id, item.id)
            await _show_own_reserves(context, tournament, f"Removed {item.name}.")

    @reserves.command()
    @app_commands.describe(
        copies="The allowance: how many copies each player may bring in all. At first, 4",
        tons="What a player's copies may weigh in all. At first 0, which is no limit",
        approval="Whether each design needs an organizer's approval. At first, no",
        used_up="When a copy is used up. At first, never",
        **LEVEL_DESCRIPTIONS,
    )
    @app_commands.choices(used_up=create_enum_choices(ConsumptionRule), **LEVEL_CHOICES)
    async def settings(
        self,
        interaction: Interaction,
        copies: Range[int, 0, 500] | None = None,
        tons: Range[int, 0, 50_000] | None = None,
        approval: bool | None = None,
        used_up: str | None = None,
        rules: str | None = None,
        year: Year | None = None,
        tech_base: str | None = None,
    ) -> None:
        """Organizer: set the allowance, approval, and when a copy is used up."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            tournament, approvals = (
                await require_tournament(context),
                context.bot.reserves.approvals,
            )
            new_settings = await approvals.update_settings(
                tournament,
                context.user_id,
                copies=copies,
                tons=tons,
                approval=approval,
                used_up=used_up,
                level=serialize_rules_level(rules, year, tech_base),
            )
            pending_count = len(await approvals.list_pending(tournament.id))
            pending_text = (
                f"\nWaiting for approval: {pending_count}. See /reserves waiting."
                if pending_count
                else ""
            )
            await context.send_text(format_settings(new_settings) + pending_text)

    @reserves.command()
    async def waiting(self, interaction: Interaction) -> None:
        """Organizer: approve or reject the designs that wait, each with its record sheet."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            await show_pending_approvals(context, await require_tournament(context))

    @reserves.command()
    @app_commands.describe(player="Whose it is", design=_PLAYER_DESIGN_HELP, reason=_REASON_HELP)
    @app_commands.autocomplete(design=_complete_reserve_designs)
    async def reject(
        self, interaction: Interaction, player: discord.User, design: str, reason: Reason
    ) -> None:
        """Organizer: turn down a design that waits for approval, and say why."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            tournament, approvals = (
                await require_tournament(context),
                context.bot.reserves.approvals,
            )
            item = await _resolve_reserve_item(context, tournament, player.id, design)
            if not item.is_pending:
                raise UserError(
                    f"{item.name} is not waiting for approval. /reserves revoke takes copies away."
                )
            result_text = await approvals.resolve_request(
                tournament, item.id, item.requested_copies, context.user_id, False, reason
            )
            await context.send_text(f"✅ {result_text}")

    @reserves.command()
    @app_commands.describe(
        player="Who gets them",
        design=_PLAYER_DESIGN_HELP,
        file="Or a new design: an .mtf or .ssw file",
        copies="By default, 1",
        reason=_REASON_HELP,
    )
    @app_commands.autocomplete(design=_complete_reserve_designs)
    async def grant(
        self,
        interaction: Interaction,
        player: discord.User,
        design: str | None = None,
        file: discord.Attachment | None = None,
        copies: Copies = 1,
        reason: Reason = "",
    ) -> None:
        """Organizer: give a player copies beyond their allowance."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            tournament, approvals = (
                await require_tournament(context),
                context.bot.reserves.approvals,
            )
            design_or_id: int | AcceptedDesign
            if design and not file:
                design_or_id = (
                    await _resolve_reserve_item(context, tournament, player.id, design)
                ).id
            elif file and not design:
                design_or_id = await _read_design_upload(context, tournament, file)
            else:
                raise UserError("Give one of `design`, for one that they hold, and `file`.")
            result_text = await approvals.grant_copies(
                tournament, player.id, design_or_id, copies, context.user_id, reason
            )
            await context.send_text(f"✅ {result_text}\n{NEXT_ROUND_NOTE}")

    @reserves.command()
    @app_commands.describe(
        player="Who loses them",
        design=_PLAYER_DESIGN_HELP,
        copies="By default, all",
        reason=_REASON_HELP,
    )
    @app_commands.autocomplete(design=_complete_reserve_designs)
    async def revoke(
        self,
        interaction: Interaction,
        player: discord.User,
        design: str,
        copies: Copies | None = None,
        reason: Reason = "",
    ) -> None:
        """Organizer: take copies away from a player, as if they were used up."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            tournament, approvals = (
                await require_tournament(context),
                context.bot.reserves.approvals,
            )
            item = await _resolve_reserve_item(context, tournament, player.id, design)
            result_text = await approvals.revoke_copies(
                tournament, player.id, item.id, copies, context.user_id, reason
            )
            await context.send_text(f"✅ {result_text}\n{NEXT_ROUND_NOTE}")
