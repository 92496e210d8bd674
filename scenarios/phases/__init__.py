"""The phases of a match: their decisions, order validation and order execution."""
