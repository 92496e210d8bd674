"""The readers against third-party files, which are stored outside the repository."""

import json
import re
from argparse import ArgumentParser
from collections import Counter

import pytest

from bot.cli import check
from rules.board import Terrain
from rules.construction import compute_weight
from rules.design import Part
from rules.files.board import parse_board_file, read_board
from rules.files.design_toml import load_standard_designs
from rules.files.mtf import read_mtf
from rules.files.ssw import read_ssw
from rules.weapons import WEAPONS
from tests.external_files import FILES_DIRECTORY as FOLDER

DESIGN_FACTS = ("name", "tons", "walk", "jump", "sinks", "armor", "weapons")
BOARD_FACTS = ("width", "height", "light_woods", "heavy_woods", "water", "rough")
# unsupported according to expected.jsonl
SUPPORTED_TERRAINS = ("road", "pavement", "bridge", "rubble")
# Findings for which the error message has different text.
MESSAGE_BY_FINDING = {
    "ultralight": "a 'Mech weighs 20 to 100",
    "LA armor 22 over maximum 20": "left arm takes 0 to 20 armor, not 22",
    "engine 225 is not tons x walk": "engine rating is 225",
}


@pytest.fixture(scope="module")
def cases() -> list[dict]:
    if not FOLDER.is_dir():
        pytest.skip("Other people's files are not in this repository: see BATCHALL_FILES.")
    lines = (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()
    entries = [json.loads(line) for line in lines if line.strip()]
    assert len(entries) >= 190
    for entry in (entry for entry in entries if entry["verdict"] == "non_introductory"):
        other = entry["non_introductory"].items()
        entry["non_introductory"] = {
            name: n for name, n in other if not name.startswith(SUPPORTED_TERRAINS)
        }
        entry["verdict"] = entry["verdict"] if entry["non_introductory"] else "accept"
    return entries


def normalize_text(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())


def list_expected_causes(entry: dict) -> list[str]:
    """Return the causes that the error message for `entry` may name."""
    if entry["verdict"] == "malformed":
        return re.findall(r"hex lines|no hexes", entry["cause"])
    if entry["verdict"] == "non_introductory":
        return [f"{name} ({count} hex" for name, count in entry["non_introductory"].items()]
    messages = (MESSAGE_BY_FINDING.get(finding, finding) for finding in entry["findings"])
    return [re.sub(r"^[a-z]+:(IS )?|\(Inner Sphere\)", "", finding) for finding in messages]


def test_check_agrees_on_every_file(cases, capsys):
    parser = ArgumentParser()
    check.add_commands(parser.add_subparsers())
    args = parser.parse_args(["check", "--json", *(str(FOLDER / entry["file"]) for entry in cases)])
    assert args.run(args) == 1
    for entry, line in zip(cases, capsys.readouterr().out.splitlines(), strict=True):
        result = json.loads(line)
        if entry["verdict"] == "accept":
            keys = ("verdict", *(BOARD_FACTS if entry["kind"] == "board" else DESIGN_FACTS))
            assert {key: result.get(key) for key in keys} == {key: entry[key] for key in keys}, (
                result
            )
        else:
            assert result["verdict"] == "refuse", result
            assert any(
                normalize_text(cause) in normalize_text(result["reason"])
                for cause in list_expected_causes(entry)
            ), result


def test_designs_have_their_rear_weapons_hatchets_ammo_and_weight(cases):
    for entry in cases:
        if entry["verdict"] == "accept" and entry["kind"] != "board":
            read = read_mtf if entry["kind"] == "mtf" else read_ssw
            design = read((FOLDER / entry["file"]).read_bytes())
            actual = {
                "rear_weapons": sum(mount.rear for mount in design.weapons),
                "hatchets": len({location for location, _ in design.get_slots(Part.HATCHET)}),
                "ammo_tons": sum(
                    ammo_bin.shots / WEAPONS[ammo_bin.weapon].shots_per_ton
                    for ammo_bin in design.ammo
                ),
                "unused_tons": design.tons - compute_weight(design),
            }
            assert actual == {key: entry[key] for key in actual}, entry["file"]


def test_boards_have_their_levels_depths_and_other_terrain(cases):
    for entry in cases:
        if "min_level" in entry:
            data = (FOLDER / entry["file"]).read_bytes()
            tiles = [tile for row in read_board(data, "", Terrain.CLEAR).rows for tile in row]
            actual = {
                "min_level": min(tile.level for tile in tiles),
                "max_level": max(tile.level for tile in tiles),
                "max_depth": max(tile.depth for tile in tiles),
                "non_introductory": parse_board_file(data).unsupported_counts,
            }
            assert actual == {key: entry[key] for key in actual}, entry["file"]


def get_design_stats(design) -> tuple:
    contents = {
        location: Counter(design.get_slot_name(slot) for slot in slots if slot)
        for location, slots in design.slots.items()
    }
    gear = Counter(design.weapons), Counter(design.ammo), contents
    return design.tons, design.walk, design.jump, design.heat_sinks, design.armor, *gear


def test_the_standard_designs_match_their_files(cases):
    paths = [FOLDER / entry["file"] for entry in cases if entry["file"].startswith("mtf/standard/")]
    designs = [read_mtf(path.read_bytes()) for path in paths]
    assert len(designs) == 42
    assert {design.name: get_design_stats(design) for design in designs} == {
        name: get_design_stats(design) for name, design in load_standard_designs().items()
    }
