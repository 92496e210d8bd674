"""The recent prompts and reports of a match's thread, tracked so that they can be corrected."""

from dataclasses import dataclass, replace

from bot.client import Batchall
from bot.matches.prompt_clock import PromptClock
from db import matches, outbox
from db.models.outbox import DestinationRow, OutboxRow
from db.outbox import PostKind
from db.sessions import AsyncSession
from scenarios.serialization.codec import parse_data, to_data

# A rewind strikes out no older post. Its own post says how far back it goes.
MAX_TRACKED_COUNT = 20


@dataclass(frozen=True, slots=True)
class SentPost:
    message_id: int
    kind: PostKind
    number: int  # of the order whose snapshot it shows
    # with `step` and `span`, selects its events, as in `MatchRepository.load_event_span`
    since: int
    step: int
    span: tuple[int, int]
    has_picture: bool = False
    clock: PromptClock | None = None  # set only on the live prompt
    # For each fully or partly undone step: the step, and the number of its events that are
    # retained.
    undone: tuple[tuple[int, int], ...] = ()
    is_stale: bool = False  # whether the message still needs an edit to match this entry

    @property
    def has_events(self) -> bool:
        """Whether it holds more than the `PhaseBegan` that starts every span."""
        return self.since < self.step or self.span[1] - self.span[0] > 1


class SentPostTracker:
    """The `SentPost` entries of one destination, oldest first."""

    def __init__(self, bot: Batchall, destination: DestinationRow) -> None:
        self._bot, self._destination = bot, destination
        self._entries = [parse_data(SentPost, entry) for entry in destination.sent_posts or ()]
        self._pending_clock: PromptClock | None = None
        self._is_ended = self.is_dirty = False

    @property
    def live_prompt(self) -> SentPost | None:
        return next((entry for entry in self._entries if entry.clock), None)

    @property
    def stale_entries(self) -> list[SentPost]:
        return [entry for entry in reversed(self._entries) if entry.is_stale]

    async def save_entries(self, session: AsyncSession) -> None:
        entries = [to_data(entry) for entry in self._entries]
        await outbox.update_destination(
            session, self._destination.destination_id, sent_posts=entries or None
        )

    def prepare_prompt(self, post: OutboxRow) -> bool:
        """Adapt the prompt or refresh `post` to the live prompt. Return False if redundant."""
        assert post.match_id is not None
        row, live_prompt = matches.get_match_sync(self._bot.db, post.match_id), self.live_prompt
        clock = self._pending_clock = PromptClock.from_match_info(
            self._bot.match_repository.build_match_info(row)
        )
        if post.kind == PostKind.PROMPT_REFRESH:
            is_human_awaited = any(player.awaited and player.user_id for player in row.players)
            # If the match has advanced, its newer prompt is already in the outbox.
            if not is_human_awaited or (live_prompt and live_prompt.step != row.steps):
                return False
            if (
                live_prompt
                and live_prompt.clock
                and clock.is_equivalent(live_prompt.clock, self._bot.uptime_clock.wall_clock())
            ):
                return False
            post.kind, post.number = (
                PostKind.PROMPT,
                live_prompt.number if live_prompt else row.latest,
            )
            post.details = {"step": row.steps, "span": (0, 1), "ping": [], "map": bool(row.turn)}
            if live_prompt:
                post.details |= {"since": live_prompt.since, "span": live_prompt.span, "map": False}
                post.details |= {"edit": True, "is_refresh": True}
        elif live_prompt and post.details.get("edit"):
            self._extend_prompt(post, live_prompt)
        return True

    def _extend_prompt(self, post: OutboxRow, live_prompt: SentPost) -> None:
        """Make `post` an edit of `live_prompt`, or a continuation if that cannot be edited."""
        step, (_, end) = post.details["step"], post.details["span"]
        is_editable = (
            live_prompt.message_id == self._destination.last_message_id and not post.attempted_at
        )
        if is_editable and live_prompt.has_events:
            span_details = {"since": live_prompt.since, "span": (live_prompt.span[0], end)}
        elif live_prompt.step < step:
            span_details = {"since": live_prompt.step + 1, "span": (0, end)}
        else:
            span_details = {"since": step, "span": (end, end)}
        keeps_map = is_editable and post.details.get("same_map")
        has_map = post.details.get("map") or (live_prompt.has_picture and not keeps_map)
        post.details = post.details | span_details | {"map": has_map}

    async def record_delivery(self, post: OutboxRow, message_id: int | None) -> None:
        """Track `post`, sent as `message_id`, and mark the messages that it makes stale."""
        if post.kind == PostKind.UNDONE:
            await self._mark_undone(post)
            self._track_undo_post(post, message_id)
        elif post.kind == PostKind.SUMMARY:
            self._is_ended = True  # its snapshots are about to be deleted
        elif post.kind not in (PostKind.PROMPT, PostKind.REPORT) or message_id is None:
            return
        edited = next((entry for entry in self._entries if entry.message_id == message_id), None)
        self._retire_prompt()
        if post.kind in (PostKind.PROMPT, PostKind.REPORT) and message_id:
            self._is_ended = False
            entry = self._create_entry(post, message_id, edited)
            self._replace_entry(message_id, entry)
            if post.kind == PostKind.REPORT and edited:
                self._clear_prompts_within(entry)
        self.is_dirty = True

    def _create_entry(self, post: OutboxRow, message_id: int, edited: SentPost | None) -> SentPost:
        assert post.number is not None
        details = post.details
        return SentPost(
            message_id,
            PostKind(post.kind),
            post.number,
            details.get("since", details["step"]),
            details["step"],
            tuple(details["span"]),
            has_picture=bool(details.get("map") or (edited and edited.has_picture)),
            clock=self._pending_clock if post.kind == PostKind.PROMPT else None,
        )

    def _clear_prompts_within(self, report: SentPost) -> None:
        """A report that has grown past a prompt holds that prompt's events too."""
        for entry in list(self._entries):
            if (
                entry.kind == PostKind.PROMPT
                and entry.message_id > report.message_id
                and entry.has_events
            ):
                end = entry.span[1]
                cleared = replace(entry, since=entry.step, span=(end, end), is_stale=True)
                self._replace_entry(entry.message_id, cleared)

    def _track_undo_post(self, post: OutboxRow, message_id: int | None) -> None:
        """Without a `message_id`, `post` takes back a rewind, whose own post is then untrue."""
        assert post.number is not None
        if message_id:
            self._replace_entry(
                message_id, SentPost(message_id, PostKind.UNDONE, post.number, 0, 0, (0, 0))
            )
        elif rewinds := [entry for entry in self._entries if entry.kind == PostKind.UNDONE]:
            self._replace_entry(rewinds[-1].message_id, replace(rewinds[-1], is_stale=True))

    def _retire_prompt(self) -> None:
        if live_prompt := self.live_prompt:
            self._replace_entry(
                live_prompt.message_id, replace(live_prompt, clock=None, is_stale=True)
            )

    async def _mark_undone(self, post: OutboxRow) -> None:
        assert post.match_id is not None
        assert post.number is not None
        retained_counts = await self._bot.match_repository.count_undone_steps(
            post.match_id, post.number + 1
        )
        for entry in list(self._entries):
            steps = range(entry.since, entry.step + 1)
            undone = tuple(
                (step, retained_counts[step]) for step in steps if step in retained_counts
            )
            if undone != entry.undone:
                self._replace_entry(entry.message_id, replace(entry, undone=undone, is_stale=True))

    def mark_corrected(self, entry: SentPost) -> None:
        self._replace_entry(entry.message_id, replace(entry, is_stale=False))

    def clear_if_ended(self) -> None:
        if self._is_ended:
            self._entries, self.is_dirty = [], True

    def _replace_entry(self, message_id: int, entry: SentPost) -> None:
        by_id = {other.message_id: other for other in self._entries} | {message_id: entry}
        self._entries, self.is_dirty = list(by_id.values())[-MAX_TRACKED_COUNT:], True
