"""Evaluating a mission's regions, 'Mech sets, amounts and requirements in one position."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from rules.battle_value import compute_battle_value
from rules.battlefield import SightBlock
from rules.design import Part
from rules.hexes import Hex, compute_max_range
from rules.mech import Activity, Fate, Mech, Mode
from rules.sight import compute_line_of_sight
from scenarios.definition.scenario import Scenario
from scenarios.definition.spec import Spec
from scenarios.definition.victory import StatusFilter
from scenarios.missions.budget import (
    QUERY_WORK_LIMIT,
    SIGHT_COST,
    SIGHT_COST_PER_HEX,
    WorkBudget,
    WorkLimitExceeded,
)
from scenarios.missions.hex_masks import HexMask, HexMaskLayout, get_mask_layout
from scenarios.missions.markers import MarkerIndex
from scenarios.missions.references import (
    ReferenceIndex,
    get_reference_index,
    get_zone_names,
    is_hex_name,
)
from scenarios.missions.regions import (
    FIXED_NAMES,
    Hexes,
    Region,
    build_fixed_mask,
    build_region_mask,
    get_edge_distance,
)
from scenarios.missions.schema import HERE, IT, Amount, MechSet, Requirement, Status
from scenarios.model.state import DecisionKind, Marker, Pick
from scenarios.model.view import View

_COMPARISON_OPERATORS = {
    "at_least": operator.ge,
    "more_than": operator.gt,
    "at_most": operator.le,
    "less_than": operator.lt,
    "exactly": operator.eq,
}
_STATUS_PREDICATES: dict[Status, Callable[[Mech], object]] = {
    Status.FIELDED: lambda mech: True,
    Status.ON_BOARD: lambda mech: not mech.destroyed,
    Status.INTACT: StatusFilter.INTACT.matches_mech,
    Status.ACTIVE: StatusFilter.ACTIVE.matches_mech,
    Status.CRIPPLED: lambda mech: mech.is_crippled,
    Status.DESTROYED: lambda mech: mech.fate not in (None, Fate.LEFT_MAP),
    Status.GONE: lambda mech: mech.destroyed,
    Status.LEFT: lambda mech: mech.fate is Fate.LEFT_MAP,
    Status.PRONE: lambda mech: mech.prone,
    Status.SHUT_DOWN: lambda mech: mech.shut_down,
    Status.HANDED: lambda mech: mech.count_working_slots(Part.HAND),
    Status.MOVED: lambda mech: mech.activity.mode is not Mode.STAND,
    Status.RAN: lambda mech: mech.activity.mode is Mode.RUN,
    Status.JUMPED: lambda mech: mech.activity.mode is Mode.JUMP,
    Status.FIRED: lambda mech: mech.activity.fired_from,
}


def iter_region_names(region: Region) -> Iterable[str]:
    yield from [region.name] if region.name else []
    for child in filter(None, (*region.any, region.around, region.outside)):
        yield from iter_region_names(child)


def is_fixed_region(scenario: Scenario, region: Region) -> bool:
    """Return whether `region` has the same hexes throughout the match."""
    return all(
        is_fixed_region(scenario, scenario.places[name])
        if name in scenario.places
        else name in FIXED_NAMES or name in get_zone_names(scenario) or is_hex_name(name)
        for name in iter_region_names(region)
    )


@dataclass
class EvaluationContext:
    """State shared by the evaluators of one order or query, valid while 'Mechs move."""

    view: View  # any evaluator's view: only its config and markers are read
    budget: WorkBudget = field(default_factory=lambda: WorkBudget(QUERY_WORK_LIMIT))
    sight_blocks: tuple[SightBlock, ...] = ()  # those for which `sight_results` is valid
    sight_results: dict[object, bool] = field(default_factory=dict)

    @cached_property
    def layout(self) -> HexMaskLayout:
        return get_mask_layout(self.view.board)

    @cached_property
    def references(self) -> ReferenceIndex:
        return get_reference_index(self.view.scenario)

    @cached_property
    def markers(self) -> MarkerIndex:
        return MarkerIndex(self.layout, self.view.state.mission.markers)


class MissionEvaluator:
    """Evaluates mission expressions against `view`.

    `hidden_picks` are the sealed picks to include. Only the engine may pass all of them. Any query
    may raise `WorkLimitExceeded`.
    """

    __slots__ = ("_results", "context", "hidden_picks", "subject_hex", "subject_tag", "view")

    def __init__(
        self,
        view: View,
        hidden_picks: Sequence[Pick] = (),
        context: EvaluationContext | None = None,
    ) -> None:
        self.view, self.hidden_picks, self.context = (
            view,
            hidden_picks,
            context or EvaluationContext(view),
        )
        self.subject_tag: str | None = None  # `it`: the 'Mech that a rule is firing for
        self.subject_hex: Hex | None = None  # `here`: the marker's hex, or else that 'Mech's
        # Maps a part's id to the inputs of its latest evaluation and the result.
        self._results: dict[int, tuple[object, Any]] = {}

    @classmethod
    def from_player_view(
        cls, view: View, context: EvaluationContext | None = None
    ) -> MissionEvaluator:
        """Return an evaluator that includes the viewer's own sealed picks."""
        return cls(view, view.list_own_sealed(DecisionKind.CHOOSE, Pick), context)

    def bind_mech(self, tag: str | None, subject_hex: Hex | None = None) -> MissionEvaluator:
        return self.bind_subject(
            tag, subject_hex or (self.view.battlefield[tag].hex if tag else None)
        )

    def bind_subject(self, tag: str | None, subject_hex: Hex | None) -> MissionEvaluator:
        evaluator = MissionEvaluator(self.view, self.hidden_picks, self.context)
        evaluator.subject_tag, evaluator.subject_hex, evaluator._results = (
            tag,
            subject_hex,
            self._results,
        )
        return evaluator

    def list_picks(self, choice: str) -> list[Pick]:
        all_picks = (*self.view.state.mission.picks, *self.hidden_picks)
        self.context.budget.charge(len(all_picks) // 16)
        return [pick for pick in all_picks if pick.choice == choice]

    def get_marker_hex(self, marker: Marker) -> Hex:
        return self.view.battlefield[marker.carrier].hex if marker.carrier else marker.hex

    def list_marker_hexes(self, name: str, within: HexMask | None = None) -> list[Hex]:
        """Return the sorted hexes of the markers `name`, including hidden ones.

        Markers outside the mask `within` may be omitted.
        """
        hexes = [*self.context.markers.list_hexes(name, within), *self._list_unindexed(name)]
        self.context.budget.charge(len(hexes) // 2)
        return sorted(hexes)

    def count_markers(self, name: str) -> int:
        return self.context.markers.count_dropped(name) + len(self._list_unindexed(name))

    def is_marked(self, name: str, hex: Hex) -> bool:
        return self.context.markers.has_marker(name, hex) or hex in self._list_unindexed(name)

    def _list_unindexed(self, name: str) -> list[Hex]:
        """Return the hexes of the markers `name` that are carried or hidden."""
        carried = self.context.markers.carried
        self.context.budget.charge(len(carried) + len(self.hidden_picks) // 8)
        hidden_picks = [pick.hex for pick in self.hidden_picks if pick.choice == name and pick.hex]
        return [
            *(self.get_marker_hex(marker) for marker in carried if marker.name == name),
            *hidden_picks,
        ]

    def get_hexes(self, region: Region) -> Hexes:
        return Hexes(self.context.layout.iter_hexes(self.get_mask(region)))

    def get_mask(self, region: Region) -> HexMask:
        references = self.context.references.find_references(region)
        if references or references is None:
            return self._get_result(region, references, self._build_changing_mask)
        # Not charged, since a cache hit depends on when the config was loaded.
        mask_cache = self.view.config.known_places
        if id(region) not in mask_cache:
            mask_cache[id(region)] = self._build_mask(region)
        return mask_cache[id(region)]

    def _get_result[Part: Spec, Result](
        self, part: Part, references: frozenset[str] | None, compute: Callable[[Part], Result]
    ) -> Result:
        if references is None:
            return compute(part)
        inputs = (
            IT in references and self.subject_tag,
            HERE in references and self.subject_hex,
            self.context.markers.revision,
        )
        cached = self._results.get(id(part))
        if cached is None or cached[0] != inputs:
            cached = self._results[id(part)] = inputs, compute(part)
        result: Result = cached[1]
        return result

    def _build_changing_mask(self, region: Region) -> HexMask:
        step_count = 2 + len(region.any) + (region.within if region.around else 0)
        self.context.budget.charge(step_count * self.context.layout.operation_cost)
        return self._build_mask(region)

    def _build_mask(self, region: Region) -> HexMask:
        return build_region_mask(region, self.context.layout, self._get_named_mask, self.get_mask)

    def _get_named_mask(self, name: str) -> HexMask:
        view, scenario, context = self.view, self.view.scenario, self.context
        if name in scenario.places:
            return self.get_mask(scenario.places[name])
        if name == HERE:
            return context.layout.get_bit(self.subject_hex) if self.subject_hex else 0
        if name in context.references.marker_names:
            unindexed = context.layout.build_mask(self._list_unindexed(name))
            return context.markers.get_mask(name) | unindexed
        if name in (zones := get_zone_names(scenario)):
            zone, mask_cache = scenario.sides[zones[name]].zone, view.config.known_places
            if id(zone) not in mask_cache:
                mask_cache[id(zone)] = context.layout.build_mask(zone.get_hexes(view.board))
            return mask_cache[id(zone)]
        if name in FIXED_NAMES or is_hex_name(name):
            return build_fixed_mask(name, view.board)
        context.budget.charge(2 * len(view.state.mechs))
        mech_hexes = (
            mech.hex for mech in view.battlefield.survivors if self._matches_name(mech, name)
        )
        return context.layout.build_mask(mech_hexes)

    def _matches_name(self, mech: Mech, name: str) -> bool:
        scenario, labels = self.view.scenario, self.view.state.mission.labels
        self.context.budget.charge(len(labels) // 32)
        return (
            name in (mech.name, scenario.sides[mech.side].name)
            or (name == IT and mech.tag == self.subject_tag)
            or (name, mech.tag) in labels
            or (name in scenario.choices and any(mech.tag == p.mech for p in self.list_picks(name)))
        )

    def list_mechs(self, selector: MechSet) -> list[Mech]:
        references = self.context.references.find_references(selector)
        return self._get_result(selector, references, self._select_mechs)

    def _select_mechs(self, selector: MechSet) -> list[Mech]:
        return [mech for mech in self.view.state.mechs if self.matches_selector(mech, selector)]

    def matches_selector(
        self, mech: Mech, selector: MechSet, include_destroyed: bool = False
    ) -> bool:
        view, context = self.view, self.context
        context.budget.charge(2 + len(selector.is_) + len(selector.is_not))
        if mech.destroyed:
            include_destroyed |= any(status.includes_destroyed for status in selector.is_)
            if not (include_destroyed or selector.any or selector.name == IT):
                return False
        return (
            (not selector.side or view.scenario.sides[mech.side].name == selector.side)
            and (not selector.name or self._matches_name(mech, selector.name))
            and (not selector.is_ or all(self._has_status(mech, status) for status in selector.is_))
            and not (
                selector.is_not
                and any(self._has_status(mech, status) for status in selector.is_not)
            )
            and (
                not selector.any
                or any(
                    self.matches_selector(mech, alternative, include_destroyed)
                    for alternative in selector.any
                )
            )
            and not (selector.except_ and self.matches_selector(mech, selector.except_, True))
            and (not selector.carrying or self._is_carrying(mech, selector.carrying))
            and not (selector.in_ and not self.is_in_region(mech.hex, selector.in_))
            and (not selector.sees or self._can_see_any(mech, self.get_mask(selector.sees)))
        )

    def is_in_region(self, hex: Hex, region: Region) -> bool:
        return bool(self.get_mask(region) & self.context.layout.get_bit(hex))

    def _is_carrying(self, mech: Mech, name: str) -> bool:
        carried = self.context.markers.carried
        self.context.budget.charge(len(carried) // 8)
        return any(marker.carrier == mech.tag and marker.name == name for marker in carried)

    def _can_see_any(self, mech: Mech, mask: HexMask) -> bool:
        """Return whether `mech` can see a hex in `mask`.

        Near hexes are tested first, since they are the likeliest to be visible.
        """
        layout = self.context.layout
        nearby, ring_count = layout.get_bit(mech.hex), 1
        while mask:
            self.context.budget.charge((10 + ring_count) * layout.operation_cost)
            nearby = layout.widen_mask(nearby, ring_count) or layout.full_mask
            if any(self.can_see(mech, hex) for hex in layout.iter_hexes(mask & nearby)):
                return True
            mask, ring_count = mask & ~nearby, 2 * ring_count
        return False

    def _has_status(self, mech: Mech, status: Status) -> bool:
        state = self.view.state
        if status in (Status.HIT, Status.HIT_LAST_TURN):
            turn = state.turn if status is Status.HIT else state.turn - 1
            return (mech.tag, turn) in state.mission.hit
        if status in _STATUS_PREDICATES:
            return bool(_STATUS_PREDICATES[status](mech))
        edge = status.removeprefix("left ")
        return (
            mech.fate is Fate.LEFT_MAP and get_edge_distance(self.view.board, mech.hex, edge) == 1
        )

    def can_see(self, mech: Mech, hex: Hex) -> bool:
        """Return whether `mech` would have line of sight to a 'Mech standing in `hex`."""
        context, battlefield = self.context, self.view.battlefield
        if context.sight_blocks is not battlefield.sight_blocks:
            context.sight_blocks, context.sight_results = battlefield.sight_blocks, {}
        context.budget.charge(2)
        key = mech.hex, mech.prone, mech.airborne and mech.activity.ram, hex
        if key not in context.sight_results:
            context.budget.charge(SIGHT_COST + SIGHT_COST_PER_HEX * mech.hex.get_range_to(hex))
            target = replace(mech, hex=hex, prone=False, activity=Activity())
            is_visible = hex == mech.hex or compute_line_of_sight(battlefield, mech, target).visible
            context.sight_results[key] = is_visible
        return context.sight_results[key]

    def evaluate_amount(self, amount: Amount) -> float | None:
        """Return the value of `amount`, or None if it names a number that is unchosen or hidden."""
        state, total = self.view.state, self._resolve_number(amount.name) if amount.name else 0
        subtrahend = self.evaluate_amount(amount.minus) if amount.minus else 0
        if total is None or subtrahend is None:
            return None
        is_summed = amount.tons or amount.battle_value or amount.widest
        self.context.budget.charge(2 + (2 * len(state.mechs) if is_summed else 0))
        if amount.count:
            total += len(self.list_mechs(amount.count))
        if amount.tons:
            total += sum(mech.design.tons for mech in self.list_mechs(amount.tons))
        for mech in self.list_mechs(amount.battle_value) if amount.battle_value else ():
            total += compute_battle_value(mech.design, mech.gunnery, mech.piloting)
        if amount.widest and (measured := self.list_mechs(amount.widest)):
            total += compute_max_range([mech.hex for mech in measured])
        if amount.markers:
            total += self.count_markers(amount.markers)
        if amount.score:
            total += state.mission.scores[self.view.scenario.get_side_index(amount.score)]
        return total * amount.percent / 100 + amount.plus - subtrahend

    def _resolve_number(self, name: str) -> int | None:
        state = self.view.state
        if name == "turn":
            return state.turn
        if name == "bid":
            return state.bids[-1].amount if state.bids else None
        picks = self.list_picks(name)
        if self.subject_tag or self.subject_hex:
            picks = [
                pick for pick in picks if self.is_subject_pick(pick) or not (pick.mech or pick.hex)
            ] or (picks if len(picks) == 1 and self._is_single_pick(name) else [])
        return picks[0].number if picks else None

    def _is_single_pick(self, name: str) -> bool:
        choice = self.view.scenario.choices[name]
        return choice.mechs + choice.hexes <= 1

    def is_subject_pick(self, pick: Pick) -> bool:
        """Return whether `pick` is of `subject_tag` or `subject_hex`."""
        return bool(
            (pick.mech and pick.mech == self.subject_tag)
            or (pick.hex and pick.hex == self.subject_hex)
        )

    def evaluate_requirement(
        self, requirement: Requirement, roll: Callable[[int], bool] = lambda _: False
    ) -> bool:
        """Return whether `requirement` holds. `roll` takes a target number and returns success."""
        turn = self.view.state.turn
        self.context.budget.charge(4)
        left = self.evaluate_amount(requirement) if requirement.comparisons else None
        turns = (
            ("exactly", requirement.turn),
            ("at_least", requirement.from_turn),
            ("at_most", requirement.until_turn),
        )
        return (
            all(
                self._compare_amount(turn, comparison, other)
                for comparison, other in turns
                if other
            )
            and all(
                self._compare_amount(left, comparison, other)
                for comparison, other in requirement.comparisons
            )
            and (not requirement.some or bool(self.list_mechs(requirement.some)))
            and not (requirement.none and self.list_mechs(requirement.none))
            and all(self.evaluate_requirement(child, roll) for child in requirement.all)
            and not (requirement.not_ and self.evaluate_requirement(requirement.not_, roll))
            and (
                not requirement.any
                or any(self.evaluate_requirement(child, roll) for child in requirement.any)
            )
            and (not requirement.roll or self._evaluate_roll(requirement.roll, roll))
        )

    def evaluate_within_budget(self, requirement: Requirement) -> bool:
        """Return whether `requirement` holds, or False if it exceeds the work budget."""
        try:
            return self.evaluate_requirement(requirement)
        except WorkLimitExceeded:
            return False

    def _compare_amount(self, left: float | None, comparison: str, other: Amount) -> bool:
        right = self.evaluate_amount(other)
        return (
            left is not None
            and right is not None
            and bool(_COMPARISON_OPERATORS[comparison](left, right))
        )

    def _evaluate_roll(self, target_amount: Amount, roll: Callable[[int], bool]) -> bool:
        target = self.evaluate_amount(target_amount)
        return target is not None and roll(-int(-target // 1))


def create_initial_markers(evaluator: MissionEvaluator) -> tuple[Marker, ...]:
    kinds = evaluator.view.scenario.markers.items()
    return tuple(
        Marker(name, hex)
        for name, kind in kinds
        if kind.at
        for hex in sorted(evaluator.get_hexes(kind.at))
    )
