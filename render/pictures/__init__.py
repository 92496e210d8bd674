"""Images of a match. The renderers share caches, so call them all from one thread."""

from render.pictures.maps import render_close_up, render_overview
from render.pictures.sheets.sheet import render_record_sheet
from render.pictures.warm_up import warm_sprite_cache

__all__ = ["render_close_up", "render_overview", "render_record_sheet", "warm_sprite_cache"]
