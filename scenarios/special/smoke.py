"""Drifting smoke: clouds that block sight, and move south each turn."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from rules.battlefield import SightBlock
from rules.board import Board
from rules.errors import IllegalOrder
from rules.hexes import Hex
from scenarios.definition.sides import capitalize_first
from scenarios.definition.spec import Clause, ClauseSource
from scenarios.model.events import SmokeDrifted, SmokePlaced
from scenarios.model.interfaces import HasSides, RuleContext, RuleView
from scenarios.model.orders import Order, PlaceSmoke
from scenarios.model.state import Decision, DecisionKind, Phase, SmokeState
from scenarios.special.base import SpecialRule


class Smoke(SpecialRule):
    decision_kind = DecisionKind.SMOKE
    task_description = "place the smoke"
    button_label = "Place smoke"
    kind: Literal["smoke"]
    clouds: int = Field(ge=1, le=20)
    drift: int = Field(ge=0, le=1000)  # hexes south, each turn
    height: int = Field(ge=1, le=10_000)

    def get_drift_destination(self, board: Board, hex: Hex) -> Hex | None:
        """Return the hex to which a cloud in `hex` drifts, or None if it leaves the board."""
        destination = Hex(hex.column, hex.row + self.drift)
        return destination if destination in board else None

    def list_sight_blocks(self, game: RuleContext) -> tuple[SightBlock, ...]:
        return tuple(SightBlock(hex, self.height) for hex in game.state.smoke.clouds)

    def get_decision(self, view: RuleView) -> Decision | None:
        if view.state.smoke.is_placed or not view.has_deployed(self.side):
            return None
        return Decision(view.get_captain_seat(self.side), self.decision_kind)

    def check_order(self, view: RuleView, order: Order) -> None:
        assert isinstance(order, PlaceSmoke)
        if len(order.hexes) != self.clouds or len(set(order.hexes)) != self.clouds:
            plural_message = f"Place {self.clouds} smoke clouds, each in a different hex."
            raise IllegalOrder("Place one smoke cloud." if self.clouds == 1 else plural_message)
        if not all(hex in view.board for hex in order.hexes):
            raise IllegalOrder("Every smoke cloud must be on the board.")

    def perform_order(self, game: RuleContext, seat: int, order: Order) -> None:
        assert isinstance(order, PlaceSmoke)
        _set_clouds(game, order.hexes)
        game.emit_event(SmokePlaced(order.hexes))

    def on_phase_start(self, game: RuleContext, phase: Phase) -> None:
        if phase is Phase.MOVEMENT and (clouds := game.state.smoke.clouds):
            drifted = (
                self.get_drift_destination(game.battlefield.board, cloud) for cloud in clouds
            )
            hexes = tuple(hex for hex in drifted if hex)
            _set_clouds(game, hexes)
            game.emit_event(SmokeDrifted(hexes, len(clouds) - len(hexes)))

    def suggest_hexes(self, view: RuleView) -> tuple[Hex, ...]:
        """Return hexes from which the first drift moves the clouds next to the viewer's 'Mechs."""
        own_hexes = [mech.hex for mech in view.battlefield.survivors if mech.side == view.side]

        def get_hex_cost(hex: Hex) -> tuple[bool, int]:
            destination = self.get_drift_destination(view.board, hex)
            return destination is None or destination in own_hexes, sum(
                map((destination or hex).get_range_to, own_hexes)
            )

        return tuple(sorted(sorted(view.board.tiles), key=get_hex_cost)[: self.clouds])

    def create_default_order(self, view: RuleView, entropy: str) -> PlaceSmoke:
        return PlaceSmoke(self.suggest_hexes(view))

    def iter_validation_errors(
        self, board: Board, max_enemy_count: int, limit_text: str
    ) -> Iterator[str]:
        if self.clouds > len(board.tiles):
            yield f"clouds: each needs a hex, and the board has {len(board.tiles)}."
        if self.drift >= board.height:
            yield f"drift: the board has {board.height} rows, so all would be gone at once."

    def get_markers(self, view: RuleView) -> dict[str, list[Hex]]:
        return {"Smoke": list(view.state.smoke.clouds)}

    def build_briefing(self, scenario: HasSides) -> tuple[str, list[Clause]]:
        subject_text = scenario.get_side(self.side).format_with_verb("place")
        is_single = self.clouds == 1
        clouds = "a cloud" if is_single else f"{self.clouds} clouds in different hexes"
        drift, verb = ("it drifts", "is") if is_single else ("they drift", "are")
        drift_text = (
            f"As each Movement Phase starts, the first too, {drift} {self.drift} "
            f"hex{'es' if self.drift != 1 else ''} south, and {verb} gone once off the board."
        )
        return "Smoke", [
            Clause(
                f"{capitalize_first(subject_text)} {clouds} after deploying. "
                + (drift_text if self.drift else "Smoke does not drift.")
            ),
            Clause(
                f"A cloud rises {self.height} level{'s' if self.height != 1 else ''} and blocks "
                "any line "
                "of sight that it intervenes in, but never one into or out of its own hex. It "
                "gives no cover and no to-hit modifier."
            ),
            Clause("Smoke does not hinder walking, running or jumping.", ClauseSource.RULING),
        ]


def _set_clouds(game: RuleContext, hexes: tuple[Hex, ...]) -> None:
    game.update_state(smoke=SmokeState(is_placed=True, clouds=hexes))
    game.refresh_sight_blocks()
