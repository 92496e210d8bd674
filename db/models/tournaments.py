"""Organizers, tournaments, and rounds with their pairings."""

from datetime import date, datetime, time, timedelta
from enum import StrEnum
from zoneinfo import ZoneInfo

from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, composite, mapped_column

from db.models.base import Base
from db.models.match_options import MatchOptions


class OrganizerRole(Base):
    """The role that grants organizer rights on a server, in addition to Manage Server."""

    __tablename__ = "organizer_roles"
    guild_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    role_id: Mapped[int] = mapped_column(BigInteger)


class Organizer(Base):
    """A user who has acted as an organizer. The bot cannot list a server's members."""

    __tablename__ = "organizers"
    guild_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    user_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    last_seen: Mapped[float]


class Tournament(Base):
    __tablename__ = "tournaments"
    id: Mapped[int] = mapped_column(primary_key=True)
    guild_id: Mapped[int] = mapped_column(BigInteger, index=True)
    channel_id: Mapped[int] = mapped_column(BigInteger)
    name: Mapped[str]
    system: Mapped[str]
    rounds: Mapped[int | None]  # None: derived from the system and the entrant count
    time_zone: Mapped[str]
    late_entry: Mapped[bool] = mapped_column(default=True)
    finished: Mapped[bool] = mapped_column(default=False)
    # Whether `rounds` was derived from the entrant count, and not set by an organizer.
    rounds_are_automatic: Mapped[bool] = mapped_column(default=False, server_default=false())
    # The first tie-break. Tournaments that started by summing opponents' points continue to do so.
    averages_opponents: Mapped[bool] = mapped_column(default=True, server_default=false())
    # The round count when it was last resumed. It finishes again once those rounds are over.
    final_round_count: Mapped[int | None]


class Entrant(Base):
    __tablename__ = "entrants"
    __table_args__ = (UniqueConstraint("tournament_id", "user_id"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    tournament_id: Mapped[int] = mapped_column(ForeignKey("tournaments.id"))
    user_id: Mapped[int] = mapped_column(BigInteger, index=True)
    name: Mapped[str]
    withdrawn: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool] = mapped_column(default=False)  # by an organizer, so they cannot rejoin


class RoundStage(StrEnum):
    """The lifecycle stage of a round."""

    DRAFT = "draft"  # previewed, and not yet confirmed
    SCHEDULED = "scheduled"  # to be announced on its first day
    ANNOUNCED = "announced"  # and, in a tournament, not yet paired
    PAIRED = "paired"
    CLOSED = "closed"  # every match has its result, and the standings are posted
    CANCELLED = "cancelled"


class Round(Base):
    __tablename__ = "rounds"
    id: Mapped[int] = mapped_column(primary_key=True)
    options: Mapped[MatchOptions] = composite(MatchOptions)
    guild_id: Mapped[int] = mapped_column(BigInteger, index=True)
    label: Mapped[str]
    first_day: Mapped[date]
    last_day: Mapped[date]
    note: Mapped[str]
    tournament_id: Mapped[int | None] = mapped_column(ForeignKey("tournaments.id"), index=True)
    time_zone: Mapped[str] = mapped_column(default="UTC", server_default="UTC")
    stage: Mapped[str] = mapped_column(server_default=RoundStage.ANNOUNCED.value, index=True)
    channel_id: Mapped[int | None] = mapped_column(BigInteger)
    message_id: Mapped[int | None] = mapped_column(BigInteger)  # of its announcement
    number: Mapped[int | None]  # in its tournament, once it is paired
    review_at: Mapped[float | None] = mapped_column(index=True)  # of its unfinished matches
    by_hand: Mapped[bool] = mapped_column(default=False, server_default=false())
    go_ahead: Mapped[bool] = mapped_column(
        default=False, server_default=false()
    )  # pair without waiting
    held: Mapped[str | None]  # the last announced `PairingBlocker`
    pair_at: Mapped[float | None]  # for a first round that was delayed for sign-ups
    basis: Mapped[str | None]  # for a draft: digest of the existing rounds at its preview
    corrects: Mapped[int | None]  # for a draft: the id of the round that it amends

    @property
    def starts_at(self) -> float:
        return self.get_day_start(self.first_day)

    @property
    def ends_at(self) -> float:
        return self.get_day_start(self.last_day + timedelta(days=1))

    def get_day_start(self, day: date) -> float:
        """Return the timestamp at which `day` starts in the round's time zone."""
        return datetime.combine(day, time.min, ZoneInfo(self.time_zone)).timestamp()


class Pairing(Base):
    """Two entrants paired in a round, or one with a bye. The result is on their match."""

    __tablename__ = "pairings"
    id: Mapped[int] = mapped_column(primary_key=True)
    round_id: Mapped[int] = mapped_column(ForeignKey("rounds.id"), index=True)
    first_id: Mapped[int] = mapped_column(ForeignKey("entrants.id"))  # in seat 0
    second_id: Mapped[int | None] = mapped_column(ForeignKey("entrants.id"))
    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"), unique=True)

    @property
    def players(self) -> tuple[int, ...]:
        return (self.first_id,) if self.second_id is None else (self.first_id, self.second_id)
