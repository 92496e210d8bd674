"""Delivery of pending posts, and recovery when Discord rejects them."""
