"""Entry point of the `batchall` command.

Imports are deferred, so that `--help` is fast and the production bot never loads SimCord.
"""

import argparse
import asyncio
import logging
import signal
import sys
from collections.abc import Sequence
from io import TextIOWrapper
from typing import cast
lazy from importlib.metadata import version

from db.files import DatabaseError
from rules.errors import InvalidDataError
lazy from bot import selfplay
lazy from bot.cli import check
lazy from bot.client import Batchall
lazy from bot.hosting import commands as hosting
lazy from bot.hosting import logs
lazy from bot.hosting.runner import HostingError, run_bot
lazy from bot.library import commands as library
lazy from bot.records import commands as records
lazy from bot.sandbox.server import SandboxError, serve_sandbox
lazy from bot.settings import load_settings

# Exit codes. A supervisor should restart the bot only after `EXIT_CRASHED`.
EXIT_REFUSED, EXIT_CRASHED = 1, 70


def _build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="batchall",
        description="A Discord referee for play-by-post Classic BattleTech. With no command it "
        "runs the bot if DISCORD_TOKEN is set, and the sandbox if not.",
    )
    parser.add_argument("--version", action="version", version=f"batchall {version('batchall')}")
    parser.set_defaults(run=_run_default_command, port=0, no_browser=False)
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    commands.add_parser("run", help="run the bot on Discord").set_defaults(run=_run_bot)
    sandbox = commands.add_parser("sandbox", help="play in a browser, with no Discord")
    sandbox.add_argument("--port", type=int, default=0, metavar="N", help="default: any free one")
    sandbox.add_argument("--no-browser", action="store_true", help="only print the address")
    sandbox.set_defaults(run=_run_sandbox)
    hosting.add_commands(commands)
    library.add_commands(commands)
    selfplay.add_commands(commands)
    check.add_commands(commands)
    records.add_commands(commands)
    return parser


def _run_default_command(args: argparse.Namespace) -> int:
    if load_settings().token.get_secret_value().strip():
        print("DISCORD_TOKEN is set, so this is the real bot.", flush=True)
        return _run_bot(args)
    print("DISCORD_TOKEN is not set, so this is the sandbox.", flush=True)
    return _run_sandbox(args)


def _run_bot(args: argparse.Namespace) -> int:
    # Until the bot installs its own handler. PID 1 in a container ignores SIGTERM by default.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))

    settings = load_settings()
    logs.configure_logging(settings.log_level, settings.token.get_secret_value().strip())
    try:
        asyncio.run(run_bot(settings))
    except (HostingError, DatabaseError) as error:
        return _report_error(error)
    except Exception:
        logging.getLogger(__name__).critical("Batchall has crashed.", exc_info=True)
        return EXIT_CRASHED
    return 0


def _run_sandbox(args: argparse.Namespace) -> int:
    # Before logging is configured, since importing SimCord logs warnings about a client of its own.
    server = serve_sandbox(Batchall, port=args.port, open_browser=not args.no_browser)
    logs.configure_logging("WARNING")
    try:
        asyncio.run(server)
    except SandboxError as error:
        return _report_error(error)
    return 0


def _report_error(error: Exception) -> int:
    print(f"batchall: {error}", file=sys.stderr)
    return EXIT_REFUSED


def main(argv: Sequence[str] | None = None) -> int:
    # A Windows console or pipe cannot encode every character of a name.
    cast(TextIOWrapper, sys.stdout).reconfigure(errors="replace")
    args = _build_parser().parse_args(argv)
    try:
        return int(args.run(args))
    except (InvalidDataError, DatabaseError) as error:
        return _report_error(error)
    except KeyboardInterrupt:
        return 130
