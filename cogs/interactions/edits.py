"""Serialize the edits to each message, regardless of Discord's response time."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from itertools import count
from typing import Any
from weakref import WeakValueDictionary

import discord

from cogs.interactions.replies import send_reply

Interaction = discord.Interaction[discord.Client]
Request = Callable[[], Awaitable[object]]

_SEQUENCE_NUMBERS = count(1)


class _MessageEditState:
    """The edits in progress for one message. Freed when no interaction references it."""

    def __init__(self) -> None:
        self.pending_events: list[asyncio.Event] = []
        self.latest_sequence_number = 0
        self.is_busy = False
        self._queued_request: Request | None = None

    async def send_or_queue(self, request: Request) -> None:
        """Run `request` now or, if one is in flight, after it, replacing any queued request."""
        if self.is_busy:
            self._queued_request = request
            return
        self.is_busy = True
        try:
            await request()
        finally:
            queued_request, self._queued_request, self.is_busy = self._queued_request, None, False
            if queued_request:
                await self.send_or_queue(queued_request)


_EDIT_STATES: WeakValueDictionary[int, _MessageEditState] = WeakValueDictionary()


def _get_edit_state(interaction: Interaction, in_place: bool) -> _MessageEditState:
    clicked_message = interaction.message if in_place else None
    if clicked_message is None:
        return _EDIT_STATES.setdefault(interaction.id, _MessageEditState())
    # A new reply has no message id yet, so its state is keyed by interaction id. It can be clicked
    # during a retry, if Discord accepted it but failed to respond.
    origin = clicked_message.interaction_metadata
    is_original = origin is not None and origin.original_response_message_id is None
    original_state = _EDIT_STATES.get(origin.id) if origin and is_original else None
    return _EDIT_STATES.setdefault(clicked_message.id, original_state or _MessageEditState())


def is_select(interaction: Interaction) -> bool:
    data: Any = interaction.data or {}
    return bool(data.get("component_type") == discord.ComponentType.select.value)


class MessageEditor:
    """Orders one interaction's edits to its reply. Create it before the first await."""

    def __init__(self, interaction: Interaction, in_place: bool) -> None:
        self._interaction, self._state = interaction, _get_edit_state(interaction, in_place)
        self._earlier_events, self._released = list(self._state.pending_events), asyncio.Event()
        self._state.pending_events.append(self._released)
        self._sequence_number = 0

    async def wait_for_earlier(self) -> None:
        """Wait until all earlier interactions on the message have called `release_waiters`.

        Their effects are then applied, but their edits may still be pending.
        """
        for released in self._earlier_events:
            await released.wait()

    def release_waiters(self) -> None:
        """Unblock later interactions on the message. Must be called on every exit path."""
        if not self._released.is_set():
            self._released.set()
            self._state.pending_events.remove(self._released)

    def reserve_sequence_number(self) -> None:
        """Take a sequence number now, and unblock later interactions.

        An edit that is slow to render then cannot overwrite a later one.
        """
        self._sequence_number = next(_SEQUENCE_NUMBERS)
        self.release_waiters()

    async def edit_message(self, send: Callable[[Callable[[], bool]], Awaitable[object]]) -> None:
        """Edit the message by calling `send`, unless a later edit supersedes this one.

        `send` receives a predicate to check before each attempt: whether this edit is still the
        latest.
        """
        state, sequence_number = self._state, self._sequence_number or next(_SEQUENCE_NUMBERS)
        self.release_waiters()
        if sequence_number >= state.latest_sequence_number:
            state.latest_sequence_number = sequence_number
            await state.send_or_queue(
                partial(send, lambda: state.latest_sequence_number == sequence_number)
            )

    async def reset_select(self) -> None:
        """Reset the select that was used, if any.

        Otherwise it keeps its selection, and choosing the same option sends no interaction.
        """
        self.release_waiters()
        if is_select(self._interaction) and not self._state.is_busy:
            await self._state.send_or_queue(
                partial(send_reply, self._interaction, self._refresh_components)
            )

    async def _refresh_components(self) -> None:
        # Fetch the message, since the copy in the interaction may predate a receipt.
        message = await self._interaction.original_response()
        view = discord.ui.View.from_message(message, timeout=None)
        view.stop()
        select_id = self._interaction.custom_id
        if any(getattr(item, "custom_id", None) == select_id for item in view.children):
            await self._interaction.edit_original_response(view=view)
