"""/designs: a server's Standard Designs, and an organizer's additions to them."""

from collections.abc import Sequence
from functools import partial

import discord
from discord import app_commands
from discord.app_commands import Choice
from discord.ext import commands

from cogs.arguments.attachments import download_attachment, reject_invalid_file
from cogs.arguments.autocomplete import filter_choices
from cogs.arguments.parsing import resolve_design_name
from cogs.interactions.access import require_guild_id, require_organizer
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    DANGER,
    MAX_CONTENT_LENGTH,
    MAX_OPTION_COUNT,
    Button,
    MessageSpec,
    Option,
    Select,
    build_custom_id,
)
from cogs.interactions.paging import create_page_buttons
from readmodels.escaping import escape_markdown_line, sanitize_line
from render.briefing import format_armament, format_design_line
from render.forces import format_level_suffix
from render.text import format_count
from rules.errors import InvalidDataError, UserError
from rules.files.design_toml import load_standard_designs
from rules.files.designs import get_max_design_bytes, is_design
from rules.files.text import MEGABYTE
from rules.files.zips import MAX_ZIP_BYTES, is_zip
from scenarios.files.design_uploads import CheckedDesign

_MAX_REPORT_BYTES = 9 * MEGABYTE  # within Discord's attachment limit
_EXTRA_FILE_HELP = "Another, if you like"
_OPEN_MATCHES_NOTE = "Matches that are already open keep the designs that they began with."


async def _read_attachment(
    context: InteractionContext, file: discord.Attachment
) -> list[CheckedDesign]:
    """Return the check result of each design in `file`.

    An invalid design gives a result with a reason. An invalid zip or file name aborts the command.
    """
    filename = file.filename
    with reject_invalid_file(file):
        if is_zip(filename):
            return await context.bot.added_designs.parse_upload(
                filename, await download_attachment(file, MAX_ZIP_BYTES)
            )
        if not is_design(filename):
            raise InvalidDataError("Its name must end in .mtf, .ssw or .zip.")
    try:
        return await context.bot.added_designs.parse_upload(
            filename, await download_attachment(file, get_max_design_bytes(filename))
        )
    except InvalidDataError as error:
        return [CheckedDesign(sanitize_line(filename), reason=str(error))]


def _render_upload_report(results: Sequence[CheckedDesign]) -> MessageSpec:
    added_count = sum(result.design is not None for result in results)
    heading = (
        f"{'✅' if added_count else '⛔'} Added {format_count(added_count, 'Standard Design')}"
    )
    heading += (
        f", and refused {format_count(len(results) - added_count, 'file')}"
        if added_count < len(results)
        else ""
    )
    heading += "." + (f" {_OPEN_MATCHES_NOTE}" if added_count else "")
    lines = [
        f"{result.file}: added as {result.design.name}{format_level_suffix(result.design.level)}."
        if result.design
        else f"{result.file}: refused. {result.reason}"
        for result in sorted(results, key=lambda other: other.design is None)
    ]
    if (
        len(lines) <= MAX_OPTION_COUNT
        and len(text := "\n".join([heading, *map(escape_markdown_line, lines)]))
        <= MAX_CONTENT_LENGTH
    ):
        return MessageSpec(text)
    report = "\n".join(lines).encode()[:_MAX_REPORT_BYTES]
    return MessageSpec(f"{heading} The report lists every file.", files=[("designs.txt", report)])


async def _complete_added_designs(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
    added = await interaction.client.added_designs.get_designs(interaction.guild_id or 0)
    return filter_choices([(name, name) for name in added], typed_text)


class DesignCommands(commands.Cog):
    designs = app_commands.Group(
        name="designs", description="This server's Standard Designs", guild_only=True
    )

    @designs.command()
    @app_commands.describe(
        file="An .mtf or .ssw file, or a zip of them",
        file2=_EXTRA_FILE_HELP,
        file3=_EXTRA_FILE_HELP,
        file4=_EXTRA_FILE_HELP,
    )
    async def add(
        self,
        interaction: Interaction,
        file: discord.Attachment,
        file2: discord.Attachment | None = None,
        file3: discord.Attachment | None = None,
        file4: discord.Attachment | None = None,
    ) -> None:
        """Organizer: add Standard Designs, which anyone may field, from files or a zip."""
        async with handle_interaction(interaction) as context:
            guild_id, results = await require_organizer(context), []
            for attachment in filter(None, (file, file2, file3, file4)):
                results += await _read_attachment(context, attachment)
            await context.show_message(
                _render_upload_report(
                    await context.bot.added_designs.add_designs(guild_id, results)
                )
            )

    @designs.command(name="list")
    async def list_(self, interaction: Interaction) -> None:
        """The Standard Designs, lightest first, with their record sheets."""
        async with handle_interaction(interaction) as context:
            await _handle_design_page(context, "0")

    @designs.command()
    @app_commands.describe(design="One that was added. Leave it out to remove them all")
    @app_commands.autocomplete(design=_complete_added_designs)
    async def remove(self, interaction: Interaction, design: str | None = None) -> None:
        """Organizer: remove a Standard Design that was added."""
        async with handle_interaction(interaction) as context:
            guild_id = await require_organizer(context)
            added = await context.bot.added_designs.get_designs(guild_id)
            if not added:
                raise UserError("No designs have been added here, and the built-in ones stay.")
            if design is None:
                confirm_button = Button(
                    "Yes, I am sure", build_custom_id("remove designs", guild_id), DANGER
                )
                question = f"⚠️ Remove all added designs? There are {len(added):,}."
                await context.show_message(MessageSpec(question, rows=[[confirm_button]]))
                return
            name = resolve_design_name(design, added, "added design")
            await context.bot.added_designs.remove_designs(guild_id, name)
            await context.send_text(f"✅ Removed {name}. {_OPEN_MATCHES_NOTE}")


@register_action("remove designs", in_place=True)
async def _handle_remove_all(context: InteractionContext, guild_id: str) -> None:
    await context.bot.added_designs.remove_designs(
        await require_organizer(context, int(guild_id)), None
    )
    await context.send_text(f"✅ Removed every added design. {_OPEN_MATCHES_NOTE}")


@register_action("page of designs", in_place=True)
async def _handle_design_page(context: InteractionContext, page: str) -> None:
    added = await context.bot.added_designs.get_designs(require_guild_id(context))
    designs = sorted(
        [*load_standard_designs().values(), *added.values()],
        key=lambda design: (design.tons, design.name),
    )
    page_count = -(-len(designs) // MAX_OPTION_COUNT)
    page_index = max(0, min(int(page), page_count - 1))
    page_designs = designs[page_index * MAX_OPTION_COUNT :][:MAX_OPTION_COUNT]
    lines = [
        f"**{design.name}** · "
        f"{format_design_line(design)}{' · added' if design.name in added else ''}"
        + format_level_suffix(design.level)
        for design in page_designs
    ]
    buttons = create_page_buttons(
        partial(build_custom_id, "page of designs"), page_index, page_count
    )
    options = [Option(design.name, design.name, format_armament(design)) for design in page_designs]
    await context.show_message(
        MessageSpec(
            title=f"Standard Designs (page {page_index + 1} of {page_count})",
            body="\n".join(lines),
            footer=f"{len(designs) - len(added)} built in, {len(added):,} added. /sheet finds any.",
            rows=[Select("See a record sheet", build_custom_id("chosen design"), options), buttons],
        )
    )
