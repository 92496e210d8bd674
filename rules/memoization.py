"""Memoization per battlefield and 'Mech, because a preview repeats each query many times."""

from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Concatenate, cast

from rules.battlefield import Battlefield
from rules.mech import Mech


@lru_cache(16)
def _get_cache(battlefield_id: int, mech_id: int) -> dict[object, object]:
    """Return the cache for two object ids. Comparing by value would cost more than it saves."""
    return {}


def memoize_by_identity[**P, T](
    function: Callable[Concatenate[Battlefield, Mech, P], T],
) -> Callable[Concatenate[Battlefield, Mech, P], T]:
    """Memoize `function` by the identity of its battlefield and 'Mech, and its other arguments.

    Both are immutable, so results never go stale. Callers share each result, and only the 16 most
    recent pairs are cached.
    """

    @wraps(function)
    def call_cached(
        battlefield: Battlefield, mech: Mech, /, *args: P.args, **kwargs: P.kwargs
    ) -> T:
        cache, key = _get_cache(id(battlefield), id(mech)), (function, args, *kwargs.items())
        if (result := cache.get(key)) is None:
            cache[None] = battlefield, mech  # prevents reuse of their ids while cached
            result = cache[key] = function(battlefield, mech, *args, **kwargs)
        return cast(T, result)

    return call_cached
