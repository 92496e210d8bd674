"""The `batchall` entry script, with the fake Discord server's address as its first argument."""

import os
import sys

from bot.cli.main import main

if __name__ == "__main__":
    import discord
    import yarl

    # Patch both URLs before any connection, so that no request reaches discord.com. Interaction
    # replies use the same base URL.
    address = sys.argv.pop(1)
    discord.http.Route.BASE = f"http://{address}/api/v10"
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(f"ws://{address}/gateway")
    if seconds := os.environ.get("FAKE_DISCORD_MAX_OFFLINE_SECONDS"):  # shortens test timeouts
        from bot.hosting import runner

        runner.MAX_OFFLINE_SECONDS = float(seconds)
    if seconds := os.environ.get("FAKE_DISCORD_THREAD_WAIT_SECONDS"):
        from cogs.delivery import threads

        threads.REQUEST_TIMEOUT_SECONDS = int(seconds)
    sys.exit(main())
