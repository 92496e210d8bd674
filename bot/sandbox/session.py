"""Execute the sandbox page's requests on the simulated guild."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import simcord
from discord import app_commands

from bot.sandbox import requests
from bot.sandbox.commands import CommandParser
from bot.sandbox.error_collector import ErrorCollector
from bot.sandbox.errors import InvalidRequestError
from bot.sandbox.feed import MessageFeed
from bot.sandbox.guild import BOT_NAME, SimulatedGuild, UserChannel
from bot.sandbox.messages import AttachmentStore, Json
from bot.sandbox.request_tracker import RequestTracker

MAX_CHOICE_COUNT = 25


class SandboxSession:
    def __init__(
        self,
        guild: SimulatedGuild,
        tree: app_commands.CommandTree[Any],
        error_collector: ErrorCollector,
    ) -> None:
        self.files = AttachmentStore()
        self._guild, self._error_collector = guild, error_collector
        self._parser = CommandParser(tree, guild)
        self._tracker = RequestTracker(guild)
        self._feeds: dict[tuple[int, int], MessageFeed] = {}
        # By user id: the number of the open modal, and the interaction that opened it.
        self._modals: dict[int, tuple[int, simcord.InteractionResult]] = {}
        self._modal_numbers = itertools.count(1)
        self._action_lock = asyncio.Lock()

    async def close(self) -> None:
        """Wait for the action in progress, and block all later ones."""
        await self._action_lock.acquire()

    def get_setup(self) -> Json:
        """Return the data that is constant while the sandbox runs."""
        bot_user = self._guild.env.bot.user
        assert bot_user is not None
        return {
            "commands": list(self._parser.by_name.values()),
            "seats": [
                {"id": str(seat.id), "name": seat.name, "role": seat.role, "dm": str(seat.dm.id)}
                for seat in self._guild.seats
            ],
            "roles": [{"id": str(role.id), "name": role.name} for role in self._guild.roles],
            "channel": _serialize_channel(self._guild.channel),
            "bot": {"id": str(bot_user.id), "name": BOT_NAME},
            "uploadMib": requests.MAX_UPLOAD_MIB,
        }

    async def poll_updates(self, request: requests.PollRequest) -> Json:
        """Return the changes to the channel, DM and thread panes of `request.seat`.

        The thread is `request.thread`, or by default the newest.
        """
        guild = self._guild
        seat, threads = guild.get_user(request.seat), guild.channel.threads
        channels = {"channel": guild.channel, "dm": seat.dm}
        if threads:
            channels["thread"] = next(
                (thread for thread in threads if thread.id == request.thread), threads[-1]
            )
        panes = {}
        for name, channel in channels.items():
            user_channel = UserChannel(seat, channel)
            changes = await self._get_feed(user_channel).get_changes_since(
                request.known.get(channel.id, 0)
            )
            panes[name] = {
                "place": str(channel.id),
                "commands": user_channel.list_commands(),
                **changes,
            }
        return {
            "now": guild.env.now().timestamp(),
            "panes": panes,
            "threads": [_serialize_channel(thread) for thread in threads],
            "pings": {
                user.name: list(map(str, self._tracker.pings[user.id])) for user in guild.seats
            },
            "dmsClosed": seat.dms_closed,
            "faults": self._error_collector.drain_errors(),
        }

    async def run_autocomplete(self, request: requests.AutocompleteRequest) -> Json:
        user_channel = self._guild.get_user_channel(request.seat, request.place)
        filled_options = self._parser.parse_partial_options(request.name, request.options)
        filled_options.pop(request.option, None)
        async with self._lock_simulator():
            self._tracker.expect_interaction(request.place)
            choices = await user_channel.request_autocomplete(
                request.name, request.option, request.typed, filled_options
            )
        if len(choices) > MAX_CHOICE_COUNT:
            # SimCord accepts too many choices, but Discord would show none of them.
            raise InvalidRequestError(
                f"The bot offered {len(choices)} choices, over {MAX_CHOICE_COUNT}."
            )
        return {
            "choices": [
                {"name": choice["name"], "value": str(choice["value"])} for choice in choices
            ]
        }

    async def perform_action(self, action: requests.Action) -> Json:
        """Perform `action`. The result may contain a "modal" to show or a "warning"."""
        async with self._lock_simulator():
            self._tracker.process_new_requests()
            match action:
                case requests.SkipTimeAction():
                    await self._guild.env.advance_time(action.seconds)
                case requests.SetDmsAction():
                    await self._guild.set_dms(
                        self._guild.get_user(action.seat), closed=action.closed
                    )
                case requests.DismissAction():
                    user_channel = self._guild.get_user_channel(action.seat, action.place)
                    await self._get_feed(user_channel).dismiss_message(action.message)
                case requests.SendMessageAction():
                    await self._guild.get_user_channel(action.seat, action.place).send_message(
                        action.text
                    )
                    self._tracker.write_counts[action.place] += 1
                case _:
                    return await self._run_interaction(action)
        return {}

    @asynccontextmanager
    async def _lock_simulator(self) -> AsyncIterator[None]:
        # SimCord allows one action at a time.
        async with self._action_lock:
            try:
                yield
            except (simcord.SetupError, simcord.BackendError) as error:
                raise InvalidRequestError(str(error)) from error
            except TimeoutError as error:
                seconds = self._guild.env.settle_timeout
                raise InvalidRequestError(
                    f"The bot was still busy after {seconds:.0f} seconds."
                ) from error

    async def _run_interaction(self, action: requests.InteractionAction) -> Json:
        user_channel = self._guild.get_user_channel(action.seat, action.place)
        seat = user_channel.seat
        command = action.name if isinstance(action, requests.CommandAction) else ""
        self._tracker.expect_interaction(action.place, command)
        pings = self._tracker.pings[seat.id]
        earlier_ping_count = len(pings)
        result = await self._send_interaction(user_channel, action)
        # Clear only the earlier pings: the reply may ping the same user again.
        del pings[:earlier_ping_count]

        if not result.acknowledged:
            return {"warning": "The bot did not answer."}
        if result.modal is not None:
            modal_number = next(self._modal_numbers)
            self._modals[seat.id] = modal_number, result
            return {"modal": {**result.modal, "number": modal_number}}
        if result.response is not None and result.response.flags.loading:
            return {"warning": "The bot began to answer, and never finished."}
        return {}

    async def _send_interaction(
        self, user_channel: UserChannel, action: requests.InteractionAction
    ) -> simcord.InteractionResult:
        actor = user_channel.actor
        if isinstance(action, requests.CommandAction):
            options = self._parser.parse_options(action.name, action.options)
            options |= {name: upload.as_file() for name, upload in action.files.items()}
            return await user_channel.send_command(action.name, options)
        if isinstance(action, requests.SubmitModalAction):
            modal_number, modal_result = self._modals.get(user_channel.seat.id, (0, None))
            if modal_result is None or modal_number != action.modal:
                raise InvalidRequestError("That form is no longer open.")
            return await actor.submit_modal(modal_result, self._parse_modal_values(action))
        message = await self._get_feed(user_channel).get_message(action.message)
        if isinstance(action, requests.ClickAction):
            return await actor.click(message, custom_id=action.custom_id)
        values = self._resolve_members(action.values) if action.of_users else action.values
        return await actor.select(message, values, custom_id=action.custom_id)

    def _parse_modal_values(self, action: requests.SubmitModalAction) -> dict[str, Any]:
        users = {key: self._resolve_members(ids) for key, ids in action.users.items()}
        files = {key: [file.as_file() for file in files] for key, files in action.files.items()}
        return {**action.values, **users, **files}

    def _resolve_members(self, ids: list[str]) -> list[simcord.MemberActor]:
        return [self._guild.get_user(user).member for user in ids]

    def _get_feed(self, user_channel: UserChannel) -> MessageFeed:
        key = user_channel.seat.id, user_channel.channel.id
        if key not in self._feeds:
            self._feeds[key] = MessageFeed(user_channel, self.files, self._tracker)
        return self._feeds[key]


def _serialize_channel(channel: simcord.ChannelHandle) -> Json:
    return {"id": str(channel.id), "name": channel.name}
