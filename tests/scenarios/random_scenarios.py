"""Generate and play random scenario files on small, irregular boards."""

import tomllib
from itertools import islice

import tomli_w

from bot.selfplay.game import GameSetup
from bot.selfplay.game import play_game as computer_play
from rules.files.design_toml import load_standard_designs
from rules.files.sheet import read_sheet
from rules.hexes import FACINGS
from scenarios.engine.default_orders import create_default_order
from scenarios.engine.legality import get_rejection_reason
from scenarios.engine.match_engine import apply_order, create_match
from scenarios.files.library import read_built_in_text, read_scenario
from scenarios.model.orders import Bid, Deploy, Placement
from scenarios.model.state import DecisionKind
from scenarios.phases.bidding import get_max_bid, get_min_bid
from scenarios.phases.deployment import get_deployment_hexes
from scenarios.phases.forces import list_affordable_designs
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS
from tests.scenarios.random_play import generate_random_order

CELLS = [*"......rwW", ".1", ".2", ".5", ".-3", "~1", "~3", "w9"]


def generate_mutated_config(rng):
    """Return the config of a randomly modified built-in scenario.

    Raise `InvalidDataError` if the result is invalid.
    """
    data = tomllib.loads(read_built_in_text(rng.choice(sorted(BUILT_IN_CLASSIC_KEYS))))
    width, height = rng.choice([(1, 1), (1, 9), (2, 2), (3, 2), (9, 1), (6, 6), (8, 12), (12, 9)])
    cells = CELLS[: rng.choice([1, 11, len(CELLS)])]
    rows = (" ".join(rng.choices(cells, k=width)) for _ in range(height))
    sheet = read_sheet("\n".join(["Odd one", *rows]))
    data["board"] = [{"letter": "A", "sheet": "odd"}]
    data["board"] += [{"letter": "B", "sheet": "odd", "row": rng.randint(1, 2)}] * rng.randint(0, 1)
    names = [side["name"] for side in data["sides"]]
    for side in data["sides"]:
        hex_label = f"A{rng.randint(1, width):02}{rng.randint(1, height):02}"
        near = {"kind": "near", "hex": hex_label, "within": rng.randint(0, 3)}
        side["zone"] = rng.choice([near, near, {"kind": "edge"}, {"kind": "anywhere"}])
        side["together"] = rng.random() < 0.35
        side["force"] = side.get("force", {}) | _sample_entries(rng, _generate_force(rng, side))
    data["special"] = [rule for rule in _generate_special_rules(rng, names) if rng.random() < 0.3]
    for condition in data["victory"]:
        if condition["kind"] == "range":
            condition["at_least"] = rng.randint(1, width + height)
        else:
            condition |= _sample_entries(
                rng, {"fewer_than": rng.randint(1, 3), "of": rng.choice(names)}
            )
        condition["counting"] = rng.choice(["surviving", "intact", "active"])
    if rng.random() < 0.2:
        sides = {"winner": rng.choice(names), "of": rng.choice(names), "counting": "intact"}
        data["victory"].append({"kind": "range", "at_least": rng.randint(2, 9), **sides})
    rng.shuffle(data["victory"])
    rng.shuffle(data["sides"])
    return read_scenario(tomli_w.dumps(data), {"odd": lambda: sheet})


def _sample_entries(rng, changes):
    return {key: value for key, value in changes.items() if rng.random() < 0.3}


def _generate_force(rng, side):
    return {
        "fewest": (min_count := rng.choice([1, 2, 2, 3, 5])),
        "most": min_count + rng.randint(0, 4),
        "repeats": rng.random() < 0.5,
        "designs": rng.sample(sorted(load_standard_designs()), rng.randint(1, 5)),
        **({} if side.get("bid_for") else {"tons": rng.choice([20, 60, 150, 400])}),
    }


def _generate_special_rules(rng, names):
    smoke = {"clouds": rng.choice([1, 5, 20]), "drift": rng.randint(0, 3), "height": 2}
    faults = {"faults": rng.randint(1, 4), "heat": rng.choice([1, 15, 1000])}
    rules = {"possession": {}, "smoke": smoke, "cooling faults": faults}
    return [{"kind": kind, "side": rng.choice(names), **rest} for kind, rest in rules.items()]


def play_at_random(config, rng, turns):
    """Play `turns` turns at random, asserting that the default order is always legal."""
    match = create_match(config, str(rng.random()))
    while not match.state.result and match.state.turn <= turns:
        view = match.get_view(rng.choice(match.get_view().pending_decisions).seat)
        order = create_default_order(view, "entropy")
        assert get_rejection_reason(view, order) is None, order
        if view.decision.kind is DecisionKind.BID and not view.state.bids:
            order = Bid(min(get_max_bid(view), get_min_bid(view) + rng.choice([0, 40, 200])))
        elif view.decision.kind is not DecisionKind.DEPLOY:
            order = generate_random_order(view, rng)
        elif not get_rejection_reason(view, scattered := _generate_scattered_deployment(view, rng)):
            order = scattered
        match = apply_order(match, view.seat, order).match
    return match


def _generate_scattered_deployment(view, rng):
    free_hexes = sorted(get_deployment_hexes(view))
    placements = []
    for hex in rng.sample(free_hexes, min(len(free_hexes), 8)):
        if options := list_affordable_designs(view, placements):
            placements.append(Placement(rng.choice(options).name, hex, rng.choice(FACINGS)))
    return Deploy(tuple(placements))


def play_by_computer(config, seed, order_count):
    return list(islice(computer_play(GameSetup(config), seed), order_count))[-1].match
