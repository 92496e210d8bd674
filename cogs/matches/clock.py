"""Commands about time: reminders, snoozing, and pausing a match's clock."""

from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from bot.client import Batchall
from bot.timing.clocks import HOUR
from cogs.arguments.shared import configure_match_option
from cogs.arguments.time_zone import complete_time_zone, parse_time_zone
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from readmodels.escaping import escape_markdown_line
from render.text import format_relative_time
from rules.errors import UserError


class ClockCommands(commands.Cog):
    @app_commands.command()
    @app_commands.describe(
        time_zone="Such as Europe/Berlin",
        quiet_from="The hour at which your quiet hours start, 0 to 23",
        quiet_until="The hour at which they end. The same hour means none",
    )
    @app_commands.autocomplete(time_zone=complete_time_zone)
    async def reminders(
        self,
        interaction: Interaction,
        time_zone: str | None = None,
        quiet_from: Range[int, 0, 23] | None = None,
        quiet_until: Range[int, 0, 23] | None = None,
    ) -> None:
        """See or set your time zone, and the hours in which I send you no reminders."""
        async with handle_interaction(interaction) as context:
            if (quiet_from is None) != (quiet_until is None):
                raise UserError("Give both `quiet_from` and `quiet_until`, such as 22 and 8.")
            changes: dict[str, object] = (
                {"time_zone": parse_time_zone(time_zone)} if time_zone else {}
            )
            if quiet_from is not None:
                changes |= {"quiet_from": quiet_from, "quiet_until": quiet_until}
            settings = await context.bot.deadline_scheduler.update_reminder_settings(
                context.user_id, **changes
            )
            quiet_text = f"{settings.quiet_from}:00 to {settings.quiet_until}:00"
            snooze_text = ""
            if settings.snoozed_until > context.bot.uptime_clock.wall_clock():
                resume_text = format_relative_time(settings.snoozed_until)
                snooze_text = (
                    f"\n💤 Snoozed: reminders start again {resume_text}, or with `/snooze hours:0`."
                )
            await context.send_text(
                f"Your time zone is **{escape_markdown_line(settings.time_zone)}**. Quiet hours: "
                f"**{'none' if settings.quiet_from == settings.quiet_until else quiet_text}**."
                f"{snooze_text}"
            )

    @app_commands.command()
    @app_commands.describe(hours="For how long. 0 ends a snooze")
    async def snooze(self, interaction: Interaction, hours: Range[int, 0, 336] = 8) -> None:
        """Put off your reminders. Your clocks keep running."""
        async with handle_interaction(interaction) as context:
            await _handle_snooze(context, str(hours))

    @app_commands.command()
    @configure_match_option
    async def pause(self, interaction: Interaction, match: int | None = None) -> None:
        """Ask your opponent to agree to stop the clock."""
        async with handle_interaction(interaction) as context:
            if await context.bot.pause_service.request_pause(
                (await context.resolve_player_view(match)).match_info.id, context.user_id
            ):
                await context.send_text(
                    "✅ Your opponent had asked for that too, so the clock is paused."
                )
            else:
                await context.send_text(
                    "I have asked your opponent in the thread. The clock runs till they agree."
                )

    @app_commands.command()
    @configure_match_option
    async def resume(self, interaction: Interaction, match: int | None = None) -> None:
        """End a pause, or withdraw your request for one."""
        async with handle_interaction(interaction) as context:
            if await context.bot.pause_service.resume_match(
                (await context.resolve_player_view(match)).match_info.id, context.user_id
            ):
                await context.send_text("✅ The clock is running again.")
            else:
                await context.send_text("✅ Your request to pause is withdrawn.")


@register_action("snooze")
async def _handle_snooze(context: InteractionContext, hours: str) -> None:
    until = context.bot.uptime_clock.wall_clock() + int(hours) * HOUR
    await context.bot.deadline_scheduler.update_reminder_settings(
        context.user_id, snoozed_until=until
    )
    resume_text = f"start again {format_relative_time(until)}" if int(hours) else "are on again"
    await context.send_text(f"✅ Reminders {resume_text}. Your clocks keep running.")


async def setup(bot: Batchall) -> None:
    await bot.add_cog(ClockCommands())
