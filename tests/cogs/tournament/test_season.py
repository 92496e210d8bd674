"""Nine players, three Swiss rounds and both scenarios, from the sign-up to the champion."""

import pytest
from pytest import approx

from rules.board import Terrain
from tests.cogs.playing import (
    PlayStyle,
    confirm_if_asked,
    find_nearest_enemy_hex,
    submit_by_command,
    submit_by_components,
)
from tests.cogs.test_uploads import RIDGE_MAP
from tests.cogs.tournaments import (
    announce_round,
    concede_match,
    create_tournament,
    fetch_standings,
    find_channel_post,
    get_threads_by_pair,
)
from tests.rules.files.samples import MTF

pytestmark = pytest.mark.slow

NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivy"]
CUSTOM = "Bûcheron BCH-1"


class SeasonModel:
    """Computes the expected standings independently, for comparison with the bot's."""

    def __init__(self, server, users):
        self.server, self.users = server, users
        self.points = dict.fromkeys(users, 0.0)
        self.scores_by_opponent = {name: {} for name in users}  # name -> opponent -> points
        self.byes = []

    async def open_round(self, label, scenario, player_names):
        await announce_round(self.server, scenario=scenario)
        pairs = {
            tuple(sorted(pair)): thread
            for pair, thread in get_threads_by_pair(self.server, label).items()
        }
        paired = [name for pair in pairs for name in pair]
        unpaired_names = [name for name in player_names if name not in paired]
        assert sorted(paired + unpaired_names) == sorted(player_names)
        assert len(unpaired_names) == len(player_names) % 2
        assert not [pair for pair in pairs if pair[1] in self.scores_by_opponent[pair[0]]]
        for name in unpaired_names:
            assert name not in self.byes
            assert self.points[name] == min(
                self.points[player] for player in player_names if player not in self.byes
            )
            assert f"<@{self.users[name].id}>" in find_channel_post(
                self.server, f"Pairings for {label}"
            )
            self.byes.append(name)
            self.points[name] += 1
        return sorted(pairs.items())

    def record_result(self, first, second, points=1.0):
        for name, opponent, score in ((first, second, points), (second, first, 1 - points)):
            self.points[name] += score
            self.scores_by_opponent[name][opponent] = score

    async def concede_matches(self, pairs):
        for (winner, loser), thread in pairs:
            await concede_match(self.users[loser], thread)
            self.record_result(winner, loser)

    def compute_standings(self):
        """Return each player's rank, points, and total and average opponents' points, by name."""
        opponent_points = {
            name: sum(map(self.points.get, scores_by_opponent))
            for name, scores_by_opponent in self.scores_by_opponent.items()
        }
        sort_keys = {
            name: (self.points[name], opponent_points[name] / max(1, len(scores_by_opponent)))
            for name, scores_by_opponent in self.scores_by_opponent.items()
        }
        tie_break_keys = {
            name: (
                *sort_keys[name],
                sum(
                    2 * score - 1
                    for rival, score in scores_by_opponent.items()
                    if sort_keys[rival] == sort_keys[name]
                ),
            )
            for name, scores_by_opponent in self.scores_by_opponent.items()
        }
        ranks = {
            name: 1 + sum(tie_break_keys[other_name] > tie_break_keys[name] for other_name in NAMES)
            for name in NAMES
        }
        return {
            name: (ranks[name], points, opponent_points[name], approx(average, abs=1e-4))
            for name, (points, average) in sort_keys.items()
        }

    async def check_standings(self):
        rows = await fetch_standings(self.server)
        columns = ("place", "points", "opponents_points", "opponents_average")
        assert {
            name: tuple(float(rows[name][column]) for column in columns) for name in rows
        } == self.compute_standings()


async def play_bidding(thread, bidder, opponent, tons):
    for user in (bidder, opponent):
        await user.run_command("ready", thread)
    if (await opponent.load_view(thread)).decision:
        await confirm_if_asked(await opponent.run_command("bid", thread, tons=str(tons + 50)))
    await confirm_if_asked(await bidder.run_command("bid", thread, tons=str(tons)))
    await confirm_if_asked(await opponent.run_command("dropout", thread))


async def test_a_season(server):
    organizer, channel = server.organizer, server.channel
    users = {name: await server.add_member(name) for name in NAMES}
    season = SeasonModel(server, users)
    await create_tournament(server, *users.values(), rounds=3)
    for name in ("Ada", "Bo"):  # one of them may have the bye
        assert "✅" in await users[name].run_command(
            "reserves add", channel, file=("b.mtf", MTF.encode())
        )

    # Round 1. A single custom design attacks the Beast, which wins on turn 1 by play.
    played, reported, *rest = await season.open_round("Round 1", "shiny-beast", NAMES)
    attacker, beast = (users[name] for name in played[0])
    server.active_thread = played[1]
    assert any(CUSTOM in post for post in beast.list_posts()[:-1])
    await play_bidding(server.thread, attacker, beast, 70)
    styles = {
        attacker: (submit_by_command, PlayStyle([CUSTOM], find_nearest_enemy_hex)),
        beast: (submit_by_components, PlayStyle()),
    }
    while awaited := (await beast.load_view()).pending_decisions:
        user = attacker if (await attacker.load_view()).seat == awaited[0].seat else beast
        await styles[user][0](user, styles[user][1])
    assert "A1 Bûcheron" in beast.get_last_post()
    assert f"**Victory** for <@{beast.id}>" in beast.get_last_post()
    season.record_result(beast.name, attacker.name)
    (winner, loser), thread = reported
    await users[loser].run_command("report", thread, winner=winner, side="Attackers", bid="150")
    await users[winner].get_last_post(thread).click_button("Confirm")
    season.record_result(winner, loser)
    await season.concede_matches(rest)
    assert "after round 1 of 3" in server.spectator.get_last_post(channel)
    await season.check_standings()

    # Round 2, on an uploaded map. One match is decided, and one player withdraws from theirs.
    await organizer.run_command("scenario upload", channel, file=RIDGE_MAP)
    ridge = {"map": "Long Ridge", "east": "Long Ridge", "name": "Ridge run"}
    assert "✅" in await organizer.run_command(
        "scenario remap", channel, scenario="spread-out", **ridge
    )
    await server.advance_hours(14 * 24)
    decided, abandoned, *rest = await season.open_round("Round 2", "Ridge run", NAMES)
    board = (await organizer.load_view(decided[1])).board
    assert [tile.terrain for tile in board.tiles.values()].count(Terrain.LIGHT_WOODS) == 2
    await organizer.run_command("repair decide", decided[1], result="draw", reason="Both were away")
    season.record_result(*decided[0], points=0.5)
    stayer, leaver = abandoned[0]
    await (
        await find_channel_post(server, "Sign up to play", users[leaver]).click_button("Withdraw")
    ).click_button("Yes")
    season.record_result(stayer, leaver)
    await server.restart_bot()
    await season.concede_matches(rest)
    await season.check_standings()

    # Round 3. The last result is entered wrongly, and corrected once a champion has been named.
    await server.advance_hours(14 * 24)
    staying = [name for name in NAMES if name != leaver]
    *rest, ((winner, loser), thread) = await season.open_round("Round 3", "spread-out", staying)
    await season.concede_matches(rest)
    assert "🏆" not in server.spectator.get_last_post(channel)
    await concede_match(users[winner], thread)
    assert "🏆" in server.spectator.get_last_post(channel)
    await organizer.run_command(
        "repair correct", thread, result=winner, reason="The wrong one conceded"
    )
    season.record_result(winner, loser)
    await season.check_standings()
    best_rank = min(season.compute_standings()[player][0] for player in staying)
    champions = [
        name for name in NAMES if f"<@{users[name].id}>" in server.spectator.get_last_post(channel)
    ]
    assert champions == [
        player for player in staying if season.compute_standings()[player][0] == best_rank
    ]
    assert len(season.byes) == 2
    assert (await fetch_standings(server))[leaver]["status"] == "withdrawn"
