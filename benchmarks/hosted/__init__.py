"""Shared code for benchmarks of the real `batchall run` process: matches, players and meters."""
