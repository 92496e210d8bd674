"""/repair: an organizer's commands to repair a match."""

from collections.abc import Callable

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.member import Member
from bot.repairs.execution import Pause, Resume, create_void_order
from cogs.arguments.parsing import find_mech, parse_number
from cogs.arguments.shared import (
    FACING_DESCRIPTION,
    MECH_DESCRIPTION,
    complete_facing,
    parse_optional_facing,
)
from cogs.interactions.context import Interaction
from cogs.interactions.handling import handle_interaction
from cogs.repairs import arguments, rewinding, voiding
from readmodels.match_info import PlayerView
from render.repairs import format_repair_receipt
from rules.errors import UserError
from rules.locations import LOCATION_NAMES, Location
from rules.mech import Mech
from rules.notation import parse_hex
from scenarios.engine.adjustments import check_adjustable, list_hittable_slots
from scenarios.model import orders

Reason = Range[str, 1, 300]
_RESULT_HELP = "Who wins, or a draw, a loss for both, or void"


def _add_common_options[C](command: C) -> C:
    """Add the descriptions of `reason` and `match`, and the latter's autocomplete, to `command`."""
    add_descriptions = app_commands.describe(
        reason="Why. It is posted in the match's thread",
        match="Which match, if you are not in its thread",
    )
    return add_descriptions(app_commands.autocomplete(match=arguments.complete_matches)(command))


def _add_mech_options[C](command: C) -> C:
    completed = app_commands.autocomplete(mech=arguments.complete_mechs)(command)
    return _add_common_options(app_commands.describe(mech=MECH_DESCRIPTION)(completed))


def _find_adjustable_mech(player_view: PlayerView, text: str) -> Mech:
    check_adjustable(player_view.view)
    return find_mech(text, player_view.view.state.mechs)


async def _submit_repair(
    interaction: Interaction,
    match: int | None,
    reason: str,
    build_repair: Callable[[PlayerView], orders.Repair],
    substitute: Member | None = None,
) -> None:
    async with handle_interaction(interaction) as context:
        player_view = await arguments.load_repair_view(context, match)
        repairs, match_id, order = (
            context.bot.repairs,
            player_view.match_info.id,
            build_repair(player_view),
        )
        if preview := await repairs.preview_void(match_id, context.member, order, reason):
            await voiding.ask_to_confirm_void(context, match_id, preview)
            return
        is_applied = await repairs.request_repair(
            match_id, context.member, order, reason, substitute, interaction.id
        )
        await context.send_text(format_repair_receipt(is_applied))


@app_commands.guild_only()
class RepairCommands(
    commands.GroupCog, group_name="repair", description="Organizers: put a match right"
):
    @app_commands.command()
    @app_commands.describe(
        hex="As it is named on the map", facing=FACING_DESCRIPTION, prone="Whether it lies prone"
    )
    @app_commands.autocomplete(facing=complete_facing)
    @_add_mech_options
    async def position(
        self,
        interaction: Interaction,
        mech: str,
        reason: Reason,
        hex: str | None = None,
        facing: str | None = None,
        prone: bool | None = None,
        match: int | None = None,
    ) -> None:
        """Put a 'Mech in another hex, turn it, stand it up or lay it down."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            tag = _find_adjustable_mech(player_view, mech).tag
            target_hex = parse_hex(player_view.view.board, hex) if hex else None
            return orders.Reposition(tag, target_hex, parse_optional_facing(facing), prone)

        await _submit_repair(interaction, match, reason, build_repair)

    @app_commands.command()
    @app_commands.describe(
        location="Where the armor or structure is",
        armor="The points that are left",
        rear_armor="The points that are left, on a torso",
        structure="The points that are left. At 0 the location is lost",
        hit="A slot that takes a critical hit, such as CT 4",
        mend="A critical hit to take away",
        pilot_hits="How many the pilot has. At 6 they are dead",
        unconscious="Whether the pilot is",
        clear_gear="Undo its jams, spent rockets, Narc pods and the wear on its MASC",
    )
    @app_commands.choices(
        location=[
            Choice(name=name, value=location.value) for location, name in LOCATION_NAMES.items()
        ]
    )
    @app_commands.autocomplete(
        hit=arguments.complete_intact_slots, mend=arguments.complete_hit_slots
    )
    @_add_mech_options
    async def damage(
        self,
        interaction: Interaction,
        mech: str,
        reason: Reason,
        location: str | None = None,
        armor: int | None = None,
        rear_armor: int | None = None,
        structure: int | None = None,
        hit: str | None = None,
        mend: str | None = None,
        pilot_hits: int | None = None,
        unconscious: bool | None = None,
        match: int | None = None,
        clear_gear: bool = False,
    ) -> None:
        """Set a 'Mech's armor, structure, critical hits or pilot hits. No die is rolled."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            target_mech = _find_adjustable_mech(player_view, mech)
            return orders.SetDamage(
                target_mech.tag,
                Location(location) if location else None,
                armor,
                rear_armor,
                structure,
                arguments.parse_slot(
                    target_mech, hit, list_hittable_slots(target_mech), "working slot"
                )
                if hit
                else None,
                arguments.parse_slot(target_mech, mend, list(target_mech.crits), "critical hit")
                if mend
                else None,
                pilot_hits,
                unconscious,
                clear_gear,
            )

        await _submit_repair(interaction, match, reason, build_repair)

    @app_commands.command()
    @app_commands.describe(heat="Its heat before this turn's is added", shut_down="Whether it is")
    @_add_mech_options
    async def heat(
        self,
        interaction: Interaction,
        mech: str,
        heat: int,
        reason: Reason,
        shut_down: bool | None = None,
        match: int | None = None,
    ) -> None:
        """Set a 'Mech's heat. No die is rolled."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            return orders.SetHeat(_find_adjustable_mech(player_view, mech).tag, heat, shut_down)

        await _submit_repair(interaction, match, reason, build_repair)

    @app_commands.command()
    @app_commands.describe(bin="Its number, or its weapon", shots="The shots that are left")
    @app_commands.autocomplete(bin=arguments.complete_ammo_bins)
    @_add_mech_options
    async def ammo(
        self,
        interaction: Interaction,
        mech: str,
        bin: str,
        shots: int,
        reason: Reason,
        match: int | None = None,
    ) -> None:
        """Set the shots in one of a 'Mech's ammo bins."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            target_mech = _find_adjustable_mech(player_view, mech)
            return orders.SetAmmo(
                target_mech.tag, arguments.parse_ammo_bin(target_mech, bin), shots
            )

        await _submit_repair(interaction, match, reason, build_repair)

    @app_commands.command()
    @app_commands.describe(result=_RESULT_HELP)
    @app_commands.autocomplete(result=arguments.complete_results)
    @_add_common_options
    async def decide(
        self, interaction: Interaction, result: str, reason: Reason, match: int | None = None
    ) -> None:
        """End a match with a win, a draw or a loss for both."""
        await _submit_repair(
            interaction,
            match,
            reason,
            lambda player_view: orders.SetResult(
                arguments.parse_result(player_view.match_info, result)
            ),
        )

    @app_commands.command()
    @_add_common_options
    async def void(
        self, interaction: Interaction, reason: Reason, match: int | None = None
    ) -> None:
        """Make a match, finished or not, count as never played."""
        await _submit_repair(
            interaction,
            match,
            reason,
            lambda player_view: create_void_order(player_view.match_info.is_over),
        )

    @app_commands.command()
    @app_commands.describe(result=_RESULT_HELP)
    @app_commands.autocomplete(result=arguments.complete_results)
    @_add_common_options
    async def correct(
        self, interaction: Interaction, result: str, reason: Reason, match: int | None = None
    ) -> None:
        """Change the result of a finished match."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            return orders.CorrectResult(arguments.parse_result(player_view.match_info, result))

        await _submit_repair(interaction, match, reason, build_repair)

    @app_commands.command()
    @_add_common_options
    async def pause(
        self, interaction: Interaction, reason: Reason, match: int | None = None
    ) -> None:
        """Stop a match's clock until an organizer restarts it."""
        await _submit_repair(interaction, match, reason, lambda _: Pause())

    @app_commands.command()
    @_add_common_options
    async def resume(
        self, interaction: Interaction, reason: Reason, match: int | None = None
    ) -> None:
        """Restart a match's clock, and close any call for a judge."""
        await _submit_repair(interaction, match, reason, lambda _: Resume())

    @app_commands.command()
    @app_commands.describe(player="Who leaves", substitute="Who takes their side")
    @app_commands.autocomplete(player=arguments.complete_players)
    @_add_common_options
    async def replace(
        self,
        interaction: Interaction,
        player: str,
        substitute: discord.Member,
        reason: Reason,
        match: int | None = None,
    ) -> None:
        """Give a player's side to someone else."""

        def build_repair(player_view: PlayerView) -> orders.Repair:
            if substitute.bot:
                raise UserError("A bot cannot take a side. Pick a person.")
            return orders.ReplacePlayer(arguments.parse_seat(player_view.match_info, player))

        await _submit_repair(
            interaction, match, reason, build_repair, Member(substitute.id, substitute.display_name)
        )

    @app_commands.command()
    @app_commands.describe(
        before="The first step to take back, from the list. To narrow it, type: turn 3"
    )
    @app_commands.autocomplete(before=arguments.complete_steps)
    @_add_common_options
    async def rewind(
        self, interaction: Interaction, before: str, reason: Reason, match: int | None = None
    ) -> None:
        """Go back to an earlier decision, once you have seen what is lost. It reopens a match."""
        # A client sends a choice's label instead of its value if the text was edited afterwards.
        step_text = before.lower().removeprefix("step").partition("·")[0]
        async with handle_interaction(interaction) as context:
            player_view = await arguments.load_repair_view(context, match)
            await rewinding.ask_to_confirm_rewind(
                context, player_view, parse_number(step_text, "A step"), reason
            )
