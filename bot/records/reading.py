"""Parsing and validation of record files, plain or gzipped."""

import gzip
import json
import zlib
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from bot.records.schema import RECORD_FORMAT, Json, MatchRecord, format_order_location
from rules.errors import InvalidDataError
from rules.files.text import MEGABYTE, decode_text, sanitize_excerpt
from rules.files.validation import format_error

MAX_RECORD_BYTES = 40 * MEGABYTE
# Checked before parsing, since a small gzip file can expand to millions of empty objects.
MAX_OBJECT_COUNT, MAX_VALUE_COUNT, MAX_KEY_COUNT = 750_000, 3_000_000, 10_000
_REDOWNLOAD_HINT = "Download it again, or ask for it with /record."
_TOO_MANY_ENTRIES_MESSAGE = "This JSON has far more entries than any match's record."


def read_record_file(path: Path) -> Json:
    try:
        if path.exists() and not path.is_file():
            raise InvalidDataError("This is not a file. Name the records themselves.")
        with path.open("rb") as file:
            is_gzip = file.read(2) == b"\x1f\x8b"
            file.seek(0)
            data = (gzip.GzipFile(fileobj=file) if is_gzip else file).read(MAX_RECORD_BYTES + 1)
    except gzip.BadGzipFile, zlib.error, EOFError:
        raise InvalidDataError(
            f"This compressed file is damaged or cut short. {_REDOWNLOAD_HINT}"
        ) from None
    except OSError as error:
        raise InvalidDataError(f"{error.strerror}.") from None
    if len(data) > MAX_RECORD_BYTES:
        raise InvalidDataError(
            f"The file is too large for a record: over {MAX_RECORD_BYTES // MEGABYTE} MB."
        )
    return parse_record_json(decode_text(data))


def parse_record_json(text: str) -> Json:
    if not text.strip():
        raise InvalidDataError(f"The file is empty. {_REDOWNLOAD_HINT}")
    if not text.lstrip().startswith("{"):
        raise InvalidDataError("This is not a match's record, which is a JSON file from /record.")
    if text.count("{") + text.count("[") > MAX_OBJECT_COUNT or text.count(",") > MAX_VALUE_COUNT:
        raise InvalidDataError(_TOO_MANY_ENTRIES_MESSAGE)
    try:
        data: Json = json.loads(
            text, object_pairs_hook=_build_unique_key_object, parse_float=_parse_number
        )
    except json.JSONDecodeError as error:
        location = f"line {error.lineno}, column {error.colno}"
        raise InvalidDataError(
            f"The JSON is damaged or cut short at {location}. {_REDOWNLOAD_HINT}"
        ) from None
    except InvalidDataError:
        raise
    except RecursionError, ValueError:
        raise InvalidDataError(
            "This JSON is too deep, or has too long a number, for a record."
        ) from None
    version = data.get("format")
    if type(version) is not int or "orders" not in data:
        raise InvalidDataError(
            "This is not a match's record: it lacks a `format` number or `orders`."
        )
    if version > RECORD_FORMAT:
        raise InvalidDataError(
            f"This record is in format {version}, from a newer Batchall. Upgrade first."
        )
    if version < RECORD_FORMAT:
        raise InvalidDataError(
            f"This is in format {version}, which has no hashes to check. "
            "Run `batchall selfplay` again with the same seed."
        )
    return data


def _build_unique_key_object(pairs: list[tuple[str, Any]]) -> Json:
    """Return `pairs` as a dict. Raise `InvalidDataError` on a duplicate key or too many.

    With a duplicate, a reader would see the first value while the second is verified.
    """
    if len(pairs) > MAX_KEY_COUNT:
        raise InvalidDataError(_TOO_MANY_ENTRIES_MESSAGE)
    json_object: Json = {}
    for key, value in pairs:
        if key in json_object:
            raise InvalidDataError(
                f'The key "{sanitize_excerpt(key)}" is given twice, so the record was edited.'
            )
        json_object[key] = value
    return json_object


def _parse_number(text: str) -> int | float:
    """Parse `text`, as an `int` if it is integral. Some JSON tools write 5 as 5.0."""
    number = float(text)
    return int(number) if number.is_integer() else number


def validate_record(data: Json) -> MatchRecord | tuple[str, str]:
    """Return `data` as a `MatchRecord`, or `(location, message)` for its first error."""
    try:
        return MatchRecord.model_validate(data)
    except ValidationError as error:
        first_error = error.errors()[0]
    part, *inner_path = first_error["loc"]
    location = f"`{part}`"
    if part == "orders" and inner_path and isinstance(index := inner_path.pop(0), int):
        entry = data["orders"][index] if isinstance(data["orders"][index], dict) else {}
        location = format_order_location(index + 1, entry.get("turn"), entry.get("phase"))
    field_path = ".".join(map(str, inner_path))
    return location, f"{f'`{field_path}`: ' if field_path else ''}{format_error(first_error)}"
