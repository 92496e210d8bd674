"""The 'Mechs that a scenario gives a side, with their pilots and their damage."""

from dataclasses import replace

from rules.damage import ENGINE_HITS_TO_DESTROY
from rules.design import Part, SlotId
from rules.errors import InvalidDataError
from rules.files.text import sanitize_excerpt
from rules.files.validation import format_suggestion
from rules.locations import ARM_OF, Location, get_armor_face
from rules.mech import Mech
from rules.notation import normalize_name
from scenarios.definition.sides import PresetMech


def apply_given_state(mech: Mech, spec: PresetMech) -> Mech:
    """Return the undamaged `mech` with the pilot, damage and ammo in `spec`.

    Raise `InvalidDataError` naming the invalid field.
    """
    lost = {*spec.lost, *(ARM_OF[location] for location in spec.lost if location in ARM_OF)}
    unarmored_faces = {
        get_armor_face(location, rear) for location in lost for rear in (False, True)
    }
    mech = replace(
        mech,
        armor={
            face: 0 if face in unarmored_faces else max_points * spec.armor_percent // 100
            for face, max_points in mech.armor.items()
        },
        structure={
            location: 0 if location in lost else max_points
            for location, max_points in mech.structure.items()
        },
        gunnery=mech.gunnery if spec.gunnery is None else spec.gunnery,
        piloting=mech.piloting if spec.piloting is None else spec.piloting,
        **{key: getattr(spec, key) for key in ("name", "heat", "pilot_hits", "shut_down", "prone")},
        pilot=spec.pilot or mech.pilot,
    )
    for hit in spec.hits:
        mech = replace(mech, crits=(*mech.crits, _find_slot(mech, hit)))
    is_wreck = mech.count_hits(Part.COCKPIT) or mech.engine_hits >= ENGINE_HITS_TO_DESTROY
    if is_wreck or lost & {Location.HD, Location.CT}:
        raise InvalidDataError("hits: with that damage it would start destroyed.")
    return replace(
        mech,
        ammo=_compute_ammo(mech, spec),
        prone=mech.prone or mech.leg_count < 2 or mech.gyro_destroyed,
    )


def _find_slot(mech: Mech, text: str) -> SlotId:
    slots = {
        f"{location} {mech.design.get_slot_name(slot)}": (location, index)
        for location, location_slots in mech.design.slots.items()
        for index, slot in reversed(list(enumerate(location_slots)))
        if slot and (location, index) not in mech.crits
    }
    for name, slot in slots.items():
        if normalize_name(name) == normalize_name(text):
            return slot
    raise InvalidDataError(
        f"hits: it has no {sanitize_excerpt(text)!r} to hit. {format_suggestion(text, slots)}"
    )


def _compute_ammo(mech: Mech, spec: PresetMech) -> tuple[int, ...]:
    bins, remaining_shots = (
        mech.design.ammo,
        {normalize_name(name): shots for name, shots in spec.ammo.items()},
    )
    for name, shots in spec.ammo.items():
        max_shots = sum(
            ammo.shots for ammo in bins if normalize_name(ammo.weapon) == normalize_name(name)
        )
        if not max_shots:
            weapon_names = {ammo.weapon for ammo in bins}
            raise InvalidDataError(
                f"ammo: it carries none for {sanitize_excerpt(name)!r}. "
                f"{format_suggestion(name, weapon_names)}"
            )
        if not 0 <= shots <= max_shots:
            raise InvalidDataError(
                f"ammo: it carries from 0 to {max_shots} shots for {sanitize_excerpt(name)!r}."
            )
    loaded = []
    for index, ammo in enumerate(bins):
        works = all(map(mech.is_slot_working, mech.design.get_slots(Part.AMMO, index)))
        loaded.append(
            min(ammo.shots, remaining_shots.get(key := normalize_name(ammo.weapon), ammo.shots))
            if works
            else 0
        )
        if key in remaining_shots:
            remaining_shots[key] -= loaded[-1]
    return tuple(loaded)
