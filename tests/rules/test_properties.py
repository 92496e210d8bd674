"""Property tests on random, crowded boards with cliffs and water."""

from contextlib import suppress
from dataclasses import replace
from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from rules.attacks.physical_plan import iter_physical_options
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley, plan_volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.dice import SeededDice
from rules.errors import IllegalOrder
from rules.files.design_toml import load_standard_designs
from rules.heat import resolve_heat_phase
from rules.hexes import FACINGS
from rules.mech import Blow, Limits, Mode
from rules.moves.jumping import compute_landing_costs
from rules.moves.plan import plan_move
from rules.moves.reach import (
    find_charge,
    find_destinations,
    find_move,
    find_moves_to,
    find_routes,
    is_legal,
)
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move
from rules.pilots import resolve_end_phase
from tests.rules.helpers import (
    add_criticals,
    capture_rejection,
    destroy_locations,
    make_board,
    make_mech,
    replace_activity,
)

CELLS = [*[".", ".", ".1", ".2"] * 2, ".3", ".4", "r", "w", "W1", "~1", "~1", "~2", "~3", "~1@2"]
CRITICALS = ["CT:gyro", "CT:engine", "LL:hip", "RL:foot", "RL:upper_leg", "HD:life_support"]
POSSESSED = Limits("A possessed 'Mech", True, True, True, True)
seeds = st.integers(0, 2**32)


def make_settings(count):
    return settings(max_examples=count, derandomize=True, database=None, deadline=None)


def make_random_battlefield(random, count):
    cells = {
        f"{column:02}{row:02}": random.choice(CELLS)
        for column in range(1, 7)
        for row in range(1, 6)
    }
    labels = random.sample(sorted(cells), count)
    mechs = tuple(
        make_random_mech(random, f"{'AB'[n % 2]}{n}", label) for n, label in enumerate(labels)
    )
    return Battlefield(make_board(cells, 6, 5), mechs)


def make_random_mech(random, tag, label):
    design = random.choice(list(load_standard_designs()))
    unit = make_mech(
        tag, label, random.choice(FACINGS).name, design, heat=random.choice([0, 0, 0, 6, 16])
    )
    unit = add_criticals(unit, *(critical for critical in CRITICALS if random.random() < 0.08))
    unit = destroy_locations(unit, *(limb for limb in ("LL", "RL", "LA") if random.random() < 0.06))
    if random.random() < 0.1:
        unit = replace(unit, controller=1 - unit.side, limits=POSSESSED)
    prone = not unit.leg_count or random.random() < 0.15
    return replace(unit, prone=prone, shut_down=random.random() < 0.05)


def assert_offers_are_legal(random, battlefield, unit):
    spent = unit.activity.mp_spent
    for mode in Mode:
        for (hex, facing), route in find_routes(battlefield, unit, mode).items():
            end = plan_move(battlefield, route.as_move(unit.tag, mode)).end
            assert (end.hex, end.facing, end.activity.mp_spent - spent) == (hex, facing, route.mp)
    for hex, mp in compute_landing_costs(battlefield, unit).items():
        assert plan_move(battlefield, Move(unit.tag, landing=hex)).end.activity.mp_spent == mp
    offered = find_destinations(battlefield, unit)
    reached = sorted(set().union(*offered.values()))
    sample_hexes = (
        random.sample(list(battlefield.board.tiles), 2) + random.sample(reached, len(reached))[:2]
    )
    for hex in [unit.hex, *sample_hexes]:
        for mode in offered:
            moves = find_moves_to(battlefield, unit, hex, mode)
            assert moves or hex not in offered[mode]
            expected_routes = [
                item for item in find_routes(battlefield, unit, mode).items() if item[0][0] == hex
            ]
            assert list(find_routes(battlefield, unit, mode, goal=hex).items()) == expected_routes
            for facing, move in moves.items():
                end = plan_move(battlefield, move).end
                assert (end.hex, end.facing) == (hex, facing)
        if any(hex in hexes for hexes in offered.values()):
            assert plan_move(battlefield, find_move(battlefield, unit, hex)).end.hex == hex
        elif hex != unit.hex:
            assert capture_rejection(find_move, battlefield, unit, hex)


@make_settings(120)
@given(seeds)
def test_every_move_offered_is_accepted_at_its_stated_cost(seed):
    random = Random(seed)
    battlefield = make_random_battlefield(random, 5)
    unit = battlefield.mechs[0]
    if unit.prone and random.random() < 0.5:
        unit = replace_activity(unit, mode=random.choice([Mode.WALK, Mode.RUN]), mp_spent=2)
    assert_offers_are_legal(random, battlefield.replace_mech(unit), unit)


def choose_random_move(random, battlefield, unit):
    for target in random.sample(
        battlefield.list_targets(unit), len(battlefield.list_targets(unit))
    )[:3]:
        leap = Move(unit.tag, Mode.JUMP, ram=target.tag)
        if random.random() < 0.5 and is_legal(battlefield, leap):
            return leap
        try:
            charge = find_charge(battlefield, unit, target)
        except IllegalOrder:
            continue
        assert plan_move(battlefield, charge).end.activity.ram.target == target.tag
        return charge
    moves = [Move(unit.tag)] * 3 + [
        Move(unit.tag, landing=hex) for hex in compute_landing_costs(battlefield, unit)
    ]
    for mode in (Mode.WALK, Mode.RUN):
        moves += [
            route.as_move(unit.tag, mode) for route in find_routes(battlefield, unit, mode).values()
        ]
    return random.choice(moves)


def choose_random_volley(random, battlefield, unit):
    volley = Volley(unit.tag)
    near = [
        other for other in battlefield.list_targets(unit) if unit.hex.get_range_to(other.hex) <= 2
    ]
    for index in range(len(unit.design.weapons) if near and random.random() < 0.5 else 0):
        extended_volley = replace(
            volley, shots=(*volley.shots, Shot(index, random.choice(near).tag))
        )
        with suppress(IllegalOrder):
            plan_volley(battlefield, extended_volley)
            volley = extended_volley
    return volley


def choose_random_physicals(random, battlefield):
    orders = []
    for unit in battlefield.survivors:
        options = [order for order, _ in iter_physical_options(battlefield, unit, orders)]
        if options := [physical for physical in options if physical.blow is Blow.PUSH] or options:
            orders.append(random.choice(options))
    return orders


def assert_invariants(battle):
    grounded = [unit for unit in battle.battlefield.survivors if not unit.airborne]
    assert len({unit.hex for unit in grounded}) == len(grounded)
    for unit in battle.battlefield.survivors:
        assert unit.hex in battle.battlefield.board
        assert min(*unit.armor.values(), *unit.structure.values(), *unit.ammo) >= 0
        assert unit.prone or unit.airborne or (unit.leg_count and not unit.gyro_destroyed)


def play_turn(random, battle):
    for tag in random.sample(
        [unit.tag for unit in battle.battlefield.mechs], len(battle.battlefield.mechs)
    ):
        while not (battle[tag].activity.moved or battle[tag].destroyed):
            move = choose_random_move(random, battle.battlefield, battle[tag])
            extras = {name: random.random() < 0.5 for name in ("will_dodge", "unattended")}
            resolve_move(battle, replace(move, **extras))
            assert_invariants(battle)
    battle.begin_phase()
    resolve_volleys(
        battle,
        [
            choose_random_volley(random, battle.battlefield, survivor)
            for survivor in battle.battlefield.survivors
        ],
    )
    assert_invariants(battle)
    battle.begin_phase()
    resolve_physicals(
        battle, choose_random_physicals(random, battle.battlefield), random.randrange(2)
    )
    assert not any(unit.activity.ram for unit in battle.battlefield.survivors)
    battle.begin_phase()
    resolve_heat_phase(battle)
    resolve_end_phase(battle)
    assert_invariants(battle)
    battle.clear_turn()


def simulate_battle(seed):
    random = Random(seed)
    battle = BattleContext(make_random_battlefield(random, 16), SeededDice(str(seed), []))
    for _ in range(3):
        play_turn(random, battle)
    return battle


@make_settings(60)
@given(seeds)
def test_a_random_battle_never_crashes_or_leaves_two_mechs_in_a_hex(seed):
    assert_invariants(simulate_battle(seed))


def test_the_same_seed_and_orders_give_the_same_events():
    assert simulate_battle(1).events == simulate_battle(1).events != simulate_battle(2).events
