"""The acknowledgement that a player receives once an order is stored."""

from render.missions import format_pick
from render.text import format_count
from scenarios.model import orders
from scenarios.model.orders import Order
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid


def format_acknowledgement(view: View, order: Order) -> str:
    """Return the acknowledgement of `order`. `view` is the submitter's, after the order."""
    match order:
        case orders.Ready():
            return "You are ready."
        case orders.Bid(amount=tons):
            return f"You bid {format_bid(view, tons)}."
        case orders.DropOut():
            return "You dropped out."
        case orders.ChooseFaults(faults=faults):
            chosen = ", ".join(
                f"{view.battlefield[fault.mech]} on turn {fault.turn}" for fault in faults
            )
            return f"Sealed: {chosen}."
        case orders.MakeChoice(picks=picks):
            prefix = "Sealed" if view.scenario.choices[picks[0].choice].secret else "Chosen"
            return f"{prefix}: {'; '.join(format_pick(view, pick) for pick in picks)}."
        case orders.Deploy() if view.list_own_sealed(DecisionKind.DEPLOY, orders.Deploy):
            quantifier = "All" if view.config.has_teams else "Both"
            return f"Your force is sealed. {quantifier} are shown together."
        case orders.PlotMoves():
            return (
                "Your moves are sealed."
                if view.list_own_sealed(DecisionKind.MOVE, orders.PlotMoves)
                else "Your moves are in."
            )
        case orders.Leave():
            return "You have left the match, and can still watch it."
        case orders.DeclareFire() | orders.DeclarePhysical():
            is_waiting = view.decision is not None and view.decision.answered
            return "Your attacks are sealed." if is_waiting else "Your attacks are declared."
        case orders.SetFloor(floor=floor):
            return (
                f"Your floor is {format_bid(view, floor.amount)}."
                if floor
                else "You have no floor now."
            )
        case orders.QueueMoves(moves=[_, *_]):
            queued_text = f"{format_count(len(view.plans.queue), 'move')} queued"
            finished_text = (
                "Your plan was given." if view.plans.notice else "Your plan has been played."
            )
            return (
                f"Your plan was given, with {queued_text}." if view.plans.queue else finished_text
            )
        case orders.QueueMoves():
            return "Your queue is empty."
        case orders.KeepChoice(keep=keep):
            return "You will keep it." if keep else "I will ask whom to possess next turn."
        case orders.Concede():
            return "You have conceded."
    return "Done."
