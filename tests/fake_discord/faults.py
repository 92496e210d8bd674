"""Fault injection for requests that match a pattern such as "POST /channels/*/messages"."""

import asyncio
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from aiohttp import web

from tests.fake_discord.protocol import DiscordApiError


@dataclass
class InjectedFault:
    pattern: str
    status: int | None  # None means that the request hangs
    code: int
    remaining_count: float
    takes_effect: bool  # whether the request is applied before it fails
    triggered: asyncio.Event = field(default_factory=asyncio.Event)

    async def trigger_fault(self) -> web.Response:
        self.triggered.set()
        if self.status is None:
            return await asyncio.Future[web.Response]()
        return DiscordApiError(self.status, self.code, "Injected").response


class FaultInjector:
    def __init__(self) -> None:
        self._faults: list[InjectedFault] = []

    def inject_error(
        self,
        pattern: str,
        status: int,
        code: int = 0,
        *,
        times: float = 1,
        takes_effect: bool = False,
    ) -> InjectedFault:
        self._faults.append(InjectedFault(pattern, status, code, times, takes_effect))
        return self._faults[-1]

    def inject_hang(
        self, pattern: str, *, times: float = 1, takes_effect: bool = False
    ) -> InjectedFault:
        self._faults.append(InjectedFault(pattern, None, 0, times, takes_effect))
        return self._faults[-1]

    def clear_faults(self) -> None:
        self._faults.clear()

    def consume_fault(self, request_line: str) -> InjectedFault | None:
        for fault in self._faults:
            if fault.remaining_count > 0 and fnmatchcase(request_line, fault.pattern):
                fault.remaining_count -= 1
                return fault
        return None
