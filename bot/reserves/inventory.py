"""A player's Reserves inventory: remaining copies of each design, and allowance usage."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from sqlalchemy import func, select
from sqlalchemy.ext.asyncio import AsyncSession

from db.models import Entrant
from db.models.reserves import FrozenReserveEntryRow, ReserveEntryRow, ReserveSettings
from rules.equipment.levels import RulesLevel
from scenarios.serialization.codec import parse_data


class ConsumptionRule(StrEnum):
    NEVER = "never"
    FIELDED = "when fielded"
    DESTROYED = "when destroyed"


@dataclass(frozen=True, slots=True)
class ReserveRules:
    copies: int = 4  # the allowance for the entire tournament
    tons: int = 0  # the allowance's total tonnage; 0 means no limit
    approval: bool = False
    used_up: ConsumptionRule = ConsumptionRule.NEVER
    level: dict[str, Any] | None = None  # a serialized `RulesLevel`

    @property
    def rules_level(self) -> RulesLevel:
        return parse_data(RulesLevel, self.level or {})


@dataclass(frozen=True, slots=True)
class ReserveEntry:
    """One design in an entrant's Reserves, with its copy counts."""

    id: int
    name: str
    tons: int
    copies: int
    granted_copies: int
    requested_copies: int
    removed: bool
    approved: bool  # also True if no approval is required
    used_copies: int
    excess_copies: int = 0  # copies that exceed the allowance

    @property
    def spent_copies(self) -> int:
        """Copies permanently charged to the allowance. Granted copies are consumed first."""
        return max(0, self.used_copies - self.granted_copies)

    @property
    def charged_copies(self) -> int:
        return max(self.copies, self.spent_copies)

    @property
    def remaining_copies(self) -> int:
        return 0 if self.removed else max(0, self.copies + self.granted_copies - self.used_copies)

    @property
    def fieldable_copies(self) -> int:
        return self.remaining_copies - self.excess_copies if self.approved else 0

    @property
    def is_pending(self) -> bool:
        return bool(self.requested_copies or (self.remaining_copies and not self.approved))


def compute_allowance_usage(entries: Iterable[ReserveEntry]) -> tuple[int, int]:
    """Return the copies and tons that `entries` charge to the allowance, less excess copies."""
    usages = [(entry.charged_copies - entry.excess_copies, entry.tons) for entry in entries]
    return sum(count for count, _ in usages), sum(count * tons for count, tons in usages)


def is_within_allowance(settings: ReserveRules, entries: Iterable[ReserveEntry]) -> bool:
    copies, tons = compute_allowance_usage(entries)
    return copies <= settings.copies and not 0 < settings.tons < tons


def _mark_excess_copies(
    settings: ReserveRules, entries: Sequence[ReserveEntry]
) -> tuple[ReserveEntry, ...]:
    """Return `entries` with excess copies counted in `over`, newest first, to fit the allowance.

    An excess arises when the allowance is reduced or a late result consumes it.
    """
    marked = list(entries)
    for index, entry in reversed(list(enumerate(entries))):
        while marked[
            index
        ].excess_copies < entry.charged_copies - entry.spent_copies and not is_within_allowance(
            settings, marked
        ):
            marked[index] = replace(entry, excess_copies=marked[index].excess_copies + 1)
    return tuple(marked)


@dataclass(frozen=True, slots=True)
class ReserveInventory:
    """One entrant's Reserves."""

    entrant: Entrant
    settings: ReserveRules
    entries: tuple[ReserveEntry, ...]  # oldest first, including removed entries

    @property
    def active_entries(self) -> list[ReserveEntry]:
        return [entry for entry in self.entries if not entry.removed]

    @property
    def allowance_usage(self) -> tuple[int, int]:
        """The charged copies and tons, including those that exceed the allowance."""
        return compute_allowance_usage(replace(entry, excess_copies=0) for entry in self.entries)

    def find_entry(self, entry_id: int) -> ReserveEntry | None:
        return next((entry for entry in self.active_entries if entry.id == entry_id), None)


async def load_rules(session: AsyncSession, tournament_id: int) -> ReserveRules:
    row = await session.get(ReserveSettings, tournament_id)
    return (
        ReserveRules(row.copies, row.tons, row.approval, ConsumptionRule(row.used_up), row.level)
        if row
        else ReserveRules()
    )


async def load_inventory(session: AsyncSession, entrant: Entrant) -> ReserveInventory:
    inventories = await load_inventories(session, entrant.tournament_id, entrant.id)
    return (
        inventories[0]
        if inventories
        else ReserveInventory(entrant, await load_rules(session, entrant.tournament_id), ())
    )


async def load_inventories(
    session: AsyncSession, tournament_id: int, entrant_id: int | None = None
) -> list[ReserveInventory]:
    """Return the inventory of every entrant who has entries, or only that of `entrant_id`."""
    settings = await load_rules(session, tournament_id)
    used_query = select(func.sum(FrozenReserveEntryRow.used)).where(
        FrozenReserveEntryRow.holding_id == ReserveEntryRow.id
    )
    query = (
        select(Entrant, ReserveEntryRow, used_query.scalar_subquery())
        .join(ReserveEntryRow)
        .order_by(ReserveEntryRow.id)
    )
    query = query.where(Entrant.tournament_id == tournament_id)
    if entrant_id is not None:
        query = query.where(Entrant.id == entrant_id)
    entries: dict[Entrant, list[ReserveEntry]] = {}
    for entrant, row, used_copies in await session.execute(query):
        approved = row.approved or not settings.approval
        columns = (
            row.id,
            row.name,
            row.tons,
            row.copies,
            row.granted,
            row.asked,
            row.removed,
        )
        entries.setdefault(entrant, []).append(ReserveEntry(*columns, approved, used_copies or 0))
    return [
        ReserveInventory(entrant, settings, _mark_excess_copies(settings, entries[entrant]))
        for entrant in entries
    ]
