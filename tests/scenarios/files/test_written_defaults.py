"""Setting any key of the model explicitly to its default does not change the scenario."""

import json
import tomllib
from copy import deepcopy
from dataclasses import replace

import pytest
import tomli_w
from pydantic_core import to_jsonable_python

from scenarios.definition.scenario import BidUnit, Scenario
from scenarios.files.library import load_built_in_scenarios, read_built_in_text, read_scenario
from scenarios.files.writer import write_scenario
from scenarios.missions.checks import iter_parts
from scenarios.missions.schema import MAX_TURN_COUNT
from scenarios.serialization.storage import dump_config, get_document, load_config

# These are None in the model. TOML has no None, so the manual documents these values instead.
DOCUMENTED_DEFAULTS = {"bid": "tons", "turns": MAX_TURN_COUNT}


def list_omitted_defaults(scenario, data):
    """Yield the table, key and default value of each key that `data` omits."""
    for path, part in iter_parts(scenario):
        table = data
        for step in filter(None, path.split(".")):
            table = table[int(step)] if isinstance(table, list) else table.setdefault(step, {})
        for name, field_info in type(part).model_fields.items():
            if not field_info.is_required() and (key := field_info.alias or name) not in table:
                default = field_info.get_default(call_default_factory=True)
                default = DOCUMENTED_DEFAULTS.get(name, default) if part is scenario else default
                if default is not None:
                    yield table, key, to_jsonable_python(default, exclude_none=True)


@pytest.mark.parametrize("key", load_built_in_scenarios())
def test_writing_out_every_default_changes_nothing(key):
    scenario = load_built_in_scenarios()[key].scenario
    data = scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    omitted = list(list_omitted_defaults(scenario, data))
    assert len(omitted) > 10
    for table, name, default in omitted:
        table[name] = default
    written = read_scenario(tomli_w.dumps(data)).scenario
    assert written.is_mission == scenario.is_mission
    assert get_document(written) == get_document(scenario)


@pytest.mark.parametrize("key", ["spread-out", "shiny-beast", "turncoat"])
def test_writing_out_one_default_changes_nothing(key):
    scenario = load_built_in_scenarios()[key].scenario
    data = scenario.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    for table, name, default in list(list_omitted_defaults(scenario, data)):
        table[name] = deepcopy(default)
        assert Scenario.model_validate(data).model_dump() == scenario.model_dump(), name
        del table[name]


def test_a_stored_match_that_a_written_default_made_a_mission_stays_one():
    config = load_built_in_scenarios()["spread-out"]
    scenario = config.scenario.model_copy(update={"bid": BidUnit.TONS})
    root, documents = dump_config(replace(config, scenario=scenario))
    assert json.loads(get_document(scenario)[1])["value"]["bid"] == "tons"
    assert load_config(documents[root], documents.__getitem__).scenario.is_mission


@pytest.mark.parametrize("line", ['bid = "tons"', "turns = 100"])
def test_a_file_with_no_victory_still_uploads_and_exports_as_a_mission(line):
    data = tomllib.loads(read_built_in_text("duel")) | tomllib.loads(line)
    del data["victory"]
    scenario = read_scenario(tomli_w.dumps(data)).scenario
    assert read_scenario(write_scenario(scenario)).scenario.is_mission
