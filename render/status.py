"""Format a match's status: awaited decisions, 'Mechs, clocks and pace."""

from readmodels.match_info import MatchInfo, PlayerView
from render.equipment import list_gear_notes
from render.match_text import format_time_limit, format_turn_and_phase
from render.missions import iter_marker_lines, list_mech_labels
from render.reporting.mech_events import format_heat_effects
from render.reporting.victory import explain_victory
from render.teams import format_roster
from render.text import format_count, format_duration, format_mech_name, format_relative_time
from rules.battle_value import compute_mech_value
from rules.design import Part
from rules.formatting import format_list
from rules.locations import Location
from rules.mech import Mech
from scenarios.engine.legality import TASK_DESCRIPTIONS
from scenarios.missions.choices import find_pending_choice
from scenarios.missions.regions import add_article
from scenarios.missions.victory import format_progress
from scenarios.model.state import Decision, DecisionKind, Phase, Result, Ruling
from scenarios.model.time_limits import PauseReason
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid, get_max_bid, get_min_bid
from scenarios.phases.deployment import is_placed_later
from scenarios.phases.forces import get_battle_value_limit, get_deploying_side, get_tons_limit

PAUSE_NOTICES = {
    None: "⏸️ The clock is paused. /resume restarts it.",
    PauseReason.JUDGE: "⏸️ The clock is stopped: a judge has been called.",
    PauseReason.ORGANIZER: "⏸️ An organizer has paused the clock, and only an organizer "
    "restarts it.",
}
_RULING_TEXTS = {
    Ruling.DECIDED: ", by an organizer's ruling",
    Ruling.REPORTED: ", at a table",
    Ruling.DRAW: "Ruled a draw",
    Ruling.DOUBLE_LOSS: "Ruled a loss for both",
    Ruling.VOID: "Ruled void",
    Ruling.STALEMATE: "A draw, since neither side could still win",
    Ruling.LEVEL: "A draw",
    Ruling.REPORTED_DRAW: "A draw, at a table",
}


def format_waiting_lines(player_view: PlayerView, prefix: str = "▶️") -> list[str]:
    """Return a line for each awaited decision: `prefix`, the player, the task and deadline."""
    lines = []
    for decision in player_view.view.pending_decisions:
        seat = player_view.match_info.seats[decision.seat]
        deadline_text = f" Due {format_relative_time(seat.deadline)}." if seat.deadline else ""
        player_text = f"{seat.mention}{player_view.format_side_suffix(decision.seat)}"
        if seat.proxy_seat is not None:
            player_text += f", or {player_view.match_info.seats[seat.proxy_seat].mention} for them"
        lines.append(
            f"{prefix} {player_text}: "
            f"{describe_decision(player_view.view, decision)}.{deadline_text}"
        )
    return lines


def describe_decision(view: View, decision: Decision) -> str:
    task_text = TASK_DESCRIPTIONS[decision.kind]
    if decision.kind is DecisionKind.READY:
        is_first_ready = view.state.phase is Phase.READY
        return (
            f"read the briefing and {task_text}"
            if is_first_ready
            else f"{task_text}, to add to the new dice"
        )
    if decision.kind is DecisionKind.BID:
        if view.state.bids:
            return f"bid {format_bid(view, get_max_bid(view))} or less, or drop out"
        name = view.scenario.sides[view.scenario.bid_side].display_name
        min_bid_text = format_bid(view, get_min_bid(view, view.config.teams[decision.seat]))
        return f"open the bidding for {name}, at {min_bid_text} or more"
    if decision.kind is DecisionKind.DEPLOY:
        seat_view = View(view.config, view.state, decision.seat)
        tons, value = get_tons_limit(seat_view), get_battle_value_limit(seat_view)
        limit = f"{value:,} BV" if value else tons and f"{tons} tons"
        secrecy_text = (
            ", in secret" if view.scenario.deployment != "in order" and not view.state.turn else ""
        )
        if is_placed_later(view):
            return f"pick {f'up to {limit}' if limit else 'a force'}{secrecy_text}"
        force = f"pick up to {limit} and " if limit else ""
        return f"{force}deploy {get_deploying_side(seat_view).zone}{secrecy_text}"
    if decision.kind is DecisionKind.CHOOSE and (
        question := find_pending_choice(View(view.config, view.state), decision.seat)
    ):
        return (
            f"choose {add_article(question.name)}{', in secret' if question.choice.secret else ''}"
        )
    if decision.kind is DecisionKind.MOVE and view.config.has_sealed_movement:
        return f"plot your moves, in secret ({', '.join(decision.mechs)})"
    if decision.kind is DecisionKind.MOVE and len(decision.mechs) == 1:
        mech = view.battlefield[decision.mechs[0]]
        return (
            f"{'finish moving' if mech.activity.mp_spent else 'move'} "
            f"{format_mech_name(view, mech)}"
        )
    if (rule := view.scenario.find_rule_for_decision(decision.kind)) and rule.is_secret:
        return f"{task_text}, in secret"
    return f"{task_text} ({', '.join(decision.mechs)})" if decision.mechs else task_text


def format_mech_condition(mech: Mech) -> str:
    """Return a short summary of the damage and state of `mech`."""
    if mech.fate:
        return mech.fate.value
    parts = [f"armor {sum(mech.armor.values())}/{sum(mech.design.armor.values())}"]
    if lost_locations := [
        location.value for location in Location if not mech.has_location(location)
    ]:
        parts.append(f"lost {' '.join(lost_locations)}")
    vital_parts = (Part.ENGINE, Part.GYRO, Part.HIP, Part.SENSORS)
    hits = {part: mech.count_hits(part) for part in vital_parts if mech.count_hits(part)}
    hits |= {Part.ENGINE: mech.engine_hits} if mech.engine_hits else {}
    parts += [f"{n} {part} hits" if n > 1 else f"{part} hit" for part, n in hits.items()]
    flags = {
        f"heat {mech.heat}{format_heat_effects(mech.heat)}": mech.heat,
        format_count(mech.pilot_hits, "pilot hit"): mech.pilot_hits,
        "prone": mech.prone,
        "shut down": mech.shut_down,
        "pilot unconscious": mech.unconscious,
        f"holds a {mech.club}": mech.club,
    }
    return ", ".join([*parts, *(flag for flag in flags if flags[flag]), *list_gear_notes(mech)])


def format_mech_line(view: View, mech: Mech) -> str:
    if mech.destroyed:
        return f"~~{mech}~~ {format_mech_condition(mech)}"
    position = f"{view.board.format_hex(mech.hex)} {mech.facing.name}"
    parts = [
        position,
        *list_mech_labels(view, mech),
        format_mech_condition(mech),
        f"{compute_mech_value(mech):,} BV",
    ]
    return f"**{format_mech_name(view, mech)}** {' · '.join(parts)}"


def format_clock_lines(player_view: PlayerView) -> list[str]:
    match_info = player_view.match_info
    if match_info.is_practice:
        return ["A practice match has no clock."]
    waited_text = ", ".join(
        f"{seat.name} {format_duration(seat.waited_seconds)}"
        + (f" ({format_count(seat.misses, 'miss')})" if seat.misses else "")
        for seat in match_info.seats
        if seat.user_id
    )
    lines = [f"Time taken: {waited_text}."]
    if not match_info.is_over:
        time_limit_text = format_time_limit(
            match_info.hours, match_info.timeout_policy, match_info.misses_allowed
        )
        lines += [PAUSE_NOTICES[match_info.pause_reason] if match_info.paused else time_limit_text]
        lines.append(format_pace(match_info, player_view.view.scenario.typical_turns))
    return lines


def format_pace(match_info: MatchInfo, typical_turns: int) -> str:
    period = "the round" if match_info.round else "two weeks"
    if match_info.remaining_seconds <= 0:
        return f"Pace: this match has run past {period}."
    if match_info.turn < 2:
        return (
            f"Pace: too early to say. {format_duration(match_info.remaining_seconds)} left "
            f"of {period}."
        )
    seconds_per_turn = max(60, match_info.seconds_in_play / (match_info.turn - 1))
    needed_seconds = seconds_per_turn * max(2, typical_turns - match_info.turn + 1)
    fit_text = (
        "**will fit**" if needed_seconds <= match_info.remaining_seconds else "**will not fit**"
    )
    return (
        f"Pace: {format_duration(seconds_per_turn)} a turn, with "
        f"{format_duration(match_info.remaining_seconds)} left. A match of "
        f"about {max(typical_turns, match_info.turn + 1)} turns {fit_text} in {period}."
    )


def _format_outcome(winner_text: str, ruling: Ruling | None) -> str:
    return f"{winner_text}{_RULING_TEXTS[ruling] if ruling else ''}."


def format_bid_lines(player_view: PlayerView) -> list[str]:
    state, match_info = player_view.view.state, player_view.match_info
    if (result := state.result) and result.team_by_side:
        bidder = match_info.format_team_name(
            result.team_by_side[player_view.view.scenario.bid_side]
        )
        amount = result.bid and format_bid(player_view.view, result.bid)
        bid = [f"Winning Bid: {amount}, by {bidder}."] if amount else []
        return [
            f"At the table: {' v '.join(map(player_view.format_team, result.team_by_side))}.",
            *bid,
        ]
    label = "Winning Bid" if state.team_by_side else "Lowest bid"
    return [
        f"{label}: {format_bid(player_view.view, offer.amount)}, by "
        f"{match_info.format_team_name(offer.team)}."
        for offer in state.bids[-1:]
    ]


def _format_victory_reason(player_view: PlayerView, result: Result) -> list[str]:
    if result.ruling or result.winner is None:
        return []
    if result.condition is not None:
        return [f"{explain_victory(player_view.view, result.condition)}."]
    match_info, loser = player_view.match_info, 1 - result.winner
    return [f"{match_info.format_team_name(loser)} {match_info.describe_loss(loser)}."]


def format_status(player_view: PlayerView) -> list[str]:
    match_info, view = player_view.match_info, player_view.view
    lines = [
        f"__{format_turn_and_phase(view.state.turn, view.state.phase)}__",
        *format_waiting_lines(player_view),
    ]
    if (result := view.state.result) and result.winner is not None:
        lines.append(
            f"🏆 {_format_outcome(f'{player_view.format_team(result.winner)} won', result.ruling)}"
        )
        lines += _format_victory_reason(player_view, result)
    elif result:
        lines.append(f"⚖️ {_format_outcome('', result.ruling)}")
    lines += format_bid_lines(player_view)
    if tallies := format_progress(view):
        lines.append(f"Victory: {' · '.join(tallies)}.")
    lines += iter_marker_lines(view)
    for rule in view.scenario.special:
        for name, hexes in rule.get_markers(view).items():
            lines += [f"{name}: {format_list(map(view.board.format_hex, hexes))}."] if hexes else []
    lines += ([str(match_info.round)] if match_info.round else []) + format_clock_lines(player_view)
    for side, seat in enumerate(() if result and result.team_by_side else view.state.team_by_side):
        mechs = [format_mech_line(view, mech) for mech in view.state.mechs if mech.side == side]
        mechs += [f"**{mech}** to be placed" for mech in view.state.waiting if mech.side == side]
        players = format_roster(player_view, seat) if match_info.teams.count(seat) > 1 else []
        lines += ["", player_view.format_team(seat), *players, *(mechs or ["Not yet deployed."])]
    return lines


def format_match_line(match_info: MatchInfo, user_id: int) -> str:
    """Return the entry for `match_info` in the match list of `user_id`."""
    seat = [seat_info.user_id for seat_info in match_info.seats].index(user_id)
    own_seat, team = match_info.seats[seat], match_info.teams[seat]
    if match_info.is_over:
        state = _format_outcome(
            {team: "You won", 1 - team: "You lost", None: ""}[match_info.winner], match_info.ruling
        )
    elif own_seat.awaited:
        deadline_text = (
            f", due {format_relative_time(own_seat.deadline)}" if own_seat.deadline else ""
        )
        deadline_text += ", and **overdue**" * own_seat.overdue
        state = f"**Your turn to {TASK_DESCRIPTIONS[own_seat.awaited]}**{deadline_text}."
    elif own_seat.has_left:
        state = "You have left it."
    else:
        state = (
            "Waiting for "
            f"{format_list(seat_info.name for seat_info in match_info.seats if seat_info.awaited)}."
        )
    if match_info.paused and not match_info.is_over:
        state += f" {PAUSE_NOTICES[match_info.pause_reason]}"
    return (
        f"{match_info.heading}\n{format_turn_and_phase(match_info.turn, match_info.phase)}. {state}"
    )
