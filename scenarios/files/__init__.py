"""Scenario files and uploads: reading, checking and writing them."""
