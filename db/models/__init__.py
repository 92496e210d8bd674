"""The ORM models. Change them only together with a migration in `db/migrations/versions`.

Timestamps are seconds since 1970. Those of players' clocks are in bot time, which stops while the
bot is down (see `bot.timing.uptime`).
"""

from db.models import library, repairs, reserves, tracked_posts, uploads
from db.models.base import Base, Document, KeyValueRow
from db.models.match_options import MatchOptions
from db.models.matches import (
    Challenge,
    DraftRow,
    MatchRow,
    OrderRow,
    Player,
    ReminderSettingsRow,
    Request,
    Snapshot,
)
from db.models.outbox import OutboxRow
from db.models.tournaments import (
    Entrant,
    Organizer,
    OrganizerRole,
    Pairing,
    Round,
    RoundStage,
    Tournament,
)

__all__ = [
    "Base",
    "Challenge",
    "Document",
    "DraftRow",
    "Entrant",
    "KeyValueRow",
    "MatchOptions",
    "MatchRow",
    "OrderRow",
    "Organizer",
    "OrganizerRole",
    "OutboxRow",
    "Pairing",
    "Player",
    "ReminderSettingsRow",
    "Request",
    "Round",
    "RoundStage",
    "Snapshot",
    "Tournament",
    "library",
    "repairs",
    "reserves",
    "tracked_posts",
    "uploads",
]  # fmt: skip
