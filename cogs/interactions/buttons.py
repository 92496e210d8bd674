"""Buttons that open a player's decision, and the seat address in their custom ids."""

from collections.abc import Sequence

from cogs.interactions.messages import (
    PRIMARY,
    Button,
    Row,
    build_custom_id,
)
from readmodels.match_info import MatchInfo, PlayerView

_SEAT_SEPARATOR = ":"


def create_decision_button(
    match_info: MatchInfo, label: str = "Open my current decision"
) -> Button:
    return Button(label, build_custom_id("orders", match_info.id), PRIMARY)


def format_seat_address(player_view: PlayerView) -> str:
    """Return the match id for use in a custom id, with the seat appended in a team match.

    The seat is needed because a proxy acts for two seats.
    """
    match_info, seat = player_view.match_info, player_view.view.seat
    return f"{match_info.id}{_SEAT_SEPARATOR}{seat}" if match_info.has_teams else str(match_info.id)


def parse_seat_address(address: str) -> tuple[int, int | None]:
    """Return the match id in `address`, and the seat or None."""
    match_id, _, seat = address.partition(_SEAT_SEPARATOR)
    return int(match_id), int(seat) if seat else None


def list_own_orders_buttons(player_view: PlayerView, user_id: int) -> list[Button]:
    """Return a button for the decision of `user_id`'s own seat, or [] if it has none."""
    own_view = player_view.get_teammate_view(player_view.match_info.find_seat(user_id))
    button = Button("My own orders", build_custom_id("orders", format_seat_address(own_view)))
    return [button] if own_view.view.decision else []


def create_team_button(match_info: MatchInfo) -> Button:
    return Button("Team", build_custom_id("team", match_info.id))


def create_match_button_rows(match_infos: Sequence[MatchInfo]) -> list[Row]:
    """Return up to four rows of buttons, one for the decision in each of `match_infos`."""
    buttons = [
        create_decision_button(match_info, f"Match {match_info.id}")
        for match_info in match_infos[:20]
    ]
    return [buttons[start : start + 5] for start in range(0, len(buttons), 5)]
