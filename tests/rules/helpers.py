"""Scripted dice, small boards and 'Mechs for tests of the rules."""

from dataclasses import replace

import pytest

from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.board import Board, Sheet, Tile
from rules.design import Part
from rules.dice import Dice
from rules.errors import IllegalOrder
from rules.events import Event, Hazard, PilotingRolled
from rules.files.design_toml import load_standard_designs
from rules.files.sheet import read_sheet
from rules.hexes import Facing, Hex
from rules.locations import Location, get_armor_face
from rules.mech import Mech
from rules.moves.steps import Step


def make_roll(total: int) -> tuple[int, int]:
    """Return two die faces that sum to `total`."""
    return total // 2, total - total // 2


PASS, FAIL = make_roll(12), make_roll(2)
CENTER = make_roll(7)  # the center torso, on the full table from the front or rear
NO_CRITICAL = make_roll(7)


def make_fall_dice(groups: int = 1, facing_die: int = 1, brace=PASS) -> tuple:
    """Return the dice of a fall whose `groups` all roll a 7 and stop at the armor."""
    return facing_die, [make_roll(7)] * groups, brace


class ScriptedDice(Dice):
    """Dice that return the given faces, which may be nested in tuples and lists.

    The test fails if the faces run out, or if any remain at the end of a `with` block.
    """

    def __init__(self, *faces) -> None:
        self.faces = list(_flatten_faces(faces))

    def roll_die(self, sides: int = 6) -> int:
        if not self.faces:
            pytest.fail(f"The script ran out: a {sides}-sided die was wanted.")
        if not 1 <= self.faces[0] <= sides:
            pytest.fail(f"A {sides}-sided die cannot show {self.faces[0]}.")
        return self.faces.pop(0)

    def __enter__(self) -> ScriptedDice:
        return self

    def __exit__(self, error, *_) -> None:
        if self.faces and not error:
            pytest.fail(f"Faces were never rolled: {self.faces}")


def _flatten_faces(faces):
    for face in faces:
        yield from [face] if isinstance(face, int) else _flatten_faces(face)


def run_action(battlefield: Battlefield, action, *arguments, dice=()) -> BattleContext:
    """Run `action(battle, *arguments)`, which must use exactly `dice`, and return `battle`."""
    with ScriptedDice(dice) as script:
        battle = BattleContext(battlefield, script)
        action(battle, *arguments)
    return battle


def list_events[E: Event](battle: BattleContext, event_type: type[E]) -> list[E]:
    return [event for event in battle.events if isinstance(event, event_type)]


def list_piloting_rolls(battle: BattleContext) -> list[tuple[str, Hazard, int]]:
    """Return the tag, hazard and target number of each piloting roll in `battle`."""
    return [
        (event.mech, event.hazard, event.check.target)
        for event in list_events(battle, PilotingRolled)
    ]


def capture_rejection(function, *arguments, **options) -> str:
    """Call `function`, and return the message of the `IllegalOrder` that it must raise."""
    with pytest.raises(IllegalOrder) as raised:
        function(*arguments, **options)
    return str(raised.value)


def to_hex(label: str) -> Hex:
    return Hex(int(label[:2]), int(label[2:]))


def make_board(cells: dict[str, str] | None = None, width: int = 10, height: int = 12) -> Board:
    """Build a clear, level board except for `cells`, such as `{"0504": "~1", "0605
    0606": ".3"}`.
    """
    tiles = {
        to_hex(label): read_sheet(f"Cell\n{cell}").rows[0][0]
        for labels, cell in (cells or {}).items()
        for label in labels.split()
    }
    rows = tuple(
        tuple(tiles.get(Hex(column, row), Tile()) for column in range(1, width + 1))
        for row in range(1, height + 1)
    )
    return Board((("", Sheet("Test", rows)),))


def make_battlefield(*mechs: Mech, cells: dict[str, str] | None = None, **overrides) -> Battlefield:
    return Battlefield(make_board(cells), mechs, **overrides)


def make_mech(tag: str, label: str, facing: str = "N", chassis: str = "Hunchback", **state) -> Mech:
    """Build a Standard Design. A `tag` that starts with A is on side 0, and any other on side 1."""
    design = next(
        design
        for design in load_standard_designs().values()
        if chassis in (design.chassis, design.name)
    )
    side = int(not tag.startswith("A"))
    return replace(Mech.from_design(tag, design, side, to_hex(label), Facing[facing]), **state)


def replace_activity(unit: Mech, **activity) -> Mech:
    """Return `unit` with the fields in `activity` set for this turn."""
    return replace(unit, activity=replace(unit.activity, **activity))


def to_steps(letters: str) -> tuple[Step, ...]:
    return tuple(map(Step, letters))


def add_criticals(unit: Mech, *hits: str) -> Mech:
    """Return `unit` with critical `hits` from earlier turns, such as `LL:hip` or `RA:upper_arm`."""
    for hit in hits:
        location, part = hit.split(":")
        slots = unit.design.get_slots(Part[part.upper()])
        slot = next(slot for slot in slots if slot[0] == location and slot not in unit.crits)
        unit = replace(unit, crits=(*unit.crits, slot))
    return unit


def strip_armor(unit: Mech, *faces: str) -> Mech:
    """Return `unit` with no armor on `faces`."""
    return replace(unit, armor={**unit.armor, **dict.fromkeys(faces, 0)})


def destroy_locations(unit: Mech, *locations: str) -> Mech:
    """Return `unit` with `locations` destroyed."""
    destroyed = list(map(Location, locations))
    unit = strip_armor(
        unit, *(get_armor_face(location, rear) for location in destroyed for rear in (False, True))
    )
    return replace(unit, structure={**unit.structure, **dict.fromkeys(destroyed, 0)})


def find_weapon(unit: Mech, name: str, location: str | None = None, rear: bool = False) -> int:
    """Return the index of `unit`'s first weapon that matches `name`, `location` and `rear`."""
    return next(
        index
        for index, mount in enumerate(unit.design.weapons)
        if (mount.name, mount.rear) == (name, rear) and location in (None, mount.location)
    )
