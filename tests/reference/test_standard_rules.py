"""The Standard rules' equipment, against MegaMek's results in the reference's standard/."""

import json
import os
import re
from dataclasses import replace

import pytest

from bot.cli.main import main
from rules.attacks.weapon_plan import Shot, choose_declared_primary
from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.battlefield import Battlefield
from rules.equipment.items import ITEMS, UNHITTABLE_TRAITS
from rules.equipment.systems import TechBase
from rules.errors import IllegalOrder
from rules.files.standard_gear import find_standard_gear, is_built_in
from rules.hexes import Facing
from rules.locations import Location
from rules.mech import Mech, Mode, Pod
from rules.weapons import ALL_WEAPONS, get_loaded_weapon
from tests.reference import turns
from tests.reference.cases import assert_cases_agree
from tests.reference.published import load_cases, load_design, load_unit_files
from tests.rules.helpers import replace_activity, to_hex

RUNS = int(os.environ.get("BATCHALL_TURN_RUNS", "200"))
EXCLUDED = {}  # by id, with the reason
BASES = {"inner_sphere": [TechBase.INNER_SPHERE], "clan": [TechBase.CLAN], "both": list(TechBase)}


def load_included_cases(name):
    return [
        reference_case
        for reference_case in load_cases(name)
        if reference_case["id"] not in EXCLUDED
    ]


def run_check_command(directory, capsys, paths, *flags):
    for number, path in enumerate(paths):
        (directory / f"{number}.mtf").write_bytes(load_unit_files()[path])
    main(["check", "--json", *flags, *(str(directory / f"{n}.mtf") for n in range(len(paths)))])
    return dict(zip(paths, map(json.loads, capsys.readouterr().out.splitlines()), strict=True))


@pytest.mark.slow
def test_every_design_is_accepted_with_its_stats_or_rejected(tmp_path, capsys):
    cases_by_path = {line["file"]: line for line in load_cases("designs")}
    standard = run_check_command(tmp_path, capsys, list(load_unit_files()), "--rules", "standard")
    introductory = run_check_command(tmp_path, capsys, list(cases_by_path))
    for path, line in cases_by_path.items():
        actual, expected = standard[path], line.get("expect", {"verdict": "refuse"})
        assert {key: actual.get(key) for key in expected} == expected, (path, actual["reason"])
        assert (introductory[path]["verdict"] == "accept") == (line["rules"] == "introductory"), (
            path
        )
    # A full-head ejection system has no weight and no slot, and is ignored at every level.
    for path in standard.keys() - cases_by_path.keys():
        assert standard[path]["reason"] or b"ejection:" in load_unit_files()[path].lower(), path


def parse_ammo_kind(ammo_name):
    """Return Batchall's ammo kind for `ammo_name`, the reference's name for a bin."""
    kinds = r"(?<=MML \d )[LS]RM|(?<=\d )(?:ER|HE)|cluster|(?<=[\dM] )(?:Artemis|Narc)"
    return " ".join(re.findall(rf"(?:{kinds})(?= )", ammo_name))


def test_the_catalog_has_every_stat_and_spelling():
    for line in load_cases("equipment"):
        name = line["name"]
        if line["type"] == "weapon":
            weapon = ALL_WEAPONS[name]
            actual = weapon.heat, weapon.tons, weapon.slots, weapon.battle_value, weapon.to_hit
            assert actual == tuple(line[key] for key in ("heat", "tons", "slots", "bv", "to_hit"))
            assert weapon.family.direct_fire == line["direct_fire"], name
        elif line["type"] == "ammo":
            weapon = get_loaded_weapon(line["weapons"][0], parse_ammo_kind(name))
            assert weapon.ammo_explosion == line["explosion"], name
            assert weapon.shots_per_ton * line["tons"] == line["shots"], name
            assert line["ranges"] in (None, list(weapon.ranges)), name
            assert line["damage"] in (None, weapon.damage), name
        elif name in ITEMS:
            assert (ITEMS[name].trait not in UNHITTABLE_TRAITS) == line["hittable"], name
        for base in BASES[line["base"]]:
            for spelling in (alias for alias in line["spellings"] if not is_built_in(alias, base)):
                gear = find_standard_gear(spelling, base)
                known = gear and (gear.weapon or gear.part.title())
                assert known in line.get("weapons", [name]), spelling
                assert line["type"] != "ammo" or (gear.kind, gear.shots) == (
                    parse_ammo_kind(name),
                    line["shots"],
                )


def find_mount_indexes(built_mech, specs):
    """Return the weapon index of each of `specs`. A repeated spec selects the next such weapon."""
    indexes = []
    for spec in specs:
        indexes.append(turns.find_mount_index(built_mech, spec, indexes))
    return tuple(indexes)


def add_item_hits(built_mech, names):
    for location, _, name in (crit.partition(":") for crit in names):
        slots = enumerate(built_mech.design.slots[Location(location)])
        slot_ids = [
            (location, n)
            for n, slot in slots
            if slot and built_mech.design.get_slot_name(slot) == name
        ]
        first = next(slot_id for slot_id in slot_ids if slot_id not in built_mech.crits)
        built_mech = replace(built_mech, crits=(*built_mech.crits, (Location(first[0]), first[1])))
    return built_mech


def make_standard_mech(spec):
    side = int(spec["tag"][0] == "B")
    position = to_hex(spec["hex"]), Facing[spec["facing"]]
    built_mech = Mech.from_design(spec["tag"], load_design(spec["file"]), side, *position)
    for used in spec.get("masc_history", ()):
        built_mech = replace_activity(built_mech, masc_rolled=used).advance_turn()
    gear = replace(
        built_mech.gear,
        jammed=find_mount_indexes(built_mech, spec.get("jammed", ())),
        spent=find_mount_indexes(built_mech, spec.get("spent", ())),
        pods=(Pod(Location(spec["narc"]), 1 - side),) if "narc" in spec else (),
        stealth=spec.get("stealth", False),
    )
    built_mech = add_item_hits(replace(built_mech, gear=gear), spec.pop("crits", ()))
    mode, hexes = Mode(spec.get("move", "stand")), spec.get("hexes_moved", 0)
    return replace_activity(built_mech, mode=mode, hexes_moved=hexes, mp_spent=hexes)


def make_standard_shot(spec, attacker, index):
    return Shot(
        index,
        spec["target"],
        aim=Location(spec["aim"]) if "aim" in spec else None,
        as_heat=spec.get("mode") == "heat",
        ammo=parse_ammo_kind(spec["ammo"]) if "ammo" in spec else None,
        rounds=spec.get("rounds", 1),
    )


def test_target_numbers_agree():
    def compute_actual(reference_case):
        battlefield = Battlefield(
            turns.make_case_board(reference_case),
            tuple(
                turns.make_mech_with_state(g, make_standard_mech) for g in reference_case["units"]
            ),
        )
        attacker = battlefield[reference_case["shots"][-1]["unit"]]
        last = make_standard_shot(
            reference_case["shots"][-1],
            attacker,
            find_mount_indexes(attacker, reference_case["shots"])[-1],
        )
        primary = choose_declared_primary(
            battlefield, attacker, (spec["target"] for spec in reference_case["shots"])
        )
        load = {"aim": last.aim, "ammo": last.ammo, "rounds": last.rounds}
        try:
            solution = compute_firing_solution(
                battlefield,
                attacker,
                last.weapon,
                battlefield[last.target],
                secondary=last.target != primary,
                **load,
            )
        except IllegalOrder:
            return {"possible": False}
        return {"possible": True, "target_number": solution.target_number}

    assert_cases_agree(load_included_cases("to_hit"), compute_actual)


@pytest.mark.slow
@pytest.mark.parametrize("quarter", range(4))
def test_full_turns_agree(quarter):
    results = (
        turns.iter_disagreements(reference_case, RUNS, make_standard_mech, make_standard_shot)
        for reference_case in load_included_cases("turns")[quarter::4]
    )
    assert [line for result in results for line in result] == []
