"""Aliases for users whose data was erased. Their matches and results remain."""

# Discord ids store a timestamp in the higher bits, so no real user has an id in this range.
ALIAS_IDS = range(1 << 21, 1 << 22)


def format_alias_name(alias_id: int) -> str:
    return f"Former player {ALIAS_IDS.index(alias_id)}"


def format_mention(user_id: int) -> str:
    """Return a Discord mention of `user_id`, or the alias name if the user was erased.

    >>> format_mention(ALIAS_IDS[2]), format_mention(80351110224678912)
    ('**Former player 2**', '<@80351110224678912>')
    """
    return f"**{format_alias_name(user_id)}**" if user_id in ALIAS_IDS else f"<@{user_id}>"
