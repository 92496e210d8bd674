"""Builders for test boards and views, and helpers that compare rendered images."""

from dataclasses import replace
from io import BytesIO

from PIL import Image, ImageChops

from render.map_overlay import EMPTY_OVERLAY
from render.pictures import viewport
from render.pictures.maps import draw_overview
from rules.board import Board, Sheet, Tile
from rules.files.design_toml import load_standard_designs
from rules.hexes import Facing, Hex
from rules.mech import Mech
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import Phase, PublicState
from scenarios.model.view import View

NEAR_HEX, FAR_HEX = Hex(10, 8), Hex(14, 8)


def make_board(tiles=None, width=16, height=17, letters="WE"):
    """Return a board of clear terrain, except for `tiles`, which maps hexes to tiles."""

    def make_sheet(column_offset):
        columns, rows = range(column_offset + 1, column_offset + width + 1), range(1, height + 1)
        grid = [[(tiles or {}).get(Hex(c, r), Tile()) for c in columns] for r in rows]
        return Sheet("Test", tuple(map(tuple, grid)))

    return Board(tuple((letter, make_sheet(n * width)) for n, letter in enumerate(letters)))


CLEAR_BOARD = make_board()


def make_mech(tag="W1", hex=NEAR_HEX, chassis="Hunchback", facing=Facing.N, **changes):
    design = next(
        design for design in load_standard_designs().values() if design.chassis == chassis
    )
    return replace(Mech.from_design(tag, design, int(tag.startswith("H")), hex, facing), **changes)


def make_view(*mechs, board=CLEAR_BOARD, seat=None, **state):
    config = replace(load_built_in_scenarios()["spread-out"], board=board)
    defaults = {
        "phase": Phase.WEAPONS,
        "turn": 3,
        "team_by_side": (0, 1),
        "deployed": 2,
        "mechs": mechs,
    }
    return View(config, PublicState("", **defaults | state), seat)


def open_picture(picture):
    return Image.open(BytesIO(picture.data))


def crop_hex(view, hex=NEAR_HEX, marks=EMPTY_OVERLAY):
    """Return `hex` cropped from the overview, in greyscale, scaled as in an image 400 px wide."""
    image = draw_overview(view, marks)
    cropped = image.crop(viewport.create_overview_grid(view.board).get_bounds([hex])).convert("L")
    return cropped.reduce(round(image.width / 400))


def is_visibly_different(first, second):
    """Return whether at least 4 pixels of `first` and `second` differ by 20 or more."""
    return sum(ImageChops.difference(first, second).histogram()[20:]) >= 4
