"""Generate random legal orders from a player's view."""

from dataclasses import replace

from rules.attacks.physical_plan import PhysicalAttack, iter_physical_options
from rules.attacks.weapon_plan import Volley, list_available_clubs
from rules.errors import IllegalOrder
from rules.hexes import FACINGS
from rules.locations import Location
from rules.mech import Mode
from rules.moves.reach import find_charge, find_destinations, find_moves_to, is_legal
from rules.moves.steps import Move, Step
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.engine.match_engine import apply_order, create_match
from scenarios.model.orders import (
    Bid,
    ChooseFaults,
    DeclareFire,
    DeclarePhysical,
    Deploy,
    DropOut,
    Fault,
    MoveMech,
    PlaceMechs,
    Placement,
    PlaceSmoke,
    PlotMoves,
    Possess,
    Ready,
)
from scenarios.model.plans import QueuedMove
from scenarios.model.state import DecisionKind
from scenarios.phases.attacks import iter_legal_shots
from scenarios.phases.bidding import get_max_bid, get_min_bid
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import get_deploying_side, list_affordable_designs
from scenarios.plans.queues import preview_queued_moves
from scenarios.special.cooling_faults import CoolingFaults
from scenarios.special.smoke import Smoke
from scenarios.suggestions.attacks import suggest_volley
from scenarios.suggestions.placement import (
    place_preset_mechs,
    suggest_facing,
    suggest_placement,
    suggest_positions,
)


def generate_random_order(view, rng):
    """Return a random legal order for `view.decision`, from the engine's option lists."""
    return _ORDER_GENERATORS[view.decision.kind](view, rng)


def play_random_match(config, seed, rng, turns=60):
    """Yield (match before, seat, order, outcome) for each order of a random match."""
    match = create_match(config, str(seed))
    while not match.state.result and match.state.turn <= turns:
        seat = rng.choice(match.get_view().pending_decisions).seat
        order = generate_random_order(match.get_view(seat), rng)
        outcome = apply_order(match, seat, order, match.get_view(seat).decision.id)
        yield match, seat, order, outcome
        match = outcome.match


def _generate_bid(view, rng):
    if view.scenario.bid:
        return create_default_order(view, "")
    if not view.state.bids:
        return Bid(rng.randint(60, 320))
    if rng.random() < 0.6:
        return DropOut()
    return Bid(max(get_min_bid(view), get_max_bid(view) - rng.randint(0, 30)))


def _generate_deployment(view, rng):
    side, placements = get_deploying_side(view), place_preset_mechs(view)
    while options := list_affordable_designs(view, placements):
        design = rng.choice(options).name
        if side.together and placements:
            placements.append(suggest_placement(view, placements, design))
        else:
            free_hexes = sorted(
                get_deployment_hexes(view) - {placement.hex for placement in placements}
            )
            placements.append(Placement(design, rng.choice(free_hexes), rng.choice(FACINGS)))
    order = Deploy(tuple(placements))
    return create_default_order(view, "") if get_rejection_reason(view, order) else order


def _generate_smoke(view, rng):
    return PlaceSmoke(
        tuple(rng.sample(sorted(view.board.tiles), view.scenario.find_rule(Smoke).clouds))
    )


def _generate_faults(view, rng):
    rule = view.scenario.find_rule(CoolingFaults)
    tags = rng.sample(rule.list_candidates(view), rule.count_pending_faults(view))
    return ChooseFaults(tuple(Fault(tag, view.state.turn + rng.randint(1, 6)) for tag in tags))


def _generate_movement_order(view, rng):
    tags = view.decision.mechs
    if not view.config.has_sealed_movement:
        return _generate_move(view, view.battlefield, view.battlefield[rng.choice(tags)], rng)
    moves = []
    for tag in rng.sample(tags, len(tags) - (rng.random() < 0.1)):
        mech = (battlefield := preview_queued_moves(view, moves))[tag]
        moves.append(
            QueuedMove(_generate_move(view, battlefield, mech, rng).move, mech.hex, mech.facing)
        )
    return PlotMoves(tuple(moves), leave_attacks=rng.random() < 0.3)


def _generate_move(view, battlefield, mech, rng):
    targets = battlefield.list_targets(mech)
    special_moves = [Move(mech.tag, steps=(Step.DOWN,))] if rng.random() < 0.03 else []
    special_moves += (
        [Move(mech.tag, steps=(Step.EXIT,)), Move(mech.tag, eject=True)]
        if rng.random() < 0.004
        else []
    )
    for target in targets if rng.random() < 0.5 else ():
        special_moves.append(Move(mech.tag, Mode.JUMP, ram=target.tag))
        if mech.hex.get_range_to(target.hex) <= mech.design.run:
            try:
                special_moves.append(find_charge(battlefield, mech, target))
            except IllegalOrder:
                continue
    if legal := [move for move in special_moves if is_legal(battlefield, move)]:
        return MoveMech(rng.choice(legal))
    ends = [
        (hex, mode)
        for mode, hexes in find_destinations(battlefield, mech).items()
        for hex in sorted(hexes)
    ]
    if not ends or rng.random() < 0.05:
        return MoveMech(Move(mech.tag))
    # Usually approach a target, since two random walks would rarely meet.
    if targets and rng.random() < 0.8:
        ends = sorted(
            ends, key=lambda end: min(end[0].get_range_to(target.hex) for target in targets)
        )[:4]
    moves = find_moves_to(battlefield, mech, *rng.choice(ends))
    move = rng.choice(list(moves.values()))
    if targets and rng.random() < 0.7:
        move = moves.get(suggest_facing(view, ends[0][0]), move)
    return MoveMech(replace(move, will_dodge=rng.random() < 0.3, unattended=rng.random() < 0.3))


def _choose_acting_mechs(view, rng):
    tags = view.decision.mechs
    return [view.battlefield[tag] for tag in (tags if view.is_sealed else [rng.choice(tags)])]


def _generate_fire_order(view, rng):
    return DeclareFire(
        tuple(_generate_volley(view, mech, rng) for mech in _choose_acting_mechs(view, rng))
    )


def _generate_volley(view, mech, rng):
    battlefield = view.battlefield
    if mech.immobile:
        return Volley(mech.tag)
    if (clubs := list_available_clubs(battlefield, mech)) and rng.random() < 0.3:
        return Volley(mech.tag, find_club=rng.choice(clubs))
    if rng.random() < 0.4:
        return suggest_volley(battlefield, mech)
    shots = [
        shot
        for other in battlefield.list_targets(mech)
        for shot in iter_legal_shots(battlefield, mech, other)
    ]
    volley = Volley(mech.tag)
    for shot in rng.sample(shots, min(len(shots), rng.randint(0, 8))):
        flamer = mech.design.weapons[shot.weapon].weapon.is_flamer
        aim = rng.choice(list(Location)) if battlefield[shot.target].immobile else None
        extended_volley = Volley(mech.tag, (*volley.shots, replace(shot, as_heat=flamer, aim=aim)))
        if not get_rejection_reason(view, DeclareFire((extended_volley,))):
            volley = extended_volley
    return volley


def _generate_physical_order(view, rng):
    attacks = []
    for mech in _choose_acting_mechs(view, rng):
        options = iter_physical_options(view.battlefield, mech, (*view.state.physicals, *attacks))
        attacks.append(rng.choice([PhysicalAttack(mech.tag), *(option for option, _ in options)]))
    return DeclarePhysical(tuple(attacks))


_ORDER_GENERATORS = {
    DecisionKind.READY: lambda view, rng: Ready(str(rng.getrandbits(60))),
    DecisionKind.BID: _generate_bid,
    DecisionKind.DEPLOY: _generate_deployment,
    DecisionKind.SMOKE: _generate_smoke,
    DecisionKind.FAULTS: _generate_faults,
    DecisionKind.CHOOSE: lambda view, rng: create_default_order(view, str(rng.random())),
    DecisionKind.PLACE: lambda view, rng: PlaceMechs(suggest_positions(view)[: rng.randint(1, 2)]),
    DecisionKind.POSSESS: lambda view, rng: Possess(rng.choice(view.decision.mechs)),
    DecisionKind.MOVE: _generate_movement_order,
    DecisionKind.FIRE: _generate_fire_order,
    DecisionKind.PHYSICAL: _generate_physical_order,
}
