"""The simulated guild: one channel, its threads, and several users with a DM channel each."""

from dataclasses import dataclass, replace
from typing import Any, Self

import discord
import simcord

from bot.access.permissions import PERMISSIONS
from bot.sandbox.errors import InvalidRequestError

BOT_NAME = "Batchall"
DMS_CLOSED_ERROR_CODE = 50007
INJECTED_DM_ERROR_COUNT = 1000


@dataclass(slots=True)
class SandboxUser:
    member: simcord.MemberActor
    name: str
    role: str
    dms_closed: bool = False
    roles: tuple[simcord.RoleHandle, ...] = ()

    @property
    def id(self) -> int:
        return self.member.id

    @property
    def dm(self) -> simcord.ChannelHandle:
        return self.member.user.dm_channel


@dataclass(frozen=True, slots=True)
class UserChannel:
    """A user in a channel. SimCord has separate actors for the guild and for DMs."""

    seat: SandboxUser
    channel: simcord.ChannelHandle

    @property
    def in_dm(self) -> bool:
        return self.channel.guild is None

    @property
    def actor(self) -> simcord.MemberActor | simcord.UserHandle:
        return self.seat.member.user if self.in_dm else self.seat.member

    def list_commands(self) -> tuple[str, ...]:
        member = self.seat.member
        if self.in_dm:
            return member.user.available_commands()
        return member.available_commands(self.channel)

    async def send_message(self, text: str) -> None:
        if self.in_dm:
            await self.seat.member.send_dm(text)
        else:
            await self.seat.member.send(self.channel, text)

    async def send_command(self, name: str, options: dict[str, Any]) -> simcord.InteractionResult:
        member = self.seat.member
        if not self.in_dm:
            return await member.slash(self.channel, name, **options)
        result: simcord.InteractionResult = await member.user.slash(name, **options)
        return result

    async def request_autocomplete(
        self, name: str, option: str, partial_text: str, filled_options: dict[str, Any]
    ) -> list[dict[str, Any]]:
        member = self.seat.member
        if self.in_dm:
            return await member.user.autocomplete(name, option, partial_text, **filled_options)
        return await member.autocomplete(self.channel, name, option, partial_text, **filled_options)


def _allow_editing_own_threads(env: simcord.Env) -> None:
    """Patch `env` so that a thread's creator can rename it, as on Discord.

    SimCord requires Manage Channels for that. Its backend is private, but its version is pinned
    exactly.
    """
    backend, require_permissions = env.backend, env.backend.require_permissions

    def check_permissions(
        guild_id: int | None, user_id: int, channel_id: int | None, *names: str
    ) -> None:
        if channel_id and backend.get_channel(channel_id).owner_id == user_id:
            names = tuple(name for name in names if name != "manage_channels")
        require_permissions(guild_id, user_id, channel_id, *names)

    backend.require_permissions = check_permissions  # type: ignore[method-assign]


@dataclass(frozen=True, slots=True)
class SimulatedGuild:
    env: simcord.Env
    channel: simcord.ChannelHandle
    seats: tuple[SandboxUser, ...]
    roles: tuple[simcord.RoleHandle, ...]

    @classmethod
    async def create_default(cls, env: simcord.Env) -> Self:
        guild = env.create_guild(f"{BOT_NAME} sandbox")
        await env.settle()
        bot_member = guild.me
        assert bot_member is not None, "the bot needs the guilds intent"
        # Grant only the invite link's permissions, so that a missing one is detected here first.
        overwrite = discord.PermissionOverwrite.from_pair(PERMISSIONS, ~PERMISSIONS)
        _allow_editing_own_threads(env)
        channel = guild.create_text_channel("battletech", overwrites={bot_member: overwrite})
        managers = guild.create_role(
            "Organizers", permissions=discord.Permissions(manage_guild=True)
        )
        simulated_guild = cls(env, channel, (), (managers,))
        simulated_guild = simulated_guild._add_user("Alice", "Player")._add_user("Bob", "Player")
        simulated_guild = simulated_guild._add_user("Organizer", "Has Manage Server", managers)
        simulated_guild = simulated_guild._add_user("Spectator", "Watches the matches")
        await env.settle()
        return simulated_guild

    async def add_tournament_users(self) -> Self:
        """Return a copy with enough players for a bye, and a role to use as the organizer role."""
        assert self.channel.guild
        judges = self.channel.guild.create_role("Judges")
        simulated_guild = self._add_user("Carol", "Player")._add_user("Dave", "Player")
        simulated_guild = simulated_guild._add_user("Erin", "Player, with the Judges role", judges)
        await self.env.settle()
        return replace(simulated_guild, roles=(*self.roles, judges))

    def _add_user(self, name: str, description: str, *roles: simcord.RoleHandle) -> Self:
        assert self.channel.guild
        user = self.env.create_user(name.lower(), global_name=name)
        seat = SandboxUser(
            self.channel.guild.add_member(user, roles=roles), name, description, roles=roles
        )
        return replace(self, seats=(*self.seats, seat))

    def get_role(self, text: str) -> simcord.RoleHandle:
        """Return the role whose name, id or mention is `text`, or raise `InvalidRequestError`."""
        key = text.strip().strip("<@&>").casefold()
        for role in self.roles:
            if key in (role.name.casefold(), str(role.id)):
                return role
        names = ", ".join(role.name for role in self.roles)
        raise InvalidRequestError(f"No role here is called “{text}”. Choose from {names}.")

    def get_user(self, text: str) -> SandboxUser:
        """Return the user whose name, id or mention is `text`, or raise `InvalidRequestError`."""
        key = text.strip().strip("<@!>").casefold()
        for seat in self.seats:
            if key in (seat.name.casefold(), str(seat.id)):
                return seat
        names = ", ".join(seat.name for seat in self.seats)
        raise InvalidRequestError(f"Nobody here is called “{text}”. Choose from {names}.")

    def get_user_channel(self, seat_name: str, channel_id: int) -> UserChannel:
        seat = self.get_user(seat_name)
        for channel in (self.channel, seat.dm, *self.channel.threads):
            if channel.id == channel_id:
                return UserChannel(seat, channel)
        raise InvalidRequestError(f"{seat.name} cannot see that channel.")

    async def set_dms(self, seat: SandboxUser, *, closed: bool) -> None:
        if closed == seat.dms_closed:
            return
        if closed:
            self.env.inject_error(
                "POST",
                f"/channels/{seat.dm.id}/messages",
                status=403,
                code=DMS_CLOSED_ERROR_CODE,
                message="Cannot send messages to this user",
                times=INJECTED_DM_ERROR_COUNT,
            )
        else:
            await self._exhaust_injected_errors(seat)
        seat.dms_closed = closed

    async def _exhaust_injected_errors(self, seat: SandboxUser) -> None:
        # SimCord cannot remove an injected error, so exhaust its count. An empty message is never
        # delivered: it fails with a different error afterwards.
        dm = self.env.bot.get_partial_messageable(seat.dm.id)
        for _ in range(INJECTED_DM_ERROR_COUNT):
            try:
                await dm.send()
            except discord.HTTPException as error:
                if error.code != DMS_CLOSED_ERROR_CODE:
                    return
