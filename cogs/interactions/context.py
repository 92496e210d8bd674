"""The context of one interaction, which resolves its match and sends its replies."""

import asyncio
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, nullcontext
from dataclasses import replace
from functools import cached_property, partial
from weakref import WeakValueDictionary

import discord

from bot.client import Batchall
from bot.member import Member
from cogs.interactions.buttons import (
    create_decision_button,
    create_match_button_rows,
    parse_seat_address,
)
from cogs.interactions.edits import MessageEditor
from cogs.interactions.messages import (
    MAX_CONTENT_LENGTH,
    MessageSpec,
    RenderedMessage,
)
from cogs.interactions.rendering import render_message, strip_uploads
from cogs.interactions.replies import send_reply
from db import outbox
from readmodels.escaping import sanitize_line
from readmodels.match_info import MatchInfo, PlayerView
from render.delivery_failures import UNREACHABLE_THREAD_NOTICE
from render.text import truncate_lines
from rules.errors import AmbiguousInputError, UserError
from scenarios.model.state import DecisionKind

log = logging.getLogger(__name__)


Interaction = discord.Interaction[Batchall]


_USER_LOCKS: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()


class InteractionContext:
    def __init__(self, interaction: Interaction, in_place: bool) -> None:
        self.interaction, self.bot = interaction, interaction.client
        self.user_id = interaction.user.id
        self.in_dm = interaction.guild_id is None
        self.in_place = in_place
        # reply in a new message, and only reset the select that was used
        self.replies_separately = False
        self.player_view: PlayerView | None = None  # set once the match is resolved
        self._awaiting_matches: list[
            MatchInfo
        ] = []  # set if the match is ambiguous: those that await this user

    @cached_property
    def editor(self) -> MessageEditor:
        return MessageEditor(self.interaction, self.in_place)

    @property
    def member(self) -> Member:
        return Member(self.user_id, sanitize_line(self.interaction.user.display_name))

    async def load_player_view(self, match_id: int | str) -> PlayerView:
        """Load the user's view of `match_id`, and store it in `self.player_view`.

        `match_id` may be a `format_seat_address` result. If it has no seat, the view is that of the
        user's acting seat.
        """
        parsed_match_id, seat = parse_seat_address(str(match_id))
        self.player_view = await self.bot.match_repository.load_player_view(
            parsed_match_id, self.user_id, use_acting_seat=True
        )
        if seat is not None and self.player_view.view.seat is not None:
            self.player_view.match_info.check_acting_for(self.user_id, seat)
            self.player_view = self.player_view.get_teammate_view(seat)
        return self.player_view

    def get_own_seat_view(self, player_view: PlayerView) -> PlayerView:
        """Return `player_view` for the user's own seat, for actions that a proxy cannot take."""
        return player_view.get_teammate_view(player_view.match_info.find_seat(self.user_id))

    async def resolve_player_view(
        self, match: int | None = None, *decision_kinds: DecisionKind | None
    ) -> PlayerView:
        """Load the view of `match`, or else of this thread's match or the user's only one.

        If the user has several, select the only one that awaits any of `decision_kinds`. Raise
        `AmbiguousInputError` if that is not unique, and `UserError` if there is no match.
        """
        if match is None and not self.in_dm:
            match_id = await self.bot.match_repository.find_match_id_by_thread(
                self.interaction.channel_id or 0
            )
            if match_id is not None:
                return await self.load_player_view(match_id)
        match_infos = await self.bot.match_repository.list_match_infos(
            self.user_id, self.interaction.guild_id
        )
        return await self.load_player_view(
            self._select_match(match_infos, match, decision_kinds).id
        )

    def _select_match(
        self,
        match_infos: list[MatchInfo],
        match: int | None,
        decision_kinds: Sequence[DecisionKind | None],
    ) -> MatchInfo:
        if match is not None:
            for match_info in match_infos:
                if match_info.id == match:
                    return match_info
            raise UserError(f"Match {match} is not one of yours here. /matches lists those.")
        unfinished = [match_info for match_info in match_infos if not match_info.is_over]
        if not unfinished:
            raise UserError(
                "You have no match in progress here. Start one in a server channel with "
                "/challenge or /practice, or use this in a match's thread."
            )
        awaiting = [
            match_info
            for match_info in unfinished
            if any(
                decision_kind and match_info.is_awaiting(self.user_id, decision_kind)
                for decision_kind in decision_kinds
            )
        ]
        first, *others = awaiting or unfinished
        if others:
            question = "Which match? Add the `match` option, or use the match's thread."
            headings = [match_info.heading for match_info in (first, *others)]
            self._awaiting_matches = [
                match_info for match_info in unfinished if match_info.is_awaiting(self.user_id)
            ]
            raise AmbiguousInputError(
                truncate_lines([question, *headings], MAX_CONTENT_LENGTH - 100, "…and {} more.")
            )
        return first

    def _add_match_heading(self, message: MessageSpec) -> MessageSpec:
        """Prefix `message` with the match's heading, unless this is the match's thread."""
        if (
            self.player_view is None
            or self.player_view.match_info.thread_id == self.interaction.channel_id
        ):
            return message
        return replace(
            message, content=f"{self.player_view.match_info.heading}\n{message.content}".strip()
        )

    async def _add_delivery_warning(self, message: MessageSpec) -> MessageSpec:
        """Append a warning to `message` if a delivery failure has paused the match.

        A reply may be the only way to reach a user whose DMs are closed.
        """
        if self.player_view and self.player_view.match_info.paused:
            async with self.bot.db.read() as session:
                destination = await outbox.load_destination(
                    session, self.player_view.match_info.thread_id
                )
            if destination.holds_clock:
                return replace(
                    message, content=f"{message.content}\n{UNREACHABLE_THREAD_NOTICE}".strip()
                )
        return message

    def get_user_lock(self) -> asyncio.Lock:
        """Return the lock that serializes this user's panels and images, in request order."""
        return _USER_LOCKS.setdefault(self.user_id, asyncio.Lock())

    @asynccontextmanager
    async def acquire_render_slot(self) -> AsyncIterator[None]:
        """Hold the user's lock and a render queue slot, so each user occupies at most one."""
        async with self.get_user_lock(), self.bot.render_queue.acquire_slot():
            yield

    async def run_in_render_queue[T](self, function: Callable[[], T]) -> T:
        async with self.acquire_render_slot():
            return await self.bot.render_queue.run(function)

    async def render_reply(self, message: MessageSpec) -> RenderedMessage:
        return await render_message(
            self.bot.render_queue,
            await self._add_delivery_warning(self._add_match_heading(message)),
        )

    async def show_message(self, message: MessageSpec) -> None:
        async with (
            self.acquire_render_slot() if message.overview or message.picture else nullcontext()
        ):
            rendered = await self.render_reply(message)
        await self.send_rendered(rendered)

    async def send_rendered(self, rendered: RenderedMessage) -> None:
        if self.replies_separately:
            await self.send_follow_up(rendered, is_ephemeral=not self.in_dm)
            return

        def edit_response(version: RenderedMessage) -> Awaitable[object]:
            return self.interaction.edit_original_response(**version.to_edit_kwargs())

        await self.editor.edit_message(partial(self._send_with_fallback, edit_response, rendered))

    async def send_follow_up(self, rendered: RenderedMessage, is_ephemeral: bool = True) -> None:
        """Send `rendered` as a new message, leaving the clicked message unchanged."""

        def post_message(version: RenderedMessage) -> Awaitable[object]:
            return self.interaction.followup.send(
                **version.to_send_kwargs(), ephemeral=is_ephemeral
            )

        self.editor.release_waiters()
        await self._send_with_fallback(post_message, rendered)
        await self.editor.reset_select()

    async def _send_with_fallback(
        self,
        request: Callable[[RenderedMessage], Awaitable[object]],
        rendered: RenderedMessage,
        is_current: Callable[[], bool] = lambda: True,
    ) -> None:
        """Send `rendered` by `request`, retry once, and then send it without uploads."""
        if rendered.overview or rendered.picture or rendered.spec.files:
            try:
                if await send_reply(self.interaction, partial(request, rendered), 1, is_current):
                    return
            except discord.HTTPException as error:  # e.g. too large, or flagged as explicit
                log.warning("An answer's upload was refused. %s", error)
            rendered = strip_uploads(rendered)
        await send_reply(self.interaction, partial(request, rendered), is_current=is_current)

    async def send_text(self, text: str) -> None:
        await self.show_message(MessageSpec(text))

    async def send_rejection(self, text: str, offer_panel: bool = False) -> None:
        """Send `text` as a private rejection, leaving any clicked panel unchanged.

        With `offer_panel`, add a button for the user's awaited decision, if there is one.
        """
        message = MessageSpec(f"⛔ {text}", rows=create_match_button_rows(self._awaiting_matches))
        if (
            offer_panel
            and (player_view := self.player_view)
            and player_view.view.decision in player_view.view.pending_decisions
        ):
            message = replace(message, rows=[[create_decision_button(player_view.match_info)]])
        if self.in_place:
            await self.send_follow_up(RenderedMessage(self._add_match_heading(message)))
        else:
            await self.show_message(message)

    async def send_failure(self, text: str) -> None:
        """Send `text` as an error. This makes no database query, which might fail too."""
        rendered = RenderedMessage(self._add_match_heading(MessageSpec(f"⛔ {text}")))
        await (self.send_follow_up(rendered) if self.in_place else self.send_rendered(rendered))
