"""Serialization of matches, orders and events."""
