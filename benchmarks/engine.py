"""Reach, line of sight and to-hit numbers, on a seeded random board of mixed terrain."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from random import Random
from time import process_time

from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.battlefield import Battlefield
from rules.board import Board, Sheet, Terrain, Tile
from rules.errors import IllegalOrder
from rules.files.design_toml import load_standard_designs
from rules.hexes import FACINGS, Hex
from rules.mech import Activity, Mech, Mode
from rules.moves.reach import find_routes
from rules.sight import compute_line_of_sight

WIDTH, HEIGHT = 32, 17
PASS_COUNT, BATCH_COUNT = 9, 30
_TERRAIN_WEIGHTS = {
    Terrain.CLEAR: 76,
    Terrain.ROUGH: 4,
    Terrain.LIGHT_WOODS: 9,
    Terrain.HEAVY_WOODS: 4,
    Terrain.WATER: 7,
}

Query = Callable[[], object]


def measure() -> dict[str, float]:
    """Return the mean CPU time of each kind of query."""
    random = Random(3025)
    board = _create_board(random)
    return {
        "reach_ms": round(
            1e3 * _measure_mean_seconds([_create_reach_query(random, board) for _ in range(60)]), 2
        ),
        "los_us": round(
            1e6 * _measure_mean_seconds([_create_sight_query(random, board) for _ in range(3000)]),
            1,
        ),
        "to_hit_us": round(
            1e6 * _measure_mean_seconds([_create_to_hit_query(random, board) for _ in range(1000)]),
            1,
        ),
    }


def _measure_mean_seconds(queries: Sequence[Query]) -> float:
    """Return the mean CPU seconds per call of `queries`.

    Use the fastest pass of each batch, to reduce noise from other processes.
    """
    batches = [queries[offset::BATCH_COUNT] for offset in range(BATCH_COUNT)]
    pass_seconds = [[_measure_total_seconds(batch) for batch in batches] for _ in range(PASS_COUNT)]
    return sum(map(min, zip(*pass_seconds, strict=True))) / len(queries)


def _measure_total_seconds(queries: Sequence[Query]) -> float:
    start = process_time()
    for query in queries:
        query()
    return process_time() - start


def _create_board(random: Random) -> Board:
    hills = [(_pick_random_hex(random), random.randint(1, 3)) for _ in range(9)]

    def create_tile(hex: Hex) -> Tile:
        (terrain,) = random.choices(list(_TERRAIN_WEIGHTS), list(_TERRAIN_WEIGHTS.values()))
        level = max(0, *(height - hex.get_range_to(peak) // 2 for peak, height in hills))
        return Tile(terrain, level, random.choice((1, 1, 2)) if terrain is Terrain.WATER else 0)

    columns, rows = range(1, WIDTH + 1), range(1, HEIGHT + 1)
    tiles = tuple(tuple(create_tile(Hex(column, row)) for column in columns) for row in rows)
    return Board((("", Sheet("Benchmark", tiles)),))


def _pick_random_hex(random: Random) -> Hex:
    return Hex(random.randint(1, WIDTH), random.randint(1, HEIGHT))


def _create_battlefield(random: Random, board: Board) -> Battlefield:
    """Return a battlefield with four 'Mechs per side at random hexes of `board`, after movement."""
    designs = list(load_standard_designs().values())
    mechs = []
    for index, hex in enumerate(random.sample(list(board.tiles), 8)):
        activity = Activity(mode=random.choice(list(Mode)), hexes_moved=random.randint(0, 7))
        design, facing = random.choice(designs), random.choice(FACINGS)
        mechs.append(
            Mech.from_design(f"M{index}", design, index % 2, hex, facing, activity=activity)
        )
    return Battlefield(board, tuple(mechs))


def _create_reach_query(random: Random, board: Board) -> Query:
    """Return a query for all walking and running routes of an 8/12 'Mech."""
    battlefield = _create_battlefield(random, board)
    first_mech = battlefield.mechs[0]
    locust = Mech.from_design(
        first_mech.tag,
        load_standard_designs()["Locust LCT-1V"],
        0,
        first_mech.hex,
        first_mech.facing,
    )
    battlefield = battlefield.replace_mech(locust)
    return lambda: [find_routes(battlefield, locust, mode) for mode in (Mode.WALK, Mode.RUN)]


def _create_sight_query(random: Random, board: Board) -> Query:
    battlefield = _create_battlefield(random, board)
    return partial(compute_line_of_sight, battlefield, battlefield.mechs[0], battlefield.mechs[1])


def _create_to_hit_query(random: Random, board: Board) -> Query:
    """Return a query for a legal shot. An illegal one would skip most of the computation."""
    while True:
        battlefield = _create_battlefield(random, board)
        attacker, target = battlefield.mechs[:2]
        facing = attacker.hex.get_facing_to(target.hex)
        attacker = replace(attacker, facing=facing, heat=random.randint(0, 13))
        weapon_index = random.randrange(len(attacker.design.weapons))
        query = partial(
            compute_firing_solution,
            battlefield.replace_mech(attacker),
            attacker,
            weapon_index,
            target,
        )
        with suppress(IllegalOrder):
            query()
            return query
