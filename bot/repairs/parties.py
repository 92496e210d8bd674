"""The parties to a match: its current players, and those who left or were replaced."""

from sqlalchemy import Executable, bindparam, select, union_all

from db.database import Database
from db.models import Player
from db.models.repairs import FormerPlayer

# Current seats come last, so that they override a player's former seat.
_SELECT_PARTY_SEATS: Executable = union_all(
    select(FormerPlayer.user_id, FormerPlayer.seat).filter_by(match_id=bindparam("id")),
    select(Player.user_id, Player.seat).filter_by(match_id=bindparam("id")),
)


def load_party_seats(db: Database, match_id: int) -> dict[int, int]:
    """Map the user id of each party to the seat that they held last."""
    return {
        user_id: seat
        for user_id, seat in db.query_sync(_SELECT_PARTY_SEATS, id=match_id)
        if user_id
    }
