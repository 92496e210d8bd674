"""What the Standard rules cost: a Clan star's attack panel, against an Introductory lance's."""

from dataclasses import replace
from time import process_time

from cogs.panels.fire import FIRE_PANEL
from rules.equipment.levels import Level
from rules.files.design_toml import load_built_in_designs
from rules.hexes import Facing, Hex
from rules.mech import Mech
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import Decision, DecisionKind, Phase, PublicState
from scenarios.model.view import View

PASS_COUNT = 15
STAR = ("Mad Cat", "Vulture", "Thor", "Loki", "Ryoken")
LANCE = ("Warhammer", "Marauder", "Thunderbolt", "Orion")


def measure() -> dict[str, float]:
    star_seconds, lance_seconds = _measure_panel_seconds(STAR), _measure_panel_seconds(LANCE)
    return {
        "star_panel_ms": round(1e3 * star_seconds, 1),
        "star_panel_vs_lance": round(star_seconds / lance_seconds, 2),
    }


def create_fire_view(chassis: tuple[str, ...]) -> View:
    """Return a weapon-phase view with `chassis` five hexes from an enemy lance in the open."""
    designs_by_chassis = {
        design.chassis: design
        for design in reversed(load_built_in_designs(Level.STANDARD).values())
    }
    mechs = tuple(
        Mech.from_design(
            f"{'NS'[side]}{index + 1}",
            designs_by_chassis[name],
            side,
            Hex(14 + index, 3 + 5 * side),
            facing,
        )
        for side, (names, facing) in enumerate(((chassis, Facing.S), (LANCE, Facing.N)))
        for index, name in enumerate(names)
    )
    decision = Decision(0, DecisionKind.FIRE, tuple(mech.tag for mech in mechs if not mech.side))
    state = PublicState(
        "", Phase.WEAPONS, 1, (decision,), team_by_side=(0, 1), deployed=2, mechs=mechs
    )
    return View(load_built_in_scenarios()["skirmish"], state, 0)


def _measure_panel_seconds(chassis: tuple[str, ...]) -> float:
    """Return the best CPU time to suggest all volleys for `chassis` and build the page,
    uncached.
    """
    base_view, durations = create_fire_view(chassis), []
    for _ in range(PASS_COUNT):
        view, start = replace(base_view), process_time()
        FIRE_PANEL.render_page(view, FIRE_PANEL.create_draft(view))
        durations.append(process_time() - start)
    return min(durations)
