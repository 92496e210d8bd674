"""Registries of the renderer and the after-send hook for each kind of post."""

from collections.abc import Awaitable, Callable

from bot.client import Batchall
from cogs.interactions.messages import MessageSpec
from db.models import OutboxRow

PostRenderer = Callable[[Batchall, OutboxRow], Awaitable[MessageSpec | None]]
AfterSendHook = Callable[[Batchall, OutboxRow, int], Awaitable[None]]

POST_RENDERERS: dict[str, PostRenderer] = {}
AFTER_SEND_HOOKS: dict[str, AfterSendHook] = {}


def _create_registration_decorator[T](registry: dict[str, T], kind: str) -> Callable[[T], T]:
    def register_function(function: T) -> T:
        registry[kind] = function
        return function

    return register_function


def register_post_renderer(kind: str) -> Callable[[PostRenderer], PostRenderer]:
    """Return a decorator that registers the renderer for posts of `kind`.

    A renderer returns None if the post is obsolete. Every unsolicited message must use a renderer,
    since that is how the bot recognizes its posts in a channel's history.
    """
    return _create_registration_decorator(POST_RENDERERS, kind)


def register_after_send_hook(kind: str) -> Callable[[AfterSendHook], AfterSendHook]:
    """Return a decorator that registers the after-send hook for posts of `kind`.

    The hook receives the message id, before the channel's next post is sent. It must be idempotent,
    since it is retried after Discord errors and crashes. It is dropped if its target has been
    deleted, or after repeated internal errors.

    If `kind` has a hook and no renderer, nothing is sent and the message id is 0.
    """
    return _create_registration_decorator(AFTER_SEND_HOOKS, kind)
