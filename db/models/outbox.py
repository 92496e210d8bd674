"""The outbox of pending posts, and the delivery state of each destination."""

from typing import Any

from sqlalchemy import JSON, BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from db.models.base import Base


class OutboxRow(Base):
    """A pending message. It is rendered when it is sent, and the row is then deleted."""

    __tablename__ = "posts"
    # Ids are never reused, so `OutboxDispatcher` can query for only the new rows.
    __table_args__ = ({"sqlite_autoincrement": True},)
    id: Mapped[int] = mapped_column(primary_key=True)
    # a channel or user id
    destination_id: Mapped[int] = mapped_column(
        "address", BigInteger, key="destination_id", index=True
    )
    direct: Mapped[bool] = mapped_column(default=False)  # whether `address` is a user id
    nonce: Mapped[str]
    kind: Mapped[str]
    match_id: Mapped[int | None] = mapped_column(ForeignKey("matches.id"))
    number: Mapped[int | None]  # the order whose snapshot it shows
    details: Mapped[dict[str, Any]]
    message_id: Mapped[int | None] = mapped_column(BigInteger)  # set if only its hook is pending
    attempted_at: Mapped[float | None]  # first attempt, in wall time
    # space-separated fingerprints of the versions sent
    fingerprints: Mapped[str | None] = mapped_column("wordings", key="fingerprints")


class DestinationRow(Base):
    """The delivery state of a channel, thread or user."""

    __tablename__ = "mailboxes"
    destination_id: Mapped[int] = mapped_column(
        "address", BigInteger, key="destination_id", primary_key=True, autoincrement=False
    )
    dm_channel_id: Mapped[int | None] = mapped_column(BigInteger)
    # Stored because Discord cannot be queried about a deleted channel.
    guild_id: Mapped[int | None] = mapped_column(BigInteger)
    parent_id: Mapped[int | None] = mapped_column(BigInteger)
    last_message_id: Mapped[int | None] = mapped_column(BigInteger)
    prompt_id: Mapped[int | None] = mapped_column(BigInteger)  # the match's latest prompt
    report_id: Mapped[int | None] = mapped_column(BigInteger)  # the match's latest report
    # A match's recent prompts and reports, each a `SentPost`.
    sent_posts: Mapped[list[Any] | None] = mapped_column(JSON(none_as_null=True))
    # a `DeliveryFailure`
    delivery_failure: Mapped[str | None] = mapped_column(
        "trouble", key="delivery_failure", index=True
    )
    holds_clock: Mapped[bool] = mapped_column(default=False)  # the failure paused its match
    # notices already sent
    sent_notices: Mapped[dict[str, Any]] = mapped_column("told", key="sent_notices", default=dict)
