"""Ask an organizer to confirm a void that would decide a tournament's title."""

from bot.repairs.service import VoidPreview
from bot.tournament.titles import format_champions
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import DANGER, SUCCESS, Button, MessageSpec, build_custom_id
from cogs.repairs.arguments import load_repair_view
from readmodels.escaping import escape_markdown_line
from render.repairs import format_repair_receipt

_PAIR_AGAIN = "pair again"


async def ask_to_confirm_void(
    context: InteractionContext, match_id: int, preview: VoidPreview
) -> None:
    question = (
        f"⚠️ With match {match_id} void, **{escape_markdown_line(preview.tournament_name)}** is "
        "over and its title "
        f"goes to {format_champions(preview.champion_ids)}. Should the two play again first?"
    )
    buttons = [
        Button(
            "Void it, and pair them again",
            build_custom_id("void", match_id, preview.token, _PAIR_AGAIN),
            SUCCESS,
        ),
        Button(
            "Void it, and give the title",
            build_custom_id("void", match_id, preview.token, ""),
            DANGER,
        ),
        Button("Cancel", build_custom_id("never mind")),
    ]
    await context.show_message(MessageSpec(question, rows=[buttons]))


@register_action("void", in_place=True)
async def _handle_void(context: InteractionContext, match_id: str, token: str, choice: str) -> None:
    match_info = (await load_repair_view(context, int(match_id))).match_info
    is_applied = await context.bot.repairs.confirm_void(
        match_info.id, token, context.user_id, choice == _PAIR_AGAIN
    )
    await context.send_text(format_repair_receipt(is_applied))
