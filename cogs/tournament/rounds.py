"""/round: announcing, correcting, pairing and starting rounds."""

from contextlib import suppress
from datetime import timedelta

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.tournament.dates import parse_date_candidates
from bot.tournament.manual_pairing import format_lost_byes, list_bye_holders
from bot.tournament.snapshot import UPCOMING_STAGES, PairingSystem, TournamentSnapshot
from cogs.arguments.level import Year
from cogs.arguments.match_options import (
    Hours,
    MissCount,
    configure_match_options,
    parse_option_overrides,
)
from cogs.arguments.scenario import complete_scenario, resolve_scenario_key
from cogs.delivery.threads import require_text_channel
from cogs.interactions.access import find_tournament, require_organizer, require_tournament
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    DANGER,
    MAX_DESCRIPTION_LENGTH,
    SUCCESS,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.tournament.announcing import (
    handle_round_preview,
    load_round_as_organizer,
    render_date_choice,
)
from cogs.tournament.arguments import (
    complete_rounds,
    generate_default_label,
    parse_label,
    require_unambiguous_dates,
    resolve_round,
)
from cogs.tournament.corrections import apply_correction, ask_to_confirm_correction
from cogs.tournament.dashboard import AGREEMENT_PENDING_TEXT, format_proposals
from cogs.tournament.round_posts import format_pairing
from cogs.tournament.schedule_text import get_round_dates
from db.models import MatchOptions, Round
from readmodels.escaping import escape_markdown_line
from render.text import format_count, truncate_lines, truncate_text
from rules.errors import UserError
from scenarios.model.state import Result, Ruling

_DETAILS_HELP = {
    "label": "Such as Round 4",
    "first_day": "Such as September 3, 2027-09-03, or both days: September 3 - September 16",
    "last_day": "By default a round lasts two weeks",
    "scenario": "What will be played",
    "note": "Your own words to the players",
}
_ROUND_HELP = "Which round. By default, the latest that is posted and not over"
_AUTOMATIC = "automatic"


class RoundCommands(commands.Cog):
    round = app_commands.Group(
        name="round",
        description="Organizers: rounds",
        allowed_contexts=app_commands.AppCommandContext(guild=True),
    )

    @round.command()
    @app_commands.describe(
        pairings="Whether you will set this round's pairs yourself", **_DETAILS_HELP
    )
    @app_commands.autocomplete(scenario=complete_scenario)
    @app_commands.choices(
        pairings=[
            Choice(name=label, value=label) for label in (_AUTOMATIC, PairingSystem.BY_HAND.value)
        ],
    )
    @configure_match_options
    async def announce(
        self,
        interaction: Interaction,
        scenario: str,
        label: Range[str, 1, 60] | None = None,
        first_day: Range[str, 1, 80] | None = None,
        last_day: Range[str, 1, 40] | None = None,
        note: Range[str, 1, 700] = "",
        pairings: str | None = None,
        attacks: str | None = None,
        hours: Hours | None = None,
        when_late: str | None = None,
        misses: MissCount | None = None,
        advice: bool | None = None,
        movement: str | None = None,
        rules: str | None = None,
        year: Year | None = None,
        tech_base: str | None = None,
    ) -> None:
        """Organizers: preview a round, and post it now or on its first day."""
        async with handle_interaction(interaction) as context:
            guild_id, tournament = await require_organizer(context), await find_tournament(context)
            rounds, key = context.bot.round_service, await resolve_scenario_key(context, scenario)
            earlier_rounds = (
                (await context.bot.tournament_service.load_snapshot(tournament.id)).rounds
                if tournament
                else []
            )
            # A tournament's next round starts after its last, and inherits its options.
            options = (
                earlier_rounds[-1].options if earlier_rounds else MatchOptions(key)
            ).apply_overrides(scenario=key, **await parse_option_overrides(context))
            await context.bot.lobby.validate_options(guild_id, options)
            today = rounds.get_today(zone := tournament.time_zone if tournament else "UTC")
            label, first_day = parse_label(label, first_day, last_day, today)
            label = label or await generate_default_label(context, tournament, earlier_rounds)
            default_first_day = max(
                [today, *(round_.last_day + timedelta(1) for round_ in earlier_rounds)]
            )
            drafts = [
                Round(
                    guild_id=guild_id,
                    channel_id=tournament.channel_id
                    if tournament
                    else require_text_channel(context).id,
                    tournament_id=tournament and tournament.id,
                    by_hand=(pairings or (tournament and tournament.system))
                    == PairingSystem.BY_HAND,
                    label=label,
                    time_zone=zone,
                    first_day=first,
                    last_day=last,
                    note=note,
                    options=options,
                )
                for first, last in parse_date_candidates(
                    first_day or str(default_first_day), last_day, today
                )
            ]
            drafts = await rounds.create_drafts(drafts)
            if len(drafts) > 1:
                await context.show_message(render_date_choice(drafts))
            else:
                await handle_round_preview(context, str(drafts[0].id))

    @round.command()
    @app_commands.describe(
        round=_ROUND_HELP, **_DETAILS_HELP | {"note": "New words, or - for none"}
    )
    @app_commands.autocomplete(scenario=complete_scenario, round=complete_rounds)
    @configure_match_options
    async def correct(
        self,
        interaction: Interaction,
        round: str | None = None,
        label: Range[str, 1, 60] | None = None,
        first_day: Range[str, 1, 80] | None = None,
        last_day: Range[str, 1, 40] | None = None,
        scenario: str | None = None,
        note: Range[str, 1, 700] | None = None,
        attacks: str | None = None,
        hours: Hours | None = None,
        when_late: str | None = None,
        misses: MissCount | None = None,
        advice: bool | None = None,
        movement: str | None = None,
        rules: str | None = None,
        year: Year | None = None,
        tech_base: str | None = None,
    ) -> None:
        """Organizers: change a round's announcement. What you leave out stays as it is."""
        async with handle_interaction(interaction) as context:
            old_round, is_inferred = await resolve_round(context, round)
            today = context.bot.round_service.get_today(old_round.time_zone)
            label, first_day = parse_label(label, first_day, last_day, today)
            first, last = old_round.first_day, old_round.last_day
            if first_day or last_day:
                first, last = require_unambiguous_dates(
                    parse_date_candidates(first_day or str(first), last_day, today, last)
                )
            options = old_round.options.apply_overrides(
                scenario=scenario and await resolve_scenario_key(context, scenario),
                **await parse_option_overrides(context),
            )
            await context.bot.lobby.validate_options(old_round.guild_id, options)
            await (ask_to_confirm_correction if is_inferred else apply_correction)(
                context,
                old_round,
                options,
                label=label or old_round.label,
                first_day=first,
                last_day=last,
                note="" if note == "-" else note or old_round.note,
            )

    @round.command()
    @app_commands.describe(round=_ROUND_HELP)
    @app_commands.autocomplete(round=complete_rounds)
    async def cancel(self, interaction: Interaction, round: str | None = None) -> None:
        """Organizers: call off a round in which no match has reached turn 1."""
        async with handle_interaction(interaction) as context:
            round_, _ = await resolve_round(context, round)
            await context.bot.round_service.check_cancellable(round_.id)
            buttons = [
                Button("Yes, call it off", build_custom_id("cancel round", round_.id), DANGER),
                Button("No", build_custom_id("never mind")),
            ]
            question = (
                f"⚠️ Call off **{get_round_dates(round_)}**? Any matches paired for it become void."
            )
            await context.show_message(MessageSpec(question, rows=[buttons]))

    @round.command()
    @app_commands.describe(player="One player", opponent="Leave this out to give a bye")
    async def pair(
        self, interaction: Interaction, player: discord.User, opponent: discord.User | None = None
    ) -> None:
        """Organizers: set a pair by hand, for the next round, two idle players or a void match."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            # Voiding its last match may have finished the tournament.
            tournament = await find_tournament(context) or await require_tournament(
                context, include_finished=True
            )
            user_ids = [user.id for user in (player, opponent) if user]
            snapshot = await context.bot.tournament_service.load_snapshot(tournament.id)
            round_ = await context.bot.round_service.pair_players(
                tournament.id, context.member, *user_ids
            )
            holders = list_bye_holders(snapshot, round_, user_ids) if opponent else []
            await _show_pairs(context, round_, f"✅{format_lost_byes(holders)} ")

    @round.command()
    @app_commands.describe(player="Either of the pair")
    async def unpair(self, interaction: Interaction, player: discord.User) -> None:
        """Organizers: take back a pair that you set for the next round."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            round_ = await context.bot.round_service.unpair_player(
                (await require_tournament(context)).id, player.id
            )
            await _show_pairs(context, round_, "✅ ")

    @round.command()
    async def start(self, interaction: Interaction) -> None:
        """Organizers: pair the next round now: early, as you set it, or on provisional results."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            snapshot = await context.bot.tournament_service.load_snapshot(
                (await require_tournament(context)).id
            )
            if not snapshot.upcoming_rounds:
                raise UserError("No round is waiting to start. /round announce posts one.")
            await _handle_start_request(context, str(snapshot.upcoming_rounds[0].id))


def _create_start_buttons(snapshot: TournamentSnapshot, round_: Round) -> list[Button]:
    if round_.id not in [round_.id for round_ in snapshot.upcoming_rounds]:
        return []
    unpaired, pair_rest_id = (
        snapshot.list_unpaired_ids(round_),
        build_custom_id("start round", round_.id, "pair"),
    )
    if not snapshot.list_pairings(round_):
        return [Button("Pair everyone and start", pair_rest_id, SUCCESS)]
    start_as_set_id = build_custom_id("start round", round_.id, "as set")
    if not unpaired:
        return [Button("Start the round", start_as_set_id, SUCCESS)]
    return [
        Button("Pair the rest and start", pair_rest_id, SUCCESS),
        Button("Start without them", start_as_set_id),
    ]


async def _show_pairs(context: InteractionContext, round_: Round, prefix: str = "") -> None:
    assert round_.tournament_id
    snapshot, unfinished_matches = await context.bot.round_service.load_unfinished_matches(
        round_.tournament_id
    )
    pairings, unpaired = snapshot.list_pairings(round_), snapshot.list_unpaired_ids(round_)
    state = f"{format_count(len(pairings), 'pairing')} set" if pairings else "yet to be paired"
    lines = [f"{prefix}**{get_round_dates(round_)}** has {state}."]
    if not snapshot.begun_rounds:
        lines.append(
            f"Signed up so far: {len(snapshot.active_entrant_ids)}. Anyone later misses this round."
        )
    if pairings and unpaired:
        names = ", ".join(
            escape_markdown_line(snapshot.entrants[player].name) for player in unpaired
        )
        lines.append(truncate_text(f"Not paired: {names}.", 1200))
    buttons, body = (
        _create_start_buttons(snapshot, round_),
        [format_pairing(snapshot, pairing) for pairing in pairings],
    )
    if buttons and unfinished_matches:
        lines.append(
            f"⚠️ Earlier rounds have {format_count(len(unfinished_matches), 'unfinished match')}. "
            "For pairing only, "
            "each counts as proposed. Play goes on there, and the standings take the real results."
        )
        body += format_proposals(unfinished_matches).splitlines()
    await context.show_message(
        MessageSpec(
            "\n".join(lines), body=truncate_lines(body, MAX_DESCRIPTION_LENGTH), rows=[buttons]
        )
    )


@register_action("provisional")
async def _handle_start_request(context: InteractionContext, round_id: str) -> None:
    round_ = await load_round_as_organizer(context, round_id)
    if round_.stage not in UPCOMING_STAGES:
        raise UserError(
            f"{escape_markdown_line(round_.label)} has been paired or called off since."
        )
    await _show_pairs(context, round_)


@register_action("start round", in_place=True)
async def _handle_start_round(
    context: InteractionContext, round_id: str, unpaired_policy: str
) -> None:
    round_ = await load_round_as_organizer(context, round_id)
    await context.bot.round_service.start_round(round_.id, pair_rest=unpaired_policy == "pair")
    await context.send_text(
        f"✅ {escape_markdown_line(round_.label)} is starting, in <#{round_.channel_id}>."
    )


@register_action("cancel round", in_place=True)
async def _handle_cancel_round(context: InteractionContext, round_id: str) -> None:
    round_, void = (
        await load_round_as_organizer(context, round_id),
        Result(None, ruling=Ruling.VOID),
    )
    lines, reason = [f"✅ {get_round_dates(round_)} is called off."], "The round was called off."
    for match_id in await context.bot.round_service.cancel_round(round_.id, context.member):
        with suppress(UserError):  # the match has just ended
            if not await context.bot.repairs.impose_result(match_id, context.member, void, reason):
                lines.append(f"Your match {match_id} no longer counts. {AGREEMENT_PENDING_TEXT}")
    await context.send_text(" ".join(lines))
