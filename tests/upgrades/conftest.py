from tests.cogs.conftest import empty_database, server  # noqa: F401
