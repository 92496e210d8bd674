"""Describe the last order of a sealed phase, which opens all the others.

That order has no commitment, so no event describes it.
"""

import json
from collections.abc import Sequence

from readmodels.match_info import PlayerView
from rules.events import Event, Moved
from rules.mech import Mode
from scenarios.model.events import PhaseBegan, SecretOpened
from scenarios.model.orders import PlotMoves
from scenarios.model.state import DecisionKind, Phase
from scenarios.serialization.codec import load_tagged

_ORDER_NAMES = {
    DecisionKind.DEPLOY: "force",
    DecisionKind.MOVE: "plot of moves",
    DecisionKind.FIRE: "weapon attacks",
    DecisionKind.PHYSICAL: "physical attacks",
}


def describe_opening_order(
    player_view: PlayerView, seat: int, events: Sequence[Event]
) -> str | None:
    """Return plain text for the order of `seat`, or None if `events` open no sealed orders."""
    match events:
        case [_, SecretOpened(secret=secret), *_] if secret.decision_kind in _ORDER_NAMES:
            decision_kind = secret.decision_kind
        case [PhaseBegan(phase=Phase.MOVEMENT), Moved(), *_] if (
            player_view.view.config.has_sealed_movement
        ):
            decision_kind = DecisionKind.MOVE  # no other player had a move to plot
        case _:
            return None
    name = f"{player_view.match_info.seats[seat].raw_name}'s {_ORDER_NAMES[decision_kind]}"
    moves = _list_own_moves(player_view, events) if decision_kind is DecisionKind.MOVE else []
    return f"{name} ({', '.join(moves)})" if moves else name


def _list_own_moves(player_view: PlayerView, events: Sequence[Event]) -> list[str]:
    """Return the moves in the first phase of `events` that are in no opened plot."""
    view, other_tags, ends = player_view.view, set[str](), {}
    for event in events[1:]:
        match event:
            case PhaseBegan():
                break
            case SecretOpened(secret=secret) if secret.decision_kind is DecisionKind.MOVE:
                plot = load_tagged(PlotMoves, json.loads(secret.text))
                other_tags.update(entry.move.mech for entry in plot.moves)
            case Moved() if event.mech not in other_tags and event.mode is not Mode.STAND:
                ends[event.mech] = event.path[-1]
    return [f"{view.battlefield[tag]} to {view.board.format_hex(end)}" for tag, end in ends.items()]
