"""`batchall balance`: the bid side's win rate at several bids, as a table and a chart."""

from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from statistics import median

from bot.selfplay.arguments import check_bid, check_counts, create_opening_view, load_config
from bot.selfplay.batch import GameJob, run_jobs
from bot.selfplay.game import MAX_TURN_COUNT, GameReport, GameSetup
from render.pictures.chart import Chart, DataPoint, Line, draw_chart
from rules.errors import InvalidDataError
from scenarios.definition.match_config import MatchConfig
from scenarios.opponent.bids import estimate_fair_bid
from scenarios.opponent.situation import find_race_condition
from scenarios.phases.bidding import (
    get_bid_decrement,
    get_bid_unit,
    get_max_opening_bid,
    get_min_bid,
)

Z_95 = 1.96
FAIR_BID_MULTIPLIERS = (0.5, 0.75, 1, 1.5, 2)

ReportsByBid = dict[int, list[GameReport]]


def compute_wilson_interval(win_count: int, game_count: int) -> tuple[float, float]:
    """Return the 95% Wilson score interval for `win_count` out of `game_count`.

    >>> [round(end, 3) for end in compute_wilson_interval(8, 10)]
    [0.49, 0.943]
    """
    centre = win_count + Z_95**2 / 2
    margin = Z_95 * sqrt(win_count * (game_count - win_count) / game_count + Z_95**2 / 4)
    scale = game_count + Z_95**2
    return max(0, (centre - margin) / scale), min(1, (centre + margin) / scale)


def run_balance(args: Namespace) -> int:
    config = load_config(args.scenario)
    check_counts(args)
    if not (config.scenario.has_bid or args.bids):
        return _compare_sides(config, args)
    bids = sorted(set(args.bids or _list_default_bids(config)))
    for bid in bids:
        check_bid(config, bid)
    _check_output_path(args.out)
    labels = _format_line_labels(config)
    cases = [(blunt, bid) for blunt in labels for bid in bids]
    seeds = range(args.seed, args.seed + args.games)
    jobs = (
        GameJob(GameSetup(config, bid, blunt=blunt), seed) for blunt, bid in cases for seed in seeds
    )
    reports = list(run_jobs(jobs, len(cases) * args.games, args.jobs))
    results: dict[str, ReportsByBid] = {label: {} for label in labels.values()}
    for index, (blunt, bid) in enumerate(cases):
        results[labels[blunt]][bid] = reports[index * args.games : (index + 1) * args.games]
    chart = _build_chart(config, results, args.games)
    print(chart.title, chart.subtitle, *_format_table(chart, results), sep="\n")
    try:
        args.out.write_bytes(draw_chart(chart))
    except OSError as error:
        raise InvalidDataError(f"Cannot write {args.out}: {error.strerror}.") from None
    print(f"\nThe chart is in {args.out}.")
    return 0


def _compare_sides(config: MatchConfig, args: Namespace) -> int:
    jobs = (GameJob(GameSetup(config), args.seed + index) for index in range(args.games))
    wins = Counter(report.winner for report in run_jobs(jobs, args.games, args.jobs))
    print(f"{config.scenario.name} has no bid. Computer play, with 95% Wilson intervals:")
    for name in (*(side.name for side in config.scenario.sides), None):
        low, high = compute_wilson_interval(wins[name], args.games)
        print(f"  {name or 'Neither':<22}{wins[name] / args.games:>5.0%}  {low:.0%} to {high:.0%}")
    return 0


def _list_default_bids(config: MatchConfig) -> list[int]:
    view = create_opening_view(config)
    granularity = 1 if get_bid_decrement(view) == 1 else 2 * get_bid_decrement(view)
    bids = (
        granularity * round(estimate_fair_bid(view) * multiplier / granularity)
        for multiplier in FAIR_BID_MULTIPLIERS
    )
    return [max(get_min_bid(view), min(get_max_opening_bid(view), bid)) for bid in bids]


def _check_output_path(path: Path) -> None:
    """Raise `InvalidDataError` unless `path` is a .png filename in an existing directory.

    Call this before the games, which take minutes.
    """
    if path.suffix.lower() != ".png" or path.is_dir():
        raise InvalidDataError(f"--out must name a .png file, not {path}.")
    if not path.parent.is_dir():
        raise InvalidDataError(f"Cannot write {path}: there is no folder {path.parent}.")


def _format_line_labels(config: MatchConfig) -> dict[bool, str]:
    """Return the chart labels, keyed by whether the non-bid side plays its blunt plan."""
    side = config.scenario.sides[1 - config.scenario.bid_side]
    race = find_race_condition(create_opening_view(config))
    plan = "sprinting apart, never firing" if race and race.of == side.name else "only hiding"
    return {False: f"Against {side.display_name}", True: f"Against {side.display_name} {plan}"}


def _build_chart(config: MatchConfig, results: dict[str, ReportsByBid], game_count: int) -> Chart:
    side = config.scenario.sides[config.scenario.bid_side]

    def compute_point(bid: int, reports: Sequence[GameReport]) -> DataPoint:
        win_count = sum(report.winner == side.name for report in reports)
        return DataPoint(
            bid, win_count / game_count, *compute_wilson_interval(win_count, game_count)
        )

    return Chart(
        title=f"{config.scenario.name}: games won by {side.display_name}",
        subtitle=f"Computer play, {game_count} game{'s' if game_count > 1 else ''} a point, with "
        "95% Wilson "
        f"intervals. No result in {MAX_TURN_COUNT} turns is not a win.",
        x_label=f"Winning Bid, {get_bid_unit(create_opening_view(config))}",
        lines=tuple(
            Line(label, tuple(compute_point(*item) for item in reports_by_bid.items()))
            for label, reports_by_bid in results.items()
        ),
    )


def _format_table(chart: Chart, results: dict[str, ReportsByBid]) -> list[str]:
    rows = []
    for line in chart.lines:
        rows += ["", line.label, "  Bid   Won     Interval  No result  'Mechs  Turns"]
        for point in line.points:
            reports = results[line.label][point.x]
            rows.append(
                f"{point.x:>5}{point.rate:>6.0%}{f'{point.low:.0%} to {point.high:.0%}':>13}"
                f"{sum(report.winner is None for report in reports):>11}"
                f"{median(report.force_size for report in reports):>8g}"
                f"{median(report.turns for report in reports):>7g}"
            )
    return rows
