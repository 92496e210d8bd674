"""Worker processes, their priority queue, and the pickling of their jobs."""

import asyncio
import os
import pickle
import sys
import time
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial

import psutil
import pytest

from bot.background import pickling
from bot.background.priority import Priority, PriorityQueue
from bot.background.process import WorkerProcess, WorkerTimeoutError
from bot.background.render_queue import RenderQueue
from bot.hosting.logs import _iter_traceback_lines
from render.pictures import render_close_up, render_overview
from rules.board import Tile
from tests.render.pictures.positions import NEAR_HEX, make_board, make_mech, make_view


async def test_jobs_share_one_low_priority_process_that_survives_errors_and_output():
    process = WorkerProcess()
    try:
        pids = await asyncio.gather(*(process.run(os.getpid) for _ in range(3)))
        with pytest.raises(ValueError, match="invalid literal") as raised:
            await process.run(partial(int, "x"))
        assert "in run_serialized_job" in "".join(_iter_traceback_lines(raised.value, set()))
        await process.run(partial(print, "chatter", flush=True))
        assert await process.run(partial(bytes, 3_000_000)) == bytes(3_000_000)
        assert set(pids) == {await process.run(os.getpid)} != {os.getpid()}
        assert psutil.Process(pids[0]).nice() == min(19, psutil.Process().nice() + 10)
    finally:
        process.terminate()


def test_a_board_is_unpickled_once_and_never_taken_for_another():
    def copy_through_pickle(position):
        return pickle.loads(pickling.serialize_job(partial(render_overview, position))).args[0]

    plain, hilly = (
        make_view(make_mech()),
        make_view(make_mech(), board=make_board({NEAR_HEX: Tile(level=1)})),
    )
    first = copy_through_pickle(plain)
    assert first == plain
    assert copy_through_pickle(hilly) == hilly
    assert copy_through_pickle(replace(plain, seat=1)).board is first.board


async def test_the_highest_priority_runs_first_but_a_post_is_not_starved(monkeypatch):
    queue, served, loop = PriorityQueue(1), [], asyncio.get_running_loop()

    async def acquire_slot(name, priority):
        async with queue.acquire_slot(priority):
            served.append(name)

    async def enqueue_waiter(name, priority, arrival_time):
        with monkeypatch.context() as patch:
            patch.setattr(loop, "time", lambda: arrival_time)
            task = asyncio.create_task(acquire_slot(name, priority))
            await asyncio.sleep(0)
        return task

    async with queue.acquire_slot(Priority.PLAYER):
        assert queue.is_full
        arrivals = [
            ("backlog", 0),
            ("post", 0),
            ("player", 0.1),
            ("player gone", 0.1),
            ("player late", 2),
        ]
        tasks = [
            await enqueue_waiter(name, Priority[name.split()[0].upper()], arrival_time)
            for name, arrival_time in arrivals
        ]
        tasks[3].cancel()
    await asyncio.wait(tasks)
    assert served == ["player", "post", "player late", "backlog"]
    assert not queue.is_full


async def test_a_players_picture_runs_before_posts_and_a_dead_process_is_replaced():
    render_queue, position, finished = RenderQueue(), make_view(make_mech()), []

    async def draw_picture(name, can_wait):
        await render_queue.draw_pictures([partial(render_close_up, position)], can_wait)
        finished.append(name)

    await asyncio.gather(*(draw_picture(n, True) for n in range(6)), draw_picture("player", False))
    assert finished == [0, 1, 2, "player", 3, 4, 5]

    (pid,) = await render_queue.draw_pictures([os.getpid])
    psutil.Process(pid).kill()
    assert await render_queue.draw_pictures([None, partial(render_overview, position)]) == [
        None,
        render_overview(position),
    ]


async def test_a_frozen_process_is_replaced_and_work_behind_it_is_done():
    process = WorkerProcess()
    try:
        frozen = await process.run(os.getpid)
        process._child._timeout_seconds = 0.2  # set after startup, which takes longer
        psutil.Process(frozen).suspend()
        jobs = (process.run(os.getpid) for _ in range(2))
        first, second = await asyncio.gather(*jobs, return_exceptions=True)
        assert isinstance(first, WorkerTimeoutError)
        assert second == process.pid != frozen
    finally:
        process.terminate()


async def test_terminate_fails_running_and_queued_jobs():
    process = WorkerProcess()
    await process.run(os.getpid)
    tasks = [asyncio.create_task(process.run(partial(time.sleep, 60))) for _ in range(3)]
    await asyncio.sleep(0)
    process.terminate()
    errors = await asyncio.gather(*tasks, return_exceptions=True)
    assert [type(error) for error in errors] == [BrokenProcessPool] * 3


async def test_a_process_that_exits_while_sending_a_result_fails_without_a_timeout():
    send_partial_result = """
import gc, os, struct
from multiprocessing.queues import SimpleQueue
(queue,) = [value for value in gc.get_objects() if type(value) is SimpleQueue]
os.write(queue._writer.fileno(), struct.pack("!i", 100) + b"partial")
os._exit(1)
"""
    process = WorkerProcess(timeout_seconds=30)
    with pytest.raises(BrokenProcessPool) as raised:
        await process.run(partial(exec, send_partial_result, {}))
    assert raised.type is BrokenProcessPool


async def test_a_busy_process_exits_when_its_parent_is_killed():
    script = """
import asyncio, functools
from bot.background.process import WorkerProcess
job = functools.partial(exec, "print(flush=True)\\nwhile True: pass")
asyncio.run(WorkerProcess().run(job))
"""
    parent = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, stdout=asyncio.subprocess.PIPE
    )
    assert await parent.stdout.readline()
    parent.kill()
    async with asyncio.timeout(30):
        await parent.communicate()  # returns when every process has closed the inherited stdout
