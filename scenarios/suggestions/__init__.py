"""Suggested orders. Each is legal, and is computed from the player's view alone."""
