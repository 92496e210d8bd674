"""Download files that users attach to a command."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord

from readmodels.escaping import escape_markdown_line
from render.text import truncate_text
from rules.errors import InvalidDataError, UserError
from rules.files.text import check_file_size


async def download_attachment(file: discord.Attachment, max_bytes: int) -> bytes:
    """Return the contents of `file`.

    Raise `InvalidDataError` if the download fails or, before downloading, if the size exceeds
    `max_bytes`.
    """
    check_file_size(file.size, max_bytes)
    try:
        return await file.read()
    except discord.HTTPException, aiohttp.ClientError, OSError:
        raise InvalidDataError(
            "Discord did not hand over the file. Please send it again."
        ) from None


@contextmanager
def reject_invalid_file(file: discord.Attachment) -> Iterator[None]:
    """Convert `InvalidDataError` to an `UserError` that names `file`.

    The error message may quote the file, so it is escaped.
    """
    try:
        yield
    except InvalidDataError as error:
        name, reason = (
            escape_markdown_line(truncate_text(file.filename, 80)),
            escape_markdown_line(truncate_text(str(error), 800)),
        )
        raise UserError(f"{name} is refused, and nothing is stored. {reason}") from None
