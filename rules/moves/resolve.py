"""Resolving a move, with its piloting rolls and falls."""

from dataclasses import replace

from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.displacement import displace_or_destroy, is_blocked, resolve_domino
from rules.equipment.electronics import apply_standing_orders
from rules.events import DroppedProne, Hazard, Moved, RamDeclared, StoodUp
from rules.hexes import Facing, Hex
from rules.mech import Fate, Mech, Mode
from rules.moves.blocked_moves import truncate_to_legal
from rules.moves.masc import roll_masc
from rules.moves.plan import MovePlan, needs_running_roll, plan_move
from rules.moves.reach import is_legal
from rules.moves.steps import Move, PlannedStep, Step, begin_move, get_remaining_mp
from rules.pending_rolls import resolve_pending_rolls
from rules.piloting import (
    get_piloting_target,
    list_running_hazards,
    resolve_fall,
    resolve_landing,
    roll_or_fall,
    roll_piloting,
)
from rules.revisions import get_active_revision

STAND_TARGET_LIMIT = 10
STAND_PILOT_HIT_LIMIT = 3
_HALTED = -1  # sentinel step index: a scenario ended the move


def resolve_move(battle: BattleContext, move: Move) -> None:
    """Resolve `move`. If the 'Mech falls and can continue, its `turn.moved` stays False."""
    plan = plan_move(battle.battlefield, move)
    tag = move.mech
    stop_index = None
    apply_standing_orders(battle, move)
    if plan.masc_target and not roll_masc(battle, tag):
        _handle_masc_failure(battle, move)
        return
    if move.eject:
        battle.destroy_mech(tag, Fate.EJECTED)
    elif plan.mode is Mode.JUMP:
        _resolve_jump(battle, plan)
    elif plan.mode is Mode.STAND:
        battle.update_mech(tag, trail=())
        battle.emit_event(Moved(tag, Mode.STAND, (plan.end.hex,), plan.end.facing, 0))
    else:
        stop_index = _resolve_steps(battle, plan)
    battle.update_activity(tag, will_dodge=move.will_dodge)
    resolve_pending_rolls(battle)
    if stop_index not in (None, _HALTED) and can_continue_move(battle.battlefield, battle[tag]):
        if move.unattended:
            resolve_move(
                battle, _make_default_continuation(battle.battlefield, plan, stop_index or 0)
            )
        return
    mech = battle.update_activity(tag, moved=True)
    if plan.end.activity.ram and stop_index != _HALTED and not (mech.prone or mech.destroyed):
        battle.update_activity(tag, ram=plan.end.activity.ram)
        battle.emit_event(
            RamDeclared(tag, plan.end.activity.ram.blow, plan.end.activity.ram.target)
        )


def _handle_masc_failure(battle: BattleContext, move: Move) -> None:
    """Leave the 'Mech running with all of `move`'s steps untaken, as after a fall."""
    battle.battlefield = battle.battlefield.replace_mech(
        mech := begin_move(battle[move.mech], Mode.RUN)
    )
    if not can_continue_move(battle.battlefield, mech):
        battle.update_activity(mech.tag, moved=True)
    elif move.unattended:
        remaining_move = replace(move, mode=None, ram=None, masc=False, stealth=None, ams=None)
        if mech.prone:
            steps = (Step.UP, *(step for step in move.steps if step is not Step.UP))
            remaining_move = replace(remaining_move, steps=steps if should_stand(mech) else ())
        resolve_move(
            battle,
            replace(
                truncate_to_legal(battle.battlefield, remaining_move, mech.hex), unattended=True
            ),
        )


def can_continue_move(battlefield: Battlefield, mech: Mech) -> bool:
    """Return whether `mech` can still turn or try to stand after a fall."""
    return not (mech.destroyed or mech.immobile) and any(
        is_legal(battlefield, Move(mech.tag, steps=(step,))) for step in (Step.LEFT, Step.UP)
    )


def _resolve_jump(battle: BattleContext, plan: MovePlan) -> None:
    end = replace(plan.end, gear=battle[plan.end.tag].gear)
    battle.battlefield = battle.battlefield.replace_mech(end)
    battle.emit_event(Moved(end.tag, Mode.JUMP, end.trail, end.facing, end.activity.mp_spent))
    if not end.airborne:
        resolve_landing(battle, end)


def _resolve_steps(battle: BattleContext, plan: MovePlan) -> int | None:
    """Resolve the steps of `plan`.

    Return the index of the step on which the 'Mech fell, `_HALTED`, or None if it took them all.
    """
    tag = plan.move.mech
    battle.battlefield = battle.battlefield.replace_mech(begin_move(battle[tag], plan.mode))
    segment = _MoveSegment(battle, tag)
    for index, planned_step in enumerate(plan.planned_steps):
        if planned_step.step in (Step.UP, Step.DOWN, Step.EXIT):
            segment.emit_moved()
        before = battle[tag]
        battle.battlefield = battle.battlefield.replace_mech(
            _apply_planned_step(before, planned_step.mech)
        )
        if planned_step.step is Step.DOWN:
            battle.emit_event(DroppedProne(tag))
        elif planned_step.step is Step.EXIT:
            battle.destroy_mech(tag, Fate.LEFT_MAP)
            return None
        elif planned_step.step is not Step.UP:
            segment.add_step()
        if planned_step.hazard:
            segment.emit_moved()
            if not _roll_step_hazard(battle, before, planned_step, planned_step.hazard):
                if planned_step.mech.hex != before.hex and battle.enter_hex(tag):
                    return _HALTED
                return index
        if planned_step.mech.hex != before.hex and battle.has_entry_effect(tag):
            segment.emit_moved()
            if _resolve_hex_entry(battle, tag, before.hex.get_facing_to(planned_step.mech.hex)):
                return _HALTED
            if get_active_revision().secret_rules_leave_no_trace:
                segment.retract_last_event()
    segment.emit_moved()
    if needs_running_roll(battle[tag]):
        for hazard in list_running_hazards(battle[tag]):
            roll_or_fall(battle, tag, hazard)
    return None


def _apply_planned_step(mech: Mech, planned: Mech) -> Mech:
    """Return `mech` with the position and activity of `planned`, keeping damage since planning."""
    activity = replace(
        planned.activity,
        imposed_heat=mech.activity.imposed_heat,
        critted=mech.activity.critted,
        masc_rolled=mech.activity.masc_rolled,
    )
    return replace(
        mech,
        hex=planned.hex,
        facing=planned.facing,
        prone=planned.prone,
        trail=planned.trail,
        activity=activity,
    )


def _resolve_hex_entry(battle: BattleContext, tag: str, direction: Facing) -> bool:
    """Apply the effects of the hex that `tag` entered. Return whether they end the move.

    A 'Mech that must stop in a friendly 'Mech's hex displaces it in `direction`.
    """
    controller, stops = battle[tag].controller, battle.enter_hex(tag)
    mech = battle[tag]
    if not (
        stops or mech.prone or mech.destroyed or mech.immobile or mech.controller != controller
    ):
        return False
    if not mech.destroyed and (
        friend := battle.battlefield.get_occupant(mech.hex, excluded_tag=tag)
    ):
        _resolve_stacking(battle, tag, friend, direction)
    return True


class _MoveSegment:
    """The steps taken since the last `Moved` event."""

    def __init__(self, battle: BattleContext, tag: str) -> None:
        self._battle, self._tag = battle, tag
        self._path: list[Hex] = [battle[tag].hex]
        self._has_unemitted_steps = False
        self._event_index: int | None = None  # of the latest `Moved` in `battle.events`

    def add_step(self) -> None:
        self._has_unemitted_steps = True
        if (hex := self._battle[self._tag].hex) != self._path[-1]:
            self._path.append(hex)

    def emit_moved(self) -> None:
        if self._has_unemitted_steps:
            mech = self._battle[self._tag]
            activity = mech.activity
            self._battle.emit_event(
                Moved(self._tag, activity.mode, tuple(self._path), mech.facing, activity.mp_spent)
            )
            self._path, self._has_unemitted_steps = [mech.hex], False
            self._event_index = len(self._battle.events) - 1

    def retract_last_event(self) -> None:
        """Remove the latest `Moved` if no event followed it: a split would reveal a hidden hex."""
        events = self._battle.events
        if self._event_index == len(events) - 1:
            moved = events.pop()
            assert isinstance(moved, Moved)
            self._path, self._has_unemitted_steps, self._event_index = list(moved.path), True, None


def _roll_step_hazard(
    battle: BattleContext, before: Mech, planned_step: PlannedStep, hazard: Hazard
) -> bool:
    """Roll for `hazard`, and resolve the fall on a failure. Return whether the roll passed."""
    tag = before.tag
    target = get_piloting_target(before, hazard)
    if roll_piloting(battle, tag, hazard, target):
        if planned_step.step is Step.UP:
            battle.emit_event(StoodUp(tag, planned_step.mech.facing))
        return True
    # The chosen facing applies only if the attempt to stand succeeds.
    battle.update_mech(tag, facing=before.facing)
    resolve_fall(battle, tag, target, planned_step.drop)
    friend = battle.battlefield.get_occupant(planned_step.mech.hex, excluded_tag=tag)
    if friend and not battle[tag].destroyed:
        _resolve_stacking(battle, tag, friend, before.hex.get_facing_to(friend.hex))
    return False


def _resolve_stacking(battle: BattleContext, tag: str, friend: Mech, direction: Facing) -> None:
    """Displace `friend` in `direction`. If a cliff blocks that, displace the 'Mech `tag` back."""
    if is_blocked(battle.battlefield, friend.hex, direction):
        displace_or_destroy(battle, tag, direction.rotate_by(3))
    else:
        resolve_domino(battle, friend.tag, direction)


def should_stand(mech: Mech) -> bool:
    """Return whether an unattended `mech` tries to stand after a fall."""
    return (
        get_piloting_target(mech) < STAND_TARGET_LIMIT and mech.pilot_hits < STAND_PILOT_HIT_LIMIT
    )


def _make_default_continuation(battlefield: Battlefield, plan: MovePlan, stop_index: int) -> Move:
    """Return the default move after a fall: stand, then follow `plan` as far as MP allow."""
    mech, last = battlefield[plan.move.mech], plan.planned_steps[stop_index].mech
    stop = Move(mech.tag, will_dodge=plan.move.will_dodge, unattended=True)
    if not should_stand(mech):
        return stop
    remaining_steps = plan.move.steps[stop_index + 1 :] if mech.hex == last.hex else ()
    # Every step costs at least 1 MP, which bounds the path length to try.
    for length in range(min(len(remaining_steps), get_remaining_mp(battlefield, mech)), -1, -1):
        move = replace(stop, steps=(Step.UP, *remaining_steps[:length]), facing=last.facing)
        if is_legal(battlefield, move):
            return move
    return stop
