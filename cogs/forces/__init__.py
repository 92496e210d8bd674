"""Saved forces: the builder, and /force."""

from bot.client import Batchall
from cogs.forces.commands import ForceCommands


async def setup(bot: Batchall) -> None:
    await bot.add_cog(ForceCommands())
