"""Previews and reports give a gun's rate of fire, and name what its cluster roll counts."""

from dataclasses import replace

import pytest

from render.previews.attacks import format_volley_summary, preview_shot
from rules.attacks.weapon_plan import Shot, plan_volley
from rules.attacks.weapon_resolve import resolve_volleys
from scenarios.model.state import Phase, PublicState
from scenarios.model.view import View
from tests.render.report_helpers import resolve_and_report
from tests.rules.equipment.factories import make_fitted_mech, make_volley
from tests.rules.helpers import make_battlefield
from tests.scenarios.match_driver import create_config


def create_battlefield(weapon, ammo="ammo"):
    attacker = make_fitted_mech("A", "0105", RT=[weapon], LT=[f"{weapon} {ammo}"])
    return make_battlefield(attacker, make_fitted_mech("B", "0101", "S"))


def fire_weapon(battlefield, **load):
    return resolve_and_report(
        battlefield, Phase.WEAPONS, resolve_volleys, [make_volley(0, **load)], dice=[4] * 80
    )


@pytest.mark.parametrize(
    ("weapon", "ammo", "load", "expected"),
    [
        ("IS Ultra AC/5", "ammo", {"rounds": 2}, "struck by 2 rounds"),
        ("IS Rotary AC/5", "ammo", {"rounds": 5}, "struck by 3 rounds"),
        ("IS LB 10-X AC", "cluster ammo", {}, "struck by 6 pellets"),
        ("SRM 6", "ammo", {}, "struck by 4 missiles"),
    ],
)
def test_the_log_names_the_projectile(weapon, ammo, load, expected):
    _, log = fire_weapon(create_battlefield(weapon, ammo), **load)
    assert expected in log


@pytest.mark.parametrize(("weapon", "is_shown"), [("IS Ultra AC/5", True), ("AC/5", False)])
def test_one_round_is_shown_only_for_a_gun_with_several_rates(weapon, is_shown):
    battlefield, single = create_battlefield(weapon), make_volley(0, rounds=1)
    view = View(
        replace(create_config("spread-out"), board=battlefield.board),
        PublicState("", mechs=battlefield.mechs),
    )
    texts = [
        format_volley_summary(view, single, plan_volley(battlefield, single))[0],
        str(preview_shot(battlefield, single, Shot(0, "B"))),
        *fire_weapon(battlefield, rounds=1),
    ]
    assert ["1 round" in text for text in texts] == [is_shown] * 4
