"""Format a player's own secrets and plans. A spectator's view contains none."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from readmodels.match_info import PlayerView
from render.missions import iter_own_pick_lines
from render.previews.declarations import format_physical_attack, format_volley
from render.previews.moves import format_move
from render.text import format_count
from rules.attacks.physical_plan import PhysicalAttack
from rules.attacks.weapon_plan import Volley
from rules.errors import IllegalOrder
from rules.moves.plan import plan_move
from scenarios.model.orders import DeclareFire, DeclarePhysical, Deploy, PlotMoves
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid
from scenarios.plans.queues import preview_queued_moves

SECRETS_HEADING = "🔒 __Your secrets and plans__"


def format_own_secrets(view: View) -> list[str]:
    """Return lines for a private message, or [] if `view` has no secrets."""
    if view.state.result:
        return []
    lines = [
        *_iter_notice_and_floor_lines(view),
        *_iter_force_lines(view),
        *iter_own_pick_lines(view),
    ]
    lines += [line for rule in view.scenario.special for line in rule.iter_secret_lines(view)]
    lines += [*_iter_plot_lines(view), *_iter_attack_lines(view), *_iter_queue_lines(view)]
    return [SECRETS_HEADING, *lines] if lines else []


def format_teammate_secrets(player_view: PlayerView) -> list[str]:
    """Return lines for each teammate's sealed orders and plans.

    Secrets of the whole side are in `format_own_secrets`.
    """
    lines = []
    for teammate_view in () if player_view.view.state.result else player_view.view.teammates:
        teammate_lines = [
            *_iter_floor_lines(teammate_view),
            *_iter_force_lines(teammate_view),
            *_iter_plot_lines(teammate_view),
            *_iter_attack_lines(teammate_view),
            *_iter_queue_lines(teammate_view),
        ]
        name = player_view.match_info.seats[teammate_view.seat or 0].name
        lines += [f"🔒 __{name}'s orders__", *teammate_lines] if teammate_lines else []
    return lines


def format_teammate_volleys(view: View) -> list[str]:
    sealed = (
        order
        for teammate_view in view.teammates
        for order in teammate_view.list_own_sealed(DecisionKind.FIRE, DeclareFire)
    )
    volleys = (volley for order in sealed for volley in order.volleys if volley.shots)
    return [
        f"🤝 **{view.battlefield[volley.mech]}** {format_volley(view, volley)}."
        for volley in volleys
    ]


def _iter_plot_lines(view: View) -> Iterator[str]:
    for plot in view.list_own_sealed(DecisionKind.MOVE, PlotMoves):
        yield "Sealed moves:" if plot.moves else "Sealed moves: all stand still."
        yield from _iter_move_lines(view, plot.moves)
    if view.state.turn and view.plans.attacks_left_turn == view.state.turn:
        yield "This turn's attacks are left to the suggestion."


def _iter_notice_and_floor_lines(view: View) -> Iterator[str]:
    if view.plans.notice:
        yield f"⚠️ {view.plans.notice}"
    yield from _iter_floor_lines(view)


def _iter_floor_lines(view: View) -> Iterator[str]:
    if floor := view.plans.floor:
        is_opening = floor.opening and not view.state.bids
        opening_text = f"open at {format_bid(view, floor.opening or 0)}, " if is_opening else ""
        fallback_text = "drop out" if floor.then_drop_out else "ask you"
        floor_text = format_bid(view, floor.amount)
        yield (
            f"Floor: I {opening_text}underbid for you down to **{floor_text}**, then "
            f"{fallback_text}."
        )


def _iter_force_lines(view: View) -> Iterator[str]:
    for order in view.list_own_sealed(DecisionKind.DEPLOY, Deploy):
        yield "Sealed force:"
        for placement in order.placements:
            hex_text = (
                f" in {view.board.format_hex(placement.hex)}" if placement.hex in view.board else ""
            )
            yield f"- {placement.design}{hex_text}"


def _iter_attack_lines(view: View) -> Iterator[str]:
    tags = view.decision.mechs if view.decision else ()
    for fire in view.list_own_sealed(DecisionKind.FIRE, DeclareFire):
        yield "Sealed weapon attacks:"
        # A 'Mech that the order omits holds fire.
        volleys = {tag: Volley(tag) for tag in tags}
        volleys |= {volley.mech: volley for volley in fire.volleys}
        for tag, volley in volleys.items():
            yield f"- **{view.battlefield[tag]}** {format_volley(view, volley)}."
    sealed = view.list_own_sealed(DecisionKind.PHYSICAL, DeclarePhysical)
    for order in sealed:
        yield from _format_blow_lines(view, "Sealed physical attacks", order.attacks)
    if not sealed and view.state.turn and view.plans.physicals_turn == view.state.turn:
        declared = view.state.declared if view.state.phase is Phase.PHYSICAL else ()
        planned = [attack for attack in view.plans.physicals if attack.mech not in declared]
        if planned or view.is_sealed:
            yield from _format_blow_lines(view, "Planned physical attacks", planned)


def _format_blow_lines(view: View, heading: str, attacks: Iterable[PhysicalAttack]) -> list[str]:
    lines = [
        f"- **{view.battlefield[blow.mech]}** {format_physical_attack(view, blow)}."
        for blow in attacks
    ]
    return [f"{heading}:", *lines] if lines else [f"{heading}: none."]


def _iter_queue_lines(view: View) -> Iterator[str]:
    if not view.plans.queue:
        return
    yield f"Moves queued for turn {view.plans.queue_turn}:"
    yield from _iter_move_lines(view, view.plans.queue)


def _iter_move_lines(view: View, entries: Iterable[QueuedMove]) -> Iterator[str]:
    battlefield = preview_queued_moves(view)
    for entry in entries:
        mech = battlefield[entry.move.mech]
        is_at_origin = (mech.hex, mech.facing) == (entry.origin, entry.facing)
        try:
            plan = (
                plan_move(battlefield, entry.move) if is_at_origin and not mech.destroyed else None
            )
        except IllegalOrder:
            plan = None
        if plan is None or not view.can_command(mech):
            start = view.board.format_hex(entry.origin)
            yield f"- **{mech}**: a move from {start}, which cannot be played as things stand."
            continue
        battlefield = battlefield.replace_mech(
            replace(plan.end, activity=replace(plan.end.activity, moved=True))
        )
        text = format_move(view, plan)
        if entry.unless_within:
            text += f", unless an enemy has ended within {format_count(entry.unless_within, 'hex')}"
        yield f"- **{mech}** will {text}."
