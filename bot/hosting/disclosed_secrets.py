"""Which secrets were opened in the play that a restore has discarded."""

import logging
from collections.abc import Collection
from pathlib import Path

from db.backups import REPLACED_LABEL, find_automatic_backups
from db.files import open_for_inspection
from scenarios.model.events import SecretOpened
from scenarios.serialization import storage

log = logging.getLogger(__name__)

_MATCH_EXISTS = "SELECT 1 FROM matches WHERE id = ?"
_OPENINGS = "SELECT events FROM orders WHERE match_id = ? AND events LIKE '%SecretOpened%'"


def find_opened_digests(database: Path, match_ids: Collection[int]) -> dict[int, set[str]]:
    """By match id, from every database that a restore has replaced and that is still kept.

    A match is omitted if that is unknown: no such file has it, or one cannot be read.
    """
    digests: dict[int, set[str]] = {}
    for path in find_automatic_backups(database, REPLACED_LABEL):
        try:
            with open_for_inspection(path) as connection:
                for match_id in match_ids:
                    if connection.execute(_MATCH_EXISTS, [match_id]).fetchone():
                        digests.setdefault(match_id, set()).update(
                            event.secret.commitment.digest
                            for (events,) in connection.execute(_OPENINGS, [match_id])
                            for event in storage.load_events(events)
                            if isinstance(event, SecretOpened)
                        )
        except Exception as error:  # it may be damaged in any way, or from a newer version
            log.warning("Cannot read opened secrets from %s: %s.", path, type(error).__name__)
            return {}
    return digests
