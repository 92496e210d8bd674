"""The maps and scenarios that a server has uploaded."""

from sqlalchemy import BigInteger
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class Upload(Base):
    __tablename__ = "uploads"
    guild_id: Mapped[int] = mapped_column(BigInteger, primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # derived from the immutable body
    kind: Mapped[str]
    name: Mapped[str]
    retired: Mapped[bool]  # unlisted, but a round, challenge or match may reference it
    body: Mapped[bytes] = mapped_column(deferred=True)
