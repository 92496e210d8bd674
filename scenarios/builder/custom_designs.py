"""Designs that are embedded in a .mul file and stored with the saved force."""

import re
from collections.abc import Iterable
from dataclasses import replace

from rules.design import Design
from scenarios.builder.listings import CustomDesign, DesignList
from scenarios.files.safe_names import MAX_DESIGN_NAME_LENGTH, sanitize_design_name
from scenarios.model.secret import compute_digest
from scenarios.serialization.storage import dump_design, load_design

_CUSTOM_SUFFIX = re.compile(r" \(custom-[0-9a-f]{4}\)$")


def mark_as_custom(design: Design) -> Design:
    """Append a hash of `design` to its name, since a match identifies designs by name alone."""
    suffix = f" (custom-{compute_digest(dump_design(design))[:4]})"
    stem = sanitize_design_name(design.name)[: MAX_DESIGN_NAME_LENGTH - len(suffix)].rstrip()
    return replace(design, name=stem + suffix)


def is_custom_name(name: str) -> bool:
    return _CUSTOM_SUFFIX.search(name) is not None


def has_same_construction(first: Design, second: Design) -> bool:
    return replace(first, name=second.name) == second


def add_custom_designs(
    design_list: DesignList, custom_designs: Iterable[CustomDesign]
) -> DesignList:
    by_name = {custom.listing.name: custom for custom in custom_designs}
    if not by_name:
        return design_list
    return replace(
        design_list,
        listings={
            **design_list.listings,
            **{name: custom.listing for name, custom in by_name.items()},
        },
        load=lambda name: (
            load_design(by_name[name].body) if name in by_name else design_list.load(name)
        ),
    )
