"""An aiosqlite connection that uses its thread only for blocking calls.

aiosqlite dispatches every call to a thread, four per statement, and each dispatch costs more than
the statement. In WAL mode readers never block and writers change only memory, so the only slow
operations are acquiring a contended write lock, committing and closing.

This overrides a private method, for a measured reason. In `benchmarks.load`, unmodified aiosqlite
doubled order latency (168 to 336 ms at p95) and raised memory to 300 MB, above the target. A writer
cancelled during a statement would also close the shared connection.
"""

import asyncio
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import aiosqlite
from sqlalchemy.exc import DBAPIError

BEGIN_READ = "BEGIN"
# A plain BEGIN defers the write lock, and fails immediately if another writer acquired it first.
_BEGIN_WRITE = "BEGIN IMMEDIATE"
_BUSY_TIMEOUT_PRAGMA = "busy_timeout = 10000"
_PRAGMAS = ("synchronous = FULL", "foreign_keys = ON", _BUSY_TIMEOUT_PRAGMA, "cache_size = -1024")


def open_connection(path: Path) -> sqlite3.Connection:
    # Disable sqlite3's implicit BEGIN, which is issued too late.
    connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
    return connection


class Connection(aiosqlite.Connection):
    def __init__(self, path: Path) -> None:
        super().__init__(lambda: open_connection(path), iter_chunk_size=64)
        # An unclosed connection must not keep the process alive. Before aiosqlite 0.22, the
        # connection is itself the thread.
        thread: Any = getattr(self, "_thread", self)
        thread.daemon = True

    async def _execute(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        if args[:1] == (BEGIN_READ,):
            await asyncio.sleep(0)  # yield, so that repeated reads do not starve other tasks
        return await self._run_on_thread(fn) if fn == self._conn.close else fn(*args, **kwargs)

    async def _run_on_thread(self, fn: Callable[..., Any], *args: Any) -> Any:
        return await super()._execute(fn, *args)  # type: ignore[no-untyped-call]


class SharedConnection(Connection):
    """A connection whose transaction spans several sessions, which must not end it."""

    async def commit(self) -> None:
        pass

    async def rollback(self) -> None:
        pass

    async def begin_transaction(self) -> None:
        # Try on the event loop first: the lock is nearly always free, and all writers wait for
        # this.
        with suppress(sqlite3.OperationalError), self._disable_busy_timeout():
            self._conn.execute(_BEGIN_WRITE)
            return
        await await_uncancellable(
            asyncio.create_task(self._run_on_thread(self._conn.execute, _BEGIN_WRITE))
        )

    async def commit_transaction(self) -> None:
        try:
            await self._run_on_thread(self._conn.commit)
        except sqlite3.Error:
            self._conn.rollback()
            raise

    @contextmanager
    def _disable_busy_timeout(self) -> Iterator[None]:
        self._conn.execute("PRAGMA busy_timeout = 0")
        try:
            yield
        finally:
            self._conn.execute(f"PRAGMA {_BUSY_TIMEOUT_PRAGMA}")


async def await_uncancellable[T](future: asyncio.Future[T]) -> T:
    """Await `future` to completion even if cancelled, since a thread cannot be cancelled."""
    try:
        return await asyncio.shield(future)
    finally:
        await asyncio.wait([future])


@contextmanager
def wrap_sqlite_errors() -> Iterator[None]:
    """Re-raise `sqlite3.Error` as `DBAPIError`, without parameters, which may be secrets."""
    try:
        yield
    except sqlite3.Error as error:
        raise DBAPIError.instance(None, None, error, sqlite3.Error) from None
