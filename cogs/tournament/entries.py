"""/tournament: create, edit, join, leave and finish a tournament."""

from contextlib import suppress

import discord
from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from bot.client import Batchall
from bot.member import Member
from bot.timing.time_zones import format_zone_with_time
from bot.tournament.entries import check_finishable, check_running, require_active_entrant
from bot.tournament.notices import NoticeKind, format_settings
from bot.tournament.own_match import WITHDRAWAL_REASON, WithdrawOpponent
from bot.tournament.snapshot import PairingSystem, TournamentSnapshot
from cogs.arguments.shared import create_enum_choices
from cogs.arguments.time_zone import complete_time_zone, parse_time_zone
from cogs.delivery.registry import register_post_renderer
from cogs.delivery.threads import require_text_channel
from cogs.delivery.tracked_posts import register_refresher, register_tracking
from cogs.interactions.access import (
    find_tournament,
    format_role_ping_warning,
    load_tournament_snapshot,
    require_guild_id,
    require_organizer,
    require_tournament,
)
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import DANGER, SUCCESS, Button, MessageSpec, build_custom_id
from cogs.tournament.dashboard import (
    AGREEMENT_PENDING_TEXT,
    format_other_judge_calls,
    show_dashboard,
)
from db.models import OutboxRow, Tournament
from readmodels.escaping import escape_markdown_line
from render.repairs import format_repair_receipt
from render.text import format_count
from rules.errors import AmbiguousInputError, UserError
from rules.formatting import format_list
from rules.notation import normalize_name
from scenarios.model.orders import Concede
from scenarios.model.state import Result, Ruling

_SETTINGS_HELP = {
    "name": "Such as Winter Season",
    "rounds": "How many rounds. By default, as many as it takes to find a winner",
    "time_zone": "Where a round's days begin and end, such as Europe/Berlin (default UTC)",
    "late_entry": "Whether players can still sign up once round 1 is paired (default True)",
}
_CANCEL_BUTTON = Button("No", build_custom_id("never mind"))

register_tracking(NoticeKind.SIGN_UP, "tournament")


class TournamentCommands(commands.Cog):
    tournament = app_commands.Group(
        name="tournament",
        description="Tournaments",
        allowed_contexts=app_commands.AppCommandContext(guild=True),
    )

    @tournament.command()
    @app_commands.describe(pairings="How players are paired (default Swiss)", **_SETTINGS_HELP)
    @app_commands.choices(pairings=create_enum_choices(PairingSystem))
    @app_commands.autocomplete(time_zone=complete_time_zone)
    async def create(
        self,
        interaction: Interaction,
        name: Range[str, 1, 60],
        pairings: str = PairingSystem.SWISS.value,
        rounds: Range[int, 1, 100] | None = None,
        time_zone: str = "UTC",
        late_entry: bool = True,
    ) -> None:
        """Organizers: start a tournament in this channel, and open its sign-up."""
        async with handle_interaction(interaction) as context:
            created = Tournament(
                guild_id=await require_organizer(context),
                channel_id=require_text_channel(context).id,
                name=name,
                system=pairings,
                rounds=rounds,
                time_zone=parse_time_zone(time_zone),
                late_entry=late_entry,
            )
            await context.bot.tournament_service.create_tournament(created)
            now = context.bot.uptime_clock.wall_clock()
            await context.send_text(
                "✅ The sign-up is posted. From here on, /round announce runs each round: I pair "
                "the players, open their threads and keep the standings. The time zone is "
                f"{format_zone_with_time(created.time_zone, now)}."
            )

    @tournament.command()
    @app_commands.describe(move_here="Post in this channel from now on", **_SETTINGS_HELP)
    @app_commands.autocomplete(time_zone=complete_time_zone)
    async def edit(
        self,
        interaction: Interaction,
        name: Range[str, 1, 60] | None = None,
        rounds: Range[int, 1, 100] | None = None,
        time_zone: str | None = None,
        late_entry: bool | None = None,
        move_here: bool = False,
    ) -> None:
        """Organizers: see or change the tournament's settings."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            settings = {
                "name": name,
                "rounds": rounds,
                "time_zone": time_zone and parse_time_zone(time_zone),
                "late_entry": late_entry,
                "channel_id": require_text_channel(context).id if move_here else None,
            }
            changes = {key: value for key, value in settings.items() if value is not None}
            lookup = (
                _find_tournament_to_move(context, name)
                if move_here
                else require_tournament(context, include_finished=True)
            )
            tournament_id = (await lookup).id
            await context.bot.tournament_service.edit_tournament(
                tournament_id, context.member, **changes
            )
            snapshot = await context.bot.tournament_service.load_snapshot(tournament_id)
            heading = (
                f"**{escape_markdown_line(snapshot.tournament.name)}**, in "
                f"<#{snapshot.tournament.channel_id}>"
            )
            text = f"{'✅ ' if changes else ''}{heading}. {format_settings(snapshot.tournament)}"
            if time_zone:
                zone = format_zone_with_time(
                    snapshot.tournament.time_zone, context.bot.uptime_clock.wall_clock()
                )
                text += f" Days begin and end in {zone}."
            await context.send_text(text)

    @tournament.command()
    @app_commands.describe(player="Organizers: someone to enter in place of yourself")
    async def join(self, interaction: Interaction, player: discord.Member | None = None) -> None:
        """Sign up for the tournament."""
        async with handle_interaction(interaction) as context:
            tournament = await require_tournament(context)
            if player is None or player.id == context.user_id:
                await _handle_join(context, str(tournament.id))
                return
            await require_organizer(context)
            if player.bot:
                raise UserError("A bot cannot play in a tournament.")
            member = Member(player.id, player.display_name)
            await context.bot.tournament_service.add_entrant(tournament.id, member, context.member)
            await context.send_text(f"✅ {player.mention} is entered.")

    @tournament.command()
    @app_commands.describe(player="Organizers: someone to withdraw in place of yourself")
    async def withdraw(self, interaction: Interaction, player: discord.User | None = None) -> None:
        """Leave the tournament. Your results stand."""
        async with handle_interaction(interaction) as context:
            tournament = await require_tournament(context)
            await _handle_withdraw_request(
                context, str(tournament.id), str(player.id) if player else ""
            )

    @tournament.command()
    async def dashboard(self, interaction: Interaction) -> None:
        """Each unfinished match: its turn, who is awaited, and for how long."""
        async with handle_interaction(interaction) as context:
            if not await find_tournament(context, include_finished=True) and (
                calls := await format_other_judge_calls(context)
            ):
                await context.send_text("\n".join(["No tournament is on here.", *calls]))
                return
            await show_dashboard(
                context, str((await require_tournament(context, include_finished=True)).id)
            )

    @tournament.command()
    async def finish(self, interaction: Interaction) -> None:
        """Organizers: end the tournament now, and name its champion."""
        async with handle_interaction(interaction) as context:
            await require_organizer(context)
            snapshot = await context.bot.tournament_service.load_snapshot(
                (await require_tournament(context)).id
            )
            check_finishable(snapshot)
            round_count = len(snapshot.begun_rounds)
            timing_text = (
                f"after {format_count(round_count, 'round')}"
                if round_count
                else "before it has begun"
            )
            question = f"⚠️ End **{escape_markdown_line(snapshot.tournament.name)}** {timing_text}?"
            if snapshot.upcoming_rounds:
                question += " The rounds still to come are called off."
            confirm_button = Button(
                "Yes, end it",
                build_custom_id("finish", snapshot.tournament.id, _format_round_counts(snapshot)),
                DANGER,
            )
            await context.show_message(
                MessageSpec(question, rows=[[confirm_button, _CANCEL_BUTTON]])
            )

    @tournament.command()
    @app_commands.describe(role="Leave this out to name none")
    async def organizers(self, interaction: Interaction, role: discord.Role | None = None) -> None:
        """With Manage Server: name a role whose members are organizers too."""
        async with handle_interaction(interaction) as context:
            guild_id = require_guild_id(context)
            if not interaction.permissions.manage_guild:
                raise UserError("Only someone with Manage Server can name the organizers' role.")
            if role and role.is_default():
                raise UserError("That would let every player decide matches. Name another role.")
            await require_organizer(context)
            await context.bot.organizers.set_role(guild_id, role.id if role else None)
            role_text = f", and those with {role.mention}" if role else ""
            result_text = f"✅ The organizers are those with Manage Server{role_text}."
            await context.send_text(
                f"{result_text}\n{await format_role_ping_warning(context)}".strip()
            )


async def _find_tournament_to_move(context: InteractionContext, name: str | None) -> Tournament:
    """Return the running tournament to move to this channel. `name` selects among several."""
    running = [
        tournament
        for tournament in await context.bot.tournament_service.list_tournaments(
            require_guild_id(context)
        )
        if not tournament.finished
    ]
    candidates = [
        tournament
        for tournament in running
        if normalize_name(tournament.name) == normalize_name(name or "")
    ] or running
    if len(candidates) > 1:
        names = format_list(
            (escape_markdown_line(tournament.name) for tournament in candidates), "or"
        )
        raise AmbiguousInputError(f"Which tournament moves here? Add its `name`: {names}.")
    return candidates[0] if candidates else await require_tournament(context, include_finished=True)


@register_post_renderer(NoticeKind.SIGN_UP)
async def _render_sign_up_post(bot: Batchall, post: OutboxRow) -> MessageSpec:
    return await _render_sign_up(bot, post.details["tournament"], "")


@register_refresher(NoticeKind.SIGN_UP)
async def _render_sign_up(bot: Batchall, tournament_id: int, _: str) -> MessageSpec:
    snapshot = await bot.tournament_service.load_snapshot(tournament_id)
    heading = f"## 🏁 {escape_markdown_line(snapshot.tournament.name)}"
    standings = Button("Standings", build_custom_id("standings", tournament_id, 0))
    if snapshot.tournament.finished:
        return MessageSpec(f"{heading}\nThis tournament is over.", rows=[[standings]])
    lines = [
        heading,
        "Sign up to play. Each round I ping you in a thread with your opponent.",
        f"-# {format_settings(snapshot.tournament)} A win or a bye scores 1, and a draw ½.",
    ]
    buttons = [
        Button("Sign up", build_custom_id("join", tournament_id), SUCCESS),
        Button("Withdraw", build_custom_id("leave", tournament_id, "")),
        standings,
    ]
    return MessageSpec("\n".join(lines), rows=[buttons])


@register_post_renderer(NoticeKind.NOTE)
async def _render_note(_: Batchall, post: OutboxRow) -> MessageSpec:
    return MessageSpec(post.details["text"], ping_user_ids=post.details["users"])


@register_action("join")
async def _handle_join(context: InteractionContext, tournament_id: str) -> None:
    tournament = (await load_tournament_snapshot(context, tournament_id)).tournament
    is_late = await context.bot.tournament_service.add_entrant(tournament.id, context.member)
    timing_text = (
        "the next round is paired. Rounds that you missed score 0" if is_late else "round 1 opens"
    )
    await context.send_text(
        f"✅ You are in **{escape_markdown_line(tournament.name)}**. I will ping you when "
        f"{timing_text}. To bring "
        "designs of your own, use /reserves add before then."
    )


@register_action("leave")
async def _handle_withdraw_request(
    context: InteractionContext, tournament_id: str, user: str
) -> None:
    snapshot, user_id = (
        await load_tournament_snapshot(context, tournament_id),
        int(user or context.user_id),
    )
    if user_id != context.user_id:
        await require_organizer(context)
    name, forfeited_ids = (
        escape_markdown_line(check_running(snapshot).name),
        _list_forfeited_match_ids(snapshot, user_id),
    )
    user_text = "" if user_id == context.user_id else f" <@{user_id}>"
    warnings = "".join(f" That loses match {match_id}." for match_id in forfeited_ids)
    custom_id = build_custom_id("withdraw", tournament_id, user_id, max(forfeited_ids, default=0))
    buttons = [Button("Yes, withdraw", custom_id, DANGER), _CANCEL_BUTTON]
    await context.show_message(
        MessageSpec(f"⚠️ Withdraw{user_text} from **{name}**?{warnings}", rows=[buttons])
    )


def _list_forfeited_match_ids(snapshot: TournamentSnapshot, user_id: int) -> list[int]:
    """Return the ids of the matches that `user_id` would lose by withdrawing."""
    unfinished = snapshot.list_unfinished_for(require_active_entrant(snapshot, user_id))
    return [pairing.match_id for pairing in unfinished if pairing.match_id]


@register_action("withdraw", in_place=True)
async def _handle_withdraw(
    context: InteractionContext, tournament_id: str, user: str, last_warned_match_id: str = "0"
) -> None:
    snapshot, user_id = await load_tournament_snapshot(context, tournament_id), int(user)
    tournament, is_own = check_running(snapshot), user_id == context.user_id
    if not is_own:
        await require_organizer(context)
    if max(_list_forfeited_match_ids(snapshot, user_id), default=0) > int(last_warned_match_id):
        # a match has opened since the warning
        await _handle_withdraw_request(context, tournament_id, user)
        return
    if not is_own and await _request_consent_if_needed(context, snapshot, user_id):
        return
    bot, lines = context.bot, [f"✅ {'You have' if is_own else f'<@{user}> is'} withdrawn."]
    for abandoned_match in await bot.tournament_service.withdraw_entrant(
        tournament.id, user_id, None if is_own else context.member
    ):
        with suppress(UserError):  # the match has just ended
            if is_own:
                await bot.referee.submit_order(abandoned_match.match_id, context.user_id, Concede())
                continue
            result = Result(abandoned_match.remaining_seat, ruling=Ruling.DECIDED)
            if not await bot.repairs.impose_result(
                abandoned_match.match_id, context.member, result, WITHDRAWAL_REASON
            ):
                lines.append(
                    f"You play in match {abandoned_match.match_id}. {AGREEMENT_PENDING_TEXT}"
                )
    await context.send_text(" ".join(lines))


async def _request_consent_if_needed(
    context: InteractionContext, snapshot: TournamentSnapshot, user_id: int
) -> bool:
    """Request consent to withdraw `user_id`, if the organizer is a party to their match.

    Return whether it was requested.
    """
    leaver, organizer = (
        require_active_entrant(snapshot, user_id),
        snapshot.find_entrant(context.user_id),
    )
    for pairing in snapshot.list_unfinished_for(leaver):
        parties = context.bot.repairs.list_parties(pairing.match_id) if pairing.match_id else []
        is_opponent = organizer is not None and organizer.id in pairing.players
        if is_opponent or context.user_id in parties:
            if not pairing.match_id:
                raise UserError(
                    "They are your opponent, so someone must agree, in your match's thread. Try "
                    "again once that is open."
                )
            order = WithdrawOpponent(pairing.players.index(leaver.id))
            await context.bot.repairs.request_repair(
                pairing.match_id, context.member, order, WITHDRAWAL_REASON
            )
            await context.send_text(
                f"You play <@{user_id}> in match {pairing.match_id}. They are withdrawn when they "
                "or another organizer agree, in its thread."
                if is_opponent
                else format_repair_receipt(False)
            )
            return True
    return False


def _format_round_counts(snapshot: TournamentSnapshot) -> str:
    return f"{len(snapshot.begun_rounds)}+{len(snapshot.upcoming_rounds)}"


@register_action("finish", in_place=True)
async def _handle_finish(
    context: InteractionContext, tournament_id: str, expected_round_counts: str = ""
) -> None:
    await require_organizer(context)
    snapshot = await load_tournament_snapshot(context, tournament_id)
    check_running(snapshot)
    if expected_round_counts != _format_round_counts(snapshot):
        raise UserError("Its rounds have changed since I asked. Use /tournament finish again.")
    await context.bot.tournament_service.finish_tournament(snapshot.tournament.id, context.member)
    await context.send_text("✅ The tournament is over.")
