"""Resolve an autocomplete label that a client submitted instead of its value.

Clients do so after a paste, a channel switch or an edit to another option. A label is a name
followed by any notes, each after `LABEL_SEPARATOR`. The notes may have changed since the label was
offered.
"""

import logging
import re
from collections.abc import Sequence
from typing import Any

from discord import AppCommandOptionType, app_commands
from discord.app_commands import Choice

from cogs.arguments.parsing import LABEL_SEPARATOR
from cogs.interactions.context import Interaction
from cogs.interactions.handling import acknowledge_interaction

log = logging.getLogger(__name__)

_SINGLE_WORD_PATTERN = re.compile(r"[\w-]*", re.ASCII)  # such as a tag or a hex; passed unchanged


def resolve_label(text: str, choices: Sequence[Choice[str]]) -> str:
    """Return the value of the only one of `choices` that `text` identifies.

    If there is no unique match, return a prefix of `text` for the command to validate.
    """
    if any(choice.value == text for choice in choices):
        return text
    parts = text.split(LABEL_SEPARATOR)
    for part_count in range(len(parts), 0, -1):
        prefix = LABEL_SEPARATOR.join(parts[:part_count])
        matches = [choice for choice in choices if choice.name == prefix]
        if not matches and len(parts) > 1:
            matches = [
                choice for choice in choices if choice.name.startswith(prefix + LABEL_SEPARATOR)
            ]
        if matches:
            return matches[0].value if len(matches) == 1 else prefix
    return parts[0]


def _list_submitted_options(interaction: Interaction) -> list[dict[str, Any]]:
    node: Any = interaction.data or {}
    while (options := node.get("options", [])) and "value" not in options[0]:
        node = options[0]  # a subcommand or subcommand group
    return list(options)


async def replace_labels(interaction: Interaction) -> None:
    """Replace labels with values in `interaction.data`, before discord.py parses options."""
    command = interaction.command
    if not isinstance(command, app_commands.Command):
        return
    # discord.py has no public API for an option's autocomplete callback.
    parameters = {parameter.display_name: parameter for parameter in command._params.values()}
    for option in _list_submitted_options(interaction):
        parameter, text = parameters.get(option["name"]), option["value"]
        if not (parameter and parameter.autocomplete and isinstance(text, str)):
            continue
        name = text.partition(LABEL_SEPARATOR)[0]
        if parameter.type is AppCommandOptionType.integer:
            option["value"] = int(name) if name.isdecimal() else text
        elif not _SINGLE_WORD_PATTERN.fullmatch(text):
            await acknowledge_interaction(interaction)
            try:
                choices: Any = await parameter.autocomplete(interaction, name)
            except Exception:
                log.exception("An option's choices could not be listed, so it is read as typed.")
                choices = []
            option["value"] = resolve_label(text, choices)
