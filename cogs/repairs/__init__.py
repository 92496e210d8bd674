"""Calling a judge, repairing a match, and reporting one that was played at a table."""

from bot.client import Batchall
from cogs.repairs import posts  # noqa: F401  (it registers composers and buttons)
from cogs.repairs.commands import RepairCommands
from cogs.repairs.players import JudgeAndReportCommands


async def setup(bot: Batchall) -> None:
    await bot.add_cog(JudgeAndReportCommands())
    await bot.add_cog(RepairCommands())
