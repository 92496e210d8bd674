"""Matches that differ only in their secrets look the same to everyone else, hashes aside.

One tournament match is played three times. Its Hunters' player keeps different secrets in each,
while the opponent, a spectator and an organizer try what the bot offers. Sweeping every command is
slow, so the opponent and the organizer do it once, in the two matches that differ most. With
BATCHALL_THOROUGH set, all three do it at both stages of all three matches. The quick form, in
`make test`, plays those two matches and compares all but that sweep of the commands.
"""

import asyncio
import hashlib
import json
import os
import re
from dataclasses import dataclass

import pytest
from discord import ButtonStyle

from bot.records import export
from tests.bot.records.sample_match import SEED
from tests.cogs import tournaments
from tests.cogs.command_filling import CommandFiller, list_commands
from tests.cogs.playing import confirm_if_asked
from tests.cogs.server import list_components, open_server
from tests.cogs.small_board import (
    create_small_board_scenarios,
    deploy_forces,
    pair_alice_and_bob,
    skip_movement,
)


@dataclass
class Secrets:
    floor: str | None
    faults: dict
    queue: str | None
    attack: dict


def create_fault_options(first, first_turn, second, second_turn):
    return {"first": first, "first_turn": first_turn, "second": second, "second_turn": second_turn}


SECRET_VARIANTS = (
    Secrets("60", create_fault_options("W1", 1, "W2", 5), "R", {"target": "W1", "weapons": "all"}),
    Secrets(None, create_fault_options("W1", 9, "W2", 30), None, {"weapons": "none"}),
    Secrets("90", create_fault_options("W2", 1, "W1", 2), "L2", {"target": "W2", "weapons": "ppc"}),
)
IS_THOROUGH = bool(os.environ.get("BATCHALL_THOROUGH"))
# These commands would change the match or its players, so `run_all_commands` calls only their
# autocomplete. `run_mutating_commands` runs those that could expose a secret.
MUTATING_COMMANDS = re.compile(
    "repair .*|judge|report|undo|pause|resume|ready|bid|dropout|practice|challenge"
    "|reopen|force new|round (announce|start|pair|unpair)|tournament (join|withdraw)"
)
COMMIT_BUTTON_STYLES = (ButtonStyle.success.value, ButtonStyle.danger.value)


class OutputRecorder:
    """Records, by stage, all output to users other than the holder of the secrets."""

    def __init__(self, server, holder):
        self.server, self.holder, self.opponent = server, holder, server.get_opponent(holder)
        self.observers = (self.opponent, server.spectator, server.organizer)
        self.stages, self._outputs, self._content_by_message_id, self._sent_count = {}, [], {}, 0

    async def run_all_commands(self, *observers):
        """Run each non-mutating command, autocomplete and navigation button for `observers`."""
        before = (await self.opponent.load_view()).state
        for user in observers:
            replies, filler = [user.get_prompt()], CommandFiller(user)
            for command in list_commands(self.server):
                options = await filler.fill_required_options(command)
                if not MUTATING_COMMANDS.fullmatch(command.qualified_name):
                    replies.append(await user.run_command(command.qualified_name, **options))
            self._outputs += filler.choices_cache.values()
            await self._press_navigation_buttons(filter(None, replies))
        assert (await self.opponent.load_view()).state == before, (
            "add the new command to MUTATING_COMMANDS"
        )

    async def _press_navigation_buttons(self, replies):
        buttons = {
            control["custom_id"]: (reply, control["label"])
            for reply in replies
            for control in list_components(reply.message)
            if control["type"] == 2
            and control["style"] not in COMMIT_BUTTON_STYLES
            and not control.get("disabled")
            if not re.match(r"batchall\|(edit|form|ask|bid)\|", control["custom_id"])
        }
        for reply, label in buttons.values():
            if label in reply.buttons:  # an earlier press may have changed the message
                await reply.click_button(label)

    async def request_overviews(self):
        """Request the exports and overviews, some of them in a DM."""
        for user in self.observers:
            await user.run_command("record")
        await self.server.organizer.run_command("tournament dashboard")
        self._outputs.append(
            await self.server.organizer.list_suggestions("repair rewind", "before")
        )
        await self.server.spectator.run_command("status")
        await self.server.spectator.run_command("standings", csv=True)
        for command in ("status", "orders"):
            await self.opponent.run_command(command, self.opponent.dm)

    async def record_stage(self, stage):
        """Store each new or edited message, and each post's allowed mentions, under `stage`."""
        server = self.server
        for user in self.observers:
            for channel in (server.channel, *server.channel.threads, user.dm):
                self._outputs += [
                    await self._read_if_changed(observed)
                    for observed in user.list_messages(channel)
                ]
        self._outputs += [
            post["allowed_mentions"] for post in server.list_sent_payloads()[self._sent_count :]
        ]
        self._sent_count = len(server.list_sent_payloads())
        text = json.dumps(list(filter(None, self._outputs)), indent=1, ensure_ascii=False)
        # Mask request tokens, which are random, and ids, which in SimCord (unlike Discord) count
        # every user's clicks.
        text = re.sub(r"(undo|pause|proposal\|1)\|[0-9a-f]{12}|(?<![@\w])\d{19}\b", "#", text)
        if (await self.opponent.load_view()).state.counters.secrets:
            text = re.sub(rf"(?!{SEED})[0-9a-f]{{64}}", "#", text)
        self.stages[stage], self._outputs = text.replace("\\n", "\n").splitlines(), []

    async def _read_if_changed(self, observed):
        content = [observed.text, list_components(observed.message)]
        if self._content_by_message_id.get(observed.message.id) == content:
            return None
        self._content_by_message_id[observed.message.id] = content
        return [
            *content,
            [await _read_attachment(attachment) for attachment in observed.message.attachments],
        ]


async def _read_attachment(file):
    data = await file.read()
    is_picture = file.filename.endswith((".png", ".jpg"))
    return (
        file.filename,
        file.description,
        hashlib.md5(data).hexdigest() if is_picture else data.decode(),
    )


async def start_recorded_match(server):
    await tournaments.create_tournament(server, server.alice, server.bob, pairings="by hand")
    await tournaments.announce_round(server)
    await pair_alice_and_bob(server)
    for user in (server.alice, server.bob):
        await user.get_prompt().click_button("Ready")
    (opener,) = await server.list_awaited_users()
    await confirm_if_asked(await opener.run_command("bid", tons="200"))
    return OutputRecorder(server, opener)


async def submit_order_during_hour(server, user, command, should_submit, **options):
    """Advance one hour, running `command` halfway through if `should_submit`.

    Any effect of the plan on a clock is then visible.
    """
    await server.advance_hours(0.5)
    if should_submit:
        assert "✅" in await user.submit_order(command, **options)
    await server.advance_hours(0.5)


async def inject_leak(recorder):
    """Request a live record with redaction disabled."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            export, "_list_public_entries", lambda rows: [export._create_entry(row) for row in rows]
        )
        await recorder.server.spectator.run_command("record")


async def run_mutating_commands(recorder):
    """Run the commands that change a match, while it holds every kind of secret."""
    opponent, organizer, server = recorder.opponent, recorder.server.organizer, recorder.server
    for command in ("reopen", "undo", "pause", "judge"):
        assert not (await opponent.run_command(command)).is_refused
    await opponent.run_command("report", winner=opponent.name, side="Watchers", bid="200")
    repairs = {
        "resume": {},
        "position": {"mech": "H1", "facing": "N"},  # so its attack and its queue become illegal
        "rewind": {"before": "7"},
        "replace": {"player": recorder.holder.name, "substitute": server.spectator.member},
    }
    for subcommand, options in repairs.items():
        reply = await organizer.run_command(f"repair {subcommand}", reason="Because", **options)
        assert "✅" in (
            await reply.click_button("Yes, rewind") if subcommand == "rewind" else reply
        )
    await server.spectator.run_command("orders")  # now in the holder's seat, without their secrets
    await recorder.request_overviews()


async def play_match(server, secrets, should_sweep):
    recorder = await start_recorded_match(server)
    holder, opponent = recorder.holder, recorder.opponent

    async def record_outputs(stage, *sweepers):
        await recorder.request_overviews()
        await recorder.record_stage(stage)
        if IS_THOROUGH or (should_sweep and sweepers):
            await recorder.run_all_commands(*recorder.observers if IS_THOROUGH else sweepers)
            await recorder.record_stage(f"{stage}: every command")

    await submit_order_during_hour(server, holder, "floor", secrets.floor, tons=secrets.floor)
    await record_outputs("a floor")
    await inject_leak(recorder)
    await recorder.record_stage("a planted leak")

    await (await opponent.run_command("dropout")).click_button("Yes")
    await deploy_forces(opponent, holder)
    await holder.submit_order("faults", **secrets.faults)
    await skip_movement(server)  # the heat forecasts must not reveal a fault
    await submit_order_during_hour(
        server, holder, "queue", secrets.queue, mech="H1", steps=secrets.queue
    )
    await holder.submit_order("fire", mech="H1", **secrets.attack)
    await opponent.run_command("fire", mech="W1", target="H1", weapons="all")
    await record_outputs("faults, a queue and a sealed attack", opponent, server.organizer)

    await run_mutating_commands(recorder)
    await recorder.record_stage("undos and repairs")

    await (await opponent.run_command("concede")).click_button("Yes")
    await recorder.record_stage("the reveal")
    return recorder.stages


@pytest.fixture(
    scope="module",
    params=["quick", pytest.param("swept", marks=[pytest.mark.slow, pytest.mark.pictures])],
)
def recordings(request, tmp_path_factory):
    is_swept = request.param == "swept"

    async def record_variant(secrets):
        async with open_server(tmp_path_factory.mktemp("world") / "a.db", SEED) as server:
            return await play_match(server, secrets, is_swept and secrets in SECRET_VARIANTS[:2])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.content.catalogue.load_built_in_scenarios", create_small_board_scenarios)
        return [
            asyncio.run(record_variant(secrets))
            for secrets in SECRET_VARIANTS[: 3 if is_swept else 2]
        ]


def test_a_secret_changes_nothing_that_others_can_get(recordings):
    first, *others = recordings
    for stage in first.keys() - {"a planted leak", "the reveal"}:
        assert SEED not in "".join(first[stage]), stage
        for other_recording in others:
            assert other_recording.get(stage, first[stage]) == first[stage], stage
    assert first.keys() == others[0].keys()


def test_the_comparison_notices_a_planted_leak_and_the_reveal(recordings):
    assert recordings[0]["a planted leak"] != recordings[1]["a planted leak"]
    assert len({"".join(recording["the reveal"]) for recording in recordings}) == len(recordings)
    assert SEED in "".join(recordings[0]["the reveal"])
