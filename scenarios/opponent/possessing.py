"""Choosing which 'Mech to possess."""

from collections.abc import Sequence

from rules.mech import Mech
from scenarios.model.state import Phase
from scenarios.model.view import View
from scenarios.opponent.situation import Situation
from scenarios.opponent.style import Style

KEEP_TARGET_FACTOR = 1.1  # a change needs another decision, so it must be clearly better


def choose_possession_target(situation: Situation, candidates: Sequence[Mech]) -> Mech:
    """Return the candidate that threatens the most damage to its own side and to the computer's."""
    survivors = situation.battlefield.survivors
    own_hexes = [mech.hex for mech in survivors if mech.side == situation.side]
    distances = {
        mech.tag: min(map(mech.hex.get_range_to, own_hexes), default=0) for mech in candidates
    }

    def estimate_damage(mech: Mech, side: int) -> float:
        others = [other for other in survivors if other.side == side and other.tag != mech.tag]
        gap = (
            min((mech.hex.get_range_to(other.hex) for other in others), default=99)
            - mech.design.walk
        )
        kick = mech.design.tons / 5 if gap <= 1 and not mech.prone else 0
        return situation.get_firepower(mech).estimate_damage(max(2, gap), 3) + kick

    def score_candidate(mech: Mech) -> float:
        total = 1 + estimate_damage(mech, mech.side) + 0.7 * estimate_damage(mech, situation.side)
        # A 'Mech that trails the rest will not catch up, and is not yet a threat.
        total *= 1 - min(0.5, 0.04 * (distances[mech.tag] - min(distances.values())))
        keep_factor = KEEP_TARGET_FACTOR if mech.tag == situation.view.state.possession.tag else 1
        return total * keep_factor * (0 if mech.immobile else 0.6 if mech.prone else 1)

    return max(candidates, key=score_candidate)


def would_keep_target(view: View, style: Style) -> bool | None:
    """Return whether the possessed 'Mech is still the best target, or None if not applicable."""
    if not view.can_keep_choice or view.state.phase is Phase.START:
        return None
    candidates = [mech for mech in view.battlefield.survivors if mech.side != view.side]
    if not candidates:
        return None
    return choose_possession_target(Situation(view, style), candidates).tag == view.keepable_tag
