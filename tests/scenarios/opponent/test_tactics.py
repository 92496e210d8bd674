from dataclasses import replace

from rules.attacks.weapon_plan import plan_volley
from rules.heat import compute_heat_forecast
from rules.mech import Blow
from rules.moves.plan import plan_move
from rules.moves.steps import Move
from rules.sight import compute_line_of_sight
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Bid, DropOut, MoveMech, Possess
from scenarios.model.state import DecisionKind, Phase
from scenarios.opponent import Style, choose, plan_ahead
from scenarios.opponent.attacks import choose_physical_attacks
from scenarios.opponent.moves import choose_move
from scenarios.opponent.situation import Situation
from scenarios.opponent.travel import get_travel_map
from tests.rules.helpers import destroy_locations, to_hex
from tests.scenarios.match_driver import (
    ATTACKERS,
    BEAST,
    HUNTERS,
    WATCHERS,
    create_adjacent_mechs,
    create_beast_match,
    create_config,
    create_distant_mechs,
    create_match_before_faults,
    create_possessed_match,
    create_spread_match,
    create_unit,
    start_bidding,
)


def choose_order(driver, seat, style=None):
    return choose(driver.match.get_view(seat), "seed", style or Style())


def play_moves(driver):
    turn = driver.state.turn
    while driver.state.turn == turn and driver.state.phase is Phase.MOVEMENT:
        driver.submit_order(choose(driver.view, "seed"))


def test_it_undercuts_a_very_high_bid_at_once_and_drops_out_of_a_very_low_one():
    high_bid, low_bid = (
        start_bidding(create_config("spread-out")),
        start_bidding(create_config("spread-out")),
    )
    high_bid.submit_order(Bid(2000))
    low_bid.submit_order(Bid(60))
    assert 100 < choose(high_bid.view, "seed").amount < 300
    assert choose(low_bid.view, "seed") == DropOut()


def test_watchers_one_move_from_the_range_finish_the_race():
    driver = create_spread_match(
        create_unit("W1", "0508", "SW"), create_unit("W2", "2608", "NE"), create_unit("H1", "1501")
    )
    play_moves(driver)
    assert driver["W1"].hex.get_range_to(driver["W2"].hex) >= 25


def test_hunters_shoot_the_watcher_that_has_no_reserve():
    west = create_unit("W1", "1208", "SW"), create_unit("W2", "1209", "SW")
    driver = create_spread_match(
        *west, create_unit("W3", "1808", "NE"), create_unit("H1", "1511", "N")
    )
    driver.play_until(DecisionKind.FIRE)
    assert {shot.target for shot in choose_order(driver, HUNTERS).volleys[0].shots} == {"W3"}


def test_cooling_faults_come_early_enough_to_slow_the_race():
    faults = choose_order(create_match_before_faults(*create_distant_mechs()), HUNTERS).faults
    assert sorted(fault.mech for fault in faults) == ["W1", "W2"]
    assert all(fault.turn <= 2 for fault in faults)


def test_a_hot_design_fires_but_stays_clear_of_a_shutdown():
    watchers = create_unit("W1", "0508"), create_unit("W2", "0708")
    driver = create_spread_match(*watchers, create_unit("H1", "0505", "S", "Rifleman")).play_until(
        DecisionKind.FIRE
    )
    volley, battlefield = choose_order(driver, HUNTERS).volleys[0], driver.view.battlefield
    assert len(volley.shots) >= 3
    assert (
        compute_heat_forecast(
            battlefield, driver["H1"], plan_volley(battlefield, volley).heat
        ).shutdown_target
        is None
    )


def test_kicks_are_declared_with_the_weapons():
    order = choose_order(
        create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE), HUNTERS
    )
    assert {(physical.blow, physical.target) for physical in order.then} == {
        (Blow.KICK, "W1"),
        (Blow.KICK, "W2"),
    }


def test_blunt_watchers_never_attack():
    order = choose_order(
        create_spread_match(*create_adjacent_mechs()).play_until(DecisionKind.FIRE),
        WATCHERS,
        Style(blunt=True),
    )
    assert not (order.then or any(volley.shots for volley in order.volleys))


def test_the_beast_possesses_the_big_gun_and_turns_it_on_its_friend():
    driver = create_beast_match(
        create_unit("A1", "2508", "N", "Locust"), create_unit("A2", "2510", "N")
    )
    assert choose_order(driver, BEAST) == Possess("A2")
    driver.submit_order(Possess("A2"))
    shots = choose_order(driver.play_until(DecisionKind.FIRE), BEAST).volleys[0].shots
    assert {shot.target for shot in shots} == {"A1"}


def test_attackers_spare_their_possessed_mech():
    driver = create_possessed_match(
        create_unit("A1", "0607"), create_unit("A2", "0511")
    ).play_until(DecisionKind.FIRE)
    assert {shot.target for shot in choose_order(driver, ATTACKERS).volleys[0].shots} == {"B1"}


def test_the_beast_hides_from_guns_in_deep_water():
    driver = create_possessed_match(
        create_unit("A1", "3002"), create_unit("A2", "1508", "SW"), cells={"0308": "~2"}
    )
    play_moves(driver)
    assert driver["B1"].hex == to_hex("0308")
    assert not compute_line_of_sight(driver.view.battlefield, driver["A2"], driver["B1"]).visible


def test_it_plans_nothing_while_it_is_up_and_queues_once_when_it_is_not():
    driver = create_spread_match(*create_distant_mechs())
    assert plan_ahead(driver.view, "seed") is None
    queue = plan_ahead(driver.match.get_view(HUNTERS), "seed")
    end = plan_move(driver.view.battlefield, queue.moves[0].move).end
    assert end.hex.get_range_to(driver["W2"].hex) < driver["H1"].hex.get_range_to(driver["W2"].hex)
    driver.submit_order(queue, HUNTERS)
    assert plan_ahead(driver.match.get_view(HUNTERS), "seed") is None


def test_it_pushes_an_enemy_off_the_board():
    mechs = (
        create_unit("W1", "0501", "N"),
        create_unit("W2", "2008"),
        create_unit("H1", "0502", "N"),
    )
    battlefield = (
        driver := create_spread_match(*mechs).play_until(DecisionKind.FIRE)
    ).view.battlefield
    (blow,) = choose_physical_attacks(
        Situation(driver.match.get_view(HUNTERS), Style()), battlefield, ["H1"]
    )
    assert blow.blow is Blow.PUSH


def test_a_jumper_with_no_guns_comes_down_on_an_enemy_at_the_edge():
    spider = create_unit("H1", "0505", "N", "Spider")
    spider = replace(spider, design=replace(spider.design, weapons=()))
    driver = create_spread_match(create_unit("W1", "0501", "N"), create_unit("W2", "2008"), spider)
    while driver.view.side != 1:
        driver.submit_order(MoveMech(Move(driver.view.decision.mechs[0])))
    assert choose(driver.view, "seed").move.ram == "W1"


def test_a_pilot_who_is_one_wound_from_death_and_would_probably_fall_stays_down():
    wreck = destroy_locations(create_unit("H1", "1508", prone=True, pilot_hits=5), "LL")
    driver = create_spread_match(*create_distant_mechs()[:2], wreck)
    play_moves(driver)
    assert driver["H1"].prone
    assert driver["H1"].pilot_hits == 5


def test_hunters_give_up_waiting_for_a_watcher_who_stays_under_water():
    watchers = (
        create_unit("W1", "2608", prone=True),
        create_unit("W2", "0108"),
        create_unit("W3", "0109"),
    )
    driver = create_spread_match(*watchers, create_unit("H1", "2508"), cells={"2608": "~2"})

    def get_preferred_target(turn):
        target_values = Situation(
            driver.match.get_view(HUNTERS).replace_state(turn=turn), Style()
        ).target_weights
        return max(target_values, key=target_values.get)

    assert get_preferred_target(3) == "W1" != get_preferred_target(20)


def test_a_watcher_at_its_finish_lies_down_in_the_shallows_out_of_sight():
    watchers = create_unit("W1", "0108"), create_unit("W2", "2008", "NE")
    driver = create_spread_match(*watchers, create_unit("H1", "0708", "SW"), cells={"0108": "~1"})
    while driver.view.side != 0:
        driver.submit_order(MoveMech(Move(driver.view.decision.mechs[0])))
    situation = Situation(driver.view, Style())
    end = plan_move(
        driver.view.battlefield, choose_move(situation, driver.view.battlefield, driver["W1"])
    ).end
    assert (end.hex, end.prone) == (to_hex("0108"), True)


def test_one_search_gives_the_distance_to_every_finishing_line():
    ground = get_travel_map(load_built_in_scenarios()["spread-out"].board)
    for start in (to_hex("0101"), to_hex("0709"), to_hex("2012")):
        lines = ground.compute_line_costs(start)
        for axis, line in sorted(lines)[::7]:
            assert lines[axis, line] == ground.get_costs_to_line(axis, line)[start]


def test_a_watcher_leaves_its_cover_for_the_move_that_wins():
    watchers = create_unit("W1", "0908", "SW"), create_unit("W2", "3208", "NE")
    hunters = (
        create_unit("H1", "0705", "S"),
        create_unit("H2", "0711", "N"),
        create_unit("H3", "0409", "NE"),
    )
    driver = create_spread_match(*watchers, *hunters, cells={"0908": "~2"})
    while driver.view.side != 0:
        driver.submit_order(MoveMech(Move(driver.view.decision.mechs[0])))
    move = choose_move(Situation(driver.view, Style()), driver.view.battlefield, driver["W1"])
    assert plan_move(driver.view.battlefield, move).end.hex.get_range_to(to_hex("3208")) >= 25


def test_the_beast_gives_up_hiding_when_it_has_brought_no_end():
    driver = create_possessed_match(
        create_unit("A1", "2608"), create_unit("A2", "3008"), cells={"0408": "~2"}
    )

    def get_destination(turn):
        view = driver.match.get_view(BEAST).replace_state(turn=turn)
        move = choose_move(Situation(view, Style()), view.battlefield, driver["B1"])
        return plan_move(view.battlefield, move).end.hex

    assert get_destination(3) == to_hex("0408")
    assert get_destination(30).column > 5
