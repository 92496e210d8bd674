"""The reasons that are shown for a suggested or planned move."""

import pytest

from render.previews.advice import explain_advice
from render.previews.moves import format_move_preview
from rules.moves.plan import plan_move
from scenarios.opponent.advice import Advice
from tests.scenarios.match_driver import create_move_order, create_spread_match, create_unit


def plan_step_toward(enemy, cells=None):
    view = create_spread_match(
        create_unit("W1", "0509"), create_unit("W2", "0909"), enemy, cells=cells
    ).view
    return view, plan_move(view.battlefield, create_move_order("W1", "F").move)


@pytest.mark.parametrize(("facing", "expected"), [("S", "face to face with"), ("NE", "next to")])
def test_face_to_face_takes_two(facing, expected):
    view, plan = plan_step_toward(create_unit("H1", "0507", facing))
    assert (
        explain_advice(view.battlefield, Advice(plan.move, "H1"), plan)
        == f"{expected} H1 Hunchback"
    )


def test_a_preview_counts_the_woods_that_the_advice_does():
    view, plan = plan_step_toward(create_unit("H1", "0503", "S"), {"0508": "W"})
    assert explain_advice(view.battlefield, Advice(plan.move, "H1"), plan).endswith(
        "woods, +2 to be hit"
    )
    assert "+0 to hit it (1 hex moved), and +2 for woods;" in " ".join(
        format_move_preview(view, plan)
    )
