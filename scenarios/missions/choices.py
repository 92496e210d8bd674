"""A mission's choices: which are due, what may be picked, and what is picked by default."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import filterfalse
from typing import Any

from rules.dice import Dice, SeededDice
from rules.errors import IllegalOrder
from rules.hexes import Hex
from rules.mech import Mech
from scenarios.missions.budget import WorkLimitExceeded
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.regions import format_region
from scenarios.missions.schema import MissionChoice
from scenarios.model.events import Picked
from scenarios.model.orders import MakeChoice, Order
from scenarios.model.secret import Secret
from scenarios.model.state import Decision, DecisionKind, Marker, Pick
from scenarios.model.view import View
lazy from scenarios.engine.match_context import MatchContext


@dataclass(frozen=True, slots=True)
class PendingChoice:
    """A choice that is due, with its current options."""

    name: str
    choice: MissionChoice
    count: int
    mechs: Sequence[Mech]
    hexes: Sequence[Hex]
    numbers: range  # empty if no number is chosen

    @property
    def has_one_answer(self) -> bool:
        return len(self.mechs) + len(self.hexes) <= self.count and len(self.numbers) <= 1


def _count_lost_picks(view: View, name: str) -> int:
    """Count the sealed picks for `name` that an undo exposed or a replaced player made."""
    digests = {seal.digest for seal in view.state.seals}
    return sum(
        choice_name == name and digest not in digests
        for choice_name, digest in view.state.mission.sealed
    )


def get_pending_choice(view: View, name: str) -> PendingChoice | None:
    """Return the choice `name`, or None if it is not due or has no options.

    The number of pending picks is public.
    """
    choice, mission = view.scenario.choices[name], view.state.mission
    count = (
        (choice.mechs or choice.hexes or 1)
        if name in mission.asked
        else _count_lost_picks(view, name)
    )
    if not count:
        return None
    public_evaluator, own_picks = (
        MissionEvaluator(view),
        MissionEvaluator.from_player_view(view).list_picks(name),
    )
    made_count = (
        sum(choice_name == name for choice_name, _ in mission.sealed)
        - _count_lost_picks(view, name)
        + len(public_evaluator.list_picks(name))
    )
    mechs, hexes = list[Mech](), list[Hex]()
    with suppress(WorkLimitExceeded):  # leaves no options
        if choice.mechs:
            mechs = (
                public_evaluator.list_mechs(choice.of) if choice.of else view.battlefield.survivors
            )
        elif choice.hexes:
            layout = public_evaluator.context.layout
            mask = public_evaluator.get_mask(choice.in_) if choice.in_ else layout.full_mask
            hexes = list(layout.iter_hexes(mask))
    if choice.mechs or choice.hexes:
        count = min(count, len(mechs) + len(hexes) - made_count)
    first, last = choice.turn or choice.number or (0, -1)
    if choice.turn:
        first, last = max(first, view.state.turn), max(last, view.state.turn)
    mechs = [mech for mech in mechs if all(pick.mech != mech.tag for pick in own_picks)]
    hexes = list(filterfalse({pick.hex for pick in own_picks}.__contains__, hexes))
    return (
        PendingChoice(name, choice, count, mechs, hexes, range(first, last + 1))
        if count > 0
        else None
    )


def find_pending_choice(view: View, seat: int | None = None) -> PendingChoice | None:
    """Return the first choice that is due from `seat`, which defaults to the viewer's."""
    seat = view.seat if seat is None else seat
    for name, choice in view.scenario.choices.items() if view.state.team_by_side else ():
        if view.get_captain_seat(choice.side) == seat and (
            pending := get_pending_choice(view, name)
        ):
            return pending
    return None


def list_choice_decisions(view: View) -> list[Decision]:
    """Return the decisions of both sides, which choose simultaneously.

    An answered decision stays in the list, so that the other's id does not change.
    """
    captains = map(view.seating.get_captain, view.state.team_by_side)
    due_seats = [seat for seat in captains if find_pending_choice(view, seat)]
    asked_seats = {
        decision.seat for decision in view.state.decisions if decision.kind is DecisionKind.CHOOSE
    }
    seats = (
        sorted({*due_seats, *filterfalse(view.seating.has_left, asked_seats)}) if due_seats else []
    )
    return [Decision(seat, DecisionKind.CHOOSE, answered=seat not in due_seats) for seat in seats]


def check_choice(view: View, order: Order) -> None:
    assert isinstance(order, MakeChoice)
    pending = find_pending_choice(view)
    if pending is None or any(pick.choice != pending.name for pick in order.picks):
        raise IllegalOrder("You have made that choice. /undo takes it back.")
    tags, choice = [mech.tag for mech in pending.mechs], pending.choice
    picked_targets = {(pick.mech, pick.hex) for pick in order.picks}
    allowed: set[tuple[str | None, Hex | None]] = {(None, hex) for hex in pending.hexes}
    allowed = allowed | {(tag, None) for tag in tags} or {(None, None)}
    if not (len(order.picks) == len(picked_targets) == pending.count and picked_targets <= allowed):
        if choice.mechs:
            raise IllegalOrder(f"Pick {pending.count} of {', '.join(tags)}.")
        region_text = format_region(choice.in_) if choice.in_ else "on the board"
        description = f"{pending.count} different hexes" if pending.count > 1 else "one hex"
        if not choice.hexes:
            raise IllegalOrder("Pick one number.")
        raise IllegalOrder(
            " ".join(
                [*_describe_bad_hexes(view, pending, order), f"Pick {description} {region_text}."]
            )
        )
    numbers = pending.numbers
    if any(pick.number not in (numbers or [None]) for pick in order.picks):
        description = "turn" if choice.turn else "number"
        raise IllegalOrder(
            f"Pick a {description} from {numbers[0]} to {numbers[-1]}."
            if numbers
            else "This choice has no number."
        )


def _describe_bad_hexes(view: View, pending: PendingChoice, order: MakeChoice) -> Iterator[str]:
    counts, allowed = Counter(pick.hex for pick in order.picks if pick.hex), set(pending.hexes)
    used = {pick.hex for pick in MissionEvaluator.from_player_view(view).list_picks(pending.name)}
    hexes_by_error = {
        "You have already picked": [hex for hex in counts if hex in used],
        "You cannot pick": [hex for hex in counts if hex not in allowed and hex not in used],
        "You have repeated": [hex for hex in counts if hex in allowed and counts[hex] > 1],
    }
    for prefix, hexes in hexes_by_error.items():
        if hexes:
            yield f"{prefix} {', '.join(map(view.board.format_hex, hexes))}."


def update_mission_state(game: MatchContext, **changes: Any) -> None:
    game.update_state(mission=replace(game.state.mission, **changes))


def perform_choice(game: MatchContext, seat: int, order: Order) -> None:
    assert isinstance(order, MakeChoice)
    name, mission = order.picks[0].choice, game.state.mission
    previous_digests = {seal.digest for seal in game.state.seals}
    update_mission_state(
        game,
        asked=tuple(other for other in mission.asked if other != name),
        sealed=tuple(
            pair for pair in mission.sealed if pair[0] != name or pair[1] in previous_digests
        ),
    )
    if not game.config.scenario.choices[name].secret:
        for pick in order.picks:
            _publish_pick(game, pick, was_sealed=False)
        return
    game.seal_values(seat, DecisionKind.CHOOSE, *order.picks)
    new_seals = (
        (name, seal.digest) for seal in game.state.seals if seal.digest not in previous_digests
    )
    update_mission_state(game, sealed=(*game.state.mission.sealed, *new_seals))


def reveal_pick(game: MatchContext, secret: Secret, pick: Pick) -> None:
    game.reveal_secret(secret)
    sealed = game.state.mission.sealed
    update_mission_state(
        game, sealed=tuple(pair for pair in sealed if pair[1] != secret.commitment.digest)
    )
    _publish_pick(game, pick, was_sealed=True)


def _publish_pick(game: MatchContext, pick: Pick, was_sealed: bool) -> None:
    mission = game.state.mission
    new_markers = [Marker(pick.choice, pick.hex)] if pick.hex else []
    update_mission_state(
        game, picks=(*mission.picks, pick), markers=(*mission.markers, *new_markers)
    )
    game.emit_event(Picked(pick, was_sealed))


def suggest_choice(view: View, entropy: str) -> MakeChoice:
    """Return default picks: heavy 'Mechs, hexes between the forces and early turns.

    `entropy` randomizes them, so that the opponent cannot predict them.
    """
    pending = find_pending_choice(view)
    assert pending
    dice = SeededDice(entropy, (pending.name,))
    mechs = sorted(pending.mechs, key=lambda mech: -mech.design.tons - dice.roll_die(40))
    hexes = _rank_hexes_between_forces(view, pending.hexes, dice)
    numbers = pending.numbers[:4] if pending.choice.turn else pending.numbers
    return MakeChoice(
        tuple(
            Pick(
                pending.name,
                mechs[index].tag if mechs else None,
                hexes[index] if hexes else None,
                dice.pick_one(numbers) if numbers else None,
            )
            for index in range(pending.count)
        )
    )


def _rank_hexes_between_forces(view: View, hexes: Sequence[Hex], dice: Dice) -> list[Hex]:
    def get_median_hex(side: int) -> Hex:
        occupied = [mech.hex for mech in view.battlefield.survivors if mech.side == side]
        candidates = sorted(occupied or view.scenario.sides[side].zone.get_hexes(view.board))
        return candidates[len(candidates) // 2]

    own, enemy = get_median_hex(view.side or 0), get_median_hex(1 - (view.side or 0))

    def get_hex_cost(hex: Hex) -> float:
        detour, tile = hex.get_range_to(own) + hex.get_range_to(enemy), view.board[hex]
        offset_cost = abs(hex.get_range_to(own) - own.get_range_to(enemy) / 3) / 3
        return detour + offset_cost + 5 * tile.depth + tile.woods + dice.roll_die(30) / 10

    return sorted(hexes, key=get_hex_cost)
