"""Command-line tools that play the computer opponent against itself."""

from bot.selfplay.commands import add_commands

__all__ = ["add_commands"]
