"""Background workers, and executors that keep slow work off the event loop."""
