"""A scripted player that submits orders either by components or by slash commands."""

from dataclasses import dataclass, field

from rules.hexes import Hex
from rules.moves.reach import find_destinations, find_moves_to
from scenarios.model.state import DecisionKind


def find_nearest_enemy_hex(view, mech):
    """Return the hex of the enemy nearest to `mech`, or None if there is no enemy."""
    enemies = [
        survivor
        for survivor in view.battlefield.survivors
        if view.side not in (survivor.side, survivor.controller)
    ]
    return min((enemy.hex for enemy in enemies), key=mech.hex.get_range_to, default=None)


def get_edge_hex(view, mech):
    """Return a hex on the west edge if the tag of `mech` is odd, otherwise on the east edge."""
    return Hex(1 if int(mech.tag[1:]) % 2 else view.board.width, view.board.height // 2)


def get_no_goal(view, mech):
    return None


@dataclass
class PlayStyle:
    force: list[str] = field(default_factory=list)
    get_goal: object = get_no_goal
    should_attack: bool = False

    def choose_destination(self, view, mech):
        """Return the hex label, facing and mode nearest to the goal, or None to stand still."""
        get_goal = self.get_goal(view, mech)
        hexes_by_mode = find_destinations(view.battlefield, mech) if get_goal else {}
        candidates = [(hex, mode) for mode in hexes_by_mode for hex in sorted(hexes_by_mode[mode])]
        dry_candidates = [
            candidate for candidate in candidates if not view.board[candidate[0]].depth
        ] or candidates
        for hex, mode in sorted(
            dry_candidates, key=lambda candidate: candidate[0].get_range_to(get_goal)
        ):
            moves = find_moves_to(view.battlefield, mech, hex, mode)
            facing = min(moves, key=hex.get_facing_to(get_goal).count_turns_to)
            if facing.count_turns_to(hex.get_facing_to(get_goal)) <= 1:
                is_stationary = not (moves[facing].steps or moves[facing].landing)
                return None if is_stationary else (view.board.format_hex(hex), facing, mode)
        return None


async def confirm_if_asked(reply):
    return await reply.click_button("Yes") if "Yes, I am sure" in reply.buttons else reply


async def submit_by_components(user, style):
    """Submit the current decision of `user` with buttons, selects and modals only."""
    view, prompt = await user.load_view(), user.get_prompt()
    decision_kind, panel = view.decision.kind, await prompt.click_button(prompt.buttons[0])
    if decision_kind is DecisionKind.DEPLOY:
        for design in style.force:
            panel = await panel.select_options("Add a 'Mech", design)
    elif decision_kind is DecisionKind.FAULTS:
        panel = await panel.select_options("Pick 2", "W1", "W2")
        panel = await panel.select_options("The turn for W1", "W1 on turn 2")
        panel = await panel.select_options("The turn for W2", "W2 on turn 20")
    elif decision_kind is DecisionKind.MOVE:
        mech = min(
            (view.battlefield[tag] for tag in view.decision.mechs), key=lambda mech: mech.immobile
        )
        if destination := style.choose_destination(view, mech):
            panel = await panel.fill_modal("Go to hex", f"{destination[0]} {destination[1].name}")
        else:
            panel = await panel.select_options(
                "Other moves", "Stay prone" if mech.prone else "Stand still"
            )
    elif decision_kind in (DecisionKind.FIRE, DecisionKind.PHYSICAL) and not style.should_attack:
        for tag in view.decision.mechs:
            panel = (
                await panel.select_options("Which 'Mech", tag)
                if "Which 'Mech" in panel.selects
                else panel
            )
            if f"{tag} holds fire" in panel.buttons:
                panel = await panel.click_button(f"{tag} holds fire")
            elif decision_kind is DecisionKind.PHYSICAL:
                panel = await panel.select_options("Attack", f"{tag} makes no")
    assert "✅" in await confirm_if_asked(await panel.click_button("Confirm"))


async def submit_by_command(user, style):
    """Submit the current decision of `user` with a slash command and the Confirm button."""
    view = await user.load_view()
    decision_kind, tags = view.decision.kind, view.decision.mechs
    if decision_kind is DecisionKind.DEPLOY:
        panel = await user.run_command("deploy")
        for design in style.force:
            panel = await user.run_command("pick", design=design)
    elif decision_kind is DecisionKind.SMOKE:
        panel = await user.run_command("smoke", hexes="W0101, w 02 01 and E1601")
    elif decision_kind is DecisionKind.FAULTS:
        faults = {"first": "W1", "first_turn": 2, "second": "w2", "second_turn": 20}
        panel = await user.run_command("faults", user.dm, **faults)
    elif decision_kind is DecisionKind.POSSESS:
        panel = await user.run_command("possess", mech=tags[0])
    elif decision_kind is DecisionKind.MOVE:
        destination = style.choose_destination(view, view.battlefield[tags[0]])
        options = (
            {"to": destination[0], "facing": destination[1].name, "mode": destination[2].value}
            if destination
            else {}
        )
        panel = await user.run_command("move", mech=tags[0], **options)
    elif style.should_attack:
        panel = await user.run_command("orders", user.dm)
    else:
        for tag in tags:
            no_attack_options = (
                {"weapons": "none"} if decision_kind is DecisionKind.FIRE else {"attack": "none"}
            )
            panel = await user.run_command(
                decision_kind.value, user.dm, mech=tag, **no_attack_options
            )
    assert "✅" in await confirm_if_asked(await panel.click_button("Confirm"))


async def play_until(server, styles, submit_order, is_done):
    """Call `submit_order` until `is_done(view)`. `styles` maps each user to a `PlayStyle`.

    Raise `AssertionError` after 400 orders.
    """
    for _ in range(400):
        if is_done(await server.spectator.load_view()):
            return
        user = (await server.list_awaited_users())[0]
        assert f"<@{user.id}>" in user.get_prompt()
        await submit_order(user, styles[user])
    raise AssertionError("the match exceeded the order limit")
