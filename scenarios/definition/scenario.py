"""The schema of a scenario file."""

from enum import StrEnum
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from rules.equipment.levels import Level
from rules.equipment.systems import TechBase
from rules.files.text import sanitize_excerpt
from rules.notation import normalize_name
from scenarios.definition.sides import Reinforcement, Side
from scenarios.definition.spec import Spec
from scenarios.definition.victory import EndSettings, RangeCondition, UnitCountCondition
from scenarios.missions.regions import Region
from scenarios.missions.schema import MAX_TURN_COUNT, Goal, MarkerKind, MissionChoice, MissionRule
from scenarios.model.state import DecisionKind
from scenarios.special.base import SpecialRule
from scenarios.special.kinds import AnySpecialRule

MAX_NAME_LENGTH = 50


class MoveOrder(StrEnum):
    BOOK = "book"
    SEALED = "sealed"


class BidUnit(StrEnum):
    TONS = "tons"
    BATTLE_VALUE = "battle value"
    TURNS = "turns"
    NONE = "none"


def _add_goal_kind(data: Any) -> Any:
    return {"kind": "if"} | data if isinstance(data, dict) and "if" in data else data


Victory = Annotated[
    UnitCountCondition | RangeCondition | Goal,
    Field(discriminator="kind"),
    BeforeValidator(_add_goal_kind),
]


class SheetPlacement(Spec):
    letter: str = Field(pattern="^[A-Z]$")
    sheet: str
    row: int = Field(1, ge=1, le=26)  # sheet row, counted from the north
    turned: bool = False  # rotated by 180 degrees


class Scenario(Spec):
    format: Literal[1]
    name: str = Field(min_length=1, max_length=MAX_NAME_LENGTH)
    summary: str = Field(max_length=500)
    # used to tell players whether their pace fits the round
    typical_turns: int = Field(10, ge=1, le=1000)
    board: tuple[SheetPlacement, ...] = Field(min_length=1)
    sides: tuple[Side, Side]  # in deployment order
    special: tuple[Annotated[AnySpecialRule, Field(discriminator="kind")], ...] = ()
    victory: tuple[Victory, ...] = Field((), max_length=10)
    # custom designs, besides the standard ones
    designs: dict[str, dict[str, Any]] = Field(default_factory=dict)
    bid: BidUnit | None = None  # None means tons
    fair_bid: int | None = Field(None, ge=1, le=1_000_000)  # the break-even bid in computer play
    turns: int | None = Field(None, ge=1, le=MAX_TURN_COUNT)
    deployment: Literal["in order", "secret", "by turns"] = "in order"
    movement: MoveOrder | None = None  # a challenge or a round can override it
    rules_level: Level = Level.INTRODUCTORY
    year: int | None = Field(None, ge=2400, le=9999)  # the latest allowed design year
    tech_base: TechBase | None = None
    library: bool = False  # whether a side with no list of designs may use the host's library
    guided: bool = False  # whether the panels explain each idea when it first matters
    places: dict[str, Region] = Field(default_factory=dict, max_length=20)
    markers: dict[str, MarkerKind] = Field(default_factory=dict, max_length=10)
    choices: dict[str, MissionChoice] = Field(default_factory=dict, max_length=10)
    rules: tuple[MissionRule, ...] = Field((), max_length=30)
    ahead: tuple[Annotated[Goal, BeforeValidator(_add_goal_kind)], ...] = Field((), max_length=10)

    @model_validator(mode="after")
    def _clear_explicit_defaults(self) -> Self:
        """Reset `bid` and `turns` to None if they hold their documented defaults.

        Setting either makes the scenario a mission. Stored scenarios skip validation, so their
        behaviour is unchanged. A file with no `victory` can only be a mission, and keeps the key
        that makes it one.
        """
        defaults = {"bid": BidUnit.TONS, "turns": MAX_TURN_COUNT}
        explicit_keys = [key for key, default in defaults.items() if getattr(self, key) == default]
        unset = self.model_copy(update=dict.fromkeys(explicit_keys))
        return unset if explicit_keys and (unset.victory or unset.is_mission) else self

    @model_validator(mode="after")
    def _validate_consistency(self) -> Self:
        names = [side.name for side in self.sides]
        if (
            normalize_name(names[0]) == normalize_name(names[1])
            or self.sides[0].tag == self.sides[1].tag
        ):
            raise ValueError("sides: each needs a name and a tag of its own")
        bid_for_count = sum(side.bid_for for side in self.sides)
        if self.bid is BidUnit.NONE and bid_for_count:
            raise ValueError("sides: with no bid, neither can have bid_for = true")
        if self.bid is not BidUnit.NONE and bid_for_count != 1:
            raise ValueError('sides: exactly one must have bid_for = true, unless bid = "none"')
        if not (self.victory or self.is_mission):
            raise ValueError("victory: list at least 1")
        if len({entry.letter for entry in self.board}) < len(self.board):
            raise ValueError("board: each sheet needs a letter of its own")
        if len({rule.kind for rule in self.special}) < len(self.special):
            raise ValueError("special: list each kind of rule once")
        limit_field = self.bid_unit.replace(" ", "_")
        if getattr(self.sides[self.bid_side].force, limit_field, None) is not None:
            raise ValueError(
                f"sides.{self.bid_side}.force.{limit_field}: the Winning Bid sets this limit"
            )
        names_by_path = {
            f"special.{index}": rule.get_side_names() for index, rule in enumerate(self.special)
        }
        names_by_path |= {
            f"victory.{index}": condition.get_side_names()
            for index, condition in enumerate(self.victory)
        }
        for entry, mentioned in names_by_path.items():
            if unknown := [name for name in mentioned if name not in names]:
                sides = " and ".join(names)
                raise ValueError(
                    f"{entry}: {sanitize_excerpt(unknown[0])!r} is not a side; they are {sides}"
                )
        return self

    def get_side_index(self, name: str) -> int:
        return [side.name for side in self.sides].index(name)

    def get_side(self, name: str) -> Side:
        return self.sides[self.get_side_index(name)]

    @property
    def bid_side(self) -> int:
        return int(self.sides[1].bid_for)

    @property
    def bid_unit(self) -> BidUnit:
        return self.bid or BidUnit.TONS

    @property
    def has_bid(self) -> bool:
        return self.bid is not BidUnit.NONE

    @property
    def is_mission(self) -> bool:
        """Whether it uses features beyond special rules and count or range conditions."""
        sides = (side.reinforcements or side.mechs for side in self.sides)
        goals = (isinstance(condition, Goal) for condition in self.victory)
        parts = (self.bid, self.turns, self.places, self.markers, self.choices, self.rules)
        return any((*parts, *sides, *goals, self.deployment != "in order"))

    @property
    def end_settings(self) -> EndSettings:
        if self.is_mission:  # stalemate detection cannot analyze a mission's rules
            turn_limit = self.turns or MAX_TURN_COUNT
            return EndSettings(turn_limit=turn_limit, elimination=True, stalemate=False)
        return EndSettings(turn_limit=None, elimination=False, stalemate=True)

    @property
    def conditions(self) -> list[UnitCountCondition | RangeCondition]:
        return [condition for condition in self.victory if not isinstance(condition, Goal)]

    @property
    def deployment_groups(self) -> list[tuple[str, Side]]:
        """The field path and `Side` of each initial deployment and each reinforcement."""
        groups = []
        for index, side in enumerate(self.sides):
            groups.append((f"sides.{index}", side))
            for number, reinforcement in enumerate(side.reinforcements):
                groups.append(
                    (
                        f"sides.{index}.reinforcements.{number}",
                        side.apply_reinforcement(reinforcement),
                    )
                )
        return groups

    def get_reinforcement(self, name: str) -> tuple[int, Reinforcement]:
        """Return the side index and the reinforcement called `name`."""
        sides = enumerate(self.sides)
        return next(
            (index, reinforcement)
            for index, side in sides
            for reinforcement in side.reinforcements
            if reinforcement.name == name
        )

    def find_rule_for_decision(self, decision_kind: DecisionKind) -> SpecialRule | None:
        return next((rule for rule in self.special if rule.decision_kind is decision_kind), None)

    def find_rule[R: SpecialRule](self, rule_type: type[R]) -> R | None:
        return next((rule for rule in self.special if isinstance(rule, rule_type)), None)
