"""Simultaneous secret orders, which are revealed together."""

from collections.abc import Iterable, Sequence

from rules.mech import Mech
from rules.revisions import get_active_revision
from scenarios.model.orders import Order
from scenarios.model.state import Decision, DecisionKind
from scenarios.model.view import View
lazy from scenarios.engine.match_context import MatchContext


def has_sealed(view: View, seat: int, decision_kind: DecisionKind) -> bool:
    return any(
        commitment.seat == seat and commitment.decision_kind is decision_kind
        for commitment in view.state.seals
    )


def group_tags_by_commander(view: View, mechs: Iterable[Mech]) -> dict[int, tuple[str, ...]]:
    """Return the tags of `mechs` by commanding seat, sorted by side."""
    seating, tags = view.seating, dict[int, tuple[str, ...]]()
    for mech in mechs:
        seat = seating.get_commander(mech)
        tags[seat] = (*tags.get(seat, ()), mech.tag)
    team_by_side = view.state.team_by_side
    return dict(
        sorted(tags.items(), key=lambda item: (team_by_side.index(seating.teams[item[0]]), item))
    )


def create_sealed_decisions(
    view: View, decision_kind: DecisionKind, mechs: Sequence[Mech]
) -> list[Decision]:
    return [
        Decision(seat, decision_kind, tags, answered=has_sealed(view, seat, decision_kind))
        for seat, tags in group_tags_by_commander(view, mechs).items()
    ]


def collect_sealed_order(game: MatchContext, seat: int, order: Order) -> dict[int, Order] | None:
    """Seal `order`, replacing any earlier order of `seat`, and return None.

    The last pending order is not sealed: reveal the others and return all orders by seat.
    """
    assert order.decision_kind
    sealed = game.get_sealed_values(order.decision_kind, Order)
    if all(decision.seat == seat for decision in game.get_view().pending_decisions):
        return reveal_sealed_orders(game, order.decision_kind) | {seat: order}
    indexes = [game.private_state.secrets.index(secret) for secret in sealed if secret.seat == seat]
    for secret in sealed:
        if secret.seat == seat:
            game.withdraw_secret(secret)
    game.seal_values(seat, order.decision_kind, order)
    if (
        indexes
        and order.decision_kind is DecisionKind.MOVE
        and get_active_revision().changed_plot_keeps_index
    ):
        *others, changed = game.private_state.secrets
        others.insert(indexes[0], changed)
        game.set_secrets(tuple(others))
    return None


def reveal_sealed_orders(game: MatchContext, decision_kind: DecisionKind) -> dict[int, Order]:
    """Reveal the orders for `decision_kind`, and return them by seat in sealing order."""
    sealed = game.get_sealed_values(decision_kind, Order)
    for secret in sealed:
        game.reveal_secret(secret)
    return {secret.seat: order for secret, order in sealed.items()}
