"""Organizer repairs, player-reported results and judge calls."""
