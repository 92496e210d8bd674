"""The servers and users that the database has data about."""

from sqlalchemy import Integer, cast, func, or_, select, union
from sqlalchemy.ext.asyncio import AsyncSession

from db.models import Base, Entrant, KeyValueRow, Organizer, Player, ReminderSettingsRow
from db.models.library import ForceRow

SERVER_KEY_PREFIX = "enabled server "  # followed by the id of a server that /setup has enabled


async def get_server_ids(session: AsyncSession) -> set[int]:
    enabled = select(cast(func.substr(KeyValueRow.key, len(SERVER_KEY_PREFIX) + 1), Integer))
    columns = [table.c.guild_id for table in Base.metadata.sorted_tables if "guild_id" in table.c]
    query = union(
        enabled.where(KeyValueRow.key.startswith(SERVER_KEY_PREFIX)), *map(select, columns)
    )
    return set(filter(None, await session.scalars(query)))


async def is_known_user(session: AsyncSession, user_id: int) -> bool:
    models = (Player, Entrant, Organizer, ReminderSettingsRow, ForceRow)
    exists_clauses = (select(model.user_id).filter_by(user_id=user_id).exists() for model in models)
    return bool(await session.scalar(select(or_(*exists_clauses))))
