"""MASC: extra running MP, at the risk of critical hits to the legs."""

from dataclasses import replace

from rules.battle import BattleContext
from rules.damage import apply_random_critical
from rules.equipment.items import Trait
from rules.events import MascRolled
from rules.locations import LEGS
from rules.mech import Mech, Mode
from rules.moves.points import get_run_mp
from rules.pending_rolls import resolve_pending_rolls

_TARGETS = (3, 5, 7, 11, 13)
MIN_EXPLICIT_MASC_TARGET = 7  # from this target number up, MASC needs an explicit order


def get_masc_target(mech: Mech) -> int:
    return _TARGETS[min(mech.gear.masc_step, len(_TARGETS) - 1)]


def set_masc(mech: Mech, is_on: bool = True) -> Mech:
    return replace(mech, activity=replace(mech.activity, masc=is_on))


def can_use_masc(mech: Mech) -> bool:
    """Return whether MASC would add running MP. It must be rolled before `mech`'s first step."""
    if (
        not mech.count_working_items(Trait.MASC)
        or mech.activity.mode is not Mode.STAND
        or mech.immobile
    ):
        return False
    return get_run_mp(set_masc(mech)) > get_run_mp(set_masc(mech, False))


def roll_masc(battle: BattleContext, tag: str) -> bool:
    check = battle.roll_check(get_masc_target(battle[tag]))
    battle.update_activity(tag, masc=check.passed, masc_rolled=True)
    battle.emit_event(MascRolled(tag, check))
    if not check.passed:
        for leg in LEGS:
            apply_random_critical(battle, tag, leg)
        resolve_pending_rolls(battle)
    return check.passed
