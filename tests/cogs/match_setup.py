"""Match positions for tests, on a fixed board and roster independent of scenario tuning."""

from dataclasses import replace
from functools import cache

from rules.hexes import Facing
from rules.mech import Activity
from rules.notation import parse_hex
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.match_engine import apply_order
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import ChooseFaults, Deploy, Fault, PlaceSmoke, Possess
from scenarios.model.state import DecisionKind
from scenarios.suggestions.placement import suggest_placement
from tests.scenarios.match_driver import DeterministicDice, create_config

# Keys are whole-board hex numbers: W0505 is heavy woods, W0706 a hill, W0305 and W0304 water.
TERRAIN = {"0505": "W", "0706": ".3", "0305": "~1", "0304": "~2", "1010": "w"}
WATCHERS = (
    "Panther PNT-9R",
    "Hatchetman HCT-3F",
    "Hunchback HBK-4G",
    "Rifleman RFL-3N",
    "Firestarter FS9-H",
    "Stalker STK-3F",
)


@cache
def create_fixed_scenarios():
    spread_out = create_config("spread-out", TERRAIN)
    watchers, hunters = spread_out.scenario.sides
    force = watchers.force.model_copy(update={"designs": WATCHERS})
    sides = (watchers.model_copy(update={"force": force}), hunters)
    scenario = spread_out.scenario.model_copy(update={"sides": sides})
    return {
        "shiny-beast": create_config("shiny-beast", TERRAIN),
        "spread-out": replace(spread_out, scenario=scenario),
        **{key: load_built_in_scenarios()[key] for key in ("king-of-the-hill", "turncoat")},
    }


def _find_design_name(view, chassis):
    return next(name for name in view.designs if name.startswith(chassis))


def _choose_setup_order(view, forces, possessed):
    """Return the next setup order for `view`, deploying `forces` in any legal hexes."""
    decision_kind = view.decision.kind
    if decision_kind is DecisionKind.DEPLOY and forces[view.side]:
        placements = []
        for chassis in forces[view.side]:
            placements.append(suggest_placement(view, placements, _find_design_name(view, chassis)))
        return Deploy(tuple(placements))
    if decision_kind is DecisionKind.SMOKE:
        return PlaceSmoke(tuple(parse_hex(view.board, f"E{column}17") for column in (14, 15, 16)))
    if decision_kind is DecisionKind.FAULTS:
        return ChooseFaults((Fault("W1", 30), Fault("W2", 30)))
    return (
        Possess(possessed)
        if decision_kind is DecisionKind.POSSESS
        else create_default_order(view, "1")
    )


def _apply_positions(match, positions):
    def apply_position(mech):
        label, facing = positions.get(mech.tag, "").partition(" ")[::2]
        if not label:
            return mech
        return replace(mech, hex=parse_hex(match.config.board, label), facing=Facing[facing])

    return replace(
        match, state=replace(match.state, mechs=tuple(map(apply_position, match.state.mechs)))
    )


async def set_up_match(
    server, first_force, second_force, positions, until=DecisionKind.MOVE, possessed="A1", **options
):
    """Advance a new match to the decision `until`. Return the users, by side.

    The side that deploys first moves first. If `first_force` is empty, the scenario is the Shiny
    Beast. `positions` maps tags to a hex and facing, such as {"W1": "W0910 N"}.
    """
    bidder, opponent = await server.advance_to_deployment(
        "spread-out" if first_force else "shiny-beast", tons=2500, **options
    )

    def apply_setup_orders(match):
        # Ready's entropy is an interaction id, which changes whenever a command is added.
        match = replace(match, state=replace(match.state, entropy=("1", "2")))
        while (decision_kind := match.get_view().pending_decisions[0].kind) is not until:
            seat = match.get_view().pending_decisions[0].seat
            order = _choose_setup_order(
                match.get_view(seat), (first_force, second_force), possessed
            )
            match = apply_order(match, seat, order, dice=DeterministicDice(2, 12)).match
            if decision_kind is DecisionKind.DEPLOY and match.state.deployed == 2:
                match = _apply_positions(match, positions)
        return match

    await server.modify_match(apply_setup_orders)
    return opponent, bidder


MOVED = Activity(moved=True)
