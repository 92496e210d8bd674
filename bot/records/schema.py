"""The record format and its hash chain. See docs/dice.md.

Orders, events and the configuration are copied as stored, never through the current classes, so
that a later version exports a match with the same digest.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from render.match_text import format_turn_and_phase
from scenarios.model.secret import compute_digest
from scenarios.model.state import Phase
from scenarios.serialization.codec import dump_canonical_json
from scenarios.teams.seating import MAX_TEAM_SIZE

RECORD_FORMAT = 2

Json = dict[str, Any]


class _HashedPart(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)
    hash: str = ""


class OrderEntry(_HashedPart):
    """An order and its events."""

    number: int
    turn: int  # in which it was given
    phase: str
    seat: int | None
    time: str | None = None
    rules: str | None  # the rules revision that resolved it
    order: Json | None  # None for a rewind, and for every entry while the match is live
    restores: int | None = None  # the order whose position a rewind restored
    events: list[Json] = Field(fail_fast=True)


class PlayersPart(_HashedPart):
    names: list[str] = Field(min_length=2, max_length=2 * MAX_TEAM_SIZE, fail_fast=True)  # by seat


class MatchPart(_HashedPart):
    number: int | None  # None in self-play
    result: Json | None


class OpeningPart(_HashedPart):
    seed_hash: str
    terms: Json  # the configuration without scenario, board and designs


class MatchRecord(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)
    format: int = RECORD_FORMAT
    players: PlayersPart
    match: MatchPart
    opening: OpeningPart
    orders: list[OrderEntry] = Field(fail_fast=True)
    scenario: Json
    board: Json
    designs: list[Json] = Field(fail_fast=True)


def format_order_location(number: int, turn: object, phase: object) -> str:
    """Return the label of order `number` for error messages.

    >>> format_order_location(7, 2, "movement")
    'order 7 (Turn 2 · Movement)'
    """
    if isinstance(turn, int) and isinstance(phase, str) and phase in list(Phase):
        return f"order {number} ({format_turn_and_phase(turn, Phase(phase))})"
    return f"order {number}"


def iter_chain_parts(data: Json) -> Iterator[tuple[str, Json]]:
    """Yield `(label, part)` for each part of the record `data`, in hash chain order."""
    yield "the opening", data["opening"]
    yield "the scenario", data["scenario"]
    yield "the board", data["board"]
    for design in data["designs"]:
        yield f"the design {design.get('name')}", design
    for number, entry in enumerate(data["orders"], 1):
        yield format_order_location(number, entry.get("turn"), entry.get("phase")), entry
    yield "the match's number and result", data["match"]
    # Last, so that the previous hash remains valid after a player's name is erased.
    yield "the players' names", data["players"]


def strip_hash(part: Json) -> Json:
    return {key: value for key, value in part.items() if key != "hash"}


def compute_chain_hash(previous_hash: str, part: Json) -> str:
    return compute_digest(previous_hash + dump_canonical_json(strip_hash(part)))


def assign_chain_hashes(data: Json) -> None:
    """Set the `hash` of each part of `data`. Each hash also covers all previous parts."""
    previous_hash = ""
    for _, part in iter_chain_parts(data):
        part.pop("hash", None)
        previous_hash = part["hash"] = compute_chain_hash(previous_hash, part)


def find_final_result(orders: Sequence[OrderEntry]) -> Json | None:
    """Return the result in effect after `orders`, or None if the match is not over."""
    result = None
    for event in (event for entry in orders for event in entry.events):
        if event["type"] in ("MatchEnded", "ResultCorrected", "Reopened"):
            result = event.get("result")
    return result
