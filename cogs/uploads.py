"""Commands for a server's own maps and scenarios."""

import re
from collections.abc import Mapping
from functools import partial

import discord
from discord import app_commands
from discord.app_commands import Choice, Range
from discord.ext import commands

from bot.client import Batchall
from bot.content.uploads import UploadResult, UploadStore
from cogs.arguments.attachments import download_attachment, reject_invalid_file
from cogs.arguments.autocomplete import Completer
from cogs.arguments.parsing import resolve_name
from cogs.arguments.scenario import complete_scenario, resolve_scenario_key
from cogs.arguments.size import filter_map_choices, resolve_map_key
from cogs.interactions.access import require_guild_id, require_organizer
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    DANGER,
    MAX_DESCRIPTION_LENGTH,
    Button,
    MessageSpec,
    build_custom_id,
)
from cogs.matches.posts import render_briefing
from readmodels.escaping import escape_markdown_line
from render.pictures import render_overview
from render.text import format_count, paginate_lines
from render.uploads import (
    create_empty_map_view,
    format_catalogue,
    format_fallback_terrain_line,
    format_map_line,
)
from rules.errors import InvalidDataError, UserError
from rules.files.board import FALLBACK_TERRAINS
from rules.formatting import format_list
from scenarios.definition.scenario import MAX_NAME_LENGTH
from scenarios.files.uploads import (
    UnsupportedTerrainError,
    UploadKind,
    get_max_upload_bytes,
    sanitize_map_name,
)
from scenarios.files.writer import MissingHexesError

Name = Range[str, 1, MAX_NAME_LENGTH]


def _create_upload_store(context: InteractionContext) -> UploadStore:
    bot = context.bot
    return UploadStore(
        require_guild_id(context), bot.catalogue, bot.added_designs, bot.computer_player.process
    )


def _suggest_remap_fix(error: InvalidDataError, has_east: bool) -> str:
    if isinstance(error, MissingHexesError):
        return (
            " Give it as many maps as it had, and as large: `east` adds a second. Or change those "
            "names in its file, which /scenario export gives."
        )
    if "at_least" in str(error):
        return (
            " Set a shorter `range`."
            if has_east
            else " Add a second map with `east`, or set `range`."
        )
    return (
        " A second map, with `east`, gives it more room."
        if ".zone" in str(error) and not has_east
        else ""
    )


async def _complete_maps(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
    return filter_map_choices(
        await interaction.client.catalogue.list_all_maps(interaction.guild_id or 0), typed_text
    )


async def _list_scenarios_and_maps(
    bot: Batchall, guild_id: int, uploaded_only: bool
) -> dict[str, tuple[UploadKind, str]]:
    """Map the key of each scenario and map to its kind and name."""
    catalogue = bot.catalogue
    lister_by_kind = {
        UploadKind.SCENARIO: catalogue.list_scenarios,
        UploadKind.MAP: catalogue.list_all_maps,
    }
    entries: dict[str, tuple[UploadKind, str]] = {}
    for kind, list_names in lister_by_kind.items():
        names = await (
            catalogue.list_uploads(guild_id, kind) if uploaded_only else list_names(guild_id)
        )
        entries |= {key: (kind, name) for key, name in names.items()}
    return entries


def _create_name_completer(uploaded_only: bool) -> Completer:
    async def complete_name(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
        entries = await _list_scenarios_and_maps(
            interaction.client, interaction.guild_id or 0, uploaded_only
        )
        return filter_map_choices(
            {key: f"{name} · {kind}" for key, (kind, name) in entries.items()}, typed_text
        )

    return complete_name


def _resolve_upload_key(
    text: str, entries: Mapping[str, tuple[UploadKind, str]], description: str
) -> str:
    """Return the key in `entries` that `text` names.

    If a map and a scenario share a name, `text` must include the kind.
    """
    keys = {f"{name} · {kind}": key for key, (kind, name) in entries.items()}
    return keys[
        resolve_name(
            text, {label: [key, entries[key][1]] for label, key in keys.items()}, description
        )
    ]


async def _render_scenario_or_map(
    context: InteractionContext, kind: UploadKind, key: str, *lines: str
) -> MessageSpec:
    """Render `lines`, followed by the briefing or the picture of the scenario or map `key`."""
    guild_id, catalogue = require_guild_id(context), context.bot.catalogue
    if kind is UploadKind.SCENARIO:
        config = await context.bot.added_designs.add_to_config(
            guild_id, await catalogue.load_config(guild_id, key)
        )
        return render_briefing("\n".join(lines), config)
    sheet = await catalogue.load_sheet(guild_id, key)
    view = create_empty_map_view(sheet)
    return MessageSpec(
        "\n".join([*lines, format_map_line(sheet)]), overview=partial(render_overview, view)
    )


async def _show_upload_result(
    context: InteractionContext, upload_result: UploadResult, fallback_terrain: str | None = None
) -> None:
    kind, name = upload_result.packed.kind, upload_result.packed.name
    lines = [
        f"✅ {'Replaced' if upload_result.replaced else 'Added'} the {kind} "
        f"**{escape_markdown_line(name)}**."
    ]
    if kind is UploadKind.SCENARIO:
        lines.append("Try it with /practice, or play it with /challenge or /round announce.")
        if upload_result.replaced:
            lines.append("Rounds, challenges and matches that have the old one keep it.")
    else:
        lines.append(f'Put a scenario on it with /scenario remap, or write `sheet = "{name}"`.')
        if upload_result.packed.unsupported_terrain and fallback_terrain:
            lines.append(
                format_fallback_terrain_line(
                    upload_result.packed.unsupported_terrain, fallback_terrain
                )
            )
        if upload_result.replaced and (
            scenario_names := await _create_upload_store(context).list_scenarios_using_map(name)
        ):
            lines.append(
                "Still on the old map, until sent again: "
                f"{format_list(map(escape_markdown_line, scenario_names))}."
            )
    await context.show_message(
        await _render_scenario_or_map(context, kind, upload_result.key, *lines)
    )


async def _process_upload(
    context: InteractionContext,
    file: discord.Attachment,
    name: str | None,
    fallback_terrain: str | None,
) -> None:
    await require_organizer(context)
    with reject_invalid_file(file):
        data = await download_attachment(file, get_max_upload_bytes(file.filename))
        try:
            upload_result = await _create_upload_store(context).upload_file(
                file.filename, data, name, FALLBACK_TERRAINS.get(fallback_terrain or "")
            )
        except UnsupportedTerrainError as error:
            await context.show_message(
                _render_terrain_choice(sanitize_map_name(name or file.filename), data, error)
            )
        else:
            await _show_upload_result(context, upload_result, fallback_terrain)


def _render_terrain_choice(name: str, data: bytes, error: UnsupportedTerrainError) -> MessageSpec:
    """Render the choice of a fallback terrain for the map `name`.

    The message carries `data`, so that nothing is stored before the user chooses.
    """
    buttons = [
        Button(f"Play it as {terrain}", build_custom_id("stand in", terrain, name))
        for terrain in FALLBACK_TERRAINS
    ]
    return MessageSpec(
        f"⚠️ **{name}** has {escape_markdown_line(str(error))}\n"
        f"Those hexes can be played as clear or rough, at their own levels. Any woods or water in "
        "them stay. Nothing is stored until you choose.",
        files=[("map.board", data)],
        rows=[buttons],
    )


@register_action("stand in", in_place=True)
async def _handle_terrain_choice(
    context: InteractionContext, fallback_terrain: str, name: str
) -> None:
    files = context.interaction.message.attachments if context.interaction.message else []
    if not (files and files[0].filename.endswith(".board")):
        raise UserError("That has been answered. To choose again, use /scenario upload.")
    await _process_upload(context, files[0], name, fallback_terrain)


@register_action("remove upload", in_place=True)
async def _handle_remove(context: InteractionContext, key: str) -> None:
    entries = await _list_scenarios_and_maps(
        context.bot, await require_organizer(context), uploaded_only=True
    )
    if key not in entries:
        raise UserError("That is no longer on this server.")
    await _create_upload_store(context).remove_upload(key)
    await context.send_text(
        f"✅ Removed the {entries[key][0]} **{escape_markdown_line(entries[key][1])}**."
    )


@register_action("list uploads", in_place=True)
async def _handle_list(context: InteractionContext, page: str = "0") -> None:
    guild_id, catalogue = require_guild_id(context), context.bot.catalogue
    lines = []
    for kind, list_names in (
        (UploadKind.SCENARIO, catalogue.list_scenarios),
        (UploadKind.MAP, catalogue.list_maps),
    ):
        lines += format_catalogue(
            await list_names(guild_id), await catalogue.list_uploads(guild_id, kind), kind
        )
    if (library_index := await catalogue.library.get_index()).map_names:
        lines.append(f"In the host's library: {format_count(len(library_index.map_names), 'map')}.")
    page_texts = paginate_lines(
        [*lines, "-# /scenario show has any briefing or map."], MAX_DESCRIPTION_LENGTH
    )
    page_index = int(page) % len(page_texts)
    more_buttons = (
        [Button("More", build_custom_id("list uploads", page_index + 1))]
        if len(page_texts) > 1
        else []
    )
    await context.show_message(MessageSpec(body=page_texts[page_index], rows=[more_buttons]))


class UploadCommands(commands.Cog):
    scenario = app_commands.Group(
        name="scenario",
        description="Scenarios and maps: those built in, and this server's own",
        allowed_contexts=app_commands.AppCommandContext(guild=True),
    )

    @scenario.command()
    @app_commands.describe(
        file="A MegaMek .board map, or a .toml scenario",
        name="By default, the one that the file has. One that is in use is replaced",
        other_terrain="How to play buildings, swamp and the like. By default you are asked",
    )
    @app_commands.choices(
        other_terrain=[Choice(name=terrain, value=terrain) for terrain in FALLBACK_TERRAINS]
    )
    async def upload(
        self,
        interaction: Interaction,
        file: discord.Attachment,
        name: Name | None = None,
        other_terrain: str | None = None,
    ) -> None:
        """Organizers: add a map or a scenario to this server."""
        async with handle_interaction(interaction) as context:
            await _process_upload(context, file, name, other_terrain)

    @scenario.command()
    @app_commands.rename(west="map", apart="range")
    @app_commands.describe(
        scenario="The one to copy",
        west="The map to play it on",
        east="A second map, to lie east of the first",
        name="What to call the copy",
        apart="If it is won by spreading out: how many hexes apart",
    )
    @app_commands.autocomplete(scenario=complete_scenario, west=_complete_maps, east=_complete_maps)
    async def remap(
        self,
        interaction: Interaction,
        scenario: str,
        west: str,
        east: str | None = None,
        name: Name | None = None,
        apart: Range[int, 2, 1000] | None = None,
    ) -> None:
        """Organizers: copy a scenario onto another map, with no file to edit."""
        async with handle_interaction(interaction) as context:
            maps = await context.bot.catalogue.list_all_maps(await require_organizer(context))
            key = await resolve_scenario_key(context, scenario)
            map_keys = [
                resolve_map_key(typed_text, maps) for typed_text in (west, east) if typed_text
            ]
            try:
                upload_result = await _create_upload_store(context).remap_scenario(
                    key, map_keys, name, apart
                )
            except InvalidDataError as error:
                reason, advice = (
                    escape_markdown_line(str(error)),
                    _suggest_remap_fix(error, has_east=bool(east)),
                )
                raise UserError(f"It cannot be played there. {reason}{advice}") from None
            await _show_upload_result(context, upload_result)

    @scenario.command()
    @app_commands.describe(scenario="Any that is built in or uploaded")
    @app_commands.autocomplete(scenario=complete_scenario)
    async def export(self, interaction: Interaction, scenario: str) -> None:
        """Get a scenario as a file, to change and upload."""
        async with handle_interaction(interaction) as context:
            guild_id, key = require_guild_id(context), await resolve_scenario_key(context, scenario)
            name = (await context.bot.catalogue.load_config(guild_id, key)).scenario.name
            stem = "-".join(re.findall("[a-z0-9]+", name.lower().replace("'", ""))) or "scenario"
            await context.show_message(
                MessageSpec(
                    f"Here is **{escape_markdown_line(name)}**. Change it in any text editor, and "
                    "an organizer "
                    "can send it back with /scenario upload. Give it a new `name` to keep both.",
                    files=[
                        (f"{stem}.toml", await _create_upload_store(context).export_scenario(key))
                    ],
                )
            )

    @scenario.command(name="list")
    async def list_(self, interaction: Interaction) -> None:
        """The scenarios and maps that this server can play."""
        async with handle_interaction(interaction) as context:
            await _handle_list(context)

    @scenario.command()
    @app_commands.describe(name="A scenario or a map")
    @app_commands.autocomplete(name=_create_name_completer(uploaded_only=False))
    async def show(self, interaction: Interaction, name: str) -> None:
        """Read a scenario's briefing, or look at a map."""
        async with handle_interaction(interaction) as context:
            entries = await _list_scenarios_and_maps(
                context.bot, require_guild_id(context), uploaded_only=False
            )
            key = _resolve_upload_key(name, entries, "scenario or map")
            await context.show_message(await _render_scenario_or_map(context, entries[key][0], key))

    @scenario.command()
    @app_commands.describe(name="A scenario or a map that was uploaded")
    @app_commands.autocomplete(name=_create_name_completer(uploaded_only=True))
    async def remove(self, interaction: Interaction, name: str) -> None:
        """Organizers: remove one of this server's scenarios or maps."""
        async with handle_interaction(interaction) as context:
            entries = await _list_scenarios_and_maps(
                context.bot, await require_organizer(context), uploaded_only=True
            )
            if not entries:
                raise UserError("This server has uploaded nothing, and what is built in stays.")
            key = _resolve_upload_key(name, entries, "uploaded scenario or map")
            kind, name = entries[key]
            question = (
                f"Remove the {kind} **{escape_markdown_line(name)}**? What is under way keeps it."
            )
            button = Button("Remove it", build_custom_id("remove upload", key), DANGER)
            await context.show_message(MessageSpec(question, rows=[[button]]))


async def setup(bot: Batchall) -> None:
    await bot.add_cog(UploadCommands())
