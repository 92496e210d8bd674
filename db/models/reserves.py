"""Tournament Reserves, and the Standard Designs that a server has added."""

from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class AddedDesign(Base):
    __tablename__ = "added_designs"
    __table_args__ = (UniqueConstraint("guild_id", "name"),)
    id: Mapped[int] = mapped_column(primary_key=True)
    guild_id: Mapped[int] = mapped_column(BigInteger)
    name: Mapped[str]
    body: Mapped[str]


class ReserveSettings(Base):
    """A tournament with no row here has the defaults."""

    __tablename__ = "reserve_settings"
    tournament_id: Mapped[int] = mapped_column(
        ForeignKey("tournaments.id", ondelete="CASCADE"), primary_key=True
    )
    copies: Mapped[int]
    tons: Mapped[int]
    approval: Mapped[bool]
    used_up: Mapped[str]
    level: Mapped[dict[str, Any] | None] = mapped_column(JSON(none_as_null=True))  # a `RulesLevel`


class ReserveEntryRow(Base):
    """One design in an entrant's Reserves."""

    __tablename__ = "holdings"
    # Ids are never reused, so an old Approve button cannot refer to a different design.
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    entrant_id: Mapped[int] = mapped_column(
        ForeignKey("entrants.id", ondelete="CASCADE"), index=True
    )
    name: Mapped[str]
    tons: Mapped[int]
    body: Mapped[str] = mapped_column(deferred=True)
    copies: Mapped[int] = mapped_column(default=0)  # from the allowance, including used ones
    granted: Mapped[int] = mapped_column(default=0)  # net copies granted by organizers
    asked: Mapped[int] = mapped_column(default=0)  # a self-grant that awaits approval
    approved: Mapped[bool] = mapped_column(default=False)
    removed: Mapped[bool] = mapped_column(default=False)  # retained to account for its cost


class FrozenReserveEntryRow(Base):
    """A Reserves entry as of a round's pairing, and its usage in that round's match."""

    __tablename__ = "frozen_holdings"
    round_id: Mapped[int] = mapped_column(
        ForeignKey("rounds.id", ondelete="CASCADE"), primary_key=True
    )
    holding_id: Mapped[int] = mapped_column(
        ForeignKey("holdings.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    copies: Mapped[int]
    used_up: Mapped[str]  # the rule at pairing time, unaffected by later changes
    used: Mapped[int] = mapped_column(default=0)
