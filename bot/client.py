"""The bot class, shared by production, the sandbox and the tests."""

from collections.abc import Callable
from contextvars import Context, copy_context
from pathlib import Path

import discord
from discord import app_commands
from discord.ext import commands

from bot.access.organizers import Organizers
from bot.access.permissions import PERMISSIONS
from bot.access.server_access import ServerAccess
from bot.background.render_queue import RenderQueue
from bot.command_sync import CommandSync
from bot.content.saved_forces import SavedForces
from bot.hosting.removals import repeat_removals
from bot.hosting.restore_notices import notify_players_of_restore
from bot.matches.computer_player import ComputerPlayer
from bot.matches.deadline_scheduler import DeadlineScheduler
from bot.matches.drafts import DraftStore
from bot.matches.lobby import Lobby
from bot.matches.pause import PauseService
from bot.matches.referee import Referee
from bot.matches.repository import MatchRepository
from bot.matches.request_service import RequestService
from bot.matches.team_lobby import TeamLobby
from bot.matches.undo import UndoService
from bot.records.replay_renderer import ReplayRenderer
from bot.repairs.service import Repairs
from bot.reserves import Reserves
from bot.timing.uptime import UptimeClock
from bot.tournament.entries import TournamentService
from bot.tournament.match_opening import MatchOpener
from bot.tournament.rounds import RoundService
from bot.tournament.scheduler import RoundScheduler
from db.database import Database

# Loaded by name, because `bot` must not import `cogs`.
COGS = (
    "delivery.outbox_dispatcher",
    "interactions.router",
    "matches.lobby",
    "matches.teams",
    "tournament",
    "matches.setup",
    "matches.movement",
    "matches.attacks",
    "matches.orders",
    "matches.info",
    "matches.clock",
    "repairs",
    "reserves",
    "uploads",
    "delivery.recovery",
    "privacy",
    "matches.export",
    "matches.results",
    "forces",
    "ladder",
)

# Batchall does not use voice, so suppress the warnings about missing voice libraries.
discord.VoiceClient.warn_nacl = discord.VoiceClient.warn_dave = False


class Batchall(commands.Bot):
    def __init__(self, database: Path, generate_seed: Callable[[], str] | None = None) -> None:
        """`generate_seed` replaces the random source of each match's dice seed, for tests."""
        super().__init__(
            command_prefix=commands.when_mentioned,
            help_command=None,
            intents=discord.Intents(guilds=True),
            allowed_mentions=discord.AllowedMentions.none(),
            allowed_contexts=app_commands.AppCommandContext(guild=True, dm_channel=True),
            allowed_installs=app_commands.AppInstallationType(guild=True),
            max_messages=None,
            # A longer wait raises `RateLimited`, as does any second request in a bucket that resets
            # later than this, even if it is not exhausted. The thread creation bucket resets after
            # 300 seconds.
            max_ratelimit_timeout=310,
        )
        self._context = Context()
        self.db = Database(database)
        self.command_sync = CommandSync(self.tree, self.db)
        self.server_access = ServerAccess(self.db)
        self.uptime_clock = UptimeClock(self.db, self._get_wall_time)
        self.match_repository = MatchRepository(self.db, self.uptime_clock)
        self.referee = Referee(self.match_repository, generate_seed)
        self.undo_service = UndoService(self.referee)
        self.pause_service = PauseService(self.referee)
        self.request_service = RequestService(self.referee)
        self.repairs = Repairs(self.referee)
        self.organizers = Organizers(self.db)
        self.reserves = Reserves(self.referee)
        self.lobby = Lobby(self.referee)
        self.team_lobby = TeamLobby(self.referee, self.lobby)
        self.catalogue, self.added_designs = self.lobby.catalogue, self.lobby.added_designs
        self.library, self.saved_forces = self.catalogue.library, SavedForces(self.db)
        self.draft_store = DraftStore(self.db)
        self.render_queue = RenderQueue()
        self.replay_renderer = ReplayRenderer(self.match_repository, self.render_queue)
        self.deadline_scheduler = DeadlineScheduler(self.referee)
        self.computer_player = ComputerPlayer(self.referee, self.library)
        self.round_scheduler = RoundScheduler(
            self.referee, self.reserves, self.computer_player.process
        )
        self.tournament_service = TournamentService(self.round_scheduler)
        self.round_service = RoundService(self.referee, self.round_scheduler)
        self.match_opener = MatchOpener(self.referee, self.lobby, self.reserves)

    def _get_wall_time(self) -> float:
        # The only source of wall time. SimCord patches `utcnow`, not `time.time`, and only in the
        # `contextvars` context that started the bot, so every call runs in that context.
        return self._context.copy().run(discord.utils.utcnow).timestamp()

    @property
    def invite_link(self) -> str:
        return discord.utils.oauth_url(self.application_id or 0, permissions=PERMISSIONS)

    async def setup_hook(self) -> None:
        self._context = copy_context()
        await self.db.migrate_schema()
        self.render_queue.open()
        await self.uptime_clock.start()
        await repeat_removals(self.db)
        await notify_players_of_restore(self.referee)
        for name in COGS:
            await self.load_extension(f"cogs.{name}")
        self._disable_guild_commands_in_dms()
        await self.command_sync.start()
        # Each worker resumes the work that was pending at the last shutdown.
        self.referee.wake_workers()

    def _disable_guild_commands_in_dms(self) -> None:
        """Set `dm_channel=False` on guild commands; discord.py would use the bot's default."""
        for command in self.tree.get_commands():
            contexts = command.allowed_contexts
            if command.guild_only or (contexts and not contexts.dm_channel):
                command.allowed_contexts = app_commands.AppCommandContext(
                    guild=True, dm_channel=False
                )

    async def on_disconnect(self) -> None:
        self.uptime_clock.begin_downtime()

    async def on_resumed(self) -> None:
        self.uptime_clock.end_downtime()
        self.referee.wake_workers()

    async def on_connect(self) -> None:
        if self.uptime_clock.is_down:
            await self.on_resumed()

    async def release_resources(self) -> None:
        """Stop the workers and close the database. Idempotent, and safe at any time."""
        for name in list(self.cogs):
            await self.remove_cog(name)
        await self.command_sync.stop()
        await self.deadline_scheduler.worker.stop()
        await self.round_scheduler.worker.stop()
        await self.computer_player.stop()
        self.render_queue.close()
        self.added_designs.close()
        await self.uptime_clock.stop()
        await self.db.close()

    async def close(self) -> None:
        await self.release_resources()
        await super().close()
