"""Challenges, rematches and the creation of practice matches."""

import asyncio
from collections.abc import Sequence
from dataclasses import asdict, replace
from random import Random
from typing import Any

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.content.catalogue import Catalogue
from bot.matches.referee import Referee
from bot.matches.seat_assignment import assign_seats, fill_with_computers
from bot.matches.sizes import build_sized_config
from bot.member import Member
from bot.reserves import AddedDesigns
from db import outbox
from db.models import Challenge, MatchOptions, MatchRow, OutboxRow, Player, Round, RoundStage
from db.outbox import PostKind, enqueue_post
from readmodels.erased_players import ALIAS_IDS
from rules.equipment.levels import RulesLevel
from rules.errors import InvalidDataError, UserError
from scenarios.definition.match_config import AttackOrder, MatchConfig
from scenarios.definition.scenario import MoveOrder
from scenarios.files.library import apply_rules_level
from scenarios.files.sizing import ScenarioSize
from scenarios.serialization.codec import parse_data
from scenarios.teams.seating import TEAMS, assign_alternating_teams

SKIRMISH, FIRST_DUEL = "skirmish", "first-duel"


class Lobby:
    def __init__(self, referee: Referee) -> None:
        self._referee, self._db = referee, referee.db
        self.catalogue, self.added_designs = Catalogue(referee.db), AddedDesigns(referee)

    async def build_config(self, guild_id: int, options: MatchOptions) -> MatchConfig:
        config = await self.catalogue.load_config(guild_id, options.scenario)
        if options.size:
            size, rng = (
                parse_data(ScenarioSize, options.size),
                Random(self._referee.generate_seed()),
            )
            config = await build_sized_config(self.catalogue, guild_id, config, size, rng)
        if options.level:
            level = parse_data(RulesLevel, options.level)
            try:
                config = await asyncio.to_thread(apply_rules_level, config, level)
            except InvalidDataError as error:
                raise UserError(f"That cannot be played with {level}. {error}") from None
        config = await self.added_designs.add_to_config(guild_id, config)
        return replace(
            config,
            attack_order=AttackOrder(options.attack_order),
            advice=options.advice,
            movement=MoveOrder(options.movement) if options.movement else None,
            teams=assign_alternating_teams(2 * options.team_size),
        )

    async def get_title(self, guild_id: int, options: MatchOptions) -> str:
        return (await self.catalogue.load_config(guild_id, options.scenario)).scenario.name

    async def get_row[Row: (Round, Challenge)](self, model: type[Row], row_id: int) -> Row:
        async with self._db.read() as session:
            return await session.get_one(model, row_id)

    async def find_current_round(self, guild_id: int) -> Round | None:
        """Return the round in progress in `guild_id`; if there are several, the newest."""
        is_announced = Round.stage.in_((RoundStage.ANNOUNCED, RoundStage.PAIRED, RoundStage.CLOSED))
        query = (
            select(Round).where(Round.guild_id == guild_id, is_announced).order_by(Round.id.desc())
        )
        now = self._referee.uptime_clock.wall_clock()
        async with self._db.read() as session:
            rounds = await session.scalars(query)
        return next((round_ for round_ in rounds if round_.starts_at <= now < round_.ends_at), None)

    async def create_challenge(
        self,
        guild_id: int,
        channel_id: int,
        challenger: Member,
        opponent_id: int | None,
        scenario: str | None,
        rated: bool = False,
        **overrides: Any,
    ) -> None:
        """Store a challenge and enqueue its post in `channel_id`.

        It belongs to the current round if it has that round's options, unless the round is in a
        tournament, whose matches are paired.
        """
        if opponent_id == challenger.id:
            raise UserError("You cannot challenge yourself. /practice plays the computer.")
        current_round = await self.find_current_round(guild_id)
        if overrides.get("size"):
            scenario = scenario or SKIRMISH
        if current_round and scenario in (None, current_round.options.scenario):
            options = current_round.options.apply_overrides(**overrides)
        else:
            options = MatchOptions(scenario or SKIRMISH).apply_overrides(**overrides)
        await self.validate_options(guild_id, options)
        if current_round and (current_round.tournament_id or options != current_round.options):
            current_round = None
        row = Challenge(
            guild_id=guild_id,
            round_id=current_round.id if current_round else None,
            challenger_id=challenger.id,
            challenger_name=challenger.name,
            opponent_id=opponent_id,
            rated=rated,
            options=options,
        )
        async with self._referee.open_transaction() as session:
            session.add(row)
            await session.flush()
            enqueue_post(session, PostKind.CHALLENGE, channel_id, challenge=row.id)

    async def validate_options(self, guild_id: int, options: MatchOptions) -> None:
        """Raise `UserError` if `options` are unplayable. Call this before any post is made."""
        if options.size or options.level:
            await self.build_config(guild_id, options)

    async def create_rematch(self, match_id: int, channel_id: int, challenger: Member) -> None:
        """Create a challenge with the options and the opponent of the finished `match_id`."""
        async with self._db.read() as session:
            row = await session.get_one(MatchRow, match_id)
            user_ids = [player.user_id for player in row.players]
            open_challenges = await session.scalars(
                select(Challenge)
                .filter_by(guild_id=row.guild_id, closed=False)
                .where(Challenge.challenger_id.in_(user_ids))
                .where(Challenge.opponent_id.in_(user_ids) | (Challenge.__table__.c.team_size > 1))
            )
        if challenger.id not in user_ids:
            players_text = "its players" if row.options.team_size > 1 else "its two players"
            raise UserError(f"A rematch is for {players_text}. /challenge makes your own game.")
        options = row.options
        opponent_id = (
            None if row.options.team_size > 1 else user_ids[1 - user_ids.index(challenger.id)]
        )
        if opponent_id in ALIAS_IDS:
            raise UserError("Your opponent has had their data removed. /challenge finds another.")
        if any(challenge.options == options for challenge in open_challenges):
            raise UserError("That rematch has been offered already, and waits for Accept.")
        await self.create_challenge(
            row.guild_id, channel_id, challenger, opponent_id, rated=row.rated, **asdict(options)
        )

    async def accept_challenge(
        self,
        challenge_id: int,
        accepter: Member,
        thread_id: int,
        pending_post: OutboxRow | None = None,
        rated: bool = True,
        channel_id: int | None = None,
    ) -> bool:
        """Start the match. Return False if `pending_post` was already processed.

        `pending_post` is the row from `enqueue_acceptance`, if any. The match is rated only if both
        `rated` and the challenge request it. The result is posted in `channel_id`.
        """
        challenge = await self.get_row(Challenge, challenge_id)
        options = challenge.options
        config = await self.build_config(challenge.guild_id, options)
        async with self._referee.open_transaction() as session:
            if pending_post is None:
                await _claim_challenge(session, challenge_id, accepter, rated)
            elif not await outbox.delete_post(session, pending_post):
                return False
            players = Member(challenge.challenger_id, challenge.challenger_name), accepter
            row = create_match_row(challenge.guild_id, thread_id, players, options)
            row.round_id, row.channel_id = challenge.round_id, channel_id
            row.rated = challenge.rated and rated
            await self._referee.open_match(session, row, config)
        return True

    async def enqueue_acceptance(
        self,
        challenge_id: int,
        accepter: Member,
        channel_id: int,
        message_id: int,
        rated: bool = True,
    ) -> None:
        """Accept a challenge whose thread is delayed. The match starts when the thread exists."""
        async with self._referee.open_transaction() as session:
            await _claim_challenge(session, challenge_id, accepter, rated)
            details: dict[str, Any] = {"challenge": challenge_id, "message": message_id}
            enqueue_post(session, PostKind.ACCEPTED, channel_id, player=asdict(accepter), **details)

    async def decline_challenge(self, challenge_id: int, user_id: int) -> Challenge:
        async with self._referee.open_transaction() as session:
            challenge = await session.get_one(Challenge, challenge_id)
            check_challenge_open(challenge)
            if user_id not in (challenge.challenger_id, challenge.opponent_id):
                raise UserError("Only the challenger, or whoever they named, can call it off.")
            challenge.closed = True
        return challenge

    async def start_practice(
        self,
        guild_id: int,
        thread_id: int,
        player: Member,
        options: MatchOptions,
        pending_post: OutboxRow | None = None,
    ) -> None:
        """Start a practice match, unless `pending_post` was already processed.

        `pending_post` is the row from `enqueue_practice`, if any.
        """
        members, teams = assign_seats(fill_with_computers([[player], []], options.team_size))
        row = create_match_row(guild_id, thread_id, members, options, teams)
        config = await self.build_config(guild_id, options)
        async with self._referee.open_transaction() as session:
            if pending_post is None or await outbox.delete_post(session, pending_post):
                await self._referee.open_match(session, row, config)

    async def enqueue_practice(
        self, guild_id: int, channel_id: int, player: Member, options: MatchOptions
    ) -> None:
        """Enqueue a practice match whose thread cannot be created yet."""
        pending_query = select(OutboxRow.details).filter_by(
            kind=PostKind.PRACTICE, destination_id=channel_id
        )
        async with self._referee.open_transaction() as session:
            if any(
                details["player"]["id"] == player.id
                for details in await session.scalars(pending_query)
            ):
                raise UserError(
                    "Your last practice match still waits for its thread. I will ping you in it."
                )
            await outbox.update_destination(session, channel_id, guild_id=guild_id)
            serialized_options = asdict(options)
            enqueue_post(
                session,
                PostKind.PRACTICE,
                channel_id,
                player=asdict(player),
                conditions=serialized_options,
            )


async def _claim_challenge(
    session: AsyncSession, challenge_id: int, accepter: Member, rated: bool
) -> None:
    challenge = await session.get_one(Challenge, challenge_id)
    check_can_accept(challenge, accepter.id)
    challenge.closed, challenge.rated = True, challenge.rated and rated


def check_challenge_open(challenge: Challenge) -> None:
    if challenge.closed:
        raise UserError("That challenge has been answered. /challenge makes a new one.")


def check_can_accept(challenge: Challenge, user_id: int | None) -> None:
    check_challenge_open(challenge)
    if challenge.options.team_size > 1:
        raise UserError("That challenge is for teams. Join one of them.")
    if user_id == challenge.challenger_id:
        raise UserError("That is your own challenge. Your opponent presses Accept.")
    if challenge.opponent_id not in (None, user_id):
        raise UserError("That challenge is for someone else. /challenge makes your own.")


def create_match_row(
    guild_id: int,
    thread_id: int,
    members: Sequence[Member],
    options: MatchOptions,
    teams: Sequence[int] = TEAMS,
) -> MatchRow:
    players = [
        Player(seat=seat, user_id=member.id, name=member.name, team=teams[seat])
        for seat, member in enumerate(members)
    ]
    return MatchRow(guild_id=guild_id, thread_id=thread_id, players=players, options=options)
