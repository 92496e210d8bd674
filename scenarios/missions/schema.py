"""The models of a mission file. docs/scenario-reference.md describes each key."""

from enum import StrEnum
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from rules.hexes import Facing
from rules.mech import Ban
from scenarios.definition.spec import OneOrMore, ShorthandSpec, Spec
from scenarios.missions.regions import Region

IT, HERE, DRAW = "it", "here", "draw"
MAX_TURN_COUNT = 100

SmallInt = Annotated[int, Field(ge=-20, le=20)]
IntRange = tuple[Annotated[int, Field(ge=0, le=1000)], Annotated[int, Field(ge=0, le=1000)]]


class Status(StrEnum):
    """What a 'Mech is, or has done this turn."""

    FIELDED = "fielded"
    ON_BOARD = "on the board"
    INTACT = "intact"
    ACTIVE = "active"
    CRIPPLED = "crippled"
    DESTROYED = "destroyed"
    GONE = "gone"
    LEFT = "left"
    LEFT_NORTH = "left north"
    LEFT_SOUTH = "left south"
    LEFT_EAST = "left east"
    LEFT_WEST = "left west"
    PRONE = "prone"
    SHUT_DOWN = "shut down"
    HANDED = "handed"
    MOVED = "moved"
    RAN = "ran"
    JUMPED = "jumped"
    FIRED = "fired"
    HIT = "hit"
    HIT_LAST_TURN = "hit last turn"

    @property
    def includes_destroyed(self) -> bool:
        return self in ("fielded", "destroyed", "gone") or self.startswith("left")


class MechSet(ShorthandSpec):
    """A set of 'Mechs. All keys must hold.

    Only 'Mechs on the board match, unless `is` says otherwise.
    """

    name: str | None = None
    any: tuple[MechSet, ...] = Field((), max_length=10)
    side: str | None = None
    in_: Region | None = Field(None, alias="in")
    is_: OneOrMore[Status] = Field((), alias="is")
    is_not: OneOrMore[Status] = ()
    carrying: str | None = None
    sees: Region | None = None
    except_: MechSet | None = Field(None, alias="except")


class Amount(ShorthandSpec):
    """The sum of all that it names, times `percent`, and then `plus` and `minus`."""

    name: str | None = None  # "turn", "bid", or a choice of a number
    count: MechSet | None = None
    tons: MechSet | None = None
    battle_value: MechSet | None = None
    widest: MechSet | None = None
    markers: str | None = None
    score: str | None = None
    percent: int = Field(100, ge=1, le=10_000)
    plus: int = Field(0, ge=-1_000_000, le=1_000_000)
    minus: Amount | None = None

    @property
    def has_measure(self) -> bool:
        sets = (self.count, self.tons, self.battle_value, self.widest)
        return any((self.name, self.markers, self.score, *sets))


COMPARISONS = ("at_least", "more_than", "at_most", "less_than", "exactly")


class Requirement(Amount):
    """An `if`. The keys of one table must all hold, and a list is any of its tables."""

    at_least: Amount | None = None
    more_than: Amount | None = None
    at_most: Amount | None = None
    less_than: Amount | None = None
    exactly: Amount | None = None
    some: MechSet | None = None
    none: MechSet | None = None
    turn: Amount | None = None
    from_turn: Amount | None = None
    until_turn: Amount | None = None
    any: tuple[Requirement, ...] = Field((), max_length=10)
    all: tuple[Requirement, ...] = Field((), max_length=10)
    not_: Requirement | None = Field(None, alias="not")
    roll: Amount | None = None  # 2D6 target number, rolled only if the other keys hold

    @property
    def comparisons(self) -> list[tuple[str, Amount]]:
        return [(name, other) for name in COMPARISONS if (other := getattr(self, name))]

    @model_validator(mode="after")
    def _validate_comparison(self) -> Self:
        if self.has_measure and not self.comparisons:
            raise ValueError(f"say what it is compared with: {', '.join(COMPARISONS)}")
        if self.comparisons and not self.has_measure:
            raise ValueError(
                "say what is compared: count, tons, battle_value, score, markers or widest"
            )
        if not (self.model_fields_set - {"plus"}):
            raise ValueError("it needs a condition, such as { turn = 3 }")
        return self


class CompassDirection(StrEnum):
    NORTH = "north"
    NORTH_EAST = "north-east"
    SOUTH_EAST = "south-east"
    SOUTH = "south"
    SOUTH_WEST = "south-west"
    NORTH_WEST = "north-west"

    @property
    def facing(self) -> Facing:
        return Facing(list(CompassDirection).index(self))


class Effect(Spec):
    """A `then`. Its keys are applied in the order in which they are declared."""

    to: MechSet | None = None  # overrides the rule's own 'Mech
    message: str | None = Field(None, max_length=200)
    reveal: OneOrMore[str] = ()
    stop: bool = False
    heat: int = Field(0, ge=-50, le=50)
    damage: int = Field(0, ge=0, le=200)
    table: Literal["full", "kick", "punch"] = "full"
    piloting_roll: SmallInt | None = None  # the roll's modifier
    shut_down: bool | None = None
    joins: str | None = None
    commanded_by: str | None = None
    label: str | None = Field(None, min_length=1, max_length=30)
    unlabel: str | None = None
    take: str | None = None
    drop: str | None = None
    place: str | None = None
    at: Region | None = None
    move: CompassDirection | None = None
    spread: CompassDirection | None = None
    hexes: int = Field(1, ge=1, le=100)
    avoiding: Region | None = None
    remove: str | None = None
    score: int = Field(0, ge=-100, le=100)
    side: str | None = None  # the side that scores, if not the 'Mech's own
    arrive: str | None = None
    # Continuous effects, valid only in a rule whose `when` is "always".
    walk: SmallInt = 0
    to_hit: SmallInt = 0
    to_be_hit: SmallInt = 0
    cooling: SmallInt = 0
    ban: OneOrMore[Ban] = ()

    @property
    def specified_keys(self) -> set[str]:
        fields = type(self).model_fields
        return {name for name in fields if getattr(self, name) != fields[name].default}


CONTINUOUS_EFFECT_KEYS = {"walk", "to_hit", "to_be_hit", "cooling", "ban"}
MECH_EFFECT_KEYS = CONTINUOUS_EFFECT_KEYS | {
    *("stop", "heat", "damage", "piloting_roll", "shut_down", "joins", "commanded_by"),
    *("label", "unlabel", "take", "drop"),
}


class Trigger(StrEnum):
    ALWAYS = "always"
    OWN_DEPLOYMENT = "own deployment"
    DEPLOYED = "deployed"
    TURN_START = "turn start"
    MOVEMENT = "movement"
    WEAPONS = "weapon attacks"
    PHYSICAL = "physical attacks"
    HEAT = "heat"
    TURN_END = "turn end"
    ENTERS = "enters"
    ENDS_MOVE = "ends move"
    FALLS = "falls"
    IS_HIT = "is hit"
    IS_DESTROYED = "is destroyed"
    LEAVES = "leaves"

    @property
    def is_mech_event(self) -> bool:
        return list(Trigger).index(self) >= list(Trigger).index(Trigger.ENTERS)


class MissionRule(Spec):
    when: OneOrMore[Trigger] = Field(min_length=1)
    markers: str | None = None  # fire for each of these markers, bound as "here"
    mechs: MechSet | None = None  # fire for each of these 'Mechs, bound as "it"
    if_: Requirement | None = Field(None, alias="if")
    once: Literal["in all", "each"] | None = None
    then: OneOrMore[Effect] = Field(min_length=1, max_length=10)

    @property
    def has_mech_subject(self) -> bool:
        return bool(self.mechs) or all(trigger.is_mech_event for trigger in self.when)


class MissionChoice(Spec):
    side: str
    mechs: int = Field(0, ge=0, le=4)
    of: MechSet | None = None
    hexes: int = Field(0, ge=0, le=20)
    in_: Region | None = Field(None, alias="in")
    turn: IntRange | None = None
    number: IntRange | None = None
    secret: bool = False
    when: Trigger = Trigger.DEPLOYED
    if_: Requirement | None = Field(None, alias="if")

    @model_validator(mode="after")
    def _validate_choice(self) -> Self:
        span = self.turn or self.number
        if not (self.mechs or self.hexes or span):
            raise ValueError("say what is chosen: mechs, hexes, turn or number")
        if (self.mechs and self.hexes) or (self.turn and self.number):
            raise ValueError("choose mechs or hexes, with a turn or a number if you like")
        if span and span[0] > span[1]:
            raise ValueError("give the lower number first, as in [3, 6]")
        if self.when is Trigger.ALWAYS or self.when.is_mech_event:
            raise ValueError("a choice is made at a deployment, or at a point in the turn")
        return self


class MarkerKind(Spec):
    at: Region | None = None
    look: Literal["flag", "crate", "mine", "fire", "smoke"] = "flag"
    height: int = Field(0, ge=0, le=100)  # the height to which it blocks sight


class Goal(Spec):
    """A victory condition, given as any `if`."""

    kind: Literal["if"]
    winner: str  # a side, or "draw"
    if_: Requirement = Field(alias="if")

    def get_side_names(self) -> tuple[str, ...]:
        return () if self.winner == DRAW else (self.winner,)
