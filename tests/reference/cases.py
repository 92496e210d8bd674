"""Loading the reference data, and comparing the engine's results with it."""

import json
import lzma
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path

import pytest

from rules.battlefield import Battlefield
from rules.board import Board
from rules.files.board import read_board
from rules.mech import Mech, Mode
from tests.rules.helpers import add_criticals, make_mech, replace_activity

ANY_DESIGN = "Hunchback HBK-4G"
_ANSWERS = Path(__file__).with_name("answers")


def read_reference_file(name: str) -> bytes:
    """Read `name` from the BATCHALL_REFERENCE directory, or else from the compressed copy."""
    if directory := os.environ.get("BATCHALL_REFERENCE"):
        if name in ("designs.jsonl", "turns.jsonl") and not Path(directory, name).exists():
            pytest.skip(f"The folder named by BATCHALL_REFERENCE has no {name}.")
        return Path(directory, name).read_bytes()
    return lzma.decompress((_ANSWERS / f"{name}.xz").read_bytes())


def parse_cases(text: bytes) -> list[dict]:
    cases = [json.loads(line) for line in text.splitlines() if line.strip()]
    assert cases
    return cases


def assert_file_agrees(
    name: str,
    compute_actual: Callable[[dict], dict],
    get_expected=lambda reference_case: reference_case["expect"],
) -> None:
    """Fail, listing each case in the file `name` for which `compute_actual` differs or raises."""
    assert_cases_agree(
        parse_cases(read_reference_file(f"{name}.jsonl")), compute_actual, get_expected
    )


def assert_cases_agree(
    cases, compute_actual, get_expected=lambda reference_case: reference_case["expect"]
) -> None:
    failures = []
    for reference_case in cases:
        try:
            differences = list_differences(
                get_expected(reference_case), compute_actual(reference_case)
            )
        except Exception as error:  # One crash must not hide the other cases.
            differences = [repr(error)]
        if differences:
            failures.append(f"{reference_case['id']}: {'; '.join(differences)}")
    if failures:
        pytest.fail(
            "\n".join([f"{len(failures)} of {len(cases)} disagree", *failures]), pytrace=False
        )


def list_differences(expected: dict, actual: dict) -> list[str]:
    allowed = {key: [value] for key, value in expected.items() if key != "reason"}
    if "side_choices" in allowed:
        allowed["side"] = allowed.pop("side_choices")[0]
    return [
        f"{key} is {actual.get(key)!r}, not {' or '.join(map(repr, values))}"
        for key, values in allowed.items()
        if actual.get(key) not in values
    ]


def make_case_battlefield(reference_case: dict, *mechs: Mech) -> Battlefield:
    return Battlefield(_load_board(reference_case["board"]), mechs)


@cache
def _load_board(name: str) -> Board:
    return Board((("", read_board(read_reference_file(f"boards/{name}.board"), name)),))


def make_case_mech(tag: str, spec: dict) -> Mech:
    """Build the 'Mech that `spec` describes."""
    built_mech = make_mech(
        tag,
        spec["hex"],
        spec.get("facing", "N"),
        spec.get("design", ANY_DESIGN),
        **{key: spec.get(key, 0) for key in ("gunnery", "piloting", "heat")},
        prone=spec.get("prone", False),
        shut_down=spec.get("immobile", False),
    )
    return replace_activity(
        add_criticals(built_mech, *spec.get("crits", ())),
        mode=Mode.JUMP if spec.get("jumped") else Mode(spec.get("move", "stand")),
        hexes_moved=spec.get("hexes_moved", 0),
        twist={"left": -1, "right": 1}.get(spec.get("twist"), 0),
        fired_from=tuple(spec.get("fired_from", ())),
    )
