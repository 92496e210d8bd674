"""Apply an organizer's repair or a reported result. No error depends on a secret."""

from dataclasses import replace

from rules.errors import IllegalOrder
from rules.events import Destroyed
from scenarios.engine.adjustments import apply_adjustment
from scenarios.engine.match_context import MatchContext
from scenarios.engine.match_engine import (
    READY_IS_FINAL_MESSAGE,
    Outcome,
    advance_to_decision,
    create_match_context,
    restore_position,
)
from scenarios.model.events import Adjusted, PlayerReplaced, Reopened, Reseeded, ResultCorrected
from scenarios.model.match import Match, PrivateState
from scenarios.model.orders import (
    AdjustMech,
    CancelRewind,
    CorrectResult,
    Repair,
    ReplacePlayer,
    Reseed,
    Rewind,
    SetResult,
)
from scenarios.model.plans import Plans
from scenarios.model.secret import compute_digest
from scenarios.model.state import DecisionKind, Phase, Result

_COMBAT_DECISION_KINDS = (DecisionKind.MOVE, DecisionKind.FIRE, DecisionKind.PHYSICAL)


def apply_repair(
    match: Match, order: Repair, earlier: Match | None = None, seed: str | None = None
) -> Outcome:
    """Play a repair, and run on to the next decision, or raise IllegalOrder.

    A rewind needs the `earlier` position, and for a finished match a new `seed`, as does a reseed.
    """
    if isinstance(order, CancelRewind):
        assert earlier
        return _cancel_rewind(match, earlier)
    if isinstance(order, Rewind):
        assert earlier
        return _apply_rewind(match, earlier, seed)
    game = create_match_context(match)
    if isinstance(order, CorrectResult):
        return _correct_result(game, order.result)
    if match.state.result:
        raise IllegalOrder(
            "This match is over. /repair correct changes its result, and /repair rewind reopens it."
        )
    if isinstance(order, Reseed):
        assert seed
        return _reseed_match(match, order, seed)
    if isinstance(order, ReplacePlayer):
        return _replace_player(game, order.seat)
    if isinstance(order, SetResult):
        game.end_match(order.result)
    else:
        assert isinstance(order, AdjustMech)
        _adjust_mech(game, order)
    return advance_to_decision(game)


def _correct_result(game: MatchContext, result: Result) -> Outcome:
    previous_result = game.state.result
    if previous_result is None:
        raise IllegalOrder("This match has no result yet. /repair decide gives it one.")
    if previous_result.winner == result.winner and (
        previous_result.winner is not None or previous_result.ruling == result.ruling
    ):
        raise IllegalOrder("That is its result already.")
    result = replace(result, team_by_side=previous_result.team_by_side, bid=previous_result.bid)
    game.update_state(result=result)
    game.emit_event(ResultCorrected(result))
    return advance_to_decision(game, refresh_decisions=False)


def _apply_rewind(match: Match, earlier: Match, seed: str | None) -> Outcome:
    if not match.state.result:
        if earlier.state.phase is Phase.READY:
            raise IllegalOrder(READY_IS_FINAL_MESSAGE)
        return advance_to_decision(restore_position(match, earlier, None, drop_all_plans=True))
    # The old seed is public. Reusing the entropy would let whoever generates `seed` choose the
    # dice.
    assert seed
    state = replace(match.state, seed_hash=compute_digest(seed), entropy=("", ""))
    private_state = PrivateState.create_empty(seed, len(match.config.teams))
    game = restore_position(
        Match(match.config, state, private_state), earlier, None, drop_all_plans=True
    )
    game.emit_event(Reopened(state.seed_hash))
    return advance_to_decision(game)


def _cancel_rewind(match: Match, before: Match) -> Outcome:
    """Restore `before`, the position from which `match` was rewound, with its plans."""
    game = restore_position(match, before, None, drop_all_plans=True)
    if before.state.result:
        game.end_match(before.state.result)  # reveals the seed of the reopened match
        return advance_to_decision(game)
    notice = "The rewind has been taken back, so your plans are as they were before it."
    game.private_state = replace(
        game.private_state, plans=before.private_state.plans, as_given=before.private_state.as_given
    )
    for seat in range(len(match.config.teams)):
        had_plans = replace(before.private_state.plans[seat], notice="") != Plans()
        if had_plans or replace(match.private_state.plans[seat], notice="") != Plans():
            game.update_plans(seat, notice=notice)
    return advance_to_decision(game)


def find_sealed_orders(match: Match) -> tuple[str, ...]:
    """The digests of the sealed plots and attacks, which are opened within the current phase."""
    return tuple(
        seal.digest for seal in match.state.seals if seal.decision_kind in _COMBAT_DECISION_KINDS
    )


def _reseed_match(match: Match, order: Reseed, seed: str) -> Outcome:
    """The position and the plans are kept. The entropy is cleared, as for a reopened match."""
    private_state = match.private_state
    disclosed = [
        s
        for s in (*private_state.withdrawn, *private_state.secrets)
        if s.commitment.digest in order.disclosed
    ]
    private_state = replace(
        private_state,
        seed=seed,
        previous_seeds=(*private_state.previous_seeds, private_state.seed),
        withdrawn=tuple(secret for secret in private_state.withdrawn if secret not in disclosed),
        retired=(*private_state.retired, *disclosed),
    )
    state = replace(match.state, seed_hash=compute_digest(seed), entropy=("", ""), decisions=())
    game = create_match_context(Match(match.config, state, private_state))
    game.set_secrets(tuple(secret for secret in private_state.secrets if secret not in disclosed))
    game.emit_event(Reseeded(state.seed_hash, match.state.seed_hash))
    return advance_to_decision(game)


def _replace_player(game: MatchContext, seat: int) -> Outcome:
    """Give `seat` to a substitute, and retire the team's secrets, which the leaver knows."""
    if game.get_view().seating.has_left(seat):
        raise IllegalOrder("That player has left the match, and a teammate has their 'Mechs.")
    private_state, teams = game.private_state, game.config.teams
    unrevealed = (*private_state.withdrawn, *private_state.secrets)
    team_secrets = tuple(secret for secret in unrevealed if teams[secret.seat] == teams[seat])
    sealed = tuple(secret for secret in private_state.secrets if secret not in team_secrets)
    withdrawn = tuple(secret for secret in private_state.withdrawn if secret not in team_secrets)
    game.private_state = replace(
        private_state, withdrawn=withdrawn, retired=private_state.retired + team_secrets
    )
    game.set_plans(seat, Plans())
    game.set_secrets(sealed)
    game.emit_event(PlayerReplaced(seat))
    # Keep the opponent's decision and panel unless a secret must be chosen again.
    return advance_to_decision(game, refresh_decisions=sealed != private_state.secrets)


def _adjust_mech(game: MatchContext, order: AdjustMech) -> None:
    """Apply `order`, and cancel all planned and declared moves and attacks.

    Legal ones are cancelled too, since keeping some would leak their contents.
    """
    original, mech = game[order.mech], apply_adjustment(game.get_view(), order)
    game.battlefield = game.battlefield.replace_mech(mech)
    sealed = [
        secret
        for secret in game.private_state.secrets
        if secret.decision_kind in _COMBAT_DECISION_KINDS
    ]
    game.emit_event(Adjusted(mech.tag, bool(sealed or game.state.declared)))
    if mech.fate and not original.fate:
        game.emit_event(Destroyed(mech.tag, mech.fate))
    for secret in sealed:
        game.withdraw_secret(secret)
    if game.state.phase in (Phase.WEAPONS, Phase.PHYSICAL):
        game.update_state(pending_sides=(), declared=(), volleys=(), physicals=())
    game.update_state(
        decisions=(), lines_of_fire=game.state.lines_of_fire * (mech.hex == original.hex)
    )
    for seat, plans in enumerate(game.private_state.plans):
        game.update_plans(seat, attacks_left_turn=0)
        if plans.queue or plans.physicals_turn:
            notice = f"An organizer has adjusted {mech}, which cancels what you had planned ahead."
            game.update_plans(seat, queue=(), physicals=(), physicals_turn=0, notice=notice)
