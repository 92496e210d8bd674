"""Team match operations: acting as a teammate's proxy, and taking over from a leaver."""

from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.exits import create_concession, list_heirs
from bot.matches.referee import LockedMatch, Referee
from db.outbox import PostKind, enqueue_post
from readmodels.match_info import MatchInfo
from render.text import format_count
from rules.errors import UserError
from scenarios.engine import match_engine
from scenarios.engine.legality import check_playing
from scenarios.model.orders import Concede, Leave
from scenarios.model.view import View


def create_exit_order(match_info: MatchInfo, seat: int) -> Leave | Concede:
    """Return the order for a `seat` that forfeits or is erased: a concession if no heir."""
    heirs = list_heirs(match_info, seat)
    return Leave(heirs[0]) if heirs else create_concession(match_info, seat)


def find_seats_without_mechs(view: View) -> set[int]:
    """Return the seats that command no surviving 'Mech in a team match that has begun."""
    if not (view.config.has_teams and view.state.turn):
        return set()
    return set(range(len(view.config.teams))) - set(
        map(view.seating.get_commander, view.battlefield.survivors)
    )


def is_late(match_info: MatchInfo, seat: int) -> bool:
    return match_info.seats[seat].overdue or match_info.seats[seat].is_absent


async def set_proxy_seat(
    referee: Referee, match_id: int, user_id: int, absent_seat: int, proxy_seat: int | None
) -> None:
    """Set the proxy of `absent_seat` to `proxy_seat`, or clear it if that is None.

    A player may name their own proxy, and a teammate may volunteer for a late player. Either of the
    two may clear it.
    """
    async with referee.lock_match(match_id) as locked_match:
        row, match_info, seat = (
            locked_match.row,
            referee.match_repository.build_match_info(locked_match.row),
            locked_match.find_seat(user_id),
        )
        check_playing(locked_match.match.get_view(seat))
        assert seat is not None
        human_seats, name = (
            match_info.list_human_seats(match_info.teams[seat]),
            match_info.seats[absent_seat].name,
        )
        if (
            absent_seat not in human_seats
            or proxy_seat not in (None, *human_seats)
            or absent_seat == proxy_seat
        ):
            raise UserError("Only a teammate who is still playing can stand in.")
        is_declining = proxy_seat is None and match_info.seats[absent_seat].proxy_seat == seat
        if seat != absent_seat and proxy_seat is None and not is_declining:
            raise UserError(f"You do not stand in for {name}.")
        if seat != absent_seat and not (
            is_declining or (seat == proxy_seat and is_late(match_info, absent_seat))
        ):
            raise UserError(f"{name} is not late, and has not asked you to stand in.")
        async with referee.open_transaction(locked_match) as session:
            row.players[absent_seat].proxy_seat = proxy_seat
            if proxy_seat is not None:
                text = (
                    f"🤝 {match_info.seats[proxy_seat].name} stands in for {name}, until "
                    f"{name} next "
                    "gives an order. Either can end that, under Team."
                )
                ping_seat = proxy_seat if seat == absent_seat else absent_seat
                enqueue_post(
                    session,
                    PostKind.NOTE,
                    row.thread_id,
                    row.id,
                    text=text,
                    ping=[ping_seat],
                    team=True,
                )
            elif is_declining:
                text = f"🤝 {match_info.seats[seat].name} will not stand in for you."
                enqueue_post(
                    session,
                    PostKind.NOTE,
                    row.thread_id,
                    row.id,
                    text=text,
                    ping=[absent_seat],
                    team=True,
                )


async def play_forfeit(referee: Referee, locked_match: LockedMatch, seat: int) -> None:
    """Play the forfeit of `seat`. If the match continues, enqueue a note and a DM.

    If the match ends, its summary gives the reason.
    """
    row, match_info = locked_match.row, referee.match_repository.build_match_info(locked_match.row)
    order, player = create_exit_order(match_info, seat), row.players[seat]
    if not isinstance(order, Leave):
        await referee.play_order(locked_match, seat, order)
        return
    text = (
        "⏰ Your time ran out, and you forfeit at "
        f"{format_count(row.options.misses_allowed, 'miss')}. You have "
        f"left the match, and {match_info.seats[order.heir].name} takes over your 'Mechs."
    )
    text += " Your team's result still counts for your rating." if row.rated else ""

    async def enqueue_direct_message(session: AsyncSession) -> None:
        assert player.user_id
        enqueue_post(
            session, PostKind.NOTICE, player.user_id, row.id, row.latest, direct=True, text=text
        )

    outcome = match_engine.apply_order(locked_match.match, seat, order)
    order_row = referee.create_order_row(seat, order, outcome)
    await referee.commit_order(
        locked_match, order_row, outcome, note=text, before_hook=enqueue_direct_message
    )
