"""The end-of-match summary: the result, each 'Mech's fate and path, and the secrets."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise

from readmodels.match_info import PlayerView, format_predecessor_name
from render.missions import iter_marker_lines
from render.reporting.grouping import iter_seal_groups
from render.reporting.match_events import SECRET_DESCRIPTIONS
from render.reporting.mech_events import explain_harmless_fault
from render.reporting.victory import explain_victory
from render.status import format_bid_lines, format_clock_lines, format_mech_condition
from render.text import format_count
from rules.events import Destroyed, Displaced, Event, Moved
from rules.hexes import Hex
from scenarios.definition.sides import capitalize_first
from scenarios.missions.victory import format_progress, has_scoring
from scenarios.model.events import (
    FaultRevealed,
    MatchEnded,
    PhaseBegan,
    PlayerReplaced,
    Readied,
    Reseeded,
    SecretOpened,
    SecretSealed,
    SeedRevealed,
)
from scenarios.model.secret import combine_digests, compute_digest
from scenarios.model.state import Commitment, Ruling
from scenarios.teams.seating import TEAMS

_NO_WINNER_TEXTS = {
    Ruling.DRAW: "🤝 **A draw**, by an organizer's ruling.",
    Ruling.DOUBLE_LOSS: "⚖️ **A loss for both**, by an organizer's ruling.",
    Ruling.VOID: "⚖️ **Void**, by an organizer's ruling. It counts as never played.",
    Ruling.STALEMATE: "🤝 **A draw**: neither side can still meet a victory condition.",
    Ruling.LEVEL: "🤝 **A draw**.",
    Ruling.REPORTED_DRAW: "🤝 **A draw**. They played at a table, and both have confirmed it.",
}


def format_final_result(player_view: PlayerView) -> str:
    match_info, state = player_view.match_info, player_view.view.state
    result = state.result
    assert result
    if result.winner is None:
        assert result.ruling
        players = " v ".join(
            match_info.format_mentions(match_info.list_member_seats(team)) for team in TEAMS
        )
        reason = (
            ""
            if result.condition is None
            else f" {explain_victory(player_view.view, result.condition)}."
        )
        return f"{players}: {_NO_WINNER_TEXTS[result.ruling]}{reason}"
    winner, losers = result.winner, match_info.list_member_seats(1 - result.winner)
    opponents_text = f" against {match_info.format_mentions(losers)}"
    turn_text = f" on turn {state.turn}" if state.turn and not result.team_by_side else ""
    if result.ruling is Ruling.REPORTED:
        reason = "They played at a table, and both have confirmed it"
    elif result.ruling:
        reason = "An organizer has decided it"
    elif result.condition is not None:
        reason = explain_victory(player_view.view, result.condition)
    else:
        opponents_text, reason = (
            "",
            f"{match_info.format_mentions(losers)} {match_info.describe_loss(1 - winner)}",
        )
    winners_text = match_info.format_mentions(match_info.list_member_seats(winner))
    winners_text += player_view.format_side_suffix(winner)
    return f"🏆 **Victory** for {winners_text}{opponents_text}{turn_text}. {reason}."


def collect_trails(history: Iterable[Event]) -> dict[str, tuple[Hex, ...]]:
    trail_by_tag: dict[str, list[Hex]] = {}
    for event in history:
        if isinstance(event, Moved | Displaced):
            trail = trail_by_tag.setdefault(event.mech, [])
            for hex in event.path if isinstance(event, Moved) else (event.origin, event.hex):
                trail += [hex] if trail[-1:] != [hex] else []
    return {tag: tuple(trail) for tag, trail in trail_by_tag.items()}


def format_fate_lines(player_view: PlayerView, history: Sequence[Event]) -> list[str]:
    view, paths = player_view.view, collect_trails(history)
    destroyed_turn_by_tag, turn = {}, 0
    for event in history:
        if isinstance(event, PhaseBegan):
            turn = event.turn
        elif isinstance(event, Destroyed):
            destroyed_turn_by_tag[event.mech] = turn
    lines = []
    for mech in view.state.mechs:
        path = paths.get(mech.tag, (mech.hex,))
        start, hex_count = (
            view.board.format_hex(path[0]),
            sum(a.get_range_to(b) for a, b in pairwise(path)),
        )
        route = (
            f"{start} to {view.board.format_hex(mech.hex)}, "
            f"{format_count(hex_count, 'hex')} travelled"
        )
        route = route if hex_count else f"never left {start}"
        turn_text = (
            f" on turn {destroyed_turn_by_tag[mech.tag]}"
            if mech.fate and mech.tag in destroyed_turn_by_tag
            else ""
        )
        lines.append(f"**{mech}**: {format_mech_condition(mech)}{turn_text} · {route}")
    return lines


def format_closing_lines(player_view: PlayerView, history: Sequence[Event]) -> list[str]:
    """Return lines for the bid, the clocks, the scores and the secrets now revealed."""
    view = player_view.view
    lines = format_bid_lines(player_view)
    lines += [] if player_view.match_info.is_practice else format_clock_lines(player_view)
    lines += (
        [f"At the end: {' · '.join(format_progress(view))}."] * has_scoring(view.scenario)
        if view.state.turn
        else []
    )
    lines += iter_marker_lines(view)
    phase = None
    for event in history:
        if isinstance(event, PhaseBegan):
            phase = event.phase
        elif isinstance(event, FaultRevealed):
            outcome = "struck" if event.heat else explain_harmless_fault(phase)
            lines.append(
                f"Cooling fault: {view.battlefield[event.mech]}, turn {event.turn} ({outcome})."
            )
    return lines


def format_seed_lines(history: Sequence[Event]) -> list[str]:
    revealed = (event for event in history if isinstance(event, MatchEnded | SeedRevealed))
    seeds = [f"Dice seed: `{event.seed}`" for event in revealed]
    return [*seeds, "-# The proofs file opens every hash that was posted in this thread."]


def find_predecessor_commitments(events: Iterable[Event]) -> set[Commitment]:
    """Return the commitments in `events` made by players who were later replaced."""
    commitments, predecessor_commitments = list[Commitment](), set[Commitment]()
    for event in events:
        if isinstance(event, SecretSealed):
            commitments.append(event.seal)
        elif isinstance(event, PlayerReplaced):
            predecessor_commitments |= {
                commitment for commitment in commitments if commitment.seat == event.seat
            }
    return predecessor_commitments


def _format_seed(seed: str, entropy: Sequence[str]) -> str:
    return (
        f"The dice seed\nhash: {compute_digest(seed)}\ntext: {seed}\nentropy: {':'.join(entropy)}"
    )


def format_proofs_file(
    player_view: PlayerView,
    events: Sequence[Event],
    predecessor_commitments: Collection[Commitment] = (),
) -> str:
    """Return a text file with each secret and seed revealed in `events`, and its hash.

    `predecessor_commitments` are those that replaced players made before `events`. Return "" if
    `events` reveal nothing.
    """
    blocks, entropy, all_predecessor_commitments = (
        [],
        ["", ""],
        {*predecessor_commitments, *find_predecessor_commitments(events)},
    )
    previous_entropy: list[list[str]] = []  # of each seed that was replaced and is not yet revealed
    for event in events:
        if isinstance(event, SecretOpened):
            secret = event.secret
            owner_name = player_view.match_info.seats[secret.seat].raw_name
            owner_name = (
                format_predecessor_name(owner_name)
                if secret.commitment in all_predecessor_commitments
                else owner_name
            )
            description = (
                f"{capitalize_first(SECRET_DESCRIPTIONS[secret.decision_kind])}, sealed by "
                f"{owner_name}"
            )
            blocks.append(
                f"{description}\nhash: {secret.commitment.digest}\ntext: "
                f"{secret.salt}:{secret.text}"
            )
        elif isinstance(event, Readied):
            entropy[event.seat] = event.entropy
        elif isinstance(event, Reseeded):
            previous_entropy.append(entropy)
            entropy = ["", ""]
        elif isinstance(event, SeedRevealed):  # `events` may start after its Reseeded
            its_entropy = previous_entropy.pop(0) if previous_entropy else []
            blocks.insert(0, _format_seed(event.seed, its_entropy))
        elif isinstance(event, MatchEnded):  # repeats if the match was reopened
            blocks.insert(0, _format_seed(event.seed, entropy))
            entropy = ["", ""]
    for group in iter_seal_groups(events) if blocks else ():
        digests = [event.seal.digest for event in group]
        description = f"{len(digests)} hashes that were posted as one"
        blocks.append(f"{description}\nhash: {combine_digests(digests)}\ntext: {''.join(digests)}")
    heading = f"Match {player_view.match_info.id}. Each hash is the SHA-256 of the text under it."
    return "\n\n".join([heading, *blocks]) + "\n" if blocks else ""
