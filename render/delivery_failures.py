"""Messages that explain why posts cannot be delivered to a channel, and the remedy."""

from collections.abc import Sequence
from enum import StrEnum

from readmodels.escaping import escape_markdown_line
from readmodels.match_info import MatchInfo
from render.repairs import format_clock_resumed
from render.reporting.match_events import SECRET_DESCRIPTIONS
from render.text import format_count
from rules.formatting import format_list
from scenarios.model.state import Commitment

ARCHIVED_NOTICE = (
    "This thread went quiet, and Discord archived it. If it does again, write anything here to "
    "wake it, or use /orders in the channel or in a DM with me."
)
UNREACHABLE_THREAD_NOTICE = (
    "-# I cannot post in this match's thread, and no clock runs until I can. Try /reopen."
)

SLOW_THREAD_NOTICE = (
    "⏳ Discord is slow to open the thread. I am waiting for it, and no clock runs."
)
THREAD_DELAYED_NOTICE = (
    "⏳ Discord limits how fast threads are opened, so this one must wait, usually for under five "
    "minutes. You will be pinged in it, and no clock runs until then."
)


class DeliveryFailure(StrEnum):
    DELETED = "deleted"
    LOCKED = "locked"
    FORBIDDEN = "forbidden"
    CROWDED = "crowded"  # the guild has reached its active thread limit
    UNANSWERED = "unanswered"  # Discord is not responding; no user can fix it


def format_delivery_failure(
    failure: DeliveryFailure,
    channel_id: int,
    match_info: MatchInfo | None,
    missing_permissions: Sequence[str],
) -> str:
    """Return the warning for `failure` in `channel_id`, with its remedy.

    `match_info` is None if the channel is not a match's thread. `missing_permissions` are those
    that the bot is known to lack in the channel.
    """
    permissions_text = (
        f"I need {format_list(missing_permissions)}"
        if missing_permissions
        else "/setup in the channel names what I lack"
    )
    thread_limit_text = (
        "this server has as many active threads as Discord allows. A moderator can close some "
        "that are finished with"
    )
    if match_info is None:
        return "⚠️ " + {
            DeliveryFailure.DELETED: "A channel that I was posting to has been deleted, so "
            "what I had to "
            "say there is dropped. No match or result is lost. To carry a tournament on, use "
            "`/tournament edit move_here:True` in another channel.",
            DeliveryFailure.CROWDED: f"I cannot open a thread in <#{channel_id}>: "
            f"{thread_limit_text}. I "
            "keep trying.",
        }.get(
            failure,
            f"I may not post in <#{channel_id}>: {permissions_text}. My posts are kept till then.",
        )
    explanation = {
        DeliveryFailure.DELETED: "Its thread has been deleted. A player or an organizer can "
        "open a new "
        f"one: press the button, or use `/reopen match:{match_info.id}` in a channel of "
        "the server.",
        DeliveryFailure.LOCKED: f"Its thread <#{channel_id}> is locked. A moderator can "
        "unlock it, or an "
        "organizer can open a new one.",
        DeliveryFailure.FORBIDDEN: f"I may not post in its thread <#{channel_id}>. An admin "
        "can fix that: "
        f"{permissions_text}. Or an organizer can use `/reopen match:{match_info.id}` in "
        "another channel.",
        DeliveryFailure.CROWDED: f"I cannot wake its thread <#{channel_id}>: {thread_limit_text}.",
    }[failure]
    players = match_info.matchup
    status_suffix = (
        ", the clock is paused" if match_info.paused else ""
    ) + ", and /orders still works in a DM with me"
    return (
        f"⚠️ **Match {match_info.id}** · {escape_markdown_line(match_info.title)} · {players}\n"
        f"{explanation}\n"
        f"Nothing is lost{'' if match_info.is_over else status_suffix}."
    )


def format_threads_rate_limited(pending_count: int) -> str:
    return (
        "⏳ Discord limits how fast threads are opened, so I must wait some minutes to open "
        f"{format_count(pending_count, 'more thread')}. Each pair is pinged in theirs, and their "
        "clocks start "
        "only then."
    )


def format_threads_failing(pending_count: int) -> str:
    return (
        f"⚠️ I have yet to open {format_count(pending_count, 'thread')} here, as my tries keep "
        "failing. I go "
        "on trying, and those players' clocks have not started. The host's log has the reason."
    )


def format_delivery_resumed(match_info: MatchInfo) -> str:
    return (
        "I could not post here for a while, so you have your whole time. "
        f"{format_clock_resumed(match_info)}"
    )


def format_player_departure(match_info: MatchInfo, seat: int) -> str:
    return (
        f"⚠️ **{match_info.seats[seat].name}** has left the server, so I cannot prompt "
        "them, and have "
        "paused the clock. If they come back, the match goes on from here. /resume restarts the "
        "clock, and /judge calls an organizer to settle the match."
    )


def format_reopened_lines(match_info: MatchInfo, commitments: Sequence[Commitment]) -> list[str]:
    lines = [f"🧵 Match {match_info.id} has moved to this thread, just as it stood."]
    lines += ["These secrets are still sealed:"] if commitments else []
    return lines + [
        f"**{match_info.seats[commitment.seat].name}**: "
        f"{SECRET_DESCRIPTIONS[commitment.decision_kind]}.\n-# `{commitment.digest}`"
        for commitment in commitments
    ]
