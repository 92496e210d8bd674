"""Synchronization of the slash command list with Discord."""

import json
import logging
import re
from http import HTTPStatus
from typing import Any

import aiohttp
import discord
from discord import app_commands

from bot.background.worker import Worker
from db import key_values
from db.database import Database
from scenarios.model.secret import compute_digest
from scenarios.serialization.codec import dump_canonical_json

log = logging.getLogger(__name__)

OUTAGE_RETRY_SECONDS, REJECTION_RETRY_SECONDS = 300, 6 * 3600


class CommandSync:
    """Syncs commands. After a failure the bot runs with the previous ones, and retries."""

    def __init__(self, tree: app_commands.CommandTree[Any], db: Database) -> None:
        self._tree, self._db = tree, db
        self._command_ids: dict[str, int] = {}  # by name
        self._worker = Worker("command sync", self._sync_commands)

    def link_commands(self, text: str) -> str:
        """Replace each `**/command**` in trusted `text` with a clickable command mention."""

        def format_mention(regex_match: re.Match[str]) -> str:
            command_name, *subcommand_names = regex_match[1].split()
            is_group = isinstance(self._tree.get_command(command_name), app_commands.Group)
            is_invocable = command_name in self._command_ids and is_group == bool(subcommand_names)
            return (
                f"</{regex_match[1]}:{self._command_ids[command_name]}>"
                if is_invocable
                else regex_match[0]
            )

        return re.sub(r"\*\*/([a-z]+(?: [a-z]+)?)\*\*", format_mention, text)

    async def start(self) -> None:
        if (delay_seconds := await self._sync_commands()) is not None:
            self._worker.wake_after(delay_seconds)

    async def stop(self) -> None:
        await self._worker.stop()

    async def _sync_commands(self) -> float | None:
        """Upload the commands only if they changed, since Discord rate-limits this.

        Return the seconds until a retry, or None on success.
        """
        payloads = [command.to_dict(self._tree) for command in self._tree.get_commands()]
        fingerprint = compute_digest(
            dump_canonical_json([self._tree.client.application_id, payloads])
        )
        async with self._db.read() as session:
            self._command_ids = json.loads(
                await key_values.get_value(session, "command ids") or "{}"
            )
            if await key_values.get_value(session, "commands") == fingerprint:
                return None
        try:
            self._command_ids = {command.name: command.id for command in await self._tree.sync()}
        except (discord.HTTPException, discord.RateLimited, aiohttp.ClientError, OSError) as error:
            return _log_failure(error)
        async with self._db.write() as session:
            await key_values.set_value(session, "commands", fingerprint)
            await key_values.set_value(
                session, "command ids", dump_canonical_json(self._command_ids)
            )
        log.info("Synced %d commands.", len(payloads))
        return None


def _log_failure(error: Exception) -> float:
    """Log `error` and return the seconds until the next attempt."""
    reason = " ".join(str(error).split())[:500] or type(error).__name__
    if isinstance(error, discord.HTTPException) and error.status < HTTPStatus.TOO_MANY_REQUESTS:
        log.error(
            "Discord refused the list of commands, so new or changed ones are missing. The bot "
            "runs on with those that Discord has; next try in %d hours, or at a restart. %s",
            REJECTION_RETRY_SECONDS // 3600,
            reason,
        )
        return REJECTION_RETRY_SECONDS
    delay_seconds = (
        error.retry_after if isinstance(error, discord.RateLimited) else OUTAGE_RETRY_SECONDS
    )
    log.warning("Cannot sync the list of commands; next try in %.0f s. %s", delay_seconds, reason)
    return delay_seconds
