"""Short explanations of suggested moves."""

from collections.abc import Iterator

from render.text import format_percent
from rules.attacks.to_hit import get_target_movement_modifier, get_target_woods_modifier
from rules.battlefield import Battlefield
from rules.dice import compute_roll_chance
from rules.mech import Mech
from rules.moves.plan import MovePlan
from rules.sight import Arc, get_arc
from scenarios.opponent.advice import Advice


def explain_advice(battlefield: Battlefield, advice: Advice, plan: MovePlan) -> str:
    end, tile = plan.end, battlefield.board[plan.end.hex]
    parts = [*_iter_purpose_phrases(battlefield, advice, end)]
    if not end.airborne:
        parts += ["woods"] if tile.woods else ["water"] if tile.depth else []
    if (
        modifier := get_target_movement_modifier(end)[1]
        + get_target_woods_modifier(battlefield, end)[1]
    ):
        parts.append(f"+{modifier} to be hit")
    parts += [
        f"⚠️ {format_percent(1 - compute_roll_chance(target))} to fall"
        for _, target in plan.rolls[:1]
    ]
    return ", ".join(parts) or "keeps its aim steady"


def _iter_purpose_phrases(battlefield: Battlefield, advice: Advice, end: Mech) -> Iterator[str]:
    start = battlefield[end.tag].hex
    if advice.spread_range is not None:
        allies = (
            mech for mech in battlefield.survivors if mech.side == end.side and mech.tag != end.tag
        )
        old_range = max(start.get_range_to(mech.hex) for mech in allies)
        change = "widens the pair to" if advice.spread_range > old_range else "leaves the pair at"
        yield f"{change} {advice.spread_range}"
    if advice.mp_to_objective is not None:
        yield (
            f"{advice.mp_to_objective} MP from its objective"
            if advice.mp_to_objective
            else "on its objective"
        )
    if end.activity.ram:
        yield "its whole attack"
    elif advice.target:
        target = battlefield[advice.target]
        distance = end.hex.get_range_to(target.hex)
        if advice.is_behind:
            yield f"behind {target}"
        elif distance == 1 and get_arc(end.hex, end.facing, target.hex) is Arc.FORWARD:
            is_faced = get_arc(target.hex, target.facing, end.hex) is Arc.FORWARD
            yield f"{'face to face with' if is_faced else 'next to'} {target}"
        else:
            yield f"sees {target} at {distance}"
    elif advice.spread_range is None and advice.mp_to_objective is None:
        enemy_hexes = [mech.hex for mech in battlefield.list_enemies(end)]
        old_range, new_range = (
            min(map(hex.get_range_to, enemy_hexes), default=0) for hex in (start, end.hex)
        )
        yield f"{'closes to' if new_range < old_range else 'keeps the enemy at'} range {new_range}"
