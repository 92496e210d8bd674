"""Start, stop and pause the players' clocks. Every `now` is in bot time."""

from collections.abc import Sequence

from db.models import MatchRow, Player
from scenarios.model.state import Decision
from scenarios.model.time_limits import PauseReason

HOUR = 3600
REMINDER_FRACTION = 0.25  # of the time limit remaining
MIN_CALLER_RESUME_SECONDS = HOUR / 2  # for a judge's caller, if someone else resumes
MIN_REORDER_SECONDS = 60  # time needed to submit an order again after an undo


def is_timed(row: MatchRow) -> bool:
    """Return whether `row` has more than one human player."""
    return sum(bool(player.user_id) for player in row.players) > 1


def sync_clocks(row: MatchRow, awaited: Sequence[Decision], now: float) -> list[int]:
    """Run clocks only for the `awaited` decisions. Return the seats with a new decision."""
    new_seats = []
    for player in row.players:
        decision = next((decision for decision in awaited if decision.seat == player.seat), None)
        if (decision.id if decision else None) == player.decision_id:
            continue
        _stop_clock(player, now)
        player.decision_id = decision.id if decision else None
        player.awaited = decision.kind if decision else None
        if decision:
            new_seats.append(player.seat)
            restart_clock(row, player, now)
    return new_seats


def restart_clock(row: MatchRow, player: Player, now: float, seconds: float | None = None) -> None:
    """Set the clock of `player` to `seconds`, by default the full time limit.

    It runs from `now`, or from the end of the pause if the match is paused.
    """
    if is_timed(row) and player.user_id:
        _stop_clock(player, now)
        player.time_left = row.options.hours * HOUR if seconds is None else seconds
        start_time = max(now, row.clock_from or now)
        if not row.paused:
            _start_clock(row, player, start_time)
        elif row.caller == player.seat:
            # a judge call suspends the deadline, but the wait still counts
            player.since = start_time


def get_remaining_seconds(player: Player, now: float) -> float | None:
    if player.deadline is None:
        return player.time_left
    return max(0, player.deadline - max(now, player.since or now))


def compute_seconds_after_undo(
    row: MatchRow, player: Player, now: float, seconds_at_order: float | None, is_agreed: bool
) -> float:
    """Return `seconds_at_order`, capped at the time remaining on `player`'s clock.

    If `is_agreed`, the opponent chose the moment, so the minimum of `resume_clocks` applies before
    the cap.
    """
    limit_seconds, current_seconds = row.options.hours * HOUR, get_remaining_seconds(player, now)
    remaining_seconds = limit_seconds if seconds_at_order is None else seconds_at_order
    if is_agreed:
        remaining_seconds = max(remaining_seconds, REMINDER_FRACTION * limit_seconds)
    return remaining_seconds if current_seconds is None else min(remaining_seconds, current_seconds)


def restore_clock(
    row: MatchRow, player: Player, now: float, remaining_seconds: float | None
) -> None:
    """Restart `player`'s clock at `remaining_seconds`, so an undo cannot extend a deadline."""
    if player.awaited and remaining_seconds is not None:
        restart_clock(row, player, now, remaining_seconds)


def push_clock(player: Player, now: float) -> None:
    """Push the seconds remaining at `now` onto `player.undone_clocks`, for `pop_clock`.

    Do nothing if `player` has no time limit running.
    """
    if (remaining_seconds := get_remaining_seconds(player, now)) is not None:
        player.undone_clocks = [*(player.undone_clocks or ()), remaining_seconds]


def pop_clock(row: MatchRow, player: Player, now: float) -> None:
    """Restart `player`'s clock from the last of `player.undone_clocks`, if any.

    Call this when the player's own order returns them to a decision that they undid.
    """
    if player.undone_clocks:
        *other_clocks, remaining_seconds = player.undone_clocks
        player.undone_clocks = other_clocks or None
        restart_clock(row, player, now, remaining_seconds)


def discard_current_wait(player: Player, now: float) -> None:
    """Discard the time that `player` has spent on a decision that was undone."""
    if player.since is not None:
        player.since = max(now, player.since)


def _start_clock(row: MatchRow, player: Player, start_time: float) -> None:
    assert player.time_left is not None
    player.since, player.deadline = start_time, start_time + player.time_left
    player.expires_at = player.deadline
    # Skip a reminder that is already due: the player has just been prompted.
    remind_at = player.deadline - REMINDER_FRACTION * row.options.hours * HOUR
    player.remind_at = remind_at if remind_at > start_time + 1 else None
    player.time_left = None


def _stop_clock(player: Player, now: float) -> None:
    player.waited = get_waited_seconds(player, now)
    player.since = player.deadline = player.time_left = None
    player.expires_at = player.remind_at = None
    player.put_off = False


def pause_clocks(
    row: MatchRow,
    now: float,
    pause_reason: PauseReason | None = None,
    caller_seat: int | None = None,
) -> None:
    row.paused, row.pause_reason, row.caller = True, pause_reason, caller_seat
    for player in row.players:
        if (remaining_seconds := get_remaining_seconds(player, now)) is not None:
            restart_clock(row, player, now, remaining_seconds)


def resume_clocks(row: MatchRow, now: float, resuming_seat: int | None = None) -> None:
    """End the pause, giving each player at least `REMINDER_FRACTION` of the time limit.

    A judge's caller gets at least `MIN_CALLER_RESUME_SECONDS` instead. `resuming_seat` gets no
    minimum, so that pausing cannot extend a deadline.
    """
    caller_seat, row.paused, row.pause_reason, row.caller = row.caller, False, None, None
    for player in row.players:
        player.absences = 0
        if player.time_left is not None:
            min_seconds = (
                MIN_CALLER_RESUME_SECONDS
                if player.seat == caller_seat
                else REMINDER_FRACTION * row.options.hours * HOUR
            )
            restart_clock(
                row,
                player,
                now,
                max(player.time_left, 0 if player.seat == resuming_seat else min_seconds),
            )


def get_waited_seconds(player: Player, now: float) -> float:
    """Return the total seconds that the match has waited for `player`, as of `now`."""
    return player.waited + (0 if player.since is None else max(0, now - player.since))


def set_waited_seconds(player: Player, now: float, seconds: float) -> None:
    player.waited = seconds
    if player.since is not None:
        player.since = max(now, player.since)
