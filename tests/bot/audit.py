"""Invariants that must hold after any number of kills, checked independently of the dispatcher."""

import shutil
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from db.outbox import PostKind
from render.reporting.reports import format_report
from scenarios.engine import match_engine
from scenarios.serialization import storage
from tests.bot.harness import execute_sql

# A trigger copies each outbox row in the transaction that inserts it. The bot never reads the copy.
AUDIT_TRIGGER_SQL = (
    """CREATE TABLE witness
        (address, direct, nonce, kind, edit, match_id, number, since, step, start, stop)""",
    """CREATE TRIGGER witness AFTER INSERT ON posts BEGIN INSERT INTO witness VALUES (
        new.address, new.direct, new.nonce, new.kind, json_extract(new.details, '$.edit'),
        new.match_id, new.number, json_extract(new.details, '$.since'),
        json_extract(new.details, '$.step'), json_extract(new.details, '$.span[0]'),
        json_extract(new.details, '$.span[1]')
    ); END""",
)
ORDERS_SQL = 'SELECT match_id, number, seat, "order", events FROM orders ORDER BY match_id, number'


def copy_database(path, directory):
    """Copy the database at `path` and its WAL to `directory`, and return the copy's path.

    Opening the original would run recovery, which the next bot process must do itself.
    """
    shutil.rmtree(directory, ignore_errors=True)
    directory.mkdir()
    for part in (path, path.with_name(f"{path.name}-wal")):
        if part.exists():
            shutil.copy(part, directory)
    return directory / path.name


@dataclass
class CrashAudit:
    discord_state: object
    confirmed_ids: set = field(default_factory=set)  # ids of successful interactions
    orders: set = field(default_factory=set)  # every stored order seen so far, with its dice

    def iter_storage_errors(self, path):
        """Yield a message for each inconsistency in the database at `path`."""
        if execute_sql(path, "PRAGMA integrity_check") != [("ok",)]:
            yield "The database is damaged."
        if execute_sql(path, "PRAGMA foreign_key_check"):
            yield "A row refers to one that is missing."
        if execute_sql(path, "SELECT count(*) FROM orders") != execute_sql(
            path, "SELECT sum(latest + 1) FROM matches"
        ):
            yield "An order is half stored."
        stored_ids = {
            interaction_id
            for (interaction_id,) in execute_sql(path, "SELECT interaction_id FROM orders")
        }
        for lost_id in self.confirmed_ids - stored_ids:
            yield f"The order of interaction {lost_id} is lost."
        orders = set(execute_sql(path, ORDERS_SQL))
        for match_id, number, *_ in self.orders - orders:
            yield f"Order {number} of match {match_id} has changed."
        self.orders |= orders

    async def iter_replay_errors(self, harness):
        """Replay each match from its seed, and yield a message for each difference."""
        orders = defaultdict(list)
        for match_id, *order in harness.execute_sql(ORDERS_SQL):
            orders[match_id].append(order)
        for match_id, (_, *later_orders) in orders.items():
            async with harness.referee.lock_match(match_id) as locked_match:
                match = match_engine.create_match(
                    locked_match.match.config, locked_match.match.private_state.seed
                )
            for number, seat, order, events in later_orders:
                outcome = match_engine.apply_order(match, seat, storage.load_order(order))
                match = outcome.match
                if storage.dump_events(outcome.events) != events:
                    yield f"Order {number} of match {match_id} has other dice than its seed gives."
            if match != locked_match.match:
                yield f"Match {match_id} is not where its orders lead."

    async def iter_delivery_errors(self, harness):
        """Yield a message for each channel that did not receive exactly its enqueued posts, in
        order.
        """
        expected_nonces, edit_counts = defaultdict(list), Counter()
        sent_nonces = {
            message.nonce
            for channel in self.discord_state.channels.values()
            for message in channel.messages
        }
        for destination_id, direct, nonce, kind, edit, *report_fields in harness.execute_sql(
            "SELECT * FROM witness"
        ):
            if edit and nonce not in sent_nonces:  # a failed edit is sent as a new post
                # A refresh of a prompt that is already up to date makes no request.
                edit_counts[destination_id] += kind != PostKind.PROMPT_REFRESH
            elif kind != PostKind.REPORT or await _has_report_content(harness, *report_fields):
                expected_nonces[
                    self.discord_state.dm(destination_id).id if direct else destination_id
                ].append(nonce)
        for channel, count in edit_counts.items():
            if count > sum(
                len(message.edit_times)
                for message in self.discord_state.ensure_channel(channel).messages
            ):
                yield f"{channel} missed an edit."
        for channel in expected_nonces.keys() | self.discord_state.channels.keys():
            actual_nonces = [
                message.nonce
                for message in self.discord_state.ensure_channel(channel).messages
                if not message.is_reply
            ]
            if missing := set(expected_nonces[channel]) - set(actual_nonces):
                yield f"{channel} never got {missing}."
            elif len(actual_nonces) > len(expected_nonces[channel]):
                yield (
                    f"{channel} got {len(actual_nonces) - len(expected_nonces[channel])} too many."
                )
            elif actual_nonces != expected_nonces[channel]:
                yield f"{channel} got its posts out of order."
        # An order that passes control to the computer is reported with the computer's reply.
        unreported_sql = """SELECT match_id, number FROM orders WHERE interaction_id AND step
            AND match_id NOT IN (SELECT match_id FROM players WHERE user_id IS NULL)
            EXCEPT SELECT match_id, number FROM witness"""
        for match_id, number in harness.execute_sql(unreported_sql):
            yield f"Order {number} of match {match_id} owed no post."


async def _has_report_content(harness, match_id, _, since, step, start, stop):
    events = (await harness.repository.load_step_events(match_id, step))[
        start if since == step else 0 : stop
    ]
    return bool(format_report(await harness.repository.load_player_view(match_id, None), events))
