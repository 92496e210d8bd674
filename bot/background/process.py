"""Worker processes for CPU-bound jobs, which on a thread would hold the GIL."""

import asyncio
import logging
import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, ProcessPoolExecutor, ThreadPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager, suppress
from typing import Any

from bot.background import pickling
from bot.background.process_main import initialize_worker, run_serialized_job

log = logging.getLogger(__name__)


IDLE_TIMEOUT_SECONDS = 600
JOB_TIMEOUT_SECONDS = 60  # per job, excluding time in the queue
# Without these, glibc retains the memory of large pictures (25 MB measured). Other C libraries
# ignore them.
_MALLOC_ENVIRONMENT = {"MALLOC_MMAP_THRESHOLD_": "4000000", "MALLOC_TRIM_THRESHOLD_": "8000000"}


class WorkerTimeoutError(BrokenProcessPool):
    """A job exceeded its timeout, so its process was killed."""


class _JobNotStartedError(Exception):
    """The job did not start, because an earlier job timed out and the process was killed."""


class _ChildProcess:
    """A pool of one process, and a thread that submits jobs to it one at a time.

    The thread times each job from its start, even if the task that awaits it is cancelled.
    """

    def __init__(self, niceness: int, timeout_seconds: float) -> None:
        self._timeout_seconds = timeout_seconds
        self._has_timed_out = False
        for name, value in _MALLOC_ENVIRONMENT.items():
            os.environ.setdefault(name, value)  # a pool takes no environment of its own
        self._pool = ProcessPoolExecutor(
            max_workers=1,
            mp_context=multiprocessing.get_context("spawn"),
            initializer=initialize_worker,
            initargs=(niceness,),
        )
        with _block_sigint():
            self.pid_future = self._pool.submit(os.getpid)  # starts the process
        # While this end is open, a process that dies partway through sending a result blocks the
        # pool's thread, and therefore the bot's exit, forever.
        self._pool._result_queue._writer.close()  # type: ignore[attr-defined]
        self.executor = ThreadPoolExecutor(1, "worker process")

    def run_job(self, payload: bytes) -> Any:
        if self._has_timed_out:
            raise _JobNotStartedError
        try:
            future = self._pool.submit(run_serialized_job, payload)
        except RuntimeError as error:
            raise BrokenProcessPool("The worker process has exited.") from error
        try:
            future.exception(self._timeout_seconds)
        except CancelledError as error:
            raise BrokenProcessPool("The worker process was terminated.") from error
        except TimeoutError:
            log.warning(
                "A side process gave no answer in %g s, and is replaced.", self._timeout_seconds
            )
            self._has_timed_out = True
            self._pool.kill_workers()
            raise WorkerTimeoutError("The job exceeded its timeout.") from None
        return future.result()

    def kill(self) -> None:
        self._pool.kill_workers()
        self.executor.shutdown(wait=False)


@contextmanager
def _block_sigint() -> Iterator[None]:
    """Block SIGINT in this thread, so that a new process is immune to Ctrl-C while it starts."""
    if sys.platform == "win32":
        yield
        return
    previous_mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, previous_mask)


class WorkerProcess:
    """An executor that runs jobs one at a time, in submission order."""

    def __init__(
        self,
        niceness: int = 10,
        is_persistent: bool = False,
        timeout_seconds: float = JOB_TIMEOUT_SECONDS,
    ) -> None:
        """Unless `is_persistent`, terminate the process after `IDLE_TIMEOUT_SECONDS` idle."""
        self._niceness, self._is_persistent, self.timeout_seconds = (
            niceness,
            is_persistent,
            timeout_seconds,
        )
        self._child: _ChildProcess | None = None
        self._job_count = 0
        self._timer_handle: asyncio.TimerHandle | None = None

    @property
    def pid(self) -> int | None:
        """The process id, or None if there is no process. Blocks while the process starts."""
        return self._child.pid_future.result() if self._child else None

    async def run[T](self, job: Callable[[], T]) -> T:
        """Run `job` in the process, starting it if necessary, and return the result.

        `job`, its result and its exceptions must be picklable. Raise `BrokenProcessPool` if the
        process dies, or `WorkerTimeoutError` on a timeout. The next call starts a new process;
        after a timeout, queued jobs are resubmitted to it.
        """
        payload = pickling.serialize_job(job)
        while True:
            with suppress(_JobNotStartedError):
                result: T = await self._submit_job(payload)
                return result

    async def _submit_job(self, payload: bytes) -> Any:
        loop = asyncio.get_running_loop()
        self._child = child = self._child or _ChildProcess(self._niceness, self.timeout_seconds)
        self._cancel_idle_timer()
        self._job_count += 1
        try:
            return await loop.run_in_executor(child.executor, child.run_job, payload)
        except BrokenProcessPool, _JobNotStartedError:
            if child is self._child:
                self.terminate()
            raise
        finally:
            self._job_count -= 1
            if self._child and not (self._job_count or self._is_persistent):
                self._timer_handle = loop.call_later(IDLE_TIMEOUT_SECONDS, self.terminate)

    def start(self, initializer: Callable[[], object]) -> None:
        """Start the process and run `initializer` in it, unless it is already running."""
        if not self._child:
            self._child = child = _ChildProcess(self._niceness, self.timeout_seconds)
            child.executor.submit(child.run_job, pickling.serialize_job(initializer))

    def _cancel_idle_timer(self) -> None:
        if self._timer_handle:
            self._timer_handle.cancel()
            self._timer_handle = None

    def terminate(self) -> None:
        """Kill the process. Queued jobs raise `BrokenProcessPool`."""
        self._cancel_idle_timer()
        if self._child:
            self._child.kill()
            self._child = None
