"""The caches and the work budget that a mission's rules share during one order."""

from dataclasses import replace
from math import inf

from rules.revisions import get_active_revision
from scenarios.engine.match_context import MatchContext
from scenarios.missions.budget import CONDITION_WORK_LIMIT, STATE_CHANGE_COST, WorkBudget
from scenarios.missions.evaluator import EvaluationContext, MissionEvaluator
from scenarios.missions.markers import MAX_MARKERS, MarkerIndex
from scenarios.model.events import MarkerLimitReached, RulesStopped
from scenarios.model.secret import Secret
from scenarios.model.state import DecisionKind, Pick

LEGACY_MAX_MARKERS = 300  # before the third rules revision


class MissionRuntime:
    """Indexes markers for rules to mutate. `flush_markers` copies them to the state."""

    def __init__(self, game: MatchContext) -> None:
        self.game = game
        self.is_budgeted = get_active_revision().missions_have_order_budget
        self.budget = WorkBudget(inf, self._report_stop)
        self.context = EvaluationContext(game.get_view(), self.budget)
        self._has_reported_stop = self._has_reported_marker_limit = False
        self._copied_markers = game.state.mission.markers
        self._copied_revision = self.context.markers.revision
        self._evaluator: MissionEvaluator | None = None
        self._evaluator_sources: tuple[object, object] = (None, None)
        self._picks: dict[Secret, Pick] = {}
        self._picks_source: tuple[Secret, ...] = ()

    @property
    def markers(self) -> MarkerIndex:
        index, in_state = self.context.markers, self.game.unflushed_state.mission.markers
        if in_state is not self._copied_markers:  # other code only appends to the state's markers
            for marker in in_state[len(self._copied_markers) :]:
                index.add_marker(marker)
            self._copied_markers, self._copied_revision = in_state, index.revision
        return index

    def flush_markers(self) -> None:
        if (index := self.markers).revision != self._copied_revision:
            self.budget.spent += len(index) // 100
            self._copied_markers, self._copied_revision = index.to_tuple(), index.revision
            self.game.update_state(
                mission=replace(self.game.unflushed_state.mission, markers=self._copied_markers)
            )

    @property
    def hidden_picks(self) -> dict[Secret, Pick]:
        if self._picks_source is not self.game.private_state.secrets:
            cached_picks = self._picks
            if any(
                s.decision_kind is DecisionKind.CHOOSE and s not in cached_picks
                for s in self.game.private_state.secrets
            ):
                cached_picks = self.game.get_sealed_values(DecisionKind.CHOOSE, Pick)
            self._picks = {
                s: cached_picks[s]
                for s in self.game.private_state.secrets
                if s.decision_kind is DecisionKind.CHOOSE
            }
            self._picks_source = self.game.private_state.secrets
        return self._picks

    def set_work_limit(self, limit: int) -> None:
        self.budget.limit = limit if self.is_budgeted else inf

    def get_rule_evaluator(self) -> MissionEvaluator:
        """Return an evaluator with every sealed pick, cached until the match changes."""
        state, battlefield = self._evaluator_sources
        if (
            self._evaluator is None
            or state is not self.game.unflushed_state
            or battlefield is not self.game.battlefield
        ):
            self.budget.spent += STATE_CHANGE_COST
            self._evaluator = MissionEvaluator(
                self.game.get_view(), list(self.hidden_picks.values()), self.context
            )
            self._evaluator_sources = self.game.unflushed_state, self.game.battlefield
        return self._evaluator

    def get_condition_evaluator(self) -> MissionEvaluator:
        """Return an evaluator with every sealed pick and the order's whole remaining budget."""
        self.set_work_limit(CONDITION_WORK_LIMIT)
        return self.get_rule_evaluator()

    def check_marker_capacity(self) -> bool:
        """Return whether another marker may be placed.

        If not, emit `MarkerLimitReached`, at most once per order and only if `is_budgeted`.
        """
        if not self.is_budgeted:
            return len(self.markers) < LEGACY_MAX_MARKERS
        if len(self.markers) >= MAX_MARKERS and not self._has_reported_marker_limit:
            self._has_reported_marker_limit = True
            self.game.emit_event(MarkerLimitReached(MAX_MARKERS))
        return len(self.markers) < MAX_MARKERS

    def _report_stop(self) -> None:
        if not self._has_reported_stop:
            self._has_reported_stop = True
            self.game.emit_event(RulesStopped())
