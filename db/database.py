"""The database handle: read sessions, write transactions and synchronous queries."""

import asyncio
from contextlib import AbstractAsyncContextManager, closing
from functools import lru_cache
from pathlib import Path
from typing import Any

from sqlalchemy import (
    AsyncAdaptedQueuePool,
    Connection,
    Executable,
    create_engine,
    event,
    orm,
)
from sqlalchemy.ext.asyncio import AsyncSession

from db import driver, schema
from db.files import DatabaseError
from db.sessions import Session, create_sqlite_engine
from db.writer import Writer

__all__ = ["Database", "DatabaseError"]


def _begin_read_transaction(connection: Connection) -> None:
    connection.exec_driver_sql(driver.BEGIN_READ)


@lru_cache(maxsize=64)
def _has_entity_columns(statement: Executable) -> bool:
    """Return whether `statement` selects ORM entities, which require a session."""
    columns = getattr(statement, "column_descriptions", ())
    return any(column["expr"] is column.get("entity") for column in columns)


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._read_engine = create_sqlite_engine(
            lambda: driver.Connection(path),
            poolclass=AsyncAdaptedQueuePool,
            pool_use_lifo=True,  # reuse one connection, whose cache is warm
            max_overflow=0,
        )
        event.listen(self._read_engine.sync_engine, "begin", _begin_read_transaction)
        self._writer = Writer(path)
        self._sync_engine = create_engine(
            "sqlite://", creator=lambda: driver.open_connection(path), hide_parameters=True
        )
        self._sync_session: orm.Session | None = None

    async def migrate_schema(self) -> None:
        """Create or migrate the database.

        This deliberately blocks the event loop: nothing else runs yet, and shutdown must wait for
        it.
        """
        schema.prepare_database(self.path)

    def read(self) -> AsyncSession:
        """Return a session that reads a consistent snapshot and never waits for a writer."""
        return Session(self._read_engine)

    def query_sync(self, statement: Executable, **values: Any) -> list[Any]:
        """Run the small, indexed `statement` on the event loop and return its rows."""
        # Opening a session costs more than such a query. This one holds no lock between queries.
        self._sync_session = session = self._sync_session or orm.Session(
            self._sync_engine, autoflush=False
        )
        if not _has_entity_columns(statement):
            return list(session.connection().execute(statement, values))
        try:
            return list(session.execute(statement, values).unique())
        finally:
            session.expunge_all()

    def write(self) -> AbstractAsyncContextManager[AsyncSession]:
        """Return a context manager for an atomic transaction that is durable on exit.

        Await only its own SQL inside it: other writers are blocked, and their latest writes are not
        yet visible to readers.
        """
        return self._writer.write()

    async def vacuum_database(self) -> bool:
        """Run `VACUUM` and truncate the WAL, so that no deleted data remains in either file.

        Writers are blocked meanwhile. Return False if a reader, such as a backup, blocked the
        checkpoint.
        """

        def run_vacuum() -> bool:
            with closing(driver.open_connection(self.path)) as connection:
                connection.execute("VACUUM")
                return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        async with self._writer.block_writers():
            return await driver.await_uncancellable(
                asyncio.get_running_loop().run_in_executor(None, run_vacuum)
            )

    async def close(self) -> None:
        if self._sync_session:
            self._sync_session.close()
        self._sync_engine.dispose()
        await self._read_engine.dispose()
        await self._writer.close()
