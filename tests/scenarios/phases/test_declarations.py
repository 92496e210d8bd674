from dataclasses import replace

import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.events import BlowStruck, WeaponFired
from rules.mech import Blow, Fate
from scenarios.model.events import (
    AttackReplaced,
    PhysicalDeclared,
    SecretOpened,
    SecretSealed,
    VolleyDeclared,
)
from scenarios.model.orders import Concede, DeclareFire, DeclarePhysical, Order
from scenarios.model.state import DecisionKind, Phase
from tests.scenarios.audit import check_hashes
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_adjacent_mechs,
    create_fire_order,
    create_move_order,
    create_physical_order,
    create_spread_match,
    create_unit,
)

HEAD_LASER, ARM_LASER = 0, 2
W1_KICKS, W2_KICKS = PhysicalAttack("W1", Blow.KICK, "H1"), PhysicalAttack("W2", Blow.KICK, "H2")


def start_weapon_phase(**options):
    return create_spread_match(*create_adjacent_mechs(), **options).play_until(DecisionKind.FIRE)


def list_blows(driver) -> list[tuple[str, Blow]]:
    return [(event.mech, event.blow) for event in driver.list_events(BlowStruck)]


def test_sealed_attacks_are_asked_of_both_players_at_once():
    driver = start_weapon_phase()
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.FIRE), (HUNTERS, DecisionKind.FIRE)]
    assert [decision.mechs for decision in driver.state.decisions] == [("W1", "W2"), ("H1", "H2")]


def test_a_sealed_order_shows_only_its_hash_until_the_other_is_in():
    driver, order = start_weapon_phase(), create_fire_order("H1", "W1", HEAD_LASER)
    assert [type(event) for event in driver.submit_order(order, HUNTERS).events] == [SecretSealed]
    assert driver.match.get_view(HUNTERS).list_own_sealed(DecisionKind.FIRE, Order) == [order]
    assert (driver.match.get_view(WATCHERS).secrets, driver.state.volleys) == ((), ())
    driver.submit_order(create_fire_order("W2", "H2", HEAD_LASER), WATCHERS)
    assert [event.mech for event in driver.list_events(WeaponFired)] == ["W2", "H1"]
    assert driver.list_events(VolleyDeclared) == []


def test_changing_a_sealed_order_keeps_the_decision_id_valid():
    driver = start_weapon_phase()
    decision_id = driver.view.decision.id
    driver.submit_order(
        create_fire_order("W1", "H1", HEAD_LASER), WATCHERS, decision_id=decision_id
    )
    driver.submit_order(
        create_fire_order("W2", "H2", HEAD_LASER), WATCHERS, decision_id=decision_id
    )
    driver.submit_order(DeclareFire(), HUNTERS, decision_id=decision_id)
    assert [event.mech for event in driver.list_events(WeaponFired)] == ["W2"]
    assert "earlier decision" in driver.get_rejection_reason(
        DeclarePhysical(), HUNTERS, decision_id
    )


def test_a_withdrawn_order_is_shown_only_when_the_match_ends():
    driver = start_weapon_phase()
    driver.submit_order(create_fire_order("W1", "H1", HEAD_LASER), WATCHERS)
    driver.submit_order(DeclareFire(), WATCHERS)
    assert not any(
        "H1" in event.secret.text
        for event in driver.play_until(DecisionKind.PHYSICAL).list_events(SecretOpened)
    )
    ending = driver.submit_order(Concede(), HUNTERS).events
    opened = [event.secret for event in ending if isinstance(event, SecretOpened)]
    assert [
        "H1" in secret.text for secret in opened if secret.decision_kind is DecisionKind.FIRE
    ] == [True]
    assert check_hashes(driver.events) == 4


def test_the_same_order_sealed_twice_has_two_hashes():
    driver = start_weapon_phase()
    assert (
        driver.submit_order(DeclareFire(), WATCHERS).events
        != driver.submit_order(DeclareFire(), WATCHERS).events
    )


def test_a_mech_declares_once_and_only_for_its_commander():
    driver = start_weapon_phase()
    assert "one declaration" in driver.get_rejection_reason(
        DeclareFire((Volley("W1"),) * 2), WATCHERS
    )
    assert "not yours" in driver.get_rejection_reason(
        create_fire_order("H1", "W1", HEAD_LASER), WATCHERS
    )


def test_a_shot_by_a_mech_with_no_target_is_rejected_with_the_reason():
    driver = create_spread_match(*create_adjacent_mechs(), create_unit("W3", "2508")).play_until(
        DecisionKind.FIRE
    )
    assert "range 20 is beyond" in driver.get_rejection_reason(
        create_fire_order("W3", "H1", HEAD_LASER), WATCHERS
    )


def test_book_order_alternates_one_public_declaration_at_a_time():
    driver = start_weapon_phase(book=True)
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.FIRE)]
    assert "one 'Mech at a time" in driver.get_rejection_reason(
        DeclareFire((Volley("W1"), Volley("W2")))
    )
    order = create_fire_order("W2", "H2", HEAD_LASER)
    assert driver.submit_order(order).events == (
        VolleyDeclared(replace(order.volleys[0], twist=0)),
    )
    driver.submit_order(create_fire_order("H1", "W1", HEAD_LASER), HUNTERS)
    assert "already declared" in driver.get_rejection_reason(order, WATCHERS)
    assert driver.list_events(WeaponFired) == []
    driver.end_turn()
    assert [event.physical.mech for event in driver.list_events(PhysicalDeclared)] == [
        "W1",
        "H1",
        "W2",
        "H2",
    ]


def test_sealed_and_book_order_roll_the_same_declarations_alike():
    sealed, book = start_weapon_phase(), start_weapon_phase(book=True)
    orders = [
        create_fire_order(*pair.split(), 0, 2) for pair in ("W2 H2", "H1 W1", "W1 H1", "H2 W2")
    ]
    for order in orders:
        book.submit_order(order)
    for seat, own in ((HUNTERS, orders[1::2]), (WATCHERS, orders[::2])):
        sealed.submit_order(DeclareFire(tuple(order.volleys[0] for order in own)), seat)
    assert len(book.list_events(WeaponFired)) == 8
    assert sealed.list_events(WeaponFired) == book.list_events(WeaponFired)
    assert sealed.state.mechs == book.state.mechs


def test_a_mech_destroyed_by_the_first_volley_still_fires_its_own():
    driver = start_weapon_phase()
    driver.update_mech("H1", pilot_hits=5)
    driver.submit_order(create_fire_order("H1", "W1", HEAD_LASER), HUNTERS)
    driver.submit_order(create_fire_order("W1", "H1", HEAD_LASER), WATCHERS, rolls=(9, 12))
    assert driver["H1"].fate is Fate.PILOT
    assert [event.mech for event in driver.list_events(WeaponFired)] == ["W1", "H1"]


def test_the_lines_of_fire_remain_until_a_mech_moves():
    driver = start_weapon_phase()
    driver.submit_order(create_fire_order("H1", "W1", HEAD_LASER), HUNTERS)
    driver.submit_order(create_fire_order("W2", "H2", HEAD_LASER), WATCHERS)
    shots = [
        (str(line.origin), str(line.target), line.side)
        for line in driver.end_turn().state.lines_of_fire
    ]
    assert shots == [("0908", "0907", 0), ("0507", "0508", 1)]
    driver.submit_order(create_move_order(driver.view.decision.mechs[0]))
    assert driver.state.lines_of_fire == ()


def test_the_loser_of_the_initiative_strikes_first():
    driver = create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.PHYSICAL)
    driver.submit_order(create_physical_order("H1", Blow.KICK, "W1"), HUNTERS)
    driver.submit_order(DeclarePhysical((W2_KICKS,)), WATCHERS)
    assert list_blows(driver) == [("W2", Blow.KICK), ("H1", Blow.KICK)]


def test_a_sealed_push_that_an_earlier_one_made_illegal_falls_back_to_a_blow():
    mechs = (
        create_unit("W1", "0508"),
        create_unit("W2", "0506", "S"),
        create_unit("H1", "0507", "N"),
    )
    driver = create_spread_match(*mechs).play_until(DecisionKind.PHYSICAL)
    pushes = tuple(PhysicalAttack(tag, Blow.PUSH, "H1") for tag in ("W1", "W2"))
    assert "already the target" in driver.get_rejection_reason(DeclarePhysical(pushes), WATCHERS)
    driver.submit_order(DeclarePhysical(pushes[:1]), WATCHERS)
    driver.submit_order(create_physical_order("H1", Blow.PUSH, "W2"), HUNTERS)
    [replaced] = driver.list_events(AttackReplaced)
    assert replaced.declared == PhysicalAttack("H1", Blow.PUSH, "W2")
    assert replaced.instead == PhysicalAttack("H1", Blow.KICK, "W2")
    assert list_blows(driver) == [("H1", Blow.KICK), ("W1", Blow.PUSH)]


def test_physical_attacks_declared_with_the_weapons_are_made_unasked():
    driver = start_weapon_phase()
    driver.submit_order(DeclareFire(then=(W1_KICKS,)), WATCHERS)
    driver.submit_order(DeclareFire(then=()), HUNTERS)
    assert (list_blows(driver), driver.state.turn) == ([("W1", Blow.KICK)], 2)
    assert driver.play_until(DecisionKind.FIRE).get_plans(WATCHERS).physicals == ()
    assert len(driver.play_until(DecisionKind.PHYSICAL).pending_decisions) == 2


def test_they_stay_secret_until_the_physical_attacks_are_opened():
    kicks, holds = start_weapon_phase(), start_weapon_phase()
    for driver, then in ((kicks, (W1_KICKS,)), (holds, ())):
        driver.submit_order(create_fire_order("W1", "H1", HEAD_LASER, then=then), WATCHERS)
        driver.submit_order(DeclareFire(), HUNTERS)
    assert kicks.pending_decisions == [(HUNTERS, DecisionKind.PHYSICAL)]
    assert kicks.events[:-1] == holds.events[:-1]
    assert isinstance(kicks.events[-1], SecretSealed)
    assert "kick" not in repr((kicks.state, kicks.match.get_view(HUNTERS).plans)).lower()


def test_they_can_still_be_changed_while_the_other_player_decides():
    driver = start_weapon_phase()
    driver.submit_order(DeclareFire(then=(W1_KICKS,)), WATCHERS)
    driver.submit_order(DeclareFire(), HUNTERS)
    driver.submit_order(DeclarePhysical((W2_KICKS,)), WATCHERS)
    assert list_blows(driver.end_turn()) == [("W2", Blow.KICK)]


def test_changing_the_weapons_order_replaces_them():
    driver = start_weapon_phase()
    driver.submit_order(DeclareFire(then=(W1_KICKS,)), WATCHERS)
    driver.submit_order(DeclareFire(), WATCHERS)
    driver.submit_order(DeclareFire(then=()), HUNTERS)
    assert driver.pending_decisions == [(WATCHERS, DecisionKind.PHYSICAL)]


@pytest.mark.parametrize(
    ("then", "reason"),
    [
        ((PhysicalAttack("W1", Blow.PUSH, "H1"),), "fired a weapon this turn"),
        ((W1_KICKS, W1_KICKS), "one physical attack"),
        ((PhysicalAttack("H1", Blow.KICK, "W1"),), "not yours"),
    ],
)
def test_they_are_checked_against_the_weapons_that_they_come_with(then, reason):
    assert reason in start_weapon_phase().get_rejection_reason(
        create_fire_order("W1", "H1", ARM_LASER, then=then), WATCHERS
    )


def test_a_planned_attack_made_illegal_by_weapon_fire_falls_back_with_a_notice():
    driver = start_weapon_phase()
    driver.submit_order(DeclareFire(then=(PhysicalAttack("W1", Blow.PUNCH, "H1"),)), WATCHERS)
    driver.update_mech("H1", prone=True)
    driver.submit_order(DeclareFire(then=()), HUNTERS)
    assert list_blows(driver) == [("W1", Blow.KICK)]
    assert driver.get_plans(WATCHERS).notice.startswith("W1 Hunchback tried a kick")


def declare_in_book_order(first, second):
    driver = start_weapon_phase(book=True)
    for tag, then in (("W1", first), ("H1", ()), ("W2", second), ("H2", ())):
        driver.submit_order(DeclareFire((Volley(tag),), then))
    return driver


def test_in_book_order_each_mech_keeps_the_attack_declared_with_its_weapons():
    driver = declare_in_book_order((W1_KICKS,), (W2_KICKS,))
    assert sorted(list_blows(driver)) == [("W1", Blow.KICK), ("W2", Blow.KICK)]


def test_in_book_order_a_mech_that_declared_none_is_still_asked():
    driver = declare_in_book_order(None, (W2_KICKS,))
    assert (driver.state.phase, driver.view.decision.mechs) == (Phase.PHYSICAL, ("W1",))
