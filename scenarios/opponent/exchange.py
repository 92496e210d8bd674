"""The damage that a 'Mech would deal and take at the end of a move."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

from rules.attacks.to_hit import ATTACKER_MOVEMENT, get_target_movement_modifier
from rules.battlefield import Battlefield
from rules.hexes import FACINGS, Hex, Offset
from rules.mech import Mech
from rules.moves.points import get_run_mp
from rules.sight import Arc, compute_line_of_sight, get_arc
from scenarios.opponent.firepower import (
    KICK_WEIGHT,
    FirepowerModel,
    estimate_blow_damage,
    get_kick_weight,
)
from scenarios.opponent.options import MoveOption
from scenarios.opponent.situation import Situation

# Only the nearest few are considered, so that move time does not grow with the 'Mech count.
MAX_TARGET_COUNT, MAX_THREAT_COUNT = 3, 4
HEAD_KICK_WEIGHT = 3  # per point of a kick that may hit the head
REAR_HIT_WEIGHT = 1.5  # rear armor is thin
# Estimated chances of what a 'Mech that has not yet moved will do.
STAY_CHANCE, GAIN_SIGHT_CHANCE, ENTER_WATER_CHANCE, CLOSE_TO_KICK_CHANCE = 0.25, 0.35, 0.05, 0.35


@dataclass(frozen=True, slots=True)
class Contact:
    mech: Mech
    firepower: FirepowerModel
    target_weight: float  # 0 if it is not a target
    hostile: bool
    is_position_final: bool  # it will not move again this turn
    evasion: int
    attacker_modifier: int  # for its own movement
    floor: int
    submerged: bool
    move_range: int
    outgoing_kick_weight: float = KICK_WEIGHT  # per point of kick damage to it
    incoming_kick_weight: float = KICK_WEIGHT


class _Bearing(NamedTuple):
    weapon_fraction: float  # of the weapons, counting a torso twist
    ahead: bool
    behind: bool


class _ContactLine(NamedTuple):
    """The range, sight and modifiers between a hex and a contact."""

    contact: Contact
    distance: int
    visible: bool
    outgoing: int
    incoming: int
    level_difference: int
    bearings: tuple[_Bearing, ...]  # by facing
    contact_bearing: _Bearing


@lru_cache(maxsize=4096)
def _compute_bearings(offset: Offset) -> tuple[_Bearing, ...]:
    origin = Hex(0, 0)
    target_hex = origin.add_offset(offset)
    ahead = [get_arc(origin, facing, target_hex) is Arc.FORWARD for facing in FACINGS]
    bearings = []
    for facing in FACINGS:
        right, forward = origin.get_relative_position(facing, target_hex)
        twisted = any(ahead[facing.rotate_by(twist)] for twist in (-1, 0, 1))
        bearings.append(_Bearing(1 if twisted else 0.25, ahead[facing], -forward > 3 * abs(right)))
    return tuple(bearings)


def list_contacts(situation: Situation, battlefield: Battlefield, mech: Mech) -> list[Contact]:
    """Return the 'Mechs that `mech` might attack or be attacked by, best target first."""
    others = [
        situation.predicted_mechs[other.tag]
        for other in battlefield.survivors
        if other.tag != mech.tag
    ]
    others.sort(key=lambda other: other.hex.get_range_to(mech.hex))
    target_weights = situation.target_weights
    # A side gains more by attacking other targets than the enemy 'Mech that it controls.
    targets = sorted(
        (mech for mech in others if mech.tag in target_weights),
        key=lambda other: (
            other.controller == situation.side and not situation.must_finish,
            (10 + other.hex.get_range_to(mech.hex)) / target_weights[other.tag],
        ),
    )[:MAX_TARGET_COUNT]
    threats = [mech for mech in others if mech.controller != situation.side][:MAX_THREAT_COUNT]
    chosen = {mech.tag: mech for mech in (*targets, *threats)}
    return [_create_contact(situation, battlefield, other, mech) for other in chosen.values()]


def _create_contact(
    situation: Situation, battlefield: Battlefield, mech: Mech, mover: Mech
) -> Contact:
    return Contact(
        mech,
        situation.get_firepower(mech),
        situation.target_weights.get(mech.tag, 0),
        hostile=mech.controller != situation.side,
        is_position_final=mech.activity.moved or mech.immobile,
        evasion=get_target_movement_modifier(mech)[1]
        + battlefield.board[mech.hex].woods
        - 4 * mech.immobile,
        attacker_modifier=ATTACKER_MOVEMENT[mech.activity.mode] + 2 * mech.prone,
        floor=battlefield.get_floor_level(mech),
        submerged=battlefield.is_submerged(mech),
        move_range=0 if mech.immobile else max(mech.design.jump, get_run_mp(mech) * 2 // 3),
        outgoing_kick_weight=get_kick_weight(mover, mech),
        incoming_kick_weight=get_kick_weight(mech, mover),
    )


class DamageEstimator:
    def __init__(self, situation: Situation, battlefield: Battlefield, mech: Mech) -> None:
        self.contacts = list_contacts(situation, battlefield, mech)
        self._battlefield, self._mech, self._firepower = (
            battlefield,
            mech,
            situation.get_firepower(mech),
        )
        self._lines: dict[tuple[Hex, bool], list[_ContactLine]] = {}

    def _get_lines_from(self, option: MoveOption) -> list[_ContactLine]:
        if (key := (option.hex, option.prone)) not in self._lines:
            moved_mech = replace(self._mech, hex=option.hex, prone=option.prone)
            self._lines[key] = [self._create_line(moved_mech, contact) for contact in self.contacts]
        return self._lines[key]

    def _create_line(self, mech: Mech, contact: Contact) -> _ContactLine:
        hex, other, tile = mech.hex, contact.mech, self._battlefield.board[mech.hex]
        distance = max(1, hex.get_range_to(other.hex))
        visible, outgoing, incoming = False, contact.evasion + other.prone, tile.woods
        in_range = distance <= max(self._firepower.max_range, contact.firepower.max_range)
        if in_range and contact.submerged == self._battlefield.is_submerged(mech):
            sight = compute_line_of_sight(self._battlefield, mech, other)
            # Few weapons work under water, and none far.
            water_penalty = 3 * contact.submerged
            visible, outgoing = sight.visible, outgoing + sight.modifier + water_penalty
            cover = sight.attacker_cover or tile.depth == 1
            incoming += sight.modifier - sight.partial_cover + cover + water_penalty
        own_bearings, contact_bearings = (
            _compute_bearings(hex.get_offset_to(other.hex)),
            _compute_bearings(other.hex.get_offset_to(hex)),
        )
        level_difference = contact.floor - tile.floor
        return _ContactLine(
            contact,
            distance,
            visible,
            outgoing,
            incoming,
            level_difference,
            own_bearings,
            contact_bearings[other.facing],
        )

    def list_visible_contacts(self, option: MoveOption) -> list[tuple[Contact, bool]]:
        """Return each contact visible from `option`, and whether `option` is behind it."""
        return [
            (line.contact, line.contact_bearing.behind)
            for line in self._get_lines_from(option)
            if line.visible
        ]

    def estimate_damage_dealt(self, option: MoveOption) -> float:
        """Estimate the damage from `option` to the best target, scaled by its target weight."""
        best, attacker_modifier = 0.0, ATTACKER_MOVEMENT[option.mode] + 2 * option.prone
        for (
            contact,
            distance,
            visible,
            outgoing,
            _,
            level_difference,
            bearings,
            contact_bearing,
        ) in self._get_lines_from(option):
            if not contact.target_weight:
                continue
            bearing, is_position_final = bearings[option.facing], contact.is_position_final
            sight_chance = (
                1.0 if visible else 0 if is_position_final or contact.submerged else STAY_CHANCE
            )
            damage = sight_chance and sight_chance * self._firepower.estimate_damage(
                distance, attacker_modifier + outgoing, option.heat
            )
            damage *= bearing.weapon_fraction * (
                REAR_HIT_WEIGHT if contact_bearing.behind and is_position_final else 1
            )
            if distance == 1 and bearing.ahead and not option.prone:
                kick = estimate_blow_damage(
                    self._mech,
                    level_difference,
                    contact.mech.prone,
                    attacker_modifier + contact.evasion,
                )
                weight = (
                    HEAD_KICK_WEIGHT if level_difference == -1 else contact.outgoing_kick_weight
                )
                damage += weight * kick * (1 if is_position_final else STAY_CHANCE)
            best = max(best, damage * contact.target_weight)
        return best

    def estimate_damage_taken(self, option: MoveOption) -> float:
        """Estimate the damage taken at `option` if every hostile contact attacks."""
        total, is_hidden = 0.0, self._battlefield.board[option.hex].depth + option.prone > 1
        for (
            contact,
            distance,
            visible,
            _,
            incoming,
            level_difference,
            bearings,
            contact_bearing,
        ) in self._get_lines_from(option):
            if not contact.hostile:
                continue
            modifier = contact.attacker_modifier + option.evasion
            if contact.is_position_final:
                fire = (
                    visible
                    and contact_bearing.weapon_fraction
                    * contact.firepower.estimate_damage(distance, modifier + incoming)
                )
                kick_chance = float(
                    distance == 1 and contact_bearing.ahead and not contact.mech.prone
                )
            else:
                closed_distance = max(1, distance - contact.move_range // 2)
                fire = contact.firepower.estimate_damage(closed_distance, modifier + incoming)
                fire *= 1 if visible else ENTER_WATER_CHANCE if is_hidden else GAIN_SIGHT_CHANCE
                kick_chance, level_difference = (
                    CLOSE_TO_KICK_CHANCE * (distance <= contact.move_range + 1),
                    0,
                )
            total += fire * (REAR_HIT_WEIGHT if bearings[option.facing].behind else 1)
            if kick_chance:
                weight = HEAD_KICK_WEIGHT if level_difference == 1 else contact.incoming_kick_weight
                total += (
                    kick_chance
                    * weight
                    * estimate_blow_damage(contact.mech, -level_difference, option.prone, modifier)
                )
        return total
