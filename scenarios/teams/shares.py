"""Divide a side's budget among a team, so that each player picks their own 'Mechs."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import ceil

from rules.battle_value import compute_battle_value
from rules.hexes import Hex
from rules.notation import parse_hex
from rules.revisions import get_active_revision
from scenarios.definition import rosters
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import BidUnit
from scenarios.model.orders import Deploy
from scenarios.model.state import PublicState
from scenarios.teams.seating import Seating


@dataclass(frozen=True, slots=True)
class ForceShare:
    tons: int | None
    battle_value: int | None
    min_count: int
    max_count: int
    occupied_hexes: frozenset[Hex] = frozenset()  # by teammates' 'Mechs
    tag_offset: int = 0  # how many 'Mechs the teammates in earlier seats have picked


def _compute_side_budget(config: MatchConfig, state: PublicState, side_index: int) -> ForceShare:
    side, unit = config.scenario.sides[side_index], config.scenario.bid_unit
    bid = state.bids[-1].amount if side.bid_for and state.bids else None
    return ForceShare(
        bid if bid and unit is BidUnit.TONS else side.force.tons,
        bid if bid and unit is BidUnit.BATTLE_VALUE else side.force.battle_value,
        side.force.fewest,
        min(side.force.most, len(side.zone.get_hexes(config.board) - _get_reserved_hexes(config))),
    )


def _get_reserved_hexes(config: MatchConfig) -> set[Hex]:
    preset_mechs = (mech for side in config.scenario.sides for mech in side.mechs)
    return {parse_hex(config.board, mech.hex) for mech in preset_mechs if mech.hex}


def list_picking_seats(config: MatchConfig, state: PublicState, side_index: int) -> list[int]:
    """Return the seats that pick the side's force, captain first.

    As many take part as can each afford their share. The captain alone picks a force in which one
    choice constrains another.
    """
    side, seats = (
        config.scenario.sides[side_index],
        Seating(config.teams, state).list_side_seats(side_index),
    )
    if len(seats) == 1 or side.mechs or side.together or not side.force.repeats:
        return seats[:1]
    total, (cheapest_design, *_) = (
        _compute_side_budget(config, state, side_index),
        rosters.get_minimum_force(config, side_index),
    )
    costs = [(total.tons, cheapest_design.tons)]
    costs.append(
        (total.battle_value, compute_battle_value(cheapest_design, side.gunnery, side.piloting))
    )
    limits = [(budget, cost) for budget, cost in costs if budget]
    for seat_count in range(len(seats), 1, -1) if limits else ():
        min_count = ceil(total.min_count / seat_count)
        if min_count * seat_count <= total.max_count and all(
            min_count * cost <= budget // seat_count for budget, cost in limits
        ):
            return seats[:seat_count]
    return seats[:1]


def compute_share(
    config: MatchConfig,
    state: PublicState,
    side_index: int,
    seat: int | None,
    orders_by_seat: Mapping[int | None, Deploy],
) -> ForceShare | None:
    """Return the share of `seat`, or None if the force is not shared with `seat`.

    Shares are equal, but the first seat missing from `orders_by_seat` also gets the surplus. Only
    one seat gets it, so that no share shrinks when a teammate confirms a force.
    """
    seats = list_picking_seats(config, state, side_index)
    if len(seats) == 1 or seat not in seats:
        return None
    total, side = _compute_side_budget(config, state, side_index), config.scenario.sides[side_index]
    placements = [placement for order in orders_by_seat.values() for placement in order.placements]
    pending_seat_count = len(seats) - 1 - len(orders_by_seat)
    designs = [placement.brought or config.designs[placement.design] for placement in placements]
    spent_value = sum(
        compute_battle_value(design, *placement.get_skills(side.gunnery, side.piloting))
        for design, placement in zip(designs, placements, strict=True)
    )

    first_to_pick = next(other for other in seats if other not in orders_by_seat)
    gets_surplus = seat == first_to_pick or not get_active_revision().surplus_goes_to_one_seat

    def compute_available(budget: int, spent: int) -> int:
        even_part = budget // len(seats)
        available = budget - spent - pending_seat_count * even_part
        return available if gets_surplus else min(available, even_part)

    return ForceShare(
        total.tons and compute_available(total.tons, sum(design.tons for design in designs)),
        total.battle_value and compute_available(total.battle_value, spent_value),
        ceil(total.min_count / len(seats)),
        compute_available(total.max_count, len(placements)),
        frozenset(placement.hex for placement in placements),
        sum(
            len(orders_by_seat[other].placements)
            for other in seats[: seats.index(seat)]
            if other in orders_by_seat
        ),
    )
