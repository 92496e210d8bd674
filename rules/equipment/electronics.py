"""ECM and stealth armor, and the standing orders that switch equipment on and off."""

from collections.abc import Iterable

from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.equipment.items import Trait
from rules.equipment.systems import Armor
from rules.events import AmsSwitched, StealthSwitched
from rules.hexes import Hex
from rules.mech import Mech, Switch
from rules.moves.steps import Move

ECM_RANGE = 6
# Automatic stealth is on while heat is below the first and every enemy is beyond the second.
AUTO_STEALTH_HEAT_LIMIT, AUTO_STEALTH_RANGE = 5, 6


def _has_ecm(mech: Mech) -> bool:
    return bool(mech.count_working_items(Trait.ECM)) and not mech.shut_down


def is_stealthy(mech: Mech) -> bool:
    return mech.gear.stealth and _has_ecm(mech)


def is_under_ecm(battlefield: Battlefield, attacker: Mech, hexes: Iterable[Hex]) -> bool:
    """Return whether the ECM of an enemy of `attacker` covers any of `hexes`."""
    enemies = battlefield.list_enemies(attacker)
    sources = [mech.hex for mech in enemies if _has_ecm(mech) and not mech.gear.stealth]
    return bool(sources) and any(
        hex.get_range_to(ecm) <= ECM_RANGE for hex in hexes for ecm in sources
    )


def apply_standing_orders(battle: BattleContext, move: Move) -> None:
    if move.stealth:
        battle.update_gear(move.mech, stealth_order=move.stealth)
    if move.ams and move.ams is not battle[move.mech].gear.ams_order:
        battle.update_gear(move.mech, ams_order=move.ams)
        battle.emit_event(AmsSwitched(move.mech, move.ams is not Switch.OFF))


def update_stealth(battle: BattleContext) -> None:
    """Switch each 'Mech's stealth armor on or off for the coming turn."""
    for mech in battle.battlefield.survivors:
        if mech.design.systems.armor is not Armor.STEALTH:
            continue
        is_on = mech.gear.stealth_order is Switch.ON
        if mech.gear.stealth_order is Switch.AUTOMATIC:
            ranges = (
                mech.hex.get_range_to(enemy.hex) for enemy in battle.battlefield.list_enemies(mech)
            )
            is_on = mech.heat < AUTO_STEALTH_HEAT_LIMIT and all(
                distance > AUTO_STEALTH_RANGE for distance in ranges
            )
        is_on = is_on and bool(mech.count_working_items(Trait.ECM))
        if is_on != mech.gear.stealth:
            battle.update_gear(mech.tag, stealth=is_on)
            battle.emit_event(StealthSwitched(mech.tag, is_on))
