"""The order in which 'Mechs act in a phase where the sides alternate."""

from collections.abc import Callable, Sequence

from rules.errors import IllegalOrder
from rules.initiative import get_next_sides
from rules.mech import Mech
from scenarios.model.state import Decision, DecisionKind
from scenarios.model.view import View
from scenarios.phases.sealing import group_tags_by_commander
lazy from scenarios.engine.match_context import MatchContext


class MechNotInDecisionError(IllegalOrder):
    """The order names the 'Mech `tag`, which is not part of the viewer's decision."""

    def __init__(self, message: str, tag: str = "") -> None:
        super().__init__(message)
        self.tag = tag


def select_eligible_mechs(game: MatchContext, pending_mechs: Sequence[Mech]) -> list[Mech]:
    """Return the `pending_mechs` of the side that acts next.

    Call `pop_pending_side` after one of them has acted.
    """
    counts = [sum(mech.controller == side for mech in pending_mechs) for side in (0, 1)]
    pending_sides = tuple(side for side in game.state.pending_sides if counts[side])
    pending_sides = pending_sides or get_next_sides(counts, game.state.initiative)
    game.update_state(pending_sides=pending_sides)
    return [mech for mech in pending_mechs if mech.controller == pending_sides[0]]


def create_turn_decisions(
    view: View,
    decision_kind: DecisionKind,
    eligible: Sequence[Mech],
    has_choice: Callable[[Mech], bool],
) -> list[Decision]:
    """Return a decision for each seat that commands an `eligible` 'Mech with a choice.

    The first of those players to act takes the side's turn.
    """
    return [
        Decision(seat, decision_kind, tags)
        for seat, tags in group_tags_by_commander(view, eligible).items()
        if any(has_choice(view.battlefield[tag]) for tag in tags)
    ]


def pop_pending_side(game: MatchContext) -> None:
    game.update_state(pending_sides=game.state.pending_sides[1:])


def check_mech_in_decision(view: View, tag: str, default_reason: str) -> None:
    """Raise `MechNotInDecisionError` unless `tag` is part of `view.decision`.

    `default_reason` is used in the message if the viewer does command the 'Mech.
    """
    assert view.decision
    if tag not in view.decision.mechs:
        allowed_text = ", ".join(str(view.battlefield[other]) for other in view.decision.mechs)
        reason = get_command_rejection_reason(view, view.battlefield[tag]) or default_reason
        message = f"{view.battlefield[tag]} {reason}. You can give this order to: {allowed_text}."
        raise MechNotInDecisionError(message, tag)


def get_command_rejection_reason(view: View, mech: Mech) -> str | None:
    """Return why the viewer cannot command `mech`, or None if they can."""
    if mech.destroyed:
        return "is destroyed"
    if mech.controller != view.side:
        return (
            f"is {'possessed' if mech.limits.who else 'under enemy command'} this turn"
            if mech.side == view.side
            else "is not yours to command"
        )
    if not view.can_command(mech):
        return "is your teammate's. If they are late, or ask you to, you can stand in under Team"
    return None
