"""Performance benchmarks, run by `make bench`."""
