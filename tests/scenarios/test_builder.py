"""Design search, force suggestions, scenario sizing and library designs."""

from dataclasses import replace

import pytest

from render.forces import create_listing
from rules.dice import SeededDice
from rules.errors import IllegalOrder, InvalidDataError, ParseError
from rules.files.design_toml import load_standard_designs
from rules.files.mul import Unit
from rules.hexes import Facing, Hex
from scenarios.builder.force_suggestions import (
    compute_unit_value,
    suggest_mech_count,
    suggest_units,
)
from scenarios.builder.search import parse_design_filter
from scenarios.definition import rosters
from scenarios.engine.match_engine import apply_order, create_match
from scenarios.files.library import load_built_in_scenarios, load_built_in_sheets
from scenarios.files.sizing import ScenarioSize, resize_scenario
from scenarios.model.orders import Deploy, Placement, Ready
from scenarios.serialization import storage

LISTINGS = {name: create_listing(design) for name, design in load_standard_designs().items()}
SKIRMISH = load_built_in_scenarios()["skirmish"]
BRUTE = replace(load_standard_designs()["Hunchback HBK-4G"], name="Brute X-1")


def search_names(*query_fields):
    return [
        listing.name
        for listing in parse_design_filter(*query_fields).filter_listings(LISTINGS.values())
    ]


def test_a_search_is_by_name_weight_and_year():
    assert search_names("hawk", "", "") == ["Phoenix Hawk PXH-1", "Shadow Hawk SHD-2H"]
    assert (
        search_names("hawk", "50 - 60 t", "")
        == search_names("shd hawk", "medium", "")
        == ["Shadow Hawk SHD-2H"]
    )
    assert search_names("", "", "3000-3025") == ["Hatchetman HCT-3F"]
    assert len(search_names("", "", "3000")) == len(LISTINGS) - 1
    with pytest.raises(ParseError, match="A weight is like"):
        search_names("", "big", "")


@pytest.mark.parametrize(("budget", "max_count"), [(5000, 4), (1500, 1), (2500, 4), (12_000, 25)])
def test_a_suggestion_comes_near_its_budget_and_varies(budget, max_count):
    count = min(max_count, suggest_mech_count(budget, 0))
    draws = [
        suggest_units(list(LISTINGS.values()), budget, count, SeededDice(str(seed), ()))
        for seed in range(10)
    ]
    for units in draws:
        assert len(units) == count
        assert (
            0.93 * budget <= sum(compute_unit_value(LISTINGS[u.design], u) for u in units) <= budget
        )
    assert len(set(map(tuple, draws))) > 1 or max_count == 1
    assert suggest_units(list(LISTINGS.values()), 100, 4, SeededDice("", ())) == []


def test_a_suggestion_pays_for_the_pilots_that_the_scenario_sets():
    veteran = Unit("", gunnery=3, piloting=4)
    units = suggest_units(list(LISTINGS.values()), 5000, 4, SeededDice("", ()), veteran)
    assert len(units) == 4
    assert all(unit.gunnery <= 3 and unit.piloting <= 4 for unit in units)
    assert 4600 <= sum(compute_unit_value(LISTINGS[unit.design], unit) for unit in units) <= 5000


def test_every_scenario_without_a_bid_can_be_sized_and_no_other():
    sheets = list(load_built_in_sheets().values())[:2]
    for config in load_built_in_scenarios().values():
        if config.scenario.has_bid:
            with pytest.raises(InvalidDataError, match="has a bid"):
                resize_scenario(config, ScenarioSize(turns=5))
            continue
        sized_config = resize_scenario(config, ScenarioSize(3000, 2, 7, turned=(1,)), sheets)
        limits = {
            (s.force.battle_value, s.force.tons, s.force.most) for s in sized_config.scenario.sides
        }
        assert (limits, sized_config.scenario.turns) == ({(3000, None, 2)}, 7)
        assert [sheet for _, sheet in sized_config.board.sheets] == [
            sheets[0],
            sheets[1].rotate_half_turn(),
        ]


def test_uneven_sides_keep_their_shares():
    first, second = SKIRMISH.scenario.sides
    half = second.model_copy(
        update={"force": second.force.model_copy(update={"battle_value": 2500})}
    )
    uneven = replace(
        SKIRMISH, scenario=SKIRMISH.scenario.model_copy(update={"sides": (first, half)})
    )
    assert [
        side.force.battle_value
        for side in resize_scenario(uneven, ScenarioSize(8000)).scenario.sides
    ] == [
        8000,
        4000,
    ]


def create_ready_match(config):
    match = create_match(config, "seed")
    for seat in (0, 1):
        match = apply_order(match, seat, Ready("ready")).match
    return match


def create_deploy_order(design, brought=None):
    return Deploy((Placement(design, Hex(1, 1), Facing.N, brought=brought),))


def test_a_brought_design_joins_the_terms_only_when_it_is_shown():
    sealed = apply_order(
        create_ready_match(SKIRMISH), 0, create_deploy_order(BRUTE.name, BRUTE)
    ).match
    assert "Brute" not in repr(sealed.get_view(1))
    sealed = storage.load_snapshot(SKIRMISH, storage.dump_snapshot(sealed))
    shown = apply_order(sealed, 1, create_deploy_order("Wasp WSP-1A")).match
    key, documents = storage.dump_config(shown.config)
    config = storage.load_config(documents[key], documents.__getitem__)
    assert storage.load_snapshot(config, storage.dump_snapshot(shown)) == shown
    assert BRUTE in [mech.design for mech in shown.state.waiting]
    assert rosters.list_roster(config, 0) == rosters.list_roster(SKIRMISH, 0)


def test_only_a_scenario_that_takes_the_library_takes_a_brought_design():
    with pytest.raises(IllegalOrder, match="cannot field Brute"):
        apply_order(
            create_ready_match(load_built_in_scenarios()["courier"]),
            0,
            create_deploy_order(BRUTE.name, BRUTE),
        )
    with pytest.raises(IllegalOrder, match="must have the name"):
        apply_order(create_ready_match(SKIRMISH), 0, create_deploy_order("Other", BRUTE))
