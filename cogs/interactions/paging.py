"""Pagination buttons for long lists."""

from collections.abc import Callable

from cogs.interactions.messages import Button


def create_page_buttons(
    make_page_id: Callable[[int], str], page_index: int, page_count: int
) -> list[Button]:
    if page_count < 2:
        return []
    return [
        Button("Previous", make_page_id(page_index - 1), disabled=page_index == 0),
        Button(f"Page {page_index + 1} of {page_count}", make_page_id(page_index), disabled=True),
        Button("Next", make_page_id(page_index + 1), disabled=page_index == page_count - 1),
    ]
