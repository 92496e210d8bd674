"""Read-only commands: status, maps, record sheets, lines of sight, rolls and help."""

from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import partial

from discord import app_commands
from discord.app_commands import Choice
from discord.ext import commands

from bot.client import Batchall
from cogs.arguments import autocomplete
from cogs.arguments.parsing import find_mech
from cogs.arguments.shared import configure_match_option
from cogs.interactions.actions import register_action
from cogs.interactions.buttons import create_decision_button, create_match_button_rows
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    MAX_OPTION_COUNT,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.interactions.paging import create_page_buttons
from cogs.matches.posts import create_zone_marks, render_briefing
from cogs.matches.record_sheets import load_known_designs, render_design, resolve_design
from cogs.panels.flow import list_release_buttons
from readmodels.match_info import PlayerView
from render.briefing import format_design_line
from render.help import TOPICS
from render.map_overlay import MapOverlay
from render.pictures import render_close_up, render_overview, render_record_sheet
from render.previews.sight_lines import describe_line_of_sight, get_occupant_or_placeholder
from render.reporting.reports import format_full_log
from render.reporting.summary import format_proofs_file
from render.secrets import format_own_secrets, format_teammate_secrets
from render.status import format_match_line, format_mech_line, format_status
from render.text import paginate_lines, truncate_lines
from rules.errors import ParseError, UserError
from rules.mech import Mech
from rules.notation import normalize_name, parse_hex
from scenarios.model.events import DiceRolled
from scenarios.model.view import View

_MECH_OR_HEX_HELP = "A 'Mech, or a hex as it is named on the map"
_UNKNOWN_DESIGN_HINT = (
    "An organizer adds designs with /designs add, and a player their own with /reserves add."
)


async def _find_player_view(context: InteractionContext, match: int | None) -> PlayerView | None:
    """Return the user's match view, or None if `match` is None and none can be resolved."""
    with suppress(UserError) if match is None else nullcontext():
        return await context.resolve_player_view(match)
    return None


async def _complete_mechs_and_designs(
    interaction: Interaction, typed_text: str
) -> list[Choice[str]]:
    context, match, player_view = (
        InteractionContext(interaction, in_place=False),
        interaction.namespace.match,
        None,
    )
    with suppress(UserError):
        player_view = await context.resolve_player_view(match if isinstance(match, int) else None)
    designs_by_name = await load_known_designs(context, player_view)
    candidates = [
        (f"{design.name} · {format_design_line(design)}", name)
        for name, design in designs_by_name.items()
    ]
    library_listings = autocomplete.filter_listings(
        (await context.bot.library.get_designs()).listings.values(), typed_text
    )
    candidates += [
        (f"{listing.name} · {listing.figures}, {listing.battle_value:,} BV", listing.name)
        for listing in library_listings
        if listing.name not in designs_by_name
    ]
    design_choices = autocomplete.filter_choices(candidates, typed_text)
    return [*await autocomplete.complete_any_mech(interaction, typed_text), *design_choices][
        :MAX_OPTION_COUNT
    ]


def _resolve_mech_or_hex(view: View, text: str) -> Mech:
    """Return the 'Mech that `text` names, or a placeholder 'Mech if it names a hex."""
    if sum(map(str.isdigit, text)) >= 3 and len(normalize_name(text).rstrip("0123456789")) <= 1:
        return get_occupant_or_placeholder(view, parse_hex(view.board, text))
    return find_mech(text, view.state.mechs)


def _render_mech_sheet(player_view: PlayerView, mech: Mech) -> MessageSpec:
    owner = player_view.view.scenario.sides[mech.side].name
    return MessageSpec(
        format_mech_line(player_view.view, mech), overview=partial(render_record_sheet, mech, owner)
    )


class InfoCommands(commands.Cog):
    @app_commands.command()
    @configure_match_option
    async def status(self, interaction: Interaction, match: int | None = None) -> None:
        """Whose decision it is, every 'Mech's state, the clocks, and your own secrets and plans."""
        async with handle_interaction(interaction) as context:
            player_view = await context.resolve_player_view(match)
            orders_button = create_decision_button(player_view.match_info)
            is_awaited = player_view.view.decision in player_view.view.pending_decisions
            rows = [([orders_button] if is_awaited else []) + list_release_buttons(player_view)]
            own_view = context.get_own_seat_view(player_view)
            secret_lines = [*format_own_secrets(own_view.view), *format_teammate_secrets(own_view)]
            secret_text = truncate_lines(secret_lines, MAX_DESCRIPTION_LENGTH * 3 // 4)
            public_text = truncate_lines(
                format_status(player_view), MAX_DESCRIPTION_LENGTH - len(secret_text) - 2
            )
            await context.show_message(
                MessageSpec(body=f"{public_text}\n\n{secret_text}".strip(), rows=rows)
            )

    @app_commands.command(name="map")
    @app_commands.describe(around=f"What the close-up shows. {_MECH_OR_HEX_HELP}")
    @app_commands.autocomplete(around=autocomplete.complete_any_mech)
    @configure_match_option
    async def map_(
        self, interaction: Interaction, around: str | None = None, match: int | None = None
    ) -> None:
        """The whole board, and a close-up."""
        async with handle_interaction(interaction) as context:
            view = (await context.resolve_player_view(match)).view
            marks = create_zone_marks(view)
            close_up_marks = (
                MapOverlay(focus=(_resolve_mech_or_hex(view, around).hex,), zones=marks.zones)
                if around
                else marks
            )
            picture = (
                partial(render_close_up, view, close_up_marks)
                if around or view.state.mechs
                else None
            )
            await context.show_message(
                MessageSpec(overview=partial(render_overview, view, marks), picture=picture)
            )

    @app_commands.command()
    @app_commands.describe(name="A 'Mech in this match, such as A1, or any design")
    @app_commands.autocomplete(name=_complete_mechs_and_designs)
    @configure_match_option
    async def sheet(self, interaction: Interaction, name: str, match: int | None = None) -> None:
        """The record sheet of a 'Mech in play, or of any design."""
        async with handle_interaction(interaction) as context:
            player_view = await _find_player_view(context, match)
            designs = await load_known_designs(context, player_view)
            if player_view and name not in designs:  # a full name always means the design
                with suppress(ParseError):
                    await context.show_message(
                        _render_mech_sheet(
                            player_view, find_mech(name, player_view.view.state.mechs)
                        )
                    )
                    return
            await context.show_message(
                render_design(await resolve_design(context, name, designs, _UNKNOWN_DESIGN_HINT))
            )

    @app_commands.command()
    @app_commands.rename(origin="from")
    @app_commands.describe(origin=_MECH_OR_HEX_HELP, to=_MECH_OR_HEX_HELP)
    @app_commands.autocomplete(
        origin=autocomplete.complete_any_mech, to=autocomplete.complete_any_mech
    )
    @configure_match_option
    async def los(
        self, interaction: Interaction, origin: str, to: str, match: int | None = None
    ) -> None:
        """Draw a line of sight, and say what blocks it."""
        async with handle_interaction(interaction) as context:
            view = (await context.resolve_player_view(match)).view
            line, text_lines = describe_line_of_sight(
                view, _resolve_mech_or_hex(view, origin), _resolve_mech_or_hex(view, to)
            )
            marks = MapOverlay(focus=(line.origin, line.target), sight=line)
            await context.show_message(
                MessageSpec("\n".join(text_lines), overview=partial(render_close_up, view, marks))
            )

    @app_commands.command()
    @configure_match_option
    async def briefing(self, interaction: Interaction, match: int | None = None) -> None:
        """Read your match's scenario again."""
        async with handle_interaction(interaction) as context:
            player_view = await context.resolve_player_view(match)
            config, reserves_button = (
                player_view.view.config,
                Button("Reserves", build_custom_id("reserves", player_view.match_info.id)),
            )
            rows = [[reserves_button] if any(config.reserves or ()) else []]
            await context.show_message(replace(render_briefing("", config), rows=rows))

    @app_commands.command()
    async def matches(self, interaction: Interaction) -> None:
        """Your matches, and which of them are waiting for you."""
        async with handle_interaction(interaction) as context:
            user_id = context.user_id
            match_infos = await context.bot.match_repository.list_match_infos(
                user_id, interaction.guild_id
            )
            match_infos.sort(
                key=lambda match_info: (match_info.is_over, not match_info.is_awaiting(user_id))
            )
            lines = [format_match_line(match_info, user_id) for match_info in match_infos]
            lines = lines or ["None yet. Start one in a server channel: /challenge, or /practice."]
            buttons = create_match_button_rows(
                [match_info for match_info in match_infos if match_info.is_awaiting(user_id)]
            )
            body = truncate_lines(lines, MAX_DESCRIPTION_LENGTH, "…and {} older ones.")
            await context.show_message(MessageSpec(title="Your matches", body=body, rows=buttons))

    @app_commands.command(name="help")
    @app_commands.describe(topic="By default, how to start")
    @app_commands.choices(topic=[Choice(name=topic, value=topic) for topic in TOPICS])
    async def help_(self, interaction: Interaction, topic: str | None = None) -> None:
        """How to play."""
        async with handle_interaction(interaction) as context:
            await _handle_help(context, topic or next(iter(TOPICS)))


@register_action("help", in_place=True)
async def _handle_help(context: InteractionContext, topic: str) -> None:
    buttons = [
        Button(name, build_custom_id("help", name), disabled=name == topic) for name in TOPICS
    ]
    body = context.bot.command_sync.link_commands(TOPICS[topic])
    await context.show_message(MessageSpec(title=topic, body=body, rows=[buttons[:5], buttons[5:]]))


@register_action("rolls")
@register_action("page of rolls", in_place=True)
async def _handle_rolls(
    context: InteractionContext,
    match_id: str,
    step: str,
    start: str,
    end: str,
    page: str,
    first_step: str = "",
) -> None:
    player_view, page_index = (
        await context.bot.repairs.load_view_at_step(
            await context.load_player_view(match_id), int(step)
        ),
        int(page),
    )
    match_repository, first_step = context.bot.match_repository, first_step or step
    events = await match_repository.load_event_span(
        int(match_id), int(first_step), int(step), (int(start), int(end))
    )
    later_events = (await match_repository.load_step_events(int(match_id), int(step)))[int(end) :]
    events += [event for event in later_events if isinstance(event, DiceRolled)]
    leaver_seals = await context.bot.repairs.load_leaver_seals(int(match_id), int(step))
    page_texts = paginate_lines(
        format_full_log(player_view, events, leaver_seals), MAX_DESCRIPTION_LENGTH
    )

    def make_page_id(page: int) -> str:
        return build_custom_id("page of rolls", match_id, step, start, end, page, first_step)

    proofs_text = format_proofs_file(player_view, events, leaver_seals)
    await context.show_message(
        MessageSpec(
            title="Every roll"
            + (f" ({page_index + 1} of {len(page_texts)})" if len(page_texts) > 1 else ""),
            body=page_texts[page_index],
            files=[("proofs.txt", proofs_text)] if proofs_text else [],
            rows=[create_page_buttons(make_page_id, page_index, len(page_texts))],
        )
    )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(InfoCommands())
