"""Weapon and physical attacks: planning them, and resolving them."""
