"""Log formatting, and the redaction of secrets."""

import logging
import pickle
from concurrent.futures.process import _ExceptionWithTraceback
from dataclasses import dataclass

import pytest
from pydantic import TypeAdapter
from sqlalchemy import create_engine, text

from bot.hosting.logs import RedactingFormatter

TOKEN, SEED, SECRET = "MTIz.the.token", "5eed" * 16, "W1 fails on turn 7"


@dataclass
class Fault:
    turn: int


def raise_validation_error():
    TypeAdapter(Fault).validate_python({"turn": SECRET})


def raise_key_error():
    {}[SECRET]


def raise_wrapped_error():
    try:
        raise_validation_error()
    except ValueError as error:
        raise RuntimeError(f"Command 'faults' raised {error}") from error


def raise_sql_error():
    with create_engine("sqlite://").connect() as connection:
        connection.execute(text("INSERT INTO gone VALUES (:order)"), {"order": SECRET})


def raise_subprocess_error():
    try:
        raise_key_error()
    except KeyError as error:
        payload = pickle.dumps(_ExceptionWithTraceback(error, error.__traceback__))
    raise pickle.loads(payload)


def raise_exception_group():
    try:
        raise_key_error()
    except KeyError as error:
        caught = error
    raise ExceptionGroup(SECRET, [caught])


def raise_with_tokens():
    raise OSError(f"Bot {TOKEN} at /webhooks/1/aW50ZXJhY3Rpb24/messages, seed {SEED}")


def format_log_record(level, message, *arguments, name="cogs.interactions.context", error=None):
    trace = error and (type(error), error, error.__traceback__)
    return RedactingFormatter(TOKEN).format(
        logging.LogRecord(name, level, "", 0, message, arguments, trace)
    )


@pytest.mark.parametrize(
    ("fail", "expected_text"),
    [
        (raise_validation_error, "ValidationError: Fault: int_parsing"),
        (raise_key_error, "in raise_key_error"),
        (raise_wrapped_error, "in raise_validation_error"),
        (raise_sql_error, "OperationalError: no such table: gone"),
        (raise_subprocess_error, "in raise_key_error"),
        (raise_exception_group, "in raise_key_error"),
        (
            raise_with_tokens,
            "OSError: Bot [hidden] at /webhooks/1/[hidden]/messages, seed [hidden]",
        ),
    ],
)
def test_an_error_gives_its_location_and_quotes_no_secret(fail, expected_text):
    with pytest.raises(Exception) as caught:
        fail()
    error = caught.value
    traced = format_log_record(logging.ERROR, "It failed.", error=error)
    lines = [
        format_log_record(logging.WARNING, "It failed: %s", error),
        format_log_record(logging.DEBUG, "It failed.", error=error),
        format_log_record(
            logging.ERROR, f"Task exception\nfuture: <Task {error!r}>", name="asyncio"
        ),
    ]
    assert expected_text in traced
    assert not any("\n" in line for line in lines)
    assert [secret for secret in (TOKEN, SEED, SECRET) if secret in "".join([traced, *lines])] == []


def test_a_lost_connection_is_one_line_of_warning():
    reset = ConnectionResetError("by peer")
    line = format_log_record(
        logging.ERROR, "Attempting a reconnect in %.2fs", 2, name="discord.client", error=reset
    )
    assert line.endswith(
        "WARNING discord.client: Lost Discord (ConnectionResetError: by peer). "
        "Attempting a reconnect in 2.00s."
    )
