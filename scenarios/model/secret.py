"""Secrets, and the hash commitments that represent them until they are revealed."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256

from scenarios.model.state import Commitment, DecisionKind

MAX_POSTED_COMMITMENT_COUNT = 2  # more from one player's order are posted as one combined hash


def compute_digest(text: str) -> str:
    return sha256(text.encode()).hexdigest()


def combine_digests(digests: Iterable[str]) -> str:
    """Return one hash that commits to all of `digests`, in order."""
    return compute_digest("".join(digests))


@dataclass(frozen=True, slots=True)
class Secret:
    """A sealed value. `text` is stored exactly as hashed, so format changes cannot break it."""

    seat: int
    decision_kind: DecisionKind = field(metadata={"alias": "ask"})
    salt: str
    text: str

    @property
    def commitment(self) -> Commitment:
        return Commitment(self.seat, self.decision_kind, compute_digest(f"{self.salt}:{self.text}"))
