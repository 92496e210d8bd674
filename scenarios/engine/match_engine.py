"""The engine's entry points: create a match, apply an order, or rewind."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rules import pilots
from rules.dice import Dice, SeededDice
from rules.equipment.electronics import update_stealth
from rules.errors import IllegalOrder
from rules.events import Event
from rules.heat import resolve_heat_phase
from rules.initiative import roll_initiative
from rules.revisions import get_active_revision
from scenarios.definition.match_config import MatchConfig
from scenarios.engine.legality import (
    PHYSICAL_PHASE,
    WEAPON_PHASE,
    get_order_handler,
    validate_order,
)
from scenarios.engine.match_context import MatchContext
from scenarios.engine.victory import evaluate_result
from scenarios.missions.interpreter import MissionInterpreter
from scenarios.model.events import Rewound
from scenarios.model.match import Match, PrivateState
from scenarios.model.orders import Leave, Order, PlanAhead
from scenarios.model.plans import Plans
from scenarios.model.secret import compute_digest
from scenarios.model.state import Decision, Phase, PublicState, Result
from scenarios.model.view import PER_PLAYER_DECISION_KINDS
from scenarios.phases import bidding, deployment, movement, plots
from scenarios.plans import plan_restoration, planning
from scenarios.teams import leaving

READY_IS_FINAL_MESSAGE = "Ready cannot be taken back: every die in the match depends on it."
_FIELDS_NOT_REWOUND = ("counters", "seed_hash", "entropy", "left")


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """An undo target: the match just before a plan gave an order for `seat`."""

    seat: int
    events_before: int
    match: Match


@dataclass(frozen=True, slots=True)
class Outcome:
    match: Match
    events: tuple[Event, ...]
    planned_orders: tuple[tuple[int, Order], ...] = ()  # (seat, order) pairs that plans gave
    checkpoints: tuple[Checkpoint, ...] = ()  # one per planned order

    def get_position(self, retained_event_count: int | None = None) -> Match:
        """Return the checkpoint after `retained_event_count` events, or if None the final match.

        Raise `IllegalOrder` if there is no checkpoint at that count.
        """
        if retained_event_count is None:
            return self.match
        for checkpoint in self.checkpoints:
            if checkpoint.events_before == retained_event_count:
                return checkpoint.match
        raise IllegalOrder("No plan played at that point, so no undo goes back to it.")


def create_match_context(match: Match, dice: Dice | None = None) -> MatchContext:
    """Return a context with the scenario's special rules, followed by its mission interpreter."""
    game, scenario = MatchContext(match, dice), match.config.scenario
    game.rules.extend(scenario.special)
    if scenario.is_mission:
        game.rules.append(MissionInterpreter(game))
    return game


def create_match(config: MatchConfig, seed: str) -> Match:
    private_state = PrivateState.create_empty(seed, len(config.teams))
    return advance_to_decision(
        create_match_context(Match(config, PublicState(compute_digest(seed)), private_state))
    ).match


def apply_order(
    match: Match,
    seat: int | None,
    order: Order,
    decision_id: int | None = None,
    dice: Dice | None = None,
) -> Outcome:
    """Apply `order` for `seat`, and advance to the next decision.

    Raise `IllegalOrder` if `order` is illegal, or if `decision_id` is given and that decision is no
    longer open.
    """
    view = match.get_view(seat)
    validate_order(view, order, decision_id)
    assert seat is not None
    game = create_match_context(match, dice)
    plan_restoration.record_submitted_plan(game, seat, order)
    if order.decision_kind:
        game.update_plans(seat, notice="")
        get_order_handler(view, order.decision_kind).perform(game, seat, order)
    elif isinstance(order, PlanAhead):
        planning.store_plan(game, seat, order)
        return advance_to_decision(game, refresh_decisions=False)
    elif isinstance(order, Leave):
        leaving.perform_leave(game, seat, order)
    else:
        game.end_match(Result(winner=1 - match.config.teams[seat]))
    return advance_to_decision(game)


def rewind_match(
    match: Match,
    earlier: Match,
    seat: int,
    drop_all_plans: bool = False,
    retained_event_count: int | None = None,
) -> Outcome:
    """Rewind `match` to `earlier` for `seat`. Secrets revealed since must be chosen again.

    Plans are restored by `plan_restoration`, unless `drop_all_plans` is set. If `earlier` is a
    checkpoint, `retained_event_count` identifies it in the record. Raise `IllegalOrder` if the
    match is over or `earlier` precedes Ready.
    """
    if match.state.result:
        raise IllegalOrder("This match is over and its seed is public, so it cannot be rewound.")
    if not all(earlier.state.entropy):
        raise IllegalOrder(READY_IS_FINAL_MESSAGE)
    game = restore_position(match, earlier, seat, drop_all_plans, retained_event_count)
    other_decisions = _list_other_decisions(match, seat)
    is_same = (
        other_decisions == _list_other_decisions(earlier, seat)
        and game.state.seals == earlier.state.seals
    )
    _update_decisions(game)
    if other_decisions and is_same and get_active_revision().undo_keeps_plans:
        # The other players' decisions are unchanged, so keep their buttons, drafts and clocks
        # valid.
        game.update_counters(decisions=other_decisions[0].id)
        game.update_state(
            decisions=tuple(
                replace(decision, id=other_decisions[0].id) for decision in game.state.decisions
            )
        )
    return advance_to_decision(game, refresh_decisions=False)


def _list_other_decisions(match: Match, seat: int) -> list[Decision]:
    return [decision for decision in match.state.decisions if decision.seat != seat]


def restore_position(
    match: Match,
    earlier: Match,
    seat: int | None,
    drop_all_plans: bool,
    retained_event_count: int | None = None,
) -> MatchContext:
    """Return a context at `earlier`, with the dice state and players of `match`."""
    preserved_fields = {name: getattr(match.state, name) for name in _FIELDS_NOT_REWOUND}
    game = create_match_context(
        Match(
            match.config,
            replace(earlier.state, decisions=(), **preserved_fields),
            match.private_state,
        )
    )
    unopened = (*match.private_state.secrets, *match.private_state.withdrawn)
    retained_secrets = tuple(
        secret for secret in earlier.private_state.secrets if secret in unopened
    )
    if match.state.left != earlier.state.left:  # 'Mechs have changed owner since the sealing
        retained_secrets = tuple(
            secret
            for secret in retained_secrets
            if secret.decision_kind not in PER_PLAYER_DECISION_KINDS
        )
    game.private_state = replace(
        game.private_state,
        withdrawn=tuple(secret for secret in unopened if secret not in retained_secrets),
    )
    game.set_secrets(retained_secrets)
    if seat is not None and not drop_all_plans and get_active_revision().undo_keeps_plans:
        plan_restoration.restore_plans(game, match, earlier, seat)
    else:
        _drop_plans(game, match, earlier, seat, drop_all_plans)
    game.emit_event(Rewound(seat, drop_all_plans, retained_event_count))
    return game


def _drop_plans(
    game: MatchContext, match: Match, earlier: Match, seat: int | None, drop_all_plans: bool
) -> None:
    seats = range(len(match.config.teams))
    plans = [
        Plans()
        if drop_all_plans or player == seat
        else planning.get_plans_surviving_undo(match.get_view(player), earlier.get_view(player))
        for player in seats
    ]
    game.private_state = replace(game.private_state, plans=tuple(plans))
    cause = "rewind" if seat is None else "undo"
    for other in seats if drop_all_plans and not match.state.result else ():
        if other != seat and replace(match.private_state.plans[other], notice="") != Plans():
            game.update_plans(
                other, notice=f"The {cause} has cancelled what you had planned ahead."
            )


def advance_to_decision(game: MatchContext, refresh_decisions: bool = True) -> Outcome:
    """Run steps and planned orders until a decision needs a player's input."""
    planned_orders: list[tuple[int, Order]] = []
    checkpoints: list[Checkpoint] = []
    if refresh_decisions:
        _update_decisions(game)
    while True:
        position, event_count = _capture_position(game), len(game.events)
        planned = planning.take_planned_order(game)
        if planned is None:
            break
        seat, order = planned
        assert order.decision_kind
        checkpoints.append(Checkpoint(seat, event_count, position))
        get_order_handler(game.get_view(), order.decision_kind).perform(game, seat, order)
        planning.stop_queue_after_fall(game, seat, order, game.events[event_count:])
        planned_orders.append(planned)
        _update_decisions(game)
    match = game.finish_order()
    return Outcome(match, tuple(game.events), tuple(planned_orders), tuple(checkpoints))


def _capture_position(game: MatchContext) -> Match:
    """Return the match partway through an order, counting the dice rolled so far."""
    state = game.state
    if isinstance(game.dice, SeededDice):
        state = replace(state, counters=replace(state.counters, dice=game.dice.rolled))
    return Match(game.config, state, game.private_state)


def _update_decisions(game: MatchContext) -> None:
    previous_decisions = game.state.decisions
    # A reopened match has a new seed, so it needs Ready again in any phase.
    needs_ready = not (all(game.state.entropy) or game.state.result)
    decisions = bidding.run_ready_step(game) if needs_ready else []
    while not (decisions or game.state.result):
        decisions = (
            game.request_rule_decisions()
            or deployment.run_reinforcement_step(game)
            or _STEP_BY_PHASE[game.state.phase](game)
        )
    # Keep the id while simultaneous decisions are partly answered, so that buttons stay valid.
    has_same_kinds = {decision.kind for decision in previous_decisions} == {
        decision.kind for decision in decisions
    }
    if not (has_same_kinds and any(decision.answered for decision in decisions)):
        game.update_counters(decisions=game.state.counters.decisions + 1)
    game.update_state(
        decisions=tuple(
            replace(decision, id=game.state.counters.decisions) for decision in decisions
        )
    )
    planning.expire_plans(game)


def _run_deployment_step(game: MatchContext) -> list[Decision]:
    if game.state.deployed < len(game.state.team_by_side):
        return deployment.run_deployment_step(game)
    return _start_next_turn(game)


def _start_next_turn(game: MatchContext) -> list[Decision]:
    game.clear_turn()
    game.update_state(turn=game.state.turn + 1)
    game.enter_phase(Phase.START)
    return []


def _run_start_step(game: MatchContext) -> list[Decision]:
    update_stealth(game)
    game.enter_phase(Phase.INITIATIVE)
    game.update_state(initiative=roll_initiative(game))
    game.enter_phase(Phase.MOVEMENT)
    return []


def _run_movement_step(game: MatchContext) -> list[Decision]:
    is_sealed = game.config.has_sealed_movement
    return plots.run_plotting_step(game) if is_sealed else movement.run_movement_step(game)


def _run_heat_step(game: MatchContext) -> list[Decision]:
    resolve_heat_phase(game)
    game.enter_phase(Phase.END)
    pilots.resolve_end_phase(game)
    game.end_turn()
    if result := evaluate_result(game):
        game.end_match(result)
        return []
    return _start_next_turn(game)


# Each step returns the pending decisions, or advances the match and returns an empty list.
_STEP_BY_PHASE: dict[Phase, Callable[[MatchContext], list[Decision]]] = {
    Phase.READY: bidding.run_ready_step,
    Phase.BIDDING: bidding.run_bidding_step,
    Phase.DEPLOYMENT: _run_deployment_step,
    Phase.START: _run_start_step,
    Phase.MOVEMENT: _run_movement_step,
    Phase.WEAPONS: WEAPON_PHASE.run_step,
    Phase.PHYSICAL: PHYSICAL_PHASE.run_step,
    Phase.HEAT: _run_heat_step,
}
