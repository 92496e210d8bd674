"""Player commands to call a judge, and to report a result from a tabletop game."""

from dataclasses import replace

from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from cogs.arguments.autocomplete import Candidates, create_completer
from cogs.arguments.parsing import parse_tons, resolve_name
from cogs.arguments.shared import configure_match_option
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.repairs.arguments import list_seat_choices, parse_winner
from readmodels.match_info import PlayerView
from rules.errors import UserError
from scenarios.engine.legality import check_playing
from scenarios.model.state import Result, Ruling
from scenarios.phases.bidding import get_bid_unit, get_max_opening_bid, get_min_bid


async def _list_winner_choices(_: InteractionContext, player_view: PlayerView) -> Candidates:
    return [*list_seat_choices(player_view.match_info), ("A draw", "draw")]


async def _list_side_choices(_: InteractionContext, player_view: PlayerView) -> Candidates:
    return [(side.name, side.name) for side in player_view.view.scenario.sides]


def _parse_reported_result(player_view: PlayerView, winner: str, side: str, bid: str) -> Result:
    view = player_view.view
    check_playing(view)
    team = parse_winner(player_view.match_info, winner, view.seat)
    result = Result(team, ruling=Ruling.REPORTED_DRAW if team is None else Ruling.REPORTED)
    if team is None and not (side or bid):
        return result
    seat = player_view.match_info.teams[view.seat or 0] if team is None else team
    names = {side.name: [f"the {side.name}"] for side in view.scenario.sides}
    seats = (
        (1 - seat, seat)
        if list(names).index(resolve_name(side, names, "side"))
        else (seat, 1 - seat)
    )
    if not view.scenario.has_bid or (team is None and not bid):
        return replace(result, team_by_side=seats)
    if not bid:
        raise UserError("Give the Winning Bid too, as `bid`.")
    amount, min_amount = parse_tons(bid), get_min_bid(view, seats[view.scenario.bid_side])
    if not min_amount <= amount <= get_max_opening_bid(view):
        raise UserError(
            f"A Winning Bid is from {min_amount} to {get_max_opening_bid(view):,} "
            f"{get_bid_unit(view)}."
        )
    return replace(result, team_by_side=seats, bid=amount)


class JudgeAndReportCommands(commands.Cog):
    @app_commands.command()
    @app_commands.describe(reason="What is wrong. It is posted in the thread, so tell no secrets")
    @configure_match_option
    async def judge(
        self,
        interaction: Interaction,
        reason: Range[str, 1, 300] | None = None,
        match: int | None = None,
    ) -> None:
        """Stop the clock and call an organizer."""
        async with handle_interaction(interaction) as context:
            match_info = (await context.resolve_player_view(match)).match_info
            is_clock_stopped = await context.bot.repairs.call_judge(
                match_info.id, context.user_id, reason or ""
            )
            running_text = (
                "A second call does not stop the clock."
                if not (match_info.paused or match_info.is_over)
                else ""
            )
            clock_text = "The clock is stopped." if is_clock_stopped else running_text
            await context.send_text(
                f"✅ I have called an organizer to the match's thread. {clock_text}"
            )

    @app_commands.command()
    @app_commands.describe(
        winner="Who won, or a draw",
        side="The side that the winner played. For a draw, yours",
        bid="The Winning Bid, if the scenario has one",
    )
    @app_commands.autocomplete(
        winner=create_completer(_list_winner_choices, None),
        side=create_completer(_list_side_choices, None),
    )
    @configure_match_option
    async def report(
        self,
        interaction: Interaction,
        winner: str,
        side: str = "",
        bid: str = "",
        match: int | None = None,
    ) -> None:
        """Report a match that you played at a table. Your opponent confirms it."""
        async with handle_interaction(interaction) as context:
            player_view = await context.resolve_player_view(match)
            result = _parse_reported_result(player_view, winner, side, bid)
            await context.bot.repairs.report_result(
                player_view.match_info.id, context.user_id, result
            )
            await context.send_text(
                "I have asked your opponent, in the match's thread, to confirm that."
            )
