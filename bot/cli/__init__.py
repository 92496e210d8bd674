"""The `batchall` command line."""
