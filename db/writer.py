"""The single write path. Concurrent writers share one commit, and so one disk sync.

Each writer runs exclusively, in its own savepoint, and returns only after the commit.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path

from sqlalchemy import StaticPool
from sqlalchemy.ext.asyncio import AsyncSession

from db.driver import SharedConnection, wrap_sqlite_errors
from db.sessions import Session, create_sqlite_engine

DeferredWrite = Callable[[AsyncSession], Awaitable[object]]


@dataclass
class _Batch:
    """The writers in one transaction."""

    error: BaseException | None = None
    callbacks: list[Callable[[], object]] = field(default_factory=list)


def call_after_commit(session: AsyncSession, callback: Callable[[], object]) -> None:
    """Call `callback` once the writes of `session` are committed.

    The session's own `after_commit` event fires before readers can see them.
    """
    session.info["commit_callbacks"].append(callback)


class Writer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._connection: SharedConnection | None = None
        self._engine = create_sqlite_engine(self._get_connection, poolclass=StaticPool)
        self._lock = asyncio.Lock()
        # An event wakes all waiters at once. The lock would wake one per event loop iteration.
        self._not_committing = asyncio.Event()
        self._not_committing.set()
        self._batch = _Batch()
        self._commit_task: asyncio.Task[None] | None = None  # set while a transaction is open

    async def _get_connection(self) -> SharedConnection:
        if self._connection is None:
            await (connection := SharedConnection(self._path))
            self._connection = connection
        return self._connection

    @asynccontextmanager
    async def write(self) -> AsyncIterator[AsyncSession]:
        await self._not_committing.wait()
        commit_task, callbacks = None, list[Callable[[], object]]()
        try:
            async with self._lock:
                with wrap_sqlite_errors():
                    connection = await self._get_connection()
                    commit_task = self._commit_task or await self._begin_batch(connection)
                    batch = self._batch
                    session = Session(self._engine, commit_callbacks=callbacks)
                    async with self._open_savepoint(connection), session, session.begin():
                        yield session
                    batch.callbacks += callbacks
        finally:
            if commit_task:
                await asyncio.shield(commit_task)
        if batch.error:
            raise batch.error

    async def _begin_batch(self, connection: SharedConnection) -> asyncio.Task[None]:
        try:
            await connection.begin_transaction()
        finally:  # even on cancellation, or the write lock would never be released
            if connection.in_transaction:
                self._batch = _Batch()
                self._commit_task = asyncio.create_task(self._commit_batch(connection, self._batch))
        assert self._commit_task
        return self._commit_task

    @asynccontextmanager
    async def _open_savepoint(self, connection: SharedConnection) -> AsyncIterator[None]:
        await connection.execute("SAVEPOINT share")
        try:
            yield
            await connection.execute("RELEASE share")
        except BaseException as error:
            if connection.in_transaction:
                await connection.execute("ROLLBACK TO share")
            else:  # SQLite rolled back the entire batch, as it does on a full disk
                self._batch.error, self._commit_task = error, None
            raise

    async def _commit_batch(self, connection: SharedConnection, batch: _Batch) -> None:
        self._not_committing.clear()
        try:
            async with self._lock:
                if not batch.error:
                    self._commit_task = None
                    with wrap_sqlite_errors():
                        await connection.commit_transaction()
        except Exception as error:
            batch.error = error
        finally:
            self._not_committing.set()
        for callback in () if batch.error else batch.callbacks:
            callback()

    @asynccontextmanager
    async def block_writers(self) -> AsyncIterator[None]:
        """Wait for the open batch to commit, then block writers for the duration of the context."""
        while True:
            async with self._lock:
                if not (commit_task := self._commit_task):
                    yield
                    return
            await asyncio.shield(commit_task)

    async def close(self) -> None:
        async with self.block_writers():
            await self._engine.dispose()
            if connection := self._connection:
                self._connection = None
                await connection.close()
