"""Warming the cache with the sprites that most maps need."""

from itertools import product
from random import Random

from render.pictures import terrain, tokens
from render.pictures.canvas import Canvas
from render.pictures.grid import Grid
from render.pictures.viewport import FAR_HEX_SIZE, NEAR_HEX_SIZE
from rules.board import Board, Sheet, Terrain, Tile
from rules.hexes import FACINGS


def warm_sprite_cache() -> None:
    board = _create_sample_board()
    for size in (FAR_HEX_SIZE, NEAR_HEX_SIZE):
        canvas = Canvas(Grid(size, box=Grid(size).get_board_bounds(board)))
        terrain.draw_terrain(canvas, board)
        terrain.draw_hex_labels(canvas, board, board.tiles, haloed=True)
        for side, weight, facing in product((0, 1), tokens.WeightClass, FACINGS):
            tokens.create_body_sprite(
                tokens.get_token_size(size), tokens.TokenStyle(side, weight, facing)
            )


def _create_sample_board() -> Board:
    """Return a board of two standard-size sheets, filled with the common terrain types."""
    tiles = [Tile(kind, level) for kind in Terrain for level in (0, 0, 0, 1, 2)]
    tiles += [Tile(Terrain.WATER, depth=depth) for depth in (1, 2)]
    random = Random(0)
    sheet = Sheet("", tuple(tuple(random.choices(tiles, k=16)) for _ in range(17)))
    return Board((("W", sheet), ("E", sheet)))
