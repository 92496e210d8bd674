"""Helpers that run a tournament as its organizer and players would."""

import csv
from io import StringIO


async def create_tournament(server, *users, **options):
    """Create a tournament with `options`, and sign up `users` with its button."""
    await server.organizer.run_command(
        "tournament create", server.channel, **{"name": "Cup"} | options
    )
    for user in users:
        assert "You are in" in await find_channel_post(
            server, "Sign up to play", user
        ).click_button("Sign up")


async def preview_round(server, **options):
    options = {"scenario": "spread-out"} | options
    return await server.organizer.run_command("round announce", server.channel, **options)


async def announce_round(server, **options):
    return await (await preview_round(server, **options)).click_button("Post now")


async def start_round(server):
    """Pair the next round now."""
    return await (await server.organizer.run_command("round start", server.channel)).click_button(
        "Pair everyone"
    )


def find_channel_post(server, text, user=None):
    """Return the channel's latest post containing `text`, as seen by `user` or the organizer."""
    posts = (user or server.organizer).list_posts(server.channel)
    return next(post for post in reversed(posts) if text in post)


def get_threads_by_pair(server, label):
    """Return the threads of the round `label`, keyed by the pair of player names."""
    threads = [thread for thread in server.channel.threads if thread.name.endswith(f": {label}")]
    return {tuple(thread.name.rpartition(": ")[0].split(" v ")): thread for thread in threads}


def find_user_thread(server, user, label):
    return next(
        thread for pair, thread in get_threads_by_pair(server, label).items() if user.name in pair
    )


async def concede_match(user, thread):
    assert not (await (await user.run_command("concede", thread)).click_button("Yes")).is_refused


async def fetch_standings(server, user=None, channel=None):
    """Return the rows of the standings CSV, keyed by player name."""
    user = user or server.spectator
    reply = await user.run_command("standings", channel or server.channel, csv=True)
    text = (await reply.message.attachments[0].read()).decode("utf-8-sig")
    return {row["name"]: row for row in csv.DictReader(StringIO(text))}


async def fetch_points(server):
    return {name: float(row["points"]) for name, row in (await fetch_standings(server)).items()}
