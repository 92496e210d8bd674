"""Format repairs, reported results and judge calls, always from a spectator's view."""

import re
from collections.abc import Sequence
from itertools import takewhile

from readmodels.escaping import sanitize_line
from readmodels.match_info import MatchInfo, PlayerView
from render.equipment import list_gear_notes
from render.match_text import format_turn_and_phase
from render.reporting.reports import format_report
from render.sealed_orders import describe_opening_order
from render.text import truncate_lines
from rules.design import SlotId
from rules.events import Event
from rules.formatting import format_list
from rules.locations import ARMOR_FACES, LOCATION_NAMES, Location
from rules.mech import Mech
from scenarios.engine.adjustments import apply_adjustment
from scenarios.model.events import (
    Adjusted,
    MatchEnded,
    PhaseBegan,
    PlayerReplaced,
    ResultCorrected,
    Rewound,
)
from scenarios.model.orders import AdjustMech
from scenarios.model.state import Phase, Result, Ruling
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid

_MAX_DISCARDED_TEXT_LENGTH = 1500
RULING_NAMES = {Ruling.DRAW: "a draw", Ruling.DOUBLE_LOSS: "a loss for both", Ruling.VOID: "void"}


def format_result(match_info: MatchInfo, result: Result) -> str:
    if result.winner is not None:
        return f"a win for **{match_info.format_team_name(result.winner)}**"
    assert result.ruling
    # These rulings are not offered to organizers.
    played_ruling_names = {
        Ruling.STALEMATE: "a draw by stalemate",
        Ruling.LEVEL: "a draw by the scenario's terms",
        Ruling.REPORTED_DRAW: "a draw",
    }
    return (played_ruling_names | RULING_NAMES)[result.ruling]


def format_reported_result(player_view: PlayerView, result: Result) -> str:
    match_info, sides = player_view.match_info, player_view.view.scenario.sides
    side_texts = [
        f"{match_info.format_team_name(seat)} played {side.display_name}"
        + (
            f", with a bid of {format_bid(player_view.view, result.bid)}"
            if result.bid and side.bid_for
            else ""
        )
        for side, seat in zip(sides, result.team_by_side, strict=False)  # a draw may name no sides
    ]
    return ". ".join([format_result(match_info, result), *side_texts])


def describe_ending(match_info: MatchInfo, result: Result) -> str:
    """Return the concession, forfeit, report or ruling that ended the match, or "" if none."""
    if result.ruling in (Ruling.REPORTED, Ruling.REPORTED_DRAW):
        return "the report from a table"
    if result.ruling in (Ruling.DECIDED, *RULING_NAMES):
        return "the ruling"
    if result.winner is None or result.condition is not None:
        return ""
    return (
        f"{match_info.format_team_name(1 - result.winner)} "
        f"{match_info.describe_loss(1 - result.winner)}"
    )


def _strip_markdown(text: str) -> str:
    return re.sub(r"\\(.)|\*\*", r"\1", text)


def format_slot(mech: Mech, slot: SlotId) -> str:
    location, index = slot
    part = mech.design.slots[location][index]
    return f"{location} {index + 1} {mech.design.get_slot_name(part) if part else 'empty'}"


def format_ammo_bin(mech: Mech, index: int) -> str:
    ammo = mech.design.ammo[index]
    return f"bin {index + 1} ({ammo.name}, {ammo.location})"


def _collect_adjustable_values(view: View, mech: Mech) -> dict[str, object]:
    """Return each value of `mech` that an adjustment can change, by display name."""
    values: dict[str, object] = {
        "hex": view.board.format_hex(mech.hex),
        "facing": mech.facing.name,
        "stance": "prone" if mech.prone else "standing",
        "ram": mech.activity.ram.blow if mech.activity.ram else "none",
    }
    for face in ARMOR_FACES:
        values[f"{LOCATION_NAMES[Location(face[:2])]} {'rear ' * len(face[2:])}armor"] = mech.armor[
            face
        ]
    for location, points in mech.structure.items():
        values[f"{LOCATION_NAMES[location]} structure"] = points or "**lost**"
    for location, slots in mech.design.slots.items():
        for slot in ((location, index) for index in range(len(slots))):
            values[format_slot(mech, slot)] = "hit" if slot in mech.crits else "sound"
    return values | {
        **{format_ammo_bin(mech, index): shots for index, shots in enumerate(mech.ammo)},
        "heat": mech.heat,
        "equipment": ", ".join(list_gear_notes(mech)) or "as fielded",
        "engine": "shut down" if mech.shut_down else "running",
        "pilot hits": mech.pilot_hits,
        "pilot": "unconscious" if mech.unconscious else "awake",
        "state": f"**{mech.fate or 'in play'}**",
    }


def format_adjustment(view: View, order: AdjustMech) -> str:
    mech = apply_adjustment(view, order)
    old_values, new_values = (
        _collect_adjustable_values(view, view.battlefield[order.mech]),
        _collect_adjustable_values(view, mech),
    )
    changes = [
        f"{name} {old_values[name]} → {new_values[name]}"
        for name in old_values
        if old_values[name] != new_values[name]
    ]
    fate_text = (
        f". It is still out: {mech.fate}"
        if mech.fate and old_values["state"] == new_values["state"]
        else ""
    )
    return f"adjust **{mech}**: {'; '.join(changes)}{fate_text}"


def describe_public_order(
    player_view: PlayerView, seat: int | None, events: Sequence[Event]
) -> str:
    """Return the turn, phase and first effect of the order in `events`, without Markdown."""
    phase_event = events[0]
    assert isinstance(phase_event, PhaseBegan)
    # Secrets revealed at the end of the match do not describe the order that ended it.
    play_events = list(
        takewhile(lambda event: getattr(event, "phase", None) is not Phase.OVER, events)
    )
    report_lines = [
        line for line in format_report(player_view, play_events) if not line.startswith("__")
    ]
    # Normal play emits reportable events, so only an order with none is described by its result.
    results = (event.result for event in events if isinstance(event, MatchEnded))
    result = None if report_lines else next(results, None)
    if repaired := [event.mech for event in events if isinstance(event, Adjusted)]:
        description = f"the repair to {player_view.view.battlefield[repaired[0]]}"
    elif seat is None and any(isinstance(event, Rewound) for event in events):
        description = "the rewind"
    elif result and (ending := describe_ending(player_view.match_info, result)):
        description = _strip_markdown(ending)
    elif seat is not None and (opening := describe_opening_order(player_view, seat, play_events)):
        description = opening
    elif report_lines:
        description = _strip_markdown(report_lines[0].partition("\n")[0]).rstrip(".")
    else:
        description = (
            "the ruling"
            if seat is None
            else f"{player_view.match_info.seats[seat].raw_name}'s order"
        )
    return sanitize_line(
        f"{format_turn_and_phase(phase_event.turn, phase_event.phase)} · {description}"
    )


def format_discarded_events(player_view: PlayerView, events: Sequence[Event]) -> str:
    """Return a report of the `events` that a rewind would discard, oldest first."""
    # The result comes first so that truncation keeps it. Player replacements are not undone.
    lines = [
        *list_result_lines(player_view.match_info, events),
        *format_report(player_view, events, PlayerReplaced),
    ]
    return (
        truncate_lines(["**This would no longer count**", *lines], _MAX_DISCARDED_TEXT_LENGTH)
        if lines
        else ""
    )


def list_result_lines(match_info: MatchInfo, events: Sequence[Event]) -> list[str]:
    """Return a line for the last result in `events`, or [] if there is none."""
    results = [event.result for event in events if isinstance(event, MatchEnded | ResultCorrected)]
    if not results:
        return []
    ending = describe_ending(match_info, results[-1])
    return [
        f"The result: {format_result(match_info, results[-1])}{f' ({ending})' if ending else ''}."
    ]


def format_repair_receipt(is_applied: bool) -> str:
    """Return the reply to an organizer's repair, which awaits approval unless `is_applied`."""
    if is_applied:
        return "✅ Done, and logged in the match's thread."
    return (
        "You have a part in this match, so I have asked in its thread. It is done once the "
        "opponent or another organizer agrees."
    )


def format_clock_resumed(match_info: MatchInfo) -> str:
    """Deadlines are only in the live prompt, since no other post is kept up to date."""
    names = [seat.name for seat in match_info.seats if seat.deadline]
    return f"The clock is running again{f' for {format_list(names)}' if names else ''}."
