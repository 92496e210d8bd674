"""Correct a round: immediately if it is unambiguous, and otherwise after confirmation."""

from typing import Any

from cogs.arguments.match_options import OPTIONS_LINE_COLUMNS, format_options_line
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import SUCCESS, Button, MessageSpec, build_custom_id
from cogs.tournament.announcing import load_round_as_organizer
from cogs.tournament.schedule_text import (
    format_overlap_warnings,
    format_overrun_warnings,
    get_round_dates,
    list_dependent_rounds,
)
from db.models import MatchOptions, Round
from readmodels.escaping import escape_markdown_line
from render.notes import quote_lines
from render.text import truncate_text


async def _list_date_warnings(
    context: InteractionContext, old_round: Round, new_round: Round
) -> list[str]:
    if not old_round.tournament_id or (old_round.first_day, old_round.last_day) == (
        new_round.first_day,
        new_round.last_day,
    ):
        return []
    snapshot = await context.bot.tournament_service.load_snapshot(old_round.tournament_id)
    moved_round = Round(
        stage=old_round.stage,
        first_day=new_round.first_day,
        last_day=new_round.last_day,
        time_zone=old_round.time_zone,
    )
    snapshot.rounds[:] = [round_ for round_ in snapshot.rounds if round_.id != old_round.id]
    later_rounds = list_dependent_rounds(snapshot, moved_round)
    return [
        *format_overrun_warnings(later_rounds, moved_round.ends_at),
        *format_overlap_warnings(snapshot, moved_round),
    ]


async def _send_correction_result(context: InteractionContext, old_round: Round) -> None:
    new_round = await context.bot.round_service.load_round(old_round.id)
    lines = [
        f"✅ Corrected: {get_round_dates(new_round)}, {new_round.last_day.year}.",
        *await _list_date_warnings(context, old_round, new_round),
    ]
    await context.send_text("\n".join(lines))


async def apply_correction(
    context: InteractionContext, old_round: Round, options: MatchOptions, **details: Any
) -> None:
    await context.bot.round_service.correct_round(old_round.id, context.member, options, **details)
    await _send_correction_result(context, old_round)


async def ask_to_confirm_correction(
    context: InteractionContext, old_round: Round, options: MatchOptions, **details: Any
) -> None:
    new_round, field_names = await context.bot.round_service.create_correction_draft(
        old_round.id, options, **details
    )
    changed_fields, lines = set(field_names), [f"❓ Correct **{get_round_dates(old_round)}**?"]
    if "label" in changed_fields:
        lines.append(f"- Its label becomes **{escape_markdown_line(new_round.label)}**.")
    if changed_fields & {"first_day", "last_day"}:
        lines.append(
            f"- Its days become **{get_round_dates(new_round).date_range}**, "
            f"{new_round.last_day.year}."
        )
    if "scenario" in changed_fields:
        title = await context.bot.lobby.get_title(old_round.guild_id, options)
        lines.append(f"- Its scenario becomes **{escape_markdown_line(title)}**.")
    if changed_fields & OPTIONS_LINE_COLUMNS:
        lines.append(f"- {format_options_line(new_round.options)}")
    if "note" in changed_fields:
        note = truncate_text(quote_lines(new_round.note), 800)
        lines.append(f"- Its note becomes:\n{note}" if note else "- Its note is withdrawn.")
    lines += await _list_date_warnings(context, old_round, new_round)
    lines.append("-# To correct another round, name it in `round`.")
    buttons = [
        Button("Yes, correct it", build_custom_id("correct round", new_round.id), SUCCESS),
        Button("No", build_custom_id("never mind")),
    ]
    await context.show_message(MessageSpec("\n".join(lines), rows=[buttons]))


@register_action("correct round", in_place=True)
async def _handle_correct_round(context: InteractionContext, draft_id: str) -> None:
    draft = await load_round_as_organizer(context, draft_id)
    old_round = await load_round_as_organizer(context, draft.corrects or 0)
    await context.bot.round_service.confirm_correction(draft.id, context.member)
    await _send_correction_result(context, old_round)
