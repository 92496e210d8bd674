"""The worker that makes a backup every day, and deletes automatic backups that have expired."""

import asyncio
import logging
import shutil
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path

from bot.background.isolation import ItemFailures
from bot.background.worker import Worker
from db import backups, driver
from db.files import DatabaseError, get_sidecar_path

log = logging.getLogger(__name__)

BACKUP_INTERVAL = timedelta(days=1)
CHECK_INTERVAL_SECONDS = 3600  # also the delay before a failure is retried
# In multiples of the database size: one for the backup, two for `VACUUM` after a removal.
REQUIRED_SPACE_FACTOR = 3


class DailyBackups:
    def __init__(self, database: Path, retention_days: int, get_time: Callable[[], float]) -> None:
        self._database, self._retention = database, timedelta(days=retention_days)
        self._get_time = get_time
        self.worker = Worker("daily backup", self.maintain_backups)

    async def maintain_backups(self) -> float:
        """Create and expire backups on a thread. Return the seconds until the next check."""
        now = datetime.fromtimestamp(self._get_time(), UTC)
        # A restore must not start while the thread still has the database open.
        await driver.await_uncancellable(
            asyncio.ensure_future(asyncio.to_thread(self._update_files, now))
        )
        return CHECK_INTERVAL_SECONDS

    def _update_files(self, now: datetime) -> None:
        failures = ItemFailures()
        with failures.isolate_item(self._database, "The daily backup failed."):
            self._back_up_if_due(now)
        for path in self._find_expired_files(now):
            with failures.isolate_item(path, f"Cannot delete the expired backup {path}."):
                for suffix in ("-wal", "-shm", ""):
                    Path(f"{path}{suffix}").unlink(missing_ok=True)

    def _back_up_if_due(self, now: datetime) -> None:
        daily = backups.find_automatic_backups(self._database, backups.DAILY_LABEL)
        # A future timestamp comes from an incorrect clock, and must not suspend the backups.
        if any(abs(now - created_at) < BACKUP_INTERVAL for created_at in daily.values()):
            return
        try:
            target = backups.generate_backup_path(
                self._database, backups.DAILY_LABEL, created_at=now
            )
            required_bytes = REQUIRED_SPACE_FACTOR * self._database.stat().st_size
            if (free_bytes := shutil.disk_usage(target.parent).free) < required_bytes:
                raise DatabaseError(
                    f"{target.parent} has {free_bytes:,} bytes free, and needs {required_bytes:,}."
                )
            log.info("Made the daily backup %s.", backups.create_backup(self._database, target))
        except (DatabaseError, OSError) as error:
            log.error("The daily backup failed, and is tried again in an hour. %s", error)

    def _find_expired_files(self, now: datetime) -> list[Path]:
        """Return the backups and temporary files that have expired at `now`.

        The newest valid automatic backup is retained regardless of its age.
        """
        automatic = backups.find_automatic_backups(self._database)
        valid = [path for path in backups.list_backups(self._database) if path in automatic]
        expired = [
            path
            for path, created_at in automatic.items()
            if now - created_at >= self._retention and path not in valid[-1:]
        ]
        # A process that is killed during a backup or a restore leaves its temporary copy.
        directory = get_sidecar_path(self._database, "").parent
        abandoned = [
            path
            for pattern in (".batchall-*.partial", "backups/.batchall-*.partial")
            for path in directory.glob(pattern)
            if now.timestamp() - path.stat().st_mtime >= BACKUP_INTERVAL.total_seconds()
        ]
        return [*expired, *abandoned]
