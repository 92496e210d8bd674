"""The mutable state of a battlefield while an order is resolved."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from rules.battlefield import Battlefield
from rules.dice import Dice
from rules.equipment.levels import Level
from rules.events import Check, Destroyed, Event, Hazard
from rules.mech import Fate, Mech


class BattleContext:
    """The battlefield, dice and events of one order. Read `battlefield` and `events` afterwards.

    'Mechs are passed by tag, because a `Mech` is an immutable snapshot that the next hit replaces.
    """

    def __init__(
        self, battlefield: Battlefield, dice: Dice, level: Level = Level.INTRODUCTORY
    ) -> None:
        self.battlefield, self.level = battlefield, level
        self.dice = dice
        self.events: list[Event] = []
        # Input to `pending_rolls.resolve_pending_rolls`.
        self.hazards: defaultdict[str, list[Hazard]] = defaultdict(list)
        self.new_pilot_hits: defaultdict[str, list[int]] = defaultdict(list)
        self.damage_taken: Counter[str] = Counter()

    def __getitem__(self, tag: str) -> Mech:
        return self.battlefield[tag]

    def emit_event(self, event: Event) -> None:
        self.events.append(event)

    def update_mech(self, tag: str, **changes: Any) -> Mech:
        mech = replace(self[tag], **changes)
        self.battlefield = self.battlefield.replace_mech(mech)
        return mech

    def update_activity(self, tag: str, **changes: Any) -> Mech:
        """Apply `changes` to this turn's `Activity` of the 'Mech `tag`, and return the 'Mech."""
        return self.update_mech(tag, activity=replace(self[tag].activity, **changes))

    def update_gear(self, tag: str, **changes: Any) -> Mech:
        return self.update_mech(tag, gear=replace(self[tag].gear, **changes))

    def roll_check(self, target: int, auto_fail: bool = False) -> Check:
        """Roll 2D6 against `target`. Fail without a roll if `auto_fail` or `target` exceeds 12."""
        return Check(target, None if auto_fail or target > 12 else self.dice.roll_2d6())

    def destroy_mech(self, tag: str, fate: Fate) -> None:
        if not self[tag].destroyed:
            self.update_mech(tag, fate=fate)
            self.emit_event(Destroyed(tag, fate))

    def has_entry_effect(self, tag: str) -> bool:
        """Return whether the hex that the 'Mech `tag` just entered may have an effect on it."""
        return False

    def enter_hex(self, tag: str) -> bool:
        """Apply the effects of the hex that `tag` just entered.

        Return whether they end the move.
        """
        return False

    def begin_phase(self) -> None:
        for mech in self.battlefield.mechs:
            if mech.activity.critted:
                self.update_activity(mech.tag, critted=())

    def clear_turn(self) -> None:
        """Reset every 'Mech's activity for the turn, including twists and flips."""
        mechs = tuple(mech.advance_turn() for mech in self.battlefield.mechs)
        self.battlefield = replace(self.battlefield, mechs=mechs)
