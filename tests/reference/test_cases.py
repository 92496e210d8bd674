"""Every reference case, run through the functions that matches use."""

from collections import Counter

from rules.attacks.physical_plan import RAMS, PhysicalAttack, plan_physical
from rules.attacks.physical_resolve import plan_ram
from rules.attacks.weapon_to_hit import compute_firing_solution
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.damage import apply_damage
from rules.design import ARM_ACTUATORS, Part
from rules.dice import Dice
from rules.errors import IllegalOrder
from rules.events import Hazard
from rules.files.design_toml import load_standard_designs
from rules.hexes import Facing
from rules.locations import ARMS, Location
from rules.mech import Blow, Mode, Ram
from rules.moves.jumping import compute_landing_costs
from rules.moves.plan import plan_move
from rules.moves.points import get_available_mp
from rules.moves.reach import find_routes
from rules.moves.steps import Move, Step
from rules.sight import compute_line_of_sight
from tests.reference.cases import assert_file_agrees, make_case_battlefield, make_case_mech
from tests.rules.helpers import find_weapon, make_board, make_mech, replace_activity, to_hex

ROLL_NAMES = {
    Hazard.DEPTH_1: "water_depth_1",
    Hazard.DEPTH_2: "water_depth_2",
    Hazard.DEPTH_3: "water_depth_3",
    Hazard.RAN_DAMAGED: "ran_damaged",
    Hazard.LANDED_DAMAGED: "landed_damaged",
}


def make_opponents(reference_case):
    attacker, target = (
        make_case_mech("A", reference_case["attacker"]),
        make_case_mech("B", reference_case["target"]),
    )
    return make_case_battlefield(reference_case, attacker, target), attacker, target


def test_lines_of_sight_agree():
    def compute_actual(reference_case):
        battlefield, attacker, target = make_opponents(reference_case)
        sight = compute_line_of_sight(battlefield, attacker, target)
        names = ("divided", "visible", "light_woods", "heavy_woods", "partial_cover")
        return {"range": attacker.hex.get_range_to(target.hex)} | {
            name: getattr(sight, name) for name in names
        }

    assert_file_agrees("los", compute_actual)


def test_moves_agree():
    def compute_actual(reference_case):
        mover, mode = make_case_mech("A", reference_case["unit"]), Mode(reference_case["mode"])
        battlefield = make_case_battlefield(reference_case, mover)
        move = Move("A", mode, tuple(map(Step, reference_case.get("steps", ""))))
        if destination := reference_case.get("to"):
            move = Move(
                "A", mode, landing=to_hex(destination["hex"]), facing=Facing[destination["facing"]]
            )
        available = {"mp_available": get_available_mp(battlefield, mover, mode)}
        try:
            plan = plan_move(battlefield, move)
        except IllegalOrder:
            return available | {"legal": False}
        return available | {
            "legal": True,
            "mp": plan.end.activity.mp_spent,
            "hex": str(plan.end.hex),
            "facing": plan.end.facing.name,
            "hexes_moved": plan.end.activity.hexes_moved,
            "rolls": [[ROLL_NAMES[hazard], target] for hazard, target in plan.rolls],
        }

    assert_file_agrees("movement", compute_actual)


def test_reach_agrees():
    def compute_costs(battlefield, mover, mode):
        costs_by_hex = {}
        for (hex, facing), route in find_routes(battlefield, mover, mode).items():
            costs_by_hex.setdefault(str(hex), [None] * 6)[facing] = route.mp
        return costs_by_hex

    def compute_actual(reference_case):
        mover = make_case_mech("A", reference_case["unit"])
        battlefield = make_case_battlefield(reference_case, mover)
        modes = (Mode.WALK, Mode.RUN, Mode.JUMP)
        return {
            "mp_available": {
                mode.value: get_available_mp(battlefield, mover, mode) for mode in modes
            },
            "walk": compute_costs(battlefield, mover, Mode.WALK),
            "run": compute_costs(battlefield, mover, Mode.RUN),
            "jump": {str(hex): mp for hex, mp in compute_landing_costs(battlefield, mover).items()},
        }

    assert_file_agrees("reach", compute_actual)


def test_weapon_target_numbers_agree():
    def compute_actual(reference_case):
        battlefield, attacker, target = make_opponents(reference_case)
        index = find_weapon(attacker, **reference_case["weapon"])
        secondary = "primary_target" in reference_case
        try:
            shot = compute_firing_solution(
                battlefield, attacker, index, target, secondary=secondary
            )
        except IllegalOrder:
            return {"possible": False}
        return {
            "possible": True,
            "target_number": shot.target_number,
            "side": shot.direction,
            "partial_cover": shot.partial_cover,
        }

    def get_expected(reference_case):
        return (
            {"partial_cover": False} if reference_case["expect"]["possible"] else {}
        ) | reference_case["expect"]

    assert_file_agrees("weapon_to_hit", compute_actual, get_expected)


def test_physical_target_numbers_agree():
    def plan_case_blow(reference_case):
        battlefield, attacker, target = make_opponents(reference_case)
        blow = Blow[reference_case["attack"].upper()]
        if blow in RAMS:
            rammer = replace_activity(attacker, ram=Ram(blow, "B", attacker.hex, target.hex))
            return plan_ram(battlefield.replace_mech(rammer), rammer)
        limb = Location(reference_case["limb"]) if "limb" in reference_case else None
        try:
            (planned_blow,) = plan_physical(battlefield, PhysicalAttack("A", blow, "B", limb))
        except IllegalOrder:
            return None
        return planned_blow

    def compute_actual(reference_case):
        if not (planned_blow := plan_case_blow(reference_case)):
            return {"possible": False}
        return {
            "possible": True,
            "target_number": planned_blow.target_number,
            "damage": planned_blow.damage,
            "table": planned_blow.table,
            "side": planned_blow.direction,
            "attacker_damage": planned_blow.recoil,
        }

    assert_file_agrees("physical_to_hit", compute_actual)


class NoCriticals(Dice):
    def roll_die(self, sides=6):
        return 1


def test_damage_agrees():
    board = make_board()

    def compute_actual(reference_case):
        battle = BattleContext(
            Battlefield(board, (make_mech("A", "0101", "N", reference_case["design"]),)),
            NoCriticals(),
        )
        for location, rear, points in reference_case["hits"]:
            apply_damage(battle, "A", Location(location), points, rear)
            battle.update_mech("A", pilot_hits=0)  # The cases leave out pilot deaths.
        after = battle["A"]
        return {"armor": after.armor, "structure": after.structure, "destroyed": after.destroyed}

    assert_file_agrees("damage", compute_actual)


def test_standard_designs_agree():
    def normalize_order(value):
        if isinstance(value, list):
            return sorted(map(normalize_order, value), key=str)
        if isinstance(value, dict):
            return {str(key): normalize_order(value[key]) for key in sorted(value)}
        return str(value) if isinstance(value, str) else value

    def compute_actual(reference_case):
        design = load_standard_designs()[reference_case["design"]]
        attribute_names = ("tons", "walk", "run", "jump", "heat_sinks", "armor", "structure")
        hatchets = [arm for arm in Location if design.has_part(Part.HATCHET, arm)]
        described = {name: getattr(design, name) for name in attribute_names} | {
            "weapons": [
                {"name": mount.name, "location": mount.location, "rear": mount.rear}
                for mount in design.weapons
            ],
            "ammo": [
                {"weapon": ammo_bin.weapon, "location": ammo_bin.location, "shots": ammo_bin.shots}
                for ammo_bin in design.ammo
            ],
            "equipment": [{"name": "Hatchet", "location": arm} for arm in hatchets],
            "jump_jets": Counter(location for location, _ in design.get_slots(Part.JUMP_JET)),
            "arm_actuators": {
                arm: [part.name.lower() for part in ARM_ACTUATORS if design.has_part(part, arm)]
                for arm in ARMS
            },
        }
        return normalize_order(described)

    def get_expected(reference_case):
        return normalize_order(
            {
                key: reference_case[key]
                for key in reference_case.keys() - {"id", "design", "battle_value"}
            }
        )

    assert_file_agrees("designs", compute_actual, get_expected)
