"""Load a tournament's unfinished matches, and propose a result for each."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.repository import MatchRepository
from bot.tournament.snapshot import TournamentSnapshot
from db.models import MatchRow, OrderRow
from db.models.repairs import JudgeCall, Proposal
from readmodels.match_info import MatchInfo
from render.text import format_duration
from scenarios.missions import victory
from scenarios.model.orders import SetResult
from scenarios.model.state import SEATS, Result, Ruling
from scenarios.model.view import View
from scenarios.serialization import storage

WAIT_TOLERANCE_SECONDS = 60  # waiting times that differ by less are equal
# A player has stalled if their waiting time exceeds the opponent's by this much, and is at least
# double.
STALLING_THRESHOLD_SECONDS = 48 * 3600


@dataclass(frozen=True, slots=True)
class ProposedResult:
    result: Result
    reason: str  # contains no names, so it may be stored


@dataclass(frozen=True, slots=True)
class TabletopReport:
    """A result from tabletop play that the other player has not confirmed."""

    reporter_seat: int
    winner_seat: int | None  # None for a draw


@dataclass(frozen=True, slots=True)
class UnfinishedMatch:
    """An unfinished match. All fields are public information."""

    match_info: MatchInfo
    waiting_seconds: tuple[float, ...]  # by seat: how long the current clock has run
    proposal: ProposedResult
    ends_at: float
    reports: tuple[TabletopReport, ...] = ()
    judge_called: bool = False  # also set by a disputed report
    lead: Lead | None = None

    @property
    def needs_review(self) -> bool:
        """Whether there is a report or judge call that an organizer must review before deciding."""
        return bool(self.reports) or self.judge_called

    @property
    def is_overdue(self) -> bool:
        return self.match_info.remaining_seconds <= 0


@dataclass(frozen=True, slots=True)
class Lead:
    """The seat that leads on the board by each measure, and each seat's remaining force."""

    by_scenario: int | None = None
    by_force: int | None = None
    remaining_force: tuple[float, ...] = ()


def compute_lead(view: View) -> Lead:
    if not view.state.turn:
        return Lead()
    team_by_side = view.state.team_by_side
    sides = (victory.find_scenario_leader(view), victory.find_stronger_side(view))
    by_scenario, by_force = (None if side is None else team_by_side[side] for side in sides)
    remaining_force = tuple(
        victory.compute_force_fraction(view, team_by_side.index(seat)) for seat in SEATS
    )
    return Lead(by_scenario, by_force, remaining_force)


def propose_result(
    waited_seconds: tuple[float, ...],
    active_seats: Collection[int],
    reports: Collection[TabletopReport] = (),
    lead: Lead | None = None,
) -> ProposedResult:
    """Return a proposed result for an unfinished match.

    In priority order, use: agreeing `reports`; which seats are in `active_seats`; `lead`, unless a
    player has stalled; and `waited_seconds`.
    """
    if len(winners := {report.winner_seat for report in reports}) == 1:
        reason = "that result was reported from a table, though not confirmed"
        winner = winners.pop()
        ruling = Ruling.DRAW if winner is None else Ruling.DECIDED
        return ProposedResult(Result(winner, ruling=ruling), reason)
    if not active_seats:
        return ProposedResult(
            Result(None, ruling=Ruling.DOUBLE_LOSS), "neither player gave an order"
        )
    if len(active_seats) == 1:
        return ProposedResult(
            Result(min(active_seats), ruling=Ruling.DECIDED), "the loser gave no order"
        )
    has_stalled = max(waited_seconds) - min(waited_seconds) >= STALLING_THRESHOLD_SECONDS and max(
        waited_seconds
    ) >= 2 * min(waited_seconds)
    if lead and not has_stalled:
        for seat, reason in (
            (lead.by_scenario, "the winner is ahead by the scenario's terms"),
            (lead.by_force, "the winner has more of their force left"),
        ):
            if seat is not None:
                return ProposedResult(Result(seat, ruling=Ruling.DECIDED), reason)
    if abs(waited_seconds[0] - waited_seconds[1]) < WAIT_TOLERANCE_SECONDS:
        return ProposedResult(Result(None, ruling=Ruling.DRAW), "both kept it waiting equally long")
    reason = (
        f"the loser kept it waiting longer: {format_duration(max(waited_seconds))} to "
        f"{format_duration(min(waited_seconds))}"
    )
    return ProposedResult(
        Result(waited_seconds.index(min(waited_seconds)), ruling=Ruling.DECIDED), reason
    )


async def load_unfinished_matches(
    session: AsyncSession, repository: MatchRepository, snapshot: TournamentSnapshot
) -> list[UnfinishedMatch]:
    match_ids = [
        pairing.match_id for pairing in snapshot.list_unfinished_pairings() if pairing.match_id
    ]
    rows = await session.scalars(
        select(MatchRow).where(MatchRow.id.in_(match_ids)).order_by(MatchRow.id)
    )
    # Exclude default orders, which are not the player's own, and secret plans, which must not leak.
    own_orders_query = select(OrderRow.match_id, OrderRow.seat).where(
        OrderRow.match_id.in_(match_ids),
        OrderRow.step.is_not(None),
        OrderRow.interaction_id.is_not(None),
    )
    active_seats = {
        (match_id, seat) for match_id, seat in await session.execute(own_orders_query.distinct())
    }
    calls_query = select(JudgeCall.match_id).where(
        JudgeCall.match_id.in_(match_ids), ~JudgeCall.withdrawn
    )
    called_match_ids, reports_by_match = (
        set(await session.scalars(calls_query)),
        await _load_tabletop_reports(session, match_ids),
    )
    now, unfinished_matches = repository.uptime_clock.get_time(), []
    for row in rows.unique():
        assert row.round
        match_info = repository.build_match_info(row)
        waited_seconds = tuple(seat_info.waited_seconds for seat_info in match_info.seats)
        reports = tuple(
            TabletopReport(seat, winner)
            for user_id, winner in reports_by_match[row.id]
            if (seat := match_info.find_seat(user_id)) is not None
        )
        lead = compute_lead((await repository.load_match(session, row)).get_view())
        unfinished_matches.append(
            UnfinishedMatch(
                match_info,
                tuple(
                    0 if player.since is None else max(0, now - player.since)
                    for player in row.players
                ),
                propose_result(
                    waited_seconds,
                    [seat for seat in SEATS if (row.id, seat) in active_seats],
                    reports,
                    lead,
                ),
                row.extended_to or row.round.ends_at,
                reports,
                row.id in called_match_ids,
                lead,
            )
        )
    return unfinished_matches


async def _load_tabletop_reports(
    session: AsyncSession, match_ids: list[int]
) -> dict[int, list[tuple[int, int | None]]]:
    """Return the unanswered reports of `match_ids` by match id, as (user id, winning seat)."""
    query = select(Proposal).where(Proposal.match_id.in_(match_ids), Proposal.reason.is_(None))
    reports_by_match = defaultdict(list)
    for proposal in await session.scalars(query):
        order = storage.load_order(proposal.order)
        assert isinstance(order, SetResult)
        reports_by_match[proposal.match_id].append((proposal.asker_id, order.result.winner))
    return reports_by_match
