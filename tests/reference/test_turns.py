"""Falls, criticals, explosions, heat and charges, against MegaMek's averages over full turns."""

import os

import pytest

from tests.reference.cases import parse_cases, read_reference_file
from tests.reference.turns import iter_disagreements

RUNS = int(os.environ.get("BATCHALL_TURN_RUNS", "200"))


@pytest.mark.slow
@pytest.mark.parametrize("quarter", range(4))
def test_full_turns_agree(quarter):
    cases = parse_cases(read_reference_file("turns.jsonl"))[quarter::4]
    assert [
        line for reference_case in cases for line in iter_disagreements(reference_case, RUNS)
    ] == []


def test_the_comparison_notices_a_wrong_average():
    reference_case = next(
        reference_case
        for reference_case in parse_cases(read_reference_file("turns.jsonl"))
        if reference_case["kind"] == "exchange"
    )
    reference_case["units"][0]["gunnery"] = 8
    assert list(iter_disagreements(reference_case, RUNS))
