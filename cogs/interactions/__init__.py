"""Receive, route and reply to Discord interactions."""
