"""The suggested force for a side."""

from collections.abc import Sequence
from dataclasses import replace

from rules.battle_value import compute_battle_value
from rules.design import Design
from scenarios.builder.force_suggestions import LANCE_SIZE
from scenarios.definition.sides import (
    find_max_tight_group,
    is_tight_group,
)
from scenarios.model.orders import Placement
from scenarios.model.view import View
from scenarios.phases.deployment import get_deployment_hexes, get_fixed_placement
from scenarios.phases.forces import (
    get_battle_value_limit,
    get_deploying_side,
    get_minimum_force,
    get_reserve_counts,
    get_tons_limit,
    list_affordable_designs,
    sum_battle_value,
    sum_tons,
)
from scenarios.suggestions.placement import place_preset_mechs, suggest_placement

MAX_MECH_TONS = 100


def suggest_force(
    view: View, spare_reserves: bool = False, picked: Sequence[Placement] = ()
) -> tuple[Placement, ...]:
    """Return placements for a lance of similar 'Mechs that uses up the side's budget.

    Ties prefer the player's Reserves. With `spare_reserves`, Reserves are used only if necessary.
    The `picked` placements come first and unchanged, even if no legal force contains them.
    """
    placements = list(picked) or place_preset_mechs(view)
    limits, preset_count = get_deploying_side(view).force, len(get_deploying_side(view).mechs)
    capacity = len(get_deployment_hexes(view)) + sum(
        bool(get_fixed_placement(view, index)) for index in range(preset_count)
    )
    target_size = preset_count + max(limits.fewest, min(LANCE_SIZE, limits.most))
    value_limit, side = get_battle_value_limit(view), get_deploying_side(view)

    def get_design_cost(design: Design) -> int:
        return (
            compute_battle_value(design, side.gunnery, side.piloting)
            if value_limit
            else design.tons
        )

    reserve_counts = get_reserve_counts(view)
    excluded_designs = reserve_counts if spare_reserves else {}
    while len(placements) < capacity and (
        options := [
            design
            for design in list_affordable_designs(view, placements)
            if design.name not in excluded_designs
        ]
    ):
        remaining_budget = (get_tons_limit(view) or MAX_MECH_TONS * target_size) - sum_tons(
            view, placements
        )
        remaining_budget = (
            value_limit - sum_battle_value(view, placements) if value_limit else remaining_budget
        )
        share = remaining_budget / max(1, target_size - len(placements))
        design = min(
            options,
            key=lambda design: (
                get_design_cost(design) > share,
                abs(get_design_cost(design) - share),
                design.name not in reserve_counts,
            ),
        )
        placements.append(suggest_placement(view, placements, design.name))
    if picked:
        return tuple(placements)
    if len(placements) < preset_count + len(get_minimum_force(view)):
        # Without repeats, an early pick can leave too little budget for the required 'Mechs.
        placements = place_preset_mechs(view)
        for design in get_minimum_force(view):
            placements.append(suggest_placement(view, placements, design.name))
    if get_deploying_side(view).together and not is_tight_group(
        [placement.hex for placement in placements]
    ):
        # In a narrow zone, a tight group fits in only a few positions.
        group = find_max_tight_group(sorted(get_deployment_hexes(view)), len(placements))
        placements = [
            replace(placement, hex=hex) for placement, hex in zip(placements, group, strict=False)
        ]
    return tuple(placements)
