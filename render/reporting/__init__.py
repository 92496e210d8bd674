"""Text reports of match events."""
