"""The host's library of designs and maps, and the forces that players have saved."""

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class LibrarySource(Base):
    """A directory or zip that `batchall library add` has imported."""

    __tablename__ = "library_sources"
    # Ids are never reused, so a running bot detects library changes by comparing them.
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    path: Mapped[str] = mapped_column(unique=True)


class LibraryDesign(Base):
    """A design. Listings use the columns other than `body`, so they parse no design."""

    __tablename__ = "library_designs"
    source_id: Mapped[int] = mapped_column(ForeignKey("library_sources.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)  # only keeps a source's names distinct
    name: Mapped[str]
    tons: Mapped[int]
    year: Mapped[int]
    battle_value: Mapped[int]
    figures: Mapped[str]
    armament: Mapped[str]
    level: Mapped[str]
    tech_base: Mapped[str]
    full_chassis: Mapped[str]
    model: Mapped[str]
    body: Mapped[bytes]


class LibraryNameChange(Base):
    """A line of MegaMek's name_changes.txt."""

    __tablename__ = "library_name_changes"
    source_id: Mapped[int] = mapped_column(ForeignKey("library_sources.id"), primary_key=True)
    old_key: Mapped[str] = mapped_column(primary_key=True)
    new_name: Mapped[str]


class LibraryMap(Base):
    __tablename__ = "library_maps"
    source_id: Mapped[int] = mapped_column(ForeignKey("library_sources.id"), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    name: Mapped[str]
    is_standard: Mapped[bool]  # standard size, no fallback terrain: eligible for random draws
    body: Mapped[bytes]


class ForceRow(Base):
    """A user's saved force, available on every server."""

    __tablename__ = "forces"
    # Ids are never reused, so an old button cannot open a different force.
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    user_id: Mapped[int] = mapped_column(BigInteger, index=True)
    body: Mapped[str]
