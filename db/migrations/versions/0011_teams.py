"""Teams, and sealed movement."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    for table in ("rounds", "challenges", "matches"):
        op.add_column(table, sa.Column("movement", sa.Text()))
        op.add_column(
            table, sa.Column("team_size", sa.Integer(), nullable=False, server_default="1")
        )
    op.add_column("players", sa.Column("team", sa.Integer(), nullable=False, server_default="0"))
    op.execute("UPDATE players SET team = seat")
    op.add_column(
        "players", sa.Column("has_left", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    op.add_column("players", sa.Column("stand_in", sa.Integer()))
    op.create_table(
        "challenge_seats",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column(
            "challenge_id", sa.Integer(), sa.ForeignKey("challenges.id"), nullable=False, index=True
        ),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("team", sa.Integer(), nullable=False),
    )
