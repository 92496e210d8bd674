"""The size-independent layout of a board: which sprites go on which hexes, in what order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from sys import intern
from typing import Any, NamedTuple

from render.pictures import roads, tiles
from render.pictures.drawing.cache import BOARD_CACHE
from render.pictures.drawing.palette import Colour
from rules.board import Board, Paving, Terrain, Tile
from rules.hexes import FACINGS, Facing, Hex

# A function that returns a sprite or None, followed by its arguments after the hex size.
SpriteSpec = tuple[Any, ...]
Layers = defaultdict[SpriteSpec, list[Hex]]
_BYTES_PER_HEX = 400  # includes the board, which a layout keeps alive
_FAR_SIDES = (Facing.NE, Facing.SE, Facing.S, Facing.SW)


class HexLabel(NamedTuple):
    letter: str
    column: str
    row: str
    text_colour: Colour
    background_colour: Colour


class BoardLayout:
    def __init__(self, board: Board) -> None:
        self._board = board
        self._label_cache: dict[Hex, HexLabel] = {}
        self._shades = tiles.compute_shades(set(map(_get_ground_level, board.tiles.values())))
        self.size_bytes = _BYTES_PER_HEX * len(board.tiles)
        self.layers: list[tuple[SpriteSpec, list[Hex]]] = []
        self.hexes_by_terrain: defaultdict[str, list[Hex]] = defaultdict(list)  # by `Tile.name`
        self.nonzero_level_hexes = [hex for hex, tile in board.tiles.items() if tile.level]
        hexes_by_level = sorted(board.tiles, key=lambda hex: _get_ground_level(board[hex]))
        for _, level_hexes in groupby(
            hexes_by_level, key=lambda hex: _get_ground_level(board[hex])
        ):
            self._add_level_layers(level_hexes)
        road_layers, elevation_layers = Layers(list), Layers(list)
        for hex, tile in board.tiles.items():
            self.hexes_by_terrain[tile.name].append(hex)
            if tile.road and tile.name != Paving.PAVEMENT:
                kind = Paving.BRIDGE if tile.road.kind is Paving.BRIDGE else Paving.ROAD
                road_layers[roads.create_paving_sprite, kind, tile.road.exits].append(hex)
            if tile.level or tile.depth:
                elevation_layers[tiles.create_elevation_sprite, tile.level, tile.depth].append(hex)
        self.layers += [
            *road_layers.items(),
            *_create_seam_layers(board).items(),
            *elevation_layers.items(),
        ]

    def _get_ground_style(self, hex: Hex) -> tiles.GroundStyle:
        tile = self._board[hex]
        return tiles.GroundStyle.from_tile(tile, self._shades[_get_ground_level(tile)])

    def _add_level_layers(self, hexes: Iterable[Hex]) -> None:
        """Add the layers for `hexes`, all of one level, above their shadows on lower hexes."""
        shadows, faces, paved, shores, contours = (Layers(list) for _ in range(5))
        board_tiles = self._board.tiles
        for hex in hexes:
            tile, neighbours = (
                board_tiles[hex],
                [board_tiles.get(neighbour_hex) for neighbour_hex in hex.list_neighbours()],
            )
            variant = (hex.column * (hex.column + hex.row) + 5 * hex.row) % 7 % tiles.VARIANT_COUNT
            # A hard edge is visible only against the dark frame, at the board's border.
            create_face = (
                tiles.create_hard_face_sprite if all(neighbours) else tiles.get_face_sprite
            )
            faces[create_face, self._get_ground_style(hex), variant].append(hex)
            if tile.name == Paving.PAVEMENT:
                paved[roads.create_paving_sprite, Paving.PAVEMENT, ()].append(hex)
            has_lower_neighbour = False
            for facing, neighbour in zip(FACINGS, neighbours, strict=True):
                if neighbour is None or neighbour is tile:
                    continue
                if tile.terrain is Terrain.WATER and neighbour.terrain is not Terrain.WATER:
                    shores[tiles.get_shore_sprite, facing].append(hex)
                if (level_difference := _get_ground_level(tile) - _get_ground_level(neighbour)) > 0:
                    contours[tiles.get_contour_sprite, facing, level_difference > 1].append(hex)
                    has_lower_neighbour = True
            if has_lower_neighbour:
                shadows[tiles.get_shadow_sprite,].append(hex)
        for layers in (shadows, faces, paved, shores, contours):
            self.layers += layers.items()

    def iter_labels(self, hexes: Iterable[Hex]) -> Iterator[tuple[Hex, HexLabel]]:
        """Yield each of `hexes` that is on the board, with its label.

        Labels are computed lazily and cached, since most of a large board's are never used.
        """
        for hex in hexes:
            if hex not in self._label_cache:
                if hex not in self._board:
                    continue
                label, ground = self._board.format_hex(hex), self._get_ground_style(hex)
                colours = tiles.get_label_colour(ground), tiles.get_ground_colour(ground)
                if self._board[hex].road:
                    colours = tiles.get_label_colour(tiles.GroundStyle()), roads.TARMAC
                self._label_cache[hex] = HexLabel(
                    label[:-4], intern(label[-4:-2]), intern(label[-2:]), *colours
                )
            yield hex, self._label_cache[hex]


def _get_ground_level(tile: Tile) -> int:
    """Return the level of the ground in `tile`. For a bridge, that is the ground below it."""
    return tile.level - tile.road.height if tile.road else tile.level


def _create_seam_layers(board: Board) -> Layers:
    seams: Layers = defaultdict(list)
    for part in board.parts:
        east, south = part.west + part.width, part.north + part.height
        edge_hexes = {Hex(east, row) for row in range(part.north + 1, south + 1)}
        edge_hexes |= {Hex(column, south) for column in range(part.west + 1, east + 1)}
        for hex in sorted(edge_hexes):
            for facing in _FAR_SIDES:
                neighbour = hex.get_neighbour(facing)
                if neighbour in board and (neighbour.column > east or neighbour.row > south):
                    seams[tiles.create_seam_sprite, facing].append(hex)
    return seams


@dataclass(frozen=True)
class BoardKey:
    """A cache key with a cheap hash.

    Hashing a `Board` reads every tile, whereas comparing it with itself reads none.
    """

    board: Board

    def __hash__(self) -> int:
        return hash(tuple((sheet.name, sheet.rows[0][0]) for _, sheet in self.board.sheets))


def get_board_layout(board: Board) -> BoardLayout:
    return _create_board_layout(BoardKey(board))


@BOARD_CACHE
def _create_board_layout(key: BoardKey) -> BoardLayout:
    return BoardLayout(key.board)
