"""Renderers for a match's posts. Those sent to a thread use a spectator's view."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bot.client import Batchall
from bot.records.export import RecordExport
from cogs.delivery.registry import register_post_renderer
from cogs.interactions.buttons import (
    create_decision_button,
    create_match_button_rows,
    create_team_button,
)
from cogs.interactions.messages import (
    DANGER,
    MAX_CONTENT_LENGTH,
    MAX_DESCRIPTION_LENGTH,
    MAX_EMBED_LENGTH,
    MAX_FIELD_LENGTH,
    PRIMARY,
    SUCCESS,
    Button,
    Drawing,
    MessageSpec,
    build_custom_id,
)
from db.models import OutboxRow
from db.outbox import PostKind
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import MatchInfo, PlayerView
from render.briefing import FOOTNOTE, format_briefing
from render.map_overlay import MapOverlay
from render.match_text import format_time_limit, format_turn_and_phase
from render.pictures import render_close_up, render_overview
from render.repairs import format_discarded_events
from render.reporting.reports import format_report, has_rolls
from render.status import PAUSE_NOTICES, format_match_line, format_waiting_lines
from render.text import format_count, paginate_lines, truncate_lines
from render.undo import format_approval_request
from rules.events import Event
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.sides import AnywhereZone, capitalize_first
from scenarios.engine.legality import TASK_DESCRIPTIONS
from scenarios.model.events import Rewound
from scenarios.model.state import DecisionKind, PublicState
from scenarios.model.view import View
from scenarios.phases.bidding import get_max_bid
from scenarios.plans.queues import is_plotting
from scenarios.special.kinds import SPECIAL_RULES

PANEL_BUTTON_LABELS = {
    DecisionKind.BID: "Bid…",
    DecisionKind.DEPLOY: "Pick and deploy",
    DecisionKind.PLACE: "Place a 'Mech",
    DecisionKind.CHOOSE: "Choose",
    **{rule.decision_kind: rule.button_label for rule in SPECIAL_RULES.values()},
    DecisionKind.MOVE: "Move",
    DecisionKind.FIRE: "Declare attacks",
    DecisionKind.PHYSICAL: "Declare physical attacks",
}
_RESERVED_NAMES_LENGTH = 100
OVERFLOW_TEMPLATE = "…and {} more lines, under Every roll."


def create_zone_marks(view: View) -> MapOverlay:
    """Return the marks for the deployment zones of the sides that have not yet deployed."""
    sides = list(enumerate(view.scenario.sides))[view.state.deployed :]
    bounded_sides = [
        (index, side) for index, side in sides if not isinstance(side.zone, AnywhereZone)
    ]
    return MapOverlay(
        zones={index: side.zone.get_hexes(view.board) for index, side in bounded_sides}
    )


def render_briefing(content: str, config: MatchConfig) -> MessageSpec:
    empty_view = View(config, PublicState(seed_hash=""))
    spec = MessageSpec(
        content,
        title=escape_markdown_line(config.scenario.name),
        body=escape_markdown_line(config.scenario.summary),
        fields=format_briefing(config),
        footer=FOOTNOTE,
        overview=partial(render_overview, empty_view, create_zone_marks(empty_view)),
    )
    sections = (f"## {heading}\n{text}" for heading, text in spec.fields)
    full_text = "\n\n".join([f"# {spec.title}", spec.body, *sections, spec.footer])
    if len(full_text) <= MAX_EMBED_LENGTH:
        return spec
    footer = "This is more than Discord will show. All of it is in briefing.md."
    return replace(spec, footer=footer, files=[("briefing.md", full_text)])


async def _load_post_view(bot: Batchall, post: OutboxRow) -> PlayerView:
    assert post.match_id is not None
    return await bot.match_repository.load_player_view(
        post.match_id, post.destination_id if post.direct else None, post.number
    )


def _add_proxy_seats(player_view: PlayerView, seats: Sequence[int]) -> list[int]:
    proxy_seats = (player_view.match_info.seats[seat].proxy_seat for seat in seats)
    return list(dict.fromkeys([*seats, *(seat for seat in proxy_seats if seat is not None)]))


@register_post_renderer(PostKind.BRIEFING)
async def _render_briefing_post(bot: Batchall, post: OutboxRow) -> MessageSpec:
    player_view = await _load_post_view(bot, post)
    match_info = player_view.match_info
    lines = [f"## Match {match_info.id}: {match_info.matchup}"]
    lines += [str(match_info.round)] if match_info.round else []
    if not match_info.is_practice:
        lines.append(
            format_time_limit(
                match_info.hours, match_info.timeout_policy, match_info.misses_allowed
            )
        )
    lines.append(
        "-# The dice are fixed by a seed that is shown when the match ends. Its SHA-256 is "
        f"`{player_view.view.state.seed_hash}`"
    )
    return render_briefing("\n".join(lines), player_view.view.config)


async def load_post_events(bot: Batchall, post: OutboxRow) -> tuple[list[Event], list[Button]]:
    """Return the events that `post` reports, and the buttons for their rolls."""
    assert post.match_id is not None
    step, span = post.details["step"], post.details["span"]
    first_step = post.details.get("since", step)
    events = await bot.match_repository.load_event_span(post.match_id, first_step, step, span)
    return events, create_rolls_buttons(post.match_id, first_step, step, span, events)


def create_rolls_buttons(
    match_id: int, first_step: int, step: int, span: Sequence[int], events: Sequence[Event]
) -> list[Button]:
    """Return the button for the full log of a post's `events`, or none if they have no rolls."""
    button = Button("Every roll", build_custom_id("rolls", match_id, step, *span, 0, first_step))
    return [button] if has_rolls(events) else []


@register_post_renderer(PostKind.REPORT)
async def _render_report_post(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    player_view, (events, roll_buttons) = (
        await _load_post_view(bot, post),
        await load_post_events(bot, post),
    )
    lines = format_report(player_view, events, omitted_types=Rewound)
    return render_report(lines, roll_buttons) if lines else None


def render_report(lines: Sequence[str], roll_buttons: Sequence[Button]) -> MessageSpec:
    body = paginate_lines(lines, MAX_DESCRIPTION_LENGTH)[0]
    overflow_lines = "\n".join(lines)[len(body) :].strip().splitlines()
    overflow_fields = (
        [("Continued", truncate_lines(overflow_lines, MAX_FIELD_LENGTH, OVERFLOW_TEMPLATE))]
        if overflow_lines
        else []
    )
    return MessageSpec(body=body, fields=overflow_fields, rows=[roll_buttons])


def create_prompt_buttons(player_view: PlayerView) -> list[Button]:
    view, match_id = player_view.view, player_view.match_info.id
    decision_kind, decision_id = view.pending_decisions[0].kind, view.pending_decisions[0].id
    floor_button = Button("Secret floor…", build_custom_id("open", match_id, 0, "floor"))
    if decision_kind is DecisionKind.READY:
        ready_button = Button("Ready", build_custom_id("ready", match_id, decision_id), SUCCESS)
        # a reopened match has finished bidding
        is_to_bid = view.scenario.has_bid and not view.state.team_by_side
        return [ready_button, floor_button] if is_to_bid else [ready_button]
    buttons = [
        Button(
            PANEL_BUTTON_LABELS[decision_kind],
            build_custom_id("open", match_id, decision_id, decision_kind),
            PRIMARY,
        )
    ]
    if decision_kind is DecisionKind.BID and view.state.bids:
        amount = get_max_bid(view)
        buttons.append(
            Button(f"Bid {amount}", build_custom_id("bid", match_id, decision_id, amount))
        )
        buttons.append(Button("Drop out", build_custom_id("drop", match_id, decision_id), DANGER))
    if decision_kind is DecisionKind.BID:
        buttons.append(floor_button)
    elif view.state.deployed < len(view.scenario.sides):
        is_early = (
            decision_kind in (DecisionKind.SMOKE, DecisionKind.CHOOSE) or not view.state.deployed
        )
        if (
            is_early
            and view.scenario.deployment == "in order"
            and not player_view.match_info.is_practice
        ):
            buttons.append(
                Button("Draft my force meanwhile", build_custom_id("open", match_id, 0, "deploy"))
            )
    elif not is_plotting(view):
        buttons.append(Button("Plan moves", build_custom_id("plan", match_id)))
    if is_plotting(view) or (
        decision_kind in (DecisionKind.FIRE, DecisionKind.PHYSICAL) and view.is_sealed
    ):
        buttons.append(Button("In a DM", build_custom_id("dm", match_id, decision_id)))
    return buttons


@register_post_renderer(PostKind.PROMPT)
async def _render_prompt(bot: Batchall, post: OutboxRow) -> MessageSpec:
    player_view, (events, roll_buttons) = (
        await _load_post_view(bot, post),
        await load_post_events(bot, post),
    )
    view, pause_lines = (
        player_view.view,
        [PAUSE_NOTICES[player_view.match_info.pause_reason]] * player_view.match_info.paused,
    )
    waiting_text = "\n".join([*format_waiting_lines(player_view), *pause_lines])
    lines = format_report(player_view, events, omitted_types=Rewound)  # an undo has its own post
    heading = f"__{format_turn_and_phase(view.state.turn, view.state.phase)}__"
    if view.state.turn and heading not in lines:
        waiting_text = f"{heading}\n{waiting_text}"
    full_text = "\n".join([*lines, "", waiting_text]).strip()
    is_long = len(full_text) > MAX_CONTENT_LENGTH - _RESERVED_NAMES_LENGTH
    return MessageSpec(
        waiting_text if is_long else full_text,
        body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH, OVERFLOW_TEMPLATE) if is_long else "",
        overview=_create_prompt_drawing(view) if post.details.get("map") else None,
        rows=[
            [*create_prompt_buttons(player_view), *roll_buttons],
            [create_team_button(player_view.match_info)] * player_view.match_info.has_teams,
        ],
        ping_user_ids=player_view.match_info.list_user_ids(
            _add_proxy_seats(player_view, post.details["ping"])
        ),
    )


def _create_prompt_drawing(view: View) -> Drawing:
    """Return a drawing of the full board during setup, and later of the occupied area."""
    if not view.state.turn or not view.battlefield.survivors:
        return partial(render_overview, view, create_zone_marks(view))
    hexes = [mech.hex for mech in view.battlefield.survivors]
    hexes += [mark.hex for mark in view.state.mission.markers]
    return partial(
        render_close_up, view, MapOverlay(required_hexes=tuple(hexes), has_sparse_labels=True)
    )


@register_post_renderer(PostKind.PRIVATE_PROMPT)
async def _render_private_prompt(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    assert post.match_id is not None
    player_view = await bot.match_repository.load_player_view(
        post.match_id, post.destination_id, post.number, use_acting_seat=True
    )
    decision = player_view.view.decision
    if decision is None or decision.answered:
        return None
    custom_id = build_custom_id("open", player_view.match_info.id, decision.id, decision.kind)
    return MessageSpec(
        f"{player_view.match_info.heading}\n{capitalize_first(TASK_DESCRIPTIONS[decision.kind])} "
        "here, where only you can see.",
        rows=[[Button(PANEL_BUTTON_LABELS[decision.kind], custom_id, PRIMARY)]],
    )


def format_record_digests(record: RecordExport) -> list[str]:
    """Return the lines with the digests of `record`.

    The posted copy lets anyone detect a later edit of the record's file.
    """
    description = (
        "`batchall verify` checks the record" if record.files else "The record is too large to send"
    )
    return [
        f"-# {description}. Its digest is `{record.digest}`",
        f"-# Without the players' names: `{record.nameless_digest}`",
    ]


@register_post_renderer(PostKind.REQUEST)
async def _render_request(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    player_view, seat = await _load_post_view(bot, post), post.details["seat"]
    kind, token = post.details["request"], post.details["token"]
    pending_request = await bot.request_service.describe_request(
        player_view.match_info.id, kind, token
    )
    if pending_request is None:
        return None
    answer_buttons = [
        Button(
            label, build_custom_id("answer", player_view.match_info.id, kind, token, label), style
        )
        for label, style in (("Agree", SUCCESS), ("Decline", DANGER))
    ]
    withdraw_button = Button(
        "Withdraw", build_custom_id("withdraw request", player_view.match_info.id, kind, token)
    )
    return MessageSpec(
        format_approval_request(player_view, seat, pending_request),
        body=format_discarded_events(player_view, pending_request.discarded_events),
        rows=[[*answer_buttons, withdraw_button]],
        ping_user_ids=player_view.match_info.list_user_ids(
            player_view.match_info.list_approver_seats(seat)
        ),
    )


@register_post_renderer(PostKind.NOTE)
async def _render_note(bot: Batchall, post: OutboxRow) -> MessageSpec:
    player_view, seats = await _load_post_view(bot, post), post.details["ping"]
    mentions = " ".join(player_view.match_info.seats[seat].mention for seat in seats)
    buttons = create_resume_buttons(player_view.match_info)
    buttons += [create_team_button(player_view.match_info)] if post.details.get("team") else []
    text = f"{mentions} {post.details['text']}"
    return MessageSpec(
        text, rows=[buttons], ping_user_ids=player_view.match_info.list_user_ids(seats)
    )


def create_resume_buttons(match_info: MatchInfo) -> list[Button]:
    """Return the orders button if a clock is running, for a post that follows the prompt."""
    is_running = any(seat.deadline for seat in match_info.seats)
    return [create_decision_button(match_info)] if is_running else []


@register_post_renderer(PostKind.NOTICE)
async def _render_notice(bot: Batchall, post: OutboxRow) -> MessageSpec:
    player_view = await _load_post_view(bot, post)
    if text := post.details.get("text"):
        return MessageSpec(f"{player_view.match_info.heading}\n{text}")
    button = create_decision_button(player_view.match_info)
    return MessageSpec(
        f"{player_view.match_info.heading}\n{player_view.view.plans.notice}", rows=[[button]]
    )


@register_post_renderer(PostKind.REMINDER)
async def _render_reminder(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    user_id, lines, buttons = (
        post.destination_id,
        [],
        [Button("Snooze 8 hours", build_custom_id("snooze", 8))],
    )
    live_matches = [
        match_info
        for match_info in await bot.match_repository.list_match_infos(user_id, None)
        if not match_info.is_over
    ]
    reporters = await bot.repairs.find_reporters([match_info.id for match_info in live_matches])
    to_confirm = [
        match_info for match_info in live_matches if reporters.get(match_info.id, set()) - {user_id}
    ]
    match_infos = [
        match_info
        for match_info in live_matches
        if match_info.has_deadline(user_id) or match_info in to_confirm
    ]
    if not match_infos:
        return None
    for match_info in match_infos:
        lines.append(format_match_line(match_info, user_id))
        if match_info in to_confirm:
            lines.append("📝 Your opponent has reported a result from a table. Please confirm it.")
            buttons.append(
                Button(
                    f"See the report in match {match_info.id}",
                    build_custom_id("report", match_info.id),
                )
            )
        elif match_info.id in reporters:
            lines.append("📝 Your report has yet to be confirmed, so the clock still runs.")
    return MessageSpec(
        f"⏰ You are awaited in {format_count(len(match_infos), 'match')}.",
        body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH, "…and {} more."),
        rows=[
            *create_match_button_rows(
                [match_info for match_info in match_infos if match_info.has_deadline(user_id)]
            ),
            buttons[:5],
        ],
    )
