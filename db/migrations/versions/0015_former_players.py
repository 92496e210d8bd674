"""Players who were replaced, posts that are edited later, and a reopened tournament's length."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "former_players",
        sa.Column("match_id", sa.Integer(), sa.ForeignKey("matches.id"), primary_key=True),
        sa.Column("user_id", sa.BigInteger(), primary_key=True),
        sa.Column("seat", sa.Integer(), nullable=False),
    )
    op.create_table(
        "tracked_posts",
        sa.Column("message_id", sa.BigInteger(), primary_key=True, autoincrement=False),
        sa.Column("channel_id", sa.BigInteger(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
    )
    op.create_index("ix_tracked_posts_kind_key", "tracked_posts", ["kind", "key"])
    op.add_column("tournaments", sa.Column("final_round_count", sa.Integer()))
