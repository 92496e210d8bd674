"""Upgrade stored JSON to the current format, one version at a time.

A new field with a default needs no upgrade. For any other change to `schema.json`, add a function
to `UPGRADES`. It receives every kind of stored document, and distinguishes them by their keys.

A new format version changes the hash of every design and config, and so custom designs' names.
Snapshots are never hashed, so a change to them alone belongs in `upgrade_snapshot`.
"""

from collections.abc import Callable
from typing import Any

from rules.errors import InvalidDataError

Json = dict[str, Any]

# The first function upgrades format 1 to format 2, and so on.
UPGRADES: list[Callable[[Json], Json]] = []
FORMAT_VERSION = 1 + len(UPGRADES)


def upgrade_document(data: Json) -> Json:
    if data["format"] > 1 + len(UPGRADES):
        raise InvalidDataError(f"This was stored by a newer Batchall, in format {data['format']}.")
    for upgrade in UPGRADES[data["format"] - 1 :]:
        data = upgrade(data) | {"format": data["format"] + 1}
    return data


def upgrade_snapshot(data: Json) -> Json:
    """Return the snapshot `data` with each special rule's top-level keys moved to its own state."""
    if "smoke_placed" not in data["state"]:
        return data
    state = dict(data["state"])
    # With the top-level keys, a match with smoke had no other sight blocks.
    is_placed = state.pop("smoke_placed")
    clouds = [block["hex"] for block in state["screens"]] if is_placed else []
    state["smoke"] = {"is_placed": is_placed, "clouds": clouds}
    state["cooling_faults"] = {"revealed_tags": state.pop("faulted")}
    state["possession"] = {"tag": state.pop("possessed"), "turn": state.pop("possessed_on")}
    return data | {"state": state}
