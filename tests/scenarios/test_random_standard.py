"""Random matches between published designs. BATCHALL_RANDOM_MATCHES sets how many."""

import json
import os
from dataclasses import replace
from random import Random

import pytest

from bot.records.audit import audit_record
from bot.selfplay.game import GameStep
from bot.selfplay.records import dump_record
from render.reporting.mech_events import format_event_detail
from rules.attacks.weapon_plan import plan_volley
from rules.events import MechEvent, MissilesStruck, WeaponFired
from rules.mech import Switch
from rules.moves.masc import can_use_masc
from rules.moves.steps import Step
from scenarios.definition.scenario import MoveOrder
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.files.library import read_scenario
from scenarios.model.events import PhaseBegan
from scenarios.model.orders import Concede, DeclareFire, MoveMech, PlotMoves
from scenarios.model.state import DecisionKind
from scenarios.serialization import storage
from tests.reference.published import list_playable_paths, load_design
from tests.scenarios.random_play import generate_random_order

MATCH_COUNT = int(os.environ.get("BATCHALL_RANDOM_MATCHES", "12"))
TURN_COUNT, BATCH_COUNT = 4, 4
SCENARIO = """
format = 1
name = "Close quarters"
summary = "Two against two, with woods and water between them."
rules_level = "standard"
bid = "none"
board = [{{ letter = "A", sheet = "tarn-hollow" }}]
turns = 20
[[sides]]
name = "Reds"
tag = "R"
zone = {{ kind = "near", hex = "A0805", within = 2 }}
mechs = [{{ design = {0} }}, {{ design = {1} }}]
[[sides]]
name = "Blues"
tag = "B"
zone = {{ kind = "near", hex = "A0811", within = 2 }}
mechs = [{{ design = {2} }}, {{ design = {3} }}]
"""


def generate_config(rng, paths):
    designs = [
        replace(load_design(path), name=f"Design {n}")
        for n, path in enumerate(rng.sample(paths, 4))
    ]
    text = SCENARIO.format(*(json.dumps(unit_design.name) for unit_design in designs))
    config = read_scenario(text, designs={unit_design.name: unit_design for unit_design in designs})
    return replace(config, movement=rng.choice(list(MoveOrder)))


def add_random_options(view, order, rng):
    """Return `order` with random equipment options, or unchanged if they are illegal."""
    if isinstance(order, MoveMech):
        switches = {key: rng.choice([None, None, *Switch]) for key in ("stealth", "ams")}
        changed = MoveMech(replace(order.move, masc=True, **switches))
        longer_move = replace(
            changed.move, mode=None, steps=(*order.move.steps, *[Step.FORWARD] * 3)
        )
        has_masc = can_use_masc(view.battlefield[order.move.mech])
        candidates = [MoveMech(longer_move), changed] if has_masc else [changed]
    elif isinstance(order, DeclareFire):
        candidates = [
            DeclareFire(tuple(choose_random_ammo(view, volley, rng) for volley in order.volleys))
        ]
    else:
        candidates = []
    return next(
        (candidate for candidate in candidates if not get_rejection_reason(view, candidate)), order
    )


def choose_random_ammo(view, volley, rng):
    mech_design, shots = view.battlefield[volley.mech].design, []
    for shot in volley.shots:
        weapon = mech_design.weapons[shot.weapon].weapon
        kinds = [ammo.kind for ammo in mech_design.ammo if ammo.weapon == weapon.name]
        rounds = rng.choice([None, rng.randint(1, weapon.family.max_rounds)])
        shots.append(replace(shot, ammo=rng.choice([None, *kinds]), rounds=rounds))
    return replace(volley, shots=tuple(shots))


def check_previews(before, volleys, events):
    """Assert that each shot in `events` used the numbers previewed for `volleys`."""
    planned = {
        (volley.mech, entry.shot.weapon): entry
        for volley in volleys
        for entry in plan_volley(before.get_view().battlefield, volley).shots
    }
    fired = []
    for event in events:
        if isinstance(event, PhaseBegan):
            break
        if isinstance(event, WeaponFired):
            fired.append((event.mech, event.mount))
            solution = planned[fired[-1]].solution
            previewed = solution.modifiers, solution.rounds, solution.weapon.ammo.name
            assert (event.modifiers, event.rounds, event.ammo) == previewed
            assert event.check.target == solution.target_number
        elif isinstance(event, MissilesStruck):
            assert tuple(entry for entry in event.modifiers if entry[1] != -4) == solution.cluster
    assert sorted(fired) == sorted(planned)


def check_mechs(before, after):
    for original, mech in zip(before.state.mechs, after.state.mechs, strict=False):
        assert all(
            0 <= current_shots <= previous_shots
            for previous_shots, current_shots in zip(original.ammo, mech.ammo, strict=True)
        )
        assert len(set(mech.crits)) == len(mech.crits)
        assert mech.heat >= 0
        assert all(
            mech.design.can_be_hit(mech.design.slots[location][index])
            for location, index in mech.crits
        )
        assert mech.destroyed or mech.engine_hits < 3
        assert len(set(mech.gear.jammed)) == len(mech.gear.jammed)
        assert len(set(mech.gear.spent)) == len(mech.gear.spent)
    occupied_hexes = [
        mech.hex for mech in after.get_view().battlefield.survivors if not mech.airborne
    ]
    assert len(set(occupied_hexes)) == len(occupied_hexes)


def play_random_match(seed, paths):
    rng = Random(seed)
    match, game, declared = (
        match_engine.create_match(generate_config(rng, paths), str(seed)),
        [],
        [],
    )
    while not match.state.result:
        assert len(game) < 300, "it is stuck"
        view = match.get_view(rng.choice(match.get_view().pending_decisions).seat)
        if match.state.turn > TURN_COUNT:
            order = Concede()
        elif view.decision.kind is DecisionKind.DEPLOY:
            order = create_default_order(view, "")
        else:
            order = add_random_options(view, generate_random_order(view, rng), rng)
            order = replace(order, leave_attacks=False) if isinstance(order, PlotMoves) else order
        outcome = match_engine.apply_order(match, view.seat, order)
        if isinstance(order, DeclareFire):
            declared += order.volleys
            if len(view.pending_decisions) == 1:
                check_previews(match, declared, outcome.events)
                declared = []
        check_mechs(match, match := outcome.match)
        for event in (event for event in outcome.events if isinstance(event, MechEvent)):
            assert format_event_detail(match.get_view(), event) != type(event).__name__
        game.append(GameStep(view.seat, order, outcome.events, match))
    return game


@pytest.mark.parametrize("batch", range(BATCH_COUNT))
def test_nothing_breaks_previews_are_true_and_records_verify(batch):
    paths = list_playable_paths()
    for seed in range(batch, MATCH_COUNT, BATCH_COUNT):
        game = play_random_match(seed, paths)
        last = game[-1].match
        assert storage.load_snapshot(last.config, storage.dump_snapshot(last)) == last, seed
        assert audit_record(json.loads(dump_record(game))).replayed_count == len(game), seed
