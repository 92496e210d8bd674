"""A consistent snapshot of a tournament's entrants, rounds, pairings and results."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Self

from sqlalchemy import select
from sqlalchemy.ext.asyncio import AsyncSession

from bot.tournament.meetings import DRAW, LOSS, WIN, Meeting
from bot.tournament.round_robin import list_unplayed_pairs
from bot.tournament.standings import compute_standings
from bot.tournament.swiss import compute_swiss_round_count
from db.models import Entrant, MatchRow, Pairing, Round, RoundStage, Tournament
from render.standings import Standing
from scenarios.model.state import DRAWS, Phase, Result, Ruling

UPCOMING_STAGES = (RoundStage.SCHEDULED, RoundStage.ANNOUNCED)
BEGUN_STAGES = (RoundStage.PAIRED, RoundStage.CLOSED)


class PairingSystem(StrEnum):
    SWISS = "Swiss"
    ROUND_ROBIN = "round robin"
    BY_HAND = "by hand"


def compute_points(result: Result) -> tuple[float, float]:
    if result.ruling in DRAWS:
        return DRAW, DRAW
    return (WIN if result.winner == 0 else LOSS), (WIN if result.winner == 1 else LOSS)


@dataclass(frozen=True)
class TournamentSnapshot:
    tournament: Tournament
    entrants: Mapping[int, Entrant]
    rounds: list[Round]  # begun rounds in order, then upcoming rounds
    pairings: list[Pairing]
    results: Mapping[int, Result]  # by match id

    @classmethod
    async def load_from_database(cls, session: AsyncSession, tournament_id: int) -> Self:
        round_filters = (
            Round.tournament_id == tournament_id,
            Round.stage.in_((*UPCOMING_STAGES, *BEGUN_STAGES)),
        )
        ordering = (Round.number.is_(None), Round.number, Round.first_day, Round.id)
        entrants = select(Entrant).filter_by(tournament_id=tournament_id).order_by(Entrant.id)
        pairings = select(Pairing).join(Round).where(*round_filters).order_by(Pairing.id)
        results_query = select(MatchRow.id, MatchRow.winner, MatchRow.ruling).where(
            MatchRow.id.in_(pairings.with_only_columns(Pairing.match_id)),
            MatchRow.phase == Phase.OVER,
        )
        return cls(
            await session.get_one(Tournament, tournament_id),
            {entrant.id: entrant for entrant in await session.scalars(entrants)},
            list(await session.scalars(select(Round).where(*round_filters).order_by(*ordering))),
            list(await session.scalars(pairings)),
            {
                match_id: Result(winner, ruling=Ruling(ruling) if ruling else None)
                for match_id, winner, ruling in await session.execute(results_query)
            },
        )

    def copy_with_result(self, match_id: int, result: Result) -> Self:
        return replace(self, results={**self.results, match_id: result})

    @property
    def begun_rounds(self) -> list[Round]:
        return [round_ for round_ in self.rounds if round_.stage in BEGUN_STAGES]

    @property
    def upcoming_rounds(self) -> list[Round]:
        return [round_ for round_ in self.rounds if round_.stage in UPCOMING_STAGES]

    @property
    def active_entrant_ids(self) -> list[int]:
        return [entrant.id for entrant in self.entrants.values() if not entrant.withdrawn]

    def find_entrant(self, user_id: int | None) -> Entrant | None:
        return next(
            (entrant for entrant in self.entrants.values() if entrant.user_id == user_id), None
        )

    def list_pairings(self, *rounds: Round) -> list[Pairing]:
        round_ids = {round_.id for round_ in rounds}
        return [pairing for pairing in self.pairings if pairing.round_id in round_ids]

    def list_unpaired_ids(self, round_: Round) -> list[int]:
        paired = {player for pairing in self.list_pairings(round_) for player in pairing.players}
        return [player for player in self.active_entrant_ids if player not in paired]

    def is_void(self, pairing: Pairing) -> bool:
        result = self.results.get(pairing.match_id or 0)
        return result is not None and result.ruling is Ruling.VOID

    def get_playing_ids(self, round_: Round) -> set[int]:
        """Return the ids of the entrants with a match in `round_`, excluding byes and
        void matches.
        """
        matches = [pairing for pairing in self.list_pairings(round_) if pairing.second_id]
        return {player for match in matches if not self.is_void(match) for player in match.players}

    def list_unfinished_pairings(self, rounds: Iterable[Round] | None = None) -> list[Pairing]:
        pairings = self.list_pairings(*(self.begun_rounds if rounds is None else rounds))
        return [
            pairing
            for pairing in pairings
            if pairing.second_id and pairing.match_id not in self.results
        ]

    def list_unfinished_for(self, entrant: Entrant) -> list[Pairing]:
        return [
            pairing for pairing in self.list_unfinished_pairings() if entrant.id in pairing.players
        ]

    def list_meetings(self, provisional: Mapping[int, Result] | None = None) -> list[Meeting]:
        """Return the meetings of all begun rounds.

        `provisional` supplies missing results by match id.
        """
        results, meetings = {**(provisional or {}), **self.results}, []
        for pairing in self.list_pairings(*self.begun_rounds):
            result = results.get(pairing.match_id or 0)
            if pairing.second_id is None:
                meetings.append(Meeting.create_bye(pairing.first_id))
            elif result is None or result.ruling is not Ruling.VOID:
                points = compute_points(result) if result else None
                meetings.append(Meeting(pairing.first_id, pairing.second_id, points))
        return meetings

    def compute_standings(self) -> list[Standing]:
        """Return the standings, omitting entrants who withdrew before their first pairing."""
        paired = {
            player
            for pairing in self.list_pairings(*self.begun_rounds)
            for player in pairing.players
        }
        listed = [
            entrant
            for entrant in self.entrants.values()
            if entrant.id in paired or not entrant.withdrawn
        ]
        withdrawn = {entrant.id for entrant in listed if entrant.withdrawn}
        names = {entrant.id: entrant.name for entrant in listed}
        return compute_standings(
            names, withdrawn, self.list_meetings(), self.tournament.averages_opponents
        )

    @property
    def planned_round_count(self) -> int | None:
        """The expected total number of rounds, or None if an organizer must finish the
        tournament.
        """
        if self.tournament.rounds or self.tournament.system == PairingSystem.BY_HAND:
            return self.tournament.rounds
        if self.tournament.system == PairingSystem.SWISS:
            return compute_swiss_round_count(len(self.active_entrant_ids))
        unplayed_pairs, player_count = (
            list_unplayed_pairs(self.active_entrant_ids, self.list_meetings()),
            len(self.active_entrant_ids),
        )
        max_remaining = max(
            Counter(player for pair in unplayed_pairs for player in pair).values(), default=0
        )
        return len(self.begun_rounds) + max(
            max_remaining, -(-len(unplayed_pairs) // max(1, player_count // 2))
        )

    @property
    def needs_new_round(self) -> bool:
        """Whether the tournament is idle until an organizer announces a round."""
        return not (
            self.upcoming_rounds or self.list_unfinished_pairings() or self.tournament.finished
        )

    @property
    def is_complete(self) -> bool:
        """Whether the last planned round has all its results and no round is upcoming."""
        if self.upcoming_rounds or self.list_unfinished_pairings() or not self.begun_rounds:
            return False
        if len(self.begun_rounds) == self.tournament.final_round_count:
            return True
        planned_count = self.planned_round_count
        return planned_count is not None and len(self.begun_rounds) >= planned_count
