"""Helpers that play a mission through the real bot, accepting every suggestion."""

from scenarios.model.state import DecisionKind
from tests.cogs.playing import confirm_if_asked


async def submit_suggested_order(server):
    """Submit the suggested order for the first awaited decision, and return the reply.

    For a move, stand still.
    """
    user = (await server.list_awaited_users())[0]
    decision_kind = (await user.load_view()).decision.kind
    if decision_kind is DecisionKind.READY:
        return await user.get_prompt().click_button("Ready")
    if decision_kind is DecisionKind.BID:
        if (await user.load_view()).state.bids:
            return await (await user.run_command("dropout")).click_button("Yes")
        return await confirm_if_asked(
            await user.run_command("bid", tons=str((await user.load_view()).scenario.fair_bid))
        )
    if decision_kind is DecisionKind.MOVE:
        return await user.submit_order("move", mech=(await user.load_view()).decision.mechs[0])
    panel = await user.run_command("orders")
    for label in ("Suggest a force", "Pick for me"):
        if label in panel.buttons:
            panel = await panel.click_button(label)
    return await confirm_if_asked(await panel.click_button("Confirm"))


async def play_to_turn(server, turn):
    while (state := (await server.spectator.load_view()).state).turn < turn and not state.result:
        assert not (await submit_suggested_order(server)).is_refused


async def play_until_decision(server, decision_kind):
    """Play until a decision of `decision_kind` is awaited, and return its user."""
    while (await server.spectator.load_view()).pending_decisions[0].kind is not decision_kind:
        assert not (await submit_suggested_order(server)).is_refused
    return (await server.list_awaited_users())[0]
