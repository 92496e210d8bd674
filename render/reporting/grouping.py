"""Collapse many events of one kind into one report line. The full log lists each event."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from readmodels.match_info import PlayerView
from rules.events import Event
from rules.formatting import format_list
from scenarios.definition.sides import capitalize_first
from scenarios.model.events import MarkerChanged, SecretSealed
from scenarios.model.secret import MAX_POSTED_COMMITMENT_COUNT, combine_digests
from scenarios.model.state import DecisionKind
from scenarios.model.view import View

_MAX_MARKER_LINES = 2
_MAX_HEXES_LISTED = 8

# Maps `id(event)` to its group's line, or to "" if an earlier event carries that line.
GroupLines = dict[int, str]


def _assign_line(events: Sequence[Event], line: str) -> GroupLines:
    return dict.fromkeys(map(id, events), "") | {id(events[0]): line}


def iter_seal_groups(events: Sequence[Event]) -> Iterator[list[SecretSealed]]:
    """Each run of seals that is posted as one hash.

    `events` must keep the `PhaseBegan` that starts each order, so that no run spans two orders.
    """
    for _, run in groupby(events, _get_commitment_owner):
        sealed = [event for event in run if isinstance(event, SecretSealed)]
        if len(sealed) > MAX_POSTED_COMMITMENT_COUNT:
            yield sealed


def group_commitment_events(
    player_view: PlayerView, events: Sequence[Event], predecessor_views: Mapping[int, PlayerView]
) -> GroupLines:
    lines = GroupLines()
    for sealed_events in iter_seal_groups(events):
        seal = sealed_events[0].seal
        noun = "cooling faults" if seal.decision_kind is DecisionKind.FAULTS else "picks"
        digest = combine_digests(event.seal.digest for event in sealed_events)
        name = predecessor_views.get(id(sealed_events[0]), player_view).format_player(seal.seat)
        line = f"{name} has sealed {len(sealed_events)} {noun}.\n-# `{digest}`"
        lines |= _assign_line(sealed_events, line)
    return lines


def _get_commitment_owner(event: Event) -> tuple[int, DecisionKind] | None:
    return (event.seal.seat, event.seal.decision_kind) if isinstance(event, SecretSealed) else None


def group_marker_changes(view: View, events: Sequence[Event]) -> GroupLines:
    by_name, lines = defaultdict[str, list[MarkerChanged]](list), GroupLines()
    for event in events:
        if isinstance(event, MarkerChanged):
            by_name[event.name].append(event)
    for name, changes in by_name.items():
        if len(changes) > _MAX_MARKER_LINES:
            line = f"{capitalize_first(name)}: {'; '.join(_describe_changes(view, changes))}."
            lines |= _assign_line(changes, line)
    return lines


def _describe_changes(view: View, changes: Sequence[MarkerChanged]) -> Iterator[str]:
    removed = [change.origin for change in changes if change.origin and not change.hex]
    placed = [change.hex for change in changes if change.hex]
    for prefix, hexes in (("gone from", removed), ("now in", placed)):
        if hexes:
            labels = list(map(view.board.format_hex, hexes[:_MAX_HEXES_LISTED]))
            overflow = [f"{len(hexes) - len(labels):,} more"] if len(hexes) > len(labels) else []
            yield f"{prefix} {format_list([*labels, *overflow])}"
