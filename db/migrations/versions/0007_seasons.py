"""The averaged tie-break, a first round that waits for sign-up, and previews that go stale."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    for name in ("rounds_are_automatic", "averages_opponents"):
        op.add_column(
            "tournaments", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("rounds", sa.Column("pair_at", sa.Double()))
    op.add_column("rounds", sa.Column("basis", sa.Text()))
    op.add_column("rounds", sa.Column("corrects", sa.Integer()))
