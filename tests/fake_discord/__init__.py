"""A fake Discord server on the loopback address, for running the real `batchall` process.

It follows Discord's API documentation, and has not been compared with Discord itself.
"""

from tests.fake_discord.interactions import Interaction
from tests.fake_discord.process import BotProcess
from tests.fake_discord.server import TOKEN, FakeDiscord, open_fake_discord
from tests.fake_discord.state import APPLICATION_ID, CHANNEL_ID, GUILD_ID, OWNER, Message, User

__all__ = [
    "APPLICATION_ID",
    "CHANNEL_ID",
    "GUILD_ID",
    "OWNER",
    "TOKEN",
    "BotProcess",
    "FakeDiscord",
    "Interaction",
    "Message",
    "User",
    "open_fake_discord",
]
