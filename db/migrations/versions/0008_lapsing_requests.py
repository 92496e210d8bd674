"""Requests that lapse, rewinds that are confirmed, and clocks that outlast an undo."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("players", sa.Column("undone_clocks", sa.JSON(), nullable=True))
    op.add_column("requests", sa.Column("lapses_at", sa.Double(), nullable=True))
    op.add_column("proposals", sa.Column("lapses_at", sa.Double(), nullable=True))
    op.add_column(
        "proposals", sa.Column("is_draft", sa.Boolean(), server_default=sa.false(), nullable=False)
    )
