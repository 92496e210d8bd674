"""The Discord layer: commands, buttons, panels and post delivery. It has no game logic."""
