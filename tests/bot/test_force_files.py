"""Force files as MegaMek and MekBay write them, checked against the host's library."""

import gzip
import json
import re
import tracemalloc
from base64 import b64encode
from zipfile import ZIP_BZIP2, ZIP_DEFLATED, ZipFile

import pytest

from rules.battle_value import compute_battle_value
from rules.equipment.levels import Level
from rules.files import zips
from rules.files.design_toml import load_built_in_designs
from rules.files.mtf import read_mtf
from rules.files.mul import Unit, read_mul, write_mul
from scenarios.files.library import read_built_in_text, read_scenario
from tests.bot.test_library import (
    run_cli,  # noqa: F401
    write_files,
)
from tests.external_files import FILES_DIRECTORY, get_standard_directory
from tests.rules.files.samples import MTF, make_named_mtf, make_zip
from tests.rules.files.test_mul import format_entity, make_mul
from tests.test_manual import read_page

FULL_ARMOR_BV, LOW_ARMOR_BV = 1032, 1008  # of the sample design, with head armor 9 and 1
LOW_ARMOR = {"head_armor": 1}


def make_entity(chassis, model="", inner_xml=""):
    return f'<entity chassis="{chassis}" model="{model}" type="Biped">{inner_xml}</entity>'


def make_bin(ammo_type, shots):
    return f'<location index="4"><slot index="1" type="{ammo_type}" shots="{shots}"/></location>'


def embed_design(data, filename="a.mtf"):
    encoded = b64encode(gzip.compress(data)).decode()
    return f'<construction_data filename="{filename}">\n  {encoded}\n</construction_data>'


def make_clan_design(chassis, clan_name, model, **options):
    return f"clanname:{clan_name}\n".encode() + make_named_mtf(chassis, model, **options)


def make_scenario(design_name):
    text = 'format = 1\nname = "A"\nsummary = ""\nbid = "none"\nrules_level = "standard"\n'
    text += 'board = [{ letter = "A", sheet = "old-forest" }]\n'
    for name, edge in (("Reds", "north"), ("Blues", "south")):
        text += f'[[sides]]\nname = "{name}"\ntag = "{name[0]}"\nzone = "{edge} edge"\n'
        text += f'force = {{ designs = ["{design_name}"], most = 1 }}\n'
    return text


@pytest.fixture
def add_library(run_cli, tmp_path):  # noqa: F811
    return lambda files: run_cli("library", "add", write_files(tmp_path / "mm", files))[1]


@pytest.fixture
def check(run_cli, tmp_path):  # noqa: F811
    def check_file(data, filename="a.mul"):
        """Return a force's Battle Value, a scenario's name, or the rejection reason for `data`."""
        (tmp_path / filename).write_bytes(data)
        result = json.loads(run_cli("check", "--json", filename)[1])
        return result["reason"] or result.get("battle_value") or result["name"]

    return check_file


@pytest.mark.parametrize(
    ("first", "second"),
    [(("Ox II", "C"), ("Ox IIC", "")), (("Ox", "A-1"), ("Ox", "A1")), (("Ox", "B+"), ("Ox", "B"))],
)
def test_names_that_differ_in_spacing_or_punctuation_are_different_designs(
    add_library, check, first, second
):
    assert "Took 2" in add_library(
        {"a.mtf": make_named_mtf(*first), "b.mtf": make_named_mtf(*second, **LOW_ARMOR)}
    )
    assert check(make_mul(make_entity(*first))) == FULL_ARMOR_BV
    assert check(make_mul(make_entity(*second))) == LOW_ARMOR_BV
    assert check(make_mul(make_entity(*map(str.upper, second)))) == LOW_ARMOR_BV


def test_a_missing_design_is_not_replaced_by_one_with_a_similar_name(add_library, check):
    add_library({"a.mtf": make_named_mtf("Ox II", "C"), "b.mtf": make_named_mtf("Yak", "(Cale)")})
    assert "not a known design. Did you mean Ox II C?" in check(make_mul(make_entity("Ox IIC")))
    assert "no design 'Ox IIC'" in check(make_scenario("Ox IIC").encode(), "a.toml")
    assert "not a known design" in check(make_mul(make_entity("Yak")))
    assert check(make_mul(make_entity("ATLAS", "as7d"))) == 1897


def test_a_design_is_found_by_its_full_name_and_by_either_chassis_name(add_library, check):
    output = add_library(
        {
            "a.mtf": make_clan_design("Ox", "Yak", "B"),
            "b.mtf": make_clan_design("Gnu", "Ox", "B", **LOW_ARMOR),
            "c.mtf": make_clan_design("Elk", "Moose", ""),
            "d.mtf": make_clan_design("Mad Cat", "Timber Wolf", "Prime"),
        }
    )
    assert "Took 3 designs" in output
    assert "built in already" in output
    for name in (("Ox (Yak)", "B"), ("Ox", "B"), ("Yak", "B"), ("Elk (Moose)",), ("Moose",)):
        assert check(make_mul(make_entity(*name))) == FULL_ARMOR_BV
        assert check(make_scenario(" ".join(name)).encode(), "a.toml") == "A"


def test_a_design_whose_name_is_too_long_to_store_is_found_by_its_full_name(add_library, check):
    clan_name = "Second Regiment of the Household Guards Brigade"
    add_library({"a.mtf": make_clan_design("Ox", clan_name, "B")})
    assert check(make_mul(make_entity(f"Ox ({clan_name})", "B"))) == FULL_ARMOR_BV
    assert "not a known design" in check(make_mul(make_entity(f"Ox ({clan_name})", "C")))


@pytest.mark.parametrize("chassis", ["Mad Cat", "timber wolf", "Timber Wolf (Mad Cat)"])
def test_a_built_in_clan_design_is_found_by_either_chassis_name(check, chassis):
    assert check(make_mul(make_entity(chassis, "Prime"))) == 2737
    config = read_scenario(make_scenario(f"{chassis} Prime"))
    assert config.scenario.sides[0].force.designs == ("Mad Cat (Timber Wolf) Prime",)


def test_name_changes_resolve_through_chains_and_never_hide_a_design(add_library, check):
    name_changes = """# old|new
        Brute (Standard)|Brute
        Ogre 1|Ogre 2
        Ogre 2 | Brute (Standard)
        Hornet|Wasp WSP-1A|an extra column
        Troll|Brute
        Loop A|Loop B
        Loop B|Loop A
        no separator
    """
    units = {
        "a.mtf": make_named_mtf("Brute", ""),
        "b.mtf": make_named_mtf("Troll", "", **LOW_ARMOR),
    }
    add_library({"units.zip": make_zip(units), "mekfiles/name_changes.txt": name_changes.encode()})
    assert check(make_mul(make_entity("Brute", "(Standard)"))) == FULL_ARMOR_BV
    assert check(make_mul(make_entity("Ogre", "1"))) == FULL_ARMOR_BV
    assert check(make_mul(make_entity("Hornet"))) == 384
    assert check(make_mul(make_entity("Troll"))) == LOW_ARMOR_BV
    assert "not a known design" in check(make_mul(make_entity("Loop", "A")))
    assert check(make_scenario("Ogre 1").encode(), "a.toml") == "A"
    assert check(make_scenario("Hornet").encode(), "a.toml") == "A"


def test_an_unknown_name_gets_a_suggestion_only_if_one_is_similar(check):
    assert "Did you mean Warhammer WHM-6R?" in check(make_mul(make_entity("Warhamer", "WHM-6R")))
    assert "Did you mean" not in check(make_mul(make_entity("Zzyzx", "Q")))


def test_only_the_players_own_units_are_read_from_a_battle_record(check):
    wasp, atlas = make_entity("Wasp", "WSP-1A"), make_entity("Atlas", "AS7-D")
    ejected_pilot = '<entity chassis="Pilot" model="Ace" type="Leg"/>'
    others = "".join(
        f"<{tag}>{atlas}</{tag}>" for tag in ("allies", "retreated", "salvage", "devastated")
    )
    own = f"<unit>{wasp}</unit><survivors>{wasp}{ejected_pilot}</survivors>"
    assert check(f"<record>{own}{others}</record>".encode()) == 2 * 384
    assert "no units" in check(f"<record>{others}</record>".encode())


@pytest.mark.parametrize(
    ("name", "inner_xml", "expected"),
    [
        ("Atlas AS7-K", make_bin("IS Gauss Ammo", 8) + make_bin("ISAMS Ammo", 12), 2175),
        ("Atlas AS7-K", make_bin("IS Gauss Ammo", 3), "it has spent ammo."),
        ("Orion ON1-M", make_bin("IS Ammo LRM-20 Narc-capable", 6), 1414),
        ("Orion ON1-M", make_bin("IS Ammo LRM-20", 6), "it has special ammo."),
        ("Enforcer ENF-5D", 2 * make_bin("IS LB 10-X Cluster Ammo", 10), "it has special ammo."),
        ("Atlas AS7-D", make_bin("IS Ammo LRM-20 Artemis-capable", 6), "it has special ammo."),
        ("Atlas AS7-D", '<location index="4"><blownOff/></location>', "it has critical hits."),
    ],
)
def test_ammo_bins_are_compared_with_those_of_the_design(check, name, inner_xml, expected):
    result = check(make_mul(make_entity(*name.split(), inner_xml)))
    assert result == expected or expected in str(result)


@pytest.mark.skipif(not FILES_DIRECTORY.is_dir(), reason="needs other people's forces")
def test_megameks_own_files_give_the_expected_units_and_no_special_ammo(check):
    directory = FILES_DIRECTORY / "damaged-forces"
    rows = list(map(json.loads, (directory / "expected.jsonl").read_text("utf-8").splitlines()))
    own_rows = [row for row in rows if row["is_mech"] and row["section"] in ("unit", "survivors")]
    for filename in {row["file"] for row in own_rows}:
        data = (directory / filename).read_bytes()
        expected = [row["design"] for row in own_rows if row["file"] == filename]
        assert [listed.unit.design for listed in read_mul(data)] == expected
        assert not re.search("special ammo|not a known", str(check(data)))


def test_an_embedded_design_is_used_in_place_of_the_stock_design(check):
    custom = embed_design(make_named_mtf("Wasp", "WSP-1A"))
    assert check(make_mul(make_entity("Wasp", "WSP-1A", custom))) == FULL_ARMOR_BV


@pytest.mark.parametrize(
    ("inner_xml", "cause"),
    [
        (embed_design(make_named_mtf("Wasp", head_armor=12)), "Illegal construction"),
        (embed_design(MTF.replace("SRM 6", "Long Tom Cannon").encode()), "Long Tom Cannon"),
        (embed_design(b"<BlockVersion>", "a.blk"), "not an .mtf design"),
        (embed_design(b"#" * 3_000_000), "the limit is 2 MB"),
        (
            embed_design(make_named_mtf("Wasp") + b"overview:a\n" + b"text text\n" * 4000),
            "limit is 32,000",
        ),
        (re.sub(r".{40}\n<", "<", embed_design(make_named_mtf("Wasp"))), "damaged or truncated"),
        ("<construction_data>é</construction_data>", "damaged or truncated"),
        ("<construction_data/>", "damaged or truncated"),
    ],
    ids=range(8),
)
def test_a_unit_whose_embedded_design_is_refused_is_named(check, inner_xml, cause):
    reason = check(make_mul(make_entity("Wasp", "WSP-1A", inner_xml)))
    assert str(reason).startswith("Wasp WSP-1A has a custom design")
    assert cause in reason


def test_an_embedded_design_is_not_decompressed_past_its_limit(check):
    data = make_mul(make_entity("Wasp", "WSP-1A", embed_design(bytes(40_000_000))))
    check(make_mul(format_entity()))  # so that imports are not measured
    tracemalloc.start()
    reason = check(data)
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "the limit is 2 MB" in str(reason)
    assert peak_bytes < 15_000_000


@pytest.mark.parametrize(
    ("chassis", "model"),
    [
        ("Mad Cat (Timber Wolf)", "Prime"),
        ("Atlas", "AS7-D (Danielle)"),
        ("Hermes II", "HER-2S"),
        ("Cougar", "A"),
        ("Shiny Beast", ""),
    ],
)
def test_an_export_splits_a_name_into_chassis_and_model(chassis, model):
    data = write_mul([Unit(f"{chassis} {model}".strip())])
    assert f'chassis="{chassis}" model="{model}"' in data.decode()


@pytest.mark.parametrize("pilot", ["علی\u200cرضا", "👩\u200d🚀 Ace"])
def test_a_pilots_name_keeps_its_joiners(pilot):
    assert read_mul(write_mul([Unit("Wasp WSP-1A", pilot)]))[0].unit.pilot == pilot
    text = read_built_in_text("cold-start").replace("design =", f'pilot = "{pilot}", design =', 1)
    assert pilot in [
        mech.pilot for side in read_scenario(text).scenario.sides for mech in side.mechs
    ]


def test_a_built_in_clan_design_has_cluster_ammo():
    clan_designs = [
        design
        for design in load_built_in_designs(Level.STANDARD).values()
        if design.systems.is_clan
    ]
    assert "cluster" in {ammo.kind for design in clan_designs for ammo in design.ammo}


def test_the_built_in_stormcrow_c_equals_the_published_design():
    name = "Ryoken (Stormcrow) C"
    with ZipFile(get_standard_directory() / "unit_files.zip") as archive:
        expected = read_mtf(archive.read(f"mechs/3050U/{name}.mtf"), Level.STANDARD)
    design = load_built_in_designs(Level.STANDARD)[name]
    assert (design.weapons, design.ammo) == (expected.weapons, expected.ammo)
    assert (design.armor, compute_battle_value(design)) == (
        expected.armor,
        compute_battle_value(expected),
    )


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_NESTED_ZIP_BYTES", 5000, "inner.zip: It is too large for a zip inside a zip"),
        ("MAX_UNPACKED_BYTES", 5000, "inner.zip: Its designs and maps are too large unpacked"),
        ("MAX_ENTRY_COUNT", 20, "inner.zip: It holds too many files"),
        ("MAX_DIRECTORY_BYTES", 500, "inner.zip: Its list of files is too long"),
    ],
)
def test_a_zip_past_a_limit_is_refused_by_name_and_the_rest_is_added(
    add_library, monkeypatch, limit, value, cause
):
    monkeypatch.setattr(f"bot.library.archives.{limit}", value)
    inner = make_zip({f"{index}.mtf": make_named_mtf(f"Ox {index}") for index in range(30)})
    output = add_library(
        {"outer.zip": make_zip({"inner.zip": inner, "a.mtf": make_named_mtf("Brute")})}
    )
    assert "Took 1 design " in output
    assert f"outer.zip/{cause}" in output


@pytest.mark.slow
def test_a_nested_zip_of_600_mb_is_refused_without_being_unpacked(run_cli, tmp_path):  # noqa: F811
    with ZipFile(tmp_path / "outer.zip", "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("a.mtf", make_named_mtf("Brute"))
        with archive.open("inner.zip", "w") as inner:
            for _ in range(600):
                inner.write(bytes(1_000_000))
    tracemalloc.start()
    output = run_cli("library", "add", "outer.zip")[1]
    peak_bytes = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak_bytes < 100_000_000
    assert "Took 1 design " in output
    assert "outer.zip/inner.zip: It is too large" in output


def test_entries_whose_decompression_cannot_be_bounded_are_refused(add_library):
    packed = make_zip(
        {"a.mtf": make_named_mtf("Ox"), "b.zip": make_zip({"b.mtf": make_named_mtf("Yak")})},
        ZIP_BZIP2,
    )
    third_level = make_zip(
        {"2.zip": make_zip({"3.zip": make_zip({"c.mtf": make_named_mtf("Gnu")})})}
    )
    output = add_library({"a.zip": packed, "1.zip": third_level})
    assert "Took 0 designs" in output
    assert "2  It is compressed with neither" in output
    assert "1.zip/2.zip/3.zip: It is nested too deeply" in output


def test_the_manual_gives_the_zip_limits_that_are_enforced():
    assert (
        f"| A zip | {zips.MAX_ZIP_BYTES // 10**6} MB; {zips.MAX_ENTRY_COUNT:,} files, of which "
        f"{zips.MAX_DESIGN_FILE_COUNT:,} designs; {zips.MAX_UNPACKED_BYTES // 10**6} MB of designs "
        f"unpacked, with {zips.MAX_PARSE_COST:,} lines or XML tags"
    ) in read_page("reserves.md")
