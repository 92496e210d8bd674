"""Team matches: seating, force shares and leaving a team."""
