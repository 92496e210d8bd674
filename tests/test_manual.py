"""Checks the manual's code sample, lists, links and source paths."""

import re
from pathlib import Path

from scenarios.engine.match_engine import apply_order, create_match
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.orders import Ready

ROOT = Path(__file__).parents[1]
PAGE_PATHS = (ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md")))
PACKAGES = (
    "benchmarks",
    "bot",
    "cogs",
    "db",
    "readmodels",
    "render",
    "rules",
    "scenarios",
    "tests",
)


def read_page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def test_the_recipe_for_the_dice_gives_the_coin_flip_of_real_matches():
    recipe = {}
    exec(re.search(r"```python\n(.*?)```", read_page("dice.md"), re.DOTALL)[1], recipe)
    openers = set()
    for seed in map(str, range(12)):
        match = create_match(load_built_in_scenarios()["spread-out"], seed)
        match = apply_order(apply_order(match, 1, Ready("22")).match, 0, Ready("11")).match
        assert recipe["die"](seed, "11:22", 1, sides=2) == match.state.opener + 1
        openers.add(match.state.opener)
    assert openers == {0, 1}


def test_the_scenarios_page_names_todays_lists_and_sheets():
    for config in load_built_in_scenarios().values():
        names = [sheet.name.removesuffix(", turned") for _, sheet in config.board.sheets]
        names += [name for side in config.scenario.sides for name in side.force.designs]
        assert [name for name in names if name not in read_page("scenarios.md")] == []


def test_every_link_leads_to_a_file():
    links = [
        path.parent / target
        for path in PAGE_PATHS
        for target in re.findall(r"\]\((?!https:)([^)#]+)", path.read_text("utf-8"))
    ]
    assert links and [link for link in links if not link.exists()] == []


def list_anchors(path):
    headings = re.findall(r"(?m)^#+ (.*)", path.read_text("utf-8"))
    return [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_every_anchor_leads_to_a_heading():
    links = [
        (path.parent / (target or path.name), anchor)
        for path in PAGE_PATHS
        for target, anchor in re.findall(r"\]\((?!https:)([^)#]*)#([^)]+)", path.read_text("utf-8"))
    ]
    assert links
    assert [(path, anchor) for path, anchor in links if anchor not in list_anchors(path)] == []


def find_in_manual(pattern):
    matches = {text for path in PAGE_PATHS for text in re.findall(pattern, path.read_text("utf-8"))}
    assert matches
    return sorted(matches)


def is_source_path(path):
    return (ROOT / path).exists() or (ROOT / f"{path}.py").exists()


def test_every_quoted_source_path_exists():
    directories = "|".join((*PACKAGES, "deploy", r"\.ci"))
    paths = find_in_manual(rf"(?<![\w/.-])(?:{directories})/[\w/.-]*\w")
    assert [path for path in paths if not is_source_path(path)] == []


def test_every_quoted_module_exists():
    file_names = {path.name for name in PACKAGES for path in (ROOT / name).rglob("*.py")}
    assert [name for name in find_in_manual(r"`(\w+\.py)`") if name not in file_names] == []
    modules = find_in_manual(rf"-m ((?:{'|'.join(PACKAGES)})(?:\.\w+)*)")
    assert [name for name in modules if not is_source_path(name.replace(".", "/"))] == []
