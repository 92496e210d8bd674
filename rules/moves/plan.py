"""Validation of a complete move: steps, a jump, a charge or death from above, or an ejection."""

from dataclasses import dataclass, replace

from rules import revisions
from rules.attacks.weapon_plan import check_target
from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.events import Hazard
from rules.mech import Ban, Blow, Mech, Mode, Ram
from rules.moves.jumping import apply_jump, check_jump, plan_landing
from rules.moves.masc import MIN_EXPLICIT_MASC_TARGET, can_use_masc, get_masc_target, set_masc
from rules.moves.points import get_available_mp, get_step_cost, get_step_rejection
from rules.moves.steps import (
    InsufficientMpError,
    Move,
    PlannedStep,
    Step,
    begin_move,
    get_remaining_mp,
    trace_steps,
)
from rules.piloting import get_piloting_target, list_landing_hazards, list_running_hazards


@dataclass(frozen=True, slots=True)
class MovePlan:
    """A legal move. `end` is the 'Mech after it, if all of the piloting `rolls` succeed."""

    move: Move
    end: Mech
    planned_steps: tuple[PlannedStep, ...] = ()
    rolls: tuple[tuple[Hazard, int], ...] = ()
    masc_target: int | None = None  # of the roll before its first step, if it needs MASC

    @property
    def mode(self) -> Mode:
        return self.end.activity.mode


def plan_move(battlefield: Battlefield, move: Move) -> MovePlan:
    """Plan `move`, which may continue one interrupted by a fall, or raise `IllegalOrder`."""
    mech = battlefield[move.mech]
    has_started = mech.activity.mode is not Mode.STAND
    jumping = move.is_jump
    if mech.destroyed:
        raise IllegalOrder(f"{mech} is destroyed, so it cannot move.")
    if move.eject:
        _check_ejection(battlefield, mech, move)
        return MovePlan(move, mech)
    if not (move.steps or move.ram or jumping):
        return (
            _plan_ground_move(battlefield, mech, mech.activity.mode, move)
            if has_started
            else _plan_stand_still(mech, move)
        )
    if mech.immobile:
        reason = "is shut down" if mech.shut_down else "has an unconscious pilot"
        eject_hint = "" if mech.unconscious or mech.limits.no_ejection else " or eject"
        raise IllegalOrder(f"{mech} {reason}, so it can only stand still{eject_hint}.")
    if has_started and (jumping or move.ram or move.mode not in (None, mech.activity.mode)):
        raise IllegalOrder(
            f"{mech} fell during a {mech.activity.mode}, and can only go on with it."
        )
    if jumping:
        return _plan_jump(battlefield, mech, move)
    if has_started or move.mode:
        return _plan_ground_move(battlefield, mech, move.mode or mech.activity.mode, move)
    return _plan_walk_or_run(battlefield, mech, move)


def _plan_stand_still(mech: Mech, move: Move) -> MovePlan:
    return MovePlan(move, replace(mech, trail=()))


def _plan_walk_or_run(battlefield: Battlefield, mech: Mech, move: Move) -> MovePlan:
    try:
        return _plan_ground_move(battlefield, mech, Mode.WALK, move)
    except IllegalOrder as walk_error:
        try:
            return _plan_ground_move(battlefield, mech, Mode.RUN, move)
        except IllegalOrder as run_error:
            if isinstance(walk_error, InsufficientMpError) and isinstance(
                run_error, InsufficientMpError
            ):
                message = (
                    f"{str(walk_error).rstrip('.')} and "
                    f"{get_available_mp(battlefield, mech, Mode.RUN)} at a run."
                )
                raise InsufficientMpError(message) from None
            is_same_error = str(walk_error) == str(run_error)
            raise IllegalOrder(
                str(walk_error) if is_same_error else f"{walk_error} {run_error}"
            ) from None


def _plan_ground_move(battlefield: Battlefield, mech: Mech, mode: Mode, move: Move) -> MovePlan:
    """Plan `move` in `mode`, using MASC only if its steps need the extra MP."""
    if not can_use_masc(mech):
        return _plan_steps(battlefield, mech, mode, move)
    try:
        return _plan_steps(battlefield, set_masc(mech, False), mode, move)
    except InsufficientMpError as error:
        if mode is not Mode.RUN:
            raise
        plan, target = _plan_steps(battlefield, set_masc(mech), mode, move), get_masc_target(mech)
        if target >= MIN_EXPLICIT_MASC_TARGET and not (move.masc or mech.activity.masc):
            hint = f"MASC would do it on {target}+, if you order that from Other moves."
            raise IllegalOrder(f"{error} {hint}") from None
        return replace(plan, masc_target=target)


def _plan_steps(battlefield: Battlefield, mech: Mech, mode: Mode, move: Move) -> MovePlan:
    if mode is Mode.STAND:
        raise IllegalOrder(f"Standing still allows no steps, not even a turn: {mech} must walk.")
    planned_steps = trace_steps(battlefield, mech, mode, move)
    end = planned_steps[-1].mech if planned_steps else begin_move(mech, mode)
    hazards = [planned_step.hazard for planned_step in planned_steps if planned_step.hazard]
    if needs_running_roll(end) and Step.EXIT not in move.steps:
        hazards += list_running_hazards(end)
    if move.ram:
        end = _declare_charge(battlefield, mech, end, move, battlefield[move.ram])
    return MovePlan(move, end, tuple(planned_steps), _list_piloting_rolls(mech, hazards))


def needs_running_roll(mech: Mech) -> bool:
    return mech.activity.mode is Mode.RUN and not mech.prone


def _list_piloting_rolls(mech: Mech, hazards: list[Hazard]) -> tuple[tuple[Hazard, int], ...]:
    return tuple((hazard, get_piloting_target(mech, hazard)) for hazard in hazards)


def _plan_jump(battlefield: Battlefield, mech: Mech, move: Move) -> MovePlan:
    if move.steps or move.mode not in (None, Mode.JUMP):
        raise IllegalOrder("A jump is given as a hex to land in, not as steps.")
    if move.ram:
        return MovePlan(move, _declare_dfa(battlefield, mech, move, battlefield[move.ram]))
    if move.landing is None:
        raise IllegalOrder(f"Name the hex that {mech} should jump to.")
    end = plan_landing(battlefield, mech, move.landing, move.facing)
    return MovePlan(
        move,
        end,
        rolls=_list_piloting_rolls(mech, list_landing_hazards(mech, battlefield.get_depth(end))),
    )


def _check_ejection(battlefield: Battlefield, mech: Mech, move: Move) -> None:
    if mech.limits.no_ejection:
        raise IllegalOrder(f"{mech.limits.who} may not eject.")
    if move.steps or move.landing or move.ram or mech.activity.mode is not Mode.STAND:
        raise IllegalOrder("Ejecting takes the place of a 'Mech's whole move.")
    if mech.unconscious:
        raise IllegalOrder(f"{mech}'s pilot is unconscious, and cannot eject.")
    if battlefield.is_submerged(mech):
        raise IllegalOrder(f"{mech} is under water, so its pilot cannot eject.")


def check_rammable(battlefield: Battlefield, mech: Mech, target: Mech) -> None:
    """Raise `IllegalOrder` if `target` is invalid for a charge or death from above by `mech`."""
    if mech.limits.no_ramming:
        raise IllegalOrder(f"{mech.limits.who} may not charge or make a death from above attack.")
    if Ban.PHYSICAL in mech.modifiers.bans:
        raise IllegalOrder(f"The scenario bars {mech} from physical attacks for now.")
    check_target(battlefield, mech, target)
    if not (target.activity.moved or target.immobile or battlefield.is_plotted):
        raise IllegalOrder(f"{target} has yet to move. Only a 'Mech that has moved can be rammed.")
    if target.activity.ram:
        raise IllegalOrder(
            f"{target} is making a {target.activity.ram.blow}, so it cannot be rammed."
        )
    for other in battlefield.survivors:
        if other.activity.ram and other.activity.ram.target in (target.tag, mech.tag):
            victim = battlefield[other.activity.ram.target]
            raise IllegalOrder(f"{victim} is already the target of a {other.activity.ram.blow}.")


def _declare_charge(
    battlefield: Battlefield, start: Mech, end: Mech, move: Move, target: Mech
) -> Mech:
    check_rammable(battlefield, start, target)
    if not set(move.steps) <= {Step.UP, Step.FORWARD, Step.LEFT, Step.RIGHT}:
        raise IllegalOrder("A charging 'Mech only goes forward, and does not drop prone.")
    if end.prone or (start.prone and not revisions.get_active_revision().may_stand_and_charge):
        raise IllegalOrder(f"{start} is prone, and must be standing to charge.")
    if target.prone:
        raise IllegalOrder(f"{target} is prone, so it cannot be charged.")
    if end.hex.get_neighbour(end.facing) != target.hex:
        raise IllegalOrder(f"A charge must end next to {target}, facing it.")
    origin, destination = battlefield.board[end.hex], battlefield.board[target.hex]
    reason = get_step_rejection(
        origin, destination, end.activity.mode is Mode.RUN, False, end.facing
    )
    if abs(origin.floor - destination.floor) > 1:
        reason = "it is more than one level above or below"
    elif get_step_cost(origin, destination, end.facing) > get_remaining_mp(battlefield, end):
        reason = reason or f"it has too few MP left at a {end.activity.mode} to enter its hex"
    if reason:
        raise IllegalOrder(f"{start} cannot charge {target}: {reason}.")
    ram = Ram(Blow.CHARGE, target.tag, end.hex, target.hex, veer=move.veer)
    return replace(end, activity=replace(end.activity, ram=ram))


def _declare_dfa(battlefield: Battlefield, mech: Mech, move: Move, target: Mech) -> Mech:
    check_rammable(battlefield, mech, target)
    approaches = check_jump(battlefield, mech, target.hex)
    if not approaches:  # in a plan for next turn, made while one of the two is in mid-air
        raise IllegalOrder(f"{mech} and {target} are in one hex, so it has no jump to make.")
    approach_hex = move.via or min(approaches)
    if approach_hex not in approaches:
        labels = ", ".join(map(battlefield.board.format_hex, sorted(approaches)))
        raise IllegalOrder(f"{mech} can come down on {target} from: {labels}.")
    end = apply_jump(
        mech,
        mech.hex.get_range_to(target.hex),
        approach_hex,
        approach_hex.get_facing_to(target.hex),
    )
    return replace(
        end, activity=replace(end.activity, ram=Ram(Blow.DFA, target.tag, approach_hex, target.hex))
    )
