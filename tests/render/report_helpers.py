"""Helpers that render a position and its events as a spectator's report."""

from dataclasses import replace

from readmodels.match_info import MatchInfo, PlayerView, SeatInfo
from render.reporting.reports import format_full_log, format_report
from rules.battle import BattleContext
from scenarios.model.events import PhaseBegan
from scenarios.model.state import Phase, PublicState
from scenarios.model.time_limits import TimeoutPolicy
from scenarios.model.view import View
from tests.rules.helpers import ScriptedDice
from tests.scenarios.match_driver import create_config


def make_player_view(view):
    state, seats = view.state, (SeatInfo(None, "Alice"), SeatInfo(None, "Bob"))
    clock = (24, TimeoutPolicy.REMIND, 1, False, None, 0, 0)
    return PlayerView(
        MatchInfo(1, 1, 1, "Test", seats, state.turn, state.phase, None, *clock), view
    )


def resolve_and_report(battlefield, phase, action, *arguments, dice):
    """Return the report and the full log of `action(battle, *arguments)`.

    `dice` may have extras.
    """
    battle = BattleContext(battlefield, ScriptedDice(dice))
    action(battle, *arguments)
    state = PublicState("", Phase.HEAT, 1, mechs=battle.battlefield.mechs)
    player_view = make_player_view(
        View(replace(create_config("spread-out"), board=battlefield.board), state)
    )
    events = [PhaseBegan(1, phase), *battle.events]
    return "\n".join(format_report(player_view, events)), "\n".join(
        format_full_log(player_view, events)
    )


def submit_and_get_events(driver, order, seat=None):
    """Submit `order` and return its events as they are stored, led by the current `PhaseBegan`."""
    phase_event = PhaseBegan(driver.state.turn, driver.state.phase)
    return [phase_event, *driver.submit_order(order, seat).events]


def render_report_text(driver, events):
    return "\n".join(format_report(make_player_view(driver.match.get_view()), events))
