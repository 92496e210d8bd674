"""Clients sometimes send an autocomplete choice's label in place of its value."""

import pytest
from discord import AppCommandOptionType as Type

from scenarios.model.state import DecisionKind
from tests.cogs import tournaments
from tests.cogs.command_filling import CommandFiller, list_commands
from tests.cogs.match_setup import set_up_match
from tests.cogs.test_uploads import RIDGE_MAP, upload_file
from tests.rules.files.samples import make_named_mtf

pytestmark = pytest.mark.usefixtures("fixed_scenarios")
WATCHERS, HUNTERS = ["Panther", "Hunchback"], ["Wasp", "Atlas"]
POSITIONS = {"W1": "W0310 N", "W2": "W1212 N", "H1": "W1211 S", "H2": "E1601 S"}


class LabelChecker:
    """Submits each autocomplete label as the option's value and checks the parsed argument."""

    def __init__(self, server):
        self.server, self.checked_callbacks = server, set()
        self.unchecked_options = {
            (command.qualified_name, option.name): (command, option)
            for command in list_commands(server)
            for option in command.parameters
            if option.autocomplete
        }

    async def capture_arguments(self, user, command, options):
        received = {}

        async def record_arguments(_, interaction, **arguments):
            received.update(arguments)
            if not interaction.response.is_done():
                await interaction.response.defer()

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(command, "_callback", record_arguments)
            await user.member.slash(self.server.thread, command.qualified_name, **options)
        return received

    async def check_options(self, *users):
        for filler in map(CommandFiller, users):
            for key, (command, option) in list(self.unchecked_options.items()):
                required_options = await filler.fill_required_options(command)
                other_options = {
                    name: required_options[name]
                    for name in required_options
                    if name != option.display_name
                }
                choices = await filler.fetch_choices(command, option, other_options)
                if choices:
                    del self.unchecked_options[key]
                    callback = command._params[option.name].autocomplete
                    for choice in choices[:1] if callback in self.checked_callbacks else choices:
                        await self.check_label(
                            filler.user, command, option, required_options, choice
                        )
                    self.checked_callbacks.add(callback)

    async def check_label(self, user, command, option, required_options, choice):
        label, description = choice["name"], f"/{command.qualified_name} {option.name}: {choice}"
        if option.type is Type.integer:
            assert label == str(choice["value"]), f"Android would refuse {description}"
            return
        options = required_options | {option.display_name: label}
        if (await self.capture_arguments(user, command, options))[option.name] != choice["value"]:
            assert label.isalnum(), description  # a single word, which the command parses itself
            assert "I know no" not in await user.run_command(command.qualified_name, **options), (
                description
            )


@pytest.mark.slow
@pytest.mark.pictures
async def test_every_label_on_every_option_is_read(server, monkeypatch):
    monkeypatch.setattr("bot.access.user_throttle.BURST_COUNT", 10**6)
    organizer, checker = server.organizer, LabelChecker(server)
    bidder, opponent = await server.advance_to_deployment()
    await opponent.run_command("pick", design="Panther")
    await checker.check_options(opponent, bidder)
    for decision_kind in (
        DecisionKind.FAULTS,
        DecisionKind.POSSESS,
        DecisionKind.MOVE,
        DecisionKind.FIRE,
        DecisionKind.PHYSICAL,
    ):
        await set_up_match(
            server,
            [] if decision_kind is DecisionKind.POSSESS else WATCHERS,
            HUNTERS,
            POSITIONS,
            decision_kind,
        )
        await checker.check_options(*await server.list_awaited_users())
    server.active_thread = server.thread
    await organizer.run_command("repair damage", mech="W1", hit="CT 4", reason="A test")
    await organizer.run_command("designs add", file=("a.mtf", make_named_mtf("Mule")))
    await upload_file(organizer, *RIDGE_MAP)
    await tournaments.create_tournament(server, server.alice)
    await server.alice.run_command(
        "reserves add", server.channel, file=("b.mtf", make_named_mtf("Ox"))
    )
    await tournaments.announce_round(server, label="Cup · Round 1")
    await checker.check_options(server.alice, organizer)
    assert not checker.unchecked_options, "nothing was offered for these, so give them a scene"


async def test_a_label_is_read_after_its_notes_have_changed_and_over_a_restart(server):
    watcher, _ = await set_up_match(server, WATCHERS, HUNTERS, POSITIONS)
    label = (await watcher.list_suggestions("move", "mech", "pan"))[0]
    (facing,) = await watcher.list_suggestions("move", "facing", "north-e")
    await server.organizer.run_command("repair position", mech=label, hex="W0311", reason="A test")
    await server.restart_bot()
    panel = await watcher.run_command("move", mech=label, to="W0309", facing=facing)
    assert "walk to W0309, facing NE" in panel
    assert await server.organizer.list_suggestions("repair damage", "hit", mech=label)
    assert "**W1 Panther**" in await watcher.run_command("sheet", name=label)
    assert "I know no" in await watcher.run_command("move", mech="W1 Stalker · W0310")


@pytest.mark.parametrize("names", [("Sam", "Sam"), ("🔥", "A · B")])
async def test_each_player_has_a_label_of_their_own_whatever_they_are_called(server, names):
    server.alice, server.bob = [await server.add_member(name) for name in names]
    await server.start_match()
    for seat, label in enumerate(
        await server.organizer.list_suggestions("repair decide", "result")
    ):
        if seat < 2:
            command = "repair correct" if seat else "repair decide"
            assert "✅" in await server.organizer.run_command(
                command, result=label, reason="A test"
            )
            assert (await server.spectator.load_view()).state.result.winner == seat
