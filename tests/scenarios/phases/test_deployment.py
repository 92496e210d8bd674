from dataclasses import replace
from itertools import combinations

import pytest

from rules.files.design_toml import load_standard_designs
from rules.hexes import FACINGS, Facing
from rules.notation import parse_hex
from scenarios.definition import rosters
from scenarios.engine.legality import get_rejection_reason
from scenarios.model.orders import Deploy, Placement
from scenarios.model.state import DecisionKind
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import get_tons_limit, list_affordable_designs, list_force_warnings
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    HUNTERS,
    WATCHERS,
    create_config,
    create_deploy_order,
    start_deployment,
)

SHINY, SPREAD = create_config("shiny-beast"), create_config("spread-out")
LOCUST, ATLAS = "Locust LCT-1V", "Atlas AS7-D"
THE_BEAST = rosters.list_roster(SHINY, 0)[0]
WATCHER_DESIGNS = [design.name for design in rosters.list_roster(SPREAD, 0)]
DIAMOND = "0505 0506 0605 0405"


def create_deploy_at(designs, hexes: str, facing=Facing.N) -> Deploy:
    pairs = zip(designs, map(to_hex, hexes.split()), strict=False)
    return Deploy(tuple(Placement(design, hex, facing) for design, hex in pairs))


def start_bid_side_deployment(config=SHINY, bid=200):
    return start_deployment(config, bid).play_until(DecisionKind.DEPLOY, ATTACKERS)


def find_accepted_hexes(driver, design) -> set:
    orders = (Deploy((Placement(design, hex, Facing.N),)) for hex in driver.view.board.tiles)
    return {
        order.placements[0].hex for order in orders if not get_rejection_reason(driver.view, order)
    }


def start_watcher_deployment(*designs):
    """Start Spread out with `designs` for the Watchers, independent of the real list."""
    side, hunters = SPREAD.scenario.sides
    side = side.model_copy(update={"force": side.force.model_copy(update={"designs": designs})})
    scenario = SPREAD.scenario.model_copy(update={"sides": (side, hunters)})
    return start_deployment(replace(SPREAD, scenario=scenario))


LIGHT_DESIGNS = (LOCUST, "Wasp WSP-1A", "Stinger STG-3R", "Commando COM-2D", "Spider SDR-5V")


def test_the_bid_side_fields_at_most_the_winning_bid():
    driver = start_bid_side_deployment(bid=139)
    assert "140 tons, 1 over the 139" in driver.get_rejection_reason(
        create_deploy_order(driver.view, ATLAS, LOCUST, LOCUST)
    )
    driver = start_bid_side_deployment(bid=140)
    driver.submit_order(create_deploy_order(driver.view, ATLAS, LOCUST, LOCUST))
    assert len(driver.state.mechs) == 4


def test_a_force_is_at_most_25_mechs_and_may_repeat_a_design():
    driver = start_bid_side_deployment(bid=2500)
    assert "at most 25 'Mechs" in driver.get_rejection_reason(
        create_deploy_order(driver.view, *[LOCUST] * 26)
    )
    driver.submit_order(create_deploy_order(driver.view, *[ATLAS] * 25))
    assert driver["A25"].design.name == ATLAS


def test_a_force_is_at_least_one_mech():
    assert (
        start_bid_side_deployment().get_rejection_reason(Deploy())
        == "The Attackers must field at least 1 'Mech."
    )


@pytest.mark.parametrize("config", [SHINY, SPREAD], ids=["Attackers", "Hunters"])
def test_the_bid_side_picks_from_the_standard_designs(config):
    driver = start_bid_side_deployment(config)
    assert {design.name for design in list_affordable_designs(driver.view, ())} == set(
        load_standard_designs()
    )
    assert "Pick any Standard Design" in driver.get_rejection_reason(
        create_deploy_order(driver.view, THE_BEAST.name)
    )


@pytest.mark.parametrize("config", [SHINY, SPREAD], ids=["Attackers", "Hunters"])
def test_the_bid_sides_pilots_are_piloting_5_gunnery_2_and_face_any_way(config):
    driver = start_bid_side_deployment(config)
    pairs = zip(create_deploy_order(driver.view, *[LOCUST] * 6).placements, FACINGS, strict=True)
    driver.submit_order(
        Deploy(tuple(replace(placement, facing=facing) for placement, facing in pairs))
    )
    fielded = [
        (mech.piloting, mech.gunnery, mech.facing) for mech in driver.state.mechs if mech.side == 1
    ]
    assert fielded == [(5, 2, facing) for facing in FACINGS]


def test_two_mechs_cannot_deploy_in_one_hex():
    assert "E1501 is taken" in start_bid_side_deployment().get_rejection_reason(
        create_deploy_at([LOCUST] * 2, "3101 3101")
    )


def test_the_beast_is_one_mech_with_no_weapons():
    driver = start_deployment(SHINY)
    assert "at most 1 'Mech." in driver.get_rejection_reason(
        create_deploy_order(driver.view, *[THE_BEAST.name] * 2)
    )
    driver.submit_order(create_deploy_order(driver.view, THE_BEAST.name))
    assert driver["B1"].design.weapons == ()


def test_the_beast_cannot_be_swapped_for_another_design():
    driver = start_deployment(SHINY)
    assert f"Pick from: {THE_BEAST.name}." in driver.get_rejection_reason(
        create_deploy_order(driver.view, ATLAS)
    )


def test_the_beast_deploys_first_in_its_own_zone_with_its_own_pilot():
    driver, side = start_deployment(SHINY), SHINY.scenario.get_side("Beast")
    assert driver.pending_decisions == [(BEAST, DecisionKind.DEPLOY)]
    centre = parse_hex(SHINY.board, side.zone.hex)
    near = {tile for tile in SHINY.board.tiles if centre.get_range_to(tile) <= side.zone.within}
    assert find_accepted_hexes(driver, THE_BEAST.name) == near
    driver.submit_order(Deploy((Placement(THE_BEAST.name, centre, Facing.SW),)))
    beast = driver["B1"]
    assert (beast.facing, beast.piloting, beast.gunnery) == (Facing.SW, side.piloting, side.gunnery)


def test_the_attackers_deploy_within_five_hexes_of_e1501():
    driver = start_bid_side_deployment()
    near = {tile for tile in SHINY.board.tiles if to_hex("3101").get_range_to(tile) <= 5}
    assert find_accepted_hexes(driver, LOCUST) == near - {driver["B1"].hex}
    assert driver.get_rejection_reason(create_deploy_at([LOCUST], "3107")) == (
        "E1507 is out of bounds: the Attackers deploy within 5 hexes of E1501."
    )


def test_a_force_of_one_attacker_is_legal_but_draws_a_warning():
    view = start_bid_side_deployment().view
    one, two = create_deploy_order(view, ATLAS), create_deploy_order(view, ATLAS, ATLAS)
    assert get_rejection_reason(view, one) is None
    assert "all but lost" in list_force_warnings(view, one.placements)[0]
    assert list_force_warnings(view, two.placements) == []


def test_a_force_can_be_drafted_but_not_deployed_while_the_other_side_deploys():
    driver = start_deployment(SHINY, bid=55)
    view = driver.match.get_view(ATTACKERS)
    assert max(design.tons for design in list_affordable_designs(view, ())) == 55
    assert "opponent's turn" in driver.get_rejection_reason(
        create_deploy_order(view, LOCUST), ATTACKERS
    )


def test_a_spectator_can_ask_for_the_tonnage_once_both_have_deployed():
    assert (
        get_tons_limit(start_bid_side_deployment().play_until(DecisionKind.MOVE).match.get_view())
        == 200
    )


def test_the_watchers_deploy_then_place_smoke_then_the_hunters_deploy_then_pick_faults():
    driver, asked = start_deployment(SPREAD), []
    driver.play_defaults_until(lambda: driver.state.turn or asked.extend(driver.pending_decisions))
    assert asked == [
        (WATCHERS, DecisionKind.DEPLOY),
        (WATCHERS, DecisionKind.SMOKE),
        (HUNTERS, DecisionKind.DEPLOY),
        (HUNTERS, DecisionKind.FAULTS),
    ]


def test_the_watchers_are_two_three_or_four():
    view = start_watcher_deployment(*LIGHT_DESIGNS).view
    hexes = f"{DIAMOND} 0504"
    answers = [
        get_rejection_reason(view, create_deploy_at(LIGHT_DESIGNS[:count], hexes))
        for count in range(1, 6)
    ]
    assert answers == [
        "The Watchers must field at least 2 'Mechs.",
        *[None] * 3,
        "The Watchers may field at most 4 'Mechs.",
    ]


def test_the_watchers_weigh_180_tons_at_most():
    view = start_watcher_deployment(ATLAS, "Awesome AWS-8Q", "Stalker STK-3F").view
    assert get_rejection_reason(view, create_deploy_at([ATLAS, "Awesome AWS-8Q"], DIAMOND)) is None
    assert "5 over the 180" in get_rejection_reason(
        view, create_deploy_at([ATLAS, "Stalker STK-3F"], DIAMOND)
    )


def test_the_watchers_field_no_design_twice():
    assert f"only one {WATCHER_DESIGNS[0]}" in start_deployment(SPREAD).get_rejection_reason(
        create_deploy_at(WATCHER_DESIGNS[:1] * 2, DIAMOND)
    )


def test_the_watchers_pick_from_the_scenarios_list_and_get_its_pilots():
    driver, side = start_deployment(SPREAD), SPREAD.scenario.get_side("Watchers")
    other = next(name for name in load_standard_designs() if name not in side.force.designs)
    assert ", ".join(WATCHER_DESIGNS) in driver.get_rejection_reason(
        create_deploy_at([WATCHER_DESIGNS[0], other], DIAMOND)
    )
    driver.submit_order(create_deploy_at(WATCHER_DESIGNS[:2], DIAMOND))
    pilots = {(mech.piloting, mech.gunnery) for mech in driver.state.mechs}
    assert pilots == {(side.piloting, side.gunnery)}


@pytest.mark.parametrize("hexes", ["0101 0102", "1608 1708", "3217 3216"])
def test_the_watchers_stand_anywhere_with_any_facing(hexes):
    driver = start_deployment(SPREAD)
    driver.submit_order(create_deploy_at(WATCHER_DESIGNS[:2], hexes, Facing.SE))
    assert [f"{mech.hex} {mech.facing.name}" for mech in driver.state.mechs] == [
        f"{label} SE" for label in hexes.split()
    ]


def test_the_watchers_cannot_stand_off_the_board():
    assert "out of bounds" in start_deployment(SPREAD).get_rejection_reason(
        create_deploy_at(WATCHER_DESIGNS[:2], "0101 0100")
    )


@pytest.mark.parametrize(("count", "touching"), [(2, 1), (3, 3), (4, 5)])
def test_the_watchers_all_touch_or_four_stand_in_a_diamond(count, touching):
    view, centre = start_watcher_deployment(*LIGHT_DESIGNS).view, to_hex("0808")
    around = [*centre.list_neighbours(), to_hex("0806"), to_hex("0907"), to_hex("1008")]
    verdicts = set()
    for others in combinations(around, count - 1):
        group = (centre, *others)
        pairs = sum(one.get_range_to(other) == 1 for one, other in combinations(group, 2))
        order = create_deploy_at(LIGHT_DESIGNS, " ".join(map(str, group)))
        verdicts.add((pairs == touching, get_rejection_reason(view, order) is None))
    assert verdicts == {(True, True), (False, False)}


def test_the_hunters_deploy_in_any_free_edge_hex_and_not_on_the_seam():
    driver = start_deployment(SPREAD)
    driver.submit_order(create_deploy_at(WATCHER_DESIGNS[:2], "0108 0208"))
    driver.play_until(DecisionKind.DEPLOY, HUNTERS)
    edge = set(filter(SPREAD.board.is_edge, SPREAD.board.tiles))
    assert (
        find_accepted_hexes(driver, LOCUST)
        == get_deployment_hexes(driver.view)
        == edge - {to_hex("0108")}
    )
    assert "edge hexes" in driver.get_rejection_reason(create_deploy_at([LOCUST], "1608"))
