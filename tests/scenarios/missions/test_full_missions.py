"""Complete mission matches. BATCHALL_RANDOM_MISSIONS sets the random mission count."""

import os
from dataclasses import replace
from random import Random

import pytest

from bot.selfplay.game import GameSetup, create_report, play_game
from render.briefing import MAX_FIELD_LENGTH, format_briefing
from scenarios.files.library import load_built_in_scenarios, read_scenario
from scenarios.files.writer import write_scenario
from scenarios.serialization import storage
from tests.scenarios.built_in import BUILT_IN_MISSION_KEYS
from tests.scenarios.fuzz_orders import OrderFuzzer
from tests.scenarios.missions.random_missions import SHEET, generate_mission

RANDOM_MISSION_SEEDS = range(int(os.environ.get("BATCHALL_RANDOM_MISSIONS", "12")))


@pytest.mark.slow
@pytest.mark.parametrize("key", BUILT_IN_MISSION_KEYS)
def test_the_computer_plays_a_mission_to_its_end(key):
    assert create_report(1, list(play_game(GameSetup(load_built_in_scenarios()[key]), 1))).ended


@pytest.mark.slow
@pytest.mark.parametrize("key", BUILT_IN_MISSION_KEYS)
def test_the_computer_beats_random_orders(key):
    config = load_built_in_scenarios()[key]
    game = list(play_game(GameSetup(config, random_side=1), 1))
    assert create_report(1, game).winner == config.scenario.sides[0].name


@pytest.mark.parametrize("key", BUILT_IN_MISSION_KEYS)
def test_random_play_of_a_mission_breaks_no_invariant(key):
    fuzzer = OrderFuzzer(load_built_in_scenarios()[key], 5, check_probability=0.2)
    fuzzer.play_match(turns=2)
    assert fuzzer.match.state.result


@pytest.mark.parametrize("seed", RANDOM_MISSION_SEEDS)
def test_any_valid_file_is_briefed_stored_and_played_to_its_end(seed):
    config = generate_mission(Random(seed))
    assert all(0 < len(text) <= MAX_FIELD_LENGTH for _, text in format_briefing(config))
    assert read_scenario(write_scenario(config.scenario), {"yard": lambda: SHEET}) == config
    root, documents = storage.dump_config(config)
    assert storage.load_config(documents[root], documents.__getitem__) == config
    fuzzer = OrderFuzzer(config, seed, check_probability=0.2)
    fuzzer.play_match(turns=100)
    assert fuzzer.match.state.result.condition is not None
    assert create_report(seed, list(play_game(GameSetup(replace(config)), seed))).ended
