"""Modifiers from "always" rules. They use no secret, so a preview can show them in full."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from rules.battlefield import Battlefield, SightBlock
from rules.hexes import Hex
from rules.mech import Mech, Modifiers
from scenarios.definition.scenario import Scenario
from scenarios.missions.budget import (
    MODIFIER_WORK_LIMIT,
    SUBJECT_COST,
    TARGET_COST,
    WorkBudget,
    WorkLimitExceeded,
)
from scenarios.missions.evaluator import EvaluationContext, MissionEvaluator
from scenarios.missions.schema import HERE, MissionRule, Trigger
from scenarios.model.view import View


def list_continuous_rules(scenario: Scenario) -> list[MissionRule]:
    return [rule for rule in scenario.rules if Trigger.ALWAYS in rule.when]


def apply_modifiers(view: View, battlefield: Battlefield | None = None) -> Battlefield:
    """Return `battlefield`, by default that of `view`, with each 'Mech's modifiers updated.

    If the work limit is exceeded, they stay unchanged, as in play.
    """
    battlefield = battlefield or view.battlefield
    if rules := list_continuous_rules(view.scenario):
        context = EvaluationContext(view, WorkBudget(MODIFIER_WORK_LIMIT))
        evaluator = MissionEvaluator(
            view
            if battlefield is view.battlefield
            else view.replace_state(mechs=battlefield.mechs),
            (),
            context,
        )
        with suppress(WorkLimitExceeded):
            return update_modifiers(evaluator, rules, battlefield, battlefield.survivors)
    return battlefield


def update_modifiers(
    evaluator: MissionEvaluator,
    rules: Sequence[MissionRule],
    battlefield: Battlefield,
    mechs: Iterable[Mech],
) -> Battlefield:
    """Return `battlefield` with the modifiers that `rules` give each of `mechs`."""
    for mech in mechs:
        effects = [
            effect
            for rule in rules
            if would_rule_apply(evaluator, rule, mech)
            for effect in rule.then
        ]
        evaluator.context.budget.charge(TARGET_COST // 4 + len(effects))
        modifiers = Modifiers(
            sum(effect.walk for effect in effects),
            sum(effect.to_hit for effect in effects),
            sum(effect.to_be_hit for effect in effects),
            sum(effect.cooling for effect in effects),
            tuple(sorted({ban for effect in effects for ban in effect.ban})),
        )
        if modifiers != mech.modifiers:
            battlefield = battlefield.replace_mech(replace(mech, modifiers=modifiers))
    return battlefield


def would_rule_apply(evaluator: MissionEvaluator, rule: MissionRule, mech: Mech) -> bool:
    """Return whether `rule` would fire for `mech` now, assuming that possible rolls succeed."""
    subject_hexes = [mech.hex]
    if rule.markers and HERE in evaluator.context.references.collect_references(
        rule.mechs, rule.if_
    ):
        subject_hexes = list_markers_in_reach(evaluator, rule, [mech])
    elif rule.markers and not evaluator.count_markers(rule.markers):
        return False
    for subject_hex in subject_hexes:
        evaluator.context.budget.charge(SUBJECT_COST)
        bound_evaluator = evaluator.bind_subject(mech.tag, subject_hex)
        if (not rule.mechs or bound_evaluator.matches_selector(mech, rule.mechs)) and (
            not rule.if_
            or bound_evaluator.evaluate_requirement(rule.if_, lambda target: target <= 12)
        ):
            return True
    return False


def list_markers_in_reach(
    evaluator: MissionEvaluator, rule: MissionRule, mechs: Sequence[Mech]
) -> list[Hex]:
    """Return the hexes of `rule.markers`, omitting any too far for one of `mechs` to match."""
    assert rule.markers
    context, within = evaluator.context, None
    if (reach := context.references.reaches[id(rule)]) is not None:
        context.budget.charge((4 + reach + len(mechs)) * context.layout.operation_cost)
        within = context.layout.widen_mask(context.layout.build_mask(m.hex for m in mechs), reach)
    return evaluator.list_marker_hexes(rule.markers, within)


def list_sight_blocks(view: View) -> tuple[SightBlock, ...]:
    evaluator, kinds = MissionEvaluator(view), view.scenario.markers
    return tuple(
        SightBlock(evaluator.get_marker_hex(marker), kinds[marker.name].height)
        for marker in view.state.mission.markers
        if marker.name in kinds and kinds[marker.name].height
    )
