"""The state machine that applies orders, undos and repairs to a match."""
