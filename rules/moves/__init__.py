"""Movement: planning a move, and resolving it."""
