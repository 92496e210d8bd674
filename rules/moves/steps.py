"""Move orders, and the validation of their steps. Nothing here rolls, so previews use it too."""

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.events import Hazard
from rules.hexes import Facing, Hex
from rules.mech import Ban, Mech, Mode, Switch
from rules.moves.points import (
    STAND_MP,
    get_available_mp,
    get_movement_heat,
    get_stand_rejection,
    get_step_cost,
    get_step_hazard,
    get_step_rejection,
    get_walk_mp,
)


class InsufficientMpError(IllegalOrder):
    """A move that would be legal with more MP."""


class Step(StrEnum):
    FORWARD = "F"
    BACKWARD = "B"
    LEFT = "L"
    RIGHT = "R"
    DOWN = "D"  # drop prone
    UP = "U"  # try to stand
    EXIT = "X"  # leave the map from an edge hex


@dataclass(frozen=True, slots=True)
class Move:
    """One 'Mech's move. With only `mech` given, it stands still."""

    mech: str
    mode: Mode | None = None  # None: walk if that is legal, or else run
    steps: tuple[Step, ...] = ()
    landing: Hex | None = None  # of a jump
    facing: Facing | None = None  # on landing or on standing up; None keeps it
    ram: str | None = None  # the target of a charge or, in a jump, a death from above
    via: Hex | None = None  # the last hex before a death from above's target
    veer: int = 0  # after a missed charge: -1 front-left, 1 front-right, 0 the safer
    eject: bool = False
    will_dodge: bool = False  # try to dodge a domino this turn
    unattended: bool = False  # use the defaults after a fall instead of asking the player
    masc: bool = False  # use MASC if the steps need it, at any target number
    stealth: Switch | None = None  # standing orders. None leaves one as it is
    ams: Switch | None = None

    @property
    def is_jump(self) -> bool:
        return self.mode is Mode.JUMP or self.landing is not None

    @property
    def leaves_play(self) -> bool:
        return self.eject or Step.EXIT in self.steps


@dataclass(frozen=True, slots=True)
class PlannedStep:
    """A step, and the 'Mech after it if its piloting roll succeeds."""

    step: Step
    mech: Mech
    hazard: Hazard | None = None
    drop: int = 0  # the levels that it would fall


def begin_move(mech: Mech, mode: Mode) -> Mech:
    """Return `mech` with `mode` and its heat applied, unless it already has that mode."""
    if mech.activity.mode is mode:
        return mech
    heat = mech.activity.heat + get_movement_heat(mode)
    return replace(mech, trail=(mech.hex,), activity=replace(mech.activity, mode=mode, heat=heat))


def get_remaining_mp(battlefield: Battlefield, mech: Mech) -> int:
    return max(0, get_available_mp(battlefield, mech, mech.activity.mode) - mech.activity.mp_spent)


def get_entry_rejection(battlefield: Battlefield, mech: Mech, hex: Hex) -> str | None:
    """Return the reason, other than terrain, that `mech` may not enter `hex`, or None."""
    if hex not in battlefield.board:
        return "that is off the map"
    if mech.limits.no_edge and battlefield.board.is_edge(hex):
        return f"{mech.limits.who_mid_sentence} may not enter an edge hex"
    other = battlefield.get_occupant(hex, excluded_tag=mech.tag)
    if other and other.controller != mech.controller:
        return f"{other} is in the way"
    return None


def is_minimum_move(battlefield: Battlefield, mech: Mech, steps: tuple[Step, ...]) -> bool:
    """Return whether `steps` is a single forward step that costs more than `mech`'s walking MP."""
    ahead = mech.hex.get_neighbour(mech.facing)
    if (
        steps != (Step.FORWARD,)
        or mech.prone
        or mech.activity.mp_spent
        or ahead not in battlefield.board
    ):
        return False
    return (
        1
        <= get_walk_mp(mech)
        < get_step_cost(battlefield.board[mech.hex], battlefield.board[ahead], mech.facing)
    )


def plan_step(
    battlefield: Battlefield,
    mech: Mech,
    step: Step,
    facing: Facing | None = None,
    is_minimum: bool = False,
) -> PlannedStep:
    """Plan `step` in `mech`'s current mode, or raise `IllegalOrder`. MP limits are not checked."""
    if step is Step.UP:
        return _plan_stand(mech, facing)
    if step in (Step.LEFT, Step.RIGHT):
        turned = mech.facing.rotate_by(1 if step is Step.RIGHT else -1)
        return PlannedStep(step, _spend_mp(mech, 1, facing=turned))
    if mech.prone:
        raise IllegalOrder(f"{mech} is prone: it can only turn, or try to stand (step U).")
    if step is Step.DOWN:
        check_hex_empty(battlefield, mech, "drop prone")
        return PlannedStep(step, _spend_mp(mech, 1, prone=True))
    if step is Step.EXIT:
        if mech.limits.no_edge:
            raise IllegalOrder(f"{mech.limits.who} may not move off the board.")
        if Ban.LEAVING in mech.modifiers.bans:
            raise IllegalOrder(f"The scenario bars {mech} from leaving the board.")
        if not battlefield.board.is_edge(mech.hex):
            raise IllegalOrder(f"{mech} can leave the map only from an edge hex.")
        return PlannedStep(step, _spend_mp(mech, 1))
    return _plan_hex_entry(battlefield, mech, step, is_minimum)


def _spend_mp(mech: Mech, mp: int, **changes: Any) -> Mech:
    return replace(
        mech, activity=replace(mech.activity, mp_spent=mech.activity.mp_spent + mp), **changes
    )


def _plan_stand(mech: Mech, facing: Facing | None) -> PlannedStep:
    if reason := get_stand_rejection(mech) if mech.prone else "it is not prone":
        raise IllegalOrder(f"{mech} cannot stand up: {reason}.")
    if mech.leg_count == 1 and mech.activity.mode is not Mode.RUN:
        raise IllegalOrder(f"{mech} has one leg, so standing up counts as running.")
    standing = replace(
        mech,
        prone=False,
        facing=mech.facing if facing is None else facing,
        activity=replace(mech.activity, heat=mech.activity.heat + 1),
    )
    return PlannedStep(Step.UP, _spend_mp(standing, get_stand_cost(mech)), Hazard.STANDING)


def get_stand_cost(mech: Mech) -> int:
    """Return the MP cost of standing up. A one-legged `mech` pays its only MP."""
    return STAND_MP if mech.leg_count == 2 else 1


def _plan_hex_entry(
    battlefield: Battlefield, mech: Mech, step: Step, is_minimum: bool
) -> PlannedStep:
    board, backward = battlefield.board, step is Step.BACKWARD
    direction = mech.facing.rotate_by(3 * backward)
    destination = mech.hex.get_neighbour(direction)
    if destination not in board:
        exit_hint = "" if mech.limits.no_edge else " To leave it for good, end with step X."
        raise IllegalOrder(
            f"{mech} would step off the map from {board.format_hex(mech.hex)}.{exit_hint}"
        )
    running = mech.activity.mode is Mode.RUN and not is_minimum
    origin_tile, destination_tile = board[mech.hex], board[destination]
    reason = get_entry_rejection(battlefield, mech, destination) or get_step_rejection(
        origin_tile, destination_tile, running, backward, direction
    )
    if reason:
        raise IllegalOrder(
            f"{mech} cannot step from {board.format_hex(mech.hex)} to "
            f"{board.format_hex(destination)}: {reason}."
        )
    hex_count = mech.activity.hexes_moved + 1 if backward == mech.activity.backing else 1
    mp = mech.activity.mp_spent + get_step_cost(origin_tile, destination_tile, direction)
    activity = replace(mech.activity, hexes_moved=hex_count, backing=backward, mp_spent=mp)
    return PlannedStep(
        step,
        replace(mech, hex=destination, activity=activity, trail=(*mech.trail, destination)),
        get_step_hazard(origin_tile, destination_tile, direction),
        max(0, origin_tile.floor - destination_tile.floor) if destination_tile.depth else 0,
    )


def check_hex_empty(battlefield: Battlefield, mech: Mech, action: str) -> None:
    if other := battlefield.get_occupant(mech.hex, excluded_tag=mech.tag):
        raise IllegalOrder(
            f"{mech} cannot {action} in {battlefield.board.format_hex(mech.hex)}: {other} is there."
        )


def _check_one_legged_run(mech: Mech, steps: tuple[Step, ...], is_minimum: bool) -> None:
    """Raise `IllegalOrder` unless `steps` only stand up or make the minimum move."""
    if mech.prone and steps[:1] == (Step.UP,) and len(steps) > 1:
        raise IllegalOrder(f"{mech} has lost a leg, so standing up (step U) is its whole move.")
    if not (is_minimum or steps == (Step.UP,)):
        raise IllegalOrder(f"{mech} has lost a leg, so it cannot run.")


def trace_steps(battlefield: Battlefield, mech: Mech, mode: Mode, move: Move) -> list[PlannedStep]:
    """Plan each step of `move` as a walk or run in `mode`, or raise `IllegalOrder`."""
    is_minimum = mode is Mode.RUN and is_minimum_move(battlefield, mech, move.steps)
    if Step.EXIT in move.steps[:-1]:
        raise IllegalOrder("Leaving the map (X) must be the last step.")
    if mode is Mode.RUN and mech.leg_count < 2 and (move.steps or move.ram):
        _check_one_legged_run(mech, move.steps, is_minimum)
    planned_steps: list[PlannedStep] = []
    mech = begin_move(mech, mode)
    for step in move.steps:
        planned_steps.append(plan_step(battlefield, mech, step, move.facing, is_minimum))
        mech = planned_steps[-1].mech
    available = get_available_mp(battlefield, mech, mode)
    if move.steps and mech.activity.mp_spent > available and not is_minimum:
        raise InsufficientMpError(
            f"That takes {mech.activity.mp_spent} MP, and {mech} has {available} at a {mode}."
        )
    if Step.EXIT not in move.steps:
        check_hex_empty(battlefield, mech, "stop")
    return planned_steps
