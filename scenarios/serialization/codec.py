"""Convert orders, events and other values to and from tagged JSON."""

import json
from functools import cache
from typing import Any

from pydantic import BaseModel, TypeAdapter

from rules.errors import InvalidDataError
from rules.files.text import sanitize_excerpt
from scenarios.serialization.tags import CLASS_BY_TAG, TAG_BY_CLASS


@cache
def get_type_adapter(value_type: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(value_type)


def to_data(value: object) -> Any:
    """Return `value` as JSON data.

    Defaults are included, so that changing a default does not alter stored history.
    """
    value_type: type = type(value)
    # A dataclass field's alias is its stored name. A model's is its key in a scenario file.
    by_alias = not isinstance(value, BaseModel)
    return get_type_adapter(value_type).dump_python(value, mode="json", by_alias=by_alias)


def parse_data[T](value_type: type[T], data: Any, **context: Any) -> T:
    key: type = value_type
    value: T = get_type_adapter(key).validate_python(data, context=context)
    return value


def dump_tagged(value: object) -> dict[str, Any]:
    return {"type": TAG_BY_CLASS[type(value)], **to_data(value)}


def load_tagged[T](base_type: type[T], data: dict[str, Any]) -> T:
    """Parse `data` from `dump_tagged` as `base_type` or one of its subclasses.

    Raise `InvalidDataError` if its tag names no such class.
    """
    value_type = CLASS_BY_TAG.get(data["type"])
    if value_type is None or not issubclass(value_type, base_type):
        raise InvalidDataError(
            f"This holds a {sanitize_excerpt(str(data['type']))!r}, which this Batchall "
            "does not know. "
            "A newer one may have stored it."
        )
    return parse_data(value_type, {key: value for key, value in data.items() if key != "type"})


def dump_canonical_json(data: Any) -> str:
    """Return `data` as canonical JSON, so that equal values have equal hashes."""
    return json.dumps(data, sort_keys=True, separators=(",", ":"))
