"""The order types that a match accepts."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import ClassVar

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.design import Design, SlotId
from rules.hexes import Facing, Hex
from rules.locations import Location
from rules.moves.steps import Move
from scenarios.model.plans import Floor, QueuedMove
from scenarios.model.state import DecisionKind, Pick, Result


@dataclass(frozen=True)
class Order:
    # the decision it answers; None if it is never out of turn
    decision_kind: ClassVar[DecisionKind | None] = None


class HasKeepFlag:
    """An order whose `keep` field sets `Plans.keep_choice`."""

    keep: bool


@dataclass(frozen=True)
class Ready(Order):
    decision_kind = DecisionKind.READY
    entropy: str


@dataclass(frozen=True)
class Bid(Order):
    decision_kind = DecisionKind.BID
    amount: int = field(metadata={"alias": "tons"})


@dataclass(frozen=True)
class DropOut(Order):
    decision_kind = DecisionKind.BID


@dataclass(frozen=True, slots=True)
class Placement:
    design: str
    hex: Hex
    facing: Facing
    # Set only if the force is limited by Battle Value. None means the side's default skill.
    gunnery: int | None = None
    piloting: int | None = None
    pilot: str = ""
    # A design from the host's library. It is added to the `MatchConfig` when the force is revealed.
    brought: Design | None = field(default=None, hash=False)

    def get_skills(self, gunnery: int, piloting: int) -> tuple[int, int]:
        """Return the pilot's Gunnery and Piloting, defaulting to `gunnery` and `piloting`."""
        return (
            gunnery if self.gunnery is None else self.gunnery,
            piloting if self.piloting is None else self.piloting,
        )


@dataclass(frozen=True)
class Deploy(Order):
    """Select and place a side's force, or one player's share of it."""

    decision_kind = DecisionKind.DEPLOY
    placements: tuple[Placement, ...] = ()


@dataclass(frozen=True, slots=True)
class MechPosition:
    mech: str
    hex: Hex
    facing: Facing


@dataclass(frozen=True)
class PlaceMechs(Order):
    """Place one 'Mech when the sides deploy by turns, or several to avoid waiting."""

    decision_kind = DecisionKind.PLACE
    spots: tuple[MechPosition, ...] = ()


@dataclass(frozen=True)
class MakeChoice(Order):
    decision_kind = DecisionKind.CHOOSE
    picks: tuple[Pick, ...] = ()


@dataclass(frozen=True)
class PlaceSmoke(Order):
    decision_kind = DecisionKind.SMOKE
    hexes: tuple[Hex, ...] = ()


@dataclass(frozen=True, slots=True)
class Fault:
    mech: str
    turn: int


@dataclass(frozen=True)
class ChooseFaults(Order):
    decision_kind = DecisionKind.FAULTS
    faults: tuple[Fault, ...] = ()


@dataclass(frozen=True)
class Possess(Order, HasKeepFlag):
    decision_kind = DecisionKind.POSSESS
    mech: str
    keep: bool = False  # in later turns too, until it is immobile, prone or weaponless


@dataclass(frozen=True)
class MoveMech(Order):
    decision_kind = DecisionKind.MOVE
    move: Move


@dataclass(frozen=True)
class PlotMoves(Order):
    """All of a player's moves under sealed movement. An omitted 'Mech stands still."""

    decision_kind = DecisionKind.MOVE
    moves: tuple[QueuedMove, ...] = ()
    leave_attacks: bool = False  # use the suggested attacks this turn


@dataclass(frozen=True)
class DeclareFire(Order):
    """Declare weapon attacks: all of a player's volleys if sealed, or one in book order.

    If sealed, an omitted 'Mech holds fire. In book order, `then` covers only the declaring 'Mech
    and any others that it names.
    """

    decision_kind = DecisionKind.FIRE
    volleys: tuple[Volley, ...] = ()
    then: tuple[PhysicalAttack, ...] | None = None  # this turn's physical attacks; None defers them


@dataclass(frozen=True)
class DeclarePhysical(Order):
    """Like `DeclareFire`, for the Physical Attack Phase."""

    decision_kind = DecisionKind.PHYSICAL
    attacks: tuple[PhysicalAttack, ...] = ()


@dataclass(frozen=True)
class Concede(Order):
    pass


@dataclass(frozen=True)
class ConcedeForCaptain(Concede):
    """A concession by a user whose captain is the computer.

    The bot checks that condition; the engine does not.
    """


@dataclass(frozen=True)
class Leave(Order):
    """Leave a team permanently."""

    heir: int  # the seat that receives the leaving player's 'Mechs


@dataclass(frozen=True)
class PlanAhead(Order):
    """An order that changes only the sender's plans, and is invisible to other players."""


@dataclass(frozen=True)
class SetFloor(PlanAhead):
    floor: Floor | None = None


@dataclass(frozen=True)
class QueueMoves(PlanAhead):
    """Replace the move queue. Empty `moves` cancels it."""

    turn: int
    moves: tuple[QueuedMove, ...] = ()


@dataclass(frozen=True)
class KeepChoice(PlanAhead, HasKeepFlag):
    """Start or stop repeating the latest choice of a special rule."""

    keep: bool


@dataclass(frozen=True)
class Repair(Order):
    """An order that has no seat. `apply_repair` applies it."""


@dataclass(frozen=True)
class SetResult(Repair):
    """End the match with `result`."""

    result: Result


@dataclass(frozen=True)
class CorrectResult(Repair):
    """Replace the result of a finished match."""

    result: Result


@dataclass(frozen=True)
class Rewind(Repair):
    step: int  # the first public order to undo


@dataclass(frozen=True)
class CancelRewind(Rewind):
    """Undo a rewind after which play has not continued. `step` is that rewind's step."""


@dataclass(frozen=True)
class Reseed(Repair):
    """Continue on a new seed after a restore, since players have seen the old seed's next dice."""

    # The digests of sealed secrets that were opened after the backup. They are chosen again.
    disclosed: tuple[str, ...] = ()


@dataclass(frozen=True)
class ReplacePlayer(Repair):
    seat: int
    # The replaced player's Reserves. A replay needs them, and the `MatchConfig` no longer has them.
    reserves: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class AdjustMech(Repair):
    """Change a 'Mech. Values are absolute, not deltas, and None means unchanged."""

    mech: str


@dataclass(frozen=True)
class Reposition(AdjustMech):
    hex: Hex | None = None
    facing: Facing | None = None
    prone: bool | None = None


@dataclass(frozen=True)
class SetDamage(AdjustMech):
    location: Location | None = None
    armor: int | None = None
    rear_armor: int | None = None
    structure: int | None = None
    hit: SlotId | None = None
    mend: SlotId | None = None
    pilot_hits: int | None = None
    unconscious: bool | None = None
    clear_gear: bool = False  # reset jams, spent rockets, Narc pods and MASC wear


@dataclass(frozen=True)
class SetHeat(AdjustMech):
    heat: int
    shut_down: bool | None = None


@dataclass(frozen=True)
class SetAmmo(AdjustMech):
    bin: int
    shots: int
