"""The self-test's buttons and its modal."""

import logging

from cogs.delivery.threads import REQUEST_ERRORS
from cogs.interactions.access import is_organizer
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    MAX_RADIO_BUTTON_COUNT,
    PRIMARY,
    SUCCESS,
    Button,
    MessageSpec,
    ModalField,
    ModalSpec,
    build_custom_id,
)
from cogs.self_test.checks import SelfTest
from cogs.self_test.report import RequestKind, format_failure, format_success
from rules.errors import UserError

log = logging.getLogger(__name__)

OPEN_TEST_MODAL_ACTION = "open test form"
SELF_TEST_DESCRIPTION = (
    "-# The self-test tries each kind of request that a match needs, here and in a DM to you, "
    "and cleans up."
)
_TITLE = "Self-test"
_MODAL_PENDING_LINE = f"⬜ {RequestKind.FORM}: press the button below, and submit it."
_CHOICES = tuple(f"Choice {number}" for number in range(1, MAX_RADIO_BUTTON_COUNT + 2))
# One of each component that a match's modals use.
_TEST_MODAL = ModalSpec(
    "Self-test: just submit this",
    (
        ModalField("A text box", "Optional", required=False),
        ModalField("Radio buttons", "Optional", required=False, choices=_CHOICES[:2]),
        ModalField("A list", "Optional", required=False, choices=_CHOICES),
    ),
)


def create_self_test_button(channel_id: int) -> Button:
    return Button("Run the self-test", build_custom_id("self-test", channel_id), SUCCESS)


async def may_run_self_test(context: InteractionContext) -> bool:
    """Return whether the user is an organizer.

    The self-test posts publicly, and counts against Discord's rate limit for new threads.
    """
    return await is_organizer(context)


def _render_report(lines: list[str], has_modal_button: bool = True) -> MessageSpec:
    """Render `lines` in an embed, since ten errors can exceed a message's 2,000 characters."""
    buttons = (
        [Button("Test a form", build_custom_id(OPEN_TEST_MODAL_ACTION), PRIMARY)]
        if has_modal_button
        else []
    )
    return MessageSpec(title=_TITLE, body="\n".join(lines), rows=[buttons])


def _replace_modal_line(interaction: Interaction, line: str) -> list[str]:
    """Return the report's lines, with the last replaced by `line`.

    They are read from the interaction's message, so they survive a restart.
    """
    embeds = interaction.message.embeds if interaction.message else []
    lines = "\n".join(embed.description or "" for embed in embeds).splitlines()
    return [*lines[:-1], line]


@register_action("self-test", in_place=True)
async def _handle_self_test(context: InteractionContext, channel_id: str) -> None:
    if not await may_run_self_test(context):
        raise UserError("Only an organizer can run the self-test.")
    await context.send_text("Testing…")
    lines = await SelfTest(context, int(channel_id)).run_checks()
    await context.show_message(_render_report([*lines, _MODAL_PENDING_LINE]))


async def open_test_modal(interaction: Interaction) -> None:
    """Open the test modal. It is not a registered action: a modal cannot follow a deferral."""
    try:
        await interaction.response.send_modal(_TEST_MODAL.build_modal(build_custom_id("test form")))
    except REQUEST_ERRORS as error:
        line = format_failure(RequestKind.FORM, error)
        log.warning("Self-test: %s", line)  # an expired interaction cannot be answered at all
        async with handle_interaction(interaction, in_place=True) as context:
            await context.show_message(_render_report(_replace_modal_line(interaction, line)))


@register_action("test form", in_place=True)
async def _handle_test_modal(context: InteractionContext) -> None:
    lines = _replace_modal_line(context.interaction, format_success(RequestKind.FORM))
    await context.show_message(_render_report(lines, has_modal_button=False))
