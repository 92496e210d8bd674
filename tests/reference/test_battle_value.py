"""Battle Values, against MegaMek's."""

import json
from zipfile import ZipFile

from bot.cli.main import main
from rules.battle_value import compute_battle_value
from rules.files.design_toml import load_standard_designs
from tests.external_files import get_standard_directory
from tests.reference.cases import assert_file_agrees, parse_cases


def test_the_standard_designs_agree():
    assert_file_agrees(
        "designs",
        lambda reference_case: {
            "battle_value": compute_battle_value(load_standard_designs()[reference_case["design"]])
        },
        lambda reference_case: {"battle_value": reference_case["battle_value"]},
    )


def test_check_agrees_on_every_published_introductory_design(tmp_path, capsys):
    directory = get_standard_directory()
    cases = parse_cases((directory / "designs.jsonl").read_bytes())
    cases = [
        reference_case for reference_case in cases if reference_case["rules"] == "introductory"
    ]
    with ZipFile(directory / "unit_files.zip") as files:
        paths = [files.extract(reference_case["file"], tmp_path) for reference_case in cases]
    assert main(["check", "--json", *paths]) == 0
    lines = map(json.loads, capsys.readouterr().out.splitlines())
    for reference_case, line in zip(cases, lines, strict=True):
        assert {key: line[key] for key in reference_case["expect"]} == reference_case["expect"], (
            reference_case["file"]
        )
