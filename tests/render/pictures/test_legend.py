"""A legend swatch matches what it represents on the map."""

from io import BytesIO

import pytest
from PIL import Image

from render.map_overlay import MapOverlay
from render.pictures import render_overview
from render.pictures.drawing.palette import SIDE_COLORS
from rules.hexes import Hex
from scenarios.model.state import PublicState
from scenarios.model.view import View
from tests.scenarios.match_driver import create_config

LEGEND_HEIGHT = 50


@pytest.mark.parametrize("side", [0, 1])
def test_a_zones_swatch_has_the_colour_of_its_outline(side):
    marks = MapOverlay(zones={side: frozenset({Hex(5, 5)})})
    image = Image.open(
        BytesIO(render_overview(View(create_config("shiny-beast"), PublicState("")), marks).data)
    )
    legend = image.convert("RGB").crop((0, image.height - LEGEND_HEIGHT, image.width, image.height))
    matching_pixel_count = sum(
        count
        for count, colour in legend.getcolors(legend.width * legend.height)
        if all(abs(a - b) < 35 for a, b in zip(colour, SIDE_COLORS[side].line, strict=True))
    )
    assert matching_pixel_count > 100
