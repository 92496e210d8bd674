"""Reserves in a round: freezing at pairing, adding to match configs, and recording usage."""

from collections import Counter
from dataclasses import replace

from sqlalchemy import ColumnElement, insert, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.repository import MatchRepository
from bot.reserves.inventory import ConsumptionRule, load_inventories
from db import matches
from db.models import Entrant, MatchRow, Player, Round
from db.models.reserves import FrozenReserveEntryRow, ReserveEntryRow
from rules.notation import normalize_name
from scenarios.definition.match_config import MatchConfig
from scenarios.files.safe_names import add_reserve_suffix, strip_reserve_suffix
from scenarios.model.match import Match
from scenarios.model.state import SEATS, Phase, Ruling
from scenarios.serialization import storage


def _build_frozen_filters(round_id: object) -> tuple[ColumnElement[bool], ...]:
    return (
        FrozenReserveEntryRow.round_id == round_id,
        FrozenReserveEntryRow.holding_id == ReserveEntryRow.id,
        ReserveEntryRow.entrant_id == Entrant.id,
    )


async def freeze_reserves(
    session: AsyncSession, repository: MatchRepository, round_: Round
) -> None:
    frozen_query = select(FrozenReserveEntryRow.copies).filter_by(round_id=round_.id).limit(1)
    if round_.tournament_id is None or await session.scalar(frozen_query):
        return
    await _record_unfinished_usage(session, repository, round_.tournament_id)
    frozen_rows = [
        {
            "holding_id": entry.id,
            "copies": entry.fieldable_copies,
            "used_up": inventory.settings.used_up,
        }
        for inventory in await load_inventories(session, round_.tournament_id)
        for entry in inventory.entries
        if entry.fieldable_copies
    ]
    if frozen_rows:
        await session.execute(insert(FrozenReserveEntryRow).values(round_id=round_.id), frozen_rows)


async def _record_unfinished_usage(
    session: AsyncSession, repository: MatchRepository, tournament_id: int
) -> None:
    """Record the Reserves usage so far in the unfinished matches of `tournament_id`.

    A round may be paired on provisional results, and must exclude copies that are already used.
    """
    consumable_query = select(Player.match_id).where(
        Player.match_id == MatchRow.id,
        Player.user_id == Entrant.user_id,
        *_build_frozen_filters(MatchRow.round_id),
        FrozenReserveEntryRow.used_up != ConsumptionRule.NEVER,
    )
    in_tournament = MatchRow.round_id.in_(select(Round.id).filter_by(tournament_id=tournament_id))
    query = select(MatchRow).where(
        in_tournament, MatchRow.phase != Phase.OVER, consumable_query.exists()
    )
    for row in (await session.scalars(query)).unique().all():
        await record_usage(session, row, await repository.load_match(session, row))


async def add_reserves_to_config(
    session: AsyncSession, config: MatchConfig, round_id: int, user_ids: tuple[int, int]
) -> MatchConfig:
    reserves: tuple[dict[str, int], dict[str, int]] = {}, {}
    if not any(side.uses_reserves for side in config.scenario.sides):
        return replace(config, reserves=reserves)
    query = select(Entrant.user_id, ReserveEntryRow.body, FrozenReserveEntryRow.copies).order_by(
        ReserveEntryRow.id
    )
    query = query.where(*_build_frozen_filters(round_id), Entrant.user_id.in_(user_ids))
    frozen = [
        (user_ids.index(user_id), storage.load_design(body), copies)
        for user_id, body, copies in await session.execute(query)
    ]
    designs = dict(config.designs)
    # A match indexes designs by name, so a duplicate name gets its seat number as a suffix.
    names = [*designs, *(design.name for _, design, _ in frozen)] if frozen else []
    name_counts = Counter(map(normalize_name, names))
    for seat, design, copies in frozen:
        name, suffix = design.name, seat + 1
        while name_counts[normalize_name(name)] > (name == design.name):
            name, suffix = add_reserve_suffix(design.name, suffix), suffix + len(SEATS)
        designs[name], reserves[seat][name] = replace(design, name=name), copies
    return replace(config, designs=designs, reserves=reserves)


async def record_usage(session: AsyncSession, row: MatchRow, match: Match) -> None:
    """Record the Reserves that `match` has used. Idempotent: a changed result is recounted."""
    state = match.state
    is_void = state.result is not None and state.result.ruling is Ruling.VOID
    for seat, seat_reserves in enumerate(match.config.reserves or ()):
        names = {strip_reserve_suffix(name): name for name in seat_reserves if seat_reserves[name]}
        if not names:
            continue
        force = (
            []
            if is_void
            else [mech for mech in state.mechs if state.team_by_side[mech.side] == seat]
        )
        owner_filters = (
            Entrant.user_id == row.players[seat].user_id,
            ReserveEntryRow.name.in_(names),
        )
        query = select(FrozenReserveEntryRow, ReserveEntryRow.name).where(
            *_build_frozen_filters(row.round_id), *owner_filters
        )
        for frozen_row, name in await session.execute(query):
            fielded = [mech for mech in force if mech.design.name == names[name]]
            destroyed_count = sum(mech.destroyed for mech in fielded)
            counts = {
                ConsumptionRule.FIELDED: len(fielded),
                ConsumptionRule.DESTROYED: destroyed_count,
            }
            frozen_row.used = counts.get(ConsumptionRule(frozen_row.used_up), 0)


async def clear_seat_reserves(
    session: AsyncSession, row: MatchRow, match: Match, seat: int
) -> None:
    """Set the deployable Reserves of `seat` to zero, before its player is replaced."""
    if not (match.config.reserves and match.config.reserves[seat]):
        return
    await record_usage(session, row, match)
    # Retain the names, or their designs would be treated as Standard Designs.
    first, second = (
        dict.fromkeys(seat_reserves, 0) if owner_seat == seat else seat_reserves
        for owner_seat, seat_reserves in enumerate(match.config.reserves)
    )
    root_hash, documents = storage.dump_config(replace(match.config, reserves=(first, second)))
    await matches.save_documents(session, documents)
    row.config_hash = root_hash


async def load_consumption_rule(session: AsyncSession, match_id: int) -> ConsumptionRule:
    """Return the `ConsumptionRule` frozen for the round of `match_id`."""
    query = select(FrozenReserveEntryRow.used_up).where(
        FrozenReserveEntryRow.round_id == MatchRow.round_id
    )
    rule = await session.scalar(query.where(MatchRow.id == match_id).limit(1))
    return ConsumptionRule(rule or ConsumptionRule.NEVER)
