"""Shapes, text, colours and caches that are independent of the game."""
