"""The report that `batchall verify` prints for a record that passed its checks."""

from collections.abc import Iterator, Sequence
from itertools import groupby

from bot.records.audit import AuditResult
from bot.records.commitments import RecordMismatchError
from bot.records.schema import (
    OrderEntry,
    compute_chain_hash,
    find_final_result,
    format_order_location,
)
from readmodels.match_info import format_predecessor_name, format_team_names
from render.text import format_count
from rules.errors import InvalidDataError
from scenarios.model.secret import MAX_POSTED_COMMITMENT_COUNT, combine_digests
from scenarios.serialization.revision import find_revision
from scenarios.teams.seating import TEAMS

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")


def _list_earlier_endings(audit_result: AuditResult) -> list[tuple[int, str, str]]:
    """Return `(order number, digest, nameless digest)` for each non-final match ending."""
    record, endings = audit_result.record, []
    for entry in record.orders[:-1]:
        if result := find_final_result([entry]):
            nameless_digest = compute_chain_hash(
                entry.hash, {"number": record.match.number, "result": result}
            )
            endings.append(
                (
                    entry.number,
                    compute_chain_hash(nameless_digest, record.players.model_dump()),
                    nameless_digest,
                )
            )
    return endings


def check_digest(audit_result: AuditResult, posted_digest: str) -> str:
    """Return a sentence stating what `posted_digest` proves about the record.

    Raise `InvalidDataError` if it covers only an earlier ending, or `RecordMismatchError` if it
    matches nothing.
    """
    if posted_digest == audit_result.record.players.hash:
        return "It is the very record whose digest was posted."
    if posted_digest == audit_result.record.match.hash:
        return "It is the record whose digest was posted. That digest leaves the names out."
    for number, *digests in _list_earlier_endings(audit_result):
        if posted_digest in digests:
            raise InvalidDataError(
                f"That digest holds up to order {number}, where the match had a result. It cannot "
                "vouch for the repairs that follow: compare those with the thread, or give a "
                "later digest."
            )
    raise RecordMismatchError(
        "the digest",
        f"It is {audit_result.record.players.hash}, not the one given. If a player has had "
        "their name "
        "removed since, give the digest without names.",
    )


def format_findings(audit_result: AuditResult, posted_digest: str | None = None) -> list[str]:
    """Return the report's lines. Omit player names if `posted_digest` does not cover them."""
    names = audit_result.record.players.names
    if posted_digest == audit_result.record.match.hash:
        names = [f"the {ordinal} player" for ordinal in _ORDINALS[: len(names)]]
    return [
        _format_heading(audit_result, names),
        "",
        "Checked:",
        *(f"  {line}" for line in _list_completed_checks(audit_result)),
        *(["Not checked:"] if (unchecked_lines := _list_skipped_checks(audit_result)) else []),
        *(f"  {line}" for line in unchecked_lines),
        "",
        "To compare with the thread:",
        *(f"  {label:<14} {value}" for label, value in _list_posted_values(audit_result, names)),
    ]


def _format_heading(audit_result: AuditResult, names: Sequence[str]) -> str:
    match, teams = audit_result.record.match, audit_result.record.opening.terms.get("teams")
    names = format_team_names(names, teams if isinstance(teams, list) else TEAMS)
    title = "Self-play" if match.number is None else f"Match {match.number}"
    if match.result is None:
        outcome = "Still being played"
    elif not audit_result.is_fully_replayed:
        outcome = "Its result could not be checked"
    else:
        winner, ruling = match.result.get("winner"), match.result.get("ruling")
        outcome = f"Won by {names[winner == 1]}" if winner is not None else "No winner"
        outcome += f" (ruling: {ruling})" if ruling else ""
    return f"{title}: {audit_result.record.scenario.get('name')}, {' v '.join(names)}. {outcome}."


def _list_completed_checks(audit_result: AuditResult) -> list[str]:
    commitments, order_count = audit_result.commitments, len(audit_result.record.orders)
    revealed_segments = [
        segment for segment in commitments.seed_segments if segment.seed is not None
    ]
    lines = [
        f"the names, the result, the terms and {format_count(order_count, 'order')}, against "
        "their hashes",
        "that dice are numbered with no gap or repeat",
    ]
    if revealed_segments:
        lines.append(f"{format_count(len(revealed_segments), 'seed')}, against what was posted")
        lines.append(
            "every die, against its seed: "
            f"{sum(segment.dice_count for segment in revealed_segments)} in all"
        )
    lines.append(
        f"{format_count(len(commitments.opened), 'opened secret')}, against what was posted"
    )
    if audit_result.replayed_count:
        replayed = audit_result.record.orders[: audit_result.replayed_count]
        revisions = (find_revision(entry.rules) for entry in replayed)
        numbers = dict.fromkeys(str(revision.number) for revision in revisions if revision)
        lines.append(
            f"the events of {format_count(audit_result.replayed_count, 'order')}, by playing them "
            "again under "
            f"edition {' and then '.join(numbers)} of the rules"
        )
    return lines


def _list_skipped_checks(audit_result: AuditResult) -> list[str]:
    commitments, orders = audit_result.commitments, audit_result.record.orders
    if audit_result.record.match.result is None:
        sealed_count = len(commitments.sealed) - len(commitments.opened)
        dice_count = sum(
            segment.dice_count for segment in commitments.seed_segments if segment.seed is None
        )
        return [
            f"the dice, {dice_count} so far: their seed is shown at the end",
            *([f"{format_count(sealed_count, 'secret')} still sealed"] if sealed_count else []),
            "that the events follow from the orders, which are shown at the end",
        ]
    if audit_result.is_fully_replayed:
        return []
    first_entry = orders[audit_result.replayed_count]
    reason = (
        "It notes no edition of the rules, and the first settles it differently"
        if first_entry.rules is None
        else f'It notes edition "{first_entry.rules[:40]}" of the rules, which this '
        "version does not "
        "know. If the bot is newer, upgrade and check again"
    )
    return [
        "the events from "
        f"{format_order_location(first_entry.number, first_entry.turn, first_entry.phase)} "
        f"on. {reason}"
    ]


def _list_posted_values(audit_result: AuditResult, names: Sequence[str]) -> list[tuple[str, str]]:
    record, commitments = audit_result.record, audit_result.commitments
    rows = [("digest", record.players.hash), ("without names", record.match.hash)]
    rows += [
        (f"at order {number}", digest) for number, digest, _ in _list_earlier_endings(audit_result)
    ]
    for segment in commitments.seed_segments:
        rows.append(("seed's hash", segment.seed_hash))
        rows += [("seed", segment.seed)] if segment.seed is not None else []
        rows.append(("entropy", ":".join(entropy or "(not ready)" for entropy in segment.entropy)))
    replaced = [
        (entry.number, event.get("seat"))
        for entry in record.orders
        for event in entry.events
        if event["type"] == "PlayerReplaced"
    ]
    for commitment, entry in commitments.sealed.items():
        owner_name = dict(enumerate(names)).get(commitment.seat, "nobody")
        if any(number > entry.number and seat == commitment.seat for number, seat in replaced):
            owner_name = format_predecessor_name(owner_name)
        status_suffix = "" if commitment in commitments.opened else ", still sealed"
        rows.append(
            (
                f"turn {entry.turn}",
                f"{commitment.digest}  {commitment.decision_kind}, {owner_name}{status_suffix}",
            )
        )
    return [*rows, *_iter_combined_commitments(record.orders)]


def _iter_combined_commitments(entries: Sequence[OrderEntry]) -> Iterator[tuple[str, str]]:
    """Yield the combined hash that the thread shows for each long run of commitments."""
    for entry in entries:
        seals = (event.get("seal", {}) for event in entry.events)
        for (_, decision_kind), run in groupby(
            seals, lambda seal: (seal.get("seat"), seal.get("ask"))
        ):
            if (
                decision_kind
                and len(digests := [seal["digest"] for seal in run]) > MAX_POSTED_COMMITMENT_COUNT
            ):
                combined = (
                    f"{combine_digests(digests)}  {decision_kind}, {len(digests)} hashes as one"
                )
                yield f"turn {entry.turn}", combined
