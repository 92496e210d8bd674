"""Simulates slow message edits, such as an image upload on a slow connection."""

import asyncio

import pytest
from simcord.http.client import FakeWebhookAdapter


class DelayedEdits:
    def __init__(self, env):
        self.env, self.is_enabled, self.pending_edits = env, False, []

    async def wait_for_release(self, route):
        if self.is_enabled and route.method == "PATCH":
            self.pending_edits.append(release_event := asyncio.Event())
            await self.env.external_wait(release_event.wait(), reason="a slow edit")

    async def release_edit(self, index=-1):
        """Complete the pending edit at `index`. The default is the newest, the worst order."""
        self.pending_edits.pop(index).set()
        await self.env.settle()

    async def release_all_edits(self):
        self.is_enabled = False
        while self.pending_edits:
            await self.release_edit()


@pytest.fixture
def delayed_edits(server, monkeypatch):
    """While `is_enabled` is set, each edit of a reply blocks until `release_edit` is called."""
    edits, request = DelayedEdits(server.env), FakeWebhookAdapter.request

    async def send_delayed_request(adapter, route, *arguments, **options):
        await edits.wait_for_release(route)
        return await request(adapter, route, *arguments, **options)

    monkeypatch.setattr(FakeWebhookAdapter, "request", send_delayed_request)
    return edits


def reload_message(observed):
    """Return the current version of the message `observed`."""
    return next(
        current
        for current in observed.user.list_messages()
        if current.message.id == observed.message.id
    )


def list_selected_labels(panel, placeholder):
    select = next(
        control for name, control in panel.selects.items() if name.startswith(placeholder)
    )
    return [option["label"] for option in select["options"] if option.get("default")]
