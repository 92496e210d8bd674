"""Login throttling across restarts. Discord resets a token at 1,000 logins in a day.

The history is in a separate file, so that a database restore does not revert it.
"""

import logging
import time
from collections.abc import Callable
from pathlib import Path

from pydantic import BaseModel, ValidationError

from db.files import create_private_file, get_sidecar_path
from scenarios.model.secret import compute_digest

log = logging.getLogger(__name__)

SECONDS_PER_DAY = 86400
MAX_UNTHROTTLED_LOGIN_COUNT = 300  # per day
THROTTLE_INTERVAL_SECONDS = 300  # for further logins: at most 588 per day in total
TOKEN_REJECTION_SECONDS = 3600
INITIAL_RETRY_SECONDS = 5


class _LoginHistory(BaseModel):
    logins: list[float] = []
    failures: int = 0  # consecutive
    refused_token: str = ""  # the token's hash
    refused_at: float = 0


class LoginThrottle:
    def __init__(self, database: Path, clock: Callable[[], float] = time.time) -> None:
        self._path, self._clock = get_sidecar_path(database, ".logins"), clock
        try:
            self._history = _LoginHistory.model_validate_json(self._path.read_bytes())
        except OSError, ValidationError:
            self._history = _LoginHistory()

    def _list_recent_logins(self) -> list[float]:
        return [login for login in self._history.logins if login > self._clock() - SECONDS_PER_DAY]

    def get_delay_seconds(self) -> float:
        """Return the seconds until the next login attempt is allowed."""
        recent_logins, failure_count = self._list_recent_logins(), self._history.failures
        if len(recent_logins) >= MAX_UNTHROTTLED_LOGIN_COUNT:
            interval_seconds = THROTTLE_INTERVAL_SECONDS
        elif recent_logins and failure_count:
            interval_seconds = min(
                THROTTLE_INTERVAL_SECONDS, INITIAL_RETRY_SECONDS << min(failure_count - 1, 10)
            )
        else:
            return 0
        # Clamp to the interval, in case the system clock was set back.
        return min(interval_seconds, max(0, recent_logins[-1] + interval_seconds - self._clock()))

    def is_token_rejected(self, token: str) -> bool:
        is_recent = 0 <= self._clock() - self._history.refused_at < TOKEN_REJECTION_SECONDS
        return is_recent and self._history.refused_token == compute_digest(token)

    def record_attempt(self) -> None:
        self._update_history(logins=[*self._list_recent_logins(), self._clock()])

    def record_failure(self) -> None:
        # The delay starts at the failure, regardless of how long the attempt took.
        self._update_history(
            logins=[*self._list_recent_logins()[:-1], self._clock()],
            failures=self._history.failures + 1,
        )

    def record_success(self) -> None:
        if self._history.failures:
            self._update_history(failures=0)

    def record_token_rejection(self, token: str) -> None:
        self._update_history(refused_token=compute_digest(token), refused_at=self._clock())

    def _update_history(self, **changes: object) -> None:
        self._history = self._history.model_copy(update=changes)
        temporary_path = get_sidecar_path(self._path, ".new")
        try:
            create_private_file(temporary_path)
            temporary_path.write_text(self._history.model_dump_json())
            temporary_path.replace(self._path)
        except OSError as error:
            log.warning("Cannot record this login, so a restart will not count it: %s", error)
