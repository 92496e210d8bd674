"""Immutable match data that `bot` loads and `render` formats."""
