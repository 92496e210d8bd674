"""A reseed at any point of any scenario keeps the position, and the record verifies."""

import json
from dataclasses import replace
from random import Random

import pytest

from bot.records.audit import audit_record
from bot.records.commitments import RecordMismatchError
from bot.records.schema import OrderEntry
from bot.records.writing import serialize_record
from rules.errors import UserError
from scenarios.definition.scenario import MoveOrder
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.repairs import apply_repair
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Concede, Ready, Reseed, Rewind
from scenarios.model.secret import compute_digest
from scenarios.model.state import DecisionKind
from scenarios.serialization.codec import dump_tagged
from scenarios.serialization.revision import CURRENT_REVISION_ID
from scenarios.serialization.storage import dump_config


class RecordedMatch:
    def __init__(self, config):
        self.terms, self.entries = config, []
        self.history = [match_engine.create_match(config, "first seed")]

    @property
    def match(self):
        return self.history[-1]

    def append_outcome(self, outcome, order, seat=None, restores=None):
        state, events = self.match.state, [dump_tagged(event) for event in outcome.events]
        about = {
            "turn": state.turn,
            "phase": state.phase.value,
            "seat": seat,
            "rules": CURRENT_REVISION_ID,
        }
        number = len(self.history)
        self.entries.append(
            OrderEntry(
                number=number, order=dump_tagged(order), restores=restores, events=events, **about
            )
        )
        self.history.append(outcome.match)

    def apply_order(self, seat, order):
        self.append_outcome(match_engine.apply_order(self.match, seat, order), order, seat)

    def apply_default_order(self):
        seat = self.match.get_view().pending_decisions[0].seat
        self.apply_order(
            seat, create_default_order(self.match.get_view(seat), str(len(self.history)))
        )

    def reseed_dice(self, disclosed=()):
        order, seed = Reseed(tuple(disclosed)), f"secret seed {len(self.history)}"
        self.append_outcome(apply_repair(self.match, order, seed=seed), order)

    def press_ready(self):
        for decision in self.match.get_view().pending_decisions:
            self.apply_order(decision.seat, Ready(f"entropy {len(self.history)}"))

    def audit_record(self):
        if not self.match.state.result:
            self.apply_order(0, Concede())
        names, config = ("A", "B"), dump_config(self.terms)
        return audit_record(
            json.loads(
                serialize_record(
                    None, names, compute_digest("first seed"), config, self.entries
                ).text
            )
        )


def get_position(match):
    """Without what a reseed is meant to change."""
    decision_kinds = [
        (each.seat, each.kind, each.mechs) for each in match.get_view().pending_decisions
    ]
    changed = {"seed_hash": "", "entropy": None, "decisions": (), "counters": None}
    return (
        replace(match.state, **changed),
        decision_kinds,
        match.private_state.secrets,
        match.private_state.plans,
    )


@pytest.mark.slow
@pytest.mark.parametrize("movement", MoveOrder)
@pytest.mark.parametrize("key", load_built_in_scenarios())
def test_a_reseed_changes_only_the_dice_and_the_disclosed_secrets(key, movement):
    game = RecordedMatch(replace(load_built_in_scenarios()[key], movement=movement))
    random = Random(key)
    while len(game.entries) < 60 and not game.match.state.result:
        before = game.match
        if all(before.state.entropy) and random.random() < 0.5:
            disclosed = [seal.digest for seal in before.state.seals if random.random() < 0.1]
            game.reseed_dice(disclosed)
            assert {decision.kind for decision in game.match.state.decisions} == {
                DecisionKind.READY
            }
            assert not set(disclosed) & {seal.digest for seal in game.match.state.seals}
            game.press_ready()
            if not disclosed:
                assert get_position(game.match) == get_position(before)
        game.apply_default_order()
    seeds = [seeding.seed for seeding in game.audit_record().commitments.seed_segments]
    assert len(set(seeds)) == len(seeds) > 2
    assert game.audit_record().is_fully_replayed
    live_events = json.dumps([entry.events for entry in game.entries[:-1]])
    assert [seed for seed in seeds if seed in live_events] == []


@pytest.mark.parametrize("key", ["spread-out", "minefield", "turncoat", "headhunt"])
def test_a_disclosed_secret_is_chosen_again_and_the_others_stay_sealed(key):
    game = RecordedMatch(load_built_in_scenarios()[key])
    while game.match.get_view().pending_decisions[0].kind is not DecisionKind.MOVE:
        game.apply_default_order()
    disclosed, *others = game.match.state.seals
    game.reseed_dice([disclosed.digest])
    game.press_ready()
    assert [(each.seat, each.kind) for each in game.match.get_view().pending_decisions] == [
        (disclosed.seat, disclosed.decision_kind)
    ]
    game.apply_default_order()
    assert [seal for seal in game.match.state.seals if seal in (disclosed, *others)] == others
    assert len(game.match.state.seals) == len(others) + 1
    assert game.audit_record().is_fully_replayed


def create_reseeded_match():
    game = RecordedMatch(load_built_in_scenarios()["spread-out"])
    while not game.match.state.turn:
        game.apply_default_order()
    game.reseed_dice()
    return game


@pytest.mark.parametrize("is_ready", [False, True])
def test_a_rewind_to_before_a_reseed_keeps_the_new_seed(is_ready):
    game = create_reseeded_match()
    expected_hash, restores = game.match.state.seed_hash, len(game.history) - 3
    if is_ready:
        game.press_ready()
    order = Rewind(restores + 1)
    game.append_outcome(
        apply_repair(game.match, order, game.history[restores]), order, None, restores
    )
    while not game.match.state.turn:
        game.apply_default_order()
    assert game.match.state.seed_hash == expected_hash
    assert game.audit_record().is_fully_replayed


def test_ready_after_a_reseed_cannot_be_undone():
    game = create_reseeded_match()
    game.press_ready()
    with pytest.raises(UserError, match="Ready cannot be taken back"):
        match_engine.rewind_match(game.match, game.history[-2], 1)


@pytest.mark.parametrize("replacement", [[], [{"type": "SeedRevealed", "seed": "forged"}]])
def test_a_previous_seed_that_is_withheld_or_forged_is_detected(replacement):
    game = create_reseeded_match()
    game.apply_order(0, Concede())
    events = game.entries[-1].events
    assert events[-2]["type"] == "SeedRevealed"
    events[-2:-1] = replacement
    with pytest.raises(RecordMismatchError, match="does not fit the hash"):
        game.audit_record()
