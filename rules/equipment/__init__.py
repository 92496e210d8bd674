"""The Standard rules' equipment, and the traits that the rules query."""
