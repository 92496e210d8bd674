"""Deployment in order, in secret or by turns, and the arrival of reinforcements."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from rules.errors import IllegalOrder
from rules.hexes import Facing, Hex
from rules.mech import Mech
from rules.notation import parse_hex
from scenarios.definition.sides import capitalize_first, format_mech_count, is_tight_group
from scenarios.model.events import Deployed, ForceRevealed, MechOwnersAssigned, MechsPlaced
from scenarios.model.orders import Deploy, Order, PlaceMechs, Placement
from scenarios.model.state import Decision, DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases import forces
from scenarios.phases.forces import (
    create_mechs,
    get_deploying_side,
    get_deploying_side_index,
    get_due_reinforcement,
)
from scenarios.phases.sealing import (
    collect_sealed_order,
    group_tags_by_commander,
    has_sealed,
    reveal_sealed_orders,
)
from scenarios.teams.shares import list_picking_seats
lazy from scenarios.engine.match_context import MatchContext

_PLACEHOLDER_HEX = Hex(0, 0)


def is_placed_later(view: View) -> bool:
    """Return whether `Deploy` only selects the force, which is then placed by turns."""
    return view.scenario.deployment == "by turns" and not view.state.turn


def get_deployment_hexes(view: View) -> frozenset[Hex]:
    """Return the deploying side's zone, minus occupied hexes and those of preset 'Mechs."""
    sides = (get_deploying_side(view),) if view.state.turn else view.scenario.sides
    reserved_hexes = (
        parse_hex(view.board, mech.hex) for side in sides for mech in side.mechs if mech.hex
    )
    return get_deploying_side(view).zone.get_hexes(view.board) - {
        *reserved_hexes,
        *(view.share.occupied_hexes if view.share else ()),
        *(mech.hex for mech in view.battlefield.survivors),
    }


def get_fixed_placement(view: View, index: int) -> Placement | None:
    """Return the scenario's placement for the preset 'Mech at `index`.

    Return None if it specifies no hex or the hex is occupied.
    """
    preset_mechs = get_deploying_side(view).mechs[index : index + 1]
    if not (preset_mechs and preset_mechs[0].hex) or view.battlefield.get_occupant(
        hex := parse_hex(view.board, preset_mechs[0].hex)
    ):
        return None
    return Placement(preset_mechs[0].design, hex, Facing[preset_mechs[0].facing])


def check_hexes(view: View, hexes: Sequence[Hex]) -> None:
    side, zone = get_deploying_side(view), get_deployment_hexes(view)
    teammate_hexes = view.share.occupied_hexes if view.share else ()
    for index, hex in enumerate(hexes):
        label, fixed_placement = (
            view.board.format_hex(hex),
            None if view.state.waiting else get_fixed_placement(view, index),
        )
        if fixed_placement and hex != fixed_placement.hex:
            raise IllegalOrder(
                f"The scenario puts that 'Mech in {view.board.format_hex(fixed_placement.hex)}."
            )
        if Counter(hexes)[hex] > 1 or view.battlefield.get_occupant(hex) or hex in teammate_hexes:
            raise IllegalOrder(f"{label} is taken. Each 'Mech needs a hex of its own.")
        if hex not in zone and not fixed_placement:
            raise IllegalOrder(
                f"{label} is out of bounds: {side.format_with_verb('deploy')} {side.zone}."
            )


def check_deploy(view: View, order: Order) -> None:
    assert isinstance(order, Deploy)
    side, hexes = get_deploying_side(view), [placement.hex for placement in order.placements]
    forces.check_designs(view, order.placements)
    forces.check_pilots(view, order.placements)
    if (
        forces.can_pick_mechs(view)
        and len(forces.get_picked_placements(view, order.placements)) < side.force.fewest
    ):
        min_count_text = format_mech_count(side.force.fewest)
        raise IllegalOrder(
            f"{capitalize_first(side.display_name)} must field at least {min_count_text}."
        )
    if is_placed_later(view):
        if _count_required_hexes(view, len(hexes)) > len(get_deployment_hexes(view)):
            raise IllegalOrder(
                f"Your zone has room for only {format_mech_count(len(get_deployment_hexes(view)))}."
            )
        return
    check_hexes(view, hexes)
    if side.together and not is_tight_group(hexes):
        raise IllegalOrder(
            f"{capitalize_first(side.format_with_verb('stand'))} together: two or three all next "
            "to one another, "
            f"or four in a diamond{', or more as tightly as they can' if len(hexes) > 4 else ''}."
        )


def _count_required_hexes(view: View, mech_count: int) -> int:
    return sum(not get_fixed_placement(view, index) for index in range(mech_count))


def _get_forced_order(view: View) -> Deploy | None:
    """Return the only possible order if the side has nothing to pick or place, else None."""
    preset_mechs = get_deploying_side(view).mechs
    if forces.can_pick_mechs(view) or (
        _count_required_hexes(view, len(preset_mechs)) and not is_placed_later(view)
    ):
        return None
    unplaced = (Placement(mech.design, _PLACEHOLDER_HEX, Facing.N) for mech in preset_mechs)
    return Deploy(
        tuple(
            get_fixed_placement(view, index) or placement
            for index, placement in enumerate(unplaced)
        )
    )


def perform_deploy(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, Deploy)
    view = game.get_view(seat)
    if view.state.turn or (view.scenario.deployment == "in order" and not view.share):
        _deploy_force(game, view, order)
        return
    if is_placed_later(view):  # revealing the order must not leak the player's draft positions
        unplaced = (
            replace(placement, hex=_PLACEHOLDER_HEX, facing=Facing.N)
            for placement in order.placements
        )
        order = Deploy(tuple(unplaced))
    if orders := collect_sealed_order(game, seat, order):
        _reveal_forces(game, orders)


def _deploy_force(
    game: MatchContext, view: View, order: Deploy, owners: Sequence[int] = ()
) -> None:
    side, force, reinforcement = (
        get_deploying_side_index(view),
        create_mechs(view, order.placements),
        get_due_reinforcement(view),
    )
    game.config = game.config.add_designs(mech.design for mech in force)
    game.battlefield = replace(game.battlefield, mechs=(*game.battlefield.mechs, *force))
    game.emit_event(Deployed(side, tuple(mech.tag for mech in force)))
    assign_mech_owners(game, force, owners)
    if reinforcement:
        mission = game.state.mission
        due = tuple(name for name in mission.due if name != reinforcement.name)
        game.update_state(
            mission=replace(mission, due=due, arrived=(*mission.arrived, reinforcement.name))
        )
    else:
        game.update_state(deployed=side + 1)
        game.on_side_deployed(side)


def assign_mech_owners(game: MatchContext, force: Sequence[Mech], owners: Sequence[int]) -> None:
    """Assign each 'Mech of `force` to its seat in `owners`, in a team match.

    A force that one player picked is distributed evenly across the team.
    """
    if not (force and game.config.has_teams):
        return
    is_round_robin = len(set(owners)) < 2
    for index, mech in enumerate(force):
        seat = (
            game.get_view().seating.get_least_loaded_seat(mech.side)
            if is_round_robin
            else owners[index]
        )
        game.update_state(owners=(*game.state.owners, (mech.tag, seat)))
    game.emit_event(MechOwnersAssigned(game.state.owners[-len(force) :]))


def _get_deploying_sides(view: View) -> Sequence[int]:
    is_in_order = view.scenario.deployment == "in order"
    return [view.state.deployed] if is_in_order else range(len(view.scenario.sides))


def _get_captain_view(game: MatchContext, side: int) -> View:
    return game.get_view(game.get_view().seating.list_side_seats(side)[0])


def _reveal_forces(game: MatchContext, orders: Mapping[int, Order]) -> None:
    """Reveal and field the forces of the sealed `orders`."""
    seat_placements = [
        (seat, placement)
        for seat, order in sorted(orders.items())
        if isinstance(order, Deploy)
        for placement in order.placements
    ]
    game.config = game.config.add_designs(placement.brought for _, placement in seat_placements)
    for view in [_get_captain_view(game, side) for side in _get_deploying_sides(game.get_view())]:
        team_placements = [
            (seat, placement)
            for seat, placement in seat_placements
            if game.config.teams[seat] == view.team
        ]
        order = (
            Deploy(tuple(placement for _, placement in team_placements))
            if team_placements
            else _get_forced_order(view)
        )
        owners = [seat for seat, _ in team_placements]
        assert order
        if not is_placed_later(view):
            _deploy_force(game, view, order, owners)
            continue
        force = create_mechs(view, order.placements)
        game.emit_event(
            ForceRevealed(get_deploying_side_index(view), tuple(mech.tag for mech in force))
        )
        for index, mech in enumerate(force):
            if fixed_placement := get_fixed_placement(view, index):
                _add_mech(
                    game, replace(mech, hex=fixed_placement.hex, facing=fixed_placement.facing)
                )
            else:
                game.update_state(waiting=(*game.state.waiting, mech))
        assign_mech_owners(game, force, owners)
    _finish_placing(game)


def _add_mech(game: MatchContext, mech: Mech) -> None:
    game.battlefield = replace(game.battlefield, mechs=(*game.battlefield.mechs, mech))


def _finish_placing(game: MatchContext) -> None:
    if game.state.waiting or game.state.deployed:
        return
    sorted_mechs = sorted(game.battlefield.mechs, key=lambda mech: (mech.side, int(mech.tag[1:])))
    game.battlefield = replace(game.battlefield, mechs=tuple(sorted_mechs))
    game.update_state(deployed=len(game.state.team_by_side))
    for side in range(len(game.state.team_by_side)):
        game.on_side_deployed(side)


def check_placement(view: View, order: Order) -> None:
    assert isinstance(order, PlaceMechs) and view.decision
    tags = [position.mech for position in order.spots]
    if not tags or len(set(tags)) < len(tags) or not set(tags) <= set(view.decision.mechs):
        raise IllegalOrder(f"Place one or more of {', '.join(view.decision.mechs)}, each once.")
    check_hexes(view, [position.hex for position in order.spots])


def perform_placement(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, PlaceMechs)
    waiting = {mech.tag: mech for mech in game.state.waiting}
    for position in order.spots:
        _add_mech(
            game, replace(waiting.pop(position.mech), hex=position.hex, facing=position.facing)
        )
    game.update_state(waiting=tuple(waiting.values()))
    game.emit_event(
        MechsPlaced(
            get_deploying_side_index(game.get_view(seat)),
            tuple(position.mech for position in order.spots),
        )
    )
    _finish_placing(game)


def run_deployment_step(game: MatchContext) -> list[Decision]:
    view, state = game.get_view(), game.state
    if state.waiting:
        side = _get_next_placing_side(view)
        tags_by_seat = group_tags_by_commander(
            view, (mech for mech in state.waiting if mech.side == side)
        )
        return [Decision(seat, DecisionKind.PLACE, tags) for seat, tags in tags_by_seat.items()]
    sides = [
        side
        for side in _get_deploying_sides(view)
        if not _get_forced_order(_get_captain_view(game, side))
    ]
    decisions = [
        Decision(seat, DecisionKind.DEPLOY, answered=has_sealed(view, seat, DecisionKind.DEPLOY))
        for seat in sorted(
            seat for side in sides for seat in list_picking_seats(game.config, state, side)
        )
    ]
    if not all(decision.answered for decision in decisions):
        return decisions
    _reveal_forces(game, reveal_sealed_orders(game, DecisionKind.DEPLOY))
    return []


def _get_next_placing_side(view: View) -> int:
    """Return the side that places next: one 'Mech first, then two per side.

    That is as fair as alternating, and halves the waiting.
    """
    placed_sides = [mech.side for mech in view.state.mechs]
    last_side = placed_sides[-1] if placed_sides else 0
    sides = {mech.side for mech in view.state.waiting}
    return min(sides, key=lambda side: (placed_sides.count(side), side != last_side))


def _deploy_or_request_order(game: MatchContext, view: View) -> list[Decision]:
    assert view.seat is not None
    if order := _get_forced_order(view):
        _deploy_force(game, view, order)
        return []
    return [Decision(view.seat, DecisionKind.DEPLOY)]


def run_reinforcement_step(game: MatchContext) -> list[Decision]:
    """Deploy due reinforcements at the start of a turn. A full zone defers them."""
    if not game.state.mission.due or game.state.phase is not Phase.START:
        return []
    for side in range(len(game.state.team_by_side)):
        while get_due_reinforcement(view := _get_captain_view(game, side)):
            mech_count = len(get_deploying_side(view).mechs) + len(forces.get_minimum_force(view))
            if _count_required_hexes(view, mech_count) > len(get_deployment_hexes(view)):
                break
            if decisions := _deploy_or_request_order(game, view):
                return decisions
    return []
