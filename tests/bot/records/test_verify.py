"""`batchall verify`, on the records of a match that was played through the real bot."""

import asyncio
import codecs
import gzip
import json
import re
import tracemalloc
from types import SimpleNamespace

import pytest

from bot.cli.main import main
from bot.records.audit import audit_record
from bot.records.commitments import RecordMismatchError
from bot.records.reading import parse_record_json
from bot.records.schema import assign_chain_hashes
from rules.errors import InvalidDataError
from tests.bot.records.sample_match import SEED, play_sample_match, read_attachment
from tests.cogs.server import open_server
from tests.cogs.small_board import create_small_board_scenarios


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    async def play_match():
        async with open_server(tmp_path_factory.mktemp("match") / "a.db", SEED) as server:
            live, summary = await play_sample_match(server)
            hashes = await summary.click_button("Hashes and proofs")
            return SimpleNamespace(
                live=live.decode(),
                text=(await read_attachment(summary)).decode(),
                again=(
                    await read_attachment(
                        await server.bob.run_command("record", server.bob.dm, match=1)
                    )
                ),
                digests=re.findall(r"(?:digest is|names:) `(\w+)`", hashes.text),
                thread="\n".join(post.text for post in (*server.spectator.list_posts(), hashes)),
            )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bot.content.catalogue.load_built_in_scenarios", create_small_board_scenarios)
        return asyncio.run(play_match())


@pytest.fixture
def record(match):
    return json.loads(match.text)


@pytest.fixture
def verify(tmp_path, capsys):
    def run_verify(content, *arguments):
        if isinstance(content, dict):
            content = json.dumps(content)
        (path := tmp_path / "r.json").write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        return main(["verify", str(path), *arguments]), capsys.readouterr().out

    return run_verify


def find_first_event(record, kind):
    """Return the first order entry in `record` with an event of type `kind`, and that event."""
    pairs = ((entry, event) for entry in record["orders"] for event in entry["events"])
    return next((entry, event) for entry, event in pairs if event["type"] == kind)


def test_an_honest_record_passes_and_all_that_it_prints_is_in_the_thread(match, verify):
    code, out = verify(match.text, "--digest", f"`{match.digests[0].upper()}`")
    assert code == 0
    assert "the very record whose digest was posted" in out
    assert "the events of 26 orders, by playing them again" in out
    assert "Not checked" not in out
    printed = re.findall(r"[0-9a-f]{64}|\d{19}", out)
    # Two digests, the seed and its hash, two entropy values and seven commitments.
    assert len(set(printed)) == 13
    assert [line for line in printed if line not in match.thread] == []
    assert match.again.decode() == match.text


def test_a_live_record_holds_no_secret_and_lists_its_unverifiable_parts(match, verify):
    code, out = verify(match.live)
    assert code == 3
    assert "Still being played" in out
    assert "NOT PROVEN" in out
    assert "their seed is shown at the end" in out
    assert "3 secrets still sealed" in out
    orders = json.loads(match.live)["orders"]
    assert SEED not in match.live
    assert {order["order"] for order in orders} == {None}
    # The floor and the queue leave no gap in the numbering, and the undo refers to a public number.
    (undo,) = [order for order in orders if order["restores"] is not None]
    assert orders[undo["restores"] - 1]["events"][-1]["type"] == "SecretSealed"
    assert undo["restores"] == undo["number"] - 2

    live = json.loads(match.live)
    find_first_event(live, "SecretOpened")[1]["secret"]["text"] += " "
    assign_chain_hashes(live)
    assert "opens a secret that fits no hash" in verify(live)[1]


def iter_leaves(value, path=()):
    if value and isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from iter_leaves(value[key], (*path, key))
    else:
        yield path, value


def set_at_path(record, path, value):
    for key in path[:-1]:
        record = record[key]
    record[path[-1]] = value


def change_value(value):
    if isinstance(value, bool):
        return not value
    return value + {int: 1, str: "x"}[type(value)] if isinstance(value, int | str) else 1


def test_a_change_to_any_leaf_is_detected_and_located(record):
    section_names = {"players": "names", "match": "result", "designs": "design"}
    leaves = [(path, value) for path, value in iter_leaves(record) if path != ("format",)]
    assert len(leaves) > 1500
    for path, value in leaves:
        set_at_path(record, path, change_value(value))
        with pytest.raises(RecordMismatchError) as caught:
            audit_record(record)
        set_at_path(record, path, value)
        location = str(caught.value).partition(": ")[0]
        if path[0] == "orders":
            assert location.split()[:2] == ["order", str(path[1] + 1)], path
        else:
            assert section_names.get(path[0], path[0]) in location or path[0] in location, path


def test_a_change_to_any_kind_of_event_is_found_even_if_it_is_hashed_afresh(record):
    kinds = {}
    for path, value in iter_leaves(record):
        if path[0] == "orders" and path[2] == "events" and len(path) > 3:
            kind = record["orders"][path[1]]["events"][path[3]]["type"]
            kinds.setdefault(
                (kind, *(key for key in path[4:] if isinstance(key, str))), (path, value)
            )
    del kinds["Rewound", "both"]  # an undo has no order, so this field is its input
    assert len(kinds) > 80
    for path, value in kinds.values():
        set_at_path(record, path, change_value(value))
        assign_chain_hashes(record)
        with pytest.raises(RecordMismatchError):
            audit_record(record)
        set_at_path(record, path, value)


def _create_event_forger(kind, *path):
    def apply_forgery(record):
        entry, event = find_first_event(record, kind)
        set_at_path(event, path, change_value(dict(iter_leaves(event))[path]))
        return entry["number"]

    return apply_forgery


def _change_die(record):
    entry, event = find_first_event(record, "DiceRolled")
    event["dice"][0][1] = 3 - event["dice"][0][1]
    return entry["number"]


def _repeat_dice_after_undo(record):
    undo = next(order["number"] for order in record["orders"] if order["restores"])
    entry, event = find_first_event({"orders": record["orders"][undo:]}, "DiceRolled")
    event["first"] = record["orders"][undo - 2]["events"][-1]["first"]
    return entry["number"]


def _change_bid(record):
    entry, _ = find_first_event(record, "BidPlaced")
    entry["order"]["tons"] = 100
    return entry["number"]


def _create_sequence_forger(edit):
    def apply_forgery(record):
        number = find_first_event(record, "Moved")[0]["number"]
        edit(record["orders"], number - 1)
        for count, entry in enumerate(record["orders"], 1):
            entry["number"] = count

    return apply_forgery


def _swap_winner(record):
    for result in (record["match"]["result"], find_first_event(record, "MatchEnded")[1]["result"]):
        result["winner"] = 1 - result["winner"]
    return len(record["orders"])


FORGERIES = {
    "to-hit roll": (
        _create_event_forger("WeaponFired", "check", "roll"),
        "the order and the dice give",
    ),
    "damage": (_create_event_forger("Damaged", "armor"), "Its Damaged has armor"),
    "die": (_change_die, "but the seed gives"),
    "reused dice": (_repeat_dice_after_undo, "Its dice are numbered from"),
    "seed": (_create_event_forger("MatchEnded", "seed"), "does not fit the hash that was posted"),
    "secret": (_create_event_forger("SecretOpened", "secret", "text"), "fits no hash"),
    "order": (_change_bid, "Its BidPlaced has tons 95"),
    "dropped": (_create_sequence_forger(lambda orders, index: orders.pop(index)), "at order"),
    "added": (
        _create_sequence_forger(lambda orders, index: orders.insert(index, dict(orders[index]))),
        "at order",
    ),
    "moved": (
        _create_sequence_forger(lambda orders, index: orders.insert(index - 2, orders.pop(index))),
        "at order",
    ),
    "winner": (_swap_winner, "Its MatchEnded has result"),
    "heading": (lambda record: record["match"]["result"].update(winner=None), "at the result"),
    "design": (lambda record: record["designs"][0].update(heat_sinks=20), "HeatSettled"),
    "board": (
        lambda record: set_at_path(record["board"], (*W0202, "terrain"), "heavy woods"),
        "WeaponFired",
    ),
}
W0202 = ("sheets", 0, 1, "rows", 1, 1)


@pytest.mark.parametrize("case_name", FORGERIES)
def test_a_forgery_fails_with_its_old_hashes_and_with_new_ones(record, verify, case_name):
    forge, reason = FORGERIES[case_name]
    number = forge(record)
    code, out = verify(record)
    assert code == 1
    assert "ALTERED" in out
    assert "does not fit its hash" in out
    assign_chain_hashes(record)
    code, out = verify(record)
    assert code == 1
    assert reason in out
    assert number is None or f"ALTERED at order {number} (" in out


def test_only_the_posted_digest_detects_a_rehashed_name(match, record, verify):
    record["players"]["names"][0] = "Eve\x1b[2J"
    assert "ALTERED at the players' names" in verify(record)[1]
    assign_chain_hashes(record)
    code, out = verify(record)
    assert code == 0
    assert "Eve?[2J v Bob" in out
    assert match.digests[0] not in out
    assert verify(record, "--digest", match.digests[0])[0] == 1
    assert "leaves the names out" in verify(record, "--digest", match.digests[1])[1]


def test_a_digest_that_leaves_names_out_gives_no_name_as_the_winner(match, record, verify):
    record["players"]["names"].reverse()
    assign_chain_hashes(record)
    code, out = verify(record, "--digest", match.digests[1])
    assert code == 0
    assert re.search("Won by the (first|second) player", out)
    assert "Alice" not in out
    assert "Bob" not in out


@pytest.mark.parametrize("claim", ["made up", "0123456789ab", "3f0be1b75fc0", "1", "99", "", None])
@pytest.mark.parametrize("orders", [slice(1), slice(9, 10), slice(-1, None), slice(None)], ids=str)
def test_a_forged_result_never_passes_whatever_edition_it_claims(record, verify, claim, orders):
    _swap_winner(record)
    for entry in record["orders"][orders]:
        entry["rules"] = claim
    assign_chain_hashes(record)
    code, out = verify(record, "--digest", record["players"]["hash"])
    assert code in (1, 3)
    assert "Won by" not in out
    assert "nothing was found" not in out


def test_an_unknown_edition_has_a_verdict_of_its_own(record, verify):
    record["orders"][-1]["rules"] = "99"
    assign_chain_hashes(record)
    code, out = verify(record)
    assert code == 3
    assert "NOT PROVEN" in out
    assert 'edition "99"' in out
    assert "ALTERED" not in out
    assert "the events of 25 orders" in out
    assert "every die, against its seed" in out


def test_one_order_cannot_borrow_an_earlier_editions_answers(record, verify):
    record["orders"][9]["rules"] = "3f0be1b75fc0"
    assign_chain_hashes(record)
    code, out = verify(record)
    assert code == 1
    assert "ALTERED at order 10" in out
    assert "earlier edition" in out


def test_a_finished_record_cut_short_to_look_live_does_not_pass(record, verify):
    record["orders"].pop()
    record["match"]["result"] = None
    find_first_event(record, "Damaged")[1]["armor"] += 1
    assign_chain_hashes(record)
    assert verify(record)[0] == 3


ENGINE_IGNORED_EDITS = {
    "a key in an event": lambda record: find_first_event(record, "Moved")[1].update(
        note="Bob cheated"
    ),
    "a key in an order": lambda record: find_first_event(record, "Moved")[0]["order"].update(
        by="Eve"
    ),
    "a number as text": lambda record: find_first_event(record, "BidPlaced")[1].update(tons="95"),
    "a bid that restores": lambda record: find_first_event(record, "BidPlaced")[0].update(
        restores=1
    ),
    "restoring from the end": lambda record: find_first_event(record, "Rewound")[0].update(
        restores=-2
    ),
}


@pytest.mark.parametrize("case_name", ENGINE_IGNORED_EDITS)
def test_an_edit_that_the_engine_ignores_is_detected(record, verify, case_name):
    ENGINE_IGNORED_EDITS[case_name](record)
    assign_chain_hashes(record)
    code, out = verify(record)
    assert code == 1
    assert "ALTERED at order" in out


@pytest.mark.parametrize(("filler", "count"), [("{}", 10**6), ("{}", 200_000), ("0", 10**6)])
def test_a_small_file_of_very_many_entries_is_refused_in_little_memory(verify, filler, count):
    packed = gzip.compress(f'{{"format":2,"orders":[{",".join([filler] * count)}]}}'.encode())
    tracemalloc.start()
    try:
        code, out = verify(packed)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert code == 1
    assert out.count("\n") == 1
    assert peak < 100e6


ENCODERS = {
    "BOM and CRLF": lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
    "UTF-16": lambda text: text.encode("utf-16"),
    "sorted and indented": lambda text: json.dumps(json.loads(text), indent="\t", sort_keys=True),
    "5 as 5.0": lambda text: json.dumps(json.loads(text, parse_int=float)),
    "gzip": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("case_name", ENCODERS)
def test_a_record_is_the_same_however_it_was_saved(match, verify, case_name):
    assert verify(ENCODERS[case_name](match.text), "--digest", match.digests[0])[0] == 0


CORRUPTIONS = {
    "is empty": lambda text: b"",
    "not a match's record": lambda text: b"\x89PNG\r\n\x1a\n\x00\xff",
    "lacks a `format`": lambda text: '{"name": "Atlas"}',
    "cut short at line": lambda text: text[: len(text) // 2],
    "compressed file is damaged": lambda text: gzip.compress(text.encode())[:-20],
    "too deep": lambda text: '{"a":' * 100_000,
    "too long a number": lambda text: '{"a":' + "9" * 5000 + "}",
    "newer Batchall": lambda text: text.replace('"format": 2', '"format": 3'),
    "format 1, which has no hashes": lambda text: text.replace('"format": 2', '"format": 1'),
    "given twice": lambda text: text.replace('"winner":', '"winner": 5, "winner":'),
    "`note`: there is no such field": lambda text: text.replace("{", '{"note": "Bob cheated",', 1),
}


@pytest.mark.parametrize("expected_text", CORRUPTIONS)
def test_a_broken_file_gets_one_line_that_names_the_cause(match, verify, expected_text):
    code, out = verify(CORRUPTIONS[expected_text](match.text))
    assert code == 1
    assert expected_text in out
    assert out.count("\n") == 1


def test_no_shape_of_record_brings_a_traceback(match, record, tmp_path, capsys):
    entry, rolled = find_first_event(record, "DiceRolled")
    order_path = ("orders", entry["number"] - 1)
    dice = (*order_path, "events", entry["events"].index(rolled))
    paths = [(key,) for key in record] + [(*order_path, key) for key in entry]
    paths += [order_path, dice, (*dice, "type"), (*dice, "dice", 0, 0), ("opening", "terms")]
    for path in paths:
        for value in (None, [], {}, [{}], 2**70, "\ud800"):
            changed = json.loads(match.text)
            set_at_path(changed, path, value)
            if changed != record:
                with pytest.raises((RecordMismatchError, InvalidDataError)):
                    audit_record(parse_record_json(json.dumps(changed)))
    assert main(["verify", str(tmp_path), str(tmp_path / "gone.json")]) == 1
    assert capsys.readouterr().out.count("cannot be checked") == 2
