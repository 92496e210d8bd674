"""Judge calls, former players, and proposals that await consent."""

from sqlalchemy import BigInteger, ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class JudgeCall(Base):
    """A player's judge call. It is deleted when an organizer answers."""

    __tablename__ = "judge_calls"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    seat: Mapped[int] = mapped_column(primary_key=True)
    called_at: Mapped[float]  # in bot time
    waited: Mapped[float]  # the caller's `Player.waited` at that moment
    withdrawn: Mapped[bool] = mapped_column(default=False)


class FormerPlayer(Base):
    """A user who was replaced by a substitute, and remains a party to the match."""

    __tablename__ = "former_players"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    user_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    seat: Mapped[int]


class Proposal(Base):
    """A party's repair or a player's reported result that awaits consent."""

    __tablename__ = "proposals"
    match_id: Mapped[int] = mapped_column(ForeignKey("matches.id"), primary_key=True)
    token: Mapped[str] = mapped_column(primary_key=True)
    step: Mapped[int]  # the match's latest step at creation
    asker_id: Mapped[int] = mapped_column(BigInteger)
    order: Mapped[str]
    reason: Mapped[str | None]  # None for a report
    substitute_id: Mapped[int | None] = mapped_column(BigInteger)
    substitute_name: Mapped[str | None]
    lapses_at: Mapped[float | None]  # in bot time; None for a report
    # A previewed repair that awaits only its own organizer's confirmation.
    is_draft: Mapped[bool] = mapped_column(default=False, server_default=false())
