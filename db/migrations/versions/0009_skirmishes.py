"""Sized challenges, the ladder, saved forces and the host's library."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    for table in ("rounds", "challenges", "matches"):
        op.add_column(table, sa.Column("size", sa.JSON()))
    for table in ("challenges", "matches"):
        op.add_column(
            table, sa.Column("rated", sa.Boolean(), nullable=False, server_default=sa.false())
        )
    op.add_column("matches", sa.Column("ended_at", sa.Double()))
    op.add_column("matches", sa.Column("channel_id", sa.BigInteger()))
    op.execute(
        "UPDATE matches SET rated = 1 "
        "WHERE round_id IN (SELECT id FROM rounds WHERE tournament_id IS NOT NULL)"
    )
    op.execute(
        "UPDATE matches SET ended_at = (SELECT max(given_at) FROM orders "
        "WHERE match_id = matches.id AND orders.phase != 'over') WHERE phase = 'over'"
    )
    op.create_table(
        "forces",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), nullable=False, index=True),
        sa.Column("body", sa.Text(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "library_sources",
        sa.Column("id", sa.Integer(), primary_key=True),
        sa.Column("path", sa.Text(), nullable=False, unique=True),
        sqlite_autoincrement=True,
    )
    own_columns: dict[str, list[sa.Column[Any]]] = {
        "library_designs": [
            *(
                sa.Column(name, sa.Integer(), nullable=False)
                for name in ("tons", "year", "battle_value")
            ),
            *(sa.Column(name, sa.Text(), nullable=False) for name in ("figures", "armament")),
        ],
        "library_maps": [sa.Column("is_standard", sa.Boolean(), nullable=False)],
    }
    for table, columns in own_columns.items():
        op.create_table(
            table,
            sa.Column(
                "source_id", sa.Integer(), sa.ForeignKey("library_sources.id"), primary_key=True
            ),
            sa.Column("key", sa.Text(), primary_key=True),
            sa.Column("name", sa.Text(), nullable=False),
            *columns,
            sa.Column("body", sa.LargeBinary(), nullable=False),
        )
