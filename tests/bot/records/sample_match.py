"""A short match on the simulated server with every kind of secret, and an undo of rolled dice."""

import json

from bot.records.audit import audit_record
from scenarios.model.orders import Ready
from tests.cogs.playing import confirm_if_asked
from tests.cogs.small_board import deploy_forces, skip_movement

SEED = "5eed" * 16


async def read_attachment(observed, suffix="record.json"):
    (attachment,) = [
        attachment
        for attachment in observed.message.attachments
        if attachment.filename.endswith(suffix)
    ]
    return await attachment.read()


async def audit_attachment(observed, suffix="record.json"):
    return audit_record(json.loads(await read_attachment(observed, suffix)))


def fix_entropy(server):
    """Use fixed entropy for Ready orders.

    SimCord's interaction ids vary, and would change the dice.
    """
    submit, ids = server.bot.referee.submit_order, iter((1456074443980800059, 1456074443980800062))

    async def submit_with_fixed_id(match_id, user_id, order, *args, **kwargs):
        order = Ready(str(next(ids))) if isinstance(order, Ready) else order
        return await submit(match_id, user_id, order, *args, **kwargs)

    server.bot.referee.submit_order = submit_with_fixed_id


async def play_opening(server, opener, other):
    """Play from the opening bid to turn 1's weapon phase. Return the Watcher and Hunter users."""
    await other.submit_order("floor", tons="90")
    await confirm_if_asked(await opener.run_command("bid", tons="95"))
    await (await opener.run_command("dropout")).click_button("Yes")
    watcher, hunter = opener, other
    await deploy_forces(watcher, hunter)
    await watcher.submit_order("queue", mech="W2", steps="R")
    await hunter.submit_order("faults", first="W1", first_turn=1, second="W2", second_turn=7)
    await skip_movement(server)
    return watcher, hunter


async def declare_mutual_fire(watcher, hunter):
    await hunter.submit_order("fire", mech="H1", target="W1", weapons="all")
    await watcher.submit_order("fire", mech="W1", target="H1", weapons="all")


async def play_sample_match(server):
    """Play the match. Return a live record with an attack still sealed, and the summary post."""
    fix_entropy(server)
    watcher, hunter = await play_opening(server, *await server.advance_to_bidding())
    await hunter.submit_order("fire", mech="H1", weapons="none")
    await declare_mutual_fire(watcher, hunter)
    await watcher.run_command("undo")
    await hunter.get_last_post().click_button("Agree")
    await declare_mutual_fire(watcher, hunter)
    await hunter.submit_order("physical", mech="H1", attack="kick")
    await watcher.submit_order("physical", mech="W1", attack="none")
    await skip_movement(server)
    await hunter.submit_order("fire", mech="H2", target="W1", weapons="all")
    live_record = await read_attachment(await server.spectator.run_command("record"), "so-far.json")
    await (await watcher.run_command("concede")).click_button("Yes")
    return live_record, server.spectator.get_last_post()
