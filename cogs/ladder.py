"""/ladder: the guild's rankings, and one player's record."""

from collections.abc import Sequence
from functools import partial

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.ladder import PROVISIONAL_MATCH_COUNT, LadderEntry, Score, compute_ladder
from cogs.interactions.access import require_guild_id
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import Button, MessageSpec, build_custom_id
from cogs.interactions.paging import create_page_buttons
from readmodels.escaping import escape_markdown_line
from render.text import format_relative_time

PAGE_SIZE, RECENT_MATCH_COUNT = 20, 10
_RATING_HINT = (
    "A /challenge with `rated` counts if both players agree, and every tournament match does."
)
_LEGEND = f"Won-drawn-lost. A rating with ? rests on fewer than {PROVISIONAL_MATCH_COUNT} matches."


def format_entry(rank: int, entry: LadderEntry) -> str:
    record = "-".join(str(entry.record[score]) for score in Score)
    return (
        f"**{rank}. {escape_markdown_line(entry.name)}** "
        f"{entry.rating}{'?' * entry.is_provisional} · {record}"
    )


def _rank_entries(entries: Sequence[LadderEntry]) -> list[tuple[int, LadderEntry]]:
    """Pair each of the sorted `entries` with its rank. Equal ratings share a rank."""
    rank_by_rating: dict[int, int] = {}
    return [
        (rank_by_rating.setdefault(entry.rating, position), entry)
        for position, entry in enumerate(entries, 1)
    ]


@register_action("ladder", in_place=True)
async def _handle_ladder(context: InteractionContext, page: str = "0") -> None:
    ranked_entries = _rank_entries(await compute_ladder(context.bot.db, require_guild_id(context)))
    if not ranked_entries:
        await context.send_text(f"No rated match has ended on this server yet. {_RATING_HINT}")
        return
    page_count = -(-len(ranked_entries) // PAGE_SIZE)
    page_index = min(int(page), page_count - 1)
    lines = [
        format_entry(*ranked_entry)
        for ranked_entry in ranked_entries[page_index * PAGE_SIZE :][:PAGE_SIZE]
    ]
    buttons = create_page_buttons(partial(build_custom_id, "ladder"), page_index, page_count)
    if any(entry.user_id == context.user_id for _, entry in ranked_entries):
        buttons.append(Button("My record", build_custom_id("ladder record", context.user_id)))
    await context.show_message(
        MessageSpec(title="Ladder", body="\n".join(lines), footer=_LEGEND, rows=[buttons])
    )


@register_action("ladder record", in_place=True)
async def _handle_player_record(context: InteractionContext, user_id: str) -> None:
    ranked_entries = _rank_entries(await compute_ladder(context.bot.db, require_guild_id(context)))
    user_entry = next(
        (
            ranked_entry
            for ranked_entry in ranked_entries
            if ranked_entry[1].user_id == int(user_id)
        ),
        None,
    )
    rows = [[Button("The whole ladder", build_custom_id("ladder", 0))]]
    if user_entry is None:
        await context.show_message(
            MessageSpec(f"<@{user_id}> has no rated match here. {_RATING_HINT}", rows=rows)
        )
        return
    recent_lines = [
        f"- {match.score.capitalize()} against {escape_markdown_line(match.opponent)} "
        f"({match.rating_change:+}) · "
        f"{escape_markdown_line(match.title)} · {format_relative_time(match.ended_at)} · "
        f"<#{match.thread_id}>"
        for match in reversed(user_entry[1].matches[-RECENT_MATCH_COUNT:])
    ]
    await context.show_message(
        MessageSpec(
            body="\n".join([format_entry(*user_entry), *recent_lines]), footer=_LEGEND, rows=rows
        )
    )


class LadderCommands(commands.Cog):
    @app_commands.command(name="ladder")
    @app_commands.guild_only()
    @app_commands.describe(player="Whose record and recent matches to show")
    async def show(self, interaction: Interaction, player: discord.User | None = None) -> None:
        """This server's ratings, or one player's record."""
        async with handle_interaction(interaction) as context:
            await (
                _handle_player_record(context, str(player.id))
                if player
                else _handle_ladder(context)
            )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(LadderCommands())
