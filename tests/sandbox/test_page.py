"""The page, played in Chromium against the demo bot."""

import pytest

from bot.sandbox.server import open_sandbox
from tests.sandbox.demo_bot import DemoBot
from tests.sandbox.driver import PageDriver, find_chromium, open_page

pytestmark = pytest.mark.slow


async def test_a_visitor_can_use_everything_that_the_bot_sends(tmp_path, error_log):
    log = tmp_path / "log.txt"
    log.write_text("all quiet")
    async with open_sandbox(DemoBot) as sandbox, open_page(sandbox.url) as driver:
        await send_challenge_by_keyboard(driver)
        await read_the_briefing(driver)
        await enter_commands(driver, log)
        await use_components(driver, log)
        await play_a_second_match_on_a_phone(driver)
        await check_errors(driver)
    [crash] = error_log.pop_errors()
    assert "ammunition explosion" in crash


async def send_challenge_by_keyboard(driver: PageDriver):
    assert "/round announce" not in await driver.fill_line("channel", "/")
    assert await driver.fill_line("channel", "/cha") == ["/challenge"]
    await driver.page.keyboard.press("Tab")
    assert (await driver.list_suggestions("channel"))[0] == "@Bob"
    for key in ("ArrowDown", "Enter", "Enter"):
        await driver.page.keyboard.press(key)
    await driver.wait_until_idle()
    assert "@Alice challenges @Bob." in await driver.get_latest_text("channel")
    assert await driver.list_pinged_seats() == ["Bob"]
    assert await driver.page.locator(".mentioned").count() == 0

    await driver.select_seat("Bob")
    assert await driver.page.locator(".mentioned").count() == 1
    await driver.click_button("channel", "Accept")
    assert await driver.list_pinged_seats() == ["Alice"]
    await driver.select_seat("Alice")


async def read_the_briefing(driver: PageDriver):
    thread = await driver.show_pane("thread")
    briefing = thread.locator(".text").first
    expected = {
        "h3": ["Briefing"],
        "strong": ["bold", "both"],
        "em": ["italic", "both"],
        "u": ["underline"],
        "s": ["strike"],
        "code": ["a *literal*"],
        ".spoiler": ["ambush"],
        "a": ["rules"],
        "ul ul li": ["Backwards"],
        "ol li": ["Bid"],
        "blockquote": ["Quoted"],
        "pre": ["LA  12 | RA  12"],
        ".subtext": ["Due in 3 days, on January 4, 2026"],
        "b": [],
    }
    for selector, texts in expected.items():
        actual_texts = await briefing.locator(selector).all_text_contents()
        assert [text.strip() for text in actual_texts] == texts
    assert "*escaped*\nsnake_case_name, 2 * 3 * 4, <b>not markup</b>" in await briefing.inner_text()
    await driver.skip_time("1 day")
    assert "Due in 2 days" in await briefing.inner_text()

    picture = thread.get_by_alt_text("Map: Turn 1")
    assert (await picture.bounding_box())["width"] == 400
    await picture.click()
    enlarged = driver.page.locator(".lightbox img")
    assert await enlarged.evaluate("image => image.decode().then(() => image.width)") == 1200
    await driver.page.keyboard.press("Escape")


async def enter_commands(driver: PageDriver, log):
    assert await driver.fill_line("thread", "/move mech:arch") == ["Archer ARC-2R"]
    await driver.page.keyboard.press("Tab")
    assert await driver.list_suggestions("thread") == ["Ahead of A2"]
    await driver.run_command("thread", "/move A1 jump:true to:F3 R1 F2 facing:nw")
    assert "A1|F3 R1 F2|NW|True" in await driver.get_latest_text("thread")
    await driver.run_command("dm", '/move "Big Al" E1204')
    assert "Big Al|E1204|N|False" in await driver.get_latest_text("dm")
    await driver.run_command("channel", "/echo", files={"file": log})
    assert "log.txt\n9 bytes" in await driver.get_latest_text("channel")
    assert await driver.list_errors() == []


async def use_components(driver: PageDriver, log):
    assert await driver.list_buttons("thread") == ["Panel", "Report", "Ignored"]
    await driver.choose_options("thread", "Weapons", "PPC", "LRM")
    assert "Chose PPC+LRM." in await driver.get_latest_text("thread")
    await driver.choose_options("thread", "Target", "Locust")
    assert "Chose B1." in await driver.get_latest_text("thread")
    await driver.dismiss_reply("thread")
    assert "Chose B1." not in await driver.get_text("thread")

    await driver.click_button("thread", "Report")
    await driver.fill_modal({"Callsign": "<i>Ghost</i>", "Log": log})
    assert await driver.list_errors() == ["“Mood” is required."]
    await driver.fill_modal({"Mood": "Grim"})
    assert "Report: <i>Ghost</i>, Grim, log.txt" in await driver.get_latest_text("thread")

    await driver.click_button("thread", "Panel")
    await driver.click_button("thread", "Turn")
    assert "Facing north" not in await driver.get_text("thread")
    assert "Only you can see this" in await driver.get_latest_text("thread")
    assert (await driver.page.get_by_alt_text("Facing south").bounding_box())["width"] == 550

    await driver.fill_line("thread", "/move mech:secret")
    await driver.select_seat("Spectator")
    assert "Facing south" not in await driver.get_text("thread")
    assert await (await driver.show_pane("thread")).locator(".line").input_value() == ""
    assert await driver.get_text("dm") == ""


async def play_a_second_match_on_a_phone(driver: PageDriver):
    await driver.page.set_viewport_size({"width": 400, "height": 800})
    await driver.run_command("channel", "/challenge Bob")
    await driver.select_seat("Bob")
    await driver.click_button("channel", "Accept")
    assert await driver.page.locator(".pane:visible .embed-title").inner_text() == "Match 2"
    await (await driver.show_pane("channel")).get_by_text("#Match 1").first.click()
    await driver.wait_until_idle()
    assert await driver.page.locator(".pane:visible .embed-title").inner_text() == "Match 1"


async def check_errors(driver: PageDriver):
    await driver.run_command("thread", "/bid lots")
    assert await driver.list_errors() == ["“tons” takes a whole number, not “lots”."]
    await driver.run_command("thread", "/crash")
    await driver.click_button("thread", "Ignored")
    assert await driver.list_errors() == [
        "The bot raised RuntimeError: ammunition explosion",
        "The bot began to answer, and never finished.",
        "The bot did not answer.",
    ]


@pytest.mark.parametrize(
    ("ci", "outcome"), [("", pytest.skip.Exception), ("true", pytest.fail.Exception)]
)
def test_a_missing_chromium_skips_except_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.skip.Exception, pytest.fail.Exception), match="chromium") as raised:
        find_chromium()
    assert raised.type is outcome
