"""Serialize a self-play game in the standard match record format."""

from collections.abc import Sequence

from bot.records.schema import OrderEntry
from bot.records.writing import serialize_record
from bot.selfplay.game import GameStep
from scenarios.model.state import Phase
from scenarios.serialization.codec import dump_tagged
from scenarios.serialization.revision import CURRENT_REVISION_ID
from scenarios.serialization.storage import dump_config
from scenarios.teams.seating import MAX_TEAM_SIZE

PLAYER_NAMES = tuple(f"Computer {seat + 1}" for seat in range(2 * MAX_TEAM_SIZE))


def dump_record(steps: Sequence[GameStep]) -> str:
    turn_phases = [
        (0, Phase.READY),
        *((step.match.state.turn, step.match.state.phase) for step in steps),
    ]
    orders = [
        OrderEntry(
            number=number,
            turn=turn,
            phase=phase.value,
            seat=step.seat,
            rules=CURRENT_REVISION_ID,
            order=dump_tagged(step.order),
            events=[dump_tagged(event) for event in step.events],
        )
        for number, (step, (turn, phase)) in enumerate(zip(steps, turn_phases, strict=False), 1)
    ]
    match = steps[0].match
    names = PLAYER_NAMES[: len(match.config.teams)]
    return serialize_record(
        None, names, match.state.seed_hash, dump_config(match.config), orders
    ).text
