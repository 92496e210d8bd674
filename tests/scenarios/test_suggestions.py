from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley, plan_volley
from rules.heat import compute_heat_forecast
from rules.mech import Blow
from scenarios.definition.match_config import AttackOrder
from scenarios.definition.sides import Force, NearZone
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Deploy
from scenarios.model.state import DecisionKind
from scenarios.suggestions.attacks import GOOD_SHOT_HEAT_LIMIT, suggest_physical, suggest_volley
from scenarios.suggestions.forces import suggest_force
from scenarios.suggestions.placement import gather_force
from tests.rules.helpers import to_hex
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    MatchDriver,
    create_adjacent_mechs,
    create_config,
    create_distant_mechs,
    create_match_before_faults,
    create_possessed_match,
    create_spread_match,
    create_unit,
    start_deployment,
)


@pytest.mark.parametrize("attack_order", AttackOrder)
def test_every_kind_of_decision_has_a_legal_default(attack_order):
    drivers = [
        MatchDriver(replace(config, attack_order=attack_order))
        for config in load_built_in_scenarios().values()
    ]
    drivers.append(
        create_spread_match(*create_adjacent_mechs(), book=attack_order is AttackOrder.BOOK)
    )
    answered = set()
    for driver in drivers:
        while driver.state.turn < 2:
            answered.add(driver.view.decision.kind)
            driver.submit_order(create_default_order(driver.view, "entropy"))
    assert answered == set(DecisionKind)


def test_the_default_on_the_battlefield_is_to_do_nothing():
    assert (
        create_spread_match(*create_adjacent_mechs()).end_turn().state.mechs
        == create_adjacent_mechs()
    )


def test_default_faults_depend_on_the_entropy():
    view = create_match_before_faults(*create_distant_mechs()).view
    assert len({create_default_order(view, str(entropy)) for entropy in range(10)}) > 3


@pytest.mark.parametrize("key", ["shiny-beast", "spread-out"])
@pytest.mark.parametrize("bid", [20, 24, 41, 199, 2495])
def test_an_advised_force_is_legal_and_leaves_no_room_for_another_mech(key, bid):
    view = start_deployment(create_config(key), bid).play_until(DecisionKind.DEPLOY, ATTACKERS).view
    placements = suggest_force(view)
    assert get_rejection_reason(view, Deploy(placements)) is None
    assert (
        bid - sum(view.designs[placement.design].tons for placement in placements) < 20
        or len(placements) == 25
    )


@pytest.mark.parametrize(
    "change",
    [
        {"zone": NearZone(kind="near", hex="W0808", within=0), "force": Force()},
        {"force": Force(fewest=9, tons=180)},
        {"force": Force(fewest=4, most=4, tons=85, repeats=False)},
        {
            "force": Force(
                designs=("Locust LCT-1V", "Spider SDR-5V", "Cicada CDA-2A", "Atlas AS7-D"),
                fewest=3,
                tons=150,
                repeats=False,
            )
        },
    ],
    ids=["one hex", "many", "the lightest", "a short list"],
)
def test_an_advised_force_keeps_to_tight_limits(change):
    shiny = create_config("shiny-beast")
    first, second = shiny.scenario.sides
    scenario = shiny.scenario.model_copy(
        update={"sides": (first.model_copy(update=change), second)}
    )
    view = start_deployment(replace(shiny, scenario=scenario)).view
    assert get_rejection_reason(view, Deploy(suggest_force(view))) is None


@pytest.mark.parametrize("corner", ["0101", "0117", "3201", "3217"])
def test_the_watchers_can_be_regrouped_even_in_a_corner(corner):
    view = start_deployment(create_config("spread-out")).view
    first, *rest = suggest_force(view)
    placements = gather_force(view, [replace(first, hex=to_hex(corner)), *rest], anchor_index=0)
    assert placements[0].hex == to_hex(corner)
    assert get_rejection_reason(view, Deploy(placements)) is None


def test_advice_never_aims_at_ones_own_or_ones_possessed_mech():
    driver = create_possessed_match(
        create_unit("A1", "2008"), create_unit("A2", "2007", "S"), beast="2009"
    )
    driver.update_mech("A1", prone=True)
    battlefield = driver.play_until(DecisionKind.FIRE).match.get_view(BEAST).battlefield
    assert {shot.target for shot in suggest_volley(battlefield, battlefield["A2"]).shots} == {"B1"}
    assert {shot.target for shot in suggest_volley(battlefield, battlefield["A1"]).shots} == {"A2"}
    assert [suggest_physical(battlefield, battlefield[tag]) for tag in ("A2", "B1")] == [
        PhysicalAttack("A2"),
        PhysicalAttack("B1"),
    ]


def test_a_suggested_volley_stays_within_the_heat_limit():
    battlefield = create_spread_match(
        create_unit("W1", "0508", "N", "Rifleman"), *create_adjacent_mechs()[1:]
    ).view.battlefield
    plan = plan_volley(battlefield, suggest_volley(battlefield, battlefield["W1"]))
    assert 10 < plan.heat < sum(mount.weapon.heat for mount in battlefield["W1"].design.weapons)
    assert (
        compute_heat_forecast(battlefield, battlefield["W1"], plan.heat).heat
        <= GOOD_SHOT_HEAT_LIMIT
    )


def test_suggestions_attack_only_targets_in_range():
    near, far = (
        create_spread_match(*create_adjacent_mechs()).view.battlefield,
        create_spread_match(*create_distant_mechs()).view.battlefield,
    )
    assert suggest_physical(near, near["W1"]) == PhysicalAttack("W1", Blow.KICK, "H1")
    assert suggest_volley(far, far["W1"]) == Volley("W1")
