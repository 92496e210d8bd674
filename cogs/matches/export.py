"""/record: export a match as a file."""

from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.records.export import export_record
from cogs.arguments.shared import configure_match_option
from cogs.interactions.access import is_organizer
from cogs.interactions.context import Interaction
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import MessageSpec
from cogs.matches.posts import format_record_digests
from cogs.repairs.arguments import load_spectator_view

_FULL_RECORD_TEXT = "The whole match: every order, plan, roll and secret."
_PARTIAL_RECORD_TEXT = (
    "The match so far, as anyone can see it, so it is safe to pass on. The seed, the orders "
    "themselves and whatever is still sealed are added when the match ends."
)


class RecordCommands(commands.Cog):
    @app_commands.command()
    @configure_match_option
    async def record(self, interaction: Interaction, match: int | None = None) -> None:
        """A match as a file, to keep or to check with `batchall verify`."""
        async with handle_interaction(interaction) as context:
            as_organizer = match is not None and await is_organizer(context)
            player_view = await (
                load_spectator_view(context, match)
                if as_organizer
                else context.resolve_player_view(match)
            )
            record = await export_record(context.bot.match_repository, player_view.match_info.id)
            lines = [
                _FULL_RECORD_TEXT if record.is_finished else _PARTIAL_RECORD_TEXT,
                *format_record_digests(record),
            ]
            await context.show_message(MessageSpec("\n".join(lines), files=record.files))


async def setup(bot: Batchall) -> None:
    await bot.add_cog(RecordCommands())
