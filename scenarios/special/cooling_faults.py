"""Cooling faults: heat that one side secretly schedules for the other's 'Mechs."""

from collections.abc import Iterator
from typing import Literal

from pydantic import Field

from rules.board import Board
from rules.dice import SeededDice
from rules.errors import IllegalOrder
from scenarios.definition.sides import capitalize_first
from scenarios.definition.spec import Clause, ClauseSource
from scenarios.model.events import FaultRevealed
from scenarios.model.interfaces import HasSides, RuleContext, RuleView
from scenarios.model.orders import ChooseFaults, Fault, Order
from scenarios.model.state import CoolingFaultState, Decision, DecisionKind, Phase
from scenarios.special.base import SpecialRule


class CoolingFaults(SpecialRule):
    decision_kind = DecisionKind.FAULTS
    task_description = "choose the cooling faults"
    button_label = "Choose cooling faults"
    is_secret = True
    kind: Literal["cooling faults"]
    faults: int = Field(ge=1, le=4)
    heat: int = Field(ge=1, le=1000)

    def count_pending_faults(self, view: RuleView) -> int:
        """Return how many faults remain to be chosen.

        That is all of them at first, and after a rewind those that had been revealed.
        """
        side = view.scenario.get_side_index(self.side)
        enemy_count = sum(mech.side != side for mech in view.state.mechs)
        sealed_count = sum(
            commitment.decision_kind is self.decision_kind for commitment in view.state.seals
        )
        return (
            min(self.faults, enemy_count)
            - sealed_count
            - len(view.state.cooling_faults.revealed_tags)
        )

    def list_candidates(self, view: RuleView) -> list[str]:
        """Return the tags of the 'Mechs to which the viewer can still assign a fault."""
        side = view.scenario.get_side_index(self.side)
        used = {
            *view.state.cooling_faults.revealed_tags,
            *(fault.mech for fault in view.list_own_sealed(self.decision_kind, Fault)),
        }
        return [mech.tag for mech in view.state.mechs if mech.side != side and mech.tag not in used]

    def get_decision(self, view: RuleView) -> Decision | None:
        if view.state.deployed < len(view.scenario.sides) or self.count_pending_faults(view) <= 0:
            return None
        return Decision(view.get_captain_seat(self.side), self.decision_kind)

    def check_order(self, view: RuleView, order: Order) -> None:
        assert isinstance(order, ChooseFaults)
        pending_count, candidates = self.count_pending_faults(view), self.list_candidates(view)
        chosen = {fault.mech for fault in order.faults}
        if not (len(order.faults) == len(chosen) == pending_count and chosen <= set(candidates)):
            count_text, pronoun = (
                ("one 'Mech", "it")
                if pending_count == 1
                else (f"{pending_count} different 'Mechs", "each")
            )
            raise IllegalOrder(
                f"Pick {count_text} from {', '.join(candidates)}, and a turn for {pronoun}."
            )
        earliest_turn = max(1, view.state.turn)
        if any(fault.turn < earliest_turn for fault in order.faults):
            raise IllegalOrder(f"A fault's turn must be {earliest_turn} or later.")

    def perform_order(self, game: RuleContext, seat: int, order: Order) -> None:
        assert isinstance(order, ChooseFaults)
        game.seal_values(seat, self.decision_kind, *order.faults)

    def on_phase_start(self, game: RuleContext, phase: Phase) -> None:
        if phase not in (Phase.HEAT, Phase.OVER):
            return
        faults = game.get_sealed_values(self.decision_kind, Fault)
        if faults:  # a Heat Phase without a fault reveals that this turn was not chosen
            game.count_secret_test([game.get_view().get_side_team(self.side)])
        for secret in sorted(faults, key=lambda secret: faults[secret].mech):
            fault, mech = faults[secret], game[faults[secret].mech]
            if phase is Phase.HEAT and fault.turn != game.state.turn:
                continue
            heat = 0 if mech.destroyed or phase is Phase.OVER else self.heat
            game.reveal_secret(secret)
            game.update_activity(mech.tag, imposed_heat=mech.activity.imposed_heat + heat)
            revealed_tags = (*game.state.cooling_faults.revealed_tags, mech.tag)
            game.update_state(cooling_faults=CoolingFaultState(revealed_tags))
            game.emit_event(FaultRevealed(mech.tag, fault.turn, heat))

    def create_default_order(self, view: RuleView, entropy: str) -> ChooseFaults:
        """Return faults on random 'Mechs within the next three turns, seeded by `entropy`."""
        dice = SeededDice(entropy, ())
        tags = sorted(self.list_candidates(view), key=lambda _: dice.roll_die(1000))[
            : self.count_pending_faults(view)
        ]
        return ChooseFaults(tuple(Fault(tag, view.state.turn + dice.roll_die(3)) for tag in tags))

    def iter_validation_errors(
        self, board: Board, max_enemy_count: int, limit_text: str
    ) -> Iterator[str]:
        if self.faults > max_enemy_count:
            yield f"faults: each needs a 'Mech, and {limit_text}."

    def could_damage_enemies(self, view: RuleView) -> bool:
        return any(
            commitment.decision_kind is self.decision_kind for commitment in view.state.seals
        )

    def iter_secret_lines(self, view: RuleView) -> Iterator[str]:
        for fault in sorted(
            view.list_own_sealed(self.decision_kind, Fault),
            key=lambda fault: (fault.turn, fault.mech),
        ):
            mech = view.battlefield[fault.mech]
            note = " It is destroyed, so this will do nothing." if mech.destroyed else ""
            yield f"Cooling fault: **{mech}** on turn {fault.turn}.{note}"

    def build_briefing(self, scenario: HasSides) -> tuple[str, list[Clause]]:
        index = scenario.get_side_index(self.side)
        subject_text, enemy_side = (
            scenario.sides[index].format_with_verb("pick"),
            scenario.sides[1 - index],
        )
        return "Cooling faults", [
            Clause(
                f"{capitalize_first(subject_text)} {self.faults} of "
                f"{enemy_side.possessive} 'Mechs in "
                f"secret, and a turn for each. In that turn's Heat Phase the 'Mech gains "
                f"{self.heat} heat before any is shed. Each stays secret until then."
            ),
            Clause(
                "That heat is outside the cap on heat from flamers. A fault on a destroyed 'Mech "
                "is shown on its turn and does nothing; one that never came is shown at the end.",
                ClauseSource.RULING,
            ),
        ]
