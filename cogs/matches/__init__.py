"""A match's commands and posts."""
