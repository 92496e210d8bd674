"""/force: create, list and upload saved forces, and save one from a match."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

import discord
from discord import app_commands
from discord.app_commands import Range
from discord.ext import commands

from bot.content.saved_forces import MAX_FORCE_NAME_LENGTH, ForceEditorState, ForceLimitError
from cogs.arguments.attachments import download_attachment, reject_invalid_file
from cogs.arguments.level import LEVEL_CHOICES, LEVEL_DESCRIPTIONS
from cogs.arguments.size import BattleValue
from cogs.forces.builder import (
    get_rules_level,
    load_design_list,
    parse_force_name,
    render_builder,
    update_force,
)
from cogs.interactions.actions import get_submitted_values, register_action, register_modal_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    SUCCESS,
    Button,
    MessageSpec,
    ModalField,
    ModalSpec,
    Select,
    build_custom_id,
)
from cogs.panels import force_selection
from cogs.panels.builder import create_force_option
from cogs.panels.deploy import DEPLOY_PANEL
from cogs.panels.flow import load_latest_draft, show_panel
from readmodels.escaping import escape_markdown_line, sanitize_line
from readmodels.match_info import PlayerView
from render.forces import compute_force_value, make_custom_design
from render.text import truncate_lines
from rules.equipment.levels import Level
from rules.errors import InvalidDataError, UserError
from rules.files.designs import get_extension
from rules.files.mul import MAX_MUL_BYTES, read_mul
from scenarios.builder.custom_designs import add_custom_designs, is_custom_name
from scenarios.builder.force_import import ImportedForce, import_force
from scenarios.builder.listings import DesignList, SavedForce
from scenarios.phases import forces

ForceName = Range[str, 1, MAX_FORCE_NAME_LENGTH]

_DEFAULT_FORCE_NAME = "My force"
_UNKNOWN_DESIGN_HINT = "have an organizer add it with /designs add"
_SAVE_MODAL = ModalSpec("Save this force", (ModalField("Its name", "Fire lance", required=False),))
_BATTLE_VALUE_STEP = 500  # an uploaded force's limit is rounded up to a multiple of this


@register_action("forces", in_place=True)
async def _handle_list(context: InteractionContext, prefix: str = "") -> None:
    saved_forces, known_designs = (
        await context.bot.saved_forces.list_forces(context.user_id),
        await load_design_list(context),
    )
    options = [create_force_option(force, known_designs) for force in saved_forces]
    lines = [
        f"**{escape_markdown_line(option.label)}**: {escape_markdown_line(option.description)}"
        for option in options
    ]
    empty_text = "None yet. Build one here, or send a MegaMek or MekBay .mul with /force upload."
    rows = (
        Select("Open a force", build_custom_id("open force"), options),
        [Button("New force", build_custom_id("new force"), SUCCESS)],
    )
    await context.show_message(
        MessageSpec(prefix, "Your forces", "\n".join(lines) or empty_text, rows=rows)
    )


@register_action("open force", in_place=True)
async def _handle_open(context: InteractionContext) -> None:
    def clear_suggested_flag(editor_state: ForceEditorState, _: DesignList) -> ForceEditorState:
        """Clear `is_suggested`, so that one click cannot replace a saved suggestion."""
        return replace(editor_state, is_suggested=False)

    await update_force(context, get_submitted_values(context.interaction)[0], clear_suggested_flag)


@register_action("new force", in_place=True)
async def _handle_new(context: InteractionContext, force: SavedForce | None = None) -> None:
    editor_state = await context.bot.saved_forces.add_force(
        context.user_id, force or SavedForce(_DEFAULT_FORCE_NAME)
    )
    await context.show_message(
        await asyncio.to_thread(render_builder, editor_state, await load_design_list(context))
    )


@register_action("force delete", in_place=True)
async def _handle_delete(context: InteractionContext, force_id: str) -> None:
    await context.bot.saved_forces.delete_force(context.user_id, int(force_id))
    await _handle_list(context, "✅ Deleted.")


@register_modal_action("save force", _SAVE_MODAL)
async def _handle_save_from_match(context: InteractionContext, match_id: str) -> None:
    player_view, name = (
        await context.load_player_view(match_id),
        parse_force_name(get_submitted_values(context.interaction)[0]),
    )
    view = player_view.view
    placements = forces.get_picked_placements(
        view,
        DEPLOY_PANEL.get_placements(await load_latest_draft(context, player_view, DEPLOY_PANEL)),
    )
    if not placements:
        raise UserError("There is no force in that panel now. /force new builds one.")
    force = SavedForce(
        name or _DEFAULT_FORCE_NAME,
        tuple(force_selection.create_unit(view, placement) for placement in placements),
    )
    custom_designs = {
        custom.listing.name: custom
        for other_force in await context.bot.saved_forces.list_forces(context.user_id)
        for custom in other_force.custom_designs
    }
    used_designs = {
        placement.design: forces.get_placement_design(view, placement) for placement in placements
    }
    force = replace(
        force,
        battle_value=forces.get_battle_value_limit(view) or force.battle_value,
        level=view.config.rules_level.level,
        custom_designs=tuple(
            custom_designs.get(design.name) or make_custom_design(design)
            for design in used_designs.values()
            if is_custom_name(design.name)
        ),
    )
    saved_force = (await context.bot.saved_forces.add_force(context.user_id, force)).force
    await context.send_text(
        f"✅ Saved as **{escape_markdown_line(saved_force.name)}**. To field it here, press "
        "Confirm as usual."
    )


async def _find_deploying_view(context: InteractionContext) -> PlayerView | None:
    """Return the view of this thread's match if the user may pick a force now, else None."""
    match_id = await context.bot.match_repository.find_match_id_by_thread(
        context.interaction.channel_id or 0
    )
    if match_id is not None:
        with suppress(UserError):
            DEPLOY_PANEL.get_scope((player_view := await context.load_player_view(match_id)).view)
            return player_view if forces.can_pick_mechs(player_view.view) else None
    return None


async def _import_force_file(
    context: InteractionContext, file: discord.Attachment, name: str, should_repair: bool
) -> None:
    known_designs = await load_design_list(context)
    with reject_invalid_file(file):
        if get_extension(file.filename) != ".mul":
            raise InvalidDataError("Send a MegaMek or MekBay force, whose name ends in .mul.")
        data = await download_attachment(file, MAX_MUL_BYTES)
        imported_force = await asyncio.to_thread(
            lambda: import_force(read_mul(data), known_designs, _UNKNOWN_DESIGN_HINT)
        )
    if imported_force.problems and not (should_repair and imported_force.units):
        await context.show_message(
            _render_import_problems(imported_force, file.filename, data, name)
        )
        return
    name = (
        name
        or sanitize_line(PurePosixPath(file.filename).stem.replace("_", " "))
        or _DEFAULT_FORCE_NAME
    )
    force = _build_force(name[:MAX_FORCE_NAME_LENGTH], imported_force, known_designs)
    player_view = await _find_deploying_view(context)
    try:
        editor_state = await context.bot.saved_forces.add_force(context.user_id, force)
        prefix = f"✅ Saved as **{escape_markdown_line(editor_state.force.name)}**."
    except ForceLimitError as error:
        if player_view is None:
            raise
        editor_state, prefix = (
            ForceEditorState(force),
            f"⚠️ Picked for this match, but not saved. {error}",
        )
    if player_view:
        await show_panel(
            context, player_view, DEPLOY_PANEL, intro_text=prefix,
            edit=lambda view, draft: force_selection.apply_saved_force(view, draft, force),
        )  # fmt: skip
    else:
        await context.show_message(
            await asyncio.to_thread(render_builder, editor_state, known_designs, prefix)
        )


def _build_force(name: str, imported_force: ImportedForce, known_designs: DesignList) -> SavedForce:
    custom_designs = tuple(
        make_custom_design(*embedded) for embedded in imported_force.embedded_designs
    )
    known_designs = add_custom_designs(known_designs, custom_designs)
    limit = (
        -(-compute_force_value(imported_force.units, known_designs) // _BATTLE_VALUE_STEP)
        * _BATTLE_VALUE_STEP
    )
    force = SavedForce(name, imported_force.units, limit, custom_designs=custom_designs)
    return replace(force, level=get_rules_level(force, known_designs))


def _render_import_problems(
    imported_force: ImportedForce, filename: str, data: bytes, name: str
) -> MessageSpec:
    """Render the problems of `imported_force`.

    The message carries `data` and `name`, so that nothing is stored before the user confirms.
    """
    prefix = "⛔ That force cannot be played as it is, and nothing is stored."
    body = truncate_lines(
        [f"- {escape_markdown_line(problem)}" for problem in imported_force.problems],
        MAX_DESCRIPTION_LENGTH,
    )
    if not imported_force.units:
        return MessageSpec(prefix, body=body)
    return MessageSpec(
        f"{prefix} Change it and send it again, or let me leave out and repair these:",
        body=body,
        footer=name,
        files=[(filename, data)],
        rows=[[Button("Do that, and save it", build_custom_id("mend force"))]],
    )


@register_action("mend force", in_place=True)
async def _handle_repair_import(context: InteractionContext) -> None:
    message = context.interaction.message
    if not (
        message and message.attachments and get_extension(message.attachments[0].filename) == ".mul"
    ):
        raise UserError("That has been answered. /force list shows your forces.")
    await _import_force_file(
        context, message.attachments[0], message.embeds[0].footer.text or "", should_repair=True
    )


class ForceCommands(commands.Cog):
    force = app_commands.Group(
        name="force", description="Forces that you keep, to use in any match"
    )

    @force.command()
    @app_commands.describe(
        name="What to call it",
        battle_value="Its limit (default 5000)",
        rules=LEVEL_DESCRIPTIONS["rules"],
    )
    @app_commands.choices(rules=LEVEL_CHOICES["rules"])
    async def new(
        self,
        interaction: Interaction,
        name: ForceName | None = None,
        battle_value: BattleValue | None = None,
        rules: str = Level.INTRODUCTORY.value,
    ) -> None:
        """Build a force, with pilots, and save it."""
        async with handle_interaction(interaction) as context:
            force = SavedForce(
                parse_force_name(name or "") or _DEFAULT_FORCE_NAME, level=Level(rules)
            )
            await _handle_new(
                context, replace(force, battle_value=battle_value or force.battle_value)
            )

    @force.command(name="list")
    async def list_(self, interaction: Interaction) -> None:
        """Your saved forces, to change, export or delete."""
        async with handle_interaction(interaction) as context:
            await _handle_list(context)

    @force.command()
    @app_commands.describe(file="A .mul from MegaMek or MekBay", name="By default, the file's")
    async def upload(
        self, interaction: Interaction, file: discord.Attachment, name: ForceName | None = None
    ) -> None:
        """Save a force from a file. In a match that waits for your force, it is picked too."""
        async with handle_interaction(interaction) as context:
            await _import_force_file(
                context, file, parse_force_name(name or ""), should_repair=False
            )
