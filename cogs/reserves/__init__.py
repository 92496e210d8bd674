"""Commands for Tournament Reserves and added Standard Designs."""

from bot.client import Batchall
from cogs.reserves.commands import ReserveCommands
from cogs.reserves.designs import DesignCommands


async def setup(bot: Batchall) -> None:
    await bot.add_cog(ReserveCommands())
    await bot.add_cog(DesignCommands())
