"""Sandbox exceptions. Each message is one line, suitable for display."""


class SandboxError(Exception):
    """The sandbox cannot start."""


class InvalidRequestError(Exception):
    """The page sent a request that Discord's own client would not send."""
