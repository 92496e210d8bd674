"""The construction rules, which validate a design."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from math import ceil

from rules.design import STRUCTURE, Design, Part
from rules.equipment.fitting import list_equipment_violations
from rules.equipment.items import ITEMS, Trait
from rules.equipment.levels import Level
from rules.equipment.systems import ENGINE_WEIGHTS, GYRO_WEIGHTS
from rules.locations import ARMS, INWARD, LEGS, LOCATION_NAMES, TORSOS, Location, get_armor_face

FREE_HEAT_SINKS = 10
MAX_ENGINE_RATING = 400
MAX_HEAD_ARMOR = 9

# Engine tons for ratings 5, 10, 15 and so on.
_ENGINE_TONS = (
    *(0.5, 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 1, 1.5),
    *(1.5, 1.5, 2, 2, 2, 2.5, 2.5, 3, 3, 3),
    *(3.5, 3.5, 4, 4, 4, 4.5, 4.5, 5, 5, 5.5),
    *(5.5, 6, 6, 6, 7, 7, 7.5, 7.5, 8, 8.5),
    *(8.5, 9, 9.5, 10, 10, 10.5, 11, 11.5, 12, 12.5),
    *(13, 13.5, 14, 14.5, 15.5, 16, 16.5, 17.5, 18, 19),
    *(19.5, 20.5, 21.5, 22.5, 23.5, 24.5, 25.5, 27, 28.5, 29.5),
    *(31.5, 33, 34.5, 36.5, 38.5, 41, 43.5, 46, 49, 52.5),
)


# These designs were published with these violations, and MegaMek accepts them.
_ACCEPTED_VIOLATIONS = {
    "Great Wyrm 2": "its ferro-fibrous armor fills 7 slots, not 0",
    "Fafnir FNR-6U": "its light ferro-fibrous armor fills 7 slots, not 8",
    "Victor VTR-9B (Shoji)": "the SRM 4 has no ammo",
}


def get_hatchet_size(tons: int) -> int:
    """Return the weight of a hatchet on a 'Mech of `tons`, which is also its slot count."""
    return ceil(tons / 15)


def compute_weight(design: Design) -> float:
    """Return the weight of `design`'s parts in tons. It may be less than `design.tons`."""
    rating, systems = design.tons * design.walk, design.systems
    jet = 0.5 if design.tons <= 55 else 1 if design.tons <= 85 else 2
    armor = Fraction(100 * sum(design.armor.values()), systems.armor_stats[0])
    return (
        _round_up_to_half_ton(design.tons / (20 if systems.endo_steel else 10))
        + _round_up_to_half_ton(_ENGINE_TONS[rating // 5 - 1] * ENGINE_WEIGHTS[systems.engine])
        + _round_up_to_half_ton(ceil(rating / 100) * GYRO_WEIGHTS[systems.gyro])
        + (2 if systems.small_cockpit else 3)
        + (design.heat_sinks - FREE_HEAT_SINKS)
        + jet * design.jump * (1 + design.has_improved_jets)
        + _round_up_to_half_ton(armor)
        + sum(mount.weapon.tons for mount in design.weapons)
        + sum(ammo.shots / ammo.loaded_weapon.shots_per_ton for ammo in design.ammo)
        + len(design.get_slots(Part.HATCHET))
        + sum(
            ITEMS[name].compute_size(design.tons, design.direct_fire_tons)[0]
            for name in design.items
        )
    )


def _round_up_to_half_ton(tons: float | Fraction) -> float:
    return ceil(2 * tons) / 2


def list_violations(design: Design) -> list[str]:
    """Return a message for each construction rule that `design` violates."""
    if design.tons not in STRUCTURE:
        return [f"{design.tons} tons: a 'Mech weighs 20 to 100, in steps of 5"]
    if not 0 < design.tons * design.walk <= MAX_ENGINE_RATING:
        return [f"Walk {design.walk}: tons × Walk must be from 1 to {MAX_ENGINE_RATING}"]
    violations = [
        *_iter_armor_violations(design),
        *_iter_heat_sink_violations(design),
        *_iter_jet_violations(design),
        *_iter_arm_violations(design),
    ]
    violations += [
        *_iter_weapon_violations(design),
        *_iter_ammo_violations(design),
        *list_equipment_violations(design),
    ]
    violations = [
        violation for violation in violations if violation != _ACCEPTED_VIOLATIONS.get(design.name)
    ]
    if not violations and compute_weight(design) > design.tons:
        violations.append(
            f"its parts weigh {compute_weight(design):g} tons, more than {design.tons}"
        )
    return violations


def _iter_armor_violations(design: Design) -> Iterator[str]:
    for location, structure in design.structure.items():
        max_armor = MAX_HEAD_ARMOR if location is Location.HD else 2 * structure
        faces = [
            design.armor[face]
            for face in {get_armor_face(location), get_armor_face(location, True)}
        ]
        if sum(faces) > max_armor or min(faces) < 0:
            actual_armor = min(faces) if min(faces) < 0 else sum(faces)
            yield f"the {LOCATION_NAMES[location]} takes 0 to {max_armor} armor, not {actual_armor}"


def _iter_heat_sink_violations(design: Design) -> Iterator[str]:
    engine_capacity = design.tons * design.walk // 25
    if design.heat_sinks < FREE_HEAT_SINKS:
        yield f"{design.heat_sinks} heat sinks: a 'Mech has at least {FREE_HEAT_SINKS}"
    elif not 0 <= design.engine_sinks <= engine_capacity:
        needed = max(0, design.heat_sinks - engine_capacity)
        yield (
            f"the engine holds {engine_capacity} of its {design.heat_sinks} heat sinks; "
            f"{needed} need slots"
        )


def _iter_jet_violations(design: Design) -> Iterator[str]:
    mode_name, max_jump = ("Run", design.run) if design.has_improved_jets else ("Walk", design.walk)
    if design.jump > max_jump:
        yield f"{design.jump} jump jets: no more than {mode_name}, which is {max_jump}"
    locations = [location for location, _ in design.get_slots(Part.JUMP_JET)]
    locations += map(design.get_item_location, design.list_items(Trait.IMPROVED_JET))
    if any(location not in TORSOS + LEGS for location in locations):
        yield "jump jets go only in torsos and legs"


def _iter_arm_violations(design: Design) -> Iterator[str]:
    size = get_hatchet_size(design.tons)
    for location, slots in Counter(
        location for location, _ in design.get_slots(Part.HATCHET)
    ).items():
        if not design.has_part(Part.HAND, location):
            yield "a hatchet needs an arm with a lower arm and a hand"
        if slots != size:
            yield f"a hatchet on this 'Mech fills {size} slots, not {slots}"
    for arm in ARMS:
        if design.has_part(Part.HAND, arm) and not design.has_part(Part.LOWER_ARM, arm):
            yield f"the {LOCATION_NAMES[arm]} has a hand but no lower arm"


def _iter_weapon_violations(design: Design) -> Iterator[str]:
    for index, mount in enumerate(design.weapons):
        slots = design.get_slots(Part.WEAPON, index)
        others = {location for location, _ in slots} - {mount.location}
        spans = len(others) == 1 and all(
            other not in LEGS and INWARD.get(other) is mount.location for other in others
        )
        if len(slots) != mount.weapon.slots:
            yield f"{mount} fills {mount.weapon.slots} slots, not {len(slots)}"
        if others and not (spans and mount.weapon.splits):
            splittable_text = (
                "an AC/20" if design.level is Level.INTRODUCTORY else "the largest guns"
            )
            yield (
                f"{mount} is split; only {splittable_text} may be, over an arm or torso and "
                "the next torso"
            )
        if mount.rear and mount.location in ARMS:
            yield f"{mount}: arm weapons cannot face the rear"


def _iter_ammo_violations(design: Design) -> Iterator[str]:
    for ammo in design.ammo:
        shots_per_ton = ammo.loaded_weapon.shots_per_ton
        sizes = (
            (shots_per_ton, shots_per_ton // 2)
            if ammo.loaded_weapon.family.half_bins
            else (shots_per_ton,)
        )
        if not shots_per_ton or ammo.shots not in sizes:
            yield f"there is no bin of {ammo.shots} shots for the {ammo.weapon}"
    needed = {mount.name for mount in design.weapons if mount.weapon.shots_per_ton}
    for name in sorted(needed - {ammo.weapon for ammo in design.ammo}):
        yield f"the {name} has no ammo"
