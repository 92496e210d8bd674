"""The bot on a simulated Discord server, played from a browser. It holds no game logic."""
