"""A match participant: a Discord user or the computer."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Member:
    id: int | None  # None for the computer
    name: str
