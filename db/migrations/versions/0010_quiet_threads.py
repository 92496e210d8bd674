"""Matches without advice, and posts that are edited as a turn goes on."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    for table in ("rounds", "challenges", "matches"):
        op.add_column(
            table, sa.Column("advice", sa.Boolean(), nullable=False, server_default=sa.true())
        )
    op.add_column("matches", sa.Column("posted", sa.JSON()))
    op.add_column("mailboxes", sa.Column("report_id", sa.BigInteger()))
