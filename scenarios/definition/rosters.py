"""The designs that each side may field under a `MatchConfig`."""

from collections.abc import Mapping

from rules.battle_value import compute_battle_value
from rules.design import Design
from rules.files.design_toml import load_built_in_designs
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import BidUnit
from scenarios.definition.sides import Force


def get_reserve_counts(config: MatchConfig, side: int, seat: int | None) -> Mapping[str, int]:
    """Return the copies of each Reserve design that `seat` may field on `side`."""
    if config.reserves is None or seat is None or not config.scenario.sides[side].uses_reserves:
        return {}
    return {name: copies for name, copies in config.reserves[seat].items() if copies}


def list_roster(
    config: MatchConfig, side: int, seat: int | None = None, force: Force | None = None
) -> list[Design]:
    """Return the designs that `side` may field, lightest first.

    With `seat`, include that player's Reserves. `force` overrides the side's limits, for a
    reinforcement.
    """
    force = force or config.scenario.sides[side].force
    custom = {
        *config.scenario.designs,
        *config.added_design_names,
        *(name for reserve in config.reserves or () for name in reserve),
    }
    preset_names = (
        mech.design for _, group in config.scenario.deployment_groups for mech in group.mechs
    )
    custom.update(
        name for name in preset_names if name not in load_built_in_designs(config.rules_level.level)
    )
    names = force.designs or [name for name in config.designs if name not in custom]
    designs = (config.designs[name] for name in (*names, *get_reserve_counts(config, side, seat)))
    within_tonnage = (
        design for design in designs if design.tons <= (force.heaviest or design.tons)
    )
    allowed = (
        design for design in within_tonnage if not config.get_design_rejection_reason(design, force)
    )
    return sorted(allowed, key=lambda design: (design.tons, design.name))


def get_minimum_force(
    config: MatchConfig, side: int, seat: int | None = None, force: Force | None = None
) -> list[Design]:
    """Return the cheapest force that `side` can field.

    It has fewer than `force.fewest` designs if the roster is too short.
    """
    force, reserve_counts = (
        force or config.scenario.sides[side].force,
        get_reserve_counts(config, side, seat),
    )
    available = [
        design
        for design in list_roster(config, side, seat, force)
        for _ in range(reserve_counts.get(design.name, force.fewest) if force.repeats else 1)
    ]
    is_bid = config.scenario.bid is BidUnit.BATTLE_VALUE and side == config.scenario.bid_side
    if force.battle_value or is_bid:
        available.sort(key=compute_battle_value)
    return available[: force.fewest]
