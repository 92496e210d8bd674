"""Overlays for `Marks`: zones, reach, planned moves and attacks, and whole-match trails."""

from collections import Counter, defaultdict
from collections.abc import Set

from render.map_overlay import MapOverlay
from render.pictures import symbols, tiles, tokens
from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing import strokes
from render.pictures.drawing.cache import SPRITE_CACHE
from render.pictures.drawing.palette import DANGER, INK, JETS, SIDE_COLORS, WHITE, Colour
from render.pictures.drawing.pen import Pen, convert_polar
from render.pictures.drawing.sprite import Point, Sprite
from render.pictures.drawing.strokes import Stroke
from render.pictures.drawing.typography import filter_printable
from render.pictures.pieces import draw_route, get_trail_stroke
from rules.hexes import FACINGS, Facing, Hex
from rules.mech import Mode
from scenarios.model.view import View

MODES = (Mode.WALK, Mode.RUN, Mode.JUMP)
_REACH_OUTLINES = {
    Mode.WALK: (WHITE, INK, 0.06),
    Mode.RUN: (INK, INK, 0.015),
    Mode.JUMP: (JETS, INK, 0.05),
}
MAX_ENEMY_POINTER_COUNT = 3
_PATH = Stroke(WHITE, INK, 0.1)
_AIM = Stroke(DANGER, WHITE, 0.08, dash=0.3, gap=0.16)


def draw_outline(
    canvas: Canvas,
    hexes: Set[Hex],
    colour: Colour,
    casing: Colour,
    width: float,
    casing_width: float = 0.04,
) -> None:
    hexes_by_side: dict[Facing, list[Hex]] = {facing: [] for facing in FACINGS}
    for hex in sorted(hexes):
        for facing, neighbour in zip(FACINGS, hex.list_neighbours(), strict=True):
            if neighbour not in hexes:
                hexes_by_side[facing].append(hex)
    for line_colour, padding in ((casing, casing_width), (colour, 0)):
        for facing, side_hexes in hexes_by_side.items():
            canvas.put_sprites(
                tiles.create_hexside_sprite(canvas.size, facing, line_colour, width + padding),
                side_hexes,
            )


def is_board_wide(view: View, zone: Set[Hex]) -> bool:
    """Return whether `zone` covers the board.

    Such a zone is not hatched, which would hide the map.
    """
    return len(zone) >= len(view.board.tiles)


def dim_other_hexes(canvas: Canvas, view: View, hexes: Set[Hex]) -> None:
    others = (hex for hex in canvas.grid.list_hexes(view.board, 0.8) if hex not in hexes)
    canvas.put_sprites(symbols.create_dimming_sprite(canvas.size), others)


def draw_zones(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    for side, hexes in sorted(marks.zones.items()):
        if is_board_wide(view, hexes):
            continue
        visible_hexes = [hex for hex in canvas.grid.list_hexes(view.board, 0.8) if hex in hexes]
        canvas.put_sprites(symbols.create_zone_sprite(canvas.size, side), visible_hexes)
        draw_outline(canvas, hexes, SIDE_COLORS[side].line, INK, 0.08, 0.1)
        if visible_hexes:
            size = ICON_SIZE - 6
            ground = tiles.get_face_sprite(size, tiles.GroundStyle())
            icon = (
                ground,
                symbols.create_zone_sprite(size, side),
                symbols.create_zone_border_sprite(size, side),
            )
            deploys = view.scenario.sides[side].format_with_verb("deploy").removeprefix("the ")
            canvas.add_legend_entry(f"{deploys} here", *icon)


def draw_zone_labels(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    """Draw each zone's label near its centre, away from 'Mechs and from the other label."""
    if not marks.zones:
        return
    occupied, visible_hexes = (
        [mech.hex for mech in view.state.mechs],
        canvas.grid.list_hexes(view.board, -0.4),
    )
    for side, hexes in sorted(marks.zones.items()):
        centres = {hex: canvas.grid.get_centre(hex) for hex in visible_hexes if hex in hexes}
        if not centres:
            continue
        x, y = (sum(axis) / len(centres) for axis in zip(*centres.values(), strict=True))
        by_distance = sorted(
            centres, key=lambda hex: abs(centres[hex][0] - x) + abs(centres[hex][1] - y)
        )
        crowding = Counter(near for hex in occupied for near in _get_hexes_within_two(hex))
        label_hex, colors = min(by_distance, key=crowding.__getitem__), SIDE_COLORS[side]
        name = view.scenario.sides[side].name + (": anywhere" if is_board_wide(view, hexes) else "")
        plate = symbols.create_label_sprite(
            filter_printable(name), canvas.grid.scale_pixels(36), colors.body, colors.trim
        )
        left, _, right, _ = canvas.grid.box
        label_x = min(max(centres[label_hex][0], left - plate.left), right + plate.left)
        canvas.add_stamp(plate, (label_x, centres[label_hex][1] + 0.16 * canvas.size))
        occupied.append(label_hex)


def _get_hexes_within_two(hex: Hex) -> set[Hex]:
    return {far for near in hex.list_neighbours() for far in near.list_neighbours()}


def draw_reach(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    if not marks.reachable_hexes:
        return
    reached = frozenset[Hex]().union(*marks.reachable_hexes.values())
    occupied = {mech.hex for mech in view.battlefield.survivors}
    by_modes = defaultdict(list)
    # symbols would hide the letters
    for hex in () if marks.suggested_ends else sorted(reached - occupied):
        by_modes[
            tuple(mode for mode in MODES if hex in marks.reachable_hexes.get(mode, ()))
        ].append(hex)
    for modes, mode_hexes in by_modes.items():
        canvas.put_sprites(symbols.create_reach_sprite(canvas.size, modes), mode_hexes)
    # Outlines in the symbols' colours stay legible when the symbols are too small.
    selected_hexes = {
        mech.hex for mech in view.battlefield.survivors if mech.tag == marks.selected_tag
    }
    for mode in reversed(MODES):
        if hexes := marks.reachable_hexes.get(mode):
            draw_outline(canvas, hexes | selected_hexes, *_REACH_OUTLINES[mode])
    for mode in MODES:
        if marks.reachable_hexes.get(mode):
            line = strokes.create_legend_sample(Stroke(*_REACH_OUTLINES[mode][:2], 0.06))
            canvas.add_legend_entry(
                f"can {mode}", line if marks.suggested_ends else _create_reach_icon(mode)
            )


@SPRITE_CACHE
def _create_reach_icon(mode: Mode) -> Sprite:
    icon = symbols.create_reach_sprite(2 * ICON_SIZE - 8, (mode,), tinted=False)
    return Sprite(icon.image, icon.left, -icon.height // 2)


def draw_trails(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    sides = {mech.tag: mech.side for mech in view.state.mechs}
    trails = {tag: hexes for tag, hexes in marks.trails.items() if len(set(hexes)) > 1}
    for tag, hexes in trails.items():
        stroke = get_trail_stroke(sides.get(tag, 0))
        canvas.add_legend_entry("trail", strokes.create_legend_sample(stroke), hexes=hexes)
        if strokes.draw_path(canvas, hexes, stroke):
            canvas.add_legend_entry("jump", strokes.create_legend_sample(stroke, True), hexes=hexes)
    for tag, hexes in trails.items():
        colors = SIDE_COLORS[sides.get(tag, 0)]
        canvas.put_sprite(
            symbols.create_label_sprite(tag, round(0.3 * canvas.size), colors.body, colors.trim),
            hexes[0],
        )
        icon = symbols.create_label_sprite(tag, 20, colors.body, colors.trim)
        canvas.add_legend_entry("start", icon, hexes=hexes[:1])


def draw_plans(canvas: Canvas, marks: MapOverlay) -> None:
    """Draw the path and attack lines of a planned order, below the 'Mechs."""
    if marks.planned_mech:
        draw_route(canvas, marks.planned_mech, _PATH, "planned path")
    for origin, target in dict.fromkeys(marks.attack_lines):
        strokes.draw_arrow(canvas, origin, target, _AIM)
        canvas.add_legend_entry(
            "planned attack", strokes.create_legend_sample(_AIM), hexes=(origin, target)
        )


def draw_choices(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    """Mark the selected 'Mech, its destination and its targets."""
    size = canvas.size
    if ghost := marks.planned_mech:
        canvas.put_sprite(symbols.create_destination_sprite(size), ghost.hex)
        token_size = tokens.get_token_size(size)
        canvas.put_sprite(
            tokens.create_body_sprite(token_size, tokens.TokenStyle.from_mech(ghost), 0.8),
            ghost.hex,
        )
        canvas.put_sprite(tokens.create_tag_sprite(token_size, ghost.tag, ghost.side), ghost.hex)
        label = f"ends in {view.board.format_hex(ghost.hex)}"
        canvas.add_legend_entry(
            label, symbols.create_destination_sprite(ICON_SIZE * 3 // 4), hexes=(ghost.hex,)
        )
    for target in dict.fromkeys(target for _, target in marks.attack_lines):
        canvas.put_sprite(symbols.create_crosshair_sprite(size), target)
    for mech in view.state.mechs:
        if mech.tag == marks.selected_tag:
            canvas.put_sprite(symbols.create_selection_sprite(size), mech.hex)
            canvas.add_legend_entry(
                "selected", symbols.create_selection_sprite(ICON_SIZE * 2 // 3), hexes=(mech.hex,)
            )


def draw_letters(canvas: Canvas, marks: MapOverlay) -> None:
    for letter, end in marks.suggested_ends.items():
        if not (marks.planned_mech and marks.planned_mech.hex == end.hex):
            canvas.put_sprite(
                _create_letter_sprite(tokens.get_token_size(canvas.size), letter, end.facing),
                end.hex,
            )


@SPRITE_CACHE
def _create_letter_sprite(size: int, letter: str, facing: Facing) -> Sprite:
    """Return a disc with `letter` and a pointer toward `facing`."""
    pen = Pen(size, 0.75)
    pen.bearing = 60 * facing
    pen.draw_polygon([(0, -0.64), (0.27, -0.26), (-0.27, -0.26)], WHITE, INK, 0.04)
    pen.draw_disc((0, 0), 0.38, WHITE, INK, 0.04)
    pen.draw_text((0, 0), letter, 0.62, INK)
    return pen.to_sprite()


def draw_enemy_pointers(canvas: Canvas, view: View, marks: MapOverlay) -> None:
    """Draw pointers at the image's edge to the nearest enemies outside it, with their ranges."""
    grid, selected = (
        canvas.grid,
        [m for m in view.battlefield.survivors if m.tag == marks.selected_tag],
    )
    if not selected:
        return
    origin = (marks.planned_mech or selected[0]).hex
    enemies = view.battlefield.list_enemies(selected[0])
    enemies.sort(key=lambda mech: origin.get_range_to(mech.hex))
    (left, top, right, bottom), size = grid.box, grid.scale_pixels(58)
    used_points: list[Point] = []
    for mech in (
        mech for mech in enemies[:MAX_ENEMY_POINTER_COUNT] if not grid.is_visible(mech.hex)
    ):
        (x, y), colors = grid.get_centre(mech.hex), SIDE_COLORS[mech.side]
        point = (
            min(max(x, left + 2.7 * size), right - 2.7 * size),
            min(max(y, top + 1.5 * size), bottom - 1.5 * size),
        )
        while any(
            abs(point[0] - a) < 4 * size and abs(point[1] - b) < 1.4 * size for a, b in used_points
        ):
            point = (
                point[0],
                point[1] + 1.5 * size * (1 if used_points[0][1] < (top + bottom) / 2 else -1),
            )
        used_points.append(point)
        bearing = round(strokes.compute_bearing(point, (x, y)) / 15) * 15
        dx, dy = convert_polar(bearing, size)
        canvas.add_stamp(
            _create_pointer_sprite(size, bearing), (point[0] + 2.1 * dx, point[1] + dy)
        )
        label = f"{mech.tag} · {origin.get_range_to(mech.hex)}"
        canvas.add_stamp(
            symbols.create_label_sprite(label, round(0.8 * size), colors.body, colors.trim), point
        )


@SPRITE_CACHE
def _create_pointer_sprite(size: int, bearing: int) -> Sprite:
    pen = Pen(size)
    pen.bearing = bearing
    pen.draw_polygon([(0, -0.5), (0.42, 0.25), (-0.42, 0.25)], DANGER, WHITE, 0.07)
    return pen.to_sprite()
