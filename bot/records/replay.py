"""Replay of a finished record's orders, to verify that they produce its events."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import zip_longest

from bot.records.choice_order import iter_candidate_configs
from bot.records.commitments import RecordMismatchError
from bot.records.schema import Json, MatchRecord, OrderEntry, strip_hash
from rules.errors import IllegalOrder
from rules.events import Event
from rules.revisions import use_revision
from scenarios.definition.match_config import MatchConfig
from scenarios.engine import match_engine
from scenarios.engine.match_engine import Outcome
from scenarios.engine.repairs import apply_repair
from scenarios.model.events import Rewound
from scenarios.model.match import Match
from scenarios.model.orders import Order, Repair, ReplacePlayer, Rewind
from scenarios.serialization import storage
from scenarios.serialization.codec import dump_canonical_json, dump_tagged, load_tagged, parse_data
from scenarios.serialization.revision import find_revision, is_earlier
from scenarios.serialization.tags import TAG_BY_CLASS


class _ReplayMismatch(Exception):
    """An entry does not replay as recorded. The message describes the difference."""


def replay_record(
    record: MatchRecord, seeds: list[str], history: list[Outcome] | None = None
) -> int:
    """Replay each order of `record` under its rules revision. Return how many matched.

    Stop at an unknown revision, or at a mismatch in an order that records no revision. Any other
    mismatch raises `RecordMismatchError`. If an empty `history` is given, append the opening and
    each order's outcome to it.
    """
    history = [] if history is None else history
    replacements = [entry for entry in record.orders if _is_replacement(entry)]
    for index, entry in enumerate(record.orders):
        if (revision := find_revision(entry.rules)) is None:
            return index
        if index and is_earlier(entry.rules, record.orders[index - 1].rules):
            raise RecordMismatchError(
                entry, "It claims an earlier edition of the rules than the order before."
            )
        try:
            with use_revision(revision):
                if not history:
                    config = load_record_config(record)
                    history.append(Outcome(match_engine.create_match(config, seeds[0]), ()))
                later_replacements = [
                    later for later in replacements if later.number >= entry.number
                ]
                candidates = iter_candidate_configs(config, record.orders, index)
                config, outcome = _replay_entry(
                    entry, candidates, later_replacements, history, seeds
                )
        except _ReplayMismatch as mismatch:
            reason = str(mismatch)
        except Exception:  # an edited record can pass arbitrary input to the engine
            reason = "It cannot be played on this record's scenario, board and designs."
        else:
            history.append(outcome)
            continue
        if entry.rules is None:
            return index
        raise RecordMismatchError(entry, reason)
    return len(record.orders)


def _replay_entry(
    entry: OrderEntry,
    candidates: Iterable[MatchConfig],
    replacements: Sequence[OrderEntry],
    history: list[Outcome],
    seeds: list[str],
) -> tuple[MatchConfig, Outcome]:
    """Return the first of `candidates` under which `entry` matches, and the outcome."""
    differences = []
    for config in candidates:
        match = replace(history[-1].match, config=_restore_reserves(config, replacements))
        try:
            outcome = _apply_entry(match, entry, history, seeds)
        except IllegalOrder as error:
            differences.append(f"The rules refuse it. {error}")
            continue
        if (difference := _find_difference(entry, match, outcome)) is None:
            return config, outcome
        differences.append(difference)
    raise _ReplayMismatch(differences[0])


def load_record_config(record: MatchRecord) -> MatchConfig:
    parts = [record.scenario, record.board, *record.designs]
    documents = {
        str(key): dump_canonical_json(
            {"format": record.opening.terms["format"], "value": strip_hash(part)}
        )
        for key, part in enumerate(parts)
    }
    scenario, board, *designs = documents
    root = {**record.opening.terms, "scenario": scenario, "board": board, "designs": designs}
    return storage.load_config(dump_canonical_json(root), documents.__getitem__)


def _is_replacement(entry: OrderEntry) -> bool:
    return entry.order is not None and entry.order.get("type") == TAG_BY_CLASS[ReplacePlayer]


def _restore_reserves(config: MatchConfig, replacements: Sequence[OrderEntry]) -> MatchConfig:
    """Return `config` as it was before `replacements`, which remove players' Reserves."""
    if config.reserves is None:
        return config
    reserves = list(config.reserves)
    for order in (entry.order for entry in reversed(replacements) if entry.order):
        reserves[order["seat"]] = order["reserves"]
    return replace(config, reserves=(reserves[0], reserves[1]))


def _apply_entry(
    match: Match, entry: OrderEntry, history: list[Outcome], seeds: list[str]
) -> Outcome:
    order = None if entry.order is None else load_tagged(Order, entry.order)
    if order and not _is_json_subset(entry.order, dump_tagged(order)):
        raise IllegalOrder("No order is written like that.")
    if isinstance(order, Repair) != (entry.seat is None):
        raise IllegalOrder("A repair has no seat, and every other order has one.")
    if (order is None or isinstance(order, Rewind)) != (entry.restores in range(len(history))):
        raise IllegalOrder("An undo or a rewind restores an earlier order, and nothing else does.")
    if order is None:
        assert entry.restores is not None and entry.seat is not None
        # An undo has no order, so its event specifies the restored position.
        undo = parse_data(Rewound, entry.events[0])
        before = history[entry.restores].get_position(undo.retained_event_count)
        return match_engine.rewind_match(
            match, before, entry.seat, undo.both, undo.retained_event_count
        )
    if isinstance(order, Repair):
        earlier = None if entry.restores is None else history[entry.restores].match
        later_seeds = iter(seeds[seeds.index(match.private_state.seed) + 1 :])
        return apply_repair(match, order, earlier, next(later_seeds, None))
    return match_engine.apply_order(match, entry.seat, order)


def _find_difference(entry: OrderEntry, before: Match, outcome: Outcome) -> str | None:
    if (entry.turn, entry.phase) != (before.state.turn, before.state.phase):
        return f"The match was then in turn {before.state.turn}, {before.state.phase}."
    for recorded, event in zip_longest(entry.events, map(dump_tagged, outcome.events)):
        # An older event lacks fields that were added later, and is parsed with their defaults.
        is_same = _is_json_subset(recorded, event) and (
            recorded == event or dump_tagged(load_tagged(Event, recorded)) == event
        )
        if not is_same:
            return _describe_mismatch(recorded, event)
    return None


def _is_json_subset(recorded: object, expected: object) -> bool:
    """Return whether `recorded` equals `expected`, except that it may omit object keys."""
    if isinstance(recorded, dict) and isinstance(expected, dict):
        return all(
            key in expected and _is_json_subset(recorded[key], expected[key]) for key in recorded
        )
    if isinstance(recorded, list) and isinstance(expected, list):
        return len(recorded) == len(expected) and all(
            map(_is_json_subset, recorded, expected, strict=True)
        )
    return type(recorded) is type(expected) and recorded == expected


def _describe_mismatch(recorded: Json | None, expected: Json | None) -> str:
    if not (recorded and expected and recorded["type"] == expected["type"]):
        recorded_text, expected_text = (
            event["type"] if event else "nothing more" for event in (recorded, expected)
        )
        return f"It has {recorded_text} where the rules give {expected_text}."
    texts_by_key = {
        key: (_format_field(recorded, key), _format_field(expected, key))
        for key in expected | recorded
    }
    key, (recorded_text, expected_text) = next(
        (key, texts) for key, texts in texts_by_key.items() if texts[0] != texts[1]
    )
    return (
        f"Its {expected['type']} has {key} {recorded_text}, but the order and the dice give "
        f"{expected_text}."
    )


def _format_field(event: Json, key: str) -> str:
    return dump_canonical_json(event[key]) if key in event else "missing"
