"""The lines of the self-test's report: each request, Discord's error, and the remedy."""

from enum import StrEnum
from http import HTTPStatus

import discord

from cogs.delivery.threads import get_retry_after_seconds
from cogs.interactions import error_codes as codes
from readmodels.escaping import escape_markdown_line
from render.text import format_count, truncate_text

_MAX_ERROR_LENGTH = 110


class RequestKind(StrEnum):
    MESSAGE = "Post a message"
    PICTURE = "Post a picture"
    EDIT = "Edit a message"
    HISTORY = "Read the history"
    THREAD = "Open a thread"
    THREAD_MESSAGE = "Post in a thread"
    RENAME = "Rename a thread"
    DM = "Send you a DM"
    FORM = "Open a form"
    CLEANUP = "Clean up"


class CheckFailedError(Exception):
    """A check failed without an error from Discord. The message says what to do."""


_PERMISSIONS = {
    RequestKind.MESSAGE: "**View Channel** and **Send Messages**",
    RequestKind.PICTURE: "**Attach Files** and **Embed Links**",
    RequestKind.EDIT: "**View Channel**, **Attach Files** and **Embed Links**",
    RequestKind.HISTORY: "**Read Message History**",
    RequestKind.THREAD: "**Create Public Threads**",
    RequestKind.THREAD_MESSAGE: "**Send Messages in Threads**",
    RequestKind.RENAME: "**Manage Threads**",
}
_REMEDIES = {
    **dict.fromkeys(
        codes.DM_UNAVAILABLE_CODES,
        "Allow DMs under this server's Privacy Settings. Without them, I remind you in the thread.",
    ),
    codes.QUARANTINED: "Discord has quarantined me. My host can appeal to its developer support.",
    codes.DMS_TOO_FAST: "Wait a few minutes, and test again.",
    codes.UPLOADS_LIMITED: "Discord limits this server's uploads. Ask its support to lift that.",
    codes.TOO_MANY_THREADS: "Close some of the server's active threads.",
    **dict.fromkeys(codes.BLOCKED_BY_AUTOMOD, "Exempt my role under Server Settings → AutoMod."),
}


def format_success(kind: RequestKind) -> str:
    return f"✅ {kind}"


def format_skipped(kind: RequestKind, prerequisite: RequestKind) -> str:
    return f"⏭️ {kind}: not tried, since “{prerequisite}” failed"


def format_failure(kind: RequestKind, error: Exception) -> str:
    if isinstance(error, CheckFailedError):
        return f"❌ {kind}: {error}"
    if isinstance(error, discord.HTTPException):
        text = escape_markdown_line(truncate_text(" ".join(error.text.split()), _MAX_ERROR_LENGTH))
        cause = f"Discord says “{text}” (HTTP {error.status}, code {error.code})"
    elif isinstance(error, discord.RateLimited):
        cause = "Discord's rate limit"
    else:  # a network error's text can contain the URL, and so a token
        cause = f"no answer from Discord ({type(error).__name__})"
    return f"❌ {kind}: {cause}. {_get_remedy(kind, error)}"


def _get_remedy(kind: RequestKind, error: Exception) -> str:
    if (seconds := get_retry_after_seconds(error)) is not None:
        return f"Test again in {format_count(int(seconds // 60) + 1, 'minute')}."
    if not isinstance(error, discord.HTTPException):
        return "Test again. If it lasts, my host should check the network."
    if error.code in _REMEDIES:
        return _REMEDIES[error.code]
    if error.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return "That is an outage at Discord. Test again later."
    if kind is RequestKind.CLEANUP:
        return "A moderator can delete what is left."
    if error.status == HTTPStatus.FORBIDDEN and kind in _PERMISSIONS:
        return f"Allow me {_PERMISSIONS[kind]} under Edit Channel → Permissions."
    return "Test again. If it lasts, report this line as a bug in Batchall."
