"""A mission's regions and markers on the map, including the viewer's own hidden markers."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from render.pictures import overlays, symbols
from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import DANGER, FLAME, INK, STEEL, WHITE
from render.pictures.drawing.pen import Pen, compute_star
from render.pictures.drawing.sprite import Sprite
from render.pictures.drawing.typography import filter_printable
from rules.hexes import Hex
from scenarios.missions.budget import WorkLimitExceeded
from scenarios.missions.checks import iter_parts
from scenarios.missions.evaluator import MissionEvaluator, create_initial_markers, is_fixed_region
from scenarios.missions.references import get_zone_names
from scenarios.missions.regions import Hexes, Region
from scenarios.model.view import View

GOLD = (255, 214, 64)


@SPRITE_CACHE
def create_flag_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_line([(-0.2, 0.4), (-0.2, -0.42)], WHITE, 0.06, INK)
    pen.draw_polygon([(-0.18, -0.42), (0.42, -0.2), (-0.18, 0.04)], GOLD, INK, 0.04)
    return pen.to_sprite()


@SPRITE_CACHE
def create_crate_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_polygon([(-0.32, -0.24), (0.32, -0.24), (0.32, 0.26), (-0.32, 0.26)], GOLD, INK, 0.05)
    pen.draw_line([(-0.3, -0.06), (0.3, -0.06)], INK, 0.04)
    pen.draw_disc((0, -0.04), 0.07, STEEL, INK, 0.02)
    return pen.to_sprite()


@SPRITE_CACHE
def create_mine_sprite(size: int) -> Sprite:
    pen = Pen(size)
    pen.draw_polygon(compute_star(8, 0.24, 0.4), INK, WHITE, 0.03)
    pen.draw_disc((0, 0), 0.12, DANGER)
    return pen.to_sprite()


@SPRITE_CACHE
def create_fire_sprite(size: int) -> Sprite:
    pen = Pen(size)
    flame_points = [(-0.34, 0.2), (-0.3, -0.2), (-0.14, -0.04), (0.02, -0.46), (0.17, -0.06)]
    outline = [*flame_points, (0.32, -0.24), (0.35, 0.2), (0.18, 0.4), (-0.18, 0.4)]
    pen.draw_polygon(outline, FLAME, INK, 0.035)
    pen.draw_polygon([(0.5 * x, 0.18 + 0.5 * y) for x, y in outline], (255, 240, 150))
    return pen.to_sprite()


_MARKER_SPRITE_FACTORIES: dict[str, Callable[[int], Sprite]] = {
    "flag": create_flag_sprite,
    "crate": create_crate_sprite,
    "mine": create_mine_sprite,
    "fire": create_fire_sprite,
    "smoke": symbols.create_smoke_sprite,
}


def iter_regions(view: View) -> Iterator[tuple[str, Hexes]]:
    """Yield the name and hexes of each named region, and of each zone that a rule or condition
    uses.
    """
    scenario, evaluator = view.scenario, MissionEvaluator(view)
    for name, region in scenario.places.items():
        if view.state.team_by_side or is_fixed_region(scenario, region):
            with suppress(WorkLimitExceeded):
                yield name, evaluator.get_hexes(region)
    if view.state.turn:
        referenced_names = {
            part.name
            for _, part in iter_parts((scenario.rules, scenario.victory))
            if isinstance(part, Region)
        }
        for name, side in get_zone_names(scenario).items():
            if name in referenced_names:
                yield name, scenario.sides[side].zone.get_hexes(view.board)


def iter_markers(view: View) -> Iterator[tuple[str, Hex]]:
    evaluator = MissionEvaluator.from_player_view(view)
    public_markers = (
        view.state.mission.markers if view.state.team_by_side else create_initial_markers(evaluator)
    )
    yield from ((marker.name, evaluator.get_marker_hex(marker)) for marker in public_markers)
    yield from (
        (f"{pick.choice} (hidden)", pick.hex) for pick in evaluator.hidden_picks if pick.hex
    )


def draw_regions(canvas: Canvas, view: View) -> None:
    for name, hexes in iter_regions(view):
        if hexes and not overlays.is_board_wide(view, hexes):
            overlays.draw_outline(canvas, hexes, GOLD, INK, 0.1, 0.08)
            icon = symbols.create_label_sprite(" ", 20, GOLD, INK)
            canvas.add_legend_entry(filter_printable(name), icon, hexes=tuple(hexes))


def draw_markers(canvas: Canvas, view: View) -> None:
    """Draw the markers, above the 'Mechs.

    One in an occupied hex moves to a corner so that both show.
    """
    occupied = {mech.hex for mech in view.battlefield.survivors}
    for name, hex in iter_markers(view):
        kind = view.scenario.markers.get(name.removesuffix(" (hidden)"))
        create_symbol = _MARKER_SPRITE_FACTORIES[kind.look if kind else "flag"]
        scale, offset_x, offset_y = (0.65, 0.4, -0.36) if hex in occupied else (1, 0, 0)
        canvas.put_sprite(create_symbol(round(canvas.size * scale)), hex, offset_x, offset_y)
        canvas.add_legend_entry(filter_printable(name), create_symbol(ICON_SIZE), hexes=(hex,))
