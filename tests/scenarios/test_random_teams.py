"""Random play with 2 to 8 seats, leavers, undos and repairs. BATCHALL_RANDOM_MATCHES plays more."""

import json
import os
from dataclasses import replace
from random import Random

import pytest

from bot.records.audit import audit_record
from bot.records.schema import OrderEntry
from bot.records.writing import serialize_record
from rules.errors import IllegalOrder
from scenarios.definition.match_config import AttackOrder
from scenarios.definition.scenario import MoveOrder
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.repairs import apply_repair
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Concede, Leave, ReplacePlayer, SetHeat
from scenarios.serialization import storage
from scenarios.serialization.codec import dump_tagged
from scenarios.serialization.revision import CURRENT_REVISION_ID
from tests.scenarios.random_play import generate_random_order

ROUND_COUNT = int(os.environ.get("BATCHALL_RANDOM_MATCHES", "1"))
KEYS = list(load_built_in_scenarios())
TURN_COUNT, MAX_ORDER_COUNT = 3, 1500


def generate_config(key, seat_count, rng):
    first_team_size = rng.randint(max(1, seat_count - 4), min(4, seat_count - 1))
    others = [0] * (first_team_size - 1) + [1] * (seat_count - first_team_size - 1)
    return replace(
        load_built_in_scenarios()[key],
        teams=(0, 1, *rng.sample(others, len(others))),
        movement=rng.choice([MoveOrder.SEALED, MoveOrder.SEALED, MoveOrder.BOOK]),
        attack_order=rng.choice([AttackOrder.SEALED, AttackOrder.SEALED, AttackOrder.BOOK]),
    )


def play_random_step(history, rng):
    """Play a random step, and return its seat, order, undo target index and outcome."""
    match = history[-1]
    seat, chance = rng.choice(match.state.decisions).seat, rng.random()
    view = match.get_view(seat)
    if match.state.turn > TURN_COUNT or len(history) > MAX_ORDER_COUNT:
        seat = view.seating.get_captain(0)
        return seat, Concede(), None, match_engine.apply_order(match, seat, Concede())
    if chance < 0.03 and view.teammates:
        order = Leave(rng.choice(view.teammates).seat)
    elif chance > 0.96 and all(
        (
            earlier := history[history_index := max(0, len(history) - rng.randint(2, 6))]
        ).state.entropy
    ):
        return seat, None, history_index, match_engine.rewind_match(match, earlier, seat)
    elif 0.5 < chance < 0.52 and match.state.turn:
        order = rng.choice(
            [ReplacePlayer(seat), SetHeat(rng.choice(view.battlefield.survivors).tag, 3)]
        )
        try:
            return None, order, None, apply_repair(match, order)
        except IllegalOrder:
            return play_random_step(history, rng)
    elif view.decision.answered and view.decision.kind in ("ready", "choose"):
        return play_random_step(history, rng)
    else:
        order = (
            create_default_order(view, "late") if chance < 0.1 else generate_random_order(view, rng)
        )
    return seat, order, None, match_engine.apply_order(match, seat, order)


def check_position(match):
    view, teams = match.get_view(), match.config.teams
    assert bool(view.pending_decisions) != bool(match.state.result)
    for decision in match.state.decisions:
        assert not view.seating.has_left(decision.seat)
        if decision.kind in ("move", "fire", "physical"):
            assert all(
                match.get_view(decision.seat).can_command(view.battlefield[t])
                for t in decision.mechs
            )
    for seat in range(len(teams)):
        seat_view = match.get_view(seat)
        assert all(teams[secret.seat] == teams[seat] for secret in seat_view.secrets)
        assert all(teams[other] == teams[seat] for other in seat_view.team_plans)
    occupied_hexes = [mech.hex for mech in view.battlefield.survivors if not mech.airborne]
    assert len(set(occupied_hexes)) == len(occupied_hexes)


def play_random_match(seed):
    """Return the record's text and each position of a random match, checking every position."""
    rng, seats = Random(seed), 2 + (seed + seed // len(KEYS)) % 7
    config = generate_config(KEYS[seed % len(KEYS)], seats, rng)
    history, entries = [match_engine.create_match(config, str(seed))], []
    while not (state := history[-1].state).result:
        seat, order, restores, outcome = play_random_step(history, rng)
        check_position(outcome.match)
        history.append(outcome.match)
        entries.append(
            OrderEntry(
                number=len(entries) + 1,
                turn=state.turn,
                phase=state.phase.value,
                seat=seat,
                rules=CURRENT_REVISION_ID,
                order=order and dump_tagged(order),
                restores=restores,
                events=[dump_tagged(event) for event in outcome.events],
            )
        )
    names = [f"Player {seat}" for seat in range(seats)]
    return serialize_record(
        1, names, state.seed_hash, storage.dump_config(config), entries
    ).text, history


# With seeds 30 and 46, a turncoat joins the other team.
@pytest.mark.parametrize("seed", sorted({*range(ROUND_COUNT * len(KEYS)), 30, 46}))
def test_random_play_never_sticks_and_its_record_verifies(seed):
    text, history = play_random_match(seed)
    assert len(history) <= MAX_ORDER_COUNT
    middle = history[len(history) // 2]
    assert storage.load_snapshot(middle.config, storage.dump_snapshot(middle)) == middle
    assert audit_record(json.loads(text)).replayed_count == len(history) - 1
