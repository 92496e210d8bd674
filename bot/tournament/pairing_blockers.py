"""Determine what blocks the pairing of an announced round."""

from sqlalchemy.ext.asyncio import AsyncSession

from bot.tournament.notices import NoticeKind, PairingBlocker
from bot.tournament.round_robin import list_unplayed_pairs
from bot.tournament.snapshot import PairingSystem, TournamentSnapshot
from db.models import Round
from db.tracked_posts import enqueue_strikeout

LAST_ENTRIES_SECONDS = 24 * 3600


def find_static_blocker(snapshot: TournamentSnapshot, round_: Round) -> PairingBlocker | None:
    """Return the time-independent blocker of `round_`, or None."""
    if round_.id != snapshot.upcoming_rounds[0].id:
        return PairingBlocker.EARLIER_ROUND
    if len(snapshot.active_entrant_ids) < 2:
        return PairingBlocker.TOO_FEW
    if round_.by_hand:
        return (
            None if round_.go_ahead and snapshot.list_pairings(round_) else PairingBlocker.BY_HAND
        )
    is_round_robin = snapshot.tournament.system == PairingSystem.ROUND_ROBIN
    if is_round_robin and not list_unplayed_pairs(
        snapshot.active_entrant_ids, snapshot.list_meetings()
    ):
        return PairingBlocker.ALL_MET
    return (
        PairingBlocker.RESULTS
        if snapshot.list_unfinished_pairings() and not round_.go_ahead
        else None
    )


def find_blocker(snapshot: TournamentSnapshot, round_: Round, now: float) -> PairingBlocker | None:
    """Return the blocker of `round_` at `now`, or None if it can be paired."""
    if round_.ends_at <= now:
        return PairingBlocker.ENDED
    blocker = find_static_blocker(snapshot, round_)
    if (
        snapshot.begun_rounds
        or round_.go_ahead
        or round_.by_hand
        or blocker is PairingBlocker.EARLIER_ROUND
    ):
        return blocker
    return _find_sign_up_blocker(
        snapshot, round_, now, has_too_few_players=blocker is PairingBlocker.TOO_FEW
    )


def _find_sign_up_blocker(
    snapshot: TournamentSnapshot, first_round: Round, now: float, has_too_few_players: bool
) -> PairingBlocker | None:
    """Return the sign-up blocker of `first_round`, or None.

    This prevents the round from being paired as soon as two players have signed up.
    """
    if now < first_round.starts_at:
        return PairingBlocker.FIRST_DAY
    predates_sign_up = first_round.held in (PairingBlocker.SIGN_UP, PairingBlocker.LAST_ENTRIES)
    if has_too_few_players:
        # With a fixed round count and one entrant waiting, only an opponent is missing.
        lacks_opponent = (
            snapshot.active_entrant_ids and snapshot.tournament.rounds and not predates_sign_up
        )
        return PairingBlocker.TOO_FEW if lacks_opponent else PairingBlocker.SIGN_UP
    if predates_sign_up and (first_round.pair_at is None or now < first_round.pair_at):
        return PairingBlocker.LAST_ENTRIES
    return None


def clear_blocker(session: AsyncSession, round_: Round, note: str) -> None:
    """Clear the blocker of `round_`, and strike out its post, if any, with `note`."""
    if round_.held and round_.channel_id:
        enqueue_strikeout(session, round_.channel_id, NoticeKind.HELD, round_.id, note)
    round_.held = None


def record_blocker(round_: Round, blocker: PairingBlocker, now: float) -> None:
    round_.held, round_.pair_at = blocker, None
    if blocker is PairingBlocker.LAST_ENTRIES:
        round_.pair_at = now + min(LAST_ENTRIES_SECONDS, (round_.ends_at - now) / 2)
