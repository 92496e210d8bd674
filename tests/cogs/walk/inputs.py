"""Random input for any command, select or form, derived from its own definition."""

from discord import AppCommandOptionType as OptionType
from discord import ComponentType

from tests.rules.files.test_mul import format_entity, make_mul

SAMPLE_TEXTS = (
    "1",
    "2",
    "5",
    "60",
    "130",
    "200",
    "F2",
    "R F1",
    "L",
    "B1",
    "N",
    "SE",
    "all",
    "none",
)
SMALL_NUMBER_RANGE = 6


class RandomInputs:
    def __init__(self, rng, users):
        self.rng, self.users = rng, users
        self.hex_labels = ["0101"]

    def choose_text(self):
        return self.rng.choice(self.hex_labels if self.rng.random() < 0.4 else SAMPLE_TEXTS)

    async def fill_command(self, user, channel, command, optional_probability, **options):
        """Add to `options` each required option, and others with `optional_probability`.

        Return `options`.
        """
        for option in command.parameters:
            # A value from a list is valid more often than a typed one, so it is given more often.
            probability = optional_probability * (3 if option.choices else 1)
            is_chosen = option.required or self.rng.random() < probability
            if is_chosen and option.name != "match" and option.display_name not in options:
                value = await self._choose_value(user, channel, command, option, options)
                if value is not None:
                    options[option.display_name] = value
        return options

    async def _choose_value(self, user, channel, command, option, options):
        values = [choice.value for choice in option.choices]
        if option.autocomplete:
            names = command.qualified_name, option.display_name
            if channel is user.dm:
                suggestions = await user.member.user.autocomplete(*names, "", **options)
            else:
                suggestions = await user.member.autocomplete(channel, *names, "", **options)
            values = [suggestion["value"] for suggestion in suggestions]
        if values:
            return self.rng.choice(values)
        match option.type:
            case OptionType.string:
                return self.choose_text()
            case OptionType.integer:
                return self._choose_integer(option.min_value or 0, option.max_value)
            case OptionType.boolean:
                return self.rng.random() < 0.5
            case OptionType.user:
                return self.rng.choice(self.users).member
            case OptionType.attachment:
                return "force.mul", make_mul(format_entity(), format_entity("Locust LCT-1V"))
        assert not option.required, f"no input for the type {option.type} of {option.name}"
        return None

    def _choose_integer(self, minimum, maximum):
        if self.rng.random() < 0.2:
            return minimum
        small_maximum = min(minimum + SMALL_NUMBER_RANGE, maximum or minimum + SMALL_NUMBER_RANGE)
        is_small = maximum is None or self.rng.random() < 0.5
        return self.rng.randint(minimum, small_maximum if is_small else maximum)

    def choose_options(self, select):
        values = [option["value"] for option in select["options"]]
        count = self.rng.randint(select.get("min_values", 1), select.get("max_values", 1))
        return self.rng.sample(values, min(count, len(values)))

    def fill_form(self, modal):
        values = {}
        for modal_field in (row["component"] for row in modal["components"]):
            if not modal_field.get("required", True) and self.rng.random() < 0.5:
                continue
            value = (
                self.rng.choice(modal_field["options"])["value"]
                if "options" in modal_field
                else None
            )
            is_select = modal_field["type"] == ComponentType.string_select.value
            values[modal_field["custom_id"]] = [value] if is_select else value or self.choose_text()
        return values
