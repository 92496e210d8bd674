"""A round's preview, and the buttons that post it."""

from dataclasses import replace

from bot.tournament.notices import PairingBlocker
from bot.tournament.snapshot import PairingSystem, TournamentSnapshot
from bot.tournament.swiss import compute_swiss_round_count
from cogs.interactions.access import require_guild_id, require_organizer
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    MAX_EMBED_LENGTH,
    SECONDARY,
    SUCCESS,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.tournament.round_posts import render_announcement
from cogs.tournament.schedule_text import (
    describe_blocker,
    format_overlap_warnings,
    format_overrun_warnings,
    get_round_dates,
    list_dependent_rounds,
)
from db.models import Round, RoundStage
from readmodels.escaping import escape_markdown_line
from render.text import format_count, format_relative_time, truncate_text


async def load_round_as_organizer(context: InteractionContext, round_id: int | str) -> Round:
    """Load the round `round_id`. Raise unless the user is an organizer of its guild."""
    await require_organizer(context)
    round_ = await context.bot.round_service.load_round(int(round_id))
    require_guild_id(context, round_.guild_id)
    return round_


def render_date_choice(drafts: list[Round]) -> MessageSpec:
    buttons = [
        Button(get_round_dates(round_).date_range, build_custom_id("preview round", round_.id))
        for round_ in drafts
    ]
    return MessageSpec("❓ Which of those numbers is the month?", rows=[buttons])


def _describe_pairing_time(
    snapshot: TournamentSnapshot, round_: Round, earlier_rounds: list[Round], now: float
) -> str:
    player_count = len(snapshot.active_entrant_ids)
    if round_.by_hand:
        return f"Its pairings wait for {describe_blocker(snapshot, PairingBlocker.BY_HAND)}"
    if earlier_rounds:
        return (
            "Its pairings wait for the results of "
            f"{escape_markdown_line(earlier_rounds[-1].label)}."
        )
    if snapshot.list_unfinished_pairings():
        return f"Its pairings wait for {describe_blocker(snapshot, PairingBlocker.RESULTS)}"
    if not snapshot.begun_rounds and now < round_.starts_at:
        return (
            f"It is paired on its first day, {format_relative_time(round_.starts_at)}, or when "
            "you use /round "
            f"start. Sign-up stays open until then ({format_count(player_count, 'player')} so far)."
        )
    if player_count < 2:
        return f"Its pairings wait for players to sign up ({player_count} so far)."
    return f"Posting it pairs the players ({player_count} so far) and opens their threads."


def _describe_round_number(
    snapshot: TournamentSnapshot, number: int, is_paired_now: bool
) -> list[str]:
    tournament, player_count = snapshot.tournament, len(snapshot.active_entrant_ids)
    # Until round 1 is paired, a round count derived from the player count is only an estimate.
    is_known = tournament.rounds or snapshot.begun_rounds or (is_paired_now and player_count > 1)
    planned_count = (snapshot.planned_round_count or 0) if is_known else 0
    lines = [f"This is round {number}{f' of {planned_count}' if planned_count >= number else ''}."]
    if snapshot.rounds and 0 < planned_count <= len(snapshot.rounds):
        lines.append(
            f"⚠️ The plan was for {format_count(planned_count, 'round')}, so this adds one."
        )
    elif (
        tournament.system == PairingSystem.SWISS
        and number == planned_count < compute_swiss_round_count(player_count)
    ):
        lines.append(
            f"⚠️ It is the last, but {player_count} players need "
            f"{compute_swiss_round_count(player_count)} rounds to leave "
            "one unbeaten. /tournament edit adds rounds."
        )
    return lines


async def _list_consequences(
    context: InteractionContext, round_: Round, snapshot: TournamentSnapshot
) -> list[str]:
    now = context.bot.uptime_clock.wall_clock()
    earlier_rounds = [
        other for other in snapshot.upcoming_rounds if other.first_day <= round_.first_day
    ]
    lines = _describe_round_number(
        snapshot, len(snapshot.begun_rounds) + len(earlier_rounds) + 1, round_.starts_at <= now
    )
    lines.append(_describe_pairing_time(snapshot, round_, earlier_rounds, now))
    if pending_approvals := await context.bot.reserves.approvals.list_pending(
        snapshot.tournament.id
    ):
        designs = format_count(len(pending_approvals), "design")
        lines.append(f"⚠️ /reserves waiting has {designs}, left out of this round unless approved.")
    unfinished = [other for other in snapshot.rounds if other.stage != RoundStage.CLOSED]
    if same_day_rounds := [other for other in unfinished if other.first_day == round_.first_day]:
        lines.append(f"⚠️ {get_round_dates(same_day_rounds[0])} starts on the same day.")
    lines += format_overlap_warnings(snapshot, round_)
    lines += format_overrun_warnings(list_dependent_rounds(snapshot, round_), round_.ends_at)
    return lines


@register_action("preview round", in_place=True)
async def handle_round_preview(context: InteractionContext, round_id: str) -> None:
    round_ = await load_round_as_organizer(context, round_id)
    lines = [f"For {round_.first_day.year}, in <#{round_.channel_id}>."]
    if round_.tournament_id:
        snapshot = await context.bot.tournament_service.load_snapshot(round_.tournament_id)
        lines += await _list_consequences(context, round_, snapshot)
    else:
        lines.append(
            "No tournament is on, so it pairs nobody. /tournament create starts one, and "
            "/tournament edit adds `rounds` to one that is over."
        )
    is_future = round_.starts_at > context.bot.uptime_clock.wall_clock()
    schedule_label = f"Post on {round_.first_day:%B} {round_.first_day.day}"
    buttons = [
        *(
            [Button(schedule_label, build_custom_id("post round", round_.id, "later"), SUCCESS)]
            if is_future
            else []
        ),
        Button(
            "Post now",
            build_custom_id("post round", round_.id, "now"),
            SECONDARY if is_future else SUCCESS,
        ),
        Button("Discard", build_custom_id("discard round", round_.id)),
    ]
    # The preview field is last: on a phone, the briefing's top is far above the buttons.
    spec = await render_announcement(context.bot, round_)
    fields = [
        *spec.fields,
        (f"Preview of {truncate_text(str(get_round_dates(round_)), 200)}", " ".join(lines)),
    ]
    max_fields_length = MAX_EMBED_LENGTH - len(spec.title + spec.body + spec.footer)
    while len(fields) > 1 and sum(len(name + value) for name, value in fields) > max_fields_length:
        del fields[-2]
    await context.show_message(replace(spec, fields=fields, rows=[buttons]))


@register_action("post round", in_place=True)
async def _handle_post_round(context: InteractionContext, round_id: str, timing: str) -> None:
    round_ = await load_round_as_organizer(context, round_id)
    await context.bot.round_service.confirm_draft(round_.id, announce_now=timing == "now")
    result_text = (
        "is announced"
        if timing == "now"
        else f"will be announced {format_relative_time(round_.starts_at)}"
    )
    await context.send_text(
        f"✅ {get_round_dates(round_)} {result_text}. /round correct changes it."
    )


@register_action("discard round", in_place=True)
async def _handle_discard_round(context: InteractionContext, round_id: str) -> None:
    await context.bot.round_service.discard_draft(
        (await load_round_as_organizer(context, round_id)).id
    )
    await context.send_text("Nothing was posted.")
