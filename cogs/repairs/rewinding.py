"""Ask an organizer to confirm a rewind, and let them cancel it afterwards."""

from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import DANGER, Button, MessageSpec, build_custom_id
from cogs.repairs.arguments import load_repair_view
from readmodels.match_info import PlayerView
from render.repairs import format_discarded_events, format_repair_receipt
from scenarios.model.orders import CancelRewind


async def ask_to_confirm_rewind(
    context: InteractionContext, player_view: PlayerView, step: int, reason: str
) -> None:
    match_id = player_view.match_info.id
    preview = await context.bot.repairs.preview_rewind(match_id, context.member, step, reason)
    question = f"⚠️ This would {preview.description}."
    if preview.undone_events:
        question += (
            " Both players' plans would be cancelled, and dice rolled afresh. You can take the "
            "rewind back until the next order."
        )
    buttons = [
        Button("Yes, rewind", build_custom_id("rewind", match_id, preview.token), DANGER),
        Button("No, leave it", build_custom_id("never mind")),
    ]
    await context.show_message(
        MessageSpec(
            question,
            body=format_discarded_events(player_view, preview.undone_events),
            rows=[buttons],
        )
    )


@register_action("rewind", in_place=True)
async def _handle_rewind(context: InteractionContext, match_id: str, token: str) -> None:
    player_view, repairs = await load_repair_view(context, int(match_id)), context.bot.repairs
    is_applied, step = await repairs.confirm_rewind(
        player_view.match_info.id, token, context.user_id
    )
    cancel_button = Button("Take the rewind back", build_custom_id("cancel rewind", match_id, step))
    await context.show_message(
        MessageSpec(format_repair_receipt(is_applied), rows=[[cancel_button]] if step else [])
    )


@register_action("cancel rewind", in_place=True)
async def _handle_cancel_rewind(context: InteractionContext, match_id: str, step: str) -> None:
    player_view, order = await load_repair_view(context, int(match_id)), CancelRewind(int(step))
    reason = "The rewind was a mistake."
    await context.send_text(
        format_repair_receipt(
            await context.bot.repairs.request_repair(
                player_view.match_info.id, context.member, order, reason
            )
        )
    )
