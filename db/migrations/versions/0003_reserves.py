"""Tournament Reserves, and added Standard Designs."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _part_of(table: str) -> sa.ForeignKey:
    return sa.ForeignKey(f"{table}.id", ondelete="CASCADE")


def upgrade() -> None:
    op.create_table(
        "added_designs",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("guild_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.UniqueConstraint("guild_id", "name"),
    )
    op.create_table(
        "reserve_settings",
        sa.Column("tournament_id", sa.Integer(), _part_of("tournaments"), primary_key=True),
        sa.Column("copies", sa.Integer(), nullable=False),
        sa.Column("tons", sa.Integer(), nullable=False),
        sa.Column("approval", sa.Boolean(), nullable=False),
        sa.Column("used_up", sa.Text(), nullable=False),
    )
    op.create_table(
        "holdings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("entrant_id", sa.Integer(), _part_of("entrants"), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("tons", sa.Integer(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.Column("copies", sa.Integer(), nullable=False),
        sa.Column("granted", sa.Integer(), nullable=False),
        sa.Column("asked", sa.Integer(), nullable=False),
        sa.Column("approved", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "frozen_holdings",
        sa.Column("round_id", sa.Integer(), _part_of("rounds"), primary_key=True),
        sa.Column("holding_id", sa.Integer(), _part_of("holdings"), primary_key=True, index=True),
        sa.Column("copies", sa.Integer(), nullable=False),
        sa.Column("used_up", sa.Text(), nullable=False),
        sa.Column("used", sa.Integer(), nullable=False),
    )
