"""The real bot on a simulated Discord server and a real SQLite file, with simulated users."""

import re
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace

import discord
import simcord
from simcord import actors
from simcord.builders import _guard_builder_operation

from bot.client import Batchall
from bot.sandbox.guild import SandboxUser, SimulatedGuild
from scenarios.engine.match_engine import Outcome
from scenarios.model.orders import Concede

HOUR = 3600
BUTTON, SELECT, TEXT_INPUT = 2, 3, 4
IMMEDIATE_RESPONSE_TYPES = (5, 6, 8, 9)


def get_message_text(message):
    parts = [message.content or ""]
    for embed in message.embeds:
        parts += [embed.title or "", embed.description or ""]
        parts += [f"{embed_field.name}\n{embed_field.value}" for embed_field in embed.fields]
    return "\n".join(filter(None, parts))


def list_components(message):
    rows = [row if isinstance(row, dict) else row.to_dict() for row in message.components]
    return [component for row in rows for component in row["components"]]


@dataclass
class ObservedMessage:
    """A Discord message as one simulated user sees it."""

    user: SimulatedUser
    message: object
    in_dm: bool = False

    def __contains__(self, text):
        return text in self.text

    def __repr__(self):
        return f"<{self.text}\n{self.buttons} {list(self.selects)}>"

    @property
    def text(self):
        return get_message_text(self.message)

    @property
    def is_private(self):
        return self.in_dm or self.message.flags.ephemeral

    @property
    def is_refused(self):
        return "⛔" in (self.message.content or "") and self.is_private

    @property
    def buttons(self):
        components = list_components(self.message)
        return [
            control["label"]
            for control in components
            if control["type"] == 2 and not control.get("disabled")
        ]

    @property
    def selects(self):
        return {
            control["placeholder"]: control
            for control in list_components(self.message)
            if control["type"] == 3
        }

    def list_options(self, placeholder):
        return [option["label"] for option in self._find_select(placeholder)["options"]]

    def _find_select(self, placeholder):
        matching_selects = [
            select for name, select in self.selects.items() if name.startswith(placeholder)
        ]
        assert matching_selects, f"no select {placeholder!r} in {self}"
        return matching_selects[0]

    @property
    def actor(self):
        return self.user.member.user if self.in_dm else self.user.member

    async def _press_button(self, label):
        matching_labels = [button for button in self.buttons if button == label]
        matching_labels = matching_labels or [
            button for button in self.buttons if button.startswith(label)
        ]
        assert matching_labels, f"no button {label!r} in {self}"
        self.user.tap_count += 1
        controls = list_components(self.message)
        return await self.send_interaction(
            next(control for control in controls if control.get("label") == matching_labels[0])
        )

    def take_snapshot(self):
        """Return a copy that ignores later edits, as on a client that missed them."""
        return replace(self, message=getattr(self.message, "message", self.message))

    async def send_interaction(self, control, values=None):
        """Use `control`, even if an edit has removed it. SimCord's `click` rejects that."""
        data = {"custom_id": control["custom_id"], "component_type": control["type"]}
        data |= {} if values is None else {"values": values}
        stored_message = actors._visible_message(self.actor, self.message)
        return await _guard_builder_operation(actors._component_interaction)(
            self.actor, stored_message, data
        )

    async def click_button(self, label):
        return self.user.get_reply(await self._press_button(label), self.in_dm)

    async def select_options(self, placeholder, *labels):
        """Select the options that start with `labels`, paging as needed. Return the reply."""
        select = self._find_select(placeholder)
        values_by_label = {option["label"]: option["value"] for option in select["options"]}
        selected_values = [
            next(
                (
                    values_by_label[option_label]
                    for option_label in values_by_label
                    if option_label.startswith(label)
                ),
                None,
            )
            for label in labels
        ]
        if None in selected_values:
            next_page_labels = [
                option_label
                for option_label in values_by_label
                if option_label.startswith("➡️") and "page 1 " not in option_label
            ]
            assert next_page_labels, f"no {labels} in {list(values_by_label)}"
            return await (
                await self.select_options(placeholder, next_page_labels[0])
            ).select_options(placeholder, *labels)
        self.user.tap_count += 1
        result = await self.actor.select(
            self.message, selected_values, custom_id=select["custom_id"]
        )
        return self.user.get_reply(result, self.in_dm)

    async def fill_modal(self, label, *field_values):
        """Press the button `label` and submit its modal with `field_values`. Return the reply."""
        result = await self._press_button(label)
        assert result.modal, f"{label!r} opened no form"
        self.user.tap_count += 1
        field_types = [row["component"]["type"] for row in result.modal["components"]]
        values = {
            str(index): [text] if field_type == SELECT else text
            for index, (field_type, text) in enumerate(zip(field_types, field_values, strict=False))
            if text or field_type == TEXT_INPUT
        }
        return self.user.get_reply(await self.actor.submit_modal(result, values), self.in_dm)


class SimulatedUser:
    def __init__(self, server, seat):
        self.server, self.member, self.name, self.id = server, seat.member, seat.name, seat.id
        self.dm = seat.dm
        self.tap_count = 0

    def get_reply(self, result, in_dm):
        assert result.acknowledged
        messages = result.followups or [result.response]
        return ObservedMessage(self, messages[-1], in_dm) if messages[-1] else None

    async def run_command(self, command, channel=None, **options):
        """Run `command` in `channel`, by default the current thread. Return the reply."""
        channel = channel or self.server.thread
        if channel is self.dm:
            return self.get_reply(await self.member.user.slash(command, **options), True)
        return self.get_reply(await self.member.slash(channel, command, **options), False)

    async def submit_order(self, command, channel=None, **options):
        """Run `command`, click Confirm on its preview, and return the reply."""
        return await (await self.run_command(command, channel, **options)).click_button("Confirm")

    async def list_suggestions(self, command, option, typed_text="", **options):
        choices = await self.member.autocomplete(
            self.server.thread, command, option, typed_text, **options
        )
        assert len(choices) <= 25
        assert all(len(choice["name"]) <= 100 for choice in choices)
        return [choice["name"] for choice in choices]

    def list_messages(self, channel=None):
        channel = channel or self.server.thread
        in_dm = channel is self.dm
        history = channel.history(viewer=self.member.user if in_dm else self.member)
        return [ObservedMessage(self, message, in_dm) for message in history]

    def list_posts(self, channel=None):
        return [
            observed
            for observed in self.list_messages(channel)
            if not observed.message.flags.ephemeral
        ]

    def get_last_post(self, channel=None):
        """Return the latest message in `channel` that is not ephemeral."""
        return self.list_posts(channel)[-1]

    def get_prompt(self, channel=None):
        return next(post for post in reversed(self.list_posts(channel)) if "▶️" in post)

    async def load_view(self, channel=None):
        """Return this user's `View` of the match in `channel`, by default the current thread."""
        repository = self.server.bot.match_repository
        match_id = await repository.find_match_id_by_thread((channel or self.server.thread).id)
        return (await repository.load_player_view(match_id, self.id)).view

    def close_dms(self):
        path = f"/channels/{self.dm.id}/messages"
        self.server.env.inject_error("POST", path, status=403, code=50007, times=None)


class SimulatedServer:
    def __init__(self, env, world, make_bot):
        self.env, self.channel, self._make_bot = env, world.channel, make_bot
        self.added_users = []
        self.active_thread = None  # if set, used instead of the latest thread
        self.alice, self.bob, self.organizer, self.spectator = (
            SimulatedUser(self, seat) for seat in world.seats[:4]
        )

    @property
    def bot(self):
        return self.env.bot

    @property
    def thread(self):
        return self.active_thread or [self.channel, *self.channel.threads][-1]

    async def add_member(self, name, *roles, guild=None):
        """Add and return a member of `guild`, by default the main one."""
        discord_user = self.env.create_user(f"user{len(self.added_users)}", global_name=name)
        member = (guild or self.channel.guild).add_member(discord_user, roles=roles)
        self.added_users.append(SimulatedUser(self, SandboxUser(member, name, "")))
        return self.added_users[-1]

    async def create_other_guild(self):
        """Create a second guild. Return its channel and its organizer."""
        guild = self.env.create_guild("Elsewhere")
        await self.env.settle()
        role = guild.create_role("Staff", permissions=discord.Permissions(manage_guild=True))
        channel = guild.create_text_channel("battletech")
        await self.env.settle()
        return channel, await self.add_member("Stranger", role, guild=guild)

    async def restart_bot(self, downtime_seconds=0):
        await self.bot.release_resources()
        if downtime_seconds:
            await self.env.advance_time(downtime_seconds)
        await self.env.restart_bot(self._make_bot())

    async def advance_hours(self, hours):
        await self.env.advance_time(hours * HOUR)

    def list_sent_payloads(self, channel=None):
        """Return the JSON of each message that the bot has tried to post to `channel`."""
        path = f"/channels/{(channel or self.thread).id}/messages"
        return [
            request.json
            for request in self.env.http_requests
            if (request.method, request.path) == ("POST", path)
        ]

    def list_pinged_users(self):
        """Return those of Alice and Bob whom the thread's latest post notifies."""
        payload = self.list_sent_payloads()[-1]
        allowed_ids = {int(user_id) for user_id in payload["allowed_mentions"].get("users", [])}
        mentioned_ids = {
            int(user_id) for user_id in re.findall(r"<@(\d+)>", payload["content"] or "")
        }
        assert payload["allowed_mentions"]["parse"] == []
        return [user for user in (self.alice, self.bob) if user.id in allowed_ids & mentioned_ids]

    async def list_awaited_users(self):
        view = await self.spectator.load_view()
        return [(self.alice, self.bob)[decision.seat] for decision in view.pending_decisions]

    async def start_match(self, scenario="spread-out", **options):
        """Have Alice challenge Bob to `scenario` with `options`, and have Bob accept."""
        opponent = self.bob.member
        await self.alice.run_command(
            "challenge", self.channel, opponent=opponent, scenario=scenario, **options
        )
        await self.bob.get_last_post(self.channel).click_button("Accept")

    async def advance_to_bidding(self, scenario="spread-out", **options):
        """Start a match and advance to the bidding. Return the opener and the opponent."""
        await self.start_match(scenario, **options)
        for user in (self.alice, self.bob):
            await user.get_prompt().click_button("Ready")
        (opener,) = await self.list_awaited_users()
        return opener, self.get_opponent(opener)

    async def advance_to_deployment(self, scenario="spread-out", tons=200, **options):
        """Start a match and win the bidding at `tons`. Return the bidder and the opponent."""
        bidder, opponent = await self.advance_to_bidding(scenario, **options)
        reply = await bidder.run_command("bid", tons=str(tons))
        if "Yes, I am sure" in reply.buttons:
            await reply.click_button("Yes")
        if (await opponent.load_view()).state.phase == "bidding":
            await (await opponent.run_command("dropout")).click_button("Yes")
        return bidder, opponent

    def get_opponent(self, user):
        return self.bob if user is self.alice else self.alice

    async def modify_match(self, transform):
        """Replace the current match with `transform(match)`, bypassing the rules."""
        referee = self.bot.referee
        # SimCord waits only for workers that the bot's own handlers woke, so a command wakes them.
        listeners, referee.listeners = referee.listeners, []
        with self.env.time_context():
            async with referee.lock_match(
                await self.bot.match_repository.find_match_id_by_thread(self.thread.id)
            ) as locked_match:
                outcome = Outcome(transform(locked_match.match), ())
                await referee.commit_order(
                    locked_match, referee.create_order_row(None, Concede(), outcome), outcome
                )
        referee.listeners = listeners
        await self.wake_workers()

    async def wake_workers(self):
        await self.organizer.run_command("snooze", self.organizer.dm, hours=0)

    async def modify_mechs(self, **changes_by_tag):
        def apply_changes(match):
            mechs = [
                replace(mech, **changes_by_tag.get(mech.tag, {})) for mech in match.state.mechs
            ]
            return replace(match, state=replace(match.state, mechs=tuple(mechs)))

        await self.modify_match(apply_changes)


def check_discord_limits(env):
    """Assert the limits that Discord enforces and SimCord does not, for every request."""
    for request in env.http_requests:
        payload = request.json if isinstance(request.json, dict) else {}
        if request.path.endswith("/callback"):
            assert payload["type"] in IMMEDIATE_RESPONSE_TYPES, "Discord waits only three seconds"
        assert len(payload.get("nonce") or "") <= 25
        assert not request.path.endswith("/threads") or len(payload["name"]) <= 100
        assert all(
            len(attachment.get("description", "")) <= 1024
            for attachment in payload.get("attachments") or []
        )


class FastPollingEnv(simcord.Env):
    """Polls for an idle bot every 2 ms. SimCord's default of 50 ms dominated the test time."""

    async def _settle_internal(self, *, idle=None, **options):
        await super()._settle_internal(idle=0.002, **options)


@asynccontextmanager
async def open_server(database_path, seed="seed"):
    def make_bot():
        return Batchall(database_path, generate_seed=lambda: seed)

    env = FastPollingEnv(make_bot(), settle_timeout=120)
    await env.start()
    try:
        yield SimulatedServer(env, await SimulatedGuild.create_default(env), make_bot)
        check_discord_limits(env)
    finally:
        await env.bot.release_resources()
        await env.shutdown()
    env.raise_errors()
