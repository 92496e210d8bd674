"""Force selection: the designs that a side may field, and their limits and costs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import inf

from rules.battle_value import WORST_SKILL, compute_battle_value
from rules.design import Design
from rules.equipment.levels import DesignMetadata
from rules.errors import IllegalOrder
from rules.files.mul import MAX_PILOT_NAME_LENGTH
from rules.mech import Mech
from scenarios.definition import rosters
from scenarios.definition.scenario import BidUnit
from scenarios.definition.sides import Reinforcement, Side, capitalize_first, format_mech_count
from scenarios.definition.victory import UnitCountCondition
from scenarios.missions.given_mechs import apply_given_state
from scenarios.model.orders import Placement
from scenarios.model.state import DecisionKind
from scenarios.model.view import View


def get_deploying_side_index(view: View) -> int:
    """Return the viewer's side, so that they can draft ahead.

    For a spectator, return the side that is deploying.
    """
    if view.side is not None:
        return view.side
    if (
        view.state.turn
        and view.pending_decisions
        and view.pending_decisions[0].kind is DecisionKind.DEPLOY
    ):
        return view.state.team_by_side.index(view.config.teams[view.pending_decisions[0].seat])
    return min(view.state.deployed, len(view.scenario.sides) - 1)


def get_due_reinforcement(view: View) -> Reinforcement | None:
    """Return the reinforcement that the side is deploying, or None."""
    due = map(view.scenario.get_reinforcement, view.state.mission.due if view.state.turn else ())
    return next(
        (reinforcement for side, reinforcement in due if side == get_deploying_side_index(view)),
        None,
    )


def get_deploying_side(view: View) -> Side:
    side, reinforcement = (
        view.scenario.sides[get_deploying_side_index(view)],
        get_due_reinforcement(view),
    )
    if share := view.share:
        force = side.force.model_copy(update={"fewest": share.min_count, "most": share.max_count})
        return side.model_copy(update={"force": force})
    return side.apply_reinforcement(reinforcement) if reinforcement else side


def _get_reserves_seat(view: View) -> int | None:
    return (
        view.state.team_by_side[get_deploying_side_index(view)]
        if view.state.team_by_side and not get_due_reinforcement(view)
        else None
    )


def _is_bid_in(view: View, bid_unit: BidUnit) -> bool:
    return get_deploying_side(view).bid_for and view.scenario.bid_unit is bid_unit


def can_pick_mechs(view: View) -> bool:
    is_bought = _is_bid_in(view, BidUnit.TONS) or _is_bid_in(view, BidUnit.BATTLE_VALUE)
    return get_deploying_side(view).picks_mechs or is_bought


def list_roster(view: View) -> list[Design]:
    """Return the designs that the deploying player may pick, lightest first."""
    force = get_deploying_side(view).force
    return (
        rosters.list_roster(
            view.config, get_deploying_side_index(view), _get_reserves_seat(view), force
        )
        if can_pick_mechs(view)
        else []
    )


def can_use_library(view: View) -> bool:
    return (
        view.scenario.library
        and can_pick_mechs(view)
        and not get_deploying_side(view).force.designs
    )


def get_design_rejection_reason(view: View, design: DesignMetadata) -> str | None:
    """Return why the rules level or the side's tech base excludes `design`, or None."""
    return view.config.get_design_rejection_reason(design, get_deploying_side(view).force)


def get_placement_design(view: View, placement: Placement) -> Design:
    return view.designs.get(placement.design) or placement.brought or view.designs[placement.design]


def check_designs(view: View, placements: Sequence[Placement]) -> None:
    """Run `check_force` on `placements`, including the library designs that they carry."""
    if any(
        placement.brought and placement.brought.name != placement.design for placement in placements
    ):
        raise IllegalOrder("A design that a force brings must have the name that it is picked by.")
    view = replace(
        view, config=view.config.add_designs(placement.brought for placement in placements)
    )
    check_force(view, [placement.design for placement in placements])


def get_reserve_counts(view: View) -> Mapping[str, int]:
    """Return the number of copies of each design in the deploying player's Reserves."""
    return rosters.get_reserve_counts(
        view.config, get_deploying_side_index(view), _get_reserves_seat(view)
    )


def get_minimum_force(view: View) -> list[Design]:
    force = get_deploying_side(view).force
    return (
        rosters.get_minimum_force(
            view.config, get_deploying_side_index(view), _get_reserves_seat(view), force
        )
        if can_pick_mechs(view)
        else []
    )


def get_tons_limit(view: View) -> int | None:
    if view.share:
        return view.share.tons
    if not (_is_bid_in(view, BidUnit.TONS) and view.state.bids):
        return get_deploying_side(view).force.tons
    # A substitute may inherit a bid that only the replaced player's Reserves could meet.
    return max(view.state.bids[-1].amount, sum(design.tons for design in get_minimum_force(view)))


def get_battle_value_limit(view: View) -> int | None:
    if view.share:
        return view.share.battle_value
    side = get_deploying_side(view)
    if not (_is_bid_in(view, BidUnit.BATTLE_VALUE) and view.state.bids):
        return side.force.battle_value
    min_value = sum(
        compute_battle_value(design, side.gunnery, side.piloting)
        for design in get_minimum_force(view)
    )
    return max(view.state.bids[-1].amount, min_value)


def get_picked_placements(view: View, placements: Sequence[Placement]) -> Sequence[Placement]:
    """Return the `placements` that count against the limits: those after the preset 'Mechs."""
    return placements[len(get_deploying_side(view).mechs) :]


def get_pilot_skills(side: Side, placement: Placement) -> tuple[int, int]:
    """Return the Gunnery and Piloting for `placement`."""
    return placement.get_skills(side.gunnery, side.piloting)


def sum_tons(view: View, placements: Sequence[Placement]) -> int:
    return sum(
        get_placement_design(view, placement).tons
        for placement in get_picked_placements(view, placements)
    )


def sum_battle_value(view: View, placements: Sequence[Placement]) -> int:
    side, picked = get_deploying_side(view), get_picked_placements(view, placements)
    return sum(
        compute_battle_value(
            get_placement_design(view, placement), *get_pilot_skills(side, placement)
        )
        for placement in picked
    )


def check_force(view: View, designs: Sequence[str]) -> None:
    """Raise `IllegalOrder` if `designs` breaks a limit.

    The minimum size is not checked, so a partial force passes.
    """
    preset_designs = [mech.design for mech in get_deploying_side(view).mechs]
    if list(designs[: len(preset_designs)]) != preset_designs:
        raise IllegalOrder(
            f"The scenario gives you these, which stay: {', '.join(preset_designs)}."
        )
    designs, allowed_names = (
        designs[len(preset_designs) :],
        {design.name for design in list_roster(view)},
    )
    if can_use_library(view):
        max_mech_tons = get_deploying_side(view).force.heaviest or inf
        allowed_names.update(
            name
            for name in view.config.added_design_names
            if view.designs[name].tons <= max_mech_tons
            and not get_design_rejection_reason(view, view.designs[name])
        )
    if unknown := [name for name in designs if name not in allowed_names]:
        raise IllegalOrder(_format_roster_error(view, unknown[0]))
    if reason := _find_limit_violation(view, designs, get_tons_limit(view)):
        raise IllegalOrder(reason)


def check_pilots(view: View, placements: Sequence[Placement]) -> None:
    """Raise `IllegalOrder` if a pilot is invalid or the force exceeds its Battle Value."""
    value_limit, side = get_battle_value_limit(view), get_deploying_side(view)
    for index, placement in enumerate(placements):
        if len(placement.pilot) > MAX_PILOT_NAME_LENGTH:
            raise IllegalOrder(f"A pilot's name has at most {MAX_PILOT_NAME_LENGTH} characters.")
        if not all(0 <= skill <= WORST_SKILL for skill in get_pilot_skills(side, placement)):
            raise IllegalOrder(f"Gunnery and Piloting run from 0 to {WORST_SKILL}.")
        is_bought = value_limit is not None and index >= len(side.mechs)
        if get_pilot_skills(side, placement) != (side.gunnery, side.piloting) and not is_bought:
            raise IllegalOrder(
                "The scenario sets these pilots' skills. Only Battle Value buys others."
            )
    if (
        value_limit is not None
        and (total_value := sum_battle_value(view, placements)) > value_limit
    ):
        raise IllegalOrder(
            f"That makes {total_value:,} BV, {total_value - value_limit:,} over the "
            f"{value_limit:,} that {_format_picker(view)} "
            "may field. Pick something cheaper, a worse pilot, or take a 'Mech out."
        )


def _format_picker(view: View) -> str:
    return "you" if view.share else get_deploying_side(view).display_name


def _format_roster_error(view: View, name: str) -> str:
    side = get_deploying_side(view)
    if not can_pick_mechs(view):
        return f"The scenario gives {side.display_name} their whole force."
    if name in view.designs and (reason := get_design_rejection_reason(view, view.designs[name])):
        return f"{capitalize_first(side.display_name)} cannot field {name}: {reason}."
    roster_text = ", ".join(design.name for design in list_roster(view))
    allowed_text = f"from: {roster_text}" if side.force.designs else "any Standard Design"
    allowed_text += f" of up to {side.force.heaviest} tons" if side.force.heaviest else ""
    reason_suffix = ""
    if any(name in copies for copies in view.config.reserves or ()):
        reason_suffix = ": it is in another player's Reserves"
        reason_suffix = reason_suffix if side.uses_reserves else ": that side may not use Reserves"
    return (
        f"{capitalize_first(side.display_name)} cannot field {name}{reason_suffix}. Pick "
        f"{allowed_text}."
    )


def _find_limit_violation(
    view: View, designs: Sequence[str], allowed_tons: int | None
) -> str | None:
    side, reserve_counts = get_deploying_side(view), get_reserve_counts(view)
    if len(designs) > side.force.most:
        return (
            f"{capitalize_first(_format_picker(view))} may field at most "
            f"{format_mech_count(side.force.most)}."
        )
    for name, count in Counter(designs).items():
        if count > 1 and not side.force.repeats:
            return (
                f"{capitalize_first(side.display_name)} may field only one {name}. Pick "
                "another design."
            )
        if count > reserve_counts.get(name, count):
            return f"Your Reserves hold only {reserve_counts[name]} of {name}. Pick another design."
    tons = sum(view.designs[name].tons for name in designs)
    if allowed_tons is not None and tons > allowed_tons:
        return (
            f"That makes {tons:,} tons, {tons - allowed_tons:,} over the {allowed_tons:,} that "
            f"{_format_picker(view)} may field. Pick something lighter, or take a 'Mech out."
        )
    return None


def list_affordable_designs(view: View, placements: Sequence[Placement]) -> list[Design]:
    """Return the designs that can be added to `placements` within the limits."""
    side, reserve_counts, picked = (
        get_deploying_side(view),
        get_reserve_counts(view),
        get_picked_placements(view, placements),
    )
    tons_limit, value_limit = get_tons_limit(view), get_battle_value_limit(view)
    counts = Counter(placement.design for placement in picked)
    remaining_tons = inf if tons_limit is None else tons_limit - sum_tons(view, placements)
    remaining_value = (
        inf if value_limit is None else value_limit - sum_battle_value(view, placements)
    )
    return [
        design
        for design in (list_roster(view) if len(picked) < side.force.most else ())
        if design.tons <= remaining_tons
        and counts[design.name] < reserve_counts.get(design.name, inf)
        and (side.force.repeats or design.name not in counts)
        and (
            value_limit is None
            or compute_battle_value(design, side.gunnery, side.piloting) <= remaining_value
        )
    ]


def list_force_warnings(view: View, placements: Sequence[Placement]) -> list[str]:
    """Return warnings for a force that is legal but almost certain to lose."""
    return [
        f"{capitalize_first(view.scenario.get_side(condition.winner).format_with_verb('win'))} at "
        "the end of any turn in "
        "which "
        f"{condition.format_condition(view.scenario)}, so this force is all but lost."
        for condition in view.scenario.conditions
        if isinstance(condition, UnitCountCondition)
        and not (get_due_reinforcement(view) or view.share)
        and condition.of == get_deploying_side(view).name
        and get_deploying_side(view).force.fewest <= len(placements) < condition.fewer_than
    ]


def create_mechs(view: View, placements: Sequence[Placement]) -> tuple[Mech, ...]:
    """Create the 'Mechs that `placements` would put on the board."""
    side, force = get_deploying_side(view), []
    first_number = 1 + sum(
        mech.tag.startswith(side.tag) for mech in view.state.mechs if view.state.turn
    )
    first_number += view.share.tag_offset if view.share else 0
    for index, placement in enumerate(placements):
        tag, design = f"{side.tag}{first_number + index}", get_placement_design(view, placement)
        mech = Mech.from_design(
            tag,
            design,
            get_deploying_side_index(view),
            placement.hex,
            placement.facing,
            pilot=placement.pilot,
        )
        gunnery, piloting = get_pilot_skills(side, placement)
        mech = replace(mech, gunnery=gunnery, piloting=piloting)
        force.append(
            apply_given_state(mech, side.mechs[index]) if index < len(side.mechs) else mech
        )
    return tuple(force)
