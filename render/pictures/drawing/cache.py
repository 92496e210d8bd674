"""LRU caches with a memory limit."""

from collections.abc import Callable, Hashable
from functools import wraps
from operator import attrgetter
from typing import Any, Protocol, cast
from weakref import WeakValueDictionary

from cachetools import LRUCache


class SizedEntry(Protocol):
    @property
    def size_bytes(self) -> int: ...


class Cache:
    """A memoizing decorator with LRU eviction. All decorated functions share `max_bytes`."""

    def __init__(self, megabytes: float) -> None:
        self.max_bytes = int(megabytes * 1e6)
        self._entries: LRUCache[Hashable, Any] = LRUCache(
            self.max_bytes, getsizeof=attrgetter("size_bytes")
        )
        # An evicted entry may still be referenced elsewhere. Reusing it avoids a duplicate.
        self._live_entries: WeakValueDictionary[Hashable, Any] = WeakValueDictionary()

    @property
    def total_bytes(self) -> int:
        return int(self._entries.currsize)

    def __call__[**P, W: SizedEntry](self, factory: Callable[P, W]) -> Callable[P, W]:
        @wraps(factory)
        def get_or_create(*args: P.args, **kwargs: P.kwargs) -> W:
            key = (factory, args, *kwargs.items()) if kwargs else (factory, args)
            try:
                return cast(W, self._entries[key])
            except KeyError:
                pass
            entry: W = self._live_entries.get(key) or factory(*args, **kwargs)
            self._live_entries[key] = entry
            if entry.size_bytes <= self.max_bytes:
                self._entries[key] = entry
            return entry

        return get_or_create

    def clear(self) -> None:
        self._entries.clear()
        self._live_entries.clear()


SPRITE_CACHE = Cache(megabytes=11)
BOARD_CACHE = Cache(megabytes=6)  # board layouts
TERRAIN_CACHE = Cache(megabytes=9)  # fits one painted board of two sheets
