"""Organizers, tournaments and pairings."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "organizer_roles",
        sa.Column("guild_id", sa.BigInteger(), autoincrement=False, primary_key=True),
        sa.Column("role_id", sa.BigInteger(), nullable=False),
    )
    op.create_table(
        "organizers",
        sa.Column("guild_id", sa.BigInteger(), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), primary_key=True),
        sa.Column("last_seen", sa.Double(), nullable=False),
    )
    op.create_table(
        "tournaments",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("guild_id", sa.BigInteger(), nullable=False, index=True),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("system", sa.Text(), nullable=False),
        sa.Column("rounds", sa.Integer()),
        sa.Column("time_zone", sa.Text(), nullable=False),
        sa.Column("late_entry", sa.Boolean(), nullable=False),
        sa.Column("finished", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "entrants",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("tournament_id", sa.Integer(), sa.ForeignKey("tournaments.id"), nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False, index=True),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("removed", sa.Boolean(), nullable=False),
        sa.UniqueConstraint("tournament_id", "user_id"),
    )
    op.create_table(
        "pairings",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("round_id", sa.Integer(), sa.ForeignKey("rounds.id"), nullable=False, index=True),
        sa.Column("first_id", sa.Integer(), sa.ForeignKey("entrants.id"), nullable=False),
        sa.Column("second_id", sa.Integer(), sa.ForeignKey("entrants.id")),
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id"), unique=True),
    )
    # Alembic would rebuild the table to add a foreign key, which the keys into it forbid.
    op.execute("ALTER TABLE rounds ADD COLUMN tournament_id INTEGER REFERENCES tournaments (id)")
    for column in (
        sa.Column("time_zone", sa.Text(), nullable=False, server_default="UTC"),
        sa.Column("stage", sa.Text(), nullable=False, server_default="announced"),
        sa.Column("channel_id", sa.BigInteger()),
        sa.Column("message_id", sa.BigInteger()),
        sa.Column("number", sa.Integer()),
        sa.Column("review_at", sa.Double()),
        sa.Column("by_hand", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("go_ahead", sa.Boolean(), nullable=False, server_default=sa.false()),
        sa.Column("held", sa.Text()),
    ):
        op.add_column("rounds", column)
    for name in ("tournament_id", "stage", "review_at"):
        op.create_index(f"ix_rounds_{name}", "rounds", [name])
    op.add_column("matches", sa.Column("ruling", sa.Text()))
    op.add_column("matches", sa.Column("extended_to", sa.Double()))
    op.add_column("posts", sa.Column("message_id", sa.BigInteger()))
