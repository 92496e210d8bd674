"""The behaviour and validation errors of the mission language."""

import json
import re
import tomllib
from pathlib import Path

import jsonschema
import pytest

from rules.design import Part
from rules.errors import InvalidDataError
from rules.files.sheet import read_sheet
from rules.hexes import Facing, Hex
from rules.moves.points import get_walk_mp
from rules.moves.steps import Move, Step
from scenarios.engine import match_engine
from scenarios.engine.default_orders import create_default_order
from scenarios.files.editor_schema import build_editor_schema
from scenarios.files.library import load_built_in_scenarios, read_built_in_text, read_scenario
from scenarios.missions import victory
from scenarios.model.events import RulesStopped
from scenarios.model.orders import MakeChoice, MoveMech
from scenarios.model.state import DecisionKind, Pick, Ruling

ROOT = Path(__file__).parents[3]
BASE = """
format = 1
name = "Trial"
summary = ""
bid = "none"
board = [{ letter = "A", sheet = "flat" }]
sides = [
  { name = "Reds", tag = "R", zone = "west edge", mechs = [RED] },
  { name = "Blues", tag = "B", zone = "east edge", mechs = [BLUE] },
]
""".replace("RED", '{ design = "Hunchback HBK-4G", hex = "A0103", facing = "N" }').replace(
    "BLUE", '{ design = "Locust LCT-1V", hex = "A0608", facing = "N" }'
)


class MissionDriver:
    def __init__(self, extra_toml):
        sheet = read_sheet("\n".join(["Flat", *[". . . . . ."] * 8]))
        self.match = match_engine.create_match(
            read_scenario(BASE + extra_toml, {"flat": lambda: sheet}), "s"
        )
        self.events = []

    def submit_order(self, order=None):
        view = self.match.get_view(self.match.get_view().pending_decisions[0].seat)
        outcome = match_engine.apply_order(
            self.match, view.seat, order or create_default_order(view, "e")
        )
        self.match, self.events = outcome.match, [*self.events, *outcome.events]
        return self

    def play_until(self, turn=99, decision_kind=None, tag=None):
        while not self.state.result and self.state.turn < turn:
            decision = self.match.get_view().pending_decisions[0]
            if decision.kind is decision_kind and (tag is None or tag in decision.mechs):
                break
            self.submit_order()
        return self

    def walk_mech(self, tag, *steps):
        self.play_until(decision_kind=DecisionKind.MOVE, tag=tag)
        return self.submit_order(MoveMech(Move(tag, steps=tuple(map(Step, steps)))))

    @property
    def state(self):
        return self.match.state

    def __getitem__(self, tag):
        return self.match.get_view().battlefield[tag]

    @property
    def winner(self):
        return self.state.team_by_side.index(self.state.result.winner)


def test_a_hidden_mine_stops_a_move_hurts_and_is_shown_and_spent():
    driver = MissionDriver("""
        choices.mine = { side = "Reds", hexes = 2, secret = true }
        [[rules]]
        when = "enters"
        mechs = { side = "Blues", in = "mine" }
        then = { stop = true, damage = 5, table = "kick", remove = "mine" }
    """).play_until(decision_kind=DecisionKind.CHOOSE)
    driver.submit_order(MakeChoice((Pick("mine", hex=Hex(6, 6)), Pick("mine", hex=Hex(2, 2)))))
    driver.walk_mech("B1", *"FFFF")
    locust = driver["B1"]
    assert (locust.hex, locust.facing) == (Hex(6, 6), Facing.N)
    assert sum(locust.design.armor.values()) - sum(locust.armor.values()) == 5
    assert [pick.hex for pick in driver.state.mission.picks] == [Hex(6, 6)]
    assert (driver.state.mission.markers, len(driver.state.seals)) == ((), 1)


def test_a_carried_marker_slows_its_carrier_and_wins_off_the_edge():
    driver = (
        MissionDriver("""
        markers.case.at = "A0102"
        rules = [
          { when = "ends move", mechs = { in = "case", is = "handed" }, then.take = "case" },
          { when = "always", mechs.carrying = "case", then.walk = -1 },
        ]
        victory = [{ winner = "Reds", if.some = { carrying = "case", is = "left north" } }]
    """)
        .walk_mech("R1", "F")
        .play_until(turn=2)
    )
    assert get_walk_mp(driver["R1"]) == 3
    assert driver.walk_mech("R1", "F", Step.EXIT).play_until().winner == 0


@pytest.mark.parametrize(("who", "winner"), [("Blues", 1), ("Reds", 0)])
def test_the_higher_score_leads_and_wins_after_the_last_turn(who, winner):
    driver = MissionDriver(
        f'turns = 3\nrules = [{{ when = "turn end", mechs = "{who}", then.score = 2 }}]'
    )
    assert victory.find_scenario_leader(driver.play_until(turn=2).match.get_view()) == winner
    assert (driver.play_until().winner, driver.state.mission.scores[winner]) == (winner, 6)


def test_a_level_game_is_a_draw():
    assert MissionDriver("turns = 1").play_until().state.result.ruling is Ruling.LEVEL


def test_a_reinforcement_comes_on_its_turn_with_the_next_tag():
    config = load_built_in_scenarios()["breakthrough"]
    driver = MissionDriver("")
    driver.match = match_engine.create_match(config, "s")
    before = [mech.tag for mech in driver.play_until(turn=4).state.mechs if mech.side == 0]
    new = driver.submit_order().state.mechs[-1]
    assert new.tag == f"L{len(before) + 1}" and new.design.tons <= 55 and new.hex.row in (1, 17)


def test_a_turncoat_changes_sides_on_the_chosen_turn():
    driver = MissionDriver("""
        choices.spy = { side = "Reds", mechs = 1, of = "Blues", turn = [2, 3], secret = true }
        [[rules]]
        when = "turn start"
        mechs = "spy"
        if.turn = "spy"
        then = { reveal = "spy", joins = "Reds" }
    """).play_until(decision_kind=DecisionKind.CHOOSE)
    driver.submit_order(MakeChoice((Pick("spy", "B1", number=3),)))
    assert (driver.play_until(turn=2)["B1"].side, driver.play_until(turn=3)["B1"].side) == (1, 0)
    assert driver.play_until().winner == 0


def test_a_given_mech_starts_as_the_file_says():
    driver = MissionDriver("")
    driver.match = match_engine.create_match(load_built_in_scenarios()["last-stand"], "s")
    atlas = driver.play_until(turn=1)["D1"]
    assert (atlas.gunnery, atlas.piloting, atlas.pilot_hits, atlas.heat) == (2, 3, 2, 8)
    assert (atlas.count_hits(Part.HIP), atlas.modifiers.to_hit) == (1, -1)
    assert sum(atlas.ammo[index] for index in atlas.list_loaded_bins("AC/20")) == 2


def test_rules_that_multiply_without_end_are_stopped_and_the_match_goes_on():
    rule = '{ when = "turn end", markers = "dot", mechs = {}, then.score = 1 },'
    driver = MissionDriver(
        f'turns = 2\nmarkers.dot.at = "anywhere"\nrules = [{rule * 12}]'
    ).play_until()
    assert RulesStopped() in driver.events and driver.state.result


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (
            'then.take = "case"',
            'then.take = "cas"',
            "rules.0.then.0.take: there is no marker 'cas'. Did you mean case?",
        ),
        (
            "then.take",
            "then.tak",
            "rules.0.then.0.tak: there is no such field here. Did you mean take?",
        ),
        (
            '"ends move"',
            '"end move"',
            "rules.0.when.0: there is no 'end move'. Did you mean ends move",
        ),
        (
            'is = "handed"',
            'iss = "handed"',
            "rules.0.mechs.iss: there is no such field here. Did you mean is",
        ),
        ('"always"', '"turn end"', 'rules.1.then.ban: this needs when = "always"'),
        ('at = "middle"', 'at = "W9999"', "markers.case.at: "),
        ('zone = "east edge"', 'zone = "west edge"', "their zones cannot overlap"),
        (
            'zone = "east edge"',
            'zone = { edg = "east" }',
            "sides.1.zone.edg: there is no such field here. Did you mean edge?",
        ),
        ("[markers.case]", '[places]\na = "b"\nb = "a"\n[markers.case]', "in terms of itself"),
        (
            'if.some = { side = "W',
            'if.sum = { side = "W',
            "victory.0.if.sum: there is no such field here.",
        ),
        ('if.some = { side = "W', "if" + ".not" * 20 + '.some = { side = "W', "nested too deeply"),
    ],
    ids=range(11),
)
def test_a_validation_error_names_its_field(old, new, message):
    with pytest.raises(InvalidDataError, match=re.escape(message)):
        read_scenario(read_built_in_text("courier").replace(old, new))


def test_letter_case_does_not_matter():
    text = read_built_in_text("courier")
    recased_text = text.replace('"ends move"', '"Ends Move"').replace('= "case"', '= "CASE"')
    assert read_scenario(recased_text.replace("is_not", "Is-Not")) == read_scenario(text)


def test_the_manuals_mission_is_valid_and_the_reference_names_every_key():
    page = (ROOT / "docs/scenario-files.md").read_text("utf-8")
    part = page[page.index("## Writing a mission") :]
    config = read_scenario("\n".join(re.findall(r"```toml mission\n(.*?)```", part, re.DOTALL)))
    assert config.scenario.is_mission
    reference = (ROOT / "docs/scenario-reference.md").read_text("utf-8")
    tables = build_editor_schema()["$defs"].values()
    keywords = {
        keyword
        for table in tables
        for keyword in (*table.get("properties", ()), *table.get("enum", ()))
    }
    assert [
        keyword
        for keyword in keywords
        if not re.search(rf"[`.\"]{keyword}[`.\"]|\b{keyword}\b", reference)
    ] == []


def test_the_committed_schema_is_todays():
    assert (
        json.loads((ROOT / "docs/scenario.schema.json").read_text("utf-8")) == build_editor_schema()
    )


def test_an_editor_accepts_the_built_in_files_and_finds_a_misspelled_key():
    editor = jsonschema.Draft202012Validator(build_editor_schema())
    for key in load_built_in_scenarios():
        editor.validate(tomllib.loads(read_built_in_text(key)))
    assert not editor.is_valid(
        tomllib.loads(read_built_in_text("recon").replace("sees =", "see ="))
    )


def test_the_manuals_given_mech_and_reinforcement_belong_to_the_last_side():
    page = (ROOT / "docs/scenario-files.md").read_text("utf-8")
    header, sides, *rest = re.findall(r"```toml mission\n(.*?)```", page, re.DOTALL)
    reference = (ROOT / "docs/scenario-reference.md").read_text("utf-8")
    (given,) = re.findall(r"```toml given\n(.*?)```", reference, re.DOTALL)
    _, greys = read_scenario("\n".join([header, sides, given, *rest])).scenario.sides
    assert [part.name for part in (*greys.mechs, *greys.reinforcements)] == ["Old Bell", "relief"]


def test_a_number_in_quotation_marks_is_that_number():
    text = read_built_in_text("minefield")
    assert read_scenario(text.replace("if.turn = 12", 'if.turn = "12"')) == read_scenario(text)
