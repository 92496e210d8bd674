"""The JSON Schema of all stored data.

`python -m scenarios.serialization.schema` regenerates `schema.json`. A test compares that file with
the classes, so that a format change is visible in review.
"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from rules.board import Board
from rules.design import Design
from scenarios.definition.scenario import Scenario
from scenarios.serialization.codec import get_type_adapter
from scenarios.serialization.storage import StoredSnapshot
from scenarios.serialization.tags import MATCH_CLASS_BY_TAG

SCHEMA_PATH = Path(__file__).with_name("schema.json")
_DOCUMENT_TYPES = {
    "snapshot": StoredSnapshot,
    "scenario": Scenario,
    "board": Board,
    "design": Design,
}


def build_schema() -> dict[str, Any]:
    stored_types: dict[str, type] = _DOCUMENT_TYPES | MATCH_CLASS_BY_TAG
    schemas, definitions = TypeAdapter.json_schemas(
        (name, "serialization", get_type_adapter(stored_type))
        for name, stored_type in stored_types.items()
    )
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$comment": "`x-stored` has each whole document, and each order and event by its `type`.",
        "x-stored": {name: entry for (name, _), entry in schemas.items()},
        **_strip_descriptions(definitions),
    }


def _strip_descriptions(data: Any) -> Any:
    """Return `data` without titles and descriptions, which are not part of the format."""
    if not isinstance(data, dict):
        return data
    return {
        key: _strip_descriptions(value)
        for key, value in data.items()
        if not (key in ("title", "description") and isinstance(value, str))
    }


def _format_entry_per_line(data: dict[str, Any]) -> str:
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in data.items())
    return "{\n  " + ",\n  ".join(lines) + "\n}"


if __name__ == "__main__":
    parts = (
        f"{json.dumps(key)}: "
        f"{_format_entry_per_line(part) if isinstance(part, dict) else json.dumps(part)}"
        for key, part in build_schema().items()
    )
    SCHEMA_PATH.write_text("{\n" + ",\n".join(parts) + "\n}\n", "utf-8")
