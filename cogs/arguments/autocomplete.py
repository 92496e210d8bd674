"""Autocomplete callbacks. Like all replies, they use only the requesting user's view."""

from collections import Counter
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

from discord.app_commands import Choice

from cogs.arguments.parsing import LABEL_SEPARATOR
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.messages import MAX_OPTION_COUNT
from cogs.panels import force_selection
from cogs.panels.deploy import DEPLOY_PANEL, get_remaining_tons
from cogs.panels.flow import load_force_sources, load_latest_draft
from readmodels.escaping import sanitize_line
from readmodels.match_info import PlayerView
from render.match_text import format_turn_and_phase
from render.text import format_mech_name, truncate_text
from rules.errors import UserError
from rules.mech import Mech
from rules.notation import normalize_name
from scenarios.builder.listings import Listing
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import create_mechs
from scenarios.plans import queues

Candidates = Iterable[tuple[str, str]]  # (label, value) pairs
Completer = Callable[[Interaction, str], Coroutine[Any, Any, list[Choice[str]]]]

MAX_LABEL_LENGTH = 100


def _create_choices(candidates: Candidates) -> list[Choice[str]]:
    """Convert `candidates` to choices with unique labels.

    A client may submit a label instead of its value, so no two values may share one.
    """
    labelled = dict.fromkeys(
        (truncate_text(sanitize_line(name), MAX_LABEL_LENGTH), value) for name, value in candidates
    )
    label_counts = Counter(label for label, _ in labelled)
    choices = []
    for label, value in labelled:
        suffix = (
            truncate_text(LABEL_SEPARATOR + value, MAX_LABEL_LENGTH // 2)
            if label_counts[label] > 1
            else ""
        )
        choices.append(
            Choice(name=truncate_text(label, MAX_LABEL_LENGTH - len(suffix)) + suffix, value=value)
        )
    return choices


def create_integer_choices(values: Iterable[int]) -> list[Choice[int]]:
    """Return `values` as choices for an integer option.

    The Android client rejects an integer choice whose label is not just the number.
    """
    return [Choice(name=str(value), value=value) for value in values]


def filter_choices(candidates: Candidates, query: str) -> list[Choice[str]]:
    normalized_query = normalize_name(query)
    matches = list(candidates)
    if normalized_query:
        matches = [
            (name, value) for name, value in matches if normalized_query in normalize_name(name)
        ]
        matches.sort(
            key=lambda candidate: not normalize_name(candidate[0]).startswith(normalized_query)
        )
    return _create_choices(matches[:MAX_OPTION_COUNT])


def create_completer(
    list_candidates: Callable[[InteractionContext, PlayerView], Awaitable[Candidates]],
    decision_kind: DecisionKind | None,
) -> Completer:
    async def complete_option(interaction: Interaction, query: str) -> list[Choice[str]]:
        context, match = (
            InteractionContext(interaction, in_place=False),
            interaction.namespace.match,
        )
        try:
            player_view = await context.resolve_player_view(
                match if isinstance(match, int) else None, decision_kind
            )
            if decision_kind and player_view.view.seat is None:
                return []  # a spectator gives no orders
            return filter_choices(await list_candidates(context, player_view), query)
        except UserError:
            return []  # the command itself will report the error

    return complete_option


async def complete_match(interaction: Interaction, query: str) -> list[Choice[int]]:
    match_infos = await interaction.client.match_repository.list_match_infos(
        interaction.user.id, interaction.guild_id
    )
    candidates = [
        (
            f"{match_info.id} · {match_info.title} · {' v '.join(match_info.raw_team_names)} · "
            f"{format_turn_and_phase(match_info.turn, match_info.phase)}",
            str(match_info.id),
        )
        for match_info in sorted(match_infos, key=lambda match_info: match_info.is_over)
    ]
    return create_integer_choices(
        int(choice.value) for choice in filter_choices(candidates, str(query))
    )


def _list_mech_candidates(view: View, mechs: Iterable[Mech]) -> Candidates:
    return [
        (f"{format_mech_name(view, mech)} · {view.board.format_hex(mech.hex)}", mech.tag)
        for mech in mechs
    ]


def create_own_mech_completer(decision_kind: DecisionKind) -> Completer:
    """Return a completer for the 'Mechs in the user's decision of `decision_kind`."""

    async def list_candidates(context: InteractionContext, player_view: PlayerView) -> Candidates:
        view = player_view.view
        tags = [
            tag
            for decision in view.state.decisions
            if decision.kind is decision_kind
            and player_view.match_info.can_act_for(context.user_id, decision.seat)
            for tag in decision.mechs
        ]
        return _list_mech_candidates(view, (view.battlefield[tag] for tag in tags))

    return create_completer(list_candidates, decision_kind)


def create_target_completer(decision_kind: DecisionKind) -> Completer:
    async def list_candidates(_: InteractionContext, player_view: PlayerView) -> Candidates:
        view = player_view.view
        target_mechs = (
            mech
            for mech in view.battlefield.survivors
            if {mech.side, mech.controller} != {view.side}
        )
        return _list_mech_candidates(view, target_mechs)

    return create_completer(list_candidates, decision_kind)


async def _list_plannable_candidates(
    context: InteractionContext, player_view: PlayerView
) -> Candidates:
    view = context.get_own_seat_view(player_view).view
    return _list_mech_candidates(
        view, queues.list_plannable_mechs(view, queues.preview_queued_moves(view))
    )


async def _list_enemy_candidates(_: InteractionContext, player_view: PlayerView) -> Candidates:
    view = player_view.view
    return _list_mech_candidates(
        view, (mech for mech in view.state.mechs if mech.side != view.side)
    )


async def _list_survivor_candidates(_: InteractionContext, player_view: PlayerView) -> Candidates:
    return _list_mech_candidates(player_view.view, player_view.view.battlefield.survivors)


def filter_listings(listings: Iterable[Listing], query: str) -> list[Listing]:
    """Narrow `listings` to those worth formatting for `filter_choices`.

    If no name contains `query`, keep the first listings, so that it can match their weapons.
    """
    normalized_query, listings = normalize_name(query), list(listings)
    matches = [listing for listing in listings if normalized_query in listing.key]
    matches.sort(key=lambda listing: not listing.key.startswith(normalized_query))
    return (matches or listings)[: 10 * MAX_OPTION_COUNT]


async def _list_design_candidates(
    context: InteractionContext, player_view: PlayerView
) -> Candidates:
    placements = DEPLOY_PANEL.get_placements(
        await load_latest_draft(context, player_view, DEPLOY_PANEL)
    )
    view = (await load_force_sources(context, player_view, DEPLOY_PANEL)).view
    remaining_tons, notes = (
        get_remaining_tons(view, placements),
        force_selection.format_reserve_notes(view, placements),
    )
    return [
        (
            f"{listing.name}{notes.get(listing.name, '')} · {listing.tons} t"
            f"{'' if remaining_tons is None else f', leaves {remaining_tons - listing.tons}'} · "
            f"{listing.battle_value:,} BV · {listing.armament}",
            listing.name,
        )
        for listing in filter_listings(
            force_selection.list_affordable_designs(view, placements),
            context.interaction.namespace.design or "",
        )
    ]


async def _list_picked_candidates(
    context: InteractionContext, player_view: PlayerView
) -> Candidates:
    placements = DEPLOY_PANEL.get_placements(
        await load_latest_draft(context, player_view, DEPLOY_PANEL)
    )
    return _list_mech_candidates(player_view.view, create_mechs(player_view.view, placements))


async def _list_free_hex_candidates(
    context: InteractionContext, player_view: PlayerView
) -> Candidates:
    view, placements = (
        player_view.view,
        DEPLOY_PANEL.get_placements(await load_latest_draft(context, player_view, DEPLOY_PANEL)),
    )
    free_hexes = sorted(get_deployment_hexes(view) - {placement.hex for placement in placements})
    return [
        (f"{view.board.format_hex(hex)} · {view.board[hex].name}", view.board.format_hex(hex))
        for hex in free_hexes
    ]


complete_plannable_mech, complete_enemy_mech = (
    create_completer(_list_plannable_candidates, None),
    create_completer(_list_enemy_candidates, DecisionKind.FAULTS),
)
complete_any_mech = create_completer(_list_survivor_candidates, None)
complete_design, complete_picked_mech = (
    create_completer(_list_design_candidates, DecisionKind.DEPLOY),
    create_completer(_list_picked_candidates, DecisionKind.DEPLOY),
)
complete_free_hex = create_completer(_list_free_hex_candidates, DecisionKind.DEPLOY)
