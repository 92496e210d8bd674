"""Alt text for maps, for screen readers."""

from collections.abc import Iterator

from render.map_overlay import MapOverlay
from render.pictures import missions, pieces
from render.pictures.frame import format_heading
from render.pictures.grid import Grid
from render.pictures.overlays import MODES, is_board_wide
from render.pictures.sight_line import describe_sight
from rules.mech import Mech
from scenarios.definition.sides import capitalize_first
from scenarios.missions import victory
from scenarios.model.view import View

MAX_ALT_TEXT_LENGTH = 1024  # Discord's limit


def truncate_alt_text(text: str) -> str:
    return (
        text
        if len(text) <= MAX_ALT_TEXT_LENGTH
        else text[: MAX_ALT_TEXT_LENGTH - 1].rpartition(" ")[0] + "…"
    )


def describe_map(title: str, view: View, marks: MapOverlay, grid: Grid) -> str:
    """Return the most detailed description that fits in `MAX_ALT_TEXT_LENGTH`.

    Even the lowest detail level gives the hex of every 'Mech in the image.
    """
    intro_parts = [title, format_heading(view).replace(" ·", ","), *victory.format_progress(view)]
    mechs = [mech for mech in pieces.list_mechs_on_board(view) if grid.is_visible(mech.hex)]
    for detail_level in (2, 1, 0):
        forces = [
            f"{side.name}: " + "; ".join(_describe_mech(view, mech, detail_level) for mech in force)
            for index, side in enumerate(view.scenario.sides)
            if (force := [mech for mech in mechs if mech.side == index])
        ]
        parts = [
            *intro_parts,
            *_describe_marks(view, marks),
            *forces,
            *_describe_board_features(view, grid),
        ]
        text = " ".join(f"{capitalize_first(part)}." for part in parts)
        if len(text) <= MAX_ALT_TEXT_LENGTH:
            break
    return truncate_alt_text(text)


def _describe_mech(view: View, mech: Mech, detail_level: int) -> str:
    hex_label = view.board.format_hex(mech.hex)
    if mech.destroyed:
        return (
            f"{mech} wrecked at {hex_label}"
            if detail_level == 2
            else f"{mech.tag} {hex_label} wreck"
        )
    states = [badge.value for badge in pieces.list_badges(view, mech)] if detail_level else []
    if pieces.has_enemy_control_symbol(mech):
        states.append("possessed, yours" if view.side == mech.controller else "possessed")
    if detail_level < 2:
        return ", ".join([f"{mech.tag} {hex_label} {mech.facing.name}", *states])
    if mech.activity.twist:
        states.append(f"torso {mech.torso_facing.name}")
    return ", ".join([f"{mech} at {hex_label} facing {mech.facing.name}", *states])


def _describe_marks(view: View, marks: MapOverlay) -> Iterator[str]:
    label = view.board.format_hex
    if line := marks.sight:
        yield (
            f"From {label(line.origin)} to {label(line.target)}: {describe_sight(view.board, line)}"
        )
    if marks.selected_tag:
        yield f"{marks.selected_tag} is selected"
    if ghost := marks.planned_mech:
        yield f"Planned move to {label(ghost.hex)} facing {ghost.facing.name}"
    if counts := [
        f"{mode} {len(marks.reachable_hexes[mode])}"
        for mode in MODES
        if mode in marks.reachable_hexes
    ]:
        yield f"Hexes in reach: {', '.join(counts)}"
    if targets := dict.fromkeys(label(target) for _, target in marks.attack_lines):
        yield f"Aiming at {', '.join(targets)}"
    for index, hexes in sorted(marks.zones.items()):
        zone_text = (
            "anywhere" if is_board_wide(view, hexes) else f"in the {len(hexes)} hatched hexes"
        )
        yield f"{view.scenario.sides[index].format_with_verb('deploy')} {zone_text}"
    if marks.trails:
        yield "Trails show where each 'Mech went"


def _describe_board_features(view: View, grid: Grid) -> Iterator[str]:
    label = view.board.format_hex
    clouds = [
        label(hex)
        + (
            ""
            if next_hex == hex
            else f" drifting {f'to {label(next_hex)}' if next_hex else 'off the board'}"
        )
        for hex, next_hex in pieces.get_smoke_drifts(view).items()
        if grid.is_visible(hex)
    ]
    if clouds:
        yield f"Smoke: {', '.join(clouds)}"
    for name, hexes in missions.iter_regions(view):
        yield from (
            [f"{name}: {len(hexes)} hexes outlined, from {label(min(hexes))}"] if hexes else []
        )
    if marker_labels := [
        f"{name} {label(hex)}" for name, hex in missions.iter_markers(view) if grid.is_visible(hex)
    ]:
        yield f"Markers: {', '.join(marker_labels)}"
    lines_of_fire = [
        line
        for line in view.state.lines_of_fire
        if grid.is_visible(line.origin) or grid.is_visible(line.target)
    ]
    if lines_of_fire:
        hit_count = sum(line.hit for line in lines_of_fire)
        yield f"Lines of fire: {hit_count} hit, {len(lines_of_fire) - hit_count} missed"
    if limbs := [label(hex) for hex in dict.fromkeys(view.state.limbs) if grid.is_visible(hex)]:
        yield f"Limbs lie at {', '.join(limbs)}"
