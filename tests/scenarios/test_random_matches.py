"""Fuzzed matches. BATCHALL_RANDOM_MATCHES sets the match count per configuration."""

import os
from random import Random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from scenarios.definition.match_config import AttackOrder
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS
from tests.scenarios.fuzz_orders import OrderFuzzer, create_fuzz_config

MATCH_COUNT = int(os.environ.get("BATCHALL_RANDOM_MATCHES", "2"))


@pytest.mark.parametrize("small_board", [False, True], ids=["own board", "cramped"])
@pytest.mark.parametrize("attack_order", AttackOrder)
@pytest.mark.parametrize("key", BUILT_IN_CLASSIC_KEYS)
# A smaller seed does not give a simpler match, so shrinking is disabled.
@settings(
    max_examples=MATCH_COUNT,
    derandomize=True,
    database=None,
    deadline=None,
    phases=[Phase.generate],
)
@given(seed=st.integers(0, 2**32))
def test_random_play_breaks_no_invariant(key, attack_order, small_board, seed):
    fuzzer = OrderFuzzer(create_fuzz_config(key, attack_order, small_board, Random(seed)), seed)
    fuzzer.play_match(turns=5)
    assert fuzzer.match.state.result
