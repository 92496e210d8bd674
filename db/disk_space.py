"""A probe for free disk space."""

from sqlalchemy import delete

from db import key_values
from db.database import Database
from db.files import MIN_FREE_BYTES, is_disk_full
from db.models import KeyValueRow

__all__ = ["has_free_space", "is_disk_full"]


async def has_free_space(db: Database) -> bool:
    """Return whether a write of `MIN_FREE_BYTES` succeeds.

    A smaller write could succeed where an order would fail.
    """
    try:
        async with db.write() as session:
            await key_values.set_value(session, "room", " " * MIN_FREE_BYTES)
        async with db.write() as session:
            await session.execute(delete(KeyValueRow).filter_by(key="room"))
    except Exception as error:
        if not is_disk_full(error):
            raise
        return False
    return True
