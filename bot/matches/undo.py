"""Undo of a player's last order or plan, which may require an opponent's consent."""

from enum import StrEnum

from bot.matches.last_order import LastOrder, find_last_order, find_last_plan
from bot.matches.referee import LockedMatch, Referee
from bot.matches.repository import load_order_events
from bot.matches.requests import UNDO, create_request, get_active_seat, list_responder_seats
from bot.timing import clocks
from db import matches
from db.models import OrderRow
from readmodels.match_info import PlayerView
from render.undo import (
    ApprovalReason,
    UndoOutcome,
    UndoResult,
    describe_cancelled_plan,
    format_order,
)
from rules.errors import UserError
from scenarios.engine import match_engine
from scenarios.engine.match_engine import Outcome
from scenarios.model.events import SecretOpened
from scenarios.model.state import PublicState
from scenarios.model.time_limits import TimeoutPolicy


class UndoTarget(StrEnum):
    """What a player explicitly asks to undo."""

    ORDER = "order"
    PLAN = "plan"


class UndoService:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db = referee, referee.db

    async def undo_without_prompt(
        self, match_id: int, user_id: int, expected_state: PublicState | None = None
    ) -> bool:
        """Call `undo_last_action`, choosing the order if the target is ambiguous.

        Return False if an opponent must agree first.
        """
        undo = await self.undo_last_action(match_id, user_id, expected_state)
        if undo.result is UndoResult.AMBIGUOUS:
            undo = await self.undo_last_action(match_id, user_id, expected_state, UndoTarget.ORDER)
        return undo.result is not UndoResult.ASKED

    async def undo_last_action(
        self,
        match_id: int,
        user_id: int,
        expected_state: PublicState | None = None,
        target: UndoTarget | None = None,
    ) -> UndoOutcome:
        """Undo the last order or plan of `user_id`, or request consent to do so.

        Raise `UserError` if the state is not `expected_state`, so that two concurrent requests
        undo only one action.
        """
        async with self._referee.lock_match(match_id) as locked_match:
            seat = get_active_seat(locked_match, user_id)
            if expected_state not in (None, locked_match.match.state):
                raise UserError("The match has just changed. Look, and /undo again if need be.")
            rows, view = (
                await self._load_order_rows(locked_match),
                locked_match.match.get_view(seat),
            )
            plan = None if target is UndoTarget.ORDER else find_last_plan(rows, seat, view.plans)
            if plan is None and target is UndoTarget.PLAN:
                raise UserError("You have no plan to cancel.")
            if plan is None:
                return await self._undo_order(locked_match, rows, seat)
            number, cancellation = plan
            last_order = (
                None
                if target is UndoTarget.PLAN
                else await self._find_undoable_order(locked_match, rows, seat)
            )
            if last_order and last_order.row.number >= number:
                return await self._undo_order(locked_match, rows, seat)
            plan_text = describe_cancelled_plan(view, cancellation)
            if last_order and view.decision and view.decision.answered and all(view.state.entropy):
                # The sealed order can still be changed, so it is also a likely target.
                order_text = format_order(
                    self._build_public_view(locked_match), seat, last_order.undone_events
                )
                return UndoOutcome(UndoResult.AMBIGUOUS, order_text, plan_text)
            await self._referee.play_order(locked_match, seat, cancellation)
            return UndoOutcome(UndoResult.CANCELLED, plan_text=plan_text)

    async def _undo_order(
        self, locked_match: LockedMatch, rows: list[OrderRow], seat: int
    ) -> UndoOutcome:
        last_order = await self._get_last_order(locked_match, rows, seat)
        # Computed first, so that consent is never requested for an impossible undo.
        outcome = _rewind_match(locked_match, last_order, seat)
        description = format_order(
            self._build_public_view(locked_match), seat, last_order.undone_events
        )
        remaining_seconds = self._compute_time_after_undo(
            locked_match, last_order, seat, is_agreed=False
        )
        if list_responder_seats(self._referee, locked_match, seat):  # the computer always agrees
            consequences = _list_consequences(locked_match, rows, last_order, seat)
            if (
                remaining_seconds < clocks.MIN_REORDER_SECONDS
                and locked_match.row.options.when_late != TimeoutPolicy.REMIND
            ):
                consequences.append(ApprovalReason.TIME)
            if consequences:
                token = await create_request(self._referee, locked_match, seat, UNDO)
                return UndoOutcome(
                    UndoResult.ASKED, description, approval_reasons=consequences, token=token
                )
        await self._referee.commit_order(
            locked_match,
            _create_undo_row(last_order, seat, remaining_seconds),
            outcome,
            present_seat=seat,
        )
        return UndoOutcome(UndoResult.DONE, description)

    async def apply_agreed_undo(self, locked_match: LockedMatch, seat: int) -> None:
        """Undo the last order of `seat`, whose request has been accepted."""
        rows = await self._load_order_rows(locked_match)
        last_order = await self._get_last_order(locked_match, rows, seat)
        remaining_seconds = self._compute_time_after_undo(
            locked_match, last_order, seat, is_agreed=True
        )
        await self._referee.commit_order(
            locked_match,
            _create_undo_row(last_order, seat, remaining_seconds),
            _rewind_match(locked_match, last_order, seat),
        )

    async def describe_undo(self, locked_match: LockedMatch, seat: int) -> UndoOutcome | None:
        """Return the public description of an undo by `seat`, or None if none is possible."""
        rows = await self._load_order_rows(locked_match)
        last_order = await self._find_undoable_order(locked_match, rows, seat)
        if last_order is None:
            return None
        events = last_order.undone_events
        description = format_order(self._build_public_view(locked_match), seat, events)
        return UndoOutcome(UndoResult.ASKED, description, discarded_events=events)

    async def _load_order_rows(self, locked_match: LockedMatch) -> list[OrderRow]:
        async with self._db.read() as session:
            return await matches.list_orders(session, locked_match.row.id)

    async def _get_last_order(
        self, locked_match: LockedMatch, rows: list[OrderRow], seat: int
    ) -> LastOrder:
        async with self._db.read() as session:
            last_order = await find_last_order(
                self._referee.match_repository, session, locked_match.row, rows, seat
            )
        if last_order is None:
            raise UserError("You have no order to take back.")
        return last_order

    async def _find_undoable_order(
        self, locked_match: LockedMatch, rows: list[OrderRow], seat: int
    ) -> LastOrder | None:
        """Return the last order of `seat` if it can be undone, otherwise None."""
        try:
            last_order = await self._get_last_order(locked_match, rows, seat)
        except UserError:
            return None
        return last_order if all(last_order.earlier_match.state.entropy) else None

    def _build_public_view(self, locked_match: LockedMatch) -> PlayerView:
        return PlayerView(
            self._referee.match_repository.build_match_info(locked_match.row),
            locked_match.match.get_view(),
        )

    def _compute_time_after_undo(
        self, locked_match: LockedMatch, last_order: LastOrder, seat: int, is_agreed: bool
    ) -> float:
        seconds_at_order = last_order.row.time_left if last_order.row.seat == seat else None
        now = self._referee.uptime_clock.get_time()
        return clocks.compute_seconds_after_undo(
            locked_match.row, locked_match.row.players[seat], now, seconds_at_order, is_agreed
        )


def _list_consequences(
    locked_match: LockedMatch, rows: list[OrderRow], last_order: LastOrder, seat: int
) -> list[ApprovalReason]:
    """Return the public consequences of `last_order`, including any undone since."""
    later_rows = [row for row in rows[last_order.row.number + 1 :] if row.step is not None]
    events = [
        *load_order_events([last_order.row])[1 + (last_order.retained_event_count or 0) :],
        *load_order_events(later_rows),
    ]
    consequences = []
    if locked_match.match.state.counters.dice != last_order.earlier_match.state.counters.dice:
        consequences.append(ApprovalReason.DICE)
    if any(isinstance(event, SecretOpened) for event in events):
        consequences.append(ApprovalReason.SECRET)
    # Without dice or secrets, only an opponent's plan can have made a later order binding.
    is_answered = last_order.is_answered or (
        not consequences and any(row.binding for row in later_rows)
    )
    if not consequences and _has_tested_opposing_secret(locked_match, last_order, seat):
        consequences.append(ApprovalReason.SECRET_TESTED)
    if is_answered or any(row.seat != seat for row in later_rows):
        consequences.append(
            ApprovalReason.OTHERS
            if locked_match.match.config.has_teams
            else ApprovalReason.OPPONENT
        )
    return consequences


def _has_tested_opposing_secret(
    locked_match: LockedMatch, last_order: LastOrder, seat: int
) -> bool:
    """A test that found nothing has still shown where the secret is not."""
    opposing_team = 1 - locked_match.match.config.teams[seat]
    now, then = (
        match.state.counters.secret_tests
        for match in (locked_match.match, last_order.earlier_match)
    )
    return now[opposing_team] != then[opposing_team]


def _rewind_match(locked_match: LockedMatch, last_order: LastOrder, seat: int) -> Outcome:
    return match_engine.rewind_match(
        locked_match.match,
        last_order.earlier_match,
        seat,
        retained_event_count=last_order.retained_event_count,
    )


def _create_undo_row(last_order: LastOrder, seat: int, remaining_seconds: float) -> OrderRow:
    return OrderRow(
        seat=seat, restores=last_order.restores, binding=False, time_left=remaining_seconds
    )
