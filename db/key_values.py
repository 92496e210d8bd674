"""A key-value store for the bot's own state."""

from sqlalchemy import insert
from sqlalchemy.ext.asyncio import AsyncSession

from db.models import KeyValueRow
from db.sessions import execute_statement

_UPSERT_VALUE = insert(KeyValueRow).prefix_with("OR REPLACE")


async def get_value(session: AsyncSession, key: str) -> str | None:
    row = await session.get(KeyValueRow, key, populate_existing=True)
    return row.value if row else None


async def set_value(session: AsyncSession, key: str, value: str) -> None:
    await execute_statement(session, _UPSERT_VALUE, key=key, value=value)
