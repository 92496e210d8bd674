from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.events import BlowStruck, Fell, HeatSettled, InitiativeRolled, Moved, WeaponFired
from rules.hexes import Facing
from rules.mech import Blow, Fate, Limits, Mode
from scenarios.model.events import Possessed
from scenarios.model.orders import DeclareFire, DeclarePhysical, KeepChoice, Possess
from scenarios.model.state import DecisionKind, Phase
from scenarios.phases.attacks import get_legal_or_fallback
from tests.rules.helpers import (
    add_criticals,
    destroy_locations,
    find_weapon,
    replace_activity,
    to_hex,
)
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    create_beast_match,
    create_config,
    create_deploy_order,
    create_fire_order,
    create_jump_order,
    create_move_order,
    create_physical_order,
    create_possessed_match,
    create_unit,
    start_deployment,
)

A1, A2, A3 = create_unit("A1", "2008"), create_unit("A2", "2007", "S"), create_unit("A3", "2808")


def test_the_beast_picks_an_attacker_before_every_initiative():
    driver = create_beast_match(A1, A2)
    for turn, tag in enumerate(["A1", "A1", "A2"], 1):
        assert driver.pending_decisions == [(BEAST, DecisionKind.POSSESS)]
        assert len(driver.list_events(InitiativeRolled)) == turn - 1
        driver.submit_order(Possess(tag))
        assert [mech.tag for mech in driver.state.mechs if mech.controller == 0] == ["B1", tag]
        driver.end_turn()


@pytest.mark.parametrize("tag", ["B1", "A3", "A9"])
def test_only_a_surviving_attacker_can_be_possessed(tag):
    driver = create_beast_match(A1, A2, replace(A3, fate=Fate.ENGINE))
    assert driver.get_rejection_reason(Possess(tag)).endswith("Pick from: A1, A2.")


def test_with_one_candidate_nobody_is_asked():
    driver = start_deployment(create_config("shiny-beast")).play_until(
        DecisionKind.DEPLOY, ATTACKERS
    )
    driver.submit_order(create_deploy_order(driver.view, "Atlas AS7-D"))
    assert driver.list_events(Possessed) == [Possessed("A1", 0)]
    assert driver.pending_decisions == [(BEAST, DecisionKind.MOVE)]


def test_the_beast_commands_it_until_the_heat_phase():
    driver = create_possessed_match(A1, A2)
    assert driver.view.decision.mechs == ("B1", "A1")
    driver.play_until(DecisionKind.MOVE, ATTACKERS)
    assert "A1 Hunchback is possessed this turn" in driver.get_rejection_reason(
        create_move_order("A1", "F")
    )
    for decision_kind in (DecisionKind.FIRE, DecisionKind.PHYSICAL):
        driver.play_until(decision_kind, BEAST)
        assert driver.match.get_view(BEAST).decision.mechs == ("A1",)
    driver.end_turn()
    assert (driver["A1"].controller, driver["A1"].limits) == (1, Limits())


def test_it_is_on_the_beasts_side_in_the_order_of_play():
    driver = create_possessed_match(
        A1, A2, A3, create_unit("A4", "2810"), create_unit("A5", "2812")
    ).end_turn()
    assert [event.mech for event in driver.list_events(Moved)] == [
        "B1",
        "A2",
        "A3",
        "A1",
        "A4",
        "A5",
    ]


def test_it_passes_through_the_beast_but_not_through_attackers():
    driver = create_possessed_match(A1, A2, beast="2009")
    assert "A2 Hunchback is in the way" in driver.get_rejection_reason(
        create_move_order("A1", "FF")
    )
    driver.submit_order(create_move_order("A1", "BB"))
    assert driver["A1"].hex == to_hex("2010")


def test_attackers_cannot_pass_through_it():
    driver = create_possessed_match(A1, A2).play_until(DecisionKind.MOVE, ATTACKERS)
    assert "A1 Hunchback is in the way" in driver.get_rejection_reason(
        create_move_order("A2", "FF")
    )


def test_both_sides_may_attack_it_and_the_beast_strikes_as_usual():
    driver = create_possessed_match(A1, A2, beast="2009").play_until(DecisionKind.FIRE, ATTACKERS)
    driver.submit_order(create_fire_order("A2", "A1", 0), ATTACKERS)
    driver.play_until(DecisionKind.PHYSICAL, BEAST).submit_order(
        create_physical_order("B1", Blow.KICK, "A1"), BEAST
    )
    driver.end_turn()
    attacks = driver.list_events((WeaponFired, BlowStruck))
    assert [(attack.mech, attack.target, attack.check.passed) for attack in attacks] == [
        ("A2", "A1", True),
        ("B1", "A1", True),
    ]


def test_for_victory_it_is_still_an_attacker():
    driver = create_possessed_match(A1, A2)
    assert "Attackers 2 active, need 2" in driver.view.progress
    assert driver.end_turn().state.result is None


def test_it_may_attack_the_other_attackers():
    driver = create_possessed_match(A1, A2).play_until(DecisionKind.FIRE, BEAST)
    driver.submit_order(create_fire_order("A1", "A2", 0), BEAST)
    driver.play_until(DecisionKind.PHYSICAL, BEAST).submit_order(
        create_physical_order("A1", Blow.KICK, "A2"), BEAST
    )
    attacks = driver.end_turn().list_events((WeaponFired, BlowStruck))
    assert [(attack.mech, attack.target) for attack in attacks] == [("A1", "A2")] * 2


def test_it_may_push_the_beast():
    driver = create_possessed_match(create_unit("A1", "2008", "S"), A3, beast="2009").play_until(
        DecisionKind.PHYSICAL, BEAST
    )
    driver.submit_order(create_physical_order("A1", Blow.PUSH, "B1"), BEAST)
    assert driver.end_turn()["B1"].hex == to_hex("2010")


def test_an_illegal_push_on_the_beast_never_becomes_a_kick_at_it():
    pusher = create_unit("A2", "2010", "N")
    driver = create_possessed_match(
        create_unit("A1", "2008", "S"), pusher, beast="2009"
    ).play_until(DecisionKind.PHYSICAL, BEAST)
    earlier = [PhysicalAttack("A2", Blow.PUSH, "B1")]
    push = PhysicalAttack("A1", Blow.PUSH, "B1")
    assert get_legal_or_fallback(driver.view.battlefield, push, earlier) == PhysicalAttack("A1")


def test_it_may_be_walked_into_a_fall():
    driver = create_possessed_match(A1, A3, A2, cells={"2108": "~1"})
    driver.submit_order(create_move_order("A1", "RF"), rolls=[2])
    assert [event.mech for event in driver.list_events(Fell)] == ["A1"]


@pytest.mark.parametrize("mode", [Mode.WALK, Mode.JUMP], ids=["charge", "death from above"])
def test_it_may_not_charge_or_jump_on_anyone(mode):
    driver = create_possessed_match(
        create_unit("A1", "2008", "N", "Griffin"), replace_activity(A2, moved=True), A3
    )
    order = create_move_order("A1", mode=mode, ram="A2")
    assert "may not charge or make a death from above" in driver.get_rejection_reason(order)
    driver.update_mech("A1", limits=Limits())
    assert driver.submit_order(order).match.get_view().battlefield["A1"].activity.ram


def test_it_may_not_leave_the_board():
    driver = create_possessed_match(create_unit("A1", "2001"), A2)
    assert "may not move off the board" in driver.get_rejection_reason(create_move_order("A1", "X"))
    assert "step X" not in driver.get_rejection_reason(create_move_order("A1", "F"))


@pytest.mark.parametrize(
    ("start", "facing", "order"),
    [
        ("2002", "N", create_move_order("A1", "F")),
        ("2002", "S", create_move_order("A1", "B")),
        ("2002", "N", create_move_order("A1", "FB")),
        ("2003", "N", create_jump_order("A1", "2001")),
        ("3208", "N", create_move_order("A1", "F")),
        ("2001", "S", create_move_order("A1", "FB")),
        ("2001", "S", create_jump_order("A1", "2001")),
    ],
    ids=["ahead", "backward", "on the way", "landing", "along", "back again", "jump in place"],
)
def test_no_step_or_landing_of_its_may_enter_an_edge_hex(start, facing, order):
    driver = create_possessed_match(create_unit("A1", start, facing, "Griffin"), A2)
    assert "may not enter an edge hex" in driver.get_rejection_reason(order)


@pytest.mark.parametrize(
    ("letters", "end", "facing"), [("", "2001", "S"), ("RR", "2001", "NW"), ("F", "2002", "S")]
)
def test_from_an_edge_hex_it_may_stay_turn_or_walk_inward(letters, end, facing):
    driver = create_possessed_match(create_unit("A1", "2001", "S"), A2)
    driver.submit_order(create_move_order("A1", letters))
    assert (driver["A1"].hex, driver["A1"].facing) == (to_hex(end), Facing[facing])


def test_it_may_cross_the_seam():
    driver = create_possessed_match(create_unit("A1", "1708", "NW"), A2)
    driver.submit_order(create_move_order("A1", "FF"))
    assert driver["A1"].hex == to_hex("1507")


def test_it_may_not_push_its_way_into_an_edge_hex():
    driver = create_possessed_match(
        create_unit("A1", "2002"), create_unit("A2", "2001")
    ).play_until(DecisionKind.PHYSICAL, BEAST)
    assert "edge hex" in driver.get_rejection_reason(
        create_physical_order("A1", Blow.PUSH, "A2"), BEAST
    )


def test_it_may_push_another_mech_into_one():
    driver = create_possessed_match(
        create_unit("A1", "2003"), create_unit("A2", "2002")
    ).play_until(DecisionKind.PHYSICAL, BEAST)
    driver.submit_order(create_physical_order("A1", Blow.PUSH, "A2"), BEAST)
    assert driver.end_turn()["A2"].hex == to_hex("2001")


def test_it_may_be_pushed_into_one():
    driver = create_possessed_match(
        create_unit("A1", "2002"), create_unit("A2", "2003")
    ).play_until(DecisionKind.PHYSICAL, ATTACKERS)
    driver.submit_order(create_physical_order("A2", Blow.PUSH, "A1"), ATTACKERS)
    assert driver.end_turn()["A1"].hex == to_hex("2001")


def test_it_may_not_eject():
    assert (
        create_possessed_match(A1, A2).get_rejection_reason(create_move_order("A1", eject=True))
        == "A possessed 'Mech may not eject."
    )


def test_it_may_not_attack_itself():
    driver = create_possessed_match(A1, A2).play_until(DecisionKind.FIRE, BEAST)
    assert "cannot attack itself" in driver.get_rejection_reason(
        create_fire_order("A1", "A1", 0), BEAST
    )
    driver.play_until(DecisionKind.PHYSICAL, BEAST)
    assert "cannot attack itself" in driver.get_rejection_reason(
        create_physical_order("A1", Blow.PUNCH, "A1"), BEAST
    )


# A Warhammer has 18 heat sinks, and its weapons can combine to any heat from 0 to 22.
WARHAMMER = create_unit("A1", "2009", "N", "Warhammer")


def create_volley_with_heat(heat: int) -> DeclareFire:
    chosen, mounts = [], list(enumerate(WARHAMMER.design.weapons))
    for index, mount in sorted(mounts, key=lambda pair: -pair[1].weapon.heat):
        if 0 < mount.weapon.heat <= heat:
            chosen.append(index)
            heat -= mount.weapon.heat
    assert not heat
    return create_fire_order("A1", "A2", *chosen)


@pytest.mark.parametrize(
    ("mech", "letters", "cells", "allowed"),
    [
        pytest.param(WARHAMMER, "", {}, 18, id="standing still"),
        pytest.param(WARHAMMER, "LR", {}, 17, id="walking"),
        pytest.param(WARHAMMER, "LRLRLR", {}, 16, id="running"),
        pytest.param(replace(WARHAMMER, prone=True), "U", {}, 16, id="standing up"),
        pytest.param(add_criticals(WARHAMMER, "CT:engine"), "", {}, 13, id="an engine hit"),
        pytest.param(replace(WARHAMMER, heat=12), "", {}, 18, id="old heat"),
        pytest.param(WARHAMMER, "", {"2009": "~1"}, 18, id="in water"),
        pytest.param(add_criticals(WARHAMMER, "LL:heat_sink"), "", {}, 18, id="a destroyed sink"),
    ],
)
def test_its_weapons_may_build_up_heat_to_its_designs_sinks(mech, letters, cells, allowed):
    driver = create_possessed_match(mech, A2, cells=cells)
    driver.submit_order(create_move_order("A1", letters))
    driver.play_until(DecisionKind.FIRE, BEAST)
    reason = driver.get_rejection_reason(create_volley_with_heat(allowed + 1), BEAST)
    assert f"may make {allowed}, not {allowed + 1}" in reason
    driver.submit_order(create_volley_with_heat(allowed), BEAST)
    assert [
        event.gained for event in driver.end_turn().list_events(HeatSettled) if event.mech == "A1"
    ] == [18]


def test_its_movement_is_never_capped_and_a_weapon_with_no_heat_always_fires():
    hawk = add_criticals(create_unit("A1", "2014", "N", "Phoenix Hawk"), "CT:engine")
    driver = create_possessed_match(hawk, A2)
    driver.submit_order(create_jump_order("A1", "2008"))
    driver.play_until(DecisionKind.FIRE, BEAST)
    laser, gun = find_weapon(hawk, "Medium Laser"), find_weapon(hawk, "Machine Gun")
    assert "built up 11" in driver.get_rejection_reason(create_fire_order("A1", "A2", laser), BEAST)
    driver.submit_order(create_fire_order("A1", "A2", gun), BEAST)
    assert [event.weapon for event in driver.end_turn().list_events(WeaponFired)] == ["Machine Gun"]


def test_the_heat_limit_is_only_for_the_possessed():
    driver = create_beast_match(WARHAMMER, A2)
    driver.submit_order(Possess("A2"))
    driver.play_until(DecisionKind.FIRE, ATTACKERS).submit_order(
        create_volley_with_heat(20), ATTACKERS
    )
    assert driver.end_turn()["A1"].heat == 2


def create_retained_possession_match():
    """Return a match near the end of a turn, with A2 possessed with `keep=True`."""
    driver = create_beast_match(A1, A2, A3)
    driver.submit_order(Possess("A2", keep=True))
    driver.play_until(DecisionKind.PHYSICAL).submit_order(DeclarePhysical())
    return driver


def test_a_retained_mech_is_possessed_again_automatically():
    driver = create_retained_possession_match().end_turn()
    assert (driver.state.phase, driver["A2"].controller) == (Phase.MOVEMENT, 0)


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda mech: replace(mech, fate=Fate.ENGINE), "destroyed"),
        (lambda mech: replace(mech, shut_down=True, heat=60, ammo=(0, 0)), "immobile"),
        (lambda mech: replace(mech, prone=True), "prone"),
        (lambda mech: add_criticals(mech, "HD:sensors", "HD:sensors"), "weaponless"),
        (
            lambda mech: add_criticals(
                destroy_locations(replace(mech, ammo=(0, 0)), "LA", "RA"), "HD:weapon"
            ),
            "weaponless",
        ),
    ],
)
def test_the_beast_is_asked_again_once_a_retained_mech_is_disabled(damage, reason):
    driver = create_retained_possession_match()
    driver.set_mechs(damage(driver["A2"]))
    assert driver.end_turn().pending_decisions == [(BEAST, DecisionKind.POSSESS)]
    assert driver.get_plans(BEAST).notice == f"A2 Hunchback is {reason}, so pick again."


def test_keeping_can_be_stopped_and_started_again():
    driver = create_retained_possession_match()
    driver.submit_order(KeepChoice(False), BEAST)
    assert driver.end_turn().pending_decisions == [(BEAST, DecisionKind.POSSESS)]
    assert driver.submit_order(KeepChoice(True), BEAST).planned_orders == (
        (BEAST, Possess("A2", keep=True)),
    )


def test_only_the_beast_keeps_possessing():
    assert "no possessed 'Mech" in create_retained_possession_match().get_rejection_reason(
        KeepChoice(True), ATTACKERS
    )
