"""The result proposed for a match that is unfinished when its round ends."""

from dataclasses import replace

import pytest

from bot.tournament.unfinished import Lead, compute_lead, propose_result
from rules.locations import Location
from tests.scenarios.match_driver import create_adjacent_mechs, create_spread_match

HOUR = 3600


def test_a_wreck_is_not_proposed_over_an_untouched_force_for_answering_sooner():
    view = create_spread_match(*create_adjacent_mechs()).match.get_view()

    def destroy_left_leg(mech):
        return replace(mech, structure={**mech.structure, Location.LL: 0}, prone=True)

    mechs = tuple(destroy_left_leg(mech) if mech.side else mech for mech in view.state.mechs)
    intact_team, damaged_team = view.state.team_by_side
    waited = {intact_team: 5 * HOUR, damaged_team: 4 * HOUR}
    proposal = propose_result(
        (waited[0], waited[1]), (0, 1), lead=compute_lead(view.replace_state(mechs=mechs))
    )
    assert proposal.result.winner == intact_team


@pytest.mark.parametrize(
    ("hours", "lead", "winner"),
    [
        ((100, 10), Lead(0, 0), 1),
        ((100, 60), Lead(0, 1), 0),
        ((30, 2), Lead(None, 0), 0),
        ((30, 2), Lead(), 1),
    ],
)
def test_stalling_counts_first_then_the_scenario_the_forces_and_the_clocks(hours, lead, winner):
    assert (
        propose_result((hours[0] * HOUR, hours[1] * HOUR), (0, 1), lead=lead).result.winner
        == winner
    )
