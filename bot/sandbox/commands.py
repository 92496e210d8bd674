"""List the bot's slash commands, and parse their option values from text."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from discord import AppCommandOptionType as Kind
from discord import AppCommandType, app_commands

from bot.sandbox.errors import InvalidRequestError
from bot.sandbox.guild import SimulatedGuild
from bot.sandbox.messages import Json

_SUBCOMMAND_TYPES = (Kind.subcommand.value, Kind.subcommand_group.value)
_BOOLEANS = {"true": True, "yes": True, "false": False, "no": False}


class CommandParser:
    def __init__(self, tree: app_commands.CommandTree[Any], guild: SimulatedGuild) -> None:
        self._guild = guild
        roots = tree.get_commands(type=AppCommandType.chat_input)
        leaves = (leaf for root in roots for leaf in _iter_leaf_commands(root.to_dict(tree)))
        self.by_name = {leaf["name"]: leaf for leaf in sorted(leaves, key=lambda c: c["name"])}

    def parse_options(self, command: str, raw_options: dict[str, str]) -> dict[str, Any]:
        """Parse `raw_options` of `command`.

        Raise `InvalidRequestError` for the first invalid one.
        """
        return {
            name: self._parse_value(self._get_option(command, name), raw_options[name])
            for name in raw_options
        }

    def parse_partial_options(self, command: str, raw_options: dict[str, str]) -> dict[str, Any]:
        """Parse `raw_options` for autocomplete, omitting those that are invalid or incomplete."""
        values: dict[str, Any] = {}
        for name, text in raw_options.items():
            with suppress(InvalidRequestError):
                values |= self.parse_options(command, {name: text})
        return values

    def _get_option(self, command: str, name: str) -> Json:
        if command not in self.by_name:
            raise InvalidRequestError(f"There is no command /{command}.")
        options: list[Json] = self.by_name[command]["options"]
        for option in options:
            if option["name"] == name:
                return option
        raise InvalidRequestError(f"/{command} has no option “{name}”.")

    def _parse_value(self, option: Json, text: str) -> Any:
        if option.get("choices"):
            return _parse_choice(option, text)
        match Kind(option["type"]):
            case Kind.integer:
                return _parse_number(option, text, int, "a whole number")
            case Kind.number:
                return _parse_number(option, text, float, "a number")
            case Kind.boolean:
                if text.casefold() not in _BOOLEANS:
                    raise _create_value_error(option, text, "True or False")
                return _BOOLEANS[text.casefold()]
            case Kind.user | Kind.mentionable:
                return self._guild.get_user(text).member
            case Kind.role:
                return self._guild.get_role(text)
            case Kind.channel:
                return self._parse_channel(option, text)
            case Kind.attachment:
                raise _create_value_error(option, text, "an uploaded file")
        return text

    def _parse_channel(self, option: Json, text: str) -> Any:
        channel = self._guild.channel
        for candidate in (channel, *channel.threads):
            if text.strip("<#>") in (candidate.name, str(candidate.id)):
                return candidate
        raise _create_value_error(option, text, f"a channel, such as #{channel.name}")


def _iter_leaf_commands(node: Json, prefix: str = "") -> Iterator[Json]:
    name, options = prefix + node["name"], node.get("options", [])
    if options and options[0]["type"] in _SUBCOMMAND_TYPES:
        for child in options:
            yield from _iter_leaf_commands(child, f"{name} ")
    else:
        yield {"name": name, "description": node["description"], "options": options}


def _parse_choice(option: Json, text: str) -> Any:
    choices = option["choices"]
    for key in ("value", "name"):
        for choice in choices:
            if str(choice[key]).casefold() == text.casefold():
                return choice["value"]
    raise _create_value_error(
        option, text, "one of " + ", ".join(choice["name"] for choice in choices)
    )


def _parse_number(
    option: Json, text: str, number_type: type[int] | type[float], expected: str
) -> float:
    try:
        return number_type(text)
    except ValueError:
        raise _create_value_error(option, text, expected) from None


def _create_value_error(option: Json, text: str, expected: str) -> InvalidRequestError:
    return InvalidRequestError(f"“{option['name']}” takes {expected}, not “{text}”.")
