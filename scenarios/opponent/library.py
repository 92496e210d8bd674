"""Shortlisting designs from the host's library, which is too large to evaluate in full."""

from dataclasses import replace

from rules.dice import SeededDice
from scenarios.builder.listings import DesignList
from scenarios.model.orders import Deploy, Order
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.forces import can_use_library, get_deploying_side

SHORTLIST_SIZE = 40


def can_pick_from_library(view: View) -> bool:
    return bool(
        view.decision and view.decision.kind is DecisionKind.DEPLOY and can_use_library(view)
    )


def add_shortlist(view: View, library: DesignList, seed: str) -> View:
    """Return `view` with a random sample of the allowed designs in `library` added."""
    force = get_deploying_side(view).force
    names = [
        name
        for name, listing in library.listings.items()
        if name not in view.designs and not view.config.get_design_rejection_reason(listing, force)
    ]
    dice = SeededDice(seed, ("shortlist",))
    sampled_names = [
        names.pop(dice.roll_die(len(names)) - 1) for _ in range(min(SHORTLIST_SIZE, len(names)))
    ]
    designs = {**view.designs, **{name: library.load(name) for name in sampled_names}}
    return replace(view, config=replace(view.config, designs=designs))


def attach_library_designs(order: Order, view: View, shortlisted: View) -> Order:
    """Return `order` with each design that is only in `shortlisted` attached to its placement."""
    if not isinstance(order, Deploy):
        return order
    library_designs = {
        name: design for name, design in shortlisted.designs.items() if name not in view.designs
    }
    return Deploy(
        tuple(
            replace(placement, brought=library_designs.get(placement.design))
            for placement in order.placements
        )
    )
