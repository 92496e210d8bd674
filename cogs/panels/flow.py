"""Open a panel, edit its draft and submit its order."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import discord

from bot.matches.drafts import DraftKey, compute_draft_token
from bot.matches.referee import Receipt
from cogs.interactions.actions import get_submitted_values, register_action
from cogs.interactions.buttons import (
    create_decision_button,
    format_seat_address,
    list_own_orders_buttons,
)
from cogs.interactions.context import Interaction, InteractionContext
from cogs.interactions.edits import is_select
from cogs.interactions.handling import handle_interaction
from cogs.interactions.messages import (
    DANGER,
    MAX_BUTTONS_PER_ROW,
    MAX_CONTENT_LENGTH,
    MAX_DESCRIPTION_LENGTH,
    MAX_ROW_COUNT,
    SUCCESS,
    Button,
    MessageSpec,
    Row,
    Select,
    build_custom_id,
    parse_custom_id,
)
from cogs.panels.base import (
    BACK,
    CONFIRM,
    CONFIRM_WARNING,
    PAGE_PREFIX,
    Draft,
    DraftEdit,
    Page,
    Panel,
    paginate_select,
)
from cogs.panels.bidding import BID_PANEL, FLOOR_PANEL
from cogs.panels.deploy import DEPLOY_PANEL
from cogs.panels.draft_versions import DraftVersions, find_versions
from cogs.panels.fire import FIRE_PANEL
from cogs.panels.missions import CHOICE_PANEL, PLACE_PANEL
from cogs.panels.move import MOVE_PANEL, QUEUE_PANEL, may_queue
from cogs.panels.physical import PHYSICAL_PANEL
from cogs.panels.plot import PLOT_PANEL
from cogs.panels.special import FAULTS_PANEL, POSSESS_PANEL, SMOKE_PANEL
from readmodels.match_info import PlayerView
from render.lessons import list_lessons
from render.receipts import format_acknowledgement
from render.reporting.reports import format_report
from render.reporting.summary import format_final_result
from render.status import format_waiting_lines
from render.text import format_count, truncate_lines
from rules.errors import IllegalOrder, UserError
from rules.events import Event
from scenarios.builder.listings import NO_SOURCES, DesignList, ForceSources
from scenarios.engine.legality import require_open_decision, validate_order
from scenarios.model.orders import KeepChoice, Order
from scenarios.model.state import DecisionKind
from scenarios.model.view import View
from scenarios.phases.turn_order import MechNotInDecisionError
from scenarios.plans.queues import is_plotting

PANEL_MODAL_ACTION = "form"
PANELS: dict[str, Panel] = {
    panel.name: panel
    for panel in (
        *(BID_PANEL, FLOOR_PANEL, DEPLOY_PANEL, PLACE_PANEL, CHOICE_PANEL),
        *(SMOKE_PANEL, FAULTS_PANEL, POSSESS_PANEL),
        *(MOVE_PANEL, QUEUE_PANEL, PLOT_PANEL, FIRE_PANEL, PHYSICAL_PANEL),
    )
}
# reserves space for the heading, a receipt and a notice
_MAX_RECAP_LENGTH = MAX_CONTENT_LENGTH - 700
_DEFAULT_EXAMPLE_HEX = "0101"  # used if a modal's button has no example hex
_NOT_CONFIRMED_MESSAGE = (
    "⚠️ **Not confirmed yet.** You had made another choice since that page was drawn. "
    "This is your order as it stands: check it, then press Confirm."
)
_STALE_CONTROL_MESSAGE = (
    "⚠️ This panel had changed before that tap arrived, so it did nothing. Try it again."
)


def resolve_panel(view: View, panel: Panel) -> Panel:
    """Return the panel to show in place of `panel`.

    With sealed movement, `PLOT_PANEL` replaces the move panel, and the queue panel for this turn.
    """
    if panel is MOVE_PANEL and view.config.has_sealed_movement:
        return PLOT_PANEL
    return PLOT_PANEL if panel is QUEUE_PANEL and is_plotting(view) and view.decision else panel


def _make_draft_key(player_view: PlayerView, panel: Panel) -> DraftKey:
    scope = panel.get_scope(player_view.view)
    assert player_view.view.seat is not None
    return DraftKey(player_view.match_info.id, player_view.view.seat, f"{panel.name} {scope}")


async def load_force_sources(
    context: InteractionContext, player_view: PlayerView, panel: Panel
) -> PlayerView:
    """Return `player_view` with the force sources that `panel` needs, if any.

    These are the user's saved forces and, if the scenario allows it, the host's library.
    """
    view = player_view.view
    if not panel.builds_force or view.sources is not NO_SOURCES:
        return player_view
    library = await context.bot.library.get_designs() if view.scenario.library else DesignList()
    sources = ForceSources(library, await context.bot.saved_forces.list_forces(context.user_id))
    return replace(player_view, view=replace(view, sources=sources))


def _get_edited_message_id(context: InteractionContext) -> int | None:
    """Return the id of the message that the reply edits, or None for a new message."""
    message = context.interaction.message
    return message.id if message and context.in_place else None


async def _load_resumable_draft(
    context: InteractionContext, player_view: PlayerView, panel: Panel
) -> Draft | None:
    key = _make_draft_key(player_view, panel)  # raises if the panel is not available
    draft_json = await context.bot.draft_store.load_draft(key) if panel.is_resumable else None
    return replace(Draft.from_json(draft_json), notes=()) if draft_json else None


def _create_initial_draft(view: View, panel: Panel, stored_draft: Draft | None) -> Draft:
    return panel.resume_draft(view, stored_draft) if stored_draft else panel.create_draft(view)


async def load_latest_draft(
    context: InteractionContext, player_view: PlayerView, panel: Panel
) -> Draft:
    stored_draft = await _load_resumable_draft(context, player_view, panel)
    return stored_draft or await context.run_in_render_queue(
        lambda: panel.create_draft(player_view.view)
    )


async def show_panel(
    context: InteractionContext,
    player_view: PlayerView,
    panel: Panel,
    draft: Draft | None = None,
    edit: DraftEdit | None = None,
    intro_text: str = "",
    source_token: str = "",
) -> None:
    """Show `panel` with `draft`, by default the latest, after applying any `edit`.

    This waits for the render queue only once. `source_token` is the token of a page whose select
    already displays `edit`.
    """
    panel = resolve_panel(player_view.view, panel)
    player_view = await load_force_sources(context, player_view, panel)
    view, render_queue = player_view.view, context.bot.render_queue

    def build_page(stored_draft: Draft | None) -> tuple[Draft, Page]:
        new_draft = draft or _create_initial_draft(view, panel, stored_draft)
        new_draft = edit(view, new_draft) if edit else new_draft
        return new_draft, panel.render_page(view, new_draft)

    async with context.get_user_lock():  # so that the user's next command sees this draft
        stored_draft = None if draft else await _load_resumable_draft(context, player_view, panel)
        async with render_queue.acquire_slot():
            new_draft, page = await render_queue.run(partial(build_page, stored_draft))
            draft_json = new_draft.to_json()
            # Store the draft before drawing, which is slow: a Confirm or a restart may intervene.
            await context.bot.draft_store.save_draft(
                _make_draft_key(player_view, panel),
                draft_json,
                _get_edited_message_id(context),
                source_token,
            )
            context.editor.reserve_sequence_number()
            rows = _bind_controls(player_view, panel, new_draft, draft_json, page.rows)
            if proxy_notice := _format_proxy_notice(context, player_view):
                rows = _append_buttons(rows, list_own_orders_buttons(player_view, context.user_id))
            message = MessageSpec(
                "\n".join(filter(None, [intro_text, proxy_notice])),
                page.title,
                truncate_lines(
                    [*list_lessons(view, panel.name, new_draft.move is not None), *page.lines],
                    MAX_DESCRIPTION_LENGTH,
                ),
                overview=page.overview,
                picture=page.picture,
                rows=rows,
            )
            rendered = await context.render_reply(message)
    await context.send_rendered(rendered)


def _format_proxy_notice(context: InteractionContext, player_view: PlayerView) -> str:
    seat = player_view.match_info.seats[player_view.view.seat or 0]
    return "" if seat.user_id == context.user_id else f"🤝 These are **{seat.name}**'s orders."


def _append_buttons(rows: Sequence[Row], buttons: list[Button]) -> list[Row]:
    """Return `rows` with `buttons` in a new row.

    At the row limit, use the last row that has space once its disabled buttons are removed.
    """
    rows = [row for row in rows if (row.options if isinstance(row, Select) else row)]
    if len(rows) < MAX_ROW_COUNT:
        return [*rows, buttons]
    for index, row in reversed(list(enumerate(rows))):
        enabled = (
            [] if isinstance(row, Select) else [button for button in row if not button.disabled]
        )
        if enabled and len(enabled) + len(buttons) <= MAX_BUTTONS_PER_ROW:
            rows[index] = [*enabled, *buttons]
            break
    return rows


def _bind_controls(
    player_view: PlayerView, panel: Panel, draft: Draft, draft_json: str, rows: Sequence[Row]
) -> list[Row]:
    """Return `rows` with custom ids that identify `draft`, stored as `draft_json`.

    Each control then acts on exactly the draft that is displayed.
    """
    id_parts = (
        format_seat_address(player_view),
        panel.get_scope(player_view.view),
        panel.name,
        compute_draft_token(draft_json),
    )

    def build_control_id(control: str) -> str:
        if external_route := parse_custom_id(control):
            # a non-panel action; append the match
            return build_custom_id(*external_route, id_parts[0])
        if control not in panel.modals:
            return build_custom_id("edit", *id_parts, control)
        # A modal must open before any lookup, so the button's id carries the example hex.
        hex = panel.get_example_hex(player_view.view, draft)
        return build_custom_id(
            PANEL_MODAL_ACTION,
            *id_parts,
            control,
            *([player_view.view.board.format_hex(hex)] if hex else []),
        )

    return [
        replace(paginate_select(row, draft), id=build_control_id(row.id))
        if isinstance(row, Select)
        else [replace(button, id=build_control_id(button.id)) for button in row]
        for row in rows
    ]


def build_panel_modal(*id_parts: str) -> discord.ui.Modal:
    _, _, panel, _, control, *example = id_parts
    modal, label = PANELS[panel].modals[control], next(iter(example), _DEFAULT_EXAMPLE_HEX)
    fields = (
        replace(modal_field, placeholder=modal_field.placeholder.format(hex=label))
        for modal_field in modal.fields
    )
    return replace(modal, fields=tuple(fields)).build_modal(build_custom_id("edit", *id_parts[:5]))


def _format_recap(player_view: PlayerView, events: Sequence[Event], heading: str) -> list[str]:
    """Return the report of `events` under `heading`, dropping the oldest lines to fit."""
    lines = format_report(player_view, events)
    omitted_count = next(
        n for n in range(len(lines) + 1) if len("\n".join(lines[n:])) <= _MAX_RECAP_LENGTH
    )
    omission_lines = (
        [f"…{format_count(omitted_count, 'earlier line')} in the thread, then:"]
        if omitted_count
        else []
    )
    return [*filter(None, [heading]), *omission_lines, *lines[omitted_count:]] if lines else []


async def open_panel(
    context: InteractionContext,
    player_view: PlayerView,
    panel: Panel,
    edit: DraftEdit | None = None,
) -> None:
    """Show `panel` with `edit` applied or, if `edit` is None, with a recap of recent events."""
    recap_lines = []
    if panel is QUEUE_PANEL:
        player_view = context.get_own_seat_view(player_view)
    if not edit and (seat := player_view.match_info.find_seat(context.user_id)) is not None:
        events = await context.bot.match_repository.load_recap(player_view.match_info.id, seat)
        has_given_order = context.bot.match_repository.has_given_order(
            player_view.match_info.id, seat
        )
        heading = "**Your last order, and since**" if has_given_order else "**The match so far**"
        recap_lines = _format_recap(player_view, events, heading)
    await show_panel(
        context,
        player_view,
        panel,
        edit=edit,
        intro_text=_append_plan_notice(player_view, recap_lines),
    )


async def preview_order(
    interaction: Interaction, match: int | None, panel: Panel, edit: DraftEdit | None
) -> None:
    """Reply to a slash command by opening `panel` with `edit` applied, awaiting Confirm."""
    async with handle_interaction(interaction) as context:
        player_view = await context.resolve_player_view(match, panel.decision_kind)
        try:
            await open_panel(context, player_view, panel, edit)
        except MechNotInDecisionError as error:
            # A proxy has two decisions. The 'Mech in the command determines which one applies.
            seat = player_view.view.seating.get_commander(player_view.view.battlefield[error.tag])
            if (
                not player_view.match_info.can_act_for(context.user_id, seat)
                or seat == player_view.view.seat
            ):
                raise
            await open_panel(context, player_view.get_teammate_view(seat), panel, edit)


def _append_plan_notice(player_view: PlayerView, lines: list[str]) -> str:
    notice = player_view.view.plans.notice
    return "\n".join([*lines, f"⚠️ {notice}"] if notice else lines)


async def open_current_decision(context: InteractionContext, player_view: PlayerView) -> None:
    decision = require_open_decision(player_view.view)
    if decision.kind is not DecisionKind.READY:
        await open_panel(context, player_view, PANELS[decision.kind])
    elif decision.answered:
        await context.send_text("You are ready. The match starts when your opponent is.")
    else:
        ready = Button(
            "Ready", build_custom_id("ready", player_view.match_info.id, decision.id), SUCCESS
        )
        await context.show_message(
            MessageSpec("Read the briefing, then press Ready.", rows=[[ready]])
        )


async def submit_order(
    context: InteractionContext,
    player_view: PlayerView,
    order: Order,
    decision_id: int | None = None,
) -> None:
    """Submit `order` and show the receipt, or the next panel if the player acts next."""
    receipt = await _submit_to_referee(context, player_view, order, decision_id)
    await _show_order_result(context, receipt, _acknowledge_order(player_view, receipt, order))


def _acknowledge_order(submitter_view: PlayerView, receipt: Receipt, order: Order) -> str:
    """Return the acknowledgement of `order` for the seat of `submitter_view`.

    For a proxy, `receipt` may hold another seat's view.
    """
    return format_acknowledgement(
        receipt.player_view.view.get_teammate_view(submitter_view.view.seat), order
    )


async def _submit_to_referee(
    context: InteractionContext, player_view: PlayerView, order: Order, decision_id: int | None
) -> Receipt:
    receipt = await context.bot.referee.submit_order(
        player_view.match_info.id,
        context.user_id,
        order,
        decision_id,
        context.interaction.id,
        player_view.view.seat,
    )
    context.player_view = receipt.player_view
    return receipt


async def _show_order_result(
    context: InteractionContext, receipt: Receipt, receipt_text: str
) -> None:
    player_view = receipt.player_view
    view, match_info = player_view.view, player_view.match_info
    computer_seats = [
        decision.seat
        for decision in view.pending_decisions
        if not match_info.seats[decision.seat].user_id
    ]
    # A computer teammate may take the side's turn or a hex, so the next panel waits for it.
    if not any(match_info.teams[seat] == view.team for seat in computer_seats) and _has_next_panel(
        view
    ):
        await _show_next_panel(context, player_view, receipt_text, receipt.events)
        return
    # The report is about to be posted in the thread, so include it only in a DM.
    await _show_receipt(context, player_view, receipt_text, receipt.events if context.in_dm else [])
    if computer_seats:
        await _refresh_after_computer(context, player_view, receipt_text)


def _has_next_panel(view: View) -> bool:
    decision = view.decision
    return bool(decision and not decision.answered and decision.kind is not DecisionKind.READY)


async def _show_next_panel(
    context: InteractionContext, player_view: PlayerView, receipt_text: str, events: Sequence[Event]
) -> None:
    assert player_view.view.decision
    intro_text = _append_plan_notice(
        player_view, [f"✅ {receipt_text}", *_format_recap(player_view, events, "")]
    )
    if context.bot.render_queue.is_full:  # do not queue an unrequested panel
        await context.show_message(
            MessageSpec(
                intro_text, rows=[[create_decision_button(player_view.match_info, "Next decision")]]
            )
        )
    else:
        await show_panel(
            context, player_view, PANELS[player_view.view.decision.kind], intro_text=intro_text
        )


async def _show_receipt(
    context: InteractionContext, player_view: PlayerView, receipt_text: str, events: Sequence[Event]
) -> None:
    """Show `receipt_text`, a recap of `events`, and the awaited players or the result."""
    view, decision = player_view.view, player_view.view.decision
    state_lines = (
        [format_final_result(player_view)]
        if view.state.result
        else format_waiting_lines(player_view, "Next is")
    )
    buttons = []
    if (
        decision
        and decision.answered
        and decision.kind in (DecisionKind.MOVE, DecisionKind.FIRE, DecisionKind.PHYSICAL)
    ):
        reopen = build_custom_id(
            "open", format_seat_address(player_view), decision.id, decision.kind
        )
        buttons.append(Button("Change my orders", reopen))
    if may_queue(view) and not is_plotting(view):
        buttons.append(Button("Plan moves", build_custom_id("plan", player_view.match_info.id)))
    buttons += list_release_buttons(player_view)
    lines = [f"✅ {receipt_text}", *_format_recap(player_view, events, ""), *state_lines]
    await context.show_message(MessageSpec(_append_plan_notice(player_view, lines), rows=[buttons]))


async def _refresh_after_computer(
    context: InteractionContext, player_view: PlayerView, receipt_text: str
) -> None:
    """Wait for the computer's orders, then replace the receipt with the updated state.

    A practice match can then be played without reading the thread's posts.
    """
    await context.bot.computer_player.play_while_awaited(player_view.match_info.id)
    updated_view = await context.load_player_view(player_view.match_info.id)
    if updated_view.view.state == player_view.view.state:
        return
    seat = updated_view.view.seat
    events = (
        []
        if seat is None
        else await context.bot.match_repository.load_recap(updated_view.match_info.id, seat)
    )
    if _has_next_panel(updated_view.view):
        await _show_next_panel(context, updated_view, receipt_text, events)
    else:
        await _show_receipt(context, updated_view, receipt_text, events)


def list_release_buttons(player_view: PlayerView) -> list[Button]:
    """Return a button that cancels "Keep it in later turns", or [] if that is not set."""
    view = player_view.view
    button = Button(
        f"Stop keeping {view.keepable_tag}",
        build_custom_id("release", player_view.match_info.id),
    )
    return [button] if view.plans.keep_choice and not view.state.result else []


async def confirm_draft(
    context: InteractionContext,
    player_view: PlayerView,
    panel: Panel,
    draft: Draft,
    is_warning_accepted: bool,
) -> None:
    view = player_view.view
    scope, order = panel.get_scope(view), panel.get_order(view, draft)
    if order is None:
        raise IllegalOrder("There is nothing to confirm yet. Make a choice first.")
    validate_order(view, order)
    key, message_id = _make_draft_key(player_view, panel), _get_edited_message_id(context)
    if question := None if is_warning_accepted else panel.get_confirmation_question(view, draft):
        buttons = [Button("Yes, I am sure", CONFIRM_WARNING, DANGER), Button("No, go back", BACK)]
        await context.bot.draft_store.save_draft(key, draft_json := draft.to_json(), message_id)
        rows = _bind_controls(player_view, panel, draft, draft_json, [buttons])
        await context.show_message(MessageSpec(f"⚠️ {question}", rows=rows))
        return
    receipt = await _submit_to_referee(context, player_view, order, scope or None)
    if message_id and _is_in_scope(receipt.player_view.view, panel, scope):
        # A plan or sealed order can be resubmitted, so its old controls would stay valid.
        await context.bot.draft_store.close_panel(key, message_id, discard=panel.is_resumable)
    await _show_order_result(context, receipt, _acknowledge_order(player_view, receipt, order))


def _is_in_scope(view: View, panel: Panel, scope: int) -> bool:
    try:
        panel.check_scope(view, scope)
    except UserError:
        return False
    return True


@register_action("open")
async def _handle_open(
    context: InteractionContext, match_id: str, scope: str, panel_name: str
) -> None:
    player_view, panel = await context.load_player_view(match_id), PANELS[panel_name]
    panel.check_scope(player_view.view, int(scope))
    await open_panel(context, player_view, panel)


@register_action("orders")
async def _handle_orders(context: InteractionContext, match_id: str) -> None:
    await open_current_decision(context, await context.load_player_view(match_id))


@register_action("release")
async def _handle_release(context: InteractionContext, match_id: str) -> None:
    await submit_order(context, await context.load_player_view(match_id), KeepChoice(False))


@register_action("plan")
async def _handle_plan(context: InteractionContext, match_id: str) -> None:
    await open_panel(context, await context.load_player_view(match_id), QUEUE_PANEL)


@register_action("edit", in_place=True)
async def _handle_edit(
    context: InteractionContext,
    match_id: str,
    scope: str,
    panel_name: str,
    token: str,
    control: str,
) -> None:
    await context.editor.wait_for_earlier()
    panel = PANELS[panel_name]
    player_view = await load_force_sources(context, await context.load_player_view(match_id), panel)
    view = player_view.view
    panel.check_scope(view, int(scope))
    key, message_id = _make_draft_key(player_view, panel), _get_edited_message_id(context) or 0
    versions = await find_versions(context.bot.draft_store, key, panel, message_id, token)
    draft = versions.current
    if control in panel.immediate_controls:
        edited = await context.run_in_render_queue(
            lambda: panel.edit_draft(view, draft, control, [])
        )
        await confirm_draft(context, player_view, panel, edited, is_warning_accepted=False)
    elif control not in (CONFIRM, CONFIRM_WARNING):
        await _apply_control(context, player_view, panel, versions, token, control)
    elif versions.is_confirmable(view, panel):
        await confirm_draft(
            context, player_view, panel, draft, is_warning_accepted=control == CONFIRM_WARNING
        )
    else:
        await show_panel(context, player_view, panel, draft, intro_text=_NOT_CONFIRMED_MESSAGE)


async def _apply_control(
    context: InteractionContext,
    player_view: PlayerView,
    panel: Panel,
    versions: DraftVersions,
    token: str,
    control: str,
) -> None:
    """Apply `control` to `versions.current`, which includes edits not yet displayed."""
    values, current_draft = get_submitted_values(context.interaction), versions.current
    # In a multi-select, "More" can be selected together with other options.
    page_values = [
        value for value in values if value.startswith(PAGE_PREFIX) and control not in panel.modals
    ]
    selected_values = [value for value in values if value not in page_values]
    if versions.pressed != current_draft and control != BACK:
        is_control_unchanged = partial(
            versions.is_control_unchanged, player_view.view, panel, control, selected_values
        )
        if not await context.run_in_render_queue(is_control_unchanged):
            await show_panel(
                context,
                player_view,
                panel,
                _increment_rejection_count(current_draft),
                intro_text=_STALE_CONTROL_MESSAGE,
            )
            return

    def edit_draft(view: View, draft: Draft) -> Draft:
        if control != BACK and (selected_values or not page_values):
            draft = panel.edit_draft(view, replace(draft, notes=()), control, selected_values)
        pages = {control: int(page_values[0].removeprefix(PAGE_PREFIX))} if page_values else {}
        return replace(draft, pages={**draft.pages, **pages}, refusals=current_draft.refusals)

    is_visible_on_page = (
        versions.is_visible_on_page
        and control in panel.self_describing_selects
        and not current_draft.notes
    )
    try:
        await show_panel(
            context,
            player_view,
            panel,
            current_draft,
            edit_draft,
            source_token=token if is_visible_on_page else "",
        )
    except UserError:
        if is_select(context.interaction):
            await show_panel(context, player_view, panel, _increment_rejection_count(current_draft))
        raise


def _increment_rejection_count(draft: Draft) -> Draft:
    """Return a copy of `draft` with the same order and a new token.

    The old page displays a rejected selection, which Confirm would not submit.
    """
    return replace(draft, refusals=draft.refusals + 1)
