"""The declarative base, shared columns and general-purpose tables."""

from typing import Any, ClassVar

from sqlalchemy import JSON, MetaData, Text
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column


class Base(DeclarativeBase):
    # SQLite can alter only constraints that have names.
    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map: ClassVar[dict[Any, Any]] = {str: Text, dict[str, Any]: JSON}


class KeyValueRow(Base):
    """An item of the bot's own state, such as the hash of the last synced commands."""

    __tablename__ = "memos"
    key: Mapped[str] = mapped_column(primary_key=True)
    value: Mapped[str]


class Document(Base):
    """A scenario, board, design or match configuration, stored once by content hash."""

    __tablename__ = "documents"
    hash: Mapped[str] = mapped_column(primary_key=True)
    body: Mapped[str]
