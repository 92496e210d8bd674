"""Who may use the bot, and how often: servers, organizers, permissions and rate limits."""
