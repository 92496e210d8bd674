"""Match objects on the board: 'Mechs, wrecks, smoke, last moves and lines of fire."""

from math import dist

from render.pictures import symbols, tokens
from render.pictures.canvas import ICON_SIZE, Canvas
from render.pictures.drawing import strokes
from render.pictures.drawing.palette import ENEMY_CONTROL, INK, SIDE_COLORS, WHITE
from render.pictures.drawing.pen import convert_polar
from render.pictures.drawing.sprite import Point
from render.pictures.drawing.strokes import Stroke
from render.pictures.drawing.typography import get_text_sprite
from render.pictures.tokens import Badge, TokenStyle, WeightClass
from rules.attacks.to_hit import get_target_movement_modifier
from rules.hexes import Hex
from rules.mech import Fate, Mech, Mode
from scenarios.model.state import Phase
from scenarios.model.view import View
from scenarios.special.smoke import Smoke

_DRIFT = Stroke(WHITE, (62, 66, 76), 0.05, dash=0.1, gap=0.13)


def list_mechs_on_board(view: View) -> list[Mech]:
    """Return the 'Mechs and wrecks that are on the board."""
    return [
        mech
        for mech in view.state.mechs
        if mech.fate is not Fate.LEFT_MAP and mech.hex in view.board
    ]


def has_enemy_control_symbol(mech: Mech) -> bool:
    return mech.is_enemy_controlled and not mech.destroyed


def list_badges(view: View, mech: Mech) -> list[Badge]:
    states = {
        Badge.PRONE: mech.prone,
        Badge.SHUT_DOWN: mech.shut_down,
        Badge.UNCONSCIOUS: mech.unconscious,
        Badge.AIRBORNE: mech.airborne,
        Badge.MOVED: view.state.phase is Phase.MOVEMENT and mech.activity.moved,
    }
    return [badge for badge, applies in states.items() if applies]


def is_yet_to_move(view: View, mech: Mech) -> bool:
    return view.state.phase is Phase.MOVEMENT and not (mech.activity.moved or mech.destroyed)


def get_trail_stroke(side: int) -> Stroke:
    return Stroke(SIDE_COLORS[side].line, INK, 0.065)


def draw_route(canvas: Canvas, mech: Mech, stroke: Stroke, label: str) -> None:
    if len(set(mech.trail)) > 1 and not canvas.grid.is_far_from(mech.trail):
        # A trail persists after its turn, so the mode applies only to this turn's trail.
        jumped = mech.activity.mode is Mode.JUMP and len(mech.trail) == 2
        arched = strokes.draw_path(canvas, mech.trail, stroke, jumped)
        canvas.add_legend_entry(
            "jump" if arched else label,
            strokes.create_legend_sample(stroke, arched),
            hexes=mech.trail,
        )


def draw_last_moves(canvas: Canvas, view: View) -> None:
    for mech in view.battlefield.survivors:
        draw_route(canvas, mech, get_trail_stroke(mech.side), "last move")


def draw_debris(canvas: Canvas, view: View) -> None:
    occupied = {mech.hex for mech in view.battlefield.survivors}
    for mech in (mech for mech in list_mechs_on_board(view) if mech.destroyed):
        # A wreck in an occupied hex moves to a corner, to stay visible.
        scale, offset_x, offset_y = (0.6, -0.42, 0.3) if mech.hex in occupied else (1, 0, 0)
        size = round(canvas.size * scale)
        canvas.put_sprite(tokens.create_wreck_sprite(size, mech.side), mech.hex, offset_x, offset_y)
        tag_sprite = get_text_sprite(mech.tag, round(0.27 * size), WHITE, "Black", "m", INK)
        canvas.put_sprite(tag_sprite, mech.hex, offset_x, offset_y + 0.34 * scale)
        canvas.add_legend_entry(
            "wreck", tokens.create_wreck_sprite(ICON_SIZE, mech.side), hexes=(mech.hex,)
        )
        occupied.add(mech.hex)
    for hex in dict.fromkeys(view.state.limbs):
        canvas.put_sprite(
            symbols.create_limb_sprite(canvas.size),
            hex,
            *((0.36, 0.38) if hex in occupied else (0, 0)),
        )
        canvas.add_legend_entry("limb", symbols.create_limb_sprite(ICON_SIZE + 12), hexes=(hex,))


def get_smoke_drifts(view: View) -> dict[Hex, Hex | None]:
    """Map each cloud's hex to its next hex, or to None if it drifts off the board."""
    rule = view.scenario.find_rule(Smoke)
    if rule is None:
        return {}
    return {hex: rule.get_drift_destination(view.board, hex) for hex in view.state.smoke.clouds}


def draw_smoke(canvas: Canvas, view: View) -> None:
    clouds = get_smoke_drifts(view)
    for hex, next_hex in clouds.items():
        if next_hex and next_hex != hex:
            canvas.put_symbol(symbols.create_next_smoke_sprite, next_hex, "smoke next")
            strokes.draw_arrow(canvas, hex, next_hex, _DRIFT)
    occupied = {mech.hex for mech in view.battlefield.survivors}
    for hex in clouds:
        # Enlarge a cloud in an occupied hex, or the 'Mech would hide it.
        size = round(canvas.size * (1.4 if hex in occupied else 1))
        canvas.put_sprite(symbols.create_smoke_sprite(size), hex, 0, -0.1 if hex in occupied else 0)
        canvas.add_legend_entry("smoke", symbols.create_smoke_sprite(ICON_SIZE), hexes=(hex,))


def draw_fire(canvas: Canvas, view: View) -> list[Point]:
    """Draw the lines of fire. Return the impact points, to be drawn above the 'Mechs."""
    impacts = []
    for line in sorted(dict.fromkeys(view.state.lines_of_fire), key=lambda line: line.hit):
        colors, ends = SIDE_COLORS[line.side], (line.origin, line.target)
        stroke = Stroke(colors.line, INK, 0.05, dash=0.2, gap=0.22)
        if line.hit:
            stroke = Stroke((255, 72, 40), (84, 8, 8), 0.08)
        # Offset each line to its right, so that return fire does not overlap it.
        tip = strokes.draw_arrow(canvas, *ends, stroke, lateral_offset=0.14)
        if line.hit:
            impacts.append(tip)
            canvas.add_legend_entry(
                "hit",
                strokes.create_legend_sample(stroke),
                symbols.create_impact_sprite(ICON_SIZE + 20),
                hexes=ends,
            )
        else:
            canvas.add_legend_entry("miss", strokes.create_legend_sample(stroke), hexes=ends)
    return impacts


def draw_auras(canvas: Canvas, view: View) -> None:
    for mech in view.battlefield.survivors:
        if is_yet_to_move(view, mech):
            canvas.put_sprite(symbols.create_unmoved_sprite(canvas.size), mech.hex)
            canvas.add_legend_entry(
                "yet to move", symbols.create_unmoved_sprite(ICON_SIZE - 8), hexes=(mech.hex,)
            )
    for mech in view.battlefield.survivors:
        if has_enemy_control_symbol(mech):
            canvas.put_sprite(symbols.create_enemy_control_sprite(canvas.size), mech.hex)
            icon = symbols.create_enemy_control_sprite(ICON_SIZE * 2 // 3)
            canvas.add_legend_entry(
                _format_enemy_control_label(view, mech), icon, hexes=(mech.hex,)
            )


def _format_enemy_control_label(view: View, mech: Mech) -> str:
    if view.side == mech.controller:
        return f"{mech.tag} possessed: yours"
    return f"{'your ' if view.side == mech.side else ''}{mech.tag} possessed"


def _get_airborne_offset(view: View, mech: Mech) -> Point:
    """Return the drawing offset of `mech`, in hexes.

    An airborne 'Mech is drawn above its shadow, and higher if its hex is occupied.
    """
    if not mech.airborne:
        return 0, 0
    return (0, -0.6) if view.battlefield.get_occupant(mech.hex) else (0, -0.16)


def draw_mechs(canvas: Canvas, view: View) -> None:
    size = tokens.get_token_size(canvas.size)
    for mech in sorted(view.battlefield.survivors, key=lambda mech: (mech.airborne, mech.hex.row)):
        offset = _get_airborne_offset(view, mech)
        if mech.airborne:
            canvas.put_sprite(symbols.create_dimming_sprite(size), mech.hex, 0.08, 0.14)
        canvas.put_sprite(
            tokens.create_body_sprite(size, TokenStyle.from_mech(mech)), mech.hex, *offset
        )
        canvas.put_sprite(tokens.create_tag_sprite(size, mech.tag, mech.side), mech.hex, *offset)
        if mech.activity.twist:
            icon = tokens.create_body_sprite(ICON_SIZE - 6, TokenStyle(None, twist=1))
            canvas.add_legend_entry("torso twist", icon, hexes=(mech.hex,))


def draw_badges(canvas: Canvas, view: View) -> None:
    """Draw nameplates and badges. Call this after `draw_mechs`, so that no token covers them."""
    size, token_size = canvas.size, tokens.get_token_size(canvas.size)
    for mech in view.battlefield.survivors:
        offset = _get_airborne_offset(view, mech)
        # The nameplate goes behind the 'Mech, so that it does not cover the facing arrow.
        plate_offset_y = (-0.5 if 2 <= mech.facing <= 4 else 0.46) * token_size / size
        plate = tokens.create_nameplate_sprite(
            token_size, tokens.get_model_code(mech.design), int(10 * mech.remaining_fraction)
        )
        canvas.put_sprite(plate, mech.hex, offset[0], offset[1] + plate_offset_y)
        bearings = (80, 280, 40, 320, 120) if plate_offset_y > 0 else (100, 260, 140, 220, 60)
        positions = [
            convert_polar(bearing, 0.5 * token_size / size, offset) for bearing in bearings
        ]
        positions.sort(
            key=lambda position: (
                dist(position, convert_polar(60 * mech.facing, 0.45, offset)) < 0.25
            )
        )
        kinds, modifier = list_badges(view, mech), get_target_movement_modifier(mech)[1]
        if mech.activity.moved and (modifier or Badge.MOVED in kinds):
            kinds = [kind for kind in kinds if kind is not Badge.MOVED]
            canvas.put_sprite(
                tokens.create_modifier_sprite(round(0.4 * token_size), modifier),
                mech.hex,
                *positions.pop(0),
            )
            icon = tokens.create_modifier_sprite(ICON_SIZE - 10, 2)
            canvas.add_legend_entry("has moved: to be hit", icon, hexes=(mech.hex,))
        for kind, position in zip(kinds, positions, strict=False):
            canvas.put_sprite(
                tokens.create_badge_sprite(round(0.4 * token_size), kind), mech.hex, *position
            )
            canvas.add_legend_entry(
                kind.value, tokens.create_badge_sprite(ICON_SIZE - 10, kind), hexes=(mech.hex,)
            )
        if has_enemy_control_symbol(mech) and view.side == mech.controller:
            offset_y = -0.8 if 2 <= mech.facing <= 4 else 0.8
            label = symbols.create_label_sprite(
                "YOURS", max(canvas.grid.scale_pixels(18), round(0.22 * size)), ENEMY_CONTROL, WHITE
            )
            canvas.put_sprite(label, mech.hex, 0, offset_y)


def add_force_legend(canvas: Canvas, view: View) -> None:
    visible_mechs = [
        mech for mech in view.battlefield.survivors if canvas.grid.is_visible(mech.hex)
    ]
    for index, side in enumerate(view.scenario.sides):
        if any(mech.side == index for mech in visible_mechs):
            icon = tokens.create_body_sprite(ICON_SIZE - 6, TokenStyle(index))
            canvas.add_legend_entry(
                side.name, icon, tokens.create_tag_sprite(ICON_SIZE, side.tag, index)
            )
    weights = {tokens.get_weight_class(mech.design.tons) for mech in visible_mechs}
    for weight in WeightClass:
        if weight in weights:
            canvas.add_legend_entry(
                weight.value, tokens.create_body_sprite(ICON_SIZE - 4, TokenStyle(None, weight))
            )
