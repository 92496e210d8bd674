"""Commands to open the current decision, undo and concede."""

from discord import app_commands
from discord.app_commands import Choice
from discord.ext import commands

from bot.client import Batchall
from bot.matches.exits import create_concession, list_heirs
from bot.matches.undo import UndoTarget
from cogs.arguments.shared import configure_match_option
from cogs.delivery.tracked_posts import register_tracking
from cogs.interactions.actions import register_action
from cogs.interactions.buttons import create_team_button
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import DANGER, Button, MessageSpec, build_custom_id
from cogs.panels.flow import open_current_decision, submit_order
from db.outbox import PostKind, enqueue_post
from readmodels.match_info import PlayerView
from render.status import format_waiting_lines
from render.undo import UndoResult, format_undo_requested
from rules.errors import UserError
from scenarios.engine.legality import require_open_decision, validate_order
from scenarios.model.orders import Concede
from scenarios.model.state import DecisionKind

register_tracking(PostKind.REQUEST, "token")


class OrderCommands(commands.Cog):
    @app_commands.command()
    @configure_match_option
    async def orders(self, interaction: Interaction, match: int | None = None) -> None:
        """Open the panel for your current decision."""
        async with handle_interaction(interaction) as context:
            await open_current_decision(
                context, await context.resolve_player_view(match, *DecisionKind)
            )

    @app_commands.command()
    @app_commands.describe(what="If not whichever came last")
    @app_commands.choices(
        what=[
            Choice(name="My last order, leaving my plans", value=UndoTarget.ORDER.value),
            Choice(name="My last plan: a queue, a floor or a keeping", value=UndoTarget.PLAN.value),
        ]
    )
    @configure_match_option
    async def undo(
        self, interaction: Interaction, match: int | None = None, what: str | None = None
    ) -> None:
        """Take back your last order or plan. If play has gone on, your opponent must agree."""
        async with handle_interaction(interaction) as context:
            await _request_undo(
                context,
                await context.resolve_player_view(match),
                UndoTarget(what) if what else None,
            )

    @app_commands.command()
    @configure_match_option
    async def concede(self, interaction: Interaction, match: int | None = None) -> None:
        """Give up the match."""
        async with handle_interaction(interaction) as context:
            player_view = await context.resolve_player_view(match)
            own_view = await context.bot.match_repository.load_player_view(
                player_view.match_info.id, context.user_id
            )
            validate_order(
                own_view.view, create_concession(own_view.match_info, own_view.view.seat)
            )
            buttons = [
                Button(
                    "Yes, I concede", build_custom_id("concede", player_view.match_info.id), DANGER
                ),
                Button("No, play on", build_custom_id("never mind", player_view.match_info.id)),
            ]
            question = (
                f"⚠️ Concede match {player_view.match_info.id}? That ends it, and cannot be undone."
            )
            if own_view.view.teammates:
                question += " It is for your whole team."
            if own_view.view.seat is not None and list_heirs(
                own_view.match_info, own_view.view.seat
            ):
                question += " To leave it yourself, use Team."
                buttons.append(create_team_button(player_view.match_info))
            await context.show_message(MessageSpec(question, rows=[buttons]))


async def _request_undo(
    context: InteractionContext, player_view: PlayerView, target: UndoTarget | None
) -> None:
    match_id, view = player_view.match_info.id, player_view.view
    undo = await context.bot.undo_service.undo_last_action(
        match_id, context.user_id, view.state, target
    )
    if undo.result is UndoResult.ASKED:
        await context.send_text(format_undo_requested(undo))
    elif undo.result is UndoResult.CANCELLED:
        await context.send_text(f"✅ I have cancelled {undo.plan_text}. Your orders stand.")
    elif undo.result is UndoResult.AMBIGUOUS:
        assert view.decision
        state_key = match_id, view.decision.id, len(view.state.seals), view.state.counters.secrets
        buttons = [
            Button("Take back the order", build_custom_id("undo", *state_key, UndoTarget.ORDER)),
            Button("Cancel the plan", build_custom_id("undo", *state_key, UndoTarget.PLAN)),
        ]
        question = (
            f"Cancel {undo.plan_text}, or keep that and take back this order?\n> {undo.order_text}"
        )
        await context.show_message(MessageSpec(question, rows=[buttons]))
    else:
        updated_view = await context.load_player_view(match_id)
        lines = [
            f"✅ Your last order is taken back:\n> {undo.order_text}",
            *format_waiting_lines(updated_view),
        ]
        if notice := updated_view.view.plans.notice:
            lines.append(f"⚠️ {notice}")
        orders_button = Button("Give a new order", build_custom_id("orders", match_id))
        await context.show_message(MessageSpec("\n".join(lines), rows=[[orders_button]]))


@register_action("undo", in_place=True)
async def _handle_undo(
    context: InteractionContext,
    match_id: str,
    decision_id: str,
    commitment_count: str,
    secret_count: str,
    target: str,
) -> None:
    player_view = await context.load_player_view(match_id)
    require_open_decision(player_view.view, decision_id=int(decision_id))
    state = player_view.view.state
    # A sealed order can be changed or undone while its decision keeps the same id.
    if (len(state.seals), state.counters.secrets) != (int(commitment_count), int(secret_count)):
        raise UserError("Your sealed order has changed since. /undo again if need be.")
    await _request_undo(context, player_view, UndoTarget(target))


@register_action("concede", in_place=True)
async def _handle_concede(context: InteractionContext, match_id: str) -> None:
    await submit_order(context, await context.load_player_view(match_id), Concede())


@register_action("never mind", in_place=True)
async def _handle_cancel(context: InteractionContext, match_id: str = "") -> None:
    if match_id:
        await context.load_player_view(match_id)  # so that a reply in a DM names its match
    await context.send_text("Nothing has changed.")


@register_action("answer", in_place=True)
async def _handle_request_answer(
    context: InteractionContext, match_id: str, kind: str, token: str, answer: str
) -> None:
    player_view = await context.load_player_view(match_id)
    await context.bot.request_service.answer_request(
        player_view.match_info.id, context.user_id, kind, token, answer == "Agree"
    )
    verb = "agreed to" if answer == "Agree" else "declined"
    await _close_request(context, player_view, f"{verb} the {kind}")


@register_action("withdraw request", in_place=True)
async def _handle_request_withdrawal(
    context: InteractionContext, match_id: str, kind: str, token: str
) -> None:
    player_view = await context.load_player_view(match_id)
    await context.bot.request_service.withdraw_request(
        player_view.match_info.id, context.user_id, kind, token
    )
    await _close_request(context, player_view, f"withdrew the request to {kind}")


async def _close_request(
    context: InteractionContext, player_view: PlayerView, action_text: str
) -> None:
    """Replace the request's message with `action_text`, keeping the quoted order."""
    request_text = context.interaction.message.content if context.interaction.message else ""
    quoted_lines = [line for line in request_text.splitlines() if line.startswith("> ")]
    player_name = player_view.format_player(player_view.match_info.find_seat(context.user_id) or 0)
    await context.send_text("\n".join([f"{player_name} {action_text}.", *quoted_lines]))


@register_action("dm")
async def _handle_dm_prompt(context: InteractionContext, match_id: str, decision_id: str) -> None:
    player_view = await context.load_player_view(match_id)
    require_open_decision(player_view.view, decision_id=int(decision_id))
    async with context.bot.referee.open_transaction() as session:
        enqueue_post(
            session,
            PostKind.PRIVATE_PROMPT,
            context.user_id,
            player_view.match_info.id,
            direct=True,
        )
    await context.send_text(
        "Look in your DMs. If they are closed, the panel here is just as private."
    )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(OrderCommands())
