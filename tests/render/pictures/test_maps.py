"""The size, framing, alt text and caching of maps."""

from random import Random

import pytest

from render.map_overlay import MapOverlay, SightLine
from render.pictures import (
    frame,
    render_close_up,
    render_overview,
    render_record_sheet,
    terrain,
    viewport,
    warm_sprite_cache,
)
from render.pictures.drawing.cache import BOARD_CACHE, SPRITE_CACHE, TERRAIN_CACHE, Cache
from render.pictures.drawing.sprite import Sprite
from render.pictures.maps import draw_overview
from render.pictures.painting import encode_jpeg
from rules.board import Board, Sheet, Terrain, Tile
from rules.hexes import Facing, Hex
from rules.mech import Activity, Mode
from rules.moves.reach import find_destinations
from rules.sight import compute_line_of_sight
from scenarios.files.library import load_built_in_scenarios
from scenarios.model.state import LineOfFire, Phase, PublicState, Result, SmokeState
from scenarios.model.view import View
from tests.render.pictures.positions import (
    CLEAR_BOARD,
    FAR_HEX,
    NEAR_HEX,
    make_board,
    make_mech,
    make_view,
    open_picture,
)
from tests.scenarios.built_in import BUILT_IN_CLASSIC_KEYS
from tests.scenarios.random_play import play_random_match


def list_visible_hexes(view, marks, hexes):
    grid = viewport.create_close_up_grid(view, marks)
    return [hex for hex in hexes if grid.is_visible(hex, margin=-0.5)]


def capture_legend(monkeypatch, draw, view):
    legends, draw_legend = [], frame.draw_legend
    monkeypatch.setattr(
        frame, "draw_legend", lambda canvas: legends.append(canvas.legend) or draw_legend(canvas)
    )
    draw(view)
    return set(legends[-1])


@pytest.mark.parametrize("key", BUILT_IN_CLASSIC_KEYS)
def test_every_phase_of_a_real_match_is_drawn(key):
    views = [
        match.get_view()
        for match, *_ in play_random_match(load_built_in_scenarios()[key], 1, Random(1), turns=2)
    ]
    by_phase = {view.state.phase: view for view in views}
    assert {Phase.READY, Phase.BIDDING, Phase.DEPLOYMENT, Phase.MOVEMENT} <= set(by_phase)
    for view in by_phase.values():
        overview, close_up = render_overview(view), open_picture(render_close_up(view))
        assert open_picture(overview).width >= 1600
        assert len(overview.data) < 500_000
        assert close_up.width / close_up.height >= 0.7


@pytest.mark.parametrize(
    ("width", "height", "letters"), [(1, 1, "A"), (16, 17, "A"), (2, 60, "A"), (40, 40, "ABC")]
)
def test_any_board_is_drawn_in_full_in_bounded_pixels(width, height, letters):
    view = make_view(make_mech(hex=Hex(1, 1)), board=make_board(None, width, height, letters))
    image, grid = open_picture(render_overview(view)), viewport.create_overview_grid(view.board)
    assert image.width * image.height < 7_000_000
    assert all(grid.is_visible(hex, margin=-0.5) for hex in view.board.tiles)
    assert "W1" in render_close_up(view).alt_text


def test_rows_of_sheets_at_any_height_are_drawn_and_spliced_rightly():
    def make_sheet(level):
        tiles = (Tile(level=level), Tile(Terrain.WATER, level, 40), Tile(Terrain.ROUGH, level + 1))
        return Sheet("Far too long a name for sixteen", ((tiles * 2),) * 5)

    levels = range(-999, 999, 125)
    board = Board(tuple(zip("ABCDEFGHJKLMNPQR", map(make_sheet, levels), strict=True)), (4, 8, 12))
    view = make_view(make_mech(hex=Hex(24, 20)), board=board)
    overview, image = render_overview(view), draw_overview(view)
    assert overview.data == encode_jpeg(image)
    assert "(16 sheets)" in overview.alt_text
    assert "W1 Hunchback at R0605" in overview.alt_text
    assert "to R0605" in render_close_up(view).alt_text
    grid, grey = viewport.create_overview_grid(board), image.convert("L")
    lightness = [grey.getpixel(grid.get_centre(Hex(4, row))) for row in (3, 8, 13, 18)]
    assert lightness == sorted(set(lightness)), "higher ground is lighter"


def test_the_same_view_gives_the_same_bytes_whatever_was_drawn_before():
    view = make_view(
        make_mech(),
        make_mech("H1", FAR_HEX),
        lines_of_fire=(LineOfFire(NEAR_HEX, FAR_HEX, 0, True),),
    )
    SPRITE_CACHE.clear()
    BOARD_CACHE.clear()
    first = render_overview(view), render_close_up(view)
    warm_sprite_cache()
    render_overview(make_view(make_mech(prone=True)), MapOverlay(zones={1: frozenset([NEAR_HEX])}))
    assert (render_overview(view), render_close_up(view)) == first


def test_each_kind_of_picture_has_its_own_ascii_filename():
    names = {
        picture.filename
        for picture in (
            render_overview(make_view()),
            render_close_up(make_view()),
            render_record_sheet(make_mech()),
        )
    }
    assert len(names) == 3
    assert all(name.isascii() and " " not in name for name in names)


def test_a_close_up_keeps_to_the_first_of_the_focus_when_all_would_be_illegible():
    focus = (NEAR_HEX, FAR_HEX, Hex(32, 17))
    assert list_visible_hexes(make_view(), MapOverlay(focus=focus), focus) == [NEAR_HEX, FAR_HEX]
    grid = viewport.create_close_up_grid(make_view(), MapOverlay(focus=focus))
    assert grid.size / grid.scale >= 108


def test_a_close_up_zooms_out_for_a_spiders_reach():
    view = make_view(make_mech(hex=Hex(17, 9), chassis="Spider"))
    reach = find_destinations(view.battlefield, view.battlefield["W1"])
    hexes = sorted(set().union(*reach.values()))
    assert (
        list_visible_hexes(view, MapOverlay(focus=(Hex(1, 1),), reachable_hexes=reach), hexes)
        == hexes
    )


def test_a_close_up_zooms_out_for_a_sight_line_or_a_path():
    ends = [Hex(1, 1), Hex(32, 17)]
    view = make_view(make_mech(hex=ends[0]), make_mech("H1", ends[1]))
    line = SightLine(*ends, compute_line_of_sight(view.battlefield, *view.state.mechs))
    assert list_visible_hexes(view, MapOverlay(sight=line), ends) == ends
    assert (
        list_visible_hexes(
            view, MapOverlay(planned_mech=make_mech(hex=ends[1], trail=tuple(ends))), ends
        )
        == ends
    )


def test_by_default_a_close_up_shows_the_fire_or_else_the_closest_enemies():
    far = [Hex(28, 2), Hex(30, 6)]
    mechs = (
        make_mech("W2", far[0]),
        make_mech("H2", far[1]),
        make_mech(),
        make_mech("H1", Hex(10, 10)),
    )
    assert list_visible_hexes(make_view(*mechs), MapOverlay(), [NEAR_HEX, *far]) == [NEAR_HEX]
    firing = make_view(*mechs, lines_of_fire=(LineOfFire(*far, 0, False),))
    assert list_visible_hexes(firing, MapOverlay(), [NEAR_HEX, *far]) == far


def test_the_legend_explains_only_what_is_in_the_picture(monkeypatch):
    board = make_board({Hex(30, 16): Tile(level=1)})
    view = make_view(make_mech(prone=True), board=board, limbs=(Hex(30, 2),))
    near = {"Watchers", "medium", "prone"}
    assert capture_legend(monkeypatch, render_close_up, view) == near
    assert capture_legend(monkeypatch, render_overview, view) == near | {"limb", "level"}


def test_alt_text_describes_the_position():
    twisted = make_mech("H1", Hex(28, 4), "Atlas", Facing.SW, activity=Activity(twist=1))
    view = make_view(make_mech(prone=True), twisted, smoke=SmokeState(clouds=(Hex(3, 3),)))
    alt = render_overview(
        view, MapOverlay(reachable_hexes={Mode.WALK: frozenset([FAR_HEX])})
    ).alt_text
    assert "Turn 3, Weapon attacks" in alt
    assert view.progress[0].capitalize() in alt
    assert "W1 Hunchback at W1008 facing N, prone" in alt
    assert "H1 Atlas at E1204 facing SW, torso NW" in alt
    assert "W0303 drifting to W0305" in alt
    assert "walk 1" in alt


def test_a_finished_match_names_the_side_that_won():
    over = make_view(make_mech(), phase=Phase.OVER, team_by_side=(1, 0), result=Result(winner=0))
    assert "Turn 3, The Hunters win" in render_overview(over).alt_text


def test_a_possessed_mech_is_yours_only_to_its_controller():
    alts = [
        render_overview(make_view(make_mech(controller=1), seat=seat)).alt_text
        for seat in (1, 0, None)
    ]
    assert all("possessed" in alt for alt in alts)
    assert ["yours" in alt for alt in alts] == [True, False, False]


def test_alt_text_locates_every_mech_of_maximum_size_forces_within_the_limit():
    tags = [f"W{n}" for n in range(1, 5)] + [f"H{n}" for n in range(1, 26)]
    status_flags = {"prone": True, "shut_down": True, "unconscious": True}
    mechs = [
        make_mech(tag, Hex(n, 5), "Phoenix Hawk", **status_flags) for n, tag in enumerate(tags, 1)
    ]
    alt = render_overview(make_view(*mechs, limbs=tuple(CLEAR_BOARD.tiles))).alt_text
    assert len(alt) <= 1024
    assert all(f"{mech.tag} {CLEAR_BOARD.format_hex(mech.hex)}" in alt for mech in mechs)


def test_terrain_is_cached_by_what_is_on_the_board_and_not_by_its_name():
    drawn, total_bytes = render_overview(make_view()), BOARD_CACHE.total_bytes
    assert (render_overview(make_view(board=make_board())), BOARD_CACHE.total_bytes) == (
        drawn,
        total_bytes,
    )
    assert (
        render_overview(make_view(board=make_board({NEAR_HEX: Tile(level=1)}))).data != drawn.data
    )


def test_what_overhangs_the_board_is_drawn_without_changing_the_pictures_width():
    corners = [
        hex
        for hex in CLEAR_BOARD.tiles
        if hex.column in (1, CLEAR_BOARD.width) and hex.row in (1, CLEAR_BOARD.height)
    ]
    overhanging = make_view(*(make_mech(hex=hex, controller=1) for hex in corners))
    marked = MapOverlay(
        zones={0: frozenset(corners)}, reachable_hexes={Mode.RUN: frozenset([NEAR_HEX])}
    )
    assert (
        open_picture(render_overview(overhanging, marked)).width
        == open_picture(render_overview(make_view())).width
    )


def test_the_caches_stay_bounded_over_many_boards():
    for level in range(1, 7):
        render_overview(make_view(board=make_board({NEAR_HEX: Tile(level=level)})))
    assert 0 < BOARD_CACHE.total_bytes <= BOARD_CACHE.max_bytes
    assert BOARD_CACHE.max_bytes + TERRAIN_CACHE.max_bytes + SPRITE_CACHE.max_bytes < 60e6


def test_a_cache_drops_the_least_recently_used():
    image, drawn = open_picture(render_overview(make_view())), []

    @Cache(megabytes=2.5 * Sprite(image).size_bytes / 1e6)
    def create_sprite(name):
        drawn.append(name)
        return Sprite(image)

    for name in "abacab":
        create_sprite(name)
    assert drawn == list("abcb")


def test_the_tournaments_board_stays_painted_between_overviews():
    TERRAIN_CACHE.clear()
    render_overview(View(load_built_in_scenarios()["spread-out"], PublicState(seed_hash="")))
    assert TERRAIN_CACHE.total_bytes > 0


def test_with_few_names_each_hex_in_reach_has_one_and_every_other_is_beside_one(monkeypatch):
    named, draw = set(), terrain.draw_hex_labels

    def record_labels(canvas, board, hexes, **style):
        named.update(hexes := list(hexes))
        draw(canvas, board, hexes, **style)

    monkeypatch.setattr(terrain, "draw_hex_labels", record_labels)
    view, reach = make_view(make_mech()), frozenset(NEAR_HEX.list_neighbours())
    marks = MapOverlay(
        focus=(NEAR_HEX,),
        reachable_hexes={Mode.WALK: reach},
        suggested_ends={"A": make_mech()},
        has_sparse_labels=True,
    )
    render_close_up(view, marks)
    hexes = viewport.create_close_up_grid(view, marks).list_hexes(view.board, -1)
    assert reach <= named
    assert len(named & set(hexes)) < len(hexes) / 2
    assert all(named & {hex, *hex.list_neighbours()} for hex in hexes)
