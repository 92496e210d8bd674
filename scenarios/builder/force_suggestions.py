"""Suggest a random force whose total is close to a Battle Value budget."""

from collections.abc import Sequence
from dataclasses import replace

from rules.battle_value import apply_skill_multiplier
from rules.dice import Dice
from rules.files.mul import Unit
from scenarios.builder.listings import Listing

LANCE_SIZE, TYPICAL_BATTLE_VALUE = 4, 1250  # the Battle Value is per 'Mech
ATTEMPT_COUNT = 12
SHARE_TOLERANCE = 0.4  # allowed deviation, as a fraction of an even share of the remaining budget
MIN_CANDIDATE_COUNT = 4
BEST_GUNNERY = 2  # limit for pilot upgrades bought with surplus budget
REGULAR_PILOT = Unit("")


def suggest_mech_count(budget: int, picked_count: int) -> int:
    """Return how many 'Mechs to add to `picked_count`.

    Complete a lance, unless `budget` is much larger or smaller than that requires.
    """
    typical_count = round(budget / TYPICAL_BATTLE_VALUE)
    return max(1, typical_count, min(LANCE_SIZE - picked_count, typical_count + 1))


def suggest_units(
    listings: Sequence[Listing],
    budget: int,
    max_count: int,
    dice: Dice,
    pilot: Unit = REGULAR_PILOT,
) -> list[Unit]:
    """Return up to `max_count` units with the skills of `pilot` or better.

    The list is empty if `budget` is too small for any design.
    """
    listings_by_name = {listing.name: listing for listing in listings}
    priced = [
        replace(listing, battle_value=compute_unit_value(listing, pilot)) for listing in listings
    ]
    min_value = min((listing.battle_value for listing in priced), default=budget + 1)
    count = min(max_count, budget // min_value)
    attempts = [
        _draw_listings(priced, budget, count, min_value, dice) for _ in range(ATTEMPT_COUNT)
    ]
    force = max(attempts, key=lambda picks: (len(set(picks)), _sum_battle_values(picks)))
    units, remaining_value = (
        [replace(pilot, design=listing.name) for listing in force],
        budget - _sum_battle_values(force),
    )
    for _ in range(min(pilot.gunnery - BEST_GUNNERY, pilot.piloting)):
        for index, unit in enumerate(units):
            listing = listings_by_name[unit.design]
            upgraded_unit = replace(unit, gunnery=unit.gunnery - 1, piloting=unit.piloting - 1)
            if (
                extra_value := compute_unit_value(listing, upgraded_unit)
                - compute_unit_value(listing, unit)
            ) <= remaining_value:
                units[index], remaining_value = upgraded_unit, remaining_value - extra_value
    return units


def compute_unit_value(listing: Listing, unit: Unit) -> int:
    return apply_skill_multiplier(listing.battle_value, unit.gunnery, unit.piloting)


def _sum_battle_values(picks: Sequence[Listing]) -> int:
    return sum(listing.battle_value for listing in picks)


def _draw_listings(
    listings: Sequence[Listing], remaining_value: int, count: int, min_value: int, dice: Dice
) -> list[Listing]:
    picks: list[Listing] = []
    for remaining_count in range(count, 0, -1):
        share, max_value = (
            remaining_value / remaining_count,
            remaining_value - min_value * (remaining_count - 1),
        )
        candidates = [listing for listing in listings if listing.battle_value <= max_value]
        candidates.sort(key=lambda listing: abs(listing.battle_value - share))
        near_share_count = sum(
            abs(listing.battle_value - share) <= SHARE_TOLERANCE * share for listing in candidates
        )
        # The last pick uses up the remaining budget.
        picks.append(
            dice.pick_one(
                candidates[: max(near_share_count * (remaining_count > 1), MIN_CANDIDATE_COUNT)]
            )
        )
        remaining_value -= picks[-1].battle_value
    return sorted(picks, key=lambda listing: -listing.tons)
