"""Players' clocks, bot time, quiet hours and time zones."""
