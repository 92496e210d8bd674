"""A newcomer's first match, played in Chromium against the real bot."""

import pytest

from bot.client import Batchall
from bot.sandbox.server import open_sandbox
from scenarios.model.state import DecisionKind
from tests.cogs.playing import PlayStyle, find_nearest_enemy_hex
from tests.sandbox.driver import open_page

pytestmark = pytest.mark.slow

PLAYERS = ("Alice", "Bob")
ADVANCING_STYLE = PlayStyle(get_goal=find_nearest_enemy_hex)


async def load_awaited_view(sandbox):
    """Return the view of the next awaited player, or None if the match is over."""
    match_repository = sandbox.guild.env.bot.match_repository
    decisions = (await match_repository.load_player_view(1, None)).view.pending_decisions
    if not decisions:
        return None
    return (
        await match_repository.load_player_view(1, sandbox.guild.seats[decisions[0].seat].id)
    ).view


async def play_decision(page, view, screenshot_path):
    """Give the order for `view.decision`.

    The Attackers stand still and hold fire, while the Beast turns one of them on the other.
    """
    decision_kind, is_beast = view.decision.kind, view.side == 0
    if decision_kind is DecisionKind.BID and not view.state.bids:
        await page.run_command("thread", "/bid 120t")
        return
    if decision_kind is DecisionKind.BID:
        await page.click_button("thread", "Drop out")
        await page.click_button("thread", "Yes, I am sure")
        return
    await page.run_command("dm" if decision_kind is DecisionKind.FIRE else "thread", "/orders")
    pane = "dm" if decision_kind is DecisionKind.FIRE else "thread"
    if decision_kind is DecisionKind.DEPLOY and not is_beast:
        suggestions = await page.fill_line(pane, "/pick design:hunch")
        assert len(suggestions) == 1
        assert "Hunchback HBK-4G · 50 t, leaves 70" in suggestions[0]
        await page.run_command(pane, "/pick design:hunchback")
        await page.choose_options(pane, "Add a 'Mech", "Locust LCT-1V")
    elif decision_kind is DecisionKind.MOVE:
        mech = min(
            (view.battlefield[tag] for tag in view.decision.mechs), key=lambda mech: mech.immobile
        )
        destination = is_beast and ADVANCING_STYLE.choose_destination(view, mech)
        if destination:
            await page.click_button(pane, "Go to hex…")
            await page.fill_modal(
                {"A hex, and a facing if you like": f"{destination[0]} {destination[1].name}"}
            )
        else:
            await page.choose_options(
                pane, "Other moves", "Stay prone" if mech.prone else "Stand still"
            )
    await page.take_screenshot(screenshot_path)
    await page.click_button(pane, "Confirm")
    if decision_kind is DecisionKind.DEPLOY and not is_beast:
        assert "only 70 of your 120 tons" in await page.get_text(pane)
        await page.click_button(pane, "Yes, I am sure")


async def test_a_match_is_played_to_victory_in_the_browser(tmp_path):
    def make_bot(database):
        return Batchall(database, generate_seed=lambda: "browser")

    async with open_sandbox(make_bot, port=0) as sandbox, open_page(sandbox.url) as page:
        await page.select_seat("Organizer")
        await page.run_command(
            "channel", "/round announce label:Round 4 first_day:Jan 1 scenario:shiny-beast"
        )
        await page.click_button("channel", "Post now")
        assert "Round 4, January 1 - January 14" in await page.get_text("channel")
        await page.select_seat("Alice")
        await page.run_command("channel", "/challenge opponent:Bob")
        assert await page.list_pinged_seats() == ["Bob"]
        await page.select_seat("Bob")
        await page.click_button("channel", "Accept")
        await page.take_screenshot(tmp_path / "briefing.png")
        for name in PLAYERS:
            await page.select_seat(name)
            await page.click_button("thread", "Ready")
        for step in range(120):
            if (view := await load_awaited_view(sandbox)) is None:
                break
            await page.select_seat(PLAYERS[view.seat])
            await play_decision(page, view, tmp_path / f"{step:03}-{view.decision.kind}.png")
            assert await page.list_errors() == []
        await page.select_seat("Spectator")
        await page.take_screenshot(tmp_path / "victory.png")
        assert "Victory for" in await page.get_latest_text("thread")
        assert "(Beast)" in await page.get_latest_text("thread")
        assert "Only you can see this" not in await page.get_text("thread")
