"""The code that runs inside a worker process."""

import gc
import multiprocessing
import os
import pickle
import signal
import threading
from typing import Any


def initialize_worker(niceness: int) -> None:
    # Ctrl-C signals the terminal's whole process group. Only the bot should stop this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):  # so that the bot's process has priority under load
        os.nice(niceness)
    gc.set_threshold(2000)  # reference counting frees most objects
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def run_serialized_job(payload: bytes) -> Any:
    return pickle.loads(payload)()


def _exit_with_parent() -> None:
    """Exit when the parent process does. A pool's worker would otherwise outlive a killed bot."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(0)
