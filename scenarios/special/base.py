"""The hooks of a special rule. Each rule is one module in `scenarios.special`."""

from collections.abc import Iterator
from typing import ClassVar

from rules.board import Board
from rules.hexes import Hex
from scenarios.definition.spec import Clause, Spec
from scenarios.model.interfaces import HasSides, RuleContext, RuleView
from scenarios.model.orders import Order
from scenarios.model.scenario_rule import ScenarioRule
from scenarios.model.state import Decision, DecisionKind


class SpecialRule(Spec, ScenarioRule[RuleContext]):
    """A `ScenarioRule` that is written in Python and configured by the scenario file."""

    decision_kind: ClassVar[DecisionKind]  # the decision kind that the rule adds
    task_description: ClassVar[str]  # the instruction shown to the player
    button_label: ClassVar[str]  # label of the button that opens its panel
    is_secret: ClassVar[bool] = False
    is_keepable: ClassVar[bool] = False  # whether `Plans.keep_choice` can repeat its choice
    side: str  # name of the side that decides

    def get_side_names(self) -> tuple[str, ...]:
        return (self.side,)

    def get_decision(self, view: RuleView) -> Decision | None:
        """Return the decision that is required before the match continues, or None."""
        raise NotImplementedError

    def request_decisions(self, game: RuleContext) -> list[Decision]:
        decision = self.get_decision(game.get_view())
        return [decision] if decision else []

    def check_order(self, view: RuleView, order: Order) -> None:
        """Raise `IllegalOrder` if `order` is not a legal answer to the rule's decision."""
        raise NotImplementedError

    def perform_order(self, game: RuleContext, seat: int, order: Order) -> None:
        raise NotImplementedError

    def build_briefing(self, scenario: HasSides) -> tuple[str, list[Clause]]:
        """Return the rule's heading and clauses for the briefing."""
        raise NotImplementedError

    def create_default_order(self, view: RuleView, entropy: str) -> Order:
        """Return the order that is suggested, and played when the time limit expires."""
        raise NotImplementedError

    def get_keepable_tag(self, view: RuleView) -> str | None:
        """Return the tag of the 'Mech that `Plans.keep_choice` would choose again, or None."""
        return None

    def get_planned_order(self, game: RuleContext, view: RuleView, seat: int) -> Order | None:
        """Return the order that `seat` has planned, if it is still valid, otherwise None."""
        return None

    def iter_validation_errors(
        self, board: Board, max_enemy_count: int, limit_text: str
    ) -> Iterator[str]:
        """Yield a message for each field that makes the rule unplayable.

        `limit_text` describes `max_enemy_count`, for use in the messages.
        """
        return iter(())

    def could_damage_enemies(self, view: RuleView) -> bool:
        """Return whether the rule could still destroy an enemy 'Mech that is out of reach."""
        return False

    def could_move_enemies(self) -> bool:
        return False

    def get_markers(self, view: RuleView) -> dict[str, list[Hex]]:
        """Return the hexes of the rule's markers by name, for /status."""
        return {}

    def iter_secret_lines(self, view: RuleView) -> Iterator[str]:
        """Yield lines of text that only the viewer may see."""
        return iter(())
