"""SQLAlchemy engines and sessions that use the connections of `db.driver`."""

from collections.abc import Awaitable, Callable
from typing import Any

from sqlalchemy import Executable
from sqlalchemy.exc import OperationalError
from sqlalchemy.ext.asyncio import AsyncEngine, AsyncSession, create_async_engine

# Re-exported for the cogs, which must not import SQLAlchemy.
__all__ = [
    "AsyncSession",
    "OperationalError",
    "Session",
    "create_sqlite_engine",
    "execute_statement",
]


def create_sqlite_engine(
    connect: Callable[[], Awaitable[object]], **pool_options: Any
) -> AsyncEngine:
    # `hide_parameters` keeps match secrets out of the log when a statement fails.
    return create_async_engine(
        "sqlite+aiosqlite://", async_creator=connect, hide_parameters=True, **pool_options
    )


class Session(AsyncSession):
    def __init__(self, engine: AsyncEngine, **info: Any) -> None:
        super().__init__(engine, expire_on_commit=False, info=info)

    async def __aexit__(self, type_: Any, value: Any, traceback: Any) -> None:
        """Close synchronously outside a transaction, saving a task and three loop iterations."""
        if self.in_transaction():
            await super().__aexit__(type_, value, traceback)
        else:
            self.sync_session.close()


async def execute_statement(session: AsyncSession, statement: Executable, **values: Any) -> int:
    """Execute `statement` and return the affected row count.

    The ORM objects of `session` are neither flushed nor refreshed.
    """
    return (await (await session.connection()).execute(statement, values)).rowcount
