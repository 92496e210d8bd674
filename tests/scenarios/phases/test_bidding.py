from dataclasses import replace

import pytest

from scenarios.engine.match_engine import apply_order
from scenarios.model.events import BidPlaced, CoinFlipped, DroppedOut
from scenarios.model.orders import Bid, DropOut, Ready, SetFloor
from scenarios.model.plans import Floor
from scenarios.model.state import DecisionKind, Phase
from tests.rules.helpers import ScriptedDice
from tests.scenarios.match_driver import MatchDriver, create_config, start_bidding

CONFIG = create_config("shiny-beast")


def play_bids(*bids, config=CONFIG) -> MatchDriver:
    driver = start_bidding(config)
    for tons in bids:
        driver.submit_order(Bid(tons))
    return driver


@pytest.mark.parametrize(("face", "opener"), [(1, 0), (2, 1)])
def test_a_coin_picks_the_opener_once_both_are_ready(face, opener):
    driver = MatchDriver(CONFIG)
    driver.submit_order(Ready("111"), 1)
    assert (driver.pending_decisions, driver.list_events(CoinFlipped)) == (
        [(0, DecisionKind.READY)],
        [],
    )
    with ScriptedDice(face) as coin:
        outcome = apply_order(driver.match, 0, Ready("222"), dice=coin)
    assert CoinFlipped(opener) in outcome.events
    assert [
        (decision.seat, decision.kind) for decision in outcome.match.get_view().pending_decisions
    ] == [(opener, DecisionKind.BID)]


def test_ready_cannot_be_pressed_again_for_other_dice():
    driver = MatchDriver(CONFIG)
    driver.submit_order(Ready("111"), 0)
    assert "already ready" in driver.get_rejection_reason(Ready("112"), 0)


def test_nobody_bids_before_both_are_ready():
    assert (
        MatchDriver(CONFIG).get_rejection_reason(Bid(200))
        == "You cannot bid now. It is your turn to press Ready."
    )


def test_players_alternate():
    driver = play_bids(200)
    assert "opponent's turn to bid" in driver.get_rejection_reason(Bid(100), 0)
    driver.submit_order(Bid(190), 1)
    assert driver.pending_decisions == [(0, DecisionKind.BID)]


def test_a_bid_is_at_least_five_tons_lower():
    driver = play_bids(200)
    advice = "Bid at least 5 tons under 200. Bid from 20 to 195 tons, or drop out."
    assert driver.get_rejection_reason(Bid(196)) == advice
    assert driver.submit_order(Bid(195)).events == (BidPlaced(1, 195),)


def test_bids_need_not_be_multiples_of_five():
    assert [offer.amount for offer in play_bids(203, 198, 191).state.bids] == [203, 198, 191]


@pytest.mark.parametrize(("key", "side"), [("shiny-beast", "Attackers"), ("spread-out", "Hunters")])
@pytest.mark.parametrize(("bids", "winner"), [((200,), 0), ((200, 150), 1)])
def test_the_last_bid_wins_the_side_that_is_bid_for(key, side, bids, winner):
    driver = play_bids(*bids, config=create_config(key))
    driver.submit_order(DropOut())
    assert driver.list_events(DroppedOut) == [DroppedOut(1 - winner, False, bids[-1])]
    assert driver.view.get_captain_seat(side) == winner
    assert driver.pending_decisions == [(1 - winner, DecisionKind.DEPLOY)]


def test_the_opener_must_bid():
    assert (
        play_bids().get_rejection_reason(DropOut())
        == "The opener must bid. Bid from 20 to 2,500 tons."
    )


@pytest.mark.parametrize("tons", [19, 0, -5])
def test_a_bid_must_buy_a_mech(tons):
    assert "must buy at least one 'Mech" in play_bids().get_rejection_reason(Bid(tons))


def test_the_lowest_bid_is_the_lightest_force_that_the_bidder_may_field():
    beast, attackers = CONFIG.scenario.sides
    limits = {"designs": ("Atlas AS7-D", "Hunchback HBK-4G"), "fewest": 2, "repeats": False}
    attackers = attackers.model_copy(update={"force": attackers.force.model_copy(update=limits)})
    scenario = CONFIG.scenario.model_copy(update={"sides": (beast, attackers)})
    assert "from 150 to" in play_bids(
        config=replace(CONFIG, scenario=scenario)
    ).get_rejection_reason(Bid(149))


def test_a_player_with_no_legal_bid_drops_out_unasked():
    assert play_bids(24).list_events(DroppedOut) == [DroppedOut(1, True, 24)]
    assert play_bids(25).get_rejection_reason(Bid(21)).endswith("Bid 20 tons, or drop out.")


def test_a_bid_is_at_most_2500_tons():
    assert "2,500" in play_bids().get_rejection_reason(Bid(2501))
    assert play_bids(2500).state.bids[-1].amount == 2500


def test_two_floors_settle_the_auction_as_if_by_hand():
    planned = MatchDriver(CONFIG)
    planned.submit_order(SetFloor(Floor(181, opening=203)), 0)
    planned.submit_order(SetFloor(Floor(170, opening=300)), 1)
    planned.submit_order(Ready("111"), 0)
    outcome = planned.submit_order(Ready("222"), 1)
    by_hand = play_bids(203, 198, 193, 188, 183, 178)
    by_hand.submit_order(DropOut())
    assert (planned.match, planned.events) == (by_hand.match, by_hand.events)
    assert outcome.planned_orders[-2:] == ((1, Bid(178)), (0, DropOut()))


@pytest.mark.parametrize(("floor", "played"), [(195, Bid(195)), (196, DropOut())])
def test_a_floor_bids_down_to_itself_and_no_further(floor, played):
    assert play_bids(200).submit_order(SetFloor(Floor(floor)), 1).planned_orders == ((1, played),)


def test_a_floor_may_ask_instead_of_dropping_out():
    driver = play_bids()
    driver.submit_order(SetFloor(Floor(190, then_drop_out=False)), 1)
    driver.submit_order(Bid(200))
    driver.submit_order(Bid(190))
    assert driver.pending_decisions == [(1, DecisionKind.BID)]
    assert driver.get_plans(1).notice == "The bidding has reached your floor of 190 tons."
    driver.submit_order(Bid(100))
    assert driver.get_plans(1).notice == ""


def test_an_opener_whose_floor_names_no_first_bid_is_asked_for_one():
    driver = play_bids()
    driver.submit_order(SetFloor(Floor(100)), 0)
    assert (driver.pending_decisions, driver.state.bids) == ([(0, DecisionKind.BID)], ())


def test_a_floor_can_be_cancelled():
    driver = play_bids()
    driver.submit_order(SetFloor(Floor(100)), 1)
    driver.submit_order(SetFloor(None), 1)
    assert driver.submit_order(Bid(200)).planned_orders == ()


@pytest.mark.parametrize("floor", [Floor(19), Floor(2501), Floor(100, 99), Floor(100, 2501)])
def test_a_floor_and_its_first_bid_must_be_legal_bids(floor):
    assert "2,500 tons" in play_bids().get_rejection_reason(SetFloor(floor))


def test_no_floor_is_set_after_the_bidding():
    driver = play_bids(20)
    assert driver.state.phase is Phase.DEPLOYMENT
    assert driver.get_rejection_reason(SetFloor(Floor(100))) == "The bidding is over."
