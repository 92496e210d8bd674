"""The /setup command, and listeners for changes to a match's thread or permissions."""

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.matches.thread_recovery import ThreadRecovery
from cogs.delivery.failure_notices import report_delivery_failure
from cogs.delivery.full_disk import FullDiskMonitor
from cogs.delivery.reopening import ReopenCommands
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.setup_check import check_setup
from render.delivery_failures import DeliveryFailure


class RecoveryCommands(commands.Cog):
    def __init__(self, bot: Batchall) -> None:
        self._bot, self._recovery = bot, ThreadRecovery(bot.referee)

    @app_commands.command(name="setup")
    @app_commands.guild_only()
    async def setup_(self, interaction: Interaction) -> None:
        """Check what I and the players may do in this channel, and name what is missing."""
        async with handle_interaction(interaction) as context:
            await check_setup(context)

    @commands.Cog.listener()
    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._handle_thread_deleted(event.thread_id)

    @commands.Cog.listener()
    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        for thread_id in await self._recovery.list_thread_ids(channel.id):
            await self._handle_thread_deleted(thread_id)

    async def _handle_thread_deleted(self, thread_id: int) -> None:
        if await self._recovery.find_live_match_id(thread_id):
            await report_delivery_failure(self._bot, thread_id, DeliveryFailure.DELETED)

    @commands.Cog.listener()
    async def on_raw_thread_update(self, event: discord.RawThreadUpdateEvent) -> None:
        match_id = await self._recovery.find_live_match_id(event.thread_id)
        metadata = event.data["thread_metadata"]
        if match_id is None:
            return
        if metadata.get("locked"):
            await report_delivery_failure(self._bot, event.thread_id, DeliveryFailure.LOCKED)
        elif (
            await self._recovery.load_destination(event.thread_id)
        ).delivery_failure == DeliveryFailure.LOCKED:
            await self._recovery.resend_prompt(match_id)
            self._bot.dispatch("retry_requested", event.thread_id)
        elif metadata["archived"]:
            await self._recovery.unarchive_thread(match_id)

    @commands.Cog.listener("on_guild_channel_update")
    @commands.Cog.listener("on_guild_role_update")
    @commands.Cog.listener("on_member_update")  # Discord sends only the bot's own
    async def on_permissions_changed(
        self, _: object, changed: discord.abc.GuildChannel | discord.Role | discord.Member
    ) -> None:
        self._bot.dispatch("retry_requested", changed.guild.id)


@register_action("retry")
async def _handle_retry(context: InteractionContext, destination_id: str) -> None:
    destination = await ThreadRecovery(context.bot.referee).load_destination(int(destination_id))
    if not destination.delivery_failure or context.interaction.guild_id not in (
        None,
        destination.guild_id,
    ):
        await context.send_text("✅ That has been fixed.")
        return
    context.bot.dispatch("retry_requested", destination.guild_id)
    await context.send_text(
        f"I am trying again. If it is fixed, my posts will appear in <#{destination_id}>."
    )


async def setup(bot: Batchall) -> None:
    for cog in (RecoveryCommands(bot), ReopenCommands(), FullDiskMonitor(bot)):
        await bot.add_cog(cog)
