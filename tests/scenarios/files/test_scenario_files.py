import re
import tomllib

import pytest
import tomli_w

from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from scenarios.files.library import (
    load_built_in_scenarios,
    load_built_in_sheets,
    read_built_in_text,
    read_scenario,
)
from scenarios.files.uploads import KnownFiles
from scenarios.files.writer import write_scenario
from scenarios.model.state import DecisionKind
from tests.scenarios.match_driver import MatchDriver
from tests.test_manual import read_page

PAGE = read_page("scenario-files.md")
EXAMPLE = "\n".join(re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL))
SHEET = re.search(r'sheet = "(.*?)"', EXAMPLE)[1]


def test_the_documented_scenario_can_be_played():
    driver = MatchDriver(read_scenario(f"\ufeff{EXAMPLE}")).play_until(DecisionKind.MOVE).end_turn()
    assert (driver.state.turn, driver.state.result) == (2, None)


def test_the_documented_sheet_can_be_read():
    reference = read_page("scenario-reference.md")
    sheet = read_sheet(re.search(r"```sheet\n(.*?)```", reference, re.DOTALL)[1])
    assert [tile.floor for tile in sheet.rows[1]] == [0, -1, -1, 2]


def test_the_built_in_sheets_are_at_least_four_of_16_by_17():
    sizes = [(sheet.width, sheet.height) for sheet in load_built_in_sheets().values()]
    assert len(sizes) >= 4
    assert set(sizes) == {(16, 17)}


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("format = 1", "format = 2", "format:"),
        ("format = 1", "format =", "not valid TOML"),
        ('name = "Breakout"', "", "name: this is missing"),
        ('name = "Breakout"', 'name = "Breakout"\ncolour = "red"', "colour:"),
        (f'"{SHEET}"', '"moon"', "board.0.sheet:"),
        ('letter = "E"', 'letter = "W"', "board:"),
        ('tag = "P"', 'tag = "C"', "sides:"),
        ("bid_for = true", "", "sides: exactly one"),
        ("bid_for = true", "bid_for = true\nforce = { tons = 100 }", "sides.1.force.tons:"),
        ("gunnery = 3", "gunnery = 9", "sides.1.gunnery:"),
        ('["Mule", ', '["Donkey", ', "sides.0.force.designs: there is no design 'Donkey'"),
        ('["Mule", ', '["Mule", "Mule", ', "sides.0.force: list each design once"),
        ("fewest = 2", "fewest = 5", "sides.0.force: fewest is 5"),
        ("fewest = 2", "fewest = 3, repeats = false", "sides.0.force.designs: too few"),
        ("tons = 120", "tons = 39", "sides.0.force.tons: the lightest legal force weighs 40"),
        ('hex = "W0209"', 'hex = "W0299"', "sides.0.zone.hex: There is no such hex"),
        ('hex = "W0209"', 'hex = "0209"', "sides.0.zone.hex: Which sheet"),
        ("within = 2", "within = 0", "sides.0.zone: it has no room for 2"),
        ('kind = "edge"', 'kind = "corner"', "sides.1.zone.kind:"),
        ('side = "Couriers"', 'side = "Nobody"', "special.0: 'Nobody' is not a side"),
        ("clouds = 2", "clouds = 0", "special.0.clouds:"),
        ('winner = "Pickets"', 'winner = "Nobody"', "victory.1: 'Nobody' is not a side"),
        ('counting = "intact"', 'counting = "happy"', "victory.0.counting:"),
        (
            "gunnery = 3",
            "gunery = 3",
            "sides.1.gunery: there is no such field here. Did you mean gunnery?",
        ),
        (
            "within = 2",
            "witin = 2",
            "sides.0.zone.witin: there is no such field here. Did you mean within?",
        ),
        ('"smoke"', '"smok"', "special.0.kind: there is no 'smok'. Did you mean smoke?"),
        ("Locust LCT-1V", "Locust", "no design 'Locust'. Did you mean Locust LCT-1V?"),
        (
            '"old-forest"',
            '"old forrest"',
            "board.1.sheet: there is no map 'old forrest'. Did you mean old-forest?",
        ),
        (
            '["AC/5"]',
            '["Medium Lazer"]',
            "gear.RA: 'Medium Lazer' is not Introductory equipment. Did you mean Medium Laser?",
        ),
        ("clouds = 2", "clouds = 2.5", "special.0.clouds: it must be a whole number"),
        ("clouds = 2", "clouds = = 2", "That line is: clouds = = 2"),
        ('name = "Pickets"', 'name = "***"', "sides.1.name: it needs a letter or a digit"),
        ('name = "Pickets"', 'name = "COURIERS"', "sides: each needs a name"),
        ('"old-forest"', '"old-forest", row = 3', "board: no sheet has row = 2"),
        ("[designs.Mule]", '[designs."MULE!"]\n[designs.Mule]', "two designs have that name"),
        ("walk = 5", "walk = 50", "designs.Mule: Walk 50"),
        ("walk = 5", 'walk = "far"', "designs.Mule: walk:"),
        ("[designs.Mule]", '[designs."Atlas AS7-D"]', "designs.Atlas AS7-D: a Standard Design"),
    ],
)
def test_a_faulty_file_is_refused_by_the_name_of_the_field(old, new, named):
    with pytest.raises(InvalidDataError, match=re.escape(named)):
        read_scenario(EXAMPLE.replace(old, new, 1))


def test_the_documented_error_messages_match_the_actual_ones():
    for old, new in (("gunnery = 3", "gunery = 3"), ("at_least = 20", "at_least = 40")):
        with pytest.raises(InvalidDataError) as error:
            read_scenario(EXAMPLE.replace(old, new))
        assert f"\n{error.value}\n" in PAGE


def convert_to_uppercase(text):
    """Return `text` in uppercase, except for the names and summary that it defines."""
    preserved_pattern = r"(?m)^(?:name|summary) = (.*)|^\[designs\.(.*)\]"
    return re.sub(
        rf"{preserved_pattern}|.",
        lambda match: match[0] if match.lastindex else match[0].upper(),
        text,
    )


@pytest.mark.parametrize(
    "retyped",
    [
        convert_to_uppercase,
        lambda text: f"```toml\n{text}```".replace("format = 1", 'format = "1"'),
        lambda text: text.replace("[[sides]]", "[[Sides]]", 1).replace("bid_for", "Bid-For"),
        lambda text: re.sub('"(.*?)"', r"“\1”", text),
        lambda text: re.sub('"(.*?)"', lambda match: f'" {match[1].replace(" ", "  ")}\t"', text),
        lambda text: text.replace(" = ", "\xa0=\u3000").replace("\n", " \u200b\n\t"),
        lambda text: text.replace("W0209", "west 2 9").replace(
            "fen-crossing", "Fen Crossing.board"
        ),
    ],
)
@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r"), ("utf-16", "\r\n")])
def test_a_file_reads_the_same_however_it_was_typed_and_saved(retyped, encoding, newline):
    data = retyped(EXAMPLE).replace("\n", newline).encode(encoding)
    assert KnownFiles({}, {}).load_scenario(data) == read_scenario(EXAMPLE)


def test_names_that_are_printed_as_they_are_cannot_format_link_or_mention():
    text = EXAMPLE.replace("Couriers", "**@everyone**").replace("Breakout", "[Go](http://a.b)")
    text = text.replace('"Mule"', '"<@1>_Mule"').replace(".Mule]", '."<@1>_Mule"]')
    scenario = read_scenario(text).scenario
    assert (scenario.name, scenario.victory[0].winner) == ("Go (http a.b)", "everyone")
    assert list(scenario.designs) == ["1 Mule"] and "1 Mule" in scenario.sides[0].force.designs


@pytest.mark.parametrize(
    "text", [EXAMPLE, *map(read_built_in_text, load_built_in_scenarios())], ids=len
)
def test_a_scenario_that_is_written_out_reads_back_the_same(text):
    config = read_scenario(text)
    assert read_scenario(write_scenario(config.scenario)) == config


def test_no_value_in_any_field_does_worse_than_be_refused():
    def iter_entries(table):
        for key, value in table.items() if isinstance(table, dict) else enumerate(table):
            yield table, key
            if isinstance(value, dict | list):
                yield from iter_entries(value)

    data, rejected_count = tomllib.loads(EXAMPLE), 0
    for table, key in list(iter_entries(data)):
        original_value = table[key]
        for table[key] in ("", 10**18, [[1]], {"kind": [], "near": 1}):
            try:
                read_scenario(tomli_w.dumps(data))
            except InvalidDataError:
                rejected_count += 1
        table[key] = original_value
    assert rejected_count > 300
