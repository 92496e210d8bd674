"""The `scenario` option: a built-in scenario or one uploaded to this guild."""

from discord.app_commands import Choice

from cogs.arguments.autocomplete import MAX_LABEL_LENGTH, filter_choices
from cogs.arguments.parsing import LABEL_SEPARATOR, resolve_name
from cogs.interactions.context import Interaction, InteractionContext
from render.text import truncate_text
from scenarios.files.library import load_built_in_scenarios


async def complete_scenario(interaction: Interaction, query: str) -> list[Choice[str]]:
    names_by_key = await interaction.client.catalogue.list_scenarios(interaction.guild_id or 0)
    built_in = load_built_in_scenarios()
    choices = filter_choices(((name, key) for key, name in names_by_key.items()), query)
    return [
        Choice(
            name=truncate_text(
                f"{choice.name}{LABEL_SEPARATOR}{config.scenario.summary}", MAX_LABEL_LENGTH
            ),
            value=choice.value,
        )
        if (config := built_in.get(choice.value))
        else choice
        for choice in choices
    ]


async def resolve_scenario_key(context: InteractionContext, text: str) -> str:
    names_by_key = await context.bot.catalogue.list_scenarios(context.interaction.guild_id or 0)
    keys_by_name = {name: key for key, name in names_by_key.items()}
    return keys_by_name[
        resolve_name(text, {name: [key] for name, key in keys_by_name.items()}, "scenario")
    ]
