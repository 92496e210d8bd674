"""Match statistics: kills, damage, turning points and dice results."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from render.reporting.attacks import collect_attack_outcomes
from render.reporting.reports import split_by_phase
from render.text import format_count
from rules import events as ev
from rules.dice import compute_roll_chance
from rules.formatting import format_list
from rules.locations import LEGS
from rules.mech import Fate
from scenarios.definition.sides import capitalize_first
from scenarios.model.events import Possessed
from scenarios.model.state import Phase
from scenarios.model.view import View

MAX_TURNING_POINT_COUNT = 5
_SEVERE_EVENT_SCORE = 40  # a lost leg or an explosion ranks as this much damage
_UNCREDITED_FATES = (Fate.LEFT_MAP, Fate.EJECTED)


class MatchStatistics:
    def __init__(self, view: View, events: Sequence[ev.Event]) -> None:
        self._view = view
        self._damage_dealt, self._damage_taken = Counter[str](), Counter[str]()
        self._kills: dict[str, list[str]] = defaultdict(list)
        # By (side, kind of roll): each roll's probability of success and whether it passed.
        self._rolls: dict[tuple[int, str], list[tuple[float, bool]]] = defaultdict(list)
        self._scored_events: list[tuple[int, int, str]] = []  # (score, turn, text)
        self._commanders: dict[str, int] = {}
        for phase_event, phase_events in split_by_phase(events):
            if phase_event.phase is Phase.HEAT:
                self._commanders.clear()
            self._record_phase(phase_event.turn, phase_events)

    def _record_phase(self, turn: int, events: Sequence[ev.Event]) -> None:
        battlefield, damage_by_pair = self._view.battlefield, Counter[tuple[str, str]]()
        killers = {}
        for attack in collect_attack_outcomes(self._view, events):
            damage_by_pair[attack.event.mech, attack.event.target] += attack.damage
            self._damage_dealt[attack.event.mech] += attack.damage
            # it is also credited with any fall that follows
            if attack.is_hit and not attack.was_target_destroyed:
                killers[attack.event.target] = attack.event.mech
        for (tag, target), damage in damage_by_pair.most_common(1):
            text = f"{battlefield[tag]} hits {battlefield[target]} for {damage}"
            self._scored_events += [(min(damage, 99), turn, text)] if damage else []
        for event in events:
            match event:
                case Possessed(mech=tag, side=side):
                    self._commanders[tag] = side
                case ev.Damaged(mech=tag, armor=armor, structure=structure):
                    self._damage_taken[tag] += armor + structure
                case ev.WeaponFired() | ev.BlowStruck() | ev.PilotingRolled():
                    kind = "piloting rolls" if isinstance(event, ev.PilotingRolled) else "attacks"
                    side = self._commanders.get(event.mech, battlefield[event.mech].side)
                    if event.check.roll is not None:
                        self._rolls[side, kind].append(
                            (compute_roll_chance(event.check.target), event.check.passed)
                        )
                case ev.LocationLost(mech=tag, location=location) if location in LEGS:
                    self._scored_events.append(
                        (_SEVERE_EVENT_SCORE, turn, f"{battlefield[tag]} loses a leg")
                    )
                case ev.AmmoExploded(mech=tag, is_weapon=False):
                    self._scored_events.append(
                        (_SEVERE_EVENT_SCORE, turn, f"{battlefield[tag]}'s ammo explodes")
                    )
                case ev.Destroyed(mech=tag, fate=fate):
                    killer = None if fate in _UNCREDITED_FATES else killers.get(tag)
                    killer_text = f" by {battlefield[killer]}" if killer else ""
                    self._scored_events.append(
                        (
                            100 + battlefield[tag].design.tons,
                            turn,
                            f"{battlefield[tag]} is taken out{killer_text} ({fate.value})",
                        )
                    )
                    if killer:
                        self._kills[killer].append(tag)

    def iter_mech_lines(self) -> Iterator[str]:
        for index, side in enumerate(self._view.scenario.sides):
            mechs = [mech for mech in self._view.state.mechs if mech.side == index]
            if mechs:
                yield f"__{side.name}__"
            for mech in mechs:
                name, kills = f"**{mech}**", self._kills.get(mech.tag)
                parts = (
                    [f"{format_count(len(kills), 'kill')} ({', '.join(kills)})"] if kills else []
                )
                parts.append(
                    f"dealt {self._damage_dealt[mech.tag]}, took {self._damage_taken[mech.tag]}"
                )
                yield f"{f'~~{name}~~' if mech.fate else name} · {' · '.join(parts)}"

    def list_turning_points(self) -> list[str]:
        """Return lines for the highest-scoring events, in chronological order.

        Destroyed 'Mechs outrank damage. At most `MAX_TURNING_POINT_COUNT` lines are returned.
        """
        top_events = sorted(self._scored_events, key=lambda scored_event: -scored_event[0])[
            :MAX_TURNING_POINT_COUNT
        ]
        chronological = sorted(top_events, key=self._scored_events.index)
        return [f"Turn {turn}: {text}." for _, turn, text in chronological]

    def iter_dice_lines(self) -> Iterator[str]:
        for index, side in enumerate(self._view.scenario.sides):
            roll_texts = [
                f"{sum(passed for _, passed in rolls)} of {len(rolls)} {kind} "
                f"({sum(probability for probability, _ in rolls):.1f} expected)"
                for kind in ("attacks", "piloting rolls")
                if (rolls := self._rolls.get((index, kind)))
            ]
            if roll_texts:
                yield f"{capitalize_first(side.display_name)} made {format_list(roll_texts)}."
