"""Commands that start a match: /challenge and /practice."""

from contextlib import suppress
from dataclasses import replace

import discord
from discord import app_commands
from discord.ext import commands

from bot.client import Batchall
from bot.matches.lobby import FIRST_DUEL, SKIRMISH, check_can_accept
from bot.matches.seat_assignment import COMPUTER_NAME
from bot.member import Member
from cogs.arguments.level import Year
from cogs.arguments.match_options import (
    Hours,
    MissCount,
    TeamSize,
    configure_match_options,
    format_options_line,
    parse_option_overrides,
)
from cogs.arguments.scenario import complete_scenario, resolve_scenario_key
from cogs.arguments.size import (
    BattleValue,
    MechCount,
    TurnLimit,
    format_match_size,
)
from cogs.delivery.player_names import add_player_names
from cogs.delivery.registry import register_after_send_hook, register_post_renderer
from cogs.delivery.threads import (
    REQUEST_ERRORS,
    await_with_slow_notice,
    create_channel_thread,
    create_message_thread,
    format_error_reason,
    format_thread_name,
    get_retry_after_seconds,
    require_text_channel,
)
from cogs.interactions.actions import register_action
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.error_codes import UNKNOWN_MESSAGE
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    SUCCESS,
    Button,
    MessageSpec,
    RenderedMessage,
    build_custom_id,
)
from db.models import Challenge, MatchOptions, OutboxRow
from db.outbox import PostKind
from readmodels.escaping import escape_markdown_line
from render.delivery_failures import THREAD_DELAYED_NOTICE
from render.text import format_count
from rules.errors import UserError
from scenarios.definition.scenario import MoveOrder
from scenarios.teams.seating import TEAMS, assign_alternating_teams


def _format_member(member: Member) -> str:
    return (
        f"{escape_markdown_line(member.name)} (<@{member.id}>)"
        if member.id
        else escape_markdown_line(member.name)
    )


async def format_challenge(bot: Batchall, row: Challenge, has_full_teams: bool = True) -> str:
    opponent_text = f"<@{row.opponent_id}>" if row.opponent_id else "anyone"
    name = escape_markdown_line(await bot.lobby.get_title(row.guild_id, row.options))
    challenger_text = _format_member(Member(row.challenger_id, row.challenger_name))
    size_text = await format_match_size(bot, row.guild_id, row.options)
    size_text = ", ".join(
        filter(
            None,
            [
                size_text,
                f"{row.options.team_size} a side" * (row.options.team_size > 1) * has_full_teams,
            ],
        )
    )
    match_text = (
        f"**{name}**{f': {size_text}' if size_text else ''}.{' Rated, for the ladder.' * row.rated}"
    )
    options_text = format_options_line(row.options, await _get_default_movement(bot, row))
    return f"⚔️ {challenger_text} challenges {opponent_text} to {match_text}\n-# {options_text}"


async def _get_default_movement(bot: Batchall, row: Challenge) -> MoveOrder | None:
    """Return the default movement order of `row`, or None for book order in one against one."""
    config = await bot.catalogue.load_config(row.guild_id, row.options.scenario)
    if replace(
        config, teams=assign_alternating_teams(2 * row.options.team_size)
    ).has_sealed_movement:
        return MoveOrder.SEALED
    return MoveOrder.BOOK if row.options.team_size > 1 else None


async def render_started_teams(bot: Batchall, challenge_id: int, thread_id: int) -> MessageSpec:
    """Render a team challenge whose match has started, with its rosters."""
    row, match_id = (
        await bot.lobby.get_row(Challenge, challenge_id),
        await bot.match_repository.find_match_id_by_thread(thread_id),
    )
    assert match_id
    match_info = (await bot.match_repository.load_player_view(match_id, None)).match_info
    lines = [
        await format_challenge(
            bot, row, len(match_info.seats) == len(TEAMS) * row.options.team_size
        )
    ]
    for team in TEAMS:
        seats = (match_info.seats[seat] for seat in match_info.list_member_seats(team))
        names = ", ".join(_format_member(Member(seat.user_id, seat.raw_name)) for seat in seats)
        lines.append(f"**Team {team + 1}:** {names}")
    return MessageSpec("\n".join([*lines, f"The match is in <#{thread_id}>."]))


async def render_team_challenge(bot: Batchall, row: Challenge) -> MessageSpec:
    """Render the open team challenge `row`, with its current rosters."""
    teams, lines = await bot.team_lobby.load_rosters(row), [await format_challenge(bot, row)]
    for number, team in enumerate(teams, 1):
        free_seat_texts = [format_count(row.options.team_size - len(team), "free seat")] * (
            len(team) < row.options.team_size
        )
        lines.append(
            f"**Team {number}:** {', '.join([*map(_format_member, team), *free_seat_texts])}"
        )
    lines.append("-# The first of a team is its captain. It starts when every seat is taken.")
    join_buttons = [
        Button(f"Join team {team + 1}", build_custom_id("join team", row.id, team), SUCCESS)
        for team in TEAMS
        if len(teams[team]) < row.options.team_size
    ]
    start_buttons = [
        Button("Start as we are", build_custom_id("start teams", row.id, "")),
        Button("Start, with computers", build_custom_id("start teams", row.id, "fill")),
        Button("Withdraw", build_custom_id("decline", row.id)),
    ]
    rows = [
        [*join_buttons, Button("Give up my seat", build_custom_id("join team", row.id, ""))],
        start_buttons,
    ]
    return MessageSpec(
        "\n".join(lines), rows=rows, ping_user_ids=list(filter(None, [row.opponent_id]))
    )


async def _render_answered_challenge(
    bot: Batchall, row: Challenge, member: Member, answer: str
) -> MessageSpec:
    spec = MessageSpec(f"{await format_challenge(bot, row)}\n{_format_member(member)} {answer}")
    return await add_player_names(bot, spec, row.guild_id)


@register_post_renderer(PostKind.CHALLENGE)
async def _render_challenge(bot: Batchall, post: OutboxRow) -> MessageSpec:
    row = await bot.lobby.get_row(Challenge, post.details["challenge"])
    if row.options.team_size > 1:
        return await render_team_challenge(bot, row)
    buttons = [
        Button(
            "Accept, rated" if row.rated else "Accept", build_custom_id("accept", row.id), SUCCESS
        ),
        *(
            [Button("Accept, unrated", build_custom_id("accept", row.id, "unrated"))]
            if row.rated
            else []
        ),
        Button("Decline" if row.opponent_id else "Withdraw", build_custom_id("decline", row.id)),
    ]
    return MessageSpec(
        await format_challenge(bot, row),
        rows=[buttons],
        ping_user_ids=list(filter(None, [row.opponent_id])),
    )


class LobbyCommands(commands.Cog):
    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.describe(
        opponent="Leave this out to let anyone accept",
        scenario="By default, that of the round that is on, or else Skirmish",
        rated="Count it for the ladder, if your opponent agrees",
    )
    @app_commands.autocomplete(scenario=complete_scenario)
    @configure_match_options
    async def challenge(
        self,
        interaction: Interaction,
        opponent: discord.User | None = None,
        scenario: str | None = None,
        attacks: str | None = None,
        hours: Hours | None = None,
        when_late: str | None = None,
        misses: MissCount | None = None,
        advice: bool | None = None,
        rated: bool = False,
        battle_value: BattleValue | None = None,
        mechs: MechCount | None = None,
        turns: TurnLimit | None = None,
        first_map: str | None = None,
        second_map: str | None = None,
        turned: str | None = None,
        movement: str | None = None,
        team_size: TeamSize | None = None,
        rules: str | None = None,
        year: Year | None = None,
        tech_base: str | None = None,
    ) -> None:
        """Challenge someone to a match."""
        async with handle_interaction(interaction) as context:
            channel = require_text_channel(context)
            if opponent and opponent.bot:
                raise UserError("Bots cannot be challenged. /practice plays the computer.")
            await context.bot.lobby.create_challenge(
                channel.guild.id,
                channel.id,
                context.member,
                opponent.id if opponent else None,
                await resolve_scenario_key(context, scenario) if scenario else None,
                rated=rated,
                **await parse_option_overrides(context),
            )
            await context.send_text(
                "✅ Your challenge is posted. A thread opens when it is accepted."
            )

    @app_commands.command()
    @app_commands.guild_only()
    @app_commands.describe(scenario="By default, a guided duel, or with a size Skirmish")
    @app_commands.autocomplete(scenario=complete_scenario)
    @configure_match_options
    async def practice(
        self,
        interaction: Interaction,
        scenario: str | None = None,
        attacks: str | None = None,
        battle_value: BattleValue | None = None,
        mechs: MechCount | None = None,
        turns: TurnLimit | None = None,
        first_map: str | None = None,
        second_map: str | None = None,
        turned: str | None = None,
        movement: str | None = None,
        team_size: TeamSize | None = None,
        rules: str | None = None,
        year: Year | None = None,
        tech_base: str | None = None,
    ) -> None:
        """Play a scenario against the computer, with no clock."""
        async with handle_interaction(interaction) as context:
            channel = require_text_channel(context)
            overrides = await parse_option_overrides(context)
            is_customized = (
                overrides["size"] or overrides["level"] or movement or (team_size or 1) > 1
            )
            default_scenario = SKIRMISH if is_customized else FIRST_DUEL
            key = await resolve_scenario_key(context, scenario) if scenario else default_scenario
            options = MatchOptions(key).apply_overrides(**overrides)
            guild_id, lobby = channel.guild.id, context.bot.lobby
            await lobby.validate_options(guild_id, options)
            name = format_thread_name(
                await lobby.get_title(guild_id, options), context.member.name, COMPUTER_NAME
            )
            try:
                thread = await await_with_slow_notice(context, create_channel_thread(channel, name))
            except REQUEST_ERRORS as error:
                _record_rate_limit_or_raise(context, channel, error)
                await lobby.enqueue_practice(guild_id, channel.id, context.member, options)
                await context.send_text(
                    f"✅ Your practice match is on its way.\n{THREAD_DELAYED_NOTICE}"
                )
                return
            await lobby.start_practice(guild_id, thread.id, context.member, options)
            await context.send_text(f"✅ Your practice match is in {thread.mention}.")


def _record_rate_limit_or_raise(
    context: InteractionContext, channel: discord.TextChannel, error: Exception
) -> None:
    """Record `error` if it is a rate limit, which will expire. Otherwise raise `UserError`."""
    if (delay_seconds := get_retry_after_seconds(error)) is None:
        raise UserError(
            f"Discord would not open the match's thread ({format_error_reason(error)}). Try again."
        ) from error
    context.bot.dispatch("threads_limited", channel.id, delay_seconds)


async def _fetch_text_channel(bot: Batchall, channel_id: int) -> discord.TextChannel:
    channel = bot.get_channel(channel_id) or await bot.fetch_channel(channel_id)
    assert isinstance(channel, discord.TextChannel)
    return channel


@register_after_send_hook(PostKind.PRACTICE)
async def _open_practice_thread(bot: Batchall, post: OutboxRow, _: int) -> None:
    player, options = Member(**post.details["player"]), MatchOptions(**post.details["conditions"])
    channel = await _fetch_text_channel(bot, post.destination_id)
    title = await bot.lobby.get_title(channel.guild.id, options)
    thread = await create_channel_thread(
        channel, format_thread_name(title, player.name, COMPUTER_NAME)
    )
    await bot.lobby.start_practice(channel.guild.id, thread.id, player, options, post)


async def _build_thread_name(bot: Batchall, challenge: Challenge, accepter: Member) -> str:
    title = await bot.lobby.get_title(challenge.guild_id, challenge.options)
    return format_thread_name(title, challenge.challenger_name, accepter.name)


@register_action("accept", in_place=True)
async def _handle_accept(context: InteractionContext, challenge_id: str, unrated: str = "") -> None:
    bot, accepter = context.bot, context.member
    challenge = await bot.lobby.get_row(Challenge, int(challenge_id))
    check_can_accept(challenge, context.user_id)
    # a map may have been removed
    await bot.lobby.validate_options(challenge.guild_id, challenge.options)
    challenge.rated = challenge.rated and not unrated
    channel, message = require_text_channel(context), context.interaction.message
    assert message
    name = await _build_thread_name(bot, challenge, accepter)
    try:
        thread_id = await await_with_slow_notice(context, create_message_thread(message, name))
    except REQUEST_ERRORS as error:
        _record_rate_limit_or_raise(context, channel, error)
        await bot.lobby.enqueue_acceptance(
            challenge.id, accepter, channel.id, message.id, challenge.rated
        )
        answer = f"accepted.\n{THREAD_DELAYED_NOTICE}"
    else:
        await bot.lobby.accept_challenge(
            challenge.id, accepter, thread_id, None, challenge.rated, channel.id
        )
        answer = _format_acceptance(thread_id)
    with suppress(discord.HTTPException):  # the match has started even if this edit fails
        await context.show_message(
            await _render_answered_challenge(bot, challenge, accepter, answer)
        )


def _format_acceptance(thread_id: int) -> str:
    return f"accepted. The match is in <#{thread_id}>."


@register_after_send_hook(PostKind.ACCEPTED)
async def _open_challenge_thread(bot: Batchall, post: OutboxRow, _: int) -> None:
    challenge = await bot.lobby.get_row(Challenge, post.details["challenge"])
    accepter, channel = (
        Member(**post.details["player"]),
        await _fetch_text_channel(bot, post.destination_id),
    )
    message = channel.get_partial_message(post.details["message"])
    name = await _build_thread_name(bot, challenge, accepter)
    try:
        thread_id = await create_message_thread(message, name)
    except discord.HTTPException as error:
        if error.code != UNKNOWN_MESSAGE:
            raise
        thread_id = (await create_channel_thread(channel, name)).id
    if await bot.lobby.accept_challenge(
        challenge.id, accepter, thread_id, post, channel_id=channel.id
    ):
        with suppress(*REQUEST_ERRORS):
            spec = await _render_answered_challenge(
                bot, challenge, accepter, _format_acceptance(thread_id)
            )
            await message.edit(**RenderedMessage(spec).to_edit_kwargs())


@register_action("decline", in_place=True)
async def _handle_decline(context: InteractionContext, challenge_id: str) -> None:
    challenge = await context.bot.lobby.decline_challenge(int(challenge_id), context.user_id)
    answer = "withdrew it." if context.user_id == challenge.challenger_id else "declined."
    await context.show_message(
        await _render_answered_challenge(context.bot, challenge, context.member, answer)
    )


async def setup(bot: Batchall) -> None:
    await bot.add_cog(LobbyCommands())
