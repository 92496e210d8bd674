"""Daily backups and their retention, over simulated days."""

import os
import shutil
import threading
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace

import pytest

from bot.hosting.daily_backups import DailyBackups
from db import backups
from tests.bot.harness import execute_sql
from tests.db import corruption

DAY = 24 * 3600


@pytest.fixture
def daily_backups(harness):
    return DailyBackups(harness.path, 3, lambda: harness.time)


async def advance_days(harness, daily_backups, day_count):
    for _ in range(2 * day_count):
        assert await daily_backups.maintain_backups() <= DAY / 2
        harness.time += DAY / 2


def list_daily_backups(harness):
    return sorted(harness.path.parent.glob("backups/*-daily.db"))


def create_backup(harness, occasion):
    created_at = datetime.fromtimestamp(harness.time, UTC)
    return backups.create_backup(
        harness.path, backups.generate_backup_path(harness.path, occasion, created_at=created_at)
    )


async def test_one_backup_is_made_each_day_and_only_automatic_backups_expire(
    harness, daily_backups
):
    match_id = await harness.start_match()
    manual = [create_backup(harness, occasion) for occasion in ("", "", "daily-keep", "final")]
    manual.append(
        backups.create_backup(harness.path, manual[0].with_name("other-2020-01-01-000000-daily.db"))
    )
    automatic = [create_backup(harness, name) for name in ("replaced", "replaced", "schema-0011")]
    automatic.append(Path(f"{automatic[0]}-wal"))
    automatic.append(manual[0].with_name(".batchall-killed.partial"))
    for path in automatic[-2:]:
        path.touch()
        os.utime(path, (harness.time, harness.time))

    await advance_days(harness, daily_backups, 1)
    assert all(path.exists() for path in automatic)
    await advance_days(harness, daily_backups, 5)

    daily = sorted(set(manual[0].parent.iterdir()) - set(manual))
    assert [path.name[9:19] for path in daily] == ["2027-01-18", "2027-01-19", "2027-01-20"]
    assert all(path.exists() for path in manual)
    assert execute_sql(daily[-1], "SELECT id FROM matches") == [(match_id,)]


async def test_a_damaged_database_keeps_its_last_valid_backup(harness, daily_backups, error_log):
    await harness.start_match()
    await advance_days(harness, daily_backups, 2)
    newest = list_daily_backups(harness)[-1]
    await harness.db.close()
    corruption.break_table_page(harness.path)
    await advance_days(harness, daily_backups, 4)
    assert list_daily_backups(harness) == [newest]
    assert "damaged" in error_log.pop_errors()[0]


async def test_a_backup_that_cannot_be_deleted_blocks_no_other(harness, daily_backups, error_log):
    undeletable = backups.generate_backup_path(
        harness.path, "daily", created_at=datetime(2020, 1, 1, tzinfo=UTC)
    )
    undeletable.mkdir()
    await advance_days(harness, daily_backups, 5)
    assert len(list_daily_backups(harness)) == 3 + 1
    assert all(str(undeletable) in line for line in error_log.pop_errors())


async def test_a_backup_does_not_fill_the_disk(harness, daily_backups, error_log, monkeypatch):
    usage = SimpleNamespace(free=2 * harness.path.stat().st_size)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    await daily_backups.maintain_backups()
    assert list_daily_backups(harness) == []
    assert "bytes free" in error_log.pop_errors()[0]


async def test_a_backup_runs_outside_the_event_loop(harness, daily_backups, monkeypatch):
    threads = []
    monkeypatch.setattr(
        backups, "create_backup", lambda *_: threads.append(threading.current_thread())
    )
    await daily_backups.maintain_backups()
    assert len(threads) == 1
    assert threading.current_thread() not in threads
