"""Concession and succession rules for computer seats, which the engine cannot identify."""

from readmodels.match_info import MatchInfo
from scenarios.model.orders import Concede, ConcedeForCaptain


def _has_computer_captain(match_info: MatchInfo, seat: int) -> bool:
    return not match_info.seats[match_info.list_member_seats(match_info.teams[seat])[0]].user_id


def create_concession(match_info: MatchInfo, seat: int | None) -> Concede:
    """Return the concession order for `seat`.

    The computer never concedes, so the first human in a team that it captains may do so.
    """
    if seat is None or not _has_computer_captain(match_info, seat):
        return Concede()
    return (
        ConcedeForCaptain()
        if match_info.list_human_seats(match_info.teams[seat])[0] == seat
        else Concede()
    )


def list_heirs(match_info: MatchInfo, seat: int) -> list[int]:
    """Return the seats that may take over from `seat`.

    These are its human teammates, or else a computer captain that has a human opponent.
    """
    team = match_info.teams[seat]
    if human_seats := match_info.list_human_teammates(seat):
        return human_seats
    computer_continues = _has_computer_captain(match_info, seat) and match_info.list_human_seats(
        1 - team
    )
    return match_info.list_member_seats(team)[:1] if computer_continues else []
