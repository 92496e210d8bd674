"""The scenario language: regions, sets of 'Mechs, choices, markers, rules and goals."""
