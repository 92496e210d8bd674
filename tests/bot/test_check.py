import json
import zipfile
from argparse import ArgumentParser
from importlib.resources import files

import pytest

from bot.cli import check
from tests.rules.files.samples import BOARD, MTF, SSW

SCENARIO = files("scenarios").joinpath("data/spread-out.toml").read_text("utf-8")
DESIGN = {"name": "Bûcheron BCH-1", "tons": 70, "walk": 3, "jump": 1}
DESIGN |= {"sinks": 10, "armor": 122, "weapons": 5, "battle_value": 1032}
MAP = {"width": 3, "height": 2, "light_woods": 1, "heavy_woods": 1, "water": 2, "rough": 2}


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def invoke_command(*arguments: str) -> tuple[int, list[str]]:
        parser = ArgumentParser()
        check.add_commands(parser.add_subparsers())
        args = parser.parse_args(["check", *arguments])
        return args.run(args), capsys.readouterr().out.splitlines()

    return invoke_command


@pytest.mark.parametrize(
    ("name", "text", "expected_fields"),
    [
        ("./a.MTF", MTF, DESIGN),
        ("a.ssw", SSW, DESIGN),
        ("a.board", BOARD, MAP),
        ("a.sheet", "Glade\nr w1 W\n~2 ~0 r\n", {"name": "Glade", **MAP}),
        ("a.toml", SCENARIO, {"name": "Spread out"}),
    ],
    ids=["mtf", "ssw", "board", "sheet", "toml"],
)
def test_an_accepted_file_gives_its_figures(run_cli, tmp_path, name, text, expected_fields):
    (tmp_path / name).write_text(text, "utf-16", newline="\r\n")
    code, (line,) = run_cli(name, "--json")
    assert (code, json.loads(line)) == (
        0,
        {"file": name, "verdict": "accept", "reason": ""} | expected_fields,
    )


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("gone.mtf", None, "no such file"),
        ("x" * 5000, None, ""),
        (".", None, "folder"),
        ("a.blk", MTF, "Unknown kind of file"),
        ("a.sheet", "Glade\n. \x1b" + "?" * 5000, "Line 2"),
        ("a.sheet", "Strip\n" + ". " * 301, "too large"),
        ("a.toml", SCENARIO.replace("format = 1", ""), "format"),
        ("a.toml", "a = " + "[" * 5000, "nested too deeply"),
        ("a.toml", "a = " + "9" * 5000, "too long"),
        ("a.toml", "#" * 1_000_001, "limit is 1 MB"),
        ("a.toml", "a." * 400_000 + "a = 1", "100 dots"),
    ],
    ids=range(11),
)
def test_a_rejection_gives_a_short_printable_reason(run_cli, tmp_path, name, text, reason):
    if text:
        (tmp_path / name).write_text(text, "utf-8")
    code, (line,) = run_cli(name, "--json")
    result = json.loads(line)
    assert (code, result["file"], result["verdict"]) == (1, name, "refuse")
    assert reason in result["reason"]
    assert result["reason"].isprintable()
    assert 0 < len(result["reason"]) <= check.MAX_REASON_LENGTH


def test_one_rejection_fails_the_run_but_every_file_is_checked(run_cli, tmp_path):
    (tmp_path / "xl.mtf").write_text(MTF.replace("210 Fusion", "210 XL"), "utf-8")
    (tmp_path / "a.ssw").write_text(SSW, "utf-8")
    assert run_cli("xl.mtf", "a.ssw") == (
        1,
        [
            "xl.mtf: refused. XL engine: not in the Introductory rules.",
            "a.ssw: accepted. Bûcheron BCH-1, tons 70, walk 3, jump 1, sinks 10, armor 122, "
            "weapons 5, "
            "battle value 1032",
        ],
    )


def test_a_scenario_may_use_the_maps_and_designs_that_are_checked_with_it(run_cli, tmp_path):
    text = SCENARIO.replace('"fen-crossing"', '"mill pond"').replace(
        "Stalker STK-3F", "bucheron bch1"
    )
    (tmp_path / "a.toml").write_text(text, "utf-8")
    rows = 'hex 0101 0 "" ""\n' * 16 * 17
    (tmp_path / "Mill_Pond.board").write_text(f"size 16 17\n{rows}", "utf-8")
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.mtf", MTF)
        archive.writestr("xl.mtf", MTF.replace("210 Fusion", "210 XL"))
    assert "there is no map 'mill pond'" in run_cli("a.toml", "a.zip")[1][0]
    assert "there is no design 'bucheron bch1'" in run_cli("a.toml", "Mill_Pond.board")[1][0]
    code, (scenario, _, zipped) = run_cli("a.toml", "Mill_Pond.board", "a.zip")
    assert (code, scenario) == (0, "a.toml: accepted. Spread out")
    assert zipped == "a.zip: accepted. designs 1, refused 1"
