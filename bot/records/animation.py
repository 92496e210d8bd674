"""Conversion of a match record into the input of a replay animation."""

from contextlib import suppress
from dataclasses import replace

from bot.matches.repository import list_effective_orders, load_order_events
from bot.records.commitments import RecordMismatchError
from bot.records.replay import load_record_config, replay_record
from bot.records.schema import MatchRecord, OrderEntry
from db.models import OrderRow
from rules.events import Event
from rules.files.design_toml import load_standard_designs
from rules.hexes import Facing, Hex
from rules.mech import Mech
from scenarios.engine.match_engine import Outcome
from scenarios.model.events import Deployed, ForceRevealed, MatchEnded, PhaseBegan, SeedRevealed
from scenarios.model.state import Phase, PublicState, Result
from scenarios.model.view import View
from scenarios.serialization.codec import dump_canonical_json, parse_data

_PLACEHOLDER_DESIGN = replace(load_standard_designs()["Centurion CN9-A"], name="'Mech")


def build_replay_input(record: MatchRecord) -> tuple[View, list[Event]]:
    """Return the final view and the effective events of `record`.

    Only orders identify designs, so the 'Mechs of a live match use `_PLACEHOLDER_DESIGN`.
    """
    rows = [_create_order_row(record, entry) for entry in record.orders]
    all_events, effective_events = (
        load_order_events(rows),
        load_order_events(list_effective_orders(rows)),
    )
    outcomes: list[Outcome] = []
    revealed = (event for event in all_events if isinstance(event, MatchEnded | SeedRevealed))
    if seeds := [event.seed for event in revealed]:
        with suppress(RecordMismatchError):  # replaying the deployment is sufficient
            replay_record(record, seeds, outcomes)
    mech_by_tag = {mech.tag: mech for outcome in outcomes for mech in outcome.match.state.mechs}
    mechs = {
        tag: mech_by_tag.get(tag)
        or Mech.from_design(tag, _PLACEHOLDER_DESIGN, event.side, Hex(0, 0), Facing.N)
        for event in effective_events
        if isinstance(event, Deployed | ForceRevealed)
        for tag in event.mechs
    }
    last_phase_event = next(
        (event for event in reversed(effective_events) if isinstance(event, PhaseBegan)),
        PhaseBegan(0, Phase.READY),
    )
    state = PublicState(
        record.opening.seed_hash,
        last_phase_event.phase,
        last_phase_event.turn,
        team_by_side=next((outcome.match.state.team_by_side for outcome in reversed(outcomes)), ()),
        mechs=tuple(mechs.values()),
        result=parse_data(Result, record.match.result) if record.match.result else None,
    )
    return View(load_record_config(record), state), effective_events


def _create_order_row(record: MatchRecord, entry: OrderEntry) -> OrderRow:
    events = dump_canonical_json({"format": record.opening.terms["format"], "events": entry.events})
    columns = {"turn": entry.turn, "phase": entry.phase, "restores": entry.restores}
    return OrderRow(number=entry.number, step=entry.number, events=events, **columns)
