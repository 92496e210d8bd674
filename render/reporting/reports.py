"""Battle reports: a summary of each phase, and the full log with every roll."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import zip_longest

from readmodels.match_info import PlayerView
from render.match_text import format_turn_and_phase
from render.missions import format_chance_roll
from render.reporting.attacks import collect_attack_outcomes, format_attack_lines
from render.reporting.grouping import GroupLines, group_commitment_events, group_marker_changes
from render.reporting.match_events import (
    SECRET_DESCRIPTIONS,
    describe_match_event,
    format_bid_summary,
)
from render.reporting.mech_events import format_event_detail
from render.reporting.sentences import MechEventSummary, format_event_phrase
from rules.events import (
    BlowStruck,
    ClubFound,
    ConsciousnessRolled,
    Event,
    Fell,
    HeatRolled,
    HeatSettled,
    InitiativeRolled,
    MechEvent,
    Moved,
    PilotingRolled,
    RamCancelled,
    WeaponFired,
)
from scenarios.model.events import (
    AttackReplaced,
    BidPlaced,
    ChanceRolled,
    DiceRolled,
    PhaseBegan,
    PlayerReplaced,
    Rewound,
    SecretOpened,
    VolleyDeclared,
)
from scenarios.model.state import Commitment, Phase
from scenarios.model.view import View

MAX_LISTED_BID_COUNT = 2  # more are summarized in one line
ATTACK_PHASES = (Phase.WEAPONS, Phase.PHYSICAL)
_NEXT_PHASES = {Phase.WEAPONS: Phase.PHYSICAL, Phase.PHYSICAL: Phase.HEAT}


def split_by_phase(events: Sequence[Event]) -> Iterator[tuple[PhaseBegan, list[Event]]]:
    """Yield each phase with its events. `events` must start with a `PhaseBegan`."""
    phase, phase_events = None, list[Event]()
    for event in events:
        if not isinstance(event, PhaseBegan):
            phase_events.append(event)
        elif event != phase or _contains_event(phase_events, Rewound):
            if phase:
                yield phase, phase_events
            phase, phase_events = event, []
    if phase:
        yield phase, phase_events


def _map_predecessor_views(
    player_view: PlayerView, events: Sequence[Event]
) -> dict[int, PlayerView]:
    """Map `id(event)` to a view with the player names that applied at that event.

    Only events that precede a `PlayerReplaced` are included.
    """
    views, current = {}, player_view
    for event in reversed(events):
        if current is not player_view:
            views[id(event)] = current
        if isinstance(event, PlayerReplaced):
            current = current.rename_to_predecessors([event.seat])
    return views


def format_report(
    player_view: PlayerView,
    events: Sequence[Event],
    omitted_types: type[Event] | tuple[type[Event], ...] = (),
) -> list[str]:
    """Return the report lines for `events`, with a heading for each phase that has any.

    Events that are instances of `omitted_types` are skipped.
    """
    lines: list[str] = []
    phases, views = list(split_by_phase(events)), _map_predecessor_views(player_view, events)
    commitment_lines = group_commitment_events(player_view, events, views)
    for (phase_event, phase_events), next_phase in zip_longest(phases, phases[1:]):
        included = [event for event in phase_events if not isinstance(event, omitted_types)]
        phase_lines = format_phase_report(
            player_view, phase_event.phase, included, commitment_lines, views
        )
        # A post may end with this phase. A lone "no attack" line is deferred to the next post.
        if _is_phase_resolved(player_view.view, phase_event, phase_events, next_phase) and (
            phase_lines or next_phase
        ):
            phase_lines += _format_no_attack_lines(phase_event.phase, phase_events)
        # A rewind is recorded in a phase that the match then leaves, so it gets no heading.
        if phase_lines and phase_event.turn and not _contains_event(phase_events, Rewound):
            lines.append(f"__{format_turn_and_phase(phase_event.turn, phase_event.phase)}__")
        lines += phase_lines
    return lines


def _contains_event(events: Sequence[Event], *event_types: type[Event]) -> bool:
    return any(isinstance(event, event_types) for event in events)


def _is_phase_resolved(
    view: View,
    phase_event: PhaseBegan,
    phase_events: Sequence[Event],
    next_phase: tuple[PhaseBegan, list[Event]] | None,
) -> bool:
    """Return whether the attack phase `phase_event` was completed in `phase_events`."""
    if _contains_event(phase_events, Rewound):
        return False
    if next_phase:
        return next_phase[0].phase is _NEXT_PHASES.get(phase_event.phase) and not _contains_event(
            next_phase[1], Rewound
        )
    has_passed = PhaseBegan(view.state.turn, view.state.phase) != phase_event
    return has_passed and _contains_event(phase_events, SecretOpened, VolleyDeclared, ClubFound)


def _format_no_attack_lines(phase: Phase, events: Sequence[Event]) -> list[str]:
    """Return a line stating that `phase` had no attack, or [] if none is needed."""
    if _contains_event(events, WeaponFired, BlowStruck, RamCancelled):
        return []
    if phase is Phase.WEAPONS:
        return ["Nobody fired."]
    # Most turns have no physical attack, so report that only if an order was sealed.
    was_sealed = _contains_event(events, SecretOpened)
    return ["Nobody made a physical attack."] if phase is Phase.PHYSICAL and was_sealed else []


def format_phase_report(
    player_view: PlayerView,
    phase: Phase,
    events: Sequence[Event],
    commitment_lines: GroupLines | None = None,
    predecessor_views: Mapping[int, PlayerView] | None = None,
) -> list[str]:
    view, views = player_view.view, predecessor_views or {}
    group_lines = group_marker_changes(view, events) | (commitment_lines or {})
    post_attack_lines: list[str] = []  # mission effects, listed after the attacks
    has_attacked = False
    items: list[str | MechEventSummary] = []
    summaries: dict[str, MechEventSummary] = {}
    bids = [event for event in events if isinstance(event, BidPlaced)]
    # The summary names the first and last bidder, so no replacement may fall between them.
    is_summarized = len(bids) > MAX_LISTED_BID_COUNT and views.get(id(bids[0])) is views.get(
        id(bids[-1])
    )
    for index, event in enumerate(events):
        event_view = views.get(id(event), player_view)
        has_attacked |= phase in ATTACK_PHASES and isinstance(event, WeaponFired | BlowStruck)
        if isinstance(event, BidPlaced) and is_summarized:
            items += [format_bid_summary(event_view, bids)] if event is bids[0] else []
        elif not isinstance(event, MechEvent):
            line = (
                group_lines[id(event)]
                if id(event) in group_lines
                else describe_match_event(event_view, event)
            )
            if line:
                is_after_attack = has_attacked and not isinstance(event, AttackReplaced)
                (post_attack_lines if is_after_attack else items).append(line)
        elif phrase := format_event_phrase(view, phase, events, index):
            # Movement is reported chronologically. Other phases have one line per 'Mech.
            summary = summaries.get(event.mech)
            if summary is None or (phase is Phase.MOVEMENT and summary is not items[-1]):
                summary = summaries[event.mech] = MechEventSummary(
                    str(view.battlefield[event.mech])
                )
                items.append(summary)
            summary.add_event(event, phrase)
    if phase not in ATTACK_PHASES:
        return list(map(str, items))
    announcements = [item for item in items if isinstance(item, str)]
    return [
        *announcements,
        *format_attack_lines(view, events),
        *map(str, summaries.values()),
        *post_attack_lines,
    ]


def has_rolls(events: Sequence[Event]) -> bool:
    """Return whether the full log of `events` has rolls that the report omits."""
    roll_types = (WeaponFired, BlowStruck, PilotingRolled, Fell, HeatRolled, ConsciousnessRolled)
    return any(
        isinstance(event, (*roll_types, ChanceRolled, InitiativeRolled, SecretOpened))
        for event in events
    )


def format_full_log(
    player_view: PlayerView,
    events: Sequence[Event],
    predecessor_commitments: Collection[Commitment] = (),
) -> list[str]:
    """Return the log lines for `events`, including every roll.

    `predecessor_commitments` are those of players replaced before their secret was opened.
    """
    lines: list[str] = []
    last_shot = None
    for phase_event, phase_events in split_by_phase(events):
        attacks = collect_attack_outcomes(player_view.view, phase_events)
        # Keyed by identity, since identical weapons can emit equal events.
        late_hit_ids = {
            id(attack.event) for attack in attacks if attack.is_hit and attack.was_target_destroyed
        }
        phase_lines: list[str] = []
        for event in phase_events:
            last_shot, event_view = (
                event if isinstance(event, WeaponFired) else last_shot,
                player_view,
            )
            if (
                isinstance(event, SecretOpened)
                and event.secret.commitment in predecessor_commitments
            ):
                event_view = player_view.rename_to_predecessors([event.secret.seat])
            phase_lines += filter(
                None, [_format_log_line(event_view, phase_event.phase, event, last_shot)]
            )
            if id(event) in late_hit_ids:
                phase_lines.append("- Its target is already destroyed, so no damage is rolled.")
        if phase_lines:
            lines += [
                f"__{format_turn_and_phase(phase_event.turn, phase_event.phase)}__",
                *phase_lines,
            ]
    return lines


def _format_log_line(
    player_view: PlayerView, phase: Phase, event: Event, last_shot: WeaponFired | None
) -> str | None:
    if isinstance(event, MechEvent):
        starts_entry = isinstance(
            event, WeaponFired | BlowStruck | Moved | HeatSettled | PilotingRolled
        )
        name = (
            f"**{player_view.view.battlefield[event.mech]}**" if starts_entry else f"- {event.mech}"
        )
        return f"{name} {format_event_detail(player_view.view, event, phase, last_shot)}."
    if isinstance(event, SecretOpened):
        commitment = event.secret.commitment
        opened = (
            f"Opened: {SECRET_DESCRIPTIONS[commitment.decision_kind]} sealed by "
            f"{player_view.format_player(commitment.seat)}"
        )
        return f"{opened}, `{commitment.digest[:12]}…`. The attached file has the proof."
    if isinstance(event, ChanceRolled):
        return format_chance_roll(player_view.view, event)
    if isinstance(event, DiceRolled):
        last = event.first + len(event.dice) - 1
        dice = f"dice {event.first} to {last}" if last > event.first else f"die {last}"
        return f"-# All that this order set off used the match's {dice}."
    return describe_match_event(player_view, event)
