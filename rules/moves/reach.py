"""Pathfinding: the hexes where a 'Mech can end its move, and the steps to each."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from dataclasses import field as attribute
from heapq import heappop, heappush

from rules.battlefield import Battlefield
from rules.errors import IllegalOrder
from rules.hexes import FACINGS, Facing, Hex
from rules.mech import Mech, Mode
from rules.memoization import memoize_by_identity
from rules.moves.jumping import compute_landing_costs
from rules.moves.masc import can_use_masc, set_masc
from rules.moves.plan import check_rammable, plan_move
from rules.moves.points import (
    get_available_mp,
    get_stand_rejection,
    get_step_cost,
    get_step_hazard,
    get_step_rejection,
)
from rules.moves.steps import Move, Step, get_entry_rejection, get_stand_cost, is_minimum_move

Stance = tuple[Hex, Facing]


@dataclass(frozen=True, slots=True)
class Route:
    mp: int
    steps: tuple[Step, ...]
    stand_facing: Facing | None = None  # for a 'Mech that starts prone
    # Derived from `steps`.
    hexes: int = attribute(default=1, compare=False)
    # piloting rolls for terrain, or None if unknown
    rolls: int | None = attribute(default=None, compare=False)

    def as_move(self, tag: str, mode: Mode) -> Move:
        return Move(tag, mode, self.steps, facing=self.stand_facing)


def list_available_modes(mech: Mech) -> tuple[Mode, ...]:
    """Return the modes that `mech` may still choose, lowest heat first."""
    if mech.immobile:
        return ()
    return (
        (Mode.WALK, Mode.RUN, Mode.JUMP)
        if mech.activity.mode is Mode.STAND
        else (mech.activity.mode,)
    )


def find_routes(
    battlefield: Battlefield,
    mech: Mech,
    mode: Mode,
    forward_only: bool = False,
    goal: Hex | None = None,
) -> dict[Stance, Route]:
    """Return the cheapest route to each hex and facing where `mech` can end a walk or run upright.

    Ties go to the fewest piloting rolls, then the most hexes moved. If `goal` is given, return only
    the routes to that hex, which is much faster.
    """
    if mode is Mode.JUMP or mode not in list_available_modes(mech):
        return {}
    routes = _search_routes(battlefield, mech, mode, forward_only, goal)
    ahead = mech.hex.get_neighbour(mech.facing)
    if mode is Mode.RUN and is_minimum_move(battlefield, mech, (Step.FORWARD,)):
        origin_tile, destination_tile = battlefield.board[mech.hex], battlefield.board[ahead]
        if not (
            get_entry_rejection(battlefield, mech, ahead)
            or get_step_rejection(origin_tile, destination_tile, False, False)
        ):
            cost = get_step_cost(origin_tile, destination_tile, mech.facing)
            routes.setdefault((ahead, mech.facing), Route(cost, (Step.FORWARD,)))
    occupied_hexes = {
        other.hex
        for other in battlefield.mechs
        if battlefield.get_occupant(other.hex, excluded_tag=mech.tag)
    }
    return {
        stance: route
        for stance, route in routes.items()
        if stance[0] not in occupied_hexes and goal in (None, stance[0])
    }


# MP, rolls, hexes moved (negated), steps, hex, facing, backing, facing on standing up.
_SearchNode = tuple[int, int, int, tuple[Step, ...], Hex, Facing, bool, Facing | None]
_TURNS = [
    ((Step.LEFT, facing.rotate_by(-1)), (Step.RIGHT, facing.rotate_by(1))) for facing in FACINGS
]


def _list_start_nodes(mech: Mech, mode: Mode) -> list[_SearchNode]:
    moved, backing = -mech.activity.hexes_moved, mech.activity.backing
    if not mech.prone:
        return [(0, 0, moved, (), mech.hex, mech.facing, backing, None)]
    if get_stand_rejection(mech) or (mech.leg_count == 1 and mode is Mode.WALK):
        return []
    cost = get_stand_cost(mech)
    return [(cost, 0, moved, (Step.UP,), mech.hex, facing, backing, facing) for facing in FACINGS]


def _search_routes(
    battlefield: Battlefield, mech: Mech, mode: Mode, forward_only: bool, goal: Hex | None
) -> dict[Stance, Route]:
    running = mode is Mode.RUN
    budget = get_available_mp(battlefield, mech, mode) - mech.activity.mp_spent
    if running and mech.leg_count < 2 and not mech.prone:
        budget = 0
    tiles = battlefield.board.tiles
    # The maximum MP spent on reaching a hex from which `goal` is still reachable.
    max_mp_by_hex = {mech.hex: budget - (mech.hex.get_range_to(goal) if goal else 0)}
    facings_to_find = len(FACINGS)
    is_blocked_by_hex: dict[Hex, bool] = {}
    neighbours_by_hex: dict[Hex, tuple[Hex, ...]] = {}
    routes: dict[Stance, Route] = {}
    frontier = [node for node in _list_start_nodes(mech, mode) if node[0] <= budget]
    while frontier:
        mp, rolls, moved, steps, hex, facing, backing, stand_facing = heappop(frontier)
        if (hex, facing) in routes:
            continue
        routes[hex, facing] = Route(mp, steps, stand_facing, -moved, rolls)
        if hex == goal and not (facings_to_find := facings_to_find - 1):
            break
        if mp >= budget:
            continue
        for step, turned in _TURNS[facing] if mp < max_mp_by_hex[hex] else ():
            if (hex, turned) not in routes:
                heappush(
                    frontier,
                    (mp + 1, rolls, moved, (*steps, step), hex, turned, backing, stand_facing),
                )
        if hex not in neighbours_by_hex:
            neighbours_by_hex[hex] = hex.list_neighbours()
        for backward in (False,) if running or forward_only else (False, True):
            destination = neighbours_by_hex[hex][facing - 3 * backward]
            if (destination, facing) in routes:
                continue
            if destination not in is_blocked_by_hex:
                is_blocked_by_hex[destination] = (
                    get_entry_rejection(battlefield, mech, destination) is not None
                )
                max_mp_by_hex[destination] = budget - (
                    destination.get_range_to(goal) if goal else 0
                )
            if is_blocked_by_hex[destination] or mp >= max_mp_by_hex[destination]:
                continue
            origin_tile, destination_tile, direction = (
                tiles[hex],
                tiles[destination],
                FACINGS[facing - 3 * backward],
            )
            cost = mp + get_step_cost(origin_tile, destination_tile, direction)
            if cost <= max_mp_by_hex[destination] and not get_step_rejection(
                origin_tile, destination_tile, running, backward, direction
            ):
                roll_count = rolls + (
                    get_step_hazard(origin_tile, destination_tile, direction) is not None
                )
                hexes = moved - 1 if backward == backing else -1
                path = (*steps, Step.BACKWARD if backward else Step.FORWARD)
                heappush(
                    frontier,
                    (cost, roll_count, hexes, path, destination, facing, backward, stand_facing),
                )
    return routes


find_cached_routes = memoize_by_identity(find_routes)


def find_destinations(battlefield: Battlefield, mech: Mech) -> dict[Mode, set[Hex]]:
    """Return the hexes where `mech` can end its move, by mode."""
    return {
        mode: set(compute_landing_costs(battlefield, mech))
        if mode is Mode.JUMP
        else {hex for hex, _ in find_cached_routes(battlefield, mech, mode)}
        for mode in list_available_modes(mech)
    }


def find_moves_to(
    battlefield: Battlefield, mech: Mech, destination: Hex, mode: Mode
) -> dict[Facing, Move]:
    """Return the move in `mode` to each facing in `destination`, by MP and then by turns."""
    facings = sorted(FACINGS, key=mech.facing.count_turns_to)
    if mode is Mode.JUMP:
        jumps = {
            facing: Move(mech.tag, mode, landing=destination, facing=facing) for facing in facings
        }
        return jumps if is_legal(battlefield, jumps[mech.facing]) else {}
    arrivals = [
        (facing, route)
        for (_, facing), route in find_cached_routes(
            battlefield, mech, mode, goal=destination
        ).items()
    ]
    arrivals.sort(key=lambda arrival: (arrival[1].mp, mech.facing.count_turns_to(arrival[0])))
    moves = {facing: route.as_move(mech.tag, mode) for facing, route in arrivals}
    if mech.prone and destination == mech.hex:
        # A 'Mech that cannot stand may still turn in place.
        moves = moves or {
            facing: move
            for facing in facings
            if is_legal(battlefield, move := make_turn_in_place(mech, facing, mode))
        }
    return moves


def make_turn_in_place(mech: Mech, facing: Facing, mode: Mode | None = None) -> Move:
    step = Step.RIGHT if (facing - mech.facing) % 6 <= 3 else Step.LEFT
    return Move(mech.tag, mode, (step,) * mech.facing.count_turns_to(facing))


def is_legal(battlefield: Battlefield, move: Move) -> bool:
    try:
        plan_move(battlefield, move)
    except IllegalOrder:
        return False
    return True


def find_move(
    battlefield: Battlefield,
    mech: Mech,
    destination: Hex,
    facing: Facing | None = None,
    mode: Mode | None = None,
) -> Move:
    """Return a move to `destination`, or raise `IllegalOrder`.

    Without `mode`, prefer a walk, then a run, then a jump.
    """
    modes = [other for other in list_available_modes(mech) if mode in (None, other)]
    if not modes or mode is Mode.JUMP:
        # `plan_move` raises the specific error for an immobile or fallen 'Mech, or a jump.
        jump = Move(mech.tag, mode, landing=destination, facing=facing)
        return plan_move(battlefield, jump).move
    if mech.prone:
        # Prefer standing up at a run to turning while prone at a walk.
        modes.sort(key=lambda mode: not find_cached_routes(battlefield, mech, mode))
    reachable_facings: dict[Facing, None] = {}
    for candidate in modes:
        moves = find_moves_to(battlefield, mech, destination, candidate)
        if moves and (facing is None or facing in moves):
            return next(iter(moves.values())) if facing is None else moves[facing]
        reachable_facings |= dict.fromkeys(moves)
    if (
        not reachable_facings
        and Mode.RUN in modes
        and can_use_masc(mech)
        and not mech.activity.masc
    ):
        boosted = set_masc(mech)
        moves = find_moves_to(battlefield.replace_mech(boosted), boosted, destination, Mode.RUN)
        if move := next(iter(moves.values()), None) if facing is None else moves.get(facing):
            return move
    label = battlefield.board.format_hex(destination)
    if reachable_facings and facing is not None:
        names = ", ".join(reachable_facing.name for reachable_facing in sorted(reachable_facings))
        raise IllegalOrder(f"{mech} cannot end in {label} facing {facing.name}, only {names}.")
    raise IllegalOrder(
        f"{mech} cannot reach {label}: "
        f"{_format_unreachable_reason(battlefield, mech, destination, modes)}"
    )


def _format_unreachable_reason(
    battlefield: Battlefield, mech: Mech, destination: Hex, modes: list[Mode]
) -> str:
    if mech.prone and (reason := get_stand_rejection(mech)):
        return f"it cannot stand up, because {reason}."
    other = battlefield.get_occupant(destination, excluded_tag=mech.tag)
    budgets = ", ".join(
        f"{mode} {max(0, get_available_mp(battlefield, mech, mode) - mech.activity.mp_spent)}"
        for mode in modes
    )
    reason = f"{other} is there" if other else get_entry_rejection(battlefield, mech, destination)
    reason = reason or f"no way there is within its MP ({budgets})"
    reachable = find_destinations(battlefield, mech)
    options = set().union(*(reachable[mode] for mode in modes)) - {mech.hex}
    nearest = sorted(options, key=lambda hex: (hex.get_range_to(destination), hex))[:3]
    labels = ", ".join(map(battlefield.board.format_hex, nearest))
    return f"{reason}. The nearest it can get: {labels}." if nearest else f"{reason}."


def _find_forward_routes(battlefield: Battlefield, mech: Mech, mode: Mode) -> dict[Stance, Route]:
    if mode is Mode.RUN:  # a run never steps backward, and is probably cached
        return find_cached_routes(battlefield, mech, mode)
    return find_cached_routes(battlefield, mech, mode, forward_only=True)


def _iter_charges(battlefield: Battlefield, mech: Mech, target: Mech) -> Iterator[Move]:
    adjacent_hexes = set(target.hex.list_neighbours())
    for mode in (Mode.WALK, Mode.RUN):
        if get_available_mp(battlefield, mech, mode) < mech.hex.get_range_to(target.hex) - 1:
            continue
        for (hex, facing), route in _find_forward_routes(battlefield, mech, mode).items():
            if hex in adjacent_hexes and hex.get_neighbour(facing) == target.hex:
                yield replace(route.as_move(mech.tag, mode), ram=target.tag)


def find_charge(battlefield: Battlefield, mech: Mech, target: Mech) -> Move:
    """Return the direct charge on `target` that moves the most hexes, or raise `IllegalOrder`."""
    check_rammable(battlefield, mech, target)
    if not list_available_modes(mech) or (mech.prone and get_stand_rejection(mech)):
        # `plan_move` raises the specific error.
        return plan_move(battlefield, Move(mech.tag, ram=target.tag)).move
    candidates = list(_iter_charges(battlefield, mech, target))
    if not candidates:
        raise IllegalOrder(f"{mech} cannot get next to {target} and face it, so it cannot charge.")
    sorted_moves = sorted(candidates, key=lambda move: -move.steps.count(Step.FORWARD))
    best = next((move for move in sorted_moves if is_legal(battlefield, move)), candidates[-1])
    return plan_move(battlefield, best).move
