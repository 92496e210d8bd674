"""Error isolation between the items that a background worker processes in one run."""

import logging
from collections.abc import Hashable, Iterator
from contextlib import contextmanager

from bot.background.worker import RETRY_SECONDS
from db.disk_space import is_disk_full

log = logging.getLogger(__name__)


class ItemFailures:
    """The items that raised during one run of a worker."""

    def __init__(self) -> None:
        self.keys: set[Hashable] = set()

    @contextmanager
    def isolate_item(
        self, key: Hashable, message: str, propagated: tuple[type[Exception], ...] = ()
    ) -> Iterator[None]:
        """Log an exception with `message` and record `key`, so that the next item still runs.

        A full disk is re-raised, as it is not specific to the item, and so is any of `propagated`.
        """
        try:
            yield
        except Exception as error:
            if is_disk_full(error) or isinstance(error, propagated):
                raise
            log.exception(message)
            self.keys.add(key)

    def get_delay(self, scheduled_delay: float | None = None) -> float | None:
        """Return the seconds until the next run: `scheduled_delay`, or less after a failure."""
        if not self.keys:
            return scheduled_delay
        return RETRY_SECONDS if scheduled_delay is None else min(scheduled_delay, RETRY_SECONDS)
