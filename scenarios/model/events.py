"""Match-level events. Like the battle events in `rules.events`, all are public.

In the Ready, coin flip and bidding events, `seat` and `opener` hold teams.
"""

from dataclasses import dataclass, field

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.events import Check, Event, MechEvent
from rules.hexes import Hex
from scenarios.model.secret import Secret
from scenarios.model.state import Commitment, Phase, Pick, Result


@dataclass(frozen=True)
class PhaseBegan(Event):
    turn: int
    phase: Phase


@dataclass(frozen=True)
class Readied(Event):
    seat: int
    entropy: str


@dataclass(frozen=True)
class CoinFlipped(Event):
    opener: int


@dataclass(frozen=True)
class BidPlaced(Event):
    seat: int
    amount: int = field(metadata={"alias": "tons"})


@dataclass(frozen=True)
class DroppedOut(Event):
    seat: int
    forced: bool  # no legal bid was left
    winning_bid: int


@dataclass(frozen=True)
class Deployed(Event):
    side: int
    mechs: tuple[str, ...]


@dataclass(frozen=True)
class SmokePlaced(Event):
    hexes: tuple[Hex, ...]


@dataclass(frozen=True)
class SmokeDrifted(Event):
    hexes: tuple[Hex, ...]
    gone: int


@dataclass(frozen=True)
class Possessed(MechEvent):
    side: int


@dataclass(frozen=True)
class FaultRevealed(MechEvent):
    turn: int
    heat: int  # 0 if the 'Mech was destroyed first, or the match ended


@dataclass(frozen=True)
class VolleyDeclared(Event):
    """A volley declared in book order, where declarations are public immediately."""

    volley: Volley


@dataclass(frozen=True)
class PhysicalDeclared(Event):
    physical: PhysicalAttack


@dataclass(frozen=True)
class AttackReplaced(Event):
    """A sealed attack was replaced because an earlier attack made it illegal."""

    declared: PhysicalAttack
    instead: PhysicalAttack


@dataclass(frozen=True)
class MoveBlocked(MechEvent):
    """An earlier move made a plotted move illegal. The events of its legal part follow."""

    ram: str | None  # the target of its charge or death from above


@dataclass(frozen=True)
class MechOwnersAssigned(Event):
    owners: tuple[tuple[str, int], ...]  # (tag, seat) pairs


@dataclass(frozen=True)
class PlayerLeft(Event):
    seat: int
    heir: int


@dataclass(frozen=True)
class SecretSealed(Event):
    seal: Commitment


@dataclass(frozen=True)
class SecretOpened(Event):
    secret: Secret


@dataclass(frozen=True)
class DiceRolled(Event):
    """All dice of one order, as (sides, face) pairs, for verification against the seed."""

    first: int
    dice: tuple[tuple[int, int], ...]


@dataclass(frozen=True)
class Rewound(Event):
    seat: int | None  # the seat that undid an order; None for an organizer
    both: bool = False  # all players' plans were dropped
    # For a rewind to a checkpoint within an order: the number of that order's events retained.
    retained_event_count: int | None = field(default=None, metadata={"alias": "events_kept"})


@dataclass(frozen=True)
class Reopened(Event):
    seed_hash: str  # of the new seed; both players add entropy again


@dataclass(frozen=True)
class Reseeded(Event):
    """A live match has a new seed, to which both players add entropy again."""

    seed_hash: str
    previous_hash: str


@dataclass(frozen=True)
class SeedRevealed(Event):
    """A seed from before a `Reseeded`, published when the match ends."""

    seed: str


@dataclass(frozen=True)
class Adjusted(Event):
    """An organizer adjusted a 'Mech. The order holds the changed values."""

    mech: str
    declarations_cancelled: bool


@dataclass(frozen=True)
class PlayerReplaced(Event):
    seat: int


@dataclass(frozen=True)
class ResultCorrected(Event):
    result: Result


@dataclass(frozen=True)
class MatchEnded(Event):
    result: Result
    seed: str


@dataclass(frozen=True)
class ForceRevealed(Event):
    """A secretly chosen force was revealed, and will be deployed by turns."""

    side: int
    mechs: tuple[str, ...]


@dataclass(frozen=True)
class MechsPlaced(Event):
    side: int
    mechs: tuple[str, ...]


@dataclass(frozen=True)
class Picked(Event):
    pick: Pick
    was_sealed: bool


@dataclass(frozen=True)
class ChanceRolled(Event):
    """A mission rule's roll. `mech` or `hex` identifies its subject, if any."""

    rule: int
    check: Check
    mech: str | None
    hex: Hex | None


@dataclass(frozen=True)
class RuleEffectApplied(MechEvent):
    """A mission rule applied an effect to a 'Mech. `effect` is its key in the file."""

    rule: int
    effect: str
    value: int | str


@dataclass(frozen=True)
class MarkerChanged(Event):
    """A marker changed. `origin` is None if it was placed, and `hex` if it was removed."""

    name: str
    origin: Hex | None
    hex: Hex | None


@dataclass(frozen=True)
class Scored(Event):
    side: int
    points: int
    total: int


@dataclass(frozen=True)
class Announced(Event):
    text: str


@dataclass(frozen=True)
class RulesStopped(Event):
    """The mission's rules exhausted the work budget of one order."""


@dataclass(frozen=True)
class MarkerLimitReached(Event):
    """A rule could not place a marker, because `limit` markers already exist."""

    limit: int
