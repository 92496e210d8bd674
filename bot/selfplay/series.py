"""`batchall selfplay`: print one line per game, then a summary."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from math import ceil
from statistics import median

from tqdm import tqdm

from bot.selfplay.arguments import (
    apply_player_options,
    check_bid,
    check_counts,
    create_opening_view,
    load_config,
    parse_side,
)
from bot.selfplay.batch import GameJob, run_jobs
from bot.selfplay.game import MAX_TURN_COUNT, GameReport, GameSetup
from rules.errors import InvalidDataError
from scenarios.phases.bidding import get_bid_unit

JSON_FIELDS = ("seed", "winner", "turns", "winning_bid", "hand_offs", "ended")


def run_selfplay(args: Namespace) -> int:
    config = apply_player_options(load_config(args.scenario), args)
    check_counts(args)
    if args.bid is not None:
        check_bid(config, args.bid)
    random_side = None if args.random is None else parse_side(config, args.random)
    if args.records:
        try:
            args.records.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidDataError(
                f"Cannot keep records in {args.records}: {error.strerror}."
            ) from None
    setup = GameSetup(config, args.bid, uses_queues=not args.no_queues, random_side=random_side)
    jobs = (GameJob(setup, args.seed + index, args.records) for index in range(args.games))
    reports, bid_unit = [], get_bid_unit(create_opening_view(config))
    for report in run_jobs(jobs, args.games, args.jobs):
        reports.append(report)
        with tqdm.external_write_mode():
            print(_format_json(report) if args.json else _format_text(report, bid_unit), flush=True)
    if not args.json:
        print(
            f"\n{config.scenario.name}, computer play", *format_summary(reports, bid_unit), sep="\n"
        )
    return 0


def _format_json(report: GameReport) -> str:
    return json.dumps({name: getattr(report, name) for name in JSON_FIELDS})


def _format_text(report: GameReport, unit: str) -> str:
    no_winner_text = "drawn on" if report.is_draw else "no result by"
    result = f"{report.winner} won on" if report.winner else no_winner_text
    bid = f"bid {report.winning_bid} {unit}, " if report.winning_bid else ""
    return f"Seed {report.seed}: {result} turn {report.turns}, {bid}{report.hand_offs} hand-offs"


def format_summary(reports: Sequence[GameReport], unit: str = "tons") -> list[str]:
    wins = Counter(report.winner for report in reports if report.winner)
    by_side = ", ".join(f"{side} {wins[side]}" for side in sorted(wins))
    draw_count = sum(report.is_draw for report in reports)
    hand_offs = sorted(report.hand_offs for report in reports)
    turn_count = sum(report.turns for report in reports)
    per_turn = sum(hand_offs) / turn_count
    in_play_per_turn = sum(report.hand_offs_in_play for report in reports) / turn_count
    queue_count, stopped_count = (
        sum(report.queue_count for report in reports),
        sum(report.stopped_queue_count for report in reports),
    )
    bids = [report.winning_bid for report in reports if report.winning_bid]
    rows = {
        "Games": f"{len(reports)}, of which {wins.total() + draw_count} ended within "
        f"{MAX_TURN_COUNT} turns",
        "Wins": (by_side or "none") + (f"; {draw_count} drawn" if draw_count else ""),
        "Winning Bid": f"median {median(bids):g} {unit}, "
        f"for a median force of {median(report.force_size for report in reports):g}"
        if bids
        else "none",
        "Turns": f"median {median(report.turns for report in reports):g}",
        "Hand-offs": f"median {median(hand_offs):g}, "
        f"90th percentile {hand_offs[ceil(0.9 * len(hand_offs)) - 1]}, {per_turn:.1f} a turn",
        "After set-up": f"{in_play_per_turn:.2f} hand-offs a turn; the most waits in one turn were "
        f"{max(report.max_waits_per_turn for report in reports)}",
        "Queues": f"{queue_count}, of which {stopped_count} stopped "
        f"({stopped_count / queue_count:.0%})"
        if queue_count
        else "none",
    }
    return [f"{name:<13}{text}" for name, text in rows.items()]
