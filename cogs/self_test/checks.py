"""The self-test's requests, made with the functions that a match uses, and their cleanup."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import replace
from functools import partial

import discord

from cogs.delivery.threads import REQUEST_ERRORS, create_message_thread
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import Button, MessageSpec, RenderedMessage, build_custom_id
from cogs.interactions.rendering import render_message
from cogs.matches.posts import render_briefing
from cogs.self_test.report import (
    CheckFailedError,
    RequestKind,
    format_failure,
    format_skipped,
    format_success,
)
from scenarios.files.library import load_built_in_scenarios

REQUEST_TIMEOUT_SECONDS = 40  # all ten stay well within the 15 minutes of an interaction's token
_THREAD_NAME = "Batchall self-test"
_TEXT = "This is a self-test from /setup. I delete it in a moment."
_TEST_MESSAGE = MessageSpec(
    _TEXT, rows=[[Button("Test button", build_custom_id("never mind"), disabled=True)]]
)

Request = Callable[[], Awaitable[object]]


class SelfTest:
    """One run in one channel. It stores nothing in the database."""

    def __init__(self, context: InteractionContext, channel_id: int) -> None:
        self._context, self._bot = context, context.bot
        self._guild_id = context.interaction.guild_id
        self._channel = self._get_channel(channel_id)
        self._lines: list[str] = []
        self._passed: set[RequestKind] = set()
        self._messages: list[discord.Message] = []  # the first is the plain one in the channel
        self._thread_id = 0
        self._picture = RenderedMessage(_TEST_MESSAGE)

    async def run_checks(self) -> list[str]:
        """Run every check, clean up, and return the lines of the report."""
        message, thread = RequestKind.MESSAGE, RequestKind.THREAD
        try:
            await self._run_check(message, partial(self._send_message, self._channel))
            await self._run_check(RequestKind.PICTURE, self._send_picture, message)
            await self._run_check(RequestKind.EDIT, self._edit_message, message)
            await self._run_check(RequestKind.HISTORY, self._read_history, message)
            await self._run_check(thread, self._create_thread, message)
            await self._run_check(RequestKind.THREAD_MESSAGE, self._send_to_thread, thread)
            await self._run_check(RequestKind.RENAME, self._rename_thread, thread)
            await self._run_check(RequestKind.DM, self._send_dm)
        finally:
            await self._clean_up()
        return self._lines

    async def _run_check(
        self, kind: RequestKind, request: Request, prerequisite: RequestKind | None = None
    ) -> None:
        if prerequisite and prerequisite not in self._passed:
            self._lines.append(format_skipped(kind, prerequisite))
        elif error := await _capture_error(request):
            self._lines.append(format_failure(kind, error))
        else:
            self._passed.add(kind)
            self._lines.append(format_success(kind))

    def _get_channel(self, channel_id: int) -> discord.PartialMessageable:
        return self._bot.get_partial_messageable(channel_id, guild_id=self._guild_id)

    async def _send_message(
        self, destination: discord.abc.Messageable, rendered: RenderedMessage | None = None
    ) -> None:
        self._messages.append(
            await destination.send(**(rendered or RenderedMessage(_TEST_MESSAGE)).to_send_kwargs())
        )

    async def _send_picture(self) -> None:
        overview = render_briefing("", next(iter(load_built_in_scenarios().values()))).overview
        async with self._context.acquire_render_slot():
            rendered = await render_message(
                self._bot.render_queue, replace(_TEST_MESSAGE, picture=overview)
            )
        if rendered.picture is None:
            raise CheckFailedError("I could not draw it. My host's log has the cause.")
        await self._send_message(self._channel, rendered)
        if not self._messages[-1].embeds:  # Discord drops the embed without an error
            raise CheckFailedError("Discord removed its embed. Allow me **Embed Links**.")
        self._picture = rendered

    async def _edit_message(self) -> None:
        """Edit the first message, adding the picture if one was sent, as a prompt's edit does."""
        edited = replace(self._picture, spec=replace(_TEST_MESSAGE, content=f"{_TEXT} (Edited.)"))
        await self._messages[0].edit(**edited.to_edit_kwargs())

    async def _read_history(self) -> None:
        """Raise `CheckFailedError` if the history is empty.

        Without the permission, Discord returns an empty list and no error.
        """
        if not [message async for message in self._channel.history(limit=1)]:
            raise CheckFailedError(
                "Discord returned no messages. Allow me **Read Message History**."
            )

    async def _create_thread(self) -> None:
        starter = self._channel.get_partial_message(self._messages[0].id)
        self._thread_id = await create_message_thread(starter, _THREAD_NAME)

    async def _send_to_thread(self) -> None:
        await self._send_message(self._get_channel(self._thread_id))

    async def _rename_thread(self) -> None:
        name = f"{_THREAD_NAME} (finished)"
        await self._bot.http.edit_channel(self._thread_id, name=name, archived=False)

    async def _send_dm(self) -> None:
        await self._send_message(await self._bot.create_dm(discord.Object(self._context.user_id)))

    async def _clean_up(self) -> None:
        """Delete the test messages, and delete or archive the thread.

        Deleting a thread needs Manage Threads, which the invite link does not request.
        """
        # Newest first, and before the thread is archived, which makes its messages immutable.
        requests: list[Request] = [message.delete for message in reversed(self._messages)]
        line = format_success(RequestKind.CLEANUP)
        if self._thread_id and self._context.interaction.app_permissions.manage_threads:
            requests.append(partial(self._bot.http.delete_channel, self._thread_id))
        elif self._thread_id:
            requests.append(partial(self._bot.http.edit_channel, self._thread_id, archived=True))
            line += f". <#{self._thread_id}> is closed; only a moderator can delete it."
        for request in requests:
            error = await _capture_error(request)
            if error and not isinstance(error, discord.NotFound):
                line = format_failure(RequestKind.CLEANUP, error)
        self._lines.append(line)


async def _capture_error(request: Request) -> Exception | None:
    try:
        async with asyncio.timeout(REQUEST_TIMEOUT_SECONDS):
            await request()
    except (*REQUEST_ERRORS, CheckFailedError) as error:
        return error
    return None
