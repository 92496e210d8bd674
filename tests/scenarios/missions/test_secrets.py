"""Matches that differ only in a sealed choice look identical to others, except for hashes."""

import re
from random import Random

import pytest

from cogs.panels.flow import PANELS
from render.pictures import missions as pictures
from render.secrets import format_own_secrets
from render.status import describe_decision
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.files.library import load_built_in_scenarios
from scenarios.missions.choices import find_pending_choice
from scenarios.missions.victory import format_progress
from scenarios.model.events import Picked
from scenarios.model.state import DecisionKind
from scenarios.opponent import choose
from tests.scenarios.built_in import BUILT_IN_MISSION_KEYS
from tests.scenarios.random_play import generate_random_order


def dump_opponent_view(match, owner_seat):
    """Return the opponent's view and data derived from it as text, with hashes masked."""
    view = match.get_view(1 - owner_seat)
    visible_data = [
        view.state,
        view.secrets,
        format_own_secrets(view),
        format_progress(view),
        [*pictures.iter_markers(view)],
    ]
    visible_data += [describe_decision(view, decision) for decision in view.pending_decisions]
    if view.decision and not view.decision.answered:
        panel = PANELS[view.decision.kind]
        visible_data += [
            panel.render_page(view, panel.create_draft(view)).lines,
            choose(view, "seed"),
        ]
    # Commitments are sorted by hash.
    return re.sub(r"[0-9a-f]{64}", "#", repr(visible_data))


def generate_secret_orders(view):
    if (
        view.decision.kind is DecisionKind.CHOOSE
        and view.scenario.choices[find_pending_choice(view).name].secret
    ):
        return dict.fromkeys(create_default_order(view, str(number)) for number in range(30))
    is_first = len(view.pending_decisions) == 2 and view.decision.kind is DecisionKind.DEPLOY
    return (
        {generate_random_order(view, Random(number)): None for number in (1, 2)} if is_first else {}
    )


@pytest.mark.parametrize("key", BUILT_IN_MISSION_KEYS)
def test_a_secret_changes_nothing_that_others_can_get_until_it_is_shown(key):
    config, comparison_count = load_built_in_scenarios()[key], 0
    match = match_engine.create_match(config, "seed")
    while match.state.turn < 1:
        view = match.get_view(owner_seat := match.get_view().pending_decisions[0].seat)
        if len(orders := list(generate_secret_orders(view))) > 1:
            pair = [
                match_engine.apply_order(match, owner_seat, order).match for order in orders[:2]
            ]
            assert format_own_secrets(pair[0].get_view(owner_seat)) != format_own_secrets(
                pair[1].get_view(owner_seat)
            )
            comparison_count += compare_opponent_views(pair, owner_seat, view.decision.kind)
        match = match_engine.apply_order(
            match, owner_seat, create_default_order(view, "entropy")
        ).match
    has_secrets = any(choice.secret for choice in config.scenario.choices.values())
    assert bool(comparison_count) == (has_secrets or config.scenario.deployment != "in order")


def compare_opponent_views(pair, owner_seat, decision_kind):
    """Assert equal opponent views after each order until a reveal or turn 3.

    Return the number of comparisons.
    """
    comparison_count = 0
    while pair[0].state.turn < 3:
        assert dump_opponent_view(pair[0], owner_seat) == dump_opponent_view(pair[1], owner_seat)
        comparison_count += 1
        seat = pair[0].get_view().pending_decisions[0].seat
        order = create_default_order(pair[0].get_view(seat), "entropy")
        outcomes = [match_engine.apply_order(match, seat, order) for match in pair]
        events = [event for outcome in outcomes for event in outcome.events]
        if decision_kind is DecisionKind.DEPLOY or any(
            isinstance(event, Picked) for event in events
        ):
            break
        pair = [outcome.match for outcome in outcomes]
    return comparison_count
