"""The names that design files give to the Standard rules' equipment and systems.

A name is normalized to a key, so that one key matches all of its spellings.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, lru_cache
from typing import Any

from rules.design import Part
from rules.equipment.items import ITEMS
from rules.equipment.systems import Armor, Engine, Gyro, Systems, TechBase
from rules.errors import InvalidDataError
from rules.files.gear import (
    Gear,
    find_introductory_gear,
    list_nonstandard_system,
    list_nonstandard_tech_base,
    strip_system_name,
)
from rules.files.text import format_truncated_list, normalize_key
from rules.weapons import ALL_WEAPONS, get_loaded_weapon

_MARKS = re.compile(r"\((?:omnipod|split|r)\)")
_TECH_BASE_PREFIX = re.compile(r"(clan(?!ti)|cl(?!uster)|is)?(.*)")  # CLAnti… is not Clan + ti…
_PUNCTUATION = re.compile(r"[-–—/()_]")
_AMMO = re.compile(r"ammo|@|(?<=narc)pods")
_HALF = re.compile(r"half|1/2(?:ton)?")
_SHOTS = re.compile(r"\((\d+)\)")
# Patterns that identify an ammo kind. They are tried in this order, and removed from the name.
_KINDS = {
    "Artemis": r"(?:clan)?artemis(?:iv)?(?:capable)?",
    "Narc": r"(?:clan)?narccapable|(?<=\d)narc$|(?<=rm)narc$",
    "cluster": r"cluster|(?<=[\dxc])cl$",
    "ER": r"(?<=\d)er$",
    "HE": r"(?<=\d)he$",
    "LRM": r"(?<=mml\d)lrm",
    "SRM": r"(?<=mml\d)srm",
    "": r"slug|full|(?<=gun)proto$",
}
# Applied in this order, to both catalog names and names from files.
_SPELLINGS = (
    (r"autocannon", "ac"),
    (r"^(?:lb)?(\d+)x(?:ac)?$|^lbxac(\d+)$", r"lb\1\2x"),
    (r"^particle(?:projector)?cannon$", "ppc"),
    (r"^snppc$|^snubnosedppc$", "snubnoseppc"),
    (r"^lppc$", "lightppc"),
    (r"^hppc$", "heavyppc"),
    (r"^flamervehicle$", "vehicleflamer"),
    (r"^lac", "lightac"),
    (r"^(small|medium|large)heavylaser$", r"heavy\1laser"),
    (r"^pulse(small|medium|med|large)laser$", r"\1pulselaser"),
    (r"^medpulse", "mediumpulse"),
    (r"^hyperassaultgaussrifle", "hag"),
    (r"gauss(?:rifle)?", "gauss"),
    (r"machinegun", "mg"),
    (r"^streak(?:srm)?", "streak"),
    (r"^rac", "rotaryac"),
    (r"^antipersonnelgauss", "apgauss"),
    (r"^rl(?:auncher)?(?=\d)", "rocketlauncher"),
    (r"^antimissile(?:system|sys)$", "ams"),
    (r"^narc(?:missile)?(?:beacon)?$", "narc"),
    (r"^tsm$", "triplestrengthmyomer"),
    (r"^stealth$", "stealtharmor"),
    (r"ferro(?:fibrous|fibre)?(?:armor)?$", "ferro"),
    (r"^artemisiv(?:fcs)?$", "artemisiv"),
    (r"ecmsuite$", "ecm"),
    (r"^c3(?:master)?(?:computer|unit)?(?:master)?$", "c3master"),
    (r"^c3(?:computer)?slave(?:unit)?$", "c3slave"),
    (r"^(?:c3i(?:computer|unit)|improvedc3(?:cpu|computer))$", "c3i"),
    (r"^(?:appod|antipersonnelpod)$", "apod"),
)


def _make_gear_key(name: str) -> str:
    """Return the catalog key of `name`, which is normalized and has no tech base prefix."""
    key = _PUNCTUATION.sub("", name)
    for pattern, spelling in _SPELLINGS:
        key = re.sub(pattern, spelling, key)
    return key


def _split_tech_base(normalized: str) -> tuple[TechBase | None, str]:
    regex_match = _TECH_BASE_PREFIX.fullmatch(re.sub(r"^\((is|cl)\)", r"\1", normalized))
    assert regex_match
    base = TechBase.INNER_SPHERE if regex_match[1] == "is" else TechBase.CLAN
    return base if regex_match[1] else None, regex_match[2]


@cache
def _build_catalog() -> dict[tuple[str, TechBase], Gear]:
    entries = [(name, entry.base, Part.WEAPON) for name, entry in ALL_WEAPONS.items()]
    entries += [(name, entry.base, Part.ITEM) for name, entry in ITEMS.items()]
    return {
        (_make_gear_key(_split_tech_base(normalize_key(name))[1]), base): Gear(part, name)
        for name, explicit_base, part in entries
        for base in TechBase
        if explicit_base in (None, base)
    }


@lru_cache(maxsize=2048)
def find_standard_gear(name: str, base: TechBase) -> Gear | None:
    """Return the gear called `name`, or None. `base` applies unless `name` has a base prefix.

    >>> find_standard_gear("CLLRM10 Ammo (Clan) Artemis-capable", TechBase.CLAN)
    Gear(part=<Part.AMMO: 'ammo'>, weapon='Clan LRM 10', shots=12, rear=False, kind='Artemis')
    """
    explicit_base, normalized = _split_tech_base(_MARKS.sub("", normalize_key(name)))
    if _AMMO.search(normalized):
        return _parse_bin(normalized, explicit_base or base, base)
    gear = _build_catalog().get((_make_gear_key(normalized), explicit_base or base))
    gear = gear or _find_in_any_base(_make_gear_key(normalized)) or _find_fixed_part(normalized)
    if gear and gear.part is Part.WEAPON and "(r)" in normalize_key(name):
        return replace(gear, rear=True)
    return gear


def _find_in_any_base(key: str) -> Gear | None:
    """Return the gear for `key` in either tech base. The construction rules report a mismatch."""
    return next(filter(None, (_build_catalog().get((key, base)) for base in TechBase)), None)


def _find_fixed_part(normalized: str) -> Gear | None:
    gear = find_introductory_gear(normalized)
    return gear if gear and not gear.weapon else None


def _parse_bin(normalized: str, explicit_base: TechBase, base: TechBase) -> Gear | None:
    is_half, shots = _HALF.search(normalized), _SHOTS.search(normalized)
    key = _PUNCTUATION.sub("", _AMMO.sub("", _SHOTS.sub("", _HALF.sub("", normalized))))
    kinds = []
    for kind, pattern in _KINDS.items():
        key, match_count = re.subn(pattern, "", key)
        kinds += [kind] * bool(match_count and kind)
    gear, kind = (
        _build_catalog().get((_make_gear_key(key), explicit_base)),
        " ".join(reversed(kinds)),
    )
    if not (gear and gear.part is Part.WEAPON):
        return None
    weapon = ALL_WEAPONS[gear.weapon]
    if weapon.family.attaches_pod:  # both bases' launchers take the same pods
        weapon = ALL_WEAPONS[_build_catalog()[_make_gear_key(key), base].weapon]
    if not weapon.shots_per_ton or all(ammo_kind.name != kind for ammo_kind in weapon.family.kinds):
        return None
    count = get_loaded_weapon(weapon.name, kind).shots_per_ton // (2 if is_half else 1)
    count = int(shots[1][:4]) if shots and weapon.family.half_bins else count
    return Gear(Part.AMMO, weapon.name, count, kind=kind)


def is_built_in(name: str, base: TechBase) -> bool:
    """Return whether `name` is Clan CASE, which every location has but some files give a slot."""
    explicit_base, normalized = _split_tech_base(_MARKS.sub("", normalize_key(name)))
    return (
        normalized == "case"
        and base is TechBase.CLAN
        and explicit_base is not TechBase.INNER_SPHERE
    )


_ARMORS = {"ferro": Armor.FERRO, "lightferro": Armor.LIGHT_FERRO, "heavyferro": Armor.HEAVY_FERRO}
# The `Systems` field overrides, by system and then by the key of its kind.
_SYSTEMS: dict[str, dict[str, dict[str, Any]]] = {
    "chassis": {"bipedomnimech": {"is_omni": True}, "bipedomnimek": {"is_omni": True}},
    "engine": {
        f"{kind.lower()}{fusion}": {"engine": kind} for kind in Engine for fusion in ("", "fusion")
    },
    "gyro": {_make_gear_key(kind.lower()): {"gyro": kind} for kind in Gyro}
    | {"extralight": {"gyro": Gyro.XL}},
    "armor": {
        key: {"armor": kind} for key, kind in (_ARMORS | {"stealtharmor": Armor.STEALTH}).items()
    },
    "structure": {"endosteel": {"endo_steel": True}},
    "cockpit": {"small": {"small_cockpit": True}},
    "heat sinks": {"double": {"double_sinks": True}},
    # These are read from the slots.
    "myomer": {
        key: {} for key in ("masc", "ismasc", "clmasc", "triplestrength", "triplestrengthmyomer")
    },
    "jump jets": {"improved": {}},
}


def read_systems(tech_base: str, kinds: Iterable[tuple[str, str]]) -> tuple[Systems, list[str]]:
    """Return the `Systems` for the (system, kind) pairs in `kinds`, and the unsupported names."""
    is_clan = normalize_key(tech_base) == "clan"
    changes: dict[str, Any] = {"base": TechBase.CLAN} if is_clan else {}
    unsupported = [] if is_clan else list_nonstandard_tech_base(tech_base)
    for system, kind in kinds:
        if names := list_nonstandard_system(system, kind):
            system_changes = _SYSTEMS[system].get(
                _make_gear_key(normalize_key(strip_system_name(system, kind)))
            )
            changes |= system_changes or {}
            unsupported += names if system_changes is None else []
    return Systems(**changes), unsupported


def make_unsupported_error(causes: Iterable[str]) -> InvalidDataError:
    return InvalidDataError(
        f"{format_truncated_list(causes)}: not in the Standard rules that Batchall plays."
    )
