"""The sandbox's HTTP routes. Every path starts with the token, so relative links include it."""

import secrets
from importlib import resources
from pathlib import PurePath

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware
from pydantic import ValidationError

from bot.sandbox import requests
from bot.sandbox.errors import InvalidRequestError
from bot.sandbox.session import SandboxSession
from rules.files.validation import format_error

# Discord accepts 25 MiB per request, and base64 adds a third.
MAX_REQUEST_BYTES = 34 * 2**20
_CONTENT_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_SECURITY_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    # A link in a message must not leak the token.
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}


def make_app(session: SandboxSession, token: str, port: int) -> web.Application:
    static_files = {
        file.name: file.read_bytes()
        for file in resources.files("bot.sandbox").joinpath("page").iterdir()
        if PurePath(file.name).suffix in _CONTENT_TYPES
    }

    async def redirect_to_index(request: web.Request) -> web.Response:
        raise web.HTTPFound(f"/{token}/")

    async def serve_static_file(request: web.Request) -> web.Response:
        name = request.match_info.get("name", "index.html")
        if name not in static_files:
            raise web.HTTPNotFound
        content_type = _CONTENT_TYPES[PurePath(name).suffix]
        return web.Response(body=static_files[name], content_type=content_type, charset="utf-8")

    async def serve_attachment(request: web.Request) -> web.Response:
        file = session.files.get(request.match_info["id"])
        if file is None:
            raise web.HTTPNotFound
        # Attachments are immutable, and each sandbox run has a different token.
        headers = {"Cache-Control": "private, max-age=31536000, immutable"}
        content_type = file.attachment.content_type or ""
        if file.size is None or not content_type.startswith("image/"):
            content_type, headers["Content-Disposition"] = "application/octet-stream", "attachment"
        return web.Response(
            body=await file.attachment.read(), content_type=content_type, headers=headers
        )

    async def handle_setup(request: web.Request) -> web.Response:
        return web.json_response(session.get_setup())

    async def handle_poll(request: web.Request) -> web.Response:
        body = requests.PollRequest.model_validate_json(await request.read())
        return web.json_response(await session.poll_updates(body))

    async def handle_autocomplete(request: web.Request) -> web.Response:
        body = requests.AutocompleteRequest.model_validate_json(await request.read())
        return web.json_response(await session.run_autocomplete(body))

    async def handle_action(request: web.Request) -> web.Response:
        action = requests.ACTION_ADAPTER.validate_json(await request.read())
        return web.json_response(await session.perform_action(action))

    app = web.Application(
        middlewares=[_create_auth_middleware(token, port), _translate_errors],
        client_max_size=MAX_REQUEST_BYTES,
    )
    app.add_routes(
        [
            web.get(f"/{token}", redirect_to_index),
            web.get(f"/{token}/", serve_static_file),
            web.get(f"/{token}/{{name}}", serve_static_file),
            web.get(f"/{token}/files/{{id}}/{{name}}", serve_attachment),
            web.post(f"/{token}/api/setup", handle_setup),
            web.post(f"/{token}/api/look", handle_poll),
            web.post(f"/{token}/api/suggest", handle_autocomplete),
            web.post(f"/{token}/api/act", handle_action),
        ]
    )
    return app


def _create_auth_middleware(token: str, port: int) -> Middleware:
    hostnames = ("127.0.0.1", "localhost")
    # Browsers omit the default port.
    hosts = {f"{name}:{port}" for name in hostnames} | set(hostnames if port == 80 else ())

    @web.middleware
    async def authorize_request(request: web.Request, handler: Handler) -> web.StreamResponse:
        # Prevent DNS rebinding: any site can resolve its own hostname to 127.0.0.1.
        if request.headers.get("Host") not in hosts:
            raise web.HTTPForbidden(text="The sandbox answers only at 127.0.0.1.")
        request_token = request.path.removeprefix("/").partition("/")[0]
        if not (request_token.isascii() and secrets.compare_digest(request_token, token)):
            raise web.HTTPForbidden(text="Open the whole address that the sandbox printed.")
        response = await handler(request)
        response.headers.update(_SECURITY_HEADERS)
        response.headers.setdefault("Cache-Control", "no-store")
        return response

    return authorize_request


@web.middleware
async def _translate_errors(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InvalidRequestError as request_error:
        return web.json_response({"error": str(request_error)}, status=422)
    except ValidationError as error:
        first_error = error.errors()[0]
        location = ".".join(map(str, first_error["loc"])) or "request"
        return web.json_response(
            {"error": f"Bad {location}: {format_error(first_error)}"}, status=400
        )
    except web.HTTPRequestEntityTooLarge:
        return web.json_response({"error": "That is more than Discord takes at once."}, status=413)
