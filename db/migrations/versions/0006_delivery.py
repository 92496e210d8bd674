"""Attempts to post, and trouble with a channel."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    never_reusing_ids = {"sqlite_autoincrement": True}
    with op.batch_alter_table("posts", recreate="always", table_kwargs=never_reusing_ids) as posts:
        posts.add_column(sa.Column("attempted_at", sa.Double(), nullable=True))
        posts.add_column(sa.Column("wordings", sa.Text(), nullable=True))
    op.create_table(
        "mailboxes",
        sa.Column("address", sa.BigInteger(), autoincrement=False, nullable=False),
        sa.Column("dm_channel_id", sa.BigInteger(), nullable=True),
        sa.Column("guild_id", sa.BigInteger(), nullable=True),
        sa.Column("parent_id", sa.BigInteger(), nullable=True),
        sa.Column("last_message_id", sa.BigInteger(), nullable=True),
        sa.Column("prompt_id", sa.BigInteger(), nullable=True),
        sa.Column("trouble", sa.Text(), nullable=True),
        sa.Column("holds_clock", sa.Boolean(), nullable=False),
        sa.Column("told", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("address", name=op.f("pk_mailboxes")),
    )
    op.create_index(op.f("ix_mailboxes_trouble"), "mailboxes", ["trouble"], unique=False)
