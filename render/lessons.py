"""One-line hints for a guided match, each shown in the panel where it first applies."""

from rules.heat_scale import get_walk_penalty
from scenarios.model.state import DecisionKind
from scenarios.model.view import View

_BIDDING_LESSON = "Bid the fewest tons that you think can win. The lower bidder must then do it."
_FORCE_LESSON = (
    "A 'Mech's figures, such as 4/6/4, are its walk, run and jump. **Suggest a force** will do."
)
_MP_LESSON = "MP are movement points: 1 for a clear hex or a turn, more for woods and hills."
_MODIFIERS_LESSON = (
    "Moving far makes you harder to hit, but your own shots take +1 for a walk, +2 for a run "
    "and +3 for a jump."
)
_TO_HIT_LESSON = (
    "A shot needs its number on two dice: your Gunnery, plus range, movement and woods."
)
_HEAT_LESSON = (
    "Weapons make heat and sinks shed it. What is left slows you from 5, and spoils aim from 8."
)
_OVERHEATING_LESSON = "Heat is costing you MP. Fire less for a turn, or stand in water, to shed it."
_PRONE_LESSON = (
    "Standing up takes 2 MP and a piloting roll. Until then you are easy to hit from close by."
)
_KICK_LESSON = "A kick can knock its target down. If it misses, you may fall yourself."


def list_lessons(view: View, panel_name: str, has_move: bool) -> list[str]:
    if not view.scenario.guided:
        return []
    own_mechs = [mech for mech in view.battlefield.survivors if mech.side == view.side]
    is_enemy_undamaged = all(
        mech.remaining_fraction == 1 for mech in view.state.mechs if mech.side != view.side
    )
    is_moving, is_first_turn = panel_name == DecisionKind.MOVE, view.state.turn == 1
    applies_by_lesson = {
        _BIDDING_LESSON: panel_name == DecisionKind.BID,
        _FORCE_LESSON: panel_name == DecisionKind.DEPLOY,
        _MP_LESSON: is_moving and is_first_turn and not has_move,
        _MODIFIERS_LESSON: is_moving and is_first_turn and has_move,
        _OVERHEATING_LESSON: is_moving
        and not has_move
        and any(get_walk_penalty(mech.heat) for mech in own_mechs),
        _PRONE_LESSON: is_moving and not has_move and any(mech.prone for mech in own_mechs),
        _TO_HIT_LESSON: panel_name == DecisionKind.FIRE and is_enemy_undamaged,
        _HEAT_LESSON: panel_name == DecisionKind.FIRE and is_enemy_undamaged,
        _KICK_LESSON: panel_name == DecisionKind.PHYSICAL,
    }
    return [f"💡 {lesson}" for lesson, is_applicable in applies_by_lesson.items() if is_applicable]
