"""A baseline player of random legal orders. It never ejects, concedes or leaves the board."""

from collections.abc import Iterable

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options
from rules.attacks.weapon_plan import Volley
from rules.battlefield import Battlefield
from rules.dice import Dice, SeededDice
from rules.hexes import FACINGS
from rules.mech import Mech
from rules.moves.reach import find_destinations, find_moves_to
from rules.moves.steps import Move
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.model.orders import (
    DeclareFire,
    DeclarePhysical,
    Deploy,
    MoveMech,
    Order,
    Placement,
    PlaceSmoke,
    PlotMoves,
    Possess,
)
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.attacks import iter_legal_shots
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import get_deploying_side, list_affordable_designs
from scenarios.plans.queues import preview_queued_moves
from scenarios.special.smoke import Smoke
from scenarios.suggestions.placement import place_preset_mechs, suggest_placement


def choose_random_order(view: View, seed: str) -> Order:
    assert view.decision
    decision_kind, tags = view.decision.kind, view.decision.mechs
    dice = SeededDice(seed, (str(view.decision.id),))
    if decision_kind is DecisionKind.DEPLOY:
        return _choose_deployment(view, dice)
    if decision_kind is DecisionKind.SMOKE and (smoke := view.scenario.find_rule(Smoke)):
        return PlaceSmoke(tuple(_shuffle_items(view.board.tiles, dice)[: smoke.clouds]))
    if decision_kind is DecisionKind.POSSESS:
        return Possess(dice.pick_one(tags))
    if decision_kind is DecisionKind.MOVE and view.config.has_sealed_movement:
        return _choose_plotted_moves(view, _shuffle_items(tags, dice), dice)
    if decision_kind is DecisionKind.MOVE:
        return MoveMech(_choose_move(view.battlefield, view.battlefield[dice.pick_one(tags)], dice))
    if decision_kind not in (DecisionKind.FIRE, DecisionKind.PHYSICAL):
        return create_default_order(view, seed)
    mechs = [view.battlefield[tag] for tag in (tags if view.is_sealed else tags[:1])]
    if decision_kind is DecisionKind.FIRE:
        return DeclareFire(tuple(_choose_volley(view, mech, dice) for mech in mechs))
    return _choose_blows(view, mechs, dice)


def _shuffle_items[T](items: Iterable[T], dice: Dice) -> list[T]:
    return sorted(items, key=lambda _: dice.roll_die(10**6))


def _choose_deployment(view: View, dice: Dice) -> Order:
    placements = place_preset_mechs(view)
    zone = sorted(get_deployment_hexes(view) - {placement.hex for placement in placements})
    while zone and (designs := list_affordable_designs(view, placements)):
        design = dice.pick_one(designs).name
        together = placements and get_deploying_side(view).together
        hex = suggest_placement(view, placements, design).hex if together else dice.pick_one(zone)
        zone.remove(hex)
        placements.append(Placement(design, hex, dice.pick_one(FACINGS)))
    order = Deploy(tuple(placements))
    return create_default_order(view, "") if get_rejection_reason(view, order) else order


def _choose_plotted_moves(view: View, tags: list[str], dice: Dice) -> PlotMoves:
    moves: list[QueuedMove] = []
    for tag in tags:
        mech = (battlefield := preview_queued_moves(view, moves))[tag]
        moves.append(QueuedMove(_choose_move(battlefield, mech, dice), mech.hex, mech.facing))
    return PlotMoves(tuple(moves))


def _choose_move(battlefield: Battlefield, mech: Mech, dice: Dice) -> Move:
    reach = find_destinations(battlefield, mech)
    destination = dice.pick_one(
        [None, *((hex, mode) for mode in reach for hex in sorted(reach[mode]))]
    )
    moves = list(find_moves_to(battlefield, mech, *destination).values()) if destination else []
    return dice.pick_one(moves or [Move(mech.tag)])


def _choose_volley(view: View, mech: Mech, dice: Dice) -> Volley:
    """Return a volley with a random subset of the legal shots of `mech` at one random target."""
    battlefield, volley = view.battlefield, Volley(mech.tag)
    by_target = (
        list(iter_legal_shots(battlefield, mech, target))
        for target in battlefield.list_targets(mech)
    )
    shots = _shuffle_items(dice.pick_one([shots for shots in by_target if shots] or [[]]), dice)
    for shot in shots[: dice.roll_die(len(shots) or 1)]:
        extended_volley = Volley(mech.tag, (*volley.shots, shot))
        volley = (
            volley
            if get_rejection_reason(view, DeclareFire((extended_volley,)))
            else extended_volley
        )
    return volley


def _choose_blows(view: View, mechs: list[Mech], dice: Dice) -> Order:
    blows: list[PhysicalAttack] = []
    for mech in mechs:
        options = iter_physical_options(view.battlefield, mech, (*view.state.physicals, *blows))
        blows.append(dice.pick_one([PhysicalAttack(mech.tag), *(option for option, _ in options)]))
    return DeclarePhysical(tuple(blows))
