"""Serialize matches, orders, events and configs. Each document has a format version."""

import json
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakValueDictionary, finalize

from rules.board import Board
from rules.design import Design
from rules.equipment.levels import RulesLevel
from rules.events import Event
from scenarios.definition.match_config import AttackOrder, MatchConfig
from scenarios.definition.scenario import MoveOrder, Scenario
from scenarios.model.match import Match, PrivateState
from scenarios.model.orders import Order
from scenarios.model.secret import compute_digest
from scenarios.model.state import PublicState
from scenarios.serialization.codec import (
    dump_canonical_json,
    dump_tagged,
    get_type_adapter,
    load_tagged,
    parse_data,
    to_data,
)
from scenarios.serialization.lenient import load_unvalidated
from scenarios.serialization.revision import CURRENT_REVISION_ID
from scenarios.serialization.upgrades import FORMAT_VERSION, upgrade_document, upgrade_snapshot
from scenarios.teams.seating import TEAMS

ConfigPart = Scenario | Board | Design

# Matches that differ only in their Reserves share hundreds of parts. These two caches hold an entry
# only while the part is referenced elsewhere.
_parts_by_hash: WeakValueDictionary[str, ConfigPart] = WeakValueDictionary()
_documents_by_id: dict[int, tuple[str, str]] = {}  # keyed by `id()`, since a `Design` is unhashable


def _dump_versioned(**fields: Any) -> str:
    return dump_canonical_json({"format": FORMAT_VERSION, **fields})


def _load_versioned(text: str | bytes) -> dict[str, Any]:
    return upgrade_document(json.loads(text))


@dataclass(frozen=True, slots=True)
class StoredSnapshot:
    """The snapshot that every order reads and writes. It is never hashed, so keys are unsorted."""

    format: int
    state: PublicState
    private_state: PrivateState = field(metadata={"alias": "vault"})


def dump_snapshot(match: Match) -> bytes:
    return zlib.compress(
        get_type_adapter(StoredSnapshot).dump_json(
            StoredSnapshot(FORMAT_VERSION, match.state, match.private_state), by_alias=True
        )
    )


def load_snapshot(config: MatchConfig, blob: bytes) -> Match:
    data = upgrade_snapshot(_load_versioned(zlib.decompress(blob)))
    stored = parse_data(StoredSnapshot, data, designs=config.designs)
    return Match(config, stored.state, stored.private_state)


def dump_order(order: Order) -> str:
    return _dump_versioned(order=dump_tagged(order))


def load_order(text: str) -> Order:
    return load_tagged(Order, _load_versioned(text)["order"])


def dump_events(events: Iterable[Event]) -> str:
    return _dump_versioned(
        events=[dump_tagged(event) for event in events], rules=CURRENT_REVISION_ID
    )


def load_events(text: str) -> list[Event]:
    return [load_tagged(Event, event) for event in _load_versioned(text)["events"]]


def dump_design(design: Design) -> str:
    return _dump_versioned(value=to_data(design))


def load_design(text: str) -> Design:
    return parse_data(Design, _load_versioned(text)["value"])


def get_document(part: ConfigPart) -> tuple[str, str]:
    """Return the hash and text of `part`, cached while `part` is in memory."""
    if id(part) not in _documents_by_id:
        text = _dump_versioned(value=to_data(part))
        _documents_by_id[id(part)] = key, _ = compute_digest(text), text
        _parts_by_hash.setdefault(key, part)
        finalize(part, _documents_by_id.pop, id(part))
    return _documents_by_id[id(part)]


def dump_config(config: MatchConfig) -> tuple[str, dict[str, str]]:
    """Return the root hash of `config`, and all of its documents by hash."""
    parts: list[ConfigPart] = [config.scenario, config.board, *config.designs.values()]
    documents = list(map(get_document, parts))
    scenario, board, *designs = (key for key, _ in documents)
    options = {
        "reserves": list(map(dict, config.reserves)) if config.reserves else None,
        "brought": config.added_design_names or None,
        "advice": None if config.advice else False,
        "movement": config.movement,
        "level": to_data(config.level) if config.level else None,
        "teams": config.teams if config.has_teams else None,
    }
    part_hashes = {"scenario": scenario, "board": board, "designs": designs}
    non_default_options = {name: value for name, value in options.items() if value is not None}
    root = _dump_versioned(**part_hashes, attack_order=config.attack_order, **non_default_options)
    return compute_digest(root), {**dict(documents), compute_digest(root): root}


def list_part_hashes(root: str) -> list[str]:
    """Return the hashes of the documents that the config document `root` refers to."""
    data = _load_versioned(root)
    return [data["scenario"], data["board"], *data["designs"]]


def get_cached_parts(root: str) -> dict[str, ConfigPart]:
    """Return the parts of the config document `root` that are in memory, by hash."""
    return {key: part for key in list_part_hashes(root) if (part := _parts_by_hash.get(key))}


def load_config(
    root: str,
    read_document: Callable[[str], str],
    cached_parts: Mapping[str, ConfigPart] | None = None,
) -> MatchConfig:
    """Load a config from `root`. Call `read_document` for each hash not in `cached_parts`."""

    def load_part[P: ConfigPart](part_type: type[P], key: str) -> P:
        if cached_parts and isinstance(part := cached_parts.get(key), part_type):
            return part
        text = read_document(key)
        loaded: P = (load_unvalidated if part_type is Scenario else parse_data)(
            part_type, _load_versioned(text)["value"]
        )
        _parts_by_hash[compute_digest(text)] = loaded
        return loaded

    data = _load_versioned(root)
    designs = [load_part(Design, key) for key in data["designs"]]
    return MatchConfig(
        load_part(Scenario, data["scenario"]),
        load_part(Board, data["board"]),
        {design.name: design for design in designs},
        AttackOrder(data["attack_order"]),
        tuple(data["reserves"]) if "reserves" in data else None,
        tuple(data.get("brought", ())),
        data.get("advice", True),
        MoveOrder(data["movement"]) if "movement" in data else None,
        tuple(data.get("teams", TEAMS)),
        parse_data(RulesLevel, data["level"]) if "level" in data else None,
    )
