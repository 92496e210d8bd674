"""Conversion of a `MessageSpec` to a `RenderedMessage`."""

import logging
from dataclasses import replace

from bot.background.render_queue import RenderQueue
from cogs.interactions.messages import (
    MAX_CONTENT_LENGTH,
    MessageSpec,
    RenderedMessage,
)
from render.text import truncate_text

log = logging.getLogger(__name__)


async def render_message(
    render_queue: RenderQueue, message: MessageSpec, can_wait: bool = False
) -> RenderedMessage:
    """Draw the images of `message`. If drawing fails, log it and return the text alone."""
    if not (message.overview or message.picture):
        return RenderedMessage(message)
    try:
        return RenderedMessage(
            message,
            *await render_queue.draw_pictures((message.overview, message.picture), can_wait),
        )
    except Exception:
        log.exception("A picture could not be drawn, so its message goes without it.")
        return RenderedMessage(message)


def strip_uploads(rendered: RenderedMessage) -> RenderedMessage:
    """Return `rendered` without its images and files, noting that Discord rejected them."""
    message = rendered.spec
    note = (
        f"⚠️ Discord would not take the {'file' if message.files else 'picture'}. Try again later."
    )
    content = (
        f"{truncate_text(message.content, MAX_CONTENT_LENGTH - len(note) - 1)}\n{note}".strip()
    )
    return RenderedMessage(replace(message, content=content, files=()))
