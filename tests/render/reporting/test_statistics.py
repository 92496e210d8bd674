from render.reporting.statistics import MatchStatistics
from rules.events import AmmoExploded, LocationLost
from rules.locations import Location
from scenarios.model.events import PhaseBegan
from scenarios.model.state import Phase
from tests.scenarios.match_driver import create_adjacent_mechs, create_spread_match


def test_a_lost_leg_and_exploding_ammo_are_turning_points_but_a_lost_arm_is_not():
    events = [
        PhaseBegan(1, Phase.WEAPONS),
        LocationLost("W1", Location.LA),
        LocationLost("W2", Location.LL),
        PhaseBegan(2, Phase.HEAT),
        AmmoExploded("H1", Location.LT, "AC/20", 100),
    ]
    assert MatchStatistics(
        create_spread_match(*create_adjacent_mechs()).view, events
    ).list_turning_points() == [
        "Turn 1: W2 Hunchback loses a leg.",
        "Turn 2: H1 Hunchback's ammo explodes.",
    ]
