"""The JSON Schema for editors. Run this module to write docs/scenario.schema.json."""

import json
from pathlib import Path
from typing import Any

from scenarios.definition.scenario import Scenario

_ONE_OR_MORE = ("is", "is_not", "when", "then", "reveal", "ban", "hits", "lost")


def build_editor_schema() -> dict[str, Any]:
    """Return pydantic's schema for `Scenario`, extended with the shorthand forms that files may
    use.
    """
    schema = Scenario.model_json_schema()
    tables = schema["$defs"]
    for table in tables.values():
        for key, property_schema in table.get("properties", {}).items():
            if key in _ONE_OR_MORE and property_schema.get("type") == "array":
                table["properties"][key] = {"anyOf": [property_schema["items"], property_schema]}
    zones = ("NearZone", "EdgeZone", "AnywhereZone", "RegionZone", "Region")
    for name in ("Side", "Reinforcement"):
        tables[name]["properties"]["zone"] = _build_any_of(zones)
    schema["properties"]["victory"]["items"] = _build_any_of(
        ("UnitCountCondition", "RangeCondition", "Goal")
    )
    tables["Goal"]["required"].remove("kind")
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema}


def _build_any_of(tables: tuple[str, ...]) -> dict[str, Any]:
    return {"anyOf": [{"$ref": f"#/$defs/{name}"} for name in tables]}


if __name__ == "__main__":
    text = json.dumps(build_editor_schema(), indent=1, ensure_ascii=False)
    Path("docs/scenario.schema.json").write_text(f"{text}\n", "utf-8")
