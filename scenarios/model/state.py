"""The public state of a match. Every field may be shown to anyone."""

from dataclasses import dataclass, field
from enum import StrEnum

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.battlefield import SightBlock
from rules.hexes import Hex
from rules.mech import Mech

# For a match with one player per side. `scenarios.teams.seating` defines seats, teams and sides.
SEATS = (0, 1)


class Phase(StrEnum):
    READY = "ready"
    BIDDING = "bidding"
    DEPLOYMENT = "deployment"
    START = "start of turn"
    INITIATIVE = "initiative"
    MOVEMENT = "movement"
    WEAPONS = "weapon attacks"
    PHYSICAL = "physical attacks"
    HEAT = "heat"
    END = "end"
    OVER = "over"


class DecisionKind(StrEnum):
    """A kind of decision."""

    READY = "ready"
    BID = "bid"
    DEPLOY = "deploy"
    SMOKE = "smoke"
    FAULTS = "faults"
    POSSESS = "possess"
    MOVE = "move"
    FIRE = "fire"
    PHYSICAL = "physical"
    PLACE = "place"  # place revealed 'Mechs, when the sides deploy by turns
    CHOOSE = "choose"  # one of a mission's choices


@dataclass(frozen=True, slots=True)
class Decision:
    """A decision required of one player. Simultaneous decisions share an `id`."""

    seat: int
    kind: DecisionKind = field(metadata={"alias": "ask"})
    mechs: tuple[str, ...] = ()  # tags of the 'Mechs that it may apply to
    answered: bool = False  # submitted, and waiting for the other players
    id: int = 0


@dataclass(frozen=True, slots=True)
class BidRecord:
    team: int = field(metadata={"alias": "seat"})  # the team
    amount: int = field(metadata={"alias": "tons"})


@dataclass(frozen=True, slots=True)
class Commitment:
    """The public commitment to a secret: its seat, decision kind and hash."""

    seat: int
    decision_kind: DecisionKind = field(metadata={"alias": "ask"})
    digest: str


@dataclass(frozen=True, slots=True)
class LineOfFire:
    origin: Hex
    target: Hex
    side: int
    hit: bool


class Ruling(StrEnum):
    """How a match ended, if it was not won in play."""

    DECIDED = "decided"  # awarded to one player by an organizer
    REPORTED = "reported"  # reported by the players after a tabletop game
    DRAW = "draw"
    DOUBLE_LOSS = "double loss"
    VOID = "void"  # counts as never played
    STALEMATE = "stalemate"  # a draw because neither side can win
    LEVEL = "level"  # a draw under the scenario's own rules
    REPORTED_DRAW = "reported draw"  # reported by the players after a tabletop game


DRAWS = (Ruling.DRAW, Ruling.STALEMATE, Ruling.LEVEL, Ruling.REPORTED_DRAW)


@dataclass(frozen=True, slots=True)
class Result:
    winner: int | None  # a team; None only with a ruling
    condition: int | None = None  # index of the victory condition met; None for a concession
    ruling: Ruling | None = None
    # The sides and the bid of a reported tabletop game.
    # the team of each side
    team_by_side: tuple[int, ...] = field(default=(), metadata={"alias": "seats"})
    bid: int | None = None


@dataclass(frozen=True, slots=True)
class Counters:
    """Monotonic counters. A rewind does not decrease them."""

    decisions: int = 0
    dice: int = 0
    secrets: int = 0
    secret_tests: tuple[int, ...] = (0, 0)  # by team: how often play was tested against its secrets


@dataclass(frozen=True, slots=True)
class Marker:
    name: str
    hex: Hex  # if carried, the hex where it was picked up
    carrier: str | None = None


@dataclass(frozen=True, slots=True)
class Pick:
    """One selection: a 'Mech, a hex or a number, or a 'Mech or hex with a number."""

    choice: str
    mech: str | None = None
    hex: Hex | None = None
    number: int | None = None


@dataclass(frozen=True, slots=True)
class MissionState:
    """The state of a mission's rules."""

    scores: tuple[int, int] = (0, 0)  # by side
    markers: tuple[Marker, ...] = ()
    labels: tuple[tuple[str, str], ...] = ()  # (label, tag) pairs
    asked: tuple[str, ...] = ()  # names of the pending choices
    picks: tuple[Pick, ...] = ()  # public or revealed picks
    sealed: tuple[tuple[str, str], ...] = ()  # (choice name, digest) of each hidden pick
    due: tuple[str, ...] = ()  # reinforcements waiting to be placed
    arrived: tuple[str, ...] = ()
    fired: tuple[tuple[int, str], ...] = ()  # (rule index, subject) for rules that act once
    hit: tuple[tuple[str, int], ...] = ()  # (tag, turn) for 'Mechs hit in this turn or the last
    lent: tuple[str, ...] = ()  # 'Mechs that the other side commands until the turn ends


@dataclass(frozen=True, slots=True)
class SmokeState:
    is_placed: bool = False
    clouds: tuple[Hex, ...] = ()


@dataclass(frozen=True, slots=True)
class CoolingFaultState:
    revealed_tags: tuple[str, ...] = ()  # 'Mechs whose fault has been revealed


@dataclass(frozen=True, slots=True)
class PossessionState:
    """The latest choice. `Mech.controller` shows whether it is still in effect."""

    tag: str | None = None
    turn: int = 0


@dataclass(frozen=True, slots=True)
class PublicState:
    seed_hash: str
    phase: Phase = Phase.READY
    turn: int = 0
    decisions: tuple[Decision, ...] = ()
    counters: Counters = Counters()
    entropy: tuple[str, str] = ("", "")  # by team, added with Ready
    opener: int = 0
    bids: tuple[BidRecord, ...] = ()
    team_by_side: tuple[int, ...] = field(
        default=(), metadata={"alias": "seats"}
    )  # the team of each side, once the bidding is over
    deployed: int = 0  # the number of sides that have deployed
    mechs: tuple[Mech, ...] = ()
    # Those of all scenario rules; see `MatchContext.refresh_sight_blocks`.
    sight_blocks: tuple[SightBlock, ...] = field(default=(), metadata={"alias": "screens"})
    limbs: tuple[Hex, ...] = ()
    initiative: int = 0  # the side that won it
    pending_sides: tuple[int, ...] = field(
        default=(), metadata={"alias": "rota"}
    )  # the sides still to act in this loser-then-winner pair
    declared: tuple[str, ...] = ()  # 'Mechs that have declared in this phase, in book order
    volleys: tuple[Volley, ...] = ()
    physicals: tuple[PhysicalAttack, ...] = ()
    lines_of_fire: tuple[LineOfFire, ...] = ()  # of the latest volleys; cleared by a move
    seals: tuple[Commitment, ...] = ()
    result: Result | None = None
    waiting: tuple[Mech, ...] = ()  # revealed but not yet placed
    # One field for each kind of `ScenarioRule`.
    smoke: SmokeState = SmokeState()
    cooling_faults: CoolingFaultState = CoolingFaultState()
    possession: PossessionState = PossessionState()
    mission: MissionState = MissionState()
    owners: tuple[tuple[str, int], ...] = ()  # (tag, seat) pairs, in a team match
    left: tuple[tuple[int, int], ...] = ()  # (seat that left, seat that received its 'Mechs)
