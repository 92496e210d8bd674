"""The cost of missions with many markers, measured in function calls instead of time."""

import cProfile
import json
from dataclasses import replace

import pytest

from bot.records.audit import audit_record
from bot.selfplay.game import GameStep
from bot.selfplay.records import dump_record
from render.missions import list_move_warnings
from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from rules.moves.plan import plan_move
from rules.moves.steps import Move, Step
from rules.revisions import SECOND, use_revision
from scenarios.definition.scenario import MoveOrder
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.files.library import read_scenario
from scenarios.missions.schema import CompassDirection
from scenarios.missions.victory import format_progress
from scenarios.model.events import MarkerLimitReached, RulesStopped
from scenarios.model.orders import Concede
from scenarios.opponent.objectives import ObjectivePlanner
from scenarios.serialization.storage import dump_config, dump_snapshot, load_config, load_snapshot

FOUR_SHEET_HEX_COUNT = 32 * 34
EVERYWHERE = 'markers.fire = { at = "anywhere", height = 3 }\n'
MAX_CALL_COUNT = 400_000  # per order; one in Spread out makes about 5,000


def build_config(text, width=32, height=34, mech_count=2):
    def build_side(name, row):
        preset_mechs = ", ".join(
            f'{{ design = "Locust LCT-1V", hex = "A{column + 1:02}{row:02}" }}'
            for column in range(mech_count)
        )
        return (
            f'{{ name = "{name}", tag = "{name[0]}", zone = "anywhere", mechs = [{preset_mechs}] }}'
        )

    sheet = read_sheet("\n".join(["Flat", *[". " * width] * height]))
    header = f"""
        format = 1
        name = "Trial"
        summary = ""
        bid = "none"
        board = [{{ letter = "A", sheet = "flat" }}]
        sides = [{build_side("Reds", 4)}, {build_side("Blues", height)}]
    """
    return read_scenario(header + text, {"flat": lambda: sheet})


def format_rules(*rules):
    return f"rules = [{', '.join(f'{{ {rule} }}' for rule in rules)}]"


def count_calls(function, *arguments):
    with cProfile.Profile() as profile:
        result = function(*arguments)
    return sum(entry.callcount for entry in profile.getstats()), result


def iter_orders(config, end_turn, apply=match_engine.apply_order):
    match = match_engine.create_match(config, "seed")
    while match.state.turn < end_turn and not match.state.result:
        view = match.get_view(match.get_view().pending_decisions[0].seat)
        outcome = apply(match, view.seat, order := create_default_order(view, "e"))
        yield GameStep(view.seat, order, outcome.events, match := outcome.match)


def measure_orders(config, end_turn=2):
    """Return the maximum call count of any order, and the orders played."""
    call_counts = []

    def apply_counted(*arguments):
        call_count, outcome = count_calls(match_engine.apply_order, *arguments)
        assert call_count < MAX_CALL_COUNT
        call_counts.append(call_count)
        return outcome

    played = list(iter_orders(config, end_turn, apply_counted))
    return max(call_counts), played


def list_events(played, kind):
    return [event for order in played for event in order.events if isinstance(event, kind)]


@pytest.mark.parametrize("around", ["fire", "here"])
def test_the_cost_of_a_continuous_rule_is_linear_in_the_marker_count(around):
    rule = f'when = "always", markers = "fire", mechs.in.around = "{around}", then.to_hit = 1'
    results = [
        measure_orders(
            build_config(
                f'markers.fire.at = {{ edge = "north", depth = {depth} }}\n{format_rules(rule)}'
            )
        )
        for depth in (3, 12)
    ]
    assert results[1][0] < 4 * results[0][0]
    for _, played in results:
        assert [mech.modifiers.to_hit for mech in played[-1].match.state.mechs] == [1, 1, 0, 0]
        assert not list_events(played, RulesStopped)


def test_an_order_that_plays_full_turns_has_one_budget_and_replays():
    text = EVERYWHERE + format_rules(
        'when = "deployed", mechs = {}, then.shut_down = true',
        'when = "always", then.ban = "restarting"',
        'when = ["turn start", "movement", "heat", "turn end"], markers = "fire", '
        f"then = [{', '.join(['{ to = {}, heat = -1 }'] * 10)}]",
    )
    _, played = measure_orders(config := build_config(text))
    assert played[-1].match.state.turn > 1
    assert played[-1].events.count(RulesStopped()) == 1
    ending = match_engine.apply_order(played[-1].match, 0, Concede())
    record = dump_record([*played, GameStep(0, Concede(), ending.events, ending.match)])
    assert audit_record(json.loads(record)).is_fully_replayed

    def apply_after_restart(match, seat, order):
        root, documents = dump_config(config)
        reloaded = load_config(documents[root], documents.__getitem__)
        return match_engine.apply_order(load_snapshot(reloaded, dump_snapshot(match)), seat, order)

    restarted = iter_orders(config, 2, apply_after_restart)
    assert [order.events for order in restarted] == [order.events for order in played]


FAR = '{ outside = { around = ["Reds", "Blues"], within = 2 } }'
RUNAWAYS = {
    "sight": format_rules(f'when = "always", markers = "fire", mechs.sees = {FAR}, then.walk = 1'),
    "victory": f'victory = [{{ winner = "Reds", if.some.sees = {FAR} }}]',
    "failed tests": format_rules(
        *['when = "turn end", markers = "fire", mechs = {}, if.turn = 99, then.heat = 1'] * 30
    ),
    "rolls": format_rules(
        *['when = "turn end", markers = "fire", if.roll = 12, then.spread = "south"'] * 30
    ),
    "drift": format_rules(*['when = "turn end", markers = "fire", then.move = "south"'] * 30),
    "replacement": format_rules(
        *['when = "turn end", then = [{ remove = "fire" }, { place = "fire", at = "anywhere" }]']
        * 9
    ),
    "messages": format_rules('when = "turn end", markers = "fire", then.message = "Fire!"'),
}


@pytest.mark.parametrize("kind", RUNAWAYS)
def test_a_runaway_mission_is_stopped_with_a_notice_and_the_match_goes_on(kind):
    _, played = measure_orders(build_config(EVERYWHERE + RUNAWAYS[kind], mech_count=1))
    assert list_events(played, RulesStopped)
    assert played[-1].match.state.turn == 2


def test_previews_progress_and_advice_are_bounded_too():
    text = f'victory = [{{ winner = "Reds", if = {{ count.sees = {FAR}, at_least = 1 }} }}]\n'
    text += format_rules(
        f'when = "ends move", markers = "fire", mechs.sees = {FAR}, then.heat = 1',
        'when = "turn end", markers = "fire", mechs = {in = "fire", sees = "here"}, then.score = 1',
        'when = "heat", markers = "fire", mechs.in.around = "fire", then.heat = 1',
    )
    *_, played = iter_orders(build_config(EVERYWHERE + text), 1)
    view = played.match.get_view(0)
    plan = plan_move(view.battlefield, Move("R1", steps=(Step("F"),) * 2))
    call_count, warnings = count_calls(list_move_warnings, view, plan)
    assert call_count < MAX_CALL_COUNT
    assert "too many to try" in warnings[-1]
    assert count_calls(format_progress, view)[0] < MAX_CALL_COUNT
    assert count_calls(ObjectivePlanner(view).get_objective, plan.end)[0] < MAX_CALL_COUNT
    call_count, hazards = count_calls(ObjectivePlanner(view).get_hazard_costs, plan.end)
    assert call_count < MAX_CALL_COUNT
    assert len(hazards) == FOUR_SHEET_HEX_COUNT


def test_a_large_sealed_battle_with_ordinary_rules_is_within_the_budget():
    text = EVERYWHERE + format_rules(
        'when = "always", mechs.in = "fire", then.to_be_hit = 1',
        'when = "always", if = { count.in = "fire", at_least = 2 }, then.walk = 1',
        'when = "ends move", markers = "fire", mechs.in = "here", then.heat = 1',
        'when = "turn end", mechs.in = "fire", then.score = 1',
    )
    config = replace(build_config(text, mech_count=12), movement=MoveOrder.SEALED)
    assert not list_events(list(iter_orders(config, 2)), RulesStopped)


FLOOD = 'markers.water.at = { edge = "north", depth = 31 }\n'
SPREADS = [f'{{ spread = "{facing}", avoiding.terrain = "woods" }}' for facing in CompassDirection]


@pytest.mark.parametrize(
    "rules",
    [
        [f'markers = "water", then = [{", ".join(SPREADS)}]'],
        [f'markers = "water", then = {spread}' for spread in SPREADS],
        ['markers = "water", then = { place = "water", at.around = "here" }'],
        ['then = { place = "water", at.around = "water" }'],
    ],
)
def test_a_flood_covers_four_sheets(rules):
    text = FLOOD + format_rules(*(f'when = "turn end", {rule}' for rule in rules))
    played = list(iter_orders(build_config(text, mech_count=1), 4))
    assert len(played[-1].match.state.mission.markers) == FOUR_SHEET_HEX_COUNT
    assert not list_events(played, RulesStopped | MarkerLimitReached)


RISING = 'markers.water.at = { edge = "north", depth = 49 }\n' + format_rules(
    'when = "turn end", then = { place = "water", at = { around = "water", within = 2 } }'
)


def test_at_the_limit_of_markers_there_is_one_notice():
    played = list(iter_orders(build_config(RISING, 50, 60), 2))
    assert len(played[-1].match.state.mission.markers) == 2500
    assert list_events(played, MarkerLimitReached) == [MarkerLimitReached(2500)]


def test_the_second_edition_replays_its_limit_of_300_markers():
    with use_revision(SECOND):
        played = list(iter_orders(build_config(RISING.replace("49", "9")), 2))
    assert len(played[-1].match.state.mission.markers) == 300
    assert not list_events(played, MarkerLimitReached)


def test_a_file_that_starts_past_the_limit_of_markers_is_refused():
    with pytest.raises(
        InvalidDataError, match=r"markers.fire.at: .* 3,000 markers, and the limit is 2,500"
    ):
        build_config(EVERYWHERE, 50, 60)
