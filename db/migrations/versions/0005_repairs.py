"""Calls for a judge, repairs and reports."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "judge_calls",
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("seat", sa.Integer(), primary_key=True),
        sa.Column("called_at", sa.Double(), nullable=False),
        sa.Column("waited", sa.Double(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
    )
    op.create_table(
        "proposals",
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("token", sa.Text(), primary_key=True),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("asker_id", sa.BigInteger(), nullable=False),
        sa.Column("order", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text()),
        sa.Column("substitute_id", sa.BigInteger()),
        sa.Column("substitute_name", sa.Text()),
    )
    op.add_column("matches", sa.Column("hold", sa.Text()))
    op.add_column("matches", sa.Column("caller", sa.Integer()))
    op.add_column("matches", sa.Column("clock_from", sa.Double()))
    op.add_column("players", sa.Column("fitted_to", sa.Double()))
