"""Fuzz matches with plans, rewinds and invalid orders, checking invariants after each."""

from collections import Counter
from dataclasses import replace
from random import Random

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options
from rules.attacks.weapon_plan import Shot, Volley
from rules.board import Board
from rules.errors import IllegalOrder
from rules.files.sheet import read_sheet
from rules.hexes import FACINGS, Hex
from rules.locations import HitTable, Location
from rules.mech import Blow, Club, Mode
from rules.moves.steps import Move, Step
from scenarios.definition.match_config import AttackOrder
from scenarios.definition.sides import AnywhereZone
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import validate_order
from scenarios.engine.match_engine import apply_order, create_match, rewind_match
from scenarios.files.library import load_built_in_scenarios
from scenarios.model import orders
from scenarios.model.plans import Floor, QueuedMove
from scenarios.model.state import SEATS, Decision, DecisionKind, Phase, Pick
from scenarios.phases.attacks import preview_volleys
from scenarios.phases.bidding import get_min_bid
from scenarios.plans import queues
from scenarios.serialization import storage
from scenarios.suggestions.attacks import suggest_physical, suggest_volley
from tests.scenarios.audit import check_dice, check_hashes
from tests.scenarios.random_play import generate_random_order

FINAL_DECISION_KINDS = (DecisionKind.READY, DecisionKind.CHOOSE)  # cannot be changed once answered
CELLS = [*"." * 10, "r", "w", "w", "W", ".1", ".1", "w1", ".2", ".3", ".5", "~1", "~1", "~2", "~3"]


def create_fuzz_config(key: str, attack_order: AttackOrder, small_board: bool, rng):
    """Return the built-in scenario `key`, optionally on a small board of random terrain."""
    config = replace(load_built_in_scenarios()[key], attack_order=attack_order)
    if not small_board:
        return config
    rows = (" ".join(rng.choices(CELLS, k=8)) for _ in range(7))
    board = Board((("C", read_sheet("\n".join(["Cramped", *rows]))),))
    zone = {"zone": AnywhereZone(kind="anywhere")}
    sides = tuple(side.model_copy(update=zone) for side in config.scenario.sides)
    return replace(
        config, board=board, scenario=config.scenario.model_copy(update={"sides": sides})
    )


class OrderFuzzer:
    """Plays a random match. `check_probability` is the chance of running each slow check."""

    def __init__(self, config, seed: int, check_probability: float = 1.0) -> None:
        self.config, self.seed, self.check_probability, self.rng = (
            config,
            seed,
            check_probability,
            Random(seed),
        )
        self.history = [create_match(config, str(seed))]
        self.steps = []  # functions that map the history so far to an outcome
        self.events_by_step = []
        self.counts = Counter()

    @property
    def match(self):
        return self.history[-1]

    def play_match(self, turns: int) -> None:
        while not self.match.state.result and self.match.state.turn <= turns:
            self._play_step()
        self.counts["won" if self.match.state.result else "conceded at the cap"] += 1
        self.counts["turns"] += min(turns, self.match.state.turn)
        if not self.match.state.result:
            self._submit_order(0, orders.Concede())
        events = [event for step_events in self.events_by_step for event in step_events]
        check_hashes(events)
        check_dice(events)
        self.counts.update(type(event).__name__ for event in events)
        if self.rng.random() < self.check_probability:
            self._check_replay()

    def _play_step(self) -> None:
        rng, match = self.rng, self.match
        roll, random_view = rng.random(), match.get_view(rng.choice(SEATS))
        history_index = max(0, len(self.history) - 1 - rng.choice((1, 1, 2, 3, 8, 20)))
        if roll < 0.02 and self.history[history_index].state.phase is not Phase.READY:
            drop_all_plans = rng.random() < 0.3
            self._run_step(
                lambda history: rewind_match(
                    history[-1], history[history_index], random_view.seat, drop_all_plans
                )
            )
        elif roll < 0.12 and (plan := generate_plan(random_view, rng)):
            self._submit_plan(random_view.seat, plan)
        elif roll < 0.5:
            self._try_order(
                rng.choice((*SEATS, random_view.seat, None)),
                generate_arbitrary_order(random_view, rng),
            )
        elif (
            random_view.decision
            and random_view.decision.answered
            and random_view.decision.kind not in FINAL_DECISION_KINDS
        ):
            self._submit_order(
                random_view.seat, self._choose_order(random_view), random_view.decision.id
            )
            assert self.match.state.decisions == match.state.decisions
        else:
            view = match.get_view(rng.choice(match.get_view().pending_decisions).seat)
            self._submit_order(view.seat, self._choose_order(view), view.decision.id)

    def _choose_order(self, view):
        rng, default = self.rng, create_default_order(view, str(self.seed))
        validate_order(view, default)
        if rng.random() < self.check_probability:
            check_suggestions(view)
        order = default if rng.random() < 0.05 else generate_random_order(view, rng)
        if isinstance(order, orders.Possess):
            return replace(order, keep=rng.random() < 0.5)
        if isinstance(order, orders.DeclareFire) and rng.random() < 0.4:
            return replace(order, then=generate_blows(view, order, rng))
        return order

    def _submit_plan(self, seat, plan) -> None:
        before = self.match
        outcome = self._submit_order(seat, plan)
        if not outcome.planned_orders:
            assert (outcome.events, outcome.match.get_view(1 - seat)) == (
                (),
                before.get_view(1 - seat),
            )

    def _try_order(self, seat, order) -> None:
        """Submit `order`, which is probably illegal. If it is legal, it takes effect."""
        stored = self.rng.random() < self.check_probability and storage.dump_snapshot(self.match)
        try:
            self._submit_order(seat, order)
        except IllegalOrder as error:
            self.counts["refused"] += 1
            assert str(error).endswith((".", "?")), error
            assert not stored or stored == storage.dump_snapshot(self.match)
            # `validate_order` must reject it too, or previews would have accepted it.
            try:
                validate_order(self.match.get_view(seat), order)
            except IllegalOrder:
                return
            raise

    def _submit_order(self, seat, order, decision_id=None):
        assert storage.load_order(storage.dump_order(order)) == order
        return self._run_step(lambda history: apply_order(history[-1], seat, order, decision_id))

    def _run_step(self, step):
        outcome = step(self.history)
        check_state(self.match, outcome.match)
        if self.rng.random() < self.check_probability:
            blob = storage.dump_snapshot(outcome.match)
            assert storage.load_snapshot(self.config, blob) == outcome.match
            assert storage.load_events(storage.dump_events(outcome.events)) == [*outcome.events]
        self.history.append(outcome.match)
        self.steps.append(step)
        self.events_by_step.append(outcome.events)
        self.counts.update({"orders": 1, "played by plans": len(outcome.planned_orders)})
        return outcome

    def _check_replay(self) -> None:
        history = [create_match(self.config, str(self.seed))]
        for step, step_events in zip(self.steps, self.events_by_step, strict=True):
            outcome = step(history)
            assert outcome.events == step_events
            history.append(outcome.match)
        assert history[-1] == self.match


def check_state(before, after) -> None:
    view, old, new = after.get_view(), before.state.counters, after.state.counters
    assert bool(view.pending_decisions) != bool(after.state.result)
    assert new.decisions >= old.decisions
    assert new.dice >= old.dice
    assert new.secrets >= old.secrets
    assert after.state.seals == tuple(secret.commitment for secret in after.private_state.secrets)
    occupied_hexes = [mech.hex for mech in view.battlefield.survivors if not mech.airborne]
    assert len(set(occupied_hexes)) == len(occupied_hexes)
    assert all(hex in view.board for hex in occupied_hexes)


def check_suggestions(view) -> None:
    decision_kind, battlefield = view.decision.kind, view.battlefield
    for mech in (
        battlefield[tag]
        for tag in view.decision.mechs
        if decision_kind in (DecisionKind.FIRE, DecisionKind.PHYSICAL)
    ):
        if decision_kind is DecisionKind.FIRE:
            volley = suggest_volley(battlefield, mech)
            validate_order(view, orders.DeclareFire((volley,)))
            targets = [shot.target for shot in volley.shots]
        else:
            attack = suggest_physical(battlefield, mech, view.state.physicals)
            validate_order(view, orders.DeclarePhysical((attack,)))
            targets = [attack.target] if attack.blow else []
        assert all(
            view.side not in (battlefield[target].side, battlefield[target].controller)
            for target in targets
        )


def generate_blows(view, order, rng):
    battlefield, attacks = preview_volleys(view, order.volleys), []
    for mech in battlefield.survivors:
        if mech.controller == view.side and (
            options := [*iter_physical_options(battlefield, mech, attacks)]
        ):
            attacks.append(rng.choice(options)[0])
    return tuple(attacks)


def generate_plan(view, rng):
    """Return a random legal plan for the viewer, or None if they cannot make one."""
    if not view.state.team_by_side:
        if view.scenario.bid is not None:
            return None
        floor = max(get_min_bid(view), rng.randint(40, 300))
        opening = rng.choice((None, floor + rng.randint(0, 40)))
        return orders.SetFloor(Floor(floor, opening, rng.random() < 0.7))
    if view.state.deployed <= view.side:
        return None
    queue = []
    while rng.random() < 0.8:
        battlefield = queues.preview_queued_moves(view, queue)
        if not (tags := tuple(mech.tag for mech in queues.list_plannable_mechs(view, battlefield))):
            break
        future_view = view.replace_state(
            mechs=battlefield.mechs, decisions=(Decision(view.seat, DecisionKind.MOVE, tags),)
        )
        move = generate_random_order(future_view, rng).move
        if not (move.eject or Step.EXIT in move.steps):
            mech = battlefield[move.mech]
            queue.append(QueuedMove(move, mech.hex, mech.facing, rng.choice((0, 0, 1, 4))))
    return orders.QueueMoves(queues.get_queue_turn(view), tuple(queue))


def generate_arbitrary_order(view, rng):
    """Return a well-typed order with arbitrary values, usually of the pending kind."""
    pick = rng.choice
    tags = [
        *(mech.tag for mech in view.state.mechs),
        *view.pending_decisions[0].mechs * 3,
        "Z9",
        "",
    ]
    hexes = [hex for mech in view.state.mechs for hex in mech.hex.list_neighbours()]
    hexes += [Hex(0, 0), Hex(-3, 5), Hex(99, 99), Hex(3, 3), Hex(4, 3), Hex(4, 4)]

    def pick_number():
        return pick((-1, 0, 1, 1, 2, 3, 25, 200, 10**30))

    def pick_optional(choices):
        return pick(list(choices)) if rng.random() < 0.3 else None

    def generate_tuple(factory):
        return tuple(factory() for _ in range(pick((0, 1, 1, 1, 2, 3))))

    def generate_move():
        steps = generate_tuple(lambda: pick([*"FFFBLRUD"]))
        optional_fields = (
            pick_optional(hexes),
            pick_optional(FACINGS),
            pick_optional(tags),
            pick_optional(hexes),
        )
        return Move(
            pick(tags),
            pick_optional(Mode),
            tuple(map(Step, steps)),
            *optional_fields,
            veer=pick_number(),
        )

    def generate_shot():
        return Shot(
            pick_number(),
            pick(tags),
            pick_optional(Location),
            rng.random() < 0.1,
            pick_optional(Location),
        )

    def generate_volley():
        return Volley(
            pick(tags),
            generate_tuple(generate_shot),
            pick_optional((-1, 0, 1, 2)),
            rng.random() < 0.1,
            pick_optional(Club),
        )

    def generate_blow():
        return PhysicalAttack(
            pick(tags),
            pick(list(Blow)),
            pick(tags),
            pick_optional(Location),
            pick_optional(HitTable),
        )

    def generate_placement():
        return orders.Placement(pick([*view.designs, "Nothing"]), pick(hexes), pick(FACINGS))

    def generate_queued_move():
        mech = view.state.mechs and pick(view.state.mechs)
        if not mech:
            return QueuedMove(generate_move(), pick(hexes), pick(FACINGS))
        return QueuedMove(
            replace(generate_move(), mech=mech.tag), mech.hex, mech.facing, pick_number()
        )

    names = [*view.scenario.choices, "nothing"]
    candidates = [
        orders.Ready(pick(("", "x"))),
        orders.Bid(pick_number()),
        orders.DropOut(),
        orders.Deploy(generate_tuple(generate_placement)),
        orders.PlaceSmoke(generate_tuple(lambda: pick(hexes))),
        orders.ChooseFaults(generate_tuple(lambda: orders.Fault(pick(tags), pick_number()))),
        orders.Possess(pick(tags)),
        orders.PlaceMechs(
            generate_tuple(lambda: orders.MechPosition(pick(tags), pick(hexes), pick(FACINGS)))
        ),
        orders.MakeChoice(
            generate_tuple(
                lambda: Pick(
                    pick(names), pick_optional(tags), pick_optional(hexes), pick_optional([3])
                )
            )
        ),
        orders.MoveMech(generate_move()),
        orders.DeclareFire(
            generate_tuple(generate_volley), pick_optional([generate_tuple(generate_blow)])
        ),
        orders.DeclarePhysical(generate_tuple(generate_blow)),
        orders.SetFloor(Floor(pick_number(), pick_optional([pick_number()]))),
        orders.QueueMoves(
            view.state.turn + pick((-1, 0, 0, 1)), generate_tuple(generate_queued_move)
        ),
        orders.KeepChoice(rng.random() < 0.5),
    ]
    expected_orders = [
        order for order in candidates if order.decision_kind is view.pending_decisions[0].kind
    ]
    return pick(expected_orders if rng.random() < 0.6 else candidates)
