import codecs
import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from importlib.resources import files

import pytest
from PIL import Image

from bot.cli.main import main
from bot.selfplay import add_commands
from bot.selfplay.arguments import load_config
from rules.errors import InvalidDataError
from scenarios.files.library import read_scenario
from tests.scenarios.built_in import BUILT_IN_MISSION_KEYS

pytestmark = pytest.mark.slow

SPREAD_OUT = files("scenarios").joinpath("data/spread-out.toml").read_text("utf-8")
MISSION_KEYS = ", ".join(sorted(BUILT_IN_MISSION_KEYS))
# A low bid makes a short game.
SHORT_GAME_ARGUMENTS = ("selfplay", "--scenario", "spread-out", "--bid", "40", "--seed", "7")
MAIN_SCRIPT = """
import argparse, sys
from bot.selfplay import add_commands
parser = argparse.ArgumentParser()
add_commands(parser.add_subparsers())
assert "scenarios" not in sys.modules
args = parser.parse_args()
sys.exit(args.run(args))
"""


def run_cli(*arguments):
    parser = ArgumentParser()
    add_commands(parser.add_subparsers())
    args = parser.parse_args(map(str, arguments))
    return args.run(args)


@pytest.mark.parametrize("on_a_terminal", [True, False])
def test_json_is_a_line_a_game_and_the_progress_bar_stays_out_of_it(
    capsys, monkeypatch, on_a_terminal
):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: on_a_terminal)
    assert run_cli(*SHORT_GAME_ARGUMENTS, "--games", 2, "--json") == 0
    out, err = capsys.readouterr()
    games = [json.loads(line) for line in out.splitlines()]
    assert [(game["seed"], game["winning_bid"]) for game in games] == [(7, 40), (8, 40)]
    assert list(games[0]) == ["seed", "winner", "turns", "winning_bid", "hand_offs", "ended"]
    assert games[0]["winner"] in ("Watchers", "Hunters")
    assert ("0/2" in err) == on_a_terminal


def test_the_summary_is_labelled_as_computer_play(capsys):
    run_cli(*SHORT_GAME_ARGUMENTS, "--no-queues", "--random", "hunters")
    out = capsys.readouterr().out
    assert "Seed 7: Watchers won on turn" in out
    assert "Spread out, computer play" in out
    assert "Queues       none" in out


def test_a_seed_gives_the_same_record_in_another_process_and_it_verifies(tmp_path, capsys):
    run_cli(*SHORT_GAME_ARGUMENTS, "--records", tmp_path / "here")
    arguments = [
        *SHORT_GAME_ARGUMENTS,
        "--games",
        "2",
        "--jobs",
        "2",
        "--records",
        str(tmp_path / "there"),
    ]
    other_hashes = os.environ | {"PYTHONHASHSEED": "12345"}
    subprocess.run([sys.executable, "-c", MAIN_SCRIPT, *arguments], env=other_hashes, check=True)
    text = (tmp_path / "here/game-7.json").read_text()
    assert text == (tmp_path / "there/game-7.json").read_text()

    assert main(["verify", *map(str, (tmp_path / "there").iterdir())]) == 0
    out, orders = capsys.readouterr().out, len(json.loads(text)["orders"])
    assert out.count("nothing was found altered") == 2
    assert f"the events of {orders} orders, by playing them again" in out


def test_balance_prints_both_lines_and_draws_them(tmp_path, capsys):
    out = tmp_path / "chart.png"
    assert run_cli("balance", "spread-out", "--games", 1, "--bids", 20, "--out", out) == 0
    text = capsys.readouterr().out
    assert "Computer play, 1 game a point" in text
    assert "Against the Watchers sprinting apart, never firing" in text
    assert "   20    0%    0% to 79%" in text
    with Image.open(out) as chart:
        colours = {colour for _, colour in chart.getcolors(10**6)}
    assert {(0x0B, 0x62, 0xA4), (0xD1, 0x60, 0x0A)} <= colours


@pytest.mark.parametrize(
    ("arguments", "expected_text"),
    [
        (
            ("selfplay", "--scenario", "nowhere.toml"),
            f"shiny-beast, spread-out, {MISSION_KEYS} or a",
        ),
        (("selfplay", "--scenario", "."), "or a scenario file"),
        ((*SHORT_GAME_ARGUMENTS, "--games", 0), "--games must be 1 or more"),
        ((*SHORT_GAME_ARGUMENTS, "--jobs", 0), "--jobs must be from 1"),
        ((*SHORT_GAME_ARGUMENTS, "--bid", 19), "from 20 to 2,500 tons, not 19"),
        ((*SHORT_GAME_ARGUMENTS, "--random", "Beast"), "The sides are Watchers and Hunters"),
        ((*SHORT_GAME_ARGUMENTS, "--records", __file__), "Cannot keep records"),
        (("balance", "spread-out", "--bids", 2501), "not 2501"),
        (("balance", "spread-out", "--out", "chart.svg"), "must name a .png"),
        (("balance", "spread-out", "--out", "no/such/chart.png"), "there is no folder"),
    ],
)
def test_bad_arguments_are_rejected_with_the_valid_values(arguments, expected_text):
    with pytest.raises(InvalidDataError, match=expected_text):
        run_cli(*arguments)


@pytest.mark.parametrize(
    "data", [b"", b"name = [", b"\x89PNG\x81\x00", b"\xff\xfe\x00", b"a" * 10**7], ids=len
)
def test_a_wrong_file_gets_one_line_that_names_it(tmp_path, data):
    (path := tmp_path / "wrong.toml").write_bytes(data)
    with pytest.raises(InvalidDataError, match=r"wrong\.toml: [^\n]+\Z"):
        load_config(str(path))


@pytest.mark.parametrize(
    ("bom", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
        (b"", "utf-16-be"),
        (codecs.BOM_UTF32_LE, "utf-32-le"),
        (b"", "cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, bom, encoding):
    text = SPREAD_OUT.replace('"Spread out"', '"Déployez-vous – vite"')
    (path := tmp_path / "edited.toml").write_bytes(
        bom + text.replace("\n", "\r\n").encode(encoding)
    )
    assert load_config(str(path)) == read_scenario(text)
