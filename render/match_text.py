"""Text for a match's time limit, turn and phase."""

from render.text import format_count
from scenarios.model.state import Phase
from scenarios.model.time_limits import TimeoutPolicy


def format_time_limit(hours: int, timeout_policy: TimeoutPolicy, misses_allowed: int) -> str:
    consequence = {
        TimeoutPolicy.REMIND: "you are only reminded",
        TimeoutPolicy.DEFAULT_ORDER: "a default order is played for you",
        TimeoutPolicy.FORFEIT: "that is a miss, and you forfeit at "
        f"{format_count(misses_allowed, 'miss')}",
    }[timeout_policy]
    return f"{format_count(hours, 'hour')} for each decision. If time runs out, {consequence}."


def format_turn_and_phase(turn: int, phase: Phase) -> str:
    """Return the heading for `turn` and `phase`.

    >>> format_turn_and_phase(3, Phase.WEAPONS), format_turn_and_phase(0, Phase.BIDDING)
    ('Turn 3 · Weapon attacks', 'Bidding')
    """
    name = {Phase.READY: "Getting ready", Phase.OVER: "Match over"}.get(phase, phase.capitalize())
    return f"Turn {turn} · {name}" if turn else name
