"""Every panel, tapped at random in the positions of random matches."""

import random
import re
from dataclasses import replace

import pytest

from cogs.interactions.messages import (
    MAX_DESCRIPTION_LENGTH,
    MAX_OPTION_COUNT,
    Select,
    parse_custom_id,
)
from cogs.panels.base import CONFIRM, Draft, paginate_select
from cogs.panels.flow import PANELS
from cogs.panels.move import QUEUE_PANEL, may_queue
from render.text import format_modifiers
from rules.attacks.to_hit import get_target_movement_modifier
from rules.errors import UserError
from rules.events import BlowStruck, Moved, PilotingRolled, WeaponFired
from scenarios.definition.match_config import AttackOrder
from scenarios.engine.legality import get_rejection_reason
from scenarios.engine.match_engine import apply_order
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import DecisionKind
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS, BUILT_IN_MISSION_KEYS
from tests.scenarios.random_play import generate_random_order, play_random_match

MATCHES = [(key, order, 3) for key in BUILT_IN_CLASSIC_KEYS for order in AttackOrder]


def iter_positions(key, order, seed, turn_count=6):
    config = replace(load_built_in_scenarios()[key], attack_order=order)
    for match, seat, _, _ in play_random_match(config, seed, random.Random(seed), turn_count):
        if match.get_view(seat).decision.kind is not DecisionKind.READY:
            yield match, seat


def check_page_limits(page, draft):
    rows = [paginate_select(row, draft) if isinstance(row, Select) else row for row in page.rows]
    rows = [row for row in rows if (row.options if isinstance(row, Select) else row)]
    controls = [
        control.id for row in rows for control in ([row] if isinstance(row, Select) else row)
    ]
    assert len(rows) <= 5
    assert len(set(controls)) == len(controls)
    for row in rows:
        if isinstance(row, Select):
            values = [option.value for option in row.options]
            assert len(set(values)) == len(values) <= MAX_OPTION_COUNT
            assert max(map(len, values)) <= 100
            assert sum(option.is_selected for option in row.options) <= row.max_values
        else:
            assert len(row) <= 5
    assert max(map(len, page.lines), default=0) < MAX_DESCRIPTION_LENGTH


def tap_random_control(panel, view, draft, rng):
    """Use a random control of `panel`, and return the new draft.

    Only typed text or a combination of weapons may be rejected.
    """
    page = panel.render_page(view, draft)
    check_page_limits(page, draft)
    selects = [row for row in page.rows if isinstance(row, Select) and row.options]
    buttons = [button for row in page.rows if not isinstance(row, Select) for button in row]
    buttons = [
        button
        for button in buttons
        if not (button.disabled or button.id == CONFIRM or parse_custom_id(button.id))
    ]
    if not selects + buttons:
        return draft
    control = rng.choice(selects + buttons)
    if control.id in panel.modals:
        nearby_hex = rng.choice([mech.hex for mech in view.state.mechs] or list(view.board.tiles))
        typed_text = rng.choice(
            [
                view.board.format_hex(rng.choice(nearby_hex.list_neighbours())),
                "ff",
                "u",
                "2, 3",
                "90",
            ]
        )
        try:
            return panel.edit_draft(
                view,
                draft,
                control.id,
                [typed_text, "", ""][: len(panel.modals[control.id].fields)],
            )
        except UserError:
            return draft
    values = []
    if isinstance(control, Select):
        count = rng.randint(control.min_values, min(control.max_values, len(control.options)))
        values = [option.value for option in rng.sample(list(control.options), count)]
    try:
        return panel.edit_draft(view, draft, control.id, values)
    except UserError:
        # Individually legal weapons may be illegal together: ammo, heat, arcs, a propping arm.
        assert control.id == "weapons"
        return draft


@pytest.mark.parametrize(
    ("key", "order", "seed"),
    [*MATCHES, *((key, AttackOrder.SEALED, 3) for key in BUILT_IN_MISSION_KEYS)],
)
def test_whatever_is_offered_fits_discord_and_an_enabled_confirm_is_accepted(key, order, seed):
    rng, confirmed_count = random.Random(seed), 0
    for match, seat in iter_positions(
        key, order, seed, turn_count=6 if key in BUILT_IN_CLASSIC_KEYS else 1
    ):
        view = match.get_view(seat)
        panel = (
            QUEUE_PANEL if may_queue(view) and rng.random() < 0.15 else PANELS[view.decision.kind]
        )
        draft = panel.create_draft(view)
        for _ in range(4):
            draft = Draft.from_json(tap_random_control(panel, view, draft, rng).to_json())
        rows = [row for row in panel.render_page(view, draft).rows if not isinstance(row, Select)]
        if any(button.id == CONFIRM and not button.disabled for row in rows for button in row):
            assert get_rejection_reason(view, panel.get_order(view, draft)) is None
            confirmed_count += 1
    assert confirmed_count >= 3


def finish_phase(match, seat, order, rng):
    """Apply `order`, then random orders until the phase ends. Return the events."""
    phase, events = (match.state.turn, match.state.phase), []
    while True:
        outcome = apply_order(match, seat, order)
        match, events = outcome.match, [*events, *outcome.events]
        if (match.state.turn, match.state.phase) != phase:
            return events
        seat = match.get_view().pending_decisions[0].seat
        order = generate_random_order(match.get_view(seat), rng)


def check_attack_numbers(match, seat, rng):
    view = match.get_view(seat)
    panel = PANELS[view.decision.kind]
    draft = panel.create_draft(view)
    for _ in range(2):
        draft = tap_random_control(panel, view, draft, rng)
    text = "\n".join(panel.render_page(view, draft).lines)
    events = finish_phase(match, seat, panel.get_order(view, draft), rng)
    kind = WeaponFired if view.decision.kind is DecisionKind.FIRE else BlowStruck
    rolls = [event for event in events if isinstance(event, kind) and event.mech == draft.focus]
    for roll in rolls:
        pattern = (
            rf"{max(2, roll.check.target)}\+ \([^\n]*\n-# "
            rf"{re.escape(format_modifiers(roll.modifiers))}$"
        )
        assert re.search(pattern, text, re.MULTILINE), (roll, text)
    return len(rolls)


def check_move_numbers(match, seat, rng):
    view, panel = match.get_view(seat), PANELS[DecisionKind.MOVE]
    order = generate_random_order(view, rng)
    draft = replace(panel.create_draft(view), focus=order.move.mech, move=order.move)
    text, outcome = "\n".join(panel.render_page(view, draft).lines), apply_order(match, seat, order)
    events = [event for event in outcome.events if getattr(event, "mech", None) == order.move.mech]
    moved = [event for event in events if isinstance(event, Moved) and event.mp]
    rolls = [event for event in events if isinstance(event, PilotingRolled)]
    if outcome.match.state.phase != "movement" or outcome.match.state.turn != match.state.turn:
        return 0
    if not moved or not all(event.check.passed for event in rolls) or "destroyed" in text:
        return 0
    after = outcome.match.get_view().battlefield[order.move.mech]
    assert re.search(
        rf"^{moved[-1].mp} of \d+ MP · \+{after.activity.heat} heat", text, re.MULTILINE
    )
    assert f"Enemies need +{get_target_movement_modifier(after)[1]} " in text
    assert re.findall(r"Piloting roll for (.*): (\d+)\+", text) == [
        (event.hazard, str(max(2, event.check.target))) for event in rolls
    ]
    return 1


def test_every_number_in_a_preview_is_the_one_then_used():
    check_counts = dict.fromkeys((DecisionKind.MOVE, DecisionKind.FIRE, DecisionKind.PHYSICAL), 0)
    for seed in range(4):
        rng = random.Random(seed)
        for match, seat in iter_positions("spread-out", AttackOrder.SEALED, seed):
            if (decision_kind := match.get_view(seat).decision.kind) in check_counts:
                check = (
                    check_move_numbers
                    if decision_kind is DecisionKind.MOVE
                    else check_attack_numbers
                )
                check_counts[decision_kind] += check(match, seat, rng)
    assert min(check_counts.values()) >= 5, check_counts


async def test_under_load_the_next_panel_opens_only_when_it_is_asked_for(server, monkeypatch):
    bidder, opponent = await server.advance_to_bidding("shiny-beast")
    await bidder.run_command("bid", tons="200")
    monkeypatch.setattr("bot.background.render_queue.RenderQueue.is_full", True)
    receipt = await (await opponent.run_command("dropout")).click_button("Yes")
    assert receipt.text.startswith("✅ You dropped out.")
    assert receipt.buttons == ["Next decision"]
    assert "Confirm" in (await receipt.click_button("Next decision")).buttons
