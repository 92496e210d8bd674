"""The registry of component and modal handlers, keyed by action name."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from cogs.interactions.context import Interaction
from cogs.interactions.messages import (
    ModalSpec,
)


@dataclass(frozen=True, slots=True)
class Action:
    handler: Callable[..., Awaitable[None]]
    in_place: bool


ACTIONS: dict[str, Action] = {}


def register_action[Handler: Callable[..., Awaitable[None]]](
    name: str, in_place: bool = False
) -> Callable[[Handler], Handler]:
    """Return a decorator that registers the handler for the action `name`.

    It handles components whose custom id is `build_custom_id(name, *arguments)`.
    """

    def register_handler(handler: Handler) -> Handler:
        if name in ACTIONS and ACTIONS[name].handler.__module__ != handler.__module__:
            raise ValueError(f"Two modules handle the action {name!r}.")
        ACTIONS[name] = Action(handler, in_place)
        return handler

    return register_handler


MODALS: dict[str, ModalSpec] = {}
OPEN_MODAL_ACTION = "ask"


def register_modal_action[Handler: Callable[..., Awaitable[None]]](
    name: str, modal: ModalSpec, in_place: bool = False
) -> Callable[[Handler], Handler]:
    """Register `modal`, and return a decorator that registers its submit handler.

    A button whose custom id is `build_custom_id(OPEN_MODAL_ACTION, name, …)` opens the modal.
    """
    MODALS[name] = modal
    return register_action(name, in_place)


def get_submitted_values(interaction: Interaction) -> list[str]:
    """Return the selected values or the modal field values of `interaction`."""
    data: Any = interaction.data or {}
    components = [
        row.get("component") or row["components"][0] for row in data.get("components", [])
    ]
    modal_values = [
        component.get("value") or next(iter(component.get("values") or ()), "")
        for component in components
    ]
    return modal_values or list(data.get("values", []))
