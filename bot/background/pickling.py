"""Serialization of jobs for a worker process.

A view's board, scenario and designs are immutable. Each is pickled once and sent as bytes, which
the receiver uses as a cache key to avoid unpickling it again.
"""

import pickle
import weakref
from collections.abc import Callable
from dataclasses import fields, is_dataclass
from io import BytesIO
from operator import attrgetter
from typing import Any, NamedTuple

from cachetools import LRUCache, cached

from rules.battlefield import SightBlock
from rules.board import Board
from rules.design import Design
from rules.mech import Activity, GearState, Limits, Mech
from scenarios.definition.scenario import Scenario
from scenarios.model.state import LineOfFire

# Total pickle size. An unpickled board in use is about 40 times larger.
_MAX_CACHE_BYTES = 1_000_000
_payload_by_object_id: dict[int, bytes] = {}


class _CacheEntry(NamedTuple):
    value: Any
    size_bytes: int


def serialize_job(job: Callable[[], object]) -> bytes:
    buffer = BytesIO()
    pickler = pickle.Pickler(buffer)
    pickler.dispatch_table = _REDUCERS
    pickler.dump(job)
    return buffer.getvalue()


def _reduce_to_cached_payload(value: Any) -> tuple[Callable[[bytes], Any], tuple[bytes]]:
    key = id(value)
    if key not in _payload_by_object_id:
        _payload_by_object_id[key] = pickle.dumps(_strip_cached_properties(value))
        weakref.finalize(value, _payload_by_object_id.pop, key)
    return _deserialize_cached, (_payload_by_object_id[key],)


def _strip_cached_properties(value: Any) -> Any:
    """Return a copy of `value` without its cached properties, which are large and vary."""
    if not is_dataclass(value):
        return value
    value_type: type = type(value)
    stripped: Any = object.__new__(value_type)
    vars(stripped).update(
        {battlefield.name: getattr(value, battlefield.name) for battlefield in fields(value)}
    )
    return stripped


def _deserialize_cached(payload: bytes) -> Any:
    return _load_cache_entry(payload).value


@cached(LRUCache(_MAX_CACHE_BYTES, getsizeof=attrgetter("size_bytes")))
def _load_cache_entry(payload: bytes) -> _CacheEntry:
    # An oversized payload evicts all others, instead of being unpickled for every job.
    return _CacheEntry(pickle.loads(payload), min(len(payload), _MAX_CACHE_BYTES))


def _create_field_reducer(value_type: type) -> Callable[[Any], Any]:
    """Return a pickle reducer that rebuilds a `value_type` from its field values.

    The default for a dataclass with slots looks up the fields for every instance, in both
    processes.
    """
    get_values = attrgetter(*(field.name for field in fields(value_type)))
    return lambda value: (value_type, get_values(value))


_REDUCERS: dict[type, Callable[[Any], Any]] = {
    **dict.fromkeys((Board, Design, Scenario), _reduce_to_cached_payload),
    **{
        value_type: _create_field_reducer(value_type)
        for value_type in (Mech, Activity, GearState, Limits, LineOfFire, SightBlock)
    },
}
