"""Parse and autocomplete the options of /repair, and resolve its match."""

from collections.abc import Awaitable, Callable

from discord.app_commands import Choice

from cogs.arguments.autocomplete import (
    Candidates,
    Completer,
    create_integer_choices,
    filter_choices,
)
from cogs.arguments.parsing import find_mech, resolve_name
from cogs.interactions.access import is_organizer, require_guild_id, require_organizer
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.messages import MAX_OPTION_COUNT
from readmodels.escaping import sanitize_line
from readmodels.match_info import MatchInfo, PlayerView
from render.repairs import RULING_NAMES, format_ammo_bin, format_slot
from rules.design import SlotId
from rules.errors import UserError
from rules.mech import Mech
from scenarios.engine.adjustments import list_hittable_slots
from scenarios.model.state import Result, Ruling

MAX_MATCH_ID = 2**53


async def load_spectator_view(context: InteractionContext, match: int | None) -> PlayerView:
    """Load the spectator's view of this guild's `match`, even if the user plays in it."""
    guild_id, bot = require_guild_id(context), context.bot
    if match is None:
        match = await bot.match_repository.find_match_id_by_thread(
            context.interaction.channel_id or 0
        )
    if match is None:
        raise UserError("Use this in the match's thread, or add the `match` option.")
    if abs(match) > MAX_MATCH_ID or await bot.repairs.find_guild_id(match) != guild_id:
        raise UserError(f"There is no match {match} on this server.")
    context.player_view = await bot.match_repository.load_player_view(match, None)
    return context.player_view


async def load_repair_view(context: InteractionContext, match: int | None) -> PlayerView:
    await require_organizer(context)
    return await load_spectator_view(context, match)


def _create_completer(
    list_choices: Callable[[InteractionContext, PlayerView, str], Awaitable[Candidates]],
) -> Completer:
    async def complete_option(interaction: Interaction, typed_text: str) -> list[Choice[str]]:
        context, match = (
            InteractionContext(interaction, in_place=False),
            interaction.namespace.match,
        )
        try:
            if await is_organizer(context):
                player_view = await load_spectator_view(
                    context, match if isinstance(match, int) else None
                )
                return filter_choices(
                    await list_choices(context, player_view, typed_text), typed_text
                )
        except UserError:
            pass  # the command will report the error
        return []

    return complete_option


async def complete_matches(interaction: Interaction, typed_text: str) -> list[Choice[int]]:
    context = InteractionContext(interaction, in_place=False)
    if not await is_organizer(context):
        return []
    match_infos = await context.bot.repairs.search_matches(
        require_guild_id(context), str(typed_text), MAX_OPTION_COUNT
    )
    return create_integer_choices(match_info.id for match_info in match_infos)


def list_seat_choices(match_info: MatchInfo, suffix: str = "") -> Candidates:
    return [
        (sanitize_line(f"{seat.raw_name}{suffix}"), f"player {number}")
        for number, seat in enumerate(match_info.seats, 1)
    ]


def _build_seat_aliases(match_info: MatchInfo, own_seat: int | None = None) -> dict[str, list[str]]:
    """Map each seat's label to its aliases. Labels are numbered, since names may repeat."""
    return {
        f"{seat.name} (player {number})": [f"player {number}", seat.mention]
        + ["me"] * (number - 1 == own_seat)
        + [f"{seat.raw_name}{suffix}" for suffix in ("", " wins")]
        for number, seat in enumerate(match_info.seats, 1)
    }


def parse_seat(match_info: MatchInfo, text: str, own_seat: int | None = None) -> int:
    names = _build_seat_aliases(match_info, own_seat)
    return list(names).index(resolve_name(text, names, "player"))


def parse_winner(match_info: MatchInfo, text: str, own_seat: int | None) -> int | None:
    """Return the winning team that `text` names, or None for a draw."""
    seats = _build_seat_aliases(match_info, own_seat)
    choice = resolve_name(text, seats | {"a draw": ["draw", "tie", "nobody"]}, "player")
    return match_info.teams[list(seats).index(choice)] if choice in seats else None


def parse_result(match_info: MatchInfo, text: str) -> Result:
    seats = _build_seat_aliases(match_info)
    choice = resolve_name(
        text, seats | {ruling.value: [RULING_NAMES[ruling]] for ruling in RULING_NAMES}, "result"
    )
    if choice in seats:
        return Result(match_info.teams[list(seats).index(choice)], ruling=Ruling.DECIDED)
    return Result(None, ruling=Ruling(choice))


def parse_slot(mech: Mech, text: str, slots: list[SlotId], description: str) -> SlotId:
    """Return the one of `slots` that `text` names, by position (`CT 4`) or by part.

    If several slots hold the same part, `CT gyro` means the first.
    """
    if not slots:
        raise UserError(f"{mech} has no {description}.")
    slot_by_label, seen_parts = {format_slot(mech, slot): slot for slot in slots}, set()
    names: dict[str, list[str]] = {}
    for label in slot_by_label:
        location, number, part = label.split(" ", 2)
        names[label] = [
            f"{location} {number}",
            *([f"{location} {part}", part] if (location, part) not in seen_parts else []),
        ]
        seen_parts.add((location, part))
    return slot_by_label[resolve_name(text, names, description)]


def parse_ammo_bin(mech: Mech, text: str) -> int:
    if not mech.ammo:
        raise UserError(f"{mech} carries no ammo.")
    names = {
        format_ammo_bin(mech, index): [f"{index + 1}", f"bin {index + 1}", ammo.weapon]
        for index, ammo in enumerate(mech.design.ammo)
    }
    return list(names).index(resolve_name(text, names, "ammo bin"))


def _get_selected_mech(context: InteractionContext, player_view: PlayerView) -> Mech:
    return find_mech(context.interaction.namespace.mech or "", player_view.view.state.mechs)


@_create_completer
async def complete_mechs(_: InteractionContext, player_view: PlayerView, __: str) -> Candidates:
    label = player_view.view.board.format_hex
    return [
        (f"{mech} · {mech.fate or label(mech.hex)}", mech.tag)
        for mech in player_view.view.state.mechs
    ]


@_create_completer
async def complete_intact_slots(
    context: InteractionContext, player_view: PlayerView, _: str
) -> Candidates:
    mech = _get_selected_mech(context, player_view)
    return [(format_slot(mech, slot),) * 2 for slot in list_hittable_slots(mech)]


@_create_completer
async def complete_hit_slots(
    context: InteractionContext, player_view: PlayerView, _: str
) -> Candidates:
    mech = _get_selected_mech(context, player_view)
    return [(format_slot(mech, slot),) * 2 for slot in mech.crits]


@_create_completer
async def complete_ammo_bins(
    context: InteractionContext, player_view: PlayerView, _: str
) -> Candidates:
    mech = _get_selected_mech(context, player_view)
    return [
        (f"{format_ammo_bin(mech, index)} · {mech.ammo[index]} of {ammo.shots}", str(index + 1))
        for index, ammo in enumerate(mech.design.ammo)
    ]


@_create_completer
async def complete_players(_: InteractionContext, player_view: PlayerView, __: str) -> Candidates:
    return list_seat_choices(player_view.match_info)


@_create_completer
async def complete_results(_: InteractionContext, player_view: PlayerView, __: str) -> Candidates:
    ruling_choices = [
        (description.capitalize(), ruling.value) for ruling, description in RULING_NAMES.items()
    ]
    return [*list_seat_choices(player_view.match_info, " wins"), *ruling_choices]


@_create_completer
async def complete_steps(
    context: InteractionContext, player_view: PlayerView, typed_text: str
) -> Candidates:
    labels_by_step = await context.bot.repairs.search_rewind_points(
        player_view, typed_text, MAX_OPTION_COUNT
    )
    return [(f"Step {step} · {label}", str(step)) for step, label in labels_by_step.items()]
