"""Sent messages that are edited once they are out of date."""

from sqlalchemy import BigInteger, Index
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class TrackedPost(Base):
    __tablename__ = "tracked_posts"
    __table_args__ = (Index("ix_tracked_posts_kind_key", "kind", "key"),)
    message_id: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    channel_id: Mapped[int] = mapped_column(BigInteger)
    kind: Mapped[str]  # the original `OutboxRow.kind`
    key: Mapped[str]  # the id or token of its subject
