"""The end of a match says why it was won, and what became of the secrets."""

from render.reporting.summary import format_closing_lines, format_final_result
from render.status import format_status
from rules.mech import Fate
from scenarios.model.events import PhaseBegan
from scenarios.model.orders import Concede
from scenarios.model.state import Phase
from tests.render.report_helpers import make_player_view, render_report_text
from tests.rules.helpers import destroy_locations
from tests.scenarios.match_driver import (
    create_beast_match,
    create_distant_mechs,
    create_spread_match,
    create_unit,
)


def get_victory_reason(driver):
    """The verdict after this turn, whose reason /status must give too."""
    player_view = make_player_view(driver.end_turn().match.get_view())
    reason = format_final_result(player_view).partition("on turn 1. ")[2]
    assert reason in format_status(player_view)
    return reason


def test_the_watchers_victory_names_the_pair_and_their_range():
    watchers = (
        create_unit("W1", "0108"),
        create_unit("W2", "1008"),
        create_unit("W3", "2908", chassis="Panther"),
    )
    assert get_victory_reason(create_spread_match(*watchers, create_unit("H1", "2001"))) == (
        "Two of the Watchers' intact 'Mechs are 25 or more hexes apart: "
        "W1 Hunchback in W0108 and W3 Panther in E1308, at range 28."
    )


def test_a_victory_by_numbers_gives_the_reason_each_mech_does_not_count():
    legless = destroy_locations(create_unit("W3", "0908", prone=True), "LL", "RL")
    first, _, hunter = create_distant_mechs()
    driver = create_spread_match(
        first, create_unit("W2", "0708", fate=Fate.EJECTED), legless, hunter
    )
    assert get_victory_reason(driver).endswith(
        ": W2 Hunchback was abandoned and W3 Hunchback has lost both legs, "
        "so only W1 Hunchback counts."
    )


def test_when_both_sides_fail_the_verdict_says_whose_condition_comes_first():
    driver = create_beast_match(create_unit("A1", "3001"))
    driver.update_mech("B1", heat=60)
    assert get_victory_reason(driver) == (
        "The Beast is not active: B1 Shiny Beast is shut down. The Beast's condition is met too, "
        "but the scenario puts the Attackers' first."
    )


def test_a_fault_says_whether_its_mech_was_gone_or_its_turn_never_came():
    wreck, others = (
        create_unit("W1", "0908", fate=Fate.HEAD),
        (*create_distant_mechs()[1:], create_unit("W3", "0508")),
    )
    driver = create_spread_match(wreck, *others, faults=(("W1", 1), ("W2", 2)))
    driver.end_turn().submit_order(Concede())
    events = [PhaseBegan(0, Phase.READY), *driver.events]
    assert "for turn 1, but was destroyed before it came" in render_report_text(driver, events)
    assert "for turn 2, but the match ended before it came" in render_report_text(driver, events)
    player_view = make_player_view(driver.match.get_view())
    closing = format_closing_lines(player_view, events)
    assert "Cooling fault: W1 Hunchback, turn 1 (was destroyed before it came)." in closing
    assert "Cooling fault: W2 Hunchback, turn 2 (the match ended before it came)." in closing
    assert any(line.endswith(" conceded.") for line in format_status(player_view))


def test_a_fault_that_the_sinks_all_but_absorb_still_gives_the_heat_left():
    driver = create_spread_match(*create_distant_mechs(), faults=(("W1", 1), ("W2", 9))).end_turn()
    text = render_report_text(driver, [PhaseBegan(0, Phase.READY), *driver.events])
    assert "for turn 1 (+15 heat) and ends the turn at 2 heat." in text
