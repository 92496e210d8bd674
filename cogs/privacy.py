"""/privacy: describe the data stored about a user, and remove it on request."""

from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.privacy import UserDataRemover
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import DANGER, Button, MessageSpec, build_custom_id
from render.text import format_count

_STORED_DATA_TEXT = (
    "**What I keep about you**\n"
    "- Your Discord id, and your display name as it was when you joined a match or tournament\n"
    "- Your orders, plans, drafts and results, with their times\n"
    "- Your Reserves, your saved forces, and your settings for reminders\n"
    "I cannot read your messages. Whoever hosts me can read all of this, and it is kept until you "
    "have it removed."
)
_REMOVAL_LIMITS_TEXT = (
    "Messages, files and thread names that are already on Discord stay, and so do my host's "
    "backups."
)


class PrivacyCommands(commands.Cog):
    def __init__(self, bot: Batchall) -> None:
        self.remover = UserDataRemover(bot.referee, bot.tournament_service)

    async def cog_load(self) -> None:
        self.remover.worker.wake()  # completes a removal by the host, or one interrupted by a crash

    async def cog_unload(self) -> None:
        await self.remover.worker.stop()

    @app_commands.command(name="privacy")
    async def show(self, interaction: Interaction) -> None:
        """See what is kept about you, or have it removed."""
        async with handle_interaction(interaction) as context:
            await context.show_message(
                MessageSpec(
                    _STORED_DATA_TEXT,
                    rows=[[Button("Remove my data…", build_custom_id("forget?"))]],
                )
            )


async def _count_live_matches(context: InteractionContext) -> int:
    return sum(
        not match_info.is_over
        for match_info in await context.bot.match_repository.list_match_infos(context.user_id, None)
    )


@register_action("forget?", in_place=True)
async def _handle_removal_request(context: InteractionContext) -> None:
    live_count = await _count_live_matches(context)
    lines = [
        "⚠️ Remove your data, on every server that I am in? **It cannot be undone.**",
        *(
            [f"- You concede {format_count(live_count, 'match')} in progress."]
            if live_count
            else []
        ),
        *(["- In a team, you leave instead if a teammate can take over."] if live_count else []),
        "- You are withdrawn from any tournament, and leave every ladder.",
        "- Your Reserves, saved forces and settings are deleted.",
        "- Your matches and results stay for your opponents, under the name “Former player”.",
        f"- {_REMOVAL_LIMITS_TEXT}",
        "- I keep a hash of your id, so that restoring a backup removes you again.",
    ]
    buttons = [
        Button("Yes, remove my data", build_custom_id("forget", live_count), DANGER),
        Button("No, keep it", build_custom_id("never mind")),
    ]
    await context.show_message(MessageSpec("\n".join(lines), rows=[buttons]))


@register_action("forget", in_place=True)
async def _handle_removal(context: InteractionContext, warned_match_count: str) -> None:
    if await _count_live_matches(context) > int(
        warned_match_count
    ):  # a stale button must not concede more matches than it warned of
        await _handle_removal_request(context)
        return
    cog = context.bot.get_cog(PrivacyCommands.__name__)
    assert isinstance(cog, PrivacyCommands)
    if await cog.remover.remove_user(context.user_id):
        await context.send_text(
            f"✅ Your data is removed. {_REMOVAL_LIMITS_TEXT} If you play again, you start anew."
        )
    else:
        await context.send_text("I keep nothing about you.")


async def setup(bot: Batchall) -> None:
    await bot.add_cog(PrivacyCommands(bot))
