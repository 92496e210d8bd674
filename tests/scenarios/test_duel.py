import pytest

from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import DecisionKind
from tests.scenarios.match_driver import create_deploy_order, start_deployment
from tests.scenarios.test_victory import play_turn_for_winner

DUEL = load_built_in_scenarios()["duel"]


def test_each_side_fields_one_mech_within_its_tonnage():
    driver = start_deployment(DUEL, bid=45)
    assert "5 over the 60" in driver.get_rejection_reason(
        create_deploy_order(driver.view, "JagerMech JM6-S")
    )
    assert "at most 1 'Mech" in driver.get_rejection_reason(
        create_deploy_order(driver.view, *["Locust LCT-1V"] * 2)
    )
    driver.submit_order(create_deploy_order(driver.view, "Rifleman RFL-3N"))
    assert "5 over the 45" in driver.get_rejection_reason(
        create_deploy_order(driver.view, "Hunchback HBK-4G")
    )


@pytest.mark.parametrize(
    ("damage_by_tag", "side"),
    [
        ({"R1": "destroyed"}, "Champion"),
        ({"C1": "legless"}, "Rival"),
        ({"C1": "destroyed", "R1": "destroyed"}, "Rival"),
        ({"C1": "shut down"}, None),
    ],
)
def test_the_last_mech_standing_wins_and_the_rival_if_both_fall(damage_by_tag, side):
    driver = start_deployment(DUEL, bid=50).play_until(DecisionKind.MOVE)
    seat = side and driver.view.get_captain_seat(side)
    assert play_turn_for_winner(driver, **damage_by_tag) == seat
