"""Commands for attacks. Each shows its order first, and waits for Confirm."""

from dataclasses import replace
from typing import Literal

from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from cogs.arguments import autocomplete
from cogs.arguments.parsing import find_own_mech, find_target_mech
from cogs.arguments.shared import (
    MECH_DESCRIPTION,
    configure_match_option,
    create_enum_choices,
    parse_optional,
)
from cogs.interactions.context import Interaction
from cogs.panels.base import Draft
from cogs.panels.fire import FIRE_PANEL
from cogs.panels.fire_choices import VolleyArguments
from cogs.panels.flow import preview_order
from cogs.panels.physical import PHYSICAL_PANEL
from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley, list_available_clubs
from rules.battlefield import Battlefield
from rules.errors import UserError
from rules.locations import HitTable, Location
from rules.mech import Blow, Club, Mech
from scenarios.engine.legality import validate_order
from scenarios.model.orders import DeclareFire
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.suggestions.attacks import is_ally


class AttackCommands(commands.Cog):
    @app_commands.command()
    @app_commands.describe(
        mech=MECH_DESCRIPTION,
        target="An enemy's tag or name. With none, the 'Mech holds its fire",
        weapons="Numbers (1 3), names (ppc, ml, rear ml), all or none. By default I suggest some",
        twist="By default it twists or flips only if its shots need it",
        aim="A location, against an immobile target",
        flamer_heat="Flamers give heat instead of damage",
        ammo_from="The location of the bins to draw on. By default, the emptiest",
        add="Keep its shots at other targets",
    )
    @app_commands.autocomplete(
        mech=autocomplete.create_own_mech_completer(DecisionKind.FIRE),
        target=autocomplete.create_target_completer(DecisionKind.FIRE),
    )
    @app_commands.choices(
        aim=create_enum_choices(Location), ammo_from=create_enum_choices(Location)
    )
    @configure_match_option
    async def fire(
        self,
        interaction: Interaction,
        mech: str | None = None,
        target: str | None = None,
        weapons: str | None = None,
        twist: Literal["left", "right", "none", "flip"] | None = None,
        aim: str | None = None,
        flamer_heat: bool = False,
        ammo_from: str | None = None,
        add: bool = False,
        match: int | None = None,
    ) -> None:
        """Set a 'Mech's weapon attacks. Only you see this, in a DM or in the thread."""
        typed_volley = VolleyArguments(
            weapons,
            twist,
            parse_optional(Location, aim),
            flamer_heat,
            parse_optional(Location, ammo_from),
            add,
        )

        def edit_draft(view: View, draft: Draft) -> Draft:
            shooter = _resolve_shooter(view, mech)
            target_mech = find_target_mech(view, shooter, target) if target else None
            draft = replace(draft, focus=shooter.tag, target=target_mech.tag if target_mech else "")
            current_volleys = [
                volley
                for volley in FIRE_PANEL.get_declarations(draft)
                if volley.mech == shooter.tag
            ]
            # first raise if it cannot declare at all
            validate_order(view, DeclareFire((Volley(shooter.tag),)))
            volley = typed_volley.to_volley(view.battlefield, current_volleys[0], target_mech)
            notes = (
                typed_volley.explain_omitted_weapons(view.battlefield, volley, target_mech)
                if target_mech
                else []
            )
            return FIRE_PANEL.set_declaration(view, replace(draft, notes=tuple(notes)), volley)

        await preview_order(
            interaction,
            match,
            FIRE_PANEL,
            edit_draft if mech or target or typed_volley != VolleyArguments() else None,
        )

    @app_commands.command()
    @app_commands.describe(mech=MECH_DESCRIPTION, kind="By default a limb, if one lies there")
    @app_commands.autocomplete(mech=autocomplete.create_own_mech_completer(DecisionKind.FIRE))
    @configure_match_option
    async def club(
        self,
        interaction: Interaction,
        mech: str,
        kind: Literal["limb", "tree"] | None = None,
        match: int | None = None,
    ) -> None:
        """Pick up a club in place of all of a 'Mech's attacks this turn."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            finder = find_own_mech(view, mech)
            club = parse_optional(Club, kind) or next(
                iter(list_available_clubs(view.battlefield, finder)), Club.TREE
            )
            return FIRE_PANEL.set_declaration(view, draft, Volley(finder.tag, find_club=club))

        await preview_order(interaction, match, FIRE_PANEL, edit_draft)

    @app_commands.command()
    @app_commands.describe(
        mech=MECH_DESCRIPTION,
        attack="Charges and death from above are moves: /charge, /dfa",
        target="By default, the one enemy next to it",
        limb="By default both arms punch, or the better leg kicks",
        table="A hatchet or sword may pick a hit table, at +4",
    )
    @app_commands.autocomplete(
        mech=autocomplete.create_own_mech_completer(DecisionKind.PHYSICAL),
        target=autocomplete.create_target_completer(DecisionKind.PHYSICAL),
    )
    @configure_match_option
    async def physical(
        self,
        interaction: Interaction,
        mech: str,
        attack: Literal["punch", "kick", "push", "club", "hatchet", "sword", "none"],
        target: str | None = None,
        limb: Literal["LA", "RA", "LL", "RL"] | None = None,
        table: Literal["punch", "kick"] | None = None,
        match: int | None = None,
    ) -> None:
        """Set a 'Mech's physical attack. Only you see this, in a DM or in the thread."""

        def edit_draft(view: View, draft: Draft) -> Draft:
            striker = find_own_mech(view, mech)
            if attack == "none":
                return PHYSICAL_PANEL.set_declaration(view, draft, PhysicalAttack(striker.tag))
            target_mech = (
                find_target_mech(view, striker, target)
                if target
                else _get_only_adjacent_enemy(view.battlefield, striker)
            )
            options = parse_optional(Location, limb), parse_optional(HitTable, table)
            return PHYSICAL_PANEL.set_declaration(
                view, draft, PhysicalAttack(striker.tag, Blow(attack), target_mech.tag, *options)
            )

        await preview_order(interaction, match, PHYSICAL_PANEL, edit_draft)


def _resolve_shooter(view: View, text: str | None) -> Mech:
    assert view.decision
    if text is None and len(view.decision.mechs) > 1:
        raise UserError(f"Which `mech`: {' or '.join(view.decision.mechs)}?")
    return find_own_mech(view, text or view.decision.mechs[0])


def _get_only_adjacent_enemy(battlefield: Battlefield, mech: Mech) -> Mech:
    adjacent = [
        other for other in battlefield.list_targets(mech) if mech.hex.get_range_to(other.hex) == 1
    ]
    enemies = [other for other in adjacent if not is_ally(mech, other)]
    if len(enemies) != 1:
        raise UserError(
            f"Name a `target`. Next to {mech}: {', '.join(map(str, adjacent)) or 'nobody'}."
        )
    return enemies[0]


async def setup(bot: Batchall) -> None:
    await bot.add_cog(AttackCommands())
