"""Tournaments and rounds on Discord."""

from bot.client import Batchall
from cogs.tournament import round_posts  # noqa: F401  (it registers their composers)
from cogs.tournament.entries import TournamentCommands
from cogs.tournament.rounds import RoundCommands
from cogs.tournament.standings import StandingsCommands


async def setup(bot: Batchall) -> None:
    for cog in (TournamentCommands, RoundCommands, StandingsCommands):
        await bot.add_cog(cog())
