"""Find the hexes that the terrain lets a 'Mech reach in any number of turns."""

from collections.abc import Iterable, Iterator
from heapq import heappop, heappush

from rules.board import Board
from rules.hexes import Hex
from rules.moves.points import get_step_rejection

MAX_JUMP_SEARCH_HEX_COUNT = 200_000  # per search; bounds the time on the largest boards


def iter_reachable_hexes(
    board: Board, starts: Iterable[Hex], jump_mp: int, toward: Hex | None = None
) -> Iterator[Hex]:
    """Yield each hex reachable from `starts` once, nearest to `toward` first.

    The result may be a superset: after `MAX_JUMP_SEARCH_HEX_COUNT` jump hexes, every hex is
    yielded.
    """
    visited: set[Hex] = set()
    frontier: list[tuple[int, Hex]] = []
    jump_origins: list[Hex] = []

    def enqueue_hexes(hexes: Iterable[Hex]) -> None:
        for hex in set(hexes) - visited:
            visited.add(hex)
            heappush(frontier, (hex.get_range_to(toward) if toward else 0, hex))

    enqueue_hexes(starts)
    jump_hex_count = 0
    while frontier or (jump_mp and jump_origins and len(visited) < len(board.tiles)):
        if frontier:
            _, hex = heappop(frontier)
            yield hex
            jump_origins.append(hex)
            enqueue_hexes(_list_step_destinations(board, hex, visited))
        elif jump_hex_count < MAX_JUMP_SEARCH_HEX_COUNT:
            landings = _find_jump_destinations(board, jump_origins.pop(), jump_mp)
            jump_hex_count += len(landings)
            enqueue_hexes(landings)
        else:
            yield from (hex for hex in board.tiles if hex not in visited)
            return


def _list_step_destinations(board: Board, start: Hex, visited: set[Hex]) -> list[Hex]:
    unvisited = (
        neighbour
        for neighbour in start.list_neighbours()
        if neighbour not in visited and neighbour in board
    )
    return [
        neighbour
        for neighbour in unvisited
        if not get_step_rejection(board[start], board[neighbour], False, False)
    ]


def _find_jump_destinations(board: Board, start: Hex, jump_mp: int) -> set[Hex]:
    reached, ring, max_level = {start}, {start}, board[start].floor + jump_mp
    for _ in range(jump_mp):
        adjacent = {neighbour for hex in ring for neighbour in hex.list_neighbours()} - reached
        ring = {
            neighbour
            for neighbour in adjacent
            if neighbour in board and board[neighbour].level <= max_level
        }
        reached |= ring
    return reached
