"""Lookup of a user's name as stored in matches and tournaments."""

from sqlalchemy import bindparam, select

from db.database import Database
from db.models import Entrant, Player, Tournament

_SELECT_PLAYER_NAME = select(Player.name).filter_by(
    match_id=bindparam("match"), user_id=bindparam("user")
)
# Restricted to one server, so that a nickname from another is not disclosed.
_SELECT_ENTRANT_NAME = (
    select(Entrant.name)
    .join(Tournament, Tournament.id == Entrant.tournament_id)
    .where(Entrant.user_id == bindparam("user"), Tournament.guild_id == bindparam("guild"))
    .order_by(Entrant.id.desc())
)


def find_stored_name(
    db: Database, user_id: int, guild_id: int | None, match_id: int | None
) -> str | None:
    rows = db.query_sync(_SELECT_PLAYER_NAME, match=match_id, user=user_id)
    rows = rows or db.query_sync(_SELECT_ENTRANT_NAME, user=user_id, guild=guild_id)
    return str(rows[0][0]) if rows else None
