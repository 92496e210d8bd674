"""Rules levels."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    for table in ("rounds", "challenges", "matches", "reserve_settings"):
        op.add_column(table, sa.Column("level", sa.JSON()))
    for name, so_far in (("level", "introductory"), ("tech_base", "Inner Sphere")):
        op.add_column(
            "library_designs", sa.Column(name, sa.Text(), nullable=False, server_default=so_far)
        )
