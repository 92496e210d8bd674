"""The Heat Phase, and the forecast of it that players see."""

from dataclasses import dataclass

from rules import heat_scale
from rules.battle import BattleContext
from rules.battlefield import Battlefield
from rules.damage import explode_bin
from rules.design import Part
from rules.events import Hazard, HeatRisk, HeatRolled, HeatSettled, Injury, Restarted, ShutDown
from rules.locations import LEGS
from rules.mech import Ban, Mech
from rules.pending_rolls import resolve_pending_rolls
from rules.piloting import roll_or_fall
from rules.pilots import apply_pilot_hits

HEAT_PER_ENGINE_HIT = 5
STEALTH_HEAT = 10
MAX_FLAMER_HEAT = 15
MAX_WATER_COOLING = 6


def compute_passive_heat(mech: Mech) -> int:
    """Return the heat per turn from `mech`'s engine hits and stealth armor while it runs."""
    return HEAT_PER_ENGINE_HIT * mech.engine_hits + STEALTH_HEAT * mech.gear.stealth


def compute_heat_build_up(mech: Mech) -> int:
    """Return the heat that `mech` itself has generated this turn, including passive heat."""
    return mech.activity.heat + (0 if mech.shut_down else compute_passive_heat(mech))


def compute_dissipation(battlefield: Battlefield, mech: Mech) -> int:
    sinks = max(0, mech.compute_cooling() + mech.modifiers.cooling)
    if battlefield.is_submerged(mech):
        return sinks + min(MAX_WATER_COOLING, sinks)
    if battlefield.is_wading(mech):
        return sinks + min(MAX_WATER_COOLING, mech.compute_cooling(*LEGS))
    return sinks


@dataclass(frozen=True, slots=True)
class HeatForecast:
    """The predicted result of the next Heat Phase. A target of None means no roll."""

    gained: int
    shed: int
    heat: int
    shutdown_target: int | None
    explosion_target: int | None


def compute_heat_forecast(
    battlefield: Battlefield, mech: Mech, extra_heat: int = 0
) -> HeatForecast:
    """Predict the Heat Phase for `mech` if it generates `extra_heat` more this turn."""
    external_heat = min(MAX_FLAMER_HEAT, mech.activity.flamer_heat) + mech.activity.imposed_heat
    gained, shed = (
        compute_heat_build_up(mech) + external_heat + extra_heat,
        compute_dissipation(battlefield, mech),
    )
    heat = max(0, mech.heat + gained - shed)
    explosion = heat_scale.get_explosion_target(heat) if mech.has_live_ammo else None
    return HeatForecast(gained, shed, heat, heat_scale.get_shutdown_target(heat), explosion)


def resolve_heat_phase(battle: BattleContext) -> None:
    for mech in battle.battlefield.survivors:
        tag = mech.tag
        forecast = compute_heat_forecast(battle.battlefield, mech)
        battle.update_mech(tag, heat=forecast.heat)
        battle.emit_event(
            HeatSettled(tag, mech.heat, forecast.gained, forecast.shed, forecast.heat)
        )
        _shut_down_or_restart(battle, tag, forecast.shutdown_target)
        _roll_ammo_explosion(battle, tag, forecast.explosion_target)
        if battle[tag].count_hits(Part.LIFE_SUPPORT):
            hits = heat_scale.get_pilot_heat_hits(forecast.heat)
            apply_pilot_hits(battle, tag, Injury.LIFE_SUPPORT, hits)
            resolve_pending_rolls(battle)


def _shut_down_or_restart(battle: BattleContext, tag: str, target: int | None) -> None:
    mech = battle[tag]
    if mech.shut_down and Ban.RESTARTING in mech.modifiers.bans:
        return
    is_running = True
    if target:
        check = battle.roll_check(target, auto_fail=mech.unconscious)
        risk = HeatRisk.RESTART if mech.shut_down else HeatRisk.SHUTDOWN
        battle.emit_event(HeatRolled(tag, risk, check))
        is_running = check.passed
    if is_running and mech.shut_down:
        battle.update_mech(tag, shut_down=False)
        battle.emit_event(Restarted(tag))
    elif not is_running and not mech.shut_down:
        battle.emit_event(ShutDown(tag))
        # Rolled before the flag is set: only a 'Mech already shut down fails without a roll.
        if not mech.prone:
            roll_or_fall(battle, tag, Hazard.SHUTDOWN)
        battle.update_mech(tag, shut_down=True)
        resolve_pending_rolls(battle)


def _roll_ammo_explosion(battle: BattleContext, tag: str, target: int | None) -> None:
    mech = battle[tag]
    if not target or mech.destroyed or not mech.has_live_ammo:
        return
    check = battle.roll_check(target)
    battle.emit_event(HeatRolled(tag, HeatRisk.EXPLOSION, check))
    if check.passed:
        return
    severity_by_bin = {
        index: (ammo.loaded_weapon.ammo_explosion, mech.ammo[index])
        for index, ammo in enumerate(mech.design.ammo)
        if mech.ammo[index]
    }
    max_severity = max(severity_by_bin.values())
    explode_bin(
        battle,
        tag,
        battle.dice.pick_one(
            [index for index in severity_by_bin if severity_by_bin[index] == max_severity]
        ),
    )
    resolve_pending_rolls(battle)
