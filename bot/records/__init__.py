"""Match records: export of a match as one JSON file, and its verification."""
