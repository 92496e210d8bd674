"""Commands for possessing and moving. Each shows its order first, and waits for Confirm."""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal

from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from bot.client import Batchall
from cogs.arguments import autocomplete
from cogs.arguments.parsing import find_mech, find_own_mech, find_target_mech
from cogs.arguments.shared import (
    FACING_DESCRIPTION,
    MECH_DESCRIPTION,
    complete_facing,
    configure_match_option,
    parse_optional,
    parse_optional_facing,
)
from cogs.interactions.context import Interaction
from cogs.interactions.handling import handle_interaction
from cogs.panels.base import Draft, DraftEdit
from cogs.panels.flow import preview_order, resolve_panel, submit_order
from cogs.panels.move import MOVE_PANEL, QUEUE_PANEL
from cogs.panels.move_choices import MoveArguments
from cogs.panels.plot import PLOT_PANEL
from cogs.panels.special import POSSESS_PANEL
from rules.battlefield import Battlefield
from rules.errors import UserError
from rules.mech import Mech, Mode
from rules.moves.plan import plan_move
from rules.moves.reach import find_charge
from rules.moves.steps import Move
from rules.notation import parse_steps, resolve_hex
from scenarios.engine.legality import validate_order
from scenarios.model.orders import KeepChoice, MoveMech, Possess
from scenarios.model.state import DecisionKind
from scenarios.model.view import View

_MOVE_OPTIONS = {
    "mech": MECH_DESCRIPTION,
    "to": "The hex to go to, as it is named on the map",
    "facing": FACING_DESCRIPTION,
    "mode": "By default it walks if it can, or else runs, or else jumps",
    "steps": "In place of a hex: F3 R1 F2, or ffrf. B backs, U stands up, D drops prone",
}
_complete_mover, _complete_target = (
    autocomplete.create_own_mech_completer(DecisionKind.MOVE),
    autocomplete.create_target_completer(DecisionKind.MOVE),
)
Gait = Literal["stand", "walk", "run", "jump"]


def _create_move_edit(
    mech: str, build_move: Callable[[View, Battlefield, Mech], Move]
) -> DraftEdit:
    def edit_draft(view: View, draft: Draft) -> Draft:
        mover = find_own_mech(view, mech)
        if view.config.has_sealed_movement:
            draft = PLOT_PANEL.replan_mech(view, draft, mover.tag)
            battlefield = PLOT_PANEL.get_battlefield(view, draft)
            return PLOT_PANEL.set_move(view, draft, lambda *_: build_move(view, battlefield, mover))
        # first raise if it is not this 'Mech's turn
        validate_order(view, MoveMech(Move(mover.tag)))
        draft = replace(draft, focus=mover.tag)
        return MOVE_PANEL.set_move(
            view, draft, lambda *_: build_move(view, view.battlefield, mover)
        )

    return edit_draft


class MovementCommands(commands.Cog):
    @app_commands.command()
    @app_commands.describe(
        mech="Whom to command this turn",
        keep="Keep it in later turns too. With no 'Mech named, this changes only that",
    )
    @app_commands.autocomplete(mech=autocomplete.create_own_mech_completer(DecisionKind.POSSESS))
    @configure_match_option
    async def possess(
        self,
        interaction: Interaction,
        mech: str | None = None,
        keep: bool | None = None,
        match: int | None = None,
    ) -> None:
        """Pick the enemy 'Mech that you will command this turn."""

        def edit_draft(view: View, _: Draft) -> Draft:
            validate_order(view, order := Possess(find_own_mech(view, mech or "").tag, bool(keep)))
            return Draft(order)

        if mech is None and keep is not None:
            async with handle_interaction(interaction) as context:
                await submit_order(
                    context, await context.resolve_player_view(match), KeepChoice(keep)
                )
        else:
            await preview_order(interaction, match, POSSESS_PANEL, edit_draft if mech else None)

    @app_commands.command()
    @app_commands.describe(**_MOVE_OPTIONS, dodge="Try to step aside if dominoed this turn")
    @app_commands.autocomplete(mech=_complete_mover, facing=complete_facing)
    @configure_match_option
    async def move(
        self,
        interaction: Interaction,
        mech: str,
        to: str | None = None,
        facing: str | None = None,
        mode: Gait | None = None,
        steps: str | None = None,
        dodge: bool = False,
        match: int | None = None,
    ) -> None:
        """Move a 'Mech to a hex, or by steps. With neither, it stands still."""

        def build_move(view: View, battlefield: Battlefield, mover: Mech) -> Move:
            typed_move = MoveArguments(
                to, steps, parse_optional_facing(facing), parse_optional(Mode, mode)
            )
            return replace(typed_move.to_move(battlefield, mover), will_dodge=dodge)

        await preview_order(interaction, match, MOVE_PANEL, _create_move_edit(mech, build_move))

    @app_commands.command()
    @app_commands.describe(
        **_MOVE_OPTIONS, unless_within="Stop and ask if an enemy ends this near the destination"
    )
    @app_commands.autocomplete(mech=autocomplete.complete_plannable_mech, facing=complete_facing)
    @configure_match_option
    async def queue(
        self,
        interaction: Interaction,
        mech: str | None = None,
        to: str | None = None,
        facing: str | None = None,
        mode: Gait | None = None,
        steps: str | None = None,
        unless_within: Range[int, 0, 50] = 0,
        match: int | None = None,
    ) -> None:
        """Plan a move in secret, for when your turn comes. Alone, it shows your queue."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            own_tags = [mech.tag for mech in view.battlefield.survivors if view.can_command(mech)]
            panel = PLOT_PANEL if resolve_panel(view, QUEUE_PANEL) is PLOT_PANEL else QUEUE_PANEL
            draft = panel.replan_mech(
                view, draft, find_mech(mech or "", view.state.mechs, own_tags).tag
            )
            if unless_within and view.config.has_sealed_movement:
                raise UserError("With sealed movement, a move has no condition.")
            typed_move = MoveArguments(
                to, steps, parse_optional_facing(facing), parse_optional(Mode, mode)
            )
            return panel.set_move(
                view, replace(draft, unless_within=unless_within), typed_move.to_move
            )

        is_typed = mech or to or steps or facing or mode or unless_within
        await preview_order(interaction, match, QUEUE_PANEL, edit_draft if is_typed else None)

    @app_commands.command()
    @app_commands.describe(
        mech=MECH_DESCRIPTION,
        target="An enemy that has already moved",
        steps="Your own approach. By default I find one",
        veer="Which way to go after a miss. By default, the safer",
    )
    @app_commands.autocomplete(mech=_complete_mover, target=_complete_target)
    @configure_match_option
    async def charge(
        self,
        interaction: Interaction,
        mech: str,
        target: str,
        steps: str | None = None,
        veer: Literal["left", "right"] | None = None,
        match: int | None = None,
    ) -> None:
        """Make a charge your 'Mech's move."""

        def build_move(view: View, battlefield: Battlefield, mover: Mech) -> Move:
            target_mech = find_target_mech(view, mover, target)
            move = (
                Move(mover.tag, steps=parse_steps(steps), ram=target_mech.tag)
                if steps
                else find_charge(battlefield, mover, target_mech)
            )
            return replace(move, veer={"left": -1, "right": 1, None: 0}[veer])

        await preview_order(interaction, match, MOVE_PANEL, _create_move_edit(mech, build_move))

    @app_commands.command()
    @app_commands.describe(
        mech=MECH_DESCRIPTION,
        target="An enemy that has already moved",
        via="The last hex before the target",
    )
    @app_commands.autocomplete(mech=_complete_mover, target=_complete_target)
    @configure_match_option
    async def dfa(
        self,
        interaction: Interaction,
        mech: str,
        target: str,
        via: str | None = None,
        match: int | None = None,
    ) -> None:
        """Make a death from above your 'Mech's move."""

        def build_move(view: View, battlefield: Battlefield, mover: Mech) -> Move:
            move = Move(mover.tag, Mode.JUMP, ram=find_target_mech(view, mover, target).tag)
            if via is None:
                return move
            return resolve_hex(
                view.board,
                via,
                lambda via_hex: plan_move(battlefield, replace(move, via=via_hex)).move,
            )

        await preview_order(interaction, match, MOVE_PANEL, _create_move_edit(mech, build_move))

    @app_commands.command()
    @app_commands.describe(mech=MECH_DESCRIPTION)
    @app_commands.autocomplete(mech=_complete_mover)
    @configure_match_option
    async def eject(self, interaction: Interaction, mech: str, match: int | None = None) -> None:
        """Abandon a 'Mech in place of its move. It counts as destroyed."""
        await preview_order(
            interaction,
            match,
            MOVE_PANEL,
            _create_move_edit(mech, lambda _, __, mech: Move(mech.tag, eject=True)),
        )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(MovementCommands())
