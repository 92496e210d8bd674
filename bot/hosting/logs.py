"""Logging configuration and formatting, with tokens and match secrets redacted."""

import logging
import os
import re
import sqlite3
import traceback
from collections.abc import Iterator

import aiohttp
import discord
from pydantic import ValidationError
from sqlalchemy.exc import DBAPIError

from db.files import DatabaseError

_PROJECT_LOGGER_NAMES = ("bot", "cogs", "db", "render")
_MAX_MESSAGE_LENGTH = 300  # an HTTP error body can be an entire web page
_REDACTED_TEXT = "[hidden]"
# An exception message can contain any value, including a sealed order. The messages of these types
# contain no match data.
_SAFE_ERROR_TYPES = (
    *(OSError, sqlite3.Error, DatabaseError),
    *(discord.HTTPException, discord.ConnectionClosed, aiohttp.ClientError),
    *(AttributeError, TypeError, NameError, ImportError, IndexError, ArithmeticError),
)
_SECRET_PATTERN = re.compile(
    r"((?:webhooks|interactions)/\d+/)[\w.-]+"  # an interaction's token
    r"|(input_value=).*"  # in a warning from pydantic
    r"|\b[0-9a-f]{32,}\b"  # a seed or a salt
)


def describe_error(error: BaseException) -> str:
    """Return the type name of `error`, with its message if that cannot contain a secret."""
    if isinstance(error, DBAPIError) and error.orig:
        error = error.orig
    message = ""
    if isinstance(error, ValidationError):
        message = (
            f"{error.title}: {', '.join(sorted({problem['type'] for problem in error.errors()}))}"
        )
    elif isinstance(error, _SAFE_ERROR_TYPES):
        message = " ".join(str(error).split())
    if len(message) > _MAX_MESSAGE_LENGTH:
        message = message[:_MAX_MESSAGE_LENGTH].rpartition(" ")[0] + "…"
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _iter_traceback_lines(error: BaseException, visited_ids: set[int]) -> Iterator[str]:
    """Yield the traceback lines of `error`, preceded by those of its causes."""
    visited_ids.add(id(error))
    cause = error.__cause__ or (None if error.__suppress_context__ else error.__context__)
    for inner_error in (cause, *getattr(error, "exceptions", ())):
        if isinstance(inner_error, BaseException) and id(inner_error) not in visited_ids:
            yield from _iter_traceback_lines(inner_error, visited_ids)
    yield "Traceback (most recent call last):"
    yield from (frame.rstrip() for frame in traceback.format_tb(error.__traceback__))
    if type(error).__name__ == "_RemoteTraceback":  # from a worker process, as text
        yield from re.findall(r'^  File ".*", line \d+, in \S+$', str(error), re.MULTILINE)
    yield describe_error(error)


class RedactingFormatter(logging.Formatter):
    def __init__(self, token: str = "") -> None:
        super().__init__(datefmt="%Y-%m-%d %H:%M:%S")
        self._token = token

    def format(self, record: logging.LogRecord) -> str:
        level, message = record.levelname, self._format_message(record)
        error = record.exc_info[1] if record.exc_info else None
        if error and record.name == "discord.client" and "reconnect" in message:
            level, message = "WARNING", f"Lost Discord ({describe_error(error)}). {message}."
        elif error and record.levelno >= logging.ERROR:
            message = "\n".join([message, *_iter_traceback_lines(error, set())])
        elif error:
            message += f" ({describe_error(error)})"
        if not record.name.startswith(_PROJECT_LOGGER_NAMES):
            message = f"{record.name}: {message}"
        # The systemd journal adds its own timestamp.
        timestamp = (
            "" if "JOURNAL_STREAM" in os.environ else f"{self.formatTime(record, self.datefmt)} "
        )
        if self._token:
            message = message.replace(self._token, _REDACTED_TEXT)
        message = _SECRET_PATTERN.sub(
            lambda match: f"{match[1] or match[2] or ''}{_REDACTED_TEXT}", message
        )
        return f"{timestamp}{level} {message}"

    @staticmethod
    def _format_message(record: logging.LogRecord) -> str:
        arguments = record.args
        if isinstance(arguments, tuple):
            arguments = tuple(
                describe_error(argument) if isinstance(argument, BaseException) else argument
                for argument in arguments
            )
        text = str(record.msg) % arguments if arguments else str(record.msg)
        if record.name == "asyncio":  # its messages include a task's arguments and result
            text = re.split(r"[\n(]", text)[0]
        return " ".join(text.split())


def configure_logging(level: str, token: str = "") -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(RedactingFormatter(token))
    # Below WARNING, libraries log every payload and statement, including secret orders.
    logging.basicConfig(level="ERROR" if level == "ERROR" else "WARNING", handlers=[handler])
    logging.captureWarnings(True)
    for name in _PROJECT_LOGGER_NAMES:
        logging.getLogger(name).setLevel(level)
