"""What a report and a briefing say of a mission's events."""

import re

import pytest

from render.briefing import format_briefing
from render.reporting.reports import format_full_log
from rules.errors import IllegalOrder
from rules.events import Check, Fell, Hazard, PilotingRolled, WeaponFired
from rules.hexes import Hex
from scenarios.files.library import read_built_in_text, read_scenario
from scenarios.model.events import MarkerChanged, MarkerLimitReached, PhaseBegan, Picked
from scenarios.model.orders import MakeChoice
from scenarios.model.state import DecisionKind, Phase, Pick
from tests.render.report_helpers import make_player_view, render_report_text, submit_and_get_events
from tests.scenarios.match_driver import (
    create_adjacent_mechs,
    create_fire_order,
    create_spread_match,
)
from tests.scenarios.missions.test_language import MissionDriver


def test_a_reveal_comes_after_the_shot_that_caused_it():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE)
    driver.submit_order(create_fire_order("W1", "H1", 0), seat=1)
    events = submit_and_get_events(driver, create_fire_order("H1", "W1", 0))
    shot = next(event for event in events if isinstance(event, WeaponFired))
    picked = Picked(Pick("Bear commander", shot.target), was_sealed=True)
    end = next(n for n, event in enumerate(events) if n and isinstance(event, PhaseBegan))
    lines = render_report_text(driver, [*events[:end], picked]).splitlines()
    assert len(lines) > 2
    assert lines[-1].startswith("🔓 Revealed for Bear commander")


def test_a_mech_that_falls_is_not_also_said_to_keep_its_footing():
    driver = create_spread_match(*create_adjacent_mechs())
    events = [
        PhaseBegan(1, Phase.PHYSICAL),
        PilotingRolled("W1", Hazard.KICKED, Check(5, 9)),
        PilotingRolled("W1", Hazard.HEAVY_DAMAGE, Check(6, 3)),
        PilotingRolled("W2", Hazard.KICKED, Check(5, 9)),
    ]
    report = render_report_text(driver, events)
    assert "**W1 Hunchback** loses its footing (20+ damage)." in report
    assert "**W2 Hunchback** keeps its footing (kicked)." in report


def test_a_piloting_roll_that_a_rule_causes_says_so():
    trial = MissionDriver('rules = [{ when = "turn end", mechs = {}, then.piloting_roll = 20 }]')
    events = [PhaseBegan(0, Phase.READY), *trial.play_until(turn=2).events]
    assert any(isinstance(event, Fell) for event in events)
    log = "\n".join(format_full_log(make_player_view(trial.match.get_view()), events))
    assert "loses its footing (shaken by a special rule)" in render_report_text(trial, events)
    assert "piloting roll (shaken by a special rule)" in log


def build_choice(*rows):
    return MakeChoice(tuple(Pick("mine", hex=Hex(3, row)) for row in rows))


def start_mine_choice():
    choice = '{ side = "Reds", hexes = 6, in.outside = "north edge", secret = true }'
    return MissionDriver(f"choices.mine = {choice}").play_until(decision_kind=DecisionKind.CHOOSE)


def test_six_sealed_picks_are_one_line_with_one_hash_and_the_log_has_each():
    trial = start_mine_choice()
    trial.events = [PhaseBegan(0, Phase.DEPLOYMENT)]
    trial.submit_order(build_choice(2, 3, 4, 5, 6, 7))
    report = render_report_text(trial, trial.events)
    assert "has sealed 6 picks." in report
    assert len(re.findall("[0-9a-f]{64}", report)) == 1
    log = "\n".join(format_full_log(make_player_view(trial.match.get_view()), trial.events))
    assert all(seal.digest in log for seal in trial.state.seals)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ((1, 3, 4, 5, 6, 7), "^You cannot pick A0301. Pick 6 different hexes"),
        ((3, 3, 4, 5, 6, 7), "^You have repeated A0303. Pick 6 different hexes"),
        ((3, 4), "^Pick 6 different hexes"),
    ],
)
def test_a_refused_hex_among_several_is_named(rows, message):
    with pytest.raises(IllegalOrder, match=message):
        start_mine_choice().submit_order(build_choice(*rows))


def test_a_flood_is_one_line_and_its_limit_has_a_notice():
    trial = MissionDriver("")
    placed = [MarkerChanged("water", None, hex) for hex in trial.match.config.board.tiles]
    _, flood, notice = render_report_text(
        trial, [PhaseBegan(1, Phase.END), *placed, MarkerLimitReached(2500)]
    ).splitlines()
    assert flood.startswith("Water: now in A0101, ")
    assert flood.endswith(" and 40 more.")
    assert "limit of 2,500 markers" in notice


@pytest.mark.parametrize(("key", "is_default"), [("headhunt", False), ("spread-out", True)])
def test_a_board_is_our_default_only_in_a_copy_that_is_still_marked_so(key, is_default):
    config = read_scenario(read_built_in_text(key), name="My own")
    first_line = format_briefing(config)[-1][1].splitlines()[0]
    assert "hexes in all" in first_line
    assert ("Our default" in first_line) == is_default
