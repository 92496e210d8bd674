"""The Discord permissions that the bot and the players require."""

import discord

from rules.errors import UserError

# The labels are those in Discord's settings.
_BOT_PERMISSION_LABELS = {
    "view_channel": "View Channel",
    "send_messages": "Send Messages",
    "embed_links": "Embed Links",
    "attach_files": "Attach Files",
    "read_message_history": "Read Message History",
    "create_public_threads": "Create Public Threads",
    "send_messages_in_threads": "Send Messages in Threads",
}
PERMISSIONS = discord.Permissions(**dict.fromkeys(_BOT_PERMISSION_LABELS, True))
_PLAYER_PERMISSION_LABELS = {
    "view_channel": "View Channel",
    "read_message_history": "Read Message History",
    "send_messages_in_threads": "Send Messages in Threads",
    "use_application_commands": "Use Application Commands",
}


def list_missing_bot_permissions(permissions: discord.Permissions) -> list[str]:
    if not permissions.view_channel:  # Discord then reports every other permission as denied too
        return [_BOT_PERMISSION_LABELS["view_channel"]]
    return [name for flag, name in _BOT_PERMISSION_LABELS.items() if not getattr(permissions, flag)]


def list_missing_player_permissions(permissions: discord.Permissions) -> list[str]:
    if not permissions.view_channel:  # Discord then reports all others as denied too
        return [_PLAYER_PERMISSION_LABELS["view_channel"]]
    return [
        name for flag, name in _PLAYER_PERMISSION_LABELS.items() if not getattr(permissions, flag)
    ]


def require_permissions(permissions: discord.Permissions) -> None:
    if names := list_missing_bot_permissions(permissions):
        raise UserError(
            f"I cannot run matches in this channel. Ask an admin to give me: {', '.join(names)}."
        )
