"""Tournament Reserves within one match."""

import gc
from dataclasses import replace

import pytest

from rules.design import Part
from rules.errors import InvalidDataError
from rules.files.design_toml import load_standard_designs
from scenarios.engine.default_orders import create_default_order
from scenarios.files.design_uploads import check_design_file
from scenarios.files.safe_names import sanitize_design_name
from scenarios.model.events import DroppedOut
from scenarios.model.orders import Bid, Deploy, DropOut, SetFloor
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind
from scenarios.phases.bidding import get_min_bid
from scenarios.serialization import storage
from scenarios.suggestions.forces import suggest_force
from tests.rules.files.samples import MTF, make_named_mtf
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_config,
    create_deploy_order,
    start_bidding,
    start_deployment,
)

MULE = storage.load_design(
    check_design_file("a.mtf", MTF.encode()).body
)  # 70 tons, with a split AC/20
GNAT = replace(load_standard_designs()["Locust LCT-1V"], name="Gnat G-1")
ATLAS = "Atlas AS7-D"


def create_reserves_config(first, second, **hunters):
    """Return a Spread out config with Reserves `first` and `second` and `hunters` overrides."""
    base = create_config("spread-out")
    watchers, side = base.scenario.sides
    if "designs" in hunters:
        hunters = {"force": side.force.model_copy(update=hunters), "reserves": True}
    scenario = base.scenario.model_copy(
        update={"sides": (watchers, side.model_copy(update=hunters))}
    )
    designs = {**base.designs, MULE.name: MULE, GNAT.name: GNAT}
    return replace(base, scenario=scenario, designs=designs, reserves=(first, second))


def test_only_its_owner_fields_a_reserve_on_a_side_that_may_and_within_its_copies():
    driver = start_deployment(create_reserves_config({MULE.name: 2}, {GNAT.name: 1}), bid=300)
    assert "may not use Reserves" in driver.get_rejection_reason(
        create_deploy_order(driver.view, GNAT.name), WATCHERS
    )
    view = driver.play_until(DecisionKind.DEPLOY, HUNTERS).view
    assert "in another player's Reserves" in driver.get_rejection_reason(
        create_deploy_order(view, GNAT.name)
    )
    assert "hold only 2 of Bûcheron" in driver.get_rejection_reason(
        create_deploy_order(view, *[MULE.name] * 3)
    )
    driver.submit_order(create_deploy_order(view, MULE.name, MULE.name, ATLAS))
    assert [driver[f"H{n}"].design.name for n in (1, 2, 3)] == [MULE.name, MULE.name, ATLAS]


def test_the_suggested_force_takes_reserves_and_the_default_one_spares_them():
    driver = start_deployment(create_reserves_config({MULE.name: 2}, {GNAT.name: 1}), bid=280)
    view = driver.play_until(DecisionKind.DEPLOY, HUNTERS).view
    suggested = [placement.design for placement in suggest_force(view)]
    assert len(suggested) == 4
    assert suggested.count(MULE.name) == 2
    assert {placement.design for placement in create_default_order(view, "1").placements} <= set(
        load_standard_designs()
    )


def test_a_bid_must_buy_a_mech_that_the_bidder_may_field():
    driver = start_bidding(
        create_reserves_config({}, {GNAT.name: 1, MULE.name: 1}, designs=(ATLAS,))
    )
    assert get_min_bid(driver.match.get_view()) == 100
    assert "from 100 to" in driver.get_rejection_reason(Bid(95), 0)
    assert "A floor is from 100" in driver.get_rejection_reason(SetFloor(Floor(20)), 0)
    driver.submit_order(SetFloor(Floor(20)), 1)
    driver.submit_order(Bid(100), 0)
    assert driver.state.bids[-1].amount == 95
    assert driver.list_events(DroppedOut)[0].forced
    view = driver.play_until(DecisionKind.DEPLOY, 1).view
    assert [placement.design for placement in create_default_order(view, "1").placements] == [
        GNAT.name
    ]


def test_a_substitute_can_still_deploy_on_a_bid_that_only_reserves_could_meet():
    driver = start_bidding(create_reserves_config({GNAT.name: 1}, {MULE.name: 1}, designs=(ATLAS,)))
    driver.submit_order(Bid(20), 0)
    assert driver.get_rejection_reason(DropOut(), 1)
    vacated = replace(driver.match.config, reserves=({GNAT.name: 0}, {MULE.name: 1}))
    driver.match = replace(driver.match, config=vacated)
    view = driver.play_until(DecisionKind.DEPLOY, HUNTERS).view
    assert "cannot field Gnat" in driver.get_rejection_reason(create_deploy_order(view, GNAT.name))
    driver.submit_order(Deploy(suggest_force(view)))
    assert driver["H1"].design.name == ATLAS


def test_reserves_and_a_split_cannon_survive_storage_and_shared_parts_are_read_once():
    original = create_reserves_config({MULE.name: 2}, {GNAT.name: 1})
    root, documents = storage.dump_config(original)
    loaded = storage.load_config(documents[root], documents.__getitem__)
    assert loaded == original
    assert loaded.designs[MULE.name] is not MULE
    cannon = next(n for n, mount in enumerate(MULE.weapons) if mount.name == "AC/20")
    slots = loaded.designs[MULE.name].get_slots(Part.WEAPON, cannon)
    assert {str(location) for location, _ in slots} == {"RA", "RT"}

    known = storage.get_cached_parts(documents[root])
    again = storage.load_config(documents[root], {}.__getitem__, known)
    assert again.board is loaded.board
    assert again.designs[ATLAS] is loaded.designs[ATLAS]


def test_parts_that_no_match_uses_are_forgotten():
    base = create_config("spread-out")
    rare = replace(base, designs={"Rare R-1": replace(MULE, name="Rare R-1")})
    root, documents = storage.dump_config(rare)
    design = storage.list_part_hashes(documents[root])[-1]
    assert design in storage.get_cached_parts(documents[root])
    del rare
    gc.collect()
    assert design not in storage.get_cached_parts(documents[root])


@pytest.mark.parametrize(
    ("given", "stored"),
    [
        ("Centurion CN9-YLW 'Yen Lo Wang'", "Centurion CN9-YLW 'Yen Lo Wang'"),
        ("# @everyone <@1> `a|b` :x: evil.com/a", "everyone 1 a b x evil. com a"),
        ("page:1", "page 1"),
        ("Atlas AS7-D (R1) (R2)", "Atlas AS7-D"),
        ("W" * 49 + " X-1", "W" * 49),
    ],
)
def test_a_stored_name_is_harmless_short_and_unmarked(given, stored):
    assert sanitize_design_name(given) == stored


def test_a_name_with_nothing_to_type_is_refused():
    with pytest.raises(InvalidDataError, match="a letter or a digit"):
        check_design_file("a.mtf", make_named_mtf("***", "!"))
