"""Which servers the bot serves. Discord lets anyone add a public bot to their own server."""

import discord

from db import key_values
from db.database import Database
from db.known_ids import SERVER_KEY_PREFIX, get_server_ids, is_known_user


class ServerAccess:
    """Allows every server until `restrict_servers` is called."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._server_ids: set[int] | None = None
        self._user_ids: set[int] = set()  # cache of the users allowed in DMs

    async def restrict_servers(self) -> None:
        """Allow only the servers that have data, or for which `enable_server` has been called."""
        async with self._db.read() as session:
            self._server_ids = await get_server_ids(session)

    def is_enabled(self, guild_id: int) -> bool:
        return self._server_ids is None or guild_id in self._server_ids

    async def enable_server(self, guild_id: int) -> None:
        async with self._db.write() as session:
            await key_values.set_value(session, f"{SERVER_KEY_PREFIX}{guild_id}", "yes")
        if self._server_ids is not None:
            self._server_ids.add(guild_id)

    async def allows_interaction(self, interaction: discord.Interaction[discord.Client]) -> bool:
        if self._server_ids is None:
            return True
        user_id = interaction.user.id
        if interaction.guild_id is not None:
            is_allowed = self.is_enabled(interaction.guild_id)
        else:
            is_allowed = user_id in self._user_ids or await self._allows_dm(interaction)
        if is_allowed:
            self._user_ids.add(user_id)
        return is_allowed

    async def _allows_dm(self, interaction: discord.Interaction[discord.Client]) -> bool:
        """Return whether the user of `interaction` may use the bot in a DM.

        A DM has no server id, but Discord requires the user to share a server with the bot.
        """
        if all(self.is_enabled(guild.id) for guild in interaction.client.guilds):
            return True
        async with self._db.read() as session:
            return await is_known_user(session, interaction.user.id)
