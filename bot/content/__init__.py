"""Scenarios, maps and forces that users upload or save."""
