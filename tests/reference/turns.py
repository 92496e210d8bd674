"""Playing a reference turn many times, and comparing the averages with MegaMek's."""

from dataclasses import replace
from math import sqrt
from random import Random
from statistics import fmean, pstdev

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.physical_resolve import resolve_physicals
from rules.attacks.weapon_plan import Shot, Volley
from rules.attacks.weapon_resolve import resolve_volleys
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.board import Board
from rules.dice import Dice
from rules.equipment.levels import Level
from rules.events import Intercepted, WeaponFired
from rules.files.board import read_board
from rules.heat import resolve_heat_phase
from rules.locations import Location
from rules.mech import Blow, Mode
from rules.moves.resolve import resolve_move
from rules.moves.steps import Move, Step
from rules.weapons import ALL_WEAPONS
from tests.rules.helpers import add_criticals, make_mech, replace_activity, to_steps


class QuickDice(Dice):
    def __init__(self, seed):
        self._random = Random(seed)

    def roll_die(self, sides=6):
        return self._random.randint(1, sides)


def make_case_board(reference_case):
    cells = reference_case.get("cells", {})
    labels = (f"{column:02}{row:02}" for row in range(1, 33) for column in range(1, 11))
    lines = ['hex {} {} "{}" ""'.format(label, *cells.get(label, (0, ""))) for label in labels]
    return Board((("", read_board("\n".join(["size 10 32", *lines, "end"]).encode(), "turn")),))


def make_introductory_mech(spec):
    return make_mech(spec["tag"], spec["hex"], spec["facing"], spec["design"])


def make_mech_with_state(spec, factory):
    """Build a 'Mech with `factory` and apply the state in `spec`.

    `factory` may pop the critical hits from `spec`, and apply them itself.
    """
    spec = dict(spec)
    known = ("gunnery", "piloting", "heat", "prone", "shut_down", "pilot_hits")
    state = {key: spec[key] for key in known if key in spec}
    built_mech = add_criticals(replace(factory(spec), **state), *spec.get("crits", ()))
    armor_percent = spec.get("armor_percent", 100)
    return replace(
        built_mech,
        armor={face: points * armor_percent // 100 for face, points in built_mech.armor.items()},
    )


def _make_case_move(battlefield, spec):
    mover, mode, ram = battlefield[spec["unit"]], Mode(spec["mode"]), spec.get("target")
    path = to_steps(spec.get("steps", ""))
    if mode is not Mode.JUMP:
        return Move(mover.tag, mode, path, ram=ram, masc=True)
    hex, facing = mover.hex, mover.facing
    for step in path:
        hex = hex.get_neighbour(facing) if step is Step.FORWARD else hex
        facing = facing.rotate_by({Step.LEFT: -1, Step.RIGHT: 1}.get(step, 0))
    if ram:
        return Move(mover.tag, mode, ram=ram, via=hex)
    return Move(mover.tag, mode, landing=hex, facing=facing)


def make_default_shot(spec, attacker, index):
    return Shot(index, spec["target"])


def find_mount_index(attacker, spec, used_indexes):
    return next(
        index
        for index, mount in enumerate(attacker.design.weapons)
        if (mount.name, mount.location) == (spec["weapon"], spec["location"])
        and mount.rear == spec.get("rear", False)
        and index not in used_indexes
    )


def _make_volleys(battlefield, reference_case, make_shot):
    shots = {}
    for spec in reference_case.get("shots", ()):
        attacker, unit_shots = battlefield[spec["unit"]], shots.setdefault(spec["unit"], [])
        index = find_mount_index(attacker, spec, [shot.weapon for shot in unit_shots])
        unit_shots.append(make_shot(spec, attacker, index))
    unjamming = [
        Volley(spec["tag"], unjam=True) for spec in reference_case["units"] if "unjam" in spec
    ]
    return [
        *(Volley(tag, tuple(unit_shots), twist=0) for tag, unit_shots in shots.items()),
        *unjamming,
    ]


def _make_physical_attack(spec):
    blow = Blow(spec["attack"])
    limb = Location.RL if blow is Blow.KICK else None
    return PhysicalAttack(spec["unit"], blow, spec["target"], limb)


def play_turn(battlefield, reference_case, dice, make_shot):
    is_standard = "file" in reference_case["units"][0]
    battle = BattleContext(battlefield, dice, Level.STANDARD if is_standard else Level.INTRODUCTORY)
    if "move" in reference_case:
        resolve_move(battle, move := _make_case_move(battlefield, reference_case["move"]))
        battle.update_activity(move.mech, moved=True)
    battle.begin_phase()
    resolve_volleys(battle, _make_volleys(battle.battlefield, reference_case, make_shot))
    battle.begin_phase()
    resolve_physicals(
        battle,
        [_make_physical_attack(spec) for spec in reference_case.get("physical", ())],
        first_side=0,
    )
    battle.begin_phase()
    resolve_heat_phase(battle)
    return battle


def measure_equipment(before, after, events):
    bins = before.design.ammo
    fired = (e for e in events if isinstance(e, WeaponFired) and e.mech == before.tag)
    spent = sum(
        event.rounds
        for event in fired
        if any(ammo.weapon == event.weapon for ammo in bins)
        and (event.check.passed or not ALL_WEAPONS[event.weapon].family.locks_on)
    )
    spent += sum(isinstance(event, Intercepted) and event.mech == before.tag for event in events)
    return {
        "jammed": len(after.gear.jammed),
        "ammo_spent": spent,
        "narced": any(after.has_location(pod.location) for pod in after.gear.pods),
    }


def measure_outcome(before, after, extra_metrics=None):
    if after.destroyed:
        return {"destroyed": 1}

    def sum_points(unit):
        return sum(unit.armor.values()) + sum(unit.structure.values())

    return {
        "damage": sum_points(before) - sum_points(after),
        "criticals": sum(after.has_location(location) for location, _ in after.crits),
        **(extra_metrics or {}),
        "displaced": after.hex != before.hex,
        **{
            name: getattr(after, name)
            for name in ("prone", "pilot_hits", "unconscious", "shut_down", "heat")
        },
    }


def iter_disagreements(
    reference_case, run_count, make_unit=make_introductory_mech, make_shot=make_default_shot
):
    mover = reference_case.get("move", {}).get("unit")
    units = (make_mech_with_state(spec, make_unit) for spec in reference_case["units"])
    battlefield = Battlefield(
        make_case_board(reference_case),
        tuple(replace_activity(u, moved=u.tag != mover) for u in units),
    )
    dice, expect = QuickDice(reference_case["id"]), reference_case["expect"]
    battles = [play_turn(battlefield, reference_case, dice, make_shot) for _ in range(run_count)]
    for unit in battlefield.mechs:
        actual = [
            measure_outcome(
                unit, battle[unit.tag], measure_equipment(unit, battle[unit.tag], battle.events)
            )
            if battle.level is Level.STANDARD
            else measure_outcome(unit, battle[unit.tag])
            for battle in battles
        ]
        expected = expect.get(unit.tag, {})
        for name in sorted(set(expected).union(*actual) - set(reference_case.get("skip", ()))):
            values = [float(run.get(name, 0)) for run in actual]
            mean, deviation = expected.get(name, (0, 0))
            error = max(deviation, pstdev(values)) * sqrt(1 / run_count + 1 / expect["runs"])
            if abs(fmean(values) - mean) > 0.01 + 4.5 * error:
                yield (
                    f"{reference_case['id']}: {unit.tag} {name} is {fmean(values):.3f}, not {mean}"
                )
