"""The serialized text of a sealed order. It is hashed, so it must never change."""

from dataclasses import fields, is_dataclass
from typing import Any

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Shot, Volley
from scenarios.model.orders import DeclareFire, DeclarePhysical, Fault
from scenarios.serialization.codec import dump_canonical_json, dump_tagged

# Never add to this. Any other field is omitted while it has its default, so that a new field
# changes no hash in an old record.
_ALWAYS_SERIALIZED_FIELDS: dict[type, tuple[str, ...]] = {
    Fault: ("mech", "turn"),
    DeclareFire: ("volleys", "then"),
    DeclarePhysical: ("attacks",),
    Volley: ("mech", "shots", "twist", "flip", "find_club"),
    Shot: ("weapon", "target", "aim", "as_heat", "ammo_from"),
    PhysicalAttack: ("mech", "blow", "target", "limb", "table"),
}


def dump_sealed_text(value: object) -> str:
    """Return the canonical JSON that is hashed for `value`.

    >>> print(dump_sealed_text(Fault("W1", 3)))
    {"mech":"W1","turn":3,"type":"Fault"}
    """
    data = dump_tagged(value)
    _drop_new_defaults(value, data)
    return dump_canonical_json(data)


def _drop_new_defaults(value: object, data: Any) -> None:
    if is_dataclass(value):
        for dataclass_field in fields(value):
            child = getattr(value, dataclass_field.name)
            key = dataclass_field.metadata.get("alias", dataclass_field.name)
            is_optional = key not in _ALWAYS_SERIALIZED_FIELDS.get(type(value), ())
            if is_optional and child == dataclass_field.default:
                del data[key]
            else:
                _drop_new_defaults(child, data[key])
    elif isinstance(value, tuple):
        for child, child_data in zip(value, data, strict=True):
            _drop_new_defaults(child, child_data)
