"""A 'Mech's possible moves, reduced to the values that scoring needs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from rules.attacks.to_hit import compute_movement_modifier
from rules.battlefield import Battlefield
from rules.events import Hazard
from rules.hexes import Facing, Hex
from rules.mech import Mech, Mode
from rules.moves.jumping import compute_landing_costs
from rules.moves.points import get_available_mp, get_movement_heat, get_step_hazard
from rules.moves.reach import Route, find_cached_routes, list_available_modes
from rules.moves.steps import Move, Step
from rules.piloting import get_piloting_target, list_landing_hazards, list_running_hazards
from scenarios.opponent.firepower import get_success_chance


class MoveOption(NamedTuple):
    hex: Hex
    facing: Facing
    mode: Mode
    evasion: int  # target movement modifier
    heat: int
    success_chance: float  # of passing every piloting roll
    prone: bool = False
    route: Route | None = None

    def as_move(self, tag: str) -> Move:
        if self.route:
            return self.route.as_move(tag, self.mode)
        if self.mode is Mode.JUMP:
            return Move(tag, self.mode, landing=self.hex, facing=self.facing)
        return Move(tag)


def iter_move_options(
    battlefield: Battlefield, mech: Mech, get_facings: Callable[[Hex], Iterable[Facing]]
) -> Iterator[MoveOption]:
    """Yield the move options of `mech`, starting with standing still.

    `get_facings` returns the landing facings to consider for a hex.
    """
    yield MoveOption(
        mech.hex, mech.facing, mech.activity.mode, 0, mech.activity.heat, 1.0, mech.prone
    )
    for mode in list_available_modes(mech):
        yield from (
            _iter_jump_options(battlefield, mech, get_facings)
            if mode is Mode.JUMP
            else _iter_ground_options(battlefield, mech, mode)
        )


def _get_piloting_chance(mech: Mech, hazards: Iterable[Hazard]) -> float:
    success_chance = 1.0
    for hazard in hazards:
        success_chance *= get_success_chance(get_piloting_target(mech, hazard))
    return success_chance


def _iter_jump_options(
    battlefield: Battlefield, mech: Mech, get_facings: Callable[[Hex], Iterable[Facing]]
) -> Iterator[MoveOption]:
    chances_by_depth = [
        _get_piloting_chance(mech, list_landing_hazards(mech, depth)) for depth in range(4)
    ]
    for hex, distance in compute_landing_costs(battlefield, mech).items():
        evasion, heat = (
            compute_movement_modifier(distance, True),
            get_movement_heat(Mode.JUMP, distance, mech.design.has_improved_jets),
        )
        success_chance = chances_by_depth[min(3, battlefield.board[hex].depth)]
        for facing in get_facings(hex):
            yield MoveOption(hex, facing, Mode.JUMP, evasion, heat, success_chance)


def _iter_ground_options(battlefield: Battlefield, mech: Mech, mode: Mode) -> Iterator[MoveOption]:
    hazards = [Hazard.STANDING] if mech.prone else []
    success_chance = _get_piloting_chance(
        mech, [*hazards, *(list_running_hazards(mech) if mode is Mode.RUN else ())]
    )
    heat = get_movement_heat(mode) + mech.prone
    mp_left = get_available_mp(battlefield, mech, mode) - mech.activity.mp_spent
    for (hex, facing), route in find_cached_routes(battlefield, mech, mode).items():
        route_chance = 1 if route.rolls == 0 else _get_route_chance(battlefield, mech, route)
        evasion = compute_movement_modifier(route.hexes)
        option = MoveOption(
            hex, facing, mode, evasion, heat, success_chance * route_chance, route=route
        )
        if route.steps:
            yield option
        # Going prone in water hides the 'Mech, or protects its head from kicks.
        if battlefield.board[hex].depth and route.mp < mp_left:
            yield option._replace(prone=True, route=replace(route, steps=(*route.steps, Step.DOWN)))


def _get_route_chance(battlefield: Battlefield, mech: Mech, route: Route) -> float:
    """Return the chance of passing the piloting rolls for water and rubble on `route`."""
    hex, facing = mech.hex, mech.facing if route.stand_facing is None else route.stand_facing
    success_chance = 1.0
    for step in route.steps:
        if step is Step.LEFT or step is Step.RIGHT:
            facing = facing.rotate_by(1 if step is Step.RIGHT else -1)
        elif step is not Step.UP:
            tile, direction = (
                battlefield.board[hex],
                facing if step is Step.FORWARD else facing.rotate_by(3),
            )
            hex = hex.get_neighbour(direction)
            if hazard := get_step_hazard(tile, battlefield.board[hex], direction):
                success_chance *= _get_piloting_chance(mech, [hazard])
    return success_chance
