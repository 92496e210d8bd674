"""Commands for setting a match up: Ready, bidding, forces, smoke and cooling faults."""

from contextlib import suppress
from dataclasses import replace

from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from cogs.arguments import autocomplete
from cogs.arguments.parsing import (
    find_design,
    find_mech,
    parse_tons,
    resolve_design_name,
    split_hexes,
)
from cogs.arguments.shared import (
    FACING_DESCRIPTION,
    complete_facing,
    configure_match_option,
    parse_optional,
    parse_optional_facing,
)
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.panels import force_selection
from cogs.panels.base import Draft
from cogs.panels.bidding import BID_PANEL, FLOOR_PANEL
from cogs.panels.deploy import DEPLOY_PANEL
from cogs.panels.flow import confirm_draft, preview_order, submit_order
from cogs.panels.special import FAULTS_PANEL, SMOKE_PANEL
from rules.design import Design
from rules.errors import ParseError, UserError
from rules.hexes import Hex
from rules.notation import parse_hex
from scenarios.builder.listings import Listing
from scenarios.engine.legality import validate_order
from scenarios.model.orders import Bid, ChooseFaults, DropOut, Fault, PlaceSmoke, Ready
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.forces import create_mechs, list_roster

_HEX_HELP = "A hex, as it is named on the map"


def _set_focus(view: View, draft: Draft, text: str) -> Draft:
    mechs = create_mechs(view, DEPLOY_PANEL.get_placements(draft))
    if not mechs:
        raise UserError("You have picked no 'Mechs yet. /pick adds one.")
    return replace(draft, focus=str(mechs.index(find_mech(text, mechs))))


def _resolve_design(view: View, text: str) -> Design | Listing:
    """Resolve `text` to a design, preferring those that the player may pick.

    Other designs are resolved only so that the rejection can name them.
    """
    if text in view.designs:
        return view.designs[text]
    if listing := force_selection.get_library(view).find_listing(text):
        return listing
    with suppress(ParseError):
        return find_design(text, list_roster(view))
    known_designs: dict[str, Design | Listing] = {
        **force_selection.get_library(view).listings,
        **view.designs,
    }
    return known_designs[resolve_design_name(text, known_designs)]


class SetupCommands(commands.Cog):
    @app_commands.command()
    @configure_match_option
    async def ready(self, interaction: Interaction, match: int | None = None) -> None:
        """Say that you have read the scenario."""
        async with handle_interaction(interaction) as context:
            await submit_order(
                context,
                await context.resolve_player_view(match, DecisionKind.READY),
                Ready(str(interaction.id)),
            )

    @app_commands.command()
    @app_commands.describe(tons="Such as 180")
    @configure_match_option
    async def bid(self, interaction: Interaction, tons: str, match: int | None = None) -> None:
        """Bid the tonnage that you would attempt the scenario with."""
        async with handle_interaction(interaction) as context:
            player_view = await context.resolve_player_view(match, DecisionKind.BID)
            await confirm_draft(
                context,
                player_view,
                BID_PANEL,
                Draft(Bid(parse_tons(tons))),
                is_warning_accepted=False,
            )

    @app_commands.command()
    @configure_match_option
    async def dropout(self, interaction: Interaction, match: int | None = None) -> None:
        """Stop bidding, and play the other side."""
        async with handle_interaction(interaction) as context:
            await confirm_draft(
                context,
                await context.resolve_player_view(match, DecisionKind.BID),
                BID_PANEL,
                Draft(DropOut()),
                False,
            )

    @app_commands.command()
    @app_commands.describe(
        tons="The lowest that I may bid for you. Leave it out to see or cancel your floor",
        opening="Your first bid, if you open",
        then_ask="Ask you at the floor, rather than drop out",
    )
    @configure_match_option
    async def floor(
        self,
        interaction: Interaction,
        tons: str | None = None,
        opening: str | None = None,
        then_ask: bool = False,
        match: int | None = None,
    ) -> None:
        """Have me underbid for you, down to a secret floor."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            if tons is None and (opening or then_ask):
                raise UserError("Give the floor too, as `tons`.")
            if tons is None:
                return draft
            floor = Floor(parse_tons(tons), parse_optional(parse_tons, opening), not then_ask)
            return FLOOR_PANEL.create_floor_draft(view, floor)

        await preview_order(interaction, match, FLOOR_PANEL, edit_draft)

    @app_commands.command()
    @app_commands.describe(
        design="Such as Hunchback, or HBK-4G", hex=_HEX_HELP, facing=FACING_DESCRIPTION
    )
    @app_commands.autocomplete(
        design=autocomplete.complete_design,
        hex=autocomplete.complete_free_hex,
        facing=complete_facing,
    )
    @configure_match_option
    async def pick(
        self,
        interaction: Interaction,
        design: str,
        hex: str | None = None,
        facing: str | None = None,
        match: int | None = None,
    ) -> None:
        """Add a 'Mech to your force. Without a hex, I offer a legal one."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            draft = DEPLOY_PANEL.add_design(view, draft, _resolve_design(view, design))
            return (
                DEPLOY_PANEL.place_focused_mech(view, draft, hex, parse_optional_facing(facing))
                if hex or facing
                else draft
            )

        await preview_order(interaction, match, DEPLOY_PANEL, edit_draft)

    @app_commands.command()
    @app_commands.describe(mech="One that you have picked")
    @app_commands.autocomplete(mech=autocomplete.complete_picked_mech)
    @configure_match_option
    async def unpick(self, interaction: Interaction, mech: str, match: int | None = None) -> None:
        """Take a 'Mech out of your force."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            return DEPLOY_PANEL.remove_focused_mech(view, _set_focus(view, draft, mech))

        await preview_order(interaction, match, DEPLOY_PANEL, edit_draft)

    @app_commands.command()
    @app_commands.describe(
        mech="One that you have picked", hex=_HEX_HELP, facing=FACING_DESCRIPTION
    )
    @app_commands.autocomplete(
        mech=autocomplete.complete_picked_mech,
        hex=autocomplete.complete_free_hex,
        facing=complete_facing,
    )
    @configure_match_option
    async def deploy(
        self,
        interaction: Interaction,
        mech: str | None = None,
        hex: str | None = None,
        facing: str | None = None,
        match: int | None = None,
    ) -> None:
        """See your deployment, or change where a 'Mech starts."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            if mech or len(DEPLOY_PANEL.get_placements(draft)) != 1:
                draft = _set_focus(view, draft, mech or "")
            return (
                DEPLOY_PANEL.place_focused_mech(view, draft, hex, parse_optional_facing(facing))
                if hex or facing
                else draft
            )

        await preview_order(
            interaction, match, DEPLOY_PANEL, edit_draft if mech or hex or facing else None
        )

    @app_commands.command()
    @app_commands.describe(hexes="A hex for each cloud, as named on the map, with commas between")
    @configure_match_option
    async def smoke(self, interaction: Interaction, hexes: str, match: int | None = None) -> None:
        """Place your smoke clouds."""

        def edit_draft(view: View, _: Draft) -> Draft:
            board = view.board
            example = board.format_hex(Hex(min(15, board.width), min(3, board.height)))
            order = PlaceSmoke(
                tuple(parse_hex(board, name) for name in split_hexes(hexes, example))
            )
            validate_order(view, order)
            return Draft(order, focus="0")

        await preview_order(interaction, match, SMOKE_PANEL, edit_draft)

    @app_commands.command()
    @app_commands.describe(
        first="An enemy 'Mech",
        first_turn="The turn of its fault",
        second="Another",
        second_turn="The turn of its fault",
    )
    @app_commands.autocomplete(
        first=autocomplete.complete_enemy_mech, second=autocomplete.complete_enemy_mech
    )
    @configure_match_option
    async def faults(
        self,
        interaction: Interaction,
        first: str,
        first_turn: int,
        second: str | None = None,
        second_turn: int = 0,
        match: int | None = None,
    ) -> None:
        """Choose the cooling faults. Only you see this, in a DM or in the thread."""

        def edit_draft(view: View, _: Draft) -> Draft:
            enemies = [mech.tag for mech in view.state.mechs if mech.side != view.side]
            pairs = [(first, first_turn), *([(second, second_turn)] if second else [])]
            faults = (
                Fault(find_mech(name, view.state.mechs, enemies).tag, turn) for name, turn in pairs
            )
            validate_order(view, order := ChooseFaults(tuple(faults)))
            return Draft(order)

        await preview_order(interaction, match, FAULTS_PANEL, edit_draft)


@register_action("ready")
async def _handle_ready(context: InteractionContext, match_id: str, decision_id: str) -> None:
    await submit_order(
        context,
        await context.load_player_view(match_id),
        Ready(str(context.interaction.id)),
        int(decision_id),
    )


@register_action("bid")
async def _handle_bid(
    context: InteractionContext, match_id: str, decision_id: str, amount: str
) -> None:
    await submit_order(
        context, await context.load_player_view(match_id), Bid(int(amount)), int(decision_id)
    )


@register_action("drop")
async def _handle_drop_out(context: InteractionContext, match_id: str, decision_id: str) -> None:
    player_view = await context.load_player_view(match_id)
    BID_PANEL.check_scope(player_view.view, int(decision_id))
    await confirm_draft(
        context, player_view, BID_PANEL, Draft(DropOut()), is_warning_accepted=False
    )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(SetupCommands())
