import gc
import logging

import pytest

gc.set_threshold(50_000)  # at the default, garbage collection takes 10% of the time


class ErrorLog(logging.Handler):
    def __init__(self):
        super().__init__(logging.ERROR)
        self.lines = []

    def emit(self, record):
        self.lines.append(self.format(record))

    def pop_errors(self):
        """Return and clear the logged errors, for a test that expects some."""
        errors, self.lines = self.lines, []
        return errors


@pytest.fixture(autouse=True)
def error_log():
    """Fail any test that logs an ERROR, which is how Discord's handlers report exceptions."""
    handler = ErrorLog()
    logging.getLogger().addHandler(handler)
    yield handler
    logging.getLogger().removeHandler(handler)
    assert not handler.lines, "\n".join(handler.lines)
