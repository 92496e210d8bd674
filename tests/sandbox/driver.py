"""Drive the sandbox's page in headless Chromium, as a user would.

Panes are "channel", "thread" and "dm". Every action returns once the page is idle again.
"""

import json
import os
import shutil
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from playwright.async_api import Locator, Page, async_playwright

TIMEOUT_MS = 15_000
# The bot may be drawing maps on a busy machine.
IDLE_TIMEOUT_MS = 90_000


def find_chromium() -> str:
    """Return Chromium's path. If it is missing, skip the test, or fail it in CI."""
    executable_path = shutil.which("chromium") or shutil.which("chromium-browser")
    if executable_path is None:
        reason = "no chromium on PATH, so the sandbox's page cannot be played"
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    return executable_path


@asynccontextmanager
async def open_page(url: str, *, width: int = 1500, height: int = 950) -> AsyncIterator[PageDriver]:
    """Open the sandbox at `url`. An error in the page's own scripts fails the test."""
    chromium = find_chromium()
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=chromium)
        try:
            page = await browser.new_page(
                viewport={"width": width, "height": height}, locale="en-US", timezone_id="UTC"
            )
            page.set_default_timeout(TIMEOUT_MS)
            driver = PageDriver(page)
            await page.goto(url)
            await driver.wait_until_idle()
            yield driver
        finally:
            await browser.close()


def _build_data_selector(attribute: str, value: str) -> str:
    return f"[data-{attribute}={json.dumps(value, ensure_ascii=False)}]"


class PageDriver:
    def __init__(self, page: Page) -> None:
        self.page = page
        self._script_errors: list[str] = []
        page.on("pageerror", lambda error: self._script_errors.append(str(error)))

    async def wait_until_idle(self) -> None:
        await self.page.wait_for_selector("body[aria-busy=false]", timeout=IDLE_TIMEOUT_MS)
        assert not self._script_errors

    async def select_seat(self, name: str) -> None:
        await self._click_and_wait(self.page.locator(_build_data_selector("seat", name)))

    async def show_pane(self, pane: str) -> Locator:
        """Return the locator of `pane`, switching to its tab if it is hidden."""
        locator = self.page.locator(f".pane{_build_data_selector('pane', pane)}")
        if not await locator.is_visible():
            await self.page.locator(f"#tabs {_build_data_selector('pane', pane)}").click()
        return locator

    async def select_thread(self, name: str) -> None:
        """Show the first thread whose name contains `name`."""
        menu = (await self.show_pane("thread")).locator("#threads")
        option = menu.locator("option", has_text=name).first
        await menu.select_option(await option.get_attribute("value"))
        await self.wait_until_idle()

    async def fill_line(self, pane: str, line: str) -> list[str]:
        """Type `line` in `pane` without sending it, and return the autocomplete suggestions."""
        await (await self.show_pane(pane)).locator(".line").fill(line)
        return await self.list_suggestions(pane)

    async def list_suggestions(self, pane: str) -> list[str]:
        await self.wait_until_idle()
        return await (await self.show_pane(pane)).locator(".suggestion-label").all_inner_texts()

    async def run_command(
        self, pane: str, line: str, files: Mapping[str, Path] | None = None
    ) -> None:
        """Send `line` in `pane`. `files` maps the names of attachment options to paths."""
        locator = await self.show_pane(pane)
        await locator.locator(".line").fill(f"{line} ")
        for option, path in (files or {}).items():
            async with self.page.expect_file_chooser() as chooser:
                await locator.locator(".guide .chip", has_text=option).click()
            await (await chooser.value).set_files(path)
        await locator.locator(".line").press("Enter")
        await self.wait_until_idle()

    async def click_button(self, pane: str, label: str) -> None:
        """Click the latest button with `label`. An exact match is preferred to a substring."""
        buttons = (await self.show_pane(pane)).locator(".row > .button")
        exact_match = buttons.and_(self.page.locator(_build_data_selector("label", label)))
        await self._click_and_wait(
            (exact_match if await exact_match.count() else buttons.filter(has_text=label)).last
        )

    async def choose_options(self, pane: str, placeholder: str, *labels: str) -> None:
        """Select exactly `labels`, in the latest select whose placeholder contains
        `placeholder`.
        """
        selector = f".select[data-placeholder*={json.dumps(placeholder, ensure_ascii=False)}]"
        await self._select_options((await self.show_pane(pane)).locator(selector).last, labels)

    async def fill_modal(self, answers: Mapping[str, str | Path | Sequence[str]]) -> None:
        """Fill in and submit the modal. `answers` maps labels to text, a file or options."""
        modal = self.page.locator("dialog.modal")
        for label, answer in answers.items():
            question = modal.locator(f".question{_build_data_selector('label', label)}")
            if isinstance(answer, Path):
                await question.locator("input").set_input_files(answer)
            elif await question.locator(".select").count():
                labels = [answer] if isinstance(answer, str) else answer
                await self._select_options(question.locator(".select"), labels)
            else:
                await question.locator("input, textarea").fill(str(answer))
        await self._click_and_wait(modal.locator("[type=submit]"))

    async def download_file(self, pane: str, output_directory: Path) -> Path:
        """Save the latest non-image file in `pane` to `output_directory`, and return its path."""
        async with self.page.expect_download() as download_info:
            await (await self.show_pane(pane)).locator(".file a").last.click()
        download = await download_info.value
        await download.save_as(path := output_directory / download.suggested_filename)
        return path

    async def dismiss_reply(self, pane: str) -> None:
        """Dismiss the latest ephemeral reply in `pane`."""
        await self._click_and_wait((await self.show_pane(pane)).locator(".dismiss").last)

    async def skip_time(self, duration_label: str) -> None:
        """Advance the clock by `duration_label`.

        It is "10 minutes", "1 hour", "6 hours", "1 day", "3 days" or "1 week".
        """
        await self.page.locator("#skip").select_option(label=duration_label)
        await self.wait_until_idle()

    async def close_dms(self, closed: bool = True) -> None:
        await (await self.show_pane("dm")).locator("#dms-closed").set_checked(closed)
        await self.wait_until_idle()

    async def get_text(self, pane: str) -> str:
        return await (await self.show_pane(pane)).locator(".list").inner_text()

    async def get_latest_text(self, pane: str) -> str:
        return await (await self.show_pane(pane)).locator(".message").last.inner_text()

    async def list_buttons(self, pane: str) -> list[str]:
        """Return the labels of the enabled buttons on the latest message that has any."""
        enabled = ".row > button:enabled"
        messages = (await self.show_pane(pane)).locator(f".message:has({enabled})")
        return await messages.last.locator(enabled).all_inner_texts()

    async def list_pinged_seats(self) -> list[str]:
        """Return the names of the seats that show a ping badge."""
        seats = await self.page.locator(".seat:has(.badge:visible)").all()
        return [str(await seat.get_attribute("data-seat")) for seat in seats]

    async def list_errors(self) -> list[str]:
        """Return the sandbox's own error texts. The bot's rejections are ordinary messages."""
        return await self.page.locator(".notice p, .problem:not(:empty)").all_text_contents()

    async def take_screenshot(self, path: Path) -> None:
        await self.page.evaluate(
            """() => Promise.allSettled([...document.images].filter((image) => {
                const box = image.getBoundingClientRect();
                return box.width && box.bottom > 0 && box.top < innerHeight;
            }).map((image) => image.decode()))"""
        )
        await self.page.screenshot(path=path)

    async def _click_and_wait(self, target: Locator) -> None:
        await target.click()
        await self.wait_until_idle()

    async def _select_options(self, select: Locator, labels: Sequence[str]) -> None:
        await select.locator(".select-face").click()
        is_multiple = await select.locator(".done").count() > 0
        chosen = select.locator(".option[aria-selected=true]")
        while is_multiple and await chosen.count():
            await chosen.first.click()
        for label in labels:
            exact_match = select.locator(_build_data_selector("label", label))
            partial_match = select.locator(
                ".option[aria-selected=false] .option-label", has_text=label
            )
            await (exact_match if await exact_match.count() else partial_match).first.click()
        if is_multiple:
            await select.locator(".done").click()
        await self.wait_until_idle()
