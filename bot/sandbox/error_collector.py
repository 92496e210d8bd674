"""Collect the bot's errors for display in the sandbox page."""

import logging
import traceback
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

import simcord
from discord import app_commands

MAX_BUFFERED_ERROR_COUNT = 20


class ErrorCollector(logging.Handler):
    """Collects errors from both the log and SimCord, because neither reports all of them."""

    def __init__(self, env: simcord.Env) -> None:
        super().__init__(logging.ERROR)
        self._env = env
        self._cursor = 0
        self._logged_errors: deque[tuple[str, BaseException | None]] = deque(
            maxlen=MAX_BUFFERED_ERROR_COUNT
        )

    def emit(self, record: logging.LogRecord) -> None:
        self._logged_errors.append(
            (record.getMessage(), record.exc_info[1] if record.exc_info else None)
        )

    def drain_errors(self) -> list[dict[str, str]]:
        """Return the serialized errors since the last call, without duplicates."""
        raised = self._env.errors_since(self._cursor)
        self._cursor += len(raised)
        errors = [self._logged_errors.popleft() for _ in range(len(self._logged_errors))]
        for error in raised:
            # The command tree's handler may treat a command error as an ordinary rejection. It logs
            # the error if it is a bug.
            handled = isinstance(error, app_commands.AppCommandError)
            if not handled and all(error is not logged for _, logged in errors):
                errors.append(("", error))
        return [_serialize_error(text, error) for text, error in errors]


def _serialize_error(text: str, error: BaseException | None) -> dict[str, str]:
    if error is None:
        return {"text": f"The bot logged an error: {text}", "detail": ""}
    cause = error.original if isinstance(error, app_commands.CommandInvokeError) else error
    return {
        "text": f"The bot raised {type(cause).__name__}: {cause}",
        "detail": f"{text}\n{''.join(traceback.format_exception(error))}".strip(),
    }


@contextmanager
def collect_errors(env: simcord.Env) -> Iterator[ErrorCollector]:
    collector, root_logger = ErrorCollector(env), logging.getLogger()
    root_logger.addHandler(collector)
    try:
        yield collector
    finally:
        root_logger.removeHandler(collector)
