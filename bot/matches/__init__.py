"""Match services: creation, orders, undo, deadlines and loading."""
