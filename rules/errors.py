"""Exceptions. Each message gives the reason, and what would be legal."""


class UserError(Exception):
    """A request that is refused. The message is shown to the user, and nothing has changed."""


class IllegalOrder(UserError):
    """An order that the rules do not allow."""


class ParseError(UserError):
    """User input that could not be parsed."""


class AmbiguousInputError(UserError):
    """User input with several valid interpretations."""


class InvalidDataError(ValueError):
    """A design, sheet or scenario file that cannot be used."""
