"""Regions: sets of hexes. A table is the intersection of its keys, and a list is a union."""

from collections.abc import Callable, Mapping
from functools import partial, reduce
from operator import or_
from typing import Literal

from pydantic import Field

from rules.board import Board
from rules.hexes import Hex
from rules.notation import parse_hex
from scenarios.definition.spec import ShorthandSpec
from scenarios.missions.hex_masks import HexMask, HexMaskLayout, get_mask_layout

Hexes = frozenset[Hex]
EdgeName = Literal["north", "south", "east", "west", "any"]
TerrainName = Literal[
    "clear", "rough", "woods", "light woods", "heavy woods", "water",
    "rubble", "road", "bridge", "pavement",
]  # fmt: skip

EDGES = {f"{direction} edge": direction for direction in ("north", "south", "east", "west", "any")}
FIXED_NAMES = ("anywhere", "middle", *EDGES)


class Region(ShorthandSpec):
    name: str | None = None
    any: tuple[Region, ...] = Field((), max_length=100)
    around: Region | None = None
    within: int = Field(1, ge=0, le=100)
    edge: EdgeName | None = None
    depth: int = Field(1, ge=1, le=100)
    sheet: str | None = None  # its letter
    terrain: TerrainName | None = None
    outside: Region | None = None


def get_edge_distance(board: Board, hex: Hex, edge: str) -> int:
    """Return the distance of `hex` from `edge`, which is 1 for a hex on that edge."""
    distances = {
        "north": hex.row,
        "south": board.height + 1 - hex.row,
        "west": hex.column,
        "east": board.width + 1 - hex.column,
    }
    return min(distances.values()) if edge == "any" else distances[edge]


def build_region_mask(
    region: Region,
    layout: HexMaskLayout,
    get_named_mask: Callable[[str], HexMask],
    get_inner_mask: Callable[[Region], HexMask],
) -> HexMask:
    mask = get_named_mask(region.name) if region.name else layout.full_mask
    if region.any:
        mask &= reduce(or_, map(get_inner_mask, region.any))
    if region.around:
        mask &= layout.widen_mask(get_inner_mask(region.around), region.within)
    if region.edge:
        mask &= layout.build_edge_mask(region.edge, region.depth)
    if region.sheet:
        mask &= layout.build_sheet_mask(region.sheet.upper())
    if region.terrain:
        mask &= layout.build_terrain_mask(region.terrain)
    return mask & ~get_inner_mask(region.outside) if region.outside else mask


def build_fixed_mask(name: str, board: Board) -> HexMask:
    """Return the mask for a built-in `name`: an edge, "middle", "anywhere" or a hex."""
    layout = get_mask_layout(board)
    if name == "anywhere":
        return layout.full_mask
    if name == "middle":
        return layout.get_bit(Hex((board.width + 1) // 2, (board.height + 1) // 2))
    if name in EDGES:
        return layout.build_edge_mask(EDGES[name], 1)
    return layout.get_bit(parse_hex(board, name))


def get_named_fixed_hexes(name: str, board: Board) -> Hexes:
    return get_fixed_hexes(Region(name=name), board)


def get_fixed_hexes(region: Region, board: Board) -> Hexes:
    layout = get_mask_layout(board)

    def build_mask(part: Region) -> HexMask:
        return build_region_mask(part, layout, partial(build_fixed_mask, board=board), build_mask)

    return Hexes(layout.iter_hexes(build_mask(region)))


def expand_region_names(region: Region, regions: Mapping[str, Region]) -> Region:
    """Return `region` with each name in `regions` replaced by its definition."""
    children = {
        key: expand_region_names(part, regions)
        for key in ("around", "outside")
        if (part := getattr(region, key))
    }
    expanded = region.model_copy(
        update={
            **children,
            "any": tuple(expand_region_names(alternative, regions) for alternative in region.any),
        }
    )
    if not region.name or region.name not in regions:
        return expanded
    definition, constraints = (
        expand_region_names(regions[region.name], regions),
        expanded.model_copy(update={"name": None}),
    )
    if constraints == Region():
        return definition
    # Express the intersection as: in `definition`, and not outside `constraints`.
    return Region(any=(definition,), outside=Region(outside=constraints))


def add_article(name: str) -> str:
    """Return `name` as used in a sentence. A hex or capitalized name gets no article."""
    if name in ("it", "here", "any edge"):
        return {"here": "that hex"}.get(name, name)
    return name if name[:1].isupper() or name.startswith("the ") else f"the {name}"


def format_region(region: Region, format_name: Callable[[str], str] = add_article) -> str:
    """Format `region` as a phrase, such as `within 2 hexes of the hill`."""
    clauses = []
    if region.name == "anywhere":
        clauses.append("anywhere on the board")
    elif region.name:
        clauses.append(f"{'on' if region.name in EDGES else 'in'} {format_name(region.name)}")
    if region.any:
        alternatives = [format_region(alternative, format_name) for alternative in region.any]
        if all(text.startswith("in ") for text in alternatives):
            alternatives[1:] = [text[3:] for text in alternatives[1:]]
        clauses.append(" or ".join(filter(None, (", ".join(alternatives[:-1]), alternatives[-1]))))
    if region.around:
        centre = format_region(region.around, format_name)
        is_name = centre.startswith(("in ", "on "))
        range_text = f"within {region.within} hex{'' if region.within == 1 else 'es'}"
        clauses.append(f"{range_text} of {centre[3:] if is_name else f'any hex {centre}'}")
    if region.edge:
        edge = add_article(f"{region.edge} edge")
        clauses.append(
            f"on {edge}"
            if region.depth == 1
            else f"in the {region.depth} lines of hexes along {edge}"
        )
    clauses += [f"on sheet {region.sheet.upper()}"] if region.sheet else []
    clauses += [f"in {region.terrain} terrain"] if region.terrain else []
    text = " and ".join(clauses) or "anywhere"
    return (
        f"{text}, but not {format_region(region.outside, format_name)}" if region.outside else text
    )
