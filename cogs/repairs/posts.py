"""Posts about judge calls, repairs and reports, and the handlers of their buttons."""

from collections.abc import Collection
from dataclasses import replace

from bot.access.organizers import OrganizerContacts
from bot.client import Batchall
from bot.matches.request_expiry import PROPOSAL_POST_KIND
from bot.records.export import export_record
from bot.repairs.execution import REPAIR_LOG_POST_KIND, REPLACED_POST_KIND
from bot.repairs.judge import JUDGE_CALL_POST_KIND
from bot.repairs.proposals import PROPOSAL_TIMEOUT_SECONDS
from cogs.delivery.registry import register_post_renderer
from cogs.delivery.tracked_posts import register_tracking
from cogs.interactions.access import get_organizers_to_ping, is_organizer, require_guild_id
from cogs.interactions.actions import register_action
from cogs.interactions.context import InteractionContext
from cogs.interactions.messages import DANGER, SUCCESS, Button, MessageSpec, build_custom_id
from cogs.matches.posts import create_resume_buttons, format_record_digests
from db.models import OutboxRow
from readmodels.escaping import escape_markdown_line
from readmodels.match_info import MatchInfo
from render.notes import quote_lines
from render.text import format_duration, format_relative_time

_REPORT_ANSWER_LABELS = "Confirm", "Dispute"

register_tracking(PROPOSAL_POST_KIND, "token")


async def _load_match_info(bot: Batchall, post: OutboxRow) -> MatchInfo:
    assert post.match_id is not None
    return (await bot.match_repository.load_player_view(post.match_id, None)).match_info


def _list_player_ids(match_info: MatchInfo) -> list[int]:
    return [seat.user_id for seat in match_info.seats if seat.user_id]


def _format_quoted_reason(reason: str | None) -> str:
    return f"\n{quote_lines(reason, escape_markdown_line)}" if reason and reason.strip() else ""


async def _load_neutral_organizers(
    bot: Batchall, match_info: MatchInfo, excluded_ids: Collection[int] = ()
) -> OrganizerContacts:
    """Return the organizers to ping, less the match's parties and `excluded_ids`."""
    contacts = await get_organizers_to_ping(bot, match_info.guild_id)
    parties = {*bot.repairs.list_parties(match_info.id), *excluded_ids}
    return replace(
        contacts, user_ids=tuple(user for user in contacts.user_ids if user not in parties)
    )


@register_post_renderer(JUDGE_CALL_POST_KIND)
async def _render_judge_call(bot: Batchall, post: OutboxRow) -> MessageSpec:
    match_info, seat, until = (
        await _load_match_info(bot, post),
        post.details["seat"],
        post.details["until"],
    )
    contacts = await _load_neutral_organizers(bot, match_info)
    guild = bot.get_guild(match_info.guild_id)
    parties = bot.repairs.list_parties(match_info.id)
    if not contacts.mentions and guild and guild.owner_id and guild.owner_id not in parties:
        contacts = OrganizerContacts((), (guild.owner_id,))
    elif not contacts.mentions:
        contacts = await get_organizers_to_ping(bot, match_info.guild_id)
    caller, opponent = (
        match_info.seats[seat],
        match_info.seats[match_info.list_member_seats(1 - match_info.teams[seat])[0]],
    )
    if until:
        clock_text = (
            f"{opponent.mention}: the clock is stopped, and orders still count. {caller.name} can "
            f"withdraw the call with /resume. If no organizer has come, you can /resume "
            f"{format_relative_time(until)}."
        )
    elif match_info.is_over:
        clock_text = f"{opponent.mention}: the result stands unless an organizer changes it."
    elif match_info.paused:
        clock_text = f"{opponent.mention}: the clock was paused already, and stays so."
    else:
        clock_text = f"{opponent.mention}: this call does not stop the clock."
    return MessageSpec(
        f"🧑‍⚖️ {contacts.mentions} **{caller.name}** calls a judge to match {match_info.id}."
        f"{_format_quoted_reason(post.details['reason'])}\n{clock_text}\n"
        "-# Organizers: any /repair answers the call. /repair resume closes it with no change.",
        ping_user_ids=list(dict.fromkeys(filter(None, (*contacts.user_ids, opponent.user_id)))),
        ping_role_ids=contacts.role_ids,
    )


@register_post_renderer(REPAIR_LOG_POST_KIND)
async def _render_repair_log(bot: Batchall, post: OutboxRow) -> MessageSpec:
    match_info, details = await _load_match_info(bot, post), post.details["told"]
    agreement_text = f", agreed to by <@{details['agreed_by']}>" if details["agreed_by"] else ""
    lines = [
        f"🛠️ **Repair** by <@{details['by']}>{agreement_text}: "
        f"{details['what']}.{_format_quoted_reason(details['reason'])}",
        f"{' '.join(seat.mention for seat in match_info.seats if seat.user_id)} {details['then']}",
    ]
    ping = [
        player
        for player in _list_player_ids(match_info)
        if player not in (details["by"], details["agreed_by"])
    ]
    if post.number is None:
        return MessageSpec(
            "\n".join(lines), rows=[create_resume_buttons(match_info)], ping_user_ids=ping
        )
    record = await export_record(bot.match_repository, match_info.id, post.number)
    return MessageSpec(
        "\n".join([*lines, *format_record_digests(record)]), files=record.files, ping_user_ids=ping
    )


@register_post_renderer(REPLACED_POST_KIND)
async def _render_replacement_notice(bot: Batchall, post: OutboxRow) -> MessageSpec:
    match_info = await _load_match_info(bot, post)
    tournament_text = " In a tournament, that withdraws you too." if match_info.round else ""
    return MessageSpec(
        f"{match_info.heading}\nAn organizer has given your side in this match to "
        f"**{match_info.seats[post.details['seat']].name}**. The thread says why.{tournament_text}"
    )


def _create_answer_buttons(
    labels: tuple[str, str], match_id: int | str, token: str
) -> list[Button]:
    return [
        Button(label, build_custom_id("proposal", match_id, token, is_accepted), style)
        for label, is_accepted, style in zip(labels, (1, 0), (SUCCESS, DANGER), strict=True)
    ]


@register_post_renderer(PROPOSAL_POST_KIND)
async def _render_proposal(bot: Batchall, post: OutboxRow) -> MessageSpec | None:
    match_info, details, token = (
        await _load_match_info(bot, post),
        post.details["told"],
        post.details["token"],
    )
    if not await bot.repairs.is_pending(match_info.id, token):
        return None
    opponent, contacts = match_info.seats[post.details["seat"]], OrganizerContacts((), ())
    if details["reason"] is None:
        labels = _REPORT_ANSWER_LABELS
        text = f"{opponent.mention}: <@{details['by']}> reports, from a table, {details['what']}."
    else:
        labels, contacts = (
            ("Agree", "Decline"),
            await _load_neutral_organizers(bot, match_info, [details["by"]]),
        )
        text = (
            f"🛠️ <@{details['by']}> asks to "
            f"{details['what']}.{_format_quoted_reason(details['reason'])}\n"
            f"It is their own match, so {opponent.mention} or another organizer must agree before "
            f"the next order, and within {format_duration(PROPOSAL_TIMEOUT_SECONDS)}. "
            f"{contacts.mentions}"
        )
    withdraw_button = Button("Withdraw", build_custom_id("withdraw proposal", match_info.id, token))
    buttons = [*_create_answer_buttons(labels, match_info.id, token), withdraw_button]
    ping = list(filter(None, (opponent.user_id, *contacts.user_ids)))
    return MessageSpec(text, rows=[buttons], ping_user_ids=ping, ping_role_ids=contacts.role_ids)


@register_action("proposal", in_place=True)
async def _handle_proposal_answer(
    context: InteractionContext, match_id: str, token: str, answer: str
) -> None:
    repairs, is_accepted = context.bot.repairs, answer == "1"
    if not context.in_dm:  # in a DM nobody is an organizer, so only a player can answer
        require_guild_id(context, await repairs.find_guild_id(int(match_id)) or 0)
    assert context.interaction.message
    as_organizer, message_id = await is_organizer(context), context.interaction.message.id
    request = await repairs.answer_proposal(
        int(match_id), token, context.user_id, as_organizer, is_accepted, message_id
    )
    verbs = ("Disputed", "Confirmed") if request.reason is None else ("Declined", "Agreed to")
    verb = "Withdrawn" if context.user_id == request.asker_id else verbs[is_accepted]
    await _close_proposal(context, verb)


@register_action("withdraw proposal", in_place=True)
async def _handle_proposal_withdrawal(
    context: InteractionContext, match_id: str, token: str
) -> None:
    require_guild_id(context, await context.bot.repairs.find_guild_id(int(match_id)) or 0)
    await context.bot.repairs.withdraw_proposal(int(match_id), token, context.user_id)
    await _close_proposal(context, "Withdrawn")


@register_action("report")
async def _handle_show_report(context: InteractionContext, match_id: str) -> None:
    player_view = await context.load_player_view(match_id)
    token, prepared = await context.bot.repairs.get_pending_report(
        player_view.match_info.id, context.user_id
    )
    text = f"Your opponent reports, from a table, {prepared.description}."
    await context.show_message(
        MessageSpec(text, rows=[_create_answer_buttons(_REPORT_ANSWER_LABELS, match_id, token)])
    )


async def _close_proposal(context: InteractionContext, verb: str) -> None:
    proposal_text = context.interaction.message.content if context.interaction.message else ""
    proposal_text = proposal_text.partition("\nIt is their own match")[0]
    await context.send_text(f"{proposal_text}\n**{verb}** by <@{context.user_id}>.")
