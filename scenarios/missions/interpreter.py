"""The `ScenarioRule` that runs a mission's rules at each phase and after each event."""

from collections.abc import Iterator, Sequence
from functools import partial

from rules import events as ev
from rules.battlefield import SightBlock
from rules.hexes import Hex
from rules.mech import Fate, Mode
from rules.revisions import get_active_revision
from scenarios.engine.match_context import MatchContext
from scenarios.missions import choices, effects
from scenarios.missions.budget import (
    CONDITION_WORK_LIMIT,
    ROLL_COST,
    RULE_WORK_LIMIT,
    SUBJECT_COST,
    WorkLimitExceeded,
)
from scenarios.missions.choices import update_mission_state
from scenarios.missions.continuous_rules import ContinuousRuleUpdater
from scenarios.missions.evaluator import MissionEvaluator, create_initial_markers
from scenarios.missions.modifiers import list_markers_in_reach, list_sight_blocks, would_rule_apply
from scenarios.missions.runtime import MissionRuntime
from scenarios.missions.schema import HERE, MissionRule, Trigger
from scenarios.missions.secret_tests import count_rule_tests, count_victory_tests, has_secret_rolls
from scenarios.model.events import ChanceRolled, RulesStopped
from scenarios.model.orders import MakeChoice
from scenarios.model.scenario_rule import ScenarioRule
from scenarios.model.state import Decision, DecisionKind, Phase, Pick

LEGACY_MAX_FIRING_COUNT = 1000  # per phase, before the third rules revision

_PHASE_START_TRIGGERS = {
    Phase.START: Trigger.TURN_START,
    Phase.MOVEMENT: Trigger.MOVEMENT,
    Phase.WEAPONS: Trigger.WEAPONS,
    Phase.PHYSICAL: Trigger.PHYSICAL,
    Phase.HEAT: Trigger.HEAT,
}


def _iter_event_triggers(event: ev.Event) -> Iterator[tuple[Trigger, str]]:
    """Yield each trigger that `event` raises, with its 'Mech's tag.

    A step into a hex is handled separately, since it interrupts the move.
    """
    match event:
        case ev.Moved(mode=Mode.JUMP) | ev.Displaced():
            yield Trigger.ENTERS, event.mech
        case ev.Fell():
            yield Trigger.FALLS, event.mech
        case ev.WeaponFired() | ev.BlowStruck() if event.check.passed:
            yield Trigger.IS_HIT, event.target
        case ev.Destroyed():
            yield (
                Trigger.LEAVES if event.fate is Fate.LEFT_MAP else Trigger.IS_DESTROYED,
                event.mech,
            )


class MissionInterpreter(ScenarioRule[MatchContext]):
    """Interprets the mission of `game`. One instance serves one order."""

    def __init__(self, game: MatchContext) -> None:
        self.runtime = MissionRuntime(game)
        self._rules_by_trigger: dict[Trigger, list[tuple[int, MissionRule]]] = {}
        for index, rule in enumerate(game.config.scenario.rules):
            for trigger in set(rule.when):
                self._rules_by_trigger.setdefault(trigger, []).append((index, rule))
        self._continuous_rules = ContinuousRuleUpdater(game.config.scenario)
        self._fired = set(game.state.mission.fired)
        self._processed_event_count = self._firing_count = 0
        self._is_over_budget = False

    def before_phase(self, game: MatchContext, phase: Phase) -> None:
        if phase is Phase.OVER:
            for secret, pick in game.get_sealed_values(DecisionKind.CHOOSE, Pick).items():
                choices.reveal_pick(game, secret, pick)
        else:
            self._run_triggered_rules()
        self._firing_count = 0

    def on_phase_start(self, game: MatchContext, phase: Phase) -> None:
        if phase is Phase.DEPLOYMENT:
            update_mission_state(
                game, markers=create_initial_markers(self.runtime.get_condition_evaluator())
            )
        elif phase is Phase.START:
            self._begin_turn()
        if trigger := _PHASE_START_TRIGGERS.get(phase):
            self._process_trigger(trigger)

    def _begin_turn(self) -> None:
        game = self.runtime.game
        mission, turn = game.state.mission, game.state.turn
        update_mission_state(game, hit=tuple(pair for pair in mission.hit if pair[1] == turn - 1))
        for side in game.config.scenario.sides:
            for wave in side.reinforcements:
                if wave.turn == turn:
                    effects.schedule_reinforcement(game, wave.name)

    def on_side_deployed(self, game: MatchContext, side: int) -> None:
        self._request_choices(Trigger.OWN_DEPLOYMENT, game.config.scenario.sides[side].name)
        if side == len(game.config.scenario.sides) - 1:
            self._process_trigger(Trigger.DEPLOYED)

    def on_move_finished(self, game: MatchContext, tag: str) -> None:
        self._run_triggered_rules()
        if not game[tag].destroyed:
            self._run_rules(Trigger.ENDS_MOVE, tag)
        self._run_triggered_rules()

    def on_turn_end(self, game: MatchContext) -> None:
        self._run_triggered_rules()
        for tag in game.state.mission.lent:
            game.update_mech(tag, controller=game[tag].side)
        update_mission_state(game, lent=())
        self._process_trigger(Trigger.TURN_END)
        count_victory_tests(self.runtime)

    def _process_trigger(self, trigger: Trigger) -> None:
        self._run_rules(trigger)
        self._run_triggered_rules()
        self._request_choices(trigger)

    def _request_choices(self, trigger: Trigger, side: str | None = None) -> None:
        game = self.runtime.game
        for name, choice in game.config.scenario.choices.items():
            is_due = choice.when is trigger and side in (None, choice.side)
            if not is_due:
                continue
            self.runtime.set_work_limit(CONDITION_WORK_LIMIT)
            public_evaluator = MissionEvaluator(game.get_view(), context=self.runtime.context)
            if choice.if_ and not public_evaluator.evaluate_within_budget(choice.if_):
                continue
            # Reveal and discard any earlier answer. Markers that it placed stay.
            for secret, pick in game.get_sealed_values(DecisionKind.CHOOSE, Pick).items():
                if pick.choice == name:
                    choices.reveal_pick(game, secret, pick)
            mission = game.state.mission
            update_mission_state(
                game,
                picks=tuple(pick for pick in mission.picks if pick.choice != name),
                sealed=tuple(pair for pair in mission.sealed if pair[0] != name),
                asked=(*mission.asked, name),
            )

    def request_decisions(self, game: MatchContext) -> list[Decision]:
        asked_names = game.state.mission.asked
        for name in filter(asked_names.__contains__, game.config.scenario.choices):
            view = game.get_view(
                seat := game.get_view().get_captain_seat(game.config.scenario.choices[name].side)
            )
            pending = choices.get_pending_choice(view, name)
            if pending is None:
                update_mission_state(
                    game, asked=tuple(other for other in game.state.mission.asked if other != name)
                )
            elif pending.has_one_answer and pending == choices.find_pending_choice(view):
                order: MakeChoice = choices.suggest_choice(view, "")
                choices.perform_choice(game, seat, order)
        self._run_triggered_rules()
        return choices.list_choice_decisions(game.get_view())

    def has_entry_effect(self, game: MatchContext, tag: str) -> bool:
        rules = self._rules_by_trigger.get(Trigger.ENTERS, ())
        if get_active_revision().secret_rules_leave_no_trace:
            return bool(rules)
        return any(
            would_rule_apply(self.runtime.get_rule_evaluator(), rule, game[tag])
            for _, rule in rules
        )

    def on_hex_entered(self, game: MatchContext, tag: str) -> bool:
        return self._run_rules(Trigger.ENTERS, tag)

    def list_sight_blocks(self, game: MatchContext) -> tuple[SightBlock, ...]:
        return list_sight_blocks(game.get_view())

    def flush_state(self, game: MatchContext) -> None:
        self.runtime.flush_markers()

    def _run_triggered_rules(self) -> None:
        """Run the rules triggered by events since the last call, including events they emit."""
        game = self.runtime.game
        while self._processed_event_count < len(game.events):
            self._processed_event_count += 1
            for trigger, tag in _iter_event_triggers(game.events[self._processed_event_count - 1]):
                hit = game.state.mission.hit
                if trigger is Trigger.IS_HIT and (tag, game.state.turn) not in hit:
                    update_mission_state(game, hit=(*hit, (tag, game.state.turn)))
                if not (trigger is Trigger.ENTERS and game[tag].airborne):
                    self._run_rules(trigger, tag)
        self._continuous_rules.update_battlefield(self.runtime)

    def _run_rules(self, trigger: Trigger, tag: str | None = None) -> bool:
        """Run the rules for `trigger` in file order. Return whether one stops the 'Mech `tag`."""
        rules, stops_mech = self._rules_by_trigger.get(trigger, ()), False
        count_rule_tests(self.runtime, [rule for _, rule in rules], tag)
        if self._is_over_budget:
            return False
        self.runtime.set_work_limit(RULE_WORK_LIMIT)
        try:
            for index, rule in rules:
                for _ in self._iter_rule_firings(index, rule, tag):
                    stops_mech = stops_mech or any(effect.stop for effect in rule.then)
        except WorkLimitExceeded:
            self._is_over_budget = True
        return stops_mech

    def _iter_rule_firings(self, index: int, rule: MissionRule, tag: str | None) -> Iterator[None]:
        """Fire `rule` for each matching marker and 'Mech, yielding after each firing."""
        tags = (
            [tag]
            if tag or not rule.mechs
            else [mech.tag for mech in self.runtime.game.battlefield.mechs]
        )
        is_secret = has_secret_rolls(self.runtime, rule)
        for subject_hex in self._list_subject_hexes(rule, tags, bool(tag)):
            evaluator = self.runtime.get_rule_evaluator()
            for subject_tag in tags:
                self.runtime.budget.charge(SUBJECT_COST)
                bound_evaluator = evaluator.bind_mech(subject_tag, subject_hex)
                if not self._try_fire_rule(index, rule, bound_evaluator, bool(tag), is_secret):
                    continue
                for effect in rule.then:
                    if (latest := self.runtime.get_rule_evaluator()) is not evaluator:
                        evaluator, bound_evaluator = (
                            latest,
                            latest.bind_mech(subject_tag, subject_hex),
                        )
                    effects.apply_effect(self.runtime, bound_evaluator, index, effect, rule.markers)
                evaluator = self.runtime.get_rule_evaluator()
                yield

    def _list_subject_hexes(
        self, rule: MissionRule, tags: Sequence[str | None], include_destroyed: bool
    ) -> Sequence[Hex | None]:
        """Return the marker hexes at which `rule` could fire for one of `tags`.

        Return `[None]` if `rule` names no markers.
        """
        if not rule.markers:
            return [None]
        evaluator, mechs = (
            self.runtime.get_rule_evaluator(),
            [self.runtime.game[tag] for tag in tags if tag],
        )
        if not (rule.mechs and self.runtime.is_budgeted):
            return evaluator.list_marker_hexes(rule.markers)
        if HERE in self.runtime.context.references.collect_references(rule.mechs) or any(
            evaluator.bind_mech(mech.tag).matches_selector(mech, rule.mechs, include_destroyed)
            for mech in mechs
        ):
            return list_markers_in_reach(evaluator, rule, mechs)
        return []

    def _try_fire_rule(
        self,
        index: int,
        rule: MissionRule,
        evaluator: MissionEvaluator,
        include_destroyed: bool,
        is_secret: bool,
    ) -> bool:
        game = self.runtime.game
        if rule.mechs and not evaluator.matches_selector(
            game[evaluator.subject_tag or ""], rule.mechs, include_destroyed
        ):
            return False
        if (
            rule.markers
            and evaluator.subject_hex
            and not evaluator.is_marked(rule.markers, evaluator.subject_hex)
        ):
            return False  # the marker was removed after the rule started
        once_key = None
        if rule.once:
            subject = str(evaluator.subject_hex) if rule.markers else evaluator.subject_tag or ""
            once_key = (index, subject if rule.once == "each" else "")
            if once_key in self._fired:
                return False
        if self._firing_count > LEGACY_MAX_FIRING_COUNT:
            return False
        if rule.if_ and not evaluator.evaluate_requirement(
            rule.if_, partial(self._roll_for_rule, index, evaluator, is_secret)
        ):
            return False
        self._firing_count += not self.runtime.is_budgeted
        if self._firing_count > LEGACY_MAX_FIRING_COUNT:
            game.emit_event(RulesStopped())
            return False
        if once_key:
            self._fired.add(once_key)
            update_mission_state(game, fired=(*game.state.mission.fired, once_key))
        return True

    def _roll_for_rule(
        self, index: int, evaluator: MissionEvaluator, is_secret: bool, target: int
    ) -> bool:
        game = self.runtime.game
        if target <= 2 or target > 12:
            return target <= 2
        self.runtime.budget.charge(ROLL_COST)
        if is_secret:
            return game.roll_secret_dice() >= target
        check = game.roll_check(target)
        game.emit_event(ChanceRolled(index, check, evaluator.subject_tag, evaluator.subject_hex))
        return check.passed
