"""Render a design's record sheet, and resolve the designs that a user may view."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

from cogs.arguments.parsing import find_design, resolve_design_name
from cogs.interactions.actions import get_submitted_values, register_action
from cogs.interactions.buttons import parse_seat_address
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import MessageSpec
from readmodels.match_info import PlayerView
from render.briefing import format_armament, format_design_line
from render.pictures import render_record_sheet
from rules.design import Design
from rules.equipment.levels import Level
from rules.errors import ParseError, UserError
from rules.hexes import Facing, Hex
from rules.mech import Mech
from scenarios.builder.custom_designs import add_custom_designs, is_custom_name
from scenarios.files.library import load_built_in_scenarios


def render_design(design: Design, prefix: str = "", suffix: str = "") -> MessageSpec:
    mech = Mech.from_design("", design, 0, Hex(1, 1), Facing.N)
    text = f"**{design.name}**: {format_design_line(design)}. {format_armament(design)}."
    return MessageSpec(
        f"{prefix}\n{text}\n{suffix}".strip(), overview=partial(render_record_sheet, mech)
    )


async def load_known_designs(
    context: InteractionContext, player_view: PlayerView | None
) -> dict[str, Design]:
    """Return the built-in, guild and match designs by name. The match's take precedence."""
    designs: dict[str, Design] = {}
    for config in load_built_in_scenarios().values():
        designs |= config.designs
    if context.interaction.guild_id:
        designs |= await context.bot.added_designs.get_designs(context.interaction.guild_id)
    return {**designs, **player_view.view.designs} if player_view else designs


async def resolve_design(
    context: InteractionContext, text: str, designs: Mapping[str, Design], hint: str = ""
) -> Design:
    """Resolve `text` among `designs`, the host's library and the user's saved forces."""
    library = await context.bot.library.get_designs()
    if is_custom_name(text):
        for force in await context.bot.saved_forces.list_forces(context.user_id):
            library = add_custom_designs(library, force.custom_designs)
    if text not in designs and (listing := library.find_listing(text)):
        return designs.get(listing.name) or library.load(listing.name)
    # A bare "Atlas" means the Introductory design, though later models are built in too.
    introductory = [design for design in designs.values() if design.level is Level.INTRODUCTORY]
    for candidates in (introductory, list(designs.values())):
        with suppress(ParseError):
            return find_design(text, candidates)
    name = await asyncio.to_thread(
        resolve_design_name, text, {**library.listings, **designs}, help_text=hint
    )
    return designs.get(name) or library.load(name)


async def load_visible_match(context: InteractionContext, match_id: str) -> PlayerView:
    """Load the view of `match_id`. Raise unless it is in this guild or the user plays in it."""
    parsed_match_id, _ = parse_seat_address(match_id)
    player_view = await context.bot.match_repository.load_player_view(
        parsed_match_id, context.user_id
    )
    if (
        player_view.view.seat is None
        and player_view.match_info.guild_id != context.interaction.guild_id
    ):
        raise UserError("There is nothing like that on this server.")
    return player_view


@register_action("design")
async def _handle_design(context: InteractionContext, name: str, match_id: str = "") -> None:
    player_view = await load_visible_match(context, match_id) if match_id else None
    designs = await load_known_designs(context, player_view)
    await context.show_message(render_design(await resolve_design(context, name, designs)))


@register_action("chosen design")
async def _handle_design_select(
    context: InteractionContext, match_id: str = "", _seat: str = ""
) -> None:
    """Show the selected design. `_seat` exists only to make the custom id unique."""
    await _handle_design(context, get_submitted_values(context.interaction)[0], match_id)
