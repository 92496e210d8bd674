"""A server's ladder. It is computed from the current match results, and is not stored."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any

from sqlalchemy import select
lazy from openskill.models import PlackettLuce

from db.database import Database
from db.models import MatchRow, Player
from readmodels.erased_players import ALIAS_IDS
from scenarios.model.state import DRAWS, Ruling
from scenarios.teams.seating import TEAMS

# Convert the model's scale of 0 to 50 into one that resembles chess ratings.
INITIAL_RATING, RATING_SCALE = 1000, 20
PROVISIONAL_MATCH_COUNT = 5


class Score(StrEnum):
    WIN = "won"
    DRAW = "drew"
    LOSS = "lost"


@dataclass(frozen=True, slots=True)
class RatedMatch:
    """A rated match from one player's perspective."""

    id: int
    title: str
    thread_id: int
    ended_at: float
    score: Score
    opponent: str
    rating_change: int


@dataclass
class LadderEntry:
    user_id: int
    name: str
    rating: int = INITIAL_RATING
    matches: list[RatedMatch] = field(default_factory=list)  # oldest first

    @property
    def record(self) -> Counter[Score]:
        return Counter(match.score for match in self.matches)

    @property
    def is_provisional(self) -> bool:
        return len(self.matches) < PROVISIONAL_MATCH_COUNT


async def compute_ladder(db: Database, guild_id: int) -> list[LadderEntry]:
    """Return the entries of `guild_id`, highest rating first.

    Erased users are omitted, but their matches still affect the other ratings.
    """
    match_columns = (MatchRow.id, MatchRow.title, MatchRow.thread_id, MatchRow.ended_at)
    query = (
        select(
            *match_columns,
            MatchRow.winner,
            MatchRow.ruling,
            Player.user_id,
            Player.name,
            Player.team,
        )
        .join(MatchRow.players)
        .where(MatchRow.guild_id == guild_id, MatchRow.rated, MatchRow.ended_at.is_not(None))
        .where(MatchRow.ruling.is_distinct_from(Ruling.VOID))
        .order_by(MatchRow.ended_at, MatchRow.id, Player.seat)
    )
    async with db.read() as session:
        rows = (await session.execute(query)).all()
    entries = await asyncio.to_thread(_compute_ratings, rows)
    visible_entries = (entry for entry in entries if entry.user_id not in ALIAS_IDS)
    return sorted(
        visible_entries, key=lambda entry: (-entry.rating, -len(entry.matches), entry.user_id)
    )


def _compute_ratings(rows: Sequence[Any]) -> list[LadderEntry]:
    model, entries, ratings = PlackettLuce(), dict[int, LadderEntry](), dict[int, Any]()
    for _, match_rows in groupby(rows, lambda row: row.id):
        seats = list(match_rows)
        teams = [[row for row in seats if row.team == team] for team in TEAMS]
        scores = [_get_team_score(seats[0], team) for team in TEAMS]
        skills = [
            [ratings.setdefault(row.user_id, model.rating()) for row in team_rows]
            for team_rows in teams
        ]
        if set(scores) != {Score.LOSS}:  # a double loss does not affect the ratings
            skills = model.rate(skills, ranks=[list(Score).index(score) for score in scores])
        for rows_of_team, opponent_rows, score, new_ratings in zip(
            teams, teams[::-1], scores, skills, strict=True
        ):
            opponent = " & ".join(other.name for other in opponent_rows)
            for row, rating in zip(rows_of_team, new_ratings, strict=True):
                entry = entries.setdefault(row.user_id, LadderEntry(row.user_id, row.name))
                points = round(INITIAL_RATING + RATING_SCALE * (rating.mu - model.mu))
                match_columns = row.id, row.title, row.thread_id, row.ended_at
                entry.matches.append(
                    RatedMatch(*match_columns, score, opponent, points - entry.rating)
                )
                ratings[row.user_id], entry.name, entry.rating = rating, row.name, points
    return list(entries.values())


def _get_team_score(row: Any, team: int) -> Score:
    return Score.WIN if row.winner == team else Score.DRAW if row.ruling in DRAWS else Score.LOSS
