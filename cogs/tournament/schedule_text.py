"""Text about what blocks a round's pairings, and about rounds whose dates overlap."""

from collections.abc import Sequence

from bot.tournament.notices import PairingBlocker
from bot.tournament.pairing_blockers import find_blocker
from bot.tournament.snapshot import BEGUN_STAGES, TournamentSnapshot
from db.models import Round, RoundStage
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import RoundDates
from render.text import format_count, format_relative_time


def get_round_dates(round_: Round) -> RoundDates:
    return RoundDates(round_.label, round_.first_day, round_.last_day)


def describe_blocker(snapshot: TournamentSnapshot, blocker: PairingBlocker) -> str:
    if blocker in (PairingBlocker.FIRST_DAY, PairingBlocker.LAST_ENTRIES):
        next_round = snapshot.upcoming_rounds[0]
        subject = "its first day" if blocker is PairingBlocker.FIRST_DAY else "any more players"
        until = next_round.starts_at if blocker is PairingBlocker.FIRST_DAY else next_round.pair_at
        timing_text = format_relative_time(until) if until else "within a day"
        return f"{subject}. Sign up now: I pair everyone {timing_text}, or when an organizer says."
    ending = " Or /tournament finish ends it here." if snapshot.begun_rounds else ""
    return {
        PairingBlocker.EARLIER_ROUND: "the round before it to start.",
        PairingBlocker.RESULTS: "the results of "
        f"{format_count(len(snapshot.list_unfinished_pairings()), 'unfinished match')}.",
        PairingBlocker.TOO_FEW: f"at least two players to sign up.{ending}",
        PairingBlocker.SIGN_UP: "at least two players to sign up. Others then have up to a day to "
        "join them.",
        PairingBlocker.BY_HAND: "an organizer to set them: /round pair, and then /round start.",
        PairingBlocker.ALL_MET: "an organizer, since everyone has met: /round pair for a "
        "rematch, or "
        "/tournament finish.",
        PairingBlocker.ENDED: "an organizer, since its last day has passed: /round "
        "correct gives it "
        "new "
        "days, and /round cancel calls it off.",
    }[blocker]


def format_blocked_round(
    snapshot: TournamentSnapshot, round_: Round, blocker: PairingBlocker
) -> str:
    return (
        f"The pairings of {escape_markdown_line(round_.label)} wait for "
        f"{describe_blocker(snapshot, blocker)}"
    )


def format_upcoming_round(snapshot: TournamentSnapshot, round_: Round, now: float) -> str:
    """Format the status of `round_` at `now`. The last posted status may be out of date."""
    if round_.stage == RoundStage.SCHEDULED:
        return (
            f"To come: {escape_markdown_line(round_.label)}, "
            f"{format_relative_time(round_.starts_at)}."
        )
    blocker = find_blocker(snapshot, round_, now)
    return (
        format_blocked_round(snapshot, round_, blocker)
        if blocker
        else f"{escape_markdown_line(round_.label)} is being paired."
    )


def list_dependent_rounds(snapshot: TournamentSnapshot, round_: Round) -> list[Round]:
    """Return the upcoming rounds whose pairings need the results of `round_`."""
    if round_.stage == RoundStage.CLOSED:
        return []
    has_begun = round_.stage in BEGUN_STAGES
    return [
        later_round
        for later_round in snapshot.upcoming_rounds
        if has_begun or later_round.first_day > round_.first_day
    ]


def format_overrun_warnings(later_rounds: Sequence[Round], until: float) -> list[str]:
    """Return a warning if matches that last until `until` would delay any of `later_rounds`."""
    if expired_rounds := [round_ for round_ in later_rounds if round_.ends_at <= until]:
        return [
            f"⚠️ **{get_round_dates(expired_rounds[0])}** waits for these results, and would be "
            "over by then. No round "
            "opens after its last day: /round correct moves it, or /round start pairs it early."
        ]
    if overlapped_rounds := [round_ for round_ in later_rounds if round_.starts_at < until]:
        return [
            f"⚠️ That runs into **{get_round_dates(overlapped_rounds[0])}**, which waits for "
            "these results."
        ]
    return []


def format_overlap_warnings(snapshot: TournamentSnapshot, round_: Round) -> list[str]:
    """Return a warning if the unpaired `round_` may end before an earlier round does."""
    overlapping_rounds = [
        earlier
        for earlier in snapshot.rounds
        if earlier.stage != RoundStage.CLOSED
        and earlier.first_day < round_.first_day
        and earlier.ends_at >= round_.ends_at
    ]
    if round_.stage in BEGUN_STAGES or not overlapping_rounds:
        return []
    return [
        f"⚠️ It waits for the results of **{get_round_dates(overlapping_rounds[0])}**, which may "
        "outlast it."
    ]
