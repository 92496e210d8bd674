"""Controls used while an earlier edit is pending, and selects that must be redrawn."""

import asyncio
import os
import random

import discord
import pytest

from cogs.interactions.messages import parse_custom_id
from cogs.panels.base import Draft
from cogs.panels.flow import PANELS
from rules.errors import UserError
from scenarios.model.state import DecisionKind
from scenarios.serialization import storage
from tests.bot.harness import execute_sql
from tests.cogs.delayed_edits import (
    delayed_edits,  # noqa: F401
    list_selected_labels,
    reload_message,
)
from tests.cogs.match_setup import set_up_match
from tests.cogs.missions import play_until_decision
from tests.cogs.server import list_components

# ruff: noqa: F811
pytestmark = pytest.mark.usefixtures("fixed_scenarios")
ITERATION_COUNT = int(os.environ.get("BATCHALL_RANDOM_MATCHES", 3))
TWO_MECH_FORCE = ["Panther", "Hunchback"]
DISTANT_POSITIONS = {"W1": "W1212 N", "W2": "W1312 N", "H1": "W1208 S", "H2": "W1308 S"}
ADJACENT_POSITIONS = {"W1": "W1210 N", "W2": "W1510 N", "H1": "W1209 S", "H2": "W1509 S"}


async def open_move_panel(server):
    watcher, _ = await set_up_match(server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS)
    return watcher, await watcher.run_command("move", mech="W1", to="W1211")


async def load_panther(user):
    return (await user.load_view()).battlefield["W1"]


def list_edit_payloads(server):
    return [request.json for request in server.env.http_requests if request.method == "PATCH"]


async def test_a_facing_chosen_just_before_confirm_is_the_one_taken(server, delayed_edits):
    watcher, panel = await open_move_panel(server)
    delayed_edits.is_enabled = True
    await panel.select_options("Mode and facing", "Walk, facing SE")
    await panel.click_button("Confirm")
    assert (await load_panther(watcher)).facing.name == "SE"
    await delayed_edits.release_all_edits()
    assert reload_message(panel).text.startswith("✅")


async def test_a_choice_outlives_a_restart_that_loses_its_edit(server):
    watcher, panel = await open_move_panel(server)
    server.env.inject_error("PATCH", "/webhooks/*", status=401, code=50027, times=2)
    await panel.select_options("Mode and facing", "Walk, facing SE")
    await server.restart_bot()
    assert "facing N**" in reload_message(panel)
    assert "✅" in await panel.click_button("Confirm")
    assert (await load_panther(watcher)).facing.name == "SE"


async def test_confirm_waits_for_a_choice_that_discord_acknowledges_late(server, monkeypatch):
    watcher, panel = await open_move_panel(server)
    acknowledged = []

    async def hold_first_defer(response, **options):
        acknowledged.append(response)
        if len(acknowledged) == 1:
            await server.env.external_wait(release_event.wait(), reason="a slow acknowledgement")
        await defer(response, **options)
        release_event.set()

    release_event, defer = asyncio.Event(), discord.InteractionResponse.defer
    monkeypatch.setattr(discord.InteractionResponse, "defer", hold_first_defer)
    select_id = panel.selects["Mode and facing"]["custom_id"]
    await watcher.member.select(panel.message, ["walk SE"], custom_id=select_id)
    await panel.click_button("Confirm")
    assert (await load_panther(watcher)).facing.name == "SE"


async def test_a_move_whose_preview_was_never_seen_is_shown_before_it_counts(server, delayed_edits):
    watcher, panel = await open_move_panel(server)
    delayed_edits.is_enabled = True
    await panel.fill_modal("Go to hex", "W1210")
    await panel.click_button("Confirm")
    await delayed_edits.release_all_edits()
    assert not (await load_panther(watcher)).activity.moved
    assert "Not confirmed yet" in reload_message(panel)
    assert "walk to W1210" in reload_message(panel)
    assert "✅" in await panel.click_button("Confirm")


async def test_quick_choices_add_up_and_the_last_stays_on_screen(server, delayed_edits):
    _, panel = await open_move_panel(server)
    delayed_edits.is_enabled = True
    await panel.select_options("Other moves", "Dodge")
    await panel.select_options("Mode and facing", "Walk, facing SE")
    await delayed_edits.release_all_edits()
    assert "facing SE**" in reload_message(panel)
    assert "try to step away" in reload_message(panel)


async def test_a_double_tap_removes_one_mech(server, delayed_edits):
    _, watcher = await server.advance_to_deployment()
    for design in ("Panther", "Hunchback", "Hatchetman"):
        await watcher.run_command("pick", design=design)
    panel = await watcher.run_command("deploy", mech="W1")
    delayed_edits.is_enabled = True
    for _ in range(2):
        await panel.click_button("Remove W1")
    await delayed_edits.release_all_edits()
    assert "2 picks" in reload_message(panel)
    assert "did nothing" in reload_message(panel)


async def test_a_choice_that_comes_after_confirm_leaves_the_receipt_alone(server, delayed_edits):
    await server.start_match()
    panel = await server.alice.run_command("floor", tons="200")
    delayed_edits.is_enabled = True
    await panel.click_button("Confirm")
    await panel.select_options("Your floor", "180")
    delayed_edits.is_enabled = False
    await delayed_edits.release_edit(0)
    await delayed_edits.release_all_edits()
    assert "✅ Your floor is 200 tons" in reload_message(panel)


async def test_an_older_panel_does_not_seal_a_volley_that_a_newer_one_has_changed(server):
    watcher, _ = await set_up_match(
        server, TWO_MECH_FORCE, TWO_MECH_FORCE, DISTANT_POSITIONS, until=DecisionKind.FIRE
    )
    older = await watcher.run_command("orders")
    await watcher.run_command("fire", mech="W1", weapons="none")
    redrawn_panel = await older.click_button("Confirm")
    assert "Not confirmed yet" in redrawn_panel
    assert "**W1 Panther** holds fire" in redrawn_panel
    assert not (await watcher.load_view()).secrets[2:]
    assert "✅" in await redrawn_panel.click_button("Confirm")


async def test_a_refused_choice_is_redrawn_and_blocks_a_confirm_pressed_meanwhile(
    server, delayed_edits
):
    positions = {"A1": "E1005 S", "A2": "E1007 N"}
    beast, _ = await set_up_match(server, [], ["Hunchback"] * 2, positions, until=DecisionKind.FIRE)
    panel = await beast.run_command("fire", mech="A1", target="A2", weapons="1")
    delayed_edits.is_enabled = True
    await panel.select_options("Weapons at", "1.", "2.", "3.", "4.")
    await panel.click_button("Confirm")
    await delayed_edits.release_all_edits()
    assert not (await beast.load_view()).decision.answered
    assert len(list_selected_labels(reload_message(panel), "Weapons at")) == 1
    assert any(message.is_refused and "may make 13" in message for message in beast.list_messages())


async def test_a_select_on_a_stale_panel_is_redrawn_as_it_was(server):
    watcher, panel = await open_move_panel(server)
    await watcher.submit_order("move", mech="W2")
    before, edit_count = reload_message(panel), len(list_edit_payloads(server))
    text, selects = before.text, before.selects
    assert (await panel.select_options("Mode and facing", "Walk, facing SE")).is_refused
    assert [list(edit) for edit in list_edit_payloads(server)[edit_count:] if "components" in edit]
    after = reload_message(panel)
    assert (after.text, after.selects) == (text, selects)
    assert after.message.attachments


async def test_a_select_that_answers_in_a_new_message_can_be_used_again(server):
    listing = await server.alice.run_command("designs list", server.channel)
    name, edit_count = (
        listing.list_options("See a record sheet")[0],
        len(list_edit_payloads(server)),
    )
    sheet = await listing.select_options("See a record sheet", name)
    assert sheet.is_private
    assert sheet.message.attachments
    assert "See a record sheet" in str(list_edit_payloads(server)[edit_count:])


async def set_up_panel(server, name):
    """Set up a match for the panel `name`.

    Return its user, and the command and options that open it with a draft.
    """
    if name in ("bid", "floor"):
        opener, opponent = await server.advance_to_bidding()
        await opener.run_command("bid", tons="400")
        return opponent, ("orders", {}) if name == "bid" else ("floor", {"tons": "200"})
    if name == "possess":
        beast, _ = await set_up_match(
            server, [], [*TWO_MECH_FORCE, "Wasp"], {}, until=DecisionKind.POSSESS
        )
        return beast, ("orders", {})
    if name in ("place", "choose"):
        await server.start_match("king-of-the-hill" if name == "place" else "turncoat")
        return await play_until_decision(server, DecisionKind(name)), ("orders", {})
    if name == "plot":
        await server.start_match("king-of-the-hill", movement="sealed")
        user = await play_until_decision(server, DecisionKind.MOVE)
        return user, ("move", {"mech": (await user.load_view()).decision.mechs[0], "steps": "R"})
    if name == "deploy":
        _, watcher = await server.advance_to_deployment()
        for design in TWO_MECH_FORCE:
            await watcher.run_command("pick", design=design)
        return watcher, ("deploy", {})
    until = DecisionKind.MOVE if name == "queue" else DecisionKind(name)
    watcher, hunter = await set_up_match(
        server, TWO_MECH_FORCE, [*TWO_MECH_FORCE, "Wasp"], ADJACENT_POSITIONS, until=until
    )
    faults = {"first": "W1", "first_turn": 2, "second": "W2", "second_turn": 3}
    return {
        "faults": (hunter, ("faults", faults)),
        "move": (watcher, ("move", {"mech": "W1", "steps": "B"})),
        "queue": (hunter, ("queue", {"mech": "H1", "steps": "B"})),
    }.get(name, (watcher, ("orders", {})))


class RapidTapper:
    """A player who taps without waiting for edits, and the draft that their client displays."""

    def __init__(self, server, delayed_edits, panel, panel_message, view, rng):
        self.server, self.delayed_edits, self.panel, self.panel_message = (
            server,
            delayed_edits,
            panel,
            panel_message,
        )
        self.view, self.rng, self.database_path = view, rng, server.bot.db.path
        self.token = self.visible_draft = None
        self.initial_order_count = len(self.query_orders())

    def query_orders(self):
        return execute_sql(self.database_path, 'SELECT "order" FROM orders ORDER BY number')

    @property
    def has_ordered(self):
        return len(self.query_orders()) > self.initial_order_count

    def read_controls(self):
        """Return the enabled controls by name.

        If the page is new, reset `visible_draft` to its draft.
        """
        controls = {}
        for control in list_components(reload_message(self.panel_message).message):
            action, *route_arguments = parse_custom_id(control["custom_id"])
            if (
                action == "edit"
                and route_arguments[2] == self.panel.name
                and not control.get("disabled")
            ):
                controls[route_arguments[4]] = control
                if route_arguments[3] != self.token and not self.has_ordered:
                    self.token, self.visible_draft = (
                        route_arguments[3],
                        self.load_draft(f"token = '{route_arguments[3]}'"),
                    )
        return controls

    def load_draft(self, condition):
        sql = f"SELECT body FROM drafts WHERE {condition} ORDER BY id DESC LIMIT 1"
        return Draft.from_json(execute_sql(self.database_path, sql)[0][0])

    async def tap_random_control(self):
        submit_names = ("confirm_order", "sure", *self.panel.immediate_controls)
        controls = {
            name: component
            for name, component in self.read_controls().items()
            if name not in submit_names
        }
        if not controls:
            return
        name, member = self.rng.choice(sorted(controls)), self.panel_message.user.member
        control = controls[name]
        if "options" not in control:
            await member.click(self.panel_message.message, custom_id=control["custom_id"])
            return
        option_values = [
            option["value"] for option in control["options"] if ":" not in option["value"]
        ]
        if not option_values:
            return
        count = self.rng.randint(
            control["min_values"], min(control["max_values"], len(option_values))
        )
        values = self.rng.sample(option_values, count)
        await member.select(self.panel_message.message, values, custom_id=control["custom_id"])
        try:
            self.visible_draft = self.visible_draft and self.panel.edit_draft(
                self.view, self.visible_draft, name, values
            )
        except UserError, LookupError:
            self.visible_draft = None  # the displayed draft is not a legal order

    async def confirm_order(self):
        controls = self.read_controls()
        if self.has_ordered or not (button := controls.get("confirm") or controls.get("sure")):
            return
        latest_draft = self.load_draft(f"slot LIKE '{self.panel.name} %'")
        await self.panel_message.user.member.click(
            self.panel_message.message, custom_id=button["custom_id"]
        )
        if self.has_ordered:
            stored_order = storage.load_order(self.query_orders()[-1][0])
            assert stored_order == self.panel.get_order(self.view, latest_draft), (
                "a later choice was passed over"
            )
            assert self.visible_draft, "never shown"
            assert stored_order == self.panel.get_order(self.view, self.visible_draft), (
                "never shown"
            )


@pytest.mark.parametrize("name", [str(name) for name in PANELS])
async def test_the_order_given_is_the_last_shown_or_chosen_and_a_receipt_stays(
    server, delayed_edits, name
):
    user, (command, options) = await set_up_panel(server, name)
    rng, order_count = random.Random(name), 0
    _, match = await server.bot.match_repository.load_row_and_match(1)
    for _ in range(ITERATION_COUNT):
        panel_message = await user.run_command(command, **options)
        player = RapidTapper(
            server, delayed_edits, PANELS[name], panel_message, await user.load_view(), rng
        )
        delayed_edits.is_enabled = True
        for step in (
            *rng.choices(("tap_random_control", "tap_random_control", "land"), k=rng.randint(0, 2)),
            "tap_random_control",
            "confirm_order",
        ):
            if step != "land":
                await getattr(player, step)()
            elif delayed_edits.pending_edits:
                await delayed_edits.release_edit(rng.randrange(len(delayed_edits.pending_edits)))
        await player.tap_random_control()
        await delayed_edits.release_all_edits()
        for _ in range(2):  # the second may answer a confirmation question
            player.token = None
            await player.confirm_order()
        assert reload_message(panel_message).text.startswith("✅") == player.has_ordered
        order_count += player.has_ordered
        await server.modify_match(lambda _: match)
        await server.env.advance_time(10)
    assert order_count
