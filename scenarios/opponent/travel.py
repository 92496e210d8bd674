"""The MP cost from every hex to a goal, ignoring 'Mechs."""

from collections.abc import Iterable, Mapping
from functools import cache, lru_cache
from heapq import heappop, heappush
from itertools import accumulate

from rules.board import Board, Tile
from rules.hexes import FACINGS, Facing, Hex, project_on_axis
from rules.moves.points import get_step_cost, get_step_hazard, get_step_rejection

UNREACHABLE = 200
CACHE_SIZE_HEXES, MIN_CACHE_ENTRY_COUNT = 12_000, 16  # in total hex costs; in goals
# Water and rubble also risk a fall.
HAZARD_PENALTY_MP = 2
_TURN_COSTS = [[one.count_turns_to(other) for other in FACINGS] for one in FACINGS]
_AdjacencyList = dict[Hex, list[tuple[Facing, Hex, int]]]  # facing, adjacent hex and MP


def _compute_step_mp(origin: Tile, destination: Tile, facing: Facing) -> int | None:
    if get_step_rejection(origin, destination, False, False):
        return None
    return get_step_cost(origin, destination, facing) + HAZARD_PENALTY_MP * (
        get_step_hazard(origin, destination, facing) is not None
    )


@lru_cache(maxsize=4)
def _get_neighbours(hexes: tuple[Hex, ...]) -> dict[Hex, list[tuple[Facing, Hex]]]:
    """Return each hex's neighbours in `hexes`. Boards of one size share the result."""
    interned = {hex: hex for hex in hexes}  # one object per hex, not seven
    return {
        hex: [
            (facing, interned[neighbour])
            for facing, neighbour in zip(FACINGS, hex.list_neighbours(), strict=True)
            if neighbour in interned
        ]
        for hex in hexes
    }


@lru_cache(maxsize=4)
def _get_axis_coordinates(hexes: tuple[Hex, ...]) -> list[list[int]]:
    return [[project_on_axis(axis, hex) for hex in hexes] for axis in range(3)]


def _compute_costs(goals: Iterable[Hex], steps: _AdjacencyList) -> Mapping[Hex, int]:
    costs = dict.fromkeys(steps, UNREACHABLE)
    heap = sorted((0, hex) for hex in goals)
    costs.update((hex, 0) for _, hex in heap)
    while heap:
        cost, hex = heappop(heap)
        for _, other, step in steps[hex] if cost == costs[hex] else ():
            if cost + step < costs[other]:
                costs[other] = cost + step
                heappush(heap, (cost + step, other))
    return costs


class TravelMap:
    """A board as a weighted graph. Cached costs depend only on the board."""

    def __init__(self, board: Board) -> None:
        self.board = board
        self.exits: _AdjacencyList = {hex: [] for hex in board.tiles}
        self._entries: _AdjacencyList = {hex: [] for hex in board.tiles}
        hexes, tiles = tuple(board.tiles), list(dict.fromkeys(board.tiles.values()))
        # A board has few distinct tiles, so cache the cost of each pair.
        index_by_tile = {tile: index for index, tile in enumerate(tiles)}
        tile_indexes = {hex: index_by_tile[tile] for hex, tile in board.tiles.items()}
        step_mp = cache(
            lambda origin, destination, facing: _compute_step_mp(
                tiles[origin], tiles[destination], facing
            )
        )
        for hex, neighbours in _get_neighbours(hexes).items():
            for facing, neighbour in neighbours:
                if cost := step_mp(tile_indexes[hex], tile_indexes[neighbour], facing):
                    self.exits[hex].append((facing, neighbour, cost))
                    self._entries[neighbour].append((facing, hex, cost))
        self._axis_coordinates = _get_axis_coordinates(hexes)
        # An `lru_cache` on a method would create a reference cycle that keeps the board in memory.
        self._cache: dict[object, Mapping[Hex, int]] = {}
        self._max_entry_count = max(MIN_CACHE_ENTRY_COUNT, CACHE_SIZE_HEXES // len(hexes))

    def get_costs_to_hex(self, goal: Hex) -> Mapping[Hex, int]:
        return self._get_cached_costs(goal, [goal], self._entries)

    def get_costs_to_any(self, goals: frozenset[Hex]) -> Mapping[Hex, int]:
        return self._get_cached_costs(goals, goals, self._entries)

    def get_costs_to_line(self, axis: int, line: int) -> Mapping[Hex, int]:
        """Return each hex's MP cost to any hex that is at least `line` along `axis`."""
        goals = (hex for hex in self.exits if project_on_axis(axis, hex) >= line)
        return self._get_cached_costs(("line", axis, line), goals, self._entries)

    def compute_line_costs(self, start: Hex) -> dict[tuple[int, int], int]:
        """Return the MP cost from `start` to every line, keyed by axis and line, using
        one search.
        """
        costs, line_costs = self._get_cached_costs(("from", start), [start], self.exits), {}
        for axis, coordinates in enumerate(self._axis_coordinates):
            cheapest = dict.fromkeys(sorted(set(coordinates)), UNREACHABLE)
            for coordinate, cost in zip(coordinates, costs.values(), strict=True):
                if cost < cheapest[coordinate]:
                    cheapest[coordinate] = cost
            for coordinate, cost in zip(cheapest, accumulate(cheapest.values(), min), strict=True):
                line_costs[axis + 3, -coordinate] = cost
            backward = accumulate(reversed(cheapest.values()), min)
            for coordinate, cost in zip(reversed(cheapest), backward, strict=True):
                line_costs[axis, coordinate] = cost
        return line_costs

    def _get_cached_costs(
        self, key: object, goals: Iterable[Hex], steps: _AdjacencyList
    ) -> Mapping[Hex, int]:
        self._cache[key] = costs = self._cache.pop(key, None) or _compute_costs(goals, steps)
        if len(self._cache) > self._max_entry_count:
            del self._cache[next(iter(self._cache))]
        return costs

    def get_cost_with_facing(self, costs: Mapping[Hex, int], hex: Hex, facing: Facing) -> int:
        """Return the cost from `hex`, including the MP to turn from `facing`."""
        turns = _TURN_COSTS[facing]
        exit_costs = [
            turns[direction] + step + costs[neighbour]
            for direction, neighbour, step in self.exits[hex]
        ]
        return costs[hex] and min(exit_costs, default=UNREACHABLE)

    def get_best_facing(self, costs: Mapping[Hex, int], hex: Hex) -> Facing:
        exit_costs = [
            (step + costs[neighbour], facing) for facing, neighbour, step in self.exits[hex]
        ]
        return min(exit_costs, default=(0, Facing.N))[1]

    def follow_cheapest_path(self, costs: Mapping[Hex, int], hex: Hex, mp: float) -> Hex:
        """Return the hex reached by spending `mp` along the cheapest path from `hex`."""
        while costs[hex] and self.exits[hex]:
            _, neighbour, step = min(self.exits[hex], key=lambda edge: edge[2] + costs[edge[1]])
            if (mp := mp - step) < 0:
                break
            hex = neighbour
        return hex


@lru_cache(maxsize=5)
def get_travel_map(board: Board) -> TravelMap:
    return TravelMap(board)
