"""Validation that a scenario can be deployed and won on its board."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate

from rules.battle_value import compute_battle_value
from rules.errors import InvalidDataError
from rules.hexes import Facing, Hex, compute_max_range
from rules.mech import Mech
from scenarios.definition import rosters
from scenarios.definition.match_config import MatchConfig
from scenarios.definition.scenario import BidUnit
from scenarios.definition.sides import Side, format_mech_count, iter_tight_groups
from scenarios.definition.victory import RangeCondition, UnitCountCondition
from scenarios.engine.reachability import iter_reachable_hexes
from scenarios.missions.given_mechs import apply_given_state
from scenarios.missions.schema import Goal


@dataclass(frozen=True, eq=False)
class _ForceCapacity:
    """Upper bounds on the force that a side can field, without Reserves."""

    side: Side
    zone: frozenset[Hex]
    max_mech_count: int
    start_hexes: Collection[Hex]  # `zone`, or its largest group if the side deploys together
    max_jump: int

    @property
    def limit_text(self) -> str:
        return (
            f"{self.side.format_with_verb('field')} at most "
            f"{format_mech_count(self.max_mech_count)}"
        )


def check_playable(config: MatchConfig) -> None:
    """Raise `InvalidDataError`, naming the field, if `config` cannot be deployed or won."""
    scenario = config.scenario
    capacities = {
        field_path: _compute_capacity(config, field_path, side)
        for field_path, side in scenario.deployment_groups
    }
    first, second = capacities["sides.0"], capacities["sides.1"]
    if scenario.deployment == "in order":
        _check_deployment_space(first, second)
    elif not first.zone.isdisjoint(second.zone):
        raise InvalidDataError(
            "sides.1.zone: unless the sides deploy in order, their zones cannot overlap."
        )
    elif scenario.deployment == "by turns" and (first.side.together or second.side.together):
        raise InvalidDataError('deployment: "by turns" cannot go with together = true.')
    hexes = [mech.hex for side in scenario.sides for mech in side.mechs if mech.hex]
    if duplicates := [hex for hex in hexes if hexes.count(hex) > 1]:
        raise InvalidDataError(f"sides: two 'Mechs are given the hex {duplicates[0]}.")
    for message in (
        *_iter_special_rule_errors(config, (first, second)),
        *_iter_victory_errors(config, first, second),
    ):
        raise InvalidDataError(message)


def _compute_capacity(config: MatchConfig, field_path: str, side: Side) -> _ForceCapacity:
    scenario, force = config.scenario, side.force
    index = scenario.get_side_index(side.name)
    roster, zone = (
        rosters.list_roster(config, index, force=force),
        side.zone.get_hexes(config.board),
    )
    if side.mechs:
        return _compute_given_capacity(config, field_path, side)
    if not roster and not force.heaviest:
        raise InvalidDataError(
            f"{field_path}.force: the rules level and tech base leave it no design to field."
        )
    if not roster:
        raise InvalidDataError(
            f"{field_path}.force.heaviest: no design that it may field is that light."
        )
    lightest_force = rosters.get_minimum_force(config, index, force=force)
    value = sum(
        compute_battle_value(design, side.gunnery, side.piloting) for design in lightest_force
    )
    if value > (force.battle_value or value):
        raise InvalidDataError(
            f"{field_path}.force.battle_value: the cheapest legal force costs {value}."
        )
    tonnages = (
        [roster[0].tons] * force.most if force.repeats else [design.tons for design in roster]
    )
    cumulative_tons = list(accumulate(tonnages[: force.most]))
    if len(cumulative_tons) < force.fewest:
        raise InvalidDataError(
            f"{field_path}.force.designs: too few for a force of {force.fewest} with no repeats."
        )
    if force.tons and cumulative_tons[force.fewest - 1] > force.tons:
        raise InvalidDataError(
            f"{field_path}.force.tons: the lightest legal force weighs "
            f"{cumulative_tons[force.fewest - 1]}."
        )
    if len(zone) < force.fewest:
        raise InvalidDataError(
            f"{field_path}.zone: it has no room for {format_mech_count(force.fewest)}."
        )
    max_mech_count = min(len(zone), sum(tons <= (force.tons or tons) for tons in cumulative_tons))
    start_hexes: Collection[Hex] = _find_max_group(zone, max_mech_count) if side.together else zone
    if (max_mech_count := min(max_mech_count, len(start_hexes))) < force.fewest:
        raise InvalidDataError(
            f"{field_path}.zone: it has no room for {format_mech_count(force.fewest)} together."
        )
    max_jump = max(
        (design.jump for design in roster if design.tons <= (force.tons or design.tons)), default=0
    )
    return _ForceCapacity(side, zone, max_mech_count, start_hexes, max_jump)


def _compute_given_capacity(config: MatchConfig, field_path: str, side: Side) -> _ForceCapacity:
    zone = side.zone.get_hexes(config.board)
    for index, given_mech in enumerate(side.mechs):
        try:
            apply_given_state(
                Mech.from_design("", config.designs[given_mech.design], 0, Hex(1, 1), Facing.N),
                given_mech,
            )
        except InvalidDataError as error:
            raise InvalidDataError(f"{field_path}.mechs.{index}.{error}") from None
    if side.together:
        raise InvalidDataError(
            f"{field_path}.together: it cannot go with mechs. Give them hexes instead."
        )
    is_bought = side.bid_for and config.scenario.bid_unit is not BidUnit.TURNS
    picked_capacity = None
    if side.picks_mechs or is_bought:
        picked_capacity = _compute_capacity(
            config, field_path, side.model_copy(update={"mechs": ()})
        )
    reserved_hexes = {
        mech.hex for _, group in config.scenario.deployment_groups for mech in group.mechs
    }
    required_hex_count = sum(not mech.hex for mech in side.mechs) + (
        side.force.fewest if picked_capacity else 0
    )
    if sum(config.board.format_hex(hex) not in reserved_hexes for hex in zone) < required_hex_count:
        raise InvalidDataError(
            f"{field_path}.zone: it has no room for {format_mech_count(required_hex_count)}."
        )
    max_jump = max(config.designs[mech.design].jump for mech in side.mechs)
    max_mech_count = len(side.mechs) + (picked_capacity.max_mech_count if picked_capacity else 0)
    return _ForceCapacity(
        side,
        zone,
        max_mech_count,
        zone,
        max(max_jump, picked_capacity.max_jump if picked_capacity else 0),
    )


def _find_max_group(zone: frozenset[Hex], max_count: int) -> list[Hex]:
    """Return the largest tight group in `zone`, of at most `max_count` hexes.

    Sizes are tried in ascending order, since each failure searches the whole zone.
    """
    best_group: list[Hex] = []
    while len(best_group) < max_count and (
        group := next(iter_tight_groups(zone, len(best_group) + 1), None)
    ):
        best_group = group
    return best_group


def _check_deployment_space(first: _ForceCapacity, second: _ForceCapacity) -> None:
    """Raise `InvalidDataError` if the deployment of `first` could leave no space for `second`.

    Each 'Mech of `first` can block only one of several disjoint groups of hexes.
    """
    min_count = second.side.force.fewest + sum(not mech.hex for mech in second.side.mechs)
    min_count -= second.side.force.fewest if second.max_mech_count == len(second.side.mechs) else 0
    if second.side.together:
        used_hexes: set[Hex] = set()
        group_count = 0
        for group in iter_tight_groups(sorted(second.zone), min_count):
            if used_hexes.isdisjoint(group):
                used_hexes.update(group)
                group_count += 1
            if group_count > first.max_mech_count or first.zone.isdisjoint(group):
                return
    elif len(second.zone) - min(len(second.zone & first.zone), first.max_mech_count) >= min_count:
        return
    raise InvalidDataError(
        "sides.1.zone: it may have no room for "
        f"{format_mech_count(min_count)}{' together' if second.side.together else ''}"
        f" once {first.side.format_with_verb('have')} deployed. Widen it, or keep the two "
        "zones apart."
    )


def _iter_special_rule_errors(
    config: MatchConfig, capacities: tuple[_ForceCapacity, _ForceCapacity]
) -> Iterator[str]:
    for index, rule in enumerate(config.scenario.special):
        enemy = capacities[1 - config.scenario.get_side_index(rule.side)]
        for message in rule.iter_validation_errors(
            config.board, enemy.max_mech_count, enemy.limit_text
        ):
            yield f"special.{index}.{message}"


def _iter_victory_errors(config: MatchConfig, *capacities: _ForceCapacity) -> Iterator[str]:
    scenario, board = config.scenario, config.board

    @cache  # conditions may repeat a query, which is slow on a large board
    def get_max_range(capacity: _ForceCapacity | None) -> int:
        """Return the maximum range between hexes that `capacity` can reach, or on the board if
        None.
        """
        return compute_max_range(
            list(iter_reachable_hexes(board, capacity.zone, capacity.max_jump))
            if capacity
            else board.tiles
        )

    for index, condition in enumerate(scenario.victory):
        if isinstance(condition, Goal):
            continue
        capacity = capacities[scenario.get_side_index(condition.of)]
        message = (
            _get_count_condition_error(condition, capacity)
            if isinstance(condition, UnitCountCondition)
            else _get_range_condition_error(condition, capacity, get_max_range)
        )
        if message:
            yield f"victory.{index}.{message}"
        for earlier_index, earlier in enumerate(scenario.victory[:index]):
            has_other_winner = earlier.winner != condition.winner
            if (
                has_other_winner
                and not isinstance(earlier, Goal)
                and earlier.is_implied_by(condition)
            ):
                yield (
                    f"victory.{index}: it can never win, since victory.{earlier_index} "
                    "is met first."
                )
    if scenario.is_mission:  # a mission is won once the other side has no 'Mech left
        return
    for side in scenario.sides:
        if all(condition.winner != side.name for condition in scenario.victory):
            yield (
                f"victory: {side.format_with_verb('have')} no way to win. Add a condition with "
                "that winner."
            )
    if not any(isinstance(condition, UnitCountCondition) for condition in scenario.victory):
        yield "victory: nobody would win once every 'Mech is lost. Add a condition of kind count."


def _get_count_condition_error(
    condition: UnitCountCondition, capacity: _ForceCapacity
) -> str | None:
    if condition.winner == condition.of:
        return f"of: {capacity.side.display_name} could win just by ejecting. Count the other side."
    if condition.fewer_than > capacity.max_mech_count:
        return f"fewer_than: {capacity.limit_text}, so this would always be met on turn 1."
    return None


def _get_range_condition_error(
    condition: RangeCondition,
    capacity: _ForceCapacity,
    get_max_range: Callable[[_ForceCapacity | None], int],
) -> str | None:
    side, required_range = capacity.side, condition.at_least
    if capacity.max_mech_count < 2:
        return f"of: a range needs two 'Mechs, and {capacity.limit_text}."
    if (max_range := get_max_range(None)) < required_range:
        return f"at_least: the longest range on this board is {max_range}, not {required_range}."
    if required_range == 1 or (
        condition.winner == side.name and compute_max_range(capacity.start_hexes) >= required_range
    ):
        return (
            f"at_least: {side.display_name} can deploy that far apart, so this would be met "
            "on turn 1. "
            "Raise it, or give them a small zone or together = true."
        )
    if (max_range := get_max_range(capacity)) < required_range:
        return f"at_least: cliffs keep {side.display_name} within {max_range} hexes of one another."
    return None
