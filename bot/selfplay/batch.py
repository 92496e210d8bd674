"""Run a batch of games with a progress bar, optionally in a process pool."""

import signal
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from bot.selfplay.game import GameReport, GameSetup, create_report, play_game
from bot.selfplay.records import dump_record
from rules.errors import InvalidDataError

_QUEUED_JOBS_PER_PROCESS = 4  # so that one long game leaves no process idle


@dataclass(frozen=True, slots=True)
class GameJob:
    setup: GameSetup
    seed: int
    records_directory: Path | None = None


def _run_job(job: GameJob) -> GameReport:
    game = list(play_game(job.setup, job.seed))
    if job.records_directory:
        path = job.records_directory / f"game-{job.seed}.json"
        try:
            path.write_text(dump_record(game), "utf-8")
        except OSError as error:
            raise InvalidDataError(f"Cannot write {path}: {error.strerror}.") from None
    return create_report(job.seed, game)


def _ignore_sigint() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run_jobs_in_pool(jobs: Iterable[GameJob], process_count: int) -> Iterator[GameReport]:
    # `multiprocessing.Pool` can hang if it is terminated with jobs still queued.
    pool = ProcessPoolExecutor(process_count, initializer=_ignore_sigint)
    try:
        yield from pool.map(_run_job, jobs, buffersize=_QUEUED_JOBS_PER_PROCESS * process_count)
    finally:
        pool.shutdown(cancel_futures=True)


def run_jobs(jobs: Iterable[GameJob], job_count: int, process_count: int) -> Iterator[GameReport]:
    """Run `jobs` on up to `process_count` processes, and yield their reports in order."""
    process_count = min(process_count, job_count)
    reports = _run_jobs_in_pool(jobs, process_count) if process_count > 1 else map(_run_job, jobs)
    yield from tqdm(reports, total=job_count, unit="game", leave=False, disable=None)
