"""All map symbols are distinguishable at a small size and in greyscale."""

from itertools import combinations

from render.map_overlay import MapOverlay, SightLine
from render.pictures.sight_line import list_intervening_woods
from rules.board import Terrain, Tile
from rules.hexes import FACINGS, Hex
from rules.mech import Activity, Blow, Fate, Mode, Ram
from rules.sight import compute_line_of_sight
from scenarios.model.state import LineOfFire, Phase, SmokeState
from tests.render.pictures.positions import (
    FAR_HEX,
    NEAR_HEX,
    crop_hex,
    is_visibly_different,
    make_board,
    make_mech,
    make_view,
)

LIGHT, HEAVY = Tile(Terrain.LIGHT_WOODS), Tile(Terrain.HEAVY_WOODS)
WEST, NORTH, SOUTH = Hex(6, 8), Hex(10, 6), Hex(10, 10)


def find_similar_pairs(patches):
    pairs = combinations(patches, 2)
    return [
        (one, other)
        for one, other in pairs
        if not is_visibly_different(patches[one], patches[other])
    ]


def make_sight_marks(view):
    one, other = view.state.mechs
    return MapOverlay(
        sight=SightLine(one.hex, other.hex, compute_line_of_sight(view.battlefield, one, other))
    )


def test_each_terrain_level_and_depth_has_its_own_look():
    tiles = [Tile(), Tile(Terrain.ROUGH), LIGHT, HEAVY, Tile(Terrain.LIGHT_WOODS, 1)]
    tiles += [Tile(level=level) for level in (-1, 1, 2, 3)]
    tiles += [Tile(Terrain.WATER, depth=depth) for depth in (0, 1, 2)]
    tiles_by_hex = {Hex(2 + 4 * (n % 4), 3 + 4 * (n // 4)): tile for n, tile in enumerate(tiles)}
    view = make_view(board=make_board(tiles_by_hex))
    assert not find_similar_pairs({tile: crop_hex(view, hex) for hex, tile in tiles_by_hex.items()})


def test_each_state_of_a_mech_has_its_own_look():
    mechs = {
        "other side": make_mech(side=1, controller=1),
        "other tag": make_mech("W2"),
        "prone": make_mech(prone=True),
        "shut down": make_mech(shut_down=True),
        "unconscious": make_mech(unconscious=True),
        "airborne": make_mech(activity=Activity(ram=Ram(Blow.DFA, "H1", WEST, FAR_HEX))),
        "twisted left": make_mech(activity=Activity(twist=-1)),
        "twisted right": make_mech(activity=Activity(twist=1)),
        "possessed": make_mech(controller=1),
        "wreck": make_mech(fate=Fate.HEAD),
    }
    mechs |= {facing.name: make_mech(facing=facing) for facing in FACINGS}
    mechs |= {chassis: make_mech(chassis=chassis) for chassis in ("Locust", "Warhammer", "Atlas")}
    views = {name: make_view(unit) for name, unit in mechs.items()} | {
        "nothing": make_view(),
        "yours": make_view(make_mech(controller=1), seat=1),
        "yet to move": make_view(make_mech(), phase=Phase.MOVEMENT),
        "moved": make_view(make_mech(activity=Activity(moved=True)), phase=Phase.MOVEMENT),
        "on a wreck": make_view(make_mech(), make_mech("H1", fate=Fate.HEAD)),
        "on a limb": make_view(make_mech(), limbs=(NEAR_HEX,)),
        "in smoke": make_view(make_mech(), smoke=SmokeState(clouds=(NEAR_HEX,))),
    }
    assert not find_similar_pairs({name: crop_hex(view) for name, view in views.items()})


def test_a_mech_that_left_the_map_leaves_no_wreck():
    assert crop_hex(make_view(make_mech(fate=Fate.LEFT_MAP))) == crop_hex(make_view())


def test_what_lies_on_or_crosses_a_hex_has_its_own_look():
    walked = tuple(Hex(10, row) for row in range(6, 11))
    views = {
        "nothing": make_view(),
        "smoke": make_view(smoke=SmokeState(clouds=(NEAR_HEX,))),
        "smoke next": make_view(smoke=SmokeState(clouds=(NORTH,))),
        "limb": make_view(limbs=(NEAR_HEX,)),
        "walked": make_view(make_mech(hex=SOUTH, trail=walked)),
        "jumped from": make_view(make_mech(hex=FAR_HEX, trail=(NEAR_HEX, FAR_HEX))),
        "hit": make_view(lines_of_fire=(LineOfFire(WEST, FAR_HEX, 0, True),)),
        "miss": make_view(lines_of_fire=(LineOfFire(WEST, FAR_HEX, 0, False),)),
    }
    assert not find_similar_pairs({name: crop_hex(view) for name, view in views.items()})


def test_a_jump_of_one_hex_does_not_look_like_a_step():
    adjacent_hex = Hex(10, 9)
    step, hop = (
        crop_hex(
            make_view(
                make_mech(
                    hex=adjacent_hex, trail=(NEAR_HEX, adjacent_hex), activity=Activity(mode=mode)
                )
            )
        )
        for mode in (Mode.WALK, Mode.JUMP)
    )
    assert is_visibly_different(step, hop)


def test_each_mark_has_its_own_look():
    area = frozenset((NEAR_HEX, *NEAR_HEX.list_neighbours()))
    marks = {
        "none": MapOverlay(),
        "one zone": MapOverlay(zones={0: area | {Hex(1, 1), Hex(2, 1), Hex(1, 2), Hex(2, 2)}}),
        "other zone": MapOverlay(zones={1: area | {Hex(1, 1), Hex(2, 1), Hex(1, 2), Hex(2, 2)}}),
        "out of reach": MapOverlay(reachable_hexes={Mode.WALK: frozenset([FAR_HEX])}),
        "ghost": MapOverlay(planned_mech=make_mech()),
        "path": MapOverlay(
            planned_mech=make_mech(hex=SOUTH, trail=tuple(Hex(10, row) for row in range(6, 11)))
        ),
        "aimed across": MapOverlay(attack_lines=((WEST, FAR_HEX),)),
        "aimed at": MapOverlay(attack_lines=((WEST, NEAR_HEX),)),
        "trail": MapOverlay(trails={"W1": (NEAR_HEX, SOUTH)}),
    }
    for count in (1, 2, 3):
        for modes in combinations((Mode.WALK, Mode.RUN, Mode.JUMP), count):
            marks["+".join(modes)] = MapOverlay(reachable_hexes=dict.fromkeys(modes, area))
    assert not find_similar_pairs(
        {name: crop_hex(make_view(), marks=other) for name, other in marks.items()}
    )


def test_the_selected_mech_stands_out():
    assert is_visibly_different(
        crop_hex(make_view(make_mech())),
        crop_hex(make_view(make_mech()), marks=MapOverlay(selected_tag="W1")),
    )


def test_a_sight_line_marks_its_hexes_and_what_blocks_it():
    ends = make_mech(hex=NORTH), make_mech("H1", SOUTH)
    hill = make_board({NEAR_HEX: Tile(level=3)})
    blocked = make_view(*ends, board=hill)
    over_the_hill = make_sight_marks(make_view(*ends))
    patches = {
        "no line": crop_hex(blocked),
        "open": crop_hex(blocked, marks=over_the_hill),
        "blocked": crop_hex(blocked, marks=make_sight_marks(blocked)),
    }
    assert not find_similar_pairs(patches)


def test_only_woods_that_intervene_are_counted():
    top, bottom, low = Hex(10, 3), Hex(10, 13), Hex(10, 10)
    raised = {top: Tile(level=2), bottom: Tile(level=2), NEAR_HEX: Tile(Terrain.HEAVY_WOODS, 2)}
    view = make_view(
        make_mech(hex=top), make_mech("H1", bottom), board=make_board(raised | {low: LIGHT})
    )
    marks = make_sight_marks(view)
    assert (marks.sight.sight.light_woods, marks.sight.sight.heavy_woods) == (0, 1)
    assert list_intervening_woods(view, marks, marks.sight) == [NEAR_HEX]


def test_woods_are_counted_up_to_the_one_that_blocks():
    woods = {Hex(10, 5): LIGHT, Hex(10, 7): HEAVY, Hex(10, 9): LIGHT}
    view = make_view(
        make_mech(hex=Hex(10, 3)), make_mech("H1", Hex(10, 13)), board=make_board(woods)
    )
    marks = make_sight_marks(view)
    assert list_intervening_woods(view, marks, marks.sight) == [Hex(10, 5), Hex(10, 7)]
