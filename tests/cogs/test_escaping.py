"""Hostile names and typed options, in every command: none may ping, format or link."""

import re

import pytest
from discord import AppCommandOptionType as Type

from scenarios.files.library import read_built_in_text
from tests.cogs import tournaments
from tests.cogs.command_filling import CommandFiller, list_commands
from tests.cogs.playing import confirm_if_asked
from tests.cogs.small_board import create_small_board_scenarios, deploy_forces, skip_movement
from tests.rules.files.samples import MTF, make_named_mtf

pytestmark = [pytest.mark.slow, pytest.mark.pictures]

HOSTILE_NAME = "**x**\u202e@everyone<@&9>e.co:cat:`q`"  # Discord allows 32 characters
HOSTILE_TEXT = f"{HOSTILE_NAME} [a](http://e.co) ||s|| <t:1:R>\n# h"
UNESCAPED_PATTERN = re.compile(
    r"\*\*x\*\*|\u202e|@everyone|<@&9>|\be\.co|:cat:|(?<!\\)`q|\]\(http://|\|\|s|<t:1:R>|^# h"
    r"|\\\\\\\*",  # escaped twice, so the backslashes are visible
    re.IGNORECASE | re.MULTILINE,
)
# In plain-text fields an escape would be visible, and only a direction override is harmful.
PLAIN_TEXT_DEFECT_PATTERN = re.compile(r"\u202e|\\\*")


async def send_hostile_text(user, command_pattern=".*"):
    """Run each command matching `command_pattern`, with `HOSTILE_TEXT` in each text option."""
    filler = CommandFiller(user)
    for command in list_commands(user.server):
        if not re.fullmatch(command_pattern, command.qualified_name):
            continue
        required_options = await filler.fill_required_options(command)
        text_options = [
            parameter
            for parameter in command.parameters
            if parameter.type is Type.string and not parameter.choices
        ]
        for option in text_options:
            hostile_option = {option.display_name: HOSTILE_TEXT[: option.max_value]}
            await user.run_command(command.qualified_name, **required_options | hostile_option)
        if not text_options and not re.match(
            "tournament withdraw|pause|undo", command.qualified_name
        ):
            await user.run_command(command.qualified_name, **required_options)


async def upload_hostile_files(organizer, player):
    scenario = read_built_in_text("spread-out")
    for text in ("Spread out", "Watchers", "fen-crossing", "Panther PNT-9R", "The Watchers start"):
        file = (
            "a.toml",
            scenario.replace(text, HOSTILE_NAME).replace("Spread out", "Own").encode(),
        )
        await organizer.run_command("scenario upload", file=file)
    for body in (make_named_mtf(HOSTILE_NAME), MTF.replace("SRM 6", HOSTILE_NAME).encode()):
        await player.run_command("reserves add", file=(f"{HOSTILE_NAME}.mtf", body))
        await organizer.run_command("designs add", file=(f"{HOSTILE_NAME}.mtf", body))
    await organizer.run_command(
        "scenario upload", file=(f"{HOSTILE_NAME}.board", f"size {HOSTILE_NAME}".encode())
    )


def find_escaping_defects(server):
    """Return each sent line in which part of `HOSTILE_TEXT` is unescaped or wrongly escaped."""
    markdown_texts, plain_texts = [], []
    for request in server.env.http_requests:
        payload = request.json if isinstance(request.json, dict) else {}
        markdown_texts += [payload.get("content")]
        for embed in payload.get("embeds") or []:
            markdown_texts += [embed.get("title"), embed.get("description")]
            markdown_texts += [
                embed_field[key]
                for embed_field in embed.get("fields", [])
                for key in ("name", "value")
            ]
        controls = [
            component for row in payload.get("components") or [] for component in row["components"]
        ]
        options = [option for control in controls for option in control.get("options", [])]
        for part in (payload, *controls, *options, *(payload.get("data") or {}).get("choices", [])):
            plain_texts += [
                part.get(key) for key in ("name", "label", "placeholder", "description")
            ]
        if payload.get("content"):
            mentions = payload["allowed_mentions"]
            assert mentions["parse"] == []
            assert "9" not in map(str, mentions.get("roles", []))
    assert sum(r"\*\*x\*\*" in text for text in filter(None, markdown_texts)) > 50
    lines = [line for text in filter(None, markdown_texts) for line in text.splitlines()]
    return sorted(
        {
            *filter(UNESCAPED_PATTERN.search, lines),
            *filter(PLAIN_TEXT_DEFECT_PATTERN.search, filter(None, plain_texts)),
        }
    )


async def test_no_user_input_or_name_pings_formats_or_links(server, monkeypatch):
    monkeypatch.setattr(
        "bot.content.catalogue.load_built_in_scenarios", create_small_board_scenarios
    )
    server.alice, server.bob = (
        await server.add_member(HOSTILE_NAME),
        await server.add_member(HOSTILE_NAME[:-1]),
    )
    alice, bob, organizer = server.alice, server.bob, server.organizer
    await tournaments.create_tournament(server, alice, bob, name=HOSTILE_NAME)
    await upload_hostile_files(organizer, alice)
    await tournaments.announce_round(server, label=HOSTILE_NAME, note=HOSTILE_TEXT)
    for user in (alice, bob):
        await user.get_prompt().click_button("Ready")
    opener, opponent = sorted(
        (alice, bob), key=lambda user: f"<@{user.id}>" not in alice.get_prompt()
    )
    if (await alice.load_view()).seat:
        server.alice, server.bob = bob, alice

    await send_hostile_text(opener, "bid|floor")
    await (await opener.get_prompt().click_button("Bid…")).fill_modal("Type a bid", HOSTILE_TEXT)
    await confirm_if_asked(await opener.run_command("bid", tons="200"))
    await (await opponent.run_command("dropout")).click_button("Yes")
    await send_hostile_text(opponent, "deploy|unpick|pick")
    await opponent.run_command("unpick", mech="W1")
    await deploy_forces(opponent, opener)
    await send_hostile_text(opener, "faults")
    await opener.submit_order("faults", first="W1", first_turn=5, second="W2", second_turn=5)
    await send_hostile_text((await server.list_awaited_users())[0], "move|queue|charge|dfa|eject")
    await skip_movement(server)
    await send_hostile_text(opener, "fire|club|judge|report|reserves .*|status|matches|record|undo")
    await server.advance_hours(25)  # reminders, and a missed deadline
    await repair_and_finish(server)
    assert find_escaping_defects(server) == []


async def repair_and_finish(server):
    organizer, substitute = server.organizer, await server.add_member(HOSTILE_NAME[1:])
    await send_hostile_text(organizer, "(?!repair|practice).*")
    await send_hostile_text(organizer, "repair (?!decide|void|replace).*")
    await organizer.run_command(
        "repair replace", player="player 1", substitute=substitute.member, reason=HOSTILE_TEXT
    )
    await send_hostile_text(organizer, "repair (decide|void|replace|correct)")
    await organizer.run_command("standings")
