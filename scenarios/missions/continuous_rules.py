"""Incremental updates of modifiers and sight blocks during an order."""

from contextlib import suppress

from rules.mech import Mech
from scenarios.definition.scenario import Scenario
from scenarios.missions.budget import MODIFIER_WORK_LIMIT, WorkLimitExceeded
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.modifiers import list_continuous_rules, update_modifiers
from scenarios.missions.references import ANY_MECH, get_reference_index
from scenarios.missions.runtime import MissionRuntime


class ContinuousRuleUpdater:
    """Applies the "always" rules and markers' sight blocks. One instance serves one order."""

    def __init__(self, scenario: Scenario) -> None:
        self._rules = list_continuous_rules(scenario)
        references = get_reference_index(scenario).collect_references(*self._rules)
        self._reads_other_mechs = ANY_MECH in references
        self._has_sight_blocks = any(kind.height for kind in scenario.markers.values())
        # The inputs of the latest update of each kind.
        self._modifier_inputs: object = None
        self._sight_block_inputs: object = None
        self._mechs: dict[str, Mech] = {}

    def update_battlefield(self, runtime: MissionRuntime) -> None:
        if not (self._rules or self._has_sight_blocks):
            return
        game = runtime.game
        carriers = [game[marker.carrier or ""].hex for marker in runtime.markers.carried]
        marker_inputs = runtime.markers.revision, carriers
        if self._rules:
            with suppress(WorkLimitExceeded):
                self._update_modifiers(runtime, marker_inputs)
        if self._has_sight_blocks and marker_inputs != self._sight_block_inputs:
            self._sight_block_inputs = marker_inputs
            runtime.budget.spent += len(runtime.markers)
            game.refresh_sight_blocks()

    def _update_modifiers(self, runtime: MissionRuntime, marker_inputs: object) -> None:
        game = runtime.game
        state = game.state
        inputs = marker_inputs, state.turn, state.bids, state.mission, state.sight_blocks
        changed = [mech for mech in state.mechs if self._mechs.get(mech.tag) is not mech]
        if inputs != self._modifier_inputs or (changed and self._reads_other_mechs):
            changed = list(state.mechs)
        if stale := [mech for mech in changed if not mech.destroyed]:
            runtime.set_work_limit(MODIFIER_WORK_LIMIT)
            evaluator = MissionEvaluator(game.get_view(), context=runtime.context)
            game.battlefield = update_modifiers(evaluator, self._rules, game.battlefield, stale)
        self._modifier_inputs = inputs
        self._mechs = {mech.tag: mech for mech in game.battlefield.mechs}
