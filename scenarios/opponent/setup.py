"""Match setup choices: deployment, smoke and cooling faults."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from rules.design import Design
from rules.dice import Dice
from rules.hexes import Facing, Hex
from rules.mech import Mech
from rules.sight import compute_line_of_sight
from scenarios.definition.sides import find_max_tight_group, is_tight_group
from scenarios.model.orders import ChooseFaults, Deploy, Fault, Placement, PlaceSmoke
from scenarios.model.view import View
from scenarios.opponent.forces import pick_force
from scenarios.opponent.race import list_finish_pairs
from scenarios.opponent.situation import Situation, find_race_condition
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import create_mechs, get_deploying_side
from scenarios.special.cooling_faults import CoolingFaults
from scenarios.special.smoke import Smoke
from scenarios.suggestions.placement import place_preset_mechs, suggest_facing, suggest_placement

HexCostFunction = Callable[[Hex], float]
MAX_SIGHT_RANGE = 32  # line of sight is not computed beyond this
STANDOFF = 4  # from the target's predicted position in a turn or two
PURSUIT_STANDOFF = 2
# The value to a runner, in MP, of each hex of distance from where the enemy may deploy.
ENEMY_DISTANCE_WEIGHT = 4


def choose_deployment(situation: Situation, dice: Dice) -> Deploy:
    view = situation.view
    race = find_race_condition(view)
    racing = race and race.of == get_deploying_side(view).name
    designs = pick_force(view, dice)
    if get_deploying_side(view).mechs:
        placements = place_preset_mechs(view)
        for design in designs:
            placements.append(suggest_placement(view, placements, design.name))
        return Deploy(tuple(placements))
    if race and racing:
        hexes = _choose_hexes(
            view, designs, _create_race_cost_function(situation, race.at_least), dice
        )
    else:
        hexes = _choose_hexes(view, designs, _create_combat_cost_function(situation, designs), dice)
    placements = [
        Placement(design.name, hex, suggest_facing(view, hex))
        for design, hex in zip(designs, hexes, strict=False)  # a narrow zone may hold fewer
    ]
    return Deploy(_turn_toward_finishes(situation, placements) if racing else tuple(placements))


def _choose_hexes(
    view: View, designs: Sequence[Design], get_hex_cost: HexCostFunction, dice: Dice
) -> list[Hex]:
    """Return the lowest-cost hexes for `designs`, with random jitter so that games differ."""
    costs = {
        hex: get_hex_cost(hex) + 20 * view.board[hex].depth + dice.roll_die(100) / 50
        for hex in sorted(get_deployment_hexes(view))
    }
    ranked = sorted(costs, key=costs.__getitem__)
    if not get_deploying_side(view).together:
        return ranked[: len(designs)]
    for anchor in ranked:
        group, nearby_hexes = (
            [anchor],
            [hex for hex in ranked if 0 < hex.get_range_to(anchor) <= len(designs)],
        )
        while len(group) < len(designs):
            fitting = (
                hex for hex in nearby_hexes if hex not in group and is_tight_group([*group, hex])
            )
            if (hex := next(fitting, None)) is None:
                break
            group.append(hex)
        else:
            return group
    return find_max_tight_group(ranked, len(designs))


def _list_enemy_hexes(situation: Situation) -> list[Hex]:
    view = situation.view
    deployed = [mech.hex for mech in view.battlefield.survivors if mech.side != situation.side]
    return deployed or sorted(view.scenario.sides[1 - situation.side].zone.get_hexes(view.board))


def _sample_hexes(hexes: list[Hex]) -> list[Hex]:
    return hexes[:: max(3, len(hexes) // 40)]


def _create_race_cost_function(situation: Situation, required_range: int) -> HexCostFunction:
    travel_map, board = situation.travel_map, situation.view.board
    if situation.style.blunt:
        return lambda hex: (
            3 * hex.get_range_to(Hex((board.width + 1) // 2, (board.height + 1) // 2))
        )
    pairs = list_finish_pairs(travel_map, required_range, get_deployment_hexes(situation.view))
    cost_pairs = [
        [travel_map.get_costs_to_line(finish.axis, finish.line) for finish in pair]
        for pair in pairs
    ]
    enemy_hexes = _sample_hexes(_list_enemy_hexes(situation))

    def get_hex_cost(hex: Hex) -> float:
        mp = min(
            max(first_costs[hex], second_costs[hex]) for first_costs, second_costs in cost_pairs
        )
        return mp - ENEMY_DISTANCE_WEIGHT * min(map(hex.get_range_to, enemy_hexes))

    return get_hex_cost


def _create_combat_cost_function(
    situation: Situation, designs: Sequence[Design]
) -> HexCostFunction:
    view, target_weights = situation.view, situation.target_weights
    start = min(get_deployment_hexes(view))
    if designs and (
        objective := situation.planner.get_objective(
            Mech.from_design("", designs[0], situation.side, start, Facing.N)
        )
    ):
        return situation.travel_map.get_costs_to_any(objective.hexes).__getitem__
    if not target_weights:
        enemy_hexes = _sample_hexes(_list_enemy_hexes(situation))
        avoids_enemy = situation.style.blunt or not any(design.weapons for design in designs)
        sign = -1 if avoids_enemy else 1
        return lambda hex: sign * min(map(hex.get_range_to, enemy_hexes)) - view.board[hex].woods
    target = view.battlefield[max(target_weights, key=target_weights.__getitem__)]
    soon, later = situation.predict_position(target, 1), situation.predict_position(target, 2)
    costs = situation.travel_map.get_costs_to_hex(later.hex)
    standoff = PURSUIT_STANDOFF if situation.race else STANDOFF

    def get_hex_cost(hex: Hex) -> float:
        observer = replace(target, hex=hex)
        unseen_count = sum(
            hex.get_range_to(mech.hex) > MAX_SIGHT_RANGE
            or not compute_line_of_sight(view.battlefield, observer, mech).visible
            for mech in (soon, later)
        )
        return max(standoff, (costs[hex] + hex.get_range_to(later.hex)) / 2) + unseen_count

    return get_hex_cost


def _turn_toward_finishes(
    situation: Situation, placements: Sequence[Placement]
) -> tuple[Placement, ...]:
    view = situation.view
    mechs = create_mechs(view, placements)
    deployed_situation = Situation(
        view.replace_state(mechs=(*view.state.mechs, *mechs)), situation.style
    )
    facings: list[Facing] = [deployed_situation.predict_position(mech, 0).facing for mech in mechs]
    return tuple(
        replace(placement, facing=facing)
        for placement, facing in zip(placements, facings, strict=True)
    )


def choose_smoke(situation: Situation, rule: Smoke) -> PlaceSmoke:
    """Place clouds that will drift next to own 'Mechs, on the side facing the nearest enemy."""
    view, enemy_hexes = situation.view, _list_enemy_hexes(situation)
    own_mechs = [mech for mech in view.battlefield.survivors if mech.side == situation.side]
    preferred_hexes = [
        _get_upwind_hex(situation.predict_position(mech, turn), enemy_hexes, rule.drift * turn)
        for turn in (2, 1, 3)
        for mech in own_mechs
    ]
    hexes = dict.fromkeys(
        hex for hex in (*preferred_hexes, *rule.suggest_hexes(view)) if hex in view.board
    )
    return PlaceSmoke(tuple(hexes)[: rule.clouds])


def _get_upwind_hex(mech: Mech, enemy_hexes: Sequence[Hex], drift: int) -> Hex:
    adjacent_hex = mech.hex.get_neighbour(
        mech.hex.get_facing_to(min(enemy_hexes, key=mech.hex.get_range_to))
    )
    return Hex(adjacent_hex.column, adjacent_hex.row - drift)


def choose_faults(situation: Situation, rule: CoolingFaults, dice: Dice) -> ChooseFaults:
    """Choose faults for the highest-weighted targets, on a randomized early turn."""
    view = situation.view
    tags = sorted(rule.list_candidates(view), key=lambda tag: -situation.target_weights.get(tag, 0))
    first_turn = max(1, view.state.turn) + (0 if situation.race else 2)
    return ChooseFaults(
        tuple(
            Fault(tag, first_turn + dice.roll_die(2) - 1)
            for tag in tags[: rule.count_pending_faults(view)]
        )
    )
