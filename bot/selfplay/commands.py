"""The argument parsers of `batchall selfplay` and `batchall balance`.

Game modules are imported only when a command runs, so that `--help` is fast.
"""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
lazy from argparse import _SubParsersAction

lazy from bot.selfplay import balance, series

_SCENARIO_HELP = "a built-in key, such as shiny-beast or spread-out, or the path of a scenario file"


def add_commands(subparsers: _SubParsersAction[ArgumentParser]) -> None:
    help_text = "play the computer opponent against itself"
    selfplay = subparsers.add_parser(
        "selfplay", help=help_text, description=f"{help_text.capitalize()}."
    )
    selfplay.set_defaults(run=_handle_selfplay)
    add = selfplay.add_argument
    add("--scenario", required=True, help=_SCENARIO_HELP)
    _add_shared_arguments(selfplay, default_game_count=1, games_help="games to play")
    add("--bid", type=int, metavar="TONS", help="fix the Winning Bid (default: both players bid)")
    add("--records", type=Path, metavar="DIR", help="write each game's record here")
    add("--json", action="store_true", help="print one JSON object a game, and no summary")
    add("--no-queues", action="store_true", help="make every move live")
    add("--random", metavar="SIDE", help="play this side, such as Hunters, with random orders")
    add("--movement", choices=("book", "sealed"), help="default: as a challenge would have it")
    add("--players", type=int, default=2, metavar="N", help="2 to 8, in two teams (default: 2)")

    help_text = "chart the bid side's win rate against the bid, in computer play"
    balance = subparsers.add_parser(
        "balance", help=help_text, description=f"{help_text.capitalize()}."
    )
    balance.set_defaults(run=_handle_balance)
    add = balance.add_argument
    add("scenario", metavar="SCENARIO", help=_SCENARIO_HELP)
    _add_shared_arguments(
        balance, default_game_count=20, games_help="games for each bid and each line"
    )
    add("--bids", type=int, nargs="+", metavar="TONS", help="default: five round the fair bid")
    add("--out", type=Path, default=Path("balance.png"), metavar="FILE.png", help="the chart")


def _add_shared_arguments(parser: ArgumentParser, default_game_count: int, games_help: str) -> None:
    add = parser.add_argument
    add("--seed", type=int, default=1, metavar="N", help="the first game's; the next has N + 1")
    add(
        "--games",
        type=int,
        default=default_game_count,
        metavar="K",
        help=f"{games_help} (default: {default_game_count})",
    )
    add("--jobs", type=int, default=1, metavar="N", help="processes to play on (default: 1)")


def _handle_selfplay(args: Namespace) -> int:
    try:
        return series.run_selfplay(args)
    except BrokenPipeError:
        # The reader, such as `head`, closed the pipe. Redirect stdout so that the flush at exit
        # does not fail too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _handle_balance(args: Namespace) -> int:
    return balance.run_balance(args)
