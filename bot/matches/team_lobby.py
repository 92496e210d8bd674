"""Team challenges: joining a team and starting the match."""

from dataclasses import replace

from sqlalchemy import delete, select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.matches.lobby import Lobby, check_challenge_open, create_match_row
from bot.matches.referee import Referee
from bot.matches.seat_assignment import assign_seats, fill_with_computers
from bot.member import Member
from db.models import Challenge
from db.models.matches import ChallengeSeat
from rules.errors import UserError


async def _load_rosters(session: AsyncSession, challenge: Challenge) -> list[list[Member]]:
    teams = [[Member(challenge.challenger_id, challenge.challenger_name)], []]
    query = select(ChallengeSeat).filter_by(challenge_id=challenge.id).order_by(ChallengeSeat.id)
    for seat in await session.scalars(query):
        teams[seat.team].append(Member(seat.user_id, seat.name))
    return teams


class TeamLobby:
    def __init__(self, referee: Referee, lobby: Lobby) -> None:
        self._referee, self._lobby = referee, lobby

    async def load_rosters(self, challenge: Challenge) -> list[list[Member]]:
        async with self._referee.db.read() as session:
            return await _load_rosters(session, challenge)

    async def set_team(self, challenge_id: int, member: Member, team: int | None) -> None:
        """Move `member` to `team`, or remove them from the challenge if `team` is None."""
        async with self._referee.open_transaction() as session:
            challenge = await session.get_one(Challenge, challenge_id)
            check_challenge_open(challenge)
            if member.id == challenge.challenger_id:
                raise UserError("You captain the first team. Withdraw calls the challenge off.")
            rosters = await _load_rosters(session, challenge)
            if team is None and all(
                member.id != other.id for roster in rosters for other in roster
            ):
                raise UserError("You have no seat in this challenge.")
            seat_key = {"challenge_id": challenge_id, "user_id": member.id}
            await session.execute(delete(ChallengeSeat).filter_by(**seat_key))
            if team is not None:
                _check_free_seat(
                    challenge, (await _load_rosters(session, challenge))[team], team, member
                )
                session.add(ChallengeSeat(**seat_key, name=member.name, team=team))

    async def load_starting_rosters(
        self, challenge: Challenge, fill_seats: bool
    ) -> list[list[Member]]:
        """Return the starting rosters. If `fill_seats`, computers take the empty seats."""
        async with self._referee.db.read() as session:
            return await _load_starting_rosters(session, challenge, fill_seats)

    async def start_match(
        self, challenge_id: int, fill_seats: bool, thread_id: int, channel_id: int
    ) -> None:
        challenge = await self._lobby.get_row(Challenge, challenge_id)
        options = challenge.options
        config = await self._lobby.build_config(challenge.guild_id, options)
        async with self._referee.open_transaction() as session:
            challenge = await session.get_one(Challenge, challenge_id)
            members, teams = assign_seats(
                await _load_starting_rosters(session, challenge, fill_seats)
            )
            challenge.closed = True
            row = create_match_row(challenge.guild_id, thread_id, members, options, teams)
            row.channel_id = channel_id
            challenge.rated &= all(member.id for member in members)
            row.rated = challenge.rated
            await self._referee.open_match(session, row, replace(config, teams=teams))


def _check_free_seat(
    challenge: Challenge, teammates: list[Member], team: int, member: Member
) -> None:
    opponent_id = challenge.opponent_id
    is_seat_reserved = team == 1 and opponent_id not in (
        None,
        member.id,
        *(other.id for other in teammates),
    )
    if len(teammates) + is_seat_reserved >= challenge.options.team_size:
        raise UserError(
            "That team's last seat is kept for the player who was challenged."
            if len(teammates) < challenge.options.team_size
            else "That team is full."
        )


async def _load_starting_rosters(
    session: AsyncSession, challenge: Challenge, fill_seats: bool
) -> list[list[Member]]:
    check_challenge_open(challenge)
    teams = await _load_rosters(session, challenge)
    if not (fill_seats or teams[1]):
        raise UserError("Nobody has joined the other team. The computer can fill its seats.")
    return fill_with_computers(teams, challenge.options.team_size) if fill_seats else teams
