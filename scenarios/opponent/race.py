"""Planning the fastest way for two 'Mechs of a side to get a given range apart."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean

from rules.hexes import Hex, project_on_axis
from rules.mech import Mech
from rules.moves.points import get_run_mp, get_stand_rejection
from scenarios.opponent.travel import UNREACHABLE, TravelMap

# The approximate fraction of running MP that is lost to turning or left unspent.
RUN_OVERHEAD = 0.2
MIN_SPEED = 0.1
SEARCH_BUDGET_HEXES = 8000  # per axis; each finish needs a search of the whole board


@dataclass(frozen=True, slots=True)
class Finish:
    """Every hex that is at least `line` along `axis`."""

    axis: int
    line: int


@dataclass(frozen=True, slots=True)
class Runner:
    tag: str
    hex: Hex
    run: float
    jump: int

    @classmethod
    def from_mech(cls, mech: Mech) -> Runner:
        if mech.prone and get_stand_rejection(mech):
            return cls(mech.tag, mech.hex, MIN_SPEED, 0)
        speed_factor = 0.5 if mech.immobile or mech.leg_count < 2 else 0.8 if mech.prone else 1
        run = max(MIN_SPEED, get_run_mp(mech) * (1 - RUN_OVERHEAD) * speed_factor)
        return cls(mech.tag, mech.hex, run, 0 if mech.prone else mech.count_jets())

    def estimate_turns(self, finish: Finish, hex: Hex, mp: int) -> float:
        """Estimate the turns from `hex` to `finish`, which is `mp` away on foot."""
        if not self.jump:
            return mp / self.run
        return min(
            mp / self.run, max(0, finish.line - project_on_axis(finish.axis, hex)) / self.jump
        )


@dataclass(frozen=True, slots=True)
class Race:
    turns: float
    finishes: Mapping[str, Finish]


def list_finish_pairs(
    travel_map: TravelMap, required_range: int, starts: Collection[Hex]
) -> list[tuple[Finish, Finish]]:
    """Return pairs of finishes that are `required_range` apart.

    On a large board, return only those centred near `starts`.
    """
    board = travel_map.board
    corners = [Hex(column, row) for column in (1, board.width) for row in (1, board.height)]
    max_line_count = max(3, SEARCH_BUDGET_HEXES // len(board.tiles))
    pairs = []
    for axis in range(3):
        corner_coordinates = [project_on_axis(axis, hex) for hex in corners]
        balanced_line = fmean(project_on_axis(axis, hex) for hex in starts) + required_range / 2
        lines = sorted(
            (abs(number - balanced_line), number)
            for number in range(
                min(corner_coordinates) + required_range, max(corner_coordinates) + 1
            )
        )
        for line in sorted(line for _, line in lines[:max_line_count]):
            pairs.append((Finish(axis, line), Finish(axis + 3, required_range - line)))
    return pairs


def plan_race(travel_map: TravelMap, runners: Sequence[Runner], required_range: int) -> Race | None:
    """Assign finishes to the fastest pair of `runners`, and divide the rest between them as
    backups.
    """
    mp = {runner.tag: travel_map.compute_line_costs(runner.hex) for runner in runners}

    def estimate_turns_to(finish: Finish, runner: Runner) -> float:
        remaining_mp = mp[runner.tag].get((finish.axis, finish.line), UNREACHABLE)
        return runner.estimate_turns(finish, runner.hex, remaining_mp)

    best: tuple[float, float, str, str, tuple[Finish, Finish]] | None = None
    for finish_pair in list_finish_pairs(
        travel_map, required_range, [runner.hex for runner in runners]
    ):
        # One runner can take only one finish, so the best two for each are enough.
        first_times, second_times = (
            sorted((estimate_turns_to(finish, runner), runner.tag) for runner in runners)[:2]
            for finish in finish_pair
        )
        for first_turns, first_tag in first_times:
            for second_turns, second_tag in second_times:
                cost = max(first_turns, second_turns) + (first_turns + second_turns) / 8
                if first_tag != second_tag and (best is None or cost < best[0]):
                    best = cost, max(first_turns, second_turns), first_tag, second_tag, finish_pair
    if best is None:
        return None
    _, turns, first_tag, second_tag, finish_pair = best
    finishes = {first_tag: finish_pair[0], second_tag: finish_pair[1]}
    for runner in runners:
        if runner.tag not in finishes:
            assigned = list(finishes.values())
            finishes[runner.tag] = min(
                finish_pair,
                key=lambda end: estimate_turns_to(end, runner) + 2 * assigned.count(end),
            )
    return Race(turns, finishes)
