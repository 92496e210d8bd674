"""A player's secret advance decisions, which let the match proceed without them."""

from dataclasses import dataclass, field

from rules.attacks.physical_plan import PhysicalAttack
from rules.hexes import Facing, Hex
from rules.moves.steps import Move


@dataclass(frozen=True, slots=True)
class Floor:
    """An automatic bid: undercut by the minimum decrement, down to `tons`."""

    amount: int = field(metadata={"alias": "tons"})
    opening: int | None = None  # the first bid, if this player is the opener
    then_drop_out: bool = True  # if False, ask the player at the floor


@dataclass(frozen=True, slots=True)
class QueuedMove:
    move: Move
    origin: Hex  # the steps are valid only from this hex and facing
    facing: Facing
    unless_within: int = 0  # cancel if an enemy ended its move within this range of the destination


@dataclass(frozen=True, slots=True)
class Plans:
    floor: Floor | None = None
    queue: tuple[QueuedMove, ...] = ()
    queue_turn: int = 0  # the turn whose Movement Phase the queue is for
    # Repeat the latest choice of a special rule each turn; see `SpecialRule.is_keepable`.
    keep_choice: bool = field(default=False, metadata={"alias": "keep_possessing"})
    physicals: tuple[PhysicalAttack, ...] = ()
    physicals_turn: int = 0  # the turn that `physicals` applies to, even if it is empty
    notice: str = ""  # why a plan was just cancelled
    attacks_left_turn: int = 0  # the turn that uses the suggested attacks


NO_PLANS = Plans()
