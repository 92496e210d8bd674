"""Matches, their orders and clocks, and the challenges that lead to them."""

from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, composite, mapped_column, relationship

from db.models.base import Base
from db.models.match_options import MatchOptions
from db.models.tournaments import Round


class Challenge(Base):
    __tablename__ = "challenges"
    id: Mapped[int] = mapped_column(primary_key=True)
    options: Mapped[MatchOptions] = composite(MatchOptions)
    guild_id: Mapped[int] = mapped_column(BigInteger)
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    challenger_id: Mapped[int] = mapped_column(BigInteger)
    challenger_name: Mapped[str]
    opponent_id: Mapped[int | None] = mapped_column(BigInteger)  # None: anyone may accept
    closed: Mapped[bool] = mapped_column(default=False)
    rated: Mapped[bool] = mapped_column(default=False)  # if the accepting player also agrees


class ChallengeSeat(Base):
    """A user who joined a team challenge. The challenger is in team 0 and has no row."""

    __tablename__ = "challenge_seats"
    id: Mapped[int] = mapped_column(primary_key=True)
    challenge_id: Mapped[int] = mapped_column(ForeignKey("challenges.id"), index=True)
    user_id: Mapped[int] = mapped_column(BigInteger)
    name: Mapped[str]
    team: Mapped[int]


class MatchRow(Base):
    __tablename__ = "matches"
    id: Mapped[int] = mapped_column(primary_key=True)
    options: Mapped[MatchOptions] = composite(MatchOptions)
    guild_id: Mapped[int] = mapped_column(BigInteger, index=True)
    thread_id: Mapped[int] = mapped_column(BigInteger, unique=True)
    round_id: Mapped[int | None] = mapped_column(ForeignKey("rounds.id"))
    title: Mapped[str]
    config_hash: Mapped[str] = mapped_column(
        "terms", ForeignKey("documents.hash"), key="config_hash"
    )
    latest: Mapped[int]  # the number of its latest order
    steps: Mapped[int]  # the latest `OrderRow.step`
    turn: Mapped[int]
    phase: Mapped[str]
    winner: Mapped[int | None]  # a team
    paused: Mapped[bool] = mapped_column(default=False)
    opened_at: Mapped[float]
    play_began_at: Mapped[float | None]
    ruling: Mapped[str | None]  # `Result.ruling`, if the result was not decided by play
    extended_to: Mapped[float | None]  # overrides its round's end, in wall time
    # a `PauseReason`, if not every player may end the pause
    pause_reason: Mapped[str | None] = mapped_column("hold", key="pause_reason")
    caller: Mapped[int | None]  # the seat whose judge call caused the pause
    clock_from: Mapped[float | None]  # the start of its round, if it opened before that
    rated: Mapped[bool] = mapped_column(default=False)
    ended_at: Mapped[float | None]  # unchanged by a result correction
    channel_id: Mapped[int | None] = mapped_column(BigInteger)  # where its challenge was posted
    posted: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))  # a `PostCursor`

    players: Mapped[list[Player]] = relationship(order_by="Player.seat", lazy="joined")
    round: Mapped[Round | None] = relationship(lazy="joined")


class Player(Base):
    """One seat in a match, with its clock."""

    __tablename__ = "players"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int | None] = mapped_column(BigInteger, index=True)  # None: the computer
    name: Mapped[str]
    awaited: Mapped[str | None]  # a `DecisionKind`
    decision_id: Mapped[int | None]
    last_order: Mapped[int] = mapped_column(default=0)
    waited: Mapped[float] = mapped_column(default=0)  # seconds, excluding the time after `since`
    misses: Mapped[int] = mapped_column(default=0)
    absences: Mapped[int] = mapped_column(default=0)  # misses since the player's last own order
    since: Mapped[float | None]
    deadline: Mapped[float | None]
    time_left: Mapped[float | None]  # seconds; replaces `deadline` during a pause
    expires_at: Mapped[float | None] = mapped_column(index=True)  # None once processed
    remind_at: Mapped[float | None] = mapped_column(index=True)
    # reminder postponed by quiet hours or snooze
    put_off: Mapped[bool] = mapped_column(default=False)
    fitted_to: Mapped[float | None]  # the deadline whose reminder was adjusted for quiet hours
    # A stack of the seconds remaining on each decision that the player's undos postponed.
    undone_clocks: Mapped[list[float] | None] = mapped_column(JSON(none_as_null=True))
    team: Mapped[int] = mapped_column(
        default=lambda insert: insert.get_current_parameters()["seat"]
    )
    has_left: Mapped[bool] = mapped_column(default=False)
    # the proxy seat, until the player gives an order
    proxy_seat: Mapped[int | None] = mapped_column("stand_in", key="proxy_seat")


class OrderRow(Base):
    """An order and its events. Number 0 is the opening of the match."""

    __tablename__ = "orders"
    __table_args__ = (UniqueConstraint("match_id", "step"),)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    seat: Mapped[int | None]
    interaction_id: Mapped[int | None] = mapped_column(BigInteger, unique=True)
    given_at: Mapped[float]
    turn: Mapped[int]  # in which it was given
    phase: Mapped[str]
    order: Mapped[str | None]  # None for the opening, and for a rewind
    restores: Mapped[int | None]  # the order whose position a rewind restored
    events: Mapped[str]
    # Counts only public orders, so it is safe in a button id. None for a secret order.
    step: Mapped[int | None]
    binding: Mapped[bool]  # it rolled a die, revealed a secret or triggered an opponent's plan
    time_left: Mapped[float | None]  # seconds on the player's clock; the most that an undo restores


class Snapshot(Base):
    """The serialized match state after an order."""

    __tablename__ = "snapshots"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    turn: Mapped[int]
    blob: Mapped[bytes]


class Request(Base):
    """An undo or pause request that awaits an opponent's consent."""

    __tablename__ = "requests"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    kind: Mapped[str] = mapped_column(primary_key=True)
    seat: Mapped[int]
    token: Mapped[str]
    lapses_at: Mapped[float | None]  # in bot time; a public order deletes it sooner


class DraftRow(Base):
    """An unconfirmed order. Every version is stored, so Confirm submits what was shown."""

    __tablename__ = "drafts"
    id: Mapped[int] = mapped_column(primary_key=True)
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), index=True)
    seat: Mapped[int]
    slot: Mapped[str]
    token: Mapped[str]
    body: Mapped[str]


class ReminderSettingsRow(Base):
    """A user's reminder settings."""

    __tablename__ = "people"
    user_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    time_zone: Mapped[str] = mapped_column(default="UTC")
    quiet_from: Mapped[int] = mapped_column(default=0)  # hour of day; equal bounds disable it
    quiet_until: Mapped[int] = mapped_column(default=0)
    snoozed_until: Mapped[float] = mapped_column(default=0)
