import json

import pytest

from bot.cli.main import main
from rules.errors import InvalidDataError
from rules.files.mul import Unit, read_mul, write_mul
from tests.external_files import FILES_DIRECTORY


def make_mul(*entities):
    return f'<?xml version="1.0"?>\n<unit version="1">{"".join(entities)}</unit>'.encode()


def format_entity(
    name="Wasp WSP-1A", inside="", kind="Biped", pilot='name="Ace" gunnery="3" piloting="4"'
):
    chassis, _, model = name.rpartition(" ")
    head = f'<entity chassis="{chassis}" model="{model}" type="{kind}">'
    return f"{head}\n<pilot {pilot}/> Loose text.\n{inside}</entity>"


def test_units_round_trip_with_special_characters():
    units = [Unit("Atlas AS7-D (Danielle)", 'Tom & "Jerry" <é>', 0, 8), Unit("Phoenix Hawk PXH-1")]
    assert [listed_unit.unit for listed_unit in read_mul(write_mul(units))] == units


@pytest.mark.parametrize(
    ("inside", "damage"),
    [
        ('<location index="3"><slot index="5" type="IS Ammo SRM-2" shots="50"/></location>', ()),
        ('<location index="3"><slot type="IS Ammo SRM-2" shots="49"/></location>', ("spent ammo",)),
        ('<location><slot type="IS Ammo SRM-2 Inferno" shots="50"/></location>', ("special ammo",)),
        ('<location index="3"><armor points="3"/></location>', ("lost armor or structure",)),
        (
            '<location index="3"><slot type="Heat Sink" isHit="true"/></location>',
            ("critical hits",),
        ),
        ('<location index="4" isDestroyed="true"/>', ("critical hits",)),
    ],
)
def test_each_kind_of_damage_is_reported(inside, damage):
    assert read_mul(make_mul(format_entity(inside=inside)))[0].damage == damage


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (make_mul(), "no units"),
        (b"<mech/>", "not a .mul force"),
        (make_mul(format_entity())[:-20], "not valid XML"),
        (make_mul(format_entity(pilot='gunnery="9"')), "The Gunnery of Wasp WSP-1A is 9"),
        (
            make_mul(format_entity(pilot='piloting="good"')),
            "The Piloting of Wasp WSP-1A must be a whole",
        ),
        (make_mul(format_entity(), "<entity/>"), "Unit 2 has no chassis"),
        (b'<!DOCTYPE a [<!ENTITY b "c">]><unit/>', "DOCTYPE"),
        (b" " * 2_000_001, "the limit is 2 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(InvalidDataError, match=cause):
        read_mul(data)


@pytest.mark.skipif(not FILES_DIRECTORY.is_dir(), reason="needs other people's forces")
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("lance", (4, 2504 + 1363 + 1749 + 372)),
        ("ampersand", (4, 2504 + 1363 + 1749 + 372)),
        ("twins", (2, 1041 + 1249)),
        ("2024 intro1", (1, 1272)),
        ("2024 player1", (2, 1208 + 1897)),
        ("2024 example2", "Rommel Tank is not a biped 'Mech"),
        ("damaged", "Warhammer WHM-6R is damaged"),
    ],
)
def test_check_gives_a_real_force_its_units_and_value(
    name, expected, capsys, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    main(["check", "--json", str(FILES_DIRECTORY / "forces" / f"{name}.mul")])
    result = json.loads(capsys.readouterr().out)
    if isinstance(expected, str):
        assert result["verdict"] == "refuse"
        assert result["reason"].startswith(expected)
    else:
        assert (result["units"], result["battle_value"]) == expected
    assert list(tmp_path.iterdir()) == []
