"""The kinds of post in a tournament's channel."""

from collections.abc import Sequence
from enum import StrEnum

from sqlalchemy.ext.asyncio import AsyncSession

from bot.timing.time_zones import format_zone_name
from bot.tournament.snapshot import PairingSystem
from db.models import Tournament
from db.outbox import enqueue_post
from readmodels.escaping import escape_markdown_line
from render.text import format_count


class NoticeKind(StrEnum):
    SIGN_UP = "sign-up"
    CORRECTION = "round corrected"
    HELD = "pairings held"
    PAIRINGS = "pairings"
    TABLE = "table"  # one pairing; the starter message of its thread
    REVIEW = "round ended"
    STANDINGS = "standings"
    NOTE = "tournament note"
    NEW_END = "match extended"  # this kind and the next send no message
    WITHDRAWN = "withdrawal agreed"


class PairingBlocker(StrEnum):
    """The reason an announced round is not yet paired."""

    EARLIER_ROUND = "earlier round"
    RESULTS = "results"
    TOO_FEW = "too few"
    BY_HAND = "by hand"
    ALL_MET = "all met"
    FIRST_DAY = "first day"
    SIGN_UP = "sign-up"  # too few players; once there are two, others get time to join
    LAST_ENTRIES = "last entries"
    ENDED = "ended"


def format_settings(tournament: Tournament) -> str:
    system = {PairingSystem.BY_HAND: "Pairings by hand", PairingSystem.ROUND_ROBIN: "Round robin"}
    rounds = f", {format_count(tournament.rounds, 'round')}" if tournament.rounds else ""
    entry = "Late entry is open." if tournament.late_entry else "Sign-up closes with round 1."
    return (
        f"{system.get(PairingSystem(tournament.system), 'Swiss pairings')}{rounds}. The time zone "
        f"is {escape_markdown_line(format_zone_name(tournament.time_zone))}. {entry}"
    )


def enqueue_note(
    session: AsyncSession, tournament: Tournament, text: str, ping: Sequence[int] = ()
) -> None:
    enqueue_post(session, NoticeKind.NOTE, tournament.channel_id, text=text, users=list(ping))
