"""The names that design files give to Introductory parts."""

import re
from dataclasses import dataclass, replace

from rules.design import ARM_ACTUATORS, BELOW_HIP, Part
from rules.files.text import normalize_key, sanitize_excerpt
from rules.weapons import WEAPONS


@dataclass(frozen=True, slots=True)
class Gear:
    """A slot's contents in a file. `weapon` names a weapon, a bin's weapon, or an item."""

    part: Part
    weapon: str = ""
    shots: int = 0
    rear: bool = False
    kind: str = ""  # of ammo


_NAMED_PARTS = (Part.WEAPON, Part.AMMO, Part.ITEM)
_WEAPON_ALIASES = {
    "PPC": ("Particle Cannon", "Particle Projector Cannon"),
    "Machine Gun": ("MG",),
    "Vehicle Flamer": ("Flamer (Vehicle)",),
    **{f"AC/{size}": (f"Autocannon/{size}",) for size in (2, 5, 10, 20)},
}
_PUNCTUATION = re.compile(r"[-–—/()_]")


def _make_gear_key(name: str) -> str:
    return _PUNCTUATION.sub("", normalize_key(name)).removeprefix("is")


def _build_catalog() -> dict[str, Gear]:
    names = {part.value: Gear(part) for part in Part if part not in _NAMED_PARTS}
    names |= {f"{part} actuator": Gear(part) for part in (*ARM_ACTUATORS, Part.HIP, *BELOW_HIP)}
    names["Fusion Engine"] = Gear(Part.ENGINE)
    names["Standard Gyro"] = Gear(Part.GYRO)
    names["Standard Cockpit"] = Gear(Part.COCKPIT)
    names["Single Heat Sink"] = Gear(Part.HEAT_SINK)
    names["Standard Jump Jet"] = Gear(Part.JUMP_JET)
    for weapon in WEAPONS.values():
        for name in (weapon.name, *_WEAPON_ALIASES.get(weapon.name, ())):
            names[name] = Gear(Part.WEAPON, weapon.name)
            if weapon.shots_per_ton:
                names |= _build_bin_names(name, Gear(Part.AMMO, weapon.name, weapon.shots_per_ton))
    return {_make_gear_key(name): gear for name, gear in names.items()}


def _build_bin_names(name: str, full: Gear) -> dict[str, Gear]:
    """Return every spelling of a full or half bin for the weapon `name`.

    The construction rules decide which weapons may have a half bin.
    """
    half = replace(full, shots=full.shots // 2)
    bins: dict[str, Gear] = {}
    for stem in (f"{name} Ammo", f"Ammo {name}", f"@ {name}"):
        bins |= {f"{stem} {size}": full for size in ("", "Full")}
        bins |= {f"{stem} {size}": half for size in ("Half", "1/2", "1/2 ton")}
        if full.weapon == "Machine Gun":
            bins |= {f"{stem} {size.shots}": size for size in (full, half)}
        bins[f"Half {stem}"] = half
    return bins


_CATALOG = _build_catalog()


def find_introductory_gear(name: str) -> Gear | None:
    """Return the Introductory gear called `name`, or None.

    >>> find_introductory_gear("ISLRM15") == find_introductory_gear("(IS) LRM-15") == Gear(
    ...     Part.WEAPON, "LRM 15"
    ... )
    True
    """
    normalized = normalize_key(name).replace("(split)", "")
    gear = _CATALOG.get(_make_gear_key(normalized.replace("(r)", "")))
    if gear and gear.part is Part.WEAPON and "(r)" in normalized:
        return replace(gear, rear=True)
    return gear


# The names of each system's standard kind, without the system name and tech base.
_STANDARD_KINDS = {
    "engine": ("fusion", "standardfusion", "standard"),
    "structure": ("standard",),
    "armor": ("standard",),
    "myomer": ("standard", "none"),
    "gyro": ("standard",),
    "cockpit": ("standard",),
    "heat sinks": ("single", "standard"),
    "jump jets": ("standard",),
    "chassis": ("biped", "battlemech", "battlemek"),
}
# A standard part is the same in every tech base, and the design's own base is checked.
_TECH_BASE_PATTERN = re.compile(
    r"\b(?:is|clan|inner ?sphere|unknown technology base)\b|[()/]", re.IGNORECASE
)


def list_nonstandard_system(system: str, kind: str) -> list[str]:
    """Return a list with the display name of `system`, or an empty one if `kind` is standard.

    >>> (
    ...     list_nonstandard_system("engine", "XL Engine(IS)"),
    ...     list_nonstandard_system("armor", "Standard(Inner Sphere)"),
    ... )
    (['XL engine'], [])
    """
    bare = strip_system_name(system, kind)
    return [] if normalize_key(bare) in ("", *_STANDARD_KINDS[system]) else [f"{bare} {system}"]


def strip_system_name(system: str, kind: str) -> str:
    bare = re.sub(
        rf"{system.removesuffix('s')}s?", "", sanitize_excerpt(kind, 80), flags=re.IGNORECASE
    )
    return sanitize_excerpt(_TECH_BASE_PATTERN.sub(" ", bare))


def list_nonstandard_tech_base(name: str) -> list[str]:
    return (
        []
        if normalize_key(name) in ("", "innersphere", "is")
        else [f"{sanitize_excerpt(name)} technology"]
    )
