"""Records written by earlier releases replay in full.

Each was written by its release's `make_records.py`. A failure here means that a rule change also
affects old orders: put it behind a flag in `rules/revisions.py`, and never edit the record.
"""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from shutil import copytree

import pytest

from bot.cli.main import main
from bot.records.reading import read_record_file
from rules.revisions import FIRST
from scenarios.serialization import revision

RECORDS = sorted(Path(__file__).parent.glob("records/*/*.json.gz"))


def make_test_param(path):
    """Return the test parameter for `path`. Large records take most time, so are marked slow."""
    marks = [pytest.mark.slow] if path.stat().st_size > 12_000 else []
    return pytest.param(path, marks=marks, id=f"{path.parent.name}/{path.name}")


@pytest.mark.parametrize("path", [make_test_param(path) for path in RECORDS])
def test_a_released_record_replays_fully(path, capsys):
    record = read_record_file(path)
    assert main(["verify", str(path), "--digest", record["players"]["hash"]]) == 0
    assert f"events of {len(record['orders'])} orders, by playing" in capsys.readouterr().out


def test_the_old_punch_is_among_them(monkeypatch, capsys):
    corrected = replace(FIRST, absent_hand_hinders_punch=True)
    monkeypatch.setitem(revision._REVISION_BY_ID, "3f0be1b75fc0", corrected)
    (path,) = [path for path in RECORDS if path.match("472c152/punch-*")]
    assert main(["verify", str(path)]) == 1
    assert "Its BlowStruck has" in capsys.readouterr().out


def test_a_comment_and_a_new_field_with_a_default_invalidate_no_record(tmp_path):
    root = Path(__file__).parents[2]
    copytree(root / "rules", tmp_path / "rules")
    (source,) = [path for path in tmp_path.rglob("*.py") if "\nclass Shot:" in path.read_text()]
    last_field = "    ammo_from: Location | None = None\n"
    assert last_field in source.read_text()
    source.write_text(
        source.read_text().replace(last_field, f"{last_field}    new: int = 1  # !\n")
    )
    script = (
        f"import sys; sys.path[:0] = {[str(tmp_path), str(root)]}; from bot.cli.main import main\n"
        "from rules.attacks.weapon_plan import Shot\n"
        "assert Shot(0, 'A1').new == 1; sys.exit(main(['verify', *sys.argv[1:]]))"
    )
    duels = [str(path) for path in RECORDS if path.name.startswith("duel")]
    process = subprocess.run([sys.executable, "-c", script, *duels], capture_output=True, text=True)
    assert process.returncode == 0, process.stdout + process.stderr
