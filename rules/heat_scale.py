"""The effects of heat. Only the highest threshold reached on each scale applies."""

IMPOSSIBLE_TARGET = 13

_WALK_LOST = ((25, 5), (20, 4), (15, 3), (10, 2), (5, 1))
_TO_HIT = ((24, 4), (17, 3), (13, 2), (8, 1))
_SHUTDOWN = ((30, IMPOSSIBLE_TARGET), (26, 10), (22, 8), (18, 6), (14, 4))
_EXPLOSION = ((28, 8), (23, 6), (19, 4))
_PILOT_HITS = ((26, 2), (15, 1))


def _look_up_scale(scale: tuple[tuple[int, int], ...], heat: int) -> int:
    return next((value for threshold, value in scale if heat >= threshold), 0)


def get_walk_penalty(heat: int) -> int:
    return _look_up_scale(_WALK_LOST, heat)


def get_to_hit_penalty(heat: int) -> int:
    return _look_up_scale(_TO_HIT, heat)


def get_shutdown_target(heat: int) -> int | None:
    """Return the target number to avoid a shutdown at `heat`, or None if there is no roll."""
    return _look_up_scale(_SHUTDOWN, heat) or None


def get_explosion_target(heat: int) -> int | None:
    """Return the target number to avoid an ammo explosion at `heat`, or None if there
    is no roll.
    """
    return _look_up_scale(_EXPLOSION, heat) or None


def get_pilot_heat_hits(heat: int) -> int:
    return _look_up_scale(_PILOT_HITS, heat)
