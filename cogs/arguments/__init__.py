"""Descriptions, autocomplete and parsing for slash command options."""
