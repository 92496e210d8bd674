"""Applying each key of a rule's `then`."""

from dataclasses import replace
from operator import attrgetter

from rules.damage import apply_hits, split_damage
from rules.events import Hazard, Restarted, ShutDown
from rules.hexes import Hex
from rules.locations import Direction, HitTable
from rules.mech import Mech
from rules.pending_rolls import resolve_pending_rolls
from rules.piloting import get_piloting_target, resolve_fall, roll_piloting
from scenarios.engine.match_context import MatchContext
from scenarios.missions.budget import EFFECT_COST, EVENT_COST, STATE_CHANGE_COST, TARGET_COST
from scenarios.missions.choices import reveal_pick, update_mission_state
from scenarios.missions.evaluator import MissionEvaluator
from scenarios.missions.hex_masks import HexMask
from scenarios.missions.runtime import MissionRuntime
from scenarios.missions.schema import MECH_EFFECT_KEYS, CompassDirection, Effect
from scenarios.model.events import Announced, MarkerChanged, RuleEffectApplied, Scored
from scenarios.model.state import Marker, Phase
from scenarios.phases.deployment import assign_mech_owners

_MECH_EVENT_COST = 2 * EVENT_COST  # each event implies a copy of a 'Mech, and often a roll
_MESSAGE_COST = 20 * EVENT_COST  # a message takes up space in the thread
_REVEAL_COST = 3 * STATE_CHANGE_COST
_get_mech_effects = attrgetter(*MECH_EFFECT_KEYS)
_NO_MECH_EFFECTS = _get_mech_effects(Effect())
_STEP_OFFSETS = {
    direction: Hex(0, 0).get_offset_to(Hex(0, 0).get_neighbour(direction.facing))
    for direction in CompassDirection
}
_BEFORE_HEAT = (
    Phase.START,
    Phase.INITIATIVE,
    Phase.MOVEMENT,
    Phase.WEAPONS,
    Phase.PHYSICAL,
    Phase.HEAT,
)


def apply_effect(
    runtime: MissionRuntime,
    evaluator: MissionEvaluator,
    rule_index: int,
    effect: Effect,
    marker_name: str | None,
) -> None:
    """Apply `effect`, which belongs to the rule at `rule_index`.

    `marker_name` names the marker at `evaluator.subject_hex`, if the rule fires for each marker.
    """
    game = runtime.game
    runtime.budget.charge(EFFECT_COST)
    subject_hex = evaluator.subject_hex
    tags = (
        [mech.tag for mech in evaluator.list_mechs(effect.to)]
        if effect.to
        else [evaluator.subject_tag]
        if evaluator.subject_tag
        else []
    )
    # Evaluate the regions first, since this effect may itself change markers.
    placement_mask = evaluator.get_mask(effect.at) if effect.at else 0
    avoided_mask = evaluator.get_mask(effect.avoiding) if effect.avoiding else 0
    if effect.message:
        runtime.budget.charge(_MESSAGE_COST)
        game.emit_event(Announced(effect.message))
    for name in effect.reveal:
        _reveal_choice(runtime, evaluator, name)
    for tag in tags if _get_mech_effects(effect) != _NO_MECH_EFFECTS else ():
        runtime.budget.charge(TARGET_COST)
        event_count = len(game.events)
        _apply_physical_effects(game, rule_index, effect, tag)
        _apply_status_effects(runtime, rule_index, effect, tag)
        runtime.budget.spent += _MECH_EVENT_COST * (len(game.events) - event_count)
    if effect.place:
        if subject_hex and not effect.at:
            placement_mask = runtime.context.layout.get_bit(subject_hex)
        _place_markers(runtime, effect.place, placement_mask)
    if marker_name and subject_hex and (effect.move or effect.spread):
        _shift_marker(runtime, effect, marker_name, subject_hex, avoided_mask)
    if effect.remove:
        _remove_markers(runtime, evaluator, effect.remove)
    if effect.score:
        _add_score(runtime, effect, tags)
    if effect.arrive:
        schedule_reinforcement(game, effect.arrive)


def _add_score(runtime: MissionRuntime, effect: Effect, tags: list[str]) -> None:
    game = runtime.game
    sides = (
        [game.config.scenario.get_side_index(effect.side)]
        if effect.side
        else [game[tag].side for tag in tags]
    )
    for side in sides:
        runtime.budget.charge(EVENT_COST + STATE_CHANGE_COST // 2)
        scores = list(game.state.mission.scores)
        scores[side] += effect.score
        update_mission_state(game, scores=(scores[0], scores[1]))
        game.emit_event(Scored(side, effect.score, scores[side]))


def schedule_reinforcement(game: MatchContext, reinforcement: str) -> None:
    mission = game.state.mission
    if reinforcement not in (*mission.due, *mission.arrived):
        update_mission_state(game, due=(*mission.due, reinforcement))


def _reveal_choice(runtime: MissionRuntime, evaluator: MissionEvaluator, name: str) -> None:
    """Reveal the subject's pick in the choice `name`, or all its picks if none is the subject's."""
    runtime.budget.charge(TARGET_COST + len(runtime.hidden_picks) // 8)
    hidden_picks = {
        secret: pick for secret, pick in runtime.hidden_picks.items() if pick.choice == name
    }
    has_subject_pick = any(map(evaluator.is_subject_pick, evaluator.list_picks(name)))
    for secret, pick in hidden_picks.items():
        if evaluator.is_subject_pick(pick) or not has_subject_pick:
            runtime.budget.charge(_REVEAL_COST)
            reveal_pick(runtime.game, secret, pick)


def _apply_physical_effects(game: MatchContext, rule_index: int, effect: Effect, tag: str) -> None:
    mech = game[tag]
    if mech.destroyed:
        return
    if effect.stop:
        game.emit_event(RuleEffectApplied(tag, rule_index, "stop", 1))
    if effect.heat:
        game.emit_event(RuleEffectApplied(tag, rule_index, "heat", effect.heat))
        if game.state.phase in _BEFORE_HEAT:
            game.update_activity(tag, imposed_heat=mech.activity.imposed_heat + effect.heat)
        else:
            game.update_mech(tag, heat=max(0, mech.heat + effect.heat))
    if effect.damage:
        game.emit_event(RuleEffectApplied(tag, rule_index, "damage", effect.damage))
        apply_hits(game, tag, split_damage(effect.damage), Direction.FRONT, HitTable(effect.table))
        resolve_pending_rolls(game)
    if effect.piloting_roll is not None and _is_standing(game[tag]):
        target = get_piloting_target(game[tag]) + effect.piloting_roll
        if not roll_piloting(game, tag, Hazard.SCENARIO, target):
            resolve_fall(game, tag, target)
            resolve_pending_rolls(game)
    if effect.shut_down not in (None, game[tag].shut_down) and not game[tag].destroyed:
        game.update_mech(tag, shut_down=effect.shut_down)
        game.emit_event(ShutDown(tag) if effect.shut_down else Restarted(tag))


def _is_standing(mech: Mech) -> bool:
    return not (mech.destroyed or mech.prone or mech.airborne)


def _apply_status_effects(
    runtime: MissionRuntime, rule_index: int, effect: Effect, tag: str
) -> None:
    """Apply changes to the side, labels and carried markers of the 'Mech `tag`."""
    game = runtime.game
    scenario, mech, labels = game.config.scenario, game[tag], game.state.mission.labels
    if (
        effect.joins
        and not mech.destroyed
        and (side := scenario.get_side_index(effect.joins)) != mech.side
    ):
        game.update_mech(tag, side=side, controller=side)
        game.emit_event(RuleEffectApplied(tag, rule_index, "joins", effect.joins))
        assign_mech_owners(game, [game[tag]], ())
    commander_name = effect.commanded_by
    if (
        commander_name
        and not mech.destroyed
        and (side := scenario.get_side_index(commander_name)) != mech.controller
    ):
        game.update_mech(tag, controller=side)
        update_mission_state(game, lent=(*game.state.mission.lent, tag))
        game.emit_event(RuleEffectApplied(tag, rule_index, "commanded_by", commander_name))
    if effect.label and (effect.label, tag) not in labels:
        update_mission_state(game, labels=(*labels, (effect.label, tag)))
        game.emit_event(RuleEffectApplied(tag, rule_index, "label", effect.label))
    if effect.unlabel and (effect.unlabel, tag) in labels:
        update_mission_state(
            game,
            labels=tuple(
                pair for pair in game.state.mission.labels if pair != (effect.unlabel, tag)
            ),
        )
        game.emit_event(RuleEffectApplied(tag, rule_index, "unlabel", effect.unlabel))
    changes_cargo = effect.take or effect.drop
    for marker in (
        runtime.markers.list_markers(effect.take or "", mech.hex) if changes_cargo else ()
    ):
        if not (marker.carrier or mech.destroyed):
            _replace_marker(runtime, marker, replace(marker, carrier=tag))
            game.emit_event(RuleEffectApplied(tag, rule_index, "take", marker.name))
        elif (marker.name, marker.carrier) == (effect.drop, tag):
            _replace_marker(runtime, marker, Marker(marker.name, mech.hex))
            game.emit_event(RuleEffectApplied(tag, rule_index, "drop", marker.name))
        runtime.budget.charge(EVENT_COST)


def _replace_marker(runtime: MissionRuntime, old: Marker | None, new: Marker | None) -> None:
    if old:
        runtime.markers.remove_marker(old)
    if new:
        runtime.markers.add_marker(new)


def _place_markers(runtime: MissionRuntime, name: str, mask: HexMask) -> None:
    layout = runtime.context.layout
    runtime.budget.charge(layout.operation_cost)
    if unmarked := mask & ~runtime.markers.get_mask(name):
        runtime.budget.charge(4 * layout.operation_cost)
        for hex in layout.iter_hexes(unmarked):
            if not _try_place_marker(runtime, name, None, hex):
                break


def _shift_marker(
    runtime: MissionRuntime, effect: Effect, name: str, subject_hex: Hex, avoided_mask: HexMask
) -> None:
    """Apply `effect.move` or `effect.spread` to the marker `name` at `subject_hex`."""
    direction = effect.move or effect.spread
    assert direction
    offset_x, offset_y = _STEP_OFFSETS[direction]
    destination = subject_hex.add_offset((offset_x * effect.hexes, offset_y * effect.hexes))
    markers = runtime.markers
    if not markers.has_marker(name, subject_hex) or (
        effect.spread and markers.has_marker(name, destination)
    ):
        return
    if avoided_mask & runtime.context.layout.get_bit(destination):
        return
    is_on_board = destination in runtime.game.battlefield.board
    if not effect.spread:
        runtime.budget.charge(EVENT_COST)
        _replace_marker(
            runtime, Marker(name, subject_hex), Marker(name, destination) if is_on_board else None
        )
        runtime.game.emit_event(
            MarkerChanged(name, subject_hex, destination if is_on_board else None)
        )
    elif is_on_board:
        _try_place_marker(runtime, name, None, destination)


def _try_place_marker(runtime: MissionRuntime, name: str, origin: Hex | None, hex: Hex) -> bool:
    """Place a marker at `hex`. Return False if the marker limit has been reached."""
    if has_capacity := runtime.check_marker_capacity():
        runtime.budget.charge(EVENT_COST)
        _replace_marker(runtime, None, Marker(name, hex))
        runtime.game.emit_event(MarkerChanged(name, origin, hex))
    return has_capacity


def _remove_markers(runtime: MissionRuntime, evaluator: MissionEvaluator, name: str) -> None:
    """Remove the markers `name` at the subject's hex, or all of them if the rule has no hex.

    A hidden marker is revealed first.
    """
    game = runtime.game
    runtime.budget.charge(
        EFFECT_COST + len(runtime.hidden_picks) // 8 + len(runtime.markers.carried)
    )
    for secret, pick in runtime.hidden_picks.items():
        if pick.choice == name and evaluator.subject_hex in (None, pick.hex):
            runtime.budget.charge(_REVEAL_COST)
            reveal_pick(game, secret, pick)
    for marker in runtime.markers.list_markers(name, evaluator.subject_hex):
        hex = game[marker.carrier].hex if marker.carrier else marker.hex
        if marker.name == name and evaluator.subject_hex in (None, hex):
            runtime.budget.charge(EVENT_COST)
            _replace_marker(runtime, marker, None)
            game.emit_event(MarkerChanged(name, hex, None))
