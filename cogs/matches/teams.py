"""Team buttons: join a challenge, act as a teammate's proxy, and leave a match."""

from contextlib import suppress

import discord

from bot.client import Batchall
from bot.matches.exits import list_heirs
from bot.matches.teams import is_late, set_proxy_seat
from cogs.delivery.player_names import add_player_names
from cogs.delivery.threads import (
    REQUEST_ERRORS,
    await_with_slow_notice,
    create_message_thread,
    format_error_reason,
    format_thread_name,
    require_text_channel,
)
from cogs.interactions.actions import get_submitted_values, register_action
from cogs.interactions.buttons import create_decision_button, list_own_orders_buttons
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import (
    DANGER,
    MAX_DESCRIPTION_LENGTH,
    PRIMARY,
    Button,
    MessageSpec,
    Option,
    RenderedMessage,
    Row,
    Select,
    build_custom_id,
)
from cogs.matches.lobby import render_started_teams, render_team_challenge
from cogs.panels.flow import open_current_decision, submit_order
from db.models import Challenge
from readmodels.match_info import PlayerView
from render.secrets import format_own_secrets, format_teammate_secrets
from render.teams import format_roster
from render.text import truncate_lines
from rules.errors import UserError
from scenarios.engine.legality import check_playing, validate_order
from scenarios.model.orders import Leave


@register_action("join team", in_place=True)
async def _handle_join_team(context: InteractionContext, challenge_id: str, team: str) -> None:
    bot = context.bot
    await bot.team_lobby.set_team(int(challenge_id), context.member, int(team) if team else None)
    challenge = await bot.lobby.get_row(Challenge, int(challenge_id))
    teams = await bot.team_lobby.load_rosters(challenge)
    await context.show_message(
        await add_player_names(bot, await render_team_challenge(bot, challenge), challenge.guild_id)
    )
    if all(len(members) == challenge.options.team_size for members in teams):
        await _start_team_match(context, challenge, fill_seats=False)


@register_action("start teams", in_place=True)
async def _handle_start_early(
    context: InteractionContext, challenge_id: str, fill_seats: str
) -> None:
    challenge = await context.bot.lobby.get_row(Challenge, int(challenge_id))
    if context.user_id != challenge.challenger_id:
        raise UserError("Only the challenger can start before every seat is taken.")
    teams = await context.bot.team_lobby.load_starting_rosters(challenge, bool(fill_seats))
    if not challenge.rated or all(member.id for team in teams for member in team):
        await _start_team_match(context, challenge, bool(fill_seats))
        return
    assert context.interaction.message
    buttons = [
        Button(
            "Yes, start unrated",
            build_custom_id("start unrated", challenge.id, context.interaction.message.id),
            DANGER,
        ),
        Button("No, wait for players", build_custom_id("never mind")),
    ]
    question = "⚠️ A match with computers does not count for the ladder. Start it unrated?"
    await context.send_follow_up(RenderedMessage(MessageSpec(question, rows=[buttons])))


@register_action("start unrated", in_place=True)
async def _handle_start_unrated(
    context: InteractionContext, challenge_id: str, message_id: str
) -> None:
    """Start the match with computers. The button is on the challenger's ephemeral message."""
    challenge = await context.bot.lobby.get_row(Challenge, int(challenge_id))
    await _start_team_match(
        context, challenge, True, require_text_channel(context).get_partial_message(int(message_id))
    )


async def _start_team_match(
    context: InteractionContext,
    challenge: Challenge,
    fill_seats: bool,
    challenge_message: discord.PartialMessage | None = None,
) -> None:
    """Start the match of `challenge`. `challenge_message` defaults to the clicked message."""
    bot, options = context.bot, challenge.options
    teams = await bot.team_lobby.load_starting_rosters(challenge, fill_seats)
    await bot.lobby.validate_options(challenge.guild_id, options)  # a map may have been removed
    names = (" & ".join(member.name for member in team) for team in teams)
    name = format_thread_name(await bot.lobby.get_title(challenge.guild_id, options), *names)
    channel, message = (
        require_text_channel(context),
        challenge_message or context.interaction.message,
    )
    assert message
    try:
        thread_id = await await_with_slow_notice(context, create_message_thread(message, name))
    except REQUEST_ERRORS as error:
        raise UserError(
            f"Discord would not open the match's thread ({format_error_reason(error)}). "
            "The seats are "
            "kept, and the challenger can press Start in a few minutes."
        ) from error
    await bot.team_lobby.start_match(challenge.id, fill_seats, thread_id, channel.id)
    spec = await render_started_teams(bot, challenge.id, thread_id)
    with suppress(discord.HTTPException):  # the match has started even if this edit fails
        spec = await add_player_names(bot, spec, challenge.guild_id)
        if challenge_message:
            await challenge_message.edit(**RenderedMessage(spec).to_edit_kwargs())
        await context.show_message(
            MessageSpec(f"✅ The match is in <#{thread_id}>.") if challenge_message else spec
        )


async def _load_own_seat(context: InteractionContext, match_id: str) -> tuple[PlayerView, int]:
    """Return the user's own view and seat, even while they are another seat's proxy."""
    context.player_view = player_view = await context.bot.match_repository.load_player_view(
        int(match_id), context.user_id
    )
    check_playing(player_view.view)
    assert player_view.view.seat is not None
    return player_view, player_view.view.seat


def _render_team_panel(user_id: int, player_view: PlayerView, seat: int) -> MessageSpec:
    match_info = player_view.match_info
    teammate_seats = match_info.list_human_teammates(seat)
    buttons = [
        Button(
            f"Stand in for {match_info.seats[teammate_seat].raw_name}",
            build_custom_id("step in", match_info.id, teammate_seat),
            PRIMARY,
        )
        for teammate_seat in teammate_seats
        if is_late(match_info, teammate_seat) and match_info.seats[teammate_seat].proxy_seat != seat
    ]
    buttons += [
        Button(
            f"Do not stand in for {absent.raw_name}",
            build_custom_id("decline stand-in", match_info.id, teammate_seat),
        )
        for teammate_seat in teammate_seats
        if (absent := match_info.seats[teammate_seat]).proxy_seat == seat
    ]
    if match_info.seats[seat].proxy_seat is not None:
        buttons.append(Button("I am back", build_custom_id("back", match_info.id)))
    options = [
        Option(match_info.seats[teammate_seat].raw_name, str(teammate_seat))
        for teammate_seat in teammate_seats
    ]
    heir_options = [
        Option(match_info.seats[heir].raw_name, str(heir)) for heir in list_heirs(match_info, seat)
    ]
    rows: list[Row] = [
        [*list_own_orders_buttons(player_view, user_id), *buttons],
        Select(
            "Ask a teammate to stand in for me",
            build_custom_id("ask stand-in", match_info.id),
            options,
        ),
        Select(
            "Leave, and hand my 'Mechs to…",
            build_custom_id("leave team?", match_info.id),
            heir_options,
        ),
    ]
    lines = [
        *format_roster(player_view, match_info.teams[seat]),
        *format_own_secrets(player_view.view),
        *format_teammate_secrets(player_view),
    ]
    return MessageSpec(
        title="Your team", body=truncate_lines(lines, MAX_DESCRIPTION_LENGTH), rows=rows
    )


@register_action("team")
async def _handle_team(context: InteractionContext, match_id: str) -> None:
    await context.show_message(
        _render_team_panel(context.user_id, *await _load_own_seat(context, match_id))
    )


@register_action("step in", in_place=True)
async def _handle_become_proxy(
    context: InteractionContext, match_id: str, absent_seat: str
) -> None:
    player_view, seat = await _load_own_seat(context, match_id)
    await set_proxy_seat(
        context.bot.referee, player_view.match_info.id, context.user_id, int(absent_seat), seat
    )
    acting_view = await context.load_player_view(match_id)
    if acting_view.view.seat == int(absent_seat):
        await open_current_decision(context, acting_view)
        return
    text = (
        f"✅ You stand in for {player_view.match_info.seats[int(absent_seat)].name}, after "
        "your own orders."
    )
    await context.show_message(
        MessageSpec(text, rows=[[create_decision_button(player_view.match_info)]])
    )


@register_action("ask stand-in", in_place=True)
async def _handle_request_proxy(context: InteractionContext, match_id: str) -> None:
    (player_view, seat), proxy_seat = (
        await _load_own_seat(context, match_id),
        int(get_submitted_values(context.interaction)[0]),
    )
    await set_proxy_seat(
        context.bot.referee, player_view.match_info.id, context.user_id, seat, proxy_seat
    )
    name = player_view.match_info.seats[proxy_seat].name
    await context.send_text(f"✅ {name} can give your orders, until you next give one yourself.")


@register_action("decline stand-in", in_place=True)
async def _handle_decline_proxy(
    context: InteractionContext, match_id: str, absent_seat: str
) -> None:
    player_view, _ = await _load_own_seat(context, match_id)
    await set_proxy_seat(
        context.bot.referee, player_view.match_info.id, context.user_id, int(absent_seat), None
    )
    name = player_view.match_info.seats[int(absent_seat)].name
    await context.send_text(f"✅ You do not stand in for {name}, and I have told them.")


@register_action("back", in_place=True)
async def _handle_clear_proxy(context: InteractionContext, match_id: str) -> None:
    player_view, seat = await _load_own_seat(context, match_id)
    await set_proxy_seat(
        context.bot.referee, player_view.match_info.id, context.user_id, seat, None
    )
    await context.send_text("✅ Nobody stands in for you now.")


@register_action("leave team?", in_place=True)
async def _handle_leave_request(context: InteractionContext, match_id: str) -> None:
    (player_view, _), heir = (
        await _load_own_seat(context, match_id),
        int(get_submitted_values(context.interaction)[0]),
    )
    validate_order(player_view.view, Leave(heir))
    buttons = [
        Button("Yes, I leave", build_custom_id("leave team", match_id, heir), DANGER),
        Button("No, play on", build_custom_id("never mind", match_id)),
    ]
    question = (
        f"⚠️ Leave match {match_id}, and hand your 'Mechs to "
        f"{player_view.match_info.seats[heir].name}? "
        "That cannot be undone, and the team's result is still yours."
    )
    await context.show_message(MessageSpec(question, rows=[buttons]))


@register_action("leave team", in_place=True)
async def _handle_leave(context: InteractionContext, match_id: str, heir: str) -> None:
    player_view, _ = await _load_own_seat(context, match_id)
    await submit_order(context, player_view, Leave(int(heir)))


async def setup(bot: Batchall) -> None:
    """Do nothing: importing the module registers its handlers."""
