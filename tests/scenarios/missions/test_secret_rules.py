"""A rule that reads a sealed pick leaves no public trace of the pick until it acts."""

import json
import re

import pytest

from bot.records.audit import audit_record
from bot.selfplay.game import GameSetup, play_game
from bot.selfplay.records import dump_record
from rules.events import Moved
from rules.hexes import Hex
from rules.revisions import SECOND, use_revision
from scenarios.engine import match_engine
from scenarios.files.library import read_built_in_text, read_scenario
from scenarios.model.events import ChanceRolled, RuleEffectApplied
from scenarios.model.orders import MakeChoice
from scenarios.model.state import DecisionKind, Pick
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_distant_mechs,
    create_spread_match,
)
from tests.scenarios.missions.test_language import MissionDriver

MINE = 'choices.mine = { side = "Reds", hexes = 1, secret = true }\n'
ON_PATH, OFF_PATH = Hex(6, 7), Hex(2, 2)


def lay_mine(rule, hex):
    driver = MissionDriver(f'{MINE}places.risk.around = "mine"\nrules = [{{ {rule} }}]')
    return driver.play_until(decision_kind=DecisionKind.CHOOSE).submit_order(
        MakeChoice((Pick("mine", hex=hex),))
    )


def get_public_history(driver):
    return re.sub(r"[0-9a-f]{64}", "#", repr((driver.events, driver.state)))


@pytest.mark.parametrize(
    "rule",
    [
        'when = "enters", mechs.in = "mine", if.roll = 12, then.damage = 5',
        'when = "enters", mechs.in = "risk", if.roll = 12, then.damage = 5',
        'when = "enters", markers = "mine", mechs.in = "here", if.roll = 12, then.damage = 5',
        'when = "enters", if = { some = { name = "it", in = "risk" }, roll = 12 }, then.heat = 5',
        'when = "enters", mechs.in = "mine", then.shut_down = false',
        'when = "turn end", markers = "mine", if.roll = 12, then.reveal = "mine"',
        'when = "turn end", mechs.in = "risk", if.roll = 12, then.heat = 5',
    ],
)
def test_a_rule_that_does_nothing_looks_the_same_wherever_the_hidden_hex_is(rule):
    near, far = (
        lay_mine(rule, hex).walk_mech("B1", *"FF").play_until(turn=2) for hex in (ON_PATH, OFF_PATH)
    )
    assert near.state.seals, "the roll of 12 came up, so use another seed"
    assert get_public_history(near) == get_public_history(far)


@pytest.mark.slow
def test_no_roll_names_the_turncoat_and_the_record_verifies():
    text = read_built_in_text("turncoat").replace('if.turn = "turncoat"', "if.roll = 7")
    game = list(play_game(GameSetup(read_scenario(text)), 1))
    events = [event for played in game for event in played.events]
    assert any(isinstance(event, RuleEffectApplied) and event.effect == "joins" for event in events)
    before_reveal = events[: [type(event).__name__ for event in events].index("Picked")]
    assert not any(isinstance(event, ChanceRolled) for event in before_reveal)
    assert audit_record(json.loads(dump_record(game))).is_fully_replayed


def test_a_secret_roll_is_made_afresh_after_an_undo_and_has_the_odds_of_2d6():
    rule = 'when = "enters", mechs.in = "mine", if.roll = 8, then.heat = 1'
    driver = lay_mine(rule, ON_PATH).play_until(decision_kind=DecisionKind.MOVE, tag="B1")
    earlier, hit_count = driver.match, 0
    for _ in range(120):
        driver.events = []
        driver.walk_mech("B1", "F")
        hit_count += any(isinstance(event, RuleEffectApplied) for event in driver.events)
        driver.match = match_engine.rewind_match(
            driver.match, earlier, earlier.get_view().pending_decisions[0].seat
        ).match
    assert 35 <= hit_count <= 65  # the expected value is 50


def test_a_rule_that_reads_no_secret_still_rolls_in_public():
    driver = lay_mine('when = "turn end", mechs = {}, if.roll = 12, then.reveal = "mine"', OFF_PATH)
    rolls = [event for event in driver.play_until(turn=2).events if isinstance(event, ChanceRolled)]
    assert [roll.mech for roll in rolls] == ["R1", "B1"]


def test_the_second_edition_replays_its_public_roll_and_its_split_move():
    with use_revision(SECOND):
        rule = 'when = "enters", mechs.in = "mine", if.roll = 12, then.damage = 5'
        events = lay_mine(rule, ON_PATH).walk_mech("B1", *"FF").events
    assert [event.hex for event in events if isinstance(event, ChanceRolled)] == [ON_PATH]
    assert sum(isinstance(event, Moved) and event.mech == "B1" for event in events) == 2


def list_secret_tests(text, hex):
    """Return the secret test counts by side after each order of turn 1, as undo compares."""
    driver, counts = MissionDriver(MINE + text), []
    driver.play_until(decision_kind=DecisionKind.CHOOSE).submit_order(
        MakeChoice((Pick("mine", hex=hex),))
    )
    while driver.state.turn < 2:
        is_moving = driver.state.decisions[0].mechs == ("B1",) and driver.state.phase == "movement"
        driver.walk_mech("B1", "F") if is_moving else driver.submit_order()
        counts.append(
            [driver.state.counters.secret_tests[team] for team in driver.state.team_by_side]
        )
    return counts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('rules = [{ when = "ends move", mechs.side = "Blues", then.remove = "mine" }]', [1, 0]),
        ('rules = [{ when = "enters", then = { to.in = "mine", heat = 1 } }]', [1, 0]),
        ('rules = [{ when = "enters", mechs.in = "mine", if.roll = 12, then.heat = 1 }]', [1, 1]),
        (
            'rules = [{ when = "enters", mechs = { side = "Reds", in = "mine" }, then.heat = 1 }]',
            [0, 0],
        ),
        ('victory = [{ winner = "Blues", if.some.in = "mine" }]', [1, 0]),
    ],
)
def test_each_way_of_reading_a_pick_is_counted_wherever_the_pick_is(text, expected):
    counts = list_secret_tests(text, Hex(6, 6))
    assert counts[-1] == expected
    assert counts == list_secret_tests(text, OFF_PATH)


def test_a_heat_phase_is_a_test_against_sealed_cooling_faults():
    driver = create_spread_match(*create_distant_mechs())
    assert driver.state.counters.secret_tests == (0, 0)
    counts = driver.end_turn().state.counters.secret_tests
    assert (counts[HUNTERS], counts[WATCHERS]) == (1, 0)
