"""Rendering time for a busy battle: relative to a JPEG encode, and across twenty boards.

`python -m benchmarks.pictures --readme` redraws docs/map.png from that battle.
"""

import json
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from time import process_time

from PIL import Image

from render.map_overlay import MapOverlay, Picture
from render.pictures import render_close_up, render_overview, render_record_sheet
from render.pictures.drawing.cache import BOARD_CACHE, SPRITE_CACHE, TERRAIN_CACHE
from render.pictures.maps import draw_overview
from rules.board import Board
from rules.hexes import Hex
from rules.mech import Mode
from rules.moves.plan import plan_move
from rules.moves.reach import find_destinations, find_moves_to
from rules.moves.steps import Move
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.match_engine import apply_order, create_match
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Bid, DeclareFire, Deploy, MoveMech, Order, Placement, PlaceSmoke
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.suggestions.attacks import suggest_volley
from scenarios.suggestions.placement import suggest_facing

PASS_COUNT = 15
TURN_COUNT = 4
BOARD_COUNT = 20
ORDER_COUNT = 200
_HUNTER_HEXES = {
    "Warhammer": Hex(9, 1),
    "Phoenix Hawk": Hex(20, 1),
    "Spider": Hex(32, 6),
    "Catapult": Hex(26, 17),
    "Griffin": Hex(13, 17),
    "Jenner": Hex(1, 9),
    "Marauder": Hex(19, 17),
    "Wolverine": Hex(26, 1),
}


def measure() -> dict[str, float]:
    """Return CPU times.

    Warm metrics are the best of several passes, interleaved with the encode.
    """
    views = list(_iter_battle_views())
    busiest = _find_busiest_view(views)
    BOARD_CACHE.clear()
    TERRAIN_CACHE.clear()
    SPRITE_CACHE.clear()
    cold_seconds = _measure_seconds(partial(render_overview, views[0]))
    # As in play: the board is cached, but each position is drawn for the first time.
    in_play_seconds = sum(
        _measure_seconds(partial(render_overview, view)) for view in views[1:]
    ) / len(views[1:])
    jobs = (
        partial(_encode_baseline_jpeg, draw_overview(busiest)),
        partial(render_overview, busiest),
        partial(render_close_up, busiest),
        partial(render_record_sheet, busiest.state.mechs[0]),
    )
    passes = [[_measure_seconds(job) for job in jobs] for _ in range(PASS_COUNT)]
    jpeg_seconds, warm_seconds, close_up_seconds, sheet_seconds = map(
        min, zip(*passes, strict=True)
    )
    return {
        "snapshot_vs_jpeg": round(warm_seconds / jpeg_seconds, 2),
        "snapshot_kb": round(len(render_overview(busiest).data) / 1000),
        "snapshot_ms": round(1e3 * warm_seconds, 1),
        "snapshot_in_play_ms": round(1e3 * in_play_seconds, 1),
        "snapshot_cold_ms": round(1e3 * cold_seconds),
        "close_up_ms": round(1e3 * close_up_seconds, 1),
        "record_sheet_ms": round(1e3 * sheet_seconds),
    } | _measure_board_rotation(views)


def _measure_board_rotation(views: list[View]) -> dict[str, float]:
    """Return the mean time for each picture of a move in `views`, switching boards every move.

    The caches start empty, so the first draw of every sprite and board is included.
    """
    boards = [
        _create_board_variant(views[0].board, variant_index) for variant_index in range(BOARD_COUNT)
    ]
    moves = [
        _create_picture_jobs(view)
        for view in views
        if view.pending_decisions and view.pending_decisions[0].kind is DecisionKind.MOVE
    ]
    BOARD_CACHE.clear()
    TERRAIN_CACHE.clear()
    SPRITE_CACHE.clear()
    totals: defaultdict[str, float] = defaultdict(float)
    for board, pictures in islice(zip(cycle(boards), cycle(moves)), ORDER_COUNT):
        for name, (draw, view, marks) in pictures.items():
            board_view = replace(view, config=replace(view.config, board=board))
            totals[name] += _measure_seconds(partial(draw, board_view, marks))
    metrics = {
        f"rotation_{name}_ms": round(1e3 * total / ORDER_COUNT, 1) for name, total in totals.items()
    }
    return metrics | {
        "rotation_cache_mb": round(
            (BOARD_CACHE.total_bytes + TERRAIN_CACHE.total_bytes + SPRITE_CACHE.total_bytes) / 1e6
        )
    }


def _create_board_variant(board: Board, variant_index: int) -> Board:
    """Return one of 34 variants of `board` with the same terrain, chosen by `variant_index`."""
    sheets = []
    for letter, sheet in board.sheets:
        wrap_count, shift = divmod(variant_index, sheet.height)
        rows = sheet.rows[shift:] + sheet.rows[:shift]
        sheets.append((letter, replace(sheet, rows=rows[::-1] if wrap_count else rows)))
    return Board(tuple(sheets))


def _create_picture_jobs(
    view: View,
) -> dict[str, tuple[Callable[[View, MapOverlay], Picture], View, MapOverlay]]:
    mech = view.battlefield[view.pending_decisions[0].mechs[0]]
    selection_marks = MapOverlay(focus=(mech.hex,), selected_tag=mech.tag)
    reach = {
        mode: frozenset(hexes) for mode, hexes in find_destinations(view.battlefield, mech).items()
    }
    ghost = plan_move(view.battlefield, _choose_move(view, mech.tag)).end
    return {
        "reach": (render_close_up, view, replace(selection_marks, reachable_hexes=reach)),
        "preview": (render_close_up, view, replace(selection_marks, planned_mech=ghost)),
        "close_up": (render_close_up, view, MapOverlay(focus=(ghost.hex, mech.hex))),
        "overview": (render_overview, view, MapOverlay()),
    }


def _measure_seconds(job: Callable[[], object]) -> float:
    start = process_time()
    job()
    return process_time() - start


def _encode_baseline_jpeg(image: Image.Image) -> None:
    image.save(BytesIO(), "JPEG", quality=75)


def _find_busiest_view(views: list[View]) -> View:
    return max(
        views, key=lambda view: len(view.state.lines_of_fire) + 2 * len(view.state.sight_blocks)
    )


def _iter_battle_views() -> Iterator[View]:
    """Yield a view after each order of the first turns of Spread out, with eight Hunters."""
    match = create_match(load_built_in_scenarios()["spread-out"], "pictures")
    while not match.state.result and match.state.turn <= TURN_COUNT:
        seat = match.get_view().pending_decisions[0].seat
        match = apply_order(match, seat, _choose_order(match.get_view(seat))).match
        if match.state.turn:
            yield match.get_view()


def _choose_order(view: View) -> Order:
    assert view.decision
    decision_kind, mechs = view.decision.kind, view.decision.mechs
    if decision_kind is DecisionKind.BID and not view.state.bids:
        return Bid(500)
    if decision_kind is DecisionKind.DEPLOY and view.side == view.scenario.bid_side:
        names = {design.chassis: name for name, design in view.designs.items()}
        design_hexes = [(names[chassis], hex) for chassis, hex in _HUNTER_HEXES.items()]
        return Deploy(
            tuple(Placement(design, hex, suggest_facing(view, hex)) for design, hex in design_hexes)
        )
    if decision_kind is DecisionKind.SMOKE:
        return PlaceSmoke((Hex(12, 1), Hex(19, 2), Hex(23, 4)))
    if decision_kind is DecisionKind.MOVE:
        return MoveMech(_choose_move(view, mechs[0]))
    if decision_kind is DecisionKind.FIRE:
        return DeclareFire(
            tuple(suggest_volley(view.battlefield, view.battlefield[tag]) for tag in mechs)
        )
    return create_default_order(view, "pictures")


def _choose_move(view: View, tag: str) -> Move:
    """Return a move for `tag`: Hunters close to short range, and Watchers move apart."""
    mech = view.battlefield[tag]
    watchers = [
        mech.hex for mech in view.battlefield.survivors if mech.side == 0 and mech.tag != tag
    ]

    def score_destination(candidate: tuple[Hex, Mode]) -> int:
        nearest = min(map(candidate[0].get_range_to, watchers), default=0)
        return -abs(nearest - 4) if mech.side else nearest

    candidates = [
        (hex, mode)
        for mode, hexes in find_destinations(view.battlefield, mech).items()
        for hex in hexes
    ]
    if not candidates:
        return Move(tag)
    hex, mode = max(sorted(candidates), key=score_destination)
    moves = find_moves_to(view.battlefield, mech, hex, mode)
    return moves.get(suggest_facing(view, hex)) or next(iter(moves.values()))


def _redraw_readme_map() -> None:
    image = draw_overview(_find_busiest_view(list(_iter_battle_views())))
    paletted = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    paletted.save(Path(__file__).parents[1] / "docs" / "map.png", optimize=True)


if __name__ == "__main__":
    if "--readme" in sys.argv:
        _redraw_readme_map()
    else:
        print(json.dumps(measure()))
