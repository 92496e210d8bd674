"""Formatting pydantic validation errors for the author of a file."""

import re
from collections.abc import Callable, Collection

from pydantic import ValidationError
from pydantic_core import ErrorDetails
lazy from rapidfuzz import fuzz, process

from rules.files.text import format_truncated_list, sanitize_excerpt
from rules.notation import normalize_name

MIN_SIMILARITY = 65
MAX_ERROR_COUNT = 5

_ERROR_TEMPLATES = {
    "missing": "this is missing",
    "extra_forbidden": "there is no such field here",
    "union_tag_not_found": "it needs a kind",
    "greater_than_equal": "it must be {ge:,} or more",
    "greater_than": "it must be more than {gt:,}",
    "less_than_equal": "it must be {le:,} or less",
    "less_than": "it must be less than {lt:,}",
    "too_short": "list at least {min_length:,}",
    "too_long": "list at most {max_length:,}",
    "string_too_short": "it is too short",
    "string_too_long": "it can have at most {max_length:,} characters",
    "string_type": "it must be text in quotation marks",
    "literal_error": "it must be {expected}",
    "enum": "it must be {expected}",
    "value_error": "{error}",
    "json_invalid": "it is not JSON",
    "int_parsing_size": "the number is too large",
    **dict.fromkeys(("list_type", "tuple_type"), "it must be a list in [square brackets]"),
    **dict.fromkeys(
        ("int_type", "int_parsing", "int_from_float", "finite_number"), "it must be a whole number"
    ),
    **dict.fromkeys(("float_type", "float_parsing"), "it must be a number"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "it must be true or false"),
    **dict.fromkeys(
        ("model_type", "model_attributes_type", "dict_type"), "it must be a table, in {{braces}}"
    ),
}


def format_suggestion(text: str, known: Collection[str]) -> str:
    """Return a sentence that suggests the names in `known` similar to `text`, or lists them.

    >>> (
    ...     format_suggestion("gunery", ["gunnery", "zone"]),
    ...     format_suggestion("colour", ["gunnery", "zone"]),
    ... )
    ('Did you mean gunnery?', 'It can be: gunnery, zone.')
    """
    return suggest_similar_names(text, known) or f"It can be: {format_truncated_list(known)}."


def suggest_similar_names(text: str, known: Collection[str]) -> str:
    """Return a question that names the closest of `known`, or an empty string if none is close."""
    # Imported lazily: it costs each worker process 4 MB, and is seldom needed there.

    matches = process.extract(
        text[:100],
        list(known),
        scorer=fuzz.WRatio,
        processor=normalize_name,
        score_cutoff=MIN_SIMILARITY,
    )
    best = [name for name, score, _ in matches if score >= matches[0][1] - 3]
    return f"Did you mean {' or '.join(best[:3])}?" if best else ""


def format_error(details: ErrorDetails, fields: Collection[str] = ()) -> str:
    """Return the message for `details`, to follow the field path. `fields` are the valid keys.

    The invalid value is never quoted, since it may be a secret.
    """
    kind = details["type"]
    message = _ERROR_TEMPLATES.get(kind, "this is not a value that it can have")
    message = f"{message.format_map(details.get('ctx', {}))}."
    if kind == "extra_forbidden" and fields:
        return f"{message} {format_suggestion(str(details['loc'][-1]), fields)}"
    return message


def format_choice_error(details: ErrorDetails) -> str | None:
    """Return a message with suggestions if `details` is an invalid choice, otherwise None."""
    context = details.get("ctx", {})
    expected = context.get("expected_tags") or context.get("expected", "")
    if not (choices := re.findall("'(.*?)'", expected)):
        return None
    text = str(context.get("tag", details["input"]))
    return f"there is no {sanitize_excerpt(text)!r}. {format_suggestion(text, choices)}"


def format_field_path(details: ErrorDetails, excluded_parts: Collection[str | int] = ()) -> str:
    """Return the path of the field in `details`, such as `sides.0.gunnery`."""
    *outer, last = details["loc"] or ("",)
    parts = [*(part for part in outer if part not in excluded_parts), last]
    return ".".join(sanitize_excerpt(str(part)) for part in parts if part not in ("", "[key]"))


def format_errors(error: ValidationError, formatter: Callable[[ErrorDetails], str]) -> str:
    """Format the first `MAX_ERROR_COUNT` errors of `error` with `formatter`, and join them."""
    error_details = error.errors()
    # An invalid entry also makes its list too short, and an unknown key explains a missing one.
    error_details = [
        details for details in error_details if details["type"] != "too_short"
    ] or error_details
    error_details.sort(key=lambda details: details["type"] != "extra_forbidden")
    messages = [formatter(details) for details in error_details[:MAX_ERROR_COUNT]]
    if len(error_details) > MAX_ERROR_COUNT:
        messages.append(f"There are {len(error_details) - MAX_ERROR_COUNT} more.")
    return " ".join(messages)
