"""/standings, and the standings that are posted after each round."""

from dataclasses import replace
from functools import partial

from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.tournament.notices import NoticeKind
from bot.tournament.snapshot import TournamentSnapshot
from bot.tournament.titles import MAX_NAMED_CHAMPION_COUNT, list_champions
from cogs.delivery.registry import register_after_send_hook, register_post_renderer
from cogs.delivery.tracked_posts import track_message
from cogs.interactions.access import (
    add_organizer_pings,
    load_tournament_snapshot,
    require_tournament,
)
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import MAX_DESCRIPTION_LENGTH, Button, MessageSpec, build_custom_id
from cogs.interactions.paging import create_page_buttons
from db.models import OutboxRow
from readmodels.erased_players import format_mention
from readmodels.escaping import escape_markdown_line
from render.standings import AVERAGED_LEGEND, LEGEND, export_standings_csv, format_standing_line
from render.text import format_count, paginate_lines
from rules.formatting import format_list


class StandingsCommands(commands.Cog):
    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.describe(csv="Get them as a file for a spreadsheet")
    async def standings(self, interaction: Interaction, csv: bool = False) -> None:
        """The tournament's standings."""
        async with handle_interaction(interaction) as context:
            tournament_id = str((await require_tournament(context, include_finished=True)).id)
            await (
                _handle_standings_csv(context, tournament_id)
                if csv
                else _handle_standings(context, tournament_id, "0")
            )


def _format_headline(snapshot: TournamentSnapshot, winners: list[int]) -> str:
    name = f"**{escape_markdown_line(snapshot.tournament.name)}**"
    if len(winners) > MAX_NAMED_CHAMPION_COUNT:
        return f"🏆 {len(winners)} players share the title of {name}."
    if winners:
        title = "is the champion" if len(winners) == 1 else "share the title"
        return f"🏆 {format_list(map(format_mention, winners))} {title} of {name}!"
    if not snapshot.begun_rounds:
        return f"{name} has {format_count(len(snapshot.active_entrant_ids), 'player')} so far."
    round_text = f"round {len(snapshot.begun_rounds)}"
    round_text += (
        f" of {planned_count}"
        if (planned_count := snapshot.planned_round_count or 0) >= len(snapshot.begun_rounds)
        else ""
    )
    if unfinished := snapshot.list_unfinished_pairings():
        return f"{name} in {round_text}, with {format_count(len(unfinished), 'match')} to finish."
    return f"{name} after {round_text}."


def _render_standings(
    snapshot: TournamentSnapshot, page: int, page_action: str, user_id: int | None = None
) -> MessageSpec:
    table, asker = snapshot.compute_standings(), snapshot.find_entrant(user_id)
    page_texts, winners = (
        paginate_lines(map(format_standing_line, table), MAX_DESCRIPTION_LENGTH),
        list_champions(snapshot),
    )
    page = min(page, len(page_texts) - 1)
    own_lines = [
        format_standing_line(standing)
        for standing in table
        if asker and standing.entrant == asker.id and standing.rank > 10
    ]
    make_page_id = partial(build_custom_id, page_action, snapshot.tournament.id)
    csv_button = Button("CSV", build_custom_id("standings csv", snapshot.tournament.id))
    return MessageSpec(
        "\n".join([_format_headline(snapshot, winners), *own_lines]),
        body=page_texts[page],
        footer=AVERAGED_LEGEND if snapshot.tournament.averages_opponents else LEGEND,
        rows=[[*create_page_buttons(make_page_id, page, len(page_texts)), csv_button]],
        ping_user_ids=winners[:MAX_NAMED_CHAMPION_COUNT],
    )


@register_post_renderer(NoticeKind.STANDINGS)
async def _render_standings_post(bot: Batchall, post: OutboxRow) -> MessageSpec:
    snapshot = await bot.tournament_service.load_snapshot(post.details["tournament"])
    spec = _render_standings(snapshot, 0, "standings")
    if not snapshot.needs_new_round:
        return spec
    content = f"{spec.content}\nAn organizer goes on with /round announce, or /tournament finish."
    return await add_organizer_pings(
        bot, snapshot.tournament.guild_id, replace(spec, content=content)
    )


@register_after_send_hook(NoticeKind.STANDINGS)
async def _track_title(bot: Batchall, post: OutboxRow, message_id: int) -> None:
    if list_champions(
        await bot.tournament_service.load_snapshot(tournament_id := post.details["tournament"])
    ):
        await track_message(bot, post, tournament_id, message_id)


@register_action("standings")
@register_action("page of standings", in_place=True)
async def _handle_standings(context: InteractionContext, tournament_id: str, page: str) -> None:
    snapshot = await load_tournament_snapshot(context, tournament_id)
    await context.show_message(
        replace(
            _render_standings(snapshot, int(page), "page of standings", context.user_id),
            ping_user_ids=(),
        )
    )


@register_action("standings csv")
async def _handle_standings_csv(context: InteractionContext, tournament_id: str) -> None:
    snapshot = await load_tournament_snapshot(context, tournament_id)
    table = snapshot.compute_standings()
    headline = _format_headline(snapshot, list_champions(snapshot))
    await context.show_message(
        MessageSpec(headline, files=[("standings.csv", export_standings_csv(table))])
    )
