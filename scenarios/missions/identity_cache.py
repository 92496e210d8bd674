"""A cache for values that are derived from a board or a scenario, which are slow to hash."""

from collections.abc import Callable
from functools import wraps
from weakref import finalize


def cache_by_identity[Source, Derived](
    derive: Callable[[Source], Derived],
) -> Callable[[Source], Derived]:
    """Memoize `derive` by the identity of its argument.

    An entry lives as long as the argument, so the result must not refer to the argument.
    """
    results: dict[int, Derived] = {}

    @wraps(derive)
    def get_result(source: Source) -> Derived:
        if id(source) not in results:
            results[id(source)] = derive(source)
            finalize(source, results.pop, id(source), None)
        return results[id(source)]

    return get_result
