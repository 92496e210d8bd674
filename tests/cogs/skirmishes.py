"""Helpers that set up skirmishes, libraries and rated matches as users would."""

from contextlib import ExitStack

from bot.library.reading import find_files, read_files
from scenarios.model.state import DecisionKind
from tests.bot.test_library import write_files
from tests.cogs.playing import confirm_if_asked


async def add_to_library(server, directory, files):
    """Write `files` to `directory` and add them, as `batchall library add` does."""
    write_files(directory, files)
    with ExitStack() as exit_stack:
        contents = read_files(find_files(directory, exit_stack), None)
    await server.bot.library.add_source(str(directory), contents)


async def open_skirmish(server, accept_label="Accept", **options):
    """Post an open challenge by Alice, accept it as Bob, and make both ready."""
    assert not (await server.alice.run_command("challenge", server.channel, **options)).is_refused
    await server.bob.get_last_post(server.channel).click_button(accept_label)
    for user in (server.alice, server.bob):
        await user.get_prompt().click_button("Ready")


async def open_force_panel(user):
    return await user.get_prompt().click_button("Pick and deploy")


async def confirm_order(panel):
    receipt = await confirm_if_asked(await panel.click_button("Confirm"))
    assert "✅" in receipt
    return receipt


async def place_all_mechs(server):
    while (await server.spectator.load_view()).pending_decisions[0].kind is DecisionKind.PLACE:
        panel = (
            await (await server.list_awaited_users())[0].get_prompt().click_button("Place a 'Mech")
        )
        await confirm_order(
            await panel.click_button("Place all") if "Place all now" in panel.buttons else panel
        )


async def concede_match(user):
    assert not (await (await user.run_command("concede")).click_button("Yes")).is_refused
