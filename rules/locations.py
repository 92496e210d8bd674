"""A 'Mech's locations, and the hit location tables."""

from enum import StrEnum

from rules.dice import Dice


class Location(StrEnum):
    HD = "HD"
    CT = "CT"
    LT = "LT"
    RT = "RT"
    LA = "LA"
    RA = "RA"
    LL = "LL"
    RL = "RL"


ARMS = (Location.LA, Location.RA)
LEGS = (Location.LL, Location.RL)
TORSOS = (Location.CT, Location.LT, Location.RT)
ARM_OF = {Location.LT: Location.LA, Location.RT: Location.RA}
INWARD = {
    Location.LA: Location.LT,
    Location.LL: Location.LT,
    Location.RA: Location.RT,
    Location.RL: Location.RT,
    Location.LT: Location.CT,
    Location.RT: Location.CT,
}
LOCATION_NAMES = {
    Location.HD: "head",
    Location.CT: "center torso",
    Location.LT: "left torso",
    Location.RT: "right torso",
    Location.LA: "left arm",
    Location.RA: "right arm",
    Location.LL: "left leg",
    Location.RL: "right leg",
}


def get_armor_face(location: Location, rear: bool = False) -> str:
    """Return the armor key of `location`: its name, or `CTR`, `LTR` or `RTR` if `rear`."""
    return f"{location}R" if rear and location in TORSOS else location.value


ARMOR_FACES = (*map(get_armor_face, Location), *(get_armor_face(torso, True) for torso in TORSOS))


class Direction(StrEnum):
    """The side of the target that an attack arrives on."""

    FRONT = "front"
    LEFT = "left"
    RIGHT = "right"
    REAR = "rear"


class HitTable(StrEnum):
    FULL = "full"
    PUNCH = "punch"
    KICK = "kick"


def _build_hit_table(front: str, left: str, right: str) -> dict[Direction, tuple[Location, ...]]:
    lines = zip(Direction, (front, left, right, front), strict=True)
    return {direction: tuple(map(Location, line.split())) for direction, line in lines}


_TABLES = {
    HitTable.FULL: _build_hit_table(
        "CT RA RA RL RT CT LT LL LA LA HD",
        "LT LL LA LA LL LT CT RT RA RL HD",
        "RT RL RA RA RL RT CT LT LA LL HD",
    ),
    HitTable.PUNCH: _build_hit_table("LA LT CT RT RA HD", "LT LT CT LA LA HD", "RT RT CT RA RA HD"),
    HitTable.KICK: _build_hit_table("RL RL RL LL LL LL", "LL LL LL LL LL LL", "RL RL RL RL RL RL"),
}


def roll_for_location(table: HitTable, dice: Dice) -> int:
    return dice.roll_2d6() if table is HitTable.FULL else dice.roll_die()


def get_hit_location(table: HitTable, direction: Direction, roll: int) -> Location:
    return _TABLES[table][direction][roll - (2 if table is HitTable.FULL else 1)]


def is_through_armor_critical(table: HitTable, roll: int) -> bool:
    """Return whether `roll` on `table` causes a critical check even if the armor holds."""
    return table is HitTable.FULL and roll == 2
