"""The computer opponent. Its only inputs are a player's view and a seed."""

from scenarios.opponent.player import choose, plan_ahead
from scenarios.opponent.style import Style

__all__ = ["Style", "choose", "plan_ahead"]
