"""Leaving a team, and conceding for one."""

from rules.errors import IllegalOrder
from scenarios.model.events import PlayerLeft
from scenarios.model.orders import Leave
from scenarios.model.plans import Plans
from scenarios.model.state import DecisionKind
from scenarios.model.view import PER_PLAYER_DECISION_KINDS, View
from scenarios.phases.sealing import group_tags_by_commander
lazy from scenarios.engine.match_context import MatchContext


def check_concession(view: View) -> None:
    if not view.is_captain:
        raise IllegalOrder("Only your captain concedes for the team. You can leave it under Team.")


def check_leave(view: View, order: Leave) -> None:
    assert view.seat is not None
    if not (teammates := view.seating.list_teammates(view.seat)):
        raise IllegalOrder("You have no teammate to take your 'Mechs. /concede ends the match.")
    if order.heir not in teammates:
        raise IllegalOrder("Hand your 'Mechs to one of your teammates.")


def _group_survivors_by_commander(game: MatchContext) -> dict[int, tuple[str, ...]]:
    return group_tags_by_commander(game.get_view(), game.battlefield.survivors)


def perform_leave(game: MatchContext, seat: int, order: Leave) -> None:
    """Remove `seat` from its team, and transfer its 'Mechs to `order.heir`.

    Players whose 'Mechs or budget share changed must give their sealed orders again.
    """
    before, teams = _group_survivors_by_commander(game), game.config.teams
    game.update_state(left=(*game.state.left, (seat, order.heir)))
    game.emit_event(PlayerLeft(seat, order.heir))
    after = _group_survivors_by_commander(game)
    changed_seats = {
        seat,
        *(other_seat for other_seat in after if after[other_seat] != before.get(other_seat)),
    }
    for secret in game.private_state.secrets:
        is_share = secret.decision_kind is DecisionKind.DEPLOY and teams[secret.seat] == teams[seat]
        if is_share or (
            secret.decision_kind in PER_PLAYER_DECISION_KINDS and secret.seat in changed_seats
        ):
            game.withdraw_secret(secret)
            game.update_plans(
                secret.seat, notice="A teammate has left, so give your sealed order again."
            )
    for other_seat in changed_seats:
        game.update_plans(other_seat, physicals=(), physicals_turn=0)
    game.set_plans(seat, Plans())
