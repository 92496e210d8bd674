"""Full verification of a match record."""

from dataclasses import dataclass

from bot.records.commitments import CommitmentVerifier, RecordMismatchError
from bot.records.reading import validate_record
from bot.records.replay import replay_record
from bot.records.schema import (
    Json,
    MatchRecord,
    compute_chain_hash,
    find_final_result,
    iter_chain_parts,
)


@dataclass(frozen=True, slots=True)
class AuditResult:
    record: MatchRecord
    commitments: CommitmentVerifier
    replayed_count: int  # of orders

    @property
    def is_fully_replayed(self) -> bool:
        """Whether the match is over and every order was replayed, as proof requires."""
        return self.record.match.result is not None and self.replayed_count == len(
            self.record.orders
        )


def audit_record(data: Json) -> AuditResult:
    """Verify the record `data`, or raise `RecordMismatchError`.

    The hash chain detects any edit. The other checks detect an edit whose hashes were recomputed,
    as an export would do after a change in the bot's database.
    """
    record = validate_record(data)
    if not isinstance(record, MatchRecord):
        raise RecordMismatchError(*record)
    _check_chain(data)
    commitments = CommitmentVerifier(record)
    seeds = [segment.seed for segment in commitments.seed_segments if segment.seed is not None]
    is_over = len(seeds) == len(commitments.seed_segments)
    result = record.match.result
    if result != find_final_result(record.orders) or is_over != (result is not None):
        raise RecordMismatchError("the result", "It is not the one that the orders led to.")
    return AuditResult(record, commitments, replay_record(record, seeds) if is_over else 0)


def _check_chain(data: Json) -> None:
    previous_hash = ""
    for location, part in iter_chain_parts(data):
        previous_hash = compute_chain_hash(previous_hash, part)
        if part.get("hash") != previous_hash:
            reason = (
                "It does not fit its hash: it was changed or moved, or what came before is gone."
            )
            raise RecordMismatchError(location, reason)
