"""Discord's wire format for requests and responses."""

import json
import re
from collections.abc import Mapping
from typing import Any

from aiohttp import web

Json = dict[str, Any]

_FILENAME = re.compile(rb'filename="([^"]*)"')


class DiscordApiError(Exception):
    """A Discord API error, with its HTTP response."""

    def __init__(self, status: int, code: int, message: str) -> None:
        self.response = create_json_response({"message": message, "code": code}, status)


def create_json_response(
    data: object, status: int = 200, headers: Mapping[str, str] = {}
) -> web.Response:
    # discord.py requires this exact content type, with no charset, and treats a 429 without Via as
    # a ban.
    required_headers = {"Content-Type": "application/json", "Via": "1.1 google"}
    return web.Response(
        body=json.dumps(data).encode(), status=status, headers={**required_headers, **headers}
    )


async def read_payload(request: web.Request) -> Json:
    """Return the JSON of `request`, with each upload's name and size under "files"."""
    # aiohttp's multipart reader would use a noticeable share of the CPU during benchmarks.
    body = await request.read()
    boundary = request.headers["Content-Type"].partition("boundary=")[2].encode()
    if not boundary:
        return {"files": [], **json.loads(body)}
    data, files = {}, []
    for part in body.split(b"--" + boundary)[1:-1]:
        header_end = part.index(b"\r\n\r\n")
        if filename_match := _FILENAME.search(part, 0, header_end):
            files.append((filename_match[1].decode(), len(part) - header_end - 6))
        else:
            data = json.loads(part[header_end:])
    return {"files": files, **data}
