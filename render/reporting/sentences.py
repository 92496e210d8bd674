"""Combine each 'Mech's events in a phase into one sentence."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import takewhile

from render.reporting.mech_events import describe_hazard, format_struck_part, summarize_mech_event
from render.text import format_tally
from rules import events as ev
from rules.formatting import format_list
from rules.locations import LOCATION_NAMES
from scenarios.model.events import FaultRevealed
from scenarios.model.state import Phase
from scenarios.model.view import View

_LANDING_END_EVENTS = (ev.Fell, ev.FellOnto, ev.BlowStruck)


def format_event_phrase(
    view: View, phase: Phase, events: Sequence[ev.Event], index: int
) -> str | None:
    """Return the report phrase for `events[index]`, with context from adjacent events.

    For a critical hit, return only the part struck, so that `MechEventSummary` can list several.
    """
    event = events[index]
    assert isinstance(event, ev.MechEvent)
    phrase = summarize_mech_event(view, event, phase)
    match event:
        case ev.CriticalHit(name=name) if name.endswith(" ammo"):
            exploded = index + 1 < len(events) and isinstance(events[index + 1], ev.AmmoExploded)
            is_empty = not (exploded or _is_inert_ammo(view, event))
            return f"{'empty ' * is_empty}{format_struck_part(view, event)}"
        case ev.CriticalHit():
            return format_struck_part(view, event)
        case ev.FellOnto(target=target, check=check) if check.passed:
            landing = takewhile(
                lambda later: not isinstance(later, _LANDING_END_EVENTS), events[index + 1 :]
            )
            hits = [later for later in landing if isinstance(later, ev.HitLocated)]
            damage = sum(hit.points for hit in hits if hit.mech == target)
            return f"{phrase} for **{damage} damage**"
        case ev.HeatSettled(mech=tag, after=after) if not phrase:
            faults = (earlier for earlier in events if isinstance(earlier, FaultRevealed))
            if any(fault.mech == tag for fault in faults):
                return f"ends the turn at {after} heat"
    return phrase


def _is_inert_ammo(view: View, event: ev.CriticalHit) -> bool:
    bins = view.battlefield[event.mech].design.ammo
    return any(
        f"{ammo.name} ammo" == event.name and not ammo.loaded_weapon.ammo_explosion for ammo in bins
    )


@dataclass
class MechEventSummary:
    """One 'Mech's events in a phase, as a sentence.

    Events of one kind share a phrase. A fall or an explosion starts new groups.
    """

    subject: str
    phrases: list[str] = field(default_factory=list)
    # By group key: the index in `phrases`, and the items that the phrase lists.
    groups: dict[object, tuple[int, list[str]]] = field(default_factory=dict)
    # If a piloting roll has failed, those that passed appear only in the full log.
    passed_roll_indexes: set[int] = field(default_factory=set)
    has_lost_footing: bool = False

    def add_event(self, event: ev.MechEvent, phrase: str) -> None:
        match event:
            case ev.CriticalHit():
                index, parts = self._add_to_group(ev.CriticalHit, phrase)
                hits = "critical hits" if parts[1:] else "a critical hit"
                struck = (f"{part} ×{n}" if n > 1 else part for part, n in Counter(parts).items())
                self.phrases[index] = f"takes {hits} to its {format_list(struck)}"
            case ev.LocationLost(location=location):
                index, losses = self._add_to_group(ev.LocationLost, LOCATION_NAMES[location])
                self.phrases[index] = f"**loses its {format_list(losses)}**"
            case ev.PilotingRolled(hazard=hazard, check=check) if check.passed:
                index, hazards = self._add_to_group(ev.PilotingRolled, describe_hazard(hazard))
                self.phrases[index] = f"keeps its footing ({format_tally(hazards)})"
                self.passed_roll_indexes.add(index)
            case ev.PilotingRolled(hazard=hazard) if hazard is not ev.Hazard.STANDING:
                self.phrases.append(phrase)
                self.has_lost_footing = True
            case ev.Intercepted(stops_pod=False):
                index, _ = self._add_to_group(ev.Intercepted, phrase)
                self.phrases[index] = phrase
            case ev.PilotHurt(injury=injury):
                index, _ = self._add_to_group((ev.PilotHurt, injury), phrase)
                self.phrases[index] = phrase  # the latest event has the total
            case _:
                self.phrases.append(phrase)
                if isinstance(event, ev.Fell | ev.AmmoExploded):
                    self.groups.clear()

    def _add_to_group(self, group_key: object, item: str) -> tuple[int, list[str]]:
        if group_key not in self.groups:
            self.groups[group_key] = len(self.phrases), []
            self.phrases.append("")
        self.groups[group_key][1].append(item)
        return self.groups[group_key]

    def __str__(self) -> str:
        omitted = self.passed_roll_indexes if self.has_lost_footing else ()
        phrases = (phrase for index, phrase in enumerate(self.phrases) if index not in omitted)
        return f"**{self.subject}** {format_list(phrases)}."
