"""The schema of a scenario file: sides, forces, zones and victory conditions."""
