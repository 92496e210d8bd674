"""A test driver that submits orders to the engine and can edit 'Mechs directly."""

from dataclasses import replace
from itertools import chain, cycle

from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Shot, Volley
from rules.board import Board
from rules.dice import Dice
from rules.hexes import Facing
from rules.mech import Blow, Mode
from rules.moves.steps import Move
from scenarios.definition.match_config import AttackOrder
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.match_engine import apply_order, create_match, rewind_match
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import (
    Bid,
    ChooseFaults,
    DeclareFire,
    DeclarePhysical,
    Deploy,
    DropOut,
    Fault,
    MoveMech,
    Placement,
    PlaceSmoke,
    Possess,
    Ready,
)
from scenarios.model.state import DecisionKind
from scenarios.phases.deployment import get_deployment_hexes
from tests.rules.helpers import capture_rejection, make_board, make_mech, to_hex, to_steps

# Seats. They are the reverse of the side indexes, so that confusing the two fails a test.
ATTACKERS = HUNTERS = 0
BEAST = WATCHERS = 1
SEED = "a seed"


class DeterministicDice(Dice):
    """Dice that roll the 2D6 `totals`, then alternate 10 and 11. A single die rolls 1."""

    def __init__(self, *totals: int) -> None:
        self._totals = chain(totals, cycle((10, 11)))

    def roll_2d6(self) -> int:
        return next(self._totals)

    def roll_die(self, sides: int = 6) -> int:
        return 1


def create_config(key: str, cells: dict[str, str] | None = None, book: bool = False):
    """Return the built-in scenario `key` on two flat sheets.

    `cells` overrides terrain, keyed by full-board hex numbers.
    """
    full_sheet = make_board(cells, 32, 17).sheets[0][1]
    west = replace(full_sheet, rows=tuple(row[:16] for row in full_sheet.rows))
    east = replace(full_sheet, rows=tuple(row[16:] for row in full_sheet.rows))
    return replace(
        load_built_in_scenarios()[key],
        board=Board((("W", west), ("E", east))),
        attack_order=AttackOrder.BOOK if book else AttackOrder.SEALED,
    )


class MatchDriver:
    def __init__(self, config, scripted_dice: bool = True) -> None:
        self.match, self.scripted_dice = create_match(config, SEED), scripted_dice
        self.events = []

    @property
    def state(self):
        return self.match.state

    @property
    def pending_decisions(self) -> list[tuple[int, DecisionKind]]:
        return [
            (decision.seat, decision.kind) for decision in self.match.get_view().pending_decisions
        ]

    @property
    def view(self):
        """The view of the first player with a pending decision."""
        return self.match.get_view(self.pending_decisions[0][0])

    def __getitem__(self, tag: str):
        return self.match.get_view().battlefield[tag]

    def get_plans(self, seat: int):
        return self.match.get_view(seat).plans

    def list_events(self, event_type):
        return [event for event in self.events if isinstance(event, event_type)]

    def submit_order(
        self, order, seat: int | None = None, rolls=(), decision_id: int | None = None
    ):
        seat = self.view.seat if seat is None else seat
        dice = DeterministicDice(*rolls) if self.scripted_dice else None
        return self._record_outcome(apply_order(self.match, seat, order, decision_id, dice))

    def rewind_match(self, earlier, seat: int, drop_all_plans: bool = False):
        return self._record_outcome(rewind_match(self.match, earlier, seat, drop_all_plans))

    def _record_outcome(self, outcome):
        self.match = outcome.match
        self.events += outcome.events
        return outcome

    def get_rejection_reason(
        self, order, seat: int | None = None, decision_id: int | None = None
    ) -> str:
        return capture_rejection(self.submit_order, order, seat, decision_id=decision_id)

    def set_mechs(self, *mechs) -> None:
        battlefield = self.match.get_view().battlefield
        for changed in mechs:
            battlefield = battlefield.replace_mech(changed)
        self.match = replace(self.match, state=replace(self.state, mechs=battlefield.mechs))

    def update_mech(self, tag: str, **changes) -> None:
        self.set_mechs(replace(self[tag], **changes))

    def play_defaults_until(self, predicate) -> MatchDriver:
        """Play default orders until `predicate` returns true or the match ends."""
        for _ in range(300):
            if self.state.result or predicate():
                return self
            self.submit_order(create_default_order(self.view, "entropy"))
        raise AssertionError("The match did not reach the expected state.")

    def play_until(self, decision_kind: DecisionKind, seat: int | None = None) -> MatchDriver:
        def is_pending():
            return any(
                pending_kind is decision_kind and seat in (None, pending_seat)
                for pending_seat, pending_kind in self.pending_decisions
            )

        assert not self.play_defaults_until(is_pending).state.result
        return self

    def end_turn(self) -> MatchDriver:
        turn = self.state.turn
        return self.play_defaults_until(lambda: self.state.turn > turn)


def start_bidding(config, scripted_dice: bool = True) -> MatchDriver:
    """Return a match in which both players are ready. With `scripted_dice`, seat 0 opens."""
    driver = MatchDriver(config, scripted_dice)
    driver.submit_order(Ready("111"), 0)
    driver.submit_order(Ready("222"), 1)
    return driver


def start_deployment(config, bid: int = 200, scripted_dice: bool = True) -> MatchDriver:
    driver = start_bidding(config, scripted_dice)
    if driver.view.seat != ATTACKERS:
        driver.submit_order(Bid(bid + 5))
    driver.submit_order(Bid(bid))
    if not driver.state.team_by_side:
        driver.submit_order(DropOut())
    return driver


def create_deploy_order(view, *designs: str) -> Deploy:
    """Return an order that deploys `designs` in the first hexes of the zone."""
    pairs = zip(designs, sorted(get_deployment_hexes(view)), strict=False)
    return Deploy(tuple(Placement(design, hex, Facing.N) for design, hex in pairs))


def create_unit(tag: str, hex_label: str, facing: str = "N", chassis: str = "Hunchback", **state):
    side = int(tag[0] in "AH")
    return make_mech(
        tag, hex_label, facing, chassis, side=side, controller=side, gunnery=2, **state
    )


def _replace_mechs(driver: MatchDriver, mechs) -> MatchDriver:
    driver.match = replace(driver.match, state=replace(driver.state, mechs=tuple(mechs)))
    return driver


def create_beast_match(
    *attackers, beast: str = "0508", facing: str = "N", **options
) -> MatchDriver:
    """Return a match on turn 1, before the Beast picks a 'Mech to possess."""
    driver = start_deployment(create_config("shiny-beast", **options)).play_until(
        DecisionKind.DEPLOY, ATTACKERS
    )
    driver.submit_order(create_deploy_order(driver.view, *["Locust LCT-1V"] * len(attackers)))
    placed = replace(driver["B1"], hex=to_hex(beast), facing=Facing[facing])
    return _replace_mechs(driver, (placed, *attackers))


def create_possessed_match(*attackers, **options) -> MatchDriver:
    """Return a match in which the Beast has possessed A1 and moves first."""
    driver = create_beast_match(*attackers, **options)
    driver.submit_order(Possess("A1"))
    return driver


def create_match_before_faults(
    *mechs, smoke: str = "0117 0217 0317", scripted_dice: bool = True, **options
) -> MatchDriver:
    driver = start_deployment(
        create_config("spread-out", **options), scripted_dice=scripted_dice
    ).play_until(DecisionKind.SMOKE)
    driver.submit_order(PlaceSmoke(tuple(map(to_hex, smoke.split()))))
    return _replace_mechs(driver.play_until(DecisionKind.FAULTS), mechs)


def create_spread_match(
    *mechs, faults=(("W1", 90), ("W2", 90)), rolls=(), **options
) -> MatchDriver:
    """Return Spread out on turn 1. The Watchers move first, unless `rolls` changes that."""
    driver = create_match_before_faults(*mechs, **options)
    driver.submit_order(ChooseFaults(tuple(Fault(*fault) for fault in faults)), rolls=rolls)
    return driver


def create_distant_mechs():
    """Return two Watchers and a Hunter that is out of their range."""
    return create_unit("W1", "0508"), create_unit("W2", "0708"), create_unit("H1", "3008")


def create_adjacent_mechs():
    """Return two Watchers and two Hunters, each adjacent to and facing an enemy."""
    watchers = create_unit("W1", "0508", "N"), create_unit("W2", "0908", "N")
    return *watchers, create_unit("H1", "0507", "S"), create_unit("H2", "0907", "S")


def create_move_order(tag: str, letters: str = "", **options) -> MoveMech:
    return MoveMech(Move(tag, steps=to_steps(letters), **options))


def create_jump_order(tag: str, destination: str) -> MoveMech:
    return MoveMech(Move(tag, Mode.JUMP, landing=to_hex(destination)))


def create_fire_order(tag: str, target: str, *weapons: int, then=None) -> DeclareFire:
    return DeclareFire((Volley(tag, tuple(Shot(index, target) for index in weapons)),), then)


def create_physical_order(tag: str, blow: Blow, target: str) -> DeclarePhysical:
    return DeclarePhysical((PhysicalAttack(tag, blow, target),))
