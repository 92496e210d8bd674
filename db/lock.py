"""File locks that give one bot, or one command such as `restore`, the database.

The OS releases a lock when its process exits, and child processes do not inherit it. The bot holds
`.lock`. A command acquires `.queue`, signals the bot through a named pipe, and waits for `.lock`.
The bot releases `.lock`, and must acquire `.queue` before taking it again, which succeeds once the
command has exited for any reason.
"""

import asyncio
import logging
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager, contextmanager, suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from db.files import (
    DatabaseError,
    copy_ownership,
    create_private_file,
    ensure_writable_path,
    get_sidecar_path,
    translate_errors,
)

log = logging.getLogger(__name__)

LOCK_TIMEOUT_SECONDS = 60  # for a command waiting on the bot or another command


def _create_file_lock(database: Path, suffix: str) -> BaseFileLock:
    path = get_sidecar_path(database, suffix)
    create_private_file(path)
    copy_ownership(path, database)
    return FileLock(path)


def _try_acquire(lock: BaseFileLock, exit_stack: ExitStack, timeout_seconds: float = 0) -> bool:
    try:
        exit_stack.enter_context(lock.acquire(timeout_seconds))
    except Timeout:
        return False
    return True


def _get_fifo_path(database: Path) -> Path:
    """Return the path of the named pipe, which unlike a signal works across containers.

    Listening requires no polling. It is a dotfile, since `cp *` would block on it.
    """
    real_path = get_sidecar_path(database, "")
    return real_path.with_name(f".{real_path.name}.bell")


@contextmanager
def _listen_for_release_request(
    database: Path, on_release_request: Callable[[], None]
) -> Iterator[None]:
    fifo, loop = _get_fifo_path(database), asyncio.get_running_loop()
    fifo.unlink(missing_ok=True)
    os.mkfifo(fifo, 0o600)
    pipe = os.open(fifo, os.O_RDWR | os.O_NONBLOCK)

    def handle_request() -> None:
        loop.remove_reader(pipe)
        on_release_request()

    loop.add_reader(pipe, handle_request)
    try:
        yield
    finally:
        loop.remove_reader(pipe)
        os.close(pipe)
        fifo.unlink(missing_ok=True)


def _request_release(database: Path) -> bool:
    if os.name == "posix":
        with suppress(OSError):
            with os.fdopen(
                os.open(_get_fifo_path(database), os.O_WRONLY | os.O_NONBLOCK), "wb"
            ) as pipe:
                pipe.write(b"!")
            return True
    return False


@asynccontextmanager
async def lock_for_bot(
    database: Path, on_release_request: Callable[[], None]
) -> AsyncIterator[None]:
    """Hold the lock on `database`. Call `on_release_request` when a command requests it."""
    with ExitStack() as exit_stack:
        with translate_errors(f"Cannot use the database {database}"), ExitStack() as queue_stack:
            ensure_writable_path(database)
            queue_lock = _create_file_lock(database, ".queue")
            while not _try_acquire(queue_lock, queue_stack):  # noqa: ASYNC110  (another process has it)
                await asyncio.sleep(0.2)
            if not _try_acquire(_create_file_lock(database, ".lock"), exit_stack):
                raise DatabaseError(f"Another Batchall is running on {database}. Stop it first.")
            try:
                exit_stack.enter_context(_listen_for_release_request(database, on_release_request))
            except AttributeError, OSError:
                log.info("There are no named pipes here, so stop the bot to restore or forget.")
        yield


@contextmanager
def lock_exclusively(database: Path) -> Iterator[bool]:
    """Hold the lock on `database`. Yield whether a running bot released it and is waiting."""
    with ExitStack() as exit_stack:
        with translate_errors(f"Cannot use the database {database}"):
            if not _try_acquire(
                _create_file_lock(database, ".queue"), exit_stack, LOCK_TIMEOUT_SECONDS
            ):
                raise DatabaseError(f"Another command is at work on {database}. Let it finish.")
            lock = _create_file_lock(database, ".lock")
            is_bot_running = not _try_acquire(lock, exit_stack)
            # Without a pipe, wait only long enough for a bot that is already stopping.
            if is_bot_running and not _try_acquire(
                lock, exit_stack, LOCK_TIMEOUT_SECONDS if _request_release(database) else 2
            ):
                raise DatabaseError(
                    f"A bot is running on {database}, and did not stand aside. Nothing has "
                    "changed. Stop it, and try again."
                )
        yield is_bot_running
