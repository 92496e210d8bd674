"""The sandbox's HTTP API, which its page uses."""

import asyncio
import base64

import aiohttp
import pytest
from yarl import URL

from bot.sandbox.server import open_sandbox
from tests.sandbox.demo_bot import DemoBot


class SandboxClient:
    def __init__(self, session, url):
        self.session, self.url = session, URL(url)

    async def post_json(self, name, /, **body):
        async with self.session.post(self.url / "api" / name, json=body) as response:
            return await response.json()

    async def get_state(self, seat, **fields):
        return await self.post_json("look", seat=seat, **fields)

    async def get_pane(self, seat, pane="channel"):
        return (await self.get_state(seat))["panes"][pane]

    async def list_messages(self, seat, pane="channel"):
        return (await self.get_pane(seat, pane))["changed"]

    async def list_texts(self, seat, pane="channel"):
        return [message["content"] for message in await self.list_messages(seat, pane)]

    async def send_action(self, seat, kind, pane="channel", **fields):
        channel_id = (await self.get_pane(seat, pane))["place"]
        return await self.post_json("act", kind=kind, seat=seat, place=channel_id, **fields)

    async def run_command(self, seat, name, pane="channel", files=None, **options):
        return await self.send_action(
            seat, "command", pane, name=name, options=options, files=files or {}
        )

    async def click_button(self, seat, custom_id, pane="channel"):
        message = (await self.list_messages(seat, pane))[-1]["id"]
        return await self.send_action(seat, "click", pane, message=message, custom_id=custom_id)

    async def list_pinged_seats(self):
        return [
            seat
            for seat, channel_ids in (await self.get_state("Alice"))["pings"].items()
            if channel_ids
        ]

    async def start_match(self):
        await self.run_command("Alice", "challenge", opponent="@bob")
        await self.click_button("Bob", "accept")


@pytest.fixture
async def client():
    async with open_sandbox(DemoBot) as sandbox, aiohttp.ClientSession() as session:
        yield SandboxClient(session, sandbox.url)


def encode_upload(name, data):
    return {"file": {"name": name, "data": base64.b64encode(data).decode()}}


async def test_only_the_printed_url_is_served(client):
    async def get_status(url, method="GET", **headers):
        async with client.session.request(method, url, headers=headers) as response:
            return response.status

    url = client.url
    assert await get_status(url) == 200
    assert await get_status(str(url).rstrip("/")) == 200
    assert await get_status(url, Host=f"localhost:{url.port}") == 200
    assert await get_status(url, Host=f"elsewhere.invalid:{url.port}") == 403
    assert await get_status(url.with_path("/")) == 403
    assert await get_status(url.with_path("/é/")) == 403
    assert await get_status(url.with_path("/wrong/api/setup"), "POST") == 403
    assert await get_status(url / "server.py") == 404
    assert await get_status(url / "files/1/map.png") == 404


async def test_a_private_reply_is_for_one_seat(client):
    await client.start_match()
    await client.click_button("Alice", "panel", "thread")
    panel = (await client.list_messages("Alice", "thread"))[-1]
    assert (panel["content"], panel["ephemeral"]) == ("Facing north", True)
    for seat in ("Bob", "Organizer", "Spectator"):
        assert "Facing north" not in str(await client.get_state(seat))
    response = await client.send_action(
        "Bob", "click", "thread", message=panel["id"], custom_id="turn"
    )
    assert response == {"error": "That message is gone, or is not yours to see."}


async def test_a_dm_is_for_one_seat(client):
    await client.run_command("Alice", "secret")
    assert await client.list_texts("Alice", "dm") == ["The fault is in A1."]
    assert await client.list_pinged_seats() == ["Alice"]
    dm = (await client.get_pane("Alice", "dm"))["place"]
    assert "The fault" not in str(await client.get_state("Bob", thread=dm))
    response = await client.post_json("act", kind="say", seat="Bob", place=dm, text="Hello")
    assert response == {"error": "Bob cannot see that channel."}


async def test_components_and_chat_work_in_a_dm(client):
    await client.run_command("Alice", "secret", "dm")
    modal = (await client.click_button("Alice", "report", "dm"))["modal"]
    form = {"modal": modal["number"], "values": {"callsign": "Ghost", "mood": ["Calm"]}}
    assert await client.send_action("Bob", "submit", **form) == {
        "error": "That form is no longer open."
    }
    await client.send_action("Alice", "submit", "dm", **form)
    await client.send_action("Alice", "say", "dm", text="Thanks")
    assert (await client.list_texts("Alice", "dm"))[-2:] == ["Report: Ghost, Calm", "Thanks"]


async def test_dms_can_be_closed_and_opened_again(client):
    await client.post_json("act", kind="dms", seat="Alice", closed=True)
    await client.run_command("Alice", "secret")
    assert await client.list_texts("Alice") == ["No DM: 50007."]
    await client.post_json("act", kind="dms", seat="Alice", closed=False)
    assert await client.list_texts("Alice", "dm") == []
    assert await client.list_pinged_seats() == []
    await client.run_command("Alice", "secret")
    assert await client.list_texts("Alice", "dm") == ["The fault is in A1."]


async def test_only_changes_are_sent(client):
    await client.start_match()
    await client.click_button("Alice", "panel", "thread")
    before = await client.get_pane("Alice", "thread")
    panel = before["changed"][-1]

    async def fetch_changes(previous_pane):
        known = {previous_pane["place"]: previous_pane["revision"]}
        return (await client.get_state("Alice", known=known))["panes"]["thread"]

    assert (await fetch_changes(before))["changed"] == []
    await client.click_button("Alice", "turn", "thread")
    after = await fetch_changes(before)
    [edited] = after["changed"]
    assert (edited["id"], edited["content"]) == (panel["id"], "Facing south")
    assert edited["files"][0]["url"] != panel["files"][0]["url"]

    await client.send_action("Alice", "dismiss", "thread", message=panel["id"])
    await client.run_command("Alice", "bid", "thread", tons="180")
    last = await fetch_changes(after)
    assert last["removed"] == [panel["id"]]
    assert [message["used"] for message in last["changed"]] == [{"by": "Alice", "command": "bid"}]


async def test_a_badge_follows_real_pings_until_the_seat_acts(client):
    await client.run_command("Alice", "challenge", opponent="Bob")
    # The challenge names Alice too, but is not allowed to ping her.
    assert await client.list_pinged_seats() == ["Bob"]
    await client.run_command("Bob", "bid", tons="lots")
    assert await client.list_pinged_seats() == ["Bob"]
    await client.click_button("Bob", "accept")
    assert await client.list_pinged_seats() == ["Alice"]


async def test_only_the_organizer_has_manage_server(client):
    assert "round announce" not in (await client.get_pane("Alice"))["commands"]
    assert "error" in await client.run_command("Alice", "round announce", label="1")
    await client.run_command("Organizer", "round announce", label="2")
    assert await client.list_texts("Spectator") == ["Round 2 begins."]


async def test_an_upload_reaches_the_bot_and_comes_back_as_a_download(client):
    await client.run_command("Alice", "echo", files=encode_upload("my page.html", b"<p>\xff</p>"))
    [file] = (await client.list_messages("Bob"))[0]["files"]
    async with client.session.get(client.url.join(URL(file["url"]))) as response:
        assert await response.read() == b"<p>\xff</p>"
        assert response.content_type == "application/octet-stream"
        assert "immutable" in response.headers["Cache-Control"]


async def test_an_upload_over_the_limit_is_refused(client):
    response = await client.run_command(
        "Alice", "echo", files=encode_upload("big.bin", bytes(10 * 2**20 + 1))
    )
    assert response == {"error": "big.bin is over Discord's limit of 10 MiB."}


async def test_skipping_ahead_fires_the_timers_that_fall_due(client):
    await client.run_command("Bob", "remind")
    start = (await client.get_state("Bob"))["now"]
    await client.post_json("act", kind="skip", seconds=23 * 3600)
    assert await client.list_texts("Alice") == []
    await client.post_json("act", kind="skip", seconds=2 * 3600)
    assert (await client.list_texts("Alice"))[0].startswith("Wake up")
    assert (await client.get_state("Bob"))["now"] == start + 25 * 3600
    assert await client.list_pinged_seats() == ["Bob"]
    assert "seconds" in (await client.post_json("act", kind="skip", seconds=-1))["error"]


async def test_bad_options_are_explained(client):
    move = {"mech": "A1", "to": "0101"}
    for name, options, explanation in [
        ("bid", {"tons": "5"}, "must be ≥ 20"),
        ("bid", {}, "requires option 'tons'"),
        ("bid", {"weight": "5"}, "/bid has no option “weight”"),
        ("move", {**move, "facing": "up"}, "takes one of N, NE, NW"),
        ("move", {**move, "jump": "maybe"}, "takes True or False"),
        ("challenge", {"opponent": "Zoe"}, "Nobody here is called “Zoe”"),
        ("dance", {}, "dance"),
    ]:
        assert explanation in (await client.run_command("Alice", name, **options))["error"]
    assert await client.list_texts("Alice") == []


async def test_a_crash_is_reported_once_and_a_rejection_is_not(client, error_log):
    await client.run_command("Alice", "bid", tons="21")
    assert (await client.get_state("Alice"))["faults"] == []
    await client.run_command("Alice", "crash")
    [error] = (await client.get_state("Alice"))["faults"]
    assert error["text"] == "The bot raised RuntimeError: ammunition explosion"
    assert "demo_bot.py" in error["detail"]
    assert len(error_log.pop_errors()) == 1
    assert (await client.get_state("Alice"))["faults"] == []


async def test_concurrent_actions_are_serialized(client):
    bids = [client.run_command("Alice", "bid", tons=str(tons)) for tons in (100, 105, 110)]
    assert await asyncio.gather(*bids) == [{}, {}, {}]
    assert len(await client.list_texts("Bob")) == 3
