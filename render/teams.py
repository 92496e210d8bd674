"""Format which player in a team commands each 'Mech."""

from readmodels.match_info import PlayerView
from rules.formatting import format_list


def format_roster(player_view: PlayerView, team: int) -> list[str]:
    match_info, view, lines = player_view.match_info, player_view.view, []
    for member_index, seat_index in enumerate(match_info.list_member_seats(team)):
        seat, mechs = (
            match_info.seats[seat_index],
            (*view.battlefield.survivors, *view.state.waiting),
        )
        mech_names = [str(mech) for mech in mechs if view.seating.get_commander(mech) == seat_index]
        notes = ["captain"] * (not member_index) + ["late"] * seat.overdue
        if seat.proxy_seat is not None:
            notes.append(f"{match_info.seats[seat.proxy_seat].name} stands in")
        notes_text = f" ({', '.join(notes)})" if notes else ""
        lines.append(f"**{seat.name}**{notes_text}: " + (format_list(mech_names) or "no 'Mechs"))
    return lines
