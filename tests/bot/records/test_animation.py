"""`batchall replay`, on the records of a release."""

from io import BytesIO
from itertools import pairwise
from pathlib import Path

import pytest
from PIL import Image, ImageSequence

from bot.cli.main import main
from bot.records.animation import build_replay_input
from bot.records.reading import read_record_file, validate_record
from render.pictures import replay
from render.pictures.scenes import iter_scenes

RECORDS = Path(__file__).parents[2] / "upgrades" / "records" / "472c152"
DUEL = RECORDS / "duel-undos.json.gz"


@pytest.mark.parametrize("path", sorted(RECORDS.iterdir()), ids=lambda path: path.name)
def test_the_scenes_run_in_order_and_end_in_the_final_position(path):
    ending, events = build_replay_input(validate_record(read_record_file(path)))
    states = [scene.view.state for scene in iter_scenes(ending, events, 3)]
    assert all(one.turn <= other.turn for one, other in pairwise(states))
    assert {mech.tag: (mech.hex, mech.fate) for mech in states[-1].mechs} == {
        mech.tag: (mech.hex, mech.fate) for mech in ending.state.mechs
    }


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["gif", "webp"])
def test_a_record_becomes_an_animation(tmp_path, kind):
    out = tmp_path / f"duel.{kind}"
    assert main(["replay", str(DUEL), "--out", str(out)]) == 0
    with Image.open(out) as animation:
        assert animation.format == kind.upper()
        assert animation.n_frames > 10


def test_a_gif_drawn_in_parts_equals_one_drawn_frame_by_frame():
    full_animation = replay.Animation.from_events(
        *build_replay_input(validate_record(read_record_file(DUEL)))
    )
    animation = replay.Animation(full_animation.scenes[:14], full_animation.alt_text)
    parts = animation.list_part_jobs()
    gif = Image.open(BytesIO(animation.assemble_picture(part() for part in parts).data))
    drawn = replay._iter_frames(parts[0].args[0], animation.scenes)
    assert len(parts) == 3
    assert gif.info["loop"] == 0
    for frame, expected, shot in zip(
        ImageSequence.Iterator(gif), drawn, animation.scenes, strict=True
    ):
        assert frame.convert("RGB").tobytes() == expected.convert("RGB").tobytes()
        assert frame.info["duration"] == shot.milliseconds


@pytest.mark.slow
def test_a_replay_that_is_too_large_loses_frames(monkeypatch):
    match = build_replay_input(validate_record(read_record_file(DUEL)))
    limit = len(replay.render_replay(*match).data) - 1
    monkeypatch.setattr(replay, "MAX_FILE_BYTES", limit)
    assert len(replay.render_replay(*match).data) <= limit


@pytest.mark.parametrize(
    ("record", "out", "cause"),
    [(DUEL, "duel.png", ".gif or .webp"), (Path(__file__), "duel.gif", "not a match's record")],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, capsys, record, out, cause):
    assert main(["replay", str(record), "--out", str(tmp_path / out)]) != 0
    assert cause in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
