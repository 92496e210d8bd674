"""Format match-level events, as opposed to the events of one 'Mech."""

from collections.abc import Sequence

from readmodels.match_info import PlayerView
from render.forces import format_pilot
from render.missions import describe_mission_event
from render.previews.declarations import format_physical_attack, format_volley
from render.text import format_count, format_tally
from rules.battle_value import compute_mech_value
from rules.events import Event, InitiativeRolled
from rules.files.mul import Unit
from rules.formatting import format_list
from rules.mech import Mech
from scenarios.definition.sides import capitalize_first
from scenarios.model import events as ev
from scenarios.model.state import DecisionKind, Phase
from scenarios.model.view import View
from scenarios.phases.bidding import format_bid

MAX_NAMED_MECH_COUNT = 8
SECRET_DESCRIPTIONS = {
    DecisionKind.DEPLOY: "a force",
    DecisionKind.CHOOSE: "a choice",
    DecisionKind.FAULTS: "a cooling fault",
    DecisionKind.MOVE: "a plot of moves",
    DecisionKind.FIRE: "weapon attacks",
    DecisionKind.PHYSICAL: "physical attacks",
}


def describe_match_event(player_view: PlayerView, event: Event) -> str | None:
    """Return the report line for `event`, or None if it is not reported."""
    view, format_player = player_view.view, player_view.format_player
    match event:
        case InitiativeRolled(rolls=rolls, winner=winner):
            scores = f"{max(rolls[-1])} to {min(rolls[-1])}"
            ties = format_list(str(tied) for tied, _ in rolls[:-1])
            scores += f" after tying on {ties}" if ties else ""
            winners, losers = view.scenario.sides[winner], view.scenario.sides[1 - winner]
            return (
                f"{capitalize_first(winners.format_with_verb('win'))} it, {scores}, so "
                f"{losers.format_with_verb('move')} first."
            )
        case ev.SmokePlaced(hexes=hexes):
            return f"Smoke rises in {format_list(map(view.board.format_hex, hexes))}."
        case ev.SmokeDrifted(hexes=hexes, gone=gone):
            if not hexes:
                return "The last of the smoke drifts off the board."
            departed_text = f" {format_count(gone, 'cloud')} left the board." if gone else ""
            return (
                "The smoke drifts to "
                f"{format_list(map(view.board.format_hex, hexes))}.{departed_text}"
            )
        case ev.VolleyDeclared(volley=volley):
            return (
                f"**{view.battlefield[volley.mech]}** declares that it "
                f"{format_volley(view, volley)}."
            )
        case ev.PhysicalDeclared(physical=attack):
            return (
                f"**{view.battlefield[attack.mech]}** declares that it "
                f"{format_physical_attack(view, attack)}."
            )
        case ev.AttackReplaced(declared=declared, instead=instead):
            mech = f"**{view.battlefield[declared.mech]}** can no longer {declared.blow}"
            return f"{mech}, so it {format_physical_attack(view, instead)}."
        case ev.SecretSealed(seal=commitment):
            return (
                f"{format_player(commitment.seat)} has sealed "
                f"{SECRET_DESCRIPTIONS[commitment.decision_kind]}.\n-# `{commitment.digest}`"
            )
        case ev.PlayerLeft(seat=seat, heir=heir):
            return (
                f"🚪 {format_player(seat)} leaves, and "
                f"**{player_view.match_info.seats[heir].name}** "
                "takes over."
            )
        case ev.MechOwnersAssigned(owners=owners):
            return (
                "; ".join(
                    f"**{player_view.match_info.seats[seat].name}** has "
                    + format_list(tag for tag, owner in owners if owner == seat)
                    for seat in sorted({seat for _, seat in owners})
                )
                + "."
            )
        case ev.Rewound(seat=seat):
            actor = "An organizer" if seat is None else format_player(seat)
            return f"↩️ {actor} took back an order."
    return (
        _describe_repair_event(player_view, event)
        or _describe_setup_event(player_view, event)
        or describe_mission_event(view, event)
    )


def format_bid_summary(player_view: PlayerView, bids: Sequence[ev.BidPlaced]) -> str:
    """Return one line that summarizes `bids`, a run of automatic bids made by floors."""
    (first, opener), (last, lowest) = (
        (
            format_bid(player_view.view, bid.amount),
            player_view.match_info.format_team_name(bid.seat),
        )
        for bid in (bids[0], bids[-1])
    )
    return (
        f"**{opener}** bids {first}, and {len(bids) - 1} bids later **{lowest}** bids **{last}**."
    )


def _describe_repair_event(player_view: PlayerView, event: Event) -> str | None:
    """Return the line for `event` if it is a repair, otherwise None.

    The text is the same whether or not any player had a secret plan.
    """
    match event:
        case ev.Adjusted(mech=tag, declarations_cancelled=cancelled):
            is_moving = player_view.view.state.phase is Phase.MOVEMENT
            orders_text = "moves are plotted" if is_moving else "attacks are declared"
            redeclare_text = f" This phase's {orders_text} again." if cancelled else ""
            return (
                f"🛠️ An organizer has adjusted **{player_view.view.battlefield[tag]}**. Any "
                "moves or blows "
                f"that were planned ahead are cancelled.{redeclare_text}"
            )
        case ev.Reopened(seed_hash=seed_hash):
            return f"The match is open again, with a new seed.\n-# Its SHA-256 is `{seed_hash}`"
        case ev.Reseeded(seed_hash=seed_hash):
            return f"The dice have a new seed.\n-# Its SHA-256 is `{seed_hash}`"
        case ev.PlayerReplaced(seat=seat):
            return (
                f"🛠️ {player_view.format_player(seat)} takes over, and makes every secret "
                "choice anew."
            )
        case ev.ResultCorrected():
            return "🛠️ An organizer has corrected the result."
    return None


def _describe_setup_event(player_view: PlayerView, event: Event) -> str | None:
    view, format_team_name = player_view.view, player_view.match_info.format_team_name
    match event:
        case ev.Readied(seat=seat, entropy=entropy):
            return f"**{format_team_name(seat)}** is ready.\n-# Added to the dice: `{entropy}`"
        case ev.CoinFlipped(opener=opener) if not view.scenario.has_bid:
            first, second = (side.display_name for side in view.scenario.sides)
            return (
                f"The coin gives **{format_team_name(opener)}** {first}, and "
                f"**{format_team_name(1 - opener)}** {second}."
            )
        case ev.CoinFlipped(opener=opener):
            return f"The coin falls to **{format_team_name(opener)}**, who opens the bidding."
        case ev.BidPlaced(seat=seat, amount=tons):
            return f"**{format_team_name(seat)}** bids **{format_bid(view, tons)}**."
        case ev.DroppedOut(seat=seat, forced=forced, winning_bid=tons):
            bid_side = view.scenario.bid_side
            sides = [view.scenario.sides[side].display_name for side in (bid_side, 1 - bid_side)]
            return (
                f"**{format_team_name(seat)}** "
                f"{'has no legal bid left and ' if forced else ''}drops "
                "out, and "
                f"plays {sides[1]}. **{format_team_name(1 - seat)}** plays {sides[0]}, with "
                f"**{format_bid(view, tons)}**."
            )
        case ev.MechsPlaced(mechs=tags):
            placed = (mech for mech in view.state.mechs if mech.tag in tags)
            return f"Placed: {format_list(f'**{mech}**' for mech in placed)}."
        case ev.Deployed(side=side, mechs=tags) | ev.ForceRevealed(side=side, mechs=tags):
            mechs = [mech for mech in (*view.state.mechs, *view.state.waiting) if mech.tag in tags]
            verb = "deploy" if isinstance(event, ev.Deployed) else "field"
            mech_list = ", ".join(
                f"{mech.tag} {mech.design.name}{_format_pilot_suffix(view, mech)}" for mech in mechs
            )
            if len(mechs) > MAX_NAMED_MECH_COUNT:
                mech_list = format_tally([mech.design.name for mech in mechs])
            size = (
                format_count(len(tags), "'Mech")
                + f", {sum(mech.design.tons for mech in mechs)} tons"
            )
            size += f", {sum(map(compute_mech_value, mechs)):,} BV"
            return (
                f"{capitalize_first(view.scenario.sides[side].format_with_verb(verb))} {size}: "
                f"{mech_list}."
            )
    return None


def _format_pilot_suffix(view: View, mech: Mech) -> str:
    """Return the pilot of `mech` in parentheses, or "" if unnamed with the side's skills."""
    side = view.scenario.sides[mech.side]
    if not mech.pilot and (mech.gunnery, mech.piloting) == (side.gunnery, side.piloting):
        return ""
    return f" ({format_pilot(Unit('', mech.pilot, mech.gunnery, mech.piloting))})"
