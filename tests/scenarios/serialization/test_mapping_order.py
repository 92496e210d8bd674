"""Storage sorts every mapping by key, which must not change play."""

import json
from dataclasses import replace
from itertools import islice

import pytest

from bot.records.audit import audit_record
from bot.records.commitments import RecordMismatchError
from bot.selfplay import records
from bot.selfplay.game import GameStep
from render.briefing import format_briefing
from rules.revisions import CURRENT, SECOND, use_revision
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.files.library import load_built_in_scenarios, read_built_in_text, read_scenario
from scenarios.model.orders import Concede
from scenarios.serialization.storage import dump_config, load_config

SOLO_HEADHUNT = read_built_in_text("headhunt").replace("most = 3", "most = 1")
HEADHUNT_FILE_ORDER = ["Wolf commander", "Bear commander"]


def reload_config(config):
    root, documents = dump_config(config)
    return load_config(documents[root], documents.__getitem__)


def reorder_choices(config, names):
    choices = {name: config.scenario.choices[name] for name in names}
    return replace(config, scenario=config.scenario.model_copy(update={"choices": choices}))


def play_defaults(config, restart_index=None, end_turn=1):
    """Play default orders until `end_turn`, then concede.

    Reload the config before the order at `restart_index`, to simulate a restart.
    """
    match, played = match_engine.create_match(config, "seed"), []
    while not match.state.result:
        if len(played) == restart_index:
            match = replace(match, config=reload_config(match.config))
        view = match.get_view(match.get_view().pending_decisions[0].seat)
        order = create_default_order(view, "e") if match.state.turn < end_turn else Concede()
        outcome = match_engine.apply_order(match, view.seat, order)
        played.append(GameStep(view.seat, order, outcome.events, match := outcome.match))
    return played


def audit_match(monkeypatch, revision, config, **options):
    monkeypatch.setattr(records, "CURRENT_REVISION_ID", str(revision.number))
    with use_revision(revision):
        played = play_defaults(config, **options)
    return audit_record(json.loads(records.dump_record(played)))


def list_key_orders(value):
    if isinstance(value, dict):
        return [list(value), *map(list_key_orders, value.values())]
    return list(map(list_key_orders, value)) if isinstance(value, list | tuple) else None


def test_headhunt_with_one_mech_a_side_verifies(monkeypatch):
    assert audit_match(monkeypatch, CURRENT, read_scenario(SOLO_HEADHUNT)).is_fully_replayed


@pytest.mark.parametrize("key", load_built_in_scenarios())
def test_storage_reorders_nothing_that_is_played_or_shown(key):
    config = load_built_in_scenarios()[key]
    stored = reload_config(config)
    dumps = [variant.scenario.model_dump(exclude={"designs"}) for variant in (config, stored)]
    assert list_key_orders(dumps[0]) == list_key_orders(dumps[1])
    assert format_briefing(config) == format_briefing(stored)
    for name, design in islice(config.designs.items(), 10):
        for slot in filter(None, design.slots["CT"]):
            assert design.get_slots(slot.part) == stored.designs[name].get_slots(slot.part)


@pytest.mark.parametrize("restart_index", [None, 2, 3, 4])
def test_a_second_edition_headhunt_verifies_wherever_the_bot_restarted(monkeypatch, restart_index):
    config = reorder_choices(read_scenario(SOLO_HEADHUNT), HEADHUNT_FILE_ORDER)
    assert audit_match(monkeypatch, SECOND, config, restart_index=restart_index).is_fully_replayed


def test_a_second_edition_record_with_ten_choices_in_file_order_verifies(monkeypatch):
    names = list("jbhdfecgai")
    tables = (
        f'[choices.{name}]\nside = "{("Wolves", "Bears")[index % 3 == 0]}"\n'
        f"number = [1, {1 + index % 2}]\nsecret = {str(index % 4 < 2).lower()}\n"
        for index, name in enumerate(names)
    )
    config = read_scenario(SOLO_HEADHUNT.split("[choices")[0] + "".join(tables))
    assert audit_match(monkeypatch, SECOND, reorder_choices(config, names)).is_fully_replayed


def test_a_current_record_must_ask_choices_in_name_order(monkeypatch):
    config = reorder_choices(read_scenario(SOLO_HEADHUNT), HEADHUNT_FILE_ORDER)
    with pytest.raises(RecordMismatchError, match="order 4"):
        audit_match(monkeypatch, CURRENT, config)
