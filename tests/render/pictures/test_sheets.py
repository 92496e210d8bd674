"""Record sheets."""

from dataclasses import replace

import pytest

from render.pictures import render_record_sheet
from render.pictures.sheets import content
from rules.design import Part
from rules.files.design_toml import load_standard_designs
from rules.hexes import Facing, Hex
from rules.locations import Location
from rules.mech import Mech
from tests.render.pictures.positions import is_visibly_different, make_mech, open_picture

UNDAMAGED = make_mech()
CANNON_INDEX = next(n for n, mount in enumerate(UNDAMAGED.design.weapons) if mount.name == "AC/20")
CANNON_HIT = UNDAMAGED.design.get_slots(Part.WEAPON, CANNON_INDEX)[:1]


def render_thumbnail(mech):
    return open_picture(render_record_sheet(mech)).convert("L").resize((400, 400), reducing_gap=1)


@pytest.fixture(scope="module")
def undamaged_sheet():
    return render_thumbnail(UNDAMAGED)


@pytest.mark.parametrize(
    "change",
    [
        {"armor": UNDAMAGED.armor | {"LL": 3}},
        {"armor": UNDAMAGED.armor | {"CTR": 1}},
        {"structure": UNDAMAGED.structure | {Location.CT: 2}},
        {"structure": UNDAMAGED.structure | {Location.LA: 0}},
        {"crits": CANNON_HIT},
        {"ammo": (0, 3)},
        {"heat": 4},
        {"pilot_hits": 1},
        {"prone": True},
    ],
    ids=lambda change: next(iter(change)),
)
def test_every_kind_of_damage_shows_small_and_in_greyscale(change, undamaged_sheet):
    assert is_visibly_different(render_thumbnail(replace(UNDAMAGED, **change)), undamaged_sheet)


def test_alt_text_gives_the_figures_as_they_are_now():
    damaged = replace(
        UNDAMAGED, heat=19, crits=CANNON_HIT, ammo=(2, 5), armor=UNDAMAGED.armor | {"HD": 4}
    )
    alt = render_record_sheet(damaged, "Natasha").alt_text
    for fact in (
        "W1 Hunchback",
        "Natasha",
        "walk 1, run 2",
        "avoid shutdown on 6+",
        "avoid explosion on 4+",
        "HD 4/9",
        "AC/20 RT destroyed",
        "AC/20: 7 of 10",
    ):
        assert fact in alt


def test_one_hit_strikes_out_a_weapon_but_not_an_engine():
    damaged = replace(UNDAMAGED, crits=(*CANNON_HIT, (Location.CT, 0)))
    rows = {
        slot_row.name: slot_row
        for location in Location
        for slot_row in content.list_slot_rows(damaged, location)
    }
    assert (rows["AC/20"].lost, rows["AC/20"].slots.count(False)) == (True, 1)
    assert (rows["Engine"].lost, rows["Engine"].slots.count(False)) == (False, 1)


def test_the_design_with_the_maximum_row_count_fits_on_its_sheet_before_it_is_fielded():
    design = max(
        load_standard_designs().values(),
        key=lambda design: len(set(design.weapons)) + len(design.ammo),
    )
    picture = render_record_sheet(
        Mech.from_design("", design, 0, Hex(1, 1), Facing.N), "🐺 \n" + "x" * 2000
    )
    image = open_picture(picture)
    assert image.height < 1.1 * image.width
    assert picture.alt_text.startswith(f"Record sheet of {design.name}")
    assert len(picture.alt_text) <= 1024
    assert "Weapons" in picture.alt_text
