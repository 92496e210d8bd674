"""Helpers that list every command in the bot's command tree and fill in its options."""

from discord import AppCommandOptionType as Type
from discord.app_commands import Command


def list_commands(server):
    commands = (
        command for command in server.bot.tree.walk_commands() if isinstance(command, Command)
    )
    return sorted(commands, key=lambda command: command.qualified_name)


class CommandFiller:
    """Fills in command options for one user, using the first autocomplete choice."""

    def __init__(self, user):
        self.user, self.choices_cache = user, {}

    async def fetch_choices(self, command, option, options):
        """Return the autocomplete choices of `option`, cached by callback and `options`."""
        key = command._params[option.name].autocomplete, repr(options)
        if key not in self.choices_cache:
            names = command.qualified_name, option.display_name
            channel = self.user.server.thread
            self.choices_cache[key] = await self.user.member.autocomplete(
                channel, *names, "", **options
            )
        return self.choices_cache[key]

    async def fill_required_options(self, command):
        """Return a value for each required option of `command`, calling every autocomplete."""
        options = {}
        for option in command.parameters:
            values = [choice.value for choice in option.choices]
            if option.autocomplete:
                previous_options = {} if option.name == "match" else options
                values = [
                    suggestion["value"]
                    for suggestion in await self.fetch_choices(command, option, previous_options)
                ]
            if option.required:
                options[option.display_name] = (
                    values[0] if values else self._get_placeholder_value(option)
                )
        return options

    def _get_placeholder_value(self, option):
        return {
            Type.string: "1",
            Type.integer: option.min_value or 1,
            Type.boolean: True,
            Type.user: self.user.server.alice.member,
            Type.attachment: ("empty.mtf", b" "),
        }[option.type]
