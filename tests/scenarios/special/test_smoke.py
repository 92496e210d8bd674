import re

import pytest

from rules.events import BlowStruck, WeaponFired
from rules.mech import Blow
from scenarios.engine.legality import get_rejection_reason
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.events import SmokeDrifted
from scenarios.model.orders import PlaceSmoke
from scenarios.model.state import DecisionKind
from tests.rules.helpers import find_weapon, to_hex
from tests.scenarios.match_driver import (
    WATCHERS,
    create_adjacent_mechs,
    create_config,
    create_distant_mechs,
    create_fire_order,
    create_jump_order,
    create_move_order,
    create_physical_order,
    create_spread_match,
    create_unit,
    start_deployment,
)


def format_cloud_hexes(driver) -> str:
    return " ".join(str(cloud.hex) for cloud in driver.state.sight_blocks)


def format_smoke_placement(label: str) -> str:
    """Return three cloud hexes such that the first drift leaves one cloud, in `label`."""
    return f"{label[:2]}{int(label[2:]) - 2:02} 0117 0217"


@pytest.mark.parametrize(
    "hexes", ["0101 0102", "0101 0102 0103 0104", "0101 0101 0102", "0101 0102 0118"]
)
def test_three_clouds_go_in_three_different_hexes_of_the_board(hexes):
    driver = start_deployment(create_config("spread-out")).play_until(DecisionKind.SMOKE)
    assert "smoke cloud" in driver.get_rejection_reason(
        PlaceSmoke(tuple(map(to_hex, hexes.split())))
    )


def test_a_cloud_may_be_placed_on_a_mech():
    driver = start_deployment(create_config("spread-out")).play_until(DecisionKind.SMOKE)
    driver.submit_order(PlaceSmoke((driver["W1"].hex, to_hex("0101"), to_hex("3217"))))
    assert format_cloud_hexes(driver) == f"{driver['W1'].hex} 0101 3217"


def test_clouds_drift_two_south_as_each_movement_phase_starts_until_they_leave():
    driver = create_spread_match(*create_distant_mechs(), smoke="1001 1115 1216")
    assert (driver.state.turn, format_cloud_hexes(driver)) == (1, "1003 1117")
    assert format_cloud_hexes(driver.end_turn()) == "1005"
    assert [event.gone for event in driver.list_events(SmokeDrifted)] == [1, 1]


def get_shot_rejection_reason(smoke: str, cells=None) -> str | None:
    """Return why W1 in 0510 cannot fire at H1 in 0504, or None.

    W2 always has a shot, so that the Watchers get a fire decision.
    """
    mechs = create_unit("W1", "0510"), create_unit("W2", "0503", "S"), create_unit("H1", "0504")
    driver = create_spread_match(
        *mechs, smoke=format_smoke_placement(smoke), cells=cells
    ).play_until(DecisionKind.FIRE, WATCHERS)
    return get_rejection_reason(
        driver.match.get_view(WATCHERS),
        create_fire_order("W1", "H1", find_weapon(mechs[0], "AC/20")),
    )


def test_a_cloud_blocks_a_line_of_sight_that_it_intervenes_in():
    assert "blocked by smoke at W0507" in get_shot_rejection_reason("0507")
    assert get_shot_rejection_reason("0607") is None


@pytest.mark.parametrize(
    ("ends", "under", "blocks"),
    [(".1", ".", True), (".2", ".", False), (".2", ".1", True), (".", ".-2", False)],
)
def test_a_cloud_rises_three_levels_above_the_hex_that_it_is_in_now(ends, under, blocks):
    assert bool(get_shot_rejection_reason("0507", {"0510 0504": ends, "0507": under})) is blocks


@pytest.mark.parametrize("smoke", ["0510", "0504"], ids=["out of", "into"])
def test_a_cloud_never_blocks_a_line_into_or_out_of_its_own_hex(smoke):
    assert get_shot_rejection_reason(smoke) is None


@pytest.mark.parametrize("smoke", ["0507", "0508"])
def test_smoke_changes_no_weapon_or_physical_to_hit_number(smoke):
    def play_attacks(driver):
        driver.play_until(DecisionKind.FIRE).submit_order(
            create_fire_order("W1", "H1", 0), WATCHERS
        )
        driver.play_until(DecisionKind.PHYSICAL).submit_order(
            create_physical_order("W1", Blow.KICK, "H1"), WATCHERS
        )
        return driver.end_turn().list_events((WeaponFired, BlowStruck))

    smoky = play_attacks(
        create_spread_match(*create_adjacent_mechs(), smoke=format_smoke_placement(smoke))
    )
    assert len(smoky) == 2
    assert smoky == play_attacks(create_spread_match(*create_adjacent_mechs()))


def test_a_cloud_that_reaches_the_targets_waist_gives_no_cover():
    mechs = create_unit("W1", "0510"), create_unit("W2", "3015"), create_unit("H1", "0504")
    driver = create_spread_match(
        *mechs, smoke=format_smoke_placement("0505"), cells={"0510 0504": ".2"}
    )
    driver.play_until(DecisionKind.FIRE).submit_order(
        create_fire_order("W1", "H1", find_weapon(mechs[0], "AC/20")), WATCHERS
    )
    assert driver.end_turn().list_events(WeaponFired)[0].modifiers == (
        ("gunnery", 2),
        ("medium range", 2),
    )


@pytest.mark.parametrize(
    ("order", "end", "mp"),
    [
        (create_move_order("W1", "F" * 4), "0506", 4),
        (create_move_order("W1", "F" * 6), "0504", 6),
        (create_jump_order("W1", "0506"), "0506", 4),
    ],
    ids=["walk", "run", "jump"],
)
def test_smoke_does_not_hinder_movement(order, end, mp):
    mover = create_unit("W1", "0510", "N", "Enforcer")
    driver = create_spread_match(mover, *create_distant_mechs()[1:], smoke="0504 0505 0506")
    driver.submit_order(order)
    assert (driver["W1"].hex, driver["W1"].activity.mp_spent) == (to_hex(end), mp)


@pytest.mark.parametrize(
    ("numbers", "pattern"),
    [
        ({"clouds": 1, "drift": 1}, "a cloud after deploying.*it drifts 1 hex south, and is gone"),
        ({"drift": 0, "height": 1}, "Smoke does not drift. A cloud rises 1 level and"),
    ],
)
def test_the_briefing_formats_any_numbers_that_a_scenario_gives(numbers, pattern):
    scenario = load_built_in_scenarios()["spread-out"].scenario
    smoke = next(smoke for smoke in scenario.special if smoke.kind == "smoke")
    _, clauses = smoke.model_copy(update=numbers).build_briefing(scenario)
    assert re.search(pattern, " ".join(clause.text for clause in clauses))
