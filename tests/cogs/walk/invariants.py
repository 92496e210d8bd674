"""What must hold after any step of a random walk, and at its end."""

import gzip
import json

from bot.records.audit import audit_record
from readmodels.erased_players import ALIAS_IDS
from tests.bot.harness import execute_sql
from tests.cogs.prompt_checks import check_live_prompt
from tests.cogs.server import list_components


class Invariants:
    def __init__(self, server, users, error_log):
        self.server, self.error_log = server, error_log
        self.users_by_id = {user.id: user for user in users}
        self._checked_positions = set()

    def list_match_threads(self):
        thread_ids = {id_ for (id_,) in self._run_query("SELECT thread_id FROM matches")}
        return [thread for thread in self.server.channel.threads if thread.id in thread_ids]

    def _run_query(self, sql):
        return execute_sql(self.server.bot.db.path, sql)

    async def load_match(self, thread):
        repository = self.server.bot.match_repository
        return await repository.load_player_view(
            await repository.find_match_id_by_thread(thread.id), None
        )

    async def check_step(self):
        assert self.error_log.pop_errors() == []
        assert self._run_query("SELECT kind FROM posts") == [], "a post is stuck in the outbox"
        for thread in self.list_match_threads():
            await self._check_someone_can_act(thread)
            await check_live_prompt(self.server, thread)
        assert self.error_log.pop_errors() == []

    async def _check_someone_can_act(self, thread):
        player_view = await self.load_match(thread)
        view, match_info = player_view.view, player_view.match_info
        assert bool(view.pending_decisions) != match_info.is_over
        for decision in view.pending_decisions:
            user_id = match_info.seats[decision.seat].user_id
            assert user_id, "the computer has not answered"
            position = thread.id, decision.id, user_id
            if user_id in ALIAS_IDS:
                # Only a rewind can seat a removed player again. It posts instructions for the
                # organizer.
                posts = self.server.spectator.list_posts(thread)
                assert any("can give no orders" in post for post in posts), "a removed player"
            elif position not in self._checked_positions:
                self._checked_positions.add(position)
                panel = await self.users_by_id[user_id].run_command("orders", thread)
                assert not panel.is_refused, panel
                assert list_components(panel.message), panel

    async def end_match(self, thread):
        """Have each user who can concede the match in `thread` do so. Return whether it is over."""
        for seat in (await self.load_match(thread)).match_info.seats:
            user = self.users_by_id.get(seat.user_id)
            if (
                user
                and not seat.has_left
                and not (await self.load_match(thread)).match_info.is_over
            ):
                question = await user.run_command("concede", thread)
                if question.is_refused:
                    assert "captain" in question, question
                else:
                    assert not (reply := await question.click_button("Yes")).is_refused, reply
        match_info = (await self.load_match(thread)).match_info
        if not match_info.is_over:
            present = [seat.user_id for seat in match_info.seats if not seat.has_left]
            assert any(user_id in ALIAS_IDS for user_id in present), "nobody could concede"
        return match_info.is_over

    async def check_record(self, thread):
        """End the match if possible, and audit its record. A finished match must replay fully."""
        is_over = await self.end_match(thread)
        (file,) = (await self.server.spectator.run_command("record", thread)).message.attachments
        data = await file.read()
        record = json.loads(gzip.decompress(data) if file.filename.endswith(".gz") else data)
        assert audit_record(record).is_fully_replayed == is_over
