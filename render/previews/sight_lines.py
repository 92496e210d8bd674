"""Describe the line of sight between any two hexes."""

from dataclasses import replace

from render.map_overlay import SightLine
from render.text import format_count
from rules.formatting import format_list
from rules.hexes import Facing, Hex
from rules.mech import Mech
from rules.sight import compute_line_of_sight
from scenarios.model.view import View


def get_occupant_or_placeholder(view: View, hex: Hex) -> Mech:
    """Return the 'Mech in `hex`, or a standing placeholder 'Mech if the hex is empty."""
    design = next(iter(view.designs.values()))
    return view.battlefield.get_occupant(hex) or Mech.from_design("", design, 0, hex, Facing.N)


def describe_line_of_sight(view: View, viewer: Mech, target: Mech) -> tuple[SightLine, list[str]]:
    battlefield = replace(view.battlefield, mechs=(viewer, target))
    sight, label = compute_line_of_sight(battlefield, viewer, target), view.board.format_hex
    endpoints = [
        f"{mech} in {label(mech.hex)}" if mech.tag else label(mech.hex) for mech in (viewer, target)
    ]
    lines = [
        f"From **{endpoints[0]}** to **{endpoints[1]}**: range "
        f"{viewer.hex.get_range_to(target.hex)}."
    ]
    if sight.obstacle:
        location_text = f" at {label(sight.blocked_at)}" if sight.blocked_at else ""
        lines.append(f"**Blocked** by {sight.obstacle}{location_text}.")
    else:
        woods = {"light": sight.light_woods, "heavy": sight.heavy_woods}
        obstructions = [
            f"{format_count(woods[density], 'hex')} of {density} woods"
            for density in woods
            if woods[density]
        ]
        obstructions += ["partial cover"] if sight.partial_cover else []
        effect = (
            f", through {format_list(obstructions)}: +{sight.modifier} to hit"
            if obstructions
            else ""
        )
        lines.append(f"**In sight**{effect}.")
        if target_woods := view.board[target.hex].woods:
            lines.append(f"The target's own woods add +{target_woods}.")
    if sight.divided:
        lines.append(
            "The line runs along hexsides, so it passes on the side that suits the target."
        )
    return SightLine(viewer.hex, target.hex, sight), lines
