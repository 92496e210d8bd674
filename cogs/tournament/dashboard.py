"""List a tournament's unfinished matches, and extend or decide the overdue ones."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from bot.tournament.extensions import compute_extension_end
from bot.tournament.own_match import ExtendMatch
from bot.tournament.snapshot import TournamentSnapshot
from bot.tournament.unfinished import ProposedResult, UnfinishedMatch
from cogs.interactions.access import (
    is_organizer,
    load_tournament_snapshot,
    require_guild_id,
    require_organizer,
)
from cogs.interactions.actions import get_submitted_values, register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    DANGER,
    MAX_DESCRIPTION_LENGTH,
    PRIMARY,
    Button,
    MessageSpec,
    Option,
    Row,
    Select,
    build_custom_id,
)
from cogs.interactions.paging import create_page_buttons
from cogs.tournament.schedule_text import format_overrun_warnings, format_upcoming_round
from readmodels.escaping import escape_markdown_line
from render.match_text import format_turn_and_phase
from render.text import (
    format_count,
    format_duration,
    format_relative_time,
    truncate_lines,
    truncate_text,
)
from rules.errors import UserError
from rules.formatting import format_list
from scenarios.engine.legality import TASK_DESCRIPTIONS
from scenarios.model.secret import compute_digest
from scenarios.model.state import SEATS, Result, Ruling

PAGE_SIZE = 8
MAX_OTHER_CALL_COUNT = 8
EXTENSION_DAYS = (1, 3, 7)
AGREEMENT_PENDING_TEXT = "It ends when your opponent or another organizer agrees, in its thread."
_RESULTS = {
    **{str(seat): Result(seat, ruling=Ruling.DECIDED) for seat in SEATS},
    "draw": Result(None, ruling=Ruling.DRAW),
    "double loss": Result(None, ruling=Ruling.DOUBLE_LOSS),
}


def _format_outcome(result: Result, names: Sequence[str]) -> str:
    return f"a {result.ruling}" if result.winner is None else (f"{names[result.winner]} wins")


def format_proposal(match: UnfinishedMatch) -> str:
    outcome = _format_outcome(match.proposal.result, [seat.name for seat in match.match_info.seats])
    return f"Proposed: **{outcome}**, as {match.proposal.reason}.{_format_lead_and_clocks(match)}"


def _format_lead_and_clocks(match: UnfinishedMatch) -> str:
    lead, seats = match.lead, match.match_info.seats
    if not (lead and lead.remaining_force):
        return ""
    sentences = [
        f"{seat.name} has {share:.0%} of their force, and took "
        f"{format_duration(seat.waited_seconds)}"
        for seat, share in zip(seats, lead.remaining_force, strict=True)
    ]
    if lead.by_scenario is not None:
        sentences.append(f"The scenario has {seats[lead.by_scenario].name} ahead")
    return f" {'. '.join(sentences)}."


def format_heading(match: UnfinishedMatch) -> str:
    players = " v ".join(seat.name for seat in match.match_info.seats)
    return f"**Match {match.match_info.id}** · {players} · <#{match.match_info.thread_id}>"


def _format_reports_and_calls(match: UnfinishedMatch) -> list[str]:
    """Return a line for each unconfirmed report in `match`, and one for a judge call."""
    names = [seat.name for seat in match.match_info.seats]
    outcomes = {None: "a draw"} | {seat: f"a win for {name}" for seat, name in enumerate(names)}
    lines = [
        f"📝 {names[report.reporter_seat]} **reported** {outcomes[report.winner_seat]} at a table. "
        f"{names[1 - report.reporter_seat]} has not confirmed it."
        for report in match.reports
    ]
    if match.judge_called:
        lines.append("⚖️ **A judge is called.** See the thread for the call, or the dispute.")
    return lines


def _format_match_entry(match: UnfinishedMatch) -> str:
    match_info = match.match_info
    awaited = [
        f"{seat.name} to {TASK_DESCRIPTIONS[seat.awaited]}"
        + ("" if match_info.paused else f", for {format_duration(waiting_seconds)}")
        for seat, waiting_seconds in zip(match_info.seats, match.waiting_seconds, strict=True)
        if seat.awaited
    ]
    paused = "⏸️ Paused. " if match_info.paused else ""
    time_taken_text = ", ".join(
        f"{seat.name} {format_duration(seat.waited_seconds)}" for seat in match_info.seats
    )
    return "\n".join(
        [
            format_heading(match),
            f"{paused}{format_turn_and_phase(match_info.turn, match_info.phase)}. Waiting for "
            f"{'; '.join(awaited)}.",
            *_format_reports_and_calls(match),
            f"⏰ Out of time. {format_proposal(match)}"
            if match.is_overdue
            else f"-# Time taken: {time_taken_text}. Ends {format_relative_time(match.ends_at)}.",
        ]
    )


def _format_overview(
    snapshot: TournamentSnapshot, unfinished_matches: list[UnfinishedMatch], now: float
) -> list[str]:
    lines = [
        f"**{escape_markdown_line(snapshot.tournament.name)}**: "
        f"{format_count(len(snapshot.active_entrant_ids), 'player')}."
    ]
    for round_ in snapshot.begun_rounds:
        matches = [pairing for pairing in snapshot.list_pairings(round_) if pairing.second_id]
        unfinished_count = len(snapshot.list_unfinished_pairings([round_]))
        if unfinished_count or round_ is snapshot.begun_rounds[-1]:
            progress_text = (
                f"{len(matches) - unfinished_count} of "
                f"{format_count(len(matches), 'match')} finished"
            )
            lines.append(f"{escape_markdown_line(round_.label)}: {progress_text}.")
    if unopened_count := len(snapshot.list_unfinished_pairings()) - len(unfinished_matches):
        lines.append(f"Threads still to be opened: {unopened_count}.")
    lines += [
        format_upcoming_round(snapshot, round_, now) for round_ in snapshot.upcoming_rounds[:3]
    ]
    if snapshot.needs_new_round:
        lines.append("An organizer opens the next round with /round announce.")
    return lines


async def format_other_judge_calls(
    context: InteractionContext, listed_ids: Collection[int] = ()
) -> list[str]:
    """Return lines for the guild's open judge calls in matches other than `listed_ids`.

    Those are calls in a challenge, or about a finished match's result.
    """
    calls = await context.bot.repairs.list_open_calls(require_guild_id(context))
    unlisted_ids = [match_id for match_id in calls if match_id not in listed_ids]
    lines = []
    for match_id in unlisted_ids[:MAX_OTHER_CALL_COUNT]:
        match_info = (
            await context.bot.match_repository.load_player_view(match_id, None)
        ).match_info
        preposition = "about the result of" if match_info.is_over else "to"
        lines.append(
            f"⚖️ **A judge is called** {preposition} match {match_info.id}: "
            f"<#{match_info.thread_id}>."
        )
    if omitted_ids := unlisted_ids[MAX_OTHER_CALL_COUNT:]:
        lines.append(f"…and {format_count(len(omitted_ids), 'more call')}.")
    return lines


def _create_extension_buttons(
    tournament_id: str, match_selector: object, label: str
) -> list[Button]:
    return [
        Button(
            f"{label} {format_count(days, 'day')}",
            build_custom_id("extend", tournament_id, match_selector, days),
        )
        for days in EXTENSION_DAYS
    ]


async def _load_unfinished_matches(
    context: InteractionContext, tournament_id: str
) -> tuple[TournamentSnapshot, list[UnfinishedMatch]]:
    return await context.bot.round_service.load_unfinished_matches(
        (await load_tournament_snapshot(context, tournament_id)).tournament.id
    )


@register_action("dashboard")
@register_action("page of dashboard", in_place=True)
async def show_dashboard(
    context: InteractionContext, tournament_id: str, page: str = "0", result_text: str = ""
) -> None:
    snapshot, unfinished_matches = await _load_unfinished_matches(context, tournament_id)
    unfinished_matches.sort(
        key=lambda match: (
            not match.needs_review,
            not match.is_overdue,
            -max(match.waiting_seconds),
        )
    )
    page_count = max(1, -(-len(unfinished_matches) // PAGE_SIZE))
    page_index = min(int(page), page_count - 1)
    page_matches = unfinished_matches[page_index * PAGE_SIZE :][:PAGE_SIZE]
    make_page_id = partial(build_custom_id, "page of dashboard", tournament_id)
    rows: list[Row] = [create_page_buttons(make_page_id, page_index, page_count)]
    if any(match.is_overdue for match in unfinished_matches) and await is_organizer(context):
        options = [
            Option(
                f"Match {match.match_info.id}: "
                f"{' v '.join(seat.raw_name for seat in match.match_info.seats)}",
                str(match.match_info.id),
            )
            for match in page_matches
            if match.is_overdue
        ]
        rows += [
            Select(
                "Extend or decide one match", build_custom_id("overdue", tournament_id), options
            ),
            _create_extension_buttons(tournament_id, "all", "Extend all"),
            [
                Button(
                    "Decide all as proposed…", build_custom_id("proposals", tournament_id), DANGER
                )
            ],
        ]
    lines = [
        result_text,
        *_format_overview(snapshot, unfinished_matches, context.bot.uptime_clock.wall_clock()),
    ]
    if pending_approvals := await context.bot.reserves.approvals.list_pending(
        snapshot.tournament.id
    ):
        lines.append(
            f"🛡️ Reserves waiting for approval: {len(pending_approvals)}. See /reserves waiting."
        )
    lines += await format_other_judge_calls(
        context, [match.match_info.id for match in unfinished_matches]
    )
    body = truncate_lines(
        [f"{_format_match_entry(match)}\n" for match in page_matches], MAX_DESCRIPTION_LENGTH
    )
    await context.show_message(MessageSpec("\n".join(lines).strip(), body=body, rows=rows))


async def _load_overdue_matches(
    context: InteractionContext, tournament_id: str, match_selector: str = "all"
) -> list[UnfinishedMatch]:
    """Return the overdue matches that `match_selector`, "all" or a match id, selects.

    Raise `UserError` if there are none, or if the user is not an organizer.
    """
    await require_organizer(context)
    _, unfinished_matches = await _load_unfinished_matches(context, tournament_id)
    overdue = [
        match
        for match in unfinished_matches
        if match.is_overdue and match_selector in ("all", str(match.match_info.id))
    ]
    if not overdue:
        raise UserError("That has been finished, decided or extended since.")
    return overdue


@register_action("overdue", in_place=True)
async def _handle_overdue_select(context: InteractionContext, tournament_id: str) -> None:
    (match,) = await _load_overdue_matches(
        context, tournament_id, get_submitted_values(context.interaction)[0]
    )
    await _show_match_choices(context, tournament_id, match)


async def _show_match_choices(
    context: InteractionContext, tournament_id: str, match: UnfinishedMatch, prefix: str = ""
) -> None:
    names = [seat.raw_name for seat in match.match_info.seats]
    decisions = [
        Button(
            f"Decide: {_format_outcome(result, names)}",
            build_custom_id(
                "decide overdue",
                tournament_id,
                match.match_info.id,
                key,
                _compute_dispute_token(match),
            ),
            PRIMARY if result == match.proposal.result else DANGER,
        )
        for key, result in _RESULTS.items()
    ]
    back = Button("Back", build_custom_id("page of dashboard", tournament_id, 0))
    extensions = _create_extension_buttons(tournament_id, match.match_info.id, "Extend")
    await context.show_message(
        MessageSpec(f"{prefix}{_format_match_entry(match)}", rows=[decisions, [*extensions, back]])
    )


def _compute_dispute_token(match: UnfinishedMatch) -> str:
    return (
        compute_digest(repr((match.reports, match.judge_called)))[:8] if match.needs_review else ""
    )


@register_action("extend", in_place=True)
async def _handle_extend(
    context: InteractionContext, tournament_id: str, match_selector: str, days: str
) -> None:
    overdue, bot, lines = (
        await _load_overdue_matches(context, tournament_id, match_selector),
        context.bot,
        [],
    )
    list_parties = bot.repairs.list_parties
    if neutral_matches := [
        match for match in overdue if context.user_id not in list_parties(match.match_info.id)
    ]:
        await bot.round_service.extend_matches(neutral_matches, context.member, int(days))
        lines.append(
            f"✅ Extended {format_count(len(neutral_matches), 'match')} by "
            f"{format_count(int(days), 'day')}."
        )
    for match_info in (match.match_info for match in overdue if match not in neutral_matches):
        reason = "Its time has run out."
        await bot.repairs.request_repair(
            match_info.id, context.member, ExtendMatch(int(days)), reason
        )
        lines.append(
            f"You play in match {match_info.id}. It is extended when your opponent or "
            "another organizer "
            "agrees, in its thread."
        )
    snapshot = await load_tournament_snapshot(context, tournament_id)
    until = compute_extension_end(
        snapshot.begun_rounds[-1], bot.uptime_clock.wall_clock(), int(days)
    )
    lines += format_overrun_warnings(snapshot.upcoming_rounds, until)
    await show_dashboard(context, tournament_id, result_text=" ".join(lines))


def _compute_proposals_token(overdue: list[UnfinishedMatch]) -> str:
    return compute_digest(
        repr([(match.match_info.id, match.proposal.result) for match in overdue])
    )[:12]


def _filter_undisputed(overdue: list[UnfinishedMatch]) -> list[UnfinishedMatch]:
    return [match for match in overdue if not match.needs_review]


def _format_excluded_matches(overdue: list[UnfinishedMatch]) -> list[str]:
    labels = [f"match {match.match_info.id}" for match in overdue if match.needs_review]
    if not labels:
        return []
    label_text = truncate_text(format_list(labels), 400)
    return [f"Left out, for a report, a dispute or a call: {label_text}. Decide each by itself."]


@register_action("proposals", in_place=True)
async def _handle_proposals(
    context: InteractionContext, tournament_id: str, warning: str = ""
) -> None:
    overdue = await _load_overdue_matches(context, tournament_id)
    if not (undisputed := _filter_undisputed(overdue)):
        await show_dashboard(
            context, tournament_id, result_text=" ".join(_format_excluded_matches(overdue))
        )
        return
    buttons = [
        Button(
            "Yes, decide them",
            build_custom_id("as proposed", tournament_id, _compute_proposals_token(undisputed)),
            DANGER,
        ),
        Button("Back", build_custom_id("page of dashboard", tournament_id, 0)),
    ]
    question = f"⚠️ {warning}Decide {format_count(len(undisputed), 'match')} as proposed?"
    content = "\n".join([question, *_format_excluded_matches(overdue)])
    await context.show_message(
        MessageSpec(content, body=format_proposals(undisputed), rows=[buttons])
    )


def format_proposals(overdue: list[UnfinishedMatch]) -> str:
    entries = [
        "\n".join(
            [format_heading(match), *_format_reports_and_calls(match), format_proposal(match)]
        )
        for match in overdue
    ]
    return truncate_lines(entries, MAX_DESCRIPTION_LENGTH, "…and {} more, on the dashboard.")


@register_action("as proposed", in_place=True)
async def _handle_decide_all(
    context: InteractionContext, tournament_id: str, proposals_token: str
) -> None:
    undisputed = _filter_undisputed(await _load_overdue_matches(context, tournament_id))
    if proposals_token != _compute_proposals_token(undisputed):
        await _handle_proposals(
            context, tournament_id, "The proposals have changed since you looked. "
        )
    else:
        await _decide_matches(
            context, tournament_id, [(match, match.proposal) for match in undisputed]
        )


@register_action("decide overdue", in_place=True)
async def _handle_decide_match(
    context: InteractionContext,
    tournament_id: str,
    match_id: str,
    key: str,
    dispute_token: str = "",
) -> None:
    (match,) = await _load_overdue_matches(context, tournament_id, match_id)
    if match.needs_review and dispute_token != _compute_dispute_token(match):
        prefix = "⚠️ Nothing was decided: a player has spoken since you looked.\n"
        await _show_match_choices(context, tournament_id, match, prefix)
        return
    result = _RESULTS[key]
    choice = match.proposal if result == match.proposal.result else ProposedResult(result, "")
    await _decide_matches(context, tournament_id, [(match, choice)])


async def _decide_matches(
    context: InteractionContext,
    tournament_id: str,
    choices: list[tuple[UnfinishedMatch, ProposedResult]],
) -> None:
    decided_count, lines = 0, []
    for match, choice in choices:
        reason_suffix = f", and {choice.reason}" if choice.reason else ""
        reason = f"The round ended with this match unfinished{reason_suffix}."
        with suppress(UserError):  # the match has just ended
            if await context.bot.repairs.impose_result(
                match.match_info.id, context.member, choice.result, reason
            ):
                decided_count += 1
            else:
                lines.append(f"You play in match {match.match_info.id}. {AGREEMENT_PENDING_TEXT}")
    if decided_count:
        lines.insert(0, f"✅ Decided {format_count(decided_count, 'match')}.")
    await show_dashboard(context, tournament_id, result_text=" ".join(lines))
