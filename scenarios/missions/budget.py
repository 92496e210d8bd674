"""Limits on the work that a mission may cause in one order, preview or piece of advice.

Work is counted, not timed, so that records replay deterministically. A unit is about one test of
one 'Mech. These costs and limits decide where a runaway mission stops, so changing one needs a new
rules revision.
"""

from collections.abc import Callable
from dataclasses import dataclass

# An order has one counter. Rules hit their limit first, then modifiers, then victory conditions.
RULE_WORK_LIMIT = 40_000
MODIFIER_WORK_LIMIT = 44_000
CONDITION_WORK_LIMIT = 48_000
# For one query on a view, such as a preview's warnings or a progress line.
QUERY_WORK_LIMIT = 12_000

SUBJECT_COST = 2  # a marker or a 'Mech for which a rule is tested
EFFECT_COST = 2
TARGET_COST = 16
EVENT_COST = 22
ROLL_COST = 26  # includes its event
STATE_CHANGE_COST = 60
SIGHT_COST = 50
SIGHT_COST_PER_HEX = 3


class WorkLimitExceeded(Exception):
    """Raised by `WorkBudget.charge`, always between two changes to the match."""


@dataclass(slots=True)
class WorkBudget:
    limit: float
    on_exceeded: Callable[[], None] | None = None
    spent: int = 0

    def charge(self, cost: int) -> None:
        self.spent += cost
        if self.spent > self.limit:
            self.spent -= cost  # the work is not done, and may still fit a higher limit
            if self.on_exceeded:
                self.on_exceeded()
            raise WorkLimitExceeded
