"""Move options for the panel's selects, and parsing of slash command move arguments."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from rules.battlefield import Battlefield
from rules.equipment.systems import Armor
from rules.errors import IllegalOrder
from rules.formatting import format_list
from rules.hexes import FACINGS, Facing, Hex
from rules.mech import Mech, Mode, Switch
from rules.moves.plan import plan_move
from rules.moves.points import get_jump_mp, get_stand_rejection, get_walk_mp
from rules.moves.reach import (
    find_charge,
    find_move,
    find_moves_to,
    is_legal,
    list_available_modes,
    make_turn_in_place,
)
from rules.moves.steps import Move, Step
from rules.notation import parse_steps, resolve_hex, split_facing


def get_immobility_reason(battlefield: Battlefield, mech: Mech) -> str | None:
    """Return why `mech` cannot leave its hex this turn, or None if it can."""
    if mech.immobile:
        return "it is shut down" if mech.shut_down else "its pilot is unconscious"
    if mech.prone and (reason := get_stand_rejection(mech)):
        return f"it cannot stand up, because {reason}"
    return None if get_walk_mp(mech) or get_jump_mp(battlefield, mech) else "it has no MP"


def list_restriction_lines(mech: Mech) -> list[str]:
    """Return a line listing the moves that `mech.limits` forbids, or [] if there are none."""
    limits = mech.limits
    forbidden = ["charge", "make a death from above"] * limits.no_ramming
    forbidden += ["eject"] * limits.no_ejection
    forbidden += ["enter an edge hex", "leave the map"] * limits.no_edge
    return [f"-# {limits.who} may not {format_list(forbidden, 'or')}."] if forbidden else []


def list_move_endings(battlefield: Battlefield, mech: Mech, move: Move | None) -> dict[str, Move]:
    """Return a move to the destination of `move` for each legal mode and facing."""
    plan = plan_move(battlefield, move) if move else None
    if plan and (plan.move.leaves_play or plan.end.activity.ram):
        return {}
    destination = plan.end.hex if plan else mech.hex
    moves_by_key: dict[str, Move] = {}
    for mode in list_available_modes(mech):
        # Omit a run that a walk can match: it only adds heat and a to-hit penalty. A prone 'Mech
        # may need the MP.
        skips_walkable = mode is Mode.RUN and not mech.prone
        facings = [
            facing
            for facing in FACINGS
            if not (skips_walkable and f"{Mode.WALK} {facing.name}" in moves_by_key)
        ]
        moves = find_moves_to(battlefield, mech, destination, mode) if facings else {}
        for facing in facings:
            if facing in moves and (moves[facing].steps or moves[facing].landing):
                moves_by_key[f"{mode} {facing.name}"] = moves[facing]
    return moves_by_key


def list_special_moves(battlefield: Battlefield, mech: Mech, move: Move | None) -> dict[str, Move]:
    """Return the legal moves of `mech` other than going to a hex, by option label."""
    tag = mech.tag
    moves_by_label = {"Stay prone" if mech.prone else "Stand still": Move(tag)}
    moves_by_label |= {"Stand up": Move(tag, steps=(Step.UP,))}
    for facing in FACINGS if mech.prone else ():
        if facing is not mech.facing:
            moves_by_label[f"Turn to {facing.name}, staying prone"] = make_turn_in_place(
                mech, facing
            )
    for target in battlefield.list_targets(mech):
        if mech.hex.get_range_to(target.hex) <= max(mech.design.run, mech.design.jump):
            with suppress(IllegalOrder):
                moves_by_label[f"Charge {target}"] = find_charge(battlefield, mech, target)
            moves_by_label[f"Death from above on {target}"] = Move(tag, Mode.JUMP, ram=target.tag)
    ground_move = move if move and move.steps else Move(tag)
    label_suffix = " after that" if ground_move.steps else ""
    for name, step in (("Drop prone", Step.DOWN), ("Leave the map", Step.EXIT)):
        moves_by_label[name + label_suffix] = replace(
            ground_move, mode=None, steps=(*ground_move.steps, step)
        )
    moves_by_label["Eject"] = Move(tag, eject=True)
    return {name: move for name, move in moves_by_label.items() if is_legal(battlefield, move)}


def find_move_facing_enemy(battlefield: Battlefield, mech: Mech, destination: Hex) -> Move:
    """Return the default move to `destination`, turned toward the nearest enemy.

    The facing is the closest that the move's mode allows.
    """
    default_move = find_move(battlefield, mech, destination)
    enemy_hexes = (other.hex for other in battlefield.list_enemies(mech))
    nearest = min(enemy_hexes, key=destination.get_range_to, default=destination)
    moves = find_moves_to(battlefield, mech, destination, default_move.mode or Mode.WALK)
    return (
        default_move
        if nearest == destination or not moves
        else moves[min(moves, key=destination.get_facing_to(nearest).count_turns_to)]
    )


def describe_hex(
    battlefield: Battlefield, mech: Mech, reach: Mapping[Mode, Collection[Hex]], hex: Hex
) -> str:
    """Return the modes that reach `hex`, its terrain and level, and the nearest enemy."""
    tile, enemies = battlefield.board[hex], battlefield.list_enemies(mech)
    parts = [" or ".join(mode for mode in reach if hex in reach[mode]), tile.name]
    parts += [f"level {tile.level}"] if tile.level else []
    if nearest_enemy := min(enemies, key=lambda other: hex.get_range_to(other.hex), default=None):
        parts.append(f"{hex.get_range_to(nearest_enemy.hex)} from {nearest_enemy}")
    return " · ".join(filter(None, parts))


@dataclass(frozen=True, slots=True)
class MoveArguments:
    """A typed move: a destination, steps or only a facing. With none, the 'Mech stands still."""

    destination: str | None = None
    steps: str | None = None
    facing: Facing | None = None
    mode: Mode | None = None

    def to_move(self, battlefield: Battlefield, mech: Mech) -> Move:
        if self.destination and self.steps:
            raise IllegalOrder("Give a destination or steps, not both.")
        if self.steps:
            steps = parse_steps(self.steps)
            if self.facing is not None and Step.UP not in steps:
                raise IllegalOrder("With steps, turn by L and R. A facing is only for standing up.")
            return Move(mech.tag, self.mode, steps, facing=self.facing)
        if self.destination:
            text, parsed_facing = split_facing(self.destination)
            facing = parsed_facing if self.facing is None else self.facing
            return resolve_hex(
                battlefield.board,
                text,
                lambda hex: find_move(battlefield, mech, hex, facing, self.mode),
            )
        if self.facing is not None or self.mode is Mode.JUMP:
            return find_move(battlefield, mech, mech.hex, self.facing, self.mode)
        if self.mode in (Mode.WALK, Mode.RUN):
            raise IllegalOrder(f"Where should {mech} {self.mode}? Give `to` or `steps`.")
        return Move(mech.tag)


def list_equipment_orders(mech: Mech, move: Move) -> dict[str, Move]:
    """Return `move` with each available stealth or anti-missile order, by option label."""
    moves_by_label: dict[str, Move] = {}
    if mech.design.systems.armor is Armor.STEALTH:
        other_switches = (
            switch for switch in Switch if switch is not (move.stealth or mech.gear.stealth_order)
        )
        moves_by_label |= {
            f"Stealth armor: {switch}": replace(move, stealth=switch) for switch in other_switches
        }
    if mech.design.anti_missile_systems:
        new_switch = Switch.ON if (move.ams or mech.gear.ams_order) is Switch.OFF else Switch.OFF
        moves_by_label[f"Anti-missile system: {new_switch}"] = replace(move, ams=new_switch)
    return moves_by_label
