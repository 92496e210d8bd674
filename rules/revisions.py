"""Revisions of the rules, with a flag for each behaviour in which they differ.

A record is verified by replaying its orders, so a corrected rule must keep its old behaviour for
old orders. To correct a rule, add a flag here, enable it in the newest revision (a new one, if that
has been released), and read it from `get_active_revision()` where the rule is applied.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace


@dataclass(frozen=True, slots=True)
class RulesRevision:
    number: int
    # An arm built without a lower arm has no hand either, and punches at +3 for the two.
    absent_hand_hinders_punch: bool = False
    may_stand_and_charge: bool = False
    # An enemy-controlled 'Mech may attack the side that commands it.
    enemy_controlled_may_attack_controller: bool = False
    # A queued move of a 'Mech that the enemy now controls is skipped, and the rest still play.
    queue_skips_enemy_controlled: bool = False
    undo_keeps_plans: bool = False
    # `WeaponFired.mount` identifies the weapon that fired.
    shots_name_their_mount: bool = False
    # A match in which no victory condition can still be met ends as a draw.
    stalemate_ends_match: bool = False
    # A mission's choices are asked in the order of their names, whether or not it was reloaded.
    choices_in_name_order: bool = False
    # A mission's rules share one work budget for each order, and may place more than 300 markers.
    missions_have_order_budget: bool = False
    # A rule that reads a sealed pick rolls in secret, and splits a move only where it acts.
    secret_rules_leave_no_trace: bool = False
    # A plotted move waits for any of the Initiative loser's that ends in the same hex.
    loser_gets_contested_hex: bool = False
    # A plot that is sealed again keeps its index among the teammates' plots.
    changed_plot_keeps_index: bool = False
    blocked_jump_avoids_water: bool = False
    # A team's unspent budget goes to the first seat that has yet to pick, not to all.
    surplus_goes_to_one_seat: bool = False


FIRST = RulesRevision(1)
SECOND = RulesRevision(
    2,
    absent_hand_hinders_punch=True,
    may_stand_and_charge=True,
    enemy_controlled_may_attack_controller=True,
    queue_skips_enemy_controlled=True,
    undo_keeps_plans=True,
    shots_name_their_mount=True,
    stalemate_ends_match=True,
)
THIRD = replace(
    SECOND,
    number=3,
    choices_in_name_order=True,
    missions_have_order_budget=True,
    secret_rules_leave_no_trace=True,
    loser_gets_contested_hex=True,
    changed_plot_keeps_index=True,
    blocked_jump_avoids_water=True,
    surplus_goes_to_one_seat=True,
)
REVISIONS = (FIRST, SECOND, THIRD)
CURRENT = REVISIONS[-1]

_active_revision = ContextVar("active_revision", default=CURRENT)


def get_active_revision() -> RulesRevision:
    """Return the latest revision, or the one set by `use_revision` to replay an old order."""
    return _active_revision.get()


@contextmanager
def use_revision(revision: RulesRevision) -> Iterator[None]:
    token = _active_revision.set(revision)
    try:
        yield
    finally:
        _active_revision.reset(token)
