"""Selection of the posts to enqueue after an order."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from sqlalchemy.ext.asyncio import AsyncSession

from bot.timing.clocks import is_timed
from db.models import MatchRow
from db.outbox import PostKind, enqueue_post
from readmodels.match_info import PlayerView
from render.reporting.reports import format_report
from rules.events import Event
from scenarios.model.events import PhaseBegan, Rewound
from scenarios.model.match import Match
from scenarios.model.secret import compute_digest
from scenarios.model.state import Counters, DecisionKind, Phase, PublicState
from scenarios.serialization.codec import parse_data, to_data
from scenarios.special.kinds import SPECIAL_RULES

Span = tuple[int, int]
EventPosition = tuple[int, int]  # (step, index into that step's events)

# When a key phase begins, a report is posted or extended if one of its value phases had reportable
# events.
_REPORT_BOUNDARIES = {
    Phase.PHYSICAL: (Phase.WEAPONS,),
    Phase.HEAT: (Phase.PHYSICAL,),
    Phase.START: (Phase.HEAT, Phase.END),
    Phase.OVER: (Phase.HEAT, Phase.END),
}
_DM_DECISION_KINDS = (
    DecisionKind.CHOOSE,
    *(rule.decision_kind for rule in SPECIAL_RULES.values() if rule.is_secret),
)


@dataclass(frozen=True, slots=True)
class PostCursor:
    """Which events the latest posts of a match's thread cover."""

    # the first event that is in no post
    first_unposted_event: EventPosition | None = field(default=None, metadata={"alias": "untold"})
    prompt: EventPosition | None = None  # start of the latest prompt, while it is editable
    prompt_turn: int = 0
    report: EventPosition | None = None
    report_turn: int = 0
    scene: str = ""  # scene hash of the latest map


def split_event_spans(player_view: PlayerView, events: Sequence[Event]) -> list[Span]:
    """Split an order's `events` into one span per report, and a final one for the prompt.

    `events` and every span start with a `PhaseBegan`.
    """
    phase_by_index = {
        index: event.phase for index, event in enumerate(events) if isinstance(event, PhaseBegan)
    }
    spans, start = [], 0
    for index, phase in phase_by_index.items():
        ended_phase_indexes = [
            phase_index
            for phase_index in phase_by_index
            if start <= phase_index < index
            and phase_by_index[phase_index] in _REPORT_BOUNDARIES.get(phase, ())
        ]
        if ended_phase_indexes and format_report(
            player_view, events[ended_phase_indexes[0] : index]
        ):
            spans.append((start, index))
            start = index
    spans.append((start, len(events)))
    return spans


def _compute_scene_hash(match: Match) -> str:
    """Return a hash of the parts of `match` whose change requires a new map."""
    state = match.state
    mechs = [
        (mech.hex, mech.facing, mech.prone, mech.fate, mech.shut_down, mech.controller)
        for mech in state.mechs
    ]
    mission = state.mission.markers, state.mission.scores
    return compute_digest(
        repr((mechs, mission, state.sight_blocks, state.lines_of_fire, state.deployed))
    )


def _get_drawn_state(match: Match) -> PublicState:
    return replace(match.state, decisions=(), counters=Counters(), seals=())


def _get_last_turn(events: Sequence[Event]) -> int:
    return next((event.turn for event in reversed(events) if isinstance(event, PhaseBegan)), 0)


def _get_post_target(row: MatchRow) -> tuple[int, int, int]:
    return row.thread_id, row.id, row.latest


def _build_span_details(row: MatchRow, start: EventPosition | None, end: int) -> dict[str, Any]:
    """Return the post details for the events from `start` to `end` in the latest step."""
    assert start
    return {"since": start[0], "step": row.steps, "span": (start[1], end)}


def _enqueue_report(
    session: AsyncSession, row: MatchRow, cursor: PostCursor, turn: int, spans: Sequence[Span]
) -> PostCursor:
    """Enqueue the report for `turn`, as an edit if it exists. Return the new cursor."""
    is_edit = cursor.report is not None and cursor.report_turn == turn
    start = cursor.report if is_edit else cursor.first_unposted_event or (row.steps, spans[0][0])
    enqueue_post(
        session,
        PostKind.REPORT,
        *_get_post_target(row),
        edit=is_edit,
        **_build_span_details(row, start, spans[-1][1]),
    )
    return replace(cursor, report=start, report_turn=turn, first_unposted_event=None, prompt=None)


def _enqueue_prompt(
    session: AsyncSession,
    row: MatchRow,
    cursor: PostCursor,
    before: Match,
    after: Match,
    end: int,
    ping_seats: Sequence[int],
) -> PostCursor:
    """Enqueue a prompt and return the new cursor.

    The previous prompt is edited, unless the new one pings, follows a report or starts a turn.
    """
    state, scene = after.state, _compute_scene_hash(after)
    is_same_turn, is_practice = cursor.prompt_turn == state.turn, not is_timed(row)
    # The computer responds immediately, so its opponent is still present and needs no ping.
    human_seats = [seat for seat in ping_seats if row.players[seat].user_id]
    ping = [] if is_practice and is_same_turn else human_seats
    is_edit = cursor.prompt is not None and is_same_turn and not ping
    with_map = scene != cursor.scene and bool(state.team_by_side)
    start = cursor.prompt if is_edit else cursor.first_unposted_event
    details = _build_span_details(row, start, end)
    # A map that is already in the message also shows the phase, damage and heat.
    is_only_order = cursor.first_unposted_event == (row.steps, 0)
    details["same_map"] = is_only_order and _get_drawn_state(before) == _get_drawn_state(after)
    enqueue_post(
        session,
        PostKind.PROMPT,
        *_get_post_target(row),
        ping=ping,
        map=with_map,
        edit=is_edit,
        **details,
    )
    scene = scene if with_map else cursor.scene
    return replace(
        cursor, prompt=start, prompt_turn=state.turn, first_unposted_event=None, scene=scene
    )


def create_initial_cursor(match: Match) -> dict[str, Any]:
    """Return the serialized cursor after the briefing, its map and the first prompt."""
    return dict(to_data(PostCursor(prompt=(0, 0), scene=_compute_scene_hash(match))))


def _was_already_prompted(before: Match, after: Match, seat: int) -> bool:
    """Return whether `seat` has the same `CHOOSE` decision in `before` and `after`.

    In a simultaneous choice, one player's answer must not send the other a second DM.
    """
    decision = after.get_view(seat).decision
    return decision == before.get_view(seat).decision and bool(
        decision and decision.kind is DecisionKind.CHOOSE
    )


def enqueue_order_posts(
    session: AsyncSession,
    row: MatchRow,
    before: Match,
    after: Match,
    spans: Sequence[Span],
    ping_seats: Sequence[int],
    events: Sequence[Event] = (),
    is_correction: bool = False,
) -> None:
    """Enqueue the posts for the latest order, which is public. `spans` index `events`.

    If `is_correction` (an undo or a repair), the prompt is a new post with a map.
    """
    if before.state.result and after.state.result:
        return  # a corrected result has its own post
    cursor = parse_data(PostCursor, row.posted or {})
    if undo := next((event for event in events if isinstance(event, Rewound)), None):
        # Referencing the previous order number retains that snapshot until the post is sent.
        enqueue_post(
            session, PostKind.UNDONE, row.thread_id, row.id, row.latest - 1, seat=undo.seat
        )
    if is_correction:
        cursor = PostCursor()
    *report_spans, prompt_span = spans
    for turn, turn_spans in groupby(report_spans, lambda span: _get_last_turn(events[: span[1]])):
        cursor = _enqueue_report(session, row, cursor, turn, list(turn_spans))
    cursor = replace(
        cursor, first_unposted_event=cursor.first_unposted_event or (row.steps, prompt_span[0])
    )
    players = [row.players[decision.seat] for decision in after.get_view().pending_decisions]
    if after.state.result:
        enqueue_post(
            session,
            PostKind.SUMMARY,
            *_get_post_target(row),
            **_build_span_details(row, cursor.first_unposted_event, prompt_span[1]),
        )
        cursor = PostCursor()
    elif any(player.user_id for player in players):  # no prompt if only the computer is awaited
        cursor = _enqueue_prompt(session, row, cursor, before, after, prompt_span[1], ping_seats)
    row.posted = to_data(cursor)
    for player in players:
        if (
            player.user_id
            and player.awaited in _DM_DECISION_KINDS
            and not _was_already_prompted(before, after, player.seat)
        ):
            enqueue_post(
                session, PostKind.PRIVATE_PROMPT, player.user_id, row.id, row.latest, direct=True
            )


def enqueue_result(session: AsyncSession, row: MatchRow, before: Match, after: Match) -> None:
    """Enqueue the result post in the channel of the challenge or the round."""
    match_round = row.round if after.state.turn else None  # omit a forfeit before turn 1
    channel_id = row.channel_id or (match_round and match_round.channel_id)
    if channel_id and after.state.result:
        # No `match_id`: a delivery failure in the channel must not pause the match.
        corrected = before.state.result is not None
        enqueue_post(
            session, PostKind.RESULT, channel_id, match=row.id, rated=row.rated, corrected=corrected
        )


def enqueue_plan_notices(session: AsyncSession, row: MatchRow, before: Match, after: Match) -> None:
    """Enqueue a DM to each player whose plan was stopped, giving the reason."""
    for player, old_plans, new_plans in zip(
        row.players, before.private_state.plans, after.private_state.plans, strict=True
    ):
        if player.user_id and new_plans.notice and new_plans.notice != old_plans.notice:
            enqueue_post(session, PostKind.NOTICE, player.user_id, row.id, row.latest, direct=True)


def enqueue_retraction(session: AsyncSession, row: MatchRow, after: Match, seat: int) -> None:
    """Enqueue a DM to `seat` if an undo removed a decision that they had a DM about.

    Call this before the clocks are updated for the undo.
    """
    player = row.players[seat]
    was_reminded = player.deadline is not None and None in (player.remind_at, player.expires_at)
    still_awaited = any(decision.seat == seat for decision in after.get_view().pending_decisions)
    if (
        player.user_id
        and (was_reminded or player.awaited in _DM_DECISION_KINDS)
        and not still_awaited
    ):
        actor_text = "Another player" if after.config.has_teams else "Your opponent"
        text = f"{actor_text} has taken back an order, so this match is not waiting for you now."
        enqueue_post(
            session, PostKind.NOTICE, player.user_id, row.id, row.latest, direct=True, text=text
        )
