import json

import pytest

from bot.cli.main import main
from tests.cogs.test_uploads import create_board_file
from tests.rules.files.samples import MTF, make_named_mtf, make_zip
from tests.rules.files.test_mul import format_entity, make_mul

UNITS = {
    "meks/Brute.mtf": make_named_mtf("Brute"),
    "meks/Wasp.MTF": make_named_mtf("Wasp", "WSP-1A"),
    "meks/unofficial/Brute.mtf": make_named_mtf("Brute", head_armor=1),
    "meks/Long Tom 1.mtf": MTF.replace("SRM 6", "Long Tom Cannon"),
    "meks/Long Tom 2.mtf": MTF.replace("SRM 6", "Long Tom Cannon"),
    "vehicles/Tank.blk": "<BlockVersion>",
    "__MACOSX/meks/._Brute.mtf": "litter",
}
INSTALLATION = {
    "data/mechfiles/unit_files.zip": make_zip(UNITS),
    "data/boards/16x17 Highway.board": create_board_file(h0101="road:1"),
    "data/boards/16x17 Town.board": create_board_file(h0101="building:1"),
    "lib/MegaMek.jar": b"PK",
}


def write_files(directory, files=INSTALLATION):
    for name, data in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_bytes(data)
    return str(directory)


@pytest.fixture
def run_cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BATCHALL_DATABASE", str(tmp_path / "state" / "batchall.db"))

    def invoke_command(*arguments):
        return main(arguments), "".join(capsys.readouterr())

    return invoke_command


@pytest.mark.parametrize("packed", [False, True])
def test_an_installation_is_read_with_the_reasons_for_the_rest(run_cli, tmp_path, packed):
    files = {"MegaMek.zip": make_zip(INSTALLATION)} if packed else INSTALLATION
    path = write_files(tmp_path / "mm", files) + "/MegaMek.zip" * packed
    code, output = run_cli("library", "add", path, "--verbose")
    assert code == 0
    assert "Took 1 design and 1 map from 8 files.\nLeft out 6." in output
    assert (
        "reasons:\n     2  Long Tom Cannon: not in the Standard rules that Batchall plays\n"
        in output
    )
    assert "1  building: not in" in output
    assert "1  It is a vehicle" in output
    assert "unofficial/Brute.mtf: An earlier file has the same name." in output
    assert "Wasp.MTF: It is built in already." in output
    assert "2 maps" in run_cli("library", "add", path, "--other-terrain", "rough")[1]
    assert run_cli("library", "list") == (0, f"2  {path}: 1 design, 2 maps\n")
    assert run_cli("library", "remove", "2" if packed else "mm")[0] == 0
    assert "is empty" in run_cli("library", "list")[1]


def test_invalid_arguments_are_named_and_store_nothing(run_cli, tmp_path):
    write_files(tmp_path, {"cut.zip": make_zip(UNITS)[:200], "empty/a.txt": b""})
    for arguments, expected_text in (
        (("add", "nowhere"), "There is nothing at nowhere"),
        (("add", "empty"), "holds no .mtf"),
        (("add", "cut.zip"), "damaged or cut short"),
        (("remove", "7"), "7 is not in the library"),
    ):
        code, output = run_cli("library", *arguments)
        assert code == 1
        assert expected_text in output
    assert not (tmp_path / "state").exists()


def test_check_knows_the_library(run_cli, tmp_path):
    duel = 'format = 1\nname = "A"\nsummary = ""\nbid = "none"\n'
    duel += 'board = [{ letter = "A", sheet = "16x17 highway" }]\n'
    for name, edge in (("Reds", "north"), ("Blues", "south")):
        duel += f'[[sides]]\nname = "{name}"\ntag = "{name[0]}"\nzone = "{edge} edge"\n'
        duel += 'force = { designs = ["Brute X-1"], most = 1 }\n'
    write_files(tmp_path, {"a.mul": make_mul(format_entity("Brute X-1")), "a.toml": duel.encode()})

    def list_verdicts():
        lines = run_cli("check", "--json", "a.mul", "a.toml")[1].splitlines()
        return [json.loads(line)["verdict"] for line in lines]

    assert list_verdicts() == ["refuse", "refuse"]
    run_cli("library", "add", write_files(tmp_path / "mm"))
    assert list_verdicts() == ["accept", "accept"]
