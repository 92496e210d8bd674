import json
import zlib
from dataclasses import make_dataclass, replace
from importlib import import_module

import pytest

from rules.attacks.physical_plan import PhysicalAttack
from rules.errors import InvalidDataError
from rules.events import Event
from rules.mech import Blow
from scenarios.definition.match_config import AttackOrder
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Bid, Concede, DeclareFire, Order, QueueMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.secret import compute_digest
from scenarios.model.state import CoolingFaultState, DecisionKind, PossessionState, SmokeState
from scenarios.serialization import schema, storage, upgrades
from scenarios.serialization.tags import CLASS_BY_TAG, TAG_BY_CLASS
from scenarios.serialization.upgrades import FORMAT_VERSION
from tests.scenarios.match_driver import (
    HUNTERS,
    WATCHERS,
    create_adjacent_mechs,
    create_fire_order,
    create_move_order,
    create_spread_match,
)


@pytest.mark.parametrize("key", load_built_in_scenarios())
def test_a_config_loads_back_equal_from_documents_named_by_their_hashes(key):
    config = replace(load_built_in_scenarios()[key], attack_order=AttackOrder.BOOK)
    root, documents = storage.dump_config(config)
    loaded = storage.load_config(documents[root], documents.__getitem__)
    assert loaded == config
    assert storage.dump_config(loaded) == (root, documents)
    assert {root, *storage.list_part_hashes(documents[root])} == set(
        map(compute_digest, documents.values())
    )


def test_a_match_with_secrets_and_plans_loads_back_equal_and_plays_on_alike():
    driver = create_spread_match(*create_adjacent_mechs(), scripted_dice=False).play_until(
        DecisionKind.FIRE
    )
    driver.submit_order(DeclareFire(), WATCHERS)
    driver.submit_order(
        create_fire_order("W1", "H1", 0, 1, then=(PhysicalAttack("W2", Blow.KICK, "H2"),)), WATCHERS
    )
    entry = QueuedMove(create_move_order("H2", "B").move, driver["H2"].hex, driver["H2"].facing, 3)
    driver.submit_order(QueueMoves(2, (entry,)), HUNTERS)
    original = driver.match
    loaded = storage.load_snapshot(original.config, storage.dump_snapshot(original))
    assert loaded == original
    outcome = driver.submit_order(create_fire_order("H1", "W1", 1, then=()), HUNTERS)
    driver.match = loaded
    assert driver.submit_order(create_fire_order("H1", "W1", 1, then=()), HUNTERS) == outcome
    driver.submit_order(Concede(), HUNTERS)
    assert storage.load_events(storage.dump_events(driver.events)) == driver.events


def increment_format_version(text: str) -> str:
    return text.replace(f'"format":{FORMAT_VERSION}', f'"format":{FORMAT_VERSION + 1}')


def test_data_stored_by_a_newer_version_is_rejected():
    match = create_spread_match(*create_adjacent_mechs()).match
    snapshot = zlib.decompress(storage.dump_snapshot(match)).decode()
    root, documents = storage.dump_config(match.config)
    for load in (
        lambda: storage.load_snapshot(
            match.config, zlib.compress(increment_format_version(snapshot).encode())
        ),
        lambda: storage.load_order(increment_format_version(storage.dump_order(Bid(200)))),
        lambda: storage.load_events(increment_format_version(storage.dump_events([]))),
        lambda: storage.load_config(
            increment_format_version(documents[root]), documents.__getitem__
        ),
    ):
        with pytest.raises(InvalidDataError, match="newer Batchall"):
            load()


def test_the_committed_schema_is_that_of_the_classes():
    """On failure, run `python -m scenarios.serialization.schema` and read `upgrades.py`."""
    assert json.loads(schema.SCHEMA_PATH.read_text("utf-8")) == schema.build_schema()


def test_every_order_and_event_has_a_tag_that_outlives_its_class_name(monkeypatch):
    def collect_leaf_classes(base_class):
        children = base_class.__subclasses__()
        return (
            {leaf for child in children for leaf in collect_leaf_classes(child)}
            if children
            else {base_class}
        )

    import_module("bot.tournament.own_match")  # registers more repair types
    assert collect_leaf_classes(Order) | collect_leaf_classes(Event) <= TAG_BY_CLASS.keys()
    stored = storage.dump_order(Bid(200))
    renamed = make_dataclass("Offer", [("tons", int)], bases=(Order,), frozen=True)
    monkeypatch.setitem(CLASS_BY_TAG, "Bid", renamed)
    monkeypatch.setitem(TAG_BY_CLASS, renamed, "Bid")
    assert storage.dump_order(renamed(200)) == stored
    assert storage.load_order(stored) == renamed(200)
    for unknown in ("Haggle", "Moved"):
        with pytest.raises(InvalidDataError, match=f"holds a '{unknown}'"):
            storage.load_order(stored.replace("Bid", unknown))


@pytest.mark.parametrize("is_placed", [True, False], ids=["smoke", "mission markers"])
def test_a_snapshot_with_top_level_special_rule_keys_is_upgraded(is_placed):
    match = create_spread_match(*create_adjacent_mechs(), smoke="1001 1101 1201").match
    data = json.loads(zlib.decompress(storage.dump_snapshot(match)))
    for key in ("smoke", "cooling_faults", "possession"):
        del data["state"][key]
    data["state"] |= {
        "smoke_placed": is_placed,
        "faulted": ["W1"],
        "possessed": "W2",
        "possessed_on": 3,
    }
    loaded = storage.load_snapshot(match.config, zlib.compress(json.dumps(data).encode()))
    assert len(loaded.state.sight_blocks) == 3
    assert loaded.state == replace(
        match.state,
        smoke=match.state.smoke if is_placed else SmokeState(),
        cooling_faults=CoolingFaultState(("W1",)),
        possession=PossessionState("W2", 3),
    )


def test_old_data_passes_through_each_later_upgrade_in_turn(monkeypatch):
    def create_tons_upgrade(change):
        return lambda data: (
            data | {"order": data["order"] | {"tons": change(data["order"]["tons"])}}
        )

    chain = [
        *upgrades.UPGRADES,
        create_tons_upgrade(lambda t: t + 5),
        create_tons_upgrade(lambda t: 2 * t),
    ]
    monkeypatch.setattr(upgrades, "UPGRADES", chain)
    stored = storage.dump_order(Bid(100))
    assert [
        storage.load_order(text).amount for text in (stored, increment_format_version(stored))
    ] == [210, 200]


def test_a_stored_scenario_loads_though_todays_checks_would_refuse_it():
    config = load_built_in_scenarios()["spread-out"]
    root, documents = storage.dump_config(config)
    key = json.loads(documents[root])["scenario"]
    stored = json.loads(documents[key])
    stored["value"]["name"] = "A name far too long " * 5
    stored["value"]["special"][0]["clouds"] = 99
    stored["value"]["sides"][0]["force"]["fewest"] = 5  # more than `most`
    scenario = storage.load_config(
        documents[root], (documents | {key: json.dumps(stored)}).get
    ).scenario
    assert (scenario.special[0].clouds, scenario.sides[0].force.fewest) == (99, 5)
    assert scenario.victory == config.scenario.victory
