"""The special rules that a scenario can list."""
