"""The chassis and model of each library design, and MegaMek's name changes."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    for name in ("full_chassis", "model"):
        op.add_column(
            "library_designs", sa.Column(name, sa.Text(), nullable=False, server_default="")
        )
    op.create_table(
        "library_name_changes",
        sa.Column("source_id", sa.Integer(), sa.ForeignKey("library_sources.id"), primary_key=True),
        sa.Column("old_key", sa.Text(), primary_key=True),
        sa.Column("new_name", sa.Text(), nullable=False),
    )
