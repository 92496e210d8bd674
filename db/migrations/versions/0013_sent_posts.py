"""A thread's recent posts, so that those which become untrue can be edited."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.add_column("mailboxes", sa.Column("sent_posts", sa.JSON()))
