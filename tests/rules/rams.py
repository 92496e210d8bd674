"""Resolving a charge or a death from above of A on B."""

from rules.attacks.physical_resolve import resolve_physicals
from tests.rules.helpers import run_action


def resolve_rams(battlefield, dice=()):
    return run_action(battlefield, resolve_physicals, [], dice=dice)


def get_positions(battle):
    return str(battle["A"].hex), str(battle["B"].hex)
