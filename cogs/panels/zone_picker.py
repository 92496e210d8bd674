"""A select for picking a hex in the deployment zone."""

from collections.abc import Collection
from functools import partial

from cogs.interactions.messages import Select
from cogs.panels import hex_picker
from cogs.panels.base import Draft
from cogs.panels.move_choices import describe_hex
from rules.hexes import Hex
from rules.mech import Mech
from scenarios.model.view import View


def create_zone_select(view: View, draft: Draft, hexes: Collection[Hex], mech: Mech) -> Select:
    describe, placeholder = (
        partial(describe_hex, view.battlefield, mech, {}),
        f"Pick {mech.tag}'s hex",
    )
    return hex_picker.create_hex_select(
        view.board, hexes, mech.hex, draft.area, describe, placeholder
    )
