"""Preview the battlefield for moves that are queued or plotted but not yet played."""

from collections.abc import Sequence
from dataclasses import replace

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.mech import Limits, Mech
from rules.moves.plan import plan_move
from scenarios.missions.modifiers import apply_modifiers
from scenarios.model.plans import QueuedMove
from scenarios.model.state import Phase
from scenarios.model.view import View
from scenarios.phases.turn_order import get_command_rejection_reason

ATTACK_PHASES = (Phase.WEAPONS, Phase.PHYSICAL)


def get_queue_turn(view: View) -> int:
    """Return the turn that a new queue is for: the next, once the viewer has moved."""
    if view.state.phase is Phase.DEPLOYMENT:
        return 1
    own_mechs = [mech for mech in view.battlefield.survivors if view.can_command(mech)]
    has_finished_moving = view.state.phase is Phase.MOVEMENT and all(
        mech.activity.moved for mech in own_mechs
    )
    return view.state.turn + (has_finished_moving or view.state.phase in ATTACK_PHASES)


def preview_queued_moves(view: View, queued: Sequence[QueuedMove] = ()) -> Battlefield:
    """Return the battlefield after the `queued` moves, assuming that nothing else happens.

    Raise `IllegalOrder` if any of them is illegal.
    """
    battlefield = view.battlefield
    if get_queue_turn(view) > view.state.turn:
        retained_tag = view.keepable_tag if view.plans.keep_choice else None
        battlefield = replace(
            battlefield,
            mechs=tuple(
                _advance_mech_turn(mech, mech.tag == retained_tag) for mech in battlefield.mechs
            ),
        )
        battlefield = apply_modifiers(view, battlefield)
    if view.config.has_sealed_movement:  # an unnecessary copy would invalidate memoized results
        battlefield = replace(battlefield, is_plotted=True)
    for entry in queued:
        mech = battlefield[entry.move.mech]
        if mech not in list_plannable_mechs(view, battlefield):
            plannable_text = ", ".join(map(str, list_plannable_mechs(view, battlefield)))
            raise IllegalOrder(
                f"You cannot plan a move for {mech} on turn {get_queue_turn(view)}: "
                f"it {get_command_rejection_reason(view, mech) or 'already has its move'}. "
                + (
                    f"Still to plan: {plannable_text}."
                    if plannable_text
                    else "You have no 'Mech left to plan for."
                )
            )
        if (mech.hex, mech.facing) != (entry.origin, entry.facing):
            raise IllegalOrder(f"{mech} is no longer where that move starts. Plan it again.")
        plan = plan_move(battlefield, entry.move)
        if plan.move.leaves_play and not battlefield.is_plotted:
            raise IllegalOrder("Ejecting and leaving the map cannot be queued. Wait for your move.")
        battlefield = battlefield.replace_mech(
            replace(plan.end, activity=replace(plan.end.activity, moved=True))
        )
    return battlefield


def _advance_mech_turn(mech: Mech, keeps_controller: bool) -> Mech:
    if keeps_controller or not mech.is_enemy_controlled:
        return mech.advance_turn()
    return replace(mech.advance_turn(), controller=mech.side, limits=Limits())


def list_plannable_mechs(view: View, battlefield: Battlefield) -> list[Mech]:
    """Return the 'Mechs for which the viewer can still queue a move."""
    return [
        mech for mech in battlefield.survivors if view.can_command(mech) and not mech.activity.moved
    ]


def convert_queue_to_plot(view: View) -> tuple[QueuedMove, ...]:
    """Return the viewer's queue for this turn as a sealed movement plot."""
    queue = view.plans.queue if view.plans.queue_turn == view.state.turn else ()
    surviving_entries = (
        entry for entry in queue if not view.battlefield[entry.move.mech].destroyed
    )
    return tuple(replace(entry, unless_within=0) for entry in surviving_entries)


def is_plotting(view: View) -> bool:
    return view.config.has_sealed_movement and view.state.phase is Phase.MOVEMENT
