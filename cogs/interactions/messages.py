"""Declarative messages and modals. Only this module fits them to Discord's limits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Any

import discord

from readmodels.escaping import sanitize_line
from render.map_overlay import Picture
from render.text import truncate_text

MAX_CONTENT_LENGTH, MAX_DESCRIPTION_LENGTH, MAX_FIELD_LENGTH, MAX_EMBED_LENGTH, MAX_OPTION_COUNT = (
    2000,
    4096,
    1024,
    6000,
    25,
)
MAX_ROW_COUNT, MAX_BUTTONS_PER_ROW = 5, 5
MAX_RADIO_BUTTON_COUNT = 5
EMBED_COLOUR = 0xC8862B
PRIMARY, SECONDARY = discord.ButtonStyle.primary, discord.ButtonStyle.secondary
SUCCESS, DANGER = discord.ButtonStyle.success, discord.ButtonStyle.danger

_PREFIX, _SEPARATOR = "batchall", "|"


def build_custom_id(action: str, *arguments: object) -> str:
    """Return the custom id for `action` with `arguments`.

    The id contains all of its handler's input, so the component works after a restart.
    """
    return _SEPARATOR.join((_PREFIX, action, *map(str, arguments)))


def parse_custom_id(custom_id: str) -> list[str] | None:
    prefix, *rest = custom_id.split(_SEPARATOR)
    return rest if prefix == _PREFIX and rest else None


@dataclass(frozen=True, slots=True)
class Button:
    label: str
    id: str
    style: discord.ButtonStyle = SECONDARY
    disabled: bool = False


@dataclass(frozen=True, slots=True)
class Option:
    label: str
    value: str
    description: str = ""
    is_selected: bool = False


@dataclass(frozen=True, slots=True)
class Select:
    placeholder: str
    id: str
    options: Sequence[Option]
    min_values: int = 1
    max_values: int = 1


Row = Sequence[Button] | Select
Drawing = Callable[[], Picture]


@dataclass(frozen=True)
class MessageSpec:
    content: str = ""
    title: str = ""
    body: str = ""
    fields: Sequence[tuple[str, str]] = ()
    footer: str = ""
    overview: Drawing | None = None  # a bare attachment, which Discord shows first and widest
    picture: Drawing | None = None  # inside the embed
    files: Sequence[tuple[str, str | bytes]] = ()  # (filename, contents)
    rows: Sequence[Row] = ()
    ping_user_ids: Sequence[int] = ()
    ping_role_ids: Sequence[int] = ()
    replay: tuple[int, str] | None = None  # replaces `overview`: (match id, seed hash)


class _Upload(discord.File):
    def close(self) -> None:
        """Close the buffer too. discord.py leaves it open in a reference cycle."""
        super().close()
        self.fp.close()


@dataclass(frozen=True)
class RenderedMessage:
    """A `MessageSpec` with its images drawn."""

    spec: MessageSpec
    overview: Picture | None = None
    picture: Picture | None = None

    @property
    def content(self) -> str | None:
        return truncate_text(self.spec.content, MAX_CONTENT_LENGTH) or None

    def to_send_kwargs(self) -> dict[str, Any]:
        """Return the keyword arguments for sending this message.

        Files can be read only once, so call this for each attempt.
        """
        spec = self.spec
        files = [
            _Upload(
                BytesIO(picture.data),
                picture.filename,
                description=truncate_text(picture.alt_text, MAX_FIELD_LENGTH),
            )
            for picture in (self.overview, self.picture)
            if picture
        ]
        files += [
            _Upload(BytesIO(body.encode() if isinstance(body, str) else body), name)
            for name, body in spec.files
        ]
        roles = [discord.Object(role_id) for role_id in spec.ping_role_ids]
        users = [discord.Object(user_id) for user_id in spec.ping_user_ids]
        return {
            "content": self.content,
            "embeds": self.build_embeds(),
            "files": files,
            "view": _build_view(spec.rows),
            "allowed_mentions": discord.AllowedMentions(
                everyone=False, roles=roles or False, replied_user=False, users=users
            ),
        }

    def to_edit_kwargs(self) -> dict[str, Any]:
        """Return the keyword arguments for editing an existing message into this one."""
        kwargs = self.to_send_kwargs()
        kwargs["attachments"] = kwargs.pop("files")
        return kwargs

    def build_embeds(self) -> list[discord.Embed]:
        spec = self.spec
        if not (spec.title or spec.body or spec.fields or self.picture):
            return []
        embed = discord.Embed(
            title=truncate_text(spec.title, 256) or None,
            description=truncate_text(spec.body, MAX_DESCRIPTION_LENGTH) or None,
            colour=EMBED_COLOUR,
        )
        if spec.footer:
            embed.set_footer(text=spec.footer)
        for name, value in spec.fields:
            max_length = min(MAX_FIELD_LENGTH, MAX_EMBED_LENGTH - len(embed) - len(name))
            if max_length > 0:
                embed.add_field(name=name, value=truncate_text(value, max_length), inline=False)
        if self.picture:
            embed.set_image(url=f"attachment://{self.picture.filename}")
        return [embed]


def _build_view(rows: Sequence[Row]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    nonempty_rows = (row for row in rows if (row.options if isinstance(row, Select) else row))
    for row_index, row in enumerate(nonempty_rows):
        if isinstance(row, Select):
            view.add_item(_build_select(row, row_index))
            continue
        for button in row:
            label = truncate_text(sanitize_line(button.label), 80)
            view.add_item(
                discord.ui.Button(
                    style=button.style,
                    label=label,
                    custom_id=button.id,
                    disabled=button.disabled,
                    row=row_index,
                )
            )
    # The router dispatches by custom id. discord.py would keep a running view in memory for ever.
    view.stop()
    return view


def _build_select(select: Select, row_index: int) -> discord.ui.Select[discord.ui.View]:
    options = [
        discord.SelectOption(
            label=truncate_text(sanitize_line(option.label), 100),
            value=option.value,
            description=truncate_text(sanitize_line(option.description), 100) or None,
            default=option.is_selected,
        )
        for option in select.options[:MAX_OPTION_COUNT]
    ]
    return discord.ui.Select(
        custom_id=select.id,
        placeholder=truncate_text(sanitize_line(select.placeholder), 150),
        options=options,
        min_values=select.min_values,
        max_values=min(select.max_values, len(options)),
        row=row_index,
    )


@dataclass(frozen=True, slots=True)
class ModalField:
    label: str
    placeholder: str
    required: bool = True
    choices: tuple[str, ...] = ()  # if set, the user selects instead of typing

    def build_component(self, custom_id: str) -> discord.ui.Item[discord.ui.Modal]:
        """Return a text input, or a radio group or select if the field has `choices`.

        A select is used for more than `MAX_RADIO_BUTTON_COUNT` choices.
        """
        if not self.choices:
            return discord.ui.TextInput(
                custom_id=custom_id,
                placeholder=self.placeholder,
                required=self.required,
                max_length=100,
            )
        if len(self.choices) <= MAX_RADIO_BUTTON_COUNT:
            radio_options = [discord.RadioGroupOption(label=choice) for choice in self.choices]
            return discord.ui.RadioGroup(
                custom_id=custom_id, options=radio_options, required=self.required
            )
        options = [discord.SelectOption(label=choice) for choice in self.choices]
        return discord.ui.Select(
            custom_id=custom_id,
            placeholder=self.placeholder,
            options=options,
            required=self.required,
        )


@dataclass(frozen=True, slots=True)
class ModalSpec:
    title: str
    fields: tuple[ModalField, ...]

    def build_modal(self, custom_id: str) -> discord.ui.Modal:
        modal = discord.ui.Modal(title=self.title, custom_id=custom_id)
        for index, modal_field in enumerate(self.fields):
            modal.add_item(
                discord.ui.Label(
                    text=modal_field.label, component=modal_field.build_component(str(index))
                )
            )
        modal.stop()
        return modal
