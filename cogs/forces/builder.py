"""The editor for a saved force. Each change is stored immediately, without confirmation."""

import asyncio
import re
from collections.abc import Callable
from dataclasses import replace
from secrets import token_hex

from bot.content.saved_forces import MAX_FORCE_NAME_LENGTH, ForceEditorState
from bot.matches.drafts import compute_draft_token
from cogs.arguments.parsing import parse_number
from cogs.interactions.actions import (
    OPEN_MODAL_ACTION,
    get_submitted_values,
    register_action,
    register_modal_action,
)
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    DANGER,
    Button,
    MessageSpec,
    ModalField,
    ModalSpec,
    Option,
    Row,
    Select,
    build_custom_id,
)
from cogs.panels import builder
from cogs.panels.base import PAGE_PREFIX, Draft, paginate_select
from readmodels.escaping import escape_markdown_line, sanitize_line
from render.forces import (
    add_designs_to_list,
    compute_force_value,
    format_budget_line,
    format_search_lines,
    format_unit_line,
)
from rules.dice import SeededDice
from rules.equipment.levels import Level, RulesLevel
from rules.errors import ParseError, UserError
from rules.files.design_toml import load_built_in_designs
from rules.files.mul import Unit, write_mul
from rules.formatting import format_list
from scenarios.builder.custom_designs import add_custom_designs
from scenarios.builder.force_suggestions import suggest_mech_count, suggest_units
from scenarios.builder.listings import DesignList, Listing, SavedForce
from scenarios.builder.search import parse_design_filter
from scenarios.definition.sides import MAX_MECH_COUNT
from scenarios.files.sizing import MAX_BATTLE_VALUE, MIN_BATTLE_VALUE

StateTransform = Callable[[ForceEditorState, DesignList], ForceEditorState]

_NAME_MODAL = ModalSpec(
    "This force (a blank changes nothing)",
    (
        ModalField("Its name", "Fire lance", required=False),
        ModalField("Battle Value", "5000", required=False),
    ),
)
_LEVEL_LINES = {
    Level.INTRODUCTORY: "Introductory rules.",
    Level.STANDARD: "Standard rules. Marked designs need a match with `rules:Standard`.",
}
_LEVEL_BUTTONS = {
    Level.INTRODUCTORY: ("Allow Standard rules", Level.STANDARD),
    Level.STANDARD: ("Introductory only", Level.INTRODUCTORY),
}
_STALE_CLICK_MESSAGE = (
    "⚠️ This force had changed before that tap arrived, so it did nothing. Try it again."
)


async def load_design_list(context: InteractionContext) -> DesignList:
    """Return the built-in designs, the guild's added designs and the host's library."""
    guild_id = context.interaction.guild_id
    added_designs = await context.bot.added_designs.get_designs(guild_id) if guild_id else {}
    return add_designs_to_list(
        {**load_built_in_designs(Level.STANDARD), **added_designs},
        await context.bot.library.get_designs(),
    )


def parse_force_name(text: str) -> str:
    if len(name := sanitize_line(text)) > MAX_FORCE_NAME_LENGTH:
        raise ParseError(f"A force's name has at most {MAX_FORCE_NAME_LENGTH} characters.")
    return name


def _list_standard_designs(force: SavedForce, known_designs: DesignList) -> list[str]:
    """Return the names of the designs in `force` that need the Standard rules."""
    listings = filter(None, (known_designs.find_listing(unit.design) for unit in force.units))
    return list(
        dict.fromkeys(listing.name for listing in listings if listing.level == Level.STANDARD)
    )


def get_rules_level(force: SavedForce, known_designs: DesignList) -> Level:
    """Return `force.level`, unless one of its units needs a higher level."""
    return Level.STANDARD if _list_standard_designs(force, known_designs) else force.level


def _list_available_designs(force: SavedForce, known_designs: DesignList) -> list[Listing]:
    remaining_value = force.battle_value - compute_force_value(force.units, known_designs)
    rules_level = RulesLevel(get_rules_level(force, known_designs))
    affordable = (
        listing
        for listing in known_designs.listings.values()
        if listing.battle_value <= remaining_value and not rules_level.get_rejection_reason(listing)
    )
    sorted_listings = sorted(affordable, key=lambda listing: (listing.tons, listing.name))
    return sorted_listings if len(force.units) < MAX_MECH_COUNT else []


def _compute_version_token(editor_state: ForceEditorState) -> str:
    """Return a token of the units and the focus, so that a stale click edits no other unit."""
    return compute_draft_token(repr((editor_state.force.units, editor_state.focus)))


def render_builder(
    editor_state: ForceEditorState, known_designs: DesignList, prefix: str = ""
) -> MessageSpec:
    force, search = editor_state.force, editor_state.search
    known_designs = add_custom_designs(known_designs, force.custom_designs)
    available_listings, level = (
        _list_available_designs(force, known_designs),
        get_rules_level(force, known_designs),
    )
    lines = [
        format_budget_line(compute_force_value(force.units, known_designs), force.battle_value),
        _LEVEL_LINES[level],
    ]
    lines += [
        f"**{number}.** {format_unit_line(unit, known_designs.find_listing(unit.design))}"
        for number, unit in enumerate(force.units, 1)
    ]
    lines += (
        format_search_lines(search, len(search.filter_listings(available_listings)))
        if available_listings
        else []
    )
    units = [
        Option(f"{index + 1}. {unit.design}", str(index), unit.pilot, index == editor_state.focus)
        for index, unit in enumerate(force.units)
    ]
    selects = (
        builder.create_weight_select(available_listings, search),
        paginate_select(
            builder.create_design_select(available_listings, search, {}),
            Draft(pages={"add": editor_state.page}),
        ),
        Select("Adjust a 'Mech", "focus", units if len(units) > 1 else []),
    )
    rows: list[Row] = [
        replace(row, id=build_custom_id("force", force.id, row.id)) for row in selects
    ]
    footer = "Saved. It is offered whenever you pick a force."
    title = f"Force: {escape_markdown_line(force.name)}"
    rows += _create_button_rows(editor_state, bool(available_listings), level)
    return MessageSpec(prefix, title, "\n".join(lines), footer=footer, rows=rows)


def _create_button_rows(
    editor_state: ForceEditorState, can_add: bool, level: Level
) -> list[list[Button]]:
    force, number, version = (
        editor_state.force,
        editor_state.focus + 1,
        _compute_version_token(editor_state),
    )
    unit_buttons = (
        [Button("Search…", build_custom_id(OPEN_MODAL_ACTION, "force search", force.id))]
        if can_add
        else []
    )
    if can_add or editor_state.is_suggested:
        label = "Suggest another" if editor_state.is_suggested else "Suggest a force"
        unit_buttons.append(Button(label, build_custom_id("force", force.id, "suggest")))
    if force.units:
        unit_buttons += [
            Button(
                f"Pilot {number}…",
                build_custom_id(OPEN_MODAL_ACTION, "force pilot", force.id, version),
            ),
            Button(
                f"Record sheet {number}",
                build_custom_id("design", force.units[editor_state.focus].design),
            ),
            Button(f"Remove {number}", build_custom_id("force remove", force.id, version), DANGER),
        ]
    level_label, other_level = _LEVEL_BUTTONS[level]
    force_buttons = [
        Button("Name and limit…", build_custom_id(OPEN_MODAL_ACTION, "force name", force.id)),
        Button(level_label, build_custom_id("force level", force.id, other_level)),
        Button("Export .mul", build_custom_id("force export", force.id), disabled=not force.units),
        Button("Delete", build_custom_id("force delete?", force.id), DANGER),
        Button("My forces", build_custom_id("forces")),
    ]
    return [unit_buttons, force_buttons]


async def update_force(
    context: InteractionContext, force_id: int | str, transform: StateTransform, version: str = ""
) -> None:
    saved_forces = context.bot.saved_forces
    async with context.get_user_lock():
        editor_state, known_designs = (
            await saved_forces.load_force(context.user_id, int(force_id)),
            await load_design_list(context),
        )
        is_stale = bool(version) and version != _compute_version_token(editor_state)
        if not is_stale:
            with_custom = add_custom_designs(known_designs, editor_state.force.custom_designs)
            new_state = await asyncio.to_thread(transform, editor_state, with_custom)
            editor_state = await saved_forces.save_force(context.user_id, new_state)
        spec = await asyncio.to_thread(
            render_builder, editor_state, known_designs, _STALE_CLICK_MESSAGE * is_stale
        )
    await context.show_message(spec)


def _replace_units(
    editor_state: ForceEditorState, units: list[Unit], focus: int
) -> ForceEditorState:
    names = {unit.design for unit in units}
    in_use = (
        custom for custom in editor_state.force.custom_designs if custom.listing.name in names
    )
    force = replace(editor_state.force, units=tuple(units), custom_designs=tuple(in_use))
    return ForceEditorState(force, max(0, focus), builder.reset_search(editor_state.search))


def add_design(
    editor_state: ForceEditorState, known_designs: DesignList, name: str
) -> ForceEditorState:
    units = list(editor_state.force.units)
    if (listing := known_designs.find_listing(name)) is None:
        raise UserError("That design is no longer known here.")
    if len(units) >= MAX_MECH_COUNT:
        raise UserError(f"A force has at most {MAX_MECH_COUNT} 'Mechs.")
    return _replace_units(editor_state, [*units, Unit(listing.name)], len(units))


def _add_suggested_units(
    editor_state: ForceEditorState, known_designs: DesignList
) -> ForceEditorState:
    force = (
        replace(editor_state.force, units=()) if editor_state.is_suggested else editor_state.force
    )
    available_listings, picked_count = (
        _list_available_designs(force, known_designs),
        len(force.units),
    )
    remaining_value = force.battle_value - compute_force_value(force.units, known_designs)
    max_count = min(
        suggest_mech_count(remaining_value, picked_count), MAX_MECH_COUNT - picked_count
    )
    new_units = suggest_units(
        editor_state.search.filter_listings(available_listings) or available_listings,
        remaining_value,
        max_count,
        SeededDice(token_hex(), ()),
    )
    new_state = _replace_units(
        editor_state, [*force.units, *new_units], picked_count if new_units else 0
    )
    return replace(new_state, is_suggested=not picked_count)


@register_action("force", in_place=True)
async def _handle_control(context: InteractionContext, force_id: str, control: str) -> None:
    value = next(iter(get_submitted_values(context.interaction)), "")

    def apply_control(
        editor_state: ForceEditorState, known_designs: DesignList
    ) -> ForceEditorState:
        if control == "add" and value.startswith(PAGE_PREFIX):
            return replace(editor_state, page=int(value.removeprefix(PAGE_PREFIX)))
        if control == "add":
            return add_design(editor_state, known_designs, value)
        if control == "weight":
            return replace(
                editor_state, search=builder.set_weight_filter(editor_state.search, value), page=0
            )
        if control == "focus" and int(value) < len(editor_state.force.units):
            return replace(editor_state, focus=int(value))
        return (
            _add_suggested_units(editor_state, known_designs)
            if control == "suggest"
            else editor_state
        )

    await update_force(context, force_id, apply_control)


@register_modal_action("force search", builder.SEARCH_MODAL, in_place=True)
async def _handle_search(context: InteractionContext, force_id: str) -> None:
    search = parse_design_filter(*get_submitted_values(context.interaction))
    await update_force(
        context, force_id, lambda editor_state, _: replace(editor_state, search=search, page=0)
    )


@register_modal_action("force pilot", builder.PILOT_MODAL, in_place=True)
async def _handle_pilot(context: InteractionContext, force_id: str, version: str) -> None:
    def set_pilot(editor_state: ForceEditorState, _: DesignList) -> ForceEditorState:
        units, focus = list(editor_state.force.units), editor_state.focus
        units[focus] = builder.apply_pilot_input(
            units[focus], *get_submitted_values(context.interaction)
        )
        return _replace_units(editor_state, units, focus)

    await update_force(context, force_id, set_pilot, version)


@register_action("force remove", in_place=True)
async def _handle_remove(context: InteractionContext, force_id: str, version: str) -> None:
    def remove_unit(editor_state: ForceEditorState, _: DesignList) -> ForceEditorState:
        units = [
            unit
            for index, unit in enumerate(editor_state.force.units)
            if index != editor_state.focus
        ]
        return _replace_units(editor_state, units, editor_state.focus - 1)

    await update_force(context, force_id, remove_unit, version)


@register_modal_action("force name", _NAME_MODAL, in_place=True)
async def _handle_rename(context: InteractionContext, force_id: str) -> None:
    name_text, limit_text = get_submitted_values(context.interaction)
    name, battle_value = (
        parse_force_name(name_text),
        parse_number(limit_text, "Battle Value") if limit_text.strip() else None,
    )
    if battle_value is not None and not MIN_BATTLE_VALUE <= battle_value <= MAX_BATTLE_VALUE:
        raise ParseError(f"Battle Value runs from {MIN_BATTLE_VALUE} to {MAX_BATTLE_VALUE:,}.")

    def set_name_and_limit(editor_state: ForceEditorState, _: DesignList) -> ForceEditorState:
        old_force = editor_state.force
        return replace(
            editor_state,
            force=replace(
                old_force,
                name=name or old_force.name,
                battle_value=battle_value or old_force.battle_value,
            ),
            is_suggested=editor_state.is_suggested and not name,
        )

    await update_force(context, force_id, set_name_and_limit)


@register_action("force level", in_place=True)
async def _handle_set_level(context: InteractionContext, force_id: str, level: str) -> None:
    def set_level(editor_state: ForceEditorState, known_designs: DesignList) -> ForceEditorState:
        if level == Level.INTRODUCTORY and (
            names := _list_standard_designs(editor_state.force, known_designs)
        ):
            raise UserError(f"First remove what needs the Standard rules: {format_list(names)}.")
        return replace(editor_state, force=replace(editor_state.force, level=Level(level)), page=0)

    await update_force(context, force_id, set_level)


@register_action("force export")
async def _handle_export(context: InteractionContext, force_id: str) -> None:
    force = (await context.bot.saved_forces.load_force(context.user_id, int(force_id))).force
    stem = "-".join(re.findall("[a-z0-9]+", force.name.lower())) or "force"
    known_designs = add_custom_designs(await load_design_list(context), force.custom_designs)
    listings = await asyncio.to_thread(
        lambda: {unit.design: known_designs.find_listing(unit.design) for unit in force.units}
    )
    embedded = {custom.listing.name: custom.construction_data for custom in force.custom_designs}
    files = [(f"{stem}.mul", write_mul(force.units, listings, embedded))]
    await context.show_message(
        MessageSpec(
            f"Here is **{escape_markdown_line(force.name)}**, for MegaMek or MekBay.", files=files
        )
    )


@register_action("force delete?", in_place=True)
async def _handle_delete_request(context: InteractionContext, force_id: str) -> None:
    force = (await context.bot.saved_forces.load_force(context.user_id, int(force_id))).force
    buttons = [
        Button("Yes, delete it", build_custom_id("force delete", force_id), DANGER),
        Button("No, keep it", build_custom_id("force", force_id, "show")),
    ]
    await context.show_message(
        MessageSpec(f"⚠️ Delete **{escape_markdown_line(force.name)}**?", rows=[buttons])
    )
