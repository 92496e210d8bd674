"""Write this release's records, which every later release must replay in full.

Run it once at each release, after `tests.upgrades.make`:

`python -m tests.upgrades.make_records tests/upgrades/records/NAME`
"""

import asyncio
import gzip
import lzma
import sys
import tempfile
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from bot.records.export import export_record
from bot.records.schema import OrderEntry
from bot.records.writing import serialize_record
from bot.selfplay.game import GameSetup, play_game
from bot.selfplay.records import PLAYER_NAMES, dump_record
from db.files import REVISIONS
from scenarios.definition.match_config import AttackOrder
from scenarios.definition.scenario import MoveOrder
from scenarios.files.library import load_built_in_scenarios
from scenarios.serialization import storage
from scenarios.serialization.codec import dump_tagged
from scenarios.serialization.revision import CURRENT_REVISION_ID
from tests.bot.harness import open_harness
from tests.bot.records import sample_match
from tests.cogs.server import open_server
from tests.cogs.small_board import create_small_board_scenarios
from tests.scenarios import fuzz_orders, fuzz_repairs
from tests.scenarios.test_random_teams import play_random_match


def record_random_match(match_class, config, seed, turns):
    """Play a random match of `match_class`, and return its record's text and the match."""
    fuzz_match, orders = match_class(config, seed, check_probability=0), []
    history = list(fuzz_match.history)

    def record_order(match, outcome, seat=None, order=None, earlier=None):
        restores = earlier and next(
            index for index, past_match in enumerate(history) if past_match is earlier
        )
        entry = OrderEntry(
            number=len(history),
            turn=match.state.turn,
            phase=match.state.phase.value,
            seat=seat,
            rules=CURRENT_REVISION_ID,
            order=order and dump_tagged(order),
            restores=restores,
            events=[dump_tagged(event) for event in outcome.events],
        )
        orders.append(entry)
        history.append(outcome.match)
        return outcome

    apply, rewind, repair = (
        fuzz_orders.apply_order,
        fuzz_orders.rewind_match,
        fuzz_repairs.apply_repair,
    )

    def apply_and_record(match, seat, order, decision_id):
        return record_order(match, apply(match, seat, order, decision_id), seat, order)

    def rewind_and_record(match, earlier, seat, both):
        return record_order(match, rewind(match, earlier, seat, both), seat, None, earlier)

    def repair_and_record(match, order, earlier=None, seed=None):
        outcome = repair(match, order, earlier, seed)
        # The fuzzer also tries each repair on a copy without plans, which is not recorded.
        return (
            record_order(match, outcome, None, order, earlier) if match is history[-1] else outcome
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(fuzz_orders, "apply_order", apply_and_record)
        patch.setattr(fuzz_orders, "rewind_match", rewind_and_record)
        patch.setattr(fuzz_repairs, "apply_repair", repair_and_record)
        fuzz_match.play_match(turns)
    seed_hash = history[0].state.seed_hash
    return serialize_record(
        None, PLAYER_NAMES, seed_hash, storage.dump_config(config), orders
    ).text, fuzz_match


async def record_discord_match():
    with tempfile.TemporaryDirectory() as directory, pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.content.catalogue.load_built_in_scenarios", create_small_board_scenarios)
        async with open_server(Path(directory) / "a.db", sample_match.SEED) as server:
            _, summary = await sample_match.play_sample_match(server)
            return (await sample_match.read_attachment(summary)).decode()


async def export_rated_matches():
    """Return the names and records of the finished rated matches in this release's database."""
    compressed = Path(__file__).with_name(f"schema-{REVISIONS[-1]}.db.xz").read_bytes()
    with tempfile.TemporaryDirectory() as directory:
        (path := Path(directory, "a.db")).write_bytes(lzma.decompress(compressed))
        async with open_harness(path) as harness:
            rows = harness.execute_sql(
                "SELECT id, scenario FROM matches WHERE rated AND phase = 'over'"
            )
            return [
                (
                    f"{key}-exported",
                    (await export_record(harness.repository, match_id)).files[0][1].decode(),
                )
                for match_id, key in rows
            ]


def iter_records():
    match_classes = {"undos": fuzz_orders.OrderFuzzer, "repairs": fuzz_repairs.RepairFuzzer}
    for index, (key, config) in enumerate(load_built_in_scenarios().items()):
        yield f"{key}-computer", dump_record(list(play_game(GameSetup(config), 1)))
        yield f"{key}-teams", play_random_match(index)[0]
        if config.scenario.is_mission:
            continue
        for seed, ((name, match_class), order) in enumerate(
            zip(match_classes.items(), AttackOrder, strict=True)
        ):
            small_config = fuzz_orders.create_fuzz_config(key, order, True, Random(seed))
            yield f"{key}-{name}", record_random_match(match_class, small_config, seed, 6)[0]
    for key in ("spread-out", "skirmish", "trial-of-possession"):
        config = replace(load_built_in_scenarios()[key], movement=MoveOrder.SEALED)
        yield f"{key}-sealed-movement", dump_record(list(play_game(GameSetup(config), 2)))
    yield "on-discord", asyncio.run(record_discord_match())
    yield from asyncio.run(export_rated_matches())


if __name__ == "__main__":
    (target := Path(sys.argv[1])).mkdir(parents=True)
    for name, text in iter_records():
        (target / f"{name}.json.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
