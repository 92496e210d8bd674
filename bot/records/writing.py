"""Serialization of a match record as human-readable JSON."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bot.records.schema import (
    Json,
    MatchPart,
    MatchRecord,
    OpeningPart,
    OrderEntry,
    PlayersPart,
    assign_chain_hashes,
    find_final_result,
)

_MAX_INLINE_LENGTH = 90
# The nesting levels of each part that span several lines. An event or a design gets one line.
_EXPANSION_DEPTHS = {"orders": 3, "board": 5, "match": 1, "opening": 2}


@dataclass(frozen=True, slots=True)
class SerializedRecord:
    text: str
    digest: str
    nameless_digest: str


def serialize_record(
    match_number: int | None,
    names: Sequence[str],
    seed_hash: str,
    config_documents: tuple[str, Mapping[str, str]],
    orders: list[OrderEntry],
) -> SerializedRecord:
    """Build, hash and format a record.

    `config_documents` is the root hash and the documents by hash of a serialized `MatchConfig`.
    """
    root, documents = json.loads(config_documents[1][config_documents[0]]), config_documents[1]

    def load_document(key: str) -> Json:
        value: Json = json.loads(documents[key])["value"]
        return value

    record = MatchRecord(
        players=PlayersPart(names=list(names)),
        match=MatchPart(number=match_number, result=find_final_result(orders)),
        scenario=load_document(root.pop("scenario")),
        board=load_document(root.pop("board")),
        designs=[load_document(key) for key in root.pop("designs")],
        opening=OpeningPart(seed_hash=seed_hash, terms=root),
        orders=orders,
    )
    # Avoid copying the designs, of which a server may have a thousand.
    data: Json = record.model_dump(exclude={"designs"}) | {"designs": record.designs}
    assign_chain_hashes(data)
    parts = [
        f' "{key}": {_format_json(value, _EXPANSION_DEPTHS.get(key, 1), " ")}'
        for key, value in data.items()
    ]
    text = "{\n" + ",\n".join(parts) + "\n}\n"
    return SerializedRecord(text, data["players"]["hash"], data["match"]["hash"])


def _format_json(value: object, depth: int, indent: str) -> str:
    """Format `value` as JSON, expanding `depth` levels, with `type` and `name` keys first.

    The output is ASCII, so that any editor saves it unchanged.
    """
    if isinstance(value, dict):
        value = dict(sorted(value.items(), key=lambda item: item[0] not in ("type", "name")))
    if not (depth and isinstance(value, dict | list)):
        return json.dumps(value)
    brackets = "{}" if isinstance(value, dict) else "[]"
    pairs = value.items() if isinstance(value, dict) else ((None, element) for element in value)
    items = [
        ("" if key is None else f"{json.dumps(key)}: ")
        + _format_json(element, depth - 1, f"{indent} ")
        for key, element in pairs
    ]
    if sum(map(len, items)) <= _MAX_INLINE_LENGTH:
        return brackets[0] + ", ".join(items) + brackets[1]
    return (
        f"{brackets[0]}\n"
        + ",\n".join(f"{indent} {item}" for item in items)
        + f"\n{indent}{brackets[1]}"
    )
